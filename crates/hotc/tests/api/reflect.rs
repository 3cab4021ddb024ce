//! Reflection, and look-ups that check their types.

use std::ffi::{c_char, c_void};

use hotc::reflect::{SymbolKind, Type, TypeKind};
use hotc::{Context, ErrorKind, FunctionPointer, Options};

use crate::{NAME, assert_error, script};

const WORLD: &str = "enum mood { CALM, ANGRY = 5 };
    typedef struct orc { const char *name; enum mood mood; unsigned pad : 7, level : 4; union { float hp; int raw; }; struct orc *friend; } Orc;
    struct hidden *secret; static Orc orcs[2] = {{\"Ugg\", ANGRY, 1, 9, {1.5f}, orcs + 1}, {\"Nar\"}};
    const long double scale = 2; _Thread_local _Bool awake = 1;
    Orc *spawn(double x, Orc model, ...) { static short count = 3; return orcs + count++; }";

/// What an inspector would show.
fn show(ty: &Type, at: *const u8, depth: usize) -> String {
    let inner = |ty: &Type, offset: usize| show(ty, at.wrapping_add(offset), depth);
    // SAFETY: `at` holds an object of the type.
    unsafe {
        match (ty.kind(), ty.target()) {
            (TypeKind::Struct | TypeKind::Union, _) => {
                let fields = ty.fields().into_iter().map(|field| match field.bits {
                    Some(bits) => {
                        let word = at.add(field.offset).cast::<u16>().read_unaligned();
                        format!("{}={}", field.name, word >> bits.start & ((1 << bits.len()) - 1))
                    }
                    None => format!("{}={}", field.name, inner(&field.ty, field.offset)),
                });
                format!("{{{}}}", fields.collect::<Vec<_>>().join(" "))
            }
            (TypeKind::Array, Some(element)) => {
                inner(&element, (ty.length().unwrap() - 1) * element.size())
            }
            (TypeKind::Pointer, Some(target)) => match *at.cast::<*const u8>() {
                pointer if pointer.is_null() || depth == 0 => "-".to_owned(),
                pointer => show(&target, pointer, depth - 1),
            },
            (TypeKind::Enum, _) => ty
                .enumerators()
                .iter()
                .find(|it| it.1 == i128::from(*at.cast::<u32>()))
                .unwrap()
                .0
                .to_owned(),
            (TypeKind::Float, _) => (*at.cast::<f32>()).to_string(),
            _ => (*at).to_string(),
        }
    }
}

#[test]
fn an_inspector_can_be_written() {
    for is_reloadable in [true, false] {
        let mut context = Context::with_options(Options::new().reloadable(is_reloadable).clone());
        context.compile_str(NAME, WORLD).unwrap();
        let mut symbols: Vec<_> =
            context.symbols().iter().map(|it| format!("{}: {}", it.name, it.ty)).collect();
        symbols.sort();
        let expected = [
            "awake: _Bool",
            "orcs: struct orc[2]",
            "scale: long double",
            "secret: struct hidden *",
            "spawn.count: short",
            "spawn: struct orc *(double, struct orc, ...)",
        ];
        assert_eq!(symbols, expected);

        let (orcs, orc) = (context.symbol("orcs").unwrap(), context.find_type("Orc").unwrap());
        assert!(orcs.is_static && !orcs.is_const && context.symbol("scale").unwrap().is_const);
        assert_eq!(orcs.place.unwrap().line, 3);
        let last = "{name=- mood=CALM pad=0 level=0 ={hp=0 raw=0} friend=-}";
        assert_eq!(show(&orcs.ty, orcs.address.cast(), 0), last);
        let first = format!("{{name=85 mood=ANGRY pad=1 level=9 ={{hp=1.5 raw=0}} friend={last}}}");
        assert_eq!(show(&orc, orcs.address.cast(), 1), first);
        assert_eq!((orc.size(), orc.align(), orc.field("raw").unwrap().offset), (32, 8, 16));

        let (awake, spawn) = (context.symbol("awake").unwrap(), context.symbol("spawn").unwrap());
        assert_eq!(
            (awake.kind, show(&awake.ty, awake.address.cast(), 0)),
            (SymbolKind::ThreadLocal, "1".to_owned())
        );
        assert!(spawn.kind == SymbolKind::Function && spawn.ty.is_variadic());
        assert_eq!(
            [&spawn.ty.parameters()[1], &spawn.ty.target().unwrap().target().unwrap()],
            [&orc; 2]
        );
        assert_eq!(context.symbol("secret").unwrap().ty.target().unwrap().kind(), TypeKind::Opaque);
        assert_eq!(
            context.types(),
            [context.find_type("enum mood").unwrap(), context.find_type("orc").unwrap()]
        );
        assert_eq!(
            context.find_type("mood").unwrap().target().unwrap().to_string(),
            "unsigned int"
        );
        assert_error(context.find_type("Elf"), ErrorKind::NotFound, &["'Elf'"]);
        assert_error(context.symbol("elves"), ErrorKind::NotFound, &["'elves'"]);
    }
}

#[test]
fn reflection_follows_a_reload() {
    let mut context = script("struct s { int a; } s = {7};");
    let before = context.symbol("s").unwrap();
    context.reload_str(NAME, "struct s { long b; int a; } s;").unwrap();
    let after = context.symbol("s").unwrap();
    assert_eq!(
        (before.ty.size(), show(&after.ty, after.address.cast(), 0)),
        (4, "{b=0 a=7}".to_owned())
    );
}

#[test]
fn a_function_is_checked_against_its_c_type() {
    #[repr(C)]
    struct Pair(f32, f32);
    fn fits<F: FunctionPointer>(declaration: &str) -> bool {
        let text =
            format!("struct pair {{ float x, y; }}; enum e {{ E }}; {declaration} {{ for (;;); }}");
        // SAFETY: it is not called.
        let found = unsafe { script(&text).function::<F>("f") };
        found.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Mismatch)).is_ok()
    }
    assert!(fits::<extern "C" fn(i8, u16, i32, usize, bool) -> f64>(
        "double f(char a, unsigned short b, enum e c, unsigned long d, _Bool e)"
    ));
    assert!(fits::<extern "C" fn(*const c_char, *mut c_void, *mut Pair, *mut *mut f32)>(
        "void f(const char *a, int *b, void *c, float **d)"
    ));
    assert!(fits::<extern "C" fn(Option<extern "C" fn()>, Pair) -> Pair>(
        "struct pair f(void (*a)(void), struct pair b)"
    ));
    assert!(fits::<unsafe extern "C" fn(i32, ...)>("void f(int a, ...)"));
    for wrong in [
        "void f(unsigned a)",
        "void f(long a)",
        "void f(float a)",
        "int f(int a)",
        "void f(void)",
        "void f(int a, ...)",
        "void f(int *a)",
    ] {
        assert!(!fits::<extern "C" fn(i32)>(wrong), "{wrong}");
    }
    assert!(!fits::<extern "C" fn(*mut f32)>("void f(double *a)"));
    assert!(!fits::<extern "C" fn(*mut f32)>("void f(long a)"));
    assert!(!fits::<extern "C" fn(Pair)>("void f(double a)"));
    assert!(!fits::<extern "C" fn(u8)>("void f(_Bool a)"));
    assert!(!fits::<extern "C" fn() -> u128>("long double f(void)"));

    // SAFETY: nothing is found.
    let found = unsafe {
        script("float f(int a, float b) { return b; }")
            .function::<extern "C" fn(i32, f64) -> f32>("f")
    };
    let message =
        "'f' has type 'float (int, float)', and is looked up as `extern \"C\" fn(i32, f64) -> f32`";
    assert_error(found, ErrorKind::Mismatch, &[message, "parameter 2", "script.c:1"]);
}

#[test]
fn a_variable_is_checked_against_its_c_type() {
    let mut context = script("float grid[2][3];");
    // SAFETY: the script has no constructor.
    unsafe {
        context.variable::<[[f32; 3]; 2]>("grid").unwrap();
        context.variable::<f32>("grid").unwrap();
        context.variable::<c_void>("grid").unwrap();
        assert_error(
            context.variable::<i32>("grid"),
            ErrorKind::Mismatch,
            &["'float[2][3]'", "`i32`"],
        );
        assert_error(
            context.variable::<[f32; 7]>("grid"),
            ErrorKind::Mismatch,
            &["24 and 28 bytes"],
        );
    }
}

#[test]
fn a_function_has_the_names_of_its_parameters() {
    let text = "int hit(int, float); int n; int hit(int damage, float) { return damage; }";
    let mut context = crate::script(text);
    assert_eq!(context.symbol("hit").unwrap().parameter_names, ["damage", ""]);
    assert!(context.symbol("n").unwrap().parameter_names.is_empty());
    context.reload_str(crate::NAME, &text.replace("return", "return 2 *")).unwrap();
    assert_eq!(context.symbol("hit").unwrap().parameter_names[0], "damage");
    context.reload_str(crate::NAME, &text.replace("damage", "harm")).unwrap();
    assert_eq!(context.symbol("hit").unwrap().parameter_names[0], "harm");
}

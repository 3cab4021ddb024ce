//! Patches and preludes save time, and must change nothing else.

use hotc::{Change, Context, Diagnostic, ErrorKind, Options, Reload, Source};

use super::{Folder, NAME, assert_error, call, function, script, sources};

const FUNCTIONS: usize = 5;

const OPENINGS: &[&str] = &[
    "#include <stddef.h>\n#include <string.h>\n#include <assert.h>\n#include <byteswap.h>\n",
    "// Two\n// lines\n#include <stddef.h>\n\n#include <string.h>\n#include <assert.h>\n#include <byteswap.h>\n",
    "#define NDEBUG\n#include <assert.h>\n#include <string.h>\n#include <byteswap.h>\n",
    "/* Here */ #define NDEBUG\r\n#include <assert.h>\r\n#include <string.h>\r\n#include <byteswap.h>\r\n",
];

const DECLARATIONS: &str = "
#define SCALE 3
#define HERE __LINE__
#define SAY(...) (sizeof #__VA_ARGS__)
#define BOTH(line) (twice(line) + sizeof(char[line]))
static long wide(long a, unsigned b, char c) { return a + 2 * b + 3 * c; }
typedef struct Pair { int a, b; } Pair;
struct Late; enum { RED = 4 };
extern int open_ended[]; int vague();
static int *nowhere, breaks;
static int hidden = 7, counter; int shared = 2;
static _Thread_local int mine = 1;
static const int table[] = {2, 3, 5};
static inline int twice(int x) { return 2 * x; }
static int fold(const char *s) { int h = 0; while (*s) h = h * 31 + *s++; return h; }
";

const ENDING: &str = "
struct Late { long a[4]; };
int open_ended[6] = {9};
int vague(double x) { return x; }
int after_all = 12;
int run(void) { return f0(1) + 3 * f1(2) + 5 * f2(3) + 7 * f3(4) + 11 * f4(5) + __LINE__; }
int crash(void) { breaks = 1; return run() + *nowhere; }
int mend(void) { return breaks = 0; }
";

/// What a body is made of. `sum` is its result, and `shared` collects all that depends on the past.
const STATEMENTS: &[&str] = &[
    "",
    "\n\n",
    "/* } */ // {",
    "sum += 1;",
    "sum = sum * SCALE + n;",
    "sum += __LINE__;",
    "sum += \\\n HERE;",
    "sum += __builtin_LINE();",
    "sum += twice(__LINE__) + wide(HERE, __LINE__, (char)__LINE__);",
    "sum += wide(__LINE__ % 32, __LINE__ * 2, __LINE__);",
    "sum += __builtin_abs(__LINE__);",
    "sum += BOTH(__LINE__);",
    "sum += SAY(a, b);",
    "assert(n > 0);",
    "assert(!breaks);",
    "if (breaks) sum += *nowhere;",
    "sum += hidden + table[n % 3] + RED;",
    "sum += twice(n);",
    "sum += fold(__func__) + fold(__FILE__) + fold(\"text\");",
    "sum += bswap_32(n) >> 24;",
    "sum += strlen(&\"abcdefg\"[n]) + __builtin_strlen(&\"abcdefgh\"[n]);",
    "{ Pair p = {n, 2}; sum += p.a * p.b + offsetof(Pair, b); }",
    "{ int (*call)(const char *) = fold; sum += call(\"x\"); }",
    "{ int SCALE_ = 1, RED = 2; typedef char Pair; sum += SCALE_ + RED + sizeof(Pair); }",
    "switch (n) { case 1: sum++; case RED: sum *= 2; break; default: sum--; }",
    "{ int rows[n]; rows[n - 1] = 4; sum += rows[n - 1] + sizeof rows; }",
    "shared += ++counter;",
    "shared += ++mine;",
    "#if SCALE == 3\nsum += 100;\n#else\nsum += 200;\n#endif",
    "#ifdef LATER\nsum += LATER;\n#endif",
];

/// These outlast a body or need more than a patch has, and some are mistakes.
const HARD_STATEMENTS: &[&str] = &[
    "{ static int calls = 3; shared += ++calls; }",
    "{ static const char *const word = \"one\"; sum += fold(word); }",
    "{ static const char *const word = \"two\"; sum += fold(word); }",
    "{ static int first = table[1]; sum += first; }",
    "{ enum { LOCAL = 6 }; sum += LOCAL; }",
    "{ struct Late { char c[3]; }; sum += sizeof(struct Late); }",
    "{ void *to[] = {&&even, &&odd}; goto *to[n & 1]; even: sum++; odd: sum++; }",
    "#undef SCALE\n#define SCALE 8",
    "#undef LATER\n#define LATER 6",
    "sum += __COUNTER__;",
    "#line 500",
    "#pragma pack(1)",
    "{ extern int after_all; sum += after_all; }",
    "{ extern long after_all; }",
    "sum += after_all;",
    "sum += sizeof open_ended;",
    "sum += open_ended[0];",
    "if (n < 0) sum += vague(1, 2);",
    "sum += sizeof(struct Late);",
    "sum += n < 0 ? 1 / 0 : 0;",
    "#warning look",
    "sum += ;",
    "sum += undeclared(n);",
    "{ int missing(void); sum += missing(); }",
    "return sum; } static int extra(int n) { int sum = 0;",
    "/*",
    "#if 1",
    "#endif",
];

const BETWEEN: &[&str] =
    &["", "\n", "#undef LATER\n#define LATER 1\n", "#undef SCALE\n#define SCALE 5\n", "#line 90\n"];

#[derive(Clone)]
struct Program {
    opening: &'static str,
    between: [&'static str; FUNCTIONS],
    bodies: [Vec<&'static str>; FUNCTIONS],
}

impl Program {
    fn edited(&self, random: &mut fastrand::Rng) -> Self {
        let mut next = self.clone();
        let function = random.usize(..FUNCTIONS);
        let body = &mut next.bodies[function];
        let place = random.usize(..=body.len());
        match random.usize(..20) {
            0 => next.opening = random.choice(OPENINGS).unwrap(),
            1 => next.between[function] = random.choice(BETWEEN).unwrap(),
            2..6 => body.insert(place, random.choice(HARD_STATEMENTS).unwrap()),
            6..14 if place < body.len() => _ = body.remove(place),
            _ => body.insert(place, random.choice(STATEMENTS).unwrap()),
        }
        next
    }

    fn text(&self) -> String {
        let mut text = [self.opening, DECLARATIONS].concat();
        for (index, (between, body)) in self.between.iter().zip(&self.bodies).enumerate() {
            let (storage, body) = (["", "static "][index % 2], body.join("\n"));
            text += &format!(
                "{between}{storage}int f{index}(int n) {{\nint sum = 0;\n{body}\nreturn sum;\n}}\n"
            );
        }
        text + ENDING
    }
}

fn is_patch(report: &Reload) -> bool {
    report.names(Change::Replaced).count() == 1
}

fn rendered(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(Diagnostic::to_string).collect()
}

/// The error shows the lines at which the context believes these functions to be.
fn places(context: &mut Context) -> String {
    let twins =
        "int f0(int n) { return 0; } int f2(int n) { return 0; } int run(void) { return 0; }";
    context.compile_str("twins.c", twins).unwrap_err().to_string()
}

fn backtrace(context: &mut Context) -> String {
    let crash = function(context, "crash");
    let error = hotc::guard(|| crash()).unwrap_err();
    call(context, "mend");
    error.to_string()
}

fn past(context: &mut Context) -> i32 {
    // SAFETY: every program has this variable.
    unsafe { *context.variable::<i32>("shared").unwrap() }
}

/// One context takes each edit as it comes. A second is made to compile the whole file, and so has
/// the state to compare with. A new one, which keeps nothing, has the results and the messages.
#[test]
fn random_edits_act_like_a_fresh_compilation() {
    let seeds = std::env::var("HOTC_TEST_SEEDS").map_or(6, |count| count.parse().unwrap());
    let (mut edits, mut patches) = (0, 0);
    for seed in 0..seeds {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (between, bodies) = Default::default();
        let mut program = Program { opening: OPENINGS[0], between, bodies };
        let (mut patched, mut whole) = (script(&program.text()), script(&program.text()));
        for step in 0..60 {
            let next = program.edited(random);
            let text = next.text();
            let case = format!("seed {seed}, step {step}:\n{text}");
            let mut fresh = Context::with_options(Options::new().reloadable(false).clone());
            let expected = fresh.compile_str(NAME, &text);
            let actual = patched.reload_str(NAME, &text);
            let (warnings, report) = match (expected, actual) {
                (Ok(warnings), Ok(report)) => (warnings, report),
                (Err(expected), Err(actual)) => {
                    assert_eq!(actual.to_string(), expected.to_string(), "{case}");
                    continue;
                }
                (Ok(_), Err(error)) if error.kind() == ErrorKind::Refused => {
                    assert!(whole.reload_str(NAME, &format!("{text}// {step}")).is_err(), "{case}");
                    continue;
                }
                (expected, actual) => panic!("{expected:?}, but {actual:?} at {case}"),
            };
            assert!(!is_patch(&whole.reload_str(NAME, &format!("{text}// {step}")).unwrap()));
            assert_eq!(rendered(&report.warnings), rendered(&warnings), "{case}");
            let results = [&mut patched, &mut whole].map(|context| call(context, "run"));
            assert_eq!(results, [call(&mut fresh, "run"); 2], "{case}");
            assert_eq!(past(&mut patched), past(&mut whole), "{case}");
            assert_eq!(places(&mut patched), places(&mut fresh), "{case}");
            assert_eq!(backtrace(&mut patched), backtrace(&mut whole), "{case}");
            (edits, patches) = (edits + 1, patches + usize::from(is_patch(&report)));
            if warnings.is_empty() {
                program = next;
            }
        }
    }
    assert!(4 * patches > edits, "only {patches} of {edits} edits were patches");
}

#[test]
fn an_edit_in_a_body_replaces_that_function_alone() {
    let text = |step| {
        format!(
            "static int total;
             static int add(void) {{ static int calls; return total += {step} * ++calls; }}
             int (*saved)(void) = add;
             int run(void) {{ return saved(); }}"
        )
    };
    let mut context = script(&text(1));
    assert_eq!(call(&mut context, "run"), 1);
    let report = context.reload_str(NAME, &text(10)).unwrap();
    assert_eq!(report.names(Change::Replaced).collect::<Vec<_>>(), ["add"]);
    assert_eq!(report.names(Change::Kept).count(), 3);
    assert_eq!(call(&mut context, "run"), 21);
}

/// More functions move than a patch may hold.
#[test]
fn asserts_that_move_are_not_compiled_again() {
    let text = |lines| {
        let padding = " ".repeat(1000);
        let function = |n| format!("int f{n}(void) {{ return note(__LINE__);{padding}}}\n");
        let functions: String = (0..40).map(function).collect();
        format!("int note(int n) {{ return n; }}\nvoid top(void) {{{lines}}}\n{functions}")
    };
    let mut context = script(&text(""));
    for (lines, expected) in [("\n\n", 44), ("\n", 43)] {
        assert!(is_patch(&context.reload_str(NAME, &text(lines)).unwrap()));
        assert_eq!(call(&mut context, "f39"), expected);
    }
}

#[test]
fn a_patch_resets_hotswap_variables() {
    let text = |step| {
        format!(
            "hotswap int speed = 1; hotswap _Thread_local int own = 10; int kept = 100;
             int run(void) {{ return (speed += {step}) + ++own + ++kept; }}"
        )
    };
    let mut context = script(&text(1));
    assert_eq!(call(&mut context, "run"), 2 + 11 + 101);
    let report = context.reload_str(NAME, &text(2)).unwrap();
    assert_eq!(report.names(Change::Reset).collect::<Vec<_>>(), ["speed", "own"]);
    assert_eq!(call(&mut context, "run"), 3 + 11 + 102);

    let text = |n| format!("int *const p = (int[]){{1}};\nint run(void) {{ return *p += {n}; }}");
    let mut context = script(&text(1));
    assert_eq!(call(&mut context, "run"), 2);
    context.reload_str(NAME, &text(2)).unwrap();
    assert_eq!(call(&mut context, "run"), 3);
}

#[test]
fn a_body_that_depends_on_its_surroundings_is_compiled_with_them() {
    let in_argument = |value| {
        format!(
            "#define BOTH(body) int one(void) body int size = sizeof #body;
             BOTH({{ return {value}; }}
             )
             int run(void) {{ return size = one() + 0 * size; }}
             int other(void) {{ return 0; }}"
        )
    };
    let mut context = script(&in_argument(1));
    assert!(!is_patch(&context.reload_str(NAME, &in_argument(22)).unwrap()));

    let split = |inside| format!("#if 1\nint run(void) {{\n{inside}\nreturn 1;\n}}\n");
    assert_error(
        script(&split("#endif")).reload_str(NAME, &split("")),
        ErrorKind::Compile,
        &["#if"],
    );

    let early = |line| format!("enum E; int run(void) {{ {line}\nreturn 0; }}\nenum E {{ A }};");
    let result = script(&early("")).reload_str(NAME, &early("enum E e;"));
    assert_error(result, ErrorKind::Compile, &["incomplete"]);

    let dated =
        |n| format!("char *now(void) {{ return __TIME__; }}\nint run(void) {{ return {n}; }}");
    assert!(!is_patch(&script(&dated(1)).reload_str(NAME, &dated(2)).unwrap()));
}

#[test]
fn a_patch_decides_what_its_file_needs_of_others() {
    let user = |call| format!("int old(void), new(void);\nint run(void) {{ return {call}(); }}");
    let (old, new) = ("int old(void) { return 1; }", "int new(void) { return 2; }");
    let mut context = Context::new();
    context.compile(&sources(&[&user("old"), &[old, new].concat()])).unwrap();
    assert!(is_patch(&context.reload_str("0.c", &user("new")).unwrap()));
    assert!(context.reload_str("1.c", old).unwrap_err().to_string().contains("'new'"));
    context.reload_str("1.c", new).unwrap();
    assert_eq!(call(&mut context, "run"), 2);
    let result = context.reload_str("0.c", &user("old"));
    assert_error(result, ErrorKind::Link, &["undefined symbol 'old'", "0.c:2:"]);
}

#[test]
fn a_body_in_a_header_is_patched_in_every_file() {
    let folder = Folder::new();
    let header = |value| format!("static inline int step(void) {{\n return {value};\n}}\n");
    folder.write("step.h", &header(1));
    let file = |name: &str| {
        let text = format!("#include \"step.h\"\nint {name}(void) {{ return step(); }}\n");
        Source::file(folder.write(&format!("{name}.c"), &text))
    };
    let mut context = Context::new();
    context.compile(&[file("a"), file("b")]).unwrap();
    for value in [2, 30] {
        folder.write("step.h", &header(value));
        let report = context.reload().unwrap();
        assert_eq!(report.names(Change::Replaced).collect::<Vec<_>>(), ["step", "step"]);
        assert_eq!(["a", "b"].map(|name| call(&mut context, name)), [value; 2]);
    }
    assert!(context.reload().unwrap().is_empty());
    folder.write("step.h", "static inline int step(void) { return typo; }");
    assert_eq!(context.reload().unwrap_err().diagnostics().len(), 1);
}

#[test]
fn remembered_headers_follow_their_files() {
    let folder = Folder::new();
    let first = folder.write("first/other.h", "").with_file_name("");
    let second = folder.write("second/size.h", "enum { SIZE = 1 };").with_file_name("");
    let mut context =
        Context::with_options(Options::new().include_path(first).include_path(second).clone());
    let mut size = |name: &str| {
        let text = format!("#include <size.h>\nint {name}(void) {{ return SIZE; }}");
        context.compile_str(format!("{name}.c"), &text).unwrap();
        call(&mut context, name)
    };
    assert_eq!((size("a"), size("b")), (1, 1));
    folder.write("second/size.h", "enum { SIZE = 2 };");
    assert_eq!(size("c"), 2);
    folder.write("first/size.h", "#define SIZE sizeof __BASE_FILE__\nenum { LONG = SIZE };");
    assert_eq!(size("d"), 4);
    folder.write("first/size.h", "enum { SIZE = sizeof __BASE_FILE__ };");
    assert_eq!((size("e"), size("longer")), (4, 9));
}

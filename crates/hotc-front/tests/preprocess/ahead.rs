//! A preprocessor on another thread changes nothing but the time.

use std::fmt::Write;

use hotc_front::Compilation;
use hotc_ir::text::Printer;

use super::{Setup, source};

/// `@` stands for a number of its own.
const DECLARATIONS: &[&str] = &[
    "int v@ = @ + __LINE__; const char *s@ = \"text@\" NAME(@);",
    "int f@(int a_long_name_of_a_parameter@) { return TWICE(a_long_name_of_a_parameter@) + 0x@u + 'c'; }",
    "int g@(void) __asm__(\"later@\"); int later@(void) { return __builtin_LINE() + sizeof __func__; }",
    "#pragma pack(1)\nstruct P@ { char c; int i; };\n#pragma pack()\nint size@ = sizeof(struct P@);",
    "#pragma weak w@\nint w@;",
    "#include \"header.h\"\nint h@ = FROM_HEADER;",
    "#include <system.h>",
    "char many@[] = {MANY MANY MANY MANY};",
    "#line @ \"other@.c\"",
    "#warning number @",
    "#pragma GCC diagnostic ignored \"-Wdiv-by-zero\"",
    "#pragma GCC diagnostic warning \"-Wdiv-by-zero\"",
    "int z@(int n) { return TWICE(n / 0); }",
];

const MISTAKES: &[&str] = &[
    "int e@ = TWICE(unknown@);",
    "int m@ = 1\nint n@;",
    "#error number @",
    "#include \"missing@.h\"",
    "#if 1",
    "int ` stray@;",
    "void open@(void) {",
];

/// The IR and the diagnostics, if the split comes after so many declarations.
fn outcome(text: &str, split: Option<usize>) -> String {
    let setup = Setup::with_files(&[
        ("header.h", "#undef FROM_HEADER\n#define FROM_HEADER __COUNTER__\n"),
        ("system/system.h", "extern int quiet __attribute__((unheard_of));"),
    ]);
    let mut functions = Vec::new();
    let mut emit = |function: &mut hotc_ir::Function| functions.push(function.clone());
    let mut compilation = Compilation::new(source(text), &setup.options, &setup, &mut emit);
    let unit = std::thread::scope(|scope| {
        if let Some(count) = split {
            (0..count).for_each(|_| _ = compilation.step());
            let reader = compilation.split();
            scope.spawn(|| reader.run());
        }
        compilation.finish()
    });
    let mut outcome = format!("{:?}", unit.sources.files());
    unit.diagnostics.iter().for_each(|it| outcome += &it.render(false));
    if let Some(module) = &unit.module {
        write!(outcome, "{module:?}").unwrap();
        functions.iter().for_each(|it| outcome += &Printer::new(module).function(it));
    }
    outcome
}

#[test]
fn random_files_come_out_the_same() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = format!(
            "#define TWICE(x) ((x) + (x))\n#define NAME(x) #x\n#define MANY {}\n",
            "1, 2, ".repeat(40)
        );
        for number in 1..200 {
            let is_wrong = seed % 2 == 1 && random.usize(..40) == 0;
            let declaration =
                random.choice(if is_wrong { MISTAKES } else { DECLARATIONS }).unwrap();
            writeln!(text, "{}", declaration.replace('@', &number.to_string())).unwrap();
        }
        let expected = outcome(&text, None);
        assert!(seed % 2 == 1 || expected.contains("function @"), "{expected}");
        assert_eq!(outcome(&text, Some(random.usize(..20))), expected, "seed {seed}");
    }
}

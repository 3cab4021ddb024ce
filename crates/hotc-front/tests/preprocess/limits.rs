//! Input that is huge, deep or nonsense gets an error, on a small stack.

use hotc_front::preprocess::MAX_NESTING;

use super::*;

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_works_up_to_the_limit() {
    on_small_stack(|| {
        let nest = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
        gives(format!("#define f(x) x\n{}", nest("f(", 500)), "1");
        gives(format!("#if {}\nyes\n#endif", nest("(", MAX_NESTING)), "yes");
        reports(format!("#if {}\n#endif", nest("-(", 100_000)), "nested more than");
        reports(format!("#if {}\n#endif", nest("__has_include(", 100_000)), "nested more than");
    });
}

#[test]
fn long_chains_take_no_stack() {
    on_small_stack(|| {
        let chain: String = (0..20_000).map(|it| format!("#define m{it} m{}\n", it + 1)).collect();
        gives(chain + "m0", "m20000");
        gives("#if 1\n".repeat(20_000) + "a\n" + &"#endif\n".repeat(20_000), "a");
    });
}

#[test]
fn a_file_that_includes_itself_is_stopped() {
    Setup::with_files(&[("a.h", "#include \"a.h\"")])
        .reports("#include \"a.h\"", "nested more than 200");
}

#[test]
fn exponential_macros_are_stopped() {
    let nested = format!("{}a{}", "f(".repeat(40), ")".repeat(40));
    reports(format!("#define f(x) x x x x x x x x\n{nested}"), "expands to more than");
    reports(
        format!("#define g(x) x ## x\n#define f(x) g(x)\n#if {nested}"),
        "expands to more than",
    );
}

#[test]
fn errors_are_counted() {
    let (_, diagnostics) = Setup::default().run("#error\n".repeat(5000));
    assert_eq!(diagnostics.len(), 1001);
    assert!(diagnostics[1000].message.contains("too many errors"));
}

#[test]
fn random_input_ends_and_its_errors_have_places() {
    const PIECES: &str = "\n#define |\n#define f(a,...) |\n#define g(a) |\n#undef |\n#if |\n#elif |\
        \n#else|\n#endif|\n#ifndef |\n#include |\n#embed |\n#line |\n#pragma |\n#|\n|\n| |f|g|a|f(|g(|\
        (|)|)|,|#|##|...|__VA_ARGS__|__VA_OPT__(|defined |_Pragma(|\"once\"|\"a.h\"|<a.h>|pack|push|\
        __has_include(|__has_embed(|limit(|prefix(|__LINE__|1|0x|'|\"|\\|/*|*/|//|?|:|-|/|%|é|\0|\r|\\u";
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut soup = |len| (0..len).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    for _ in 0..1500 {
        let header = soup(10);
        let setup = Setup::with_files(&[("a.h", &header), ("system/a.h", &header)]);
        let text = format!("int a;\n{}", soup(40));
        for diagnostic in setup.run(&text).1 {
            assert!(diagnostic.to_string().contains(" --> "), "{text:?} gave {diagnostic}");
        }
    }
}

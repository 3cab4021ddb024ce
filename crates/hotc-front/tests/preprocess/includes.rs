//! Searching for files, and `#embed`.

use super::*;

#[test]
fn quotes_look_beside_the_includer_first() {
    let setup = Setup::with_files(&[
        ("a.h", "beside"),
        ("user/a.h", "user\n#include_next <a.h>"),
        ("system/a.h", "__FILE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__"),
        ("user/sub/b c.h", "#include \"a.h\""),
        ("user/sub/a.h", "sub"),
    ]);
    setup.gives("#include \"a.h\"\n#include <sub//b c.h>", "beside sub");
    setup.gives("#define H(x) <x.h>\n#include H(a)", r#"user "system/a.h" "a.h" "main.c" 2"#);
    setup.gives("#if __has_include(<a.h>) && !__has_include(\"z.h\")\nyes\n#endif", "yes");
}

#[test]
fn a_missing_header_ends_the_stream() {
    let (tokens, diagnostics) = Setup::default().run("a\n#include <no.h>\nb\n#error later");
    assert_eq!((&tokens[..], diagnostics.len()), ("a", 1));
    assert_eq!(diagnostics[0].message, "'no.h' file not found");
}

#[test]
fn only_a_true_guard_hides_a_file() {
    for (header, expected) in [
        ("#ifndef G\n#define G\na\n#endif", "a a"),
        ("#if !defined(G)\n#define G\na\n#endif\nb", "a b b a b"),
        ("b\n#ifndef G\n#define G\na\n#endif", "b a b b a"),
        ("#ifndef G\n#define G\na\n#else\nb\n#endif", "a b a"),
        ("#if !defined G || 1\n#define G\na\n#endif", "a a a"),
        ("#pragma once\na", "a"),
    ] {
        let text = "#include <g.h>\n#include <g.h>\n#undef G\n#include <g.h>";
        Setup::with_files(&[("user/g.h", header)]).gives(text, expected);
    }
}

#[test]
fn each_file_is_read_once_and_known_by_any_path() {
    let setup = Setup::with_files(&[("user/a.h", "#pragma once\na"), ("user/b.h", "b")]);
    setup.gives("#include <a.h>\n#include <./a.h>", "a");
    let mut preprocessor =
        setup.preprocessor("#include <b.h>\n#include <b.h>\n#include <stddef.h>");
    all_tokens(&mut preprocessor);
    assert_eq!(preprocessor.sources.files(), [Path::new("user/b.h")]);
}

#[test]
fn system_headers_are_known_and_quiet() {
    let setup = Setup::with_files(&[("system/s.h", "#warning no\n#define M(x) x ## 1 +\ninner")]);
    let mut preprocessor = setup.preprocessor("before\n#include <s.h>\nM(a)");
    let tokens = all_tokens(&mut preprocessor);
    let (_, sources, diagnostics) = preprocessor.finish();
    let are_system: Vec<bool> = tokens.iter().map(|it| sources.is_system(it.location)).collect();
    assert_eq!((are_system, diagnostics), (vec![false, true, false, false], Vec::new()));
}

#[test]
fn forced_includes_come_after_the_macros_and_in_order() {
    let mut setup = Setup::with_files(&[("a.h", "a X"), ("user/b.h", "b")]);
    setup.options.forced_includes = vec!["a.h".into(), "b.h".into()];
    setup.options.macros.push(("X".into(), Some("1".into())));
    setup.gives("#define Y 2\nY __LINE__", "a 1 b 2 2");
}

#[test]
fn embed_takes_its_parameters() {
    let mut setup = Setup::with_files(&[("abc", "abc"), ("empty", "")]);
    setup.gives("#embed \"abc\" prefix(<) __suffix__(, (0)) limit(1 + 1)", "< 97 , 98 , ( 0 )");
    setup.gives("#embed \"empty\" prefix(a) if_empty(b)\n#embed \"abc\" limit(0)", "b");
    for (operands, answer) in
        [("\"abc\"", 1), ("\"empty\"", 2), ("<no>", 0), ("\"abc\" a::b(c)", 0)]
    {
        setup.gives(format!("#if __has_embed({operands}) == {answer}\nyes\n#endif"), "yes");
    }
    setup.reports("#embed \"abc\" limit(-1)", "negative");
    setup.reports("#embed \"abc\" limit(1) limit(1)", "duplicate");
    setup.reports("#embed \"abc\" offset(1)", "unknown");

    let bytes: Vec<u8> = (0..=255).cycle().take(1000).collect();
    let expected: Vec<String> = bytes.iter().map(u8::to_string).collect();
    setup.files.push(("large", bytes));
    setup.gives("#embed \"large\"", &expected.join(" , "));
}

//! Conditionals, `#line`, pragmas and `-E`.

use hotc_front::options::WarningLevel;

use super::*;

#[test]
fn conditions_use_the_widest_integers() {
    for condition in [
        "2 + 3 * 4 == 14 && (1 | 6 ^ 3 & 5) == 7 && 8 - 2 - 1 == 5",
        "-1 < 0 && -1 > 0u && 0xffffffffffffffff > 0 && (1 ? -1 : 0u) > 0",
        "1 << 40 == 1099511627776 && -8 >> 1 == -4 && -1 >> 1u < 0 && 4 << -1 == 2",
        "-7 / 2 == -3 && -7 % 2 == -1 && (-0x7fffffffffffffff - 1) / -1 < 0",
        "(0 && 1 / 0) == 0 && (1 || 1 % 0) && (1 ? 2 : 1 / 0) == 2",
        "(0 ? 1 : 0 ? 2 : 3) == 3 && (1, 2) == 2",
        "'a' == 97 && '\\377' < 0 && u'a' - 98 > 0 && 1'000 == 01750 && 0b11 == 3",
        "unknown == 0 && true && !false && defined __LINE__ && !defined(unknown)",
        "__has_builtin(__builtin_expect) && !__has_builtin(no_such)",
        "__has_attribute(__packed__) && __has_c_attribute(gnu::packed)",
        "!__has_c_attribute(packed) && __has_c_attribute(nodiscard) == 202311",
    ] {
        gives(format!("#if {condition}\nyes\n#endif"), "yes");
    }
}

#[test]
fn one_group_is_taken_and_later_tests_are_not_evaluated() {
    gives(
        "#if 0\n#if 1\na\n#else\nb\n#endif\n#elifndef x\nc\n#elif 1 / 0\nd\n#else\ne\n#endif",
        "c",
    );
    gives("#define HAS defined(HAS)\n#ifndef HAS\n#elifdef no\n#elif HAS\na\n#endif", "a");
}

#[test]
fn skipping_sees_comments_literals_and_splices() {
    for hidden in [
        "/*\n#endif\n*/",
        "// \\\n#endif",
        "a \\\n#endif",
        "\"/*\" '\"' \"\\\"/*\"",
        "don't /*",
        "1'000 /*\n#endif\n*/",
        "a /*\n*/ #endif",
        "#nonsense \"",
    ] {
        gives(format!("#if 0\n{hidden}\n /**/ %:\\\n else\nyes\n#endif"), "yes");
    }
}

#[test]
fn bad_directives_are_reported() {
    for (text, message) in [
        ("#if\n#endif", "expected a value"),
        ("#if (1\n#endif", "expected ')'"),
        ("#if 1 2\n#endif", "expected an operator"),
        ("#if 1.0\n#endif", "floating"),
        ("#if 1 % 0\n#endif", "division by zero"),
        ("#if defined\n#endif", "after 'defined'"),
        ("#if 0", "unterminated conditional"),
        ("#else", "#else without #if"),
        ("#if 1\n#else\n#elif 1\n#endif", "#elif after #else"),
        ("#if 1\n#endif x", "extra tokens"),
        ("#fi", "invalid preprocessing directive #fi"),
        ("#error can't  go on", "#error can't  go on"),
        ("#warning a  b", "#warning a b"),
        ("#line x", "line number"),
        ("#include", "FILENAME"),
        ("_Pragma(1)", "string literal"),
        ("#pragma GCC error \"stop\"", "stop"),
        ("#pragma pack(3)", "ignored"),
        ("#pragma redefine_extname a b", "not supported"),
    ] {
        reports(text, message);
    }
}

#[test]
fn line_directives_rename_and_renumber() {
    gives(
        "#define N 70\n#line N \"a\\\\b.c\"\n__LINE__ __FILE__\n# 5 \"c.h\" 1\n\n__LINE__",
        r#"70 "a\\b.c" 6"#,
    );
    let error = reports("#line 90 \"x.y\"\n\n#error here", "here");
    assert_eq!(error.place.unwrap().to_string(), "x.y:91:2");
    gives("# 1 \"system.h\" 3\n#warning hidden", "");
}

#[test]
fn packing_is_a_stack() {
    let pragmas = ["2", "push, 4", "push, mark, 1", "push, 8", "pop, mark", "pop", ""];
    let text = pragmas.map(|operands| format!("#pragma pack({operands})\n")).concat();
    gives(text, "pack:2 pack:4 pack:1 pack:8 pack:4 pack:2 pack:0");
}

#[test]
fn the_pragma_operator_acts_where_it_lands() {
    gives("#define f(x) a x b x\nf(_Pragma(\"weak w\"))", "a weak:w b weak:w");
    gives(
        "#define m 1\n_Pragma(\"push_macro(\\\"m\\\")\")\n#undef m\nm\n#pragma pop_macro(\"m\")\nm",
        "m 1",
    );
}

#[test]
fn poison_spares_older_macros() {
    gives("#define old gets\n#pragma GCC poison gets\nold", "gets");
    reports("#pragma GCC poison gets\ngets", "poisoned");
}

#[test]
fn warning_levels_follow_flags_and_pragmas() {
    let text = "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wcpp\"\n#warning a\n\
                #pragma GCC diagnostic pop\n#warning b";
    assert!(!reports(text, "#warning b").is_error());
    let mut setup = Setup::default();
    setup.options.warnings.as_errors = true;
    assert!(setup.reports(text, "#warning b").is_error());
    setup.options.warnings.overrides.push(("cpp".into(), WarningLevel::Off));
    setup.gives(text, "");
}

#[test]
fn printed_text_keeps_lines_pragmas_and_token_boundaries() {
    let text = "#define f(x) x\nf(+)+f(a)f(b)\n\nc _Pragma(\"pack(1)\") d";
    let expected =
        "# 2 \"main.c\"\n+ +a b\n\nc\n# 4 \"main.c\"\n#pragma pack(1)\n# 4 \"main.c\"\nd\n";
    assert_eq!(Setup::default().printed(text), expected);
}

//! Macro replacement.

use super::*;

const QUOTE: &str = "#define RAW(...) #__VA_ARGS__\n#define QUOTE(...) RAW(__VA_ARGS__)\n";

#[test]
fn a_macro_does_not_expand_inside_itself() {
    gives("#define a a b\n#define b a b\na", "a a b");
    gives("#define id(x) x\n#define n n + 1\nid(id(n))", "n + 1");
    gives("#define id(x) x\nid(id)(1)", "id ( 1 )");
    gives("#define id(x) x\n#define open id(open\nopen)", "open");
}

#[test]
fn a_call_may_take_its_arguments_from_beyond_a_replacement() {
    gives("#define ping(x) x pong\n#define pong(x) ping(x)\nping(1)(2)(3)", "1 2 pong ( 3 )");
    gives("#define f(x) [x]\n#define g f\ng\n\n/**/(1) g + f", "[ 1 ] f + f");
    gives("#define f(x) [x]\nf\n#define other\n(1)", "f ( 1 )");
}

#[test]
fn deferred_calls_wait_for_another_scan() {
    let text = "#define NIL\n#define LATER(m) m NIL\n#define SCAN(x) x\n#define one() 1\n";
    gives(format!("{text}LATER(one)() SCAN(LATER(one)())"), "one ( ) 1");
}

#[test]
fn arguments_expand_once_and_only_if_used() {
    gives(
        "#define twice(x) x x\n#define drop(x)\ntwice(__COUNTER__) drop(__COUNTER__) __COUNTER__",
        "0 0 1",
    );
    gives("#define f(a, b) a | b\nf((1, 2), [3) f(,)", "( 1 , 2 ) | [ 3 |");
}

#[test]
fn unused_arguments_are_still_delimited_and_counted() {
    let drop = "#define drop(a, b) [drop]\n";
    gives(format!("{drop}drop((1, 2) % ')' /* ), */, \"\\\",)\" // )\n) __LINE__"), "[ drop ] 3");
    gives(format!("{drop}drop(1,\n#if 0\n)\n#endif\n2) a"), "[ drop ] a");
    reports(format!("{drop}drop(1, 2, 3)"), "too many");
    reports(format!("{drop}drop(1, (2)"), "unterminated");
}

#[test]
fn directives_work_among_arguments() {
    gives("#define f(x) x\nf(1\n#if 0\n, 2\n#else\n3\n#endif\n#undef f\n) f(4)", "1 3 f ( 4 )");
}

#[test]
fn pasting_makes_any_token() {
    let cat = "#define cat(a, b) a ## b\n";
    gives(
        format!("{cat}cat(x, 1) cat(1, 2) cat(<, <=) cat(L, 'a') cat(1e, +) cat(., 5)"),
        "x1 12 <<= L'a' 1e+ .5",
    );
    gives(format!("{cat}cat(,) cat(a,) cat(,b) cat(a b, c d)"), "a b a bc d");
    gives(format!("{cat}#define ab 1\n#define a 2\ncat(a, b)"), "1");
    gives("#define joined x ## y ## 1\njoined", "xy1");
    reports(format!("{cat}cat(/, /)"), "pasting '/' and '/'");
}

#[test]
fn stringizing_keeps_spelling_and_spacing() {
    gives(format!("{QUOTE}RAW(  a  +/**/b\nc<:%:010 )"), r#""a + b c<:%:010""#);
    gives(format!("{QUOTE}{}", r#"RAW("\n" '"' \n) RAW()"#), r#""\"\\n\" '\"' \n" """#);
    gives(
        format!("{QUOTE}#define NIL\n#define f(x) [ x]\nQUOTE(a NIL+NIL f() f(b NIL))"),
        r#""a + [ ] [ b ]""#,
    );
}

#[test]
fn va_opt_depends_on_the_expanded_arguments() {
    gives(
        "#define NIL\n#define f(a, ...) a __VA_OPT__(, (a))\nf(1) f(2,) f(3, NIL) f(4, 0)",
        "1 2 3 4 , ( 4 )",
    );
    gives("#define f(a, ...) a ## __VA_OPT__(x y) ## a\nf(p) f(p, 1) f(, 1)", "pp px yp x y");
    gives(
        "#define f(a, ...) #__VA_OPT__(a ## a __VA_ARGS__)\nf(p) f(p, 1) f(, 1)",
        r#""" "pp 1" "1""#,
    );
}

#[test]
fn gnu_comma_goes_only_with_an_absent_argument() {
    gives(
        "#define f(a, rest...) (a , ## rest)\nf(1) f(1,) f(1, 2, 3)",
        "( 1 ) ( 1 , ) ( 1 , 2 , 3 )",
    );
    let only = "#define f(...) (0 , ## __VA_ARGS__)\nf()";
    gives(only, "( 0 )");
    Setup::strict(Standard::C11).gives(only, "( 0 , )");
}

#[test]
fn line_is_that_of_the_outermost_use() {
    gives("#define f(x) __LINE__ x\nf(\n__LINE__\n)\n__LINE__", "2 3 5");
}

#[test]
fn bad_definitions_and_calls_are_reported() {
    for (text, message) in [
        ("#define", "name is missing"),
        ("#define 1", "must be identifiers"),
        ("#define defined", "cannot be used"),
        ("#define f(a, a)", "duplicate"),
        ("#define f(a,)", "expected a parameter"),
        ("#define f(..., a)", "expected ')'"),
        ("#define f(a) #b", "not followed by a macro parameter"),
        ("#define f ## a", "either end"),
        ("#define f(...) __VA_OPT__(a ##)", "either end"),
        ("#define f(...) __VA_OPT__(a", "unterminated"),
        ("#define f(...) __VA_OPT__(__VA_OPT__())", "inside"),
        ("#define f(a) __VA_ARGS__", "can only appear"),
        ("#define f(a, b)\nf(1)", "too few"),
        ("#define f()\nf(1)", "too many"),
        ("#define f(a)\nf(1", "unterminated argument list"),
    ] {
        reports(text, message);
    }
}

#[test]
fn only_a_different_redefinition_warns() {
    gives("#define f(a) a  + 1\n#define f( a )/**/a + 1\n#define __CHAR_BIT__ 8", "");
    reports("#define f(a) a+1\n#define f(a) a + 1", "redefined");
    reports("#define f(a) 1\n#define f(b) 1", "redefined");
}

#[test]
fn options_define_and_undefine_in_order() {
    let mut setup = Setup::strict(Standard::C99);
    let macros = [("a", Some("1")), ("f(x)", Some("x + a")), ("b", Some("2")), ("b", None)];
    setup.options.macros = macros.map(|(name, body)| (name.into(), body.map(Into::into))).into();
    setup.gives("f(b) __STDC_VERSION__ linux __INT64_C(1)", "b + 1 199901L linux 1L");
}

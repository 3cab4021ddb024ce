//! From bytes to tokens.

use super::*;

const SAMPLE: &str = r#"a+++b-->c<<=d>>=e...f..g%:%:<::><%%>&&=|| $x a_name_of_more_than_sixteen_bytes
/* / * */ 0 007 2147483647 2147483648 1.e+5x .5 0x1p-3 1'000 // comment
"a\"\\" L'\'' u8"x" u x\u00e9 xé / /= %= != ^= @"#;

#[test]
fn the_longest_token_wins() {
    let expected = r#"a ++ + b -- > c <<= d >>= e ... f . . g ## [ ] { } && = || $x a_name_of_more_than_sixteen_bytes 0 007 2147483647 2147483648 1.e+5x .5 0x1p-3 1'000 "a\"\\" L'\'' u8"x" u xé xé / /= %= != ^= @"#;
    gives(SAMPLE, expected);
}

#[test]
fn a_splice_anywhere_changes_nothing() {
    let text =
        format!("#define F(x) x ## 1\n#if 0\n{SAMPLE}\n#elif 1 // no\n{SAMPLE} F(y)\n#endif\n");
    let expected = Setup::default().run(&text).0;
    for splice in ["\\\n", "\\\r\n", "\\ \n\\\n"] {
        for (at, _) in text.char_indices() {
            gives([&text[..at], splice, &text[at..]].concat(), &expected);
        }
    }
}

#[test]
fn files_come_in_many_forms() {
    gives("\u{feff}#define a 1\r\n\x0c#define b 2\ra\x0bb __LINE__", "1 2 3");
    gives("#!/usr/bin/env hotc\n__LINE__", "2");
    gives(b"/* \xe9 */ // \xff\n'\xe9' a\0b", "'\u{fffd}' a b");
    gives("", "");
    gives("a // b \\", "a");
    reports(b"\xff\xfea\0", "UTF-16");
    reports("a /* b", "unterminated comment");
}

#[test]
fn dialects_have_their_own_tokens() {
    gives("??( u8'a'", "? ? ( u8'a'");
    Setup::strict(Standard::C11)
        .gives("??=define a ??( \"???!\" ??/\nb\na u8'a'", "[ \"?|\" b u8 'a'");
    Setup::strict(Standard::C89).gives("<: u\"a\" 4 //**/ 2", "< : u \"a\" 4 / 2");
}

#[test]
fn only_an_int_in_plain_decimal_is_a_small_integer() {
    let setup = Setup::default();
    let tokens = all_tokens(&mut setup.preprocessor("0 2147483647 00 1u 2147483648"));
    let are_small: Vec<bool> = tokens.iter().map(|it| it.kind == TokenKind::SmallInteger).collect();
    assert_eq!(are_small, [true, true, false, false, false]);
}

//! The values of numbers, characters and strings.

use hotc_front::literal::*;

#[test]
fn integers_have_a_base_and_a_suffix() {
    for (spelling, value, is_decimal, is_unsigned, length) in [
        ("1'000lu", 1000, true, true, IntegerSuffix::Long),
        ("0xfeLL", 0xfe, false, false, IntegerSuffix::LongLong),
        ("017", 15, false, false, IntegerSuffix::None),
        ("0b101uwb", 5, false, true, IntegerSuffix::BitInt),
    ] {
        let number =
            Number::Integer { value, is_decimal, is_unsigned, length, is_imaginary: false };
        assert_eq!(parse_number(spelling.as_bytes()), Ok(number));
    }
}

#[test]
fn floats_lose_their_suffix_and_separators() {
    for (spelling, digits, suffix, is_imaginary) in [
        ("09.5", "09.5", FloatSuffix::None, false),
        ("1'0e-1f", "10e-1", FloatSuffix::Float, false),
        ("0x.8p1F64x", "0x.8p1", FloatSuffix::F64x, false),
        ("1.iL", "1.", FloatSuffix::Long, true),
    ] {
        let number = Number::Float { digits: digits.into(), suffix, is_imaginary };
        assert_eq!(parse_number(spelling.as_bytes()), Ok(number));
    }
}

#[test]
fn malformed_numbers_are_errors() {
    let huge = "9".repeat(40);
    for spelling in
        ["08", "0b12", "0x", "1lL", "1uu", "1e+", "0x1.0", "0x.p1", "1.2.3", "1f", &huge]
    {
        assert!(parse_number(spelling.as_bytes()).is_err(), "{spelling}");
    }
}

#[test]
fn characters_follow_gcc() {
    for (spelling, value) in [
        (r"'\377'", -1),
        ("'ab'", 0x6162),
        ("'é'", 0xc3a9),
        (r"u8'\xff'", 255),
        (r"L'\xffffffff'", -1),
    ] {
        assert_eq!(parse_character(spelling.as_bytes()).unwrap().0, value);
    }
    for spelling in ["''", r"'\x'", r"u'\U0001F600'", r"'\ud800'"] {
        assert!(parse_character(spelling.as_bytes()).is_err(), "{spelling}");
    }
}

#[test]
fn strings_are_encoded_but_numeric_escapes_are_not() {
    let decoded = |encoding| {
        let mut units = Vec::new();
        decode_string(r#""\1011\xe9é\U0001F600""#.as_bytes(), encoding, &mut units).unwrap();
        units
    };
    assert_eq!(decoded(Encoding::Plain), b"A1\xe9\xc3\xa9\xf0\x9f\x98\x80");
    assert_eq!(decoded(Encoding::Utf16), b"A\x001\0\xe9\0\xe9\0\x3d\xd8\0\xde");
}

//! A rough split of C into tokens that owes nothing to the lexer under test, and the words that
//! mutations put in their place.

/// Words that can often stand in for one another. Swapping within a family tends to leave a valid
/// program, which reaches the code generator.
pub const FAMILIES: &[&str] = &[
    "void _Bool char short int long unsigned float double __int128 _Float128 long\tdouble _Complex\tfloat \
     _Complex\tlong\tdouble unsigned\tchar _BitInt(7) unsigned\t_BitInt(65) _Atomic\tint char* auto \
     int\t__attribute__((vector_size(16))) float\t__attribute__((vector_size(32))) struct{} struct{int\tx;}",
    "static extern const volatile register inline typedef _Thread_local _Atomic constexpr restrict \
     _Alignas(64) __attribute__((packed)) __attribute__((weak)) __extension__",
    "+ - * / % << >> & | ^ < > <= >= == != && || , ?:",
    "= += -= *= /= %= <<= >>= &= |= ^=",
    "++ -- ! ~ sizeof __real__ __imag__ _Alignof",
    "struct union enum",
    "if while switch for do else",
    "return break continue goto case default",
    "define undef include include_next embed ifdef ifndef elif endif pragma line error",
    "( ) [ ] { } ; : ? . -> ... # ## [[ ]] ({ }) /* */ // \" ' \\\n <% %:",
    "defined __VA_ARGS__ __VA_OPT__ __has_include __has_attribute _Pragma __LINE__ __COUNTER__ \
     _Generic _Static_assert typeof asm __attribute__ __label__ __builtin_va_arg __builtin_offsetof",
    NUMBERS,
];

pub const NUMBERS: &str = "0 1 -1 2 3 7 8 31 32 63 64 65 127 128 255 65536 2147483647 -2147483648 4294967295 \
    4294967296 0x7fffffffffffffff 0x8000000000000000 -1ull 99999999999999999999999 0.0 1e39f 1e-400 0.5L \
    1e9999999999 2i 1wb 0x 'ab' L'\\xffffffff' \"\" u\"\\ud800\" nullptr (1/0) ((__int128)1<<100)";

/// The operators of more than one character, each before its prefixes.
const LONG_OPERATORS: &str =
    "... <<= >>= -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##";

/// The pieces of `text`, which put together give it back. Each has the blanks that follow it.
pub fn split(mut text: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let length = token_length(text);
        let blanks = text[length..].iter().take_while(|&&byte| byte == b' ').count();
        let (piece, rest) = text.split_at(length + blanks);
        pieces.push(piece);
        text = rest;
    }
    pieces
}

fn token_length(text: &[u8]) -> usize {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_number = text[0].is_ascii_digit();
    let rest =
        |goes_on: &dyn Fn(u8) -> bool| text[1..].iter().take_while(|&&byte| goes_on(byte)).count();
    match text[0] {
        first if is_word(first) => 1 + rest(&|byte| is_word(byte) || (is_number && byte == b'.')),
        quote @ (b'"' | b'\'') => text.len().min(2 + rest(&|byte| byte != quote && byte != b'\n')),
        _ => LONG_OPERATORS
            .split(' ')
            .find(|operator| text.starts_with(operator.as_bytes()))
            .map_or(1, str::len),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_literals_and_operators_whole() {
        let pieces = ["x1 ", "<<= ", "1.5f", "+", "\"a b\"", ";", "\n", "'"].map(str::as_bytes);
        assert_eq!(super::split(&pieces.concat()), pieces);
    }
}

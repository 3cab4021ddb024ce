//! Tokens: the small plain values that the preprocessor hands to the parser.

use crate::keyword::Keyword;
use crate::names::Name;

/// A place in a source file or in a macro expansion. Zero is nowhere.
pub type Location = hotc_ir::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Spacing and expansion marks, which only the preprocessor reads.
    pub flags: u16,
    /// The interned spelling, unless the kind says otherwise. Zero for punctuation.
    pub value: u32,
    pub location: Location,
}

/// The tag has a byte of its own, so testing for a kind is one comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TokenKind {
    End,
    Identifier,
    /// The parser turns identifiers into these. The preprocessor never makes one.
    Keyword(Keyword),
    /// A decimal literal with no suffix that fits an `int`. The token's value is the number.
    SmallInteger,
    /// Any other preprocessing number.
    Number,
    /// Spelled with its prefix and quotes, like `String`.
    Character,
    String,
    /// `#pragma pack` took effect. The token's value is the new limit in bytes, or 0 for none.
    PragmaPack,
    /// `#pragma weak`. The token's value is the name.
    PragmaWeak,
    /// A byte that starts no token, or an unterminated literal.
    Stray,

    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Dot,
    Arrow,
    Ellipsis,
    Comma,
    Semicolon,
    Colon,
    Question,
    Tilde,
    Bang,
    PlusPlus,
    MinusMinus,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Amp,
    Pipe,
    Caret,
    ShiftLeft,
    ShiftRight,
    AmpAmp,
    PipePipe,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    EqualEqual,
    BangEqual,
    Equal,
    PlusEqual,
    MinusEqual,
    StarEqual,
    SlashEqual,
    PercentEqual,
    AmpEqual,
    PipeEqual,
    CaretEqual,
    ShiftLeftEqual,
    ShiftRightEqual,
    Hash,
    HashHash,
}

/// The bits of [`Token::flags`].
pub(crate) mod flag {
    /// White space comes before it.
    pub const SPACE: u16 = 1 << 0;
    pub const LINE_START: u16 = 1 << 1;
    pub const DIGRAPH: u16 = 1 << 2;
    /// A macro's name that was met inside that macro, and never expands.
    pub const PAINTED: u16 = 1 << 3;
    /// Not a token, but a note to the preprocessor among its pending ones.
    pub const MARK: u16 = 1 << 4;
    /// A whole `#pragma` line, for `-E`.
    pub const PRAGMA: u16 = 1 << 5;

    // The rest are only in macro bodies.

    /// The value is the parameter's index.
    pub const PARAMETER: u16 = 1 << 6;
    /// The value is how many of the next tokens were in its parentheses.
    pub const VA_OPT: u16 = 1 << 7;
    /// It followed `#`.
    pub const STRINGIFY: u16 = 1 << 8;
    /// It followed `##`.
    pub const PASTE: u16 = 1 << 9;
    /// It is on either side of `##`.
    pub const UNEXPANDED: u16 = 1 << 10;
}

impl Token {
    #[inline]
    pub fn new(kind: TokenKind, value: u32, location: Location) -> Self {
        Self { kind, flags: 0, value, location }
    }

    #[inline]
    pub fn name(self) -> Name {
        Name(self.value)
    }
}

impl TokenKind {
    /// How tightly a binary operator binds, or 0 for any other token.
    #[inline]
    pub fn precedence(self) -> u8 {
        use TokenKind::*;
        match self {
            PipePipe => 1,
            AmpAmp => 2,
            Pipe => 3,
            Caret => 4,
            Amp => 5,
            EqualEqual | BangEqual => 6,
            Less | Greater | LessEqual | GreaterEqual => 7,
            ShiftLeft | ShiftRight => 8,
            Plus | Minus => 9,
            Star | Slash | Percent => 10,
            _ => 0,
        }
    }

    /// How punctuation is written. Other kinds give the empty string.
    pub fn spelling(self) -> &'static str {
        use TokenKind::*;
        match self {
            LeftParen => "(",
            RightParen => ")",
            LeftBracket => "[",
            RightBracket => "]",
            LeftBrace => "{",
            RightBrace => "}",
            Dot => ".",
            Arrow => "->",
            Ellipsis => "...",
            Comma => ",",
            Semicolon => ";",
            Colon => ":",
            Question => "?",
            Tilde => "~",
            Bang => "!",
            PlusPlus => "++",
            MinusMinus => "--",
            Plus => "+",
            Minus => "-",
            Star => "*",
            Slash => "/",
            Percent => "%",
            Amp => "&",
            Pipe => "|",
            Caret => "^",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            AmpAmp => "&&",
            PipePipe => "||",
            Less => "<",
            Greater => ">",
            LessEqual => "<=",
            GreaterEqual => ">=",
            EqualEqual => "==",
            BangEqual => "!=",
            Equal => "=",
            PlusEqual => "+=",
            MinusEqual => "-=",
            StarEqual => "*=",
            SlashEqual => "/=",
            PercentEqual => "%=",
            AmpEqual => "&=",
            PipeEqual => "|=",
            CaretEqual => "^=",
            ShiftLeftEqual => "<<=",
            ShiftRightEqual => ">>=",
            Hash => "#",
            HashHash => "##",
            _ => "",
        }
    }
}

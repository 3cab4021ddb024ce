//! Cuts assembly text into statements, and a statement into words.

use super::Result;

/// Removes comments, and turns each `;` between statements into a new line.
pub fn one_statement_a_line(mut text: &str) -> Result<String> {
    let mut out = String::with_capacity(text.len());
    let mut is_line_blank = true;
    while let Some(first) = text.chars().next() {
        let mut taken = first.len_utf8();
        match first {
            '/' if text.starts_with("/*") => {
                taken = text[2..].find("*/").ok_or("a comment has no end")? + 4;
                out.push(' ');
            }
            '#' | '/' if first == '#' || is_line_blank => {
                taken = text.find('\n').unwrap_or(text.len())
            }
            '\'' => {
                let (value, len) = character(text).ok_or("a character constant is incomplete")?;
                taken = len;
                out += &value.to_string();
            }
            ';' => out.push('\n'),
            _ => out.push(first),
        }
        is_line_blank = matches!(first, '\n' | ';') || is_line_blank && first.is_whitespace();
        text = &text[taken..];
    }
    Ok(out)
}

/// The value and length of a character constant, whose closing quote is optional.
fn character(text: &str) -> Option<(u8, usize)> {
    let (value, len) = match *text.as_bytes().get(1..)? {
        [b'\\', b'n', ..] => (b'\n', 3),
        [b'\\', b't', ..] => (b'\t', 3),
        [b'\\', b'r', ..] => (b'\r', 3),
        [b'\\', escaped @ (b'\\' | b'\'' | b'"'), ..] => (escaped, 3),
        [plain, ..] if plain.is_ascii() && plain != b'\\' => (plain, 2),
        _ => return None,
    };
    Some((value, len + usize::from(text[len..].starts_with('\''))))
}

/// What is left of a statement. It never starts with a blank.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line.trim_start() }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn starts_with(&self, symbol: &str) -> bool {
        self.rest.starts_with(symbol)
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| *self = Self::new(rest)).is_some()
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("expected `{symbol}`")) }
    }

    pub fn expect_end(&self) -> Result<()> {
        self.rest.chars().next().map_or(Ok(()), |next| Err(format!("unexpected {next:?}")))
    }

    /// Takes a name or a number. It is empty if there is none.
    pub fn word(&mut self) -> &'a str {
        let is_inside = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let (word, rest) =
            self.rest.split_at(self.rest.find(|c| !is_inside(c)).unwrap_or(self.rest.len()));
        *self = Self::new(rest);
        word
    }

    /// Takes the definition of a label, if one is next.
    pub fn label(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.word();
        (!name.is_empty() && ahead.eat(":")).then(|| {
            *self = ahead;
            name
        })
    }
}

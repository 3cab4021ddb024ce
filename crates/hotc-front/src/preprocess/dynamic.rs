//! The macros whose replacement is computed: `__LINE__`, `__has_include`, `_Pragma` and their kin.

use std::path::Path;
use std::time::SystemTime;

use super::{Event, Preprocessor, spell};
use crate::attribute::is_supported;
use crate::builtin::is_builtin;
use crate::token::{Token, TokenKind, flag};

#[derive(Clone, Copy, PartialEq)]
pub enum Dynamic {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    Has(Query),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Include,
    IncludeNext,
    Embed,
    Builtin,
    Attribute,
    CAttribute,
}

pub const DYNAMIC_MACROS: &[(&str, Dynamic)] = &[
    ("__LINE__", Dynamic::Line),
    ("__FILE__", Dynamic::File),
    ("__FILE_NAME__", Dynamic::FileName),
    ("__BASE_FILE__", Dynamic::BaseFile),
    ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
    ("__COUNTER__", Dynamic::Counter),
    ("__DATE__", Dynamic::Date),
    ("__TIME__", Dynamic::Time),
    ("__TIMESTAMP__", Dynamic::Timestamp),
    ("_Pragma", Dynamic::Pragma),
    ("__has_include", Dynamic::Has(Query::Include)),
    ("__has_include_next", Dynamic::Has(Query::IncludeNext)),
    ("__has_embed", Dynamic::Has(Query::Embed)),
    ("__has_builtin", Dynamic::Has(Query::Builtin)),
    ("__has_attribute", Dynamic::Has(Query::Attribute)),
    ("__has_c_attribute", Dynamic::Has(Query::CAttribute)),
];

#[derive(Clone, Default)]
pub struct State {
    counter: u32,
    /// Seconds since 1970, read once so that the date and the time agree.
    now: Option<u64>,
}

impl Preprocessor<'_> {
    #[inline(never)]
    pub(super) fn expand_dynamic(&mut self, name: Token, dynamic: Dynamic) -> Option<Token> {
        match dynamic {
            Dynamic::Line if self.nesting == 0 && !self.lexer.in_directive() => {
                self.events.push((name.location, Event::BareLine));
            }
            Dynamic::Line => self.events.push((name.location, Event::Line)),
            Dynamic::Date | Dynamic::Time | Dynamic::Timestamp | Dynamic::BaseFile => {
                self.events.push((name.location, Event::Unrepeatable));
            }
            Dynamic::Counter
            | Dynamic::Pragma
            | Dynamic::IncludeLevel
            | Dynamic::Has(Query::Include | Query::IncludeNext | Query::Embed) => {
                self.macros.now = self.lexer.location();
                self.events.push((name.location, Event::Effect));
            }
            _ => {}
        }
        let token = match dynamic {
            Dynamic::Line => {
                let line = self.sources.spot(name.location).map_or(0, |spot| spot.line);
                self.integer(line, name)
            }
            Dynamic::File | Dynamic::FileName | Dynamic::BaseFile => {
                let path = match (dynamic, self.reading.main) {
                    (Dynamic::BaseFile, Some(main)) => &self.headers[main].path,
                    _ => &self.file.origin.name,
                };
                let short = path.file_name().filter(|_| dynamic == Dynamic::FileName);
                let path = short.map_or(&**path, Path::new).to_path_buf();
                self.string(path.as_os_str().as_encoded_bytes(), name)
            }
            Dynamic::IncludeLevel => self.integer(self.includers.len() as u32, name),
            Dynamic::Counter => {
                self.dynamic.counter += 1;
                self.integer(self.dynamic.counter - 1, name)
            }
            Dynamic::Date | Dynamic::Time | Dynamic::Timestamp => {
                let now = *self.dynamic.now.get_or_insert_with(seconds_since_1970);
                self.string(format_time(now, dynamic).as_bytes(), name)
            }
            // In an argument it waits, to take effect where the argument lands.
            Dynamic::Pragma if self.nesting > 0 || self.lexer.in_directive() => name,
            Dynamic::Pragma => {
                return self.nested(name.location, |this| this.pragma_operator(name))?;
            }
            Dynamic::Has(query) => {
                let answer = self.nested(name.location, |this| this.answer(name, query))?;
                self.integer(answer.unwrap_or(0), name)
            }
        };
        self.spend(1, name.location);
        Some(Token { flags: name.flags & flag::SPACE, ..token })
    }

    fn integer(&mut self, value: u32, name: Token) -> Token {
        if i32::try_from(value).is_ok() {
            return Token::new(TokenKind::SmallInteger, value, name.location);
        }
        let spelling = self.names.intern(value.to_string().as_bytes());
        Token::new(TokenKind::Number, spelling.0, name.location)
    }

    fn string(&mut self, bytes: &[u8], name: Token) -> Token {
        Token::new(TokenKind::String, self.names.intern(&spell::quoted(bytes)).0, name.location)
    }

    /// Reports a token other than the one that the operator's syntax has here.
    pub(super) fn require(&mut self, token: Token, kind: TokenKind, operator: Token) -> Option<()> {
        if token.kind != kind {
            let expected = match kind {
                TokenKind::Identifier => "a name".into(),
                TokenKind::String => "a string literal".into(),
                _ => format!("'{}'", kind.spelling()),
            };
            let message = format!("expected {expected} after '{}'", self.shown(operator));
            self.diagnostics.error(operator.location, message);
        }
        (token.kind == kind).then_some(())
    }

    fn answer(&mut self, operator: Token, query: Query) -> Option<u32> {
        if matches!(query, Query::Include | Query::IncludeNext | Query::Embed)
            && !self.lexer.in_directive()
        {
            let message = format!("'{}' can only be used in a directive", self.shown(operator));
            self.diagnostics.error(operator.location, message);
            return None;
        }
        let open = self.next_expanded();
        self.require(open, TokenKind::LeftParen, operator)?;
        let (answer, close) = match query {
            Query::Embed => return self.has_embed(),
            Query::Include | Query::IncludeNext => {
                let name = self.header_name()?;
                let found = self.find_header(&name, query == Query::IncludeNext);
                (u32::from(!matches!(found, Ok(None))), self.next_expanded())
            }
            Query::Builtin => {
                let name = self.next_expanded();
                self.require(name, TokenKind::Identifier, operator)?;
                (is_builtin(self.names.bytes(name.name())).into(), self.next_expanded())
            }
            Query::Attribute | Query::CAttribute => {
                let first = self.next_expanded();
                let (name, next) = self.scoped_name(first)?;
                (attribute_version(&name, query == Query::Attribute), next)
            }
        };
        self.require(close, TokenKind::RightParen, operator)?;
        Some(answer)
    }

    /// Reads `name` or `vendor::name`, either part without its optional underscores, and also
    /// returns the token after it.
    pub(super) fn scoped_name(&mut self, mut word: Token) -> Option<(String, Token)> {
        let mut name = String::new();
        loop {
            if word.kind != TokenKind::Identifier {
                self.diagnostics.error(word.location, "expected a name");
                return None;
            }
            let text = self.names.text(word.name());
            name += text.strip_prefix("__").and_then(|it| it.strip_suffix("__")).unwrap_or(&text);
            let next = self.next_expanded();
            if next.kind != TokenKind::Colon || name.contains(':') {
                return Some((name, next));
            }
            let second = self.next_expanded();
            self.require(second, TokenKind::Colon, next)?;
            name += "::";
            word = self.next_expanded();
        }
    }
}

/// The standard's attributes give the date of C23, and GNU's give 1.
fn attribute_version(name: &str, is_gnu_syntax: bool) -> u32 {
    match name {
        "deprecated" | "fallthrough" | "maybe_unused" | "nodiscard" | "noreturn" | "_Noreturn"
        | "reproducible" | "unsequenced" => 202311,
        _ => {
            let gnu_name = name.strip_prefix("gnu::").or(is_gnu_syntax.then_some(name));
            gnu_name.is_some_and(|name| is_supported(name.as_bytes())).into()
        }
    }
}

/// `SOURCE_DATE_EPOCH` is how reproducible builds fix the date. Like gcc, this stops at 9999.
fn seconds_since_1970() -> u64 {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| text.parse().ok());
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    fixed.unwrap_or_else(now).min(253_402_300_799)
}

/// The forms of `asctime`, in UTC.
fn format_time(seconds: u64, form: Dynamic) -> String {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let mut days = seconds / 86_400;
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(days % 7) as usize];
    let (mut year, mut month) = (1970, 0);
    loop {
        let leap_day = u64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
        let length = [31, 28 + leap_day, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if days < length {
            break;
        }
        days -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
    let date = format!("{} {:2}", MONTHS[month], days + 1);
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    match form {
        Dynamic::Date => format!("{date} {year}"),
        Dynamic::Time => time,
        _ => format!("{weekday} {date} {time} {year}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_have_the_forms_of_asctime() {
        assert_eq!(format_time(0, Dynamic::Date), "Jan  1 1970");
        assert_eq!(format_time(86_399, Dynamic::Time), "23:59:59");
        assert_eq!(format_time(951_827_696, Dynamic::Timestamp), "Tue Feb 29 12:34:56 2000");
    }
}

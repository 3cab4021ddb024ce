//! `__attribute__((…))`, C23's `[[…]]`, and the assembler names that follow declarators.

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::attribute::{self, Attribute, Attributes, Flags, Format};
use crate::keyword::Keyword;
use crate::names::Name;
use crate::token::{TokenKind, TokenKind::*};

/// Follows a function's declarator to say which one machine instruction it stands for.
pub const INSTRUCTION: &[u8] = b"__hotc_instruction";

/// The loader calls what is in these. Other sections mean nothing to a program in memory.
const STARTUP_SECTIONS: [&str; 5] =
    [".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"];

/// What `aligned` means with no argument.
const LARGEST_ALIGN: u32 = 16;

impl Parser<'_> {
    #[inline]
    pub(super) fn at_attribute(&self) -> bool {
        self.at(TokenKind::Keyword(Keyword::Attribute))
            || self.at(LeftBracket) && self.peek().kind == LeftBracket
    }

    /// Adds any attributes that come next.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.at_attribute() {
            self.attribute_list(attributes)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn declarator_suffixes(&mut self, attributes: &mut Attributes) -> Result<()> {
        self.attributes(attributes)?;
        if self.eat_keyword(Keyword::Asm) {
            attributes.link_name = self.parenthesized(Self::string_argument)?;
        } else if self.at(Identifier)
            && self.check.input.names.bytes(self.token.name()) == INSTRUCTION
        {
            self.advance();
            attributes.instruction = self.parenthesized(Self::string_argument)?;
        }
        self.attributes(attributes)
    }

    fn attribute_list(&mut self, attributes: &mut Attributes) -> Result<()> {
        let (open, close) = match self.eat_keyword(Keyword::Attribute) {
            true => (LeftParen, RightParen),
            false => (LeftBracket, RightBracket),
        };
        self.expect(open)?;
        self.expect(open)?;
        while !self.at(close) {
            if !self.at(Comma) {
                self.attribute(attributes)?;
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.expect(close)?;
        self.expect(close)
    }

    /// A name, which here may be a keyword.
    fn word(&mut self) -> Result<Name> {
        if let TokenKind::Keyword(_) = self.token.kind {
            Ok(self.advance().name())
        } else {
            self.identifier()
        }
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Result<()> {
        let (mut name, at) = (self.word()?, self.previous);
        let mut is_ours = true;
        if self.eat(Colon) {
            self.expect(Colon)?;
            is_ours = attribute::without_underscores(self.check.input.names.bytes(name)) == b"gnu";
            name = self.word()?;
        }
        let has_arguments = self.at(LeftParen) && self.peek().kind != RightParen;
        match attribute::classify(self.check.input.names.bytes(name)).filter(|_| is_ours) {
            Some(Attribute::Flag(flag)) => attributes.flags.add(flag),
            Some(Attribute::Harmless) => {}
            Some(Attribute::Unsupported) => {
                self.check.error(
                    at,
                    format!("the attribute {} is not supported", self.check.quote(name)),
                );
            }
            None => self.check.warning(
                "attributes",
                at,
                format!("unknown attribute {} is ignored", self.check.quote(name)),
            ),
            Some(attribute) if has_arguments => {
                return self
                    .parenthesized(|parser| parser.attribute_arguments(attribute, attributes));
            }
            Some(Attribute::Aligned) => attributes.align = attributes.align.max(LARGEST_ALIGN),
            Some(Attribute::WeakReference) => attributes.flags.add(Flags::WEAK_REFERENCE),
            Some(Attribute::Constructor) => attributes.constructor = Some(u16::MAX),
            Some(Attribute::Destructor) => attributes.destructor = Some(u16::MAX),
            Some(_) => self
                .check
                .error(at, format!("the attribute {} needs an argument", self.check.quote(name))),
        }
        self.skip_parentheses()
    }

    fn attribute_arguments(
        &mut self,
        attribute: Attribute,
        attributes: &mut Attributes,
    ) -> Result<()> {
        match attribute {
            Attribute::Aligned => {
                let align = self.constant_expression()?;
                attributes.align = attributes.align.max(self.check.alignment(align));
            }
            Attribute::VectorSize => {
                attributes.vector_size = self.number_argument::<u32>()?.unwrap_or(1).max(1)
            }
            Attribute::Mode => attributes.mode = Some(self.word()?),
            Attribute::Cleanup => attributes.cleanup = Some(self.assignment()?),
            Attribute::Constructor => attributes.constructor = self.number_argument()?,
            Attribute::Destructor => attributes.destructor = self.number_argument()?,
            Attribute::Format => {
                let kind = self.word()?;
                self.expect(Comma)?;
                let string = self.number_argument::<u8>()?;
                self.expect(Comma)?;
                let first_value = self.number_argument::<u8>()?;
                let kind = attribute::without_underscores(self.check.input.names.bytes(kind));
                if let (b"printf" | b"gnu_printf", Some(string @ 1..), Some(first_value @ 1..)) =
                    (kind, string, first_value)
                {
                    attributes.format =
                        Some(Format { string: string - 1, first_value: first_value - 1 });
                }
            }
            Attribute::Section => {
                let string = self.string()?;
                let name = self.check.literal_text(string).unwrap_or_default();
                if STARTUP_SECTIONS.iter().any(|section| name.starts_with(section.as_bytes())) {
                    let message = format!("the section '{}' is not supported", name.escape_ascii());
                    self.check.error(self.check.location_of(string), message);
                    self.check
                        .input
                        .diagnostics
                        .help("use the attribute 'constructor' or 'destructor'");
                }
            }
            _ => {
                attributes.alias = self.string_argument()?;
                if attribute == Attribute::WeakReference {
                    attributes.flags.add(Flags::WEAK_REFERENCE);
                }
            }
        }
        Ok(())
    }

    fn number_argument<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        let expr = self.constant_expression()?;
        let Some(value) = self.check.integer_constant(expr) else { return Ok(None) };
        let number = T::try_from(value).ok();
        if number.is_none() {
            self.check
                .error(self.check.location_of(expr), "the attribute's argument is out of range");
        }
        Ok(number)
    }

    fn string_argument(&mut self) -> Result<Option<Name>> {
        let string = self.string()?;
        let text = self.check.literal_text(string).map(SmallVec::<u8, 64>::from);
        Ok(text.map(|text| self.check.input.names.intern(&text)))
    }

    fn skip_parentheses(&mut self) -> Result<()> {
        let mut depth = u32::from(self.eat(LeftParen));
        while depth > 0 {
            match self.token.kind {
                LeftParen => depth += 1,
                RightParen => depth -= 1,
                End => return Err(self.expected("')'")),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}

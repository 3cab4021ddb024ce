//! GNU `asm` statements.

use super::{Parser, Result};
use crate::keyword::Keyword;
use crate::token::TokenKind::{Colon, Comma, LeftBracket, RightBracket, RightParen, Semicolon};
use crate::tree::{Asm, AsmOperand, StmtKind};

impl Parser<'_> {
    pub(super) fn file_scope_asm(&mut self) -> Result<()> {
        let at = self.advance().location;
        if !self.parenthesized(Self::text)?.trim().is_empty() {
            self.check.error(at, "assembly outside a function is not supported");
        }
        self.expect(Semicolon)
    }

    pub(super) fn asm_statement(&mut self) -> Result<()> {
        let at = self.advance().location;
        while [Keyword::Volatile, Keyword::Inline, Keyword::Goto]
            .into_iter()
            .any(|word| self.eat_keyword(word))
        {}
        let asm = self.parenthesized(|parser| {
            let mut asm =
                Asm { template: parser.text()?, is_extended: parser.at(Colon), ..Asm::default() };
            asm.operands = parser.asm_section(|parser| parser.asm_operand(true))?;
            asm.operands.extend(parser.asm_section(|parser| parser.asm_operand(false))?);
            asm.clobbers = parser.asm_section(Self::text)?;
            asm.labels = parser.asm_section(|parser| {
                let name = parser.identifier()?;
                Ok((
                    parser.check.input.names.text(name).into_owned(),
                    parser.check.jump_target(name, parser.previous),
                ))
            })?;
            Ok(asm)
        })?;
        let asm = self.check.tree.asms.add(asm);
        self.check.append(StmtKind::Asm(asm), at);
        self.expect(Semicolon)
    }

    /// A list after a colon. Both may be missing.
    fn asm_section<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more = self.eat(Colon) && !self.at(Colon) && !self.at(RightParen);
        while has_more {
            items.push(item(self)?);
            has_more = self.eat(Comma);
        }
        Ok(items)
    }

    fn asm_operand(&mut self, is_output: bool) -> Result<AsmOperand> {
        let mut name = String::new();
        if self.eat(LeftBracket) {
            let identifier = self.identifier()?;
            name = self.check.input.names.text(identifier).into_owned();
            self.expect(RightBracket)?;
        }
        let (at, constraint) = (self.token.location, self.text()?);
        let value = self.parenthesized(Self::expression)?;
        Ok(self.check.asm_operand(name, constraint, value, is_output, at))
    }

    fn text(&mut self) -> Result<String> {
        let (at, string) = (self.token.location, self.string()?);
        match self.check.literal_text(string) {
            Some(text) => Ok(String::from_utf8_lossy(text).into_owned()),
            None => Err(self.abort(at, "assembly takes plain string literals")),
        }
    }
}

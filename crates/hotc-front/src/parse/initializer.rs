//! Initializers and compound literals (C23 6.7.11, 6.5.3.6).

use super::{Parser, Result};
use crate::check::{Cursor, Initializer, Object, Specifiers};
use crate::token::{Location, TokenKind::*};
use crate::tree::ExprId;
use crate::types::TypeId;

impl Parser<'_> {
    pub(super) fn initializer(&mut self, init: &mut Initializer) -> Result<()> {
        let whole = init.whole();
        if self.at(LeftBrace) {
            return self.braced_initializer(init, whole);
        }
        let value = self.assignment()?;
        self.check.initialize(init, whole, value);
        Ok(())
    }

    pub(super) fn compound_literal(
        &mut self,
        ty: TypeId,
        specifiers: &Specifiers,
        at: Location,
    ) -> Result<ExprId> {
        let variable = self.check.compound_literal_object(ty, specifiers, at);
        let mut init = self.check.start_variable(variable, at);
        self.initializer(&mut init)?;
        Ok(self.check.compound_literal(variable, init, at))
    }

    fn braced_initializer(&mut self, init: &mut Initializer, object: Object) -> Result<()> {
        let mut cursor = self.check.open_braces(init, object);
        self.open_brace()?;
        while !self.at(RightBrace) {
            let is_designated = matches!(self.token.kind, Dot | LeftBracket)
                || self.at(Identifier) && self.peek().kind == Colon;
            let outer_copies = is_designated.then(|| init.copies.clone());
            if is_designated {
                self.designation(init, &mut cursor)?;
            }
            if self.at(LeftBrace) {
                let part = self.check.next_part(init, &mut cursor, self.token.location);
                self.nested(|parser| parser.braced_initializer(init, part))?;
            } else {
                self.element(init, &mut cursor)?;
            }
            if let Some(copies) = outer_copies {
                init.copies = copies;
            }
            self.check.advance(&mut cursor);
            if !self.eat(Comma) {
                break;
            }
        }
        self.close_brace()
    }

    fn element(&mut self, init: &mut Initializer, cursor: &mut Cursor) -> Result<()> {
        let (node_count, local_count) = (self.check.tree.exprs.len(), self.check.tree.locals.len());
        let value = self.assignment()?;
        self.check.initialize_next(init, cursor, value);
        // The value is in the object's bytes now, and only a local could still refer to a node.
        if init.is_static && self.check.tree.locals.len() == local_count {
            self.check.tree.exprs.truncate(node_count);
        }
        Ok(())
    }

    fn designation(&mut self, init: &mut Initializer, cursor: &mut Cursor) -> Result<()> {
        cursor.restart();
        // GNU's old `name: value`.
        if self.at(Identifier) {
            let token = self.advance();
            self.check.designate_field(init, cursor, token.name(), token.location);
            return self.expect(Colon);
        }
        loop {
            let is_field = self.advance().kind == Dot;
            if is_field {
                let name = self.identifier()?;
                self.check.designate_field(init, cursor, name, self.previous);
            } else {
                let first = self.constant_expression()?;
                let last =
                    if self.eat(Ellipsis) { Some(self.constant_expression()?) } else { None };
                self.check.designate_elements(init, cursor, first, last);
                self.expect(RightBracket)?;
            }
            if !matches!(self.token.kind, Dot | LeftBracket) {
                // GNU's old `[index] value` has no '='.
                return if self.eat(Equal) || !is_field { Ok(()) } else { self.expect(Equal) };
            }
            self.check.descend(init, cursor);
        }
    }
}

//! Statements and blocks (C23 6.8).
//!
//! Each function adds what it parses to the open block. A label is a statement of its own there,
//! so a long run of cases does not nest.

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::attribute::Attributes;
use crate::keyword::Keyword;
use crate::options::Standard;
use crate::token::{Location, TokenKind, TokenKind::*};
use crate::tree::{ExprId, StmtId, StmtKind};

impl Parser<'_> {
    /// What is between a block's braces, up to the closing one.
    pub(super) fn block_items(&mut self) {
        let checkpoint = self.checkpoint();
        while !self.at(RightBrace) && !self.at(End) {
            if self.block_item().is_err() {
                self.recover(checkpoint);
            }
        }
    }

    fn block_item(&mut self) -> Result<()> {
        let mut attributes = Attributes::default();
        self.labels(&mut attributes)?;
        self.skip_extension();
        if self.at_declaration() {
            self.declaration(attributes)
        } else if self.at(RightBrace) {
            Ok(())
        } else {
            self.unlabeled_statement()
        }
    }

    /// Takes an `__extension__` that comes before a declaration.
    #[inline]
    fn skip_extension(&mut self) {
        if self.at(TokenKind::Keyword(Keyword::Extension)) && self.starts_specifiers(self.peek()) {
            self.advance();
        }
    }

    #[inline]
    fn at_declaration(&self) -> bool {
        self.starts_specifiers(self.token)
            || self.at_unknown_type()
            || self.at_policy(false).is_some()
    }

    /// Takes the labels, attributes and pragmas that may come before a statement.
    #[inline]
    fn labels(&mut self, attributes: &mut Attributes) -> Result<()> {
        loop {
            let at = self.token.location;
            match self.token.kind {
                Identifier if self.peek().kind == Colon => {
                    let name = self.advance().name();
                    self.check.define_label(name, at);
                }
                TokenKind::Keyword(Keyword::Case) => {
                    self.advance();
                    let low = self.constant_expression()?;
                    let high =
                        if self.eat(Ellipsis) { Some(self.constant_expression()?) } else { None };
                    self.check.case_label(Some((low, high)), at);
                }
                TokenKind::Keyword(Keyword::Default) => {
                    self.advance();
                    self.check.case_label(None, at);
                }
                _ if self.at_attribute() => {
                    self.attributes(attributes)?;
                    continue;
                }
                PragmaPack | PragmaWeak => {
                    self.pragma();
                    continue;
                }
                _ => return Ok(()),
            }
            self.expect(Colon)?;
        }
    }

    /// Runs `parse` in a block and a scope of its own.
    #[inline]
    fn in_block(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) -> Result<StmtId> {
        let block = self.check.open_block();
        let has_scope = self.check.options.dialect.has(Standard::C99);
        if has_scope {
            self.check.scopes.enter();
        }
        let result = self.nested(parse);
        if has_scope && result.is_ok() {
            self.check.scopes.leave();
        }
        let statement = self.check.close_block(block, self.previous);
        result.map(|()| statement)
    }

    /// The statement that another one controls.
    fn substatement(&mut self) -> Result<StmtId> {
        if self.at(LeftBrace) {
            return self.nested(Self::compound_statement);
        }
        self.in_block(|parser| {
            parser.labels(&mut Attributes::default())?;
            parser.unlabeled_statement()
        })
    }

    fn compound_statement(&mut self) -> Result<StmtId> {
        let block = self.check.open_block();
        self.braced_items()?;
        Ok(self.check.close_block(block, self.previous))
    }

    fn braced_items(&mut self) -> Result<()> {
        self.open_brace()?;
        self.check.scopes.enter();
        self.block_items();
        self.check.scopes.leave();
        self.close_brace()
    }

    /// After the `(`.
    pub(super) fn statement_expression(&mut self, at: Location) -> Result<ExprId> {
        if self.check.function.global.is_none() {
            return Err(self.abort(at, "a statement expression is allowed only inside a function"));
        }
        let block = self.check.open_block();
        self.check.guard(None, Some("a statement expression"), at);
        self.check.function.jumps.statement_expression_depth += 1;
        self.unevaluated(Self::braced_items)?;
        self.check.function.jumps.statement_expression_depth -= 1;
        Ok(self.check.statement_expression(block, at))
    }

    fn unlabeled_statement(&mut self) -> Result<()> {
        let at = self.token.location;
        let statement = match self.keyword_of(self.token) {
            _ if self.at(LeftBrace) => self.nested(Self::compound_statement)?,
            _ if self.eat(Semicolon) => return Ok(()),
            Some(Keyword::If) => self.in_block(Self::if_statement)?,
            Some(Keyword::While | Keyword::For | Keyword::Do) => {
                self.in_block(Self::loop_statement)?
            }
            Some(Keyword::Switch) => self.in_block(Self::switch_statement)?,
            Some(
                keyword @ (Keyword::Goto | Keyword::Break | Keyword::Continue | Keyword::Return),
            ) => {
                self.advance();
                self.jump(keyword, at)?;
                return self.expect(Semicolon);
            }
            Some(Keyword::Asm) => return self.asm_statement(),
            Some(Keyword::StaticAssert) => return self.static_assertion(),
            Some(Keyword::Label) => return self.local_labels(),
            Some(Keyword::Else) => return Err(self.abort(at, "this 'else' has no 'if' before it")),
            _ => {
                let entry_count = self.check.function.jumps.entry_count;
                let expr = self.discarded_expression()?;
                self.expect(Semicolon)?;
                self.check.statement(StmtKind::Expr(expr), at, entry_count)
            }
        };
        self.check.open_stmts.push(statement);
        Ok(())
    }

    fn local_labels(&mut self) -> Result<()> {
        loop {
            self.advance();
            let name = self.identifier()?;
            self.check.declare_local_label(name, self.previous);
            if !self.at(Comma) {
                return self.expect(Semicolon);
            }
        }
    }

    fn condition(&mut self) -> Result<ExprId> {
        let expr = self.expression()?;
        Ok(self.check.condition(expr))
    }

    /// A chain of `else if` is read in a loop, so its length is not limited.
    fn if_statement(&mut self) -> Result<()> {
        let mut arms = SmallVec::<_, 4>::new();
        let mut otherwise = None;
        loop {
            let (at, entry_count) =
                (self.advance().location, self.check.function.jumps.entry_count);
            arms.push((
                at,
                entry_count,
                self.parenthesized(Self::condition)?,
                self.substatement()?,
            ));
            if !self.eat_keyword(Keyword::Else) {
                break;
            }
            if !self.at(TokenKind::Keyword(Keyword::If)) {
                otherwise = Some(self.substatement()?);
                break;
            }
        }
        for &(at, entry_count, condition, then) in arms.iter().rev() {
            otherwise = Some(self.check.statement(
                StmtKind::If { condition, then, otherwise },
                at,
                entry_count,
            ));
        }
        self.check.open_stmts.extend(otherwise);
        Ok(())
    }

    fn loop_statement(&mut self) -> Result<()> {
        let keyword = self.advance();
        let tests_first = keyword.kind != TokenKind::Keyword(Keyword::Do);
        let entry_count = self.check.function.jumps.entry_count;
        let (mut condition, step) = match keyword.kind {
            TokenKind::Keyword(Keyword::For) => self.parenthesized(Self::for_clauses)?,
            _ if tests_first => (Some(self.parenthesized(Self::condition)?), None),
            _ => (None, None),
        };
        let (next, end) = (
            self.check.new_label(None, keyword.location),
            self.check.new_label(None, keyword.location),
        );
        let jumps = &mut self.check.function.jumps;
        let outer = (jumps.continue_to.replace(next), jumps.break_to.replace(end));
        let body = self.substatement();
        (self.check.function.jumps.continue_to, self.check.function.jumps.break_to) = outer;
        let body = body?;
        if !tests_first {
            if !self.eat_keyword(Keyword::While) {
                return Err(self.expected("'while' after the body of 'do'"));
            }
            condition = Some(self.parenthesized(Self::condition)?);
            self.expect(Semicolon)?;
        }
        let kind = StmtKind::Loop { condition, step, body, next, tests_first };
        let statement = self.check.statement(kind, keyword.location, entry_count);
        self.check.open_stmts.push(statement);
        Ok(())
    }

    /// Adds the first clause to the open block, and returns the other two.
    fn for_clauses(&mut self) -> Result<(Option<ExprId>, Option<ExprId>)> {
        self.skip_extension();
        if self.keyword_of(self.token) == Some(Keyword::StaticAssert) {
            self.static_assertion()?;
        } else if self.at_declaration() || self.at_attribute() {
            let (at, first) = (self.token.location, self.check.scopes.count());
            self.declaration(Attributes::default())?;
            self.check.check_loop_declaration(first, at);
        } else if !self.eat(Semicolon) {
            let expr = self.discarded_expression()?;
            self.check.append(StmtKind::Expr(expr), self.check.location_of(expr));
            self.expect(Semicolon)?;
        }
        let condition = if self.at(Semicolon) { None } else { Some(self.condition()?) };
        self.expect(Semicolon)?;
        Ok((condition, if self.at(RightParen) { None } else { Some(self.discarded_expression()?) }))
    }

    #[inline]
    fn discarded_expression(&mut self) -> Result<ExprId> {
        let expr = self.expression()?;
        Ok(self.check.discarded(expr))
    }

    fn switch_statement(&mut self) -> Result<()> {
        let (at, entry_count) = (self.advance().location, self.check.function.jumps.entry_count);
        let value = self.parenthesized(Self::expression)?;
        let (value, end) = (self.check.open_switch(value), self.check.new_label(None, at));
        let outer = self.check.function.jumps.break_to.replace(end);
        let body = self.substatement();
        self.check.function.jumps.break_to = outer;
        let kind = self.check.close_switch(value, body?, end);
        let statement = self.check.statement(kind, at, entry_count);
        self.check.open_stmts.push(statement);
        Ok(())
    }

    /// After the keyword.
    fn jump(&mut self, keyword: Keyword, at: Location) -> Result<()> {
        let label = match keyword {
            Keyword::Return => {
                let value = if self.at(Semicolon) { None } else { Some(self.expression()?) };
                self.check.return_statement(value, at);
                return Ok(());
            }
            Keyword::Goto if self.eat(Star) => {
                let target = self.expression()?;
                self.check.goto_indirect(target, at);
                return Ok(());
            }
            Keyword::Goto => {
                let name = self.identifier()?;
                Ok(self.check.jump_target(name, self.previous))
            }
            Keyword::Break => self
                .check
                .function
                .jumps
                .break_to
                .ok_or("'break' must be inside a loop or a switch"),
            _ => self.check.function.jumps.continue_to.ok_or("'continue' must be inside a loop"),
        };
        match label {
            Ok(label) => self.check.goto(label, at),
            Err(message) => self.check.error(at, message),
        }
        Ok(())
    }
}

//! Expressions (C23 6.5).

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::check::Binding;
use crate::keyword::Keyword;
use crate::token::{Location, Token, TokenKind::*};
use crate::tree::ExprId;
use crate::types::TypeId;

impl Parser<'_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut expr = self.assignment()?;
        while self.eat(Comma) {
            let second = self.assignment()?;
            expr = self.check.comma(expr, second);
        }
        Ok(expr)
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.nested(|parser| {
            let target = parser.conditional()?;
            let Token { kind, location, .. } = parser.token;
            let is_compound = match kind {
                Equal => false,
                PlusEqual | MinusEqual | StarEqual | SlashEqual | PercentEqual | AmpEqual
                | PipeEqual | CaretEqual | ShiftLeftEqual | ShiftRightEqual => true,
                _ => return Ok(target),
            };
            parser.advance();
            let value = parser.assignment()?;
            Ok(match is_compound {
                true => parser.check.modify(kind, target, value, false, location),
                false => parser.check.assign(target, value, location),
            })
        })
    }

    pub(super) fn constant_expression(&mut self) -> Result<ExprId> {
        self.nested(Self::conditional)
    }

    #[inline]
    fn conditional(&mut self) -> Result<ExprId> {
        let mut condition = self.unary()?;
        if self.token.kind.precedence() > 0 {
            condition = self.binary(condition, 0)?;
        }
        if !self.at(Question) {
            return Ok(condition);
        }
        let at = self.advance().location;
        let then = if self.at(Colon) { None } else { Some(self.expression()?) };
        self.expect(Colon)?;
        let otherwise = self.constant_expression()?;
        Ok(self.check.conditional(condition, then, otherwise, at))
    }

    /// Extends `left` with the operators that bind more tightly than `above`.
    fn binary(&mut self, mut left: ExprId, above: u8) -> Result<ExprId> {
        loop {
            let level = self.token.kind.precedence();
            if level <= above {
                return Ok(left);
            }
            let operator = self.advance();
            let mut right = self.unary()?;
            if self.token.kind.precedence() > level {
                right = self.binary(right, level)?;
            }
            left = self.check.binary(operator.kind, left, right, operator.location);
        }
    }

    /// A cast or a unary expression.
    fn unary(&mut self) -> Result<ExprId> {
        let Token { kind, value, location: at, .. } = self.token;
        let primary = match kind {
            Identifier => match self.check.scopes.lookup(self.token.name()) {
                binding @ (Binding::Local(_) | Binding::Global(_) | Binding::Constant(_)) => {
                    let name = self.advance().name();
                    self.check.identifier(name, binding, at)
                }
                Binding::Keyword(keyword) => return self.keyword_expression(keyword),
                binding => self.unknown_name(binding)?,
            },
            SmallInteger => {
                self.advance();
                self.check.int(value, at)
            }
            LeftParen => {
                self.advance();
                if self.starts_specifiers(self.token) {
                    return self.nested(|parser| parser.cast_or_literal(at));
                }
                self.rest_of_parentheses(at)?
            }
            Amp | Star | Plus | Minus | Tilde | Bang | PlusPlus | MinusMinus => {
                return self.prefix();
            }
            Keyword(keyword) => return self.keyword_expression(keyword),
            _ => self.literal()?,
        };
        self.postfix(primary)
    }

    fn prefix(&mut self) -> Result<ExprId> {
        let Token { kind, location: at, .. } = self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(match kind {
            Amp => self.check.address_of(operand, at),
            Star => self.check.dereference(operand, at),
            PlusPlus | MinusMinus => {
                let one = self.check.int(1, at);
                self.check.modify(kind, operand, one, false, at)
            }
            _ => self.check.unary(kind, operand, at),
        })
    }

    #[inline]
    fn postfix(&mut self, expr: ExprId) -> Result<ExprId> {
        match self.token.kind {
            LeftParen | LeftBracket | Dot | Arrow | PlusPlus | MinusMinus => {
                self.postfix_operators(expr)
            }
            _ => Ok(expr),
        }
    }

    pub(super) fn postfix_operators(&mut self, mut expr: ExprId) -> Result<ExprId> {
        loop {
            let Token { kind, location: at, .. } = self.token;
            expr = match kind {
                LeftParen => {
                    let first = self.arguments()?;
                    self.check.call(expr, first, self.check.location_of(expr))
                }
                LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(RightBracket)?;
                    self.check.subscript(expr, index, at)
                }
                Dot | Arrow => {
                    self.advance();
                    let name = self.identifier()?;
                    self.check.member(expr, kind, name, self.previous)
                }
                PlusPlus | MinusMinus => {
                    self.advance();
                    let one = self.check.int(1, at);
                    self.check.modify(kind, expr, one, true, at)
                }
                _ => return Ok(expr),
            };
        }
    }

    /// Adds a call's arguments to the open expressions, and returns where they start.
    pub(super) fn arguments(&mut self) -> Result<usize> {
        let first = self.check.open_exprs.len();
        self.expect(LeftParen)?;
        let mut has_more = !self.at(RightParen);
        while has_more {
            if self.check.options.is_reloadable
                && self.at(SmallInteger)
                && matches!(self.peek().kind, Comma | RightParen)
            {
                self.check.function.lone_numbers.push(self.token.location);
            }
            let argument = self.assignment()?;
            self.check.open_exprs.push(argument);
            has_more = self.eat(Comma);
        }
        self.expect(RightParen)?;
        Ok(first)
    }

    fn literal(&mut self) -> Result<ExprId> {
        let token = self.token;
        if token.kind == String {
            return self.string();
        }
        let expr = match token.kind {
            Number => self.check.number(token),
            Character => self.check.character(token),
            AmpAmp if self.peek().kind == Identifier => {
                self.advance();
                self.check.label_address(self.token.name(), token.location)
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(expr)
    }

    pub(super) fn string(&mut self) -> Result<ExprId> {
        let mut pieces = SmallVec::<Token, 4>::new();
        while self.at(String) {
            pieces.push(self.advance());
        }
        if pieces.is_empty() {
            Err(self.expected("a string literal"))
        } else {
            Ok(self.check.string(&pieces))
        }
    }

    fn unknown_name(&mut self, binding: Binding) -> Result<ExprId> {
        if let Binding::Typedef(_) = binding {
            return Err(self.expected("an expression, not a type"));
        }
        let token = self.advance();
        if binding == Binding::Unbound && self.at(LeftParen) {
            return self.undeclared_callee(token.name(), token.location);
        }
        Ok(self.check.identifier(token.name(), binding, token.location))
    }

    /// After `(`, an expression or a statement expression.
    #[inline]
    fn rest_of_parentheses(&mut self, at: Location) -> Result<ExprId> {
        let expr =
            if self.at(LeftBrace) { self.statement_expression(at)? } else { self.expression()? };
        self.expect(RightParen)?;
        Ok(expr)
    }

    /// After `(`, with a type next.
    fn cast_or_literal(&mut self, at: Location) -> Result<ExprId> {
        let setup = self.check.setup.len();
        let (specifiers, ty) = self.type_name_with_specifiers()?;
        self.expect(RightParen)?;
        if self.at(LeftBrace) {
            let literal = self.compound_literal(ty, &specifiers, at)?;
            let expr = self.postfix(literal)?;
            return Ok(self.with_sizes(setup, expr));
        }
        self.forbid_storage(&specifiers, at);
        let operand = self.unary()?;
        let cast = self.check.cast(operand, ty, at);
        Ok(self.check.after_setup(setup, cast))
    }

    /// Puts the lengths of a type's variable arrays in front of an expression that may be an lvalue.
    fn with_sizes(&mut self, setup: usize, expr: ExprId) -> ExprId {
        if self.check.setup.len() == setup {
            return expr;
        }
        let value = self.check.value(expr);
        self.check.after_setup(setup, value)
    }

    fn keyword_expression(&mut self, keyword: Keyword) -> Result<ExprId> {
        let at = self.token.location;
        let primary = match keyword {
            Keyword::Sizeof | Keyword::Alignof => {
                return self.nested(|parser| parser.measurement(keyword == Keyword::Sizeof));
            }
            Keyword::Extension | Keyword::Real | Keyword::Imag => {
                self.advance();
                let operand = self.nested(Self::unary)?;
                return Ok(match keyword {
                    Keyword::Extension => operand,
                    _ => self.check.complex_part(operand, keyword == Keyword::Imag, at),
                });
            }
            Keyword::True | Keyword::False | Keyword::Nullptr => {
                self.advance();
                let ty = if keyword == Keyword::Nullptr { TypeId::NULLPTR } else { TypeId::BOOL };
                self.check.constant((keyword == Keyword::True).into(), ty, at)
            }
            Keyword::Generic => {
                self.advance();
                self.parenthesized(|parser| parser.generic_selection(at))?
            }
            _ => return Err(self.expected("an expression")),
        };
        self.postfix(primary)
    }

    /// Parses something whose value is not needed, and so need not be constant.
    pub(super) fn unevaluated<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let was_in_static = std::mem::take(&mut self.check.in_static_initializer);
        let result = parse(self);
        self.check.in_static_initializer = was_in_static;
        result
    }

    /// `sizeof` or `_Alignof`.
    fn measurement(&mut self, wants_size: bool) -> Result<ExprId> {
        let at = self.advance().location;
        let setup = self.check.setup.len();
        let result = self.unevaluated(|parser| {
            if !(parser.at(LeftParen) && parser.starts_specifiers(parser.peek())) {
                let operand = parser.unary()?;
                return Ok(parser.check.measure_expr(operand, wants_size, at));
            }
            let (specifiers, ty) = parser.parenthesized(Self::type_name_with_specifiers)?;
            if !parser.at(LeftBrace) {
                parser.forbid_storage(&specifiers, at);
                return Ok(parser.check.measure_type(ty, wants_size, at));
            }
            let literal = parser.compound_literal(ty, &specifiers, at)?;
            let operand = parser.postfix(literal)?;
            Ok(parser.check.measure_expr(operand, wants_size, at))
        })?;
        if self.check.tree.constant(result).is_some() {
            self.check.setup.truncate(setup);
        }
        Ok(self.check.after_setup(setup, result))
    }

    /// Inside the parentheses of `_Generic`, C23 6.5.2.1.
    fn generic_selection(&mut self, at: Location) -> Result<ExprId> {
        let controlling = self.unevaluated(Self::assignment)?;
        let ty = self.check.decayed(self.check.expr(controlling).ty).plain();
        let (mut chosen, mut default) = (None, None);
        let mut seen = SmallVec::<TypeId, 16>::new();
        self.expect(Comma)?;
        loop {
            let location = self.token.location;
            let association =
                if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Colon)?;
            let value = self.assignment()?;
            let is_repeated = match association {
                None => default.replace(value).is_some(),
                Some(association) => {
                    let info = &self.check.types[association];
                    if !info.is_complete || info.is_variably_modified {
                        let message = "an association needs a complete type of fixed size, not {}";
                        self.check.error_with_type(location, message, association);
                    }
                    let matches = |other| {
                        self.check.types.are_compatible(association, other)
                            && !association.is_error()
                    };
                    if matches(ty) {
                        chosen = Some(value);
                    }
                    let is_repeated = seen.iter().any(|&other| matches(other) && !other.is_error());
                    seen.push(association);
                    is_repeated
                }
            };
            if is_repeated {
                self.check.error(location, "the generic selection already has this association");
            }
            if !self.eat(Comma) {
                break;
            }
        }
        let chosen = chosen.or(default).filter(|_| !ty.is_error());
        Ok(chosen.unwrap_or_else(|| {
            self.check.fail_with_type(at, "the generic selection has no association for {}", ty)
        }))
    }
}

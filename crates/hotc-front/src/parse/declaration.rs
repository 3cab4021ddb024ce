//! Declarations, at file scope and in blocks (C23 6.7, 6.9).

use super::declarator::{Declarator, Naming, ParamStyle};
use super::{Parser, Result};
use crate::attribute::Attributes;
use crate::check::Specifiers;
use crate::keyword::Keyword;
use crate::token::{Location, TokenKind::*};
use crate::types::{TypeId, TypeKind};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        self.check.reset();
        self.params.clear();
        self.param_entries.clear();
        if self.pragma() || self.eat(Semicolon) || self.eat_keyword(Keyword::Extension) {
            return Ok(());
        }
        match self.keyword_of(self.token) {
            Some(Keyword::StaticAssert) => self.static_assertion(),
            Some(Keyword::Asm) => self.file_scope_asm(),
            _ if self.starts_specifiers(self.token)
                || matches!(self.token.kind, Identifier | Star | LeftParen | LeftBracket) =>
            {
                self.declaration(Attributes::default())
            }
            _ => Err(self.expected("a declaration")),
        }
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let at = self.advance().location;
        self.parenthesized(|parser| {
            let condition = parser.constant_expression()?;
            let message = if parser.eat(Comma) { Some(parser.string()?) } else { None };
            parser.check.static_assertion(condition, message, at);
            Ok(())
        })?;
        self.expect(Semicolon)
    }

    /// `leading` are the attributes that had to be read to see that a declaration follows.
    pub(super) fn declaration(&mut self, leading: Attributes) -> Result<()> {
        let (at, is_typedef, setup) =
            (self.token.location, self.at(Identifier), self.check.setup.len());
        let specifiers = self.specifiers_after(leading)?;
        if self.eat(Semicolon) {
            if !specifiers.lacks_type {
                self.warn_if_empty(specifiers.ty, is_typedef, at);
            }
            self.check.append_setup(setup);
            return Ok(());
        }
        if self.last_closing_brace == self.previous && matches!(self.token.kind, Keyword(_)) {
            return self.expect(Semicolon);
        }
        let mut is_first = true;
        loop {
            let declarator = self.declarator(&specifiers, Naming::Required)?;
            self.check.append_setup(setup);
            self.forbid_star(self.star);
            if specifiers.infers_type && self.at(Equal) {
                self.inferred_variable(&specifiers, &declarator)?;
            } else {
                self.require_type(&specifiers, declarator.location);
                if is_first && self.at_function_body(&declarator) {
                    return self.function_definition(&specifiers, &declarator);
                }
                self.init_declarator(&specifiers, &declarator)?;
            }
            is_first = false;
            if !self.eat(Comma) {
                return self.expect(Semicolon);
            }
        }
    }

    #[inline]
    pub(super) fn forbid_star(&mut self, star: Option<Location>) {
        if let Some(at) = star {
            self.star = None;
            self.check.error(at, "'[*]' is allowed only in a prototype that is no definition");
        }
    }

    /// A declaration with no declarator is only good for declaring a tag or enumerators.
    pub(super) fn warn_if_empty(&mut self, ty: TypeId, is_typedef: bool, at: Location) {
        if is_typedef
            || !matches!(
                self.check.types[ty].kind,
                TypeKind::Record(_) | TypeKind::Enum(_) | TypeKind::Error
            )
        {
            self.check.warning(
                "missing-declarations",
                at,
                "the declaration does not declare anything",
            );
        }
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        declarator.params.is_some_and(|params| {
            let has_names = params.style == ParamStyle::Old && params.locals.len > 0;
            self.at(LeftBrace) || has_names && self.starts_specifiers(self.token)
        })
    }

    fn init_declarator(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Result<()> {
        let at = declarator.location;
        if declarator
            .params
            .is_some_and(|params| params.style == ParamStyle::Old && params.locals.len > 0)
        {
            self.check.permissive_error(
                "declaration-missing-parameter-type",
                at,
                "parameter names without types are allowed only in a definition",
            );
        }
        let has_initializer = self.at(Equal);
        let variable = self.check.declare(specifiers, &declarator.declaration(), has_initializer);
        let mut init = None;
        if self.eat(Equal) {
            let init = init.insert(self.check.start_variable(variable, at));
            self.initializer(init)?;
        }
        self.check.finish_variable(variable, init, declarator.attributes.cleanup, at);
        Ok(())
    }

    /// `auto name = value`.
    fn inferred_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Result<()> {
        let at = declarator.location;
        if declarator.ty != specifiers.ty || !specifiers.lacks_type {
            return Err(self.abort(at, "a type can be inferred only for a plain name"));
        }
        self.advance();
        let value = self.assignment()?;
        let mut declaration = declarator.declaration();
        declaration.ty = self.check.inferred_type(value, specifiers.ty.qualifiers());
        let variable = self.check.declare(specifiers, &declaration, true);
        let mut init = self.check.start_variable(variable, at);
        let whole = init.whole();
        self.check.initialize(&mut init, whole, value);
        self.check.finish_variable(variable, Some(init), declarator.attributes.cleanup, at);
        Ok(())
    }
}

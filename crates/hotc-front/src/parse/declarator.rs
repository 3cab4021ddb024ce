//! Declarators and parameter lists (C23 6.7.7).
//!
//! A declarator reads from its name outwards, and its type is built from the outside in. So the
//! steps go on a stack as they are read, and are applied as they come off.

use hotc_ir::Span;
use smallvec::SmallVec;

use super::specifier::qualifier;
use super::{Parser, Result};
use crate::attribute::{Attributes, Flags};
use crate::check::{Binding, Declaration, Specifiers};
use crate::keyword::Keyword;
use crate::names::Name;
use crate::options::Standard;
use crate::token::{Location, TokenKind, TokenKind::*};
use crate::tree::{Local, LocalId};
use crate::types::{Length, Qualifiers, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    /// For a parameter.
    Optional,
    Forbidden,
}

pub struct Declarator {
    pub name: Option<Name>,
    pub location: Location,
    pub ty: TypeId,
    /// Its own and those of the specifiers.
    pub attributes: Attributes,
    /// The list that directly follows the name.
    pub params: Option<Params>,
    /// The qualifiers in the brackets that directly follow the name.
    pub in_brackets: Qualifiers,
}

#[derive(Clone, Copy)]
pub struct Params {
    pub style: ParamStyle,
    /// In the parser's `params` and `param_entries`.
    pub locals: Span,
    pub entries: Span,
    /// What evaluates the lengths of their variable arrays, in the tree's `expr_lists`.
    pub setup: Span,
    /// Where one has `[*]`, which only a prototype may.
    pub star: Option<Location>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamStyle {
    Prototype {
        is_variadic: bool,
    },
    /// Names without types, or nothing.
    Old,
}

#[derive(Clone, Copy)]
pub enum Derivation {
    Pointer { qualifiers: Qualifiers, align: u32 },
    Array { length: Length, qualifiers: Option<Qualifiers> },
    Function(Params),
}

impl Declarator {
    pub fn declaration(&self) -> Declaration {
        let Self { name, location, ty, attributes, .. } = *self;
        Declaration { name: name.unwrap_or_default(), ty, location, attributes }
    }
}

impl Parser<'_> {
    /// A declarator, with the assembler name and the attributes that follow it.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Result<Declarator> {
        let start = self.derivations.len();
        let mut declarator = Declarator {
            name: None,
            location: self.token.location,
            ty: specifiers.ty,
            attributes: specifiers.attributes,
            params: None,
            in_brackets: Qualifiers::NONE,
        };
        self.derivations(&mut declarator, naming)?;
        self.declarator_suffixes(&mut declarator.attributes)?;

        let Declarator { location: at, mut ty, ref mut attributes, .. } = declarator;
        let outer_mode = attributes.mode.take_if(|_| self.derivations.len() > start);
        ty = self.check.retyped(ty, attributes, at);
        while self.derivations.len() > start
            && let Some(derivation) = self.derivations.pop()
        {
            let is_last = self.derivations.len() == start;
            match derivation {
                Derivation::Function(params) if is_last => declarator.params = Some(params),
                Derivation::Array { qualifiers: Some(qualifiers), .. }
                    if is_last && naming == Naming::Optional =>
                {
                    declarator.in_brackets = qualifiers;
                }
                Derivation::Array { qualifiers: Some(_), .. } => {
                    self.check.error(
                        at,
                        "'static' and qualifiers belong only in the first brackets of a parameter",
                    );
                }
                _ => {}
            }
            ty = self.derive(ty, derivation, at);
        }
        declarator.attributes.mode = outer_mode;
        declarator.ty = self.check.retyped(ty, &mut declarator.attributes, at);
        Ok(declarator)
    }

    fn derive(&mut self, ty: TypeId, derivation: Derivation, at: Location) -> TypeId {
        let derived = match derivation {
            Derivation::Pointer { .. } if ty.is_error() => ty,
            Derivation::Pointer { qualifiers, align } => {
                let pointer = self.check.types.pointer(ty);
                let pointer = self.check.qualified(pointer, qualifiers, at);
                if align == 0 { pointer } else { pointer.aligned(align) }
            }
            Derivation::Array { length, .. } => self.check.sized_array(ty, length, at),
            Derivation::Function(Params { style: ParamStyle::Old, .. }) => {
                self.check.function_type(ty, None, false, at)
            }
            Derivation::Function(Params {
                style: ParamStyle::Prototype { is_variadic },
                locals,
                ..
            }) => {
                let locals = locals.of(&self.params).iter();
                let types: SmallVec<_, 16> =
                    locals.map(|&local| self.check.tree.locals[local].ty.plain()).collect();
                self.check.function_type(ty, Some(&types), is_variadic, at)
            }
        };
        self.check.within_limits(derived, at)
    }

    fn derivations(&mut self, declarator: &mut Declarator, naming: Naming) -> Result<()> {
        let mut pointers = SmallVec::<(Qualifiers, u32), 4>::new();
        self.attributes(&mut declarator.attributes)?;
        while self.eat(Star) {
            let outer_align = std::mem::take(&mut declarator.attributes.align);
            let qualifiers = self.qualifiers(&mut declarator.attributes)?;
            pointers.push((
                qualifiers,
                std::mem::replace(&mut declarator.attributes.align, outer_align),
            ));
        }
        if self.at(Identifier) && naming != Naming::Forbidden {
            let token = self.advance();
            (declarator.name, declarator.location) = (Some(token.name()), token.location);
        } else if self.eat(LeftParen) {
            self.attributes(&mut declarator.attributes)?;
            if naming != Naming::Required
                && (self.at(RightParen) || self.at(Ellipsis) || self.starts_specifiers(self.token))
            {
                self.parameter_list()?;
            } else {
                self.nested(|parser| parser.derivations(declarator, naming))?;
                self.expect(RightParen)?;
            }
        } else if naming == Naming::Required {
            return Err(self.expected("a name"));
        }
        loop {
            match self.token.kind {
                LeftBracket if self.peek().kind == LeftBracket => {
                    self.attributes(&mut declarator.attributes)?
                }
                LeftBracket => self.brackets()?,
                LeftParen => {
                    self.advance();
                    self.parameter_list()?;
                }
                _ => break,
            }
        }
        self.derivations.extend(
            pointers
                .iter()
                .rev()
                .map(|&(qualifiers, align)| Derivation::Pointer { qualifiers, align }),
        );
        Ok(())
    }

    #[inline]
    fn qualifiers(&mut self, attributes: &mut Attributes) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let TokenKind::Keyword(keyword) = self.token.kind else { return Ok(qualifiers) };
            let Some(qualifier) = qualifier(keyword) else { return Ok(qualifiers) };
            qualifiers = qualifiers.and(qualifier);
            self.advance();
        }
    }

    fn brackets(&mut self) -> Result<()> {
        let at = self.advance().location;
        let mut is_static = self.eat_keyword(Keyword::Static);
        let qualifiers = self.qualifiers(&mut Attributes::default())?;
        is_static |= self.eat_keyword(Keyword::Static);
        let length = if self.at(RightBracket) {
            Length::Unknown
        } else if self.at(Star) && self.peek().kind == RightBracket {
            self.star = Some(self.advance().location);
            Length::Variable(self.check.temporary(TypeId::SIZE, at).0)
        } else {
            let expr = self.unevaluated(Self::assignment)?;
            self.check.array_length(expr)
        };
        if is_static && length == Length::Unknown {
            self.check.error(at, "'static' needs a length after it");
        }
        let qualifiers =
            Some(qualifiers).filter(|&qualifiers| is_static || qualifiers != Qualifiers::NONE);
        self.derivations.push(Derivation::Array { length, qualifiers });
        self.expect(RightBracket)
    }

    /// After the `(`.
    fn parameter_list(&mut self) -> Result<()> {
        let setup = self.check.setup.len();
        let mut locals = SmallVec::<LocalId, 16>::new();
        self.check.scopes.enter();
        let outer_star = self.star.take();
        let style = self.nested(|parser| parser.parameters(&mut locals))?;
        self.check.warn_of_hidden_tags();
        let params = Params {
            style,
            star: std::mem::replace(&mut self.star, outer_star),
            locals: Span::append(&mut self.params, locals),
            entries: Span::append(
                &mut self.param_entries,
                self.check.scopes.innermost_entries().iter().copied(),
            ),
            setup: Span::append(&mut self.check.tree.expr_lists, self.check.setup.drain(setup..)),
        };
        self.check.scopes.leave();
        self.derivations.push(Derivation::Function(params));
        self.expect(RightParen)
    }

    fn parameters(&mut self, locals: &mut SmallVec<LocalId, 16>) -> Result<ParamStyle> {
        let prototype = |is_variadic| Ok(ParamStyle::Prototype { is_variadic });
        if self.at(RightParen) {
            let means_void = self.check.options.dialect.standard == Some(Standard::C23);
            return if means_void { prototype(false) } else { Ok(ParamStyle::Old) };
        }
        if self.at_parameter_name() {
            loop {
                let name = self.identifier()?;
                locals.push(self.check.tree.locals.add(Local::new(
                    Some(name),
                    TypeId::INT,
                    self.previous,
                )));
                if !self.eat(Comma) {
                    return Ok(ParamStyle::Old);
                }
            }
        }
        loop {
            if self.eat(Ellipsis) {
                return prototype(true);
            }
            if !self.starts_specifiers(self.token) && !self.at(Identifier) && !self.at(LeftBracket)
            {
                return Err(self.expected("a parameter"));
            }
            let specifiers = self.specifiers()?;
            let Declarator { name, location, mut ty, in_brackets, .. } =
                self.declarator(&specifiers, Naming::Optional)?;
            self.check.forbid_policy(&specifiers, location);
            if specifiers.attributes.flags.has(Flags::ALIGNAS) {
                self.check.error(location, "'_Alignas' cannot be used on a parameter");
            }
            self.require_type(&specifiers, location);
            if ty.is_void() {
                if ty == TypeId::VOID && name.is_none() && locals.is_empty() && self.at(RightParen)
                {
                    return prototype(false);
                }
                self.check.error(
                    location,
                    "'void' must be the only parameter, with no name or qualifier",
                );
                ty = TypeId::ERROR;
            }
            locals.push(self.check.parameter(name, ty, in_brackets, specifiers.storage, location));
            if !self.eat(Comma) {
                return prototype(false);
            }
        }
    }

    fn at_parameter_name(&self) -> bool {
        self.at(Identifier)
            && matches!(self.peek().kind, Comma | RightParen)
            && !matches!(
                self.check.scopes.lookup(self.token.name()),
                Binding::Typedef(_) | Binding::Keyword(Keyword::Bool)
            )
    }
}

//! Struct, union and enum specifiers (C23 6.7.3).

use super::declarator::Naming;
use super::{Parser, Result};
use crate::attribute::Attributes;
use crate::check::{Specifiers, TagKind, TagUse};
use crate::keyword::Keyword;
use crate::token::{Location, TokenKind::*};
use crate::types::{FieldDeclaration, TypeId};

impl Parser<'_> {
    pub(super) fn tagged_type(&mut self, kind: TagKind) -> Result<TypeId> {
        let mut at = self.advance().location;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let mut tag = None;
        if self.at(Identifier) {
            at = self.token.location;
            tag = Some(self.advance().name());
        }
        let mut underlying = None;
        if kind == TagKind::Enum && self.at(Colon) && self.starts_specifiers(self.peek()) {
            self.advance();
            underlying = Some(self.specifiers()?.ty);
        }
        let usage = match self.token.kind {
            LeftBrace => TagUse::Definition,
            _ if tag.is_none() => return Err(self.expected("a tag or '{'")),
            Semicolon => TagUse::Declaration,
            _ => TagUse::Reference,
        };
        let ty = self.check.tagged_type(kind, tag, usage, at);
        if let Some(underlying) = underlying {
            self.check.fix_enum(ty, underlying, at);
        }
        match kind {
            _ if usage != TagUse::Definition => {}
            TagKind::Enum => self.enumerators(ty, attributes, at)?,
            _ => self.record_body(ty, attributes, at)?,
        }
        Ok(ty)
    }

    fn enumerators(&mut self, ty: TypeId, mut attributes: Attributes, at: Location) -> Result<()> {
        let mut builder = self.check.start_enum(ty);
        self.open_brace()?;
        while !self.at(RightBrace) {
            let (name, location) = (self.identifier()?, self.previous);
            self.attributes(&mut Attributes::default())?;
            let value = if self.eat(Equal) {
                Some(self.unevaluated(Self::constant_expression)?)
            } else {
                None
            };
            self.check.enumerator(&mut builder, name, value, location);
            if !self.eat(Comma) {
                break;
            }
        }
        self.close_brace()?;
        self.attributes(&mut attributes)?;
        self.check.finish_enum(builder, &attributes, at);
        Ok(())
    }

    fn record_body(&mut self, ty: TypeId, mut attributes: Attributes, at: Location) -> Result<()> {
        let mut fields = Vec::new();
        self.check.start_record(ty);
        self.open_brace()?;
        let checkpoint = self.checkpoint();
        while !self.at(RightBrace) && !self.at(End) {
            if self.member_declaration(&mut fields).is_err() {
                self.recover(checkpoint);
            }
        }
        self.close_brace()?;
        self.attributes(&mut attributes)?;
        self.check.finish_record(ty, &fields, &attributes, self.max_field_align, at);
        Ok(())
    }

    fn member_declaration(&mut self, fields: &mut Vec<FieldDeclaration>) -> Result<()> {
        if self.pragma() || self.eat(Semicolon) || self.eat_keyword(Keyword::Extension) {
            return Ok(());
        }
        if self.keyword_of(self.token) == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let at = self.token.location;
        let is_typedef = self.at(Identifier);
        let specifiers = self.specifiers()?;
        if self.token.location == at && specifiers.lacks_type {
            return Err(self.expected("the declaration of a member"));
        }
        self.forbid_storage(&specifiers, at);
        if self.eat(Semicolon) {
            match self.check.types.record(specifiers.ty) {
                Some(record) if record.tag.is_none() && !is_typedef => {
                    fields.push(self.check.field(
                        None,
                        specifiers.ty,
                        None,
                        &specifiers.attributes,
                        at,
                    ));
                }
                // With Microsoft's extensions this would be a member.
                Some(_) => self.warn_if_empty(specifiers.ty, true, at),
                None => self.warn_if_empty(specifiers.ty, is_typedef, at),
            }
            return Ok(());
        }
        self.require_type(&specifiers, at);
        loop {
            fields.push(self.member_declarator(&specifiers)?);
            if !self.eat(Comma) {
                break;
            }
        }
        // gcc lets the last member go without one.
        if self.at(RightBrace) { Ok(()) } else { self.expect(Semicolon) }
    }

    fn member_declarator(&mut self, specifiers: &Specifiers) -> Result<FieldDeclaration> {
        let naming = if self.at(Colon) { Naming::Forbidden } else { Naming::Required };
        let mut declarator = self.declarator(specifiers, naming)?;
        let width = if self.eat(Colon) { Some(self.constant_expression()?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        let ty = self.check.retyped(declarator.ty, &mut declarator.attributes, declarator.location);
        Ok(self.check.field(
            declarator.name,
            ty,
            width,
            &declarator.attributes,
            declarator.location,
        ))
    }
}

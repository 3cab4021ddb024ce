//! Declaration specifiers and type names (C23 6.7.2 to 6.7.6, 6.7.8).

use super::declarator::Naming;
use super::{Parser, Result};
use crate::attribute::{Attributes, Flags};
use crate::check::{Binding, Specifiers, Storage, TagKind};
use crate::keyword::{KEYWORDS, Keyword};
use crate::options::Standard;
use crate::token::{Location, Token, TokenKind};
use crate::tree::{Expr, ExprId, ExprKind};
use crate::types::{Qualifiers, TypeId};

/// The type specifiers seen so far.
#[derive(Default)]
struct TypeWords {
    base: Option<TypeId>,
    /// The base is a typedef, a tag or the like, which no other word can modify.
    is_closed: bool,
    bit_int_width: Option<ExprId>,
    longs: u8,
    is_short: bool,
    is_signed: Option<bool>,
    is_complex: bool,
    count: u8,
    has_conflict: bool,
    /// The base is a struct, union or enum that is defined here.
    has_body: bool,
}

impl TypeWords {
    #[inline]
    fn set_base(&mut self, ty: TypeId, is_closed: bool) {
        self.has_conflict |= self.base.replace(ty).is_some();
        self.is_closed = is_closed;
    }

    /// Takes a keyword that is a type specifier by itself.
    #[inline]
    fn add(&mut self, keyword: Keyword) -> bool {
        match keyword {
            Keyword::Void => self.set_base(TypeId::VOID, true),
            Keyword::Bool => self.set_base(TypeId::BOOL, true),
            Keyword::Char => self.set_base(TypeId::CHAR, false),
            Keyword::Int => self.set_base(TypeId::INT, false),
            Keyword::Int128 => self.set_base(TypeId::INT128, false),
            Keyword::Float => self.set_base(TypeId::FLOAT, false),
            Keyword::Double => self.set_base(TypeId::DOUBLE, false),
            Keyword::Float32 => self.set_base(TypeId::FLOAT32, false),
            Keyword::Float32x => self.set_base(TypeId::FLOAT32X, false),
            Keyword::Float64 => self.set_base(TypeId::FLOAT64, false),
            Keyword::Float64x => self.set_base(TypeId::FLOAT64X, false),
            Keyword::Float128 => self.set_base(TypeId::FLOAT128, false),
            Keyword::Long => self.longs = self.longs.saturating_add(1),
            Keyword::Short => self.has_conflict |= std::mem::replace(&mut self.is_short, true),
            Keyword::Complex => self.has_conflict |= std::mem::replace(&mut self.is_complex, true),
            Keyword::Signed | Keyword::Unsigned => {
                self.has_conflict |= self.is_signed.replace(keyword == Keyword::Signed).is_some();
            }
            _ => return false,
        }
        true
    }

    /// The type that the words name apart from `_Complex`, if they go together.
    #[inline]
    fn real_type(&self) -> Option<TypeId> {
        let is_bare_complex = self.is_complex && self.count == 1;
        let base = self.base.unwrap_or(if is_bare_complex { TypeId::DOUBLE } else { TypeId::INT });
        let pick =
            |signed, unsigned| Some(if self.is_signed == Some(false) { unsigned } else { signed });
        match (base, self.longs, self.is_short) {
            _ if self.has_conflict || self.is_closed && self.count > 1 => None,
            (_, 0, false) if self.is_signed.is_none() => Some(base),
            (TypeId::CHAR, 0, false) => pick(TypeId::SIGNED_CHAR, TypeId::UNSIGNED_CHAR),
            (TypeId::INT, 0, true) => pick(TypeId::SHORT, TypeId::UNSIGNED_SHORT),
            (TypeId::INT, 0, false) => pick(TypeId::INT, TypeId::UNSIGNED),
            (TypeId::INT, 1, false) => pick(TypeId::LONG, TypeId::UNSIGNED_LONG),
            (TypeId::INT, 2, false) => pick(TypeId::LONG_LONG, TypeId::UNSIGNED_LONG_LONG),
            (TypeId::INT128, 0, false) => pick(TypeId::INT128, TypeId::UNSIGNED_INT128),
            (TypeId::DOUBLE, 1, false) if self.is_signed.is_none() => Some(TypeId::LONG_DOUBLE),
            _ => None,
        }
    }
}

#[inline]
pub(super) fn qualifier(keyword: Keyword) -> Option<Qualifiers> {
    Some(match keyword {
        Keyword::Const => Qualifiers::CONST,
        Keyword::Volatile => Qualifiers::VOLATILE,
        Keyword::Restrict => Qualifiers::RESTRICT,
        Keyword::Atomic => Qualifiers::ATOMIC,
        _ => return None,
    })
}

#[inline]
fn storage(keyword: Keyword) -> Option<Storage> {
    Some(match keyword {
        Keyword::Typedef => Storage::Typedef,
        Keyword::Extern => Storage::Extern,
        Keyword::Static => Storage::Static,
        Keyword::Register => Storage::Register,
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub(super) fn starts_specifiers(&self, token: Token) -> bool {
        use Keyword::*;
        let keyword = match token.kind {
            TokenKind::Keyword(keyword) => keyword,
            TokenKind::Identifier => match self.check.scopes.lookup(token.name()) {
                Binding::Typedef(_) => return true,
                Binding::Keyword(keyword) => keyword,
                _ => return false,
            },
            _ => return false,
        };
        let starts_expression = matches!(
            keyword,
            Alignof | Extension | False | Generic | Imag | Nullptr | Real | Sizeof | True
        );
        let starts_statement = matches!(
            keyword,
            Asm | Break
                | Case
                | Continue
                | Default
                | Do
                | Else
                | For
                | Goto
                | If
                | Label
                | Return
                | StaticAssert
                | Switch
                | While
        );
        !starts_expression && !starts_statement
    }

    /// Whether the current token is an undeclared name that can only be meant as a type.
    #[inline]
    pub(super) fn at_unknown_type(&self) -> bool {
        self.at(TokenKind::Identifier)
            && (matches!(self.peek().kind, TokenKind::Identifier | TokenKind::Star)
                || self.is_before_type_word())
            && self.check.scopes.lookup(self.token.name()) == Binding::Unbound
            && self.check.input.names.bytes(self.peek().name()) != super::attribute::INSTRUCTION
    }

    #[inline]
    fn is_before_type_word(&self) -> bool {
        matches!(self.peek().kind, TokenKind::Keyword(keyword) if TypeWords::default().add(keyword))
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        self.specifiers_after(Attributes::default())
    }

    pub(super) fn specifiers_after(&mut self, attributes: Attributes) -> Result<Specifiers> {
        let at = self.token.location;
        let mut specifiers = Specifiers { attributes, ..Specifiers::default() };
        let (mut words, mut qualifiers, mut has_auto) =
            (TypeWords::default(), Qualifiers::NONE, false);
        loop {
            let keyword = match self.token.kind {
                TokenKind::Keyword(keyword) => keyword,
                TokenKind::Identifier => match self.check.scopes.lookup(self.token.name()) {
                    Binding::Keyword(keyword)
                        if self.is_meant_as_keyword(keyword, words.count > 0) =>
                    {
                        keyword
                    }
                    Binding::Unbound if let Some(policy) = self.at_policy(words.count > 0) => {
                        specifiers.attributes.flags.add(policy);
                        self.advance();
                        continue;
                    }
                    // A misspelt keyword or an undefined macro, as in `unsinged int`.
                    Binding::Unbound if words.count == 0 && self.is_before_type_word() => {
                        self.unknown_type();
                        self.advance();
                        continue;
                    }
                    binding
                        if words.count == 0
                            && !specifiers.infers_type
                            && let Some(ty) = self.typedef_name(binding) =>
                    {
                        words.set_base(ty, true);
                        words.count += 1;
                        continue;
                    }
                    _ => break,
                },
                TokenKind::LeftBracket if self.peek().kind == TokenKind::LeftBracket => {
                    self.attributes(&mut specifiers.attributes)?;
                    continue;
                }
                _ => break,
            };
            if words.has_body && self.starts_line() && TypeWords::default().add(keyword) {
                // The ';' after a struct has been forgotten.
                break;
            }
            if words.add(keyword) {
                self.advance();
            } else if !self.compound_type(keyword, &mut words)? {
                match keyword {
                    Keyword::Attribute => self.attributes(&mut specifiers.attributes)?,
                    Keyword::Alignas => {
                        let attributes = &mut specifiers.attributes;
                        attributes.align = attributes.align.max(self.alignas()?);
                        attributes.flags.add(Flags::ALIGNAS);
                    }
                    _ if self.simple_specifier(
                        keyword,
                        &mut specifiers,
                        &mut qualifiers,
                        &mut has_auto,
                    ) =>
                    {
                        _ = self.advance()
                    }
                    _ => break,
                }
                continue;
            }
            words.count = words.count.saturating_add(1);
        }
        specifiers.lacks_type = words.count == 0;
        if has_auto && specifiers.lacks_type && self.check.options.dialect.has(Standard::C23) {
            specifiers.infers_type = true;
        } else if has_auto {
            self.set_storage(&mut specifiers, Storage::Auto);
        }
        let ty = self.specified_type(&words, at);
        specifiers.ty = self.check.qualified(ty, qualifiers, at);
        Ok(specifiers)
    }

    /// `preserve` or `hotswap`, where it is no declared name and cannot be declaring one.
    #[inline]
    pub(super) fn at_policy(&self, has_type: bool) -> Option<Flags> {
        let policy = match KEYWORDS.get(self.token.value as usize)?.1 {
            Keyword::Preserve => Flags::PRESERVE,
            Keyword::Hotswap => Flags::HOTSWAP,
            _ => return None,
        };
        let is_followed = match self.peek().kind {
            TokenKind::Keyword(Keyword::Attribute | Keyword::Asm) => !has_type,
            TokenKind::Keyword(_) | TokenKind::Identifier => true,
            kind => has_type && kind == TokenKind::Star,
        };
        (is_followed
            && self.at(TokenKind::Identifier)
            && !self.check.options.dialect.is_strict
            && self.check.scopes.lookup(self.token.name()) == Binding::Unbound)
            .then_some(policy)
    }

    /// Old code may be declaring a name that C23 has made a keyword.
    fn is_meant_as_keyword(&self, keyword: Keyword, has_type: bool) -> bool {
        match keyword {
            Keyword::Bool | Keyword::TypeofUnqual => !has_type,
            Keyword::Alignas => self.peek().kind == TokenKind::LeftParen,
            Keyword::Constexpr | Keyword::ThreadLocal => match self.peek().kind {
                TokenKind::Keyword(next) => {
                    !has_type || !matches!(next, Keyword::Attribute | Keyword::Asm)
                }
                kind => kind == TokenKind::Identifier || kind == TokenKind::Star,
            },
            _ => false,
        }
    }

    #[inline]
    fn typedef_name(&mut self, binding: Binding) -> Option<TypeId> {
        let ty = match binding {
            Binding::Typedef(ty) => ty,
            _ if self.at_unknown_type() => self.unknown_type(),
            _ => return None,
        };
        self.advance();
        Some(ty)
    }

    #[cold]
    fn unknown_type(&mut self) -> TypeId {
        let (name, at) = (self.token.name(), self.token.location);
        self.check.error(at, format!("unknown type name {}", self.check.quote(name)));
        self.check.suggest_type(name);
        TypeId::ERROR
    }

    #[inline]
    fn simple_specifier(
        &mut self,
        keyword: Keyword,
        specifiers: &mut Specifiers,
        qualifiers: &mut Qualifiers,
        has_auto: &mut bool,
    ) -> bool {
        match keyword {
            _ if let Some(qualifier) = qualifier(keyword) => {
                *qualifiers = qualifiers.and(qualifier)
            }
            _ if let Some(storage) = storage(keyword) => self.set_storage(specifiers, storage),
            Keyword::Auto => *has_auto = true,
            Keyword::AutoType => specifiers.infers_type = true,
            Keyword::Inline => specifiers.is_inline = true,
            Keyword::Noreturn => specifiers.attributes.flags.add(Flags::NORETURN),
            Keyword::ThreadLocal => specifiers.is_thread_local = true,
            Keyword::Constexpr => specifiers.is_constexpr = true,
            Keyword::Extension => {}
            _ => return false,
        }
        true
    }

    fn set_storage(&mut self, specifiers: &mut Specifiers, storage: Storage) {
        if std::mem::replace(&mut specifiers.storage, storage) != Storage::Unspecified {
            self.check.error(self.token.location, "a declaration can have only one storage class");
        }
    }

    /// Takes a type specifier that is more than one token, if the keyword starts one.
    #[inline]
    fn compound_type(&mut self, keyword: Keyword, words: &mut TypeWords) -> Result<bool> {
        let ty = match keyword {
            Keyword::Struct => self.nested(|parser| parser.tagged_type(TagKind::Struct))?,
            Keyword::Union => self.nested(|parser| parser.tagged_type(TagKind::Union))?,
            Keyword::Enum => self.nested(|parser| parser.tagged_type(TagKind::Enum))?,
            Keyword::Typeof => self.type_of()?,
            Keyword::TypeofUnqual => {
                let ty = self.type_of()?;
                self.check.types.unqualify(ty)
            }
            Keyword::Atomic if self.peek().kind == TokenKind::LeftParen => {
                let at = self.advance().location;
                let ty = self.parenthesized(Self::type_name)?;
                if ty.qualifiers() != Qualifiers::NONE {
                    self.check.error_with_type(
                        at,
                        "'_Atomic' needs an unqualified type, not {}",
                        ty,
                    );
                }
                self.check.qualified(ty, Qualifiers::ATOMIC, at)
            }
            Keyword::BitInt => {
                self.advance();
                words.bit_int_width = Some(self.parenthesized(Self::constant_expression)?);
                // It takes the same modifiers.
                words.set_base(TypeId::INT128, false);
                return Ok(true);
            }
            Keyword::Unsupported => {
                let token = self.advance();
                self.check.error(
                    token.location,
                    format!("the type {} is not supported", self.check.quote(token.name())),
                );
                TypeId::ERROR
            }
            _ => return Ok(false),
        };
        words.set_base(ty, true);
        words.has_body = self.last_closing_brace == self.previous;
        Ok(true)
    }

    #[inline]
    fn specified_type(&mut self, words: &TypeWords, at: Location) -> TypeId {
        match (words.real_type(), words.bit_int_width) {
            (Some(ty), None) if !words.is_complex => ty,
            (Some(ty), None) => self.check.types.complex(ty),
            (Some(ty), Some(width)) if !words.is_complex => {
                self.check.bit_int_type(width, ty == TypeId::INT128)
            }
            _ => {
                self.check.error_with_type(
                    at,
                    "invalid combination of type specifiers",
                    words.base.unwrap_or(TypeId::INT),
                );
                TypeId::ERROR
            }
        }
    }

    fn type_of(&mut self) -> Result<TypeId> {
        self.advance();
        self.parenthesized(|parser| {
            if parser.starts_specifiers(parser.token) {
                return parser.type_name();
            }
            let expr = parser.unevaluated(Self::expression)?;
            let Expr { kind, ty, location } = parser.check.expr(expr);
            if let ExprKind::BitField { .. } = kind {
                parser.check.error(location, "'typeof' cannot be applied to a bit-field");
            }
            if parser.check.types[ty].is_variably_modified {
                parser.check.setup.push(expr);
            }
            Ok(ty)
        })
    }

    fn alignas(&mut self) -> Result<u32> {
        let at = self.advance().location;
        let align = self.parenthesized(|parser| match parser.starts_specifiers(parser.token) {
            true => parser.type_name().map(|ty| parser.check.measure_type(ty, false, at)),
            false => parser.constant_expression(),
        })?;
        Ok(self.check.alignment(align))
    }

    pub(super) fn type_name(&mut self) -> Result<TypeId> {
        let at = self.token.location;
        let (specifiers, ty) = self.nested(Self::type_name_with_specifiers)?;
        self.forbid_storage(&specifiers, at);
        Ok(ty)
    }

    /// A type name that may have a storage class, as that of a compound literal may.
    pub(super) fn type_name_with_specifiers(&mut self) -> Result<(Specifiers, TypeId)> {
        if !self.starts_specifiers(self.token) && !self.at_unknown_type() {
            return Err(self.expected("a type"));
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers, Naming::Forbidden)?;
        self.require_type(&specifiers, declarator.location);
        let ty = match declarator.attributes.align {
            0 => declarator.ty,
            align => declarator.ty.aligned(align),
        };
        Ok((specifiers, ty))
    }

    #[inline]
    pub(super) fn forbid_storage(&mut self, specifiers: &Specifiers, at: Location) {
        let Specifiers { storage, is_thread_local, is_inline, is_constexpr, .. } = *specifiers;
        if storage != Storage::Unspecified || is_thread_local || is_inline || is_constexpr {
            self.check.error(at, "a storage class or 'inline' is not allowed here");
        }
        self.check.forbid_policy(specifiers, at);
    }

    /// C89 let `int` go without saying.
    #[inline]
    pub(super) fn require_type(&mut self, specifiers: &Specifiers, at: Location) {
        if specifiers.lacks_type {
            self.implicit_int(at);
        }
    }

    #[cold]
    pub(super) fn implicit_int(&mut self, at: Location) {
        if self.check.options.dialect.has(Standard::C99) {
            self.check.permissive_error(
                "implicit-int",
                at,
                "the type is missing, and 'int' is not implied",
            );
        }
    }
}

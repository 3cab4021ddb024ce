//! Expressions that designate objects, and those that ask about their address, size or type.

use hotc_ir::BinaryOp;

use super::{Binding, Checker};
use crate::names::Name;
use crate::token::{Location, TokenKind};
use crate::tree::{Expr, ExprId, ExprKind, LocalId};
use crate::types::{BitRange, Field, Length, Qualifiers, TypeId, TypeInfo, TypeKind};

impl Checker<'_> {
    /// A use of a name that means a variable, a function or an enumerator.
    #[inline]
    pub fn identifier(&mut self, name: Name, binding: Binding, at: Location) -> ExprId {
        match binding {
            Binding::Local(local) => self.local(local, at),
            Binding::Global(id) => self.node(ExprKind::Global(id), self.objects.globals[id].ty, at),
            Binding::Constant(id) => {
                let (bits, ty, owner) = self.constants[id];
                if self.options.is_reloadable {
                    self.function.folded.enums.push(owner);
                }
                self.node(ExprKind::Constant(bits), ty, at)
            }
            Binding::Invalid => self.error_node(at),
            _ => self.undeclared(name, at),
        }
    }

    #[inline]
    pub fn local(&mut self, id: LocalId, at: Location) -> ExprId {
        let local = &self.tree.locals[id];
        let Some(elements) = local.elements else {
            return self.node(ExprKind::Local(id), local.ty, at);
        };
        let ty = local.ty;
        let pointer = self.node(ExprKind::Local(elements), self.tree.locals[elements].ty, at);
        self.node(ExprKind::Deref(pointer), ty, at)
    }

    #[cold]
    fn undeclared(&mut self, name: Name, at: Location) -> ExprId {
        if let Some(expr) = self.predefined_identifier(name, at) {
            return expr;
        }
        self.error(at, format!("use of undeclared identifier {}", self.quote(name)));
        self.suggest_value(name);
        self.scopes.declare(name, Binding::Invalid, at);
        self.error_node(at)
    }

    /// The object that a chain of member accesses starts from.
    #[inline]
    pub fn whole_object(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Member { base, .. } | ExprKind::BitField { base, .. } =
            self.tree.exprs[expr].kind
        {
            expr = base;
        }
        expr
    }

    #[inline]
    pub fn is_lvalue(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let kind = self.tree.exprs[self.whole_object(expr)].kind;
        matches!(kind, Local(_) | Global(_) | Deref(_) | String(_) | CompoundLiteral { .. } | Error)
    }

    /// Keeps the variable that `expr` is a part of in memory.
    pub fn mark_addressed(&mut self, expr: ExprId) {
        if let ExprKind::Local(local) | ExprKind::CompoundLiteral { local, .. } =
            self.expr(self.whole_object(expr)).kind
        {
            self.tree.locals[local].is_addressed = true;
        }
    }

    pub fn address_of(&mut self, operand: ExprId, at: Location) -> ExprId {
        let Expr { kind, ty, .. } = self.expr(operand);
        if ty.is_error() {
            return operand;
        }
        if matches!(kind, ExprKind::BitField { .. }) {
            return self.fail(at, "cannot take the address of a bit-field");
        }
        if !self.is_lvalue(operand) {
            return self.fail_with_type(at, "cannot take the address of an rvalue of type {}", ty);
        }
        if let ExprKind::Local(local) = self.expr(self.whole_object(operand)).kind
            && self.tree.locals[local].is_register
        {
            return self.fail(at, "cannot take the address of a register variable");
        }
        let pointer = self.pointer_to(operand, ty);
        self.tree.exprs[pointer].location = at;
        pointer
    }

    #[inline]
    pub fn dereference(&mut self, operand: ExprId, at: Location) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.type_of(pointer);
        match self.types.pointee(ty) {
            Some(pointee) => self.node(ExprKind::Deref(pointer), pointee, at),
            None => self.fail_with_type(at, "indirection needs a pointer, not {}", ty),
        }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, at: Location) -> ExprId {
        if self.info_of(base).is_vector() {
            return self.vector_subscript(base, index, at);
        }
        let (mut base, mut index) = (self.value(base), self.value(index));
        if self.info_of(index).is_pointer() && self.info_of(base).is_integer() {
            std::mem::swap(&mut base, &mut index);
        }
        if self.types.pointee(self.type_of(base)).is_none() {
            return self.fail_with_type(
                at,
                "subscripted value of type {} is not an array or a pointer",
                self.type_of(base),
            );
        }
        if !self.info_of(index).is_integer() {
            return self.fail_with_type(
                self.location_of(index),
                "array subscript must be an integer, not {}",
                self.type_of(index),
            );
        }
        let pointer = self.offset_pointer(base, index, 1, at);
        self.dereference(pointer, at)
    }

    /// `operand.name` or `operand->name`.
    #[inline]
    pub fn member(
        &mut self,
        operand: ExprId,
        operator: TokenKind,
        name: Name,
        at: Location,
    ) -> ExprId {
        let base =
            if operator == TokenKind::Arrow { self.arrow_target(operand, at) } else { operand };
        let ty = self.tree.exprs[base].ty;
        let Some(Field { ty: field_ty, offset, bits, .. }) = self.find_field(ty, name) else {
            return self.missing_member(ty, name, at);
        };
        let qualifiers = ty.qualifiers().without(Qualifiers::ATOMIC);
        let ty = self.types.qualify(field_ty, qualifiers);
        let Some(bits) = bits else { return self.node(ExprKind::Member { base, offset }, ty, at) };
        let ty = self.bit_field_type(ty, bits).with(ty.qualifiers());
        self.node(ExprKind::BitField { base, offset, bits }, ty, at)
    }

    #[inline]
    fn arrow_target(&mut self, operand: ExprId, at: Location) -> ExprId {
        let pointer = self.value(operand);
        let ty = self.type_of(pointer);
        if let Some(pointee) = self.types.pointee(ty) {
            return self.node(ExprKind::Deref(pointer), pointee, at);
        }
        self.error_with_type(at, "'->' needs a pointer, not {}", ty);
        if self.types[ty].is_record() {
            self.input.diagnostics.help("did you mean to use '.'?");
        }
        self.error_node(at)
    }

    /// The field, with its offset from the start of `ty` even if it is inside an anonymous one.
    #[inline]
    pub fn find_field(&mut self, ty: TypeId, name: Name) -> Option<Field> {
        let TypeInfo { kind: TypeKind::Record(record), is_complete: true, .. } = self.types[ty]
        else {
            return None;
        };
        let field = self.types.records[record].fields[self.types.field_index(record, name)?];
        if field.name.is_some() {
            return Some(field);
        }
        let inner = self.find_field(field.ty, name)?;
        let ty = self.types.qualify(inner.ty, field.ty.qualifiers());
        Some(Field { ty, offset: field.offset.wrapping_add(inner.offset), ..inner })
    }

    #[cold]
    pub fn missing_member(&mut self, ty: TypeId, name: Name, at: Location) -> ExprId {
        let info = self.types[ty];
        if !info.is_record() {
            self.error_with_type(at, "member access needs a struct or a union, not {}", ty);
            if self.types.pointee(ty).is_some_and(|pointee| self.types[pointee].is_record()) {
                self.input.diagnostics.help("did you mean to use '->'?");
            }
        } else if !info.is_complete {
            self.error_with_type(at, "member access into incomplete type {}", ty.plain());
        } else {
            self.error(
                at,
                format!("no member named {} in {}", self.quote(name), self.show(ty.plain())),
            );
            self.suggest_among(name, self.types.field_names(ty));
        }
        self.error_node(at)
    }

    /// The type that a bit-field computes in. Beyond 32 bits gcc keeps the exact width.
    pub fn bit_field_type(&mut self, declared: TypeId, bits: BitRange) -> TypeId {
        let info = &self.types[declared];
        match bits.width {
            _ if declared.plain() == TypeId::BOOL
                || matches!(info.kind, TypeKind::BitInt { .. }) =>
            {
                declared.plain()
            }
            width if width == info.bits => declared.plain(),
            ..32 => TypeId::INT,
            32 | 64 => crate::types::Types::integer(u64::from(bits.width) / 8, bits.is_signed),
            width => self.types.bit_int(width, bits.is_signed),
        }
    }

    /// `sizeof` or `_Alignof` of an expression.
    pub fn measure_expr(&mut self, operand: ExprId, wants_size: bool, at: Location) -> ExprId {
        let Expr { kind, ty, .. } = self.expr(operand);
        if matches!(kind, ExprKind::BitField { .. }) {
            return self.fail(at, "a bit-field has no size or alignment of its own");
        }
        if wants_size {
            let size = self.measure_type(ty, true, at);
            return if self.types[ty].has_variable_size {
                self.sequence(operand, size)
            } else {
                size
            };
        }
        let natural = self.types.align_of(ty);
        let align = match kind {
            ExprKind::Local(id) => natural.max(self.tree.locals[id].align),
            ExprKind::Global(id) => natural.max(self.objects.globals[id].align),
            ExprKind::Member { base, offset } => {
                let fields =
                    self.types.record(self.type_of(base)).map_or(&[][..], |record| &record.fields);
                let field = fields
                    .iter()
                    .find(|field| field.offset == offset && field.ty.plain() == ty.plain());
                field.map_or(natural, |field| field.align)
            }
            _ => natural,
        };
        self.constant(align.into(), TypeId::SIZE, at)
    }

    /// `sizeof` or `_Alignof` of a type.
    pub fn measure_type(&mut self, ty: TypeId, wants_size: bool, at: Location) -> ExprId {
        let info = &self.types[ty];
        if ty.is_error() || !(info.is_complete || ty.is_void() || info.is_function()) {
            let operator = if wants_size { "sizeof" } else { "_Alignof" };
            return self.fail_with_type(at, &format!("'{operator}' of incomplete type {{}}"), ty);
        }
        if self.options.is_reloadable {
            self.function.folded.measured.push((self.tree.exprs.next_id(), ty));
        }
        if wants_size {
            self.size_of(ty, at)
        } else {
            self.constant(self.types.align_of(ty).into(), TypeId::SIZE, at)
        }
    }

    /// As in GNU C, `void` and functions take one byte.
    pub fn size_of(&mut self, ty: TypeId, at: Location) -> ExprId {
        let info = &self.types[ty];
        let (TypeKind::Array { element, length }, true) = (info.kind, info.has_variable_size)
        else {
            let size = if info.is_complete { info.size } else { 1 };
            return self.constant(size.into(), TypeId::SIZE, at);
        };
        let count = match length {
            Length::Variable(local) if (local.0 as usize) < self.tree.locals.len() => {
                self.local(local, at)
            }
            Length::Fixed(count) => self.constant(count.into(), TypeId::SIZE, at),
            _ => return self.fail_with_type(at, "the size of {} is not known here", ty),
        };
        let element_size = self.size_of(element, at);
        self.arithmetic(BinaryOp::Mul, count, element_size, at)
    }

    /// `__builtin_offsetof`, given the member of an object at address zero.
    pub fn offset_of(&mut self, member: ExprId, at: Location) -> ExprId {
        let address = self.address_of(member, at);
        let offset = self.convert(address, TypeId::SIZE);
        self.folded(offset)
    }
}

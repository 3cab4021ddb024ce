//! Builds derived types as declarators and attributes ask, within C's constraints (C23 6.7.7).

use super::{Binding, Checker};
use crate::attribute::{Attributes, without_underscores};
use crate::names::Name;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::{FieldDeclaration, Length, Packing, Qualifiers, TypeId, TypeKind, Types};

/// Operations on a vector may be spelled out lane by lane.
const MAX_LANES: u64 = 1 << 12;

impl Checker<'_> {
    pub(super) fn declare_builtin_types(&mut self) {
        let nowhere = Location::default();
        let pointer = self.types.pointer(TypeId::VOID);
        let fields = [
            ("gp_offset", TypeId::UNSIGNED),
            ("fp_offset", TypeId::UNSIGNED),
            ("overflow_arg_area", pointer),
            ("reg_save_area", pointer),
        ];
        let fields = fields.map(|(name, ty)| {
            let name = Some(self.input.names.intern(name.as_bytes()));
            FieldDeclaration {
                name,
                ty,
                width: None,
                align: 0,
                is_packed: false,
                location: nowhere,
            }
        });
        let tag = self.input.names.intern(b"__va_list_tag");
        let record = self.types.new_record(Some(tag), false, nowhere);
        self.complete_record(record, &fields, Packing::default(), nowhere);
        self.va_list = self.types.array(record, Length::Fixed(1));
        for (name, ty) in [
            ("__builtin_va_list", self.va_list),
            ("__int128_t", TypeId::INT128),
            ("__uint128_t", TypeId::UNSIGNED_INT128),
        ] {
            let name = self.input.names.intern(name.as_bytes());
            self.scopes.declare(name, Binding::Typedef(ty), nowhere);
        }
    }

    /// Passes on a type that is within the limits.
    #[inline]
    pub fn within_limits(&mut self, ty: TypeId, at: Location) -> TypeId {
        let problem = if self.types[ty].depth > Types::MAX_DEPTH {
            format!("types are nested more than {} deep", Types::MAX_DEPTH)
        } else if self.types.count() > Types::MAX_COUNT {
            format!("the file has more than {} types", Types::MAX_COUNT)
        } else {
            return ty;
        };
        self.input.diagnostics.fatal(at, problem);
        TypeId::ERROR
    }

    /// Applies qualifiers that the source has written.
    #[inline]
    pub fn qualified(&mut self, ty: TypeId, qualifiers: Qualifiers, at: Location) -> TypeId {
        let info = &self.types[ty];
        if qualifiers.contains(Qualifiers::ATOMIC) && (info.is_array() || info.is_function()) {
            self.error_with_type(at, "{} cannot be atomic", ty);
            return ty;
        }
        if qualifiers.contains(Qualifiers::RESTRICT) {
            let pointee = self.types.pointee(self.types.innermost(ty));
            if pointee.is_none_or(|pointee| self.types[pointee].is_function()) {
                self.error_with_type(at, "'restrict' needs a pointer to an object, not {}", ty);
            }
        }
        self.types.qualify(ty, qualifiers)
    }

    /// A length that is not constant is evaluated as part of the setup.
    pub fn array_length(&mut self, expr: ExprId) -> Length {
        let (ty, at) = (self.type_of(expr), self.location_of(expr));
        if !self.types[ty].is_integer() {
            self.error_with_type(at, "the length of an array must be an integer, not {}", ty);
            return Length::Fixed(1);
        }
        let was_in_static = std::mem::take(&mut self.in_static_initializer);
        let known = self.known_bits(expr);
        self.in_static_initializer = was_in_static;
        match known.map(u64::try_from) {
            Some(Ok(count)) => Length::Fixed(count),
            Some(Err(_)) => {
                self.error(at, "the length of an array cannot be negative");
                Length::Fixed(1)
            }
            None => {
                let (local, target) = self.temporary(TypeId::SIZE, at);
                let count = self.convert(expr, TypeId::SIZE);
                let assignment = self.node(ExprKind::Assign(target, count), TypeId::SIZE, at);
                self.setup.push(assignment);
                Length::Variable(local)
            }
        }
    }

    pub fn sized_array(&mut self, element: TypeId, length: Length, at: Location) -> TypeId {
        let info = &self.types[element];
        let count = if let Length::Fixed(count) = length { count } else { 0 };
        let problem = if element.is_error() {
            return element;
        } else if info.is_function() {
            "an array cannot hold functions of type {}"
        } else if !info.is_complete {
            "an array cannot hold elements of incomplete type {}"
        } else if count.max(count.saturating_mul(info.size)) > Types::MAX_SIZE {
            "the array of {} is too large"
        } else if !info.size.is_multiple_of(self.types.align_of(element).into()) {
            "an array cannot hold {}, whose size is not a multiple of its alignment"
        } else {
            return self.types.array(element, length);
        };
        self.error_with_type(at, problem, element);
        TypeId::ERROR
    }

    pub fn function_type(
        &mut self,
        result: TypeId,
        params: Option<&[TypeId]>,
        is_variadic: bool,
        at: Location,
    ) -> TypeId {
        let mut result = result.plain();
        if self.types[result].is_array() || self.types[result].is_function() {
            self.error_with_type(at, "a function cannot return {}", result);
            result = TypeId::ERROR;
        }
        self.types.function(result, params, is_variadic)
    }

    /// `_BitInt(width)`.
    pub fn bit_int_type(&mut self, width: ExprId, is_signed: bool) -> TypeId {
        let Some(bits) = self.integer_constant(width) else { return TypeId::ERROR };
        let problem = match bits {
            129.. => "a _BitInt of more than 128 bits is not supported",
            _ if bits <= is_signed.into() => "a _BitInt needs at least one bit besides its sign",
            _ => return self.types.bit_int(bits as u8, is_signed),
        };
        self.error(self.location_of(width), problem);
        TypeId::ERROR
    }

    /// The bytes that `_Alignas` or the `aligned` attribute asks for. Zero asks for nothing.
    pub fn alignment(&mut self, expr: ExprId) -> u32 {
        match self.integer_constant(expr) {
            None | Some(0) => 0,
            Some(align)
                if align.count_ones() == 1 && (1..=Types::MAX_ALIGN.into()).contains(&align) =>
            {
                align as u32
            }
            Some(_) => {
                let message =
                    format!("an alignment must be a power of two, up to {}", Types::MAX_ALIGN);
                self.error(self.location_of(expr), message);
                0
            }
        }
    }

    /// Applies and removes the attributes that change a scalar type into another.
    #[inline]
    pub fn retyped(&mut self, mut ty: TypeId, attributes: &mut Attributes, at: Location) -> TypeId {
        if let Some(mode) = attributes.mode.take() {
            ty = self.with_mode(ty, mode, at).with(ty.qualifiers());
        }
        match std::mem::take(&mut attributes.vector_size) {
            0 => ty,
            size => self.vector_of(ty, size.into(), at),
        }
    }

    fn vector_of(&mut self, lane: TypeId, size: u64, at: Location) -> TypeId {
        let info = self.types[lane];
        let is_lane = info.is_real()
            && lane.plain() != TypeId::BOOL
            && !matches!(info.kind, TypeKind::BitInt { .. });
        if !is_lane {
            self.error_with_type(at, "a vector cannot have lanes of type {}", lane);
            return TypeId::ERROR;
        }
        let count = size / info.size;
        if !size.is_multiple_of(info.size) || !count.is_power_of_two() || count > MAX_LANES {
            self.error(
                at,
                format!("a vector's lanes must number a power of two, up to {MAX_LANES}"),
            );
            return TypeId::ERROR;
        }
        self.vector_type(lane, count as u32).with(lane.qualifiers())
    }

    /// The type of one of gcc's machine modes.
    pub(super) fn with_mode(&mut self, ty: TypeId, mode: Name, at: Location) -> TypeId {
        let info = self.types[ty];
        let spelling =
            String::from_utf8_lossy(without_underscores(self.input.names.bytes(mode))).into_owned();
        let scalar =
            spelling.trim_start_matches(|letter: char| letter == 'V' || letter.is_ascii_digit());
        let integer = |size| info.is_integer().then(|| Types::integer(size, info.is_signed));
        let float = |ty| (info.is_float() || info.is_complex()).then_some(ty);
        let found = match scalar {
            "pointer" | "word" | "DI" if info.is_pointer() => Some(ty),
            "QI" | "byte" => integer(1),
            "HI" => integer(2),
            "SI" => integer(4),
            "DI" | "word" | "pointer" | "unwind_word" => integer(8),
            "TI" => integer(16),
            "SF" | "SC" => float(TypeId::FLOAT),
            "DF" | "DC" => float(TypeId::DOUBLE),
            "XF" | "XC" => float(TypeId::LONG_DOUBLE),
            "TF" | "TC" => float(TypeId::FLOAT128),
            _ => None,
        };
        let Some(found) = found else {
            self.error_with_type(
                at,
                &format!("the mode '{spelling}' is not supported for {{}}"),
                ty,
            );
            return TypeId::ERROR;
        };
        match spelling[..spelling.len() - scalar.len()].trim_start_matches('V').parse::<u32>() {
            Ok(count) => self.vector_of(found, u64::from(count) * self.types[found].size, at),
            Err(_) if scalar.ends_with('C') => self.types.complex(found),
            Err(_) => found,
        }
    }
}

//! Initializers (C23 6.7.11): which part of the object each value goes to.
//!
//! Values are dealt with as they are parsed. Those of a static object go straight into its
//! bytes, so a huge table needs no tree.

use hashbrown::HashMap;
use hotc_ir::Span;
use smallvec::SmallVec;

use super::{Checker, Purpose};
use crate::names::Name;
use crate::objects::Image;
use crate::token::Location;
use crate::tree::{Expr, ExprId, ExprKind, Part};
use crate::types::{BitRange, Length, TypeId, TypeKind};

/// How many objects the ranges of one designation may name together.
const MAX_COPIES: u64 = 1 << 26;

/// The initialization of one whole object, in progress.
pub struct Initializer {
    ty: TypeId,
    pub is_static: bool,
    pub(super) is_constexpr: bool,
    was_in_static: bool,
    image: Image,
    parts: SmallVec<Part, 4>,
    /// The end of the furthest part that has been given a value.
    end: u64,
    /// Every byte below this has been given a value.
    covered: u64,
    /// For an array of unknown length, the length so far.
    length: u64,
    /// Under a range designator each value goes to several places, this far below the current.
    pub copies: SmallVec<u64, 1>,
    /// The member that each union, known by offset and type, holds.
    union_members: HashMap<(u64, TypeId), u64>,
}

/// What an initializer amounts to.
pub struct Initialized {
    /// With its length, if that was unknown.
    pub ty: TypeId,
    pub size: u64,
    pub image: Image,
    pub parts: Span,
}

/// A part of the object being initialized.
#[derive(Clone, Copy)]
pub struct Object {
    ty: TypeId,
    offset: u64,
    bits: Option<BitRange>,
}

/// The way from the object of a pair of braces down to the part that comes next.
pub struct Cursor(SmallVec<(Object, u64), 4>);

impl Object {
    /// Takes any initializer, and keeps none.
    const NOWHERE: Self = Self { ty: TypeId::ERROR, offset: 0, bits: None };
}

impl Initializer {
    pub fn whole(&self) -> Object {
        Object { ty: self.ty, offset: 0, bits: None }
    }

    fn clear(&mut self, object: Object, size: u64) {
        if object.offset >= self.end || object.bits.is_some() {
            return;
        }
        for copy in 0..self.copies.len() {
            self.zero(object.offset - self.copies[copy], size);
        }
    }

    /// Clears each copy of a union that has held another member.
    fn choose_member(&mut self, union: Object, member: u64, size: u64) {
        for copy in 0..self.copies.len() {
            let offset = union.offset - self.copies[copy];
            let held = self.union_members.insert((offset, union.ty), member);
            if held.is_some_and(|held| held != member) && offset < self.end {
                self.zero(offset, size);
            }
        }
    }

    fn zero(&mut self, offset: u64, size: u64) {
        match self.is_static {
            true => self.image.zero(offset, size),
            false => self.parts.push(Part::Zero { offset, size }),
        }
    }
}

impl Cursor {
    /// Goes back to the braces' own object, where a designation starts.
    pub fn restart(&mut self) {
        self.0.truncate(1);
    }

    fn innermost(&mut self) -> &mut (Object, u64) {
        let last = self.0.len() - 1;
        &mut self.0[last]
    }
}

impl Checker<'_> {
    pub fn start_initializer(&mut self, ty: TypeId, is_static: bool) -> Initializer {
        Initializer {
            ty,
            is_static,
            is_constexpr: false,
            was_in_static: std::mem::replace(&mut self.in_static_initializer, is_static),
            image: Image::default(),
            parts: SmallVec::new(),
            end: 0,
            covered: 0,
            length: 0,
            copies: SmallVec::from([0]),
            union_members: HashMap::default(),
        }
    }

    pub(super) fn finish_initializer(
        &mut self,
        mut init: Initializer,
        at: Location,
    ) -> Initialized {
        self.in_static_initializer = init.was_in_static;
        let mut ty = init.ty;
        if let TypeKind::Array { element, length: Length::Unknown } = self.types[ty].kind {
            ty = self.sized_array(element, Length::Fixed(init.length), at);
        }
        let size = self.types[ty].size;
        if !init.is_static && self.types[ty].is_vector() {
            self.gather_lanes(&mut init, at);
        }
        let zeros = Part::Zero { offset: init.covered, size: size.saturating_sub(init.covered) };
        let zeros = (!init.is_static && init.covered < size).then_some(zeros);
        let parts = Span::append(&mut self.tree.parts, zeros.into_iter().chain(init.parts));
        Initialized { ty, size: size.max(init.end), image: init.image, parts }
    }

    /// Makes one value of a vector's lanes, so that the vector can stay out of memory.
    fn gather_lanes(&mut self, init: &mut Initializer, at: Location) {
        let Some((lane, count)) = self.vector_lanes(init.ty) else { return };
        let mut lanes = vec![self.constant(0, lane, at); count as usize];
        for part in &init.parts {
            match *part {
                Part::Value { offset, value, .. } if self.type_of(value) == lane => {
                    lanes[(offset / self.types[lane].size) as usize] = value;
                }
                Part::Value { .. } => return,
                _ => {}
            }
        }
        let value = self.compose(&lanes, init.ty.plain(), at);
        init.parts = SmallVec::from([Part::Value { offset: 0, bits: None, value }]);
        init.covered = self.types[init.ty].size;
    }

    /// Braces replace all that their object has been given so far.
    pub fn open_braces(&mut self, init: &mut Initializer, object: Object) -> Cursor {
        init.clear(object, self.types[object.ty].size);
        Cursor(SmallVec::from([(object, 0)]))
    }

    fn has_parts(&self, ty: TypeId) -> bool {
        matches!(
            self.types[ty].kind,
            TypeKind::Array { .. } | TypeKind::Vector { .. } | TypeKind::Record(_)
        )
    }

    /// The part that the cursor's innermost level points at, unless it is past the last.
    fn current_part(&mut self, init: &mut Initializer, cursor: &mut Cursor) -> Option<Object> {
        let (object, index) = cursor.innermost();
        let (element, count) = match self.types[object.ty].kind {
            TypeKind::Array { element, length: Length::Fixed(count) } => (element, count),
            TypeKind::Array { element, .. } => {
                if object.ty == init.ty {
                    init.length = init.length.max(*index + 1);
                }
                (element, u64::MAX)
            }
            TypeKind::Vector { lane, count } => (lane, count.into()),
            TypeKind::Record(id) => {
                let record = &self.types.records[id];
                while record.fields.get(*index as usize)?.is_padding() {
                    *index += 1;
                }
                if record.is_union {
                    init.choose_member(*object, *index, self.types[object.ty].size);
                }
                let field = &record.fields[*index as usize];
                return Some(Object {
                    ty: field.ty,
                    offset: object.offset.saturating_add(field.offset),
                    bits: field.bits,
                });
            }
            TypeKind::Error => return Some(Object::NOWHERE),
            _ => return (*index == 0).then_some(*object),
        };
        let offset = object.offset.saturating_add(index.saturating_mul(self.types[element].size));
        (*index < count).then_some(Object { ty: element, offset, bits: None })
    }

    /// Moves past the part that has just been initialized.
    pub fn advance(&self, cursor: &mut Cursor) {
        let (object, index) = cursor.innermost();
        *index = match self.types.record(object.ty) {
            Some(record) if record.is_union => record.fields.len() as u64,
            _ => *index + 1,
        };
    }

    /// The part that comes next, leaving any that are full. An excess one is reported.
    pub fn next_part(
        &mut self,
        init: &mut Initializer,
        cursor: &mut Cursor,
        at: Location,
    ) -> Object {
        loop {
            if let Some(part) = self.current_part(init, cursor) {
                return part;
            }
            if cursor.0.len() == 1 {
                return self.excess(cursor.0[0].0, at);
            }
            cursor.0.pop();
            self.advance(cursor);
        }
    }

    #[cold]
    fn excess(&mut self, object: Object, at: Location) -> Object {
        let message = format!("excess elements in the initializer of {}", self.show(object.ty));
        self.warning("excess-initializers", at, message);
        Object::NOWHERE
    }

    /// Enters the part that a designator has chosen, for the next designator.
    pub fn descend(&mut self, init: &mut Initializer, cursor: &mut Cursor) {
        let part = self.current_part(init, cursor).unwrap_or(Object::NOWHERE);
        cursor.0.push((part, 0));
    }

    pub fn designate_field(
        &mut self,
        init: &mut Initializer,
        cursor: &mut Cursor,
        name: Name,
        at: Location,
    ) {
        let ty = cursor.innermost().0.ty;
        let TypeKind::Record(record) = self.types[ty].kind else {
            self.error_with_type(
                at,
                "a field designator cannot initialize {}, which is not a struct or a union",
                ty,
            );
            return cursor.0.push((Object::NOWHERE, 0));
        };
        let Some(index) = self.types.field_index(record, name) else {
            self.missing_member(ty, name, at);
            return cursor.0.push((Object::NOWHERE, 0));
        };
        cursor.innermost().1 = index as u64;
        if self.types.records[record].fields[index].name.is_none() {
            self.descend(init, cursor);
            self.designate_field(init, cursor, name, at);
        }
    }

    /// `[first]` or `[first ... last]`.
    pub fn designate_elements(
        &mut self,
        init: &mut Initializer,
        cursor: &mut Cursor,
        first: ExprId,
        last: Option<ExprId>,
    ) {
        let (ty, at) = (cursor.innermost().0.ty, self.location_of(first));
        let low = self.integer_constant(first);
        let high = last.map_or(low, |last| self.integer_constant(last));
        let (TypeKind::Array { element, length }, Some(low), Some(high)) =
            (self.types[ty].kind, low, high)
        else {
            if !self.types[ty].is_array() {
                self.error_with_type(
                    at,
                    "an array designator cannot initialize {}, which is not an array",
                    ty,
                );
            }
            return cursor.0.push((Object::NOWHERE, 0));
        };
        let stride = self.types[element].size;
        let count =
            if let Length::Fixed(count) = length { count } else { Image::MAX_SIZE / stride.max(1) };
        let problem = if low < 0 || high >= count.into() {
            "the array designator is out of bounds"
        } else if high < low {
            "the array designator's range is empty"
        } else if (high - low + 1) * init.copies.len() as i128 > MAX_COPIES.into() {
            "the array designator's range is too long"
        } else if !self.input.is_within_limits(24 * (high - low) as usize * init.copies.len(), at) {
            return cursor.0.push((Object::NOWHERE, 0));
        } else {
            let steps = (0..=(high - low) as u64).rev().map(|step| step * stride);
            init.copies =
                steps.flat_map(|step| init.copies.iter().map(move |below| below + step)).collect();
            cursor.innermost().1 = high as u64;
            return;
        };
        self.error(at, problem);
        cursor.0.push((Object::NOWHERE, 0));
    }

    /// Gives an expression in braces to the next part that can take it.
    pub fn initialize_next(&mut self, init: &mut Initializer, cursor: &mut Cursor, expr: ExprId) {
        let at = self.location_of(expr);
        if let [(whole, index @ 0)] = &mut cursor.0[..]
            && !self.types[whole.ty].is_record()
            && self.takes_whole(whole.ty, expr)
        {
            self.initialize(init, *whole, expr);
            // Anything that follows is past the end of what the expression has filled.
            (whole.ty, *index) = (self.type_of(expr), u32::MAX.into());
            return;
        }
        let mut part = self.next_part(init, cursor, at);
        while self.has_parts(part.ty) && !self.takes_whole(part.ty, expr) {
            cursor.0.push((part, 0));
            part = self.current_part(init, cursor).unwrap_or_else(|| self.excess(part, at));
        }
        self.initialize(init, part, expr);
    }

    /// Whether an aggregate is initialized by the expression itself, and not its first part.
    fn takes_whole(&self, ty: TypeId, expr: ExprId) -> bool {
        let Expr { kind, ty: given, .. } = self.expr(expr);
        match self.types[ty].kind {
            TypeKind::Array { element, .. } => {
                matches!(kind, ExprKind::String(_)) && self.types[element].is_integer()
            }
            TypeKind::Vector { .. } => self.types[given].is_vector(),
            TypeKind::Record(_) => self.types.are_compatible(given.plain(), ty.plain()),
            _ => false,
        }
    }

    /// Gives one expression to one object.
    pub fn initialize(&mut self, init: &mut Initializer, object: Object, expr: ExprId) {
        let at = self.location_of(expr);
        let mut value = match (self.types[object.ty].kind, object.bits) {
            (TypeKind::Error, _) => return,
            (TypeKind::Array { element, length }, _) => {
                self.array_value(init, object, element, length, expr)
            }
            (_, Some(bits)) => {
                let ty = self.bit_field_type(object.ty, bits);
                self.convert_for(Purpose::Initialize, expr, ty)
            }
            _ => self.convert_for(Purpose::Initialize, expr, object.ty),
        };
        let size = object.bits.map_or(self.info_of(value).size, |bits| bits.byte_count().into());
        let end = object.offset.saturating_add(size);
        if end > Image::MAX_SIZE || self.objects.module.bytes.len() as u64 > 2 * Image::MAX_SIZE {
            return self.input.diagnostics.fatal(at, "initialized data is limited to 1 GiB");
        }
        if self.options.limits.are_set() {
            let bytes = if init.is_static { end.saturating_sub(init.end) } else { 0 };
            let is_plain = init.is_static && !self.info_of(value).is_pointer();
            if !self.charge_initializer(bytes, if is_plain { 0 } else { init.copies.len() }, at) {
                return;
            }
        }
        init.end = init.end.max(end);
        if init.is_static {
            if init.is_constexpr {
                self.require_exact(expr, value);
            }
            let mut offsets = init.copies.iter().map(|below| object.offset - below);
            if offsets.any(|offset| {
                self.write_constant(&mut init.image, offset, object.bits, value).is_none()
            }) {
                self.error(at, "the initializer of a static object must be a constant");
            }
            return;
        }
        if self.types[init.ty].is_record()
            && end > self.types[init.ty].size
            && !self.type_of(value).is_error()
        {
            return self
                .error(at, "only a static object's flexible array member can be initialized");
        }
        if init.copies.len() > 1 && !self.info_of(value).is_array() {
            let start = self.setup.len();
            value = self.save(value);
            init.parts.extend(self.setup.drain(start..).map(Part::Effect));
        }
        for offset in init.copies.iter().map(|below| object.offset - below) {
            if offset == init.covered && object.bits.is_none() {
                init.covered += size;
            }
            init.parts.push(Part::Value { offset, bits: object.bits, value });
        }
    }

    /// The string literal that initializes an array, cut to the array's length.
    fn array_value(
        &mut self,
        init: &mut Initializer,
        object: Object,
        element: TypeId,
        length: Length,
        expr: ExprId,
    ) -> ExprId {
        let Expr { kind, ty, location: at } = self.expr(expr);
        let (unit, given) = match (kind, self.types[ty].kind) {
            (_, TypeKind::Error) => return expr,
            (
                ExprKind::String(_) | ExprKind::CompoundLiteral { .. } | ExprKind::Global(_),
                TypeKind::Array { element, length: Length::Fixed(count) },
            ) if !matches!(kind, ExprKind::Global(id) if self.objects.globals[id].name.is_some()) => {
                (element, count)
            }
            _ => {
                return self.fail(
                    at,
                    "an array's initializer must be a list in braces or a string literal",
                );
            }
        };
        let is_narrow = |ty: TypeId| {
            self.types[ty].is_integer() && self.types[ty].size == 1 && ty.plain() != TypeId::BOOL
        };
        if !(self.types.match_unqualified(element, unit) || is_narrow(element) && is_narrow(unit)) {
            let (array, given) = (self.show(object.ty), self.show(ty));
            return self
                .fail(at, format!("cannot initialize {array} with a literal of type {given}"));
        }
        let count = if let Length::Fixed(count) = length { count } else { given };
        if count + 1 < given {
            self.warning(
                "excess-initializers",
                at,
                format!("the string is too long for {}", self.show(object.ty)),
            );
        }
        if object.ty == init.ty {
            init.length = count;
        }
        init.clear(object, self.types[object.ty].size);
        let ty = self.types.array(unit, Length::Fixed(count.min(given)));
        self.node(kind, ty, at)
    }

    /// The initializer of a `constexpr` object must keep its value, C23 6.7.2.
    fn require_exact(&mut self, original: ExprId, converted: ExprId) {
        let (from, to) = (self.type_of(original), self.type_of(converted));
        let (source, target) = (self.types[from], self.types[to]);
        if target.is_pointer() && self.known_bits(converted) != Some(0) {
            self.error(self.location_of(original), "a constexpr pointer must be null");
        }
        if !source.is_real() || !target.is_real() {
            return;
        }
        let (Some(before), Some(after)) = (self.known_bits(original), self.known_bits(converted))
        else {
            return;
        };
        let is_exact = match (source.is_float(), target.is_float()) {
            (false, false) => before == after,
            (true, false) => false,
            _ => crate::fold::convert(&self.types, to, from, after) == before,
        };
        if !is_exact {
            self.error_with_type(
                self.location_of(original),
                "a constexpr of type {} cannot hold this value exactly",
                to,
            );
        }
    }
}

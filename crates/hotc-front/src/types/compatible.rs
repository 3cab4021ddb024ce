//! Relations between types: compatibility, composites and the arithmetic conversions.

use smallvec::SmallVec;

use super::{Field, Length, Qualifiers, Record, Signature, TypeId, TypeKind, Types};

/// How many of the different records with one tag a new one is compared with.
const MAX_TWIN_CANDIDATES: usize = 32;

impl Types {
    /// C23 6.2.7.
    #[inline]
    pub(crate) fn are_compatible(&self, a: TypeId, b: TypeId) -> bool {
        a == b || a.qualifiers() == b.qualifiers() && self.match_unqualified(a, b)
    }

    /// Compatible apart from the qualifiers of the two themselves, or of their elements.
    pub(crate) fn match_unqualified(&self, a: TypeId, b: TypeId) -> bool {
        self.match_outside(a, b, |a, b| self.match_unqualified(a, b))
            && a.is(Qualifiers::ATOMIC) == b.is(Qualifiers::ATOMIC)
    }

    fn match_outside(
        &self,
        a: TypeId,
        b: TypeId,
        elements: impl Fn(TypeId, TypeId) -> bool,
    ) -> bool {
        use TypeKind::*;
        match (self[a].kind, self[b].kind) {
            _ if a.plain() == b.plain() => true,
            (Error, _) | (_, Error) => true,
            (Enum(_), Integer) | (Integer, Enum(_)) => self.underlying(a) == self.underlying(b),
            (Pointer(a), Pointer(b)) => {
                self.qualifiers(a) == self.qualifiers(b) && self.match_unqualified(a, b)
            }
            (Array { element: a, length: a_length }, Array { element: b, length: b_length }) => {
                !matches!((a_length, b_length), (Length::Fixed(a), Length::Fixed(b)) if a != b)
                    && elements(a, b)
            }
            (Record(a), Record(b)) => self.records[a].twin == self.records[b].twin,
            (Function(a), Function(b)) => self.signatures_match(a, b),
            _ => false,
        }
    }

    /// In C23 records with the same tag and the same fields are compatible, in any two scopes.
    pub(crate) fn find_twin(&mut self, ty: TypeId) {
        let TypeKind::Record(id) = self[ty].kind else { return };
        let Some(tag) = self.records[id].tag else { return };
        let mut candidate = self.latest_with_tag.get(&tag).copied();
        self.records[id].earlier_with_tag = candidate;
        for _ in 0..MAX_TWIN_CANDIDATES {
            let Some(earlier) = candidate else { break };
            // A record may point to itself, so they are assumed to be twins while compared.
            self.records[id].twin = earlier;
            if self.have_same_fields(&self.records[id], &self.records[earlier]) {
                return;
            }
            candidate = self.records[earlier].earlier_with_tag;
        }
        self.records[id].twin = id;
        self.latest_with_tag.insert(tag, id);
    }

    fn have_same_fields(&self, a: &Record, b: &Record) -> bool {
        let outline = |record: &Record| {
            (record.is_union, record.fields.len(), self[record.ty].size, self.align_of(record.ty))
        };
        let fields_match = |(a, b): (&Field, &Field)| {
            (a.name, a.offset, a.bits) == (b.name, b.offset, b.bits)
                && match (self.record(a.ty), self.record(b.ty)) {
                    (Some(a), Some(b)) if a.tag.is_none() && b.tag.is_none() => {
                        a.ty == b.ty || self.have_same_fields(a, b)
                    }
                    _ => self.are_compatible(a.ty, b.ty),
                }
        };
        outline(a) == outline(b) && a.fields.iter().zip(&b.fields).all(fields_match)
    }

    fn signatures_match(&self, a: Signature, b: Signature) -> bool {
        let survives_promotion = |signature: Signature| {
            let mut params = self.params(signature).iter();
            !signature.is_variadic
                && params.all(|&ty| self.promoted_argument(ty) == self.underlying(ty))
        };
        let params_match = |(&a, &b)| {
            self.match_unqualified(a, b)
                || self.is_transparent_for(a, b)
                || self.is_transparent_for(b, a)
        };
        let (a_params, b_params) = (self.params(a), self.params(b));
        self.match_unqualified(a.result, b.result)
            && match (a.has_prototype, b.has_prototype) {
                (true, true) => {
                    a.is_variadic == b.is_variadic
                        && a_params.len() == b_params.len()
                        && a_params.iter().zip(b_params).all(params_match)
                }
                _ => survives_promotion(a) && survives_promotion(b),
            }
    }

    fn is_transparent_for(&self, union: TypeId, member: TypeId) -> bool {
        self.record(union).is_some_and(|record| {
            record.is_transparent
                && record.fields.iter().any(|field| self.match_unqualified(field.ty, member))
        })
    }

    /// The type that says all that two compatible types say.
    pub(crate) fn composite(&mut self, a: TypeId, b: TypeId) -> TypeId {
        use TypeKind::*;
        match (self[a].kind, self[b].kind) {
            _ if a == b => a,
            (Pointer(a_pointee), Pointer(b_pointee)) => {
                let pointee = self.composite(a_pointee, b_pointee);
                self.pointer(pointee).with(a.qualifiers())
            }
            (Array { element: a, length: a_length }, Array { element: b, length: b_length }) => {
                let element = self.composite(a, b);
                let length = match (a_length, b_length) {
                    (Length::Unknown, length) | (_, length @ Length::Fixed(_)) => length,
                    _ => a_length,
                };
                self.array(element, length)
            }
            (Function(a_signature), Function(b_signature)) => {
                if !a_signature.has_prototype || !b_signature.has_prototype {
                    return if a_signature.has_prototype { a } else { b };
                }
                let result = self.composite(a_signature.result, b_signature.result);
                let mut params = SmallVec::<TypeId, 8>::from(self.params(a_signature));
                for (index, param) in params.iter_mut().enumerate() {
                    *param = self.composite(*param, self.params(b_signature)[index]);
                }
                self.function(result, Some(&params), a_signature.is_variadic)
            }
            _ => a,
        }
    }

    /// The integer promotions, C23 6.3.1.1. Other types only lose their qualifiers.
    #[inline]
    pub(crate) fn promoted(&self, ty: TypeId) -> TypeId {
        match self[ty].kind {
            TypeKind::Integer | TypeKind::Enum(_) if self[ty].size < 4 => TypeId::INT,
            _ => self.underlying(ty),
        }
    }

    /// The default argument promotions, C23 6.5.3.3.
    pub(crate) fn promoted_argument(&self, ty: TypeId) -> TypeId {
        if ty.plain() == TypeId::FLOAT { TypeId::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions of two real types, C23 6.3.1.8.
    #[inline]
    pub(crate) fn common_real(&mut self, a: TypeId, b: TypeId) -> TypeId {
        let (a, b) = (self.promoted(a), self.promoted(b));
        if a == b { a } else { self.common_of_different(a, b) }
    }

    pub(crate) fn common_of_different(&mut self, a: TypeId, b: TypeId) -> TypeId {
        let order = |ty: TypeId| (self[ty].is_float(), self[ty].bits, self[ty].rank);
        let (low, high) = if order(a) < order(b) { (a, b) } else { (b, a) };
        let loses_values = self[low].bits == self[high].bits && !self[low].is_signed;
        if self[high].is_integer() && loses_values { self.unsigned(high) } else { high }
    }
}

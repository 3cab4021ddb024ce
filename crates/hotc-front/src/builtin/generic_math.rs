//! `__builtin_tgmath(functions…, arguments…)`, which calls the function that suits the arguments
//! (C23 7.27).

use smallvec::SmallVec;

use super::Outcome;
use crate::check::Checker;
use crate::token::Location;
use crate::tree::ExprId;
use crate::types::{Signature, TypeId, TypeKind};

const WANTED: &str = "functions that differ in a floating parameter, and arguments that suit one";

impl Checker<'_> {
    pub(super) fn generic_math(&mut self, list: &[ExprId], at: Location) -> Outcome {
        let signature = |&function: &ExprId| self.types.signature(self.type_of(function));
        let count = self.types.params(signature(&list[0]).ok_or(WANTED)?).len();
        let (functions, arguments) = list.split_at(list.len().saturating_sub(count));
        let has_count = |signature: &Signature| self.types.params(*signature).len() == count;
        let signatures: Option<SmallVec<_, 16>> =
            functions.iter().map(|function| signature(function).filter(has_count)).collect();
        let signatures = signatures.filter(|all| all.len() > 1).ok_or(WANTED)?;

        let (mut real, mut is_complex, mut types) = (None, false, SmallVec::<_, 16>::new());
        for (index, &argument) in arguments.iter().enumerate() {
            let own: SmallVec<_, 16> =
                signatures.iter().map(|&it| self.types.params(it)[index]).collect();
            // A pointer, as for `modf`, follows the other parameters.
            if own.iter().all(|&ty| ty == own[0]) || !self.types[own[0]].is_arithmetic() {
                continue;
            }
            let part = self.real_part(self.type_of(argument));
            let part = if self.types[part].is_float() { part } else { TypeId::DOUBLE };
            real = Some(real.map_or(part, |real| self.types.common_real(real, part)));
            (is_complex, types) = (is_complex || self.info_of(argument).is_complex(), own);
        }
        let real = real.ok_or(WANTED)?;

        let params = || types.iter().copied().zip(functions);
        is_complex |= params().all(|(ty, _)| self.types[ty].is_complex());
        let candidates = || params().filter(|&(ty, _)| self.types[ty].is_complex() == is_complex);
        // A function that narrows its result, such as `fadd`, exists only for the wider types.
        let is_wide_enough =
            |&(ty, _): &(TypeId, _)| self.types[self.real_part(ty)].size >= self.types[real].size;
        let exact = candidates().find(|&(ty, _)| self.real_part(ty) == real);
        let (_, &function) = exact.or_else(|| candidates().find(is_wide_enough)).ok_or(WANTED)?;
        Ok(self.call_with(function, arguments, at))
    }

    fn real_part(&self, ty: TypeId) -> TypeId {
        if let TypeKind::Complex(part) = self.types[ty].kind { part } else { ty }
    }
}

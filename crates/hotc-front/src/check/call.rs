//! Function calls (C23 6.5.3.3).

use hotc_ir::Span;
use smallvec::SmallVec;

use super::{Checker, Purpose};
use crate::objects::GlobalId;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Signature, TypeId};

impl Checker<'_> {
    /// The arguments are the open expressions from `first` on.
    pub fn call(&mut self, callee: ExprId, first: usize, at: Location) -> ExprId {
        let arguments = Span::append(&mut self.tree.expr_lists, self.open_exprs.drain(first..));
        let global =
            if let ExprKind::Global(id) = self.tree.exprs[callee].kind { Some(id) } else { None };
        let callee = self.value(callee);
        let pointer = self.type_of(callee);
        let Some(signature) = self.types.pointee(pointer).and_then(|ty| self.types.signature(ty))
        else {
            return self.fail_with_type(at, "called object of type {} is not a function", pointer);
        };
        let param_count = self.types.params(signature).len();
        let takes_more = signature.is_variadic || !signature.has_prototype;
        if (arguments.len as usize) < param_count
            || arguments.len as usize > param_count && !takes_more
        {
            return self.wrong_argument_count(signature, arguments.len as usize, global, at);
        }
        for (position, index) in arguments.range().enumerate() {
            let argument = self.tree.expr_lists[index];
            self.tree.expr_lists[index] = match self.types.params(signature).get(position) {
                Some(&param) => self.pass(argument, param),
                None => self.pass_promoted(argument),
            };
        }
        let result = signature.result.plain();
        if !self.types[result].is_complete && !result.is_void() {
            return self.fail_with_type(
                at,
                "the called function has incomplete result type {}",
                result,
            );
        }
        let call = ExprKind::Call { callee, arguments };
        let Some(global) =
            global.filter(|&id| self.types[self.objects.globals[id].ty].is_function())
        else {
            return self.node(call, result, at);
        };
        let shortcut = self.shortcut_of(global);
        if let Some(format) = self.objects.globals[global].format {
            self.check_format(format, arguments, at);
        }
        let call = self.node(call, result, at);
        shortcut
            .and_then(|shortcut| self.take_shortcut(shortcut, call, arguments, at))
            .unwrap_or(call)
    }

    pub fn call_with(&mut self, callee: ExprId, arguments: &[ExprId], at: Location) -> ExprId {
        let first = self.open_exprs.len();
        self.open_exprs.extend_from_slice(arguments);
        self.call(callee, first, at)
    }

    /// Calls a function of the compiler's runtime library, whose parameters fit the arguments.
    pub fn call_runtime(
        &mut self,
        name: &str,
        arguments: &[ExprId],
        result: TypeId,
        at: Location,
    ) -> ExprId {
        let params: SmallVec<_, 4> =
            arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.types.function(result, Some(&params), false);
        let key = self.input.names.intern(format!("__builtin_{name}").as_bytes());
        let function = self.hidden_function(key, name.as_bytes(), ty, at);
        let callee = self.node(ExprKind::Global(function), ty, at);
        self.call_with(callee, arguments, at)
    }

    #[cold]
    fn wrong_argument_count(
        &mut self,
        signature: Signature,
        given: usize,
        callee: Option<GlobalId>,
        at: Location,
    ) -> ExprId {
        let expected = self.types.params(signature).len();
        let how = if given < expected { "few" } else { "many" };
        let bound = if signature.is_variadic { "at least " } else { "" };
        self.error(at, format!("too {how} arguments: expected {bound}{expected}, have {given}"));
        if let Some(callee) = callee {
            self.note(self.objects.globals[callee].location, "declared here");
        }
        self.error_node(at)
    }

    #[inline]
    fn pass(&mut self, argument: ExprId, param: TypeId) -> ExprId {
        let is_transparent = self.types.record(param).is_some_and(|record| record.is_transparent);
        let member = if is_transparent { self.transparent_member(argument, param) } else { param };
        let value = self.convert_for(Purpose::Pass, argument, member);
        // A pointer or an integer travels as the union would.
        let travels_alike = self.types[member].is_pointer() || self.types[member].is_integer();
        if member == param || travels_alike {
            value
        } else {
            self.cast(value, param, self.location_of(value))
        }
    }

    /// The member of a transparent union that an argument is passed as.
    fn transparent_member(&mut self, argument: ExprId, union: TypeId) -> TypeId {
        let value = self.value(argument);
        let given = self.type_of(value);
        let fits = |&member: &TypeId| match (self.types.pointee(given), self.types.pointee(member))
        {
            (_, Some(_)) if self.is_null_constant(value) => true,
            (Some(given), Some(wanted)) => self.pointees_agree(given, wanted),
            _ => self.types.match_unqualified(given, member),
        };
        let fields = self.types.record(union).map_or(&[][..], |record| &record.fields);
        fields.iter().map(|field| field.ty).find(fits).unwrap_or(union)
    }

    fn pass_promoted(&mut self, argument: ExprId) -> ExprId {
        let value = self.value(argument);
        let ty = self.type_of(value);
        if !self.types[ty].is_complete {
            return self.fail_with_type(
                self.location_of(value),
                "argument has incomplete type {}",
                ty,
            );
        }
        self.convert(value, self.types.promoted_argument(ty))
    }
}

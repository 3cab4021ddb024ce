//! Function definitions (C23 6.9.2).

use hashbrown::HashMap;
use hotc_ir::{Inlining, SymbolKind};

use super::statement::Jumps;
use super::{Binding, Checker, Declaration, Specifiers, Storage};
use crate::attribute::Flags;
use crate::facts::Folded;
use crate::names::Name;
use crate::objects::{Global, GlobalId, State as DefinitionState, Visibility};
use crate::token::Location;
use crate::tree::{ExprId, ExprKind, Local, LocalId, StmtId, StmtKind};
use crate::types::{Qualifiers, TypeId};

/// The function whose body is being checked.
#[derive(Default)]
pub struct State {
    pub global: Option<GlobalId>,
    pub result: TypeId,
    pub is_variadic: bool,
    pub jumps: Jumps,
    pub folded: Folded,
    /// In a reloadable unit, the numbers that are a whole argument of a call.
    pub lone_numbers: Vec<Location>,
    /// `__func__`, once it has been used.
    name_object: Option<GlobalId>,
    /// How many static locals have had each name.
    static_names: HashMap<Name, u32>,
}

/// A checked function, ready to be lowered.
pub struct Body {
    pub global: GlobalId,
    /// As they arrive.
    pub params: Vec<LocalId>,
    pub statement: StmtId,
    pub end: Location,
    pub inlining: Inlining,
}

impl Checker<'_> {
    /// Declares a function as defined.
    pub fn define_function(
        &mut self,
        specifiers: &Specifiers,
        declaration: &Declaration,
    ) -> GlobalId {
        let at = declaration.location;
        if !matches!(specifiers.storage, Storage::Unspecified | Storage::Static | Storage::Extern) {
            self.error(at, "a function definition can only be 'static' or 'extern'");
        }
        self.forbid_policy(specifiers, at);
        let id = self.declare_linked(specifiers, declaration);
        let is_inline_only = self.has_gnu_inline(id)
            && specifiers.is_inline
            && specifiers.storage == Storage::Extern
            && self.objects.globals[id].visibility == Visibility::External;
        let has_gnu_inline = self.has_gnu_inline(id);
        let global = &mut self.objects.globals[id];
        let is_emitted = global.is_needed && global.flags.has(Flags::ALWAYS_INLINE);
        match global.state {
            DefinitionState::Declared => {}
            DefinitionState::InlineOnly if !is_inline_only && !is_emitted => {
                global.held_body = None
            }
            _ => {
                self.report_redefinition(id, at);
                return id;
            }
        }
        global.state =
            if is_inline_only { DefinitionState::InlineOnly } else { DefinitionState::Defined };
        if has_gnu_inline {
            global.forces_external = !is_inline_only;
        }
        global.location = at;
        global.is_needed |= !global.is_optional_inline() || global.flags.has(Flags::USED);
        id
    }

    /// The type of an old-style definition. As in GNU C, an earlier prototype overrides it.
    pub fn with_earlier_prototype(&self, declaration: &Declaration, param_count: usize) -> TypeId {
        let fits = |&earlier: &TypeId| match (
            self.types.signature(earlier),
            self.types.signature(declaration.ty),
        ) {
            (Some(prototype), Some(own)) => {
                self.types.params(prototype).len() == param_count
                    && self.types.match_unqualified(prototype.result, own.result)
            }
            _ => false,
        };
        self.linked_global(declaration.name)
            .map(|id| self.objects.globals[id].ty)
            .filter(fits)
            .unwrap_or(declaration.ty)
    }

    /// An old-style definition must have as many parameters as an earlier prototype.
    pub fn check_param_count(&mut self, id: GlobalId, count: usize, at: Location) {
        let signature = self.types.signature(self.objects.globals[id].ty);
        if signature.is_some_and(|it| it.has_prototype && self.types.params(it).len() != count) {
            self.error(at, "the number of parameters does not match the prototype");
        }
    }

    /// Opens the scope of a function's parameters and body.
    pub fn enter_function(&mut self, id: GlobalId, at: Location) {
        let signature = self.types.signature(self.objects.globals[id].ty);
        self.function.global = Some(id);
        self.function.result = signature.map_or(TypeId::ERROR, |signature| signature.result);
        self.function.is_variadic = signature.is_some_and(|signature| signature.is_variadic);
        self.function.name_object = None;
        self.function.static_names.clear();
        self.function.jumps.clear();
        self.function.lone_numbers.clear();
        self.function.folded =
            Folded { first_record: self.types.records.len(), ..Folded::default() };
        self.scopes.enter();
        if !self.function.result.is_void() && !self.types[self.function.result].is_complete {
            self.error_with_type(
                at,
                "the function has incomplete result type {}",
                self.function.result,
            );
        }
    }

    /// Declares a parameter in the scope of its list. Qualifiers in brackets are the pointer's.
    pub fn parameter(
        &mut self,
        name: Option<Name>,
        ty: TypeId,
        in_brackets: Qualifiers,
        storage: Storage,
        at: Location,
    ) -> LocalId {
        if !matches!(storage, Storage::Unspecified | Storage::Register) {
            self.error(at, "a parameter can have no storage class but 'register'");
        }
        let ty = self.decayed(ty).with(in_brackets);
        let id = self
            .tree
            .locals
            .add(Local { is_register: storage == Storage::Register, ..Local::new(name, ty, at) });
        if let Some(name) = name {
            self.declare_unique(name, Binding::Local(id), at);
        }
        id
    }

    /// Returns where the argument for a parameter of an old-style definition arrives. It comes
    /// promoted, unless a prototype says otherwise.
    pub fn receive_promoted(&mut self, param: LocalId, position: usize) -> LocalId {
        let Local { ty, location: at, .. } = self.tree.locals[param];
        let signature =
            self.function.global.and_then(|id| self.types.signature(self.objects.globals[id].ty));
        let declared =
            signature.and_then(|signature| self.types.params(signature).get(position).copied());
        let promoted = self.types.promoted_argument(ty);
        if declared.is_some_and(|declared| {
            ![ty, promoted].iter().any(|&ty| self.types.match_unqualified(declared, ty))
        }) {
            self.error_with_type(at, "the parameter's type {} does not match the prototype", ty);
        }
        let arrives_as = declared.unwrap_or(promoted);
        if arrives_as == ty.plain() || !self.types[ty].is_real() {
            return param;
        }
        let (incoming, value) = self.temporary(arrives_as, at);
        let (target, value) = (self.local(param, at), self.convert(value, ty));
        let assignment = self.node(ExprKind::Assign(target, value), ty.plain(), at);
        self.append(StmtKind::Expr(assignment), at);
        incoming
    }

    pub fn leave_function(
        &mut self,
        global: GlobalId,
        params: Vec<LocalId>,
        statement: StmtId,
        end: Location,
    ) -> Body {
        for &param in &params {
            self.require_frame_object(self.tree.locals[param].ty, self.tree.locals[param].location);
        }
        self.check_jumps();
        self.note_static_in_inline(global);
        self.scopes.leave_to(0);
        self.function.global = None;
        Body { global, params, statement, end, inlining: self.inlining(global) }
    }

    fn inlining(&self, id: GlobalId) -> Inlining {
        let global = &self.objects.globals[id];
        if global.flags.has(Flags::NOINLINE) || global.flags.has(Flags::WEAK) {
            Inlining::Never
        } else if global.flags.has(Flags::ALWAYS_INLINE) {
            if self.input.sources.is_system(global.location) {
                Inlining::Intrinsic
            } else {
                Inlining::Always
            }
        } else if global.is_inline {
            Inlining::Requested
        } else {
            Inlining::Allowed
        }
    }

    pub fn function_name(&self) -> &[u8] {
        let name = self.function.global.and_then(|id| self.objects.globals[id].name);
        name.map_or(&[], |name| self.input.names.bytes(name))
    }

    /// `function.name`, which a reload knows the variable by. Repeats are numbered.
    pub(super) fn static_local_name(&mut self, name: Name) -> Name {
        let mut spelling = [self.function_name(), b".", self.input.names.bytes(name)].concat();
        let count = self.function.static_names.entry(name).or_default();
        *count += 1;
        if *count > 1 {
            spelling.extend(format!(".{count}").bytes());
        }
        self.input.names.intern(&spelling)
    }

    /// `__func__` and its GNU spellings.
    pub(super) fn predefined_identifier(&mut self, name: Name, at: Location) -> Option<ExprId> {
        if !matches!(
            self.input.names.bytes(name),
            b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__"
        ) {
            return self.library_builtin(name, at);
        }
        let id = self
            .function
            .name_object
            .filter(|_| self.function.global.is_some())
            .unwrap_or_else(|| {
                let text = [self.function_name(), b"\0"].concat();
                let element = TypeId::CHAR.with(Qualifiers::CONST);
                let ty = self.types.array(element, crate::types::Length::Fixed(text.len() as u64));
                let global = Global::new(None, ty, SymbolKind::Data, Visibility::Private, at);
                let symbol = Some(self.objects.add_string(&text, 1, at));
                self.objects.globals.add(Global {
                    symbol,
                    state: DefinitionState::Defined,
                    ..global
                })
            });
        self.function.name_object = Some(id);
        Some(self.node(ExprKind::Global(id), self.objects.globals[id].ty, at))
    }
}

//! Names with linkage, whose declarations add up to one function or object (C23 6.2.2, 6.9).

use hotc_ir::{Function, Hook, SymbolKind};

use super::{Binding, Checker, Declaration, Namespace, Specifiers, Storage};
use crate::attribute::{Attributes, Flags};
use crate::names::Name;
use crate::objects::{Global, GlobalId, State, Visibility};
use crate::options::Standard;
use crate::preprocess::Event;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Qualifiers, TypeId};

impl Checker<'_> {
    pub fn declare_linked(
        &mut self,
        specifiers: &Specifiers,
        declaration: &Declaration,
    ) -> GlobalId {
        let &Declaration { name, ty, location: at, ref attributes } = declaration;
        let kind = match self.types[ty].is_function() {
            true => SymbolKind::Function,
            false if specifiers.is_thread_local => SymbolKind::ThreadLocal,
            false => SymbolKind::Data,
        };
        let is_static = specifiers.storage == Storage::Static || specifiers.is_constexpr;
        let visibility = if is_static { Visibility::Internal } else { Visibility::External };
        let prior = self.linked_global(name);
        let known = prior.map(|prior| self.objects.globals[prior].outline());
        let prior = prior.filter(|&prior| self.redeclare(prior, specifiers, declaration, kind));
        let id = prior.unwrap_or_else(|| {
            self.objects.globals.add(Global::new(Some(name), ty, kind, visibility, at))
        });

        let here = self.scopes.find_here(name, Namespace::Ordinary).map(|entry| entry.binding);
        match here {
            Some(Binding::Global(other)) if other == id => {}
            Some(Binding::Global(other))
                if self.objects.globals[other].visibility != Visibility::Private =>
            {
                self.scopes.declare(name, Binding::Global(id), at);
            }
            _ => self.declare_unique(name, Binding::Global(id), at),
        }
        if self.scopes.depth() > 0 {
            self.hidden_globals.insert(name, id);
            self.input.events.push((at, Event::Effect));
        }
        self.objects.globals[id].is_constexpr |= specifiers.is_constexpr;
        self.add_attributes(id, attributes, at);
        if kind == SymbolKind::Function {
            self.add_inline(id, specifiers);
        }
        if known.is_some_and(|known| known != self.objects.globals[id].outline()) {
            self.input.events.push((at, Event::Amendment(name)));
        }
        id
    }

    /// The function or object with linkage that has this name, whether it is visible or not.
    pub(super) fn linked_global(&self, name: Name) -> Option<GlobalId> {
        let visible = self.scopes.all_meanings(name).find_map(|binding| match binding {
            Binding::Global(id) if self.objects.globals[id].visibility != Visibility::Private => {
                Some(id)
            }
            _ => None,
        });
        visible.or_else(|| self.hidden_globals.get(&name).copied())
    }

    /// Adds a declaration to an earlier one, or reports that they conflict.
    fn redeclare(
        &mut self,
        id: GlobalId,
        specifiers: &Specifiers,
        declaration: &Declaration,
        kind: SymbolKind,
    ) -> bool {
        let &Declaration { name, ty, location: at, .. } = declaration;
        let prior = &self.objects.globals[id];
        let is_static = specifiers.storage == Storage::Static;
        // An implicit declaration is a guess, which the program may improve on.
        let is_guess = prior.is_implicit && kind == SymbolKind::Function;
        let is_compatible = self.types.are_compatible(prior.ty, ty)
            && self.types.qualifiers(prior.ty) == self.types.qualifiers(ty);
        // The calls so far did no harm if they followed the library's prototype, or lack a result.
        let [guessed, actual] = [prior.ty, ty].map(|ty| self.types.signature(ty));
        let is_harmless_guess = is_guess
            && (guessed.is_some_and(|it| it.has_prototype)
                || actual.is_some_and(|it| it.result.is_void()));
        let problem = match prior.visibility {
            _ if prior.ty.is_error() || ty.is_error() => return false,
            _ if !is_compatible && !is_harmless_guess => {
                format!(
                    "conflicting types for {{}}: {}, but earlier {}",
                    self.show(ty),
                    self.show(prior.ty)
                )
            }
            _ if prior.kind != kind => {
                "{} is thread-local in one declaration and not in another".to_owned()
            }
            Visibility::External if is_static && !is_guess && prior.state != State::InlineOnly => {
                "the static declaration of {} follows one that is not static".to_owned()
            }
            Visibility::Internal
                if specifiers.storage == Storage::Unspecified
                    && kind != SymbolKind::Function
                    && !specifiers.is_constexpr =>
            {
                "the declaration of {} follows a static one, and is not static".to_owned()
            }
            _ => {
                let ty = if is_guess { ty } else { self.types.composite(prior.ty, ty) };
                let global = &mut self.objects.globals[id];
                (global.ty, global.is_implicit) = (ty, false);
                if is_guess {
                    global.shortcut = None;
                }
                if is_static {
                    global.visibility = Visibility::Internal;
                }
                return true;
            }
        };
        let earlier = prior.location;
        let note =
            if is_guess { "this call has declared it" } else { "the earlier declaration is here" };
        self.error(at, problem.replacen("{}", &self.quote(name), 1));
        self.note(earlier, note);
        false
    }

    fn add_attributes(&mut self, id: GlobalId, attributes: &Attributes, at: Location) {
        let global = &mut self.objects.globals[id];
        global.flags.add(attributes.flags);
        let is_late = global.state == State::Defined && attributes.align > global.align;
        global.align = global.align.max(attributes.align);
        global.link_name = attributes.link_name.or(global.link_name);
        global.instruction = attributes.instruction.or(global.instruction);
        global.format = attributes.format.or(global.format);
        if global.flags.has(Flags::WEAK_REFERENCE) {
            global.link_name = attributes.alias.or(global.link_name);
        } else if attributes.alias.is_some() {
            (global.alias, global.location) = (attributes.alias, at);
        }
        let (kind, is_static) = (global.kind, global.visibility == Visibility::Internal);
        if is_static
            && attributes.flags.has(Flags::WEAK)
            && !attributes.flags.has(Flags::WEAK_REFERENCE)
        {
            self.error(at, "a static declaration cannot be weak");
        }
        if kind != SymbolKind::Function {
            return;
        }
        if attributes.align > Function::MAX_ALIGN {
            let limit = Function::MAX_ALIGN;
            self.error(
                at,
                format!("aligning a function to more than {limit} bytes is not supported"),
            );
            self.objects.globals[id].align = limit;
        } else if is_late {
            self.error(at, "aligning a function after its definition is not supported");
        }
        for (priority, is_constructor) in
            [(attributes.constructor, true), (attributes.destructor, false)]
        {
            let Some(priority) = priority else { continue };
            let function = self.objects.refer_to(id, at);
            let module = &mut self.objects.module;
            let hooks =
                if is_constructor { &mut module.constructors } else { &mut module.destructors };
            if hooks.iter().all(|hook| hook.function != function) {
                hooks.push(Hook { function, priority });
            }
        }
    }

    /// Whether `inline` has its meaning of GNU C89, where `extern` withholds the definition.
    pub(super) fn has_gnu_inline(&self, id: GlobalId) -> bool {
        self.objects.globals[id].flags.has(Flags::GNU_INLINE)
            || !self.options.dialect.has(Standard::C99)
    }

    /// C23 6.7.5.
    fn add_inline(&mut self, id: GlobalId, specifiers: &Specifiers) {
        let is_extern = specifiers.storage == Storage::Extern;
        let forces_external = match self.has_gnu_inline(id) {
            true => specifiers.is_inline && !is_extern,
            false => self.scopes.depth() == 0 && (!specifiers.is_inline || is_extern),
        };
        let global = &mut self.objects.globals[id];
        global.is_inline |= specifiers.is_inline;
        global.forces_external |= forces_external;
        if global.held_body.is_some()
            && global.state == State::Defined
            && !global.is_optional_inline()
        {
            self.objects.refer_to(id, Location::default());
        }
    }

    /// An inline definition may use nothing that is static (C23 6.7.5). Whether this function
    /// is one shows only at the end of the file.
    pub(super) fn note_static_in_inline(&mut self, function: GlobalId) {
        let Global { visibility, state, location, .. } = self.objects.globals[function];
        if (visibility, state) != (Visibility::External, State::Defined)
            || !self.objects.globals[function].is_optional_inline()
            || self.input.sources.is_system(location)
        {
            return;
        }
        let is_forbidden = |global: &Global| match global.visibility {
            Visibility::External => false,
            Visibility::Internal => !global.is_constexpr,
            Visibility::Private => !self.types.qualifiers(global.ty).contains(Qualifiers::CONST),
        };
        let first = self.tree.exprs.iter().find_map(|expr| {
            let ExprKind::Global(id) = expr.kind else { return None };
            let global = Some(&self.objects.globals[id]).filter(|global| is_forbidden(global))?;
            Some((function, global.name?, expr.location))
        });
        self.objects.statics_in_inline.extend(first);
    }

    pub(super) fn report_statics_in_inline(&mut self) {
        for (function, name, at) in std::mem::take(&mut self.objects.statics_in_inline) {
            if self.objects.globals[function].is_optional_inline() {
                let name = self.quote(name);
                let message =
                    format!("{name} is static, but the inline function that uses it is not");
                self.warning("static-in-inline", at, message);
            }
        }
    }

    /// Notes that a declaration of an object at file scope is a definition, if it is one.
    pub(super) fn define_variable(
        &mut self,
        id: GlobalId,
        storage: Storage,
        has_initializer: bool,
        at: Location,
    ) {
        let global = &mut self.objects.globals[id];
        match global.state {
            State::Defined if has_initializer => self.report_redefinition(id, at),
            _ if has_initializer => (global.state, global.location) = (State::Defined, at),
            State::Declared if storage != Storage::Extern => {
                (global.state, global.location) = (State::Tentative, at)
            }
            _ => {}
        }
    }

    #[cold]
    pub(super) fn report_redefinition(&mut self, id: GlobalId, at: Location) {
        let Global { name, location, .. } = self.objects.globals[id];
        self.error(
            at,
            format!("redefinition of {}", name.map_or(String::new(), |name| self.quote(name))),
        );
        self.note(location, "first defined here");
    }

    /// A function that is known by `key` without being in scope, and linked as `link_name`.
    pub fn hidden_function(
        &mut self,
        key: Name,
        link_name: &[u8],
        ty: TypeId,
        at: Location,
    ) -> GlobalId {
        if let Some(&id) = self.hidden_globals.get(&key) {
            return id;
        }
        let name = Some(self.input.names.intern(link_name));
        let id = self.objects.globals.add(Global::new(
            name,
            ty,
            SymbolKind::Function,
            Visibility::External,
            at,
        ));
        self.hidden_globals.insert(key, id);
        id
    }

    /// A call to a name that is not declared, which C89 allowed.
    pub fn implicit_function(&mut self, name: Name, at: Location) -> ExprId {
        let id = self.linked_global(name).unwrap_or_else(|| {
            let text = self.input.names.text(name).into_owned();
            if self.options.dialect.has(Standard::C99) {
                self.permissive_error(
                    "implicit-function-declaration",
                    at,
                    format!("call to undeclared function '{text}'"),
                );
                self.suggest_value(name);
            }
            let ty = self
                .library_type(&text)
                .unwrap_or_else(|| self.types.function(TypeId::INT, None, false));
            let id = self.hidden_function(name, text.as_bytes(), ty, at);
            self.objects.globals[id].is_implicit = true;
            id
        });
        self.scopes.declare(name, Binding::Global(id), at);
        self.input.events.push((at, Event::Effect));
        self.node(ExprKind::Global(id), self.objects.globals[id].ty, at)
    }

    pub fn pragma_weak(&mut self, name: Name) {
        self.weak_pragmas.push(name);
        if let Some(id) = self.linked_global(name) {
            self.objects.globals[id].flags.add(Flags::WEAK);
        }
    }
}

impl Global {
    /// What a further declaration may change for the code that uses it.
    fn outline(&self) -> (TypeId, Flags, u32, bool) {
        (self.ty, self.flags, self.align, self.format.is_some())
    }
}

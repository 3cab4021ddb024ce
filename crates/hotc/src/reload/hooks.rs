//! Migration hooks, which finish a conversion that the rules cannot know how to do.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use hotc_ir::{SymbolId, SymbolKind};

use super::refusal::Spot;
use super::types::{Key, Kind, Schema, Type};
use crate::compile::Object;
use crate::error::{Result, unplaced};
use crate::link::Program;
use crate::{Diagnostic, Severity, fault, os, reflect};

/// A script's function is a hook if its name starts with this.
const PREFIX: &str = "hotc_migrate";

/// One object that a reload has converted, as a [hook](crate::Context::add_migration_hook) gets it.
#[non_exhaustive]
pub struct Migration<'a> {
    /// The object as it was. Its pointers have their old values.
    pub old: *const c_void,
    /// The object as the rules have converted it, at its final address.
    pub new: *mut c_void,
    /// The type of `old`.
    pub old_type: &'a reflect::Type,
    /// The type of `new`.
    pub new_type: &'a reflect::Type,
    pub(super) mover: &'a dyn Fn(usize) -> usize,
}

type HookFunction = dyn FnMut(&Migration) + Send;

#[derive(Clone)]
pub struct HostHook {
    pub type_name: Box<str>,
    pub function: Arc<Mutex<HookFunction>>,
}

/// A hook as one reload sees it.
pub struct Hook {
    /// The type that it makes.
    key: Key,
    pub module: usize,
    body: Body,
}

enum Body {
    Host(HostHook),
    Script { symbol: SymbolId, old: Type, name: Box<str>, spot: Spot },
}

impl Migration<'_> {
    /// Where the object that was at `old` is now.
    pub fn moved<T>(&self, old: *const T) -> *mut T {
        os::pointer_to((self.mover)(os::address_of(old))).cast()
    }
}

impl Hook {
    /// `schema` is that of the module's new version.
    pub fn of_host(hook: &HostHook, module: usize, schema: &Schema) -> Option<Self> {
        let key = schema.find(&hook.type_name)?.key;
        Some(Self { key, module, body: Body::Host(hook.clone()) })
    }

    pub fn all_in(module: usize, object: &Object, schema: &Schema) -> Result<Vec<Self>> {
        let functions = object.definitions().filter(|&(id, name)| {
            name.starts_with(PREFIX) && object.module.symbols[id].kind == SymbolKind::Function
        });
        let hook = |(symbol, name): (SymbolId, &str)| {
            let spot = Spot::of_symbol(object, symbol);
            let target = |ty: &Type| {
                let pointee = schema.resolve(ty.pointee()?);
                matches!(pointee.kind, Kind::Record { .. }).then_some(pointee)
            };
            if let Some(Kind::Function { result, params: Some(params), is_variadic: false }) =
                schema.symbols[symbol].as_ref().map(|ty| &ty.kind)
                && let [old, new] = &params[..]
                && let (true, Some(old), Some(new)) = (result.is_void(), target(old), target(new))
            {
                let body = Body::Script { symbol, old, name: name.into(), spot };
                return Ok(Self { key: new.key, module, body });
            }
            Err(spot.refuse(
                format!("the migration hook '{name}' has the wrong type"),
                "declare it as 'void (const struct Old *, struct New *)'",
            ))
        };
        functions.map(hook).collect()
    }

    pub fn applies_to(&self, old: &Type, new: &Type) -> bool {
        self.key == new.key
            && match &self.body {
                Body::Host(_) => true,
                Body::Script { old: wanted, .. } => old.declared().has_layout_of(wanted),
            }
    }

    /// A hook stays in the source and does nothing once its edit is past. But one that arrives with
    /// an edit to its type is meant for that edit, and passing over it would lose data.
    pub fn check(
        &self,
        program: &Program,
        before: &Schema,
        changed: &HashMap<Key, Type>,
    ) -> Result<()> {
        let Body::Script { old, name, spot, .. } = &self.body else { return Ok(()) };
        let mut known = program.modules[self.module].definitions();
        match before.record(self.key) {
            Some(actual)
                if changed.contains_key(&self.key)
                    && !actual.has_layout_of(old)
                    && known.all(|(_, other)| other != &**name) =>
            {
                Err(spot.refuse(
                    format!("the migration hook '{name}' takes '{old}', which is not what '{actual}' was"),
                    "give it the members that the running program has, with their names",
                ))
            }
            _ => Ok(()),
        }
    }

    /// Returns a warning if the hook did not finish.
    ///
    /// # Safety
    ///
    /// The program must be the new one, and `migration` must hold objects of the hook's types.
    pub unsafe fn run(&self, program: &Program, migration: &Migration) -> Option<Diagnostic> {
        let unfinished = |what: String| {
            unplaced(Severity::Warning, format!("{what}, and its object is as far as it got"))
        };
        match &self.body {
            Body::Host(hook) => {
                let mut function = hook.function.lock().unwrap_or_else(PoisonError::into_inner);
                panic::catch_unwind(AssertUnwindSafe(|| function(migration))).err()?;
                Some(unfinished(format!("the migration hook for '{}' panicked", hook.type_name)))
            }
            // Nobody has vouched for a script that has not started, and it has no state to lose.
            Body::Script { .. } if !program.is_started() => None,
            Body::Script { symbol, name, .. } => {
                type Function = unsafe extern "C" fn(*const c_void, *mut c_void);
                let address = os::pointer_to(program.modules[self.module].homes[*symbol].address);
                // SAFETY: its type was checked, and whoever started the program vouched for it.
                let call = || unsafe {
                    std::mem::transmute::<*mut c_void, Function>(address)(
                        migration.old,
                        migration.new,
                    )
                };
                let crash = fault::guard_if_catching(call).err()?;
                let warning = unfinished(format!("the migration hook '{name}' crashed"));
                let cause = |it: &Diagnostic| Diagnostic { severity: Severity::Note, ..it.clone() };
                Some(Diagnostic {
                    notes: crash.diagnostics().iter().map(cause).collect(),
                    ..warning
                })
            }
        }
    }
}

//! Links patches: new bodies for some functions of modules that stay.
//!
//! A patch is planned and written like a module, and is a unit of code of its own. It defines no
//! external name and no variable, and reaches its module's statics as homes that it inherits.

use hashbrown::HashSet;
use hotc_codegen::Target;
use hotc_front::patch::Revision;
use hotc_ir::{Definition, Index, Pointee, SymbolId, SymbolKind};

use super::plan::Plan;
use super::write::Update;
use super::{Arrival, Binding, Inherited, Linked, Program};
use crate::compile::Patch;
use crate::error::Result;

impl Program {
    /// Each patch comes with its module's place.
    pub fn add_patches(&mut self, patches: Vec<(usize, Patch)>) -> Result<()> {
        let replaced: Vec<HashSet<_>> =
            patches.iter().map(|(_, patch)| patch.replaced().collect()).collect();
        let arrivals = patches.into_iter().map(|(module, Patch { object, shared, .. })| {
            let homes = &self.modules[module].homes;
            let inherit = |(own, old)| (own, Inherited { home: homes[old], keeps_value: true });
            Arrival { module, object, inherited: shared.into_iter().map(inherit).collect() }
        });
        let arrivals = arrivals.collect();
        let plan = self.plan_as(arrivals, true)?;
        let mut updates = self.write(&plan)?;
        for (module, patch) in &plan.modules {
            let whole = &self.modules[*module];
            updates.extend(whole.resets());
            updates.extend(whole.line_shifts().map(|(address, _)| Update::Store {
                address,
                bytes: patch.revision().line_shifts(),
            }));
        }

        let live = self.live().clone();
        let Plan { modules, layout, .. } = self.enter(plan, updates);
        for ((module, patch), replaced) in modules.into_iter().zip(replaced) {
            if self.modules.len() > 1 {
                self.modules[module].forget_imports_of(&replaced);
            }
            let whole = &mut self.modules[module];
            whole.object.unit.follow(patch.revision());
            whole.patch = Some(Box::new(patch));
        }
        self.finish(&live, layout);
        Ok(())
    }
}

impl Linked {
    /// The module, and its patch if it has one.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.patch.as_deref())
    }

    /// Where its table of line shifts is, and how large.
    pub(super) fn line_shifts(&self) -> Option<(usize, usize)> {
        let table = self.object.unit.line_shifts?;
        let Definition::Data(data) = self.object.module.symbols[table].definition else {
            return None;
        };
        Some((self.homes[table].address, data.size as usize))
    }

    fn revision(&self) -> &Revision {
        &self.object.inputs.as_ref().expect("a patch is reloadable").revision
    }

    /// What gives the `hotswap` variables their initial values again. Constants still have them.
    fn resets(&self) -> impl Iterator<Item = Update> {
        let symbols = self.object.module.symbols.entries();
        symbols.filter_map(|(id, symbol)| {
            let is_mutable = matches!(symbol.definition, Definition::Data(it) if !it.is_constant);
            (is_mutable && self.object.unit.facts.is_hotswap(id)).then(|| {
                let (address, bytes) = (self.homes[id].address, self.image(id));
                match symbol.kind {
                    SymbolKind::ThreadLocal => {
                        Update::Initializer { descriptor: address, bytes, resets: true }
                    }
                    _ => Update::Store { address, bytes },
                }
            })
        })
    }

    /// Unbinds what only these functions imported, so that another module may stop defining it.
    fn forget_imports_of(&mut self, functions: &HashSet<SymbolId>) {
        let (module, code) = (&self.object.module, &self.object.code);
        let mut is_used = vec![false; module.symbols.len()];
        let mut relocations = &code.relocations[..];
        for (index, function) in code.functions.iter().enumerate() {
            let end = code.functions.get(index + 1).map_or(u32::MAX, |next| next.offset);
            let own;
            (own, relocations) =
                relocations.split_at(relocations.partition_point(|it| it.offset < end));
            for relocation in own.iter().filter(|_| !functions.contains(&function.symbol)) {
                if let Target::Symbol(symbol) = relocation.target {
                    is_used[symbol.index()] = true;
                }
            }
        }
        let in_data = module.relocations.iter().filter_map(|relocation| match relocation.pointee {
            Pointee::Symbol(symbol) => Some(symbol),
            Pointee::Distance { .. } => None,
        });
        let hooks = module.constructors.iter().chain(&module.destructors).map(|hook| hook.function);
        in_data.chain(hooks).for_each(|symbol| is_used[symbol.index()] = true);
        for (id, symbol) in module.symbols.entries() {
            if symbol.definition == Definition::Import && !is_used[id.index()] {
                self.bindings[id] = Binding::default();
            }
        }
    }
}

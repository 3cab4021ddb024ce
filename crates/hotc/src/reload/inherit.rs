//! Decides what becomes of each old definition, and what each new one takes over.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Data, Definition, Linkage, SymbolId, SymbolKind};

use super::Change;
use super::conversion::{Conversion, Conversions};
use super::labels::{self, Labels};
use super::ledger::{Ledger, Literal};
use super::pairing::{Pairs, is_same_initializer, with_homes};
use super::refusal::Spot;
use super::types::{Kind, Type};
use crate::compile::Object;
use crate::error::Result;
use crate::link::{Holder, Inherited, Linked, Program, SymbolRef};

/// What a reload does to the definitions of the modules that it replaces.
#[derive(Default)]
pub struct Legacy {
    /// One for each new object.
    pub inherited: Vec<HashMap<SymbolId, Inherited>>,
    pub changes: Vec<(String, Change)>,
    /// The variables that have a new address.
    pub moved: Vec<String>,
    /// The old variables that do not simply stay as they are.
    pub variables: HashMap<SymbolRef, Bequest>,
    /// By address, the functions that cannot be called the old way any more.
    pub functions: HashMap<usize, LostFunction>,
    /// The old addresses of the variables that lose their home.
    pub vacated: HashSet<usize>,
    /// Those of them that can be used again.
    pub released: Vec<Range<usize>>,
    /// The constants that only stay for those who point to them.
    pub orphans: Vec<(usize, Literal)>,
    /// Something changes that running code or kept pointers may depend on.
    pub moves_data: bool,
}

#[derive(Default)]
pub struct Bequest {
    /// `None` if pointers to the variable have nowhere to go.
    pub heir: Option<(SymbolRef, Rc<Conversion>)>,
    pub keeps_value: bool,
    pub moves: bool,
    pub is_removed: bool,
}

impl Bequest {
    /// Whether code that was made for the old variable would miss or misread the new one.
    pub fn is_converted(&self) -> bool {
        let is_same = self.heir.as_ref().is_some_and(|(_, conversion)| conversion.is_same);
        !self.is_removed && (self.moves || !is_same)
    }
}

pub struct LostFunction {
    pub name: String,
    pub old: Type,
    /// `None` if it is removed.
    pub new: Option<Type>,
}

pub struct Heirs<'a, 'b> {
    pub program: &'a Program,
    pub ledger: &'a Ledger,
    pub conversions: &'a mut Conversions<'b>,
    /// Whether the address of the variable of this name and type may be out of sight.
    pub is_pinned: &'a dyn Fn(&str, &Type) -> bool,
    pub restarts: bool,
    pub legacy: Legacy,
}

/// A definition in one version of a module.
#[derive(Clone, Copy)]
struct Defined<'a> {
    object: &'a Object,
    at: SymbolRef,
}

impl<'a> Heirs<'a, '_> {
    pub fn decide(mut self, objects: &'a [(usize, Object)], pairs: &[Pairs]) -> Result<Legacy> {
        let program = self.program;
        let replaced = || objects.iter().map(|&(module, _)| (module, &program.modules[module]));
        let labels = Labels::of(replaced().map(|(_, linked)| linked));
        let old_tables: HashMap<_, _> =
            replaced().map(|(at, old)| (at, labels::tables(&old.object))).collect();
        let is_table = |old: &SymbolRef| old_tables[&old.module].contains(&old.symbol);

        for (&(module, ref object), pairs) in objects.iter().zip(pairs) {
            let new_tables = labels::tables(object);
            self.legacy.inherited.push(HashMap::new());
            for &(symbol, predecessor) in pairs {
                let new = Defined { object, at: SymbolRef { module, symbol } };
                let change = match predecessor {
                    None => self.add(new),
                    Some(old) if is_table(&old) || new_tables.contains(&symbol) => {
                        self.vacate(self.old(old), is_table(&old));
                        Change::Renewed
                    }
                    Some(old) if new.data().is_none() => self.function(self.old(old), new)?,
                    Some(old) => self.variable(self.old(old), new, &labels)?,
                };
                self.legacy.changes.push((new.name().to_owned(), change));
            }
        }
        let succeeded: HashSet<_> = pairs.iter().flatten().filter_map(|pair| pair.1).collect();
        for (module, linked) in replaced() {
            let all = with_homes(&linked.object).map(|(symbol, _)| SymbolRef { module, symbol });
            for old in all.filter(|old| !succeeded.contains(old)) {
                self.remove(self.old(old), is_table(&old))?;
            }
        }
        Ok(self.legacy)
    }

    /// A function that comes back as it was has its old address again.
    fn add(&mut self, new: Defined) -> Change {
        let Some(home) = self.program.removed_function(new.at.module, new.name()) else {
            return Change::Added;
        };
        if let (Some(old), Some(ty)) = (self.ledger.removed.get(&home.address), self.new_type(new))
            && self.conversions.is_same_call(new.at.module, old, &ty)
            && ty.is_function()
        {
            self.inherit(new, Inherited { home, keeps_value: false });
        }
        Change::Added
    }

    fn function(&mut self, old: Defined, new: Defined) -> Result<Change> {
        let home = self.linked(old).homes[old.at.symbol];
        self.inherit(new, Inherited { home, keeps_value: false });
        let (Some(was), Some(is)) = (self.old_type(old), self.new_type(new)) else {
            return Ok(Change::Replaced);
        };
        if self.conversions.is_same_call(new.at.module, &was, &is) {
            return Ok(Change::Replaced);
        }
        let name = new.name().to_owned();
        if self.holder(old) == Some(Holder::Host) && name != "main" {
            return Err(new.spot().refuse(
                format!("'{name}' changed its signature, and the host has looked it up as '{was}'"),
                "give it a new name, have the host forget the function first",
            ));
        }
        let lost = LostFunction { name, old: was, new: Some(is) };
        self.legacy.functions.insert(home.address, lost);
        self.legacy.moves_data = true;
        Ok(Change::Replaced)
    }

    fn variable(&mut self, old: Defined, new: Defined, labels: &Labels) -> Result<Change> {
        let (Some(was), Some(is)) = (old.data(), new.data()) else { return Ok(Change::Added) };
        let (old_type, new_type) = (self.old_type(old), self.new_type(new));
        let sized = |ty: Option<Type>, data: Data| {
            ty.unwrap_or_else(Type::byte).filling(data.size as usize)
        };
        let (old_type, new_type) = (sized(old_type, was), sized(new_type, is));
        let home = self.linked(old).homes[old.at.symbol];
        let keeps_value = !self.restarts
            && !new.object.unit.facts.is_hotswap(new.at.symbol)
            && old.is_static() == new.is_static();
        if keeps_value && labels.are_in(self.program, self.linked(old), old.at.symbol) {
            return Err(new.spot().refuse(
                format!(
                    "'{}' holds the address of a label in the old body of its function",
                    new.name()
                ),
                "mark it 'hotswap'",
            ));
        }
        let conversion = self.conversions.between(new.at.module, &old_type, &new_type);
        let is_aligned = is.align <= was.align
            || old.kind() == SymbolKind::Data && home.address.is_multiple_of(is.align as usize);
        let heir = conversion.clone().map(|conversion| (new.at, conversion));

        if is_aligned && conversion.as_ref().is_some_and(|it| it.is_same) {
            self.inherit(new, Inherited { home, keeps_value });
            self.legacy
                .variables
                .insert(old.at, Bequest { heir, keeps_value, moves: false, is_removed: false });
            let is_edited =
                !is_same_initializer((&old.object.module, was), (&new.object.module, is));
            return Ok(match (keeps_value, is_edited) {
                (false, _) => Change::Reset,
                (true, false) => Change::Kept,
                (true, true) => Change::InitializerIgnored,
            });
        }
        // Like a string literal, an old list of numbers can stay for those who point to it.
        let is_resized = matches!((&old_type.kind, &new_type.kind), (Kind::Array(a, _), Kind::Array(b, _)) if a == b)
            && old_type.innermost().number().is_some();
        let is_unseen = self.holder(old).is_none();
        if was.is_constant && !keeps_value && (is_unseen || is_resized) {
            self.vacate(old, is_unseen);
            return Ok(Change::Renewed);
        }
        let keeps_value = keeps_value && heir.is_some();
        let fits = is_aligned && is.size <= was.size && old.kind() == SymbolKind::Data;
        let moves = !(fits && (self.is_pinned)(old.name(), &old_type));
        if moves {
            self.legacy.moved.push(new.name().to_owned());
            self.vacate(old, self.can_release(old, &old_type));
        } else {
            self.inherit(new, Inherited { home, keeps_value });
        }
        self.legacy
            .variables
            .insert(old.at, Bequest { heir, keeps_value, moves, is_removed: false });
        self.legacy.moves_data = true;
        Ok(if keeps_value { Change::Migrated } else { Change::Reset })
    }

    fn remove(&mut self, old: Defined, is_label_table: bool) -> Result<()> {
        let (name, holder) = (old.name().to_owned(), self.holder(old));
        let address = self.linked(old).homes[old.at.symbol].address;
        let changes = &mut self.legacy.changes;
        // A variable that became thread-local, or stopped being so, starts afresh.
        let is_variable = old.data().is_some();
        match changes
            .iter_mut()
            .rev()
            .take_while(|_| is_variable)
            .find(|it| it.1 == Change::Added && it.0 == name)
        {
            Some((_, change)) => *change = Change::Reset,
            None => changes.push((name.clone(), Change::Removed)),
        }
        let ty = self.old_type(old).unwrap_or_else(Type::byte);
        match old.data() {
            None if self.program.handlers.is_handler(address) => {
                let is_destructor = holder == Some(Holder::Exit);
                let role =
                    if is_destructor { "a destructor" } else { "a handler for exit or fork" };
                return Err(old.spot().refuse(
                    format!("'{name}' was removed, but it is registered as {role}"),
                    "keep it with an empty body",
                ));
            }
            None => {
                self.legacy.moves_data |= self.program.is_exposed(address);
                let lost = LostFunction { name, old: ty, new: None };
                self.legacy.functions.insert(address, lost);
            }
            Some(_) if is_label_table => self.vacate(old, true),
            Some(data) if data.is_constant && old.kind() == SymbolKind::Data => {
                self.vacate(old, holder.is_none());
                if holder.is_some() && ty.innermost().number().is_none() {
                    self.legacy.orphans.push((address, Literal { module: old.at.module, ty }));
                }
            }
            Some(_) => {
                self.vacate(old, self.can_release(old, &ty));
                self.legacy.moves_data |= self.program.is_exposed(address);
                self.legacy.variables.insert(
                    old.at,
                    Bequest { moves: true, is_removed: true, ..Bequest::default() },
                );
            }
        }
        Ok(())
    }

    /// A library may keep a buffer that it was given as `char *`, and a restart looks for no pointers.
    fn can_release(&self, old: Defined, ty: &Type) -> bool {
        match self.holder(old) {
            None => true,
            Some(Holder::Script) => !self.restarts && !ty.innermost().is_byte(),
            Some(_) => false,
        }
    }

    fn vacate(&mut self, old: Defined, is_released: bool) {
        let address = self.linked(old).homes[old.at.symbol].address;
        self.legacy.vacated.insert(address);
        if let Some(data) = old.data().filter(|_| is_released && old.kind() == SymbolKind::Data) {
            self.legacy.released.push(address..address + data.size as usize);
        }
    }

    fn inherit(&mut self, new: Defined, inherited: Inherited) {
        let all = self.legacy.inherited.last_mut().expect("each object has begun one");
        all.insert(new.at.symbol, inherited);
    }

    fn old(&self, at: SymbolRef) -> Defined<'a> {
        Defined { object: &self.program.modules[at.module].object, at }
    }

    fn linked(&self, old: Defined) -> &'a Linked {
        &self.program.modules[old.at.module]
    }

    fn holder(&self, old: Defined) -> Option<Holder> {
        self.program.holders.get(&self.linked(old).homes[old.at.symbol].address).copied()
    }

    fn old_type(&self, old: Defined) -> Option<Type> {
        self.conversions.successions[old.at.module].before.symbols[old.at.symbol].clone()
    }

    fn new_type(&self, new: Defined) -> Option<Type> {
        self.conversions.successions[new.at.module].after.symbols[new.at.symbol].clone()
    }
}

impl<'a> Defined<'a> {
    fn name(self) -> &'a str {
        self.object.module.name(self.at.symbol)
    }

    fn kind(self) -> SymbolKind {
        self.object.module.symbols[self.at.symbol].kind
    }

    fn is_static(self) -> bool {
        self.object.module.symbols[self.at.symbol].linkage == Linkage::Local
    }

    fn data(self) -> Option<Data> {
        let definition = self.object.module.symbols[self.at.symbol].definition;
        if let Definition::Data(data) = definition { Some(data) } else { None }
    }

    fn spot(self) -> Spot {
        Spot::of_symbol(self.object, self.at.symbol)
    }
}

//! What code outside the scripts may know: the types that it shares with them, the addresses that
//! it may hold, and the memory that it may have supplied.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use hotc_front::facts::{Overlay, Role};

use super::flows::{Node, Sources, Way, only_borrows};
use super::ledger::Ledger;
use super::refusal::Spot;
use super::types::{Key, Kind, Schema, Type};
use crate::link::{Holder, Program};

#[derive(Clone)]
pub struct Escapes {
    pub sources: Sources,
    /// The places from which an address may become an integer, or go to foreign code.
    pub to_integer: HashMap<Node, Cause>,
    pub to_foreign: HashMap<Node, Cause>,
    /// Those from which it may get to where something else is written over its object.
    pub to_overwrite: Vec<(Overlay, HashMap<Node, Spot>)>,
    /// The places where foreign code hands in a `void *`.
    pub inlets: Vec<(Node, Cause)>,
    /// The types that foreign functions and variables lead to.
    pub shared: HashMap<Key, Cause>,
    /// The types that the variables which the host has looked up lead to.
    pub seen: HashSet<Key>,
    /// The types of which an object may come about other than by a declaration or an allocation.
    pub viewed: HashSet<Key>,
    /// The places from which a `void *` may get anywhere, and into one that outlasts a call.
    pub erased: HashMap<Node, ()>,
    pub lasting: HashMap<Node, ()>,
}

pub type Cause = Rc<Reason>;

pub struct Reason {
    /// They finish a sentence.
    pub words: String,
    pub spot: Spot,
    /// It lies in how the host and the scripts call each other, for which a root answers.
    pub is_border: bool,
}

/// A function or a variable that both sides know.
struct Border<'a> {
    name: &'a str,
    ty: &'a Type,
    is_scripts: bool,
    /// The host is on the other side, and no library.
    is_hosts: bool,
    spot: Spot,
}

impl Escapes {
    pub fn new(program: &Program, ledger: &Ledger) -> Self {
        let schemas: Vec<_> = ledger.schemas.iter().map(|schema| &**schema).collect();
        let is_foreign =
            |name: &str| !program.globals.contains_key(name) && !ledger.borrowers.contains(name);
        let (mut integers, mut outlets, mut inlets) = (Vec::new(), Vec::new(), Vec::new());
        let mut overwrites = BTreeMap::<_, Vec<_>>::new();
        let mut exits: Vec<_> = ledger.flows.exits.iter().collect();
        exits.sort_by_key(|((_, way), _)| way);
        for ((node, way), spot) in exits {
            let (list, words) = match way {
                Way::Integer => (&mut integers, "turned into an integer".to_owned()),
                Way::Overwrite(overlay) => {
                    overwrites.entry(*overlay).or_default().push((*node, spot.clone()));
                    continue;
                }
                Way::Call(name) if !is_foreign(name) => continue,
                Way::Call(name) => (&mut outlets, format!("handed to '{name}', which may keep it")),
                Way::Field(name) => {
                    (&mut outlets, format!("handed to a library in the field '{name}'"))
                }
            };
            list.push((*node, Rc::new(Reason { words, spot: spot.clone(), is_border: false })));
        }

        let (mut shared, mut seen) = (HashMap::new(), HashSet::new());
        for Border { name, ty, is_scripts, is_hosts, spot } in borders(program, &schemas) {
            let cause = |words: &str| {
                Rc::new(Reason {
                    words: format!("{words} '{name}'"),
                    spot: spot.clone(),
                    is_border: true,
                })
            };
            if is_scripts && !ty.is_function() {
                seen.extend(Schema::closure(&schemas, [ty]).iter().map(|ty| ty.key));
                continue;
            }
            let (outlet, inlet) = (cause("handed to the host through"), cause("supplied through"));
            let is_untyped = |ty: &Type| ty.pointee().is_some_and(Type::is_void);
            match &ty.kind {
                Kind::Function { result, params, .. } if is_scripts => {
                    outlets.extend(
                        is_untyped(result)
                            .then(|| (Node::named(Role::Result, name), outlet.clone())),
                    );
                    let params = params.iter().flatten().enumerate().filter(|it| is_untyped(it.1));
                    inlets.extend(
                        params.map(|it| (Node::named(Role::Parameter(it.0), name), inlet.clone())),
                    );
                }
                Kind::Function { result, .. } if is_untyped(result) && !only_borrows(name) => {
                    inlets.push((Node::named(Role::Result, name), inlet.clone()));
                }
                _ if is_untyped(ty) => {
                    outlets.push((Node::named(Role::Variable, name), outlet.clone()));
                    inlets.push((Node::named(Role::Variable, name), inlet.clone()));
                }
                _ => {}
            }
            let through = cause("through");
            for part in Schema::closure(&schemas, [ty]) {
                // A number is shared only where both sides have its address.
                let pointee = part
                    .pointee()
                    .map(Type::innermost)
                    .filter(|it| it.number().is_some() && is_hosts);
                let own =
                    Some(part).filter(|it| it.is_record() || matches!(it.kind, Kind::Enum(..)));
                for ty in pointee.into_iter().chain(own) {
                    shared.entry(ty.key).or_insert_with(|| through.clone());
                }
                let fields = part.fields().iter().filter(|it| is_hosts && is_untyped(&it.ty));
                for node in
                    fields.filter_map(|it| Some(Node::named(Role::Field, it.name.as_ref()?)))
                {
                    outlets.push((node, outlet.clone()));
                    inlets.push((node, inlet.clone()));
                }
                if is_hosts && part != ty && part.is_function() && part.parts().any(is_untyped) {
                    outlets.push((Node::named(Role::IndirectCall, ""), outlet.clone()));
                }
            }
        }

        let sources = ledger.flows.sources();
        let carriers = || sources.targets().filter(|node| matches!(node, Node::Carrier(_)));
        let is_lasting =
            |node: &Node| matches!(node, Node::Carrier(carrier) if carrier.is_lasting());
        let views = Schema::closure(&schemas, ledger.flows.views.values());
        Self {
            to_integer: sources.leading_to(integers),
            to_foreign: sources.leading_to(outlets),
            to_overwrite: overwrites
                .into_iter()
                .map(|(overlay, ends)| (overlay, sources.leading_to(ends)))
                .collect(),
            viewed: views
                .iter()
                .map(|ty| ty.key)
                .chain(shared.keys().chain(&seen).copied())
                .collect(),
            erased: sources.leading_to(carriers().map(|node| (node, ()))),
            lasting: sources.leading_to(carriers().filter(is_lasting).map(|node| (node, ()))),
            sources,
            inlets,
            shared,
            seen,
        }
    }

    /// Whether the address of this variable, or one inside it, may be out of sight.
    pub fn pins_variable(&self, name: &str, ty: &Type) -> bool {
        let mut nodes = variable_nodes(name).into_iter().chain(type_nodes(ty));
        nodes.any(|node| self.to_integer.contains_key(&node) || self.to_foreign.contains_key(&node))
    }
}

/// The first stands for the address of the whole variable or of an element.
pub fn variable_nodes(name: &str) -> [Node; 2] {
    [Role::Address, Role::InnerAddress].map(|role| Node::named(role, name))
}

/// What stands for the addresses of the structs and unions within an object, and of their members.
pub fn type_nodes(ty: &Type) -> impl Iterator<Item = Node> {
    let records = ty.contents().into_iter().filter(|ty| ty.is_record());
    records.flat_map(|ty| [Node::Object(ty.key), Node::Part(ty.key)])
}

fn borders<'a>(program: &'a Program, schemas: &[&'a Schema]) -> Vec<Border<'a>> {
    let mut borders = Vec::new();
    for (whole, schema) in program.modules.iter().zip(schemas) {
        for (id, name) in whole.definitions() {
            let holder = program.holders.get(&whole.homes[id].address);
            if let (Some(Holder::Host), Some(ty)) = (holder, schema.symbol(id)) {
                let spot = Spot::of_symbol(&whole.object, id);
                borders.push(Border { name, ty, is_scripts: true, is_hosts: true, spot });
            }
        }
        for part in whole.parts() {
            for (id, _) in part.bindings.entries().filter(|(_, binding)| binding.address != 0) {
                let name = part.object.module.name(id);
                if let Some(ty) =
                    schema.imports.get(name).filter(|_| !program.globals.contains_key(name))
                {
                    let (is_hosts, spot) = (
                        program.imports.host.contains_key(name)
                            || program.imports.libraries.find(name, false).is_none(),
                        Spot::of_symbol(&part.object, id),
                    );
                    borders.push(Border { name, ty, is_scripts: false, is_hosts, spot });
                }
            }
        }
    }
    borders
}

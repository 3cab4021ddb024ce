//! What a block holds, and what is to become of it. Blocks of one site and size share a shape.

use std::rc::Rc;

use super::Situation;
use crate::link::SymbolRef;
use crate::reload::conversion::{Conversion, Conversions};
use crate::reload::escape::{type_nodes, variable_nodes};
use crate::reload::flows::Node;
use crate::reload::refusal::Spot;
use crate::reload::sites::Site;
use crate::reload::types::{Kind, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    /// For a thread-local one, with the thread whose copy it is.
    Variable(SymbolRef, Option<u64>),
    Literal,
    /// With the alignment that was asked for, as far as its address tells, or else 1.
    Heap(usize),
    /// With the allocator's number.
    Pooled(usize),
    /// With the bytes that it may fill.
    Region(usize),
    Root,
}

pub struct Shape {
    pub home: Home,
    pub site: usize,
    pub module: usize,
    /// The block holds one or many of these. It has none if its type is unknown.
    pub element: Option<Type>,
    /// Of the whole block.
    pub conversion: Rc<Conversion>,
    pub size: usize,
    /// It needs converting, or moving.
    pub is_changed: bool,
    pub keeps_address: bool,
    pub keeps_value: bool,
    /// Pointers to it have nowhere to go.
    pub is_lost: bool,
    /// Foreign code can get at it, and may have freed or resized it.
    pub is_exposed: bool,
    /// The type that a pointer has given it in place of its site's.
    pub retyped: Option<Retyping>,
    /// Why it cannot be converted.
    pub flaw: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Retyping {
    pub module: usize,
    pub old: Type,
    pub new: Type,
}

impl Shape {
    pub fn of_variable(
        situation: &Situation,
        conversions: &mut Conversions,
        (variable, thread): (SymbolRef, Option<u64>),
        ty: Type,
    ) -> Self {
        let bequest = situation.legacy.variables.get(&variable);
        let heir = bequest.and_then(|bequest| bequest.heir.as_ref());
        let conversion = match heir {
            Some((_, conversion)) => conversion.clone(),
            None => conversions.identity(variable.module, &ty),
        };
        let is_lost = bequest.is_some() && heir.is_none();
        let keeps_address = bequest.is_none_or(|bequest| !bequest.moves);
        Self {
            home: Home::Variable(variable, thread),
            site: 0,
            module: variable.module,
            size: ty.size,
            element: Some(ty.innermost().clone()),
            is_changed: is_lost || !keeps_address || !conversion.is_same,
            conversion,
            keeps_address,
            keeps_value: bequest.is_none_or(|bequest| bequest.keeps_value),
            is_lost,
            is_exposed: false,
            retyped: None,
            flaw: None,
        }
    }

    /// `size` bytes from `site`, which has the given number.
    pub fn of_block(
        situation: &Situation,
        conversions: &mut Conversions,
        (home, number, size): (Home, usize, usize),
        site: &Site,
        retyped: Option<Retyping>,
    ) -> Self {
        let module = retyped.as_ref().map_or(site.module, |it| it.module);
        let element = retyped.as_ref().map(|it| &it.old).or(site.ty.as_ref()).cloned();
        let was = element.clone().unwrap_or_else(Type::byte);
        let is = match &retyped {
            Some(retyped) => retyped.new.clone(),
            None => conversions.successions[module].successor(&was),
        };
        let (old, mut new, is_whole) = lay_out(&was, &is, size, site.has_tail);
        let count = size.checked_div(was.size).filter(|_| is_whole);
        let wanted = situation
            .outgrown
            .get(&number)
            .filter(|it| count.is_some_and(|count| it.contains(&count)));
        let old = wanted.map_or(old, |_| was.array(size / was.size));
        wanted.inspect(|counts| new = is.array(counts.end));
        // A size that was worked out elsewhere may be that of a header and its payload.
        let may_have_tail = matches!(home, Home::Heap(_) | Home::Pooled(_))
            && !site.is_measured
            && size > was.size
            && matches!(old.kind, Kind::Array(..))
            && (was.trailing_array(1).is_some()
                || situation.ledger.flows.tailed.contains(&was.key));
        let (is_changed, conversion) = (
            wanted.is_some() || !conversions.is_same(module, &was, &is),
            conversions.between(module, &old, &new),
        );
        let flaw = match &conversion {
            _ if !is_changed => None,
            None if was.key == is.key => Some(format!("no value of '{was}' survives this edit")),
            None => Some(format!("'{was}' cannot be converted to '{is}'")),
            Some(_) if !is_whole => {
                Some(format!("its {size} bytes are no whole number of '{was}'"))
            }
            Some(_) if may_have_tail => Some(format!(
                "it may be an array of '{was}', or one and a payload: its call must show the sizeof"
            )),
            Some(_) => None,
        };
        let conversion = conversion.unwrap_or_else(|| conversions.identity(module, &old));
        let mut shape = Self {
            home,
            site: number,
            module,
            element,
            conversion,
            size,
            is_changed,
            keeps_address: true,
            keeps_value: true,
            is_lost: false,
            is_exposed: false,
            retyped,
            flaw,
        };
        shape.is_exposed = matches!(home, Home::Heap(_)) && shape.can_be_seen(situation);
        // A hook may read all of the old state, so then nothing is overwritten that need not be.
        let can_stay =
            !shape.is_exposed && !situation.has_hooks && new.size <= size && new.align <= old.align;
        shape.keeps_address = match home {
            Home::Heap(_) | Home::Pooled(_) => !is_changed || can_stay,
            Home::Literal => !is_changed,
            _ => true,
        };
        shape
    }

    fn can_be_seen(&self, situation: &Situation) -> bool {
        let escapes = situation.escapes;
        let is_known =
            |ty: &&Type| escapes.shared.contains_key(&ty.key) || escapes.seen.contains(&ty.key);
        self.nodes(situation).iter().any(|node| escapes.to_foreign.contains_key(node))
            || self.element.as_ref().is_none_or(|element| {
                let contents = element.contents();
                element.is_byte()
                    || is_known(&element)
                    || contents.iter().filter(|ty| ty.is_record()).any(is_known)
            })
    }

    /// What stands for the addresses in such a block, in the graph of flows.
    pub fn nodes(&self, situation: &Situation) -> Vec<Node> {
        let mut nodes = self.own_nodes(situation);
        if let Some(element) = &self.element {
            nodes.extend(type_nodes(element));
            let is_plain = !element.is_record()
                && !element.is_byte()
                && !matches!(self.home, Home::Variable(..));
            nodes.extend(is_plain.then_some(Node::Object(element.innermost().key)));
        }
        nodes
    }

    /// Those that do not go by its type.
    pub fn own_nodes(&self, situation: &Situation) -> Vec<Node> {
        match self.home {
            Home::Variable(variable, _) => variable_nodes(name_of(situation, variable)).into(),
            _ => situation.ledger.sites.all()[self.site]
                .origin
                .map(Node::Carrier)
                .into_iter()
                .collect(),
        }
    }

    /// Whether it is declared as nothing but bytes or numbers.
    pub fn is_plain(&self) -> bool {
        self.element.as_ref().is_none_or(|element| element.innermost().number().is_some())
    }

    pub fn is_single(&self) -> bool {
        self.conversion.old.innermost().size == self.size
    }

    pub fn spot(&self, situation: &Situation) -> Spot {
        match self.home {
            Home::Variable(SymbolRef { module, symbol }, _) => {
                Spot::of_symbol(&situation.program.modules[module].object, symbol)
            }
            _ => situation.ledger.sites.all()[self.site].spot.clone(),
        }
    }

    pub fn describe(&self, situation: &Situation) -> String {
        let holding = |what: &str| match &self.element {
            Some(element) => format!("{what} of '{element}'"),
            None => format!("{what} of no known type"),
        };
        match self.home {
            Home::Variable(variable, _) => format!("'{}'", name_of(situation, variable)),
            Home::Literal => holding("a literal"),
            Home::Heap(_) | Home::Pooled(_) => holding("a block"),
            Home::Region(_) => holding("a region"),
            Home::Root => holding("a root"),
        }
    }
}

pub fn name_of<'a>(situation: &Situation<'a>, variable: SymbolRef) -> &'a str {
    situation.program.modules[variable.module].object.module.name(variable.symbol)
}

/// The old and the new type of a whole block, and whether its size bears that out.
fn lay_out(was: &Type, is: &Type, size: usize, has_tail: bool) -> (Type, Type, bool) {
    let rest = size.checked_rem(was.size).unwrap_or(size);
    // Before C99, an array of one stood for a flexible one.
    let longest_flexible = usize::from(has_tail || rest != 0);
    match was.trailing_array(longest_flexible) {
        _ if size == was.size && was.trailing_array(0).is_none() => (was.clone(), is.clone(), true),
        Some((last, element)) if size >= last.offset => {
            let count = (size - last.offset) / element.size;
            let new =
                is.trailing_array(1).map(|(last, element)| last.offset + count * element.size);
            (was.stretched(size), is.stretched(is.size.max(new.unwrap_or(0))), true)
        }
        _ if has_tail && size > was.size => {
            (was.with_tail(size - was.size), is.with_tail(size - was.size), true)
        }
        _ => {
            let count = size.checked_div(was.size).unwrap_or(0);
            let whole = |ty: &Type| {
                if rest == 0 { ty.array(count) } else { ty.array(count).with_tail(rest) }
            };
            (whole(was), whole(is), rest == 0)
        }
    }
}

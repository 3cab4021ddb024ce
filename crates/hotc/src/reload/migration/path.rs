//! Names a place in the program's state by the way that leads there from a root.

use super::inventory::Block;
use super::shape::{Home, name_of};
use super::walk::Walk;

/// A longer way is shown by its ends.
const MAX_STEPS: usize = 6;

impl Walk<'_, '_> {
    /// As in `'world.list->next->name'`, where `member` is `.name`.
    pub fn path_to(&self, block: usize, member: &str) -> String {
        let parent = |&block: &usize| {
            Some(self.inventory.blocks[block].parent)
                .filter(|&it| it != Block::NO_PARENT)
                .map(|it| it as usize)
        };
        let mut chain: Vec<_> = std::iter::successors(Some(block), parent).collect();
        chain.reverse();
        let mut path = String::new();
        for (step, &block) in chain.iter().enumerate() {
            let left = chain.len() - step;
            if step >= MAX_STEPS / 2 && left > MAX_STEPS / 2 {
                path += if step == MAX_STEPS / 2 { "->…" } else { "" };
                continue;
            }
            let own = chain
                .get(step + 1)
                .map_or_else(|| member.to_owned(), |&next| self.member_for(block, next));
            match own.strip_prefix('.') {
                Some(rest) if step > 0 => path += &format!("->{rest}"),
                None if step > 0 && own.is_empty() => path += "[0]",
                _ => path += &own,
            }
        }
        let root = self.inventory.shape(chain[0]);
        match root.home {
            Home::Variable(variable, _) => format!("'{}{path}'", name_of(self.situation, variable)),
            _ if path.is_empty() => root.describe(self.situation),
            _ => format!("'{path}' in {}", root.describe(self.situation)),
        }
    }

    /// The first pointer in `block` that leads to `target`.
    fn member_for(&self, block: usize, target: usize) -> String {
        use crate::reload::conversion::{Fate, Subject};
        let conversion = &self.inventory.shape(block).conversion;
        let found = conversion.for_each_probe((0, 0, Fate::Kept), &mut |from, _, _, subject| {
            let is_it = matches!(subject, Subject::Pointer(_))
                && self.inventory.find(self.inventory.read(block, from)) == Some(target);
            if is_it { Err(from) } else { Ok(()) }
        });
        found.err().map(|from| conversion.path_to(from)).unwrap_or_default()
    }
}

//! The record of what was inlined where, for backtraces and for reloads.

use hotc_ir::{Function, Position, SymbolId};

/// Inlined instructions get positions that count down from the top, and that this explains.
#[derive(Clone, Debug, Default)]
pub struct Record {
    places: Vec<Place>,
    /// In order, each function that has another's body in it, with that other. Intrinsics are left
    /// out.
    pub pairs: Vec<(SymbolId, SymbolId)>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    call: Position,
    callee: SymbolId,
    /// In the callee, where it may be that of inlined code again.
    position: Position,
}

impl Record {
    /// The calls that an instruction of `function` is in, each with its place in the source. The
    /// outermost comes first.
    pub fn frames(
        &self,
        function: SymbolId,
        position: Position,
    ) -> impl Iterator<Item = (SymbolId, Position)> {
        let inner = |&(_, position): &_| self.place(position).map(|it| (it.callee, it.position));
        std::iter::successors(Some((function, position)), inner).map(|(function, position)| {
            (function, self.place(position).map_or(position, |place| place.call))
        })
    }

    /// Where the instruction at `position` was written.
    pub fn innermost(&self, mut position: Position) -> Position {
        while let Some(place) = self.place(position) {
            position = place.position;
        }
        position
    }

    fn place(&self, position: Position) -> Option<&Place> {
        self.places.get(!position.0 as usize)
    }

    pub(crate) fn add_pair(&mut self, caller: &Function, callee: &Function) {
        let pair = (caller.symbol, callee.symbol);
        if self.pairs.last() != Some(&pair) {
            self.pairs.push(pair);
        }
    }

    /// The position for what stands at `position` in `callee`, inlined at `call`.
    pub(crate) fn add_place(
        &mut self,
        call: Position,
        callee: SymbolId,
        position: Position,
    ) -> Position {
        self.places.push(Place { call, callee, position });
        Position(!(self.places.len() as u32 - 1))
    }
}

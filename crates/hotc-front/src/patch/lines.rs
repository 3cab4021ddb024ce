//! Lets a body move to other lines without being compiled again.
//!
//! Nearly every `__LINE__` is a whole argument of a call, as in `assert`. There it need not be a
//! constant, so the code adds the body's entry in a table of shifts, which a patch rewrites.

use hotc_ir::{BinaryOp, SymbolKind};

use super::Revision;
use crate::attribute::Flags;
use crate::check::Checker;
use crate::objects::{Global, Image, State, Visibility};
use crate::preprocess::Event;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind};
use crate::types::TypeId;

const SHIFT_SIZE: u64 = size_of::<i32>() as u64;

impl Checker<'_> {
    /// Rewrites the calls in the body of the last site.
    pub fn make_lines_movable(&mut self) {
        let Some(site) = self.sites.last() else { return };
        // A macro's own tokens come after its arguments, wherever it puts them.
        self.function.lone_numbers.sort_unstable();
        let (body, events) = (site.open..site.close, &self.input.events);
        // The preprocessor is ahead, so the body's events are not quite the last.
        let first = events.iter().rposition(|it| it.0 < body.start).map_or(0, |at| at + 1);
        let own = || (first..events.len()).filter(|&index| body.contains(&events[index].0));
        let is_lone = |location| self.function.lone_numbers.binary_search(location).is_ok();
        let lines = own().filter(|&at| events[at].1 == Event::BareLine && is_lone(&events[at].0));
        let mut lines: Vec<_> = lines.collect();
        lines.sort_unstable_by_key(|&index| events[index].0);
        // After an `#include` or a `#line`, lines do not move with the body.
        if lines.is_empty()
            || self.input.sources.is_full()
            || own().any(|index| events[index].1 == Event::Effect)
        {
            return;
        }
        for slot in self.ordinary_arguments() {
            let argument = self.tree.expr_lists[slot];
            let (at, info) = (self.location_of(argument), self.info_of(argument));
            let found = lines.binary_search_by_key(&at, |&index| self.input.events[index].0);
            if let Ok(found) = found
                && let Some(line) = self.tree.constant(argument)
                && info.is_integer()
                && info.bits >= 32
            {
                self.input.events[lines[found]].1 = Event::MovableLine;
                let moved = self.moved_line(line, at);
                self.tree.expr_lists[slot] = self.convert(moved, self.type_of(argument));
            }
        }
    }

    pub fn define_line_shifts(&mut self) {
        if let Some(table) = self.objects.line_shifts {
            let size = SHIFT_SIZE * self.sites.len() as u64;
            self.objects.define_data(table, &Image::default(), size, &self.types);
        }
    }

    /// The places in the tree's lists of the arguments, but for those that may have to be constant.
    fn ordinary_arguments(&self) -> Vec<usize> {
        let calls = self.tree.exprs.iter().filter_map(|expr| {
            let ExprKind::Call { callee, arguments } = expr.kind else { return None };
            let is_intrinsic = self.tree.direct_callee(callee).is_some_and(|id| {
                let global = &self.objects.globals[id];
                global.instruction.is_some()
                    || global.shortcut.flatten().is_some()
                    || global.flags.has(Flags::ALWAYS_INLINE)
            });
            (!is_intrinsic).then(|| arguments.range())
        });
        calls.flatten().collect()
    }

    fn moved_line(&mut self, line: i128, at: Location) -> ExprId {
        let table = *self.objects.line_shifts.get_or_insert_with(|| {
            let table = Global::new(None, TypeId::INT, SymbolKind::Data, Visibility::Private, at);
            self.objects.globals.add(Global { state: State::Defined, ..table })
        });
        let base = self.node(ExprKind::Global(table), TypeId::INT, at);
        let offset = SHIFT_SIZE * (self.sites.len() as u64 - 1);
        let (line, shift) =
            (self.int(line, at), self.node(ExprKind::Member { base, offset }, TypeId::INT, at));
        self.node(ExprKind::Binary(BinaryOp::Add, line, shift), TypeId::INT, at)
    }
}

impl Revision {
    /// What the table of shifts holds from now on.
    pub fn line_shifts(&self) -> Vec<u8> {
        self.shifts.iter().flat_map(|shift| shift.to_le_bytes()).collect()
    }
}

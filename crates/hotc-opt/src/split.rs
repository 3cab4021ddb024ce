//! Moves small slots out of memory.
//!
//! A slot qualifies if it is only loaded, stored, copied and zeroed, at constant offsets, and the
//! scalars in it do not overlap. Each scalar, or *piece*, becomes a variable. If all the accesses
//! are in one block there is no need even for that: a load is the value that was last stored.

use hotc_ir::{Access, Address, Builder, Conversion, Function, Inst, InstId, Operand, OperandKind};
use hotc_ir::{Index, Param, Slot, Table, Type, VarInfo};

use crate::flow::{self, Flow};
use crate::fold;
use crate::layout::{Bytes, Layout, MAX_SIZE, is_reinterpretable};
use crate::rewrite::{self, Renaming, Rewriter, Values};

/// More pieces than this are better off in memory.
const MAX_PIECES: u32 = 8;
/// How far below a load its last use may be, for the uses to read the piece's variable directly.
const LOOKAHEAD: usize = 32;

#[derive(Default)]
pub struct Splitter {
    /// Present for the slots that may yet be split.
    uses: Table<Slot, Option<Uses>>,
    candidate_count: usize,
    /// The copies from one candidate to another, as destination and source.
    copies: Vec<[Place; 2]>,
    /// For each piece, its variable, or what was last stored in it.
    pieces: Vec<Operand>,
    last_uses: Table<InstId, InstId>,
    flow: Flow,
}

#[derive(Clone, Copy)]
struct Uses {
    layout: Layout,
    read: u64,
    written: u64,
    /// The bytes that are read above any write to them.
    read_early: u64,
    /// The bytes that are written before any jump or label follows the first access.
    initialized: u64,
    /// The first and last accesses.
    span: Option<(Point, Point)>,
    first_piece: usize,
}

/// An instruction, and how many labels and jumps are above it.
#[derive(Clone, Copy, Default)]
struct Point {
    inst: InstId,
    labels: u32,
    jumps: u32,
}

#[derive(Clone, Copy)]
struct Place {
    slot: Slot,
    bytes: Bytes,
}

impl Uses {
    const NONE: Self = Self {
        layout: Layout::EMPTY,
        read: 0,
        written: 0,
        read_early: 0,
        initialized: 0,
        span: None,
        first_piece: 0,
    };

    fn needs_vars(&self) -> bool {
        self.read_early & self.written != 0
            || self.span.is_some_and(|(first, last)| first.labels != last.labels)
    }
}

impl Splitter {
    pub fn split(&mut self, function: &mut Function, rewriter: &mut Rewriter) {
        if function.slots.is_empty()
            || function.calls_returns_twice
            || function.keeps_slots
            || !self.survey(function)
        {
            return;
        }
        self.settle_layouts();
        if self.candidate_count == 0 {
            return;
        }
        let mut flow = std::mem::take(&mut self.flow);
        flow.analyze(function);
        self.make_pieces(function, &flow);
        flow::find_last_uses(function, &mut self.last_uses);
        rewriter.rewrite(function, |out, old, values, id| {
            let replaced = out.is_reachable().then(|| self.replace(out, old, values, id)).flatten();
            replaced.unwrap_or_else(|| rewrite::copy(out, old, &flow, values, old.insts[id]))
        });
        self.flow = flow;
        for (slot, uses) in self.uses.entries() {
            if uses.is_some() {
                (function.slots[slot].size, function.slots[slot].align) = (0, 1);
            }
        }
    }

    /// Finds out how each slot is used, and stops as soon as none is left that could be split.
    fn survey(&mut self, function: &Function) -> bool {
        self.uses.clear();
        self.copies.clear();
        let is_small = |size| (1..=MAX_SIZE).contains(&size);
        self.uses
            .extend(function.slots.iter().map(|slot| is_small(slot.size).then_some(Uses::NONE)));
        self.candidate_count = self.uses.iter().flatten().count();
        for param in &function.params {
            if let Param::Aggregate(_, slot) = *param {
                self.give_up(slot);
            }
        }
        // Most slots exist because they are passed to a function, which this finds without a scan.
        function.arguments.iter().for_each(|argument| self.escape(function, argument.value));

        let mut point = Point::default();
        for (id, inst) in function.insts.entries() {
            if self.candidate_count == 0 {
                return false;
            }
            point.inst = id;
            self.survey_inst(function, inst, point);
            point.labels += u32::from(matches!(inst, Inst::Label(_)));
            point.jumps += u32::from(matches!(inst, Inst::Branch { .. } | Inst::Asm(_)));
        }
        true
    }

    #[inline]
    fn survey_inst(&mut self, function: &Function, inst: &Inst, point: Point) {
        match *inst {
            Inst::Address(address) if is_in_slot(address) => {}
            Inst::Load { ty, access: Access::Plain, address } if address.index.is_none() => {
                self.access(function, address, ty.size(), Some(ty), point, false);
            }
            Inst::Store { ty, access: Access::Plain, address, value }
                if address.index.is_none() =>
            {
                self.escape(function, value);
                self.access(function, address, ty.size(), Some(ty), point, true);
            }
            Inst::CopyMemory { to, to_offset, from, from_offset, size } => {
                let (to, from) =
                    (Address::offset(to, to_offset), Address::offset(from, from_offset));
                let from = self.access(function, from, size, None, point, false);
                let to = self.access(function, to, size, None, point, true);
                self.copies.extend(to.zip(from).map(<[Place; 2]>::from));
            }
            Inst::ZeroMemory { to, offset, size } => {
                self.access(function, Address::offset(to, offset), size, None, point, true);
            }
            _ => function.for_each_operand(inst, |operand| self.escape(function, operand)),
        }
    }

    #[inline]
    fn access(
        &mut self,
        function: &Function,
        address: Address,
        size: u32,
        ty: Option<Type>,
        point: Point,
        is_write: bool,
    ) -> Option<Place> {
        let (slot, offset) = self.locate(function, address)?;
        let uses = self.uses[slot].as_mut()?;
        let bytes = Bytes { offset: offset as u32, size };
        let is_inside = offset >= 0 && offset + i64::from(size) <= function.slots[slot].size.into();
        let layout = &mut uses.layout;
        if !(is_inside
            && size > 0
            && layout.cut(bytes)
            && ty.is_none_or(|ty| layout.add(bytes.offset, ty)))
        {
            self.give_up(slot);
            return None;
        }
        let first = uses.span.map_or(point, |(first, _)| first);
        uses.span = Some((first, point));
        if is_write {
            uses.written |= bytes.mask();
            if (first.labels, first.jumps) == (point.labels, point.jumps) {
                uses.initialized |= bytes.mask();
            }
        } else {
            uses.read |= bytes.mask();
            uses.read_early |= bytes.mask() & !uses.written;
        }
        Some(Place { slot, bytes })
    }

    /// The candidate that the base of `address` points into, and the whole offset from its start.
    #[inline]
    fn locate(&self, function: &Function, address: Address) -> Option<(Slot, i64)> {
        let inner = match address.base.kind() {
            OperandKind::Value(value) => match function.insts[value] {
                Inst::Address(inner) if inner.index.is_none() => inner,
                _ => return None,
            },
            _ => Address::at(address.base),
        };
        let OperandKind::Slot(slot) = inner.base.kind() else { return None };
        self.uses[slot].as_ref()?;
        Some((slot, i64::from(inner.offset) + i64::from(address.offset)))
    }

    #[inline]
    fn escape(&mut self, function: &Function, operand: Operand) {
        if let Some((slot, _)) = self.locate(function, Address::at(operand)) {
            self.give_up(slot);
        }
    }

    fn give_up(&mut self, slot: Slot) {
        self.candidate_count -= usize::from(self.uses[slot].take().is_some());
    }

    /// Gives pieces to the bytes that are only copied, and makes both ends of each copy agree.
    fn settle_layouts(&mut self) {
        let count = self.copies.len();
        for index in (0..count).chain((0..count).rev()) {
            let [to, from] = self.copies[index];
            self.share_pieces(from, to);
            self.share_pieces(to, from);
        }
        for slot in (0..self.uses.len() as u32).map(Slot) {
            let Some(uses) = &mut self.uses[slot] else { continue };
            // Wide moves copy better than pieces do, so the slot must hold some scalar.
            let has_scalars = uses.layout.count() > 0;
            uses.layout.fill(uses.read & uses.written);
            if !has_scalars || uses.layout.count() > MAX_PIECES {
                self.give_up(slot);
            }
        }
        for index in 0..count {
            let [to, from] = self.copies[index];
            let (Some(target), Some(source)) = (&self.uses[to.slot], &self.uses[from.slot]) else {
                continue;
            };
            let agrees = target.layout.pieces(to.bytes.mask()).all(|(offset, ty)| {
                let offset = offset - to.bytes.offset + from.bytes.offset;
                match source.layout.type_at(offset) {
                    Some(other) => is_reinterpretable(other, ty),
                    None => source.layout.covered & Bytes::of(offset, ty).mask() == 0,
                }
            });
            if !agrees {
                self.give_up(to.slot);
            }
        }
    }

    fn share_pieces(&mut self, from: Place, to: Place) {
        let source = self.uses[from.slot].as_ref().map(|uses| uses.layout);
        if let (Some(source), Some(target)) = (source, &mut self.uses[to.slot]) {
            for (offset, ty) in source.pieces(from.bytes.mask()) {
                target.layout.add(offset - from.bytes.offset + to.bytes.offset, ty);
            }
        }
    }

    fn make_pieces(&mut self, function: &mut Function, flow: &Flow) {
        self.pieces.clear();
        for uses in self.uses.iter_mut().flatten() {
            let Some((first, last)) = uses.span else { continue };
            uses.first_piece = self.pieces.len();
            if !uses.needs_vars() {
                self.pieces.extend(uses.layout.pieces(u64::MAX).map(|_| Operand::ZERO));
                continue;
            }
            // A piece starts afresh on each turn of a loop only if it is always written first.
            let is_entered_at_top = flow.is_only_entry(first.inst, last.inst);
            let fresh = if is_entered_at_top { uses.initialized & !uses.read_early } else { 0 };
            for (offset, ty) in uses.layout.pieces(u64::MAX) {
                let is_carried = Bytes::of(offset, ty).mask() & !fresh != 0;
                let scope_start = flow.loop_start(first.inst).filter(|_| is_carried);
                let scope_start = scope_start.unwrap_or(first.inst);
                let var = function.vars.add(VarInfo { ty: ty.widened(), scope_start });
                self.pieces.push(Operand::var(var));
            }
        }
    }

    #[inline]
    fn replace(
        &mut self,
        out: &mut Builder,
        old: &Function,
        values: &Values,
        id: InstId,
    ) -> Option<Operand> {
        let place = |address, size| self.place(old, address, size);
        match old.insts[id] {
            Inst::Address(address) => _ = place(address, 0)?,
            Inst::Load { ty, address, .. } => {
                let place = place(address, ty.size())?;
                let value = self.read(out, place.slot, place.bytes.offset, ty);
                if !ty.is_narrow() && self.is_stable(old, id, place) {
                    return Some(value);
                }
                return Some(extend(out, ty, value));
            }
            Inst::Store { ty, address, value, .. } => {
                let Place { slot, bytes } = place(address, ty.size())?;
                self.write(out, slot, bytes.offset, ty, values.operand(value));
            }
            Inst::ZeroMemory { to, offset, size } => {
                let Place { slot, bytes } = place(Address::offset(to, offset), size)?;
                let Uses { layout, read, .. } = *self.uses_of(slot);
                for (offset, ty) in layout.pieces(bytes.mask() & read) {
                    self.write(out, slot, offset, ty, Operand::ZERO);
                }
            }
            Inst::CopyMemory { to, to_offset, from, from_offset, size } => {
                let ends = [Address::offset(to, to_offset), Address::offset(from, from_offset)];
                let places = ends.map(|address| place(address, size));
                let ends = ends.map(|end| Address { base: values.operand(end.base), ..end });
                self.copy(out, places, ends)?;
            }
            _ => return None,
        }
        Some(Operand::NONE)
    }

    /// Whether `place` is sure to hold what `load` reads from it until that is last used.
    fn is_stable(&self, function: &Function, load: InstId, place: Place) -> bool {
        let leaves_alone = |inst: &Inst| {
            let (address, size) = match *inst {
                Inst::Label(_) => return false,
                Inst::Store { ty, address, .. } => (address, ty.size()),
                Inst::CopyMemory { to, to_offset: offset, size, .. }
                | Inst::ZeroMemory { to, offset, size } => (Address::offset(to, offset), size),
                _ => return true,
            };
            self.place(function, address, size).is_none_or(|written| {
                written.slot != place.slot || written.bytes.mask() & place.bytes.mask() == 0
            })
        };
        // A copy goes piece by piece, so it reads its operands again after it has written.
        let last = self.last_uses[load];
        let end =
            last.index() + usize::from(matches!(function.insts[last], Inst::CopyMemory { .. }));
        let between = &function.insts.as_slice()[load.index()..end];
        between.len() <= LOOKAHEAD && between.iter().all(leaves_alone)
    }

    /// The part of a split slot that an access touches.
    #[inline]
    fn place(&self, function: &Function, address: Address, size: u32) -> Option<Place> {
        let (slot, offset) = self.locate(function, address)?;
        Some(Place { slot, bytes: Bytes { offset: offset as u32, size } })
    }

    /// Copies piece by piece, if the destination or the source is split.
    fn copy(
        &mut self,
        out: &mut Builder,
        places: [Option<Place>; 2],
        ends: [Address; 2],
    ) -> Option<()> {
        let [to, from] = places;
        let guide = to.or(from)?;
        let Uses { layout, read, .. } = *self.uses_of(guide.slot);
        for (offset, ty) in layout.pieces(guide.bytes.mask() & read) {
            let distance = offset - guide.bytes.offset;
            let value = match from {
                Some(from) => self.read(out, from.slot, from.bytes.offset + distance, ty),
                None => {
                    let address = advance(out, ends[1], distance);
                    out.load(ty, address)
                }
            };
            match to {
                Some(to) => self.write(out, to.slot, offset, ty, value),
                None => {
                    let address = advance(out, ends[0], distance);
                    out.store(ty, address, value);
                }
            }
        }
        Some(())
    }

    fn uses_of(&self, slot: Slot) -> &Uses {
        self.uses[slot].as_ref().expect("only split slots are located")
    }

    /// The piece as a `ty`, with any upper bits if that is narrow. It may be a variable.
    fn read(&self, out: &mut Builder, slot: Slot, offset: u32, ty: Type) -> Operand {
        let Uses { layout, first_piece, .. } = self.uses_of(slot);
        layout.type_at(offset).map_or(Operand::ZERO, |held| {
            reinterpret(out, held, ty, self.pieces[first_piece + layout.index_of(offset)])
        })
    }

    fn write(&mut self, out: &mut Builder, slot: Slot, offset: u32, ty: Type, value: Operand) {
        let Uses { layout, first_piece, read, .. } = self.uses_of(slot);
        let Some(held) = layout.type_at(offset).filter(|_| read >> offset & 1 != 0) else { return };
        let piece = first_piece + layout.index_of(offset);
        let value = reinterpret(out, ty, held, value);
        match self.pieces[piece].kind() {
            OperandKind::Var(var) => out.set(var, value),
            _ => self.pieces[piece] = fold::snapshot(out, held.widened(), value),
        }
    }
}

fn is_in_slot(address: Address) -> bool {
    address.index.is_none() && matches!(address.base.kind(), OperandKind::Slot(_))
}

fn advance(out: &mut Builder, address: Address, distance: u32) -> Address {
    match address.offset.checked_add_unsigned(distance) {
        Some(offset) => Address { offset, ..address },
        None => Address::offset(out.address(address), distance as i32),
    }
}

fn reinterpret(out: &mut Builder, from: Type, to: Type, value: Operand) -> Operand {
    if from.is_float() == to.is_float() || value == Operand::ZERO {
        return value;
    }
    fold::push(out, Inst::Convert { conversion: Conversion::Bits, from, to, value })
}

/// What a load of a `ty` gives, if its bits are the low ones of `value`.
fn extend(out: &mut Builder, ty: Type, value: Operand) -> Operand {
    let conversion = match ty {
        Type::I8 | Type::I16 => Conversion::SignExtend,
        Type::U8 | Type::U16 => Conversion::ZeroExtend,
        _ => return fold::snapshot(out, ty, value),
    };
    fold::push(out, Inst::Convert { conversion, from: ty, to: Type::I32, value })
}

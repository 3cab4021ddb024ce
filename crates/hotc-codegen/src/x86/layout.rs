//! Holds a function's code while it is generated, and lays it out at the end.
//!
//! Jumps, padding and epilogues take no room at first: each is a [`Piece`] noted between the
//! bytes. [`Assembler::finish`] shortens and redirects the jumps, and copies everything to its
//! final place, with the prologue in front and the constants behind.

use std::ops::Range;

use hotc_ir::{Function, Label, Position};

use super::encoder::{Cc, Mem};
use crate::{Code, FunctionCode, LabelCode, Relocation};

const FUNCTION_ALIGN: usize = super::frame_table::GRANULE;
const LOOP_ALIGN: u32 = 16;
/// A loop that needs more padding than this is left where it is.
const MAX_PADDING: u32 = 10;
const POOL_ALIGN: usize = 16;
/// How far back a constant looks for its like, in bytes.
const POOL_WINDOW: usize = 256;
/// How many jumps in a row one jump may skip. It bounds the work on a cycle of jumps.
const MAX_SKIPPED_JUMPS: usize = 4;
const INT3: u8 = 0xcc;

#[derive(Default)]
pub struct Assembler {
    /// Whether float and vector instructions take VEX prefixes.
    pub uses_vex: bool,
    /// With offsets that count the bytes so far.
    pub relocations: Vec<Relocation>,
    /// The end of the last field that is relative to the instruction pointer.
    pub(super) relative_end: u32,
    /// The first `len` are code, and the rest is room.
    bytes: Vec<u8>,
    len: usize,
    pieces: Vec<Piece>,
    labels: Vec<Mark>,
    last_label: Mark,
    positions: Vec<(u32, Position)>,
    pool: Vec<u8>,
    /// Each field that refers to the pool, and the offset to put in it, from the field's end.
    pool_fields: Vec<(Mark, i32)>,
    /// Each field that refers to a label, and what to add to the distance from the field.
    label_fields: Vec<(Mark, Label, i32)>,
    /// Each entry of a jump table: where it is in the pool, where its table is, and its label.
    table_entries: Vec<(u32, u32, Label)>,
    /// By piece, and once more for the end: the total size of the pieces before.
    growth: Vec<u32>,
}

/// A place in the code: how many bytes and pieces come before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Mark {
    bytes: u32,
    pieces: u32,
}

#[derive(Clone, Copy)]
struct Piece {
    /// How many bytes come before it.
    at: u32,
    kind: PieceKind,
    size: u8,
    cc: Cc,
    target: Label,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PieceKind {
    Jump,
    JumpIf,
    Padding,
    Epilogue,
    Removed,
    /// Padding up to a multiple of two to the power `cc`, however much that takes.
    #[cfg_attr(not(feature = "assembly"), expect(dead_code))]
    Alignment,
}

impl Assembler {
    /// Forgets the last function, and starts one in which the IR has `label_count` labels.
    pub fn start(&mut self, label_count: u32) {
        self.relocations.clear();
        self.relative_end = u32::MAX;
        self.len = 0;
        self.pieces.clear();
        self.labels.clear();
        self.labels.resize(label_count as usize, Mark::default());
        self.last_label = Mark::default();
        self.positions.clear();
        self.pool.clear();
        self.pool_fields.clear();
        self.label_fields.clear();
        self.table_entries.clear();
    }

    /// How many bytes there are so far.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.len as u32
    }

    /// Appends the low `len` bytes of `bits`.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, len: usize) {
        self.room()[..8].copy_from_slice(&bits.to_le_bytes());
        self.len += len;
    }

    /// Appends the low `len` bytes of `bits`, and then the low `tail_len` of `tail`.
    #[inline(always)]
    pub(super) fn put_two(&mut self, bits: u64, len: usize, tail: i32, tail_len: usize) {
        let room = self.room();
        room[..8].copy_from_slice(&bits.to_le_bytes());
        room[len.min(8)..][..4].copy_from_slice(&tail.to_le_bytes());
        self.len += len + tail_len;
    }

    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.room()[..chunk.len()].copy_from_slice(chunk);
            self.len += chunk.len();
        }
    }

    /// The bytes after the code, which may be overwritten with more than is then kept.
    #[inline(always)]
    fn room(&mut self) -> &mut [u8; 16] {
        if self.bytes.len() < self.len + 16 {
            self.grow();
        }
        self.bytes[self.len..].first_chunk_mut().expect("the buffer has just grown")
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.len + 1024, 0);
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark { bytes: self.offset(), pieces: self.pieces.len() as u32 }
    }

    /// Notes where in the source the following bytes come from.
    #[inline]
    pub fn set_position(&mut self, position: Position) {
        let offset = self.offset();
        match self.positions.last_mut() {
            Some(last) if last.0 == offset => last.1 = position,
            _ => self.positions.push((offset, position)),
        }
    }

    /// A label that the IR does not have.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(Mark::default());
        Label(self.labels.len() as u32 - 1)
    }

    /// Places a label here.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        let here = self.mark();
        if self.pieces.last().is_some_and(|last| last.at == here.bytes) {
            self.simplify_jumps_before(label);
        }
        self.labels[label.0 as usize] = here;
        self.last_label = here;
    }

    fn simplify_jumps_before(&mut self, label: Label) {
        use PieceKind::{Jump, JumpIf, Removed};
        let at = self.offset();
        let is_last_entered = self.last_label.pieces as usize + 1 >= self.pieces.len();
        match self.pieces.as_mut_slice() {
            [.., last] if matches!(last.kind, Jump | JumpIf) && last.target == label => {
                last.kind = Removed
            }
            [.., over, last]
                if (over.kind, over.at, over.target, last.kind) == (JumpIf, at, label, Jump)
                    && !is_last_entered =>
            {
                (over.cc, over.target, last.kind) = (over.cc.negated(), last.target, Removed)
            }
            _ => {}
        }
    }

    #[inline]
    pub fn jump(&mut self, target: Label) {
        self.add_piece(PieceKind::Jump, Cc(0), target);
    }

    #[inline]
    pub fn jump_if(&mut self, cc: Cc, target: Label) {
        self.add_piece(PieceKind::JumpIf, cc, target);
    }

    /// Aligns what follows, if that takes little padding.
    pub fn align_loop(&mut self) {
        self.add_piece(PieceKind::Padding, Cc(0), Label(0));
    }

    /// Puts what follows at a multiple of two to a power, up to [`Code::ALIGN`].
    #[cfg(feature = "assembly")]
    pub fn align_exactly(&mut self, power: u8) {
        self.add_piece(PieceKind::Alignment, Cc(power), Label(0));
    }

    /// Notes that four bytes, `ahead` bytes into those appended next, refer to a label.
    #[cfg(feature = "assembly")]
    pub fn label_field(&mut self, ahead: u32, label: Label, addend: i32) {
        let field = Mark { bytes: self.offset() + ahead, ..self.mark() };
        self.label_fields.push((field, label, addend));
    }

    /// Leaves room for the epilogue that [`Self::finish`] is given.
    pub fn epilogue(&mut self) {
        self.add_piece(PieceKind::Epilogue, Cc(0), Label(0));
    }

    #[inline]
    fn add_piece(&mut self, kind: PieceKind, cc: Cc, target: Label) {
        self.pieces.push(Piece { at: self.offset(), kind, size: 0, cc, target });
    }

    /// Read-only memory that holds `bytes`. Their number is a power of two, and up to 16 it is
    /// also their alignment.
    pub fn constant(&mut self, bytes: &[u8]) -> Mem {
        let size = bytes.len();
        // The entries of jump tables are filled in later, so nothing matches them.
        let tables_end = self.table_entries.last().map_or(0, |entry| entry.0 as usize + 4);
        let window = self.pool.len().saturating_sub(POOL_WINDOW).max(tables_end);
        let mut offsets = (window.next_multiple_of(size)..self.pool.len()).step_by(size);
        let found = offsets.find(|&offset| self.pool[offset..].starts_with(bytes));
        let offset = found.unwrap_or_else(|| {
            let offset = self.pool.len().next_multiple_of(size);
            self.pool.resize(offset, 0);
            self.pool.extend_from_slice(bytes);
            offset
        });
        Mem::pool(offset as i32)
    }

    /// A table of 32-bit distances, from its own start to each label.
    pub fn jump_table(&mut self, labels: impl Iterator<Item = Label>) -> Mem {
        let table = self.pool.len().next_multiple_of(4) as u32;
        let before = self.table_entries.len();
        let entries = labels.zip((table..).step_by(4)).map(|(label, entry)| (entry, table, label));
        self.table_entries.extend(entries);
        self.pool.resize(table as usize + 4 * (self.table_entries.len() - before), 0);
        Mem::pool(table as i32)
    }

    /// The four bytes that end an instruction which refers to the pool.
    pub(super) fn pool_field(&mut self, offset: i32) {
        self.pool_fields.push((self.mark(), offset));
        self.put(0, 4);
        self.relative_end = self.offset();
    }

    /// Accounts for `size` more bytes between the last relative field and its instruction's end.
    #[cold]
    pub(super) fn lengthen_relative_instruction(&mut self, size: i32) {
        let field = self.relative_end - 4;
        match (self.relocations.last_mut(), self.pool_fields.last_mut()) {
            (Some(relocation), _) if relocation.offset == field => relocation.addend -= size,
            (_, Some((_, offset))) => *offset -= size,
            _ => {}
        }
    }

    /// Appends the function to `code`. The last of the bytes are not part of its body: they are
    /// its `prologue` and its `epilogue`, which hold no piece and no relative field. Returns false
    /// if the code would grow too large for 32-bit distances.
    #[must_use]
    pub fn finish(
        &mut self,
        function: &Function,
        prologue: Range<u32>,
        epilogue: Range<u32>,
        code: &mut Code,
    ) -> bool {
        let start = code.bytes.len().next_multiple_of(FUNCTION_ALIGN.max(function.align as usize));
        let most =
            start + self.len + self.pieces.len() * Code::ALIGN + self.pool.len() + POOL_ALIGN;
        if most > i32::MAX as usize {
            return false;
        }
        let body = (start + prologue.len()) as u32;
        self.size_pieces(body, epilogue.len() as u8);
        let end =
            self.place(body, Mark { bytes: prologue.start, pieces: self.pieces.len() as u32 });
        let pool = if self.pool.is_empty() { end } else { end.next_multiple_of(POOL_ALIGN as u32) };

        // Short runs are copied sixteen bytes at a time, so both buffers have that much to spare.
        self.room();
        code.bytes.resize(pool as usize + 16, INT3);
        self.copy_run(&mut code.bytes, start as u32, prologue.clone());
        self.copy_body(&mut code.bytes, body, prologue.start, epilogue);
        code.bytes.truncate(end as usize);
        code.bytes.resize(pool as usize, INT3);
        code.bytes.extend_from_slice(&self.pool);

        let mut write = |field: u32, distance: u32| {
            code.bytes[field as usize..][..4].copy_from_slice(&distance.to_le_bytes())
        };
        for &(mark, offset) in &self.pool_fields {
            let field = self.place(body, mark);
            write(field, pool.wrapping_add_signed(offset).wrapping_sub(field + 4));
        }
        for &(mark, label, addend) in &self.label_fields {
            let field = self.place(body, mark);
            write(
                field,
                self.place_of(body, label).wrapping_add_signed(addend).wrapping_sub(field),
            );
        }
        for &(entry, table, label) in &self.table_entries {
            write(pool + entry, self.place_of(body, label).wrapping_sub(pool + table));
        }
        self.list(function, start as u32..end, body, code);
        true
    }

    /// Adds the function, its labels, its relocations and its positions to the code's lists.
    fn list(&self, function: &Function, range: Range<u32>, body: u32, code: &mut Code) {
        let (symbol, offset, size) = (function.symbol, range.start, range.len() as u32);
        code.functions.push(FunctionCode { symbol, offset, size, align: function.align });
        for &(label, symbol) in &function.label_symbols {
            code.labels.push(LabelCode { symbol, offset: self.place_of(body, label) });
        }
        let mut place = self.placer(body);
        let relocations = self.relocations.iter();
        code.relocations
            .extend(relocations.map(|it| Relocation { offset: place(it.offset), ..*it }));
        let mut place = self.placer(body);
        let first = code.positions.len();
        code.positions.extend(self.positions.iter().map(|&(at, position)| (place(at), position)));
        if let Some(first) = code.positions.get_mut(first) {
            first.0 = offset;
        }
    }

    /// Maps rising offsets of bytes to their final places.
    fn placer(&self, body: u32) -> impl FnMut(u32) -> u32 {
        let mut pieces = 0;
        move |bytes| {
            while self.pieces.get(pieces).is_some_and(|piece| piece.at <= bytes) {
                pieces += 1;
            }
            self.place(body, Mark { bytes, pieces: pieces as u32 })
        }
    }

    #[inline]
    fn place(&self, body: u32, mark: Mark) -> u32 {
        body + mark.bytes + self.growth[mark.pieces as usize]
    }

    #[inline]
    fn place_of(&self, body: u32, label: Label) -> u32 {
        self.place(body, self.labels[label.0 as usize])
    }

    /// Gives each piece its greatest size, and then shortens the jumps that reach even so.
    fn size_pieces(&mut self, body: u32, epilogue_size: u8) {
        self.growth.clear();
        let mut growth = 0;
        for index in 0..self.pieces.len() {
            self.growth.push(growth);
            if matches!(self.pieces[index].kind, PieceKind::Jump | PieceKind::JumpIf) {
                self.skip_jumps(index);
            }
            let piece = &mut self.pieces[index];
            piece.size =
                [5, 6, MAX_PADDING as u8, epilogue_size, 0, Code::ALIGN as u8][piece.kind as usize];
            growth += u32::from(piece.size);
        }
        self.growth.push(growth);

        // Entries of `growth` up to `index` are final, and the later ones are still the greatest.
        let mut growth = 0;
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            let greatest = std::mem::replace(&mut self.growth[index], growth);
            match piece.kind {
                PieceKind::Jump | PieceKind::JumpIf => {
                    let target = self.labels[piece.target.0 as usize];
                    let to = target.bytes + self.growth[target.pieces as usize];
                    let is_short = if target.pieces as usize > index {
                        to - (piece.at + greatest + u32::from(piece.size)) <= 127
                    } else {
                        piece.at + growth + 2 - to <= 128
                    };
                    piece.size = if is_short { 2 } else { piece.size };
                }
                PieceKind::Padding => {
                    let padding = (body + piece.at + growth).wrapping_neg() % LOOP_ALIGN;
                    piece.size = if padding <= MAX_PADDING { padding as u8 } else { 0 };
                }
                PieceKind::Alignment => {
                    piece.size =
                        ((body + piece.at + growth).wrapping_neg() % (1 << piece.cc.0)) as u8;
                }
                PieceKind::Epilogue | PieceKind::Removed => {}
            }
            growth += u32::from(piece.size);
        }
        self.growth[self.pieces.len()] = growth;
    }

    /// Sends a jump that lands on another jump straight to where that one goes.
    #[inline]
    fn skip_jumps(&mut self, index: usize) {
        for _ in 0..MAX_SKIPPED_JUMPS {
            let piece = self.pieces[index];
            let mark = self.labels[piece.target.0 as usize];
            match self.pieces.get(mark.pieces as usize) {
                Some(next) if next.at == mark.bytes => match (piece.kind, next.kind) {
                    (_, PieceKind::Jump) => self.pieces[index].target = next.target,
                    (PieceKind::Jump, PieceKind::Epilogue) => {
                        return self.pieces[index].kind = PieceKind::Epilogue;
                    }
                    _ => return,
                },
                _ => return,
            }
        }
    }

    fn copy_body(&self, output: &mut [u8], body: u32, len: u32, epilogue: Range<u32>) {
        let (mut from, mut to) = (0, body);
        for piece in &self.pieces {
            self.copy_run(output, to, from..piece.at);
            to += piece.at - from;
            from = piece.at;
            let end = to + u32::from(piece.size);
            let room = &mut output[to as usize..][..16];
            match piece.kind {
                PieceKind::Jump | PieceKind::JumpIf => {
                    let distance = u64::from(self.place_of(body, piece.target).wrapping_sub(end));
                    let cc = u64::from(piece.cc.0);
                    let bits = match (piece.kind, piece.size) {
                        (PieceKind::Jump, 2) => 0xeb | distance << 8,
                        (PieceKind::Jump, _) => 0xe9 | distance << 8,
                        (_, 2) => 0x70 | cc | distance << 8,
                        _ => 0x0f | (0x80 | cc) << 8 | distance << 16,
                    };
                    room[..8].copy_from_slice(&bits.to_le_bytes());
                }
                PieceKind::Padding | PieceKind::Alignment => {
                    write_nops(&mut output[to as usize..end as usize])
                }
                PieceKind::Epilogue => self.copy_run(output, to, epilogue.clone()),
                PieceKind::Removed => {}
            }
            to = end;
        }
        self.copy_run(output, to, from..len);
    }

    /// Copies a run of bytes, and overwrites up to sixteen more.
    #[inline]
    fn copy_run(&self, output: &mut [u8], to: u32, run: Range<u32>) {
        let (output, input) = (&mut output[to as usize..], &self.bytes[run.start as usize..]);
        if run.len() <= 16 {
            output[..16].copy_from_slice(&input[..16]);
        } else {
            output[..run.len()].copy_from_slice(&input[..run.len()]);
        }
    }
}

/// Fills `room` with instructions that do nothing.
pub fn write_nops(room: &mut [u8]) {
    room.chunks_mut(MAX_PADDING as usize).for_each(write_nop);
}

/// Fills up to ten bytes with one instruction that does nothing.
fn write_nop(room: &mut [u8]) {
    let nop: &[u8] = match room.len() {
        0 => &[],
        1 | 2 => &[0x90],
        3 => &[0x0f, 0x1f, 0x00],
        4 => &[0x0f, 0x1f, 0x40, 0],
        5 | 6 => &[0x0f, 0x1f, 0x44, 0, 0],
        7 => &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        _ => &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    };
    let (prefixes, rest) = room.split_at_mut(room.len() - nop.len());
    prefixes.fill(0x66);
    rest.copy_from_slice(nop);
}

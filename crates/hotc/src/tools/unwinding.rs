//! Keeps the map behind a program's one [unwind table](frame_table).

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Release};

use hotc_codegen::Code;
use hotc_codegen::frame_table::{self, GRANULE};

use crate::live::Live;
use crate::os::{UnwindTable, address_of};

pub struct Unwinding {
    /// It comes first, so that it is withdrawn before what it refers to is freed.
    pub table: UnwindTable,
    _bytes: Vec<u8>,
    pub map: Map,
}

#[derive(Default)]
pub struct Map {
    code_end: usize,
    pointer: Box<AtomicUsize>,
    shapes: Vec<u8>,
    /// Another thread may be unwinding with one of these.
    outgrown: Vec<Vec<u8>>,
}

impl Unwinding {
    /// Describes the code that the program has so far, which starts at `lowest`.
    pub fn new(live: &Live, lowest: usize) -> Self {
        let mut map = Map { code_end: live.door.code().end, ..Map::default() };
        map.cover(lowest);
        live.read().units().for_each(|unit| map.describe(&unit.object.code, unit.base));
        let _bytes = frame_table::table(live.door.code(), address_of(map.pointer.as_ptr()));
        // SAFETY: the table is valid, and is dropped before its bytes.
        let table = unsafe { UnwindTable::register(address_of(_bytes.as_ptr()), false) };
        Self { table, _bytes, map }
    }
}

impl Map {
    /// Makes the map reach down to `lowest`, below which there is no code.
    pub fn cover(&mut self, lowest: usize) {
        let needed = (self.code_end - lowest) / GRANULE;
        if needed > self.shapes.len() {
            let mut shapes = vec![0; needed.max(2 * self.shapes.len())];
            shapes[..self.shapes.len()].copy_from_slice(&self.shapes);
            self.pointer.store(address_of(shapes.as_mut_ptr()), Release);
            self.outgrown.push(std::mem::replace(&mut self.shapes, shapes));
        }
    }

    pub fn describe(&mut self, code: &Code, base: usize) {
        for function in &code.functions {
            let (offset, size) = (function.offset as usize, function.size as usize);
            let part = self.part(base + offset..base + offset + size);
            frame_table::describe(&code.bytes[offset..][..size], part);
        }
    }

    pub fn forget(&mut self, code: Range<usize>) {
        self.part(code).fill(0);
    }

    fn part(&mut self, code: Range<usize>) -> &mut [u8] {
        let index = |address| (self.code_end - address) / GRANULE;
        &mut self.shapes[index(code.end)..index(code.start)]
    }
}

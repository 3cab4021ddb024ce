//! The directives that make sense in the middle of code: data, alignment and repetition.

use super::expression::Value;
use super::{Assembler, Result, Scanner, Usage};
use crate::Code;
use crate::x86::layout::write_nops;

impl<'a> Assembler<'a> {
    pub(super) fn directive(&mut self, name: &str, input: &mut Scanner<'a>) -> Result<()> {
        match &*name.to_ascii_lowercase() {
            ".byte" => self.data(1, input),
            ".word" | ".short" | ".value" | ".2byte" => self.data(2, input),
            ".long" | ".int" | ".4byte" => self.data(4, input),
            ".quad" | ".8byte" => self.data(8, input),
            ".align" | ".balign" => {
                let boundary = self.constant(input)?;
                self.align(boundary.max(1), input)
            }
            ".p2align" => {
                let power = self.constant(input)?;
                self.align(1 << power.clamp(0, 32), input)
            }
            _ => Err(format!("the directive `{name}` is not supported")),
        }
    }

    fn data(&mut self, size: usize, input: &mut Scanner<'a>) -> Result<()> {
        let mut has_more = !input.is_at_end();
        while has_more {
            let (value, offset) = (self.expression(input)?, self.out.bytes.len());
            // The room is taken first, so that labels stay put even if this pass fails.
            self.out.bytes.resize(offset + size, 0);
            if let (4, Value { outside: Some(name), places: -1, number }) = (size, value) {
                self.refer(offset, name, Usage::Direct, number.wrapping_add(offset as i64))?;
            } else {
                let number = value.constant()?;
                if size < 8 && !matches!(number >> (size * 8), 0 | -1) {
                    return Err(format!("{number} does not fit in {size} bytes"));
                }
                self.out.bytes[offset..].copy_from_slice(&number.to_le_bytes()[..size]);
            }
            has_more = input.eat(",");
        }
        Ok(())
    }

    /// The boundary may be followed by a byte to fill with, and by the most that may be skipped.
    fn align(&mut self, boundary: i64, input: &mut Scanner<'a>) -> Result<()> {
        if boundary.count_ones() != 1 || boundary > Code::ALIGN as i64 {
            return Err(format!("the alignment must be a power of two up to {}", Code::ALIGN));
        }
        self.out.align_power = self.out.align_power.max(boundary.ilog2() as u8);
        let has_fill = input.eat(",") && !input.starts_with(",");
        let fill = has_fill.then(|| self.constant(input)).transpose()?;
        let most = if input.eat(",") { self.constant(input)? } else { 0 };
        let gap = self.here().wrapping_neg() % boundary as usize;
        if most > 0 && gap as i64 > most {
            return Ok(());
        }
        let start = self.here();
        self.out.bytes.resize(start + gap, fill.unwrap_or(0) as u8);
        if fill.is_none() {
            write_nops(&mut self.out.bytes[start..]);
        }
        Ok(())
    }
}

/// The open `.rept` blocks: for each, its first line and how many more times it runs.
#[derive(Default)]
pub struct Repeats(Vec<(usize, i64)>);

impl Repeats {
    /// Whether the current line is in a block that runs no times.
    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|&(_, count)| count <= 0)
    }

    pub fn open(&mut self, first_line: usize, count: impl FnOnce() -> Result<i64>) -> Result<()> {
        let count = if self.is_skipping() { 0 } else { count()? };
        self.0.push((first_line, count));
        Ok(())
    }

    /// Goes back, by changing `next_line`, if the innermost block is to run again.
    pub fn close(&mut self, next_line: &mut usize) -> Result<()> {
        let (first_line, count) = self.0.pop().ok_or("there is no `.rept` to end")?;
        if count > 1 {
            self.0.push((first_line, count - 1));
            *next_line = first_line;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err("a `.rept` has no `.endr`".into()) }
    }
}

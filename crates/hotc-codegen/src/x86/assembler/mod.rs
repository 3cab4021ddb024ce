//! An assembler for x86-64 in AT&T syntax, as GNU `as` reads it.
//!
//! It knows nothing of C or of the IR. It goes over the text again until every label stays where
//! it is, which takes one pass if nothing refers forward. An instruction never shrinks from one
//! pass to the next, so jumps end up as short as they can be.

mod directive;
mod encode;
mod expression;
mod forms;
mod operand;
mod scanner;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use expression::Value;
use scanner::Scanner;

pub use forms::condition_named;
pub use operand::register_named;

/// Limits on what `.rept` and long chains of jumps can make of a short text.
const MAX_STATEMENTS: usize = 1 << 20;
const MAX_PASSES: usize = 32;

#[derive(Debug, Default)]
pub struct Assembly {
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
    /// The bytes must be placed at a multiple of two to this power.
    pub align_power: u8,
}

/// A 32-bit distance to a name that the text does not define.
#[derive(Debug, PartialEq, Eq)]
pub struct Reference {
    /// Where the field is.
    pub offset: u32,
    pub name: String,
    pub usage: Usage,
    /// As in ELF: the field holds the address, plus this, less the field's own address.
    pub addend: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// The distance to the name itself.
    Direct,
    /// `call name`, which is encoded as a call through a pointer so that it can reach anywhere.
    Call,
    /// `lea name(%rip)` into a 64-bit register, with nothing added.
    Address,
}

type Result<T> = std::result::Result<T, String>;

pub fn assemble(text: &str) -> Result<Assembly> {
    let text = scanner::one_statement_a_line(text)?;
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut assembler = Assembler::default();
    for _ in 0..MAX_PASSES {
        assembler.pass(&lines)?;
        if !assembler.has_guessed || assembler.earlier.as_ref() == Some(&assembler.labels) {
            return assembler.error.map_or(Ok(assembler.out), Err);
        }
        assembler.earlier = Some(std::mem::take(&mut assembler.labels));
    }
    Err("the labels' addresses depend on each other too deeply".into())
}

/// A name, and for a numeric label how often it has been defined before.
type LabelKey<'a> = (&'a str, u32);

#[derive(Default)]
struct Assembler<'a> {
    out: Assembly,
    labels: HashMap<LabelKey<'a>, usize>,
    definition_counts: HashMap<&'a str, u32>,
    /// The labels of the previous pass.
    earlier: Option<HashMap<LabelKey<'a>, usize>>,
    /// This pass has used a name above its definition, or one that has none.
    has_guessed: bool,
    /// The length of each statement's instruction so far.
    lengths: Vec<u8>,
    statement: usize,
    /// The first error of this pass. It may come from a wrong guess, so the pass goes on.
    error: Option<String>,
}

impl<'a> Assembler<'a> {
    fn pass(&mut self, lines: &[&'a str]) -> Result<()> {
        self.out = Assembly::default();
        self.definition_counts.clear();
        (self.has_guessed, self.statement, self.error) = (false, 0, None);
        let mut repeats = directive::Repeats::default();
        let mut next = 0;
        while let Some(line) = lines.get(next) {
            next += 1;
            self.statement += 1;
            if self.statement > MAX_STATEMENTS {
                return Err(format!("there are more than {MAX_STATEMENTS} statements"));
            }
            if let Err(message) = self.line(&mut Scanner::new(line), &mut repeats, &mut next) {
                self.error.get_or_insert_with(|| format!("{message}, in `{}`", shortened(line)));
            }
        }
        self.error = self.error.take().or(repeats.finish().err());
        Ok(())
    }

    fn line(
        &mut self,
        input: &mut Scanner<'a>,
        repeats: &mut directive::Repeats,
        next: &mut usize,
    ) -> Result<()> {
        while let Some(name) = input.label() {
            if !repeats.is_skipping() {
                self.define(name)?;
            }
        }
        match input.word() {
            ".rept" => repeats.open(*next, || self.constant(input))?,
            ".endr" => repeats.close(next)?,
            _ if repeats.is_skipping() => {}
            "" => {}
            name if name.starts_with('.') => self.directive(name, input)?,
            name => self.instruction(name, input)?,
        }
        if repeats.is_skipping() { Ok(()) } else { input.expect_end() }
    }

    fn here(&self) -> usize {
        self.out.bytes.len()
    }

    fn define(&mut self, name: &'a str) -> Result<()> {
        let count = self.definition_counts.entry(name).or_default();
        if *count > 0 && !name.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(format!("the label `{name}` is defined twice"));
        }
        let key = (name, *count);
        *count += 1;
        self.labels.insert(key, self.here());
        Ok(())
    }

    /// The value of a name, or of a reference such as `1b` or `1f`.
    fn lookup(&mut self, word: &'a str) -> Result<Value<'a>> {
        let is_numeric = word.starts_with(|first: char| first.is_ascii_digit());
        let key = if is_numeric {
            let (name, direction) = word.split_at(word.len() - 1);
            let count = self.definition_counts.get(name).copied().unwrap_or(0);
            (name, count.wrapping_sub(u32::from(direction == "b")))
        } else {
            (word, 0)
        };
        if let Some(&place) = self.labels.get(&key) {
            return Ok(Value::place(place));
        }
        self.has_guessed = true;
        match self.earlier.as_ref().map(|labels| labels.get(&key)) {
            None => Ok(Value::place(self.here())),
            Some(Some(&place)) => Ok(Value::place(place)),
            Some(None) if is_numeric => Err(format!("there is no label for `{word}`")),
            Some(None) => Ok(Value::outside(word)),
        }
    }

    /// Notes that the field at `offset` is to hold `name + addend`, less the field's address.
    fn refer(&mut self, offset: usize, name: &str, usage: Usage, addend: i64) -> Result<()> {
        let addend =
            i32::try_from(addend).map_err(|_| format!("the offset from `{name}` is too large"))?;
        self.out.references.push(Reference {
            offset: offset as u32,
            name: name.into(),
            usage,
            addend,
        });
        Ok(())
    }
}

/// A line as an error message can show it.
fn shortened(line: &str) -> String {
    line.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

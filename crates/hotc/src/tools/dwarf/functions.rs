//! A function's lines, blocks and variables.

use gimli::Register;
use gimli::write::{AttributeValue as Value, Expression, Range, RangeList, UnitEntryId};
use hotc_codegen::frame_table::SAVED;
use hotc_codegen::{FunctionCode, SlotPlace};
use hotc_front::debug_info::{Scope, Variable};
use hotc_ir::Position;

use super::Describer;
use super::frames::LINK_SIZE;

/// A run of instructions that come from one place.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    end: u32,
    position: Position,
}

impl Describer<'_> {
    pub(super) fn function(&mut self, code: &FunctionCode) {
        let (unit, root) = (&self.object.unit, self.dwarf.unit.root());
        let entry = self.symbol(root, gimli::DW_TAG_subprogram, code.symbol);
        self.set_code(entry, code.offset, code.size);
        let mut top = Expression::new();
        top.op(gimli::DW_OP_call_frame_cfa);
        self.set(entry, gimli::DW_AT_frame_base, Value::Exprloc(top));
        let signature = unit.symbol_types[code.symbol].and_then(|ty| unit.types.signature(ty));
        if let Some(signature) = signature {
            self.set_type(entry, signature.result);
            self.set(entry, gimli::DW_AT_prototyped, Value::Flag(signature.has_prototype));
        }

        let mut runs = self.runs(code);
        self.lines(code, &runs);
        let Some(function) = unit.debug_info.functions.get(&code.symbol) else { return };
        for param in &function.params {
            self.variable(entry, gimli::DW_TAG_formal_parameter, param, code);
        }
        if signature.is_some_and(|signature| signature.is_variadic) {
            self.dwarf.unit.add(entry, gimli::DW_TAG_unspecified_parameters);
        }
        runs.sort_by_key(|run| run.position);
        let mut open = vec![(entry, function.start..=function.end)];
        for scope in &function.scopes {
            while let Some((done, extent)) = open.pop_if(|(_, it)| *it.end() < scope.start) {
                self.add_statics(done, extent);
            }
            let mut block = open.last().map_or(entry, |&(parent, _)| parent);
            // Variables of the body's own block can be seen from the function's start.
            if scope.end != function.end {
                block = self.block(block, scope, &runs);
                open.push((block, scope.start..=scope.end));
            }
            for variable in &scope.variables {
                self.variable(block, gimli::DW_TAG_variable, variable, code);
            }
        }
        open.into_iter().rev().for_each(|(done, extent)| self.add_statics(done, extent));
    }

    /// Inlined intrinsics count as their calls.
    fn runs(&self, code: &FunctionCode) -> Vec<Run> {
        let (all, end) = (&self.object.code.positions, code.offset + code.size);
        let index = |offset| all.partition_point(|&(start, _)| start < offset);
        let own = &all[index(code.offset)..index(end)];
        let ends = own.iter().skip(1).map(|&(start, _)| start).chain([end]);
        let runs = own.iter().zip(ends).filter_map(|(&(start, position), end)| {
            let (_, position) = self.object.inlined.frames(code.symbol, position).next()?;
            (start < end).then_some(Run { start, end, position })
        });
        runs.collect()
    }

    fn lines(&mut self, code: &FunctionCode, runs: &[Run]) {
        let start = self.address(code.offset);
        self.dwarf.unit.line_program.begin_sequence(Some(start));
        let mut before = None;
        // The first run receives the parameters, and those at the function's name store them.
        let name = self.object.module.symbols[code.symbol].position;
        let body = (1..runs.len()).find(|&index| runs[index].position != name);
        for (index, run) in runs.iter().enumerate() {
            let Some(line) = self.line_of(run.position) else { continue };
            if before.replace(line) != Some(line) || Some(index) == body {
                let lines = &mut self.dwarf.unit.line_program;
                let row = lines.row();
                (row.file, row.line) = line;
                (row.address_offset, row.prologue_end) =
                    ((run.start - code.offset).into(), Some(index) == body);
                lines.generate_row();
            }
        }
        self.dwarf.unit.line_program.end_sequence(code.size.into());
    }

    /// `runs` are in the order of their positions.
    fn block(&mut self, parent: UnitEntryId, scope: &Scope, runs: &[Run]) -> UnitEntryId {
        let first = runs.partition_point(|run| run.position < scope.start);
        let mut own: Vec<_> =
            runs[first..].iter().take_while(|it| it.position <= scope.end).collect();
        own.sort_by_key(|run| run.start);
        let ranges = own.chunk_by(|run, next| run.end == next.start).map(|runs| Range::StartEnd {
            begin: self.address(runs[0].start),
            end: self.address(runs[runs.len() - 1].end),
        });
        let ranges = RangeList(ranges.collect());
        let ranges = self.dwarf.unit.ranges.add(ranges);
        let block = self.dwarf.unit.add(parent, gimli::DW_TAG_lexical_block);
        self.set(block, gimli::DW_AT_ranges, Value::RangeListRef(ranges));
        block
    }

    fn variable(
        &mut self,
        scope: UnitEntryId,
        tag: gimli::DwTag,
        variable: &Variable,
        code: &FunctionCode,
    ) {
        let name = self.object.unit.names.text(variable.name);
        let entry = self.declare(scope, tag, &name, variable.location);
        let place = |slot: Option<_>| self.object.code.slot_place(code, slot?);
        let Some(mut location) = place(variable.slot).map(address_of) else {
            return self.set_type(entry, variable.ty);
        };
        if variable.is_indirect {
            location.op_deref();
        }
        self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
        match variable.length.and_then(|slot| place(Some(slot))).map(address_of) {
            Some(mut length) => {
                length.op_deref();
                self.set_variable_array(entry, variable.ty, length);
            }
            None => self.set_type(entry, variable.ty),
        }
    }
}

fn address_of(place: SlotPlace) -> Expression {
    let mut expression = Expression::new();
    match place {
        SlotPlace::InFrame(offset) => expression.op_fbreg(i64::from(offset) - i64::from(LINK_SIZE)),
        SlotPlace::Aligned(offset) => expression.op_breg(Register(SAVED[4].into()), offset.into()),
    }
    expression
}

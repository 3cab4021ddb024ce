//! The quick tier: after the analysis, one pass that selects, allocates and encodes together.
//!
//! This file walks the instructions. `values` is the register allocator that the other files
//! use, and each of those translates one family of instructions.

#[cfg(feature = "assembly")]
mod asm;
mod call;
mod compare;
mod convert;
mod divide;
mod float;
mod frame;
mod integer;
mod machine;
mod memory;
mod moves;
mod switch;
mod values;
mod varargs;
mod vector;
mod wide;
mod x87;

use hotc_ir::{Function, Inst, InstId, Type};

use self::compare::Flags;
use self::frame::Frame;
use self::moves::Move;
use self::values::Place;
use super::Cpu;
use super::encoder::{Cc, Opcode, digit};
use super::layout::Assembler;
use super::registers::*;
use super::sysv;
use crate::analysis::{Analysis, Home};
use crate::register::{Reg, RegSet, RegisterFile};
use crate::{Code, Error};

/// `rax`, `rcx` and `rdx`, which some instructions insist on, never hold variables.
const REGISTERS: RegisterFile = RegisterFile {
    for_variables: [
        RegSet(GENERAL.0 & !RegSet::of(&[RAX, RCX, RDX]).0),
        RegSet(VECTOR.0 & !RegSet::of(&[xmm(13), xmm(14), xmm(15)]).0),
    ],
    callee_saved: sysv::CALLEE_SAVED,
    arguments: [&sysv::GENERAL_ARGUMENTS, &sysv::VECTOR_ARGUMENTS],
    result: [RAX, xmm(0)],
    callee: R11,
    stack_pointer: RSP,
    max_inline_bytes: 192,
};

/// The quick tier. It keeps its working memory from one function to the next.
pub struct QuickCompiler {
    cpu: Cpu,
    analysis: Analysis,
    asm: Assembler,
    frame: Frame,
    moves: Vec<Move>,
    clusters: Vec<switch::Cluster>,
}

/// Translates one function.
struct Emitter<'a> {
    function: &'a Function,
    insts: &'a [Inst],
    cpu: Cpu,
    analysis: &'a mut Analysis,
    asm: &'a mut Assembler,
    frame: &'a mut Frame,
    moves: &'a mut Vec<Move>,
    clusters: &'a mut Vec<switch::Cluster>,

    /// The instruction being translated.
    here: usize,
    /// The registers that may be written: all but the callee-saved ones that are not saved.
    usable: RegSet,
    /// The registers that hold something as the instruction starts.
    live: RegSet,
    /// The registers that the instruction is working with.
    locked: RegSet,
    /// The registers whose contents are in their shadows for now, and are read from there.
    parked: RegSet,
    /// The registers to reload from their shadows as the instruction ends.
    to_restore: RegSet,
    /// The result's register, which is not reloaded.
    defined: RegSet,
    /// A result that is being computed somewhere other than its home.
    stray_result: Option<(Type, Reg, Home)>,
    /// Whether the upper halves of the vector registers may be in use.
    uses_ymm: bool,
}

/// Why an instruction cannot be translated.
type Refusal = String;

impl QuickCompiler {
    pub fn new(cpu: Cpu) -> Self {
        let mut asm = Assembler::default();
        asm.uses_vex = cpu.avx2;
        let (analysis, frame) = Default::default();
        Self { cpu, analysis, asm, frame, moves: Vec::new(), clusters: Vec::new() }
    }

    /// Appends `function` to `code`, which an error leaves as it was.
    pub fn compile(&mut self, function: &Function, code: &mut Code) -> Result<(), Error> {
        let reserved = frame::reserved_registers(function);
        self.analysis.run(function, &REGISTERS, reserved);
        self.frame.start(function, self.analysis.callee_saved | reserved);
        self.asm.start(function.label_count);
        let mut emitter = Emitter {
            function,
            insts: &function.insts,
            cpu: self.cpu,
            here: 0,
            usable: sysv::CALLER_SAVED | self.analysis.callee_saved,
            live: RegSet::EMPTY,
            locked: RegSet::EMPTY,
            parked: RegSet::EMPTY,
            to_restore: RegSet::EMPTY,
            defined: RegSet::EMPTY,
            stray_result: None,
            uses_ymm: false,
            analysis: &mut self.analysis,
            asm: &mut self.asm,
            frame: &mut self.frame,
            moves: &mut self.moves,
            clusters: &mut self.clusters,
        };
        emitter.function(code).map_err(|message| Error {
            position: function.position_of(InstId(emitter.here as u32)),
            message,
        })
    }
}

impl Emitter<'_> {
    fn function(&mut self, code: &mut Code) -> Result<(), Refusal> {
        let mut positions = self.function.positions.as_slice();
        if let [(_, first), ..] = *positions {
            self.asm.set_position(first);
        }
        self.place_variables();
        self.receive_parameters();
        while let Some(inst) = self.insts.get(self.here) {
            while let [(start, position), ref rest @ ..] = *positions
                && start.0 as usize <= self.here
            {
                self.asm.set_position(position);
                positions = rest;
            }
            if self.analysis.values[self.here].end != 0 {
                self.live = self.analysis.occupied[self.here];
                self.instruction(inst)?;
                self.end_instruction();
            }
            self.here += 1;
        }
        self.here = 0;
        if self.uses_ymm && !self.cpu.avx2 {
            return Err("32-byte vectors need a processor with AVX2".into());
        }
        let (prologue, epilogue) = self.prologue_and_epilogue()?;
        if !self.asm.finish(self.function, prologue, epilogue, code) {
            return Err("the code is larger than 2 GiB".into());
        }
        if self.function.keeps_slots {
            self.frame.list_slots(self.function, code);
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, inst: &Inst) -> Result<(), Refusal> {
        match *inst {
            Inst::Label(label) => {
                if self.analysis.labels[label.0 as usize].is_inner_loop {
                    self.asm.align_loop();
                }
                self.asm.bind(label);
            }
            Inst::Jump(label) => self.asm.jump(label),
            Inst::Branch { condition, ty, a, b, target } => {
                let (a, b) = (self.place(ty, a), self.place(ty, b));
                let flags = self.compare(condition, ty, a, b);
                self.branch(flags, target);
            }
            Inst::Switch { ty, value, table } => self.switch(ty, value, table),
            Inst::JumpIndirect(address) => {
                let address = self.operand_rm(Type::I64, address);
                self.jump_to_address(address);
            }
            Inst::Return(value) => self.return_value(value),
            Inst::Trap => self.asm.raw(&[0x0f, 0x0b]),

            Inst::Set { var, value } => {
                let value = self.place(self.analysis.variables[var.0 as usize].ty, value);
                self.set_variable(var, value);
            }
            Inst::Copy { ty, value } => {
                let value = self.place(ty, value);
                self.copy_value(ty.widened(), value);
            }
            Inst::Unary { op, ty, value } => {
                let value = self.place(ty, value);
                match ty {
                    Type::I32 | Type::I64 => self.integer_unary(op, ty, value),
                    Type::I128 => self.wide_unary(op, value),
                    Type::F80 => self.x87_unary(op, value),
                    _ => self.float_unary(op, ty, value),
                }
            }
            Inst::Binary { op, ty, a, b } if ty.is_vector() => self.vector_binary(op, ty, a, b)?,
            Inst::Compare { condition, ty, a, b } if ty.is_vector() => {
                self.vector_compare(condition, ty, a, b)?
            }
            Inst::Binary { op, ty, a, b } => {
                let (a, b) =
                    (self.place(ty, a), self.place(if op.is_shift() { Type::I32 } else { ty }, b));
                self.binary(op, ty, a, b);
            }
            Inst::Compare { condition, ty, a, b } => {
                let (a, b) = (self.place(ty, a), self.place(ty, b));
                let flags = self.compare(condition, ty, a, b);
                self.define_truth(flags);
            }
            Inst::Overflows { op, signed, ty, a, b } => {
                let (a, b) = (self.place(ty, a), self.place(ty, b));
                self.overflows(op, signed, ty, a, b);
            }
            Inst::Select { condition, compared, ty, a, b, if_true, if_false } => {
                let (a, b) = (self.place(compared, a), self.place(compared, b));
                let cc = self.compare_integers(condition, compared, a, b);
                self.select(cc, ty, if_true, if_false);
            }
            Inst::Convert { conversion, from, to, value } => {
                match self.place(from.widened(), value) {
                    Place::Reg(register) if self.is_extended(conversion, from, to, value) => {
                        self.define(to, register)
                    }
                    value => self.convert(conversion, from, to, value),
                }
            }
            Inst::Splat { ty, value } => self.splat(ty, value),

            Inst::Address(address) => {
                let address = self.memory(address);
                let to = self.result_over(Type::I64, address.registers());
                self.asm.lea(Type::I64, to, address);
            }
            Inst::Load { ty, access, address } => self.load(ty, access, address),
            Inst::Store { ty, access, address, value } => self.store(ty, access, address, value),
            Inst::CopyMemory { to, to_offset, from, from_offset, size } => {
                self.copy_memory((to, to_offset), (from, from_offset), size)
            }
            Inst::ZeroMemory { to, offset, size } => self.zero_memory(to, offset, size),
            Inst::Atomic { op, ty, address, value } => self.atomic(op, ty, address, value),
            Inst::CompareExchange { ty, address, expected, new } => {
                self.compare_exchange(ty, address, expected, new)
            }
            Inst::Fence => self.fence(),
            Inst::ThreadLocal(symbol) => self.thread_local(symbol),

            Inst::Call { callee, site } => self.call(callee, site),
            Inst::VaStart(list) => self.va_start(list),
            Inst::VaArg { ty, list, into } => self.va_arg(ty, list, into),
            Inst::StackAlloc { size, align } => self.stack_alloc(size, align),
            Inst::StackSave => self.read_frame_register(RSP),
            Inst::StackRestore(mark) => self.stack_restore(mark),
            Inst::FrameAddress => self.read_frame_register(RBP),
            Inst::IsReplaced => {
                self.asm.compare_body(self.function.symbol);
                self.define_truth(Flags::When(Cc::NOT_EQUAL));
            }

            Inst::Machine { encoding, site } => {
                let function = self.function;
                self.machine(
                    &function.texts[encoding],
                    function.arguments_of(site),
                    function.calls[site].result,
                )?
            }
            Inst::Asm(asm) => self.inline_asm(&self.function.asms[asm])?,
        }
        Ok(())
    }

    /// A compiler barrier is all that needs no assembler.
    #[cfg(not(feature = "assembly"))]
    fn inline_asm(&mut self, asm: &hotc_ir::InlineAsm) -> Result<(), Refusal> {
        let is_barrier = asm.template.trim_ascii().is_empty() && asm.operands.is_empty();
        let refusal = "inline assembly needs hotc's `assembly` feature";
        if is_barrier { Ok(()) } else { Err(refusal.into()) }
    }

    fn jump_to_address(&mut self, address: impl Into<super::encoder::Rm>) {
        self.asm.op(const { Opcode::new(0xff) }, Type::I32, digit(4), address);
    }
}

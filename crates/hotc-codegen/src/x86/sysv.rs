//! The System V calling convention (the x86-64 psABI, section 3.2.3), as gcc implements it.
//!
//! This file only says where things go. It emits no code, so every tier can share it.

use hotc_ir::{AbiType, Function, Shape, Type};

use super::Cpu;
use super::registers::*;
use crate::register::{Reg, RegSet};

pub const GENERAL_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const VECTOR_ARGUMENTS: [Reg; 8] =
    [xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];
const GENERAL_RESULTS: [Reg; 2] = [RAX, RDX];
const VECTOR_RESULTS: [Reg; 2] = [xmm(0), xmm(1)];

pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, R12, R13, R14, R15]);
pub const CALLER_SAVED: RegSet = RegSet((GENERAL.0 | VECTOR.0) & !CALLEE_SAVED.0);
/// The stack pointer is a multiple of this at each call.
pub const STACK_ALIGN: u32 = 16;
/// From the frame pointer to the first argument on the stack.
pub const STACK_ARGUMENTS: i32 = 16;

/// The fields of a `va_list`, and the area in which a variadic function saves its registers.
pub mod va_list {
    pub const GENERAL_OFFSET: i32 = 0;
    pub const VECTOR_OFFSET: i32 = 4;
    pub const STACK_AREA: i32 = 8;
    pub const SAVE_AREA: i32 = 16;
    /// In the save area, the general registers take 8 bytes each and the vector ones then 16.
    pub const GENERAL_END: i32 = 6 * 8;
    pub const VECTOR_END: i32 = GENERAL_END + 8 * 16;
}

/// The part of an argument or a result that one register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub register: Reg,
    pub offset: u8,
    /// At most the register's size, and never past the end of the object.
    pub size: u8,
}

/// Up to two parts. An empty aggregate has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts([Part; 2], u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentPlace {
    Registers(Parts),
    /// At an offset from the first argument on the stack.
    Stack(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultPlace {
    Registers(Parts),
    /// This many `F80`s on the x87's stack, the first on top.
    X87(u8),
    /// At an address that the caller passes before the arguments, and gets back in `rax`.
    Memory,
}

/// Places the result and then the arguments of one call, or of one function.
#[derive(Clone, Copy)]
pub struct Placer<'a> {
    function: &'a Function,
    has_avx: bool,
    /// How many registers of each class the arguments so far take.
    pub general_count: u8,
    pub vector_count: u8,
    pub stack_size: u64,
    pub stack_align: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Empty,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

/// The class of each eight bytes of an object.
type Classes = [Class; 4];

const IN_MEMORY: Classes = [Class::Memory; 4];

impl std::ops::Deref for Parts {
    type Target = [Part];

    #[inline]
    fn deref(&self) -> &[Part] {
        &self.0[..self.1.into()]
    }
}

impl<'a> Placer<'a> {
    /// For types that refer to the shapes of `function`.
    #[inline]
    pub fn new(function: &'a Function, cpu: Cpu) -> Self {
        let (has_avx, stack_align) = (cpu.avx2, STACK_ALIGN);
        Self { function, has_avx, general_count: 0, vector_count: 0, stack_size: 0, stack_align }
    }

    /// Comes before the arguments, because a result in memory takes the first register.
    pub fn result(&mut self, ty: AbiType) -> ResultPlace {
        if let AbiType::Aggregate(shape) = ty
            && let Shape { is_complex: true, scalars: Some(scalars), .. } =
                &self.function.shapes[shape]
            && matches!(scalars.first(), Some((_, Type::F80)))
        {
            return ResultPlace::X87(2);
        }
        let classes = self.classify(ty);
        if classes[0] == Class::X87 {
            return ResultPlace::X87(1);
        }
        let size = self.layout(ty).0;
        match take_registers(classes, size, &GENERAL_RESULTS, &VECTOR_RESULTS) {
            Some(parts) => ResultPlace::Registers(parts),
            None => {
                self.general_count = 1;
                ResultPlace::Memory
            }
        }
    }

    /// A shortcut for the commonest arguments: the register of an integer or a float of up to
    /// eight bytes. If there is none it changes nothing, and [`Self::argument`] has the answer.
    #[inline]
    pub fn simple_argument(&mut self, ty: Type) -> Option<Reg> {
        let (registers, count): (&[Reg], _) = match ty {
            Type::F32 | Type::F64 => (&VECTOR_ARGUMENTS, &mut self.vector_count),
            _ if ty.size() <= 8 => (&GENERAL_ARGUMENTS, &mut self.general_count),
            _ => return None,
        };
        let register = *registers.get(usize::from(*count))?;
        *count += 1;
        Some(register)
    }

    /// Places the next argument. One that matches `...` is not named.
    pub fn argument(&mut self, ty: AbiType, is_named: bool) -> ArgumentPlace {
        let (size, align) = self.layout(ty);
        let general = &GENERAL_ARGUMENTS[self.general_count.into()..];
        let vector = &VECTOR_ARGUMENTS[self.vector_count.into()..];
        if (is_named || size <= 16)
            && let Some(parts) = take_registers(self.classify(ty), size, general, vector)
        {
            let vectors = parts.iter().filter(|part| is_vector(part.register)).count() as u8;
            self.vector_count += vectors;
            self.general_count += parts.1 - vectors;
            return ArgumentPlace::Registers(parts);
        }
        let offset = self.stack_size.next_multiple_of(align.max(8).into());
        self.stack_size = offset + u64::from(size).next_multiple_of(8);
        self.stack_align = self.stack_align.max(align);
        ArgumentPlace::Stack(offset)
    }

    /// The size and the alignment.
    pub fn layout(&self, ty: AbiType) -> (u32, u32) {
        match ty {
            AbiType::Void => (0, 1),
            AbiType::Scalar(ty) => (ty.size(), ty.size()),
            AbiType::Aggregate(shape) => {
                let shape = &self.function.shapes[shape];
                (shape.size, shape.align)
            }
        }
    }

    fn classify(&self, ty: AbiType) -> Classes {
        let size = self.layout(ty).0;
        let scalars: &[(u32, Type)] = match ty {
            _ if size == 0 => &[],
            _ if size > if self.has_avx { 32 } else { 16 } => return IN_MEMORY,
            AbiType::Scalar(ty) => &[(0, ty)],
            AbiType::Aggregate(shape)
                if let Some(scalars) = &self.function.shapes[shape].scalars =>
            {
                scalars
            }
            _ => return IN_MEMORY,
        };
        let mut classes = [Class::Empty; 4];
        for &(offset, ty) in scalars {
            if offset % ty.size() != 0 {
                return IN_MEMORY;
            }
            let (mut next, rest) = match ty {
                Type::F80 => (Class::X87, Class::X87Up),
                _ if ty.is_integer() => (Class::Integer, Class::Integer),
                _ => (Class::Sse, Class::SseUp),
            };
            for class in
                classes.iter_mut().skip(offset as usize / 8).take(ty.size().div_ceil(8) as usize)
            {
                *class = class.merged(next);
                next = rest;
            }
        }
        match classes {
            [Class::Sse, Class::SseUp, Class::SseUp, Class::SseUp] => classes,
            _ if size > 16 || classes.contains(&Class::Memory) => IN_MEMORY,
            [first, Class::X87Up, ..] if first != Class::X87 => IN_MEMORY,
            [Class::X87, second, ..] if second != Class::X87Up => IN_MEMORY,
            [first, Class::SseUp, ..] if first != Class::Sse => {
                [first, Class::Sse, Class::Empty, Class::Empty]
            }
            _ => classes,
        }
    }
}

impl Class {
    fn merged(self, other: Self) -> Self {
        use Class::*;
        match (self, other) {
            _ if self == other || self == Empty => other,
            (Memory, _) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Up, _) | (_, X87 | X87Up) => Memory,
            _ => Sse,
        }
    }
}

/// Spreads an object over the first of the given registers, unless it goes in memory.
fn take_registers(classes: Classes, size: u32, general: &[Reg], vector: &[Reg]) -> Option<Parts> {
    let (mut general, mut vector) = (general.iter(), vector.iter());
    let mut parts = Parts([Part { register: RAX, offset: 0, size: 0 }; 2], 0);
    for (class, offset) in classes.into_iter().zip((0u8..).step_by(8)) {
        let register = match class {
            Class::Empty => continue,
            Class::Integer => *general.next()?,
            Class::Sse => *vector.next()?,
            Class::SseUp => {
                parts.0[0].size += 8;
                continue;
            }
            Class::X87 | Class::X87Up | Class::Memory => return None,
        };
        let size = size.saturating_sub(offset.into()).min(8) as u8;
        parts.0[usize::from(parts.1)] = Part { register, offset, size };
        parts.1 += 1;
    }
    Some(parts)
}

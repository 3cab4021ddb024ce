//! Builtins for variadic functions, the stack, hints, and questions about the program.

use hotc_ir::Span;

use super::{Function, Kind, Outcome};
use crate::check::{Checker, Purpose};
use crate::preprocess::Event;
use crate::token::Location;
use crate::tree::{ExprId, ExprKind, Intrinsic};
use crate::types::{Qualifiers, TypeId, TypeKind};

#[derive(Clone, Copy)]
pub enum General {
    Expect,
    /// Gives back the pointer that it is given.
    SamePointer,
    Ignore,
    Prefetch,
    Pause,
    CpuSupports,
    GenericMath,
    Trap,
    ConstantP,
    ChooseExpr,
    ClassifyType,
    ObjectSize,
    VaStart,
    VaCopy,
    Alloca,
    FrameAddress,
    ReturnAddress,
    Shuffle,
    ShuffleVector,
    Line,
    File,
    FunctionName,
}

pub fn find(name: &str) -> Option<Function> {
    use General::*;
    let (general, counts) = match name {
        "expect" | "expect_with_probability" => (Expect, 2..=3),
        "assume_aligned" | "extract_return_addr" | "frob_return_addr" => (SamePointer, 1..=3),
        "va_end" | "__clear_cache" | "cpu_init" => (Ignore, 0..=2),
        "prefetch" => (Prefetch, 1..=3),
        "ia32_pause" => (Pause, 0..=0),
        "cpu_supports" => (CpuSupports, 1..=1),
        "tgmath" => (GenericMath, 3..=u8::MAX),
        "trap" | "unreachable" => (Trap, 0..=0),
        "constant_p" => (ConstantP, 1..=1),
        "choose_expr" => (ChooseExpr, 3..=3),
        "classify_type" => (ClassifyType, 1..=1),
        "object_size" | "dynamic_object_size" => (ObjectSize, 2..=2),
        "va_start" | "c23_va_start" => (VaStart, 1..=u8::MAX),
        "va_copy" => (VaCopy, 2..=2),
        "alloca" | "alloca_with_align" => (Alloca, 1..=2),
        "frame_address" => (FrameAddress, 1..=1),
        "return_address" => (ReturnAddress, 1..=1),
        "shuffle" => (Shuffle, 2..=3),
        "shufflevector" => (ShuffleVector, 3..=u8::MAX),
        "LINE" => (Line, 0..=0),
        "FILE" => (File, 0..=0),
        "FUNCTION" => (FunctionName, 0..=0),
        _ => return None,
    };
    Some(Function::new(Kind::General(general), counts))
}

impl Checker<'_> {
    pub(super) fn general_builtin(
        &mut self,
        general: General,
        arguments: &[ExprId],
        at: Location,
    ) -> Outcome {
        use General::*;
        Ok(match general {
            Expect => {
                self.discard(&arguments[1..]);
                let value = self.convert_for(Purpose::Pass, arguments[0], TypeId::LONG);
                self.rvalue(value, TypeId::LONG)
            }
            SamePointer => {
                self.discard(&arguments[1..]);
                let (value, pointer) =
                    (self.any_pointer(arguments[0]), self.types.pointer(TypeId::VOID));
                self.convert(value, pointer)
            }
            Ignore => {
                self.discard(arguments);
                let zero = self.int(0, at);
                self.rvalue(zero, TypeId::VOID)
            }
            Prefetch => {
                let locality =
                    arguments.get(2).map_or(Some(3), |&locality| self.known_bits(locality));
                let hint = [0, 3, 2, 1]
                    .get(locality.unwrap_or(4) as usize)
                    .ok_or("a constant locality from 0 to 3")?;
                let address = self.any_pointer(arguments[0]);
                self.instruction(&format!("0F 18 /{hint} =p"), &[address], at)
            }
            Pause => self.instruction("F3 90 =", &[], at),
            CpuSupports => {
                let name = self.literal_text(arguments[0]).ok_or("a string literal")?;
                let answer = self.options.processor_has.and_then(|has| has(name));
                self.int(answer.ok_or("the name of a feature that hotc knows")?, at)
            }
            GenericMath => self.generic_math(arguments, at)?,
            Trap => self.intrinsic(Intrinsic::Trap, &[], TypeId::VOID, at),
            ConstantP => {
                let is_constant = self.literal_text(arguments[0]).is_some()
                    || self.known_bits(arguments[0]).is_some();
                self.int(is_constant, at)
            }
            ChooseExpr => {
                arguments[if self.known_bits(arguments[0]).ok_or("a constant condition")? != 0 {
                    1
                } else {
                    2
                }]
            }
            ClassifyType => {
                let ty = self.decayed(self.type_of(arguments[0]));
                self.int(self.type_class(ty), at)
            }
            // Nothing is known of the object: the bound is the loosest of its kind.
            ObjectSize => {
                let wants_minimum =
                    self.known_bits(arguments[1]).ok_or("a constant kind")? & 2 != 0;
                self.constant(if wants_minimum { 0 } else { u64::MAX.into() }, TypeId::SIZE, at)
            }
            VaStart if !self.function.is_variadic || self.function.global.is_none() => {
                return Err("to be in a function that takes '...'");
            }
            VaStart => {
                let list = self.va_list_pointer(arguments[0]);
                self.intrinsic(Intrinsic::VaStart, &[list], TypeId::VOID, at)
            }
            VaCopy => {
                let (to, from) =
                    (self.va_list_pointer(arguments[0]), self.va_list_pointer(arguments[1]));
                let size = self.size_of(self.va_list, at);
                let copy =
                    self.intrinsic(Intrinsic::CopyMemory, &[to, from, size], self.type_of(to), at);
                self.rvalue(copy, TypeId::VOID)
            }
            Alloca => {
                let align = arguments.get(1).map_or(0, |&bits| self.alignment(bits) / 8);
                self.alloca(arguments[0], align, at)
            }
            FrameAddress | ReturnAddress => {
                self.frame_address(arguments[0], matches!(general, ReturnAddress), at)?
            }
            Shuffle => {
                let second = (arguments.len() == 3).then(|| arguments[1]);
                self.shuffle_by_mask(arguments[0], second, arguments[arguments.len() - 1], at)
            }
            ShuffleVector => {
                self.shuffle_by_constants([arguments[0], arguments[1]], &arguments[2..], at)
            }
            Line => {
                self.input.events.push((at, Event::Line));
                self.int(self.input.sources.place(at).map_or(0, |place| place.line), at)
            }
            File | FunctionName => {
                let text = match general {
                    File => self.input.sources.place(at).map_or(Vec::new(), |place| {
                        place.file.into_os_string().into_encoded_bytes()
                    }),
                    _ => self.function_name().to_vec(),
                };
                let string = self.string_of(&text, at);
                self.pointer_to(string, TypeId::CHAR.with(Qualifiers::CONST))
            }
        })
    }

    fn any_pointer(&mut self, argument: ExprId) -> ExprId {
        let ty = self.types.pointer(TypeId::VOID.with(Qualifiers::CONST.and(Qualifiers::VOLATILE)));
        self.convert_for(Purpose::Pass, argument, ty)
    }

    /// A machine instruction with no result, spelled as in the intrinsic headers.
    fn instruction(&mut self, encoding: &str, arguments: &[ExprId], at: Location) -> ExprId {
        let ty = self.types.function(TypeId::VOID, None, false);
        let name = self.input.names.intern(encoding.as_bytes());
        let id = self.hidden_function(name, encoding.as_bytes(), ty, at);
        self.objects.globals[id].instruction = Some(name);
        let function = self.node(ExprKind::Global(id), ty, at);
        let (callee, arguments): (ExprId, Span) = (self.value(function), self.list(arguments));
        self.node(ExprKind::Call { callee, arguments }, TypeId::VOID, at)
    }

    /// The numbers of gcc's `enum type_class`, for an argument after the default promotions.
    fn type_class(&self, ty: TypeId) -> i32 {
        match self.types[ty].kind {
            TypeKind::Void => 0,
            TypeKind::Integer | TypeKind::Enum(_) => 1,
            TypeKind::Pointer(_) | TypeKind::NullPointer => 5,
            TypeKind::Float => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) => 12 + i32::from(self.types.records[id].is_union),
            TypeKind::BitInt { .. } => 18,
            _ => -1,
        }
    }

    fn va_list_pointer(&mut self, list: ExprId) -> ExprId {
        let (value, pointer) = (self.value(list), self.decayed(self.va_list));
        match self.types.pointee(self.type_of(value)).map(TypeId::plain)
            == self.types.pointee(pointer)
        {
            true => value,
            false => self.fail_with_type(
                self.location_of(list),
                "expected a 'va_list', not {}",
                self.type_of(list),
            ),
        }
    }

    pub fn va_arg(&mut self, list: ExprId, ty: TypeId, at: Location) -> ExprId {
        let (list, ty) = (self.va_list_pointer(list), ty.plain());
        if !self.types[ty].is_complete || self.types[ty].is_array() {
            return self.fail_with_type(at, "an argument cannot have type {}", ty);
        }
        let passed = self.types.promoted_argument(ty);
        if self.types[passed].size != self.types[ty].size {
            self.warning(
                "varargs",
                at,
                format!(
                    "{} is promoted to {} when passed through '...'",
                    self.show(ty),
                    self.show(passed)
                ),
            );
        }
        let value = self.intrinsic(Intrinsic::VaArg, &[list], passed, at);
        self.convert(value, ty)
    }

    pub(super) fn alloca(&mut self, size: ExprId, align: u32, at: Location) -> ExprId {
        let (size, pointer) =
            (self.convert_for(Purpose::Pass, size, TypeId::SIZE), self.types.pointer(TypeId::VOID));
        self.keep_stack();
        self.intrinsic(Intrinsic::StackAlloc { align: align.max(16) }, &[size], pointer, at)
    }

    fn frame_address(&mut self, level: ExprId, wants_return: bool, at: Location) -> Outcome {
        let level = self
            .known_bits(level)
            .filter(|level| (0..256).contains(level))
            .ok_or("a constant level below 256")?;
        let pointer = self.types.pointer(TypeId::VOID);
        let mut address = self.intrinsic(Intrinsic::FrameAddress, &[], pointer, at);
        for _ in 0..level {
            address = self.node(ExprKind::Deref(address), pointer, at);
        }
        if wants_return {
            let index = self.constant(1, TypeId::PTRDIFF, at);
            let next =
                self.node(ExprKind::Offset { pointer: address, index, scale: 8 }, pointer, at);
            address = self.node(ExprKind::Deref(next), pointer, at);
        }
        Ok(self.rvalue(address, pointer))
    }
}

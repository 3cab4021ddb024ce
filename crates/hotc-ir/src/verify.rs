//! Checks a function against the rules of the IR, which back ends rely on without checking.

use std::fmt;

use crate::dominance::Dominance;
use crate::{AbiType, Access, Address, AsmValue, BinaryOp, CallId, Condition, Conversion};
use crate::{Function, Index, InlineAsm, Inst, InstId, Label, Operand, OperandKind, Param, Shape};
use crate::{Span, SwitchId, Table, Type, UnaryOp, Var};

/// The first rule that a function breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The instruction at fault, unless the fault is in the function's signature or tables.
    pub inst: Option<InstId>,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(inst) = self.inst {
            write!(formatter, "instruction {}: ", inst.0)?;
        }
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

/// Checks `function` in close to linear time.
pub fn verify(function: &Function) -> Result<(), VerifyError> {
    let whole = |message| VerifyError { inst: None, message };
    let fault = |inst, message| VerifyError { inst: Some(inst), message };
    let mut places = Table::<Label, Option<InstId>>::default();
    places.resize(function.label_count as usize, None);
    for (id, inst) in function.insts.entries() {
        if let Inst::Label(label) = *inst {
            let place = places.get_mut(label.index());
            let place = place.ok_or_else(|| fault(id, format!("L{} does not exist", label.0)))?;
            if place.replace(id).is_some() {
                return Err(fault(id, format!("L{} is placed twice", label.0)));
            }
        }
    }

    let mut verifier = Verifier { function, places, at: InstId(0) };
    verifier.tables().map_err(whole)?;
    for (id, inst) in function.insts.entries() {
        verifier.at = id;
        verifier.inst(inst).map_err(|message| fault(id, format!("{message}, in {inst:?}")))?;
    }
    if !function.insts.last().is_some_and(Inst::ends_flow) {
        return Err(whole("control runs past the last instruction".into()));
    }

    let dominance = Dominance::new(function, &verifier.places);
    for (id, inst) in function.insts.entries() {
        let mut stray = None;
        function.for_each_operand(inst, |operand| match operand.kind() {
            OperandKind::Value(value) if !dominance.dominates(value, id) => stray = Some(value),
            _ => {}
        });
        if let Some(value) = stray {
            return Err(fault(id, format!("%{} does not dominate its use in {inst:?}", value.0)));
        }
    }
    Ok(())
}

type Check<T = ()> = Result<T, String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

struct Verifier<'a> {
    function: &'a Function,
    places: Table<Label, Option<InstId>>,
    at: InstId,
}

impl Verifier<'_> {
    fn tables(&self) -> Check {
        let function = self.function;
        let end = function.insts.next_id();
        for (Var(var), info) in function.vars.entries() {
            require!(!info.ty.is_narrow(), "v{var} has a narrow type");
            require!(info.scope_start <= end, "the scope of v{var} starts past the end");
        }
        for (slot, info) in function.slots.iter().enumerate() {
            require!(info.align.is_power_of_two(), "the alignment of s{slot} is no power of two");
        }
        let align = function.align;
        require!(
            align.count_ones() <= 1 && align <= Function::MAX_ALIGN,
            "{align} is no alignment"
        );
        function.shapes.iter().try_for_each(shape)?;
        self.abi_type(function.result)?;
        self.params()?;
        function.label_symbols.iter().try_for_each(|&(label, _)| self.target(label))?;
        require!(function.positions.is_sorted_by_key(|entry| entry.0), "positions are unordered");
        Ok(())
    }

    fn params(&self) -> Check {
        let function = self.function;
        let mut homes = std::collections::HashSet::new();
        for &param in &function.params {
            let home = match param {
                Param::Scalar(ty, var) => {
                    self.operand(Operand::var(var), ty)?;
                    Operand::var(var)
                }
                Param::Aggregate(shape, slot) => {
                    let size = entry(&function.shapes, shape)?.size;
                    let room = entry(&function.slots, slot)?.size;
                    require!(room >= size, "s{} is too small for its parameter", slot.0);
                    Operand::slot(slot)
                }
            };
            require!(homes.insert(home), "two parameters share {home:?}");
        }
        Ok(())
    }

    fn inst(&self, inst: &Inst) -> Check {
        let function = self.function;
        match *inst {
            Inst::Label(_) | Inst::Trap | Inst::Fence | Inst::ThreadLocal(_) => Ok(()),
            Inst::StackSave | Inst::FrameAddress | Inst::IsReplaced => Ok(()),
            Inst::Jump(label) => self.target(label),
            Inst::Branch { condition, ty, a, b, target } => {
                require!(!ty.is_vector(), "a branch compares scalars");
                self.comparison(condition, ty, a, b)?;
                self.target(target)
            }
            Inst::Switch { ty, value, table } => {
                self.operand(value, word(ty)?)?;
                self.switch(ty, table)
            }
            Inst::JumpIndirect(address) | Inst::StackRestore(address) => self.pointer(address),
            Inst::Return(value) if value.is_none() => Ok(()),
            Inst::Return(value) => self.passed(value, function.result),
            Inst::Set { var, value } => self.operand(value, self.var(var)?),
            Inst::Copy { ty, value } => self.operand(value, wide(ty)?),
            Inst::Unary { op, ty, value } => {
                let applies = match op {
                    UnaryOp::Negate => !ty.is_vector(),
                    UnaryOp::Not => ty.is_integer(),
                    UnaryOp::Abs => ty.is_float(),
                    UnaryOp::SquareRoot => matches!(ty, Type::F32 | Type::F64),
                    _ => word(ty).is_ok(),
                };
                require!(applies, "the operation does not apply to this type");
                self.operand(value, wide(ty)?)
            }
            Inst::Binary { op, ty, a, b } => {
                require!(op.applies_to(ty), "the operation does not apply to this type");
                self.operand(a, ty)?;
                self.operand(b, if op.is_shift() { Type::I32 } else { ty })
            }
            Inst::Compare { condition, ty, a, b } => self.comparison(condition, ty, a, b),
            Inst::Overflows { op, ty, a, b, .. } => {
                let applies = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
                require!(applies, "the operation has no overflow check");
                self.pair(a, b, word(ty)?)
            }
            Inst::Select { condition, compared, ty, a, b, if_true, if_false } => {
                self.comparison(condition, word(compared)?, a, b)?;
                self.pair(if_true, if_false, word(ty)?)
            }
            Inst::Convert { conversion, from, to, value } => {
                require!(converts(conversion, from, to), "there is no such conversion");
                self.operand(value, from)
            }
            Inst::Splat { ty, value } => {
                require!(ty.is_vector(), "a splat makes a vector");
                self.operand(value, ty.lane())
            }
            Inst::Address(address) => self.address(address),
            Inst::Load { ty, access, address } => self.access(ty, access, address),
            Inst::Store { ty, access, address, value } => {
                self.access(ty, access, address)?;
                self.operand(value, ty)
            }
            Inst::CopyMemory { to, from, .. } => self.pair(to, from, Type::I64),
            Inst::ZeroMemory { to, .. } => self.pointer(to),
            Inst::Atomic { ty, address, value, .. } => {
                require!(
                    ty.is_integer() && ty.size() <= 8,
                    "the type cannot be updated atomically"
                );
                self.pointer(address)?;
                self.operand(value, ty)
            }
            Inst::CompareExchange { ty, address, expected, new } => {
                require!(ty.is_integer(), "only integers are exchanged");
                self.pointer(address)?;
                self.pair(expected, new, ty)
            }
            Inst::Call { callee, site } => {
                self.pointer(callee)?;
                self.call_site(site)
            }
            Inst::Machine { encoding, site } => {
                entry(&function.texts, encoding)?;
                self.call_site(site)
            }
            Inst::VaStart(list) => {
                require!(function.is_variadic, "the function is not variadic");
                self.pointer(list)
            }
            Inst::VaArg { ty, list, into } => {
                require!(ty != AbiType::Void, "an argument cannot be void");
                self.pointer(list)?;
                self.destination(ty, into)
            }
            Inst::StackAlloc { size, align } => {
                require!(align.is_power_of_two(), "the alignment is no power of two");
                self.operand(size, Type::I64)
            }
            Inst::Asm(asm) => self.asm(entry(&function.asms, asm)?),
        }
    }

    fn switch(&self, ty: Type, table: SwitchId) -> Check {
        let table = entry(&self.function.switches, table)?;
        let cases = run(&self.function.cases, table.cases)?;
        for case in cases {
            require!(case.low <= case.high, "the case from {} is empty", case.low);
            let both_fit = fits(case.low.into(), ty) && fits(case.high.into(), ty);
            require!(both_fit, "the case from {} does not fit the type", case.low);
            self.target(case.target)?;
        }
        require!(cases.is_sorted_by(|a, b| a.high < b.low), "cases overlap or are unsorted");
        self.target(table.default)
    }

    fn call_site(&self, site: CallId) -> Check {
        let site = entry(&self.function.calls, site)?;
        for argument in run(&self.function.arguments, site.arguments)? {
            self.passed(argument.value, argument.ty)?;
        }
        let named = site.named_count.unwrap_or(0);
        require!(named <= site.arguments.len, "there are fewer arguments than named parameters");
        self.destination(site.result, site.result_address)
    }

    fn asm(&self, asm: &InlineAsm) -> Check {
        let is_bare = asm.operands.is_empty() && asm.clobbers.is_empty() && asm.labels.is_empty();
        require!(asm.is_extended || is_bare, "basic assembly has only a template");
        let is_output = |constraint: &str| constraint.contains(['=', '+']);
        let is_ordered = asm.operands.is_sorted_by_key(|operand| !is_output(&operand.constraint));
        require!(is_ordered, "an output follows an input");
        for operand in &asm.operands {
            match (operand.value, operand.ty, is_output(&operand.constraint)) {
                (AsmValue::Memory(address), ..) => self.pointer(address)?,
                (AsmValue::Input(value), Some(ty), false) => self.operand(value, ty)?,
                (AsmValue::Output(var), Some(ty), true) => self.operand(Operand::var(var), ty)?,
                _ => return Err(format!("{operand:?} has no type, or goes the wrong way")),
            }
        }
        asm.labels.iter().try_for_each(|&(_, label)| self.target(label))
    }

    fn comparison(&self, condition: Condition, ty: Type, a: Operand, b: Operand) -> Check {
        require!(condition.applies_to(ty), "the condition does not apply to this type");
        self.pair(a, b, ty)
    }

    fn access(&self, ty: Type, access: Access, address: Address) -> Check {
        let is_atomic = matches!(access, Access::AcquireRelease | Access::Sequential);
        require!(!is_atomic || ty.size() <= 8, "the type is too large for an atomic access");
        self.address(address)
    }

    fn address(&self, address: Address) -> Check {
        require!(address.shift <= 3, "the shift is above 3");
        self.pointer(address.base)?;
        if address.index.is_none() { Ok(()) } else { self.operand(address.index, Type::I64) }
    }

    /// Checks an argument or a returned value.
    fn passed(&self, value: Operand, ty: AbiType) -> Check {
        match self.abi_type(ty)? {
            AbiType::Void => Err("a value is passed as void".into()),
            AbiType::Scalar(ty) => self.operand(value, ty),
            AbiType::Aggregate(_) => self.pointer(value),
        }
    }

    /// Checks the address that receives a `ty`, which only an aggregate has.
    fn destination(&self, ty: AbiType, address: Operand) -> Check {
        if let AbiType::Aggregate(_) = self.abi_type(ty)? {
            return self.pointer(address);
        }
        require!(address.is_none(), "only an aggregate is received at an address");
        Ok(())
    }

    fn abi_type(&self, ty: AbiType) -> Check<AbiType> {
        if let AbiType::Aggregate(shape) = ty {
            entry(&self.function.shapes, shape)?;
        }
        Ok(ty)
    }

    fn target(&self, label: Label) -> Check {
        require!(entry(&self.places, label)?.is_some(), "L{} is never placed", label.0);
        Ok(())
    }

    fn var(&self, var: Var) -> Check<Type> {
        let info = entry(&self.function.vars, var)?;
        require!(info.scope_start <= self.at, "v{} is mentioned above its scope", var.0);
        Ok(info.ty)
    }

    fn pointer(&self, operand: Operand) -> Check {
        self.operand(operand, Type::I64)
    }

    fn pair(&self, a: Operand, b: Operand, ty: Type) -> Check {
        self.operand(a, ty)?;
        self.operand(b, ty)
    }

    fn operand(&self, operand: Operand, ty: Type) -> Check {
        let (function, expected) = (self.function, ty.widened());
        let constant = |bits| {
            require!(fits(bits, expected), "the constant {bits} is no {expected:?}");
            Ok(expected)
        };
        let actual = match operand.kind() {
            OperandKind::None => return Err("an operand is missing".into()),
            OperandKind::Value(value) => {
                require!(value < self.at, "%{} is used before it is defined", value.0);
                let ty = function.result_type(&function.insts[value]);
                ty.ok_or_else(|| format!("%{} is no value", value.0))?
            }
            OperandKind::Var(var) => self.var(var)?,
            OperandKind::Small(bits) => constant(bits.into())?,
            OperandKind::Constant(index) => {
                let bits = function.constants.get(index as usize);
                constant(*bits.ok_or_else(|| format!("constant {index} does not exist"))?)?
            }
            OperandKind::Slot(slot) => entry(&function.slots, slot).map(|_| Type::I64)?,
            OperandKind::NearSymbol(_) | OperandKind::Symbol(_) => Type::I64,
        };
        let interchangeable = actual.is_vector() && ty.is_vector() && actual.size() == ty.size();
        require!(
            actual == expected || interchangeable,
            "{operand:?} is {actual:?}, not {expected:?}"
        );
        Ok(())
    }
}

fn shape(shape: &Shape) -> Check {
    require!(shape.align.is_power_of_two(), "the alignment of {shape:?} is no power of two");
    let Some(scalars) = &shape.scalars else { return Ok(()) };
    require!(shape.size <= Shape::MAX_DESCRIBED, "{shape:?} is too large to be described");
    let is_inside = |&(offset, ty): &(u32, Type)| offset.saturating_add(ty.size()) <= shape.size;
    require!(scalars.iter().all(is_inside), "a scalar lies outside {shape:?}");
    Ok(())
}

fn converts(conversion: Conversion, from: Type, to: Type) -> bool {
    use Conversion::*;
    use Type::{F32, F64, I32, I64};
    let is_integer = |ty: Type| ty.is_integer() && !ty.is_narrow();
    match conversion {
        SignExtend | ZeroExtend => from.is_integer() && is_integer(to) && from.size() < to.size(),
        Truncate => is_integer(from) && is_integer(to) && from.size() > to.size(),
        SignedToFloat | UnsignedToFloat => is_integer(from) && to.is_float(),
        FloatToSigned | FloatToUnsigned => from.is_float() && is_integer(to),
        FloatToFloat => from.is_float() && to.is_float() && from != to,
        Bits => matches!((from, to), (I32, F32) | (F32, I32) | (I64, F64) | (F64, I64)),
    }
}

/// Whether `bits` is a constant of type `ty`. A float's bits may be extended either way.
fn fits(bits: i128, ty: Type) -> bool {
    match ty {
        Type::I32 => i32::try_from(bits).is_ok(),
        Type::I64 => i64::try_from(bits).is_ok(),
        Type::F32 => i32::try_from(bits).is_ok() || u32::try_from(bits).is_ok(),
        Type::F64 => i64::try_from(bits).is_ok() || u64::try_from(bits).is_ok(),
        _ => !ty.is_vector() || bits == 0,
    }
}

fn word(ty: Type) -> Check<Type> {
    require!(matches!(ty, Type::I32 | Type::I64), "{ty:?} is neither I32 nor I64");
    Ok(ty)
}

fn wide(ty: Type) -> Check<Type> {
    require!(!ty.is_narrow(), "{ty:?} is narrow");
    Ok(ty)
}

fn entry<I: Index + fmt::Debug, T>(table: &Table<I, T>, id: I) -> Check<&T> {
    table.get(id.index()).ok_or_else(|| format!("{id:?} does not exist"))
}

fn run<T>(pool: &[T], span: Span) -> Check<&[T]> {
    pool.get(span.range()).ok_or_else(|| format!("{span:?} lies outside its pool"))
}

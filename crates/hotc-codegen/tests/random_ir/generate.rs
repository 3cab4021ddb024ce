//! Makes random functions that always end, and whose every step is defined.

use fastrand::Rng;
use hotc_ir::Type::*;
use hotc_ir::*;

use crate::MEMORY_SIZE;

pub const MIX: SymbolId = SymbolId(1);
pub const SLOT_SIZE: u32 = 64;

const TYPES: [Type; 9] = [I32, I32, I32, I64, I64, I64, F32, F64, I128];
const STORED: [Type; 9] = [I8, U8, I16, U16, I32, I32, I64, I64, I128];
const CONDITIONS: [Condition; 10] = {
    use Condition::*;
    [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Below, BelowEqual, Above, AboveEqual]
};

struct Generator {
    random: Rng,
    builder: Builder,
    memory: Operand,
    slots: Vec<Slot>,
    /// The variables in scope that may be assigned.
    vars: Vec<(Type, Var)>,
    /// The values whose instructions dominate this point.
    values: Vec<(Type, Operand)>,
    /// The ends of the statements around this point.
    exits: Vec<Label>,
    makes_calls: bool,
}

pub fn function(mut random: Rng) -> Function {
    let mut builder = Builder::default();
    builder.start(SymbolId(0));
    let memory = builder.var(I64);
    builder.function.params.push(Param::Scalar(I64, memory));
    builder.function.calls_returns_twice = random.u8(..20) == 0;
    let slots = [8, 8 << random.u8(..4)].map(|align| builder.slot(SLOT_SIZE, align)).to_vec();
    for &slot in &slots {
        builder.push(Inst::ZeroMemory { to: Operand::slot(slot), offset: 0, size: SLOT_SIZE });
    }
    let (var_count, makes_calls) = ([2, 8, 20, 40, 90][random.usize(..5)], random.bool());
    let (vars, values, exits) = Default::default();
    let memory = Operand::var(memory);
    let mut generator =
        Generator { random, builder, memory, slots, vars, values, exits, makes_calls };
    generator.block(var_count, 3);
    generator.builder.push(Inst::Return(Operand::NONE));
    generator.builder.function
}

impl Generator {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    fn block(&mut self, var_count: usize, depth: u32) {
        let (outer_vars, outer_values) = (self.vars.len(), self.values.len());
        for _ in 0..var_count {
            let ty = self.pick(&TYPES);
            let var = self.builder.var(ty);
            let value = self.expression(ty, 1);
            self.builder.set(var, value);
            self.vars.push((ty, var));
        }
        for _ in 0..self.random.u32(1..3 + 3 * depth) {
            self.statement(depth);
        }
        for (ty, var) in self.vars.split_off(outer_vars) {
            self.observe(ty, Operand::var(var));
        }
        self.values.truncate(outer_values);
    }

    fn inner_block(&mut self, depth: u32) {
        let var_count = self.random.usize(..4);
        self.block(var_count, depth - 1);
    }

    /// Adds a value into the memory. Which NaN an operation makes is left open.
    fn observe(&mut self, mut ty: Type, mut value: Operand) {
        if ty.is_float() {
            let is_number = self.builder.compare(Condition::Equal, ty, value, value);
            let bits = if ty == F32 { I32 } else { I64 };
            let if_true = self.builder.convert(Conversion::Bits, ty, bits, value);
            let (a, b, condition) = (is_number, Operand::ZERO, Condition::NotEqual);
            ty = bits;
            value = self.builder.push(Inst::Select {
                condition,
                compared: I32,
                ty,
                a,
                b,
                if_true,
                if_false: b,
            });
        }
        let address = Address::offset(self.memory, self.random.i32(0..MEMORY_SIZE as i32 - 16));
        let old = self.builder.load(ty, address);
        let sum = self.builder.binary(BinaryOp::Add, ty, old, value);
        self.builder.store(ty, address, sum);
    }

    fn statement(&mut self, depth: u32) {
        match self.random.u32(..if depth == 0 { 11 } else { 16 }) {
            0..=3 if !self.vars.is_empty() => {
                let (ty, var) = self.vars[self.random.usize(..self.vars.len())];
                let value = self.expression(ty, 3);
                self.builder.set(var, value);
            }
            0..=4 => {
                let ty = self.pick(&TYPES);
                let value = self.expression(ty, 4);
                if self.random.u8(..4) != 0 {
                    self.observe(ty, value);
                }
            }
            5 | 6 => {
                let ty = self.pick(&STORED);
                let (mut value, address) = (self.expression(ty.widened(), 2), self.address());
                if self.random.bool() {
                    let op =
                        self.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::And, BinaryOp::Xor]);
                    let old = self.builder.load(ty, address);
                    value = self.builder.binary(op, ty.widened(), old, value);
                }
                self.builder.store(ty, address, value);
            }
            7 => {
                let (slot, size) = (
                    Operand::slot(self.slots[self.random.usize(..2)]),
                    self.random.u32(..=SLOT_SIZE),
                );
                let (to, from) =
                    if self.random.bool() { (slot, self.memory) } else { (self.memory, slot) };
                self.builder.push(Inst::CopyMemory {
                    to,
                    to_offset: 0,
                    from,
                    from_offset: 0,
                    size,
                });
            }
            8..=10 if !self.exits.is_empty() => {
                let exit = self.exits[self.random.usize(..self.exits.len())];
                self.branch(exit);
            }
            8..=10 => {}
            _ => {
                let (end, outer_values) = (self.builder.label(), self.values.len());
                self.exits.push(end);
                match self.random.u8(..6) {
                    0..=2 => self.conditional(depth, end),
                    3 | 4 => self.repetition(depth),
                    _ => self.choice(depth, end),
                }
                self.exits.pop();
                self.values.truncate(outer_values);
                self.builder.place(end);
            }
        }
    }

    fn conditional(&mut self, depth: u32, end: Label) {
        let otherwise = self.builder.label();
        self.branch(otherwise);
        self.inner_block(depth);
        self.builder.jump(end);
        self.builder.place(otherwise);
        self.inner_block(depth);
    }

    fn repetition(&mut self, depth: u32) {
        let (left, head, test) =
            (self.builder.var(I32), self.builder.label(), self.builder.label());
        if !self.builder.is_reachable() {
            return;
        }
        self.builder.set(left, Operand::small(3));
        if self.random.bool() {
            self.builder.jump(test);
        }
        self.builder.place_loop_head(head);
        self.inner_block(depth);
        self.builder.place(test);
        let less = self.builder.binary(BinaryOp::Sub, I32, Operand::var(left), Operand::ONE);
        self.builder.set(left, less);
        if self.random.u8(..4) != 0 {
            return self.builder.branch(
                Condition::Greater,
                I32,
                Operand::var(left),
                Operand::ZERO,
                head,
            );
        }
        let (done, symbols) = (self.builder.label(), &mut self.builder.function.label_symbols);
        if !symbols.is_empty() || !self.builder.is_reachable() {
            return;
        }
        let symbol = SymbolId(2);
        self.builder.function.label_symbols.push((head, symbol));
        self.builder.branch(Condition::LessEqual, I32, Operand::var(left), Operand::ZERO, done);
        self.builder.push(Inst::JumpIndirect(Operand::symbol(symbol)));
        self.builder.place(done);
    }

    fn choice(&mut self, depth: u32, end: Label) {
        let ty = self.pick(&[I32, I64]);
        let start =
            self.pick(&[0, -20, 1 << 30, if ty == I64 { i64::MAX - 9999 } else { -(1 << 31) }]);
        let (value, base) = (self.expression(ty, 2), self.builder.constant(ty, start.into()));
        let value = self.builder.binary(BinaryOp::And, ty, value, Operand::small(63));
        let value = self.builder.binary(BinaryOp::Add, ty, value, base);
        let arms = [(); 3].map(|()| self.builder.label());
        let (mut next, mut cases) = (start, Vec::new());
        for _ in 0..self.random.u8(..24) {
            let low = next + self.pick(&[0, 0, 0, 0, 1, 2, 3, 40]);
            next = low + self.pick(&[1, 1, 1, 4]);
            cases.push(Case { low, high: next - 1, target: self.pick(&arms) });
        }
        self.builder.switch(ty, value, cases, end);
        for arm in arms {
            self.builder.place(arm);
            self.inner_block(depth);
            if self.random.bool() {
                self.builder.jump(end);
            }
        }
    }

    fn branch(&mut self, target: Label) {
        let (ty, condition) = (self.pick(&TYPES), self.pick(&CONDITIONS));
        let (a, b) = (self.expression(ty, 2), self.expression(ty, 1));
        let b = if self.random.u8(..3) == 0 { Operand::ZERO } else { b };
        self.builder.branch(condition, ty, a, b, target);
    }

    fn address(&mut self) -> Address {
        let slot = Operand::slot(self.slots[self.random.usize(..2)]);
        let mut address = Address::offset(self.pick(&[slot, self.memory]), self.random.i32(0..24));
        if self.random.bool() {
            let index = self.expression(I64, 0);
            address.index = self.builder.binary(BinaryOp::And, I64, index, Operand::small(3));
            address.shift = self.random.u8(..4);
        }
        if self.random.u8(..4) == 0 { Address::at(self.builder.address(address)) } else { address }
    }

    fn constant(&mut self, ty: Type) -> Operand {
        let (small, power) = (self.random.i128(-3..20), 1i128 << self.random.u32(..8 * ty.size()));
        let any = self.random.i128(..) >> self.random.u32(..128);
        let bits = match ty {
            F32 => (small as f32 / 4.0).to_bits().into(),
            F64 => (small as f64 / 4.0).to_bits().into(),
            _ => {
                self.pick(&[small, small, power, power.wrapping_sub(1), power.wrapping_neg(), any])
            }
        };
        self.builder.constant(ty, bits)
    }

    fn leaf(&mut self, ty: Type) -> Operand {
        let vars = self.vars.iter().filter(|it| it.0 == ty).map(|it| Operand::var(it.1));
        let values = self.values.iter().rev().filter(|it| it.0 == ty).map(|it| it.1);
        let known: Vec<_> =
            if self.random.u8(..4) == 0 { values.take(12).collect() } else { vars.collect() };
        if known.is_empty() || self.random.u8(..5) == 0 {
            self.constant(ty)
        } else {
            self.pick(&known)
        }
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Operand {
        if depth == 0 || self.random.u8(..5) == 0 {
            return self.leaf(ty);
        }
        let value = match self.random.u8(..12) {
            0 => {
                let value = self.expression(ty, depth - 1);
                self.builder.push(Inst::Copy { ty, value })
            }
            1 | 2 => {
                let loaded = if ty == I32 { self.pick(&[I8, U8, I16, U16, I32, I32]) } else { ty };
                let address = self.address();
                self.builder.load(loaded, address)
            }
            3 => self.unary(ty, depth - 1),
            4 | 5 => self.conversion(ty, depth - 1),
            6 | 7 if matches!(ty, I32 | I64) => self.special(ty, depth - 1),
            _ => self.binary(ty, depth - 1),
        };
        if self.random.u8(..3) == 0 {
            self.values.push((ty, value));
        }
        value
    }

    fn unary(&mut self, ty: Type, depth: u32) -> Operand {
        use UnaryOp::*;
        let op = match ty {
            I128 => self.pick(&[Negate, Not]),
            F32 | F64 => self.pick(&[Negate, Abs, SquareRoot]),
            _ => self.pick(&[Negate, Not, LeadingZeros, TrailingZeros, CountOnes, ByteSwap]),
        };
        let value = self.expression(ty, depth);
        self.builder.unary(op, ty, value)
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Operand {
        use BinaryOp::*;
        let is_division = |op| matches!(op, Div | UnsignedDiv | Rem | UnsignedRem);
        let op = loop {
            let simple = self.pick(&[Add, Add, Sub, Mul, And, And, Or, Xor]);
            let shift = self.pick(&[ShiftLeft, ShiftRight, UnsignedShiftRight, RotateLeft]);
            let division = self.pick(&[Div, UnsignedDiv, Rem, UnsignedRem]);
            let op = self.pick(&[simple, simple, simple, shift, division]);
            if op.applies_to(ty) && !(ty == I128 && is_division(op)) {
                break op;
            }
        };
        let a = self.expression(ty, depth);
        let mut b = self.expression(if op.is_shift() { I32 } else { ty }, depth);
        if is_division(op)
            && ty.is_integer()
            && self.builder.function.constant(b).is_none_or(|it| it == 0)
        {
            b = self.builder.binary(And, ty, b, Operand::small(-5));
            b = self.builder.binary(Or, ty, b, Operand::ONE);
        }
        self.builder.binary(op, ty, a, b)
    }

    fn conversion(&mut self, to: Type, depth: u32) -> Operand {
        use Conversion::*;
        let extension = self.pick(&[SignExtend, ZeroExtend]);
        let (conversion, from) = match (to, self.random.u8(..4)) {
            (F32 | F64, 0) => (FloatToFloat, if to == F32 { F64 } else { F32 }),
            (F32 | F64, 1) => (Bits, if to == F32 { I32 } else { I64 }),
            (F32 | F64, _) => {
                (self.pick(&[SignedToFloat, UnsignedToFloat]), self.pick(&[I32, I64]))
            }
            (I128, _) => (extension, self.pick(&[I32, I64])),
            (_, 0) => (Truncate, if to == I32 { self.pick(&[I64, I128]) } else { I128 }),
            (_, 1) => {
                // A float that came from an integer fits it again, once it is a little smaller.
                let (there, back) = self
                    .pick(&[(SignedToFloat, FloatToSigned), (UnsignedToFloat, FloatToUnsigned)]);
                let (float, bits) =
                    self.pick(&[(F32, 0.75f32.to_bits().into()), (F64, 0.75f64.to_bits().into())]);
                let (value, factor) =
                    (self.expression(to, depth), self.builder.constant(float, bits));
                let value = self.builder.convert(there, to, float, value);
                let value = self.builder.binary(BinaryOp::Mul, float, value, factor);
                return self.builder.convert(back, float, to, value);
            }
            (I32, _) => (extension, self.pick(&[I8, U8, I16, U16])),
            _ => (extension, self.pick(&[I8, U16, I32, I32])),
        };
        let value = self.expression(from.widened(), depth);
        self.builder.convert(conversion, from, to, value)
    }

    fn special(&mut self, ty: Type, depth: u32) -> Operand {
        let (condition, compared) = (self.pick(&CONDITIONS), self.pick(&[I32, I64]));
        let inst = match (ty, self.random.u8(..6)) {
            (I32, 0..=2) => {
                let ty = self.pick(&TYPES);
                Inst::Compare {
                    condition,
                    ty,
                    a: self.expression(ty, depth),
                    b: self.expression(ty, depth),
                }
            }
            (I32, 3) => {
                let (op, signed) =
                    (self.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul]), self.random.bool());
                let [a, b] = [(); 2].map(|()| self.expression(compared, depth));
                Inst::Overflows { op, signed, ty: compared, a, b }
            }
            (I64, 0..=2) if self.makes_calls => {
                let arguments = [I64, F64, I32, I64, F32, I64, I32, I64, I64].map(|ty| Argument {
                    ty: AbiType::Scalar(ty),
                    value: self.expression(ty, depth.min(1)),
                });
                let site =
                    self.builder.call_site(&arguments, None, AbiType::Scalar(I64), Operand::NONE);
                let pointer =
                    self.builder.push(Inst::Copy { ty: I64, value: Operand::symbol(MIX) });
                Inst::Call { callee: self.pick(&[pointer, Operand::symbol(MIX)]), site }
            }
            (_, 4) => {
                let address =
                    self.builder.address(Address::offset(Operand::slot(self.slots[0]), 8));
                let ty = if ty == I32 { self.pick(&[I8, U16, I32]) } else { ty };
                let (op, value) = (
                    self.pick(&[AtomicOp::Add, AtomicOp::Exchange]),
                    self.expression(ty.widened(), depth),
                );
                let (current, other) = (self.builder.load(ty, Address::at(address)), Operand::ONE);
                let exchange = Inst::CompareExchange {
                    ty,
                    address,
                    expected: self.pick(&[current, other]),
                    new: value,
                };
                self.pick(&[exchange, Inst::Atomic { op, ty, address, value }])
            }
            _ => {
                let [a, b, if_true, if_false] =
                    [compared, compared, ty, ty].map(|ty| self.expression(ty, depth));
                Inst::Select { condition, compared, ty, a, b, if_true, if_false }
            }
        };
        self.builder.push(inst)
    }
}

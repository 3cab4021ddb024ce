//! How instructions and their parts are written.

use super::{Parsed, Reader, Syntax, Writer, is_word_byte};
use crate::*;

#[rustfmt::skip]
variants! {
    Inst, "an instruction",
    Label(label) = "label" [label],
    Jump(target) = "jump" [target],
    Branch { condition, ty, a, b, target } = "branch" [condition ty a "," b "->" target],
    Switch { ty, value, table } = "switch" [ty value table],
    JumpIndirect(address) = "jump_indirect" [address],
    Return(value) = "return" [value],
    Trap = "trap",
    Set { var, value } = "set" [var "," value],
    Copy { ty, value } = "copy" [ty value],
    Unary { op, ty, value } = "unary" [op ty value],
    Binary { op, ty, a, b } = "binary" [op ty a "," b],
    Compare { condition, ty, a, b } = "compare" [condition ty a "," b],
    Overflows { op, signed, ty, a, b } = "overflows" [signed op ty a "," b],
    Select { condition, compared, ty, a, b, if_true, if_false } =
        "select" [condition compared a "," b "->" ty if_true "," if_false],
    Convert { conversion, from, to, value } = "convert" [conversion from value "->" to],
    Splat { ty, value } = "splat" [ty value],
    Address(address) = "address" [address],
    Load { ty, access, address } = "load" [access ty address],
    Store { ty, access, address, value } = "store" [access ty address "," value],
    CopyMemory { to, to_offset, from, from_offset, size } =
        "copy_memory" ["[" to "+" to_offset "]" "," "[" from "+" from_offset "]" "," size],
    ZeroMemory { to, offset, size } = "zero_memory" ["[" to "+" offset "]" "," size],
    Atomic { op, ty, address, value } = "atomic" [op ty address "," value],
    CompareExchange { ty, address, expected, new } =
        "compare_exchange" [ty address "," expected "," new],
    Fence = "fence",
    ThreadLocal(symbol) = "thread_local" [symbol],
    Call { callee, site } = "call" [callee site],
    VaStart(list) = "va_start" [list],
    VaArg { ty, list, into } = "va_arg" [ty list "," into],
    StackAlloc { size, align } = "stack_alloc" [size "align" align],
    StackSave = "stack_save",
    StackRestore(mark) = "stack_restore" [mark],
    FrameAddress = "frame_address",
    IsReplaced = "is_replaced",
    Machine { encoding, site } = "machine" [encoding site],
    Asm(asm) = "asm" [asm],
}

variants! {
    Type, "a type",
    I8 = "i8", U8 = "u8", I16 = "i16", U16 = "u16", I32 = "i32", I64 = "i64", I128 = "i128",
    F32 = "f32", F64 = "f64", F80 = "f80", F128 = "f128",
    I8x16 = "i8x16", I16x8 = "i16x8", I32x4 = "i32x4", I64x2 = "i64x2",
    F32x4 = "f32x4", F64x2 = "f64x2",
    I8x32 = "i8x32", I16x16 = "i16x16", I32x8 = "i32x8", I64x4 = "i64x4",
    F32x8 = "f32x8", F64x4 = "f64x4",
}

variants! {
    UnaryOp, "a unary operation",
    Negate = "neg", Not = "not", LeadingZeros = "clz", TrailingZeros = "ctz",
    CountOnes = "popcount", ByteSwap = "bswap", Abs = "abs", SquareRoot = "sqrt",
}

variants! {
    BinaryOp, "a binary operation",
    Add = "add", Sub = "sub", Mul = "mul", Div = "div", UnsignedDiv = "udiv", Rem = "rem",
    UnsignedRem = "urem", And = "and", Or = "or", Xor = "xor", ShiftLeft = "shl",
    ShiftRight = "sar", UnsignedShiftRight = "shr", RotateLeft = "rol",
}

variants! {
    Condition, "a condition",
    Equal = "eq", NotEqual = "ne", Less = "lt", LessEqual = "le", Greater = "gt",
    GreaterEqual = "ge", Below = "ult", BelowEqual = "ule", Above = "ugt", AboveEqual = "uge",
}

variants! {
    Conversion, "a conversion",
    SignExtend = "sign_extend", ZeroExtend = "zero_extend", Truncate = "truncate",
    SignedToFloat = "signed_to_float", UnsignedToFloat = "unsigned_to_float",
    FloatToSigned = "float_to_signed", FloatToUnsigned = "float_to_unsigned",
    FloatToFloat = "float_to_float", Bits = "bits",
}

variants! { AtomicOp, "an atomic operation", Exchange = "exchange", Add = "add", }

variants! {
    AsmValue, "`in`, `out` or `memory`",
    Input(value) = "in" [value], Output(var) = "out" [var], Memory(address) = "memory" [address],
}

fields!(Argument { ty, value } = ty value);
fields!(AsmOperand { name, constraint, ty, value } = name constraint ty value);

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Syntax for $type {
            fn print(&self, out: &mut Writer) {
                out.numbered("", self);
            }

            fn parse(input: &mut Reader) -> Parsed<Self> {
                let number = input.take(|token| token.parse().ok());
                number.map_or_else(|| input.expected("a number in range"), Ok)
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i32, i64);

macro_rules! indices {
    ($($type:ident $prefix:literal $what:literal),*) => {$(
        impl Syntax for $type {
            fn print(&self, out: &mut Writer) {
                out.numbered($prefix, self.0);
            }

            fn parse(input: &mut Reader) -> Parsed<Self> {
                let index = input.take(|token| index_in(token, $prefix));
                index.map(Self).map_or_else(|| input.expected($what), Ok)
            }
        }
    )*};
}

indices!(Var "v" "a variable", Slot "s" "a slot", ShapeId "shape" "a shape");

fn index_in(token: &str, prefix: &str) -> Option<u32> {
    token.strip_prefix(prefix)?.parse().ok().filter(|&index| index < Operand::LIMIT)
}

impl Syntax for Label {
    fn print(&self, out: &mut Writer) {
        out.numbered("L", self.0);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        let Some(index) = input.take(|token| index_in(token, "L")) else {
            return input.expected("a label");
        };
        input.function.label_count = input.function.label_count.max(index + 1);
        Ok(Self(index))
    }
}

/// Signedness, the only truth value in an instruction.
impl Syntax for bool {
    fn print(&self, out: &mut Writer) {
        out.flag("signed", *self);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        Ok(input.eat("signed"))
    }
}

const ACCESSES: [(Access, &str); 3] = [
    (Access::Volatile, "volatile"),
    (Access::AcquireRelease, "acquire_release"),
    (Access::Sequential, "sequential"),
];

impl Syntax for Access {
    fn print(&self, out: &mut Writer) {
        ACCESSES.iter().for_each(|(access, word)| out.flag(word, access == self));
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        Ok(ACCESSES.iter().find(|(_, word)| input.eat(word)).map_or(Self::Plain, |found| found.0))
    }
}

impl Syntax for String {
    fn print(&self, out: &mut Writer) {
        out.string(self.as_bytes());
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        String::from_utf8(input.string()?).or_else(|_| input.reject("the string is not UTF-8"))
    }
}

impl<A: Syntax, B: Syntax> Syntax for (A, B) {
    fn print(&self, out: &mut Writer) {
        let (key, value) = self;
        print_parts!(out, key ":" value);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        parse_parts!(input, key ":" value);
        Ok((key, value))
    }
}

impl Syntax for Option<Type> {
    fn print(&self, out: &mut Writer) {
        self.map_or(AbiType::Void, AbiType::Scalar).print(out);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        if input.eat("void") { Ok(None) } else { Type::parse(input).map(Some) }
    }
}

impl Syntax for AbiType {
    fn print(&self, out: &mut Writer) {
        match self {
            Self::Void => out.word("void"),
            Self::Scalar(ty) => ty.print(out),
            Self::Aggregate(shape) => shape.print(out),
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        if input.peek().starts_with("shape") {
            return ShapeId::parse(input).map(Self::Aggregate);
        }
        Ok(Option::<Type>::parse(input)?.map_or(Self::Void, Self::Scalar))
    }
}

impl Syntax for SymbolId {
    fn print(&self, out: &mut Writer) {
        let module = out.printer.module;
        let name = if self.index() < module.symbols.len() { module.name(*self) } else { "" };
        out.word("@");
        if name.bytes().all(is_word_byte) {
            out.attach(name);
        } else {
            out.string(name.as_bytes());
        }
        if name.is_empty() || out.printer.ambiguous.contains(name) {
            out.attach(format_args!("#{}", self.0));
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        input.expect("@")?;
        let is_name = |token: &str| !token.is_empty() && token.bytes().all(is_word_byte);
        let name = match input.take(|token| is_name(token).then_some(token)) {
            Some(name) => name.to_owned(),
            None if input.peek() == "#" => String::new(),
            None => String::parse(input)?,
        };
        let key = (name, input.after("#")?);
        let module = &mut input.module;
        Ok(*input.symbols.entry(key).or_insert_with_key(|(name, _)| {
            let name = module.add_name(name);
            module.symbols.add(Symbol {
                name,
                kind: SymbolKind::Function,
                linkage: Linkage::Global,
                definition: Definition::Import,
                position: Position::default(),
            })
        }))
    }
}

impl Syntax for Operand {
    fn print(&self, out: &mut Writer) {
        match self.kind() {
            OperandKind::None => out.word("none"),
            OperandKind::Value(value) => out.numbered("%", value.0),
            OperandKind::Var(var) => var.print(out),
            OperandKind::Small(value) => value.print(out),
            OperandKind::Constant(index) => match out.function.constants[index as usize] {
                bits if bits < 0 => out.numbered("-", format_args!("{:#x}", bits.unsigned_abs())),
                bits => out.numbered("", format_args!("{bits:#x}")),
            },
            OperandKind::Slot(slot) => slot.print(out),
            OperandKind::NearSymbol(symbol) => {
                print_parts!(out, "near" symbol);
            }
            OperandKind::Symbol(symbol) => symbol.print(out),
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        if let Some(symbol) = input.after("near")? {
            return Ok(Self::near_symbol(symbol));
        }
        if let Some(bits) = input.take(integer) {
            if bits.unsigned_abs() < Self::LIMIT.into() {
                return Ok(Self::small(bits as i32));
            }
            input.function.constants.push(bits);
            return Ok(Self::constant(input.function.constants.len() as u32 - 1));
        }
        let value = input.values.get(input.peek()).copied();
        match input.peek().bytes().next() {
            _ if input.eat("none") => Ok(Self::NONE),
            Some(b'%') => match input.take(|_| value) {
                Some(value) => Ok(Self::value(value)),
                None => input.expected("a value that is defined above"),
            },
            Some(b'v') => Var::parse(input).map(Self::var),
            Some(b's') => Slot::parse(input).map(Self::slot),
            Some(b'@') => SymbolId::parse(input).map(Self::symbol),
            _ => input.expected("an operand"),
        }
    }
}

fn integer(token: &str) -> Option<i128> {
    let (sign, digits) = token.strip_prefix('-').map_or((1, token), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    Some((u128::from_str_radix(digits, radix).ok()? as i128).wrapping_mul(sign))
}

impl Syntax for Address {
    fn print(&self, out: &mut Writer) {
        let Self { base, index, offset, shift } = self;
        print_parts!(out, "[" base);
        if !index.is_none() {
            print_parts!(out, "+" index "<<" shift);
        }
        if *offset != 0 {
            print_parts!(out, "+" offset);
        }
        out.word("]");
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        parse_parts!(input, "[" base);
        let mut address = Self::at(base);
        let has_only_offset = input.peek_at(2) == "]";
        if !has_only_offset && input.eat("+") {
            parse_parts!(input, index "<<" shift);
            (address.index, address.shift) = (index, shift);
        }
        address.offset = input.after("+")?.unwrap_or(0);
        input.expect("]")?;
        Ok(address)
    }
}

impl Syntax for Case {
    fn print(&self, out: &mut Writer) {
        let Self { low, high, target } = self;
        low.print(out);
        if high != low {
            print_parts!(out, "to" high);
        }
        print_parts!(out, ":" target);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        let low = i64::parse(input)?;
        let high = input.after("to")?.unwrap_or(low);
        parse_parts!(input, ":" target);
        Ok(Self { low, high, target })
    }
}

impl Syntax for SwitchId {
    fn print(&self, out: &mut Writer) {
        let default = out.function.switches[*self].default;
        out.list(out.function.cases_of(*self));
        print_parts!(out, "else" default);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        let cases = input.list()?;
        parse_parts!(input, "else" default);
        let cases = Span::append(&mut input.function.cases, cases);
        Ok(input.function.switches.add(SwitchTable { cases, default }))
    }
}

impl Syntax for CallId {
    fn print(&self, out: &mut Writer) {
        let CallSite { named_count, result, result_address, .. } = out.function.calls[*self];
        out.list(out.function.arguments_of(*self));
        if let Some(count) = named_count {
            print_parts!(out, "named" count);
        }
        if result != AbiType::Void {
            print_parts!(out, "->" result);
        }
        if !result_address.is_none() {
            print_parts!(out, "at" result_address);
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        let arguments = input.list()?;
        let site = CallSite {
            arguments: Span::append(&mut input.function.arguments, arguments),
            named_count: input.after("named")?,
            result: input.after("->")?.unwrap_or_default(),
            result_address: input.after("at")?.unwrap_or_default(),
        };
        Ok(input.function.calls.add(site))
    }
}

impl Syntax for TextId {
    fn print(&self, out: &mut Writer) {
        out.function.texts[*self].print(out);
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        String::parse(input).map(|text| input.function.texts.add(text))
    }
}

impl Syntax for AsmId {
    fn print(&self, out: &mut Writer) {
        let asm = &out.function.asms[*self];
        asm.template.print(out);
        if asm.is_extended {
            out.list(&asm.operands);
        }
        if !asm.clobbers.is_empty() {
            out.word("clobbers");
            out.list(&asm.clobbers);
        }
        if !asm.labels.is_empty() {
            out.word("goto");
            out.list(&asm.labels);
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        let template = String::parse(input)?;
        let is_extended = input.peek() == "(";
        let asm = InlineAsm {
            template,
            is_extended,
            operands: if is_extended { input.list()? } else { Vec::new() },
            clobbers: if input.eat("clobbers") { input.list()? } else { Vec::new() },
            labels: if input.eat("goto") { input.list()? } else { Vec::new() },
        };
        Ok(input.function.asms.add(asm))
    }
}

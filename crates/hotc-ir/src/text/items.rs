//! How whole functions, and a module's symbols and data, are written.

use super::{Parsed, Reader, Syntax, Writer};
use crate::*;

const INDENT: &str = "\n    ";

variants! {
    Inlining, "a kind of inlining",
    Never = "never", Allowed = "allowed", Requested = "requested", Always = "always",
    Intrinsic = "intrinsic",
}

variants! {
    SymbolKind, "a kind of symbol",
    Function = "function", Data = "data", ThreadLocal = "thread_local", Label = "label",
}

variants! { Linkage, "a linkage", Local = "local", Global = "global", Weak = "weak", }

variants! {
    Definition, "a definition",
    Import = "import", Code = "code", Data(data) = "size" [data], Alias(symbol) = "alias" [symbol],
}

variants! {
    Pointee, "`address` or `distance`",
    Symbol(symbol) = "address" [symbol],
    Distance { to, from, size } = "distance" [size "from" from "to" to],
}

fields!(DataRelocation { offset, pointee, addend } = offset ":" pointee "+" addend);
fields!(Hook { function, priority } = function "priority" priority);
fields!(SlotInfo { size, align } = "size" size "align" align);

pub fn print_module(out: &mut Writer) {
    let module = out.printer.module;
    for (symbol, Symbol { kind, linkage, definition, .. }) in module.symbols.entries() {
        print_parts!(out, "symbol" symbol ":" linkage kind definition);
        out.attach('\n');
    }
    for (word, hooks) in
        [("constructor", &module.constructors), ("destructor", &module.destructors)]
    {
        for hook in hooks {
            out.word(word);
            hook.print(out);
            out.attach('\n');
        }
    }
}

pub fn print_function(out: &mut Writer) {
    let function = out.function;
    let Function { symbol, result, inlining, align, .. } = function;
    out.attach('\n');
    print_parts!(out, "function" symbol);
    out.list(&function.params);
    out.flag("variadic", function.is_variadic);
    if *result != AbiType::Void {
        print_parts!(out, "->" result);
    }
    if *inlining != Inlining::Never {
        print_parts!(out, "inline" inlining);
    }
    if *align != 0 {
        print_parts!(out, "align" align);
    }
    out.flag("calls_returns_twice", function.calls_returns_twice);
    out.word("{");
    function.shapes.entries().for_each(|(id, shape)| declare(out, "shape", id, shape));
    function.slots.entries().for_each(|(id, slot)| declare(out, "slot", id, slot));
    function.label_symbols.iter().for_each(|(label, symbol)| declare(out, "taken", *label, symbol));

    // A variable is declared where its scope starts.
    let mut vars: Vec<_> = function.vars.entries().collect();
    vars.sort_by_key(|(_, info)| info.scope_start);
    let mut vars = vars.into_iter().peekable();
    for (id, inst) in function.insts.entries() {
        while let Some((var, info)) = vars.next_if(|(_, info)| info.scope_start <= id) {
            declare(out, "var", var, &info.ty);
        }
        if let Inst::Label(label) = inst {
            out.attach('\n');
            print_parts!(out, label ":");
            continue;
        }
        out.attach(INDENT);
        if function.result_type(inst).is_some() {
            let value = Operand::value(id);
            print_parts!(out, value "=");
        }
        match inst {
            Inst::Unary { op, ty, value } => {
                print_parts!(out, op ty value);
            }
            Inst::Binary { op, ty, a, b } => {
                print_parts!(out, op ty a "," b);
            }
            _ => inst.print(out),
        }
    }
    vars.for_each(|(var, info)| declare(out, "var", var, &info.ty));
    out.attach("\n}\n");
}

fn declare(out: &mut Writer, keyword: &str, id: impl Syntax, entry: &impl Syntax) {
    out.attach(INDENT);
    out.word(keyword);
    print_parts!(out, id ":" entry);
}

pub fn parse_all(mut reader: Reader) -> Parsed<(Module, Vec<Function>)> {
    let input = &mut reader;
    // Declared symbols are numbered in the order of their declarations, wherever they are used.
    while !input.peek().is_empty() {
        if input.is_at_line_start() && input.eat("symbol") {
            SymbolId::parse(input)?;
        } else {
            input.next += 1;
        }
    }
    input.next = 0;

    let mut functions = Vec::new();
    while !input.peek().is_empty() {
        if let Some(id) = input.after::<SymbolId>("symbol")? {
            parse_parts!(input, ":" linkage kind definition);
            let symbol = &mut input.module.symbols[id];
            *symbol = Symbol { kind, linkage, definition, ..*symbol };
        } else if let Some(hook) = input.after("constructor")? {
            input.module.constructors.push(hook);
        } else if let Some(hook) = input.after("destructor")? {
            input.module.destructors.push(hook);
        } else {
            functions.push(parse_function(input)?);
        }
    }
    Ok((reader.module, functions))
}

fn parse_function(input: &mut Reader) -> Parsed<Function> {
    parse_parts!(input, "function" symbol);
    input.function.symbol = symbol;
    input.module.symbols[input.function.symbol].definition = Definition::Code;
    input.function.params = input.list()?;
    input.function.is_variadic = input.eat("variadic");
    input.function.result = input.after("->")?.unwrap_or_default();
    input.function.inlining = input.after("inline")?.unwrap_or_default();
    input.function.align = input.after("align")?.unwrap_or_default();
    input.function.calls_returns_twice = input.eat("calls_returns_twice");
    input.expect("{")?;
    input.values.clear();

    let mut vars = Vec::new();
    while !input.eat("}") {
        if let Some((id, shape)) = input.after::<(ShapeId, Shape)>("shape")? {
            if input.function.shapes.add(shape) != id {
                return input.reject("shapes are declared in order, from shape0");
            }
        } else if let Some((id, slot)) = input.after::<(Slot, SlotInfo)>("slot")? {
            if input.function.slots.add(slot) != id {
                return input.reject("slots are declared in order, from s0");
            }
        } else if let Some((label, symbol)) = input.after::<(Label, SymbolId)>("taken")? {
            input.function.label_symbols.push((label, symbol));
            let symbol = &mut input.module.symbols[symbol];
            (symbol.kind, symbol.definition) = (SymbolKind::Label, Definition::Code);
        } else if let Some((var, ty)) = input.after::<(Var, Type)>("var")? {
            vars.push((var, VarInfo { ty, scope_start: input.function.insts.next_id() }));
        } else {
            parse_inst(input)?;
        }
    }
    vars.sort_by_key(|&(var, _)| var);
    for (var, info) in vars {
        if input.function.vars.add(info) != var {
            return input.reject("variables are numbered from v0, each declared once");
        }
    }
    Ok(std::mem::take(&mut input.function))
}

fn parse_inst(input: &mut Reader) -> Parsed<()> {
    let name = input.take(|token| token.starts_with('%').then_some(token));
    if name.is_some() {
        input.expect("=")?;
    }
    let inst = if input.peek_at(1) == ":" {
        parse_parts!(input, label ":");
        Inst::Label(label)
    } else if let Ok(op) = UnaryOp::parse(input) {
        parse_parts!(input, ty value);
        Inst::Unary { op, ty, value }
    } else if let Ok(op) = BinaryOp::parse(input) {
        parse_parts!(input, ty a "," b);
        Inst::Binary { op, ty, a, b }
    } else {
        Inst::parse(input)?
    };
    let id = input.function.insts.add(inst);
    if name.is_some_and(|name| input.values.insert(name, id).is_some()) {
        return input.reject("the value is defined twice");
    }
    Ok(())
}

impl Syntax for Param {
    fn print(&self, out: &mut Writer) {
        self.ty().print(out);
        match self {
            Self::Scalar(_, var) => var.print(out),
            Self::Aggregate(_, slot) => slot.print(out),
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        match AbiType::parse(input)? {
            AbiType::Void => input.reject("a parameter cannot be void"),
            AbiType::Scalar(ty) => Ok(Self::Scalar(ty, Var::parse(input)?)),
            AbiType::Aggregate(shape) => Ok(Self::Aggregate(shape, Slot::parse(input)?)),
        }
    }
}

impl Syntax for Shape {
    fn print(&self, out: &mut Writer) {
        let Self { size, align, .. } = self;
        print_parts!(out, "size" size "align" align);
        out.flag("complex", self.is_complex);
        if let Some(scalars) = &self.scalars {
            out.list(scalars);
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        parse_parts!(input, "size" size "align" align);
        let is_complex = input.eat("complex");
        let scalars = if input.peek() == "(" { Some(input.list()?.into()) } else { None };
        Ok(Self { size, align, scalars, is_complex })
    }
}

impl Syntax for Data {
    fn print(&self, out: &mut Writer) {
        let module = out.printer.module;
        let Self { size, align, .. } = self;
        print_parts!(out, size "align" align);
        out.flag("constant", self.is_constant);
        if self.bytes.len > 0 {
            out.string(self.bytes.of(&module.bytes));
        }
        if self.relocations.len > 0 {
            out.list(self.relocations.of(&module.relocations));
        }
    }

    fn parse(input: &mut Reader) -> Parsed<Self> {
        parse_parts!(input, size "align" align);
        let is_constant = input.eat("constant");
        let bytes = if input.peek().starts_with('"') { input.string()? } else { Vec::new() };
        let relocations = if input.peek() == "(" { input.list()? } else { Vec::new() };
        let bytes = Span::append(&mut input.module.bytes, bytes);
        let relocations = Span::append(&mut input.module.relocations, relocations);
        Ok(Self { size, align, bytes, relocations, is_constant })
    }
}

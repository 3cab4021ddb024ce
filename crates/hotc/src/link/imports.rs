//! Finds what no script defines: the host's symbols, hotc's own, and those of libraries.

use hashbrown::HashMap;
use hotc_codegen::{Code, Cpu, Helper, QuickCompiler};
use hotc_ir::{AbiType, Argument, Builder, Inst, Operand, Param, SymbolId, SymbolKind, Type};

use crate::os::{self, Handlers, Libraries, ThreadLocal};

pub struct Imports {
    pub host: HashMap<Box<str>, usize>,
    pub libraries: Libraries,
}

pub enum Import {
    Address(usize),
    /// A function that must be placed in the arena. It needs no relocation.
    Code(Vec<u8>),
    ThreadLocal(ThreadLocal),
}

impl Imports {
    pub fn new() -> Self {
        Self { host: HashMap::new(), libraries: Libraries::new() }
    }

    pub fn find(&self, name: &str, kind: SymbolKind, handlers: &Handlers) -> Option<Import> {
        if kind == SymbolKind::ThreadLocal {
            let library = self.libraries.find(name, false)?.1.clone();
            return Some(Import::ThreadLocal(ThreadLocal::Foreign { library, name: name.into() }));
        }
        if let Some(&address) = self.host.get(name) {
            return Some(Import::Address(address));
        }
        if let Some((function, count)) = Handlers::registrar(name) {
            return Some(Import::Code(append_argument(function, count, handlers.handle())));
        }
        let address = match name {
            "__dso_handle" => handlers.handle(),
            _ => self.libraries.find(name, kind == SymbolKind::Function)?.0,
        };
        Some(Import::Address(address))
    }

    /// Neither a script nor the host can replace a helper, whose calls the source does not show.
    pub fn find_helper(&self, helper: Helper) -> Option<usize> {
        match helper {
            Helper::ThreadLocal => Some(os::address_of(os::thread_local_address as *const ())),
            _ => Some(self.libraries.find(helper.name(), false)?.0),
        }
    }
}

/// A function that takes `count` pointers and returns the `int` that `target` makes of them and
/// of `last`.
fn append_argument(target: usize, count: usize, last: usize) -> Vec<u8> {
    let (pointer, int) = (AbiType::Scalar(Type::I64), AbiType::Scalar(Type::I32));
    let mut builder = Builder::default();
    builder.start(SymbolId::default());
    builder.function.result = int;
    let mut arguments = Vec::new();
    for _ in 0..count {
        let var = builder.var(Type::I64);
        builder.function.params.push(Param::Scalar(Type::I64, var));
        arguments.push(Argument { ty: pointer, value: Operand::var(var) });
    }
    arguments.push(Argument { ty: pointer, value: builder.constant(Type::I64, last as i128) });
    let callee = builder.constant(Type::I64, target as i128);
    let site = builder.call_site(&arguments, None, int, Operand::NONE);
    let result = builder.push(Inst::Call { callee, site });
    builder.push(Inst::Return(result));

    let mut code = Code::default();
    let compiled = QuickCompiler::new(Cpu::BASELINE).compile(&builder.function, &mut code);
    compiled.expect("a plain call compiles");
    code.bytes
}

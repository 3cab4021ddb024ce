//! Small functions that the linker compiles itself, to hand a context's own data to a call.

use std::sync::atomic::Ordering::Relaxed;

use hotc_codegen::{Code, Cpu, QuickCompiler};
use hotc_ir::{AbiType, Access, Address, Argument, Builder, Condition, Inst, Operand, Param};
use hotc_ir::{SymbolId, Type};

use super::Program;
use super::imports::Import;
use crate::{fault, os};

/// What a script gets for `name` so that reloads know where it stands. This also notes the
/// functions that limit what can be known.
pub fn for_reloads(name: &str, program: &Program) -> Option<Import> {
    extern "C" fn do_nothing() {}
    let door = &program.live().door;
    match name {
        "hotc_reload_point" if program.is_reloadable => {
            return Some(Import::Code(reload_point(door)));
        }
        "hotc_reload_point" => {
            return Some(Import::Address(os::address_of(do_nothing as *const ())));
        }
        "swapcontext" if program.is_reloadable => {
            let target = os::address_of(os::swap_context as *const ());
            return Some(Import::Code(append_argument(target, 2, os::address_of(door))));
        }
        "makecontext" | "sigaltstack" => door.may_nest_stacks.store(true, Relaxed),
        "setcontext" | "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => {
            door.may_jump.store(true, Relaxed)
        }
        _ => {}
    }
    None
}

/// A function that takes `count` pointers and returns the word that `target` makes of them and
/// of `last`.
pub fn append_argument(target: usize, count: usize, last: usize) -> Vec<u8> {
    compile(|builder| {
        builder.function.result = AbiType::Scalar(Type::I64);
        let mut arguments = Vec::new();
        for _ in 0..count {
            let var = builder.var(Type::I64);
            builder.function.params.push(Param::Scalar(Type::I64, var));
            arguments.push(Operand::var(var));
        }
        arguments.push(builder.constant(Type::I64, last as i128));
        call(builder, target, &arguments)
    })
}

fn reload_point(door: &os::Door) -> Vec<u8> {
    compile(|builder| {
        let park = (os::pending_flag(door), os::address_of(os::park as *const ()));
        for (flag, function) in [fault::point_hook(), park] {
            let (flag, done) = (builder.constant(Type::I64, flag as i128), builder.label());
            let state = builder.push(Inst::Load {
                ty: Type::I32,
                access: Access::Volatile,
                address: Address::at(flag),
            });
            builder.branch(Condition::Equal, Type::I32, state, Operand::ZERO, done);
            let door = builder.constant(Type::I64, os::address_of(door) as i128);
            call(builder, function, &[door]);
            builder.place(done);
        }
        Operand::NONE
    })
}

fn call(builder: &mut Builder, target: usize, pointers: &[Operand]) -> Operand {
    let ty = AbiType::Scalar(Type::I64);
    let arguments: Vec<_> = pointers.iter().map(|&value| Argument { ty, value }).collect();
    let callee = builder.constant(Type::I64, target as i128);
    let site = builder.call_site(&arguments, None, builder.function.result, Operand::NONE);
    builder.push(Inst::Call { callee, site })
}

/// `body` returns the function's result. The code needs no relocation.
fn compile(body: impl FnOnce(&mut Builder) -> Operand) -> Vec<u8> {
    let mut builder = Builder::default();
    builder.start(SymbolId::default());
    let result = body(&mut builder);
    builder.push(Inst::Return(result));
    let mut code = Code::default();
    let compiled = QuickCompiler::new(Cpu::BASELINE).compile(&builder.function, &mut code);
    compiled.expect("a plain call compiles");
    code.bytes
}

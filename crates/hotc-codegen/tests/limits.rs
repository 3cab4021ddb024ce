//! Functions at and past the quick tier's limits.

use hotc_codegen::{Code, Cpu, QuickCompiler};
use hotc_ir::{Address, Builder, Case, Condition, Inst, Operand, SymbolId, Type};

fn builder() -> Builder {
    let mut builder = Builder::default();
    builder.start(SymbolId(0));
    builder
}

fn compile(mut builder: Builder, code: &mut Code) -> Result<(), hotc_codegen::Error> {
    builder.push(Inst::Return(Operand::NONE));
    QuickCompiler::new(Cpu::BASELINE).compile(&builder.function, code)
}

#[test]
fn a_frame_too_large_for_its_offsets_is_refused() {
    for align in [8, 64] {
        let mut builder = builder();
        for _ in 0..3 {
            let slot = Operand::slot(builder.slot(1 << 30, align));
            builder.store(Type::I32, Address::at(slot), Operand::ONE);
        }
        let mut code = Code::default();
        assert!(compile(builder, &mut code).unwrap_err().message.contains("stack frame"));
        assert_eq!(code, Code::default());
    }
}

/// Each case has a variable of its own and jumps back to the case before, which is the worst
/// order for solving liveness.
#[test]
fn a_huge_tangled_switch_takes_a_few_bytes_a_case() {
    const CASES: usize = 30_000;
    let mut builder = builder();
    let labels: Vec<_> = (0..CASES).map(|_| builder.label()).collect();
    let vars: Vec<_> = (0..CASES).map(|_| builder.var(Type::I32)).collect();
    let memory = Address::at(Operand::slot(builder.slot(4, 4)));
    let value = builder.load(Type::I32, memory);
    let cases = labels.iter().zip(0..).map(|(&target, n)| Case { low: n * n, high: n * n, target });
    builder.switch(Type::I32, value, cases, labels[0]);
    for (index, &label) in labels.iter().enumerate() {
        let (var, before) = (Operand::var(vars[index]), labels[index.saturating_sub(1)]);
        builder.place_loop_head(label);
        builder.branch(Condition::Less, Type::I32, var, value, before);
        builder.set(vars[index], value);
    }
    let mut code = Code::default();
    compile(builder, &mut code).unwrap();
    assert!(code.bytes.len() < 64 * CASES);
}

//! Compiles random functions, runs them, and compares what they do with a plain evaluator.
//!
//! `HOTC_RANDOM_IR=N` tries N functions instead of the usual few hundred.
#![cfg(all(target_arch = "x86_64", unix))]

mod evaluate;
mod generate;

use hotc_codegen::{Code, Cpu, QuickCompiler, Target, patch};
use hotc_ir::Function;

/// The memory that a function is given, and in which it leaves its results.
const MEMORY_SIZE: usize = 512;
/// Room after the code for the slots of its relocations.
const SLOTS_SIZE: usize = 1 << 16;

/// What a function may call. It takes arguments on the stack, and spoils what it is allowed to.
#[allow(clippy::too_many_arguments)]
extern "C" fn mix(a: i64, x: f64, b: i32, c: i64, y: f32, d: i64, e: i32, f: i64, g: i64) -> i64 {
    let truths = [x > 0.0, y < 1.0].map(i64::from);
    let all = [a, b.into(), c, d, e.into(), f, g, truths[0], truths[1]];
    let sum = all.into_iter().fold(0i64, |sum, next| sum.wrapping_mul(31).wrapping_add(next));
    // SAFETY: it writes only registers that the block declares as clobbered.
    unsafe {
        std::arch::asm!(
            ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\r, -77",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "pcmpeqd xmm\\n, xmm\\n",
            ".endr",
            clobber_abi("C"),
        );
    }
    sum
}

fn host() -> Cpu {
    Cpu {
        sse4: is_x86_feature_detected!("sse4.2"),
        avx2: is_x86_feature_detected!("avx2"),
        bmi: is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2"),
        lzcnt: is_x86_feature_detected!("lzcnt"),
        popcnt: is_x86_feature_detected!("popcnt"),
        ..Cpu::BASELINE
    }
}

fn run(compiler: &mut QuickCompiler, function: &Function, memory: &mut [u8; MEMORY_SIZE]) {
    let mut code = Code::default();
    compiler.compile(function, &mut code).unwrap();
    let mut slot = code.bytes.len().next_multiple_of(8);
    let mut image = memmap2::MmapMut::map_anon(slot + SLOTS_SIZE).unwrap();
    let base = image.as_ptr() as usize;
    image[..code.bytes.len()].copy_from_slice(&code.bytes);
    for relocation in &code.relocations {
        let label = code.labels.iter().find(|it| Target::Symbol(it.symbol) == relocation.target);
        if let Some(label) = label {
            assert!(patch::direct(&mut image, base, relocation, base + label.offset as usize));
        } else {
            assert_eq!(relocation.target, Target::Symbol(generate::MIX));
            image[slot..][..8].copy_from_slice(&(mix as *const () as usize).to_le_bytes());
            assert!(patch::through_slot(&mut image, base, relocation, base + slot));
            slot += 8;
        }
    }
    let image = image.make_exec().unwrap();
    // SAFETY: the function takes one pointer, and stays within the memory that it points to.
    let entry: extern "C" fn(*mut u8) = unsafe { std::mem::transmute(image.as_ptr()) };
    entry(memory.as_mut_ptr());
}

#[test]
fn machine_code_does_what_the_ir_says() {
    let count = std::env::var("HOTC_RANDOM_IR").map_or(300, |count| count.parse().unwrap());
    let mut compilers = [Cpu::BASELINE, host()].map(|cpu| (cpu, QuickCompiler::new(cpu)));
    for seed in 0..count {
        let mut random = fastrand::Rng::with_seed(seed);
        let start: [u8; MEMORY_SIZE] = std::array::from_fn(|_| random.u8(..));
        let function = generate::function(random);
        hotc_ir::verify(&function).unwrap();
        let expected = evaluate::run(&function, start);
        for (cpu, compiler) in &mut compilers {
            let mut memory = start;
            run(compiler, &function, &mut memory);
            assert!(memory == expected, "seed {seed} goes wrong for {cpu:?}");
        }
    }
}

//! Compares every intrinsic in hotc's headers with gcc's, on seeded inputs.
//!
//! The calls are derived from gcc's prototypes, so a wrong parameter type shows too.

mod program;

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use hotc::Feature::{self, *};
use hotc::{Context, Options};

use program::Prototype;

/// gcc's headers, by the start of their names, and what their intrinsics need.
type Headers = &'static [(&'static str, &'static [Feature])];

const SSE2: Headers = &[("mm", &[]), ("xmm", &[]), ("emm", &[])];
const SSE4: Headers = &[
    ("pmm", &[Sse42]),
    ("tmm", &[Sse42]),
    ("smm", &[Sse42]),
    ("wmm", &[Aes, Pclmul]),
    ("sha", &[Sha]),
];
const AVX: Headers =
    &[("avx", &[Avx2]), ("avx2", &[Avx2]), ("fma", &[Avx2, Fma]), ("f16c", &[Avx2, F16c])];
const SCALAR: Headers = &[
    ("ia32", &[Sse42, Popcnt]),
    ("popcnt", &[Popcnt]),
    ("lzcnt", &[Lzcnt]),
    ("bmi", &[Bmi, Bmi2]),
    ("bmi2", &[Bmi, Bmi2]),
    ("adx", &[]),
];

#[test]
fn sse2_matches_gcc_with_and_without_later_sets() {
    compare(SSE2, &[&[], &[Sse3, Avx]]);
}

#[test]
fn sse4_matches_gcc_with_and_without_vex() {
    compare(SSE4, &[&[], &[Avx]]);
}

#[test]
fn avx_matches_gcc() {
    compare(AVX, &[&[]]);
}

#[test]
fn scalar_intrinsics_match_gcc() {
    compare(SCALAR, &[&[]]);
}

/// The C tests run with all that the processor has.
#[test]
fn vector_types_work_with_only_sse2() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/c/simd");
    for test in ["integer_operators.c", "float_operators.c", "register_pressure.c"] {
        let mut context = context_without(&[Sse3, Avx]);
        context.compile_file(folder.join(test)).unwrap();
        // SAFETY: the program is one of our tests.
        assert_eq!(unsafe { context.run_main([test]) }.unwrap(), 0);
    }
}

#[test]
fn what_cannot_be_encoded_is_an_error() {
    let error = |source: &str| {
        let source = format!("#include <immintrin.h>\n{source}");
        context_without(&[Sse3, Avx]).compile_str("bad.c", &source).unwrap_err().to_string()
    };
    let call = |call: &str| error(&format!("void f(__m128i a, __m256 w, int n) {{ {call}; }}"));
    assert!(
        call("_mm_shuffle_epi32(a, n)").contains("argument 2 of this intrinsic must be a constant")
    );
    assert!(call("_mm_shuffle_epi32(a, 256)").contains("fits in 8 bits"));
    assert!(call("_mm_abs_epi8(a)").contains("needs a processor with SSSE3"));
    assert!(call("_mm_blendv_epi8(a, a, a)").contains("needs a processor with SSE4.1"));
    assert!(call("_mm256_add_ps(w, w)").contains("need a processor with AVX2"));
    assert!(call("_mm256_setzero_ps()").contains("need a processor with AVX2"));

    let malformed = [
        "",
        "r=v,m",
        "0F r=v,m",
        "0F 5G r=v,m",
        "sse9 0F 58 r=v,m",
        "0F 58 r=v",
        "0F 58 r=v,m,i",
        "0F 58 r=r,m",
        "0F 58 r=m,m",
        "0F 58 =r,m",
        "0F 58 r=v,p",
        "0F 58 r=a,m",
        "0F 58 r=g,m",
        "0F 58 /8 v=m,t",
        "0F 58 r=tv,m",
        "0F 58 ?e=r,m",
        "0F 58 01 02 r=v,m",
        "0F 58 r=é,m",
        "zero",
        "splat",
        "cast",
    ];
    for text in malformed {
        let declaration = format!("__m128 g(__m128, __m128) __hotc_instruction(\"{text}\");");
        let message = error(&format!("{declaration} __m128 f(__m128 a) {{ return g(a, a); }}"));
        assert!(message.contains("is not an instruction that takes"), "{text}: {message}");
    }
}

/// Runs the calls under gcc, and under hotc once without each set of features.
fn compare(headers: Headers, disabled: &[&[Feature]]) {
    let headers: Vec<_> =
        headers.iter().filter(|(_, needs)| needs.iter().all(|it| it.is_available())).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let gcc = || {
        let mut gcc = Command::new("gcc");
        gcc.current_dir(&folder).arg("-w");
        let features = headers.iter().flat_map(|(_, needs)| *needs);
        gcc.args(features.map(|feature| format!("-m{}", feature.name())));
        gcc
    };

    // When it optimizes, gcc has functions in place of macros.
    fs::write(path("all.c"), "#include <x86intrin.h>\n").unwrap();
    run(gcc().args(["-O1", "-fsyntax-only", "-aux-info", "prototypes", "all.c"]));
    let (listing, own_text) = (fs::read_to_string(path("prototypes")).unwrap(), own_headers());
    let own_names: HashSet<_> = own_text.split([' ', '(', '\n']).collect();
    let mut prototypes = Vec::new();
    for (header, _) in &headers {
        let (file, before) = (format!("/{header}intrin.h:"), prototypes.len());
        let lines = listing.lines().filter(|line| line.contains(&file));
        let declared =
            lines.filter_map(|line| Prototype::parse(line.split_once("*/ ")?.1.split_once(';')?.0));
        prototypes.extend(declared.filter(|prototype| own_names.contains(prototype.name)));
        assert!(prototypes.len() > before, "gcc declares nothing in {file}");
    }

    fs::write(path("calls.c"), program::write(&prototypes)).unwrap();
    run(gcc().args(["calls.c", "-o", "calls"]));
    run(Command::new(path("calls")).arg(path("expected")));
    let expected = fs::read_to_string(path("expected")).unwrap();
    assert_eq!(expected.lines().count(), prototypes.len());

    for disabled in disabled {
        let mut context = context_without(disabled);
        context.compile_file(path("calls.c")).unwrap_or_else(|error| panic!("{error}"));
        // SAFETY: the program is our own.
        assert_eq!(unsafe { context.run_main([path("calls"), path("actual")]) }.unwrap(), 0);
        let actual = fs::read_to_string(path("actual")).unwrap();
        let actual: HashSet<_> = actual.lines().collect();
        let wrong: Vec<_> = expected.lines().filter(|line| !actual.contains(line)).collect();
        assert!(wrong.is_empty(), "without {disabled:?}, these differ from gcc: {wrong:#?}");
    }
}

fn context_without(features: &[Feature]) -> Context {
    let mut options = Options::new();
    for &feature in features {
        options.disable(feature);
    }
    Context::with_options(options)
}

/// The text of all of hotc's headers.
fn own_headers() -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hotc-front/include");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

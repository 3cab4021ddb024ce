//! The optional instructions of this processor, and the macros that announce them to a script.

use std::arch::is_x86_feature_detected;

use hotc_codegen::Cpu;

macro_rules! features {
    ($($feature:ident = $name:tt, $detected:tt, $macro:literal, [$($implied:ident),*];)*) => {
        /// A set of optional instructions whose intrinsics a script may use.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`-m", $name, "`, which defines `", $macro, "`.")] $feature,)*
        }

        impl Feature {
            /// Every feature that hotc knows.
            pub const ALL: &[Self] = &[$(Self::$feature,)*];

            /// The name in gcc's `-m` flag.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$feature => $name,)*
                }
            }

            /// Whether this processor has it.
            pub fn is_available(self) -> bool {
                match self {
                    $(Self::$feature => is_x86_feature_detected!($detected),)*
                }
            }

            pub(crate) fn macro_name(self) -> &'static str {
                match self {
                    $(Self::$feature => $macro,)*
                }
            }

            /// The features that this one turns on as well.
            pub(crate) fn implied(self) -> &'static [Self] {
                match self {
                    $(Self::$feature => &[$(Self::$implied),*],)*
                }
            }
        }
    };
}

features! {
    Sse3 = "sse3", "sse3", "__SSE3__", [];
    Ssse3 = "ssse3", "ssse3", "__SSSE3__", [Sse3];
    Sse41 = "sse4.1", "sse4.1", "__SSE4_1__", [Ssse3];
    Sse42 = "sse4.2", "sse4.2", "__SSE4_2__", [Sse41, Popcnt];
    Popcnt = "popcnt", "popcnt", "__POPCNT__", [];
    Avx = "avx", "avx", "__AVX__", [Sse42];
    Avx2 = "avx2", "avx2", "__AVX2__", [Avx];
    Fma = "fma", "fma", "__FMA__", [Avx];
    F16c = "f16c", "f16c", "__F16C__", [Avx];
    Aes = "aes", "aes", "__AES__", [];
    Pclmul = "pclmul", "pclmulqdq", "__PCLMUL__", [];
    Sha = "sha", "sha", "__SHA__", [];
    Bmi = "bmi", "bmi1", "__BMI__", [];
    Bmi2 = "bmi2", "bmi2", "__BMI2__", [];
    Lzcnt = "lzcnt", "lzcnt", "__LZCNT__", [];
}

/// Answers `__builtin_cpu_supports`, which may also ask for sets that hotc has no intrinsics for.
pub fn processor_has(name: &[u8]) -> Option<bool> {
    macro_rules! detect {
        ($name:expr, $($known:tt)*) => {
            match $name {
                "cmov" | "mmx" | "x86-64" => Some(true),
                $($known => Some(is_x86_feature_detected!($known)),)*
                _ => None,
            }
        };
    }
    let name = str::from_utf8(name).ok()?;
    let own = Feature::ALL.iter().find(|feature| feature.name() == name);
    own.map(|feature| feature.is_available()).or_else(|| {
        detect!(name, "sse" "sse2" "sse4a" "adx" "abm" "movbe" "rdseed" "xsave" "cmpxchg16b" "gfni"
            "vaes" "vpclmulqdq" "avxvnni" "avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512cd"
            "avx512vbmi" "avx512vbmi2" "avx512ifma" "avx512vnni" "avx512bitalg" "avx512bf16"
            "avx512fp16" "avx512vpopcntdq")
    })
}

/// What the code generator may use by itself, whichever features a script asks for.
pub fn host_cpu(disabled: &[Feature]) -> Cpu {
    use Feature::*;
    let is_usable = |feature: &Feature| feature.is_available() && !disabled.contains(feature);
    let has = |features: &[Feature]| features.iter().all(is_usable);
    Cpu {
        sse4: has(&[Sse3, Ssse3, Sse41, Sse42]),
        avx2: has(&[Avx, Avx2]),
        fma: has(&[Fma]),
        bmi: has(&[Bmi, Bmi2]),
        lzcnt: has(&[Lzcnt]),
        popcnt: has(&[Popcnt]),
        f16c: has(&[F16c]),
        aes: has(&[Aes]),
        pclmul: has(&[Pclmul]),
        sha: has(&[Sha]),
    }
}

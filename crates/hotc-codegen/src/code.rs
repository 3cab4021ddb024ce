//! Machine code that is not linked yet: what a back end hands to a linker.

use hotc_ir::{Position, Slot, SymbolId};

/// The code of any number of functions. All offsets count from the start of `bytes`, and each
/// list is in the order in which the functions were compiled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// Instructions, and the constants and jump tables that they read.
    pub bytes: Vec<u8>,
    pub functions: Vec<FunctionCode>,
    pub labels: Vec<LabelCode>,
    pub relocations: Vec<Relocation>,
    /// By rising offset. Each position holds from its offset up to the next entry's.
    pub positions: Vec<(u32, Position)>,
    /// Those of the functions that keep theirs, each with its function's offset. In rising order.
    pub slots: Vec<((u32, Slot), SlotPlace)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotPlace {
    /// At this offset from the frame pointer.
    InFrame(i32),
    /// At this offset from `r15`.
    Aligned(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionCode {
    pub symbol: SymbolId,
    pub offset: u32,
    /// The size of the instructions. The function's constants and jump tables follow them.
    pub size: u32,
    /// As [`Function::align`](hotc_ir::Function::align).
    pub align: u32,
}

/// A label whose address is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelCode {
    pub symbol: SymbolId,
    pub offset: u32,
}

/// A 32-bit field that the linker fills with a distance, through [`patch`](crate::patch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the field is.
    pub offset: u32,
    pub kind: RelocationKind,
    pub target: Target,
    /// As in ELF: the field holds the address, plus this, less the field's own address.
    pub addend: i32,
}

/// A *slot* is a pointer close to the code that holds the target's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// Refers to the target itself, which must be close to the code.
    Near,
    /// A call through a slot, which the linker may relax to a direct call.
    Call,
    /// A load from a slot, which the linker may relax to computing the address.
    LoadAddress,
    /// A comparison of the body in the target's cell with the body that the field is in.
    Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(SymbolId),
    Helper(Helper),
}

macro_rules! helpers {
    ($($(#[$attribute:meta])* $helper:ident = $name:literal,)*) => {
        /// A C function that generated code calls though the program does not name it. Those
        /// with two leading underscores are libgcc's, except [`Helper::ThreadLocal`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($(#[$attribute])* $helper,)*
        }

        impl Helper {
            /// Indexed by `helper as usize`.
            pub const ALL: &[Self] = &[$(Self::$helper,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$helper => $name,)*
                }
            }
        }
    };
}

helpers! {
    Memcpy = "memcpy",
    Memset = "memset",
    /// `void *(void *descriptor)`: this thread's copy of a thread-local symbol. The descriptor
    /// is whatever the linker gives as the symbol's address.
    ThreadLocal = "__hotc_thread_local",
    DivI128 = "__divti3",
    DivU128 = "__udivti3",
    RemI128 = "__modti3",
    RemU128 = "__umodti3",
    I128ToF32 = "__floattisf",
    I128ToF64 = "__floattidf",
    I128ToF80 = "__floattixf",
    I128ToF128 = "__floattitf",
    U128ToF32 = "__floatuntisf",
    U128ToF64 = "__floatuntidf",
    U128ToF80 = "__floatuntixf",
    U128ToF128 = "__floatuntitf",
    F32ToI128 = "__fixsfti",
    F64ToI128 = "__fixdfti",
    F80ToI128 = "__fixxfti",
    F128ToI128 = "__fixtfti",
    F32ToU128 = "__fixunssfti",
    F64ToU128 = "__fixunsdfti",
    F80ToU128 = "__fixunsxfti",
    F128ToU128 = "__fixunstfti",
    AddF128 = "__addtf3",
    SubF128 = "__subtf3",
    MulF128 = "__multf3",
    DivF128 = "__divtf3",
    EqualF128 = "__eqtf2",
    LessF128 = "__letf2",
    GreaterF128 = "__getf2",
    I32ToF128 = "__floatsitf",
    I64ToF128 = "__floatditf",
    U32ToF128 = "__floatunsitf",
    U64ToF128 = "__floatunditf",
    F128ToI32 = "__fixtfsi",
    F128ToI64 = "__fixtfdi",
    F128ToU32 = "__fixunstfsi",
    F128ToU64 = "__fixunstfdi",
    F32ToF128 = "__extendsftf2",
    F64ToF128 = "__extenddftf2",
    F80ToF128 = "__extendxftf2",
    F128ToF32 = "__trunctfsf2",
    F128ToF64 = "__trunctfdf2",
    F128ToF80 = "__trunctfxf2",
}

impl Code {
    /// What the layout counts on, unless a function asks for more.
    pub const ALIGN: usize = 64;

    /// The bytes must be placed at a multiple of this.
    pub fn align(&self) -> usize {
        self.functions.iter().map(|function| function.align as usize).fold(Self::ALIGN, usize::max)
    }

    /// Empties the code and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.functions.clear();
        self.labels.clear();
        self.relocations.clear();
        self.positions.clear();
        self.slots.clear();
    }

    /// `None` if the code never uses the slot.
    pub fn slot_place(&self, function: &FunctionCode, slot: Slot) -> Option<SlotPlace> {
        let index = self.slots.binary_search_by_key(&(function.offset, slot), |it| it.0).ok()?;
        Some(self.slots[index].1)
    }

    /// The function whose instructions include the one at `offset`.
    pub fn function_at(&self, offset: u32) -> Option<FunctionCode> {
        let after = self.functions.partition_point(|function| function.offset <= offset);
        self.functions[..after].last().copied().filter(|it| offset < it.offset + it.size)
    }

    /// The place in the source that the instruction at `offset` comes from.
    pub fn position_at(&self, offset: u32) -> Option<Position> {
        let after = self.positions.partition_point(|&(start, _)| start <= offset);
        Some(self.positions[after.checked_sub(1)?].1)
    }
}

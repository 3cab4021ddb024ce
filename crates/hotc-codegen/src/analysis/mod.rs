//! Decides where a function's variables live, for the quick tier of any target.
//!
//! A *variable* here is a `Var` of the IR, or a value that lives past a label or for long. Every
//! other value is a *temporary*, which the emitter places as it goes. *Gap* `n` is the moment
//! just before instruction `n`.
//!
//! 1. `blocks` reads the function forwards, for its blocks, its loops and how often each runs.
//! 2. `lanes` gives each variable a bit of a `u64`, and solves liveness at the loop heads.
//! 3. `ranges` reads it backwards, for dead code, last uses and the gaps where variables live.
//! 4. `assign` gives registers to variables, the most used first.
//!
//! At most 64 variables are followed at any point, which keeps every step linear.

mod assign;
mod blocks;
mod lanes;
mod ranges;

use hotc_ir::{Function, Type};

use crate::register::{Reg, RegSet, RegisterFile};

/// Stands for no index.
pub const NONE: u32 = u32::MAX;

/// The analysis of one function. The next one reuses its memory.
#[derive(Default)]
pub struct Analysis {
    /// By instruction.
    pub values: Vec<Value>,
    /// The IR's variables, under their own numbers, and then the values that count as variables.
    pub variables: Vec<Variable>,
    pub labels: Vec<LabelInfo>,
    /// By gap: the registers in use. The stack pointer is in the set if a call follows the gap.
    pub occupied: Vec<RegSet>,
    /// By gap, or empty: the registers whose variables are [`Variable::is_mirrored`].
    pub mirrored: Vec<RegSet>,
    /// The callee-saved registers that variables use.
    pub callee_saved: RegSet,

    blocks: Vec<Block>,
    /// Each mention of a variable in order: twice its number, plus one if it is written.
    mentions: Vec<u32>,
    /// Whether a jump goes backwards or is indirect, so that one backward pass cannot follow it.
    has_loops: bool,
    /// The loops around the current block, innermost last.
    open_loops: Vec<OpenLoop>,
    /// Runs of instructions that loops hold together, the earliest last.
    loop_spans: Vec<(u32, u32)>,
    /// In order: the variables that take a lane over, when there are too many for one lane each.
    handovers: Vec<Handover>,
    segments: Vec<Segment>,
    /// Variables in their low 32 bits, sorted by the bits above.
    order: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Value {
    /// One past the last instruction that needs this one. Zero for dead code.
    pub end: u32,
    /// The variable that stands for the value, or [`NONE`] for a temporary.
    pub variable: u32,
    pub wish: Wish,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub ty: Type,
    pub home: Home,
    /// Calls overwrite its register, and each assignment also stores it, so that they need not.
    pub is_mirrored: bool,
    /// It is a parameter, and something reads its first value.
    pub is_received: bool,
    pub wish: Wish,
    /// How often it is read or written. Zero if live code never mentions it.
    pub weight: u64,

    /// How often it is written.
    write_weight: u64,
    /// How often a call is made while it lives.
    call_weight: u64,
    scope_start: u32,
    last_mention: u32,
    /// Below 64 if its liveness is followed. It can have a register only then.
    lane: u8,
    /// The first of its segments.
    segments: u32,
}

#[derive(Clone, Copy)]
pub struct LabelInfo {
    /// It heads a loop that holds no other.
    pub is_inner_loop: bool,

    /// The block that it starts.
    block: u32,
    /// The last block that jumps back to it.
    loop_end: u32,
    /// The chance that a jump from above arrives here.
    chance: f32,
}

/// Where a value or a variable stays for its whole life.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home(i32);

/// The register that would save a move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Wish(u32);

/// Instructions that are entered only at the first and left only at the last.
#[derive(Clone, Copy, Default)]
struct Block {
    start: u32,
    end: u32,
    mentions_end: u32,
    frequency: u32,
    /// The lanes that it reads before it writes them.
    reads: u64,
    writes: u64,
    live_in: u64,
}

#[derive(Clone, Copy)]
struct OpenLoop {
    label: u32,
    last_block: u32,
    chance: f32,
}

#[derive(Clone, Copy)]
struct Handover {
    /// The first instruction at which the lane is the new owner's.
    at: u32,
    lane: u8,
    previous_owner: u32,
    owner: u32,
}

/// A run of gaps in which a variable is live.
#[derive(Clone, Copy)]
struct Segment {
    start: u32,
    end: u32,
    next: u32,
}

impl Analysis {
    /// No variable gets one of the `reserved` registers.
    pub fn run(&mut self, function: &Function, registers: &RegisterFile, reserved: RegSet) {
        self.find_blocks(function);
        self.estimate_frequencies(function);
        self.assign_lanes(function);
        if self.has_loops {
            self.solve_liveness(function);
        }
        self.find_ranges(function, registers);
        self.assign_registers(function, registers, reserved);
    }

    /// The register that a wish asks for, if it has one.
    #[inline]
    pub fn wished(&self, wish: Wish) -> RegSet {
        match wish.0.checked_sub(Wish::FIRST_VARIABLE) {
            None => Reg(wish.0 as u8).set(),
            Some(variable) => self
                .variables
                .get(variable as usize)
                .map_or(RegSet::EMPTY, |it| it.home.register().map_or(RegSet::EMPTY, Reg::set)),
        }
    }
}

impl Home {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn in_register(register: Reg) -> Self {
        Self(i32::from(register.0) << 1 | 1)
    }

    /// At an offset from the frame pointer, which is even and not zero.
    #[inline]
    pub fn in_frame(offset: i32) -> Self {
        Self(offset)
    }

    #[inline]
    pub fn register(self) -> Option<Reg> {
        (self.0 & 1 != 0).then_some(Reg((self.0 >> 1) as u8))
    }

    /// The offset of a home that is in the frame.
    #[inline]
    pub fn offset(self) -> i32 {
        self.0
    }
}

impl Wish {
    pub const NONE: Self = Self(NONE);
    const FIRST_VARIABLE: u32 = 32;

    #[inline]
    fn register(register: Reg) -> Self {
        Self(register.0.into())
    }

    /// For whichever register `variable` has.
    #[inline]
    fn like(variable: u32) -> Self {
        Self(variable + Self::FIRST_VARIABLE)
    }
}

impl Variable {
    fn new(ty: Type, scope_start: u32) -> Self {
        Self {
            ty,
            home: Home::NONE,
            is_mirrored: false,
            is_received: false,
            wish: Wish::NONE,
            weight: 0,
            write_weight: 0,
            call_weight: 0,
            scope_start,
            last_mention: 0,
            lane: u8::MAX,
            segments: NONE,
        }
    }

    /// Its bit in a set of lanes, or no bit.
    #[inline]
    fn bit(&self) -> u64 {
        1u64.unbounded_shl(self.lane.into())
    }
}

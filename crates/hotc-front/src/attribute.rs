//! GNU and C23 attributes: which ones hotc knows, and what a declaration collects from them.

use crate::names::Name;
use crate::tree::ExprId;

/// The attributes of one declaration or type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub flags: Flags,
    /// In bytes, or 0, like the next.
    pub align: u32,
    pub vector_size: u32,
    pub mode: Option<Name>,
    pub cleanup: Option<ExprId>,
    pub alias: Option<Name>,
    /// From `asm("name")`.
    pub link_name: Option<Name>,
    /// From `__hotc_instruction("…")`.
    pub instruction: Option<Name>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub format: Option<Format>,
}

/// The function takes a `printf` format. Arguments count from 0.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub string: u8,
    pub first_value: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    pub const PACKED: Self = Self(1);
    pub const TRANSPARENT_UNION: Self = Self(1 << 1);
    pub const WEAK: Self = Self(1 << 2);
    pub const WEAK_REFERENCE: Self = Self(1 << 3);
    pub const USED: Self = Self(1 << 4);
    pub const NORETURN: Self = Self(1 << 5);
    pub const RETURNS_TWICE: Self = Self(1 << 6);
    pub const ALWAYS_INLINE: Self = Self(1 << 7);
    pub const NOINLINE: Self = Self(1 << 8);
    pub const GNU_INLINE: Self = Self(1 << 9);
    pub const COMMON: Self = Self(1 << 10);
    /// The two policies for a reload, which are specifiers.
    pub const PRESERVE: Self = Self(1 << 13);
    pub const HOTSWAP: Self = Self(1 << 14);
    /// The alignment comes from `_Alignas`, whose rules are stricter than the attribute's.
    pub const ALIGNAS: Self = Self(1 << 15);

    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// The policies among these.
    #[inline]
    pub fn policy(self) -> Self {
        Self(self.0 & (Self::PRESERVE.0 | Self::HOTSWAP.0))
    }

    /// The policy in quotes, for a message, if there is one.
    #[inline]
    pub fn policy_word(self) -> Option<&'static str> {
        let word = if self.has(Self::PRESERVE) { "'preserve'" } else { "'hotswap'" };
        (self.policy().0 != 0).then_some(word)
    }

    #[inline]
    pub fn add(&mut self, flags: Self) {
        self.0 |= flags.0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Flag(Flags),
    Aligned,
    VectorSize,
    Mode,
    Cleanup,
    Alias,
    WeakReference,
    Constructor,
    Destructor,
    Format,
    Section,
    /// It only steers warnings, optimization or object files.
    Harmless,
    /// It changes what the program means, in a way that hotc does not implement.
    Unsupported,
}

/// For `__has_attribute`.
pub fn is_supported(name: &[u8]) -> bool {
    classify(name).is_some_and(|attribute| attribute != Attribute::Unsupported)
}

/// `__name__` means `name`.
pub fn without_underscores(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}

#[rustfmt::skip]
pub fn classify(name: &[u8]) -> Option<Attribute> {
    use Attribute::*;
    Some(match without_underscores(name) {
        b"packed" => Flag(Flags::PACKED),
        b"transparent_union" => Flag(Flags::TRANSPARENT_UNION),
        b"weak" => Flag(Flags::WEAK),
        b"used" => Flag(Flags::USED),
        b"noreturn" | b"_Noreturn" => Flag(Flags::NORETURN),
        b"returns_twice" => Flag(Flags::RETURNS_TWICE),
        b"always_inline" => Flag(Flags::ALWAYS_INLINE),
        b"noinline" | b"noipa" => Flag(Flags::NOINLINE),
        b"gnu_inline" => Flag(Flags::GNU_INLINE),
        b"common" => Flag(Flags::COMMON),
        b"aligned" => Aligned,
        b"vector_size" => VectorSize,
        b"mode" => Mode,
        b"cleanup" => Cleanup,
        b"alias" => Alias,
        b"weakref" => WeakReference,
        b"constructor" => Constructor,
        b"destructor" => Destructor,
        b"format" => Format,
        b"section" => Section,
        b"nothrow" | b"leaf" | b"nonnull" | b"const" | b"pure" | b"malloc" | b"access"
        | b"alloc_align" | b"alloc_size" | b"artificial" | b"assume" | b"assume_aligned" | b"cdecl"
        | b"cold" | b"deprecated" | b"designated_init" | b"error" | b"externally_visible"
        | b"fallthrough" | b"fastcall" | b"flatten" | b"force_align_arg_pointer" | b"format_arg"
        | b"gcc_struct" | b"hot" | b"may_alias" | b"maybe_unused" | b"no_icf"
        | b"no_instrument_function" | b"no_profile_instrument_function" | b"no_reorder"
        | b"no_sanitize" | b"no_sanitize_address" | b"no_sanitize_thread"
        | b"no_sanitize_undefined" | b"no_split_stack" | b"no_stack_protector" | b"noclone"
        | b"nocommon" | b"nodiscard" | b"nonstring" | b"noplt" | b"optimize" | b"regparm"
        | b"reproducible" | b"retain" | b"returns_nonnull" | b"sentinel" | b"simd"
        | b"stack_protect" | b"stdcall" | b"sysv_abi" | b"target" | b"target_clones"
        | b"tls_model" | b"unavailable" | b"unsequenced" | b"unused" | b"visibility"
        | b"warn_unused_result" | b"warning" => Harmless,
        b"copy" | b"ifunc" | b"interrupt" | b"ms_abi" | b"ms_struct" | b"naked"
        | b"no_caller_saved_registers" | b"scalar_storage_order" | b"symver" => Unsupported,
        _ => return None,
    })
}

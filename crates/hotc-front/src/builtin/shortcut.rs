//! What hotc knows of the C library's functions by their names alone: which never return or
//! return twice, which take a format, and which can be done in place of a call.

use hotc_ir::{Condition, Span, Type, UnaryOp};

use super::float::SUFFIXES;
use crate::attribute::{Flags, Format};
use crate::check::Checker;
use crate::objects::{GlobalId, State, Visibility};
use crate::token::Location;
use crate::tree::{ExprId, Intrinsic};
use crate::types::TypeId;

/// Above this the library's own copying is at least as fast.
const MAX_INLINE_BYTES: i128 = 256;

#[derive(Clone, Copy, Debug)]
pub enum Shortcut {
    Copy,
    Fill,
    Length,
    Alloca,
    IntegerAbs,
    FloatAbs,
    CopySign,
    SquareRoot,
    RealPart,
    ImaginaryPart,
    Conjugate,
}

fn shortcut_named(name: &str) -> Option<Shortcut> {
    Some(match name {
        "memcpy" => Shortcut::Copy,
        "memset" => Shortcut::Fill,
        "strlen" => Shortcut::Length,
        "alloca" => Shortcut::Alloca,
        "abs" | "labs" | "llabs" | "imaxabs" => Shortcut::IntegerAbs,
        "sqrt" | "sqrtf" => Shortcut::SquareRoot,
        _ if !name.starts_with(['c', 'f']) => return None,
        _ => SUFFIXES.iter().find_map(|(suffix, _)| match name.strip_suffix(suffix)? {
            "fabs" => Some(Shortcut::FloatAbs),
            "copysign" => Some(Shortcut::CopySign),
            "creal" => Some(Shortcut::RealPart),
            "cimag" => Some(Shortcut::ImaginaryPart),
            "conj" => Some(Shortcut::Conjugate),
            _ => None,
        })?,
    })
}

impl Checker<'_> {
    /// The first time, this also gives the function the attributes that its name implies.
    #[inline]
    pub fn shortcut_of(&mut self, id: GlobalId) -> Option<Shortcut> {
        let global = &self.objects.globals[id];
        if global.state != State::Declared || global.visibility != Visibility::External {
            return None;
        }
        global.shortcut.unwrap_or_else(|| self.recognize(id))
    }

    fn recognize(&mut self, id: GlobalId) -> Option<Shortcut> {
        let global = &mut self.objects.globals[id];
        let name = self.input.names.text(global.name?);
        match &*name {
            "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" | "vfork" | "getcontext"
            | "swapcontext" => global.flags.add(Flags::RETURNS_TWICE),
            // After a crash, a watched program goes on from here.
            "hotc_reload_point" if self.options.is_reloadable => {
                global.flags.add(Flags::RETURNS_TWICE)
            }
            "abort" | "exit" | "_Exit" | "_exit" => global.flags.add(Flags::NORETURN),
            "printf" => global.format = Some(Format { string: 0, first_value: 1 }),
            "fprintf" | "sprintf" | "dprintf" => {
                global.format = Some(Format { string: 1, first_value: 2 })
            }
            "snprintf" => global.format = Some(Format { string: 2, first_value: 3 }),
            _ => {}
        }
        let (ty, is_renamed) = (global.ty, global.link_name.is_some() || global.alias.is_some());
        let mut shortcut = shortcut_named(&name).filter(|_| !is_renamed);
        if shortcut.is_some() {
            let name = name.into_owned();
            let standard = self.library_type(&name);
            let has_prototype =
                self.types.signature(ty).is_some_and(|signature| signature.has_prototype);
            shortcut = shortcut.filter(|_| {
                has_prototype
                    && standard.is_some_and(|standard| self.types.are_compatible(standard, ty))
            });
        }
        *self.objects.globals[id].shortcut.insert(shortcut)
    }

    /// What can stand in for `call`, whose arguments have been converted.
    pub fn take_shortcut(
        &mut self,
        shortcut: Shortcut,
        call: ExprId,
        arguments: Span,
        at: Location,
    ) -> Option<ExprId> {
        let (ty, list) = (self.type_of(call), arguments.of(&self.tree.expr_lists));
        let (first, last) = (*list.first()?, *list.last()?);
        if list.iter().any(|&argument| self.type_of(argument).is_error()) {
            return None;
        }
        let is_small = self.tree.constant(last).is_some_and(|size| size <= MAX_INLINE_BYTES);
        Some(match shortcut {
            Shortcut::Copy if is_small => {
                self.intrinsic(Intrinsic::CopyMemory, &[first, list[1], last], ty, at)
            }
            Shortcut::Fill if is_small && self.tree.constant(list[1]) == Some(0) => {
                self.intrinsic(Intrinsic::ZeroMemory, &[first, last], ty, at)
            }
            Shortcut::Copy | Shortcut::Fill => return None,
            Shortcut::Length => self.constant(self.literal_text(first)?.len() as i128, ty, at),
            Shortcut::Alloca => self.alloca(first, 0, at),
            Shortcut::FloatAbs => self.promoted_unary(UnaryOp::Abs, first, at),
            Shortcut::CopySign => self.copy_sign(first, last, at),
            Shortcut::Conjugate => self.negate_complex(first, false, at),
            Shortcut::RealPart | Shortcut::ImaginaryPart => {
                let part =
                    self.complex_part(first, matches!(shortcut, Shortcut::ImaginaryPart), at);
                self.rvalue(part, ty)
            }
            Shortcut::IntegerAbs => self.with_setup(|check| {
                let (value, zero) = (check.save(first), check.constant(0, ty, at));
                let negated = check.promoted_unary(UnaryOp::Negate, value, at);
                let (negated, is_negative) =
                    (check.save(negated), check.comparison(Condition::Less, value, zero, at));
                check.conditional(is_negative, Some(negated), value, at)
            }),
            Shortcut::SquareRoot => self.square_root(call, arguments, ty, at),
        })
    }

    /// The library is still called for a negative number, since it sets `errno`.
    fn square_root(&mut self, call: ExprId, arguments: Span, ty: TypeId, at: Location) -> ExprId {
        debug_assert!(matches!(self.types[ty].machine, Some(Type::F32 | Type::F64)));
        self.with_setup(|check| {
            let value = check.save(check.tree.expr_lists[arguments.start as usize]);
            check.tree.expr_lists[arguments.start as usize] = value;
            let zero = check.constant(0, ty, at);
            let root = check.promoted_unary(UnaryOp::SquareRoot, value, at);
            let is_negative = check.comparison(Condition::Less, value, zero, at);
            check.conditional(is_negative, Some(call), root, at)
        })
    }
}

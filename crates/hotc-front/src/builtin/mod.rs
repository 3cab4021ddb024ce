//! gcc's builtin functions, each spelled out in the tree's own operations.

mod atomic;
mod float;
mod general;
mod generic_math;
mod integer;
pub mod library;
mod shortcut;

use std::ops::RangeInclusive;

use smallvec::SmallVec;

pub use shortcut::Shortcut;

use crate::check::Checker;
use crate::names::Name;
use crate::token::Location;
use crate::tree::ExprId;

#[derive(Clone, Copy)]
pub enum Builtin {
    Form(Form),
    Function(Function),
}

/// A builtin with a type among its arguments, which the parser has to know.
#[derive(Clone, Copy)]
pub enum Form {
    OffsetOf,
    TypesCompatible,
    VaArg,
    ConvertVector,
}

/// A builtin, with how many arguments it takes.
#[derive(Clone, Copy)]
pub struct Function {
    kind: Kind,
    least: u8,
    most: u8,
}

#[derive(Clone, Copy)]
enum Kind {
    General(general::General),
    Integer(integer::Integer),
    Float(float::Float),
    Atomic(atomic::Atomic),
}

/// For `__has_builtin`.
pub fn is_builtin(name: &[u8]) -> bool {
    let library_name = name.strip_prefix(b"__builtin_").unwrap_or(name);
    find(name).is_some() || str::from_utf8(library_name).is_ok_and(library::has_function)
}

/// Library functions under a `__builtin_` name are not among these.
pub fn find(name: &[u8]) -> Option<Builtin> {
    let name = str::from_utf8(name).ok()?;
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::find(name).map(Builtin::Function);
    };
    Some(Builtin::Form(match name {
        "offsetof" => Form::OffsetOf,
        "types_compatible_p" => Form::TypesCompatible,
        "va_arg" => Form::VaArg,
        "convertvector" => Form::ConvertVector,
        _ => {
            return general::find(name)
                .or_else(|| integer::find(name))
                .or_else(|| float::find(name))
                .map(Builtin::Function);
        }
    }))
}

impl Function {
    /// A count of `u8::MAX` is no limit.
    fn new(kind: Kind, counts: RangeInclusive<u8>) -> Self {
        Self { kind, least: *counts.start(), most: *counts.end() }
    }
}

impl Checker<'_> {
    /// The arguments are the open expressions from `first` on.
    pub fn builtin_call(
        &mut self,
        function: Function,
        name: Name,
        first: usize,
        at: Location,
    ) -> ExprId {
        let arguments: SmallVec<ExprId, 8> = self.open_exprs.drain(first..).collect();
        let count = u8::try_from(arguments.len()).unwrap_or(u8::MAX);
        if !(function.least..=function.most).contains(&count) {
            let how = if count < function.least { "few" } else { "many" };
            return self.fail(at, format!("too {how} arguments to {}", self.quote(name)));
        }
        if let Some(&faulty) = arguments.iter().find(|&&argument| self.type_of(argument).is_error())
        {
            return faulty;
        }
        self.with_setup(|check| {
            let result = match function.kind {
                Kind::General(general) => check.general_builtin(general, &arguments, at),
                Kind::Integer(integer) => check.integer_builtin(integer, &arguments, at),
                Kind::Float(float) => check.float_builtin(float, &arguments, at),
                Kind::Atomic(atomic) => check.atomic_builtin(atomic, &arguments, at),
            };
            result.unwrap_or_else(|wanted| {
                check.fail(at, format!("{} needs {wanted}", check.quote(name)))
            })
        })
    }

    /// Evaluates arguments whose values do not matter, as part of the setup.
    fn discard(&mut self, arguments: &[ExprId]) {
        let effects = arguments.iter().filter(|&&argument| self.tree.constant(argument).is_none());
        self.setup.extend(effects);
    }
}

/// The call's expression, or what its arguments should have been.
type Outcome = Result<ExprId, &'static str>;

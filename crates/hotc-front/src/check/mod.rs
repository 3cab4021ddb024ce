//! Gives meaning to what the parser recognizes: resolves names, applies C's typing rules, reports
//! violations and builds the [`Tree`].
//!
//! A mistake never stops checking. It yields a node of the error type, about which nothing more
//! is said.

mod access;
mod asm;
mod call;
mod complex;
mod convert;
mod declaration;
mod derive;
mod evaluate;
mod finish;
mod format;
mod function;
mod image;
mod initializer;
mod linkage;
mod literal;
mod operator;
mod scope;
mod statement;
mod suggest;
mod tag;
mod vector;

use hashbrown::HashMap;
use hotc_ir::{Span, Table};

pub use convert::Purpose;
pub use declaration::{Declaration, Specifiers, Storage};
pub use function::Body;
pub use initializer::{Cursor, Initializer, Object};
pub use operator::Operation;
pub use scope::{Binding, ConstantId, Entry, Namespace, Scopes};
pub use tag::{TagKind, TagUse};

use crate::keyword::{KEYWORDS, Reserved};
use crate::names::Name;
use crate::objects::{GlobalId, Objects};
use crate::options::Options;
use crate::patch::{Counts, Site};
use crate::preprocess::Preprocessor;
use crate::stack::Stack;
use crate::token::Location;
use crate::tree::{Bits, Expr, ExprId, ExprKind, Intrinsic, Local, LocalId, StmtId, Tree};
use crate::types::{TypeId, TypeInfo, Types};

pub struct Checker<'a> {
    /// It owns the names and the diagnostics too.
    pub input: Preprocessor<'a>,
    pub options: &'a Options,
    pub types: Types,
    pub tree: Tree,
    pub objects: Objects,
    /// The bodies so far, if the unit is to be reloaded.
    pub sites: Vec<Site>,
    pub scopes: Scopes,
    pub stack: Stack,
    /// Enumerators: the value, its type, and the enum that lists it.
    constants: Table<ConstantId, (Bits, TypeId, TypeId)>,
    /// Globals that have linkage but no declaration at file scope.
    pub hidden_globals: HashMap<Name, GlobalId>,
    weak_pragmas: Vec<Name>,
    pub function: function::State,
    pub va_list: TypeId,
    /// Expressions must stay free of temporaries, so that they can be evaluated now.
    pub in_static_initializer: bool,
    suggestion_count: u32,

    /// The items of lists that are still being parsed, innermost last.
    pub open_exprs: Vec<ExprId>,
    pub open_stmts: Vec<StmtId>,
    /// What must be evaluated before the expression or declaration that is being built: the
    /// lengths of variable arrays, and the assignments of temporaries.
    pub setup: Vec<ExprId>,
}

/// What the declarations so far have made known, apart from types.
#[derive(Clone)]
pub struct Knowledge {
    pub objects: Objects,
    pub sites: Vec<Site>,
    scopes: Scopes,
    constants: Table<ConstantId, (Bits, TypeId, TypeId)>,
    hidden_globals: HashMap<Name, GlobalId>,
    weak_pragmas: Vec<Name>,
    va_list: TypeId,
}

impl Knowledge {
    /// A copy that starts a new module.
    pub fn for_patch(&self) -> Self {
        Self {
            objects: self.objects.without_module(),
            sites: Vec::new(),
            scopes: self.scopes.clone(),
            constants: self.constants.clone(),
            hidden_globals: self.hidden_globals.clone(),
            weak_pragmas: Vec::new(),
            va_list: self.va_list,
        }
    }
}

impl<'a> Checker<'a> {
    pub fn new(input: Preprocessor<'a>, options: &'a Options) -> Self {
        let (objects, sites, constants, hidden_globals, weak_pragmas, va_list) = Default::default();
        let scopes = Scopes::new();
        let nothing =
            Knowledge { objects, sites, scopes, constants, hidden_globals, weak_pragmas, va_list };
        let mut checker = Self::recall(input, options, Types::new(), nothing);
        checker.declare_soft_keywords();
        checker.declare_builtin_types();
        checker
    }

    pub fn recall(
        input: Preprocessor<'a>,
        options: &'a Options,
        types: Types,
        knowledge: Knowledge,
    ) -> Self {
        let Knowledge { objects, sites, scopes, constants, hidden_globals, weak_pragmas, va_list } =
            knowledge;
        Self {
            input,
            options,
            types,
            tree: Tree::default(),
            objects,
            sites,
            scopes,
            stack: Stack::here(),
            constants,
            hidden_globals,
            weak_pragmas,
            function: function::State::default(),
            va_list,
            in_static_initializer: false,
            suggestion_count: 0,
            open_exprs: Vec::new(),
            open_stmts: Vec::new(),
            setup: Vec::new(),
        }
    }

    pub fn into_parts(self) -> (Preprocessor<'a>, Types, Knowledge) {
        let Self {
            input,
            types,
            objects,
            sites,
            scopes,
            constants,
            hidden_globals,
            weak_pragmas,
            va_list,
            ..
        } = self;
        (
            input,
            types,
            Knowledge { objects, sites, scopes, constants, hidden_globals, weak_pragmas, va_list },
        )
    }

    pub fn counts(&self) -> Counts {
        Counts {
            globals: self.objects.globals.len(),
            records: self.types.records.len(),
            enums: self.types.enums.len(),
        }
    }

    /// Without `-std=`, a program may declare the words that C23 reserves.
    fn declare_soft_keywords(&mut self) {
        for (index, &(_, keyword, reserved)) in KEYWORDS.iter().enumerate() {
            if reserved == Reserved::C23 && self.options.dialect.standard.is_none() {
                self.scopes.declare(
                    Name(index as u32),
                    Binding::Keyword(keyword),
                    Location::default(),
                );
            }
        }
    }

    /// Forgets the external declaration that has just been dealt with.
    pub fn reset(&mut self) {
        self.tree.clear();
        self.open_exprs.clear();
        self.open_stmts.clear();
        self.setup.clear();
    }

    #[cold]
    pub fn error(&mut self, location: Location, message: impl Into<String>) {
        self.input.diagnostics.error(location, message);
    }

    #[cold]
    pub fn warning(&mut self, name: &'static str, location: Location, message: impl Into<String>) {
        self.input.diagnostics.warning(name, location, message);
    }

    /// An error that `-fpermissive` makes a warning.
    #[cold]
    pub fn permissive_error(
        &mut self,
        name: &'static str,
        at: Location,
        message: impl Into<String>,
    ) {
        self.input.diagnostics.permissive_error(name, at, message);
    }

    #[cold]
    pub fn note(&mut self, location: Location, message: impl Into<String>) {
        if location != Location::default() {
            self.input.diagnostics.note(location, message);
        }
    }

    /// Reports an error, and returns the node that stands for the faulty expression.
    #[cold]
    pub fn fail(&mut self, location: Location, message: impl Into<String>) -> ExprId {
        self.error(location, message);
        self.error_node(location)
    }

    /// Fails over one operand's type, which replaces `{}`, unless that was already reported.
    #[cold]
    pub fn fail_with_type(&mut self, location: Location, message: &str, ty: TypeId) -> ExprId {
        self.error_with_type(location, message, ty);
        self.error_node(location)
    }

    #[cold]
    pub fn error_with_type(&mut self, location: Location, message: &str, ty: TypeId) {
        if !self.types.innermost(ty).is_error() {
            self.error(location, message.replace("{}", &self.show(ty)));
        }
    }

    #[cold]
    pub fn error_node(&mut self, location: Location) -> ExprId {
        self.node(ExprKind::Error, TypeId::ERROR, location)
    }

    /// The type in quotes, for a message.
    pub fn show(&self, ty: TypeId) -> String {
        format!("'{}'", self.types.display(ty, &self.input.names))
    }

    /// The name in quotes, for a message.
    pub fn quote(&self, name: Name) -> String {
        format!("'{}'", self.input.names.text(name))
    }

    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: TypeId, location: Location) -> ExprId {
        self.tree.exprs.add(Expr { kind, ty, location })
    }

    #[inline]
    pub fn constant(&mut self, value: i128, ty: TypeId, location: Location) -> ExprId {
        self.node(ExprKind::Constant(Bits::new(value)), ty, location)
    }

    #[inline]
    pub fn int(&mut self, value: impl Into<i128>, location: Location) -> ExprId {
        self.constant(value.into(), TypeId::INT, location)
    }

    pub fn intrinsic(
        &mut self,
        op: Intrinsic,
        arguments: &[ExprId],
        ty: TypeId,
        at: Location,
    ) -> ExprId {
        let arguments = self.list(arguments);
        self.node(ExprKind::Intrinsic(op, arguments), ty, at)
    }

    pub fn list(&mut self, exprs: &[ExprId]) -> Span {
        Span::append(&mut self.tree.expr_lists, exprs.iter().copied())
    }

    #[inline]
    pub fn expr(&self, expr: ExprId) -> Expr {
        self.tree.exprs[expr]
    }

    /// The type of the expression's value, which has no qualifiers.
    #[inline]
    pub fn type_of(&self, expr: ExprId) -> TypeId {
        self.tree.exprs[expr].ty.plain()
    }

    #[inline]
    pub fn info_of(&self, expr: ExprId) -> &TypeInfo {
        &self.types[self.tree.exprs[expr].ty]
    }

    #[inline]
    pub fn location_of(&self, expr: ExprId) -> Location {
        self.tree.exprs[expr].location
    }

    pub fn temporary(&mut self, ty: TypeId, location: Location) -> (LocalId, ExprId) {
        let local = self.tree.locals.add(Local::new(None, ty, location));
        (local, self.node(ExprKind::Local(local), ty, location))
    }

    /// Evaluates a value once, as part of the setup, and returns a node that can be used freely.
    pub fn save(&mut self, value: ExprId) -> ExprId {
        let Expr { kind, ty, location } = self.expr(value);
        if self.in_static_initializer || matches!(kind, ExprKind::Constant(_)) {
            return value;
        }
        let (_, temporary) = self.temporary(ty.plain(), location);
        let assignment = self.node(ExprKind::Assign(temporary, value), ty.plain(), location);
        self.setup.push(assignment);
        temporary
    }

    /// Builds an expression, and puts in front of it the setup that building it asked for.
    pub fn with_setup(&mut self, build: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let start = self.setup.len();
        let result = build(self);
        self.after_setup(start, result)
    }

    #[inline]
    pub fn after_setup(&mut self, start: usize, mut result: ExprId) -> ExprId {
        while self.setup.len() > start
            && let Some(step) = self.setup.pop()
        {
            result = self.sequence(step, result);
        }
        result
    }

    pub fn sequence(&mut self, first: ExprId, result: ExprId) -> ExprId {
        self.node(ExprKind::Comma(first, result), self.type_of(result), self.location_of(result))
    }
}

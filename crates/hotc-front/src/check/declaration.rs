//! Declarations of typedefs and variables, and compound literals (C23 6.7).

use hotc_ir::{Span, SymbolKind};

use super::{Binding, Checker, Initializer, Namespace};
use crate::attribute::{Attributes, Flags};
use crate::names::Name;
use crate::objects::{Global, GlobalId, Image, State, Visibility};
use crate::token::Location;
use crate::tree::{ExprId, ExprKind, Intrinsic, Local, LocalId, Part, StmtKind};
use crate::types::{Length, Qualifiers, TypeId, TypeKind};

/// Frames are addressed with 32 bits.
const MAX_LOCAL_SIZE: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Unspecified,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// What the declarators of one declaration share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specifiers {
    pub ty: TypeId,
    pub storage: Storage,
    pub is_thread_local: bool,
    pub is_inline: bool,
    pub is_constexpr: bool,
    /// No type was written, and `ty` is a qualified `int`.
    pub lacks_type: bool,
    /// `__auto_type` was written.
    pub infers_type: bool,
    pub attributes: Attributes,
}

/// One declarator with its specifiers applied.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub name: Name,
    pub ty: TypeId,
    pub location: Location,
    pub attributes: Attributes,
}

/// What an initializer after a declarator would initialize.
#[derive(Clone, Copy, Debug)]
pub enum Variable {
    Automatic(LocalId),
    Static(GlobalId),
    /// A typedef, a function, or a declaration that has been reported.
    None,
}

impl Checker<'_> {
    /// Declares something that its scope can have only one of.
    #[inline]
    pub fn declare_unique(&mut self, name: Name, binding: Binding, at: Location) {
        if let Some(prior) = self.scopes.find_here(name, Namespace::Ordinary) {
            self.error(at, format!("redefinition of {}", self.quote(name)));
            self.note(prior.location, "first declared here");
        }
        self.scopes.declare(name, binding, at);
    }

    /// Brings a name into scope, which happens before its initializer is read.
    pub fn declare(
        &mut self,
        specifiers: &Specifiers,
        declaration: &Declaration,
        has_initializer: bool,
    ) -> Variable {
        let &Declaration { name, mut ty, location: at, .. } = declaration;
        let is_file_scope = self.scopes.depth() == 0;
        let is_function = self.types[ty].is_function();
        if let Some(problem) = self.misplaced_specifier(specifiers, declaration, has_initializer) {
            self.error(at, problem.replace("{}", &self.quote(name)));
            ty = if is_function { ty } else { TypeId::ERROR };
        }
        if specifiers.attributes.flags.policy_word().is_some() {
            self.check_policy(specifiers, declaration);
        }
        if self.types[ty].is_variably_modified && !is_function {
            self.guard(None, Some("the scope of a variably modified type"), at);
        }
        if declaration.attributes.flags.has(Flags::ALIGNAS) {
            let is_object =
                !is_function && !matches!(specifiers.storage, Storage::Typedef | Storage::Register);
            self.check_alignas(declaration.attributes.align, ty, is_object, at);
        }
        if declaration.attributes.flags.has(Flags::NORETURN) && self.types[ty].is_arithmetic() {
            self.warning("attributes", at, "only a function can be 'noreturn'");
        }
        if specifiers.is_constexpr {
            ty = self.types.qualify(ty, Qualifiers::CONST);
        }
        let declaration = &Declaration { ty, ..*declaration };
        match specifiers.storage {
            Storage::Typedef => {
                self.declare_typedef(declaration);
                Variable::None
            }
            _ if is_function => {
                self.declare_linked(specifiers, declaration);
                Variable::None
            }
            _ if is_file_scope || specifiers.storage == Storage::Extern => {
                let id = self.declare_linked(specifiers, declaration);
                self.define_variable(id, specifiers.storage, has_initializer, at);
                Variable::Static(id)
            }
            _ if specifiers.storage == Storage::Static || specifiers.is_constexpr => {
                Variable::Static(self.declare_static_local(specifiers, declaration))
            }
            storage => Variable::Automatic(self.declare_automatic(declaration, storage)),
        }
    }

    #[cold]
    fn check_policy(&mut self, specifiers: &Specifiers, declaration: &Declaration) {
        let &Declaration { name, ty, location: at, .. } = declaration;
        let lasts = match specifiers.storage {
            Storage::Static | Storage::Extern => true,
            Storage::Unspecified => self.scopes.depth() == 0,
            _ => false,
        };
        let mut flags = specifiers.attributes.flags;
        if self.scopes.depth() == 0 || specifiers.storage == Storage::Extern {
            self.linked_global(name).inspect(|&id| flags.add(self.objects.globals[id].flags));
        }
        if !lasts || self.types[ty].is_function() {
            self.forbid_policy(specifiers, at);
        } else if flags.has(Flags::PRESERVE) && flags.has(Flags::HOTSWAP) {
            self.error(at, format!("{} cannot be both 'preserve' and 'hotswap'", self.quote(name)));
        } else if flags.has(Flags::PRESERVE) && specifiers.is_constexpr {
            self.error(at, format!("the constexpr {} cannot be 'preserve'", self.quote(name)));
        }
    }

    #[inline]
    pub fn forbid_policy(&mut self, specifiers: &Specifiers, at: Location) {
        if let Some(word) = specifiers.attributes.flags.policy_word() {
            self.error(at, format!("{word} applies only to global and static variables"));
        }
    }

    #[inline]
    fn misplaced_specifier(
        &self,
        specifiers: &Specifiers,
        declaration: &Declaration,
        has_initializer: bool,
    ) -> Option<&'static str> {
        use Storage::*;
        let (info, storage) = (&self.types[declaration.ty], specifiers.storage);
        let is_file_scope = self.scopes.depth() == 0;
        let is_object = storage != Typedef && !info.is_function();
        Some(match storage {
            _ if has_initializer && !is_object => "{} is not a variable, and cannot be initialized",
            _ if (specifiers.is_thread_local || specifiers.is_constexpr) && !is_object => {
                "{} is not a variable, and cannot be thread-local or constexpr"
            }
            _ if specifiers.is_inline && (storage == Typedef || is_object) => {
                "{} is not a function, and cannot be inline"
            }
            _ if specifiers.is_constexpr && !has_initializer => {
                "the constexpr {} needs an initializer"
            }
            Extern if specifiers.is_constexpr => "the constexpr {} cannot be 'extern'",
            _ if specifiers.is_constexpr
                && self.types.qualifiers(declaration.ty).without(Qualifiers::CONST)
                    != Qualifiers::NONE =>
            {
                "the constexpr {} cannot be volatile, atomic or restrict"
            }
            Register if is_file_scope && declaration.attributes.link_name.is_some() => {
                "the global register variable {} is not supported"
            }
            Auto | Register if is_file_scope => {
                "{} is at file scope, and cannot be 'auto' or 'register'"
            }
            Static | Auto | Register if info.is_function() && !is_file_scope => {
                "the function {} is declared in a block, and can only be 'extern'"
            }
            Extern if has_initializer && !is_file_scope => {
                "{} is declared 'extern' in a block, and cannot be initialized"
            }
            Unspecified | Auto | Register if specifiers.is_thread_local && !is_file_scope => {
                "the thread-local {} must be 'static' or 'extern'"
            }
            _ if !info.is_variably_modified || info.is_function() => return None,
            _ if is_file_scope => "{} is at file scope, and cannot have a variable length",
            Extern => "{} has linkage, and cannot have a variable length",
            Static if info.has_variable_size => "{} is static, and cannot have a variable length",
            _ => return None,
        })
    }

    /// C23 6.7.6.
    pub(super) fn check_alignas(&mut self, align: u32, ty: TypeId, is_allowed: bool, at: Location) {
        if !is_allowed {
            self.error(
                at,
                "'_Alignas' cannot be used on a typedef, a function, a bit-field or a register",
            );
        } else if align != 0 && align < self.types.align_of(ty) {
            self.error_with_type(at, "'_Alignas' cannot lower the alignment of {}", ty);
        }
    }

    fn declare_typedef(&mut self, declaration: &Declaration) {
        let &Declaration { name, mut ty, location, ref attributes } = declaration;
        if let TypeKind::Record(id) = self.types[ty].kind {
            let record = &mut self.types.records[id];
            record.is_transparent |=
                record.is_union && attributes.flags.has(Flags::TRANSPARENT_UNION);
            record.typedef.get_or_insert(name);
        }
        if attributes.align != 0 {
            ty = ty.aligned(attributes.align);
        }
        match self.scopes.find_here(name, Namespace::Ordinary).map(|prior| prior.binding) {
            Some(Binding::Typedef(prior))
                if self.types.are_compatible(prior, ty) && !self.types[ty].is_variably_modified =>
            {
                self.scopes.declare(name, Binding::Typedef(ty), location);
            }
            _ => self.declare_unique(name, Binding::Typedef(ty), location),
        }
    }

    fn declare_static_local(
        &mut self,
        specifiers: &Specifiers,
        declaration: &Declaration,
    ) -> GlobalId {
        let &Declaration { name, ty, location, .. } = declaration;
        let kind =
            if specifiers.is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data };
        let mut global = Global::new(Some(name), ty, kind, Visibility::Private, location);
        global.link_name = Some(self.static_local_name(name));
        global.align = declaration.attributes.align;
        global.flags = specifiers.attributes.flags.policy();
        global.is_constexpr = specifiers.is_constexpr;
        global.state = State::Defined;
        let id = self.objects.globals.add(global);
        self.declare_unique(name, Binding::Global(id), location);
        id
    }

    pub fn declare_automatic(&mut self, declaration: &Declaration, storage: Storage) -> LocalId {
        let &Declaration { name, ty, location, ref attributes } = declaration;
        let is_register = storage == Storage::Register;
        let id = self.tree.locals.add(Local {
            align: attributes.align,
            is_register,
            register_name: attributes.link_name.filter(|_| is_register),
            ..Local::new(Some(name), ty, location)
        });
        self.declare_unique(name, Binding::Local(id), location);
        id
    }

    pub fn start_variable(&mut self, variable: Variable, at: Location) -> Initializer {
        let ty = match variable {
            Variable::Automatic(id) => self.tree.locals[id].ty,
            Variable::Static(id) => self.objects.globals[id].ty,
            Variable::None => TypeId::ERROR,
        };
        let is_initializable = self.types[ty].is_complete || self.types[ty].is_array();
        if !is_initializable {
            self.error_with_type(at, "cannot initialize an object of incomplete type {}", ty);
        }
        let ty = if is_initializable { ty } else { TypeId::ERROR };
        let mut init = self.start_initializer(ty, matches!(variable, Variable::Static(_)));
        init.is_constexpr =
            matches!(variable, Variable::Static(id) if self.objects.globals[id].is_constexpr);
        init
    }

    /// Ends the declaration of a variable.
    pub fn finish_variable(
        &mut self,
        variable: Variable,
        init: Option<Initializer>,
        cleanup: Option<ExprId>,
        at: Location,
    ) {
        let initialized = init.map(|init| self.finish_initializer(init, at));
        match (variable, initialized) {
            (Variable::None, _) => {}
            (Variable::Static(id), Some(initialized)) => {
                self.objects.globals[id].ty = initialized.ty;
                self.objects.define_data(id, &initialized.image, initialized.size, &self.types);
            }
            (Variable::Static(id), None)
                if self.objects.globals[id].visibility == Visibility::Private =>
            {
                self.define_zeroed(id);
            }
            (Variable::Static(_), None) => {}
            (Variable::Automatic(id), initialized) => {
                if let Some(initialized) = &initialized {
                    self.tree.locals[id].ty = initialized.ty;
                }
                self.finish_automatic(id, initialized.map(|initialized| initialized.parts), at);
                if let Some(function) = cleanup {
                    self.clean_up_with(function, id, at);
                }
            }
        }
    }

    pub(super) fn define_zeroed(&mut self, id: GlobalId) {
        let Global { ty, location, .. } = self.objects.globals[id];
        if !self.types[ty].is_complete {
            self.error_with_type(location, "the variable has incomplete type {}", ty);
        }
        self.objects.define_data(id, &Image::default(), self.types[ty].size, &self.types);
    }

    fn finish_automatic(&mut self, local: LocalId, parts: Option<Span>, at: Location) {
        let ty = self.tree.locals[local].ty;
        if self.types[ty].has_variable_size {
            return self.allocate_array(local, parts, at);
        }
        self.require_frame_object(ty, at);
        let parts = parts.or_else(|| self.frame_register(local, at)).unwrap_or_default();
        if let [Part::Value { value, .. }] = *parts.of(&self.tree.parts)
            && ty.qualifiers() == Qualifiers::CONST
        {
            self.tree.locals[local].constant = Some(value).filter(|&value| {
                self.tree.constant(value).is_some() && self.type_of(value) == ty.plain()
            });
        }
        self.append(StmtKind::Declare { local, parts }, at);
    }

    /// What a variable that names the stack or frame pointer starts with.
    #[inline]
    fn frame_register(&mut self, local: LocalId, at: Location) -> Option<Span> {
        let Local { ty, register_name, .. } = self.tree.locals[local];
        let read = match self.input.names.text(register_name?).trim_start_matches(['%', 'r', 'e']) {
            "sp" => Intrinsic::StackSave,
            "bp" => Intrinsic::FrameAddress,
            _ => return None,
        };
        let pointer = self.types.pointer(TypeId::VOID);
        let address = self.intrinsic(read, &[], pointer, at);
        let value = self.cast(address, ty, at);
        Some(Span::append(&mut self.tree.parts, [Part::Value { offset: 0, bits: None, value }]))
    }

    #[inline]
    pub(super) fn require_frame_object(&mut self, ty: TypeId, at: Location) {
        if !self.types[ty].is_complete {
            self.error_with_type(at, "the variable has incomplete type {}", ty);
        } else if self.types[ty].size > MAX_LOCAL_SIZE {
            self.error_with_type(at, "{} is too large for the stack, where the limit is 1 GiB", ty);
        }
    }

    fn allocate_array(&mut self, local: LocalId, parts: Option<Span>, at: Location) {
        let Local { ty, align, .. } = self.tree.locals[local];
        if parts.is_some_and(|parts| parts.len > 0) {
            self.error(at, "an array of variable length can only be initialized with '{}'");
        }
        let pointer = self.types.pointer(TypeId::VOID);
        let ((_, mark), (elements, target)) =
            (self.temporary(pointer, at), self.temporary(pointer, at));
        let size = self.size_of(ty, at);
        let align = align.max(self.types.align_of(ty)).max(16);
        let save = self.intrinsic(Intrinsic::StackSave, &[], pointer, at);
        let allocate = self.intrinsic(Intrinsic::StackAlloc { align }, &[size], pointer, at);
        for (target, value) in [(mark, save), (target, allocate)] {
            let assignment = self.node(ExprKind::Assign(target, value), pointer, at);
            self.append(StmtKind::Expr(assignment), at);
        }
        if parts.is_some() {
            let zero = self.int(0, at);
            let fill = self.call_runtime("memset", &[target, zero, size], pointer, at);
            self.append(StmtKind::Expr(fill), at);
        }
        self.tree.locals[local].elements = Some(elements);
        let restore = self.intrinsic(Intrinsic::StackRestore, &[mark], TypeId::VOID, at);
        self.guard(Some(restore), None, at);
    }

    /// The `cleanup` attribute.
    fn clean_up_with(&mut self, function: ExprId, local: LocalId, at: Location) {
        let variable = self.local(local, at);
        let address = self.address_of(variable, at);
        let call = self.call_with(function, &[address], at);
        self.guard(Some(call), None, at);
    }

    /// Declares the object of a compound literal, C23 6.5.3.6.
    pub fn compound_literal_object(
        &mut self,
        mut ty: TypeId,
        specifiers: &Specifiers,
        at: Location,
    ) -> Variable {
        if self.types[ty].has_variable_size || self.types[ty].is_function() {
            self.error_with_type(at, "a compound literal cannot have type {}", ty);
            ty = TypeId::ERROR;
        }
        let is_static = specifiers.storage == Storage::Static || specifiers.is_constexpr;
        if !is_static && self.scopes.depth() > 0 && !self.in_static_initializer {
            return Variable::Automatic(self.temporary(ty, at).0);
        }
        let kind =
            if specifiers.is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data };
        let global = Global::new(None, ty, kind, Visibility::Private, at);
        Variable::Static(self.objects.globals.add(Global {
            state: State::Defined,
            is_constexpr: specifiers.is_constexpr,
            ..global
        }))
    }

    pub fn compound_literal(
        &mut self,
        variable: Variable,
        init: Initializer,
        at: Location,
    ) -> ExprId {
        match variable {
            Variable::Automatic(local) => {
                let initialized = self.finish_initializer(init, at);
                self.tree.locals[local].ty = initialized.ty;
                self.require_frame_object(initialized.ty, at);
                self.node(
                    ExprKind::CompoundLiteral { local, parts: initialized.parts },
                    initialized.ty,
                    at,
                )
            }
            Variable::Static(id) => {
                self.finish_variable(variable, Some(init), None, at);
                self.node(ExprKind::Global(id), self.objects.globals[id].ty, at)
            }
            Variable::None => self.error_node(at),
        }
    }

    /// The type of `auto x = value`.
    pub fn inferred_type(&mut self, value: ExprId, qualifiers: Qualifiers) -> TypeId {
        self.decayed(self.expr(value).ty).plain().with(qualifiers)
    }

    /// An array declared with no length, and never given one, has one element.
    pub(super) fn with_assumed_length(&mut self, ty: TypeId) -> TypeId {
        match self.types[ty].kind {
            TypeKind::Array { element, length: Length::Unknown } => {
                self.types.array(element, Length::Fixed(1))
            }
            _ => ty,
        }
    }

    pub fn static_assertion(&mut self, condition: ExprId, message: Option<ExprId>, at: Location) {
        if self.integer_constant(condition) == Some(0) {
            let text = message.and_then(|message| self.literal_text(message));
            let text =
                text.map_or(String::new(), |text| format!(": {}", String::from_utf8_lossy(text)));
            self.error(at, format!("static assertion failed{text}"));
        }
    }
}

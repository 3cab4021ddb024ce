//! Follows pointers that have lost their type.
//!
//! The result is a graph that knows nothing of order or conditions: an edge says that a pointer in
//! one place may get into another. It starts where a typed pointer becomes a `void *`, and ends
//! where that is given a type again, turned into an integer or handed to code outside the file.

use hotc_ir::{BinaryOp, Definition, Index, Pointee, SymbolKind};

use super::allocation::Allocating;
use super::{Carrier, Exit, Facts, Node, Overlay, Role, Way};
use crate::check::{Body, Checker};
use crate::names::{Name, Names};
use crate::objects::{Global, Objects, State};
use crate::token::Location;
use crate::tree::{Expr, ExprId, ExprKind, Intrinsic, LocalId, Part, StmtKind};
use crate::types::{TypeId, TypeKind, Types};

/// An integer that is masked or divided by less than this tells an alignment, not an address.
const MAX_ALIGNMENT: i128 = 1 << 12;

/// Where a `void *` is stored, and the field's name if a library's struct holds it.
#[derive(Clone, Copy)]
struct Store(Carrier, Option<Name>);

struct Tracer<'a, 'c> {
    check: &'a Checker<'c>,
    function: &'a [u8],
    allocations: &'a [Allocating],
    facts: &'a mut Facts,
    /// What [`Tracer::trace`] has found.
    sources: Vec<Node>,
    pending: Vec<ExprId>,
}

impl Checker<'_> {
    pub(super) fn note_flows(&mut self, name: Name, body: &Body, allocations: &[Allocating]) {
        let mut facts = std::mem::take(&mut self.objects.facts);
        let (sources, pending) = Default::default();
        let function = self.input.names.bytes(name);
        Tracer { check: self, function, allocations, facts: &mut facts, sources, pending }
            .run(body);
        self.objects.facts = facts;
    }
}

impl<'a> Tracer<'a, '_> {
    fn run(&mut self, body: &Body) {
        let check = self.check;
        for (index, &param) in body.params.iter().enumerate() {
            if check.is_void_pointer(check.tree.locals[param].ty) {
                let argument = Carrier::new(Role::Parameter(index), self.function);
                self.facts.flows.push((Node::Carrier(argument), Node::Carrier(self.local(param))));
            }
        }
        for stmt in check.tree.stmts.iter() {
            match stmt.kind {
                StmtKind::Declare { local, parts } => self.initialize(local, parts),
                StmtKind::Return { value: Some(value), .. } if self.is_untyped(value) => {
                    self.store(value, Store(Carrier::new(Role::Result, self.function), None));
                }
                _ => {}
            }
        }
        // Last to first, so that a node can excuse its operands.
        let mut is_harmless = vec![false; check.tree.exprs.len()];
        for (id, &Expr { kind, ty, location }) in check.tree.exprs.entries().rev() {
            let mut excuse = |operand: ExprId| is_harmless[operand.index()] = true;
            self.find_overwrite(kind, ty, location);
            match kind {
                ExprKind::Binary(BinaryOp::Sub, a, b) | ExprKind::Compare(_, a, b) => {
                    let is_address = |expr| check.info_of(check.uncast(expr)).is_pointer();
                    if is_address(a) && is_address(b) {
                        [a, b].into_iter().for_each(excuse);
                    }
                }
                ExprKind::Binary(BinaryOp::And | BinaryOp::Rem | BinaryOp::UnsignedRem, a, b)
                    if check.tree.constant(b).is_some_and(|b| (0..=MAX_ALIGNMENT).contains(&b)) =>
                {
                    excuse(a);
                }
                ExprKind::Call { callee, arguments } => {
                    excuse(callee);
                    self.call(callee, arguments.of(&check.tree.expr_lists), location);
                }
                ExprKind::Assign(target, value) if self.is_untyped(target) => {
                    self.place(target).inspect(|&store| self.store(value, store));
                }
                ExprKind::CompoundLiteral { local, parts } => self.initialize(local, parts),
                _ if is_harmless[id.index()] => {}
                ExprKind::Convert(operand) => self.conversion(operand, ty, location),
                ExprKind::AddressOf(operand) => self.take_address(operand),
                _ => {}
            }
        }
    }

    /// Looks for a pointer or an index that is written through a cast, or by `memcpy`.
    #[inline]
    fn find_overwrite(&mut self, kind: ExprKind, ty: TypeId, location: Location) {
        let (check, types) = (self.check, &self.check.types);
        let pointee_of = |pointer| types.pointee(check.type_of(pointer));
        let (pointer, written) = match kind {
            ExprKind::Assign(target, _)
                if let ExprKind::Deref(cast) = check.expr(target).kind
                    && let ExprKind::Convert(pointer) = check.expr(cast).kind =>
            {
                (pointer, ty)
            }
            // A cast that is only read through, as in a comparator, is from and to something else.
            ExprKind::Convert(pointer)
                if let Some(to) = types.pointee(ty).filter(|&to| types[to].is_pointer())
                    && pointee_of(pointer).is_some_and(|from| {
                        types[from].is_record() || from == TypeId::VOID && check.is_void_pointer(to)
                    }) =>
            {
                (pointer, to)
            }
            ExprKind::Call { callee, arguments }
                if let [to, from, _] = *arguments.of(&check.tree.expr_lists)
                    && let Some(copied) = pointee_of(check.uncast(from))
                    && types[copied].is_pointer()
                    && let Some(name) = check
                        .tree
                        .direct_callee(callee)
                        .and_then(|id| check.objects.globals[id].name)
                    && check.input.names.bytes(name).ends_with(b"memcpy") =>
            {
                (to, copied)
            }
            _ => return,
        };
        let overlay = match &types[written] {
            info if info.is_pointer() => Overlay::Pointer,
            info if info.is_integer() && info.size > 1 => Overlay::Integer(info.size as usize),
            _ => return,
        };
        // A cast may also reach a first member that is no link, such as a table of methods.
        let is_member = |object: TypeId| {
            leaf_at(types, object, 0).0.plain() == written.plain()
                && types
                    .pointee(written)
                    .is_some_and(|it| !it.is_void() && it.plain() != object.plain())
        };
        if pointee_of(pointer).is_some_and(|object| !is_member(object)) {
            self.trace(pointer);
            let exit = |&from| Exit { from, way: Way::Overwrite(overlay), location };
            self.facts.exits.extend(self.sources.iter().map(exit));
        }
    }

    fn conversion(&mut self, operand: ExprId, to: TypeId, location: Location) {
        let (check, types) = (self.check, &self.check.types);
        let Some(pointee) = types.pointee(to) else {
            if types[to].is_integer() && to != TypeId::BOOL && check.info_of(operand).is_pointer() {
                self.trace(operand);
                self.exit(Way::Integer, location);
            }
            return;
        };
        let from = types.pointee(check.type_of(operand));
        if let (ExprKind::Offset { scale: 1.., .. }, Some(from)) = (check.expr(operand).kind, from)
            && types[from].is_record()
            && from.plain() != pointee.plain()
            && !pointee.is_void()
        {
            self.facts.tailed.push(from.plain());
        }
        let is_described = self
            .allocation(operand)
            .is_some_and(|call| call.tracked.is_some() && call.ty == Some(pointee.plain()));
        if !can_change(types, pointee)
            || is_described
            || from.map(TypeId::plain) == Some(pointee.plain())
        {
            return;
        }
        if self.is_carving(operand) {
            self.facts.carvings.push((pointee, location));
        }
        // An edge from itself marks a type that is converted to, whatever from.
        let view = Node::View(pointee.plain());
        self.facts.flows.push((view, view));
        if check.info_of(operand).is_pointer() && self.allocation(operand).is_none() {
            self.trace(operand);
            self.facts.flows.extend(self.sources.iter().map(|&source| (source, view)));
        }
    }

    /// Whether a pointer leads into plain bytes, or past the end of something. Stepping back, as
    /// from a member to its struct, leads to an object that is known by other means.
    fn is_carving(&self, mut pointer: ExprId) -> bool {
        let check = self.check;
        let mut is_advanced = false;
        loop {
            pointer = match check.expr(pointer).kind {
                ExprKind::Convert(operand) if check.info_of(operand).is_pointer() => operand,
                ExprKind::Offset { scale: ..0, .. } => return false,
                ExprKind::Offset { pointer, .. } => {
                    is_advanced = true;
                    pointer
                }
                ExprKind::AddressOf(object)
                    if let ExprKind::Deref(inner) = check.expr(object).kind =>
                {
                    inner
                }
                _ => break,
            };
        }
        check.types.pointee(check.type_of(pointer)).is_some_and(|pointee| {
            check.types[check.types.innermost(pointee)].is_arithmetic() || is_advanced
        })
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId], location: Location) {
        let check = self.check;
        let signature = check.types.pointee(check.type_of(callee));
        let signature = signature.and_then(|ty| check.types.signature(ty));
        let declared = signature.map_or(0, |signature| check.types.params(signature).len());
        let callee = check.tree.direct_callee(callee).map(|id| &check.objects.globals[id]);
        for (index, &argument) in arguments.iter().enumerate() {
            // What is only printed is not kept.
            let is_text = |pointee: TypeId| pointee.plain() == TypeId::CHAR;
            let is_variadic = index >= declared
                && callee.is_none_or(|callee| callee.format.is_none())
                && check.types.pointee(check.type_of(argument)).is_some_and(|it| !is_text(it));
            if !is_variadic && (index >= declared || !self.is_untyped(argument)) {
                continue;
            }
            let name = callee.and_then(|callee| callee.link_name.or(callee.name));
            let parameter = match name.filter(|_| !is_variadic) {
                Some(name) => Carrier::new(Role::Parameter(index), check.input.names.bytes(name)),
                None => Carrier::new(Role::IndirectCall, b""),
            };
            let is_foreign = callee.is_some_and(|callee| callee.state == State::Declared);
            let is_library = callee.is_some_and(|it| check.input.sources.is_system(it.location));
            match is_foreign && is_library {
                true => self.trace(argument),
                false => self.store(argument, Store(parameter, None)),
            }
            if let Some(name) = name.filter(|_| is_foreign) {
                self.exit(Way::Call(name), location);
            }
        }
    }

    fn take_address(&mut self, operand: ExprId) {
        let check = self.check;
        if let ExprKind::Global(id) = check.expr(operand).kind {
            expose_function(
                self.facts,
                &check.objects.globals[id],
                &check.types,
                &check.input.names,
            );
        }
        if self.is_untyped(operand)
            && let Some(Store(place, _)) = self.place(operand)
        {
            let [place, memory] = [place, Carrier::new(Role::Memory, b"")].map(Node::Carrier);
            self.facts.flows.extend([(place, memory), (memory, place)]);
        }
    }

    fn initialize(&mut self, local: LocalId, parts: hotc_ir::Span) {
        let check = self.check;
        for &part in parts.of(&check.tree.parts) {
            if let Part::Value { offset, value, .. } = part
                && self.is_untyped(value)
            {
                let inner = self.store_within(check.tree.locals[local].ty, offset);
                self.store(value, inner.unwrap_or(Store(self.local(local), None)));
            }
        }
    }

    fn store(&mut self, value: ExprId, Store(carrier, foreign_field): Store) {
        self.trace(value);
        self.facts.flows.extend(self.sources.iter().map(|&from| (from, Node::Carrier(carrier))));
        if let Some(field) = foreign_field {
            self.exit(Way::Field(field), self.check.location_of(value));
        }
    }

    fn exit(&mut self, way: Way, location: Location) {
        let addresses =
            self.sources.iter().filter(|it| !matches!(it, Node::Pointee(_) | Node::Bytes));
        self.facts.exits.extend(addresses.map(|&from| Exit { from, way, location }));
    }

    /// Finds where the value of a pointer may come from.
    fn trace(&mut self, pointer: ExprId) {
        use ExprKind::*;
        let check = self.check;
        self.sources.clear();
        self.pending.push(pointer);
        while let Some(id) = self.pending.pop() {
            if self.is_counted_in_bytes(id) {
                self.sources.push(Node::Bytes);
            }
            let carrier = match check.expr(id).kind {
                Constant(_) => None,
                Convert(inner) | Comma(_, inner) | Offset { pointer: inner, .. }
                    if self.is_untyped(id) || !self.is_untyped(inner) =>
                {
                    self.pending.push(inner);
                    None
                }
                Conditional(_, first, second) => {
                    self.pending.extend([first, second]);
                    None
                }
                _ if !self.is_untyped(id) => {
                    let Some(target) = self.target_of(id) else { continue };
                    let pointee = check
                        .types
                        .pointee(check.type_of(id))
                        .filter(|_| !self.is_later_scalar(id));
                    self.sources.push(target);
                    self.sources.extend(pointee.map(|ty| Node::Pointee(ty.plain())));
                    None
                }
                Call { .. } if let Some(call) = self.allocation(id) => {
                    self.sources.extend(call.ty.map(Node::Object));
                    self.sources.extend(call.ty.map(Node::Pointee));
                    Some(call.origin)
                }
                Call { callee, .. } => Some(match check.tree.direct_callee(callee) {
                    Some(id) => named(Role::Result, &check.objects.globals[id], &check.input.names),
                    None => Carrier::new(Role::IndirectCall, b""),
                }),
                Intrinsic(self::Intrinsic::VaArg, _) => Some(Carrier::new(Role::IndirectCall, b"")),
                Intrinsic(self::Intrinsic::AtomicLoad(_) | self::Intrinsic::AtomicExchange, _) => {
                    Some(Carrier::new(Role::Memory, b""))
                }
                Block { result, .. } => result.map(|local| self.local(local)),
                Assign(target, _) | Update { target, .. } => {
                    self.place(target).map(|store| store.0)
                }
                _ => self.place(id).map(|store| store.0),
            };
            self.sources.extend(carrier.map(Node::Carrier));
        }
    }

    /// Whether it is the address of a scalar member that nothing else shares.
    fn is_later_scalar(&self, pointer: ExprId) -> bool {
        let check = self.check;
        let ExprKind::AddressOf(member) = check.expr(pointer).kind else { return false };
        let ExprKind::Member { base, offset: offset @ 1.. } = check.expr(member).kind else {
            return false;
        };
        check.types.record(check.type_of(base)).is_some_and(|record| {
            record
                .fields
                .iter()
                .any(|field| field.offset == offset && check.types[field.ty].is_scalar())
        })
    }

    /// Whether it is `bytes + n`, `&bytes[n]`, or a local or a member that is an array of numbers.
    fn is_counted_in_bytes(&self, mut pointer: ExprId) -> bool {
        let check = self.check;
        if let ExprKind::AddressOf(object) = check.expr(pointer).kind
            && let Expr { kind: ExprKind::Local(_) | ExprKind::Member { .. }, ty, .. } =
                check.expr(object)
        {
            let element = check.types.innermost(ty);
            return element.plain() != ty.plain() && check.types[element].is_arithmetic();
        }
        if let ExprKind::AddressOf(object) = check.expr(pointer).kind
            && let ExprKind::Deref(inner) = check.expr(object).kind
        {
            pointer = inner;
        }
        matches!(check.expr(pointer).kind, ExprKind::Offset { scale: 1, .. })
    }

    /// What a typed pointer points to or into, unless that is on the stack or a string.
    fn target_of(&self, mut pointer: ExprId) -> Option<Node> {
        let check = self.check;
        let mut is_part = false;
        loop {
            let object = match check.expr(pointer).kind {
                ExprKind::Constant(_) => return None,
                ExprKind::Offset { pointer: base, .. } => {
                    pointer = base;
                    continue;
                }
                ExprKind::AddressOf(object) => object,
                _ => break,
            };
            let whole = check.whole_object(object);
            is_part |= whole != object;
            match check.expr(whole).kind {
                ExprKind::Deref(inner) => pointer = inner,
                ExprKind::Global(id) => {
                    return address_of(&check.objects.globals[id], is_part, &check.input.names);
                }
                _ => return None,
            }
        }
        let pointee = check.types.pointee(check.type_of(pointer))?.plain();
        let is_object = !pointee.is_void() && !check.types[pointee].is_function();
        is_object.then_some(if is_part { Node::Part(pointee) } else { Node::Object(pointee) })
    }

    fn place(&self, lvalue: ExprId) -> Option<Store> {
        let check = self.check;
        let carrier = match check.expr(lvalue).kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Global(id) => {
                named(Role::Variable, &check.objects.globals[id], &check.input.names)
            }
            ExprKind::Member { base, offset } => {
                return self.store_within(check.type_of(base), offset);
            }
            ExprKind::Deref(_) => Carrier::new(Role::Memory, b""),
            _ => return None,
        };
        Some(Store(carrier, None))
    }

    fn store_within(&self, ty: TypeId, offset: u64) -> Option<Store> {
        store_within(&self.check.types, &self.check.input.names, ty, offset)
    }

    fn local(&self, local: LocalId) -> Carrier {
        Carrier::new(Role::Local(local.0), self.function)
    }

    fn allocation(&self, call: ExprId) -> Option<&'a Allocating> {
        let index = self.allocations.binary_search_by_key(&call, |found| found.call).ok()?;
        Some(&self.allocations[index])
    }

    #[inline]
    fn is_untyped(&self, expr: ExprId) -> bool {
        self.check.is_void_pointer(self.check.type_of(expr))
    }
}

impl Objects {
    /// The addresses in the initializers of static objects.
    pub(super) fn note_initializer_flows(&mut self, types: &Types, names: &Names) {
        if self.module.relocations.is_empty() {
            return;
        }
        let mut owners = vec![None; self.module.symbols.len()];
        for global in self.globals.iter() {
            global.symbol.inspect(|symbol| owners[symbol.index()] = Some(global));
        }
        for (symbol, owner) in self.module.symbols.iter().zip(&owners) {
            let (Definition::Data(data), Some(owner)) = (symbol.definition, owner) else {
                continue;
            };
            for relocation in data.relocations.of(&self.module.relocations) {
                let Pointee::Symbol(target) = relocation.pointee else { continue };
                let Some(target) = owners[target.index()] else { continue };
                expose_function(&mut self.facts, target, types, names);
                let Some(from) = address_of(target, relocation.addend != 0, names) else {
                    continue;
                };
                let (offset, location) = (relocation.offset.into(), owner.location);
                let leaf = leaf_at(types, owner.ty, offset).0;
                if types[leaf].is_integer() {
                    self.facts.exits.push(Exit { from, way: Way::Integer, location });
                } else if types.pointee(leaf).is_some_and(TypeId::is_void) {
                    let whole = Store(named(Role::Variable, owner, names), None);
                    let Store(to, field) =
                        store_within(types, names, owner.ty, offset).unwrap_or(whole);
                    self.facts.flows.push((from, Node::Carrier(to)));
                    let exit = |field| Exit { from, way: Way::Field(field), location };
                    self.facts.exits.extend(field.map(exit));
                }
            }
        }
    }
}

/// Whether an edit to a struct, a union or an enum can change what this type means.
fn can_change(types: &Types, mut ty: TypeId) -> bool {
    while let Some(pointee) = types.pointee(types.innermost(ty)) {
        ty = pointee;
    }
    matches!(types[types.innermost(ty)].kind, TypeKind::Record(_) | TypeKind::Enum(_))
}

/// A function whose address is taken may be the one behind any call through a pointer.
fn expose_function(facts: &mut Facts, global: &Global, types: &Types, names: &Names) {
    let Some(signature) = types.signature(global.ty) else { return };
    let indirect = Node::Carrier(Carrier::new(Role::IndirectCall, b""));
    let node = |role| Node::Carrier(named(role, global, names));
    let is_untyped = |ty| types.pointee(ty).is_some_and(TypeId::is_void);
    for (index, &param) in types.params(signature).iter().enumerate() {
        if is_untyped(param) {
            facts.flows.push((indirect, node(Role::Parameter(index))));
        }
    }
    if is_untyped(signature.result) {
        facts.flows.push((node(Role::Result), indirect));
    }
}

fn named(role: Role, global: &Global, names: &Names) -> Carrier {
    Carrier::new(role, global.link_name.or(global.name).map_or(&[], |name| names.bytes(name)))
}

fn address_of(global: &Global, is_part: bool, names: &Names) -> Option<Node> {
    Some(match (global.kind, global.name, is_part) {
        (SymbolKind::Function, ..) => return None,
        (_, None, _) => Node::Part(global.ty.plain()),
        (_, _, false) => Node::Carrier(named(Role::Address, global, names)),
        (_, _, true) => Node::Carrier(named(Role::InnerAddress, global, names)),
    })
}

/// Where the pointer at `offset` in an aggregate is stored. `None` if `ty` is no aggregate.
fn store_within(types: &Types, names: &Names, ty: TypeId, offset: u64) -> Option<Store> {
    if types[ty].is_scalar() {
        return None;
    }
    Some(match leaf_at(types, ty, offset).1 {
        Some((record, name)) => {
            let is_foreign = types.record(record).is_some_and(|record| record.is_from_system);
            Store(Carrier::new(Role::Field, names.bytes(name)), is_foreign.then_some(name))
        }
        None => Store(Carrier::new(Role::Memory, b""), None),
    })
}

/// The scalar at `offset`, and the record and the field that it is, unless it is an element. In a
/// union, a pointer goes before other members.
fn leaf_at(types: &Types, mut ty: TypeId, mut offset: u64) -> (TypeId, Option<(TypeId, Name)>) {
    let mut owner = None;
    loop {
        if let TypeKind::Array { element, .. } = types[ty].kind {
            (ty, offset, owner) = (element, offset % types[element].size.max(1), None);
            continue;
        }
        let Some(record) = types.record(ty) else { return (ty, owner) };
        let before = &record.fields[..record.fields.partition_point(|it| it.offset <= offset)];
        let is_untyped = |ty| types.pointee(ty).is_some_and(TypeId::is_void);
        let field = match record.is_union {
            true => before.iter().max_by_key(|it| (is_untyped(it.ty), !types[it.ty].is_real())),
            false => before.last(),
        };
        let Some(field) = field else { return (ty, None) };
        (owner, offset) = (field.name.map(|name| (ty, name)), offset - field.offset);
        ty = field.ty;
    }
}

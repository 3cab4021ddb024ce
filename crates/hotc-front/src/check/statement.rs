//! Statements, labels, and what jumps may cross (C23 6.8).

use hashbrown::HashMap;
use hotc_ir::{Definition, Span, SymbolKind};

use super::{Binding, Checker, Namespace, Purpose};
use crate::fold;
use crate::names::Name;
use crate::options::Standard;
use crate::token::Location;
use crate::tree::{
    Bits, Case, ExprId, ExprKind, Guard, Guards, Intrinsic, Label, LabelId, Stmt, StmtId, StmtKind,
};
use crate::types::TypeId;

/// The control flow of the function being checked.
#[derive(Default)]
pub struct Jumps {
    pub guards: Guards,
    pub break_to: Option<LabelId>,
    pub continue_to: Option<LabelId>,
    pub switches: Vec<Switch>,
    /// How many labels have been placed that can be reached from outside their statement.
    pub entry_count: u32,
    pub statement_expression_depth: u32,
    named: HashMap<Name, LabelId>,
    gotos: Vec<(LabelId, Guards, Location)>,
    open_cases: Vec<Case>,
}

pub struct Switch {
    ty: TypeId,
    guards: Guards,
    first_case: usize,
    default: Option<LabelId>,
}

/// What a block restores at its end.
pub struct OpenBlock {
    first: usize,
    guards: Guards,
    entry_count: u32,
}

impl Jumps {
    pub(super) fn clear(&mut self) {
        (self.guards, self.break_to, self.continue_to) = (None, None, None);
        self.statement_expression_depth = 0;
        self.switches.clear();
        self.named.clear();
        self.gotos.clear();
        self.open_cases.clear();
    }
}

impl Checker<'_> {
    /// `entry_count` is what that count was where the statement began.
    #[inline]
    pub fn statement(&mut self, kind: StmtKind, location: Location, entry_count: u32) -> StmtId {
        self.tree.stmts.add(Stmt {
            kind,
            location,
            has_label: self.function.jumps.entry_count != entry_count,
        })
    }

    /// Adds a statement with no other inside it to the open block.
    #[inline]
    pub fn append(&mut self, kind: StmtKind, location: Location) {
        let statement = self.tree.stmts.add(Stmt {
            kind,
            location,
            has_label: matches!(kind, StmtKind::Label(_)),
        });
        self.open_stmts.push(statement);
    }

    /// Evaluates here the setup that a declaration's types have asked for.
    #[inline]
    pub fn append_setup(&mut self, start: usize) {
        for index in start..self.setup.len() {
            let step = self.setup[index];
            self.append(StmtKind::Expr(step), self.location_of(step));
        }
        self.setup.truncate(start);
    }

    #[inline]
    pub fn open_block(&mut self) -> OpenBlock {
        let Jumps { guards, entry_count, .. } = self.function.jumps;
        OpenBlock { first: self.open_stmts.len(), guards, entry_count }
    }

    #[inline]
    pub fn close_block(&mut self, block: OpenBlock, at: Location) -> StmtId {
        let from = std::mem::replace(&mut self.function.jumps.guards, block.guards);
        if from != block.guards {
            self.append(StmtKind::Leave { from, to: block.guards }, at);
        }
        if let [only] = self.open_stmts[block.first..]
            && !matches!(self.tree.stmts[only].kind, StmtKind::Declare { .. })
        {
            self.open_stmts.pop();
            return only;
        }
        let statements =
            Span::append(&mut self.tree.stmt_lists, self.open_stmts.drain(block.first..));
        self.statement(StmtKind::Block(statements), at, block.entry_count)
    }

    /// Guards the rest of the open block.
    pub fn guard(
        &mut self,
        on_exit: Option<ExprId>,
        forbids_entry: Option<&'static str>,
        location: Location,
    ) {
        let outer = self.function.jumps.guards;
        self.function.jumps.guards =
            Some(self.tree.guards.add(Guard { outer, on_exit, forbids_entry, location }));
    }

    /// Memory from `alloca` lasts until the function returns, so the open blocks free none.
    pub fn keep_stack(&mut self) {
        let mut next = self.function.jumps.guards;
        while let Some(id) = next {
            let (exprs, guard) = (&self.tree.exprs, &mut self.tree.guards[id]);
            guard.on_exit.take_if(|action| {
                matches!(exprs[*action].kind, ExprKind::Intrinsic(Intrinsic::StackRestore, _))
            });
            next = guard.outer;
        }
    }

    /// Ends a statement expression, whose value is that of its last statement.
    pub fn statement_expression(&mut self, block: OpenBlock, at: Location) -> ExprId {
        let mut result = None;
        if let Some(&last) = self.open_stmts[block.first..].last()
            && let StmtKind::Expr(expr) = self.tree.stmts[last].kind
            && !self.type_of(expr).is_void()
        {
            let value = self.value(expr);
            if self.open_stmts.len() == block.first + 1 && self.tree.constant(value).is_some() {
                self.close_block(block, at);
                return value;
            }
            let ty = self.type_of(value);
            self.require_frame_object(ty, at);
            let (local, target) = self.temporary(ty, at);
            self.tree.stmts[last].kind =
                StmtKind::Expr(self.node(ExprKind::Assign(target, value), ty, at));
            result = Some(local);
        }
        let body = self.close_block(block, at);
        let ty = result.map_or(TypeId::VOID, |local| self.tree.locals[local].ty);
        self.node(ExprKind::Block { body, result }, ty, at)
    }

    /// A label that is placed among the guards now in force.
    #[inline]
    pub fn new_label(&mut self, name: Option<Name>, location: Location) -> LabelId {
        let guards = self.function.jumps.guards;
        self.tree.labels.add(Label {
            name,
            location,
            is_defined: false,
            is_used: false,
            is_loop_head: false,
            guards,
            symbol: None,
        })
    }

    /// `__label__ name;`
    pub fn declare_local_label(&mut self, name: Name, at: Location) {
        let label = self.new_label(Some(name), at);
        self.scopes.declare(name, Binding::Label(label), at);
    }

    fn named_label(&mut self, name: Name, at: Location) -> LabelId {
        if let Binding::Label(label) = self.scopes.find(name, Namespace::Label).binding {
            return label;
        }
        self.function.jumps.named.get(&name).copied().unwrap_or_else(|| {
            let label = self.new_label(Some(name), at);
            self.function.jumps.named.insert(name, label);
            label
        })
    }

    pub fn define_label(&mut self, name: Name, at: Location) {
        let label = self.named_label(name, at);
        if self.tree.labels[label].is_defined {
            self.error(at, format!("redefinition of label {}", self.quote(name)));
            return self.note(self.tree.labels[label].location, "first defined here");
        }
        self.place_label(label, at);
    }

    fn place_label(&mut self, id: LabelId, at: Location) {
        let label = &mut self.tree.labels[id];
        (label.is_defined, label.location, label.guards) = (true, at, self.function.jumps.guards);
        self.function.jumps.entry_count += 1;
        self.append(StmtKind::Label(id), at);
    }

    /// A label that is jumped to from here.
    pub fn jump_target(&mut self, name: Name, at: Location) -> LabelId {
        let id = self.named_label(name, at);
        let (label, jumps) = (&mut self.tree.labels[id], &mut self.function.jumps);
        label.is_used = true;
        // A loop's condition and step are lowered after its body.
        label.is_loop_head |= label.is_defined || jumps.statement_expression_depth > 0;
        jumps.gotos.push((id, jumps.guards, at));
        id
    }

    /// `&&name`.
    pub fn label_address(&mut self, name: Name, at: Location) -> ExprId {
        let Some(function) = self.function.global else {
            return self.fail(at, "the address of a label can only be taken inside a function");
        };
        // Data may hold the address, and data is in the module whether it is used or not.
        self.objects.globals[function].is_needed = true;
        let id = self.named_label(name, at);
        let label = &mut self.tree.labels[id];
        (label.is_used, label.is_loop_head) = (true, true);
        label.symbol.get_or_insert_with(|| {
            self.objects.add_symbol(SymbolKind::Label, Definition::Import, at)
        });
        let ty = self.types.pointer(TypeId::VOID);
        self.node(ExprKind::LabelAddress(id), ty, at)
    }

    pub fn goto(&mut self, label: LabelId, at: Location) {
        self.append(StmtKind::Goto { label, from: self.function.jumps.guards }, at);
    }

    pub fn goto_indirect(&mut self, target: ExprId, at: Location) {
        let ty = self.types.pointer(TypeId::VOID.with(crate::types::Qualifiers::CONST));
        let target = self.convert_for(Purpose::Pass, target, ty);
        self.append(StmtKind::GotoIndirect(target), at);
    }

    pub(super) fn check_jumps(&mut self) {
        for index in 0..self.tree.labels.len() {
            if let Label { name: Some(name), is_used: true, is_defined: false, location, .. } =
                self.tree.labels[LabelId(index as u32)]
            {
                self.error(location, format!("use of undeclared label {}", self.quote(name)));
                let defined = self.tree.labels.iter().filter(|label| label.is_defined);
                self.suggest_among(name, defined.filter_map(|label| label.name).collect());
            }
        }
        for index in 0..self.function.jumps.gotos.len() {
            let (label, from, at) = self.function.jumps.gotos[index];
            if self.tree.labels[label].is_defined {
                self.check_entry(from, self.tree.labels[label].guards, at);
            }
        }
    }

    #[inline]
    fn check_entry(&mut self, from: Guards, to: Guards, at: Location) {
        let entered = self
            .tree
            .guards_between(to, from)
            .find_map(|guard| Some((guard.forbids_entry?, guard.location)));
        if let Some((what, location)) = entered {
            self.error(at, format!("cannot jump into {what}"));
            self.note(location, "it starts here");
        }
    }

    /// Before C23 a `for` could declare no static variable. `first` is its first declaration.
    pub fn check_loop_declaration(&mut self, first: usize, at: Location) {
        let mut declared = self.scopes.all_entries()[first - 1..].iter();
        if !self.options.dialect.has(Standard::C23)
            && declared
                .any(|entry| matches!(entry.binding, Binding::Global(_) | Binding::Typedef(_)))
        {
            self.error(at, "a 'for' can declare only automatic variables");
        }
    }

    /// Whether the value is the address of something that dies with the function.
    #[inline]
    fn is_local_address(&self, value: ExprId) -> bool {
        let value =
            if let ExprKind::Convert(inner) = self.expr(value).kind { inner } else { value };
        matches!(self.expr(value).kind, ExprKind::AddressOf(object)
            if matches!(self.expr(self.whole_object(object)).kind, ExprKind::Local(_) | ExprKind::CompoundLiteral { .. }))
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, at: Location) {
        let result = self.function.result;
        let value = match value {
            Some(value) if result.is_void() => {
                if !self.type_of(value).is_void() && !self.type_of(value).is_error() {
                    self.permissive_error(
                        "return-mismatch",
                        at,
                        "a void function should not return a value",
                    );
                }
                self.append(StmtKind::Expr(value), at);
                None
            }
            Some(value) => {
                let value = self.convert_for(Purpose::Return, value, result);
                if self.is_local_address(value) && self.types[result].is_pointer() {
                    self.warning(
                        "return-local-addr",
                        at,
                        "the function returns the address of a local variable",
                    );
                }
                Some(value)
            }
            None => {
                if !result.is_void() && self.options.dialect.has(Standard::C99) {
                    let message =
                        format!("the function should return a value of type {}", self.show(result));
                    self.permissive_error("return-mismatch", at, message);
                }
                None
            }
        };
        self.append(StmtKind::Return { value, from: self.function.jumps.guards }, at);
    }

    /// Returns the promoted value to switch on.
    pub fn open_switch(&mut self, value: ExprId) -> ExprId {
        let ty = self.type_of(value);
        let value = match self.types[ty].is_integer() {
            true => self.promote(value),
            false => self.fail_with_type(
                self.location_of(value),
                "a switch needs an integer, not {}",
                ty,
            ),
        };
        let (ty, jumps) = (self.type_of(value), &mut self.function.jumps);
        jumps.switches.push(Switch {
            ty,
            guards: jumps.guards,
            first_case: jumps.open_cases.len(),
            default: None,
        });
        value
    }

    /// `case low ... high:`, or with no bounds `default:`.
    pub fn case_label(&mut self, bounds: Option<(ExprId, Option<ExprId>)>, at: Location) {
        let Some(&Switch { ty, guards, default, .. }) = self.function.jumps.switches.last() else {
            return self.error(at, "a 'case' or 'default' label must be inside a switch");
        };
        self.check_entry(guards, self.function.jumps.guards, at);
        let label = self.new_label(None, at);
        self.place_label(label, at);
        let Some((low, high)) = bounds else {
            if let Some(first) = default {
                self.error(at, "the switch already has a 'default' label");
                self.note(self.tree.labels[first].location, "the first is here");
            } else if let Some(switch) = self.function.jumps.switches.last_mut() {
                switch.default = Some(label);
            }
            return;
        };
        let low = self.integer_constant(low);
        let (Some(low), Some(high)) = (low, high.map_or(low, |high| self.integer_constant(high)))
        else {
            return;
        };
        let info = &self.types[ty];
        let (low, high) = (fold::wrap(info, low), fold::wrap(info, high));
        if order_key(low, info.is_signed) > order_key(high, info.is_signed) {
            return self.warning("empty-range", at, "the case range is empty");
        }
        self.function.jumps.open_cases.push(Case {
            low: Bits::new(low),
            high: Bits::new(high),
            label,
        });
    }

    pub fn close_switch(&mut self, value: ExprId, body: StmtId, end: LabelId) -> StmtKind {
        let jumps = &mut self.function.jumps;
        let Some(switch) = jumps.switches.pop() else { return StmtKind::Expr(value) };
        let cases = Span::append(&mut self.tree.cases, jumps.open_cases.drain(switch.first_case..));
        jumps.entry_count -= cases.len + u32::from(switch.default.is_some());
        let is_signed = self.types[switch.ty].is_signed;
        let key = |bits: Bits| order_key(bits.get(), is_signed);
        self.tree.cases[cases.range()].sort_unstable_by_key(|case| (key(case.low), case.label));
        for index in cases.range().skip(1) {
            let (a, b) = (self.tree.cases[index - 1], self.tree.cases[index]);
            if key(a.high) >= key(b.low) && !switch.ty.is_error() {
                self.error(
                    self.tree.labels[a.label.max(b.label)].location,
                    format!("duplicate case value {}", b.low.get()),
                );
                self.note(self.tree.labels[a.label.min(b.label)].location, "first used here");
            }
        }
        StmtKind::Switch { value, body, cases, default: switch.default.unwrap_or(end), end }
    }
}

/// Sorts the values of a type, `unsigned __int128` too, as signed numbers.
fn order_key(value: i128, is_signed: bool) -> i128 {
    if is_signed { value } else { value ^ i128::MIN }
}

//! Statements.

use hotc_ir::{Case, Condition, Inst, Label, Operand, Span, Type};

use super::{Lowering, ir_label, value_type};
use crate::fold;
use crate::tree::{ExprId, Guards, LabelId, Stmt, StmtId, StmtKind};

impl Lowering<'_> {
    pub fn statement(&mut self, id: StmtId) {
        let Stmt { kind, location, has_label } = self.tree.stmts[id];
        if !self.ir.is_reachable() && !has_label {
            // A label further on may still be in the variable's scope.
            if let StmtKind::Declare { local, .. } = kind {
                self.home(local);
            }
            return;
        }
        if !matches!(kind, StmtKind::Block(_)) {
            self.set_location(location);
        }
        let stack = self.stack;
        match kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare { local, parts } => self.initialize(local, parts),
            StmtKind::Block(statements) => stack.with_room(|| self.block(statements)),
            StmtKind::If { condition, then, otherwise } => {
                stack.with_room(|| self.if_statement(condition, then, otherwise))
            }
            StmtKind::Loop { condition, step, body, next, tests_first } => {
                stack.with_room(|| self.loop_statement(condition, step, body, next, tests_first));
            }
            StmtKind::Switch { value, body, cases, default, end } => {
                self.dispatch(value, cases, ir_label(default));
                stack.with_room(|| self.statement(body));
                self.ir.place(ir_label(end));
            }
            StmtKind::Label(label) if self.tree.labels[label].is_loop_head => {
                self.ir.place_loop_head(ir_label(label))
            }
            StmtKind::Label(label) => self.ir.place(ir_label(label)),
            StmtKind::Goto { label, from } => {
                self.leave(from, self.tree.labels[label].guards);
                self.ir.jump(ir_label(label));
            }
            StmtKind::GotoIndirect(target) => {
                let target = self.value(target);
                self.ir.push(Inst::JumpIndirect(target));
            }
            StmtKind::Return { value, from } => self.return_statement(value, from),
            StmtKind::Leave { from, to } => self.leave(from, to),
            StmtKind::Asm(asm) => self.asm(&self.tree.asms[asm]),
        }
    }

    fn block(&mut self, statements: Span) {
        let outer_start = std::mem::replace(&mut self.block_start, self.ir.here());
        for &statement in statements.of(&self.tree.stmt_lists) {
            self.statement(statement);
        }
        self.block_start = outer_start;
    }

    /// Runs the exit actions of the guards that a jump leaves.
    #[inline]
    fn leave(&mut self, from: Guards, to: Guards) {
        if from != to {
            for action in self.tree.guards_between(from, to).filter_map(|guard| guard.on_exit) {
                self.effect(action);
            }
        }
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        match (self.tree.stmts[then].kind, otherwise) {
            (StmtKind::Goto { label, from }, _) if from == self.tree.labels[label].guards => {
                self.branch(condition, true, ir_label(label));
                otherwise.inspect(|&otherwise| self.statement(otherwise));
            }
            (_, Some(otherwise)) => self.choose(
                condition,
                |lower| lower.statement(then),
                |lower| lower.statement(otherwise),
            ),
            (_, None) => {
                let end = self.ir.label();
                self.branch(condition, false, end);
                self.statement(then);
                self.ir.place(end);
            }
        }
    }

    /// The test goes at the bottom, so that each turn takes one jump.
    fn loop_statement(
        &mut self,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        next: LabelId,
        tests_first: bool,
    ) {
        let truth = condition.map_or(Some(true), |condition| {
            self.tree.constant(condition).map(|value| fold::is_true(self.info_of(condition), value))
        });
        let (top, test) = (self.ir.label(), self.ir.label());
        if tests_first && truth != Some(true) {
            self.ir.jump(test);
        }
        if truth != Some(false) {
            self.ir.place_loop_head(top);
        }
        self.statement(body);
        self.ir.place(ir_label(next));
        if let Some(step) = step {
            self.set_location(self.tree.exprs[step].location);
            self.effect(step);
        }
        self.ir.place(test);
        match condition {
            Some(condition) => {
                self.set_location(self.tree.exprs[condition].location);
                self.branch(condition, true, top);
            }
            None => self.ir.jump(top),
        }
        self.ir.place(Label(next.0 + 1));
    }

    fn dispatch(&mut self, expr: ExprId, cases: Span, default: Label) {
        let (info, value) = (self.info_of(expr), self.value(expr));
        let (ty, cases) = (value_type(info), cases.of(&self.tree.cases));
        if ty == Type::I128 || self.ir.function.constant(value).is_some() {
            let (below, at_most) = match info.is_signed {
                true => (Condition::Less, Condition::LessEqual),
                false => (Condition::Below, Condition::BelowEqual),
            };
            for case in cases {
                let (low, high) =
                    (self.ir.constant(ty, case.low.get()), self.ir.constant(ty, case.high.get()));
                self.ir.branch(below, ty, value, low, default);
                self.ir.branch(at_most, ty, value, high, ir_label(case.label));
            }
            return self.ir.jump(default);
        }
        // The IR's cases are signed, which splits an unsigned range that crosses the sign bit.
        let width = ty.size() as u8 * 8;
        let largest = fold::wrap_to(width - 1, false, -1) as i64;
        let ranges = cases.iter().flat_map(|case| {
            let [low, high] =
                [case.low, case.high].map(|bound| fold::wrap_to(width, true, bound.get()) as i64);
            let range = |low, high| Some(Case { low, high, target: ir_label(case.label) });
            if low <= high {
                [range(low, high), None]
            } else {
                [range(low, largest), range(!largest, high)]
            }
        });
        self.ir.switch(ty, value, ranges.flatten(), default);
    }

    fn return_statement(&mut self, expr: Option<ExprId>, from: Guards) {
        let mut value = expr.map_or(Operand::NONE, |expr| self.value(expr));
        if expr.is_some() {
            if self.tree.guards_between(from, None).any(|guard| guard.on_exit.is_some()) {
                value = self.snapshot(value, self.result);
            }
            value = self.passed(value, self.ir.function.result, self.result);
        }
        self.leave(from, None);
        self.ir.push(Inst::Return(value));
    }
}

//! `#if` and its kin: which groups are read, and which files turn out to have an include guard.

use super::Preprocessor;
use super::directive::{Directive, Test};
use crate::names::Name;
use crate::token::{Location, Token, TokenKind};

pub struct Conditional {
    pub location: Location,
    has_taken_group: bool,
    has_else: bool,
    /// It opens its file, and has one group, which is read unless this name is defined.
    guard: Option<Name>,
}

/// A directive that ends a group.
#[derive(Clone, Copy)]
pub enum Branch {
    Elif(Test),
    Else,
    Endif,
}

/// A test's result, and the name if all that it asks is that a name be undefined.
pub type Verdict = (bool, Option<Name>);

impl Preprocessor<'_> {
    pub(super) fn if_directive(&mut self, hash: Token, name: Token, test: Test) {
        let (is_true, undefined_name) = self.test(test);
        self.conditionals.push(Conditional {
            location: name.location,
            has_taken_group: is_true,
            has_else: false,
            guard: undefined_name.filter(|_| hash.location == self.file.first_token),
        });
        if !is_true {
            self.skip_groups();
        }
    }

    pub(super) fn end_taken_group(&mut self, name: Token, branch: Branch) {
        if !self.take_branch(name, branch) {
            self.skip_groups();
        }
    }

    fn test(&mut self, test: Test) -> Verdict {
        if test == Test::Expression {
            return self.condition();
        }
        let Some(name) = self.macro_name().map(Token::name) else { return (false, None) };
        let is_defined = self.macros.is_defined(name);
        if test == Test::Defined {
            self.expect_line_end("ifdef");
            (is_defined, None)
        } else {
            self.expect_line_end("ifndef");
            (!is_defined, Some(name))
        }
    }

    /// Whether the text after the directive is to be read.
    fn take_branch(&mut self, name: Token, branch: Branch) -> bool {
        let open = &mut self.conditionals[self.file.outer_conditionals..];
        let Some(conditional) = open.last_mut() else {
            let message = format!("#{} without #if", self.shown(name));
            self.diagnostics.error(name.location, message);
            return true;
        };
        let Conditional { location, has_taken_group, has_else, guard } = *conditional;
        conditional.guard = None;
        conditional.has_else |= matches!(branch, Branch::Else);
        if has_else && !matches!(branch, Branch::Endif) {
            let message = format!("#{} after #else", self.shown(name));
            self.diagnostics.error(name.location, message);
            self.diagnostics.note(location, "the conditional began here");
        }
        let is_taken = match branch {
            Branch::Elif(test) => !has_taken_group && self.test(test).0,
            Branch::Else => {
                self.expect_line_end("else");
                !has_taken_group
            }
            Branch::Endif => {
                self.expect_line_end("endif");
                self.conditionals.pop();
                if let Some(guard) = guard {
                    self.note_guard_end(guard);
                }
                return true;
            }
        };
        if let Some(conditional) = self.conditionals.last_mut() {
            conditional.has_taken_group |= is_taken;
        }
        is_taken
    }

    fn note_guard_end(&mut self, guard: Name) {
        self.leave_directive();
        let mut ahead = self.lexer.clone();
        if let Some(id) = self.file.id
            && ahead.next(&mut self.names).kind == TokenKind::End
        {
            self.headers[id].guard = Some(guard);
        }
    }

    /// Skips up to the directive that starts a group to be read, or that ends the conditional.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        self.discard_line();
        while self.lexer.skip_to_directive() {
            let name = self.lex();
            let branch = match self.directive_named(name) {
                Some(Directive::If(_)) => {
                    depth += 1;
                    continue;
                }
                Some(Directive::Endif) if depth > 0 => {
                    depth -= 1;
                    continue;
                }
                _ if depth > 0 => continue,
                Some(Directive::Elif(test)) => Branch::Elif(test),
                Some(Directive::Else) => Branch::Else,
                Some(Directive::Endif) => Branch::Endif,
                _ => continue,
            };
            if self.take_branch(name, branch) {
                return;
            }
            self.discard_line();
        }
    }
}

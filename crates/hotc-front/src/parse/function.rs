//! Function definitions (C23 6.9.2), and when each one's code is handed on.
//!
//! An inline function is held back until something refers to it: as IR if it is the user's, and
//! as unread tokens if it is from a system header. It is then handed on before its first caller,
//! so that it can be inlined there.

use std::sync::Arc;

use hotc_ir::Function;

use super::declarator::{Declarator, Naming, ParamStyle, Params};
use super::{Abort, Parser, Result};
use crate::attribute::Flags;
use crate::check::{Binding, Body, Namespace, Specifiers};
use crate::lower;
use crate::objects::{GlobalId, HeldBody, State};
use crate::patch::Site;
use crate::token::{Location, Token, TokenKind::*};
use crate::tree::{Local, LocalId, StmtKind};

impl Parser<'_> {
    pub(super) fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Result<()> {
        let at = declarator.location;
        let Some(params) = declarator.params.filter(|_| self.check.scopes.depth() == 0) else {
            return Err(self.nested_function(at));
        };
        self.forbid_star(params.star);
        let mut declaration = declarator.declaration();
        if params.style == ParamStyle::Old && params.locals.len > 0 {
            declaration.ty =
                self.check.with_earlier_prototype(&declaration, params.locals.len as usize);
        }
        let id = self.check.define_function(specifiers, &declaration);
        if params.style == ParamStyle::Old {
            self.check.check_param_count(id, params.locals.len as usize, at);
        }
        let global = &self.check.objects.globals[id];
        // Calls go to the external definition, unless they have to be inlined.
        let is_discarded =
            global.state == State::InlineOnly && !global.flags.has(Flags::ALWAYS_INLINE);
        let is_plain =
            params.entries.len == params.locals.len && params.setup.len == 0 && self.at(LeftBrace);
        if (!global.is_needed || is_discarded) && is_plain && self.check.input.sources.is_system(at)
        {
            let held = self.skip_body(params)?;
            self.check.objects.globals[id].held_body = (!is_discarded).then(|| Arc::new(held));
            return Ok(());
        }
        let is_site = is_plain && self.check.options.is_reloadable && !is_discarded;
        let site = is_site.then(|| self.site(id, self.param_locals(params)));
        let body = self.function_body(id, |parser| parser.redeclare_params(params))?;
        if !is_discarded {
            self.keep_site(site, &body);
            if is_site {
                self.check.make_lines_movable();
            }
            self.lower(&body);
        }
        Ok(())
    }

    #[cold]
    fn nested_function(&mut self, at: Location) -> Abort {
        let (message, input) =
            ("a function defined inside another is not supported", &mut self.check.input);
        if input
            .sources
            .spot(at)
            .is_some_and(|it| it.text.bytes()[it.line_start].is_ascii_whitespace())
        {
            input.diagnostics.error(at, message);
        } else {
            // It is not indented, so every later function would be reported too.
            input.diagnostics.fatal(at, message);
            input.diagnostics.help("is a '}' missing above it?");
        }
        Abort
    }

    fn function_body(
        &mut self,
        id: GlobalId,
        declare_params: impl FnOnce(&mut Self) -> Result<Vec<LocalId>>,
    ) -> Result<Body> {
        self.check.enter_function(id, self.token.location);
        let block = self.check.open_block();
        let params = declare_params(self)?;
        self.open_brace()?;
        self.block_items();
        self.close_brace()?;
        let statement = self.check.close_block(block, self.previous);
        Ok(self.check.leave_function(id, params, statement, self.previous))
    }

    /// Brings what the parameter list declared into the scope of the body.
    fn redeclare_params(&mut self, params: Params) -> Result<Vec<LocalId>> {
        let locals = params.locals.of(&self.params).to_vec();
        if params.style == ParamStyle::Old {
            return self.old_style_params(locals);
        }
        for entry in params.entries.of(&self.param_entries) {
            self.check.scopes.declare(entry.name, entry.binding, entry.location);
        }
        for index in params.setup.range() {
            let step = self.check.tree.expr_lists[index];
            self.check.append(StmtKind::Expr(step), self.check.location_of(step));
        }
        Ok(locals)
    }

    /// The declarations between an old-style list of names and the body.
    fn old_style_params(&mut self, mut locals: Vec<LocalId>) -> Result<Vec<LocalId>> {
        while !self.at(LeftBrace) {
            let specifiers = self.specifiers()?;
            loop {
                let Declarator { name, location, ty, in_brackets, .. } =
                    self.declarator(&specifiers, Naming::Required)?;
                self.require_type(&specifiers, location);
                let declared =
                    self.check.parameter(name, ty, in_brackets, specifiers.storage, location);
                match locals.iter_mut().find(|local| self.check.tree.locals[**local].name == name) {
                    Some(local) => *local = declared,
                    None => {
                        self.check.error(location, "the function has no parameter of this name")
                    }
                }
                if !self.eat(Comma) {
                    break;
                }
            }
            self.expect(Semicolon)?;
        }
        for (position, local) in locals.iter_mut().enumerate() {
            if let Local { name: Some(name), location, .. } = self.check.tree.locals[*local]
                && self.check.scopes.find(name, Namespace::Ordinary).binding
                    != Binding::Local(*local)
            {
                self.implicit_int(location);
                self.check.declare_unique(name, Binding::Local(*local), location);
            }
            *local = self.check.receive_promoted(*local, position);
        }
        self.check.append_setup(0);
        Ok(locals)
    }

    fn skip_body(&mut self, params: Params) -> Result<HeldBody> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        while depth > 0 || tokens.is_empty() {
            match self.token.kind {
                LeftBrace => depth += 1,
                RightBrace => depth -= 1,
                End => return Err(self.expected("'}'")),
                _ => {}
            }
            tokens.push(self.advance());
        }
        let params = self.param_locals(params);
        Ok(HeldBody::Tokens { params, tokens, max_field_align: self.max_field_align })
    }

    fn param_locals(&self, params: Params) -> Vec<Local> {
        params.locals.of(&self.params).iter().map(|&local| self.check.tree.locals[local]).collect()
    }

    /// The body that starts here.
    fn site(&self, function: GlobalId, params: Vec<Local>) -> Site {
        let (here, counts) = (self.token.location, self.check.counts());
        Site {
            function,
            params,
            max_field_align: self.max_field_align,
            open: here,
            close: here,
            declaration_count: self.check.scopes.count(),
            before: counts,
            after: counts,
        }
    }

    fn keep_site(&mut self, site: Option<Site>, body: &Body) {
        let after = self.check.counts();
        self.check.sites.extend(site.map(|site| Site { close: body.end, after, ..site }));
    }

    /// Compiles new tokens for a body, and tells whether they were one body.
    pub fn parse_again(&mut self, site: &Site, tokens: Vec<Token>) -> bool {
        let last = tokens.last().map(|token| token.location);
        let body = self.replay(site.function, &site.params, tokens, site.max_field_align);
        let Some(body) = body.filter(|body| Some(body.end) == last) else { return false };
        self.keep_site(Some(site.clone()), &body);
        self.check.objects.globals[site.function].is_needed = true;
        self.lower(&body);
        true
    }

    /// Parses a body from tokens that were set aside, as if the input went back to it.
    fn replay(
        &mut self,
        id: GlobalId,
        params: &[Local],
        tokens: Vec<Token>,
        max_field_align: u32,
    ) -> Option<Body> {
        let Self { token, previous, next, is_replaying, open_braces, .. } = *self;
        let outer_tokens = std::mem::replace(&mut self.tokens, tokens);
        let outer_align = std::mem::replace(&mut self.max_field_align, max_field_align);
        (self.next, self.is_replaying) = (0, true);
        self.find_keywords();
        self.advance();
        self.check.reset();
        let body = self.function_body(id, |parser| {
            let declare = |&local: &Local| {
                let id = parser.check.tree.locals.add(local);
                if let Some(name) = local.name {
                    parser.check.scopes.declare(name, Binding::Local(id), local.location);
                }
                id
            };
            Ok(params.iter().map(declare).collect())
        });
        self.check.scopes.leave_to(0);
        (self.tokens, self.max_field_align) = (outer_tokens, outer_align);
        (self.token, self.previous, self.next) = (token, previous, next);
        (self.is_replaying, self.open_braces) = (is_replaying, open_braces);
        body.ok()
    }

    fn lower(&mut self, body: &Body) {
        if self.check.input.diagnostics.has_errors() {
            return;
        }
        if self.check.options.is_reloadable {
            self.check.gather_facts(body);
        }
        match self.check.options.has_debug_info {
            true => lower::debug::function(&mut self.check, body, &mut self.lowering),
            false => lower::function(&mut self.check, body, &mut self.lowering),
        }
        let (objects, function) = (&mut self.check.objects, &mut self.lowering.builder.function);
        if !objects.globals[body.global].is_needed {
            let referenced_inlines = std::mem::take(&mut objects.referenced_inlines);
            let held =
                HeldBody::Lowered { function: Box::new(function.clone()), referenced_inlines };
            objects.globals[body.global].held_body = Some(Arc::new(held));
            return;
        }
        let mut function = std::mem::take(function);
        self.emit_function(body.global, &mut function);
        self.lowering.builder.function = function;
    }

    fn emit_function(&mut self, id: GlobalId, function: &mut Function) {
        let stack = self.check.stack;
        stack.with_room(|| self.emit_referenced());
        self.check.objects.define_code(id, function);
        if !self.check.input.diagnostics.has_errors() {
            (self.emit)(function);
        }
    }

    /// Hands on the held functions that have been referred to.
    pub(super) fn emit_referenced(&mut self) {
        for id in std::mem::take(&mut self.check.objects.referenced_inlines) {
            let global = &mut self.check.objects.globals[id];
            if std::mem::replace(&mut global.is_needed, true) {
                continue;
            }
            // Tokens stay, since a patch may need them again.
            let lowered =
                global.held_body.take_if(|held| matches!(**held, HeldBody::Lowered { .. }));
            match lowered.or(global.held_body.clone()).map(Arc::unwrap_or_clone) {
                Some(HeldBody::Tokens { params, tokens, max_field_align }) => {
                    if let Some(body) = self.replay(id, &params, tokens, max_field_align) {
                        self.lower(&body);
                    }
                }
                Some(HeldBody::Lowered { mut function, referenced_inlines }) => {
                    self.check.objects.referenced_inlines.extend(referenced_inlines);
                    self.emit_function(id, &mut function);
                }
                None => {}
            }
        }
    }
}

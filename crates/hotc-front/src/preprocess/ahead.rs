//! Moves the preprocessor to another thread, where it reads ahead of the parser.
//!
//! The two share nothing. The parser is left with a stand-in that has its own names, source map and
//! diagnostics, and each parcel of tokens brings what those lack. A report arrives with the very
//! tokens that it would come with on one thread, so the outcome never depends on timing. All that
//! is lost is the hint for a misspelt macro, since the stand-in knows none.

use std::sync::mpsc;

use super::{BATCH, Preprocessor, macros};
use crate::diagnostic;
use crate::names::Name;
use crate::source;
use crate::stack::Stack;
use crate::token::{Token, TokenKind};

/// Handing a parcel over may wake a thread, so it is done only once in this many tokens.
const PARCEL_TOKENS: usize = 2500;
/// Enough to keep the parser busy while the reader waits for a core.
const PARCELS_AHEAD: usize = 32;

/// The half that goes to the other thread.
pub struct Reader<'a> {
    preprocessor: Box<Preprocessor<'a>>,
    /// By name: whether the stand-in has its spelling.
    is_sent: Vec<bool>,
    sources: source::Progress,
    diagnostics: diagnostic::Progress,
    full: mpsc::SyncSender<Parcel>,
    spent: mpsc::Receiver<Parcel>,
}

/// The stand-in's end.
pub(super) struct Inbox {
    parcel: Parcel,
    /// How many of its tokens the parser has had.
    taken: usize,
    /// The stand-in's name for each of the reader's.
    names: Vec<Name>,
    full: mpsc::Receiver<Parcel>,
    spent: mpsc::Sender<Parcel>,
}

#[derive(Default)]
struct Parcel {
    tokens: Vec<Token>,
    /// The names that appear for the first time, each with the length of its spelling.
    names: Vec<(Name, usize)>,
    spellings: Vec<u8>,
    sources: source::Additions,
    diagnostics: diagnostic::Additions,
}

impl<'a> Preprocessor<'a> {
    /// Makes this a stand-in, which gets its tokens from the reader once that runs.
    pub(crate) fn split(&mut self) -> Reader<'a> {
        let mut stand_in = Self::at_end(
            self.names.clone(),
            self.sources.clone(),
            macros::Macros::default(),
            self.lexer.location(),
            self.options,
            self.headers.disk,
        );
        stand_in.diagnostics = self.diagnostics.clone();
        self.diagnostics = self.diagnostics.without_reports();
        let (full, incoming) = mpsc::sync_channel(PARCELS_AHEAD);
        let (outgoing, spent) = mpsc::channel();
        stand_in.inbox = Some(Box::new(Inbox {
            parcel: Parcel::default(),
            taken: 0,
            names: (0..self.names.len() as u32).map(Name).collect(),
            full: incoming,
            spent: outgoing,
        }));
        Reader {
            is_sent: vec![true; self.names.len()],
            sources: self.sources.progress(),
            diagnostics: self.diagnostics.progress(),
            preprocessor: Box::new(std::mem::replace(self, stand_in)),
            full,
            spent,
        }
    }

    /// None, in a stand-in.
    pub(crate) fn macro_names(&self) -> impl Iterator<Item = Name> {
        self.macros.names()
    }

    /// What [`Self::fill`] does in a stand-in.
    pub(super) fn receive(&mut self, out: &mut Vec<Token>) {
        let end = self.end();
        let inbox = self.inbox.as_deref_mut().expect("this is a stand-in");
        if self.diagnostics.is_fatal() {
            return out.push(end);
        }
        while inbox.taken == inbox.parcel.tokens.len() {
            let Ok(mut parcel) = inbox.full.recv() else {
                let last = inbox.parcel.tokens.last().filter(|last| last.kind == TokenKind::End);
                return out.push(*last.unwrap_or(&end));
            };
            let mut spellings = &parcel.spellings[..];
            for &(name, len) in &parcel.names {
                let index = name.0 as usize;
                inbox.names.resize(inbox.names.len().max(index + 1), Name(0));
                inbox.names[index] = self.names.intern(&spellings[..len]);
                spellings = &spellings[len..];
            }
            self.sources.append(&mut parcel.sources);
            self.diagnostics.append(&mut parcel.diagnostics);
            inbox.spent.send(std::mem::replace(&mut inbox.parcel, parcel)).ok();
            inbox.taken = 0;
        }
        // After a fatal report there is no second helping.
        let rest = &inbox.parcel.tokens[inbox.taken..];
        let count = if self.diagnostics.is_fatal() { rest.len() } else { rest.len().min(BATCH) };
        inbox.taken += count;
        out.extend(rest[..count].iter().map(|&token| {
            let own = inbox.names[name_of(token)].0;
            Token { value: if has_name(token) { own } else { token.value }, ..token }
        }));
    }
}

impl Reader<'_> {
    /// Reads until the input ends, or the parser is gone.
    pub fn run(mut self) {
        self.preprocessor.stack = Stack::here();
        let mut tokens = Vec::new();
        loop {
            let before = tokens.len();
            self.preprocessor.fill(&mut tokens);
            let is_last = tokens.last().is_some_and(|token| token.kind == TokenKind::End);
            let has_reports = !self.preprocessor.diagnostics.is_empty();
            let is_heard = if has_reports {
                let mut own = tokens.split_off(before);
                self.send(&mut tokens, false) && self.send(&mut own, true)
            } else {
                !is_last && tokens.len() < PARCEL_TOKENS || self.send(&mut tokens, false)
            };
            if is_last || !is_heard {
                return;
            }
        }
    }

    /// Leaves `tokens` empty, and says whether the parser is still there.
    fn send(&mut self, tokens: &mut Vec<Token>, with_reports: bool) -> bool {
        let Preprocessor { names, sources, diagnostics, .. } = &mut *self.preprocessor;
        let mut parcel = self.spent.try_recv().unwrap_or_default();
        parcel.tokens.clear();
        parcel.names.clear();
        parcel.spellings.clear();
        std::mem::swap(&mut parcel.tokens, tokens);
        self.is_sent.resize(names.len(), false);
        for &token in &parcel.tokens {
            if !std::mem::replace(&mut self.is_sent[name_of(token)], true) {
                let spelling = names.bytes(token.name());
                parcel.names.push((token.name(), spelling.len()));
                parcel.spellings.extend_from_slice(spelling);
            }
        }
        sources.copy_since(&mut self.sources, &mut parcel.sources);
        diagnostics.copy_since(&mut self.diagnostics, &mut parcel.diagnostics);
        if with_reports {
            diagnostics.move_reports(&mut parcel.diagnostics);
        }
        self.full.send(parcel).is_ok()
    }
}

#[inline(always)]
fn has_name(token: Token) -> bool {
    !matches!(token.kind, TokenKind::SmallInteger | TokenKind::PragmaPack)
}

/// Zero for a token that has none, so that looking it up needs no branch.
#[inline(always)]
fn name_of(token: Token) -> usize {
    if has_name(token) { token.value as usize } else { 0 }
}

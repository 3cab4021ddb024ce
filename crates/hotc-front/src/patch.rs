//! Compiles an edit inside a function's body without reading the rest of the file again.
//!
//! A [`Unit`] that is to be reloaded remembers the state at its end, and where each body is. A
//! body is compiled again in a copy of that state, rewound to the body's place. The result is a
//! small module that replaces functions of the whole one, and never changes what its data means.
//! Whatever might do so is declined, and the caller compiles the whole file. So is a file about
//! which there is any message, since those are worded and ordered for the file as a whole.
//!
//! A patch has every body that differs from the unit's, so it replaces all earlier patches.

mod inlined;
mod lasting;
mod lines;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use hotc_ir::{Function, Module, SymbolId};

pub use inlined::Inlined;

use self::inlined::Inlinings;
use crate::Unit;
use crate::check::{Checker, Knowledge};
use crate::objects::GlobalId;
use crate::options::Options;
use crate::parse::Parser;
use crate::preprocess::{self, Event, Memory, Preprocessor};
use crate::source::{Files, LineMove, Origin, Text};
use crate::token::{Location, Token, TokenKind};
use crate::tree::Local;

/// A patch may have this share of the unit's bodies, or this many bytes. Then a whole
/// compilation is due, after which patches are small again.
const MAX_SHARE: usize = 4;
const ALWAYS_ALLOWED_BYTES: usize = 16 << 10;

/// What a unit keeps so that it can be patched.
pub struct Recall {
    pub(crate) memory: Memory,
    pub(crate) knowledge: Knowledge,
}

/// A function's body, and what was known when it was reached.
#[derive(Clone)]
pub(crate) struct Site {
    pub function: GlobalId,
    pub params: Vec<Local>,
    pub max_field_align: u32,
    /// The two braces.
    pub open: Location,
    pub close: Location,
    pub declaration_count: usize,
    /// What existed before and after it.
    pub before: Counts,
    pub after: Counts,
}

/// How many there are of the things that can outlast the body that declares them.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub globals: usize,
    pub records: usize,
    pub enums: usize,
}

/// How the source has been edited since its unit was compiled.
#[derive(Clone, Default)]
pub struct Revision {
    /// Each edited file as the unit has it, and as it is now.
    texts: Vec<(Arc<Text>, Arc<Text>)>,
    /// The bodies that the last patch had, by their number.
    bodies: BTreeMap<usize, Growth>,
    /// By how many lines each body has moved.
    shifts: Vec<i32>,
}

#[derive(Clone, Copy, Default)]
struct Growth {
    bytes: isize,
    lines: isize,
}

pub struct Patch {
    pub unit: Unit,
    /// The symbols that stand for one of the whole module's, with that one. Those that the patch
    /// defines replace its functions.
    pub shared: Vec<(SymbolId, SymbolId)>,
    /// The whole module's function whose text this edit changed.
    pub edited: SymbolId,
    pub revision: Revision,
}

/// Where a body is in its file now.
struct Extent<'a> {
    /// The file as the unit has it.
    original: &'a Arc<Text>,
    original_range: Range<usize>,
    range: Range<usize>,
    lines_moved: isize,
}

impl Unit {
    /// Compiles what it takes to give the file at `path` the contents `bytes`, unless that takes
    /// a whole compilation. `module` is the unit's own, with what was inlined in it in order, and
    /// `revision` that of its last patch.
    pub fn patch(
        &self,
        (module, inlined): (&Module, &[Inlined]),
        revision: &Revision,
        (path, bytes): (&Path, Vec<u8>),
        options: &Options,
        files: &dyn Files,
        emit: &mut dyn FnMut(&mut Function),
    ) -> Option<Patch> {
        let recall = self.recall.as_ref().filter(|recall| recall.memory.is_reusable())?;
        let original = recall.memory.text_read_once(path)?;
        let new = Arc::new(preprocess::text_of(bytes, options).ok()?);
        let (mut revision, edited) = self.revise(recall, revision, original, new, inlined)?;
        let sites = &recall.knowledge.sites;
        if self.sources.may_be_in_argument(revision.bodies.keys().map(|&index| sites[index].open)) {
            return None;
        }

        let input = Preprocessor::recall(
            recall.memory.clone(),
            self.names.clone(),
            self.sources.clone(),
            options,
            files,
        );
        let knowledge = recall.knowledge.for_patch();
        let mut functions = Vec::new();
        let mut keep = |function: &mut Function| functions.push(std::mem::take(function));
        let mut parser =
            Parser::new(Checker::recall(input, options, self.types.clone(), knowledge), &mut keep);
        let mut shared = Vec::new();
        let extents = self.extents(recall, &revision);
        for &index in revision.bodies.keys().rev() {
            let site = &recall.knowledge.sites[index];
            let before =
                self.recompile(&mut parser, recall, site, extents[index].as_ref()?, &revision)?;
            shared.extend(lasting::match_up(&mut parser.check, site, before, recall, module)?);
        }
        let shift = |extent: &Option<Extent>| extent.as_ref().map_or(0, |it| it.lines_moved as i32);
        revision.shifts = extents.iter().map(shift).collect();
        let mut check = parser.check;
        shared.extend(lasting::share_globals(&mut check, recall, module)?);
        let edited = recall.knowledge.objects.globals[sites[edited].function].symbol?;
        let symbol = |&index: &usize| check.objects.globals[sites[index].function].symbol;
        let order: HashMap<_, _> = revision.bodies.keys().map(symbol).zip(1..).collect();
        let unit = check.into_unit(false);
        // As in the whole: the headers' inline functions, and then the bodies from first to last.
        functions.sort_by_key(|function| order.get(&Some(function.symbol)).copied().unwrap_or(0));
        functions.iter_mut().for_each(emit);
        unit.module.is_some().then_some(Patch { unit, shared, edited, revision })
    }

    /// Makes the places of this unit's code follow the lines of the source as it is now.
    pub fn follow(&self, revision: &Revision) {
        let sites = self.recall.as_ref().map_or(&[][..], |recall| &recall.knowledge.sites);
        let moves = revision.bodies.iter().filter_map(|(&index, growth)| {
            let (text, after) = self.sources.written_at(sites[index].close)?;
            Some(LineMove { text: text.clone(), after, lines: growth.lines as i32 })
        });
        self.sources.set_line_moves(moves.collect());
    }

    /// Adds an edit to the revision, and finds the body that it is in.
    fn revise(
        &self,
        recall: &Recall,
        revision: &Revision,
        original: &Arc<Text>,
        new: Arc<Text>,
        inlined: &[Inlined],
    ) -> Option<(Revision, usize)> {
        let (old_bytes, new_bytes) = (revision.current(original).bytes(), new.bytes());
        let (start, kept_at_end) = common_ends(old_bytes, new_bytes);
        let (removed, added) =
            (start..old_bytes.len() - kept_at_end, start..new_bytes.len() - kept_at_end);
        let extents = self.extents(recall, revision);
        let in_file = |extent: &'_ Extent| Arc::ptr_eq(extent.original, original);
        let edited = extents.iter().position(|extent| {
            extent.as_ref().is_some_and(|extent| {
                in_file(extent) && extent.range.start < start && removed.end < extent.range.end
            })
        })?;

        // What follows on the last line would move to other columns.
        let end = extents[edited].as_ref()?.range.end;
        let rest_of_line = old_bytes[end..].split(|&byte| byte == b'\n').next()?;
        if !rest_of_line.trim_ascii().is_empty() && !old_bytes[removed.end..end].contains(&b'\n') {
            return None;
        }

        let count_lines = |bytes| memchr::memchr_iter(b'\n', bytes).count() as isize;
        let lines =
            count_lines(&new_bytes[added.clone()]) - count_lines(&old_bytes[removed.clone()]);
        let mut next = revision.clone();
        let growth = next.bodies.entry(edited).or_default();
        growth.bytes += added.len() as isize - removed.len() as isize;
        growth.lines += lines;

        let mut changed = vec![edited];
        let (sites, edited_end) = (&recall.knowledge.sites, recall.knowledge.sites[edited].close);
        let moved = recall.memory.events.iter().filter(|&&(location, event)| {
            lines != 0
                && event.is_line()
                && location > edited_end
                && self.sources.spot(location).is_some_and(|it| std::ptr::eq(it.text, &**original))
        });
        for &(location, event) in moved {
            let index = sites.partition_point(|site| site.close < location);
            sites.get(index).filter(|site| site.open <= location)?;
            extents[index].as_ref()?;
            changed.extend((event != Event::MovableLine).then_some(index));
        }
        let inlinings = Inlinings::new(recall, inlined);
        changed.extend(inlinings.callers(&changed)?);
        let is_own =
            |&index: &usize| extents[index].is_some() && !self.sources.is_system(sites[index].open);
        changed.extend(inlinings.callees(&changed).into_iter().filter(is_own));
        for index in changed {
            next.bodies.entry(index).or_default();
        }
        let size = |index: usize| extents[index].as_ref().map_or(0, |extent| extent.range.len());
        let allowed =
            ALWAYS_ALLOWED_BYTES.max((0..sites.len()).map(size).sum::<usize>() / MAX_SHARE);
        if next
            .bodies
            .keys()
            .filter(|&&index| index != edited)
            .map(|&index| size(index))
            .sum::<usize>()
            > allowed
        {
            return None;
        }
        next.texts.retain(|(text, _)| !Arc::ptr_eq(text, original));
        next.texts.push((original.clone(), new));
        Some((next, edited))
    }

    /// For each body. One whose braces come from a macro or from two files has none.
    fn extents(&self, recall: &Recall, revision: &Revision) -> Vec<Option<Extent<'_>>> {
        let mut moves: Vec<(&Arc<Text>, Growth)> = Vec::new();
        let extent = |(index, site): (usize, &Site)| {
            let (original, original_start) = self.sources.written_at(site.open)?;
            let (_, last) = self
                .sources
                .written_at(site.close)
                .filter(|(text, _)| Arc::ptr_eq(text, original))?;
            let known = moves.iter().rposition(|(text, _)| Arc::ptr_eq(text, original));
            let moved = known.map_or(Growth::default(), |at| moves[at].1);
            let mut own = Growth::default();
            if let Some(&growth) = revision.bodies.get(&index) {
                own = growth;
                moves.push((
                    original,
                    Growth { bytes: moved.bytes + own.bytes, lines: moved.lines + own.lines },
                ));
            }
            let range = original_start.wrapping_add_signed(moved.bytes)
                ..(last + 1).wrapping_add_signed(moved.bytes + own.bytes);
            let original_range = original_start..last + 1;
            Some(Extent { original, original_range, range, lines_moved: moved.lines })
        };
        recall.knowledge.sites.iter().enumerate().map(extent).collect()
    }

    /// Compiles the present text of a body. Later bodies must come first, since this only rewinds.
    fn recompile(
        &self,
        parser: &mut Parser,
        recall: &Recall,
        site: &Site,
        extent: &Extent,
        revision: &Revision,
    ) -> Option<Counts> {
        let has_effect = |events: &[(Location, Event)], range: &Range<Location>| {
            events.iter().any(|(location, event)| !event.is_line() && range.contains(location))
        };
        let old_range = site.open..site.close;
        if has_effect(&recall.memory.events, &old_range) {
            return None;
        }
        // From the start of the line, so that columns stay right.
        let bytes = revision.current(extent.original).bytes();
        let line_start =
            memchr::memrchr(b'\n', &bytes[..extent.range.start]).map_or(0, |at| at + 1);
        let text = Arc::new(Text::new(bytes[line_start..extent.range.end].to_vec()));
        // A system header's function may have been inlined.
        let origin = Some(self.sources.spot(site.open)?.origin).filter(|it| !it.is_system)?;
        let lines_above = (extent.original.line_number(extent.original_range.start) - 1)
            .wrapping_add(extent.lines_moved as u32);
        let origin =
            Origin { line_shift: origin.line_shift.wrapping_add(lines_above), ..origin.clone() };

        let input = &mut parser.check.input;
        let old_macros = input.rewind(old_range);
        let old_text = &extent.original.bytes()[extent.original_range.clone()];
        // Read alone, a body that shares an `#if` with its surroundings gives an error.
        if old_text.contains(&b'#') {
            let old_text = Arc::new(Text::new(old_text.to_vec()));
            let (_, range) = input.tokens_of(old_text, 0, origin.clone(), site.open);
            input.rewind(range);
        }
        let first_event = input.events.len();
        let (tokens, range) =
            input.tokens_of(text, extent.range.start - line_start, origin, site.open);
        let last = input.sources.written_at(tokens.last()?.location)?.1;
        if line_start + last + 1 != extent.range.end
            || input.rewind(range.clone()) != old_macros
            || names_amended(&tokens, &recall.memory.events, site.open)
        {
            return None;
        }
        parser.check.scopes.forget_from(site.declaration_count);
        let hidden = parser.check.types.hide_records_after(site.open);
        let before = parser.check.counts();
        let is_one_body = parser.parse_again(site, tokens);
        parser.check.types.reveal(hidden);
        let input = &parser.check.input;
        let is_plain = !has_effect(&input.events[first_event..], &range);
        (is_one_body && is_plain && input.diagnostics.is_empty()).then_some(before)
    }
}

/// Whether the tokens have a name of which more has become known since `start`.
fn names_amended(tokens: &[Token], events: &[(Location, Event)], start: Location) -> bool {
    let amended = events.iter().filter_map(|&(location, event)| match event {
        Event::Amendment(name) if location > start => Some(name.0),
        _ => None,
    });
    let amended: HashSet<_> = amended.collect();
    tokens.iter().any(|token| token.kind == TokenKind::Identifier && amended.contains(&token.value))
}

impl Revision {
    fn current<'a>(&'a self, original: &'a Arc<Text>) -> &'a Text {
        self.texts
            .iter()
            .find(|(text, _)| Arc::ptr_eq(text, original))
            .map_or(original, |(_, current)| current)
    }
}

/// How many bytes two texts share at their start, and how many more at their end.
fn common_ends(a: &[u8], b: &[u8]) -> (usize, usize) {
    const CHUNK: usize = 1024;
    let chunks = a.as_chunks::<CHUNK>().0.iter().zip(b.as_chunks::<CHUNK>().0);
    let whole = chunks.take_while(|(a, b)| a == b).count() * CHUNK;
    let start = whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let whole =
        a.rchunks_exact(CHUNK).zip(b.rchunks_exact(CHUNK)).take_while(|(a, b)| a == b).count()
            * CHUNK;
    let (a, b) = (a.iter().rev().skip(whole), b.iter().rev().skip(whole));
    (start, whole + a.zip(b).take_while(|(a, b)| a == b).count())
}

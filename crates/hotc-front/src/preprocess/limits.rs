//! Holds the preprocessor to its own limits on expansion, and to the host's [`Limits`].
//!
//! [`Limits`]: crate::limits::Limits

use super::{MAX_EXPANSION_TOKENS, MAX_TOTAL_EXPANSION_TOKENS, Preprocessor};
use crate::limits::weight;
use crate::token::{Location, Token};

/// How many tokens macros handle between two looks at the limits.
pub(super) const WORK_BETWEEN_CHECKS: usize = 4096;

/// What every compilation takes, with its diagnostics.
const BASE_BYTES: usize = 256 << 10;

impl Preprocessor<'_> {
    /// Counts work toward the limits. False is past them.
    #[inline]
    pub(super) fn spend(&mut self, tokens: usize, location: Location) -> bool {
        self.work += tokens;
        if self.work > self.next_check {
            self.check_work(tokens, location);
        }
        !self.diagnostics.is_fatal()
    }

    /// Whether the host lets the compilation go on, and take `extra` bytes for a moment.
    #[inline]
    pub(crate) fn is_within_limits(&mut self, extra: usize, location: Location) -> bool {
        !self.options.limits.are_set() || self.check_limits(extra, location)
    }

    #[cold]
    fn check_work(&mut self, tokens: usize, location: Location) {
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        if self.work > self.work_limit {
            return self.refuse_expansion(location);
        }
        self.is_within_limits(3 * tokens * size_of::<Token>(), location);
    }

    #[cold]
    pub(super) fn refuse_expansion(&mut self, location: Location) {
        let message = if self.work > MAX_TOTAL_EXPANSION_TOKENS {
            format!("macros expand to more than {MAX_TOTAL_EXPANSION_TOKENS} tokens in all")
        } else {
            format!("macro expands to more than {MAX_EXPANSION_TOKENS} tokens")
        };
        self.diagnostics.fatal(location, message);
    }

    #[cold]
    fn check_limits(&mut self, extra: usize, location: Location) -> bool {
        let parts = [
            BASE_BYTES,
            extra,
            self.charges.total(),
            self.reading.bytes,
            self.names.weight(),
            self.macros.weight(),
            self.sources.weight(),
            self.diagnostics.weight(),
            weight(&self.pending),
            weight(&self.argument_tokens),
            weight(&self.spelling),
        ];
        let excess = self.options.limits.excess(parts.into_iter().fold(0, usize::saturating_add));
        if let Some(excess) = excess {
            self.diagnostics.fatal(location, excess.message());
        }
        excess.is_none()
    }
}

//! Remembers the state after the leading includes of a context's recent sources.

use std::sync::{Arc, Mutex, PoisonError};

use hotc_front::Unit;
use hotc_front::prelude::{Opening, Prelude};
use hotc_front::source::{Files, Source};
use hotc_ir::Function;

use super::files::FileSystem;
use super::inputs::{Readings, Survey};
use crate::Options;

/// One for SDL.h takes about 2 MB.
const MAX_KEPT: usize = 8;

/// The most recently used comes last.
#[derive(Default)]
pub struct Preludes(Mutex<Vec<Arc<Kept>>>);

struct Kept {
    prelude: Prelude,
    readings: Readings,
}

impl Preludes {
    /// Like [`hotc_front::compile`].
    pub fn compile(
        &self,
        source: Source,
        options: &Options,
        files: &FileSystem,
        emit: &mut dyn FnMut(&mut Function),
    ) -> Unit {
        let options = &options.front;
        let (name, bytes) = match source {
            Source::Text { name, bytes } => (name, bytes),
            Source::File(path) => match files.read(&path) {
                Ok(bytes) => (path, bytes),
                Err(_) => return hotc_front::compile(Source::File(path), options, files, emit),
            },
        };
        let opening = match Opening::of(&name, bytes, options) {
            Ok(opening) => opening,
            Err(bytes) => {
                return hotc_front::compile(Source::Text { name, bytes }, options, files, emit);
            }
        };
        let make = || {
            let files = files.beside();
            let prelude = Prelude::new(&opening, options, &files)?;
            Some(Arc::new(Kept { prelude, readings: files.readings() }))
        };
        let Some(kept) = self.take(&opening).or_else(make) else {
            return hotc_front::compile(opening.into_source(), options, files, emit);
        };
        self.keep(kept.clone());
        files.add_readings(kept.readings.iter().cloned());
        kept.prelude.compile(opening, options, files, emit)
    }

    fn take(&self, opening: &Opening) -> Option<Arc<Kept>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = all.iter().rposition(|kept| kept.prelude.fits(opening))?;
        Some(all.remove(index)).filter(|kept| Survey::default().are_current(&kept.readings))
    }

    fn keep(&self, kept: Arc<Kept>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() == MAX_KEPT {
            all.remove(0);
        }
        all.push(kept);
    }
}

//! Compiling without loading: for the diagnostics alone, or to see what a stage makes of a source.

use hotc_ir::text::Printer;

use crate::compile::{self, FileSystem};
use crate::error::{Error, ErrorKind, Result, catch_panic};
use crate::{Diagnostic, Options, Source};

/// A stage whose output [`emit`] can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The preprocessor's output, as from `gcc -E`.
    Preprocessed,
    /// The intermediate representation, as the code generator gets it.
    Ir,
    /// The machine code before linking, disassembled.
    #[cfg(feature = "assembly")]
    Assembly,
}

/// The output of a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// It is UTF-8 unless the source is not.
    pub text: Vec<u8>,
    /// The compiler's warnings.
    pub warnings: Vec<Diagnostic>,
}

/// Compiles each source by itself and returns the warnings. Nothing is linked or run.
///
/// ```
/// use hotc::{Options, Source};
///
/// let source = Source::text("typo.c", "int f(void) {\n    return missing;\n}");
/// let error = hotc::check(&Options::new(), &[source]).unwrap_err();
/// let place = error.diagnostics()[0].place.as_ref().unwrap();
/// assert_eq!(place.to_string(), "typo.c:2:12");
/// ```
pub fn check(options: &Options, sources: &[Source]) -> Result<Vec<Diagnostic>> {
    let jobs: Vec<_> = sources.iter().map(|source| (source, FileSystem::new(options))).collect();
    catch_panic(|| Ok(compile::compile_all(options, &jobs)?.1))
}

/// Compiles a source as far as `stage`, and returns what that stage made.
///
/// ```
/// use hotc::{Options, Source, Stage};
///
/// let source = Source::text("twice.c", "#define TWICE(x) x + x\nint n = TWICE(4);");
/// let listing = hotc::emit(&Options::new(), &source, Stage::Preprocessed)?;
/// assert!(String::from_utf8_lossy(&listing.text).contains("4 + 4"));
/// # Ok::<(), hotc::Error>(())
/// ```
pub fn emit(options: &Options, source: &Source, stage: Stage) -> Result<Listing> {
    catch_panic(|| match stage {
        Stage::Preprocessed => {
            let (text, diagnostics) = hotc_front::preprocess_to_text(
                source.0.clone(),
                &options.front,
                &FileSystem::new(options),
            );
            match diagnostics.iter().any(Diagnostic::is_error) {
                true => Err(Error::new(ErrorKind::Compile, diagnostics)),
                false => Ok(Listing { text, warnings: diagnostics }),
            }
        }
        Stage::Ir => {
            let mut functions = Vec::new();
            let (object, warnings) = compile::compile_observed(options, source, &mut |function| {
                functions.push(function.clone());
            })?;
            let printer = Printer::new(&object.module);
            let mut text = printer.module();
            text.extend(functions.iter().map(|function| printer.function(function)));
            Ok(Listing { text: text.into(), warnings })
        }
        #[cfg(feature = "assembly")]
        Stage::Assembly => {
            let (object, warnings) = compile::compile_observed(options, source, &mut |_| {})?;
            let text = hotc_codegen::disassemble(&object.code, &object.module);
            Ok(Listing { text: text.into(), warnings })
        }
    })
}

//! Tests of everything below the parser, on files in memory.

mod ahead;
mod directives;
mod expansion;
mod includes;
mod lexing;
mod limits;
mod literals;
mod rendering;

use std::io;
use std::path::{Path, PathBuf};

use hotc_front::diagnostic::Diagnostic;
use hotc_front::options::{Dialect, Options, Standard};
use hotc_front::preprocess::{Preprocessor, preprocess_to_text};
use hotc_front::source::{Files, Source};
use hotc_front::token::{Token, TokenKind};

#[derive(Default)]
struct Setup {
    options: Options,
    files: Vec<(&'static str, Vec<u8>)>,
}

impl Files for Setup {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, bytes)| bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Setup {
    fn strict(standard: Standard) -> Self {
        let dialect = Dialect { standard: Some(standard), is_strict: true };
        Self { options: Options { dialect, ..Options::default() }, files: Vec::new() }
    }

    /// `user` is searched before hotc's own headers, and `system` after them.
    fn with_files(files: &[(&'static str, &str)]) -> Self {
        let options = Options {
            include_paths: vec!["user".into()],
            platform_include_paths: vec!["system".into()],
            ..Options::default()
        };
        Self { options, files: files.iter().map(|&(name, text)| (name, text.into())).collect() }
    }

    fn preprocessor(&self, text: impl AsRef<[u8]>) -> Preprocessor<'_> {
        Preprocessor::new(source(text), &self.options, self)
    }

    /// The tokens' spellings with a space between each two, and the diagnostics.
    fn run(&self, text: impl AsRef<[u8]>) -> (String, Vec<Diagnostic>) {
        let mut preprocessor = self.preprocessor(text);
        let tokens = all_tokens(&mut preprocessor);
        let (names, _, diagnostics) = preprocessor.finish();
        let spell = |token: &Token| match (token.kind, token.kind.spelling()) {
            (TokenKind::SmallInteger, _) => token.value.to_string(),
            (TokenKind::PragmaPack, _) => format!("pack:{}", token.value),
            (TokenKind::PragmaWeak, _) => format!("weak:{}", names.text(token.name())),
            (_, "") => names.text(token.name()).into_owned(),
            (_, spelling) => spelling.to_owned(),
        };
        (tokens.iter().map(spell).collect::<Vec<_>>().join(" "), diagnostics)
    }

    #[track_caller]
    fn gives(&self, text: impl AsRef<[u8]>, expected: &str) {
        assert_eq!(self.run(text), (expected.to_owned(), Vec::new()));
    }

    #[track_caller]
    fn reports(&self, text: impl AsRef<[u8]>, part: &str) -> Diagnostic {
        let (_, mut diagnostics) = self.run(text);
        assert!(matches!(&diagnostics[..], [it] if it.message.contains(part)), "{diagnostics:#?}");
        diagnostics.remove(0)
    }

    fn printed(&self, text: impl AsRef<[u8]>) -> String {
        String::from_utf8(preprocess_to_text(source(text), &self.options, self).0).unwrap()
    }
}

fn source(text: impl AsRef<[u8]>) -> Source {
    Source::Text { name: PathBuf::from("main.c"), bytes: text.as_ref().to_vec() }
}

fn all_tokens(preprocessor: &mut Preprocessor) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    while tokens.pop_if(|last| last.kind == TokenKind::End).is_none() {
        preprocessor.fill(&mut tokens);
    }
    tokens
}

#[track_caller]
fn gives(text: impl AsRef<[u8]>, expected: &str) {
    Setup::default().gives(text, expected);
}

#[track_caller]
fn reports(text: impl AsRef<[u8]>, part: &str) -> Diagnostic {
    Setup::default().reports(text, part)
}

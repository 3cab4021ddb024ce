//! Reads the command line. The library knows the flags that are about compiling.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hotc::{Options, Stage};

pub struct Command {
    pub action: Action,
    pub options: Options,
    /// The sources. There is at least one, unless the action needs none.
    pub files: Vec<OsString>,
    pub libraries: Vec<Library>,
    /// For the program, after its name.
    pub arguments: Vec<OsString>,
    /// `None` leaves it to the terminal.
    pub color: Option<bool>,
    pub watches: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Run,
    Check,
    Emit(Stage),
    Help,
    Version,
}

pub enum Library {
    Named(String),
    File(PathBuf),
}

type Parsed<T = ()> = Result<T, String>;

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Parsed<Command> {
    let mut arguments = arguments.peekable();
    let verb = arguments.next_if(|first| first == "run" || first == "check");
    let mut command = Command {
        action: if verb.as_deref() == Some("check".as_ref()) { Action::Check } else { Action::Run },
        options: Options::new(),
        files: Vec::new(),
        libraries: Vec::new(),
        arguments: Vec::new(),
        color: None,
        watches: false,
    };
    command.options.reloadable(false).host_unwinds(false);
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            break;
        } else if argument != "-" && argument.as_bytes().starts_with(b"-") {
            command.flag(&argument, &mut arguments)?;
        } else {
            command.file(argument)?;
        }
        if matches!(command.action, Action::Help | Action::Version) {
            return Ok(Command { files: Vec::new(), ..command });
        }
        if verb.is_none() && command.action == Action::Run && !command.files.is_empty() {
            break;
        }
    }
    command.arguments.extend(arguments);
    if command.files.is_empty() {
        return Err("no source file given (see 'hotc --help')".to_owned());
    }
    if command.action != Action::Run && !command.arguments.is_empty() {
        return Err("the arguments after '--' are for a program that runs".to_owned());
    }
    if command.watches && command.action != Action::Run {
        return Err("'--watch' is for a program that runs".to_owned());
    }
    if command.watches && command.files.iter().any(|file| file == "-") {
        return Err("'--watch' cannot watch standard input".to_owned());
    }
    Ok(command)
}

impl Command {
    fn file(&mut self, file: OsString) -> Parsed {
        let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        if name.ends_with(".o") || name.ends_with(".a") || unversioned.ends_with(".so") {
            self.libraries.push(Library::File(file.into()));
        } else {
            self.files.push(file);
        }
        Ok(())
    }

    fn flag(&mut self, argument: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> Parsed {
        let taken = self.options.flag(argument, rest);
        if taken.map_err(|error| error.diagnostics()[0].message.clone())? {
            return Ok(());
        }
        let flag = text(argument)?;
        let mut next = || rest.next().ok_or_else(|| format!("'{flag}' needs a value"));
        match flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))) {
            ("-l", None) => self.libraries.push(Library::Named(text(&next()?)?.to_owned())),
            _ if let Some(name) = flag.strip_prefix("-l") => {
                self.libraries.push(Library::Named(name.to_owned()));
            }
            ("-h" | "--help", None) => self.action = Action::Help,
            ("-V" | "--version", None) => self.action = Action::Version,
            ("--watch", None) => {
                self.watches = true;
                self.options.reloadable(true);
            }
            ("-E", None) => self.action = Action::Emit(Stage::Preprocessed),
            ("--emit", None) => self.action = Action::Emit(stage(text(&next()?)?)?),
            ("--emit", Some(name)) => self.action = Action::Emit(stage(name)?),
            ("-fdiagnostics-color", None | Some("always")) => self.color = Some(true),
            ("-fdiagnostics-color", Some("never")) => self.color = Some(false),
            ("-fdiagnostics-color", Some("auto")) => self.color = None,
            _ => return Err(format!("unknown flag '{flag}' (see 'hotc --help')")),
        }
        Ok(())
    }
}

fn text(argument: &OsStr) -> Parsed<&str> {
    argument.to_str().ok_or_else(|| format!("'{}' is not UTF-8", argument.display()))
}

fn stage(name: &str) -> Parsed<Stage> {
    match name {
        "ir" => Ok(Stage::Ir),
        "asm" => Ok(Stage::Assembly),
        _ => Err(format!("--emit takes ir or asm, not '{name}'")),
    }
}

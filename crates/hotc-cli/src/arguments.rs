//! Reads the command line. The flags are gcc's, whose grammar (`-isystem DIR`, `-std=c11`,
//! `-Wno-error=NAME`, order that matters) is not one that argument-parsing libraries describe.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hotc::{Dialect, Feature, Options, Stage, Standard, WarningLevel};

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

/// Flags that ask for what hotc does anyway, or for nothing that a program could notice.
const HARMLESS: &[&str] = &[
    "-O0",
    "-g0",
    "-pipe",
    "-pedantic",
    "-fwrapv",
    "-fno-strict-overflow",
    "-fstrict-aliasing",
    "-fno-strict-aliasing",
    "-fno-delete-null-pointer-checks",
    "-ffp-contract=off",
    "-fsigned-char",
    "-fno-common",
    "-fno-stack-protector",
    "-fomit-frame-pointer",
    "-fpic",
    "-fPIC",
    "-fpie",
    "-fPIE",
    "-m64",
    "-msse",
    "-msse2",
    "-mfpmath=sse",
    "-march=x86-64",
];

/// Flags whose value is attached, or else is the next argument.
const WITH_VALUE: [&str; 7] = ["-isystem", "-include", "-I", "-D", "-U", "-L", "-l"];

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
    };
    command.options.reloadable(false);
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
    Ok(command)
}

impl Command {
    fn file(&mut self, file: OsString) -> Parsed {
        let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        if name.ends_with(".o") || name.ends_with(".a") {
            return Err(format!(
                "cannot load '{}': hotc takes C and shared libraries",
                file.display()
            ));
        } else if unversioned.ends_with(".so") {
            self.libraries.push(Library::File(file.into()));
        } else {
            self.files.push(file);
        }
        Ok(())
    }

    fn flag(&mut self, argument: &OsStr, rest: &mut impl Iterator<Item = OsString>) -> Parsed {
        let mut next =
            || rest.next().ok_or_else(|| format!("'{}' needs a value", argument.display()));
        for flag in WITH_VALUE {
            match argument.as_bytes().strip_prefix(flag.as_bytes()) {
                Some([]) => return self.flag_with_value(flag, &next()?),
                Some(value) => return self.flag_with_value(flag, OsStr::from_bytes(value)),
                None => {}
            }
        }
        let flag = text(argument)?;
        match flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))) {
            _ if HARMLESS.contains(&flag) => {}
            ("-mtune", Some(_)) => {}
            ("-h" | "--help", None) => self.action = Action::Help,
            ("-V" | "--version", None) => self.action = Action::Version,
            ("-E", None) => self.action = Action::Emit(Stage::Preprocessed),
            ("--emit", None) => self.action = Action::Emit(stage(text(&next()?)?)?),
            ("--emit", Some(name)) => self.action = Action::Emit(stage(name)?),
            ("-std", Some(name)) => _ = self.options.dialect(dialect(name)?),
            ("-ansi", None) => _ = self.options.dialect(dialect("c89")?),
            ("-fpermissive", None) => _ = self.options.permissive(true),
            ("-freloadable", None) => _ = self.options.reloadable(true),
            ("-pthread", None) => _ = self.options.define("_REENTRANT", "1"),
            ("-w", None) => _ = self.options.silence_warnings(true),
            ("-Werror", None) => _ = self.options.warnings_as_errors(true),
            ("-Wno-error", None) => _ = self.options.warnings_as_errors(false),
            ("-Werror", Some(name)) => _ = self.options.warning(name, WarningLevel::Error),
            ("-Wno-error", Some(name)) => _ = self.options.warning(name, WarningLevel::Warning),
            ("-fdiagnostics-color", None | Some("always")) => self.color = Some(true),
            ("-fdiagnostics-color", Some("never")) => self.color = Some(false),
            ("-fdiagnostics-color", Some("auto")) => self.color = None,
            ("-march", Some(name)) => self.architecture(name)?,
            ("-msse4", None) => self.enable(Feature::Sse42)?,
            (name, level) => match name.split_at_checked(2) {
                // `-Wl,…` and the like are flags for other tools.
                Some(("-W", name)) if !name.contains(',') => {
                    let off =
                        name.strip_prefix("no-").or(Some(name).filter(|_| level == Some("0")));
                    let level = if off.is_some() { WarningLevel::Off } else { WarningLevel::On };
                    self.options.warning(off.unwrap_or(name), level);
                }
                Some(("-m", name)) if let Some(feature) = feature(name) => self.enable(feature)?,
                Some(("-m", name))
                    if let Some(feature) = name.strip_prefix("no-").and_then(feature) =>
                {
                    self.options.disable(feature);
                }
                Some(("-O", _)) => {
                    return Err(format!("'{flag}' is not supported: hotc has one level, -O0"));
                }
                Some(("-g", _)) => {
                    return Err(format!(
                        "'{flag}' is not supported: hotc makes no debug information"
                    ));
                }
                _ => return Err(format!("unknown flag '{flag}' (see 'hotc --help')")),
            },
        }
        Ok(())
    }

    fn flag_with_value(&mut self, flag: &str, value: &OsStr) -> Parsed {
        match flag {
            "-isystem" => self.options.system_include_path(value),
            "-include" => self.options.forced_include(value),
            "-I" => self.options.include_path(value),
            "-L" => self.options.library_path(value),
            "-U" => self.options.undefine(text(value)?),
            "-D" => {
                let definition = text(value)?;
                let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                self.options.define(name, body)
            }
            _ => {
                self.libraries.push(Library::Named(text(value)?.to_owned()));
                return Ok(());
            }
        };
        Ok(())
    }

    fn architecture(&mut self, name: &str) -> Parsed {
        use Feature::*;
        let features: &[Feature] = match name {
            "x86-64-v2" => &[Sse42],
            "x86-64-v3" => &[Avx2, Fma, F16c, Bmi, Bmi2, Lzcnt],
            "native" => {
                // Those that the processor lacks are refused, and so left out.
                Feature::ALL.iter().for_each(|&feature| _ = self.options.enable(feature));
                &[]
            }
            _ => {
                return Err(format!(
                    "-march takes native, x86-64, x86-64-v2 or x86-64-v3, not '{name}'"
                ));
            }
        };
        features.iter().try_for_each(|&feature| self.enable(feature))
    }

    fn enable(&mut self, feature: Feature) -> Parsed {
        let enabled = self.options.enable(feature);
        enabled.map(drop).map_err(|error| error.diagnostics()[0].message.clone())
    }
}

fn text(argument: &OsStr) -> Parsed<&str> {
    argument.to_str().ok_or_else(|| format!("'{}' is not UTF-8", argument.display()))
}

fn feature(name: &str) -> Option<Feature> {
    Feature::ALL.iter().copied().find(|feature| feature.name() == name)
}

fn stage(name: &str) -> Parsed<Stage> {
    match name {
        "ir" => Ok(Stage::Ir),
        "asm" => Ok(Stage::Assembly),
        _ => Err(format!("--emit takes ir or asm, not '{name}'")),
    }
}

fn dialect(name: &str) -> Parsed<Dialect> {
    let year = ["c", "gnu", "iso9899:"].iter().find_map(|family| name.strip_prefix(family));
    let standard = match year.unwrap_or_default() {
        "89" | "90" | "1990" => Standard::C89,
        "99" | "9x" | "1999" => Standard::C99,
        "11" | "1x" | "2011" => Standard::C11,
        "17" | "18" | "2017" | "2018" => Standard::C17,
        "23" | "2x" | "2024" => Standard::C23,
        _ => return Err(format!("-std takes c89, c99, c11, c17, c23 or a gnu form, not '{name}'")),
    };
    Ok(Dialect { standard: Some(standard), is_strict: !name.starts_with("gnu") })
}

//! Options as gcc spells them. That grammar (`-isystem DIR`, `-std=c11`, `-Wno-error=NAME`, order
//! that matters) is not one that argument-parsing libraries describe.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::error::{Error, ErrorKind, Result};
use crate::{Dialect, Feature, Options, Standard, WarningLevel};

type Parsed<T = ()> = Result<T, String>;

/// Flags that ask for what hotc does anyway, or for nothing that a program could notice.
const HARMLESS: &[&str] = &[
    "-O0",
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
const WITH_VALUE: [&str; 6] = ["-isystem", "-include", "-I", "-D", "-U", "-L"];

impl Options {
    /// Applies one of gcc's flags, as the `hotc` command does. A flag whose value stands apart takes
    /// it from `rest`. Returns false if the flag is not one for these settings, such as `-l`.
    ///
    /// ```
    /// let mut options = hotc::Options::new();
    /// let mut words = "-std=c11 -D SIZE=4".split(' ').map(std::ffi::OsString::from);
    /// while let Some(flag) = words.next() {
    ///     assert!(options.flag(&flag, &mut words)?);
    /// }
    /// # Ok::<(), hotc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] if its value is missing or wrong, or hotc cannot do what it asks.
    pub fn flag(&mut self, flag: &OsStr, rest: &mut dyn Iterator<Item = OsString>) -> Result<bool> {
        self.parse_flag(flag, rest).map_err(|message| Error::message(ErrorKind::Usage, message))
    }

    fn parse_flag(
        &mut self,
        argument: &OsStr,
        rest: &mut dyn Iterator<Item = OsString>,
    ) -> Parsed<bool> {
        let mut next =
            || rest.next().ok_or_else(|| format!("'{}' needs a value", argument.display()));
        for flag in WITH_VALUE {
            match argument.as_bytes().strip_prefix(flag.as_bytes()) {
                Some([]) => self.flag_with_value(flag, &next()?)?,
                Some(value) => self.flag_with_value(flag, OsStr::from_bytes(value))?,
                None => continue,
            }
            return Ok(true);
        }
        let flag = text(argument)?;
        match flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))) {
            _ if HARMLESS.contains(&flag) => {}
            ("-mtune", Some(_)) => {}
            ("-nostdinc", None) => _ = self.system_headers(false),
            ("-std", Some(name)) => _ = self.dialect(dialect(name)?),
            ("-ansi", None) => _ = self.dialect(dialect("c89")?),
            ("-fpermissive", None) => _ = self.permissive(true),
            ("-freloadable", None) => _ = self.reloadable(true),
            ("-g0", None) => self.front.has_debug_info = false,
            #[cfg(feature = "debuggers")]
            ("-g" | "-g1" | "-g2" | "-g3" | "-ggdb" | "-ggdb3" | "-gdwarf" | "-gdwarf-5", None) => {
                self.debug_info(true);
            }
            ("-fperf-map", None) => _ = self.perf_map(true),
            ("-pthread", None) => _ = self.define("_REENTRANT", "1"),
            ("-w", None) => _ = self.silence_warnings(true),
            ("-Werror", None) => _ = self.warnings_as_errors(true),
            ("-Wno-error", None) => _ = self.warnings_as_errors(false),
            ("-Werror", Some(name)) => _ = self.warning(name, WarningLevel::Error),
            ("-Wno-error", Some(name)) => _ = self.warning(name, WarningLevel::Warning),
            ("-march", Some(name)) => self.architecture(name)?,
            ("-msse4", None) => self.require(Feature::Sse42)?,
            (name, level) => match name.split_at_checked(2) {
                // `-Wl,…` and the like are flags for other tools.
                Some(("-W", name)) if !name.contains(',') => {
                    let off = name.strip_prefix("no-").or((level == Some("0")).then_some(name));
                    let level = if off.is_some() { WarningLevel::Off } else { WarningLevel::On };
                    self.warning(off.unwrap_or(name), level);
                }
                Some(("-m", name)) if let Some(feature) = feature(name) => self.require(feature)?,
                Some(("-m", name))
                    if let Some(feature) = name.strip_prefix("no-").and_then(feature) =>
                {
                    self.disable(feature);
                }
                Some(("-O", _)) => {
                    return Err(format!("'{flag}' is not supported: hotc has one level, -O0"));
                }
                Some(("-g", _)) => {
                    let way = if cfg!(feature = "debuggers") {
                        "use -g"
                    } else {
                        "it needs hotc's feature 'debuggers'"
                    };
                    return Err(format!("'{flag}' is not supported: {way}"));
                }
                _ => return Ok(false),
            },
        }
        Ok(true)
    }

    fn flag_with_value(&mut self, flag: &str, value: &OsStr) -> Parsed {
        match flag {
            "-isystem" => self.system_include_path(value),
            "-include" => self.forced_include(value),
            "-I" => self.include_path(value),
            "-L" => self.library_path(value),
            "-U" => self.undefine(text(value)?),
            _ => {
                let definition = text(value)?;
                let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                self.define(name, body)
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
                Feature::ALL.iter().for_each(|&feature| _ = self.enable(feature));
                &[]
            }
            _ => {
                return Err(format!(
                    "-march takes native, x86-64, x86-64-v2 or x86-64-v3, not '{name}'"
                ));
            }
        };
        features.iter().try_for_each(|&feature| self.require(feature))
    }

    fn require(&mut self, feature: Feature) -> Parsed {
        self.enable(feature).map(drop).map_err(|error| error.diagnostics()[0].message.clone())
    }
}

fn text(argument: &OsStr) -> Parsed<&str> {
    argument.to_str().ok_or_else(|| format!("'{}' is not UTF-8", argument.display()))
}

fn feature(name: &str) -> Option<Feature> {
    Feature::ALL.iter().copied().find(|feature| feature.name() == name)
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

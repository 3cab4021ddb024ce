//! hotc beside gcc: real programs print the same, real headers compile, and calls between the two
//! compilers' code work.

use libtest_mimic::{Arguments, Trial};
use xtask::{Hotc, abi, headers, programs};

fn main() {
    let mut trials = Vec::new();
    for program in programs::ALL {
        trials.push(trial(format!("program::{}", program.name), |hotc| program.check(hotc)));
    }
    for case in xtask::reloads::ALL {
        let check = || case.check().map_err(|error| format!("{error:#}").into());
        trials.push(Trial::test(format!("reload::{}", case.name), check));
    }
    for set in headers::ALL {
        trials.push(trial(format!("headers::{}", set.name), |hotc| set.check(hotc)));
    }
    for seed in 1..=8 {
        trials.push(trial(format!("abi::seed_{seed}"), move |hotc| abi::check(seed, hotc)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: String, check: impl FnOnce(&Hotc) -> anyhow::Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || {
        let verdict = Hotc::at(env!("CARGO_BIN_EXE_hotc")).and_then(|hotc| check(&hotc));
        verdict.map_err(|error| format!("{error:#}").into())
    })
}

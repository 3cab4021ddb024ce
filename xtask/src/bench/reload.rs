//! Compiling again in one process, beside libtcc: a reload after an edit to one function, and one
//! more script that includes the same headers.
//!
//! A case is two versions of a file, which take turns. Both define `long probe(void)`, whose
//! results are compared.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use super::table::Column::{Figure, Gain};
use super::table::{self, Row};
use super::{Run, alternate, c_host, medians};
use crate::gcc::Gcc;
use crate::{corpus, process, workspace};

const SDL: &str = "#include <SDL2/SDL.h>\n";
const LIBC: &str =
    "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

const SMALL_SCRIPT: &str = "long probe(void) {
    char text[32];
    int length = snprintf(text, sizeof text, \"%.2f\", sqrt(2));
    return length + strlen(text) + 0;
}
";

/// Twenty lines, which a script has fifty of.
const SCRIPT_PART: &str = "
typedef struct { SDL_FRect box; float dx, dy; int life; } Sprite@;
static Sprite@ sprites@[16];

static void move@(Sprite@ *sprite, float step) {
    sprite->box.x += sprite->dx * step;
    sprite->box.y += sprite->dy * step;
    if (sprite->box.y > 480 || --sprite->life < 0) sprite->dy = -SDL_fabsf(sprite->dy);
}

long frame@(SDL_Renderer *renderer) {
    long alive = 0;
    for (size_t i = 0; i < SDL_arraysize(sprites@); i++) {
        move@(&sprites@[i], 0.016f);
        if (!renderer) continue;
        SDL_SetRenderDrawColor(renderer, @, 128, SDL_min(255, sprites@[i].life), 255);
        alive += SDL_RenderFillRectF(renderer, &sprites@[i].box) == 0;
    }
    return alive + @;
}
";

struct Case {
    name: &'static str,
    /// `reload` or `add`: what hotc does with each version.
    mode: &'static str,
    rounds: u32,
    versions: [String; 2],
}

/// Measures every case, and prints the results as Markdown.
pub fn run(runs: usize) -> Result<()> {
    process::require_file("/usr/include/libtcc.h", "libtcc-dev")?;
    process::require_file("/usr/include/SDL2/SDL.h", "libsdl2-dev")?;
    let folder = workspace::folder("reload")?;
    let (peer, driver) =
        (folder.join("libtcc"), workspace::root().join("xtask/src/bench/reload.c"));
    let flags = ["-O2", "-Wl,--no-as-needed", "-ltcc", "-lSDL2", "-lm", "-o"];
    process::succeed(Gcc::find()?.command().arg(driver).args(flags).arg(&peer))?;
    let own = workspace::build("release", "xtask", "reload")?;
    let in_c = c_host("warm_hotc")?;

    let (mut rows, mut c_rows) = (Vec::new(), Vec::new());
    for (index, Case { name, mode, rounds, versions }) in cases()?.iter().enumerate() {
        eprintln!("measuring {name}");
        let files = ["a", "b"].map(|version| folder.join(format!("{index}{version}.c")));
        files.iter().zip(versions).try_for_each(|(file, text)| fs::write(file, text))?;
        let mut commands = Vec::from([&own, &peer].map(Command::new));
        commands[0].arg(mode);
        commands.extend((*mode == "add").then(|| Command::new(&in_c)));
        for command in &mut commands {
            command.arg(rounds.to_string()).args(&files);
        }
        let expected = process::succeed(&mut commands[1])?.stdout;
        let microseconds =
            |run: &Run| Ok(run.reported("seconds in workload")? * 1e6 / f64::from(*rounds));
        let figures = medians(&alternate(&mut commands, runs, &expected)?, microseconds)?;
        if let [_, peer, own] = figures[..] {
            c_rows.push(Row { name, held_out: false, figures: vec![own, peer] });
        }
        rows.push(Row { name, held_out: false, figures });
    }
    let columns = [Figure("hotc", 0), Figure("libtcc", 1), Gain("libtcc / hotc", 1, 0)];
    table::print("Compiling again (µs)", &columns, &rows);
    table::print("The same through hotc.h (µs)", &columns, &c_rows);
    Ok(())
}

fn cases() -> Result<Vec<Case>> {
    let parts = (0..50).map(|index| SCRIPT_PART.replace('@', &index.to_string()));
    let script =
        format!("{SDL}{}long probe(void) {{ return frame25(0); }}\n", String::from_iter(parts));
    let sqlite = fs::read_to_string(corpus::locate("libsqlite3-sys/sqlite3")?.join("sqlite3.c"))?
        + "long probe(void) { return sqlite3_memory_used(); }\n";
    // This is near the top, so one more line moves nearly every use of `__LINE__`.
    let in_sqlite = "MEMORY_USED, &res, &mx, 0);\n  return res";

    let case = |name, mode, rounds, text: &str, old: &str, addition| {
        ensure!(text.matches(old).count() == 1, "{name}: there is not just one {old:?}");
        let versions = [text.to_owned(), text.replace(old, &format!("{old}{addition}"))];
        Ok(Case { name, mode, rounds, versions })
    };
    let warm =
        |name, headers| case(name, "add", 100, &[headers, SMALL_SCRIPT].concat(), "+ 0", " + 1");
    let cases = [
        case("reload, SDL script", "reload", 50, &script, "alive + 25", " + 1"),
        case("reload, SDL script, a line added", "reload", 50, &script, "alive + 25", "\n+ 1"),
        case("reload, sqlite3.c", "reload", 6, &sqlite, in_sqlite, " + 1"),
        case("reload, sqlite3.c, a line added", "reload", 6, &sqlite, in_sqlite, "\n+ 1"),
        warm("warm script, four libc headers", LIBC),
        warm("warm script, SDL.h", SDL),
    ];
    cases.into_iter().collect()
}

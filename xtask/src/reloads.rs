//! Reloads real libraries while they hold state, in this process.

use std::fs;

use anyhow::{Context as _, Result, ensure};
use hotc::{Context, Options, Source};

use crate::programs::{Program, Sources};

pub struct Case {
    /// The program whose library it uses.
    pub name: &'static str,
    /// Defines `next`, which counts its calls in the library's own heap.
    driver: &'static str,
    /// The end of the name of the file to edit, and an edit that changes what `version` returns.
    file: &'static str,
    edit: [&'static str; 2],
}

/// A struct of the script's own changes too, beside a heap that the library manages as bytes.
const OWN_STATE: &str = "#include <stdlib.h>
    static struct own { MORE int calls; } *own;
    int own_calls(void) { return ++(own ? own : (own = calloc(1, sizeof *own)))->calls; }\n";

pub const ALL: &[Case] = &[
    Case {
        name: "lua",
        driver: "#include <lauxlib.h>\n#include <lualib.h>
            int version(void) { return lua_version(0); }
            int next(void) {
                static lua_State *state;
                if (!state) luaL_openlibs(state = luaL_newstate());
                luaL_dostring(state, \"t = t or {}; t[#t + 1] = ('x'):rep(#t); collectgarbage(); return #t\");
                return lua_tointeger(state, -1);
            }",
        file: "lapi.c",
        edit: ["return LUA_VERSION_NUM;\n}", "return LUA_VERSION_NUM + 1;\n}\nint added;"],
    },
    Case {
        name: "sqlite",
        driver: "#include <sqlite3.h>
            int version(void) { return sqlite3_libversion_number(); }
            int next(void) {
                static sqlite3 *db;
                if (!db) sqlite3_open(\":memory:\", &db), sqlite3_exec(db, \"create table t(x)\", 0, 0, 0);
                sqlite3_exec(db, \"insert into t select count(*) from t\", 0, 0, 0);
                return sqlite3_last_insert_rowid(db);
            }",
        file: "sqlite3.c",
        edit: ["{ return SQLITE_VERSION_NUMBER; }", "{ return SQLITE_VERSION_NUMBER + 1; } int added;"],
    },
];

impl Case {
    pub fn check(&self) -> Result<()> {
        let Sources { flags, mut files } = Program::named(self.name)?.sources()?;
        files.pop();
        let mut options = Options::new();
        for folder in flags.iter().filter_map(|flag| flag.strip_prefix("-I")) {
            options.include_path(folder);
        }
        let driver = |more| Source::text("driver.c", OWN_STATE.replace("MORE", more) + self.driver);
        let mut context = Context::with_options(options);
        context.compile(&files.iter().map(Source::file).chain([driver("")]).collect::<Vec<_>>())?;
        // SAFETY: these are the programs that hotc is tested on.
        let mut find = |name| unsafe { context.function::<extern "C" fn() -> i32>(name) };
        let (version, next, own_calls) = (find("version")?, find("next")?, find("own_calls")?);
        let first_version = version();
        ensure!((next(), next(), own_calls()) == (1, 2, 1), "it does not run");

        let path =
            files.iter().find(|path| path.ends_with(self.file)).context("no file to edit")?;
        context.reload_source(&Source::text(
            path,
            fs::read_to_string(path)?.replace(self.edit[0], self.edit[1]),
        ))?;
        ensure!((version() - first_version, next()) == (1, 3), "the edit to the library failed");

        let report = context.reload_source(&driver("double more;"))?;
        ensure!(
            (report.blocks_migrated, own_calls(), next()) == (1, 2, 4),
            "the edit to the struct failed"
        );
        Ok(())
    }
}

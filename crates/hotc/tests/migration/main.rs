//! Reloads that carry state over to new types, or refuse to.
//!
//! A script has two versions in one text, which the macro `V` and `EDIT(old, new)` choose between.
//! Its `setup` builds the state, and its `check` returns the line of a `CHECK` that fails.

mod frames;
mod heap;
mod host;
mod random;
mod refusal;
mod variables;

use hotc::{Change, Context, ErrorKind, Reload, Source};

const NAME: &str = "script.c";

type Call = extern "C" fn() -> i32;

fn version(text: &str, number: i32) -> String {
    let chosen = if number == 1 { "old" } else { "new" };
    format!(
        "#include <stddef.h>\n#include <stdlib.h>\n#include <string.h>\n#include <hotc/reload.h>
         #define V {number}
         #define EDIT(old, new) {chosen}
         #define CHECK(condition) if (!(condition)) return __LINE__
         int version(void) {{ return V; }}\n#line 1\n{text}"
    )
}

fn function(context: &mut Context, name: &str) -> Call {
    // SAFETY: the tests ask only for functions of this type.
    unsafe { context.function(name) }.unwrap()
}

fn call(context: &mut Context, name: &str) -> i32 {
    function(context, name)()
}

/// A script that is running one of its versions.
struct Script {
    context: Context,
    text: String,
}

impl Script {
    #[track_caller]
    fn new(text: &str) -> Self {
        Self::in_context(Context::new(), text)
    }

    #[track_caller]
    fn in_context(mut context: Context, text: &str) -> Self {
        context.compile_str(NAME, &version(text, 1)).unwrap();
        // SAFETY: every script has it, with this type.
        unsafe { context.function::<extern "C" fn()>("setup") }.unwrap()();
        let mut script = Self { context, text: text.to_owned() };
        script.check(1);
        script
    }

    #[track_caller]
    fn check(&mut self, number: i32) {
        assert_eq!(call(&mut self.context, "version"), number);
        let line = call(&mut self.context, "check") as usize;
        let failed = line.checked_sub(1).map(|index| self.text.lines().nth(index));
        assert_eq!(failed, None, "in version {number} of\n{}", self.text);
    }

    fn try_reload(&mut self, number: i32) -> hotc::Result<Reload> {
        self.context.reload_str(NAME, &version(&self.text, number))
    }

    #[track_caller]
    fn reload(&mut self, number: i32) -> Reload {
        let report = self.try_reload(number).unwrap();
        self.check(number);
        report
    }

    /// The second version is refused, the first is intact, and it can still be reloaded.
    #[track_caller]
    fn refuses(&mut self, parts: &[&str]) -> &mut Self {
        let error = self.try_reload(2).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
        for part in parts.iter().chain(&["help: ", "restart"]) {
            assert!(error.to_string().contains(part), "no {part:?} in:\n{error}");
        }
        self.check(1);
        self.text.push_str("\nint unused;");
        self.reload(1);
        self
    }

    fn restart(&mut self, number: i32) -> hotc::Result<Reload> {
        let source = Source::text(NAME, version(&self.text, number));
        self.context.commit(self.context.reloader().replace(source).restart().prepare()?)
    }
}

#[track_caller]
fn migrate(text: &str) -> Reload {
    Script::new(text).reload(2)
}

fn names(report: &Reload, change: Change) -> Vec<&str> {
    let mut names: Vec<_> = report.names(change).collect();
    names.sort_unstable();
    names
}

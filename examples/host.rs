//! A host that calls a script, edits its file, and reloads it: `cargo run --example host`.

use std::error::Error;
use std::ffi::{CStr, c_char};
use std::fs;

use hotc::Context;

const SCRIPT: &str = r#"
void host_log(const char *event, int value);

static int score;

int play_turn(void) {
    score += 1;
    host_log("score", score);
    return score;
}
"#;

unsafe extern "C" fn host_log(event: *const c_char, value: i32) {
    // SAFETY: the script passes a string literal.
    let event = unsafe { CStr::from_ptr(event) };
    println!("the script says: {} is {value}", event.to_string_lossy());
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.c");
    fs::write(&path, SCRIPT)?;

    let mut context = Context::new();
    context.define_function("host_log", host_log as unsafe extern "C" fn(_, _));
    context.compile_file(&path)?;
    // SAFETY: the script is our own, and this is its function's type.
    let play_turn: extern "C" fn() -> i32 = unsafe { context.function("play_turn")? };
    assert_eq!(play_turn(), 1);
    assert_eq!(play_turn(), 2);

    // The old pointer runs the new code, and the score is still there.
    fs::write(&path, SCRIPT.replace("+= 1", "+= 100"))?;
    println!("{}", context.reload()?);
    assert_eq!(play_turn(), 102);

    // A mistake is reported, and the last good code goes on.
    fs::write(&path, SCRIPT.replace("score += 1", "scroe += 1"))?;
    println!("{}", context.reload().expect_err("the script has a typo"));
    assert_eq!(play_turn(), 202);
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn Error>> {
    main()
}

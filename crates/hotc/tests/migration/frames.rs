//! Reloads that move data while script code is running.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use hotc::{Context, ErrorKind, Reload};

use crate::heap::ENTITY;
use crate::{Script, call, function};

/// Runs `run`, whose call of `reload()` reloads the script.
fn reload_inside(text: &str) -> (hotc::Result<Reload>, Script) {
    thread_local! {
        static SCRIPT: Cell<*mut Script> = const { Cell::new(std::ptr::null_mut()) };
        static RESULT: RefCell<Option<hotc::Result<Reload>>> = const { RefCell::new(None) };
    }
    extern "C" fn reload() {
        // SAFETY: nothing else uses the script during the call.
        RESULT.set(Some(unsafe { &mut *SCRIPT.get() }.try_reload(2)));
    }
    let mut context = Context::new();
    context.define_function("reload", reload as extern "C" fn());
    let text = format!(
        "{ENTITY} void reload(void); Entity *e; int list[EDIT(2, 3)];
         void setup(void) {{ e = calloc(1, sizeof *e); e->y = 7; }} int get(Entity *it) {{ return it->y; }}
         int check(void) {{ return e->y - 7; }}\n{text}"
    );
    let mut script = Script::in_context(context, &text);
    let run = function(&mut script.context, "run");
    SCRIPT.set(&raw mut script);
    assert_eq!(run(), 7);
    (RESULT.take().unwrap(), script)
}

#[track_caller]
fn refused_inside(text: &str, part: &str) {
    let (result, mut script) = reload_inside(text);
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Refused && error.to_string().contains(part), "{error}");
    script.check(1);
    script.reload(2);
}

#[test]
fn a_callback_reloads_under_frames_that_do_not_mind() {
    for text in [
        "int run(void) { get(e); reload(); return get(e); }",
        "static int order(const void *a, const void *b) { reload(); return 0; }
         int run(void) { int two[2] = {0}; qsort(two, 2, sizeof *two, order); return get(e); }",
        "struct world { Entity *own; };
         static struct world *make(void) { struct world *w = malloc(sizeof *w); w->own = calloc(1, sizeof *e); w->own->y = 7; return w; }
         static int peek(struct world *w) { return get(w->own); }
         int run(void) { struct world *w = make(); reload(); int y = peek(w); return y; }",
    ] {
        let (result, mut script) = reload_inside(text);
        result.unwrap();
        script.check(2);
    }
}

#[test]
fn a_frame_depends_on_what_changes() {
    refused_inside(
        "int run(void) { reload(); return e->y; }",
        "'run' is running, and uses 'struct entity'",
    );
    refused_inside("int run(void) { reload(); return list[0] + 7; }", "names 'list'");
    refused_inside(
        "int run(void) { Entity *own = e; reload(); return get(own); }",
        "holds a pointer into a block of 'struct entity'",
    );
    refused_inside(
        "int run(void) { void *own = e; reload(); return get(own); }",
        "holds a pointer",
    );
    refused_inside(
        "int run(void) { struct { Entity *own[2]; } s = {0, e}; reload(); return get(s.own[1]); }",
        "holds a pointer",
    );
    refused_inside(
        "int f(EDIT(int, double) n) { return n; } int run(void) { reload(); return f(7); }",
        "may call 'f' with its old signature",
    );
    refused_inside(
        "int f(EDIT(int, double) n) { return n; } typeof(f) *pick(void) { return f; } void *any(void) { return pick(); }
         int run(void) { reload(); return ((typeof(f) *)any())(7); }",
        "may call 'f'",
    );
    refused_inside(
        "int EDIT(before, after)(void) { return e->y; } int run(void) { reload(); return EDIT(before, after)(); }",
        "may call the removed 'before', which uses 'struct entity'",
    );
    refused_inside(
        "Entity *EDIT(before, after); void aim(void) { EDIT(before, after) = e; }
         int run(void) { aim(); reload(); return get(EDIT(before, after)); }",
        "names the removed 'before'",
    );
}

const GAME: &str = "#include <pthread.h>
    #include <stdio.h>
    #include <unistd.h>
    extern _Atomic int frames, stop; struct beep { int phase; }; static struct beep beep;
    Entity *entities, stars[EDIT(4, 64)]; FILE *handle;
    void mix(void *data) { ((struct beep *)data)->phase++; }
    void *userdata(void) { return &beep; }
    void setup(void) {
        handle = stderr; stars[3].x = 9;
        for (int i = 0; i < 5; i++) { Entity *e = malloc(sizeof *e); *e = (Entity){.y = i, .next = entities}; entities = e; }
    }
    int check(void) { int n = 5; for (Entity *e = entities; e; e = e->next) CHECK(e->y == --n); CHECK(stars[3].x == 9 && handle == stderr); return 0; }
    static int frame(void) { for (Entity *e = entities; e; e = e->next) e->x++; frames++; return check(); }
    int play(void) { char title[64]; snprintf(title, 64, \"%s\", \"game\"); while (!stop) { if (frame()) return 1; usleep(200); POINT; } return 0; }";

/// Runs the game and its audio on other threads, during `work`.
fn play<T>(point: &str, work: impl FnOnce(&mut Script) -> hotc::Result<T>) -> hotc::Result<T> {
    let (frames, stop, mut context) = (AtomicI32::new(0), AtomicI32::new(0), Context::new());
    context.define_variable("frames", frames.as_ptr());
    context.define_variable("stop", stop.as_ptr());
    let mut script =
        Script::in_context(context, &format!("{ENTITY}{}", GAME.replace("POINT", point)));
    let play = function(&mut script.context, "play");
    // SAFETY: these are their types.
    let (mix, userdata): (extern "C" fn(*mut u8), extern "C" fn() -> *mut u8) =
        unsafe { (script.context.function("mix")?, script.context.function("userdata")?) };
    let result = thread::scope(|scope| {
        let game = scope.spawn(move || play());
        scope.spawn(|| {
            while stop.load(SeqCst) == 0 {
                mix(userdata());
                thread::sleep(Duration::from_micros(100));
            }
        });
        while frames.load(SeqCst) == 0 {
            thread::yield_now();
        }
        let result = work(&mut script);
        stop.store(1, SeqCst);
        assert_eq!(game.join().unwrap(), 0);
        result
    });
    assert_eq!(call(&mut script.context, "check"), 0);
    result
}

#[test]
fn a_game_migrates_at_its_reload_point() {
    let result = play("hotc_reload_point()", |script| {
        script.context.set_pause_timeout(Duration::from_secs(60));
        [2, 1, 2, 1, 2].into_iter().try_for_each(|number| script.try_reload(number).map(drop))?;
        script.restart(1).map(drop)
    });
    let error = result.unwrap_err().to_string();
    assert!(error.contains("cannot restart: 'play' has not returned"), "{error}");
}

#[test]
fn without_a_reload_point_only_code_changes() {
    let result = play("", |script| {
        script.context.set_pause_timeout(Duration::from_millis(20));
        script.text += "enum { SPEED = 1 }; static const char name[] = \"a\"; int speed(void) { return SPEED + strlen(name); }";
        script.try_reload(1)?;
        script.text = script.text.replace("SPEED = 1", "SPEED = 2").replace("\"a\"", "\"abc\"");
        script.try_reload(1)?;
        Ok(script.try_reload(2))
    });
    let error = result.unwrap().unwrap_err();
    assert!(
        error.kind() == ErrorKind::Busy && error.to_string().contains("hotc_reload_point"),
        "{error}"
    );
}

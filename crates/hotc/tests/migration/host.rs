//! State that the host has a hand in.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hotc::{Allocator, Context, ErrorKind, Options};

use crate::heap::ENTITY;
use crate::{Script, call, version};

type Pointer = *mut c_void;

unsafe extern "C" {
    fn malloc(size: usize) -> Pointer;
    fn realloc(block: Pointer, size: usize) -> Pointer;
    fn free(block: Pointer);
}

fn with_entity(context: Context, text: &str) -> Script {
    Script::in_context(context, &format!("{ENTITY}{text}"))
}

fn look_up<F: hotc::FunctionPointer>(script: &mut Script, name: &str) -> F {
    // SAFETY: each test asks for the right type.
    unsafe { script.context.function(name) }.unwrap()
}

const HANDLE: &str = "HANDLE *make(void) { Entity *e = calloc(1, sizeof *e); e->y = 5; e->next = calloc(1, sizeof *e); e->next->y = 6; return e; }
    int sum(HANDLE *handle) { Entity *e = handle; return e->y + e->next->y; }
    void setup(void) {} int check(void) { return 0; }";

#[test]
fn a_handle_needs_a_root() {
    for (handle, pointee) in [("Entity", "Entity"), ("void", "struct entity"), ("void", "void")] {
        let mut script = with_entity(Context::new(), &HANDLE.replace("HANDLE", handle));
        let make: extern "C" fn() -> Pointer = look_up(&mut script, "make");
        let sum: extern "C" fn(Pointer) -> i32 = look_up(&mut script, "sum");
        let root = Box::into_raw(Box::new(make()));
        script.refuses(&["the host through '", "root"]);
        // SAFETY: the box lives until the end.
        unsafe {
            assert_eq!(sum(*root), 11);
            script.context.add_root(root, pointee).unwrap();
            assert_eq!(script.reload(2).blocks_migrated, 2);
            assert_eq!(sum(*root), 11);
            script.restart(1).unwrap();
            assert!(Box::from_raw(root).is_null());
        }
    }
}

#[test]
fn a_type_is_shared_through_a_function_of_the_host() {
    extern "C" fn draw(_: Pointer) {}
    let mut context = Context::new();
    context.define_function("draw", draw as extern "C" fn(_));
    let text = "struct scene { Entity *first; }; void draw(struct scene *);
                void setup(void) { draw(0); } int check(void) { return 0; }";
    with_entity(context, text)
        .refuses(&["'struct entity' changed, and is shared with the host through 'draw'"]);
}

#[test]
fn a_borrower_pins_nothing() {
    extern "C" fn dump(_: Pointer) {}
    let mut context = Context::new();
    context.define_function("dump", dump as extern "C" fn(_));
    let text = "Entity e = {.x = 2}; void dump(void *); void setup(void) { dump(&e); } int check(void) { return e.x - 2; }";
    let mut script = with_entity(context, text);
    script.refuses(&["'e' would move", "'dump'"]).context.add_borrower("dump");
    assert_eq!(script.reload(2).moved, ["e"]);
}

#[test]
fn a_function_that_the_host_holds_keeps_its_signature() {
    let mut script = Script::new(
        "int f(EDIT(void, int n)) { return EDIT(1, n); } void setup(void) {} int check(void) { return 0; }",
    );
    assert_eq!(call(&mut script.context, "f"), 1);
    script.refuses(&["'f' changed its signature"]).context.forget_function("f");
    script.reload(2);
    assert_eq!(look_up::<extern "C" fn(i32) -> i32>(&mut script, "f")(7), 7);
}

#[test]
fn the_host_frees_a_block() {
    static FREED: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C" fn dispose(block: Pointer) {
        FREED.store(block.addr(), Relaxed);
        // SAFETY: the script gives the block away.
        unsafe { free(block) }
    }
    // The larger block goes back to the system.
    for count in [1, 2_000_000] {
        let mut context = Context::new();
        context.define_function("dispose", dispose as unsafe extern "C" fn(_));
        let text = format!(
            "struct note {{ long pad[3]; Entity *about; }} *dangling; Entity *e; void dispose(void *);
             void setup(void) {{ e = calloc(1, sizeof *e); e->x = 1; dangling = calloc({count}, sizeof *dangling); dispose(dangling); dangling = 0; }}
             int check(void) {{ return e->x - 1; }}"
        );
        assert_eq!(with_entity(context, &text).reload(2).blocks_migrated, 1);
    }
    let mut context = Context::new();
    context.define_function("dispose", dispose as unsafe extern "C" fn(_));
    let text = "Entity *dangling; void dispose(void *);
                void setup(void) { dispose(dangling = malloc(37 * sizeof(Entity))); } int check(void) { return 0; }";
    let mut script = with_entity(context, text);
    script.context.forget(std::ptr::without_provenance::<u8>(FREED.load(Relaxed)));
    assert_eq!(script.reload(2).blocks_migrated, 0);
}

#[test]
fn the_host_resizes_a_block() {
    let text = "Entity *make(void) { return calloc(40, sizeof(Entity)); }
                int get(Entity *all, int i) { return all[i].x; } void set(Entity *all, int i) { all[i] = (Entity){.x = i}; }
                void setup(void) {} int check(void) { return 0; }";
    for count in [20, 41, 100_000] {
        let mut script = with_entity(Context::new(), text);
        let first = look_up::<extern "C" fn() -> Pointer>(&mut script, "make")();
        let get: extern "C" fn(Pointer, i32) -> i32 = look_up(&mut script, "get");
        let set: extern "C" fn(Pointer, i32) = look_up(&mut script, "set");
        // SAFETY: the block is the host's to resize, and the box lives until the end.
        unsafe {
            let root = Box::into_raw(Box::new(realloc(first, count as usize * 24)));
            (0..count).for_each(|index| set(*root, index));
            script.context.add_root(root, "Entity").unwrap();
            // A block that has moved is one that hotc does not know.
            match *root == first {
                true => _ = script.reload(2),
                false => _ = script.refuses(&["a root"]),
            }
            (0..count).for_each(|index| assert_eq!(get(*root, index), index, "of {count}"));
            free(*Box::from_raw(root));
        }
    }
}

#[test]
fn the_c_library_resizes_a_block() {
    let text = "#include <stdio.h>
        struct { EDIT(, long pad;) char *line; size_t room; Entity *e; } s;
        void setup(void) {
            static char input[999]; memset(input, 'x', 998); FILE *file = fmemopen(input, 998, \"r\");
            s.line = malloc(s.room = sizeof(Entity)); getline(&s.line, &s.room, file); fclose(file);
            s.e = calloc(1, sizeof *s.e); s.e->y = 3;
        }
        int check(void) { CHECK(strlen(s.line) == 998 && s.e->y == 3); return 0; }";
    assert_eq!(with_entity(Context::new(), text).reload(2).blocks_migrated, 1);
}

#[test]
fn the_host_has_a_region() {
    let text =
        "void put(void *memory) { Entity *all = memory; all[1].x = 4; all[0].next = all + 1; }
                int get(void *memory) { return ((Entity *)memory)->next->x; }
                void setup(void) {} int check(void) { return 0; }";
    let mut script = with_entity(Context::new(), text);
    let mut memory = [0_u64; 32];
    let start = memory.as_mut_ptr();
    look_up::<extern "C" fn(*mut u64)>(&mut script, "put")(start);
    script.refuses(&["supplied through 'put'", "region"]);
    // SAFETY: the memory outlives the reloads.
    unsafe {
        assert_eq!(
            script.context.add_region(start, "Ship", 2, 256).unwrap_err().kind(),
            ErrorKind::NotFound
        );
        assert_eq!(
            script.context.add_region(start, "Entity", 20, 256).unwrap_err().kind(),
            ErrorKind::Refused
        );
        script.context.add_region(start, "Entity", 2, 256).unwrap();
    }
    script.reload(2);
    assert_eq!(look_up::<extern "C" fn(*mut u64) -> i32>(&mut script, "get")(start), 4);
}

#[test]
fn the_host_has_an_allocator() {
    static ALLOCATOR: OnceLock<Allocator> = OnceLock::new();
    static LIVE: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C" fn take(_: Pointer, size: usize) -> Pointer {
        LIVE.fetch_add(1, Relaxed);
        // SAFETY: the block has that size.
        unsafe {
            let block = malloc(size);
            ALLOCATOR.get().unwrap().allocated(block, size);
            block
        }
    }
    unsafe extern "C" fn give(_: Pointer, block: Pointer) {
        LIVE.fetch_sub(1, Relaxed);
        ALLOCATOR.get().unwrap().released(block);
        // SAFETY: it came from `take`.
        unsafe { free(block) }
    }
    let mut context = Context::new();
    context.define_function("take", take as unsafe extern "C" fn(_, _) -> _);
    context.define_function("give", give as unsafe extern "C" fn(_, _));
    context.add_borrower("give");
    // SAFETY: both can be called at any time.
    ALLOCATOR.set(unsafe { context.add_allocator(take, Some(give), null_mut()) }).unwrap();
    let text = "void *take(void *, size_t); void give(void *, void *); Entity *e;
                void setup(void) { e = take(0, sizeof *e); give(0, e); e = take(0, 2 * sizeof *e); e[1].x = 3; e[0].next = e[1].next = e; }
                int check(void) { CHECK(e[1].x == 3 && e[1].next == e); return 0; }";
    assert_eq!(with_entity(context, text).reload(2).blocks_migrated, 1);
    assert_eq!(LIVE.load(Relaxed), 1);
}

#[test]
fn the_host_supplies_a_hook() {
    let mut script = Script::new(
        "typedef struct { EDIT(int hp, float health); } Hero; Hero hero;
         void setup(void) { EDIT(hero.hp = 25, ); } int check(void) { return EDIT(0, hero.health != 0.25f); }",
    );
    script.context.add_migration_hook("Hero", |migration| {
        let (hp, health) =
            (migration.old_type.field("hp").unwrap(), migration.new_type.field("health").unwrap());
        // SAFETY: the fields have these types.
        unsafe {
            let hp = *migration.old.byte_add(hp.offset).cast::<i32>();
            *migration.new.byte_add(health.offset).cast::<f32>() = hp as f32 / 100.0;
        }
    });
    assert_eq!(script.reload(2).warnings, []);
    // Going back, the hook finds no field `hp`.
    assert!(script.reload(1).warnings[0].message.contains("panicked"));
}

#[test]
fn a_hook_that_crashes_is_reported() {
    let mut script = Script::new(
        "struct t { EDIT(, long pad;) int x; } all[3]; struct old { int x; }; int *volatile null;
         EDIT(, void hotc_migrate_t(const struct old *old, struct t *new) { new->pad = *null; })
         void setup(void) { all[2].x = 7; }
         int check(void) { return all[2].x - 7; }",
    );
    hotc::guard(|| ()).unwrap();
    let [warning] = &script.reload(2).warnings[..] else { panic!("one warning for a hook") };
    assert!(warning.message.contains("'hotc_migrate_t' crashed"), "{warning}");
    assert_eq!(warning.notes[0].message, "null pointer dereference");
    assert_eq!(warning.notes[0].place.as_ref().unwrap().line, 2);
}

#[test]
fn a_program_that_cannot_be_reloaded_can_use_the_header() {
    let mut context = Context::with_options(Options::new().reloadable(false).clone());
    let text = "int *p; int check(void) { hotc_add_root(&p); hotc_forget(&p); hotc_reload_point(); return hotc_moved(&p) != &p; }";
    context.compile_str("fixed.c", &version(text, 1)).unwrap();
    assert_eq!(call(&mut context, "check"), 0);
}

//! Reloads that are refused. Each names its cause and leaves the old program intact.

use hotc::Source;

use crate::Script;
use crate::heap::{ENTITY, POOL};

/// `rest` is a script that sets `e` to an entity whose `x` is 1, given that declaration.
#[track_caller]
fn refused(declarations: &str, setup: &str, parts: &[&str]) {
    let text = format!(
        "{ENTITY} Entity *e; {declarations}
         void setup(void) {{ e = calloc(1, sizeof *e); e->x = 1; {setup}; }}
         int check(void) {{ CHECK(e->x == 1); return 0; }}"
    );
    let mut script = Script::new(&text);
    script.refuses(parts).restart(2).unwrap();
    // SAFETY: it has this type.
    unsafe { script.context.function::<extern "C" fn()>("setup") }.unwrap()();
    script.check(2);
}

#[test]
fn a_block_that_no_root_reaches() {
    let parts =
        ["script.c:9", "a block of 'struct entity'", "no root reaches it", "register a root"];
    refused("", "Entity *lost = malloc(sizeof *lost)", &parts);
}

#[test]
fn an_arena_that_is_not_registered() {
    let bump = "static char *arena; static size_t used;
                static void *take(size_t size) { if (!arena) arena = calloc(1, 4096); return arena + (used += size) - size; }";
    refused(
        bump,
        "take(8); e->next = take(sizeof *e)",
        &["'e->next'", "cannot account for", "register the allocator"],
    );
    refused(
        bump,
        "Entity *unseen = take(sizeof *e)",
        &["'struct entity' changed", "cannot account for"],
    );
    refused(
        "_Alignas(8) char bytes[99];",
        "((Entity *)bytes)[1].y = 2",
        &["may lie in these bytes"],
    );
    refused(
        "_Alignas(8) char bytes[99]; void *any = bytes;",
        "((Entity *)any)->y = 2",
        &["may lie in 'bytes'"],
    );
    refused(
        "void *any;",
        "any = malloc(64); ((Entity *)any)->y = 2",
        &["a block of no known type"],
    );
}

#[test]
fn a_container_that_counts_in_bytes() {
    let vector = "struct { void *data; size_t stride; } v; static void *at(int i) { return (char *)v.data + i * v.stride; }";
    refused(
        vector,
        "v.stride = sizeof *e; v.data = calloc(4, v.stride); ((Entity *)at(1))->x = 1",
        &["cannot account for"],
    );
}

#[test]
fn a_block_may_be_more_than_it_seems() {
    let text = "size_t size = 2 * sizeof *e; e->next = calloc(1, size); strcpy((char *)(e->next + 1), \"text\")";
    refused("", text, &["or one and a payload"]);
    let old = "struct v { EDIT(, long pad;) long n, d[1]; } *v;";
    refused(old, "size_t size = sizeof *v + 32; v = calloc(1, size)", &["or one and a payload"]);
    let base = "struct base { long kind; } *b; struct derived { struct base base; EDIT(, long pad;) long hp; };
                static struct base *make(size_t size) { struct base *new = calloc(1, size); return new; }";
    let derived = "b = make(sizeof(struct derived)); ((struct derived *)b)->hp = 1";
    refused(base, derived, &["'struct derived' may lie in a block of 'struct base'"]);
    let inline =
        "struct { long data[9]; } s; static void step(void *memory) { ((Entity *)memory)->x++; }";
    refused(inline, "step(s.data)", &["plain bytes"]);
    refused(inline, "long local[9]; step(local)", &["plain bytes"]);
    let out = "_Alignas(8) char arena[99]; static void get(void **out) { *out = arena; }";
    refused(out, "get((void **)&e->next)", &["'e->next'", "cannot account for"]);
}

#[test]
fn a_free_list_that_runs_through_dead_slots() {
    let pool = "Entity pool[4]; void *first;
                static void put(void *slot) { void **link = slot; *link = first; first = slot; }";
    for release in [
        "Entity *dead = &pool[1]; *(Entity **)dead = pool",
        "*(int *)&pool[1] = 3",
        "memcpy(pool + 1, &e, sizeof e)",
        "put(pool + 1)",
    ] {
        refused(pool, release, &["'struct entity'", "written a link over it"]);
    }
}

#[test]
fn memory_from_a_library() {
    let map = "mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)";
    let header = "\n#include <sys/mman.h>\nvoid *any;";
    refused(
        header,
        &format!("e->next = {map}"),
        &["'e->next' points to memory that hotc cannot account for"],
    );
    refused(header, &format!("any = {map}; ((Entity *)any)->x = 1"), &["supplied through 'mmap'"]);
}

#[test]
fn a_script_has_its_own_malloc() {
    let mut context = hotc::Context::new();
    let own = "_Alignas(16) static char heap[99]; void *calloc(unsigned long n, unsigned long size) { return heap; }";
    context.compile(&[Source::text("own.c", own)]).unwrap();
    let text = format!(
        "{ENTITY} Entity *e; void setup(void) {{ e = calloc(1, sizeof *e); e->x = 1; }}
         int check(void) {{ CHECK(e->x == 1); return 0; }}"
    );
    Script::in_context(context, &text).refuses(&["cannot account for"]);
}

#[test]
fn an_address_becomes_an_integer() {
    refused(
        "size_t key;",
        "key = (size_t)e",
        &["script.c:9", "would move", "turned into an integer"],
    );
    let through = "size_t key; static void hash(void *p) { key = (size_t)p; }";
    refused(through, "hash(&e->y)", &["turned into an integer"]);
    refused("size_t key; int list[EDIT(2, 3)];", "key = (size_t)list", &["'list' would move"]);
}

#[test]
fn an_address_goes_to_foreign_code() {
    let header =
        "\n#include <pthread.h>\n#include <sys/uio.h>\npthread_key_t key; struct iovec vector;";
    let keep = "pthread_key_create(&key, 0); pthread_setspecific(key, e); pthread_key_delete(key)";
    refused(header, keep, &["handed to 'pthread_setspecific', which may keep it"]);
    refused(header, "vector.iov_base = e", &["in the field 'iov_base'"]);
}

#[test]
fn a_block_of_no_known_type_may_point_to_what_moves() {
    refused(
        "void *any;",
        "any = calloc(1, 40); memcpy(any, &e, 8)",
        &["'any[0]' has no known type"],
    );
}

#[test]
fn a_size_fits_no_layout() {
    refused("", "e->next = calloc(2, sizeof *e + 12)", &["cannot account for"]);
    refused("int n = 2;", "e->next = malloc(n * sizeof *e + 12 * n)", &["cannot account for"]);
    refused("", "e->next = calloc(1, 100)", &["100 bytes are no whole number of 'struct entity'"]);
}

#[test]
fn the_live_member_of_a_union_is_unknown() {
    let parts = ["'u.entity' is in a union", "migration hook"];
    refused("union { long n; Entity *entity; } u;", "u.entity = e", &parts);
    let parts = ["'s.u'", "member 'p'", "the live member is unknown", "migration hook"];
    refused(
        "struct { union { struct { int EDIT(a, b), EDIT(b, a); } p; long n; } u; } s;",
        "",
        &parts,
    );
}

#[test]
fn a_pointer_loses_its_target() {
    refused(
        "int list[EDIT(4, 2)], *p;",
        "p = &list[3]",
        &["'p' points to a member or an element of 'list' that is gone"],
    );
    refused(
        "struct { EDIT(int gone;, ) int n; } s; int *p;",
        "EDIT(p = &s.gone, )",
        &["'p'", "gone"],
    );
    refused(
        "EDIT(int gone[9];, ) int *p;",
        "EDIT(p = gone + 1, )",
        &["'p' points into 'gone', which was removed"],
    );
    refused(
        "EDIT(_Thread_local int gone;, ) int *p;",
        "EDIT(p = &gone, )",
        &["'p' points into 'gone'"],
    );
}

#[test]
fn pointers_disagree_about_their_target() {
    let pointers = "EDIT(float, double) *a; float *b, stays;";
    refused(
        pointers,
        "b = (void *)(a = calloc(2, 4))",
        &["is to point to", "change all that points to it"],
    );
    refused(
        pointers,
        "a = (void *)&stays",
        &["'a' is to point to 'double', which 'stays' does not become"],
    );
    refused("EDIT(char, short) *a;", "a = (void *)\"text\"", &["'a' is to point to 'short'"]);
    refused(
        "EDIT(int, Entity) *a;",
        "a = calloc(1, sizeof *a)",
        &["'int' cannot be converted to 'struct entity'"],
    );
}

#[test]
fn an_untyped_pointer_may_mean_two_things() {
    let declarations = "struct s { EDIT(, long pad;) int first; } s; void *whole, *field;";
    refused(declarations, "whole = &s; field = &s.first", &["or to a member at its start"]);
}

#[test]
fn kept_state_points_to_a_function_that_is_lost() {
    let list = "struct job { struct job *next; void (*run)(void); } *jobs; EDIT(static void gone(void) {}, )";
    let fill = "for (int i = 0; i < 20; i++) { struct job *j = calloc(1, sizeof *j); j->next = jobs; jobs = j; EDIT(if (!i) j->run = gone, ); }";
    refused(
        list,
        fill,
        &["'jobs->next->next->…->next->next->run' points to 'gone', which was removed"],
    );
    let changed = "static void f(EDIT(void, int n)) {} void (*p)(void);";
    refused(changed, "p = (void *)f", &["'p' points to 'f', whose signature changed"]);
}

#[test]
fn something_registered_has_no_room() {
    let arena = "_Alignas(8) char arena[60];";
    refused(
        arena,
        "hotc_add_region((Entity *)arena, V == 1 ? 2 : 1, sizeof arena)",
        &["needs 96 bytes, and has room for 60"],
    );
    let grown = "_Alignas(8) char arena[EDIT(600, 700)];";
    refused(grown, "hotc_add_region((Entity *)arena, 2, 600)", &["lies in 'arena', which changes"]);
    let full = format!("{ENTITY}{POOL} void setup(void) {{ fill(); room = used + 48; }}");
    Script::new(&full).refuses(&["no memory", "give its allocator more room"]);
}

#[test]
fn a_hook_does_not_fit() {
    let wrong = "\n#if V == 2\nstruct old { int x; }; void hotc_migrate(const struct old *old, Entity *new) {}\n#endif\n";
    refused(
        wrong,
        "",
        &["'hotc_migrate' takes 'struct old', which is not what 'struct entity' was"],
    );
    refused("EDIT(, void hotc_migrate(void) {})", "", &["has the wrong type"]);
}

#[test]
fn static_locals_cannot_be_told_apart() {
    let twins = "int f(void) { EDIT(, { static int n; n++; }) { static int n; return n++; } }";
    refused(twins, "f()", &["'f.n'", "cannot be told apart"]);
}

#[test]
fn a_variable_holds_a_label() {
    let mut script = Script::new(
        "int resume(void) { static void *at; if (at) goto *at; at = &&next; return 1; next: at = 0; return 2; }
         void setup(void) {} int check(void) { return 0; }",
    );
    let resume = crate::function(&mut script.context, "resume");
    assert_eq!(resume(), 1);
    let error = script.try_reload(2).unwrap_err().to_string();
    assert!(error.contains("'resume.at' holds the address of a label"), "{error}");
    assert_eq!(resume(), 2);
    script.reload(2);
}

#[test]
fn something_is_removed_that_is_still_needed() {
    const REST: &str = "void setup(void) {} int check(void) { return 0; }";
    let destructor =
        format!("EDIT(__attribute__((destructor)) static void last(void) {{}}, ) {REST}");
    Script::new(&destructor).refuses(&["'last'", "destructor"]);
    let handler = "EDIT(static void last(void) {}, ) void setup(void) { EDIT(atexit(last), ); }
                   int check(void) { return 0; }";
    Script::new(handler).refuses(&["'last'", "a handler for exit"]);
    for (new, what) in
        [("", "was removed"), ("static int gone(void) { return 1; }", "became static")]
    {
        let mut script =
            Script::new(&format!("EDIT(int gone(void) {{ return 1; }}, {new}) {REST}"));
        script
            .context
            .compile_str("user.c", "int gone(void); int user(void) { return gone(); }")
            .unwrap();
        script.refuses(&[&format!("'gone' {what}"), "user.c:1"]);
    }
}

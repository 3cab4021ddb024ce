//! The policies, and the rules for a variable whose type changes.

use std::sync::Barrier;
use std::thread;

use hotc::{Change, Context, ErrorKind, Source};

use crate::{Script, call, function, migrate, names};

#[test]
fn only_the_new_policy_counts() {
    let report = migrate(
        "EDIT(preserve, hotswap) int a = 1; EDIT(hotswap, ) int b = 1; EDIT(, const) int c = 10 * V;
         preserve const int d = V; hotswap static int e = 5; hotswap _Thread_local int f = 6;
         int *local(void) { hotswap static int g = 7; return &g; }
         void setup(void) { a = b = e = f = *local() = 9; }
         int check(void) {
             CHECK(b == 9 && c == 10 * V && d == 1);
             CHECK(V == 1 || a == 1 && e == 5 && f == 6 && *local() == 7);
             return 0;
         }",
    );
    assert_eq!(names(&report, Change::Reset), ["a", "c", "e", "f", "local.g"]);
    assert_eq!(names(&report, Change::InitializerIgnored), ["d"]);
    assert_eq!(report.moved, [""; 0]);
}

#[test]
fn a_constant_that_was_folded_follows_the_edit() {
    migrate(
        "static const int size = EDIT(2, 3); constexpr int factor = EDIT(10, 20);
         static const int twice = 2 * size; int table[(V + 1) * factor];
         void setup(void) { table[19] = 7; }
         int check(void) {
             CHECK(size == V + 1 && twice == 2 * V + 2 && table[19] == 7);
             CHECK(sizeof table / sizeof *table == EDIT(20, 60));
             return 0;
         }",
    );
}

#[test]
fn numbers_are_converted_as_by_a_cast() {
    let report = migrate(
        "EDIT(int, double) a; EDIT(double, short) b; EDIT(long, unsigned char) c; EDIT(float, _Bool) d;
         EDIT(long double, float) e; EDIT(unsigned long, long double) f; EDIT(signed char, __int128) g;
         EDIT(float, double) _Complex h;
         void setup(void) { a = -3; b = -2.75; c = 0x1ff; d = 0.5; e = 1.5; f = -1ul; g = -5; h = 1; __imag__ h = 2; }
         int check(void) {
             CHECK(a == -3 && b == EDIT(-2.75, -2) && c == EDIT(0x1ff, 0xff) && d == EDIT(0.5, 1));
             CHECK(e == 1.5 && f == 18446744073709551615.0L && g == -5 && __real__ h == 1 && __imag__ h == 2);
             return 0;
         }",
    );
    assert_eq!(names(&report, Change::Migrated), report.moved);
    assert_eq!(report.moved.len(), 8);
}

#[test]
fn an_enum_follows_its_names() {
    migrate(
        "enum mode { IDLE, EDIT(GONE = 7, WAITING), BUSY = EDIT(1, 2), DONE } a, b, c; struct { enum mode m : 4; } d;
         EDIT(enum mode, int) e;
         void setup(void) { a = BUSY; b = 40; c = 7; d.m = DONE; e = BUSY; }
         int check(void) { CHECK(a == BUSY && b == 40 && c == 7 && d.m == DONE && e == 1); return 0; }",
    );
}

#[test]
fn a_mismatch_starts_afresh() {
    let report = migrate(
        "EDIT(long a, char *a = \"new\"); EDIT(void *b, long b = 4); EDIT(int c, struct { int x; } c = {5});
         EDIT(, _Thread_local) int d = 6;
         void setup(void) { memset(&a, 1, sizeof a); memset(&b, 1, sizeof b); memset(&c, 1, sizeof c); d = 1; }
         int check(void) { EDIT(, CHECK(!strcmp(a, \"new\") && b == 4 && c.x == 5 && d == 6)); return 0; }",
    );
    assert_eq!(names(&report, Change::Reset), ["a", "b", "c", "d"]);
}

#[test]
fn fields_are_matched_by_name() {
    let report = migrate(
        "#if V == 1
         struct hero { int x, y, hp; unsigned dead : 1, level : 5; struct { float a; }; long id; } hero;
         #else
         struct hero { float a; char *id; struct { double y, x; }; int health; unsigned level; int dead : 3; }
             hero = {.health = 100, .x = 99};
         #endif
         void setup(void) { hero.x = 1; hero.y = 2; hero.dead = 1; hero.level = 17; hero.a = 2.5; EDIT(hero.id = 8,); }
         int check(void) {
             CHECK(hero.x == 1 && hero.y == 2 && hero.dead == 1 && hero.level == 17 && hero.a == 2.5);
             EDIT(, CHECK(hero.health == 100 && !hero.id));
             return 0;
         }",
    );
    assert_eq!(
        report.to_string(),
        "reloaded script.c\n  replaced: version, setup, check\n  migrated: hero\n  \
         fields added: struct hero.health\n  fields reset: struct hero.id\n  \
         fields removed: struct hero.hp\n  moved: hero"
    );
}

#[test]
fn arrays_go_element_by_element() {
    migrate(
        "EDIT(int, long) grid[EDIT(2, 3)][EDIT(4, 3)] = {EDIT({0}, [2][2] = 9)};
         struct { int n, items[]; } list = {1, {1, EDIT(, 2)}};
         void setup(void) { grid[0][2] = 1; grid[1][0] = 2; grid[1][2] = 3; list.items[0] = 5; }
         int check(void) {
             CHECK(grid[0][2] == 1 && grid[1][0] == 2 && grid[1][2] == 3 && list.items[0] == 5);
             EDIT(, CHECK(grid[2][2] == 9 && grid[2][0] == 0 && list.items[1] == 2));
             return 0;
         }",
    );
}

#[test]
fn a_union_is_kept_or_reset() {
    migrate(
        "union { int a; EDIT(, double b); } gained; union { int a; EDIT(float b, unsigned c); } alike;
         union { int a; EDIT(double b, ); } shrunk = {3};
         void setup(void) { gained.a = alike.a = shrunk.a = 7; }
         int check(void) { CHECK(gained.a == 7 && alike.a == 7 && shrunk.a == EDIT(7, 3)); return 0; }",
    );
}

#[test]
fn a_variable_moves_for_its_alignment() {
    migrate(
        "char before; EDIT(, _Alignas(4096)) int x; int *p = &x;
         void setup(void) { x = 3; }
         int check(void) { CHECK(x == 3 && p == &x && (V == 1 || (size_t)&x % 4096 == 0)); return 0; }",
    );
}

#[test]
fn pointers_follow_a_constant_table() {
    migrate(
        "struct kind { EDIT(, long price;) const char *name; };
         static const struct kind kinds[] = {{.name = \"bat\"}, {.name = EDIT(\"orc\", \"ork\")}, EDIT(, {0})};
         const struct kind *kind; struct kind *made = &(struct kind){.name = \"own\"};
         void setup(void) { kind = &kinds[1]; made->name = \"set\"; }
         int check(void) { CHECK(kind == &kinds[1] && !strcmp(made->name, \"set\")); return 0; }",
    );
}

#[test]
fn a_static_local_is_added_above_another() {
    migrate(
        "int next(void) { EDIT(, static int first = 100; first++;) static int count; return ++count; }
         int twin(void) { EDIT(, { static long n = 50; n++; }) { static int n; return ++n; } }
         void setup(void) {}
         int check(void) { CHECK(next() == V && twin() == V); return 0; }",
    );
}

#[test]
fn each_thread_keeps_its_own_value() {
    let mut script = Script::new(
        "struct item { EDIT(, long pad;) int n; };
         _Thread_local struct { EDIT(, double added;) int id; struct item *item; } own = {EDIT(0, 0.5)};
         int claim(void) { static int count; own.item = malloc(sizeof *own.item); return own.item->n = own.id = ++count; }
         int id(void) { return own.item && own.item->n == own.id EDIT(, && own.added == 0.5) ? own.id : 0; }
         void setup(void) { claim(); }
         int check(void) { CHECK(id() == 1); return 0; }",
    );
    let (claim, id) = (function(&mut script.context, "claim"), function(&mut script.context, "id"));
    let barrier = Barrier::new(2);
    thread::scope(|scope| {
        let other = scope.spawn(|| {
            claim();
            barrier.wait();
            barrier.wait();
            id()
        });
        barrier.wait();
        let result = script.try_reload(2);
        barrier.wait();
        assert_eq!((other.join().unwrap(), result.unwrap().blocks_migrated), (2, 2));
    });
    script.check(2);
    assert_eq!(thread::spawn(move || id()).join().unwrap(), 0);
}

#[test]
fn a_signature_changes() {
    migrate(
        "struct pair { EDIT(, long c;) int a, b; };
         static int add(EDIT(int, double) a) { return a + 1; } int (*stored)(EDIT(int, double));
         static int sum(struct pair p) { return p.a + p.b; } int (*other)(struct pair);
         void setup(void) { stored = add; other = sum; }
         int check(void) { CHECK(stored(2) == 3 && other((struct pair){.a = 1, .b = 2}) == 3); return 0; }",
    );
}

#[test]
fn a_function_to_which_nothing_points_any_more_can_go_and_come_back() {
    let mut script = Script::new(
        "void (*p)(void); size_t first;
         #if V == 1
         static void gone(void) {}
         void setup(void) { p = gone; first = (size_t)p; p = 0; }
         #else
         void setup(void) {}
         #endif
         int check(void) { EDIT(CHECK(first == (size_t)gone), ); return 0; }",
    );
    assert_eq!(names(&script.reload(2), Change::Removed), ["gone"]);
    script.reload(1);
}

#[test]
fn a_header_is_shared_by_two_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Source::file(folder.path().join(name))
    };
    write("node.h", "struct node { int a, b; struct node *next; }; extern struct node *head;");
    let maker = "#include <stdlib.h>\n#include \"node.h\"\nstruct node *head; int counts[2] = {5};
        int push(void) { struct node *n = malloc(sizeof *n); *n = (struct node){.a = 1, .b = 20, .next = head}; head = n; return 0; }";
    let reader = "#include \"node.h\"\nstatic struct node *last;
        int sum(void) { int s = 0; if (!last) last = head; for (struct node *n = last; n; n = n->next) s += n->b - n->a; return s; }";
    let counter = "extern int counts[]; int count(void) { return counts[0]++; }";
    let mut context = Context::new();
    context.compile(&[write("a.c", maker), write("b.c", reader), write("c.c", counter)]).unwrap();
    assert_eq!(
        ["push", "push", "sum", "count"].map(|name| call(&mut context, name)),
        [0, 0, 38, 5]
    );

    write("node.h", "struct node { struct node *next; long b, z, a; }; extern struct node *head;");
    let report = context.reload().unwrap();
    assert_eq!(
        (report.sources.len(), report.blocks_migrated, call(&mut context, "sum")),
        (2, 2, 38)
    );

    // The file that has not changed has the array's old address built in.
    write("a.c", &maker.replace("counts[2]", "counts[2000]"));
    assert_eq!(context.reload().unwrap().sources.len(), 2);
    assert_eq!(call(&mut context, "count"), 6);
    // SAFETY: it is an array of `int`.
    assert_eq!(unsafe { *context.variable::<i32>("counts").unwrap() }, 7);

    write("c.c", &counter.replace("int counts", "float counts"));
    let error = context.reload().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Link);
    assert!(error.to_string().contains("'counts' has type 'float[]' here"), "{error}");
    assert_eq!(call(&mut context, "count"), 7);
}

#[test]
fn a_restart_begins_afresh() {
    let mut script = Script::new(
        "struct item { EDIT(, long pad;) int n; }; int runs, kept = 1; _Thread_local int own = 2;
         __attribute__((constructor)) static void start(void) { runs += 10; }
         void setup(void) { kept = own = 9; struct item *lost = malloc(sizeof *lost); }
         int check(void) { CHECK(runs == 10 && kept + own == EDIT(18, 3)); return 0; }",
    );
    script.refuses(&["no root reaches"]).restart(2).unwrap();
    script.check(2);
    // The lost block is forgotten.
    script.try_reload(1).unwrap();
}

#[test]
fn a_prepared_reload_outlasts_another() {
    let mut context = Context::new();
    let text = |name: &str, value: i32| {
        Source::text(name, format!("int {name}(void) {{ return {value}; }}"))
    };
    context.compile(&[text("a", 1), text("b", 1)]).unwrap();
    let early = context.reloader().replace(text("a", 2)).replace(text("b", 2)).prepare().unwrap();
    context.reload_str("a", "int extra; int a(void) { return 3; }").unwrap();
    context.commit(early).unwrap();
    assert_eq!((call(&mut context, "a"), call(&mut context, "b")), (2, 2));
}

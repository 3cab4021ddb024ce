//! Blocks on the heap, and the pointers to whatever moves.

use crate::{Script, migrate};

pub const ENTITY: &str = "typedef struct entity {
    #if V == 1
        int x, y; char name[8]; struct entity *next;
    #else
        struct entity *next; double added; char name[12]; long y, x;
    #endif
    } Entity;\n";

#[track_caller]
fn there_and_back(text: &str) -> usize {
    let mut script = Script::new(&format!("{ENTITY}{text}"));
    let count = script.reload(2).blocks_migrated;
    script.reload(1);
    script.reload(2);
    count
}

#[test]
fn cycles_and_shared_targets() {
    let count = there_and_back(
        "Entity *a, *b, *also_a;
         void setup(void) { also_a = a = calloc(1, sizeof *a); b = malloc(sizeof(Entity)); a->next = b; b->next = a; a->x = 1; b->y = 2; }
         int check(void) {
             CHECK(a == also_a && a->next == b && b->next == a && a->x == 1 && b->y == 2);
             EDIT(, CHECK(b->added == 0));
             return 0;
         }",
    );
    assert_eq!(count, 2);
}

#[test]
fn pointers_to_elements_fields_and_ends() {
    there_and_back(
        "Entity *all, *third, *end, pool[EDIT(2, 5)], *top, *one, *after; char *letter; void *any, *field;
         Entity **link;
         void setup(void) {
             all = calloc(4, sizeof *all); third = all + 2; end = all + 4; top = pool + 1; one = calloc(1, sizeof *one); after = one + 1;
             letter = &third->name[3]; any = all + 1; field = &pool[1].y; link = &third->next;
             *letter = 'q';
         }
         int check(void) {
             CHECK(third == all + 2 && end == all + 4 && top == pool + 1 && after == one + 1 && link == &third->next);
             CHECK(letter == &third->name[3] && *letter == 'q');
             CHECK(any == all + 1 && field == &pool[1].y);
             return 0;
         }",
    );
}

#[test]
fn a_pointer_past_an_array_that_grows_keeps_its_index() {
    migrate(
        "long stack[EDIT(2, 5)], *top; int queue[EDIT(5, 2)], *end; struct { char a[8]; EDIT(, char b;) long c; } s; char *inner;
         void setup(void) { top = stack + 2; end = queue + 5; inner = s.a + 8; }
         int check(void) { CHECK(top == stack + 2 && end == queue + EDIT(5, 2) && inner == s.a + 8); return 0; }",
    );
}

#[test]
fn a_count_is_not_taken_for_a_tail() {
    for size in [
        "calloc(40, S)",
        "calloc(48, S)",
        "calloc(S, 25)",
        "calloc(30, 2 * S)",
        "malloc(S * 24)",
        "malloc(2 * S)",
        "malloc(S + S)",
        "malloc(S * n + S)",
        "calloc(n + 24, S)",
    ] {
        there_and_back(&format!(
            "#define S sizeof(Entity)\nEntity *all; int n = 3;
             void setup(void) {{ all = {size}; all[1] = (Entity){{.y = 4}}; }} int check(void) {{ return all[1].y - 4; }}"
        ));
    }
    for size in [
        "malloc(S + 24)",
        "malloc(48 + S)",
        "calloc(1, S + 20 + 4)",
        "malloc(S + 8 * n)",
        "calloc(n + S + 21, 1)",
    ] {
        there_and_back(&format!(
            "#define S sizeof(Entity)\nEntity *one; int n = 3;
             void setup(void) {{ one = {size}; one->next = 0; strcpy((char *)(one + 1), \"a tail of some length\"); }}
             int check(void) {{ return strcmp((char *)(one + 1), \"a tail of some length\"); }}"
        ));
    }
}

#[test]
fn an_untyped_pointer_to_the_first_field_follows_the_field() {
    migrate(
        "struct s { EDIT(, long pad;) int first; } s; void *field;
         void setup(void) { field = &s.first; }
         int check(void) { CHECK(field == &s.first); return 0; }",
    );
}

#[test]
fn state_behind_an_untyped_pointer() {
    there_and_back(
        "void *state; void **list;
         void setup(void) {
             state = calloc(1, sizeof(Entity)); ((Entity *)state)->y = 4;
             list = malloc(2 * sizeof *list); Entity *e = calloc(1, sizeof *e); e->x = 5; list[0] = e; list[1] = state;
         }
         int check(void) { Entity *e = list[0]; CHECK(((Entity *)state)->y == 4 && e->x == 5 && list[1] == state); return 0; }",
    );
}

#[test]
fn flexible_arrays_and_tails() {
    there_and_back(
        "struct group { EDIT(, long pad;) int count; Entity members[]; } *group;
         struct old { EDIT(, long pad;) int n; char text[1]; } *old; Entity *tailed; char *tail;
         void setup(void) {
             group = calloc(1, sizeof *group + 3 * sizeof(Entity)); group->members[2].x = 7; group->members[0].next = &group->members[2];
             old = malloc(sizeof *old + 20); strcpy(old->text, \"twenty letters long.\");
             int length = sizeof(Entity); tailed = calloc(1, sizeof(Entity) + length); tail = strcpy((char *)(tailed + 1), \"tail\");
         }
         int check(void) {
             CHECK(group->members[0].next == &group->members[2] && group->members[2].x == 7);
             CHECK(!strcmp(old->text, \"twenty letters long.\") && tail == (char *)(tailed + 1) && !strcmp(tail, \"tail\"));
             return 0;
         }",
    );
}

#[test]
fn every_way_to_allocate() {
    let count = there_and_back(
        "static void *xmalloc(size_t size) { void *block = malloc(size); if (!block) abort(); return block; }
         static void *(*hook)(size_t) = malloc; static void (*unhook)(void *) = free;
         Entity *all[6];
         void setup(void) {
             all[0] = xmalloc(sizeof(Entity)); all[1] = hook(sizeof(Entity)); all[2] = aligned_alloc(8, sizeof(Entity));
             posix_memalign((void **)&all[3], 64, sizeof(Entity)); all[4] = reallocarray(0, 2, sizeof(Entity));
             all[5] = malloc(sizeof(Entity)); all[5] = realloc(all[5], 100 * sizeof(Entity)); all[5][99].y = 3;
             for (int i = 0; i < 6; i++) *all[i] = (Entity){.x = i};
             unhook(hook(sizeof(Entity))); free(xmalloc(sizeof(Entity)));
         }
         int check(void) { for (int i = 0; i < 6; i++) CHECK(all[i]->x == i); CHECK(all[5][99].y == 3 && (size_t)all[3] % 64 == 0); return 0; }",
    );
    assert_eq!(count, 6);
}

#[test]
fn a_migrated_block_can_be_resized_and_freed() {
    there_and_back(
        "Entity *list; int count;
         void setup(void) {}
         int check(void) {
             for (int i = 0; i < count; i++) CHECK(list[i].y == i);
             list = realloc(list, (count + 1) * sizeof *list); list[count] = (Entity){.y = count}; count++;
             if (count == 4) free(list), list = 0;
             return 0;
         }",
    );
}

#[test]
fn garbage_and_dangling_pointers_are_not_followed() {
    let count = there_and_back(
        "Entity **slots, *dangling; char *text;
         static int compare(const void *a, const void *b) { return (*(Entity **)a)->x - (*(Entity **)b)->x; }
         void setup(void) {
             slots = malloc(8 * sizeof *slots); memset(slots, 0x5a, 4 * sizeof *slots);
             for (int i = 0; i < 2; i++) slots[i] = calloc(1, sizeof(Entity)), slots[i]->x = 2 - i;
             qsort(slots, 2, sizeof *slots, compare);
             dangling = malloc(200 * sizeof(Entity)); text = strdup(\"text\"); free(dangling);
         }
         int check(void) { CHECK(slots[0]->x == 1 && slots[1]->x == 2 && !strcmp(text, \"text\")); return 0; }",
    );
    assert_eq!(count, 2);
}

#[test]
fn a_pointer_changes_what_it_points_to() {
    let mut script = Script::new(
        "typedef EDIT(float, double) real; real *samples, *cursor, **rows, table[2], *in_table; EDIT(void, int) *loose;
         void setup(void) {
             samples = malloc(3 * sizeof *samples); samples[2] = 1.5; cursor = samples + 2; table[1] = 4; in_table = table + 1;
             rows = malloc(2 * sizeof *rows); rows[0] = samples; rows[1] = calloc(1, sizeof(real)); *rows[1] = 2.5;
             loose = calloc(1, sizeof(int));
         }
         int check(void) {
             CHECK(cursor == samples + 2 && *cursor == 1.5 && rows[0] == samples && *rows[1] == 2.5 && *in_table == 4);
             CHECK(*(int *)loose == 0);
             return 0;
         }",
    );
    script.reload(2);
    script.reload(1);
}

#[test]
fn a_struct_is_renamed_and_edited_at_once() {
    let mut script = Script::new(
        "#define Node EDIT(Old, New)
         typedef struct Node { EDIT(, long pad;) int n; struct Node *next; } Node; Node *head;
         void setup(void) { head = calloc(1, sizeof *head); head->next = calloc(1, sizeof *head); head->next->n = 3; }
         int check(void) { CHECK(head->next->n == 3); return 0; }",
    );
    assert_eq!([2, 1, 2].map(|number| script.reload(number).blocks_migrated), [2; 3]);
}

#[test]
fn an_embedded_link_leads_to_its_container() {
    migrate(
        "struct link { struct link *next; } *head; struct job { EDIT(, long pad[3];) int id; struct link link; };
         #define JOB(at) ((struct job *)((char *)(at) - offsetof(struct job, link)))
         void setup(void) { for (int i = 1; i < 3; i++) { struct job *j = malloc(sizeof *j); j->id = i; j->link.next = head; head = &j->link; } }
         int check(void) { CHECK(JOB(head)->id == 2 && JOB(head->next)->id == 1); return 0; }",
    );
}

#[test]
fn a_base_pointer_leads_to_the_whole() {
    migrate(
        "struct base { EDIT(, long pad;) int kind; } *any; struct derived { struct base base; EDIT(, int more;) int own; };
         void setup(void) { struct derived *d = malloc(sizeof *d); d->base.kind = 1; d->own = 2; any = &d->base; }
         int check(void) { CHECK(any->kind == 1 && ((struct derived *)any)->own == 2); return 0; }",
    );
}

#[test]
fn what_only_dropped_pointers_lead_to_is_left_behind() {
    let count = there_and_back(
        "hotswap Entity *cache; struct { EDIT(Entity *gone;, ) int n; } holder;
         void setup(void) { cache = calloc(1, sizeof *cache); cache->next = calloc(1, sizeof *cache); EDIT(holder.gone = calloc(1, sizeof *cache), ); }
         int check(void) { CHECK(V == 1 || !cache); return 0; }",
    );
    assert_eq!(count, 0);
}

#[test]
fn a_block_that_fits_keeps_its_address() {
    migrate(
        "struct p { int EDIT(a, b), EDIT(b, a); } *p; size_t key;
         void setup(void) { p = malloc(sizeof *p); p->a = 1; p->b = 2; key = (size_t)p; }
         int check(void) { CHECK(((struct p *)key)->a == 1 && p->b == 2); return 0; }",
    );
}

#[test]
fn user_data_that_still_fits_stays_where_it_is() {
    let report = migrate(
        "#include <sys/uio.h>
         struct beep { int EDIT(phase, pitch), EDIT(pitch, phase); EDIT(long gone, short added); } beep = {EDIT(0, .added = 3)};
         struct iovec callback;
         void setup(void) { beep.phase = 1; beep.pitch = 2; callback.iov_base = &beep; }
         int check(void) { CHECK(callback.iov_base == &beep && beep.phase == 1 && beep.pitch == 2 EDIT(, && beep.added == 3)); return 0; }",
    );
    assert_eq!(report.moved, [""; 0]);
}

#[test]
fn without_a_cast_a_pointer_to_unknown_memory_is_garbage() {
    there_and_back(
        "Entity *e = NULL, *stale;
         static void remember(void) { Entity local; stale = &local; }
         void setup(void) { remember(); e = (Entity *)calloc(1, sizeof *e); e->x = 1; e->next = NULL; }
         int check(void) { CHECK(e->x == 1 && e->next == NULL); return 0; }",
    );
}

#[test]
fn a_pointer_gives_a_block_its_type() {
    for setup in [
        "size_t size = 8 * sizeof *all; void *block = realloc(all, size); all = block",
        "reserve((void **)&all, 8, sizeof *all)",
        "all = grow(all, 8, sizeof *all)",
        "void *block; posix_memalign(&block, 48 + 16, 8 * sizeof *all); all = block",
    ] {
        there_and_back(&format!(
            "Entity *all;
             void reserve(void **at, int n, size_t size) {{ void *block = realloc(*at, n * size); *at = block; }}
             void *grow(void *old, int n, size_t size) {{ return realloc(old, 2 * n * size); }}
             void setup(void) {{ {setup}; memset(all, 0, 8 * sizeof *all); all[3].x = 3; }}
             int check(void) {{ return all[3].x - 3; }}"
        ));
    }
    migrate(
        "struct t { EDIT(, int pad;) int x; } *all;
         void setup(void) { posix_memalign((void **)&all, 64, 8 * sizeof *all); all[3].x = 3; }
         int check(void) { return all[3].x - 3; }",
    );
}

#[test]
fn a_flexible_array_starts_in_the_padding() {
    migrate(
        "struct v { EDIT(, long pad;) long l; char c, text[]; } *a, *b;
         void setup(void) { strcpy((a = malloc(offsetof(struct v, text) + 4))->text, \"abc\"); strcpy((b = malloc(16))->text, \"def\"); }
         int check(void) { return strcmp(a->text, \"abc\") || strcmp(b->text, \"def\"); }",
    );
}

#[test]
fn a_block_grows_with_its_constant_count() {
    let text = "int *all, *last;
        void setup(void) { all = calloc(4, sizeof *all); *(last = all + 3) = 7; }
        int check(void) { return last != all + 3 || *last != 7; }
        int far(void) { return all[4999]; }";
    let mut script = Script::new(text);
    script.text = text.replace("calloc(4,", "calloc(5000,");
    assert_eq!(script.reload(1).blocks_migrated, 1);
    assert_eq!(crate::call(&mut script.context, "far"), 0);
    script.text = text.replace("calloc(4,", "calloc(100,");
    assert_eq!(script.reload(1).blocks_migrated, 0);
}

#[test]
fn a_block_grows_though_its_call_has_moved() {
    let text = "int *all, *other; size_t malloc_usable_size(void *);
        static void make(void) { all = realloc(0, 4 * sizeof *all); other = calloc(8, sizeof *other); }
        void setup(void) { make(); all[3] = 7; }
        int check(void) { return all[3] - 7; }
        int room(void) { return malloc_usable_size(all) / sizeof *all; }";
    let mut script = Script::new(text);
    let moved = text.replace("{ all =", "{ free(malloc(9)); all =").replace("make", "build");
    script.text = moved.clone();
    assert_eq!(script.reload(1).blocks_migrated, 0);
    for count in [500, 9000] {
        script.text = moved.replace("4 *", &format!("{count} *"));
        script.reload(1);
        assert!(crate::call(&mut script.context, "room") >= count);
    }
}

#[test]
fn a_constructor_may_know_only_the_first_member() {
    there_and_back(
        "typedef struct { Entity base; int hp; } Orc; Entity *all;
         void *make(size_t size) { Entity *new = calloc(1, size); new->next = all; return all = new; }
         void setup(void) { Orc *orc = make(sizeof *orc); orc->hp = 5; Entity *plain = make(sizeof *plain); }
         int check(void) { return ((Orc *)all->next)->hp - 5; }",
    );
}

#[test]
fn a_link_may_be_written_over_a_member_of_its_kind() {
    migrate(
        "struct slot { struct slot *next; EDIT(, long added;) int x; } pool[4], *first;
         void setup(void) { *(void **)(first = pool) = &pool[2]; }
         int check(void) { return first != pool || first->next != &pool[2]; }",
    );
}

#[test]
fn a_long_list_needs_no_deep_recursion() {
    let text = format!(
        "{ENTITY} Entity *head;
         void setup(void) {{ for (int i = 0; i < 50000; i++) {{ Entity *e = malloc(sizeof *e); e->x = i; e->next = head; head = e; }} }}
         int check(void) {{ int n = 50000; for (Entity *e = head; e; e = e->next) CHECK(e->x == --n); CHECK(n == 0); return 0; }}"
    );
    assert_eq!(migrate(&text).blocks_migrated, 50_000);
}

#[test]
fn a_script_registers_a_region_and_a_root() {
    let count = there_and_back(
        "#include <sys/mman.h>
         _Alignas(8) static char arena[1000]; Entity *second; hotswap size_t unused; size_t slot;
         void setup(void) {
             Entity *all = (Entity *)arena; hotc_add_region(all, 3, sizeof arena);
             all[2].x = 6; all[0].next = second = all + 1; second->next = calloc(1, sizeof *all); second->next->y = 7;
             Entity **root = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             *root = calloc(1, sizeof **root); (*root)->x = 8; hotc_add_root(root); slot = (size_t)root;
         }
         int check(void) {
             Entity *all = (Entity *)arena;
             CHECK(all[2].x == 6 && all[0].next == all + 1 && second == all + 1 && second->next->y == 7 && (*(Entity **)slot)->x == 8);
             return 0;
         }",
    );
    assert_eq!(count, 3);
}

pub const POOL: &str = "_Alignas(16) static char arena[4096]; static size_t used, room = sizeof arena; static int pool, released;
    static void *take(void *unused, size_t size) {
        if (used + size > room) return 0;
        void *block = arena + used; used += (size + 15) / 16 * 16; hotc_allocated(pool, block, size); return block;
    }
    static void give(void *unused, void *block) { released++; hotc_released(pool, block); }
    Entity *head;
    static void fill(void) {
        pool = hotc_add_allocator(take, give, 0);
        for (int i = 1; i < 4; i++) { Entity *e = take(0, sizeof *e); *e = (Entity){.x = i, .next = head}; head = e; }
    }
    int check(void) { CHECK(head->x == 3 && head->next->next->x == 1 && (V == 1 || released >= 3)); return 0; }\n";

#[test]
fn a_script_registers_an_allocator() {
    assert_eq!(there_and_back(&format!("{POOL} void setup(void) {{ fill(); }}")), 3);
}

#[test]
fn a_script_supplies_a_hook() {
    let mut script = Script::new(
        "struct item { EDIT(, long pad;) int n; };
         struct value { int is_item; union { EDIT(int, long) number; struct item *item; }; EDIT(int hp, float health); } values[2], *more;
         #if V > 1
         struct old_value { int is_item; union { int number; struct item *item; }; int hp; };
         void hotc_migrate_value(const struct old_value *old, struct value *new) {
             if (old->is_item) new->item = hotc_moved(old->item); else new->number = old->number;
             new->health = old->hp / 100.0f;
         }
         #endif
         void setup(void) {
             values[0].number = -4; values[1].is_item = 1; values[1].item = malloc(sizeof(struct item)); values[1].item->n = 5;
             more = calloc(2, sizeof *more); more[1] = values[1]; EDIT(more[1].hp = 50, );
         }
         int check(void) {
             CHECK(values[0].number == -4 && values[1].item->n == 5 && more[1].item == values[1].item);
             EDIT(, CHECK(more[1].health == 0.5f));
             return 0;
         }",
    );
    script.reload(2);
    // The hook stays in the source, and has nothing more to do.
    script.reload(3);
}

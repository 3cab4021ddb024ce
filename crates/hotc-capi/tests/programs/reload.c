#define _POSIX_C_SOURCE 200809L
#include <hotc.h>
#include <pthread.h>

#include "check.h"

static hotc_report *report;

static int call(hotc_context *context, const char *name) {
    return ((int (*)(void))hotc_get_function(context, name, NULL))();
}

static hotc_context *script(const char *text) {
    hotc_context *context = hotc_new(NULL);
    CHECK(hotc_compile_string(context, "a.c", text, NULL) == HOTC_OK);
    return context;
}

static int lists(const hotc_named_change *list, size_t count, const char *name, hotc_change change) {
    while (count--)
        if (!strcmp(list[count].name, name)) return list[count].change == change;
    return 0;
}

static void summaries(void) {
    hotc_context *context = script("struct Ship { int fuel; } ship = {5}; int turns;\n"
                                   "int run(void) { return ++turns + ship.fuel--; }");
    CHECK(call(context, "run") == 6);
    CHECK(hotc_reload(context, &report) == HOTC_OK && report->summary->source_count == 0);
    hotc_report_free(report);

    CHECK(hotc_reload_string(context, "a.c", "int run(void) { oops }", &report) == HOTC_ERROR_COMPILE);
    CHECK(!report->summary && !report->fault && has(report->text, "oops"));
    hotc_report_free(report);

    CHECK(hotc_reload_string(context, "a.c",
        "struct Ship { long cargo[9]; int fuel; } ship = {.fuel = 5}; int turns;\n#warning heavy\n"
        "int run(void) { return 100 * ++turns + ship.fuel; }", &report) == HOTC_OK);
    const hotc_summary *summary = report->summary;
    CHECK(report->diagnostic_count == 1 && has(report->text, "heavy") && has(summary->text, "reloaded a.c"));
    CHECK(summary->source_count == 1 && !strcmp(summary->sources[0], "a.c"));
    CHECK(lists(summary->changes, summary->change_count, "run", HOTC_CHANGE_REPLACED));
    CHECK(lists(summary->changes, summary->change_count, "turns", HOTC_CHANGE_KEPT));
    CHECK(lists(summary->changes, summary->change_count, "ship", HOTC_CHANGE_MIGRATED));
    CHECK(summary->field_count == 1 && has(summary->fields[0].name, "Ship.cargo"));
    CHECK(summary->moved_count == 1 && !strcmp(summary->moved[0], "ship"));
    hotc_report_free(report);
    CHECK(call(context, "run") == 204);

    CHECK(hotc_restart(context, NULL) == HOTC_OK && call(context, "run") == 105);
    CHECK(hotc_reload_string(context, "b.c", "", NULL) == HOTC_ERROR_NOT_FOUND);
    CHECK(hotc_reload(NULL, NULL) == HOTC_ERROR_USAGE);
    hotc_free(context);
}

static void *prepare(void *reloader) {
    CHECK(hotc_reloader_prepare((hotc_reloader *)reloader, NULL) == HOTC_OK);
    return NULL;
}

static void steps(void) {
    hotc_context *context = script("int n; int run(void) { return n += 1; }");
    hotc_source source = {"a.c", "int n; int run(void) { return n += 10; }"};
    hotc_reloader *reloader = hotc_reloader_new(context);
    hotc_reloader_replace(reloader, &source);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, prepare, reloader) && !pthread_join(thread, NULL));
    CHECK(call(context, "run") == 1);
    CHECK(hotc_reloader_prepare(reloader, NULL) == HOTC_ERROR_USAGE);
    CHECK(hotc_reloader_commit(reloader, context, NULL) == HOTC_OK && call(context, "run") == 11);
    CHECK(hotc_reloader_commit(reloader, context, NULL) == HOTC_ERROR_USAGE);
    hotc_reloader_free(reloader);

    reloader = hotc_reloader_new(context);
    hotc_reloader_restart(reloader);
    CHECK(hotc_reloader_commit(reloader, context, NULL) == HOTC_OK && call(context, "run") == 10);
    hotc_reloader_free(reloader);
    hotc_free(context);
}

#define MAKER                                                                               \
    "\n#include <stdlib.h>\nvoid *make(void) { Item *item = calloc(1, sizeof *item); item->count = 3; return item; }"

struct old_item { int count; };
struct new_item { long doubled; int count; };

static void finish_item(void *calls, const hotc_migration *migration) {
    const struct old_item *old = (const struct old_item *)hotc_migration_old(migration);
    ((struct new_item *)hotc_migration_new(migration))->doubled = 2 * old->count;
    CHECK(hotc_migration_moved(migration, calls) == calls);
    hotc_reflection *both = hotc_migration_types(migration);
    CHECK(both->types[0]->size == sizeof *old && both->types[1]->field_count == 2);
    hotc_reflection_free(both);
    ++*(int *)calls;
}

static void roots_regions_and_hooks(void) {
    const char *next = "typedef struct { long doubled; int count; } Item;" MAKER;
    hotc_context *context = script("typedef struct { int count; } Item;" MAKER);
    void *item = ((void *(*)(void))hotc_get_function(context, "make", NULL))();
    CHECK(hotc_reload_string(context, "a.c", next, NULL) == HOTC_ERROR_REFUSED);

    union { struct old_item before[2]; struct new_item after[2]; } shelf = {{{7}, {8}}};
    int calls = 0;
    CHECK(hotc_register_root(context, &item, "Nothing", NULL) == HOTC_ERROR_NOT_FOUND);
    CHECK(hotc_register_root(context, NULL, "Item", NULL) == HOTC_ERROR_USAGE);
    CHECK(hotc_register_root(context, &item, "Item", NULL) == HOTC_OK);
    CHECK(hotc_register_region(context, &shelf, "Item", 2, sizeof shelf, NULL) == HOTC_OK);
    hotc_register_migration_hook(context, "Item", finish_item, &calls);
    CHECK(hotc_reload_string(context, "a.c", next, &report) == HOTC_OK);
    CHECK(report->summary->blocks_migrated == 2 && calls > 0);
    hotc_report_free(report);
    CHECK(((struct new_item *)item)->count == 3 && ((struct new_item *)item)->doubled == 6);
    CHECK(shelf.after[1].count == 8 && shelf.after[1].doubled == 16);

    hotc_unregister(context, &shelf);
    hotc_unregister(context, &item);
    hotc_unregister(context, item);
    free(item);
    calls = 0;
    CHECK(hotc_reload_string(context, "a.c", "typedef struct { char count; } Item;" MAKER, NULL) == HOTC_OK);
    CHECK(calls == 0);
    hotc_free(context);
}

static hotc_allocator *allocator;
static struct { long bytes[32]; size_t used; int releases; } arena;

static void *arena_allocate(void *pool, size_t size) {
    CHECK(pool == &arena);
    void *block = &arena.bytes[arena.used];
    arena.used += size / sizeof(long) + 1;
    hotc_allocator_allocated(allocator, block, size);
    return block;
}

static void arena_release(void *pool, void *block) {
    CHECK(pool == &arena);
    hotc_allocator_released(allocator, block);
    arena.releases++;
}

static void *host_alloc(size_t size) { return arena_allocate(&arena, size); }
static void host_show(void *item) { (void)item; }

#define USER                                                                                  \
    "void *host_alloc(unsigned long), host_show(void *); Item *item;"                         \
    "int run(void) { if (!item) (item = host_alloc(sizeof *item))->count = 4; host_show(item); return item->count; }" \
    "int weigh(Item *it) { return it->count; }"

static void allocators_and_borrowers(void) {
    const char *next = "typedef struct { long doubled; int count; } Item;" USER;
    hotc_context *context = hotc_new(NULL);
    allocator = hotc_register_allocator(context, arena_allocate, arena_release, &arena);
    hotc_define_function(context, "host_alloc", (hotc_function)host_alloc);
    hotc_define_function(context, "host_show", (hotc_function)host_show);
    CHECK(hotc_compile_string(context, "a.c", "typedef struct { int count; } Item;" USER, NULL) == HOTC_OK);
    CHECK(call(context, "run") == 4 && hotc_get_function(context, "weigh", NULL));
    hotc_register_borrower(context, "host_show");
    CHECK(hotc_reload_string(context, "a.c", next, &report) == HOTC_ERROR_REFUSED);
    CHECK(has(report->text, "'weigh'"));
    hotc_report_free(report);
    hotc_forget_function(context, "weigh");
    CHECK(hotc_reload_string(context, "a.c", next, NULL) == HOTC_OK);
    CHECK(call(context, "run") == 4 && arena.releases == 1);
    hotc_free(context);
    hotc_allocator_free(allocator);
}

static pthread_barrier_t barrier;
static void meet(void) { pthread_barrier_wait(&barrier); }
static void *run_function(void *function) { return (*(hotc_function *)function)(), (void *)NULL; }

static void busy_threads(void) {
    const char *next = "long n; void meet(void); void run(void) { meet(); meet(); }";
    hotc_context *context = hotc_new(NULL);
    hotc_define_function(context, "meet", meet);
    hotc_compile_string(context, "a.c", "int n; void meet(void); void run(void) { meet(); meet(); }", NULL);
    hotc_function run = hotc_get_function(context, "run", NULL);
    pthread_t thread;
    CHECK(!pthread_barrier_init(&barrier, NULL, 2) && !pthread_create(&thread, NULL, run_function, &run));
    meet();
    hotc_set_pause_timeout(context, 1);
    CHECK(hotc_reload_string(context, "a.c", next, NULL) == HOTC_ERROR_BUSY && !hotc_has_reload_point(context));
    meet();
    CHECK(!pthread_join(thread, NULL) && hotc_reload_string(context, "a.c", next, NULL) == HOTC_OK);
    hotc_free(context);
}

int main(void) {
    summaries();
    steps();
    roots_regions_and_hooks();
    allocators_and_borrowers();
    busy_threads();
    return 0;
}

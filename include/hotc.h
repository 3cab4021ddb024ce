/* hotc: compile C in memory, call it, and reload it while it runs. For C89 and later, and C++.

       hotc_context *context = hotc_new(NULL);
       hotc_compile_string(context, "add.c", "int add(int a, int b) { return a + b; }", NULL);
       int (*add)(int, int) = (int (*)(int, int))hotc_get_function(context, "add", NULL);
       printf("%d\n", add(2, 3));
       hotc_free(context);

   Nothing here prints or exits. A call that fails changes nothing.

   Strings and arrays that you pass are copied, or not needed after the call. Null where something
   is needed is HOTC_ERROR_USAGE, or has no effect if the function returns nothing. Each object is
   for one thread at a time, unless it says otherwise, and different objects share nothing. A
   callback must not use the context that calls it, throw, or jump out.

   A script runs with the host's rights. Compiling runs none of it; the first look-up runs its
   constructors. */
#ifndef HOTC_H
#define HOTC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *hotc_version(void);

/* ---- Reports ---- */

typedef enum hotc_status {
    HOTC_OK,
    HOTC_ERROR_COMPILE,      /* A source has a mistake, or cannot be read. */
    HOTC_ERROR_CANCELLED,    /* See hotc_cancel. */
    HOTC_ERROR_MEMORY_LIMIT, /* See hotc_options_memory_limit. */
    HOTC_ERROR_LINK,         /* A symbol is missing or defined twice, or a library is unusable. */
    HOTC_ERROR_REFUSED,      /* A reload could not carry the program's state over. */
    HOTC_ERROR_BUSY,         /* Script code did not stop for a reload in time. Try again. */
    HOTC_ERROR_NOT_FOUND,    /* The context has nothing by that name. */
    HOTC_ERROR_MISMATCH,     /* See hotc_get_checked. */
    HOTC_ERROR_WATCH,        /* The system cannot watch the sources. */
    HOTC_ERROR_FAULT,        /* A guarded call crashed, or was interrupted. */
    HOTC_ERROR_USAGE,        /* An argument makes no sense. */
    HOTC_ERROR_INTERNAL      /* A bug in hotc. */
} hotc_status;

typedef enum hotc_severity {
    HOTC_SEVERITY_HELP,
    HOTC_SEVERITY_NOTE,
    HOTC_SEVERITY_WARNING,
    HOTC_SEVERITY_ERROR
} hotc_severity;

/* Lines and columns count from 1, and columns count bytes. With no place, all is null and zero. */
typedef struct hotc_place {
    const char *file;
    unsigned line;
    unsigned column;
} hotc_place;

/* Where a token stands in the definition of a macro. */
typedef struct hotc_macro_step {
    const char *name;
    hotc_place place;
} hotc_macro_step;

typedef struct hotc_diagnostic {
    hotc_severity severity;
    const char *message;
    const char *warning; /* The name that -Wno-NAME takes, or null. */
    hotc_place place;
    const char *excerpt; /* The line at that place, or null, and the token's bytes in it. */
    size_t token_start;
    size_t token_end;
    const struct hotc_diagnostic *notes;
    size_t note_count;
    const hotc_place *includes; /* The #include lines that lead there, innermost first. */
    size_t include_count;
    const hotc_macro_step *macros; /* The macros that made the token, outermost first. */
    size_t macro_count;
} hotc_diagnostic;

/* What a call has to say. Each call that can fail takes a `hotc_report **` last, which may be null.
   It stores a new report there if it has errors or warnings, and null if not. */
typedef struct hotc_report {
    hotc_status status;
    const char *text; /* As a compiler prints it, with source lines, carets and a last newline. */
    const hotc_diagnostic *diagnostics;
    size_t diagnostic_count;
    const struct hotc_summary *summary; /* What a reload did, or null. */
    const struct hotc_fault *fault;     /* How a script crashed, or null. */
} hotc_report;

/* Like all that free something, it accepts null. */
void hotc_report_free(hotc_report *report);

/* ---- Options ---- */

typedef struct hotc_options hotc_options;

/* Reloadable code, in a dialect that takes both C23 and old C, with the system's headers. */
hotc_options *hotc_options_new(void);
void hotc_options_free(hotc_options *options);

/* Applies gcc's flags, as the hotc command takes them, split into words as by a shell:
   "-std=c11 -Werror -Wno-overflow -fpermissive -mavx2 -I 'my headers'". */
hotc_status hotc_options_parse(hotc_options *options, const char *flags, hotc_report **report);

/* -DNAME=BODY, where a null body is 1, and -UNAME. */
void hotc_options_define(hotc_options *options, const char *name, const char *body);
void hotc_options_undefine(hotc_options *options, const char *name);

/* -I, -isystem, -include and -L. */
void hotc_options_include_path(hotc_options *options, const char *folder);
void hotc_options_system_include_path(hotc_options *options, const char *folder);
void hotc_options_forced_include(hotc_options *options, const char *file);
void hotc_options_library_path(hotc_options *options, const char *folder);

/* With 0, the code cannot be reloaded, and is a little faster. */
void hotc_options_reloadable(hotc_options *options, int is_reloadable);

/* With 0, scripts get hotc's own headers for the C library, as on a machine that has none. */
void hotc_options_system_headers(hotc_options *options, int are_used);

/* With 0, scripts see only the symbols that the host defines, resolves or adds. The C library then
   takes hotc_add_library with "c" and "m". It is no sandbox. */
void hotc_options_process_symbols(hotc_options *options, int are_visible);

/* With 1, as with -g: gdb can stop at the scripts' lines, step, and print their variables. */
void hotc_options_debug_info(hotc_options *options, int has_debug_info);

/* With 1, perf finds the names of the scripts' functions, in /tmp/perf-PID.map. */
void hotc_options_perf_map(hotc_options *options, int has_perf_map);

/* With 0, the host's exceptions and backtraces need not pass through script frames, which spares
   making unwind tables. */
void hotc_options_host_unwinds(hotc_options *options, int host_unwinds);

/* Fails the compilation of a source before it takes more memory than this, by hotc's reckoning. */
void hotc_options_memory_limit(hotc_options *options, size_t bytes);

/* A provider gives sources and headers in place of the disk; only the machine's own include folders
   are still read there. It hands the contents to hotc_file_write, in any number of pieces, and
   returns 0. Or it returns a value of errno: ENOENT lets a search go on. It may be called on several
   threads at once, and a reload asks it again for every file. */
typedef struct hotc_file hotc_file;
typedef int (*hotc_provider)(void *user, const char *path, hotc_file *file);
void hotc_options_file_provider(hotc_options *options, hotc_provider provider, void *user);
void hotc_file_write(hotc_file *file, const void *bytes, size_t size);

/* A switch that any thread can throw. It stops the compilations whose options name it, those that
   are running and those that start before it is reset. It can be freed at any time. */
typedef struct hotc_cancellation hotc_cancellation;
hotc_cancellation *hotc_cancellation_new(void);
void hotc_cancellation_free(hotc_cancellation *cancellation);
void hotc_cancel(const hotc_cancellation *cancellation);
void hotc_cancellation_reset(const hotc_cancellation *cancellation);
void hotc_options_cancellation(hotc_options *options, const hotc_cancellation *cancellation);

/* ---- Contexts ---- */

/* One program in memory: its code, its variables and the symbols that it can see. */
typedef struct hotc_context hotc_context;

/* The options are copied. Null stands for the default ones. */
hotc_context *hotc_new(const hotc_options *options);

/* Runs the scripts' exit handlers and destructors, and frees their code and variables. By then the
   scripts must have taken back what else they left with the C library: threads, signal handlers,
   destructors of thread keys, and memory given to setvbuf or putenv. */
void hotc_free(hotc_context *context);

/* Changes the options for what is compiled from now on, unless either are reloadable. */
hotc_status hotc_set_options(hotc_context *context, const hotc_options *options,
                             hotc_report **report);

/* Cast a function of any type to this, and back. */
typedef void (*hotc_function)(void);

/* Lets sources that are compiled from now on use a function or a variable of the host. */
void hotc_define_function(hotc_context *context, const char *name, hotc_function function);
void hotc_define_variable(hotc_context *context, const char *name, void *variable);

/* Is asked for each name that no script defines and the host has not defined. Null leaves it to the
   libraries and the process. */
typedef void *(*hotc_resolver)(void *user, const char *name);
void hotc_set_resolver(hotc_context *context, hotc_resolver resolver, void *user);

/* Lets scripts include the text as <name> or "name", before any file of that name. Defining it again
   is an edit, which the next reload takes up. */
void hotc_define_header(hotc_context *context, const char *name, const char *text);

/* -lNAME, which finds a shared library or an archive. A shared library's initializers run now. */
hotc_status hotc_add_library(hotc_context *context, const char *name, hotc_report **report);

/* The same by its path, or an object file, which joins the next sources that are compiled. */
hotc_status hotc_add_library_file(hotc_context *context, const char *path, hotc_report **report);

/* ---- Compiling ---- */

/* With null for text, it is the file of that name. Otherwise the text stands in for that file. */
typedef struct hotc_source {
    const char *name;
    const char *text;
} hotc_source;

/* Compiles sources, and links them to one another and to what the context has already. */
hotc_status hotc_compile(hotc_context *context, const hotc_source *sources, size_t count,
                         hotc_report **report);
hotc_status hotc_compile_file(hotc_context *context, const char *path, hotc_report **report);
hotc_status hotc_compile_string(hotc_context *context, const char *name, const char *text,
                                hotc_report **report);

/* The same in two steps, for sources that come one by one and may need those that come later.
   hotc_link takes all that is waiting, even if it fails. */
hotc_status hotc_compile_unlinked(hotc_context *context, const hotc_source *sources, size_t count,
                                  hotc_report **report);
hotc_status hotc_link(hotc_context *context, hotc_report **report);

/* Removes the source that was compiled under that name, after its destructors and exit handlers.
   It is refused if the rest of the program still needs it, or the context is not reloadable. */
hotc_status hotc_unload(hotc_context *context, const char *name, hotc_report **report);

/* Compiles each source by itself for its diagnostics alone. The options may be null. */
hotc_status hotc_check(const hotc_options *options, const hotc_source *sources, size_t count,
                       hotc_report **report);

typedef enum hotc_stage {
    HOTC_STAGE_PREPROCESSED,
    HOTC_STAGE_IR,
    HOTC_STAGE_ASSEMBLY
} hotc_stage;

/* What a stage makes of a source, to be released with free, or null. */
char *hotc_emit(const hotc_options *options, const hotc_source *source, hotc_stage stage,
                hotc_report **report);

/* ---- Reflection ---- */

typedef enum hotc_type_kind {
    HOTC_TYPE_VOID,
    HOTC_TYPE_BOOL,
    HOTC_TYPE_SIGNED,      /* An integer of some size. char is one. */
    HOTC_TYPE_UNSIGNED,
    HOTC_TYPE_FLOAT,       /* float, double or _Float128, by its size. */
    HOTC_TYPE_LONG_DOUBLE,
    HOTC_TYPE_ENUM,        /* It has enumerators, and is stored as its target. */
    HOTC_TYPE_POINTER,     /* It points to its target. */
    HOTC_TYPE_ARRAY,       /* `length` of its target. Complex numbers and vectors are too. */
    HOTC_TYPE_FUNCTION,    /* It takes parameters, and returns its target. */
    HOTC_TYPE_STRUCT,
    HOTC_TYPE_UNION,
    HOTC_TYPE_OPAQUE       /* A struct or a union that the file does not define. */
} hotc_type_kind;

typedef struct hotc_type hotc_type;

typedef struct hotc_field {
    const char *name; /* Empty for an anonymous struct or union. */
    const hotc_type *type;
    size_t offset;
    unsigned first_bit; /* Of a bit-field, from the lowest of the byte at the offset. */
    unsigned bit_count; /* Zero for any other field. */
} hotc_field;

typedef struct hotc_enumerator {
    const char *name;
    long value; /* Cast it if the enum's target is unsigned. */
} hotc_enumerator;

/* What does not apply to its kind is null or zero. */
struct hotc_type {
    hotc_type_kind kind;
    const char *spelling;
    size_t size;
    size_t align;
    const hotc_type *target;
    size_t length;
    const hotc_field *fields;
    size_t field_count;
    const hotc_enumerator *enumerators;
    size_t enumerator_count;
    const hotc_type *const *parameters;
    size_t parameter_count;
    int is_variadic;
};

typedef enum hotc_symbol_kind {
    HOTC_SYMBOL_FUNCTION,
    HOTC_SYMBOL_VARIABLE,
    HOTC_SYMBOL_THREAD_LOCAL
} hotc_symbol_kind;

typedef struct hotc_symbol {
    const char *name; /* That of a static local is "function.name". */
    hotc_symbol_kind kind;
    const hotc_type *type;
    void *address; /* Good until the next reload. Getting it has run no constructor. */
    int is_static;
    int is_const;
    const char *const *parameter_names; /* One for each of a function's. It may be empty. */
    hotc_place place;
} hotc_symbol;

/* The program as it was when asked. It owns all that it leads to, and does not need the context. */
typedef struct hotc_reflection {
    const hotc_symbol *symbols;
    size_t symbol_count;
    const hotc_type *const *types;
    size_t type_count;
} hotc_reflection;

/* All that the scripts define, static or not, and the structs, unions and enums that they use. */
hotc_reflection *hotc_reflect(const hotc_context *context);

/* Just one symbol, or one type, named as in C. Null if there is none. */
hotc_reflection *hotc_reflect_symbol(const hotc_context *context, const char *name,
                                     hotc_report **report);
hotc_reflection *hotc_reflect_type(const hotc_context *context, const char *name,
                                   hotc_report **report);

void hotc_reflection_free(hotc_reflection *reflection);

/* ---- Calling ---- */

/* A function that a script defines and that is not static, or null. The pointer is good until the
   context is freed, and always leads to the newest code. */
hotc_function hotc_get_function(hotc_context *context, const char *name, hotc_report **report);

/* The same for a variable. A thread-local one is the calling thread's copy. */
void *hotc_get_variable(hotc_context *context, const char *name, hotc_report **report);

/* Either of them, if its type has this spelling, blanks aside: "int (int, int)". That is how
   hotc_type spells it, with no qualifiers, and no typedefs for numbers or pointers. */
void *hotc_get_checked(hotc_context *context, const char *name, const char *spelling,
                       hotc_report **report);

/* Runs the constructors that have not run yet, as every look-up does. */
void hotc_run_constructors(hotc_context *context);

/* Runs the constructors and main, and stores what that returns unless `result` is null. */
hotc_status hotc_run_main(hotc_context *context, int argc, char *const *argv, int *result,
                          hotc_report **report);

/* ---- Reloading ---- */

typedef enum hotc_change {
    HOTC_CHANGE_REPLACED,            /* The function has its new body, at its old address. */
    HOTC_CHANGE_KEPT,                /* The variable has its old address and value. */
    HOTC_CHANGE_INITIALIZER_IGNORED, /* The same, so the edit to its initializer had no effect. */
    HOTC_CHANGE_MIGRATED,            /* Its value was converted to its new type. */
    HOTC_CHANGE_RESET,               /* It has its initializer's value. */
    HOTC_CHANGE_RENEWED,             /* The new code has its own copy. Old pointers see the old. */
    HOTC_CHANGE_ADDED,
    HOTC_CHANGE_REMOVED
} hotc_change;

/* A static local is named "function.name", and a struct's member "type.name". */
typedef struct hotc_named_change {
    const char *name;
    hotc_change change;
} hotc_named_change;

/* What a reload did. A call that has reloaded always stores a report, which has this. */
typedef struct hotc_summary {
    const char *text;           /* A few lines for people, with a last newline. */
    const char *const *sources; /* Those that were compiled again. None, if nothing had changed. */
    size_t source_count;
    const hotc_named_change *changes; /* Their functions and variables. */
    size_t change_count;
    const hotc_named_change *fields; /* The members that were added, removed or reset. */
    size_t field_count;
    const char *const *moved; /* The variables that have a new address. Look them up again. */
    size_t moved_count;
    size_t blocks_migrated;
} hotc_summary;

/* Compiles every source again whose file or headers have changed, and carries the program's state
   over. After any error the old program goes on unchanged. A function of the host that a script
   has called may do this too. */
hotc_status hotc_reload(hotc_context *context, hotc_report **report);

/* The same, with new text for the source that was compiled under this name. */
hotc_status hotc_reload_string(hotc_context *context, const char *name, const char *text,
                               hotc_report **report);

/* Compiles all sources again, and starts the state afresh. No script code may be running. */
hotc_status hotc_restart(hotc_context *context, hotc_report **report);

/* How long a reload that moves data waits for other threads to leave script code or to reach a
   reload point, before it fails with HOTC_ERROR_BUSY. It is 1000 at first. */
void hotc_set_pause_timeout(hotc_context *context, unsigned milliseconds);

/* One reload in steps. Before it is prepared it can be given new text for any number of sources, or
   be made a restart. Preparing compiles, and does not use the context, so any thread can do it while
   the program goes on. Committing prepares if need be. Free it in any case. */
typedef struct hotc_reloader hotc_reloader;
hotc_reloader *hotc_reloader_new(const hotc_context *context);
void hotc_reloader_free(hotc_reloader *reloader);
void hotc_reloader_replace(hotc_reloader *reloader, const hotc_source *source);
void hotc_reloader_restart(hotc_reloader *reloader);
hotc_status hotc_reloader_prepare(hotc_reloader *reloader, hotc_report **report);
hotc_status hotc_reloader_commit(hotc_reloader *reloader, hotc_context *context,
                                 hotc_report **report);

/* ---- The host's part in migration. A type is named as in C, or by its first typedef. ---- */

/* Makes the pointer at `slot` a root, which reloads follow and redirect. It points to the type
   `pointee`, which may be "void". The host keeps no other pointer to what the root leads to. */
hotc_status hotc_register_root(hotc_context *context, void *slot, const char *pointee,
                               hotc_report **report);

/* Says that `count` objects lie at `start`, with `room` bytes for them to grow into. Reloads convert
   them in place. A second call for one start replaces the first. */
hotc_status hotc_register_region(hotc_context *context, void *start, const char *element,
                                 size_t count, size_t room, hotc_report **report);

/* Takes back a root or a region, whose memory must last until then. For a block that a script
   allocated, it says that the block has been freed or is the host's from now on. */
void hotc_unregister(hotc_context *context, const void *address);

/* Says that the host no longer calls a function that it looked up, so that its type may change. */
void hotc_forget_function(hotc_context *context, const char *name);

/* Says that a function is like memcpy: it neither keeps nor frees what scripts pass as void *. */
void hotc_register_borrower(hotc_context *context, const char *function);

/* Lets the blocks of the host's allocator migrate. A reload calls `allocate` for each block that it
   moves, and then `release`, which may be null. Through the result the allocator reports, from any
   thread, each block that it hands out or takes back, where null takes back all. */
typedef struct hotc_allocator hotc_allocator;
typedef void *(*hotc_allocate)(void *pool, size_t size);
typedef void (*hotc_release)(void *pool, void *block);
hotc_allocator *hotc_register_allocator(hotc_context *context, hotc_allocate allocate,
                                        hotc_release release, void *pool);
void hotc_allocator_free(hotc_allocator *allocator);
void hotc_allocator_allocated(const hotc_allocator *allocator, void *block, size_t size);
void hotc_allocator_released(const hotc_allocator *allocator, void *block);

/* Has a hook finish each object of a struct or union type that a reload converts. It runs on the
   reloading thread, once all objects are converted and all pointers redirected. */
typedef struct hotc_migration hotc_migration;
typedef void (*hotc_migration_hook)(void *user, const hotc_migration *migration);
void hotc_register_migration_hook(hotc_context *context, const char *type_name,
                                  hotc_migration_hook hook, void *user);

/* The object as it was, and as the rules have converted it. */
const void *hotc_migration_old(const hotc_migration *migration);
void *hotc_migration_new(const hotc_migration *migration);

/* Two types, the old and then the new, to be released with hotc_reflection_free. */
hotc_reflection *hotc_migration_types(const hotc_migration *migration);

/* Where the object that was at `old` is now. */
void *hotc_migration_moved(const hotc_migration *migration, const void *old);

/* ---- Watching ---- */

/* Watches the files that a context's sources read, and compiles each save on a thread of its own. */
typedef struct hotc_watcher hotc_watcher;
hotc_watcher *hotc_watcher_new(const hotc_context *context, hotc_report **report);
void hotc_watcher_free(hotc_watcher *watcher);

/* Commits a save that has been compiled, or gives its error. With none it returns HOTC_OK and no
   report: at once, or when the time is up. Call it once a frame. */
hotc_status hotc_watcher_poll(hotc_watcher *watcher, hotc_context *context, hotc_report **report);
hotc_status hotc_watcher_wait(hotc_watcher *watcher, hotc_context *context, unsigned milliseconds,
                              hotc_report **report);

/* Waits until there is something to poll for, without the context. */
int hotc_watcher_is_ready(const hotc_watcher *watcher, unsigned milliseconds);

/* Compiles the last save once more, as after HOTC_ERROR_BUSY. */
void hotc_watcher_retry(const hotc_watcher *watcher);

/* Whether the last result came from saving the files again, unchanged, after an error. */
int hotc_watcher_is_repeat(const hotc_watcher *watcher);

/* Whether a script calls hotc_reload_point(). */
int hotc_has_reload_point(const hotc_context *context);

/* ---- Faults ---- */

typedef enum hotc_cause {
    HOTC_CAUSE_NULL_POINTER,
    HOTC_CAUSE_BAD_ADDRESS,
    HOTC_CAUSE_STACK_OVERFLOW,
    HOTC_CAUSE_DIVISION,
    HOTC_CAUSE_FLOATING_POINT,
    HOTC_CAUSE_TRAP,
    HOTC_CAUSE_ABORT,
    HOTC_CAUSE_ASSERTION,
    HOTC_CAUSE_EXIT,
    HOTC_CAUSE_REMOVED_FUNCTION,
    HOTC_CAUSE_INTERRUPTED
} hotc_cause;

/* One line of a backtrace. The count is above 1 if the function had called itself from there. */
typedef struct hotc_call {
    const char *function;
    hotc_place place;
    size_t count;
} hotc_call;

/* How a script crashed. A report of HOTC_ERROR_FAULT has this. What does not apply is zero. */
typedef struct hotc_fault {
    hotc_cause cause;
    const void *address; /* The bad one, where it is known. */
    int exit_status;
    const char *detail;     /* The assertion's expression, or the removed function's name. */
    const hotc_call *calls; /* Innermost first. */
    size_t call_count;
    size_t omitted; /* How many outer calls a long backtrace leaves out. */
} hotc_fault;

/* Calls `work`, which may call any scripts, and fails with HOTC_ERROR_FAULT if one crashes, aborts
   or exits. No frame of the host is skipped: the call that crashed returns zero, and `work` goes on
   to its end. Guards nest. No longjmp or exception may leave `work`.

   The first guard installs handlers for SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGTRAP. They pass on
   whatever is not a script's fault to the handlers that were there. */
typedef void (*hotc_work)(void *user);
hotc_status hotc_guard(hotc_work work, void *user, hotc_report **report);

/* Lets one thread stop the guarded calls of others, and is for any number of threads at once. The
   first one installs a handler for SIGURG. hotc_interrupt stops the calls that are in the
   interrupter's guard now, as soon as they are in script code, and says whether there were any. */
typedef struct hotc_interrupter hotc_interrupter;
hotc_interrupter *hotc_interrupter_new(void);
void hotc_interrupter_free(hotc_interrupter *interrupter);
hotc_status hotc_interrupter_guard(const hotc_interrupter *interrupter, hotc_work work, void *user,
                                   hotc_report **report);
int hotc_interrupt(const hotc_interrupter *interrupter);

/* The report is good for the call. Each of these two takes only the first hook in a process. */
typedef void (*hotc_crash_hook)(void *user, const hotc_report *report);

/* Keeps the process alive when a reloadable script crashes outside any guard. The supervisor runs on
   the crashed thread as ordinary code, and is to return once the script has been reloaded. The
   thread then goes on from its last hotc_reload_point(). With none, main or the thread's function is
   called again, and any other call returns zero. */
void hotc_supervise(hotc_crash_hook supervisor, void *user);

/* Has `hook` called, in a signal handler, when a crash is about to end the process. Making its report
   takes malloc, so a crash inside malloc may hang. */
void hotc_on_crash(hotc_crash_hook hook, void *user);

#ifdef __cplusplus
}
#endif

#endif

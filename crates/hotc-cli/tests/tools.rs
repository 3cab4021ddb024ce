//! Scripts under gdb and perf, and between C++ frames.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const HOTC: &str = env!("CARGO_BIN_EXE_hotc");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// All that the command prints.
fn output(folder: &TempDir, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(folder).stdin(Stdio::null()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Runs a session in which each command is followed by what it must print, if anything.
#[track_caller]
fn assert_session(folder: &TempDir, flags: &[&str], session: &[(&str, &str)]) {
    let mut arguments = vec!["60", "gdb", "-nx", "-batch", "-iex", "set auto-load off"];
    arguments.extend(["-ex", "set breakpoint pending on"]);
    arguments.extend(session.iter().flat_map(|&(command, _)| ["-ex", "echo @@", "-ex", command]));
    arguments.extend(["--args", HOTC, "run", "-g"].iter().chain(flags).chain(&["a.c"]));
    let all = output(folder, "timeout", &arguments);
    let mut answers = all.split("@@").skip(1);
    for (command, expected) in session {
        let answer = answers.next().unwrap_or_default();
        assert!(answer.contains(expected), "{command}: no {expected:?} in {answer:?}\n{all}");
    }
}

const SHAPES: &str = r#"typedef struct { float x, y; } Point;
enum color { RED, GREEN = 5, BLUE = -1 };
struct shape { const char *name; Point corners[2]; unsigned flag : 1; int level : 5; enum color color;
    struct shape *next; union { int whole; unsigned char bytes[4]; }; };
double area(struct shape *shape, short scale);
static int count = 41;
static inline float width(Point a, Point b) {
    return b.x - a.x;
}
double area(struct shape *shape, short scale) {
    static long calls = 7;
    double result = width(shape->corners[0], shape->corners[1]);
    for (int i = 0; i < 3; i++) {
        int scale = i * 10;
        result += scale;
    }
    int squares[scale];
    _Alignas(64) long double aligned = 2.5;
    for (int i = 0; i < scale; i++) squares[i] = i * i;
    return result * scale + calls++ + count;
}
int main(void) {
    struct shape box = {"box", {{1, 2}, {4, 6}}, 1, -3, GREEN, &box, {258}};
    double (*measure)(struct shape *, short) = area;
    return measure(&box, 4);
}
"#;

#[test]
fn gdb_stops_after_every_parameter_has_arrived() {
    let text = "typedef struct { float x, y; } V;
                float scaled(V v, float by) {
                    return v.x * by;
                }
                int main(void) { return scaled((V){1, 2}, 9); }";
    let session = [("break scaled", ""), ("run", "scaled (v=..., by=9) at a.c:3")];
    assert_session(&folder(&[("a.c", text)]), &[], &session);
}

#[test]
fn gdb_stops_steps_and_prints() {
    let session = [
        ("break a.c:12", ""),
        ("run", ", scale=4) at a.c:12"),
        ("backtrace 2", "in main () at a.c:25"),
        (
            "print *shape",
            r#""box", corners = {{x = 1, y = 2}, {x = 4, y = 6}}, flag = 1, level = -3, color = GREEN"#,
        ),
        ("print shape->next->bytes[1] + count + calls", "= 49"),
        ("whatis shape->corners", "Point [2]"),
        ("step", "width (a=..., b=...) at a.c:8"),
        ("print b", "{x = 4, y = 6}"),
        ("finish", "= 3"),
        ("next", "13\t"),
        ("next", "14\t"),
        ("break 15 if i == 2", ""),
        ("continue", "at a.c:15"),
        ("info locals", "scale = 20\ni = 2\n"),
        ("print result", "= 13"),
        ("advance 20", "at a.c:20"),
        ("print scale", "= 4"),
        ("print squares", "{0, 1, 4, 9}"),
        ("print aligned", "= 2.5"),
        ("up", "main () at a.c:25"),
        ("print box.whole", "= 258"),
        ("whatis measure", "double (*)(struct shape *, short)"),
        ("print measure", "<area>"),
        ("frame 0", ""),
        ("set var result = 1", ""),
        ("continue", "exited with code 064"),
    ];
    let folder = folder(&[("a.c", SHAPES)]);
    assert_session(&folder, &[], &session);
    let through_stubs = session.map(|step| if step.1 == "<area>" { ("echo", "") } else { step });
    assert_session(&folder, &["-freloadable"], &through_stubs);
}

#[test]
fn gdb_follows_a_reload() {
    let version = |start: &str, result: &str| {
        format!(
            "int usleep(int), frames;
             {start}int update(int frame) {{
                 int twice = 2 * frame;
                 return {result};
             }}
             int main(void) {{ while (update(++frames)) usleep(1000); return 3; }}\n"
        )
    };
    let new = version("struct pair { int a, b; } pair = {8, 9};\n\n\n\n\n", "twice < pair.a - 8");
    let folder = folder(&[("a.c", &version("", "1")), ("new.c", &new)]);
    let session = [
        ("break a.c:3 if frame == 3", ""),
        ("run", "update (frame=3) at a.c:3"),
        ("shell mv new.c a.c", ""),
        ("delete", ""),
        ("break a.c:9", ""),
        ("continue", "at a.c:9"),
        ("print pair", "{a = 8, b = 9}"),
        ("print twice == 2 * frames", "= 1"),
        ("backtrace 2", "in main () at a.c:6"),
    ];
    assert_session(&folder, &["--watch"], &session);
}

#[test]
fn perf_gets_a_map_only_when_asked() {
    let text = "#include <stdio.h>\n#include <unistd.h>\n
        int main(void) { printf(\"%d %lx\", getpid(), (long)main); }";
    let folder = folder(&[("a.c", text)]);
    for is_asked in [false, true] {
        let printed =
            output(&folder, HOTC, &["run", if is_asked { "-fperf-map" } else { "-w" }, "a.c"]);
        let (process, address) = printed.split_once(' ').unwrap();
        let path = format!("/tmp/perf-{process}.map");
        let map = fs::read_to_string(&path).unwrap_or_default();
        assert_eq!(map.starts_with(&format!("{address} ")) && map.ends_with(" main\n"), is_asked);
        if is_asked {
            fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn exceptions_pass_through_script_frames() {
    let library = r#"
        #include <stdexcept>
        struct Counted { int &count; ~Counted() { count++; } };
        static int destroyed;
        extern "C" int fail(int n) { Counted counted{destroyed}; throw std::range_error("x"); }
        extern "C" int relay(int (*f)(int), int n) { Counted counted{destroyed}; return f(n) + 1; }
        extern "C" long attempt(int (*f)(int), long a, long b, long c, long d) {
            long sum = 0;
            for (int i = 0; i < 300; i++) {
                try { f(i % 4); } catch (std::range_error &) { sum += a * i + (b ^ i) + c * d; }
                a++, b += c, d--;
            }
            return sum + destroyed;
        }"#;
    let script = r#"
        int printf(const char *, ...), fail(int), relay(int (*)(int), int);
        long attempt(int (*)(int), long, long, long, long);
        int down(int n), (*volatile next)(int) = down;
        int few(int n) { int a = n * 3; for (int i = 0; i < 9; i++) a += next(n - 1); return a; }
        int down(int n) {
            int a = n, b = 2 * n, c = 3 * n, d = 4 * n;
            for (int i = 0; i < 9; i++) a += n == 0 ? fail(b) : n == 2 ? relay(few, n) : few(n), b += a, c ^= b, d += c;
            return a + b + c + d;
        }
        int main(void) { printf("%ld", attempt(down, 3, 5, 7, 11)); }"#;
    let folder = folder(&[("library.cpp", library), ("a.c", script)]);
    let build = |program, flags: &str| {
        assert_eq!(output(&folder, program, &flags.split(' ').collect::<Vec<_>>()), "");
    };
    build("g++", "-O2 -shared -fPIC library.cpp -o library.so");
    build("gcc", "-fexceptions a.c ./library.so -o native");
    let expected = output(&folder, folder.path().join("native").to_str().unwrap(), &[]);
    assert!(expected.parse::<i64>().is_ok(), "{expected}");
    for flag in ["-w", "-freloadable", "-g"] {
        assert_eq!(
            output(&folder, HOTC, &["run", flag, "a.c", "./library.so"]),
            expected,
            "{flag}"
        );
    }
}

#[test]
fn a_backtrace_is_right_at_every_instruction() {
    let text = r#"
        #include <execinfo.h>
        #include <signal.h>
        #include <stdio.h>
        #define APART __attribute__((noinline))
        void *home; int steps, lost;
        void step(int signal) {
            void *calls[16];
            int found = 0;
            for (int count = backtrace(calls, 16); count--;) found += calls[count] == home;
            steps++, lost += found != 1;
        }
        APART int leaf(int n) { return n + 1; }
        APART int framed(int n) { int a = n; for (int i = 0; i < 3; i++) a += leaf(a) * n; return a; }
        APART int dynamic(int n) { volatile char room[n]; room[0] = 2; return framed(room[0]); }
        APART void traced(void) {
            void *calls[2];
            backtrace(calls, 2), home = calls[1];
            __asm__ volatile("pushfq; orq $256, (%%rsp); popfq" ::: "memory");
            dynamic(9);
            __asm__ volatile("pushfq; andq $~256, (%%rsp); popfq" ::: "memory");
        }
        int main(void) { signal(SIGTRAP, step); traced(); printf("%d %d", steps > 50, lost); }"#;
    let folder = folder(&[("a.c", text)]);
    for flag in ["-w", "-freloadable"] {
        assert_eq!(output(&folder, HOTC, &["run", flag, "a.c"]), "1 0", "{flag}");
    }
}

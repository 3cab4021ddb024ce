//! The example game, with no display and no speaker.

use std::process::Command;

use super::Session;

const GAME: &str = include_str!("../../../../examples/game/fireflies.c");
const ENTITIES: usize = 41;

/// Stops the world, and describes it once after each reload. Entities are known by their place in
/// the list, and floats are written exactly. Each line is one write, so that no message of hotc's
/// lands inside it.
const CENSUS: &str = r#"
static int place_of(const Entity *wanted) {
    int place = 0;
    for (const Entity *entity = entities; entity != wanted; entity = entity->next) place++;
    return place;
}

static void census(int step) {
    static int last_step;
    if (step == last_step) return;
    last_step = step;
    if (step == 1) gather(entities), gather(entities->next);
    dprintf(1, "census %d: %d ticks, lantern %d of %d\n", step, ticks, place_of(lantern), place_of(NULL));
    for (const Entity *e = entities; e; e = e->next)
        dprintf(1, "one of kind %d at %a %a by %a %a, %a, from %a %a after %d\n", e->kind, e->position.x,
                e->position.y, e->velocity.x, e->velocity.y, e->phase, e->trail[0].x, e->trail[11].y,
                place_of(e->leader));
}

static void update(void) {
    if (ticks >= 20) return census(1);
"#;

impl Session {
    #[track_caller]
    fn census(&mut self, step: u32, edits: &[(&str, &str)]) -> Vec<String> {
        let [old, new] = [step - 1, step].map(|step| format!("census({step})"));
        self.edit(&[edits, &[(&old, &new)]].concat());
        self.read_census(step)
    }

    #[track_caller]
    fn read_census(&mut self, step: u32) -> Vec<String> {
        let mut lines = vec![self.expect(&format!("census {step}: "))];
        assert!(lines[0].ends_with(&format!("of {ENTITIES}")), "{}", lines[0]);
        lines.extend((0..ENTITIES).map(|_| self.expect("one of kind ")));
        lines
    }
}

#[test]
fn the_entities_survive_every_edit() {
    let mut game = Session::start(GAME, &["-lSDL2"]);
    game.expect("Gather the fireflies");
    game.edit(&[("static void update(void) {\n", CENSUS)]);
    let world = game.read_census(1);

    // The audio thread is running this function all the while.
    let louder = r#"float *samples = (float *)stream;
        static int is_heard;
        if (voice.pitch > 0 && !is_heard++) fputs("a beep\n", stderr);"#;
    game.edit(&[("float *samples = (float *)stream;", louder)]);
    game.expect("a beep");
    assert_eq!(game.census(2, &[]), world);

    let fields = [
        ("    Kind kind;\n", "    struct Entity *next;\n    double age;\n"),
        ("follows */\n    struct Entity *next;", "follows */\n    char name[5];\n    Kind kind;"),
        ("Vector position, velocity;", "Vector velocity, position;"),
        ("typedef struct { float x, y; } Vector;", "typedef struct { float x, y, z; } Vector;"),
    ];
    assert_eq!(game.census(3, &fields), world);
    assert_eq!(game.census(4, &[("#define TRAIL 12", "#define TRAIL 30")]), world);

    game.edit(&[("    ticks++;", "    ticks++")]);
    game.expect("error: expected ';'");
    assert_eq!(game.census(5, &[("    ticks++", "    ticks++;")]), world);

    let careless = "entity->leader->kind ? (SDL_Color)";
    game.edit(&[("entity->leader ? (SDL_Color)", careless)]);
    let line = 1 + game.text[..game.text.find(careless).unwrap()].matches('\n').count();
    game.expect("null pointer dereference");
    game.expect(&format!("in draw_entity at a.c:{line}"));
    game.expect("goes on after the next good save");
    assert_eq!(game.census(6, &[(careless, "entity->leader ? (SDL_Color)")]), world);

    assert_eq!(game.transcript.matches("Gather the fireflies").count(), 1);
    game.signal(libc::SIGINT);
    assert!(game.finish().success());
}

#[test]
fn gcc_builds_it_too() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.c"), GAME).unwrap();
    let flags = ["-Wall", "-Wextra", "-Werror", "game.c", "-lSDL2", "-lm"];
    let output = Command::new("gcc").args(flags).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

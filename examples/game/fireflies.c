/* Fireflies: gather them with your lantern, and keep them away from the wasps.

     hotc run --watch examples/game/fireflies.c -lSDL2
     gcc examples/game/fireflies.c -lSDL2 -lm -o fireflies

   Steer with the arrow keys, WASD or a gamepad's stick. Space or A dashes, and Escape quits.
   Then edit this file while the game runs: a colour, a rule, or the fields of Entity. */

#include <SDL2/SDL.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#if __has_include(<hotc/reload.h>)
#include <hotc/reload.h>
#else
#define hotc_reload_point()
#endif

#define WIDTH 800
#define HEIGHT 450
#define TRAIL 12
#define TAU 6.2831853f
#define SAMPLE_RATE 44100

typedef struct { float x, y; } Vector;
typedef enum { LANTERN, FIREFLY, WASP } Kind;

typedef struct Entity {
    Kind kind;
    Vector position, velocity;
    float phase;
    Vector trail[TRAIL];
    struct Entity *leader; /* whom a gathered firefly follows */
    struct Entity *next;
} Entity;

static Entity *entities, *lantern;
static int ticks;

static SDL_Renderer *renderer;
static SDL_GameController *gamepad;
static SDL_AudioDeviceID speaker;

/* Sound */

static struct { float pitch, volume, phase; } voice;

/* SDL calls this on a thread of its own. */
static void mix(void *unused, Uint8 *stream, int size) {
    (void)unused;
    float *samples = (float *)stream;
    for (int i = 0; i < size / (int)sizeof *samples; i++) {
        voice.phase = fmodf(voice.phase + voice.pitch / SAMPLE_RATE, 1);
        voice.volume *= 0.9997f;
        samples[i] = voice.volume * sinf(TAU * voice.phase);
    }
}

static void beep(int note) {
    static const int pentatonic[] = {0, 2, 4, 7, 9};
    SDL_LockAudioDevice(speaker);
    voice.pitch = 165 * exp2f(note / 5 % 4 + pentatonic[note % 5] / 12.0f);
    voice.volume = 0.2f;
    SDL_UnlockAudioDevice(speaker);
}

/* Rules */

static float chance(float low, float high) { return low + (high - low) * (rand() % 10000) / 9999; }

static float distance(Vector a, Vector b) { return hypotf(a.x - b.x, a.y - b.y); }

static Entity *spawn(Kind kind, float x, float y) {
    Entity *entity = malloc(sizeof *entity);
    if (!entity) abort();
    *entity = (Entity){.kind = kind, .position = {x, y}, .phase = chance(0, TAU), .next = entities};
    for (int i = 0; i < TRAIL; i++) entity->trail[i] = entity->position;
    return entities = entity;
}

static Entity *follower_of(Entity *leader) {
    Entity *entity = entities;
    while (entity && entity->leader != leader) entity = entity->next;
    return entity;
}

static void gather(Entity *firefly) {
    Entity *last = lantern;
    int length = 0;
    for (Entity *follower; (follower = follower_of(last)); length++) last = follower;
    firefly->leader = last;
    beep(5 + length);
}

static void scatter(Entity *firefly) {
    for (; firefly; firefly = follower_of(firefly)) {
        firefly->leader = NULL;
        firefly->velocity = (Vector){chance(-9, 9), chance(-9, 9)};
    }
    beep(0);
}

static Vector steering(void) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
#define HELD(arrow, letter) (keys[SDL_SCANCODE_##arrow] || keys[SDL_SCANCODE_##letter])
    Vector push = {HELD(RIGHT, D) - HELD(LEFT, A), HELD(DOWN, S) - HELD(UP, W)};
    bool dashes = keys[SDL_SCANCODE_SPACE];
    if (gamepad) {
        Vector stick = {SDL_GameControllerGetAxis(gamepad, SDL_CONTROLLER_AXIS_LEFTX) / 32768.0f,
                        SDL_GameControllerGetAxis(gamepad, SDL_CONTROLLER_AXIS_LEFTY) / 32768.0f};
        if (hypotf(stick.x, stick.y) > 0.25f) push = stick;
        dashes |= SDL_GameControllerGetButton(gamepad, SDL_CONTROLLER_BUTTON_A);
    }
    float strength = dashes ? 0.7f : 0.3f;
    return (Vector){push.x * strength, push.y * strength};
}

static void move(Entity *entity) {
    Vector *position = &entity->position, *velocity = &entity->velocity, push;
    float drag = 0.94f;
    entity->phase += chance(-0.2f, 0.25f);
    if (entity->kind == LANTERN) {
        push = steering();
    } else if (entity->leader) {
        Vector goal = entity->leader->trail[2];
        push = (Vector){(goal.x - position->x) * 0.12f + cosf(entity->phase) * 0.6f,
                        (goal.y - position->y) * 0.12f + sinf(entity->phase) * 0.6f};
        drag = 0.6f;
    } else {
        float strength = entity->kind == WASP ? 0.16f : 0.06f;
        push = (Vector){cosf(entity->phase) * strength, sinf(entity->phase) * strength};
    }
    *velocity = (Vector){velocity->x * drag + push.x, velocity->y * drag + push.y};
    if (position->x + velocity->x < 0 || position->x + velocity->x > WIDTH) velocity->x *= -1;
    if (position->y + velocity->y < 0 || position->y + velocity->y > HEIGHT) velocity->y *= -1;
    *position = (Vector){position->x + velocity->x, position->y + velocity->y};
    for (int i = TRAIL - 1; i > 0; i--) entity->trail[i] = entity->trail[i - 1];
    entity->trail[0] = *position;
}

static void update(void) {
    ticks++;
    for (Entity *entity = entities; entity; entity = entity->next) {
        move(entity);
        if (entity->kind != FIREFLY) continue;
        if (!entity->leader && distance(entity->position, lantern->position) < 32) gather(entity);
        for (Entity *wasp = entities; wasp && entity->leader; wasp = wasp->next)
            if (wasp->kind == WASP && distance(entity->position, wasp->position) < 12) scatter(entity);
    }
}

/* Pictures */

static SDL_Vertex vertex(float x, float y, SDL_Color color) {
    return (SDL_Vertex){.position = {x, y}, .color = color};
}

/* A strip across the screen, from one colour at its upper edge to another at the bottom. */
static void draw_band(float top, float roughness, SDL_Color above, SDL_Color below) {
    enum { STEP = 20 };
    SDL_Vertex corners[4] = {0};
    for (int x = 0; x <= WIDTH; x += STEP) {
        float y = top + roughness * (sinf(x * 0.008f + top) + 0.3f * sinf(x * 0.023f));
        corners[2] = vertex(x, y, above), corners[3] = vertex(x, HEIGHT, below);
        if (x > 0) SDL_RenderGeometry(renderer, NULL, corners, 4, (int[]){0, 1, 2, 1, 2, 3}, 6);
        corners[0] = corners[2], corners[1] = corners[3];
    }
}

static void draw_glow(Vector center, float radius, SDL_Color color, float brightness) {
    enum { SIDES = 16 };
    SDL_Vertex fan[SIDES + 1];
    int triangles[3 * SIDES];
    color.a = 0;
    for (int i = 0; i < SIDES; i++) {
        float angle = TAU * i / SIDES;
        fan[i] = vertex(center.x + radius * cosf(angle), center.y + radius * sinf(angle), color);
        triangles[3 * i] = SIDES, triangles[3 * i + 1] = i, triangles[3 * i + 2] = (i + 1) % SIDES;
    }
    color.a = 255 * brightness;
    fan[SIDES] = vertex(center.x, center.y, color);
    SDL_RenderGeometry(renderer, NULL, fan, SIDES + 1, triangles, 3 * SIDES);
}

static void draw_entity(const Entity *entity) {
    static const SDL_Color colors[] = {
        [LANTERN] = {255, 190, 90, 255}, [FIREFLY] = {150, 255, 110, 255}, [WASP] = {255, 70, 100, 255}};
    SDL_Color color = entity->leader ? (SDL_Color){110, 220, 255, 255} : colors[entity->kind];
    float size = (entity->kind == LANTERN ? 14 : 6) * (1 + 0.2f * sinf(3 * entity->phase));
    for (int i = 0; i < TRAIL; i++) draw_glow(entity->trail[i], size * (TRAIL - i) / TRAIL, color, 0.3f);
    draw_glow(entity->position, 5 * size, color, 0.25f);
    draw_glow(entity->position, 2 * size, color, 0.6f);
    draw_glow(entity->position, size, (SDL_Color){255, 255, 255, 255}, 0.9f);
}

static void draw(void) {
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    draw_band(0, 0, (SDL_Color){8, 10, 38, 255}, (SDL_Color){110, 52, 112, 255});
    for (int i = 1; i <= 90; i++) {
        SDL_SetRenderDrawColor(renderer, 220, 225, 255, 130 + 110 * sinf(i + ticks * 0.02f));
        SDL_RenderDrawPoint(renderer, i * i * 271 % 797, i * i * i * 31 % 283);
    }
    draw_band(305, 26, (SDL_Color){38, 28, 78, 255}, (SDL_Color){22, 18, 52, 255});
    draw_band(372, 20, (SDL_Color){14, 16, 40, 255}, (SDL_Color){6, 9, 22, 255});
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_ADD);
    for (const Entity *entity = entities; entity; entity = entity->next) draw_entity(entity);
    SDL_RenderPresent(renderer);
}

/* The program */

static bool start(void) {
    if (SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER) < 0) return false;
    SDL_Window *window = SDL_CreateWindow("Fireflies", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE);
    renderer = window ? SDL_CreateRenderer(window, -1, 0) : NULL;
    if (!renderer) return false;
    SDL_RenderSetLogicalSize(renderer, WIDTH, HEIGHT);

    /* With no speaker, the game is silent. */
    SDL_AudioSpec format = {
        .freq = SAMPLE_RATE, .format = AUDIO_F32SYS, .channels = 1, .samples = 512, .callback = mix};
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) speaker = SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0);
    SDL_PauseAudioDevice(speaker, 0);

    lantern = spawn(LANTERN, WIDTH / 2, HEIGHT / 2);
    for (int i = 0; i < 40; i++) spawn(i < 4 ? WASP : FIREFLY, chance(0, WIDTH), chance(0, HEIGHT));
    puts("Gather the fireflies: arrow keys or WASD, and space to dash.");
    fflush(stdout);
    return true;
}

/* False once the player has had enough. */
static bool take_input(void) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) return false;
        if (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE) return false;
        if (event.type == SDL_CONTROLLERDEVICEADDED) gamepad = SDL_GameControllerOpen(event.cdevice.which);
    }
    return true;
}

int main(void) {
    if (!start()) {
        fprintf(stderr, "cannot open a window: %s\n", SDL_GetError());
        return 1;
    }
    while (take_input()) {
        Uint32 began = SDL_GetTicks();
        /* No frame on the stack uses an Entity here, so this is where they can change shape. */
        hotc_reload_point();
        update();
        draw();
        Uint32 spent = SDL_GetTicks() - began;
        SDL_Delay(spent < 16 ? 16 - spent : 1);
    }
    SDL_Quit();
    return 0;
}

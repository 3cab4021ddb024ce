/* A game's update step: an array of entities that steer, bounce, collide and expire. */
#include <math.h>
#include <stdbool.h>

#include "../driver.h"

typedef struct { float x, y; } Vec2;
typedef struct { Vec2 low, high; } Box;
typedef struct { uint8_t r, g, b, a; } Color;
typedef enum { SPARK, SMOKE, SEEKER } Kind;
typedef struct { Vec2 place, speed; Color color; Kind kind; int life; } Particle;

static Particle particles[2000];
static const Box walls[] = {{{100, 200}, {260, 230}}, {{400, 90}, {440, 380}}, {{0, 470}, {640, 900}}};

static inline Vec2 plus(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.y + b.y}; }
static inline Vec2 minus(Vec2 a, Vec2 b) { return (Vec2){a.x - b.x, a.y - b.y}; }
static inline Vec2 times(Vec2 a, float by) { return (Vec2){a.x * by, a.y * by}; }
static inline float length(Vec2 a) { return sqrtf(a.x * a.x + a.y * a.y); }

static inline bool contains(Box box, Vec2 p) {
    return p.x >= box.low.x && p.x < box.high.x && p.y >= box.low.y && p.y < box.high.y;
}

static inline Color faded(Color color, int keep) {
    color.g = color.g * keep >> 8;
    color.a = color.a * keep >> 8;
    return color;
}

static Particle spawn(void) {
    Particle born = {.place = {320, 100}, .color = {255, 200, 40, 255}};
    born.speed.x = random_unit() * 200 - 100;
    born.speed.y = random_unit() * 200 - 150;
    born.kind = (Kind)random_below(3);
    born.life = 30 + random_below(200);
    return born;
}

static int update(Particle *p, Vec2 target, float dt) {
    switch (p->kind) {
    case SPARK: p->speed.y += 98 * dt; break;
    case SMOKE: p->speed = plus(times(p->speed, 0.98f), (Vec2){0.3f, -0.5f}); break;
    case SEEKER: {
        Vec2 toward = minus(target, p->place);
        p->speed = plus(p->speed, times(toward, 150 * dt / (1 + length(toward))));
        break;
    }
    }
    Vec2 next = plus(p->place, times(p->speed, dt));
    p->color = faded(p->color, 253);
    for (int i = 0; i < COUNT(walls); i++)
        if (contains(walls[i], next)) {
            p->speed = times(p->speed, -0.7f);
            return 1;
        }
    p->place = next;
    return 0;
}

static void workload(int size) {
    long bounces = 0;
    for (int frame = 0; frame < 200 * size; frame++) {
        Vec2 target = {frame % 640, frame % 480};
        for (Particle *p = particles; p < particles + COUNT(particles); p++) {
            if (--p->life < 0) *p = spawn();
            bounces += update(p, target, 1.0f / 60);
        }
    }
    printf("%ld bounces\n", bounces);
    print_digest("particles", digest(0, particles, sizeof particles));
}

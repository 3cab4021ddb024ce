/* Small structs by value and tiny helpers: a ray tracer of mirrored spheres. */
#include <math.h>

#include "../driver.h"

typedef struct { float x, y, z; } Vec;
typedef struct { Vec origin, direction; } Ray;
typedef struct { Vec center; float radius; Vec color; float shine; } Sphere;
typedef struct { float distance; int sphere; } Hit;

static Sphere spheres[12];

static Vec vec(float x, float y, float z) { return (Vec){x, y, z}; }
static Vec add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static Vec sub(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
static Vec scale(Vec a, float by) { return vec(a.x * by, a.y * by, a.z * by); }
static float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { return scale(a, 1 / sqrtf(dot(a, a))); }
static Vec mix(Vec a, Vec b, float t) { return add(scale(a, 1 - t), scale(b, t)); }
static Vec reflect(Vec a, Vec normal) { return sub(a, scale(normal, 2 * dot(a, normal))); }
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }

static Hit nearest(Ray ray) {
    Hit hit = {1e30f, -1};
    for (int i = 0; i < COUNT(spheres); i++) {
        Vec to_center = sub(spheres[i].center, ray.origin);
        float along = dot(to_center, ray.direction);
        float inside = spheres[i].radius * spheres[i].radius - dot(to_center, to_center) + along * along;
        if (inside < 0) continue;
        float distance = along - sqrtf(inside);
        if (distance > 0.01f && distance < hit.distance) hit = (Hit){distance, i};
    }
    return hit;
}

static Vec trace(Ray ray, int bounces) {
    Hit hit = nearest(ray);
    if (hit.sphere < 0) return mix(vec(1, 1, 1), vec(0.3f, 0.5f, 1), clamp(ray.direction.y, 0, 1));
    Sphere sphere = spheres[hit.sphere];
    Vec point = add(ray.origin, scale(ray.direction, hit.distance));
    Vec normal = unit(sub(point, sphere.center)), sun = unit(vec(1, 2, -1));
    float light = nearest((Ray){point, sun}).sphere < 0 ? clamp(dot(normal, sun), 0.1f, 1) : 0.1f;
    Vec color = scale(sphere.color, light);
    if (bounces == 0) return color;
    return mix(color, trace((Ray){point, reflect(ray.direction, normal)}, bounces - 1), sphere.shine);
}

static void workload(int size) {
    enum { SIDE = 200 };
    spheres[0] = (Sphere){{0, -101, 6}, 100, {0.8f, 0.8f, 0.7f}, 0.2f};
    for (int i = 1; i < COUNT(spheres); i++) {
        float tint = random_unit();
        spheres[i] = (Sphere){{i % 4 * 1.7f - 2.5f, i % 3 * 0.9f - 0.3f, 4 + i * 0.4f}, 0.7f,
                              {tint, 1 - tint, 0.5f}, 0.6f};
    }
    uint64_t sum = 0;
    for (int frame = 0; frame < size; frame++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                Vec toward = unit(vec(x - SIDE / 2, SIDE / 2 - y, SIDE * 0.8f));
                Vec color = trace((Ray){vec(frame * 0.01f, 0.3f, 0), toward}, 3);
                sum = sum * 31 + (int)(dot(color, vec(0.3f, 0.6f, 0.1f)) * 255);
            }
    print_digest("frames", sum);
}

/* An audio callback: oscillators, resonant filters, an FIR, a reverb and a limiter, by blocks. */
#include <math.h>

#include "../driver.h"

enum { RATE = 48000, BLOCK = 128, VOICES = 8, TAPS = 32 };

typedef struct { float b0, b1, b2, a1, a2, z1, z2; } Biquad;
typedef struct { float phase, step, level, pan; Biquad filter; } Voice;
typedef struct { float samples[2048], damped; int length, at; } Comb;
typedef struct { float history[TAPS + BLOCK], envelope; Comb combs[4]; } Channel;

static Voice voices[VOICES];
static Channel channels[2];
static float taps[TAPS];

static Biquad low_pass(float hertz, float q) {
    float k = tanf(3.14159265f * hertz / RATE), norm = 1 / (1 + k / q + k * k), b0 = k * k * norm;
    return (Biquad){b0, 2 * b0, b0, 2 * (k * k - 1) * norm, (1 - k / q + k * k) * norm};
}

static inline float filter(Biquad *f, float in) {
    float out = f->b0 * in + f->z1;
    f->z1 = f->b1 * in - f->a1 * out + f->z2;
    f->z2 = f->b2 * in - f->a2 * out;
    return out;
}

static inline float saw(Voice *voice) {
    voice->phase += voice->step;
    if (voice->phase >= 1) voice->phase -= 1;
    return 2 * voice->phase - 1;
}

static inline float echo(Comb *comb, float in) {
    float out = comb->samples[comb->at];
    comb->damped += 0.6f * (out - comb->damped);
    comb->samples[comb->at] = in + 0.8f * comb->damped;
    if (++comb->at == comb->length) comb->at = 0;
    return out;
}

static inline float soft_clip(float x) { return x / (1 + fabsf(x)); }

static void finish(Channel *channel, const float *dry, int16_t *out) {
    memmove(channel->history, channel->history + BLOCK, TAPS * sizeof(float));
    memcpy(channel->history + TAPS, dry, BLOCK * sizeof(float));
    for (int i = 0; i < BLOCK; i++) {
        float sample = 0, wet = 0;
        for (int t = 0; t < TAPS; t++) sample += taps[t] * channel->history[i + t];
        for (int c = 0; c < COUNT(channel->combs); c++) wet += echo(&channel->combs[c], sample);
        sample += 0.1f * wet;
        float level = fabsf(sample);
        channel->envelope += (level > channel->envelope ? 0.1f : 0.001f) * (level - channel->envelope);
        out[2 * i] = (int16_t)(32767 * soft_clip(sample / (0.5f + channel->envelope)));
    }
}

static void render(int16_t *out) {
    float left[BLOCK] = {0}, right[BLOCK] = {0};
    for (Voice *voice = voices; voice < voices + VOICES; voice++)
        for (int i = 0; i < BLOCK; i++) {
            float sample = filter(&voice->filter, saw(voice)) * voice->level;
            voice->level *= 0.99995f;
            left[i] += sample * (1 - voice->pan);
            right[i] += sample * voice->pan;
        }
    finish(&channels[0], left, out);
    finish(&channels[1], right, out + 1);
}

static void workload(int size) {
    for (int t = 0; t < TAPS; t++) taps[t] = (float)(t + 1) * (TAPS - t) / 6000;
    for (int c = 0; c < 8; c++) channels[c % 2].combs[c / 2].length = 1117 + 73 * c;
    uint64_t sum = 0;
    for (int block = 0; block < size * RATE / BLOCK; block++) {
        if (block % 16 == 0) {
            float hertz = 110 * powf(2, random_below(36) / 12.0f);
            voices[block / 16 % VOICES] = (Voice){0, hertz / RATE, 0.4f, random_unit(), low_pass(4 * hertz, 2)};
        }
        int16_t out[2 * BLOCK];
        render(out);
        sum = digest(sum, out, sizeof out);
    }
    print_digest("sound", sum);
}

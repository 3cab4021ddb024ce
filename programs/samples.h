/* Made-up inputs with the statistics of real ones. */
#pragma once
#include "driver.h"

/* Prose from a vocabulary in which a few words are common, with some numbers among them. */
static inline char *sample_text(int size) {
    enum { WORDS = 2000, LONGEST = 12 };
    static const char letters[] = "eeeetttaaaooiinnsshhrrdlcumwfgypbvk";
    static char words[WORDS][LONGEST];
    for (int i = 0; i < WORDS; i++) {
        int length = 2 + random_below(i < 50 ? 3 : LONGEST - 3);
        for (int j = 0; j < length; j++) words[i][j] = letters[random_below(sizeof letters - 1)];
        words[i][length] = 0;
    }
    char *text = malloc(size + 2 * LONGEST);
    for (int at = 0; at < size;) {
        if (random_below(40) == 0) {
            at += sprintf(text + at, "%d", random_below(100000));
        } else {
            const char *word = words[random_below(1 + random_below(1 + random_below(WORDS)))];
            while (*word) text[at++] = *word++;
        }
        text[at++] = random_below(12) ? ' ' : '\n';
    }
    text[size] = 0;
    return text;
}

/* Gradients, hard edges and a little noise. */
static inline unsigned char *sample_image(int width, int height, int channels) {
    unsigned char *pixels = malloc(width * height * channels), *out = pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int dx = x % 96 - 48, dy = y % 80 - 40;
            int in_disc = dx * dx + dy * dy < 900;
            for (int c = 0; c < channels; c++)
                *out++ = in_disc ? 60 * c + x / 96 * 9 : (x * (c + 1) + y * 2) / 5 + random_below(6);
        }
    return pixels;
}

/* stb_perlin, stb_image_resize and stb_dxt: a texture is made, shrunk and block-compressed. */
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include "../samples.h"

#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_perlin.h>

enum { SIDE = 256, SMALL = 160 };

static uint64_t compress_blocks(uint64_t sum, const unsigned char *pixels, int side) {
    for (int y = 0; y < side; y += 4)
        for (int x = 0; x < side; x += 4) {
            unsigned char block[4][16], packed[16];
            for (int row = 0; row < 4; row++) memcpy(block[row], pixels + 4 * ((y + row) * side + x), 16);
            stb_compress_dxt_block(packed, block[0], 1, STB_DXT_HIGHQUAL);
            sum = digest(sum, packed, sizeof packed);
        }
    return sum;
}

static void workload(int size) {
    static unsigned char small[SMALL * SMALL * 4];
    unsigned char *pixels = sample_image(SIDE, SIDE, 4);
    uint64_t sum = 0;
    for (int round = 0; round < size; round++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            float noise = stb_perlin_fbm_noise3(i % SIDE / 40.0f, i / SIDE / 40.0f, round * 0.3f, 2, 0.5f, 2);
            pixels[4 * i + round % 4] = (unsigned char)(128 + 80 * noise);
        }
        REQUIRE(stbir_resize_uint8_srgb(pixels, SIDE, SIDE, 0, small, SMALL, SMALL, 0, 4, 3, 0));
        sum = compress_blocks(compress_blocks(sum, pixels, SIDE), small, SMALL);
    }
    print_digest("blocks", sum);
}

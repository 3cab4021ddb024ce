/* LZ4: text goes through the fast and the thorough block compressor, and the frame format. */
#include "lz4.h"
#include "lz4frame.h"
#include "lz4hc.h"
#include "samples.h"

enum { LENGTH = 256 << 10, ROOM = 2 * LENGTH };

static char packed[ROOM], unpacked[LENGTH];

static uint64_t check_block(uint64_t sum, const char *text, int packed_length) {
    REQUIRE(LZ4_decompress_safe(packed, unpacked, packed_length, LENGTH) == LENGTH);
    REQUIRE(memcmp(unpacked, text, LENGTH) == 0);
    return sum * 31 + packed_length;
}

static uint64_t check_frame(uint64_t sum, const char *text) {
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    size_t packed_length = LZ4F_compressFrame(packed, ROOM, text, LENGTH, &preferences);
    REQUIRE(!LZ4F_isError(packed_length));
    LZ4F_dctx *reader;
    size_t length = LENGTH;
    REQUIRE(LZ4F_createDecompressionContext(&reader, LZ4F_VERSION) == 0);
    REQUIRE(LZ4F_decompress(reader, unpacked, &length, packed, &packed_length, NULL) == 0);
    REQUIRE(length == LENGTH && memcmp(unpacked, text, LENGTH) == 0);
    LZ4F_freeDecompressionContext(reader);
    return digest(sum, packed, packed_length);
}

static void workload(int size) {
    const char *text = sample_text(LENGTH + size);
    uint64_t fast = 0, thorough = 0, framed = 0;
    for (int round = 0; round < size; round++, text++) {
        for (int speed = 1; speed <= 6; speed++)
            fast = check_block(fast, text, LZ4_compress_fast(text, packed, LENGTH, ROOM, speed));
        thorough = check_block(thorough, text, LZ4_compress_HC(text, packed, LENGTH, ROOM, 6));
        framed = check_frame(framed, text);
    }
    print_digest("fast", fast);
    print_digest("thorough", thorough);
    print_digest("framed", framed);
}

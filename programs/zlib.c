/* zlib: text is deflated at three levels, inflated and checksummed. */
#include "samples.h"
#include "zlib.h"

static void workload(int size) {
    enum { LENGTH = 256 << 10 };
    Bytef *text = (Bytef *)sample_text(LENGTH + size);
    Bytef *packed = malloc(compressBound(LENGTH)), *unpacked = malloc(LENGTH);
    for (int level = 1; level <= 9; level += 4) {
        uLong total = 0, crc = 0, adler = 1;
        for (int round = 0; round < size; round++) {
            uLongf packed_length = compressBound(LENGTH);
            REQUIRE(compress2(packed, &packed_length, text + round, LENGTH, level) == Z_OK);
            for (int read = 0; read < 3; read++) {
                uLongf length = LENGTH;
                REQUIRE(uncompress(unpacked, &length, packed, packed_length) == Z_OK);
                REQUIRE(length == LENGTH && memcmp(unpacked, text + round, LENGTH) == 0);
                crc = crc32(crc, unpacked, LENGTH);
            }
            adler = adler32(adler, packed, packed_length);
            total += packed_length;
        }
        printf("level %d: %lu bytes, crc %08lx, adler %08lx\n", level, total, crc, adler);
    }
}

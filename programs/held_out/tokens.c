/* stb_sprintf, stb_c_lexer and stb_ds: C-like text is printed, tokenized and indexed. */
#define STB_C_LEXER_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#include <stb/stb_ds.h>
#include <stb/stb_sprintf.h>

#include "../driver.h"

static char *write_source(int lines) {
    char *source = NULL;
    for (int i = 0; i < lines; i++) {
        char line[200];
        int name = random_below(900), mask = random_below(1 << 20);
        double weight = random_unit() * 1000.0;
        int length = stbsp_snprintf(line, sizeof line,
                                    "if (item_%d >= %#x) total_%c += %.4f * scale(\"%-8s\", %lld); /* %g */\n",
                                    name, mask, 'a' + i % 26, weight, i % 3 ? "left" : "right",
                                    (long long)mask * name, weight / 7);
        memcpy(arraddnptr(source, length), line, length);
    }
    arrput(source, 0);
    return source;
}

static void workload(int size) {
    struct { char *key; int value; } *uses = NULL;
    uint64_t sum = 0;
    sh_new_arena(uses);
    for (int round = 0; round < size; round++) {
        char *source = write_source(5000), store[256];
        stb_lexer lexer;
        stb_c_lexer_init(&lexer, source, source + arrlen(source) - 1, store, sizeof store);
        while (stb_c_lexer_get_token(&lexer)) {
            REQUIRE(lexer.token != CLEX_parse_error);
            sum = sum * 33 + lexer.token + (lexer.token == CLEX_intlit ? lexer.int_number : 0);
            if (lexer.token == CLEX_id) {
                int seen = shget(uses, lexer.string);
                shput(uses, lexer.string, seen + 1);
            }
        }
        sum = digest(sum, source, arrlen(source));
        arrfree(source);
    }
    printf("%d names, item_7 used %d times\n", (int)shlen(uses), shget(uses, "item_7"));
    print_digest("tokens", sum);
}

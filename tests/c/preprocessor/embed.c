// gcc: gcc 12 has no #embed
#include "../check.h"

static const char word[] = {
#embed "support/word.txt" limit(3) suffix(, 0)
};

#if __has_embed("support/word.txt") != __STDC_EMBED_FOUND__
#error the file is there
#endif

int main(void) {
    CHECK(sizeof word == 4 && __builtin_strcmp(word, "hot") == 0);
    return 0;
}

/* Hash tables: words counted in an open one, and integers churned through a chained one. */
#include "../samples.h"

typedef struct { const char *start; int length; } Word;
typedef struct { Word word; uint32_t hash; int count; } Entry;
typedef struct { Entry *entries; uint32_t capacity, used; } Counts;

static uint32_t hash_word(Word word) {
    uint32_t hash = 2166136261u;
    for (int i = 0; i < word.length; i++) hash = (hash ^ (unsigned char)word.start[i]) * 16777619;
    return hash;
}

static int same_word(Word a, Word b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static Entry *find(Counts *counts, Word word, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        Entry *entry = &counts->entries[i & (counts->capacity - 1)];
        if (!entry->count || (entry->hash == hash && same_word(entry->word, word))) return entry;
    }
}

static void grow(Counts *counts) {
    Counts old = *counts;
    counts->capacity = old.capacity ? 2 * old.capacity : 16;
    counts->entries = calloc(counts->capacity, sizeof(Entry));
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].count) *find(counts, old.entries[i].word, old.entries[i].hash) = old.entries[i];
    free(old.entries);
}

static uint64_t count_words(const char *text) {
    Counts counts = {0};
    while (*text) {
        Word word = {text, 0};
        while (*text > ' ') text++, word.length++;
        if (*text) text++;
        if (4 * counts.used >= 3 * counts.capacity) grow(&counts);
        uint32_t hash = hash_word(word);
        Entry *entry = find(&counts, word, hash);
        if (entry->count++ == 0) entry->word = word, entry->hash = hash, counts.used++;
    }
    uint64_t sum = 0;
    for (uint32_t i = 0; i < counts.capacity; i++) sum = sum * 3 + counts.entries[i].count;
    free(counts.entries);
    return sum;
}

typedef struct Node { struct Node *next; uint64_t key, value; } Node;

static Node *buckets[4093], *spare;

static Node **link_to(uint64_t key) {
    Node **link = &buckets[(key * 0x9e3779b97f4a7c15u >> 20) % COUNT(buckets)];
    while (*link && (*link)->key != key) link = &(*link)->next;
    return link;
}

/* Adds a key that is missing and removes one that is there, giving its value. */
static uint64_t toggle(uint64_t key, uint64_t value) {
    Node **link = link_to(key), *node = *link;
    if (node) {
        *link = node->next;
        node->next = spare;
        spare = node;
        return node->value;
    }
    if ((node = spare)) spare = node->next;
    else node = malloc(sizeof *node);
    *node = (Node){NULL, key, value};
    *link = node;
    return 0;
}

static void workload(int size) {
    const char *text = sample_text(400000 + size);
    uint64_t words = 0, values = 0;
    for (int round = 0; round < size; round++) {
        words += count_words(text + round);
        for (int i = 0; i < 100000; i++) values += toggle(random_below(12000), i);
    }
    print_digest("words", words);
    print_digest("values", values);
}

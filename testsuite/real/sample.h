/* What the compression programs share: data to compress, and a way to show a result. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))

enum { SAMPLE_SIZE = 40000, PACKED_CAPACITY = 2 * SAMPLE_SIZE };

static unsigned char sample[SAMPLE_SIZE], packed[PACKED_CAPACITY], unpacked[SAMPLE_SIZE];

/* Words for the most part, with stretches of noise and runs of one byte. */
static void make_sample(void) {
    static const char *const words[] = {"the ",  "register ", "branch ", "delay ", "slot ",  "of ",
                                        "load ", "pipeline ", "a ",      "stall",  "cycle ", ".\n"};
    unsigned seed = 1;
    for (size_t at = 0; at < SAMPLE_SIZE;) {
        seed = seed * 1664525 + 1013904223;
        unsigned kind = seed >> 24, detail = seed >> 8 & 0xffff;
        const char *word = words[detail % 12];
        size_t length = kind < 2 ? detail % 300 : kind < 8 ? detail % 40 : strlen(word);
        for (size_t i = 0; i < length && at < SAMPLE_SIZE; i++)
            sample[at++] = kind < 2 ? detail : kind < 8 ? seed * (i * i + 1) >> 13 : word[i];
    }
}

static void show_packed(const char *label, size_t size) {
    unsigned hash = 2166136261;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ packed[i]) * 16777619;
    printf("%s: %zu bytes, hash %08x\n", label, size, hash);
}

static void require_round_trip(size_t size) {
    REQUIRE(size == SAMPLE_SIZE && memcmp(sample, unpacked, SAMPLE_SIZE) == 0);
    memset(unpacked, 0, SAMPLE_SIZE);
}

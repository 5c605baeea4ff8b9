/* Round trips through bzip2: in memory with both decoders, and through a stream. */
#include "bzlib.h"
#include "sample.h"

static void in_memory(void) {
    unsigned packed_size = PACKED_CAPACITY;
    REQUIRE(BZ2_bzBuffToBuffCompress((char *)packed, &packed_size, (char *)sample, SAMPLE_SIZE, 1,
                                     0, 0) == BZ_OK);
    show_packed("bzip2", packed_size);
    for (int small = 0; small < 2; small++) {
        unsigned size = SAMPLE_SIZE;
        REQUIRE(BZ2_bzBuffToBuffDecompress((char *)unpacked, &size, (char *)packed, packed_size,
                                           small, 0) == BZ_OK);
        require_round_trip(size);
    }
}

/* A block this short takes bzip2's other sorting algorithm. */
static void through_a_stream(int size) {
    BZFILE *file = BZ2_bzopen("sample.bz2", "w1");
    REQUIRE(file && BZ2_bzwrite(file, sample, size) == size);
    BZ2_bzclose(file);
    FILE *raw = fopen("sample.bz2", "rb");
    REQUIRE(raw);
    show_packed("short block", fread(packed, 1, PACKED_CAPACITY, raw));
    fclose(raw);
    file = BZ2_bzopen("sample.bz2", "r");
    REQUIRE(file && BZ2_bzread(file, unpacked, SAMPLE_SIZE) == size);
    BZ2_bzclose(file);
    REQUIRE(memcmp(sample, unpacked, size) == 0 && remove("sample.bz2") == 0);
}

int main(void) {
    make_sample();
    in_memory();
    through_a_stream(3000);
}

/* Round trips through zlib: in memory at three levels, and through a gzip file. */
#include "sample.h"
#include "zlib.h"

static void in_memory(const char *label, int level) {
    uLongf packed_size = PACKED_CAPACITY, size = SAMPLE_SIZE;
    REQUIRE(compress2(packed, &packed_size, sample, SAMPLE_SIZE, level) == Z_OK);
    show_packed(label, packed_size);
    REQUIRE(uncompress(unpacked, &size, packed, packed_size) == Z_OK);
    require_round_trip(size);
    packed[packed_size / 2] ^= 1;
    REQUIRE(uncompress(unpacked, &size, packed, packed_size) != Z_OK);
}

static void through_a_file(void) {
    char line[32];
    gzFile file = gzopen("sample.gz", "wb");
    REQUIRE(file && gzprintf(file, "%d bytes follow\n", SAMPLE_SIZE) > 0);
    REQUIRE(gzwrite(file, sample, SAMPLE_SIZE) == SAMPLE_SIZE && gzclose(file) == Z_OK);
    file = gzopen("sample.gz", "rb");
    REQUIRE(file && gzgets(file, line, sizeof line));
    fputs(line, stdout);
    require_round_trip(gzread(file, unpacked, SAMPLE_SIZE));
    REQUIRE(gzclose(file) == Z_OK && remove("sample.gz") == 0);
}

int main(void) {
    make_sample();
    printf("crc32 %08lx, adler32 %08lx\n", crc32(0, sample, SAMPLE_SIZE),
           adler32(1, sample, SAMPLE_SIZE));
    in_memory("stored", 0);
    in_memory("fast", 1);
    in_memory("best", 9);
    through_a_file();
}

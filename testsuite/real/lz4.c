/* Round trips through LZ4's fast, high-compression and frame formats. */
#include "lz4.h"
#include "lz4frame.h"
#include "lz4hc.h"
#include "sample.h"
#include "xxhash.h"

static void unpack_block(int size) {
    REQUIRE(size > 0 && size < SAMPLE_SIZE);
    require_round_trip(LZ4_decompress_safe((char *)packed, (char *)unpacked, size, SAMPLE_SIZE));
    REQUIRE(LZ4_decompress_safe((char *)packed, (char *)unpacked, size, SAMPLE_SIZE / 2) < 0);
}

static void frame(void) {
    LZ4F_preferences_t preferences = LZ4F_INIT_PREFERENCES;
    preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    size_t packed_size =
        LZ4F_compressFrame(packed, PACKED_CAPACITY, sample, SAMPLE_SIZE, &preferences);
    REQUIRE(!LZ4F_isError(packed_size));
    show_packed("frame", packed_size);

    LZ4F_dctx *context;
    size_t size = SAMPLE_SIZE;
    REQUIRE(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
    REQUIRE(LZ4F_decompress(context, unpacked, &size, packed, &packed_size, NULL) == 0);
    LZ4F_freeDecompressionContext(context);
    require_round_trip(size);
}

int main(void) {
    make_sample();
    printf("xxh32 %08x, xxh64 %016llx\n", XXH32(sample, SAMPLE_SIZE, 0),
           XXH64(sample + 1, SAMPLE_SIZE - 1, 0));
    int size = LZ4_compress_default((char *)sample, (char *)packed, SAMPLE_SIZE, PACKED_CAPACITY);
    show_packed("fast", size);
    unpack_block(size);
    /* This compressor hashes words in the machine's byte order, so its bytes may vary. */
    unpack_block(LZ4_compress_HC((char *)sample, (char *)packed, SAMPLE_SIZE, PACKED_CAPACITY, 9));
    frame();
}

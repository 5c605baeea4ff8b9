/* POSIX: the byte order, and conversions between it and the two fixed ones. */
#pragma once
#include <stdint.h>

#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define BYTE_ORDER __BYTE_ORDER

#if BYTE_ORDER == BIG_ENDIAN
#define __BIG(bits, x) ((uint##bits##_t)(x))
#define __LITTLE(bits, x) __builtin_bswap##bits(x)
#else
#define __BIG(bits, x) __builtin_bswap##bits(x)
#define __LITTLE(bits, x) ((uint##bits##_t)(x))
#endif

#define htobe16(x) __BIG(16, x)
#define be16toh(x) __BIG(16, x)
#define htobe32(x) __BIG(32, x)
#define be32toh(x) __BIG(32, x)
#define htobe64(x) __BIG(64, x)
#define be64toh(x) __BIG(64, x)
#define htole16(x) __LITTLE(16, x)
#define le16toh(x) __LITTLE(16, x)
#define htole32(x) __LITTLE(32, x)
#define le32toh(x) __LITTLE(32, x)
#define htole64(x) __LITTLE(64, x)
#define le64toh(x) __LITTLE(64, x)

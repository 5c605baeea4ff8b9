/* POSIX: the network's byte order. There are no sockets. */
#pragma once
#include <endian.h>

#define htons(x) htobe16(x)
#define ntohs(x) be16toh(x)
#define htonl(x) htobe32(x)
#define ntohl(x) be32toh(x)

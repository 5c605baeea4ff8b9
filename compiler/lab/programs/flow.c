// Shapes of control flow, for every compiler lab. Each section is a program of its own.

//// tiny/straight
int f(int a, int b) { int sum = a + b; return sum - (a ^ b); }

//// tiny/diamond
int f(int a, int b) { int x; if (a < b) x = a + 1; else x = b + 2; return x; }

//// tiny/loop
int f(int a, int b) { int sum = 0; for (int i = 0; i < (a & 7); i++) sum += b; return sum; }

//// trap/phi-edge
// Each operand of the phi is live on its own edge alone.
int f(int a, int b) { int x = a + 1, y = b + 2, z; if (a < b) z = x; else z = y; return z; }

//// trap/self-loop
int f(int a, int b) { a &= 7; again: b += a; if (a--) goto again; return b; }

//// trap/nested-joins
// A phi is itself a definition, so frontiers must be iterated.
int f(int a, int b) { int x = 1; if (a > 0) { if (b > 0) x = 2; b++; } return x + b; }

//// trap/two-latches
int f(int a, int b) {
    int i = 0;
    while (i++ < (a & 7)) { if (i & 1) continue; b += i; }
    return b;
}

//// trap/same-target
// Two edges join the same two blocks.
int f(int a, int b) { switch (a) { case 3: b += 5; case 0: case 1: b += 2; } return b; }

//// trap/irreducible
// A cycle with two ways in: neither of its blocks dominates the other.
int f(int a, int b) {
    int n = a & 7;
    if (b & 1) goto second;
first:
    b += a ^ 5;
second:
    b ^= n;
    if (n-- > 0) goto first;
    return b;
}

//// trap/swap
// The phis of a block act at once.
int f(int a, int b) { for (int n = a & 3; n; n--) { int t = a; a = b; b = t; } return a - 3 * b; }

//// trap/lost-copy
// A phi's result is used after its next value is made.
int f(int a, int b) { int old; a &= 3; do { old = a; a = a + 1; } while (a < 5); return old + b; }

//// trap/across-call
int g(int x) { return x * x + 1; }
int f(int a, int b) { int kept = a ^ b; return g(a) + g(b) + kept; }

//// trap/pressure
int f(int a, int b) {
    int c = a + b, d = a - b, e = a ^ b, g = a & b, h = a | b, i = c * d, j = e * h;
    for (int n = 0; n < 4; n++) c += d, d += e, e += g, g += h, h += i, i += j, j += c;
    return a + b + c + d + e + g + h + i + j;
}

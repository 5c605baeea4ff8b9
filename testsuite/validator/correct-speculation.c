// Values that are set only where they are used, which an optimiser is tempted to use sooner.
#include <stdlib.h>
struct maybe {
    int has;
    double real;
    long long wide;
    unsigned index;
    int *pointer;
};
union overlay {
    char letter;
    short number;
    long long wide;
};
struct packed {
    unsigned a : 1, b : 1, c : 10, d : 12, e : 8;
};
int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
volatile int zero, sink;

double scale(struct maybe *m, int count) {
    double real = m->real, sum = 0;
    long long wide = m->wide;
    for (int i = 0; i < count; i++)
        if (m->has)
            sum += real * 3 + wide / 7;
    return sum;
}
double choose(int has, double *real) {
    double value = *real;
    return has ? value + 1 : 0;
}
int look_up(struct maybe *m, int count) {
    unsigned index = m->index;
    int *pointer = m->pointer, sum = 0;
    for (int i = 0; i < count; i++) {
        if (sink > i && index > 3)
            sum += table[index & 7] + *pointer;
        sum += sink > i && index == 2 ? 100 / (index | 1) : 1;
    }
    return sum;
}
int both(int has, unsigned *index) {
    unsigned value = *index;
    if (has == 1 && value < 10)
        return sink;
    return has && (value == 11 || value == 17 || value == 23) ? table[value & 7] : 0;
}
void set(struct packed *p, int value) {
    p->a = 1, p->c = value, p->e = value;
    p->c += 5, p->e *= 3, p->a ^= 1;
}
int test(struct packed *p, struct packed *q) {
    switch (p->e) {
    case 1: case 2: case 3: case 5: case 8: return 7;
    }
    return p->a == q->a && p->c == q->c && p->e <= q->e && p->c > 4 && !p->a;
}
int narrow(union overlay value) { return value.letter == 'x' || value.letter > 'y'; }

int main(void) {
    struct maybe *m = malloc(sizeof *m);
    struct packed p, q;
    union overlay overlay;
    m->has = zero, overlay.letter = 'x' + zero;
    set(&p, zero), set(&q, zero);
    int wrong = scale(m, zero + 3) != 0 || choose(zero, &m->real) != 0;
    wrong |= look_up(m, zero + 3) != 3 || both(zero, &m->index);
    free(m);
    return wrong || test(&p, &q) != 1 || !narrow(overlay);
}

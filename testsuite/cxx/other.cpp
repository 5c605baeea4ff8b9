#include "shared.h"

static Noisy other("other");
Shape *make_square() { return new Square<3>; }
int other_ticket() { return ticket() + Registry<int>::entry; }

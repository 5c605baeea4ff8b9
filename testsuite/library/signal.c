// C11 7.14: handlers, ignored signals and bad numbers.
#include "check.h"
#include <errno.h>
#include <signal.h>

static volatile sig_atomic_t seen;

static void note(int number) { seen += number; }

int main(void) {
    CHECK(signal(SIGTERM, note) == SIG_DFL && raise(SIGTERM) == 0 && seen == SIGTERM);
    CHECK(signal(SIGTERM, SIG_IGN) == note && raise(SIGTERM) == 0 && seen == SIGTERM);
    CHECK(signal(-1, note) == SIG_ERR && errno == EINVAL && raise(1000) != 0);
}

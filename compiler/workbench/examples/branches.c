// This branch alternates, which defeats a counter.
// Run it, then try "gshare" in machine.toml.
volatile int odd;

int main(void) {
    for (int i = 0; i < 500; i++)
        if (i & 1)
            odd++;
}

/* Only the body shows that `bool` is the name of a parameter here, and not its type. */
// flags: -Wno-implicit-int
static int same(bool) { return bool; }

int main(void) { return same(256) != 256; }

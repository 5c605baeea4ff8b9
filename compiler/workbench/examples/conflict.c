// a[i] and b[i] share a set, and evict each other.
// Run it, then set `ways = 2` in machine.toml.
_Alignas(16) int a[64], b[64];

int main(void) {
    int sum = 0;
    for (int i = 0; i < 64; i++)
        sum += a[i] + b[i];
    return sum;
}

// Two paths meet in this loop. Find the phi, and
// see the graph, the dominators and the live sets.
// Widen, at the top right, gives them more room.
int steps(unsigned n) {
    int count = 0;
    while (n != 1) {
        if (n & 1)
            n = 3 * n + 1;
        else
            n /= 2;
        count++;
    }
    return count;
}

int main(void) { return steps(27) != 111; }

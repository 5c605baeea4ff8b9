#include <stdio.h>

enum colour { RED, GREEN = 5, BLUE = -2 };
typedef struct node { int value; struct node *next; } Node;
struct mixed {
    signed small : 5;
    unsigned wide : 20;
    enum colour colour;
    union { float ratio; unsigned bits; };
    char name[6];
    long long big;
};

static int total;
short grid[2][3] = {{1, 2, 3}, {4, 5, -6}};

int factorial(int n)
{
    if (n <= 1)
        return 1;
    return n * factorial(n - 1);
}

double scale(struct mixed by, double x)
{
    static int calls;
    calls++;
    return x * by.ratio;
}

int sum(int count)
{
    int squares[count];
    _Alignas(32) int result = 0;
    for (int i = 0; i < count; i++) {
        int count = i * i;
        squares[i] = count;
        result += count;
    }
    return result + squares[0];
}

void unused(void) { for (int i = 0; i < 3; i++) total++; }

int main(void)
{
    Node last = {2, NULL}, first = {1, &last};
    struct mixed mixed = {-3, 70000, BLUE, {1.5f}, "cpu0", -5000000000};
    int (*function)(int) = factorial;
    const char *text = "hi\n";
    total = function(4);
    printf("%d %s", total, text);
    total += sum(4);
    total += (int)scale(mixed, 2.0);
    printf("%d\n", total + first.value + grid[0][0]);
    return 3;
}

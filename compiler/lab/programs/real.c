// Whole programs. Their data come from the arguments.

//// real/sort
int numbers[24];
void sort(int *first, int *last) {
    if (first >= last) return;
    int *middle = first;
    for (int *each = first; each <= last; each++)
        if (*each <= *last) { int moved = *each; *each = *middle; *middle++ = moved; }
    sort(first, middle - 2);
    sort(middle, last);
}
int f(int a, int b) {
    for (int i = 0; i < 24; i++) numbers[i] = (a = a * 1103515245u + 12345) >> 16;
    sort(numbers, numbers + 23);
    int low = 0, high = 24;
    while (low < high) {
        int middle = (low + high) / 2;
        if (numbers[middle] < b) low = middle + 1; else high = middle;
    }
    return low;
}

//// real/matrices
unsigned left[25], right[25], product[25];
void multiply(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            unsigned sum = 0;
            for (int k = 0; k < n; k++) sum += left[i * n + k] * right[k * n + j];
            product[i * n + j] = sum;
        }
}
unsigned f(unsigned a, unsigned b) {
    for (int i = 0; i < 25; i++) left[i] = a * 4 + i, right[i] = b / 2 - i * i;
    multiply(5);
    unsigned crc = ~0u;
    for (int i = 0; i < 25; i++) {
        crc ^= product[i] % 256;
        for (int bit = 0; bit < 8; bit++) crc = crc / 2 ^ (crc % 2 ? 0xedb88320 : 0);
    }
    return ~crc;
}

//// real/calculator
// A stack machine that counts the steps of Collatz's sequence.
const char code[] = "[d2%(3*1+2*)2/d1-]";
int f(int a, int b) {
    unsigned stack[8] = {(a ^ b) % 8u + 2};
    int top = 0, steps = 0, start = 0;
    for (int at = 0; code[at]; at++) switch (code[at]) {
        case 'd': stack[top + 1] = stack[top]; top++; break;
        case '+': top--; stack[top] += stack[top + 1]; break;
        case '-': top--; stack[top] -= stack[top + 1]; break;
        case '*': top--; stack[top] *= stack[top + 1]; break;
        case '/': top--; stack[top] /= stack[top + 1]; break;
        case '%': top--; stack[top] %= stack[top + 1]; break;
        case '(': if (!stack[top--]) while (code[at] != ')') at++; break;
        case ')': break;
        case '[': start = at; break;
        case ']': steps++; if (stack[top--]) at = start; break;
        default: stack[++top] = code[at] - '0';
    }
    return steps;
}

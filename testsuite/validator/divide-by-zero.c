// A C++ name is shown as it was written.
// finds: fault divide-by-zero in maths::divide(int, int) < main
int _ZN5maths6divideEii(int a, int b) { return a / b; }
volatile int divisor = !FAULTY;
int main(void) { return _ZN5maths6divideEii(7, divisor) != 7; }

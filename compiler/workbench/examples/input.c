// Run it, and type your guesses under the output.
#include <stdio.h>

int main(void) {
    int secret = 37, guess;
    printf("Guess my number, from 1 to 100: ");
    while (scanf("%d", &guess) == 1) {
        if (guess == secret) {
            puts("Right!");
            return 0;
        }
        printf(guess < secret ? "More: " : "Less: ");
    }
    return 1;
}

/* What other compilers call for __builtin_powi(): exponentiation by squaring. */

double __powidf2(double base, int exponent) {
    double result = 1;
    for (int rest = exponent; rest; rest /= 2, base *= base)
        if (rest % 2)
            result *= base;
    return exponent < 0 ? 1 / result : result;
}

float __powisf2(float base, int exponent) { return __powidf2(base, exponent); }

// C11 7.6 and 7.11: the one locale and the one floating-point environment.
#include "check.h"
#include <fenv.h>
#include <limits.h>
#include <locale.h>

int main(void) {
    CHECK_TEXT(setlocale(LC_ALL, NULL), "C");
    CHECK(setlocale(LC_NUMERIC, "C") && setlocale(LC_ALL, "") && !setlocale(LC_ALL, "xx_YY"));
    CHECK_TEXT(localeconv()->decimal_point, ".");
    CHECK(!*localeconv()->int_curr_symbol && localeconv()->int_n_sign_posn == CHAR_MAX);

    fenv_t saved;
    CHECK(fegetround() == FE_TONEAREST && fesetround(FE_TONEAREST) == 0 && fesetround(12345) != 0);
    CHECK(feholdexcept(&saved) == 0 && fetestexcept(FE_ALL_EXCEPT) == 0 &&
          feupdateenv(&saved) == 0);
}

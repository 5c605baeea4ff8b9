/* The floating-point environment has no flags and one rounding direction. So a request for just
   that succeeds with nothing to do, and any other fails. */
#include <fenv.h>

int feclearexcept(int flags) { return flags != 0; }
int feraiseexcept(int flags) { return flags != 0; }
int fetestexcept(int flags) { return flags & FE_ALL_EXCEPT; }
int fegetexceptflag(fexcept_t *saved, int flags) { return *saved = 0, flags != 0; }
int fesetexceptflag(const fexcept_t *saved, int flags) { return (void)saved, flags != 0; }

int fegetround(void) { return FE_TONEAREST; }
int fesetround(int direction) { return direction != FE_TONEAREST; }

int fegetenv(fenv_t *saved) { return *saved = 0; }
int feholdexcept(fenv_t *saved) { return fegetenv(saved); }
int fesetenv(const fenv_t *saved) { return saved != FE_DFL_ENV && *saved != 0; }
int feupdateenv(const fenv_t *saved) { return fesetenv(saved); }

/* C11 7.22: general utilities. */
#pragma once
#include <internal/common.h>

typedef struct {
    int quot, rem;
} div_t;
typedef struct {
    long quot, rem;
} ldiv_t;
typedef struct {
    long long quot, rem;
} lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)4)

double atof(const char *);
int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double strtod(const char *, char **);
float strtof(const char *, char **);
long double strtold(const char *, char **);
long strtol(const char *, char **, int) __IN_C23(strtol);
long long strtoll(const char *, char **, int) __IN_C23(strtoll);
unsigned long strtoul(const char *, char **, int) __IN_C23(strtoul);
unsigned long long strtoull(const char *, char **, int) __IN_C23(strtoull);

int rand(void);
void srand(unsigned);

void *aligned_alloc(size_t, size_t);
void *calloc(size_t, size_t);
void free(void *);
void *malloc(size_t);
void *realloc(void *, size_t);

_Noreturn void abort(void);
int atexit(void (*)(void));
int at_quick_exit(void (*)(void));
_Noreturn void exit(int);
_Noreturn void _Exit(int);
_Noreturn void quick_exit(int);
char *getenv(const char *);
int system(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

int abs(int);
long labs(long);
long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t);
int mbtowc(wchar_t *, const char *, size_t);
int wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t);
size_t wcstombs(char *, const wchar_t *, size_t);

#ifdef __POSIX_OR_C23
__YIELDING void free_sized(void *, size_t);
__YIELDING void free_aligned_sized(void *, size_t, size_t);
__YIELDING int strfromd(char *, size_t, const char *, double);
__YIELDING int strfromf(char *, size_t, const char *, float);
__YIELDING int strfroml(char *, size_t, const char *, long double);
#endif

#ifdef __POSIX_VISIBLE
#include <alloca.h>
#include <sys/types.h>
long random(void);
void srandom(unsigned);
double drand48(void);
long lrand48(void);
void srand48(long);
int posix_memalign(void **, size_t, size_t);
__YIELDING int rand_r(unsigned *);
__YIELDING long mrand48(void);
__YIELDING double erand48(unsigned short[3]);
__YIELDING long nrand48(unsigned short[3]);
__YIELDING long jrand48(unsigned short[3]);
__YIELDING void *reallocarray(void *, size_t, size_t);
__YIELDING void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *),
                        void *);
__YIELDING int mkstemp(char *);
__YIELDING char *mkdtemp(char *);
__YIELDING char *realpath(const char *, char *);
#endif

// What two files both define, and the linker must keep once.
#include <cstdio>

struct Noisy {
    const char *name;
    Noisy(const char *name) : name(name) { std::printf("+%s ", name); }
    ~Noisy() { std::printf("-%s ", name); }
};

struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
};

template <int side> struct Square : Shape {
    int area() const override { return side * side; }
};

inline int ticket() {
    static Noisy once("ticket");
    static int count;
    return ++count;
}

template <class T> struct Registry { static int entry; };
inline int registered;
template <class T> int Registry<T>::entry = ++registered;

Shape *make_square();
int other_ticket();

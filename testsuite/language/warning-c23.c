[[nodiscard]] int result(void);
[[deprecated("use another")]] void old(void);
struct [[nodiscard]] outcome { int code; } attempt(void);
[[vendor::thing(any; tokens [at] {all})]] int foreign; // warning: unknown attribute 'vendor::thing'
struct [[packed]] loose { int x; }; // warning: unknown attribute 'packed'
[[maybe_unused]] static void spare(void) {}
[[deprecated]] typedef int length;
length measured; // warning: 'length' is deprecated
enum [[deprecated]] colour { red [[deprecated]] };
enum colour paint; // warning: 'colour' is deprecated
int shade = red; // warning: 'red' is deprecated
[[noreturn]] int variable; // warning: not a function

void body(void) {
    [[maybe_unused]] int excused;
    constexpr int unused = 1; // warning: unused variable
    result(); // warning: should not be ignored
    attempt(); // warning: should not be ignored
    (void)result();
    old(); // warning: deprecated
    [[fallthrough]]; // warning: belongs in a 'switch'
    [[maybe_unused]] label:
}

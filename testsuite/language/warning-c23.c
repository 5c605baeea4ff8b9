[[nodiscard]] int result(void);
[[deprecated("use another")]] void old(void);
struct [[nodiscard]] outcome { int code; } attempt(void);
[[vendor::thing(any; tokens [at] {all})]] int foreign; // warning: unknown attribute 'vendor::thing'
struct [[packed]] loose { int x; }; // warning: unknown attribute 'packed'
[[maybe_unused]] static void spare(void) {}

void body(void) {
    [[maybe_unused]] int excused;
    constexpr int unused = 1; // warning: unused variable
    result(); // warning: should not be ignored
    attempt(); // warning: should not be ignored
    (void)result();
    old(); // warning: deprecated
    [[maybe_unused]] label:
}

//! Chosen addresses, maps, raw images, and cores without a multiplier or a divider.

use crate::support::{Folder, STRICTEST};

/// Uses every region, a constructor, a jump table and the heap, and exits with 42.
const EVERY_REGION: &str = r#"
#include <stdlib.h>
int first = 5, zeros[300];
const int table[] = {1, 2, 3, 4};
static volatile int index_ = 3;
static void prepare(void) { zeros[299] += 20; }
__attribute__((section(".init_array"), used)) static void (*constructor)(void) = prepare;
int unused(void) { return 1; }
int main(void) {
    volatile char *block = malloc(40000);
    for (int i = 0; i < 40000; i += 500) block[i] = 13;
    switch (index_) {
    case 0: first += zeros[1]; break; case 1: first ^= 9; break; case 2: first = -first; break;
    case 3: first += table[index_]; break; case 4: first <<= 2; break; case 5: first--; break;
    }
    int result = first + zeros[299] + zeros[index_] + block[39500];
    free((void *)block);
    return result;
}"#;

const BARE: &str = ".globl _start\n_start: la $3, value\nld $2, 0($3)\nret $lr\nnop\n\
                    .data\nvalue: .word 7\n.bss\n.globl room\nroom: .space 6\n";

fn address(folder: &Folder, file: &str, symbol: &str) -> u32 {
    cpu0_sim::load(&folder.read(file)).unwrap().symbols.named(symbol).unwrap().address
}

#[test]
fn a_program_runs_wherever_it_is_placed() {
    let folder = Folder::with(&[("a.c", EVERY_REGION)]);
    for placement in [
        "-Ttext=0",
        "-Ttext=0x1000 -Tdata=0x6000",
        "-Ttext=0x7f00",
        "-Tdata=0x7ffc",
        "-Ttext=0x8000 -Tdata=0x100",
        "-Tdata=0x20000 -Tbss=0x4000 -Trodata-segment=0x10004",
        "-fPIC -Ttext=0x400000 -Tdata=0x10000",
    ] {
        for level in ["-O0", "-O2"] {
            folder.build_and_run(&format!("a.c {level} {placement}")).exits(42).says_nothing();
        }
        folder.cc(&format!("a.c -O2 {placement} --emit=hex -o a.hex")).succeeds().says_nothing();
        folder.sim("a.hex").exits(42);
    }
}

#[test]
fn the_vectors_stay_unless_they_are_moved() {
    let folder = Folder::with(&[("a.c", EVERY_REGION)]);
    folder.cc("a.c -Ttext=1000 -Tdata=6000").succeeds();
    let places = ["_start", "prepare", "first"].map(|name| address(&folder, "a.out", name));
    assert_eq!(places, [0, 0x1000, 0x6000]);
    folder.build_and_run("a.c -Ttext-segment=0x900000").exits(42);
    assert_eq!(address(&folder, "program.elf", "_start"), 0x90_0000);
    folder.cc("a.c -Ttext-segment=0x900000 --emit=hex").succeeds().says("starts at 0x900000");
}

#[test]
fn distant_data_takes_memory_but_no_room_in_files() {
    let folder = Folder::with(&[("a.c", EVERY_REGION)]);
    let like_mars = "a.c -O2 -Ttext=400000 -Tdata=10010000";
    folder.cc(like_mars).succeeds();
    assert!(folder.read("a.out").len() < 20_000);
    assert!(folder.sim("a.out").errors.contains("see --memory"));
    folder.sim("a.out --memory=300M").exits(42);
    folder.cc(&format!("{like_mars} --emit=hex")).exits(1).says("--defsym=__stack");
    let with_stack = format!("{like_mars} -Wl,--defsym=__stack=257M");
    folder.cc(&format!("{with_stack} --emit=bin")).exits(1).says("more than 256 MiB");
    folder.cc(&format!("{with_stack} --emit=hex -o a.hex")).succeeds();
    assert!(folder.read("a.hex").len() < 100_000);
    folder.sim("a.hex --memory=257M").exits(42);
}

#[test]
fn every_spelling_means_the_same() {
    let folder = Folder::with(&[("a.s", BARE)]);
    for spelling in [
        "-Wl,-Ttext=0x1a0,-Tdata=0X2000,-Map=m",
        "-Wl,-Ttext,1A0 -Wl,-Tdata -Wl,2000 -Wl,-Map,m",
        "-Wl,--Ttext=1a0,--Tdata,2000,--Map=m",
        "-Xlinker -Ttext -Xlinker 1a0 -Xlinker -Tdata=2000 --for-linker=--Map --for-linker m",
        "-Ttext=500 -Ttext 1a0 -Tdata=0x2000 -Wl,-M,-Map=m",
        "-Wl,--section-start=.text=1a0,--section-start,.data=0x2000,-Map=m",
    ] {
        folder.write("m", "");
        folder.build_and_run(&format!("-nostdlib {spelling} a.s")).exits(7);
        let places = ["_start", "value"].map(|name| address(&folder, "program.elf", name));
        assert_eq!(places, [0x1a0, 0x2000], "{spelling}");
        assert!(folder.text("m").contains("0x00002000          4  .data\n"), "{spelling}");
    }
}

#[test]
fn the_map_goes_where_it_is_told() {
    let folder = Folder::with(&[("a.c", EVERY_REGION), ("maps/keep", "")]);
    let map = folder.cc("a.c -Wl,--print-map").succeeds().output;
    let (kept, dropped) = map.split_once("Left out").unwrap();
    assert!(kept.contains(&format!(
        "{:#010x}          4      first\n",
        address(&folder, "a.out", "first")
    )));
    assert!(dropped.contains(".text.unused of a.c") && !kept.contains("unused"));
    for (name, file) in [("maps", "maps/b.elf.map"), ("%", "b.elf.map"), ("%.txt", "b.elf.txt")] {
        folder.cc(&format!("a.c -o b.elf -Wl,-Map={name}")).succeeds();
        assert_eq!(folder.text(file), map);
    }
    folder.cc("a.c --run -Wl,-Map=run.map").exits(42);
    assert_eq!(folder.text("run.map"), map);
    folder.cc("a.c -Wl,-Map=a.c").exits(1).says("would be overwritten");
    folder.cc("a.c -Wl,-Map=a.out").exits(1).says("two outputs");
}

#[test]
fn a_binary_is_the_memory_from_its_first_word() {
    let folder = Folder::with(&[("a.s", BARE)]);
    let command = "-nostdlib a.s -EL --emit=bin -o a.bin";
    folder.cc(&format!("{command} -Ttext=1000 -Tdata=1020")).succeeds().says_nothing();
    let bytes = folder.read("a.bin");
    assert_eq!(bytes[..8], [0, 0, 0x30, 0x0f, 0x20, 0x10, 0x33, 0x0d]);
    assert_eq!(bytes[20..], [[0; 12], [7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]].concat());
    folder
        .cc(&format!("{command} -Ttext=1000 -Tdata=800"))
        .succeeds()
        .says("entry point is 0x1000");
}

#[test]
fn impossible_placements_are_refused() {
    let folder = Folder::with(&[("a.c", EVERY_REGION)]);
    for (flags, status, complaint) in [
        ("-Ttext", 2, "needs a value"),
        ("-Wl,-Map=", 2, "needs a value"),
        ("-Ttext=4k", 2, "hexadecimal"),
        ("-Ttext=+40", 2, "hexadecimal"),
        ("-Ttext=0x1002", 2, "no multiple of 4"),
        ("-Tdata=0", 2, "null pointer"),
        ("-Ttext=80000000", 2, "below 0x80000000"),
        ("-Tbss=123456789abcdef0123", 2, "below 0x80000000"),
        ("-T link.ld", 2, "no scripts"),
        ("-Wl,-map=m", 2, "did you mean '-Map'"),
        ("-Wl,--section-start=.mine=100", 2, "can be placed"),
        ("-Wl,--defsym=x=1", 2, "only __stack"),
        ("-c -Wl,-Map=m", 2, "-Map needs"),
        ("--emit=hex -Wl,-M", 2, "share standard output"),
        ("-Ttext=8", 1, "overlaps section .vectors (0x0 to"),
        ("-Ttext=1000 -Tdata=1100", 1, "overlaps section .text (0x1000 to"),
        ("-Ttext=900000", 1, "too far for a jump"),
        ("-Tbss=7fffff00", 1, "too large"),
        ("--emit=bin -Wl,--defsym=__stack=1K", 1, "no room"),
    ] {
        folder.cc(&format!("a.c {flags}")).exits(status).says(complaint);
        assert!(!folder.path("a.out").exists());
    }
}

/// Prints a hash of every kind of product and quotient, over edge values and random ones.
const ARITHMETIC: &str = r#"
#include <stdio.h>
typedef unsigned long long u64;
static u64 hash, seed = 88172645463325252;
static void mix(u64 x) { hash = (hash << 7 | hash >> 57) + x; }
static const volatile u64 edges[] = {0, 1, 3, -1, -7, 0x7fffffff, 0x80000000, 0xffffffff, 1ull << 63};
static u64 pick(int i) {
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return i < 9 ? edges[i] : seed >> (seed & 63);
}
#define ALL(T) { T a = x, b = y; mix(a * b); mix(a * 10); mix(a * -1234567891); mix(a / 7); \
    mix(a % 1000003); mix(a % 16); if (b && b != (T)-1) mix(a / b), mix(a % b); }
struct odd { char bytes[23]; } grid[12][12];
int main(void) {
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++) {
            u64 x = pick(i), y = pick(j);
            ALL(signed char) ALL(unsigned short) ALL(int) ALL(unsigned) ALL(long long) ALL(u64)
            mix((long long)(int)x * (int)y);
            mix(&grid[i][j] - &grid[j][i]);
            int rows[i + 1][j + 1];
            mix(sizeof rows + (rows[i] - rows[0]));
            union { double real; u64 bits; } it = {(double)x * (float)(j * 0.3f) / (y + 0.5)};
            mix(it.bits);
        }
    printf("%llu %d\n", hash, (int)hash);
}"#;

#[test]
fn a_core_without_a_unit_gets_the_same_results_without_its_instructions() {
    let folder = Folder::with(&[("a.c", ARITHMETIC)]);
    let uses = |names: &[&str]| {
        let listing = folder.sim("program.elf --disassemble").succeeds().output;
        listing.split_whitespace().any(|word| names.contains(&word))
    };
    let expected = folder.build_and_run("a.c -O1").succeeds().output;
    for (flags, levels) in [
        ("-mno-mul -mno-div", &["-O0", "-O1", "-O2", "-O3 -fPIC", "-Os"][..]),
        ("-mno-mul -EL", &["-O0", "-O2"]),
        ("-mno-mul -mno-div -mmul -mcpu=cpu032I", &["-O2", "-Os"]),
    ] {
        let multiplies = flags.contains("-mmul");
        let divides = !flags.contains("-mno-div");
        for level in levels {
            folder.build_and_run(&format!("a.c {flags} {level} --verify-each")).prints(&expected);
            assert_eq!(uses(&["mul", "mult", "multu"]), multiplies, "{flags} {level}");
            assert_eq!(uses(&["div", "divu"]), divides, "{flags} {level}");
            assert_eq!(uses(&["mfhi", "mflo"]), multiplies || divides, "{flags} {level}");
        }
    }
}

#[test]
fn a_handler_saves_no_register_that_the_core_lacks() {
    let source = "void work(void); __attribute__((interrupt)) void handler(void) { work(); }";
    Folder::with(&[("a.c", source)]).cc("-c a.c -mno-mul -mno-div").succeeds();
}

#[test]
fn narrow_operations_of_the_ir_are_softened_too() {
    let source = "define i32 @f(i32 %x, i32 %y) {\n%a = trunc i32 %x to i8\n%b = trunc i32 %y to i8\n\
                  %p = mul i8 %a, %b\n%q = sdiv i8 %p, %b\n%r = urem i8 %q, %b\n\
                  %w = zext i8 %r to i32\nret i32 %w\n}\n";
    let folder = Folder::with(&[("f.ll", source)]);
    // 20 * 7 is -116 as a byte, over 7 that is -16, and 240 leaves 2.
    folder.cc("f.ll -mno-mul -mno-div --verify-each --call=f,276,7").prints("2\n");
}

#[test]
fn the_helpers_need_no_library_and_stop_at_a_zero_divisor() {
    let start = ".globl _start\n_start: jmp f\n";
    let source = "volatile int a = 6, b = 7, c = 2; int f(void) { return a * b / c; }";
    let main = "volatile int zero; int main(void) { return 5 / zero; }";
    let folder = Folder::with(&[("start.s", start), ("f.c", source), ("main.c", main)]);
    folder.cc("-nostdlib -mno-mul -mno-div start.s f.c --run").exits(21);
    for options in ["--engine=interpreter", "--check=none", "--check=all"] {
        let outcome = folder.cc(&format!("-g -mno-div main.c --run -Wsim,{options}"));
        outcome.exits(125).says("[divide-by-zero]").says("(main.c:1)");
    }
    folder.cc("-mno-div main.c --emit=hex -o cpu0.hex").succeeds();
    folder.sim("cpu0.hex").exits(136);
    folder.cc("-mno-mul -mno-div -O2 f.c --interpret --call=f").prints("21\n");
}

#[test]
fn a_product_computed_early_from_an_unset_variable_is_no_fault() {
    let source = "volatile int n = 3, never; int main(void) { int unset; int early = unset * n; \
                  return never ? early : 0; }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.cc("a.c -mno-mul").succeeds();
    folder.sim(&format!("a.out {STRICTEST}")).succeeds().says_nothing();
}

#[test]
fn assembly_and_objects_that_need_a_missing_unit_are_refused() {
    let folder = Folder::with(&[
        ("mul.s", ".globl main\nmain: nop\n  mul $2, $4, $4\nret $lr\nnop\n"),
        ("mixed.s", ".globl main\nmain: divu $4, $4\nmflo $2\nret $lr\nnop\n.word 1\n"),
        ("text.s", ".globl main\nmain: ret $lr\nli $2, 0\n.asciz \"A\"\n.align 2\n"),
        ("asm.c", "int main(void) { __asm__(\"mfhi $2\"); }"),
        ("spare.c", "int spare(int a) { return a * a; } int main(void) { return 0; }"),
    ]);
    folder.cc("-c mul.s mixed.s text.s spare.c").succeeds();
    folder.cc("-mno-mul mul.s").exits(1).says("mul.s:3:3").says("`mul` needs a multiplier");
    folder.cc("-mno-mul mul.o").exits(1).says("mul.o: in `main`+0x4: `mul` needs a multiplier");
    folder.cc("-mno-div mixed.o").exits(1).says("`divu` needs a divider");
    folder.cc("-mno-mul -mno-div asm.c").exits(1).says("`mfhi` needs HI and LO");
    for harmless in ["-mno-div mul.o", "-mno-mul mixed.o", "-mno-mul text.o", "-mno-mul spare.o"] {
        folder.cc(harmless).succeeds();
    }
}

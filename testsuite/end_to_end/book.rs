//! The commands of the Cpu0 book, C++ and bitcode, and `--print` on a `.ll` file.

use cpu0_driver::{Compiler, Input, Options};
use serde_json::{Value, json};

use crate::support::{CPU0CC, Folder, STRICTEST, files_in, repository, run};

const BIG_ENDIAN: &str = "target datalayout = \"E-p:32:32-i64:64\"\ntarget triple = \"mips-linux\"\n\
    @x = global i32 7\ndefine i32 @first() {\n%b = load i8, ptr @x\n%r = zext i8 %b to i32\nret i32 %r\n}\n\
    define i32 @main() {\n%r = call i32 @first()\nret i32 %r\n}\n";

#[test]
fn it_stands_in_for_llc() {
    let folder = Folder::with(&[("in/a.ll", BIG_ENDIAN)]);
    folder
        .cc("-march=cpu0 -has-lld=true -cpu0-use-small-section=false in/a.ll")
        .prints("")
        .says_nothing();
    let piped = run(&mut folder.command(CPU0CC, "-march cpu0 -debug"), BIG_ENDIAN.as_bytes());
    piped.prints(&folder.text("in/a.s")).shows("jsub\tfirst").says("after legalise");
    folder.cc("-march=cpu0 -enable-cpu0-tail-calls in/a.ll -o -").shows("jmp\tfirst");
    for (order, first_byte) in
        [("-march=cpu0", 0), ("-march=cpu0el", 7), ("-mtriple=cpu0el-elf", 7)]
    {
        let outcome = folder.cc(&format!("{order} -filetype=obj in/a.ll")).succeeds();
        assert_eq!(outcome.errors.contains("is not little-endian"), first_byte == 7);
        folder.cc("in/a.o --run").exits(first_byte);
    }
    folder.cc("-target mipsel-linux-gnu -c in/a.ll").exits(1).says("big-endian");
    folder.cc("-march=cpu0").exits(2).says("no input files");
}

#[test]
fn it_stands_in_for_clang() {
    let folder =
        Folder::with(&[("a.c", "int one(void) { return 1; }"), ("b.c", ""), ("b.ll", "; Mine.")]);
    folder
        .cc("--target=mipsel-linux-gnu -march=cpu032I -mllvm -has-lld -S -emit-llvm a.c")
        .prints("");
    assert!(folder.text("a.ll").contains("mipsel"));
    folder.cc("a.ll --call=one").prints("1\n");
    folder.cc("-S -emit-llvm b.c").exits(1).says("say -o b.ll");
    for (flags, message) in [
        ("-emit-llvm", "needs -S"),
        ("-march=mips", "cpu0el"),
        ("-target x86_64-linux", "must start with cpu0"),
        ("-target", "needs a value"),
        ("-filetype=exe", "asm, obj"),
        ("-cpu0-enable-overflow=true", "__builtin_add_overflow"),
        ("-cpu0-use-small-section", "$gp"),
        ("-has-lld=maybe", "true and false"),
        ("-view-isel-dags", "--emit=mir"),
    ] {
        folder.cc(&format!("a.c {flags}")).exits(2).says(message);
    }
}

#[test]
fn an_input_that_makes_nothing_is_an_error() {
    let folder =
        Folder::with(&[("a.c", "int x;"), ("a.txt", "int y;"), ("b.s", "nop"), ("a.cpp", "")]);
    folder.cc("-c a.c").succeeds();
    for arguments in
        ["-S a.txt", "-c a.c a.txt", "-fsyntax-only a.txt", "-c a.o", "-S b.s", "-c -emit-llvm b.s"]
    {
        folder.cc(arguments).exits(1).says("error");
    }
    folder.cc("-c b.s a.o").succeeds().says("a.o is not used");
    folder.cc("-c a.cpp -std=c11").exits(2).says("not supported for C++");
}

#[test]
fn a_missing_tool_is_named_with_its_package() {
    let folder = Folder::with(&[("a.cc", ""), ("a.c", "")]);
    let bitcode = b"BC\xc0\xde";
    folder.write("a.o", bitcode);
    for (arguments, tool) in [
        ("-c a.cc", "clang++"),
        ("-x c++ a.c", "clang++"),
        ("-S a.o", "llvm-dis"),
        ("-S -", "llvm-dis"),
        ("-c -emit-llvm a.c", "llvm-as"),
    ] {
        let mut command = folder.command(CPU0CC, arguments);
        for variable in ["PATH", "CPU0_CLANG", "CPU0_LLVM_DIS", "CPU0_LLVM_AS"] {
            command.env(variable, "");
        }
        run(&mut command, bitcode).exits(1).says(tool).says("install the package");
    }
    for (input, tool) in
        [(Input::new("a.cpp", ""), "clang++"), (Input::new("a.o", bitcode), "llvm-dis")]
    {
        let error = Compiler::new(Options::default()).link(&[input]).err().unwrap();
        assert!(error.to_string().contains(tool), "{error}");
    }
}

#[test]
fn code_that_could_throw_runs_until_it_does() {
    let folder = Folder::new();
    folder.copy(&repository("testsuite/llvm/throws.ll"));
    for level in ["-O0", "-O2"] {
        folder.build_and_run(&format!("throws.ll {level}")).exits(1).says_nothing();
    }
    for how in ["--run", "--interpret"] {
        folder
            .cc(&format!("throws.ll {how} -- throw"))
            .exits(125)
            .says("of type `char const*` is thrown");
    }
}

#[test]
fn an_analysis_of_a_ll_file_is_in_its_own_words() {
    let folder = Folder::new();
    folder.copy(&repository("testsuite/llvm/lab.ll"));
    let print = |topic: &str| -> Value {
        let output = folder.cc(&format!("lab.ll --print={topic} --format=json")).succeeds().output;
        serde_json::from_str::<Value>(&output).unwrap()["functions"][0].take()
    };
    let each = |list: &Value, key: &str| {
        Value::from_iter(list.as_array().unwrap().iter().map(|it| it[key].clone()))
    };

    assert_eq!(print("function-info")["instructions"], 20);
    let blocks = &print("cfg")["blocks"];
    assert_eq!(each(blocks, "name"), json!(["1", "exit", "loop", "body", "cleanup"]));
    assert_eq!(blocks[2]["instructions"][4], "%sum = add nsw i32 %0, 1");
    assert_eq!(blocks[2]["instructions"][5], "switch i32 %i, label %body [ i32 9, label %exit ]");
    assert_eq!(
        print("liveness")["blocks"][3]["out"],
        json!(["%0", "%\"a b\"", "%pair", "%x", "%both", "%next"])
    );
    // `%pair` is a type too, and as such is no use of the value.
    assert_eq!(each(&print("def-use")["values"][2]["users"], "block"), json!(["loop", "loop"]));
    assert_eq!(each(&print("phi-placement")["variables"], "name"), json!(["%x", "%both"]));
    // The call kills the load of `@g`, and `%3` computes what `%sum` does.
    assert_eq!(
        print("available-expressions")["blocks"][3]["out"],
        json!(["%first", "%cell", "%sum", "%next"])
    );
    let reaching = print("reaching-definitions");
    assert_eq!(each(&reaching["domain"], "name"), json!(["d1", "d2", "d3", "d4"]));
    assert_eq!(reaching["blocks"][3]["out"], json!(["d3", "d4"]));
    let verdicts = each(&print("licm")["loops"][0]["instructions"], "verdict");
    assert_eq!(
        verdicts.as_array().unwrap()[..5],
        ["control-flow", "hoisted", "varies", "clobbered", "hoisted"]
    );
}

#[test]
#[ignore = "needs clang++-14, clang++-22, llvm-dis-22, mips-linux-gnu-g++ and qemu-mips"]
fn cxx_runs_as_it_does_on_mips() {
    let folder = Folder::new();
    files_in(&repository("testsuite/cxx"), "").iter().for_each(|path| _ = folder.copy(path));
    run(&mut folder.command("mips-linux-gnu-g++", "-std=c++17 main.cpp other.cpp -o mips"), b"")
        .succeeds();
    let expected =
        run(&mut folder.command("qemu-mips", "-L /usr/mips-linux-gnu mips"), b"").succeeds().output;
    assert!(expected.ends_with("-first "), "{expected}");
    let cc = |version: u32, arguments: &str| {
        let mut command = folder.command(CPU0CC, &format!("-std=c++17 {arguments}"));
        run(command.env("CPU0_CLANG", format!("clang++-{version}")), b"").succeeds()
    };
    cc(14, "main.cpp other.cpp --interpret").prints(&expected);
    for (version, flags) in [(14, "-O2 -EL -fsized-deallocation"), (22, "-O0 -fPIC")] {
        cc(version, &format!("{flags} -c -emit-llvm main.cpp"));
        cc(version, &format!("{flags} -c -MMD other.cpp"));
        cc(version, &format!("{flags} main.bc other.o -lstdc++"));
        folder.sim(&format!("a.out {STRICTEST}")).prints(&expected);
    }
    assert_eq!(folder.text("other.d"), "other.o: other.cpp shared.h\n");
}

#[test]
#[ignore = "needs clang++, llvm-as and llvm-dis"]
fn llvms_programs_get_our_headers_and_give_their_messages() {
    let own = files_in(&repository("runtime/cxx"), "").into_iter();
    let headers = own.chain(files_in(&repository("runtime/include"), ".h"));
    let names = headers.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned());
    let of_c_alone =
        ["complex.h", "stdatomic.h", "stdbit.h", "stdckdint.h", "tgmath.h", "threads.h"];
    let names = names.filter(|name| !of_c_alone.contains(&name.as_str()));
    let folder = Folder::with(&[
        ("all.cpp", &String::from_iter(names.map(|name| format!("#include <{name}>\n")))),
        ("a.cpp", "#include <NAME>\nint missing();\nint main() { int unused; return missing(); }"),
        ("NAME", ""),
        ("one.c", "int one(void) { return 1; }"),
    ]);
    folder.cc("-fsyntax-only -Wall -Wsystem-headers -Werror -std=c++17 all.cpp").succeeds();
    folder.cc("a.cpp").exits(1).says("'NAME' file not found");
    folder
        .cc("a.cpp -I. -Wall")
        .exits(1)
        .says("unused variable")
        .says("a.cpp:3:33: error: undefined symbol");
    folder.cc("-c -emit-llvm one.c").succeeds();
    run(&mut folder.command(CPU0CC, "- --call=one"), &folder.read("one.bc")).prints("1\n");
    folder.write("cut.bc", &folder.read("one.bc")[..100]);
    folder.cc("-S cut.bc").exits(1).says("cut.bc: llvm-dis");
}

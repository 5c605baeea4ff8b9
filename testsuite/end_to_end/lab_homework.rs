//! A teacher's own lab: its file, its verdicts, and what a submission can read.

use std::fs;

use crate::support::{Folder, files_in, repository};

/// From the handout alone, and not the teacher's way.
const RIGHT: &str = ".globl gcd\ngcd: move $v0, $a0\nloop: beq $a1, $zero, done\nnop\n\
                     divu $v0, $a1\nmove $v0, $a1\nmfhi $a1\njmp loop\ndone: ret $lr\nnop\n";
const SUBTRACTS: &str = ".set reorder\n.globl gcd\ngcd: move $v0, $a0\n1: beqz $a1, 3f\n\
                         bgt $v0, $a1, 2f\nsubu $a1, $a1, $v0\nb 1b\n2: subu $v0, $v0, $a1\nb 1b\n3: ret\n";

/// The example lies in `lab`.
fn course() -> Folder {
    let folder = Folder::new();
    for file in files_in(&repository("docs/examples/gcd"), "") {
        let name = file.file_name().unwrap().to_str().unwrap();
        folder.write(&format!("lab/{name}"), fs::read(&file).unwrap());
    }
    folder
}

#[test]
fn right_homework_passes_and_classic_mistakes_are_named() {
    let folder = course();
    folder.lab("start lab/lab.toml work").succeeds();
    assert!(!folder.path("work/solution.s").exists());
    let check = |case: &str| folder.lab(&format!("check lab/lab.toml --seed=1 {case} -- work"));
    check("--case=small").exits(1).shows("expected: \"6\\n\"\ngot:      \"0\\n\"");
    folder.write("work/gcd.s", RIGHT);
    check("").succeeds().shows("10 of 10").shows("; budget 20000; solution ");
    check("--case=smal").exits(2).says("did you mean 'small'");
    for (source, case, complaint) in [
        (RIGHT.replace("gcd: ", "gcd: li $s0, 1\n"), "small", "callee-saved"),
        (RIGHT.replace("gcd: ", "gcd: addiu $sp, $sp, -8\n"), "small", "stack-pointer"),
        (RIGHT.replace("move $v0, $a0", "addu $v0, $a0, $t1"), "small", "gcd.s:"),
        (RIGHT.replace("done\nnop\n", "done\n"), "zero", "divide-by-zero"),
        (RIGHT.replace(".globl gcd", ""), "small", "no input exports a function 'gcd'"),
        (RIGHT.replace("mfhi", "mfhigh"), "small", "gcd.s:7:1"),
        (SUBTRACTS.into(), "lopsided", "the results are right, but take"),
    ] {
        folder.write("work/gcd.s", source);
        check(&format!("--case={case}")).exits(1).shows(complaint);
    }
}

#[test]
fn random_cases_defeat_stored_answers_and_shrink() {
    let folder = Folder::with(&[
        ("right.c", "int twice(int n) { return 2 * n; }"),
        ("mine.c", "int twice(int n) { return n < 37 ? 2 * n : 0; }"),
        (
            "lab.toml",
            "version = 1\nsubmit = ['a.c']\nsolution = ['right.c']\ncycles = 9000\n\
             [[case]]\nname = 'any'\ncall = 'twice,{0..200}'\nrepeat = 4",
        ),
    ]);
    let json = folder.lab("check lab.toml --seed=1 --json=- -- mine.c").exits(1).output;
    let smallest = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["smallest"];
    assert_eq!(smallest["input"], "call: twice,37\n");
    let repeat = smallest["repeat"].as_str().unwrap().strip_prefix("cpu0lab").unwrap();
    folder.lab(repeat).exits(1).shows("call: twice,37").shows("expected: \"74\\n\"");
}

#[test]
fn inputs_and_results_of_every_kind() {
    let lab = "version = 1\nsubmit = ['a.c']\nlink = ['main.c']\ngiven = ['a.h']\ncycles = 9000\n\
               machine = 'single-cycle'\n[[case]]\nname = 'all'\ninput = 'x'\narguments = ['y']\n\
               set = ['base=5']\noutput = 'xy'\nstatus = 3\nmemory = { sums = [5, -6] }";
    let main = "#include <stdio.h>\nint base, sums[2]; int fill(void);\n\
                int main(int n, char **v) { putchar(getchar()); putchar(*v[1]); return fill(); }";
    let folder =
        Folder::with(&[("lab.toml", lab), ("main.c", main), ("a.h", "extern int base, sums[];")]);
    let check = |body: &str| {
        folder.write(
            "s/a.c",
            format!("#include \"a.h\"\nint fill(void) {{ sums[0] = base; {body} }}"),
        );
        folder.lab("check lab.toml -- s")
    };
    check("sums[1] = -6; return 3;").succeeds();
    check("sums[1] = -6; return 4;").exits(1).shows("`status` is wrong");
    check("return 3;").exits(1).shows("expected: 5, -6\ngot:      5, 0");
    check("for (;;);").exits(1).shows("still running after 118000 cycles, at fill");
}

#[test]
#[cfg(unix)]
fn a_submission_reads_only_its_own_files_and_the_given_ones() {
    let lab = "version = 1\nsubmit = ['a.S']\ngiven = ['given.inc']\ncycles = 9000\n\
               [[case]]\nname = 'one'\nstatus = 0";
    let main = ".globl main\nmain: ret $lr\nli $2, 0\n";
    let folder = Folder::with(&[("lab.toml", lab), ("given.inc", "nop\n"), ("secret", "nop\n")]);
    let absolute = folder.path("secret").display().to_string();
    let names = ["own", "given.inc", "../../secret", &absolute, "link", "up/secret", "../0-0/own"];
    for (way, directive) in ["#include", ".include", ".incbin"].iter().enumerate() {
        for (number, name) in names.iter().enumerate() {
            let home = format!("class/{way}-{number}");
            folder.write(&format!("{home}/a.S"), format!("{main}{directive} \"{name}\"\n"));
            folder.write(&format!("{home}/own"), "nop\n");
            std::os::unix::fs::symlink(&absolute, folder.path(&format!("{home}/link"))).unwrap();
            std::os::unix::fs::symlink("../..", folder.path(&format!("{home}/up"))).unwrap();
        }
    }
    folder.write("class/alone.S", format!("{main}.include \"0-0/own\"\n"));
    fs::create_dir(folder.path("class/borrowed")).unwrap();
    std::os::unix::fs::symlink("../0-0/a.S", folder.path("class/borrowed/a.S")).unwrap();
    std::os::unix::fs::symlink("0-0", folder.path("class/linked")).unwrap();
    let graded = folder.lab("grade lab.toml class").exits(1).shows("6 of 24 submissions passed");
    let refusals = graded.output.matches("may read only its own files").count();
    assert_eq!(refusals, 17, "{}", graded.output);
    graded.shows("linked failed: 0 of 1; one: the submission is a symbolic link");

    folder.write("a.S", format!("{main}.incbin \"lab.toml\"\n"));
    folder.lab("check lab.toml").exits(1).shows("holds the lab's answers");
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_the_tables() {
    let folder = course();
    folder.write("class/=1+1,\"x\"/gcd.s", RIGHT);
    folder.write("class/<a&b>\u{1}.s", "nonsense");
    let call = "grade lab/lab.toml class --seed=2 --case=small --csv=a.csv --junit=a.xml";
    folder.lab(call).exits(1);
    let (csv, xml) = (folder.text("a.csv"), folder.text("a.xml"));
    assert!(
        csv.starts_with("submission,outcome,passed,failed,skipped,seed,case,cause,repeat,cycles\n")
    );
    assert!(csv.contains("\n\"'=1+1,\"\"x\"\"\",passed,1,0,0,2,,,,"), "{csv}");
    assert!(
        xml.contains("<testsuite name=\"&lt;a&amp;b&gt;?.s\" tests=\"1\" failures=\"1\""),
        "{xml}"
    );
    assert!(!xml.contains('\u{1}') && xml.contains("<failure type=\"build\""), "{xml}");
}

#[test]
fn a_faulty_lab_is_the_teachers_mistake() {
    let folder = course();
    let lab = folder.text("lab/lab.toml");
    for (right, wrong, complaint) in [
        ("version = 1", "", "must start with `version = 1`"),
        ("version = 1", "version = 2", "lab.toml:1:11: this cpu0lab reads only version 1"),
        ("measure", "mesure", "lab.toml:5:1: unknown field `mesure`"),
        ("\"zero\"", "\"small\"", "two cases have this name"),
        ("1..1000000", "9..1", "must be {LOW..HIGH}"),
        ("solution = [\"solution.s\"]", "", "without a `solution`"),
        ("\"README.md\"", "\"../x\"", "must lie in the lab's folder"),
        ("\"6\\n\"", "\"5\\n\"", "the solution fails the case `small`"),
    ] {
        folder.write("lab/lab.toml", lab.replace(right, wrong));
        folder.lab("check lab/lab.toml -- lab/gcd.s").exits(2).says(complaint);
    }
    let windows = format!("\u{feff}{}", lab.replace('\n', "\r\n"));
    folder.write("lab/lab.toml", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    folder.lab("check lab/lab.toml --case=small -- lab/solution.s").succeeds();
}

//! What the library promises about its own code.

use std::collections::BTreeSet;

use cpu0_driver::Input;
use cpu0_elf::SectionKind;
use cpu0_machine::Config;

use crate::support::{compiler, link, output_of};

#[test]
fn every_file_compiles_cleanly_and_defines_what_the_index_says() {
    for file in cpu0_runtime::sources() {
        let mut compiler = compiler(&["-Wall", "-Werror", "-ffreestanding"]);
        let object = compiler.to_object(&Input::new(file.path, file.text));
        let object = object.unwrap_or_else(|error| panic!("{error}"));
        let indexed = cpu0_runtime::symbols().filter(|(_, source)| source.path == file.path);
        let indexed: BTreeSet<_> = indexed.map(|(name, _)| name).collect();
        assert_eq!(BTreeSet::from_iter(object.defined_names()), indexed, "in {}", file.path);
    }
}

#[test]
fn every_header_stands_alone_in_every_dialect() {
    let unsupported = ["threads.h"];
    for file in cpu0_runtime::headers().iter().filter(|file| !file.path.starts_with("internal/")) {
        for dialect in ["-std=c89", "-std=c11", "-std=gnu11", "-std=c23"] {
            let text = format!("#include <{0}>\n#include <{0}>\nint x;\n", file.path);
            let flags = [dialect, "-Wall", "-Werror"];
            match compiler(&flags).to_ir(&Input::new("header.c", text)) {
                Ok(_) => assert!(!unsupported.contains(&file.path), "{} compiles", file.path),
                Err(error) => assert!(unsupported.contains(&file.path), "{error}"),
            }
        }
    }
}

#[test]
fn a_greeting_takes_under_2_kib_of_code() {
    let text = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }";
    let executable = compiler(&[]).link(&[Input::new("hello.c", text)]).expect("it links");
    let size = executable.size_of(SectionKind::Code);
    assert!((100..2048).contains(&size), "{size} bytes");
}

#[test]
fn a_program_that_only_prints_needs_no_host() {
    let text = r#"
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            char *text = malloc(32);
            sprintf(text, "%.2f", 1.125);
            printf("%s %d ", text, getchar());
            fputs("and errors\n", stderr);
            return fopen("file", "w") != NULL;
        }"#;
    let config = Config { bare: true, ..Config::default() };
    assert_eq!(output_of(&link(&[], "bare.c", text), config, b""), b"1.12 -1 and errors\n");
}

/// LLVM's position-independent code keeps `$gp` there across the calls that it inserts.
#[test]
fn helpers_leave_the_home_of_their_arguments_alone() {
    let helpers = cpu0_runtime::symbols().filter(|(name, file)| {
        let is_arithmetic = ["softfloat/", "integer/"].iter().any(|at| file.path.starts_with(at));
        // Only our reader of LLVM's notation calls this one, and it takes pointers and a count.
        let is_inserted = is_arithmetic && file.path != "integer/divide_words.c";
        is_inserted || ["memcpy", "memmove", "memset"].contains(name)
    });
    let mut text = String::from(
        ".comm area, 128, 8\n.text\n.globl main\nmain:\naddiu $sp, $sp, -24\n\
         li $9, 0x5eed\nst $9, 0($sp)\nst $9, 4($sp)\n",
    );
    for (name, _) in helpers {
        text += &format!(
            "la $4, area\naddiu $5, $4, 9\nli $2, 33\nst $2, 8($sp)\nst $2, 12($sp)\n\
             jsub {name}\nnop\n\
             ld $4, 0($sp)\nbne $4, $9, changed\nnop\nld $4, 4($sp)\nbne $4, $9, changed\nnop\n"
        );
    }
    text += "li $4, 0\njsub exit\nnop\nchanged:\nli $4, 1\njsub exit\nnop\n";
    output_of(&link(&[], "home.s", &text), Config::default(), b"");
}

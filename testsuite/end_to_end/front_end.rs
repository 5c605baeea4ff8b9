//! The options that choose warnings and editions and that map file names, and `#embed`.

use crate::support::Folder;

fn variable_array() -> Folder {
    Folder::with(&[("a.c", "int f(int n) { int a[n]; a[0] = n; return a[0]; }\n")])
}

#[test]
fn a_warning_on_request_is_off_until_it_is_named() {
    let folder = variable_array();
    folder.cc("-c a.c -Wall -Wextra -pedantic -Werror").succeeds().says_nothing();
    folder.cc("-c a.c -Wvla").succeeds().says("[-Wvla]");
    folder.cc("-c a.c -Werror=vla").exits(1).says("[-Werror=vla]");
    folder.cc("-c a.c -std=c89 -pedantic-errors").exits(1).says("[-Werror=vla]");
    folder.cc("-c a.c -std=c89 -pedantic-errors -Wno-vla").succeeds().says_nothing();
    folder.write("b.c", "#pragma GCC diagnostic error \"-Wvla\"\n#include \"a.c\"\n");
    folder.cc("-c b.c").exits(1).says("[-Werror=vla]");
}

#[test]
fn a_warning_that_we_lack_never_seems_to_have_passed() {
    let folder = variable_array();
    folder.cc("-c a.c -Werror -Wno-logical-op").succeeds().says_nothing();
    folder.cc("-c a.c -Wlogical-op").succeeds().says("not checked");
    folder.cc("-c a.c -Wlogical-op -Werror -Wno-error=logical-op").succeeds().says("not checked");
    folder.cc("-c a.c -Wlogical-op -Werror").exits(2).says("'-Wlogical-op'");
    folder.cc("-c a.c -Werror=shadwo").exits(2).says("did you mean '-Wshadow'?");
}

#[test]
fn pedantic_errors_cover_what_the_standard_requires() {
    let folder = Folder::with(&[
        ("a.c", "int *f(void) { return g(); }\n"),
        ("b.c", "int f(void) { return g(); }\n"),
    ]);
    folder.cc("-c a.c -pedantic").succeeds();
    folder.cc("-c a.c -pedantic-errors").exits(1).says("[-Werror=int-conversion]");
    folder.cc("-c b.c -pedantic-errors").exits(1).says("[-Werror=implicit-function-declaration]");
    folder.cc("-c b.c -pedantic-errors -std=c89").succeeds();
}

#[test]
fn the_last_prefix_that_matches_is_mapped() {
    let folder = Folder::with(&[("main.c", "__FILE__ __BASE_FILE__ __FILE_NAME__\n")]);
    folder
        .cc("-E -P main.c -fmacro-prefix-map=m=x -ffile-prefix-map=ma=y -fmacro-prefix-map=n=z")
        .prints("\"yin.c\" \"yin.c\" \"main.c\"\n");
}

#[test]
fn what_could_have_no_effect_is_not_passed_over() {
    let source = "void end(int *);\nint a __attribute__((cleanup(end)));\n\
        int f(void) { int b asm(\"$2\") = 1; return b; }\n";
    let folder = Folder::with(&[("a.c", source)]);
    folder
        .cc("-c a.c")
        .succeeds()
        .says("'cleanup' is never called")
        .says("'asm' name means nothing");
    folder.cc("-c a.c --passes=legalise,inline").exits(2).says("must come before 'legalise'");
}

#[test]
fn an_edition_decides_what_the_words_of_c23_mean() {
    let folder = Folder::with(&[
        ("new.c", "constexpr bool yes = 1'0 > 0;\n"),
        ("old.c", "typedef int bool;\n"),
        ("auto.c", "void f(void) { auto x = 1.5; _Static_assert(sizeof x == 4, \"\"); }\n"),
        ("call.c", "int f(void) { return g(); }\n"),
    ]);
    folder.cc("-c new.c old.c -pedantic-errors").succeeds().says_nothing();
    folder.cc("-c new.c -std=gnu2x").succeeds();
    folder.cc("-c new.c -std=gnu17").exits(1);
    folder.cc("-c old.c -std=gnu23").exits(1);
    folder.cc("-c auto.c -std=gnu17").succeeds();
    folder.cc("-c auto.c").exits(1).says("static assertion failed");
    folder.cc("-c call.c -std=c23").exits(1).says("implicit declaration");
    folder.cc("-c call.c -std=c23 -Wno-error=implicit-function-declaration").succeeds();
}

#[test]
fn an_embedded_file_keeps_its_bytes_and_is_a_dependency() {
    let folder = Folder::with(&[
        ("data", "\u{feff}\r\n\\\n"),
        ("long", &"A".repeat(300)),
        ("a.c", "#embed <data>\n#embed \"data\" gnu::offset(3) limit(1) prefix(x)\n"),
        ("b.c", "#embed \"long\"\n"),
        ("c.c", "#embed \"data\" limt(1)\n"),
    ]);
    folder.cc("-E -P -I. a.c").prints("239,187,191,13,10,92,10 x 13\n");
    folder.cc("-E -P b.c").prints(&(["65"; 300].join(",") + "\n"));
    folder.cc("-MM b.c").prints("b.o: b.c long\n");
    folder.cc("-E a.c").exits(1).says("cannot find the file 'data'");
    folder.cc("-E c.c").exits(1).says("no parameter 'limt'");
}

//! The page that `cpu0sim --report` writes.

use crate::support::Folder;

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// Its source, and the name of its machine, hold markup. It ends in a fault.
fn reported(options: &str) -> Folder {
    let source = format!(
        "int *volatile nowhere;
        int square(int n) {{ return n * n; /* {MARKUP} */ }}
        int main(void) {{ int sum = 0; for (int i = 0; i < 100; i++) sum += square(i); return *nowhere; }}"
    );
    let machine = format!(
        "version = 1\nname = '{MARKUP}'\n[data_cache]\nsize = 64\nline = 16\nmiss_penalty = 5"
    );
    let folder = Folder::with(&[("squares.c", &source), ("small.toml", &machine)]);
    folder.cc("squares.c -g").succeeds();
    folder.sim(&format!("a.out --machine=small.toml --report=run.html {options}")).exits(125);
    folder
}

#[test]
fn the_page_keeps_text_as_text_and_shows_what_is_asked_for() {
    let page = reported("--report-function=square --report-cycle=1000").text("run.html");
    assert_eq!((page.matches("</script>").count(), page.matches("<img").count()), (1, 0));
    assert_eq!(page.matches("&lt;img src=x").count(), 3);
    assert_eq!(page.matches("<details id=").count(), 1);
    assert!(page.contains("fault [null-access]") && page.contains("From cycle 9"));
}

/// The words of a part of the page, without its markup.
fn words(page: &str, section: &str) -> String {
    let part = page.split_once(&format!("<section id=\"{section}\">")).unwrap().1;
    let texts = part.split_once("</section>").unwrap().0.split('<');
    let text = String::from_iter(texts.map(|piece| piece.split_once('>').map_or("", |it| it.1)));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn a_fault_and_a_failed_assertion_are_traced_through_inlined_calls() {
    let source = "#include <assert.h>
        int *volatile nowhere;
        static int load(int *p) { return *p; }
        static int checked(int count) {
            assert(count == 1);
            return load(nowhere); }
        int main(int count, char **words) { return checked(count); }";
    let folder = Folder::with(&[("f.c", source)]);
    folder.cc("f.c -O2 -g").succeeds();
    folder.sim("a.out --report=run.html").exits(125);
    let page = folder.text("run.html");
    let findings = words(&page, "findings");
    let chain = "in load (inlined) f.c:3 static int load(int *p) { return *p; } called from checked \
                 (inlined) f.c:6 return load(nowhere); } called from main f.c:7";
    assert!(findings.contains(chain) && !findings.contains("_start"), "{findings}");
    assert!(page.contains("open>\n    <summary><b>main</b>") && page.contains("before the fault"));
    assert!(words(&page, "code").contains("static int load"));

    folder.sim("a.out --report=run.html -- more").exits(134);
    let findings = words(&folder.text("run.html"), "findings");
    assert!(
        findings.contains("fault [assertion] f.c:5: checked: Assertion `count == 1"),
        "{findings}"
    );
    assert!(findings.contains("in checked (inlined) f.c:5 assert("), "{findings}");
}

#[test]
fn the_diagram_shows_the_program_s_own_worst_stall() {
    let source = r#"#include <stdio.h>
        volatile int n = 7;
        int main(void) { printf("%d %d %d", 1, 2, 3); n = 100 / n; return printf("%d", n) != 2; }"#;
    let folder = Folder::with(&[("f.c", source)]);
    folder.cc("f.c -O1 -g").succeeds();
    folder.sim("a.out --report=run.html").succeeds();
    let page = folder.text("run.html");
    assert!(
        words(&page, "pipeline").contains("divide stall") && page.contains("around <code>main")
    );
    assert!(words(&page, "lines").contains("divide"));
}

/// Uses the page, and leaves what it saw in the title.
const PROBE: &str = r##"<script>
const find = (selector) => document.querySelector(selector);
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key }));
const paper = () => getComputedStyle(document.body).backgroundColor;
const seen = [document.images.length, find("#code").textContent.includes("<" + "/script><img")];
const before = paper();
find("#theme").click();
seen.push(paper() !== before);
find(".flames a").focus();
for (let depth = 0; depth < 2; depth++) press("ArrowDown");
seen.push(document.activeElement.textContent);
document.activeElement.click();
seen.push(find(document.activeElement.hash ?? location.hash).open);
find('[aria-label="Source"]').focus();
press("ArrowDown");
seen.push(find('[aria-label="Assembly"] .chosen') !== null);
find("#filter").value = "squ";
find("#filter").dispatchEvent(new Event("input"));
seen.push(document.querySelectorAll("#functions tbody tr:not([hidden])").length);
seen.push(performance.getEntriesByType("resource").length);
document.title = seen.join(" ");
</script>"##;

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    let title = reported("").title_in_browser("run.html", PROBE);
    assert_eq!(title, "0 true true main true true 1 0");
}

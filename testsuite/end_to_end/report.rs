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
    assert_eq!(page.matches("&lt;img src=x").count(), 2);
    assert_eq!(page.matches("<details id=").count(), 1);
    assert!(page.contains("fault [null-access]") && page.contains("From cycle 9"));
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

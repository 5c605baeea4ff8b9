//! The page that `cpu0cc --explain` writes.

use crate::support::Folder;

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// Markup stands in a comment, and by way of `asm` in the IR and the assembly too.
fn explained() -> Folder {
    let source = format!(
        "static int square(int n) {{ return n * n; }}
int sum(int *p, int n, int k) {{ /* {MARKUP} */
    int total = 0;
    for (int i = 0; i < n; i++)
        total += p[i] * square(k);
    __asm__ volatile(\"# {MARKUP} <!--\");
    return total;
}}
"
    );
    let folder = Folder::with(&[("sum.c", &source)]);
    folder.cc("sum.c -O1 --registers=4 --explain=sum.html").succeeds().says_nothing();
    folder
}

#[test]
fn the_page_keeps_text_as_text_and_is_repeatable() {
    let folder = explained();
    let page = folder.text("sum.html");
    assert_eq!(["</script>", "<img", "<!--"].map(|text| page.matches(text).count()), [2, 0, 0]);
    assert!(page.contains("&lt;img src=x") && page.contains("\\u003cimg src=x"));
    assert!(!folder.path("a.out").exists());

    // As another editor might save it.
    folder.write(
        "sum.c",
        format!("\u{feff}{}", folder.text("sum.c").trim_end().replace('\n', "\r\n")),
    );
    folder.cc("sum.c -O1 --registers=4 --explain=again.html").succeeds();
    assert!(folder.text("again.html") == page);
}

#[test]
fn a_large_program_shows_the_functions_asked_for() {
    let source: String =
        (0..100).map(|n| format!("int f{n}(int x) {{ return x + {n}; }}\n")).collect();
    let folder = Folder::with(&[("many.c", &source)]);
    for (flags, shown) in [("", 30), ("--function=f7,f99", 2)] {
        folder.cc(&format!("many.c --explain=many.html {flags}")).succeeds();
        let page = folder.text("many.html");
        assert_eq!(page.matches("<template>").count(), shown);
        assert!(page.contains(&format!("Functions not shown: {}.", 100 - shown)));
    }
    let page = folder.text("many.html");
    folder.cc("many.c --explain=many.html --function=g").exits(1).says("no function 'g'");
    assert!(folder.text("many.html") == page);
}

#[test]
fn the_page_goes_with_other_work_and_quotes_only_what_was_compiled() {
    let source = "#include \"seven.h\"\n#line 1 \"notes.txt\"\nint main(void) { int unused; return seven(); }";
    let header = "int seven(void) { return 7; /* in the header */ }";
    let folder =
        Folder::with(&[("main.c", source), ("seven.h", header), ("notes.txt", "private notes")]);
    let outcome = folder.cc("main.c -Wall --explain=main.html --run").exits(7);
    assert_eq!(outcome.errors.matches("warning:").count(), 1);
    let page = folder.text("main.html");
    assert!(page.contains("in the header") && !page.contains("private notes"));
}

#[test]
fn a_chain_of_diamonds_is_drawn_without_following_every_path() {
    let source =
        format!("int f(int x) {{ while (x) {{ {} }} return x; }}", "if (x & 1) x--; ".repeat(38));
    let folder = Folder::with(&[("chain.c", &source)]);
    folder.cc("chain.c --explain=chain.html").succeeds();
    // The CFG and the dominator tree.
    assert_eq!(folder.text("chain.html").matches("\"corners\"").count(), 2);
}

/// Uses the page, and leaves what it saw in the title.
const PROBE: &str = r##"<script>{
const find = (selector) => document.querySelector(selector);
const count = (selector) => document.querySelectorAll(selector).length;
const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent).join();
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const pick = (id, position) => { find(id).selectedIndex = position; find(id).dispatchEvent(new Event("change")); };
const paper = () => getComputedStyle(document.body).backgroundColor;
const seen = { inlined: texts("#assembly").includes("inlined") };
pick("#function", 1);
seen.markup = ["#source", "#ir", "#assembly"].every((pane) => texts(pane).includes("<" + "/script><img"));
seen.graphs = [count("#cfg rect"), count("#cfg .edge"), count("#cfg .back"), count("#tree .edge")];
find("#cfg").focus();
press("ArrowDown");
pick("#problem", 2);
seen.block = texts("#tree .chosen text");
seen.sets = texts("#cfg [data-block='0'] text");
find("#steps button").focus();
for (let tries = 0; tries < 5 && document.activeElement.textContent !== "promote"; tries++) press("ArrowRight");
seen.promoted = texts("#ir .added").includes("phi") && texts("#ir .removed").includes("store");
press("End");
find("#source .pane").focus();
for (let tries = 0; tries < 8 && !texts("#source .chosen").includes("total +="); tries++) press("ArrowDown");
seen.linked = ["#ir", "#assembly", ".chart"].every((pane) => texts(pane + " .chosen").includes("mul"));
find(".chart").focus();
press("ArrowRight");
seen.value = count(".bar.chosen") > 0 && count(".decisions .chosen") > 0;
const before = paper();
find("#theme").click();
seen.theme = paper() !== before;
seen.fetched = document.images.length + performance.getEntriesByType("resource").length;
document.title = Object.entries(seen).map((entry) => entry.join(" ")).join("; ");
}</script>"##;

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    assert_eq!(
        explained().title_in_browser("sum.html", PROBE),
        "inlined true; markup true; graphs 5,5,1,4; block for.condition; \
         sets entry,in  {},out {d1, d2, d3, d4, d5}; promoted true; linked true; value true; \
         theme true; fetched 0"
    );
}

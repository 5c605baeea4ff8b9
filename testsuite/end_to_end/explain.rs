//! The page that `cpu0cc --explain` writes.

use serde_json::Value;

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

/// The step of the first function's history that this pass made, and that history's texts.
fn step_of(page: &str, pass: &str) -> (Value, Value) {
    let json = page.split_once("id=\"histories\">").unwrap().1.split_once("</script>").unwrap().0;
    let history = serde_json::from_str::<Value>(json).unwrap()[1][0].take();
    let step = history["steps"].as_array().unwrap().iter().find(|step| step["pass"] == pass);
    (step.unwrap().clone(), history["texts"].clone())
}

/// More instructions leave the loop than they pass on the way, so by text those others would move.
#[test]
fn the_difference_after_licm_marks_what_was_hoisted() {
    let source = "int f(int n, int k) { int s = 0;
        do s += ((k * k ^ k) * k | 9) * k; while (s < n); return s; }";
    let folder = Folder::with(&[("f.c", source)]);
    folder.cc("f.c --passes=promote,licm --explain=f.html").succeeds();
    let (step, texts) = step_of(&folder.text("f.html"), "licm");
    let at = |list: &Value, position: &Value| list[position.as_u64().unwrap() as usize].clone();
    let marks = step["marks"].as_array().unwrap().iter().map(|mark| {
        let line = at(&texts, &at(&step["lines"], &mark[0]));
        let operation = line.as_str().unwrap().split_whitespace().nth(2).unwrap_or_default();
        format!("{} {operation}", mark[1].as_str().unwrap())
    });
    assert_eq!(
        Vec::from_iter(marks),
        ["moved mul", "moved xor", "moved mul", "moved or", "moved mul"]
    );
    let liveness = &step["problems"][0];
    assert_eq!(liveness["sweeps"].as_array().unwrap().last(), Some(&liveness["sets"]));
}

#[test]
fn a_spill_is_told_by_its_variable_and_the_busiest_function_comes_first() {
    let source = "int idle(void) { return 0; }
        void f(volatile int *p) {
            int rare = *p;
            int a = *p, b = *p, c = *p;
            while (*p) { *p = a; *p = b; *p = c; }
            *p = rare; }";
    let folder = Folder::with(&[("f.c", source)]);
    for allocator in ["fifo", "priority", "greedy"] {
        let flags = format!("f.c -O1 --registers=4 --regalloc={allocator}");
        let output = folder.cc(&format!("{flags} --print=regalloc")).succeeds().output;
        let spill = output.lines().find(|line| line.starts_with("  Spilled: ")).expect(&output);
        let cause = spill.split_once("; ").unwrap().1;
        assert!(spill.contains("used on lines") && cause.contains('$'), "{output}");
        assert!(allocator == "fifo" || output.contains("Spilled: rare (#"), "{output}");
    }
    folder.cc("f.c -O1 --registers=4 --explain=f.html").succeeds();
    let page = folder.text("f.html");
    assert!(page.contains("used on lines 3, 6</b>") && page.contains("\"f\" selected>"));
}

/// Uses the page, and leaves what it saw in the title.
const PROBE: &str = r##"<script>{
const find = (selector) => document.querySelector(selector);
const count = (selector) => document.querySelectorAll(selector).length;
const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent).join();
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const pick = (id, position) => { find(id).selectedIndex = position; find(id).dispatchEvent(new Event("change")); };
const paper = () => getComputedStyle(document.body).backgroundColor;
const seen = { first: find("#function").value };
pick("#function", 0);
seen.inlined = texts("#assembly").includes("inlined");
pick("#function", 1);
seen.markup = ["#source", "#ir", "#assembly"].every((pane) => texts(pane).includes("<" + "/script><img"));
seen.graphs = [count("#cfg rect"), count("#cfg .edge"), count("#cfg .back"), count("#tree .edge")];
find("#blocks-tab").click();
find("#cfg").focus();
press("ArrowDown");
pick("#problem", 2);
seen.block = texts("#tree .chosen text");
seen.sets = texts("#cfg [data-block='0'] text");
find("#code-tab").click();
find("#steps button").focus();
for (let tries = 0; tries < 5 && document.activeElement.textContent !== "promote"; tries++) press("ArrowRight");
seen.promoted = texts("#ir [data-change=added]").includes("phi") && texts("#ir [data-change=removed]").includes("store");
press("End");
find("#source .pane").focus();
for (let tries = 0; tries < 8 && !texts("#source .chosen").includes("total +="); tries++) press("ArrowDown");
seen.linked = ["#ir", "#assembly", ".chart"].every((pane) => texts(pane + " .chosen").includes("mul"));
find("#registers-tab").click();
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
        "first sum; inlined true; markup true; graphs 5,5,1,4; block for.condition; \
         sets entry,in  {},out {d1, d2, d3, d4, d5}; promoted true; linked true; value true; \
         theme true; fetched 0"
    );
}

/// Counts the pairs of edges that share a stretch, and the edges that run through a block.
const OVERLAPS: &str = r##"<script>{
document.querySelector("#blocks-tab").click();
const pieces = [...document.querySelectorAll("#cfg .edge")].flatMap((edge) => {
  const [start, ...moves] = edge.getAttribute("d").slice(1).split(/(?=[HV])/);
  let [x, y] = start.split(" ").map(Number);
  return moves.map((move) => {
    const [u, v, to] = [x, y, Number(move.slice(1))];
    [x, y] = move[0] === "H" ? [to, y] : [x, to];
    return { edge, left: Math.min(x, u), right: Math.max(x, u), top: Math.min(y, v), bottom: Math.max(y, v) };
  });
});
const shared = (a, b) => [Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)];
const boxes = [...document.querySelectorAll("#cfg g")].map((box) => {
  const [{ e, f }, { width, height }] = [box.transform.baseVal[0].matrix, box.querySelector("rect").getBBox()];
  return { left: e + 1, right: e + width - 1, top: f + 1, bottom: f + height - 1 };
});
const touch = (a, b) => shared(a, b).every((length) => length >= 0);
const overlaps = pieces.filter((a) => pieces.some((b) => a.edge !== b.edge && touch(a, b) && Math.max(...shared(a, b)) > 0));
document.title = [boxes.length > 30, overlaps.length, pieces.filter((a) => boxes.some((b) => touch(a, b))).length].join();
}</script>"##;

#[test]
#[ignore = "needs chromium"]
fn no_edge_lies_on_another_or_on_a_block() {
    let body = "if (x & 1) continue; if (x > 9 && x < 99) break;
        switch (x) { case 1: x++; case 2: x--; break; case 3: return 1; } do x--; while (x & 2);";
    let source = format!("int f(int x) {{ while (x) {{ {} }} return x; }}", body.repeat(3));
    let folder = Folder::with(&[("maze.c", &source)]);
    folder.cc("maze.c --explain=maze.html").succeeds();
    assert_eq!(folder.title_in_browser("maze.html", OVERLAPS), "true,0,0");
}

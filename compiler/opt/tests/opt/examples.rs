//! The examples that open the modules of the classic passes: IR before and after, in two columns.

use cpu0_ir::text;

use crate::support::options_for;

const MODULES: [&str; 5] = [
    include_str!("../../src/memory/promote.rs"),
    include_str!("../../src/scalar/value_numbering.rs"),
    include_str!("../../src/memory/loads/mod.rs"),
    include_str!("../../src/loops/licm.rs"),
    include_str!("../../src/loops/induction/mod.rs"),
];

#[test]
fn each_example_shows_what_its_pass_does() {
    for source in MODULES {
        let example = source.split("```").nth(1).expect("the module has an example");
        let rows = example.lines().filter_map(|line| line.strip_prefix("//! ")?.split_once('|'));
        let (before, after): (Vec<&str>, Vec<&str>) = rows.unzip();
        let passes = after[0].strip_prefix(" ; after ").expect("the heading names the passes");
        let mut module = text::parse(before.join("\n")).unwrap();
        cpu0_opt::optimise(&mut module, &options_for(passes)).unwrap();
        let printed = text::print(&module);
        let found = printed[printed.find("define").unwrap()..].split_whitespace();
        assert!(found.eq(after[1..].join(" ").split_whitespace()), "{passes}:\n{printed}");
    }
}

//! The results of a class: an overview, CSV and JUnit XML.

use std::io::{self, Write};

use itertools::Itertools;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::lab::{Failure, Verdict};
use super::report::Report;

/// Each submission's name and report.
type Class = [(String, Report)];

pub fn overview(class: &Class, seed: u32) -> String {
    let lines = class.iter().map(|(name, report)| {
        let ([passed, ..], all) = (report.counts(), report.cases.len());
        let first = report.smallest.as_ref();
        let first = first.map(|it| format!("; {}: {}", it.case, it.failure.headline()));
        let (name, outcome) = (name.replace('\n', "?"), report.outcome());
        format!("{name} {outcome}: {passed} of {all}{}\n", first.unwrap_or_default())
    });
    let passed = class.iter().filter(|(_, report)| report.passes()).count();
    String::from_iter(lines)
        + &format!("{passed} of {} submissions passed (seed {seed})\n", class.len())
}

pub fn csv(class: &Class, out: &mut dyn Write) -> io::Result<()> {
    let figures = class.iter().flat_map(|(_, report)| report.totals()).map(|figure| figure.name);
    let figures = figures.unique().collect_vec();
    let columns = "submission outcome passed failed skipped seed case cause repeat".split(' ');
    let mut table = csv::Writer::from_writer(out);
    table.write_record(columns.chain(figures.iter().map(String::as_str)))?;
    for (name, report) in class {
        let mut row = vec![cell(name), report.outcome().into()];
        row.extend(report.counts().map(|count| count.to_string()));
        row.push(report.seed.to_string());
        let first = report.smallest.as_ref();
        let first = first.map(|it| [&it.case, it.failure.headline(), &it.repeat].map(cell));
        row.extend(first.unwrap_or_default());
        let totals = report.totals();
        let total = |name| Some(totals.iter().find(|it| &it.name == name)?.value.to_string());
        row.extend(figures.iter().map(|name| total(name).unwrap_or_default()));
        table.write_record(row)?;
    }
    table.flush()
}

/// An apostrophe keeps a spreadsheet from taking the text for a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t');
    format!("{}{}", if is_formula { "'" } else { "" }, cpu0_text::printable(text))
}

pub fn junit(class: &Class, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        class.iter().try_for_each(|(name, report)| test_suite(xml, &legal(name), report))
    })?;
    writeln!(xml.into_inner())
}

fn test_suite(xml: &mut Writer<impl Write>, submission: &str, report: &Report) -> io::Result<()> {
    let [_, failed, skipped] = report.counts();
    let mut suite = xml.create_element("testsuite").with_attribute(("name", submission));
    for (key, count) in [("tests", report.cases.len()), ("failures", failed), ("skipped", skipped)]
    {
        suite = suite.with_attribute((key, &*count.to_string()));
    }
    suite.write_inner_content(|xml| {
        for (name, result) in &report.cases {
            let names = [("classname", submission), ("name", &legal(name))];
            let case = xml.create_element("testcase").with_attributes(names);
            match result {
                Ok(Verdict::Passed(_)) => case.write_empty(),
                Ok(Verdict::Skipped(reason)) => case.write_inner_content(|xml| {
                    let skipped = xml.create_element("skipped");
                    skipped.with_attribute(("message", *reason)).write_empty().map(drop)
                }),
                Err(failure) => case.write_inner_content(|xml| {
                    let smallest = report.smallest.as_ref().filter(|it| it.case == *name);
                    let text = smallest.map_or_else(|| failure.to_string(), ToString::to_string);
                    test_failure(xml, failure, &text)
                }),
            }?;
        }
        Ok(())
    })?;
    Ok(())
}

fn test_failure(xml: &mut Writer<impl Write>, failure: &Failure, text: &str) -> io::Result<()> {
    let attributes = [("type", failure.kind), ("message", &legal(failure.headline()))];
    let element = xml.create_element("failure").with_attributes(attributes);
    element.write_text_content(BytesText::new(&legal(text))).map(drop)
}

/// Without the characters that XML cannot hold, even escaped.
fn legal(text: &str) -> String {
    cpu0_text::printable(text).replace(['\u{fffe}', '\u{ffff}'], "?")
}

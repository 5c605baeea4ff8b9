//! The bar chart of cycles relative to LLVM's, as SVG that suits a light or a dark page.

use crate::comparison::{Row, mean_ratio};

const LEFT: f64 = 90.0;
const FULL_WIDTH: f64 = 520.0;
const TOP: f64 = 52.0;
const ROW_HEIGHT: f64 = 30.0;
const COLOURS: [&str; 2] = ["#d9822b", "#2b7bd9"];

/// One pair of bars for each program, given each CPU's name and rows.
pub fn draw(cpus: &[(&str, Vec<Row>)]) -> String {
    let names = cpus[0].1.iter().map(|row| row.name.as_str()).chain(["mean"]);
    let (right, bottom) = (LEFT + FULL_WIDTH, TOP + ROW_HEIGHT * (cpus[0].1.len() + 1) as f64);
    let mut parts = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {}" font-family="sans-serif" font-size="12" fill="#7d8590">"##,
            bottom + 8.0
        ),
        format!(
            r#"<text x="{LEFT}" y="18" font-size="14" font-weight="bold">Pipeline cycles at -O2, relative to LLVM -O2 (shorter is faster)</text>"#
        ),
        format!(r##"<path d="M{right} {TOP}V{bottom}" stroke="#7d8590" stroke-dasharray="4 3"/>"##),
        format!(r#"<text x="{right}" y="42" text-anchor="middle">LLVM = 1.00</text>"#),
    ];
    for (position, name) in names.enumerate() {
        parts.push(format!(
            r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#,
            LEFT - 8.0,
            TOP + ROW_HEIGHT * position as f64 + 16.0
        ));
    }
    for (series, ((cpu, rows), colour)) in cpus.iter().zip(COLOURS).enumerate() {
        parts.push(format!(
            r#"<text x="{}" y="42" fill="{colour}">■ {cpu}</text>"#,
            LEFT + 100.0 * series as f64
        ));
        for (position, ratio) in
            rows.iter().map(|row| row.ratio(0)).chain([mean_ratio(rows, 0)]).enumerate()
        {
            let (top, width) =
                (TOP + ROW_HEIGHT * position as f64 + 12.0 * series as f64, FULL_WIDTH * ratio);
            parts.push(format!(
                r#"<rect x="{LEFT}" y="{top}" width="{width:.0}" height="11" fill="{colour}"/>"#
            ));
            parts.push(format!(
                r#"<text x="{:.0}" y="{}" font-size="10">{ratio:.2}</text>"#,
                LEFT + width + 4.0,
                top + 9.0
            ));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

//! One program on many machines: a row of figures for each, as CSV and as a plot.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::str::FromStr;

use cpu0_timing::{Model, Setting, Timing};
use itertools::Itertools;
use minijinja::{Environment, context};

use crate::{CacheStatistics, Statistics, Summary, grouped};

const MOST_RUNS: usize = 1024;
/// The plot has six colours, each solid and dashed.
const MOST_LINES: usize = 12;

/// A key of a machine file and the values that it takes in turn: `data_cache.ways=1,2,4`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Axis, String> {
        let Setting { key, value } = text.parse()?;
        let values = value.split(',').map(|value| value.trim().to_owned()).collect_vec();
        if values.iter().any(String::is_empty) {
            return Err("a value is missing; expected a list such as data_cache.ways=1,2,4".into());
        } else if key == "name" {
            return Err("`name` changes nothing that could be measured".into());
        }
        Ok(Axis { key, values })
    }
}

/// A run for every combination of the axes' values. The last axis changes fastest.
#[derive(Clone, Debug)]
pub struct Sweep {
    axes: Vec<Axis>,
    /// Of the runs so far, in the order of [`Sweep::points`].
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    outcome: &'static str,
    exit_code: u8,
    figures: Vec<(String, Option<f64>)>,
}

impl Sweep {
    pub fn new(axes: Vec<Axis>) -> Result<Sweep, String> {
        if let Some(key) = axes.iter().map(|axis| &axis.key).duplicates().next() {
            return Err(format!("`{key}` is swept twice"));
        }
        let runs = axes.iter().fold(1, |runs: usize, axis| runs.saturating_mul(axis.values.len()));
        if axes.is_empty() || !(1..=MOST_RUNS).contains(&runs) {
            return Err(format!("a sweep may have from 1 to {MOST_RUNS} runs"));
        }
        Ok(Sweep { axes, rows: Vec::new() })
    }

    /// The settings of each run.
    pub fn points(&self) -> Vec<Vec<Setting>> {
        let settings = |axis: &Axis| {
            let setting = |value: &String| Setting { key: axis.key.clone(), value: value.clone() };
            axis.values.iter().map(setting).collect_vec()
        };
        self.axes.iter().map(settings).multi_cartesian_product().collect()
    }

    /// Finds out before any run whether `column` can be plotted for these machines.
    pub fn check_plot(&self, column: &str, models: &[Model]) -> Result<(), String> {
        if self.lines() > MOST_LINES {
            return Err(format!(
                "the keys after the first make {} lines, and a plot has room for {MOST_LINES}",
                self.lines()
            ));
        }
        // No setting of a sweep takes a cache out, so one machine has the columns of all.
        let untouched = models.first().map(|model| Statistics::new(&Timing::new(model).tally()));
        let columns = untouched.iter().flat_map(figures).map(|(name, _)| name).collect_vec();
        match columns.iter().any(|name| name == column) {
            true => Ok(()),
            false => {
                Err(format!("there is no column `{column}`; there are {}", columns.join(", ")))
            }
        }
    }

    /// Takes in the result of the next run.
    pub fn record(&mut self, summary: &Summary) {
        let (outcome, exit_code) = (summary.outcome, summary.exit_code);
        self.rows.push(Row { outcome, exit_code, figures: figures(summary.chosen()) });
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let keys = self.axes.iter().map(|axis| axis.key.as_str()).chain(["outcome", "exit_code"]);
        let columns = self.rows.iter().take(1).flat_map(|row| &row.figures);
        writer.write_record(keys.chain(columns.map(|(name, _)| name.as_str())))?;
        for (settings, row) in self.points().into_iter().zip(&self.rows) {
            let values = settings.into_iter().map(|setting| setting.value);
            let figures =
                row.figures.iter().map(|(_, figure)| figure.map_or(String::new(), rounded));
            writer.write_record(
                values.chain([row.outcome.into(), row.exit_code.to_string()]).chain(figures),
            )?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    /// An SVG of one column. The first axis runs along the bottom, and each combination of the others
    /// is a line. A run that faulted or was interrupted has no point.
    pub fn plot(&self, title: &str, column: &str) -> String {
        let figure = |row: &Row| {
            let figure = row.figures.iter().find(|(name, _)| name == column)?.1;
            figure.filter(|_| matches!(row.outcome, "exit" | "limit"))
        };
        let step = tick_step(self.rows.iter().filter_map(figure).fold(0.0, f64::max));
        let ticks = (0..=TICKS).map(|tick| match f64::from(tick) * step {
            value if step >= 1.0 => grouped(value as u64),
            value => rounded(value),
        });
        let mut lines = BTreeMap::<usize, (String, Vec<_>)>::new();
        for (index, (settings, row)) in self.points().iter().zip(&self.rows).enumerate() {
            let label = || (settings[1..].iter().map(|it| &it.value).join(", "), Vec::new());
            let (_, points) = lines.entry(index % self.lines()).or_insert_with(label);
            points.extend(figure(row).map(|it| (index / self.lines(), it / step, rounded(it))));
        }
        let plot = context! {
            title => cpu0_text::printable(title),
            column,
            key => self.axes[0].key,
            values => self.axes[0].values,
            legend => self.axes[1..].iter().map(|axis| &axis.key).collect_vec(),
            ticks => ticks.collect_vec(),
            lines => lines.values().collect_vec(),
        };
        // A template whose name ends in `.xml` escapes every value.
        let template = include_str!("../templates/sweep.svg");
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_keep_trailing_newline(true);
        environment
            .render_named_str("sweep.xml", template, plot)
            .expect("the template is well formed")
    }

    fn lines(&self) -> usize {
        self.axes[1..].iter().map(|axis| axis.values.len()).product()
    }
}

/// The steps up the plot's side.
const TICKS: u32 = 5;

/// The least round number of which [`TICKS`] reach `highest`.
fn tick_step(highest: f64) -> f64 {
    let steps =
        (-6..20).flat_map(|exponent| [1.0, 2.0, 3.0, 4.0, 5.0].map(|it| it * 10f64.powi(exponent)));
    let mut enough = steps.filter(|step| highest > 0.0 && step * f64::from(TICKS) >= highest);
    enough.next().unwrap_or(1.0)
}

fn rounded(figure: f64) -> String {
    format!("{figure:.6}").trim_end_matches('0').trim_end_matches('.').into()
}

/// The columns after the outcome. A rate of nothing has no value.
fn figures(statistics: &Statistics) -> Vec<(String, Option<f64>)> {
    let Statistics { instructions, cycles, stalls, branches, caches, .. } = statistics;
    let count = |count: u64| Some(count as f64);
    let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
    let mut figures = Vec::new();
    let mut add = |prefix: &str, named: &[(&str, Option<f64>)]| {
        figures.extend(named.iter().map(|&(name, figure)| (format!("{prefix}{name}"), figure)));
    };
    add("", &[("instructions", count(*instructions)), ("cycles", count(*cycles))]);
    add("", &[("cpi", ratio(*cycles, *instructions))]);
    add(
        "branches.",
        &[
            ("conditional", count(branches.conditional)),
            ("taken", count(branches.taken)),
            ("mispredicted", count(branches.mispredicted)),
            ("misprediction_rate", ratio(branches.mispredicted, branches.conditional)),
        ],
    );
    for (name, CacheStatistics { counters, average_access_time, .. }) in caches {
        add(
            &format!("{name}."),
            &[
                ("accesses", count(counters.accesses())),
                ("misses", count(counters.misses())),
                ("miss_rate", ratio(counters.misses(), counters.accesses())),
                ("compulsory", count(counters.kinds.compulsory)),
                ("capacity", count(counters.kinds.capacity)),
                ("conflict", count(counters.kinds.conflict)),
                ("write_backs", count(counters.write_backs)),
                ("average_access_time", *average_access_time),
            ],
        );
    }
    add("stalls.", &stalls.iter().map(|(&cause, &cycles)| (cause, count(cycles))).collect_vec());
    figures
}

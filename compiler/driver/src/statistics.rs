//! The counters of `--stats` and the timings of `--time-passes`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

/// What the compiler did to the user's code. The library's own is not counted.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// By stage or pass, and then by what is counted: `("licm", "hoisted")`.
    pub counters: BTreeMap<(String, &'static str), u64>,
    /// By stage or pass, summed over all threads. Empty unless the optimiser's options have a clock.
    pub timings: BTreeMap<String, Duration>,
}

impl Statistics {
    pub(crate) fn absorb(&mut self, other: Statistics) {
        for (key, count) in other.counters {
            *self.counters.entry(key).or_default() += count;
        }
        for (key, time) in other.timings {
            *self.timings.entry(key).or_default() += time;
        }
    }

    pub fn counters_as_text(&self) -> String {
        let row =
            |((stage, name), count): (&(_, _), _)| format!("{count:>10}  {stage:<20} {name}\n");
        self.counters.iter().map(row).collect()
    }

    /// The slowest first.
    pub fn timings_as_text(&self) -> String {
        let total: Duration = self.timings.values().sum();
        let mut rows: Vec<_> = self.timings.iter().map(|(name, &time)| (&**name, time)).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.1));
        let mut text = String::new();
        for (name, time) in rows.into_iter().chain([("total", total)]) {
            let share = 100.0 * time.as_secs_f64() / total.as_secs_f64().max(f64::MIN_POSITIVE);
            _ = writeln!(text, "{:>10.3} ms {share:>5.1}%  {name}", 1e3 * time.as_secs_f64());
        }
        text
    }

    /// By stage, and then by name.
    pub fn counters_as_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!({});
        for ((stage, name), &count) in &self.counters {
            json[stage][name] = count.into();
        }
        json
    }

    /// In seconds.
    pub fn timings_as_json(&self) -> serde_json::Value {
        self.timings.iter().map(|(name, time)| (name.to_string(), time.as_secs_f64())).collect()
    }
}

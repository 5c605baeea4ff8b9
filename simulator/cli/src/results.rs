//! What is printed and written once a run is over.

use std::path::Path;

use cpu0_machine::{Machine, Stop};
use cpu0_views::{Dump, Explained, Summary};

use crate::Failure;
use crate::destination::Destination;
use crate::options::Options;
use crate::places::Region;
use crate::terminal::show;

/// The results that the options ask for, checked before the run.
pub struct Results {
    stats: bool,
    json: Option<Destination>,
    dumps: Vec<(String, Region)>,
}

impl Results {
    pub fn new(program: &Path, machine: &Machine, options: &Options) -> Result<Results, Failure> {
        let destination =
            |path: Option<&Path>| path.map(|path| Destination::new(path, program)).transpose();
        let dumps = options.dump.iter().map(|text| match Region::to_dump(text, machine) {
            Ok(region) => Ok((text.clone(), region)),
            Err(cause) => Err(Failure::usage(format!("--dump={text}: {cause}"))),
        });
        Ok(Results {
            stats: options.stats,
            json: destination(options.json.as_deref())?,
            dumps: dumps.collect::<Result<_, _>>()?,
        })
    }

    pub fn deliver(
        &self,
        machine: &Machine,
        stop: Stop,
        findings: Vec<Explained>,
    ) -> Result<(), Failure> {
        let mut summary = Summary::new(machine, stop);
        summary.findings = findings;
        for (name, region) in &self.dumps {
            let dump = Dump::new(machine, region.address, region.size()).expect("it was checked");
            if self.json.is_none() {
                show(format_args!("{name}:\n{dump}"));
            }
            summary.dumps.insert(name.clone(), dump);
        }
        if self.stats {
            show(&summary);
        }
        if let Some(json) = &self.json {
            json.write(|out| {
                serde_json::to_writer_pretty(&mut *out, &summary)?;
                writeln!(out)
            })?;
        }
        Ok(())
    }
}

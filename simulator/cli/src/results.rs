//! What is printed and written once a run is over.

use std::path::Path;

use cpu0_machine::{Machine, Stop};
use cpu0_views::{Explained, Report, Summary};

use crate::failure::Failure;
use crate::options::Options;
use crate::outputs::{Claimed, write};
use crate::places::Region;
use crate::terminal::{say, show};
use crate::watchers::Watchers;

/// The results that the options ask for, checked before the run.
pub struct Results {
    title: String,
    stats: bool,
    profile: bool,
    files: Claimed,
    report_functions: Vec<String>,
    report_cycle: Option<u64>,
    dumps: Vec<(String, Region)>,
}

impl Results {
    pub fn new(
        program: &Path,
        machine: &Machine,
        options: &Options,
        files: &Claimed,
    ) -> Result<Results, Failure> {
        let dumps = options.dump.iter().map(|text| match Region::to_dump(text, machine) {
            Ok(region) => Ok((text.clone(), region)),
            Err(cause) => Err(Failure::usage(format!("--dump={text}: {cause}"))),
        });
        Ok(Results {
            title: program.file_name().unwrap_or_default().to_string_lossy().into(),
            stats: options.stats,
            profile: options.profile,
            files: files.clone(),
            report_functions: options.report_function.clone(),
            report_cycle: options.report_cycle,
            dumps: dumps.collect::<Result<_, _>>()?,
        })
    }

    pub fn deliver(
        &self,
        machine: &Machine,
        stop: Stop,
        status: u8,
        findings: Vec<Explained>,
        watchers: Watchers,
    ) -> Result<(), Failure> {
        let mut summary = Summary::new(machine, stop);
        summary.exit_code = status;
        summary.findings = findings;
        for (name, region) in &self.dumps {
            let dump = region.dump(machine);
            if self.files.json.is_none() {
                show(format_args!("{name}:\n{dump}"));
            }
            summary.dumps.insert(name.clone(), dump);
        }
        if self.stats {
            show(&summary);
        }
        self.deliver_profile(machine, &mut summary, watchers)?;
        self.files.record(&summary)
    }

    fn deliver_profile(
        &self,
        machine: &Machine,
        summary: &mut Summary,
        watchers: Watchers,
    ) -> Result<(), Failure> {
        let Some(profiler) = watchers.profiler else { return Ok(()) };
        let profile = profiler.finish(machine.image());
        write(&self.files.callgrind, |out| profile.write_callgrind(out))?;
        write(&self.files.folded, |out| profile.write_folded(out))?;
        if let Some(recorder) = watchers.recorder {
            let (title, functions) = (&self.title, &self.report_functions);
            let report = Report { title, machine, summary, profile: &profile, functions };
            report.omissions(self.report_cycle).for_each(say);
            let page = report.render(recorder);
            write(&self.files.report, |out| out.write_all(page.as_bytes()))?;
        }
        if self.profile {
            show(format_args!("{}{profile}", if self.stats { "\n" } else { "" }));
            summary.profile = Some(profile);
        }
        Ok(())
    }
}

//! A teacher's own lab, from a TOML file: homework in C or assembly, judged under `--check=all`.
//!
//! The teacher's files are trusted, and read from the disk. A submission sees only `sources`.

mod case;
mod file;
mod rules;
mod sources;
mod template;

use std::path::Path;
use std::sync::Arc;

use cpu0_driver::{Compiler, Input, LARGEST_FILE, Options};
use cpu0_sim::Model;

use crate::frame::{File, Lab, Suite, Takes, cannot};
use case::Exercise;
use rules::Rules;
use sources::Shelf;

pub struct Homework {
    name: String,
    rules: Arc<Rules>,
}

impl Homework {
    pub fn open(path: &Path) -> Result<Homework, String> {
        let (name, folder) = (path.display().to_string(), path.parent().unwrap_or(path));
        let description = file::parse(&text(path)?).map_err(|error| format!("{name}:{error}"))?;
        let options = Options::from_flags(&description.flags);
        let options = options.map_err(|error| format!("{name}: in `flags`: {error}"))?;
        let input =
            |name: &String| read(&folder.join(name)).map(|it| Input::new(folder.join(name), it));
        // Compiled here, so that no header of a student's reaches them.
        let object = |name: &String| {
            let object = Compiler::new(options.clone()).to_object(&input(name)?);
            Ok(Input::new(format!("{name}.o"), object.map_err(|it| it.to_string())?.to_elf()))
        };
        let linked = description.link.iter().map(object).collect::<Result<_, String>>()?;
        let solution: Vec<_> = description.solution.iter().map(input).collect::<Result<_, _>>()?;
        let given = description.given.iter().map(|name| name.get_ref());
        let given =
            given.map(|name| Ok((name, input(name)?.contents))).collect::<Result<_, String>>()?;
        let secrets = solution.iter().map(|input| &*input.path).chain([path]);
        let shelf =
            Arc::new(Shelf { given, secrets: secrets.flat_map(Path::canonicalize).collect() });
        let model = description.machine.as_ref().map(|name| model(name, folder)).transpose()?;
        let rules =
            Rules { description, shelf, linked, solution, model: model.unwrap_or_default() };
        Ok(Homework { name, rules: Arc::new(rules) })
    }

    /// For a lab that gives no handout of its own.
    fn handout(&self) -> String {
        let description = &self.rules.description;
        let (files, cycles) =
            (description.submit.get_ref().join("`, `"), description.cycles.get_ref());
        format!(
            "# Homework\n\nHand in `{files}`. Unless a case says otherwise, it may take {cycles} cycles.\n\
             It must run without a fault under `cpu0sim --check=all`. To judge it, with the path of your\n\
             teacher's lab file:\n\n    \
             cpu0lab check PATH/TO/{} -- FOLDER\n",
            Path::new(&self.name).file_name().unwrap_or_default().display()
        )
    }
}

impl Lab for Homework {
    fn takes(&self) -> Takes {
        Takes::Sources
    }

    fn starter(&self) -> Vec<File> {
        let given = self.rules.shelf.given.0.iter();
        let mut files =
            Vec::from_iter(given.map(|(name, it)| File::new(&name.to_string_lossy(), &**it)));
        if !files.iter().any(|file| file.name == "README.md") {
            files.push(File::new("README.md", self.handout()));
        }
        files
    }

    fn suite(&self, random: &mut fastrand::Rng) -> Result<Suite, String> {
        let mut suite = Suite::new();
        for entry in self.rules.description.cases.iter().map(|entry| entry.get_ref()) {
            for number in 1..=entry.repeat.unwrap_or(1) {
                let case = Exercise::new(&self.rules, entry, &mut |range| random.i64(range));
                let case = case.map_err(|cause| format!("{}: {cause}", self.name))?;
                let suffix = entry.repeat.map(|_| format!("/{number}")).unwrap_or_default();
                suite.push((entry.name.clone() + &suffix, Box::new(case)));
            }
        }
        Ok(suite)
    }
}

fn model(name: &str, folder: &Path) -> Result<Model, String> {
    if let Some(preset) = Model::preset(name) {
        return Ok(preset);
    }
    let path = folder.join(name);
    Model::parse(name, &text(&path)?).map_err(|error| format!("{}:{error}", path.display()))
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    cpu0_files::read(path, LARGEST_FILE).map_err(|error| cannot("read", path, &error))
}

fn text(path: &Path) -> Result<String, String> {
    Ok(cpu0_text::decode_lossy(&read(path)?))
}

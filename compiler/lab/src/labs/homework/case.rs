//! One case of a teacher's lab: its inputs, the results that it expects, and its budget.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use cpu0_driver::Disk;
use itertools::Itertools;

use super::file::Entry;
use super::rules::{Observed, Results, Rules, number};
use super::sources::Sources;
use super::template::Choose;
use crate::frame::{Case, Cases, Failure, Figure, File, Submission, Verdict};

pub struct Exercise {
    rules: Arc<Rules>,
    template: Entry,
    /// What was drawn for each range of the template.
    numbers: Vec<(RangeInclusive<i64>, i64)>,
    entry: Entry,
    expected: Results,
    cycles_of_solution: Option<u64>,
}

impl Exercise {
    /// Fails if the teacher's solution does.
    pub fn new(
        rules: &Arc<Rules>,
        template: &Entry,
        choose: &mut Choose,
    ) -> Result<Exercise, String> {
        let mut numbers = Vec::new();
        let entry = template.filled(&mut |range| {
            let number = choose(range.clone());
            numbers.push((range, number));
            number
        })?;
        let (rules, template, expected) = (rules.clone(), template.clone(), stated(&entry));
        let mut case =
            Exercise { rules, template, numbers, entry, expected, cycles_of_solution: None };
        if !case.rules.solution.is_empty() {
            case.consult_solution().map_err(|failure| {
                format!(
                    "the solution fails the case `{}`:\n{}{failure}",
                    case.entry.name,
                    case.input()
                )
            })?;
        }
        Ok(case)
    }

    fn consult_solution(&mut self) -> Result<(), Failure> {
        let Exercise { rules, entry, .. } = self;
        let executable = rules.build(&rules.solution, Arc::new(Disk), entry)?;
        let observed = rules.run(&executable, entry, Duration::MAX)?;
        let is_default = entry.compare.is_empty() && !entry.states_a_result();
        if is_default && observed.results["output"].is_empty() {
            return Err(Failure::new("result", "it prints nothing, so say what to `compare`"));
        }
        for name in entry.compare.iter().map(String::as_str).chain(is_default.then_some("output")) {
            self.expected.entry(name.into()).or_insert_with(|| observed.results[name].clone());
        }
        self.cycles_of_solution = Some(observed.cycles);
        self.compare(&observed)
    }

    fn compare(&self, observed: &Observed) -> Result<(), Failure> {
        for (name, expected) in &self.expected {
            match &observed.results[name] {
                got if got == expected => {}
                got if name == "output" => return Err(first_difference(expected, got)),
                got => {
                    return Err(
                        Failure::new("result", format!("`{name}` is wrong")).with(expected, got)
                    );
                }
            }
        }
        let (cycles, budget) = (observed.cycles, self.rules.budget(&self.entry));
        if cycles > budget {
            let cause =
                format!("the results are right, but take {cycles} cycles of a budget of {budget}");
            return Err(Failure::new("budget", cause).with(format!("at most {budget}"), cycles));
        }
        Ok(())
    }
}

fn stated(entry: &Entry) -> Results {
    let memory = entry.memory.iter().map(|(place, values)| {
        (place.clone(), values.iter().map(|value| number(&value.clone().into())).join(", "))
    });
    let output = entry.output.clone().map(|output| ("output".into(), output));
    let status = entry.status.map(|status| ("status".into(), status.to_string()));
    memory.chain(output).chain(status).collect()
}

fn first_difference(expected: &str, got: &str) -> Failure {
    let pairs = expected.split_inclusive('\n').zip_longest(got.split_inclusive('\n'));
    let mut pairs = pairs.map(|pair| pair.left_and_right()).zip(1..);
    let ((expected, got), line) = pairs.find(|(pair, _)| pair.0 != pair.1).expect("they differ");
    let show =
        |line: Option<&str>| line.map_or("the end of the output".into(), |it| format!("{it:?}"));
    Failure::new("result", format!("line {line} of the output is wrong"))
        .with(show(expected), show(got))
}

impl Case for Exercise {
    fn judge(&self, submission: &Submission) -> Result<Verdict, Failure> {
        let Exercise { rules, entry, .. } = self;
        let submit = rules.description.submit.get_ref();
        let (sources, inputs) = Sources::open(&submission.work, submit, rules.shelf.clone())?;
        let executable = rules.build(&inputs, Arc::new(sources), entry)?;
        let observed = rules.run(&executable, entry, submission.timeout)?;
        self.compare(&observed)?;
        let references =
            [("budget", Some(rules.budget(entry))), ("solution", self.cycles_of_solution)];
        let references = references.into_iter().filter_map(|(name, it)| Some((name.into(), it?)));
        let (name, value, references) = ("cycles".into(), observed.cycles, references.collect());
        Ok(Verdict::Passed(vec![Figure { name, value, references }]))
    }

    fn input(&self) -> String {
        let Entry { input, arguments, call, set, .. } = &self.entry;
        let call = call.iter().map(|call| format!("call: {call}\n"));
        let arguments = arguments.iter().map(|argument| format!("argument: {argument:?}\n"));
        let set = set.iter().map(|assignment| format!("set: {assignment}\n"));
        let text = String::from_iter(call.chain(arguments).chain(set));
        if input.is_empty() && !text.is_empty() {
            text
        } else {
            format!("{text}input: {input:?}\n")
        }
    }

    fn files(&self) -> Vec<File> {
        vec![File::new("failing.txt", self.input()), File::new("failing.in", &*self.entry.input)]
    }

    /// One number moves towards the simplest of its range: all the way, half of it, or by one.
    fn smaller(&self) -> Cases<'_> {
        let moves = self.numbers.iter().enumerate().flat_map(|(index, (range, number))| {
            let simplest = 0.clamp(*range.start(), *range.end());
            let nearer =
                [simplest, simplest.midpoint(*number), number - (number - simplest).signum()];
            nearer.into_iter().dedup().filter(move |it| it != number).map(move |it| (index, it))
        });
        Box::new(moves.filter_map(|(index, number)| {
            let mut numbers = self.numbers.iter().map(|drawn| drawn.1).collect_vec();
            numbers[index] = number;
            let mut numbers = numbers.into_iter();
            let mut choose = |_| numbers.next().expect("the template is the same");
            Some(Box::new(Exercise::new(&self.rules, &self.template, &mut choose).ok()?) as _)
        }))
    }
}

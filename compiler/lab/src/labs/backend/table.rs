//! A table of templates, each of which stands for a text for every choice of its parameters.
//!
//! ```text
//! FEW: 0 1 -1                 A set of values, before the first template
//! == 4 arithmetic/{op}        The chapter that it needs, and its name
//! {op}: add sub               A parameter. Those in the name come first
//! {t} {a}: i8,1 i16,{op}      Two that vary together; a value may name an earlier one
//! {b}: FEW 7
//! The text, up to the next template
//! ```
//!
//! A parameter before the first template belongs to each that does not have its own of that name.

use itertools::Itertools;

pub struct Template {
    pub chapter: u8,
    name: &'static str,
    parameters: Vec<Parameter>,
    text: String,
}

struct Parameter {
    names: &'static str,
    values: Vec<&'static str>,
}

pub fn read(table: &'static str) -> Vec<Template> {
    let mut sections = table.split("\n== ");
    let heading = sections.next().unwrap_or_default().lines();
    let sets = heading.clone().filter_map(|line| line.split_once(": ")).collect_vec();
    let members = |word| sets.iter().find(|set| set.0 == word).map_or(word, |set| set.1).split(' ');
    let parameter = |line: &'static str| {
        let (names, values) = line.split_once(": ").filter(|_| line.starts_with('{'))?;
        Some(Parameter { names, values: values.split(' ').flat_map(members).collect() })
    };
    let template = |section: &'static str| {
        let mut lines = section.lines();
        let (chapter, name) = lines.next()?.split_once(' ')?;
        let own = lines.clone().map_while(parameter).collect_vec();
        let text = lines.skip(own.len()).join("\n");
        let parameters = heading.clone().filter_map(parameter).chain(own).collect();
        Some(Template { chapter: chapter.parse().ok()?, name, parameters, text })
    };
    sections.map(|section| template(section).expect("it has a chapter and a name")).collect()
}

impl Template {
    /// The name and the text for each choice of values. The last parameter varies fastest.
    pub fn instances(&self) -> impl Iterator<Item = (String, String)> {
        let choices = self.parameters.iter().map(|it| it.values.iter().copied());
        let filled =
            |values: Vec<_>| (self.fill(self.name, &values), self.fill(&self.text, &values));
        choices.multi_cartesian_product().map(filled)
    }

    /// The text for a random choice.
    pub fn draw(&self, random: &mut fastrand::Rng) -> String {
        let values = self.parameters.iter().map(|it| *pick(&it.values, random)).collect_vec();
        self.fill(&self.text, &values)
    }

    fn fill(&self, text: &str, values: &[&str]) -> String {
        let groups = self.parameters.iter().zip(values).rev();
        let pairs = groups.flat_map(|(it, values)| it.names.split(' ').zip_eq(values.split(',')));
        pairs.fold(text.into(), |text, (name, value)| text.replace(name, value))
    }
}

/// It draws 32 bits on any host, so that a seed means the same everywhere.
pub fn pick<'a, T>(choices: &'a [T], random: &mut fastrand::Rng) -> &'a T {
    &choices[random.u32(..choices.len() as u32) as usize]
}

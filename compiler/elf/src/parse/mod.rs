//! Reads assembly text in the GNU style, and feeds it to the [`Builder`] as items.
//!
//! The parser works hand in hand with the builder because `.if`, `.rept` and `li` depend on the
//! values that symbols have so far. It goes on after an error, at the next statement.

mod argument;
mod condition;
mod cursor;
mod directive;
mod expand;
mod expression;
mod instruction;
mod label_types;
mod mars;
mod pseudo;
mod slots;

use crate::build::{AssemblerOptions, Builder, Definition, SectionState};
use crate::source::{self, Origin, Statement};
use crate::{Error, Item, Symbol, mistakes};
use condition::Condition;
use cursor::{Cursor, Parsed};
use expand::{Frame, Macro, Recording};
use rustc_hash::{FxHashMap, FxHashSet};

use std::rc::Rc;

/// What lasts from one statement to the next, and from one `asm` statement's text to the next.
#[derive(Default)]
pub(crate) struct Parser<'files> {
    options: AssemblerOptions<'files>,
    label_types: label_types::LabelTypes,
    frames: Vec<Frame>,
    conditions: Vec<Condition>,
    recording: Option<Recording>,
    macros: FxHashMap<String, Rc<Macro>>,
    /// How many macros have been used, and how many bytes of text they and the like have made.
    invocations: u64,
    expanded: u64,
    /// How often each numbered label has been passed.
    numbered_labels: FxHashMap<u32, u32>,
    section_stack: Vec<SectionState>,
    /// The symbols that some expression still waits for.
    awaited: FxHashSet<Symbol>,
    pub modes: Modes,
    mode_stack: Vec<Modes>,
    /// Whether `.align 0` has stopped `.word` and its like from aligning themselves.
    packs_data: bool,
    /// The words that `.eqv` has made stand for text.
    equivalents: FxHashMap<Vec<u8>, Vec<u8>>,
    /// Whether no compiled code surrounds the text.
    is_whole_file: bool,
    slots: slots::SlotWatch,
    /// The first statement that names `$at`, and the first pseudo-instruction that overwrites it.
    at_named: Option<Origin>,
    at_borrowed: Option<Origin>,
    /// The latest number loaded into `$v0`, which tells what a `syscall` was meant to do.
    service: Option<i64>,
    /// A label with the name of a library routine, if no branch or return has come since.
    routine_label: Option<&'static str>,
    /// The directive of the latest statement, if that is a list of numbers, which may go on.
    open_list: Option<&'static str>,
}

/// What `.set` switches.
#[derive(Clone, Copy, Default)]
pub(crate) struct Modes {
    /// The assembler fills each delay slot, with a `nop`.
    pub reorder: bool,
    /// A pseudo-instruction of several words draws a warning.
    no_macro: bool,
    /// `$at` is the program's, and no pseudo-instruction may use it.
    no_at: bool,
}

/// The parser at work on one statement.
struct Line<'a, 'files> {
    parser: &'a mut Parser<'files>,
    builder: &'a mut Builder,
    cursor: Cursor<'a>,
}

impl<'files> Parser<'files> {
    pub fn new(options: &AssemblerOptions<'files>) -> Parser<'files> {
        Parser { options: *options, ..Parser::default() }
    }

    pub fn for_whole_file(options: &AssemblerOptions<'files>) -> Parser<'files> {
        let mut parser = Parser { is_whole_file: true, ..Parser::new(options) };
        parser.slots.is_on = true;
        parser
    }

    pub fn run(&mut self, builder: &mut Builder, file: &str, first_line: u32, text: &[u8]) {
        let (statements, in_comment) = source::split(file, first_line, text);
        self.push_frame(statements.into(), 0, false);
        while let Some(statement) = self.next_statement().filter(|_| !builder.has_given_up()) {
            builder.origin = Some(Origin { statement: statement.clone(), offset: 0 });
            let result = self.with_equivalents(&statement).and_then(|statement| {
                let cursor = Cursor::new(&statement.text);
                Line { parser: self, builder, cursor }.statement(&statement)
            });
            if let Err(fault) = result {
                if let (Some(origin), Some(offset)) = (&mut builder.origin, fault.offset) {
                    origin.offset = offset;
                }
                builder.report(fault.message);
            }
        }
        builder.origin = None;
        if in_comment {
            builder.report("the text ends inside a `/*` comment".into());
        }
    }

    /// Records the labels' types, and reports what was left open.
    pub fn finish(mut self, builder: &mut Builder) {
        self.report_slots(builder);
        if let Err(message) = self.label_types.write(builder) {
            builder.report(message);
        }
        if let (Some(named), Some(_)) = (self.at_named, &self.at_borrowed) {
            let Statement { file, line, .. } = &*named.statement;
            builder.origin = self.at_borrowed;
            builder.report(format!(
                "this overwrites `$at`, or `$1`, which the program uses at {file}:{line}; choose \
                 another register there, or load the number into a register of your own"
            ));
        }
        if let Some(recording) = self.recording {
            let closer = recording.brackets().1;
            builder.origin = recording.origin;
            builder.report(format!("this has no `{closer}`"));
        }
        for condition in self.conditions {
            builder.origin = condition.origin;
            builder.report("this has no `.endif`".into());
        }
    }
}

/// What stands before a colon.
enum Label {
    Named(String),
    Numbered(u32),
}

fn label(cursor: &mut Cursor<'_>) -> Option<Label> {
    let mut ahead = *cursor;
    let label = match ahead.peek()? {
        b'0'..=b'9' => Label::Numbered(ahead.word()?.parse().ok()?),
        _ => Label::Named(ahead.name().ok()?),
    };
    ahead.eat(":").then(|| {
        *cursor = ahead;
        label
    })
}

impl Line<'_, '_> {
    /// `label:* [name = expression | mnemonic operands]`
    fn statement(&mut self, statement: &Rc<Statement>) -> Parsed {
        let is_assembled = self.parser.recording.is_none() && !self.parser.is_skipping();
        loop {
            let offset = self.cursor.offset;
            self.builder.origin = Some(Origin { statement: statement.clone(), offset });
            match label(&mut self.cursor) {
                Some(label) if is_assembled => self.define_label(label)?,
                Some(_) => {}
                None => break,
            }
        }
        let start = self.cursor;
        let word = self.cursor.word();
        let name = word.unwrap_or_default().to_ascii_lowercase();
        if self.parser.recording.is_some() {
            self.record(&name, statement, start.offset)?;
        } else if let Some(result) = self.conditional(&name) {
            result?;
        } else if !is_assembled || start.at_end() {
            return Ok(());
        } else if let Some(directive) = self.continued_list(start, statement) {
            self.cursor = start;
            self.action(directive, directive)?;
        } else {
            let fault = || start.expected("an instruction, a directive or a label");
            self.action(word.ok_or_else(fault)?, &name)?;
        }
        self.end()
    }

    fn action(&mut self, word: &str, name: &str) -> Parsed {
        self.parser.open_list = mars::LISTS.into_iter().find(|&list| list == name);
        if self.cursor.eat("=") {
            if word == "." {
                return self.directive(".org");
            }
            let symbol = self.builder.names.intern(word);
            self.assign(symbol)
        } else if let Some(result) = self.expansion(name) {
            result
        } else if name.starts_with('.') {
            self.parser.label_types.note(name, self.builder);
            self.directive(name)
        } else {
            self.instruction(name)
        }
    }

    fn define_label(&mut self, label: Label) -> Parsed {
        let symbol = match label {
            Label::Named(name) => {
                self.parser.routine_label = mistakes::routine(&name).or(self.parser.routine_label);
                self.builder.names.intern(&name)
            }
            Label::Numbered(number) => {
                let passed = self.parser.numbered_labels.entry(number);
                let instance = *passed.and_modify(|count| *count += 1).or_insert(1);
                self.numbered_label(number, instance)
            }
        };
        self.parser.label_types.latest_label = Some(symbol);
        self.watch_label(symbol);
        self.push(Item::Label(symbol))
    }

    fn end(&self) -> Parsed {
        if self.cursor.at_end() { Ok(()) } else { Err(self.cursor.expected("the end of the line")) }
    }

    fn push(&mut self, item: Item) -> Parsed {
        Ok(self.builder.push(&item)?)
    }

    fn warn(&self, message: &str) {
        if let (Some(warn), Some(origin)) = (self.parser.options.warn, &self.builder.origin) {
            warn(Error { place: Some(origin.place()), ..Error::new(message) });
        }
    }

    fn is_defined(&self, symbol: Symbol) -> bool {
        *self.builder.symbols.definition(symbol) != Definition::Undefined
    }
}

/// An upper bound on the bytes that assembly text adds to the current section, or `None` if it
/// cannot be told from the text alone: then every branch across it must be a long one.
pub fn text_size_bound(source: &str) -> Option<u32> {
    let size = |statement: &Rc<Statement>| {
        let mut cursor = Cursor::new(&statement.text);
        while label(&mut cursor).is_some() {}
        match cursor.word().map(str::to_ascii_lowercase).as_deref() {
            None => Some(0),
            Some(name) => instruction::size_bound(name, cursor),
        }
    };
    source::split("", 1, source.as_bytes()).0.iter().map(size).sum()
}

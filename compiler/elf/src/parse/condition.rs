//! Conditional assembly. Statements in a branch that is not taken are read only for their own
//! conditions, to keep the nesting.

use super::argument::{squeeze, unquoted};
use super::cursor::Parsed;
use super::{Line, Parser};
use crate::source::Origin;

/// An open `.if`.
#[derive(Default)]
pub(super) struct Condition {
    pub origin: Option<Origin>,
    /// Whether the present branch is assembled.
    is_active: bool,
    /// Whether no later branch may be.
    is_decided: bool,
    has_else: bool,
}

impl Parser<'_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|condition| !condition.is_active)
    }
}

impl Line<'_, '_> {
    /// Carries out `name` if it opens, continues or closes a condition.
    pub(super) fn conditional(&mut self, name: &str) -> Option<Parsed> {
        let result = match name {
            _ if name.starts_with(".if") => {
                let (origin, is_decided) = (self.builder.origin.clone(), self.parser.is_skipping());
                self.parser.conditions.push(Condition { origin, is_decided, ..Default::default() });
                self.branch(name)
            }
            ".elseif" => self.branch(".if"),
            ".else" => self.branch(name),
            ".endif" => self.parser.conditions.pop().map(drop).ok_or("no `.if` is open".into()),
            _ => return None,
        };
        Some(result)
    }

    fn branch(&mut self, test: &str) -> Parsed {
        let condition = self.parser.conditions.last_mut().ok_or("no `.if` is open")?;
        let follows_else = std::mem::replace(&mut condition.has_else, test == ".else");
        ensure!(!follows_else, "this comes after the `.else`");
        condition.is_active = false;
        if condition.is_decided {
            self.cursor.take_rest();
        } else if self.test(test)? {
            let condition = self.parser.conditions.last_mut().expect("it was there above");
            (condition.is_active, condition.is_decided) = (true, true);
        }
        Ok(())
    }

    fn test(&mut self, name: &str) -> Parsed<bool> {
        Ok(match name {
            ".else" => true,
            ".if" | ".ifne" => self.number()? != 0,
            ".ifeq" => self.number()? == 0,
            ".iflt" => self.number()? < 0,
            ".ifle" => self.number()? <= 0,
            ".ifgt" => self.number()? > 0,
            ".ifge" => self.number()? >= 0,
            ".ifdef" | ".ifndef" | ".ifnotdef" => {
                let symbol = self.symbol()?;
                self.is_defined(symbol) == (name == ".ifdef")
            }
            ".ifb" | ".ifnb" => self.cursor.take_rest().is_empty() == (name == ".ifb"),
            ".ifc" | ".ifnc" => {
                let text = squeeze(self.cursor.take_rest());
                let comma = unquoted(&text).find(|&at| text[at] == b',');
                let comma = comma.ok_or("expected two texts with a comma between")?;
                (text[..comma] == text[comma + 1..]) == (name == ".ifc")
            }
            ".ifeqs" | ".ifnes" => {
                let first = self.cursor.string()?;
                self.cursor.expect(",")?;
                (first == self.cursor.string()?) == (name == ".ifeqs")
            }
            _ => return Err(format!("unknown directive `{name}`").into()),
        })
    }
}

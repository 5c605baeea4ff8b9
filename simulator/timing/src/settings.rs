//! Changes to a machine file from outside it, such as `data_cache.ways=4`.
//!
//! A setting is put into the file's parsed tables, so it meets the very checks that the file does.
//! Its place there is a position past the end of the text, by which a complaint finds it again.

use std::str::FromStr;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::{Model, ModelError, PredictorKind, file};

/// `KEY=VALUE` or `TABLE.KEY=VALUE`. Text needs no quotes, and no value takes the key or table out.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{key}={value}")]
pub struct Setting {
    pub key: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettingError {
    /// The file is wrong by itself.
    File(ModelError),
    /// These settings are wrong, or do not suit the rest of the machine.
    Settings { culprits: Vec<Setting>, message: String },
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Setting, String> {
        let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
        let (key, value) = parts.ok_or("expected KEY=VALUE, such as data_cache.ways=4")?;
        Ok(Setting { key: key.trim().into(), value: value.trim().into() })
    }
}

impl Model {
    /// As [`Model::parse`], with the settings applied in order. They become part of the name.
    pub fn parse_with(name: &str, text: &str, settings: &[Setting]) -> Result<Model, SettingError> {
        let unchanged = Model::parse(name, text).map_err(SettingError::File)?;
        if settings.is_empty() {
            return Ok(unchanged);
        }
        let mut tables = DeTable::parse(text).expect("it has just been read");
        for (place, setting) in (text.len() + 1..).zip(settings) {
            let blame =
                |message| SettingError::Settings { culprits: vec![setting.clone()], message };
            setting.apply(tables.get_mut(), place).map_err(blame)?;
        }
        drop_keys_of_other_predictors(tables.get_mut(), text.len());
        let mut model = file::read(name, tables).map_err(|(span, message)| {
            let own = span.start.checked_sub(text.len() + 1).map(|index| &settings[index..=index]);
            let is_incomplete = own.is_some() && message.starts_with("missing key");
            let hint =
                if is_incomplete { "; the machine had no such table, so set that too" } else { "" };
            SettingError::Settings {
                culprits: own.unwrap_or(settings).to_vec(),
                message: message + hint,
            }
        })?;
        if settings.iter().all(|setting| setting.key != "name") {
            model.name.extend(settings.iter().map(|setting| format!(" {setting}")));
        }
        Ok(model)
    }
}

/// A setting may change the kind of predictor, and the file's keys that only its own kind has then
/// go. They are those that lie before `end`, the end of its text.
fn drop_keys_of_other_predictors(tables: &mut DeTable, end: usize) -> Option<()> {
    let DeValue::Table(table) = tables.get_mut("predictor")?.get_mut() else { return None };
    let kind =
        PredictorKind::deserialize(ValueDeserializer::from(table.get("kind")?.clone())).ok()?;
    for (key, applies) in
        [("entries", kind.is_dynamic()), ("history_bits", kind == PredictorKind::Gshare)]
    {
        if !applies && table.get(key).is_some_and(|value| value.span().start < end) {
            table.remove(key);
        }
    }
    Some(())
}

impl Setting {
    fn apply<'a>(&'a self, mut table: &mut DeTable<'a>, place: usize) -> Result<(), String> {
        let mut key = self.key.as_str();
        if let Some((outer, inner)) = key.split_once('.') {
            let fresh = Spanned::new(place..place, DeValue::Table(DeTable::default()));
            let entry = table.entry(Spanned::new(place..place, outer.into())).or_insert(fresh);
            let DeValue::Table(entries) = entry.get_mut() else {
                return Err(format!("`{outer}` is not a table"));
            };
            (table, key) = (entries, inner);
        }
        let old = table.remove(key);
        if self.value.is_empty() {
            return old.map(drop).ok_or(format!(
                "no value is given, and the machine has no `{}` to take out",
                self.key
            ));
        }
        // What is no number, truth value or quoted string is text. So is any name.
        let is_plain = |value: &DeValue| {
            value.is_str() || key != "name" && !value.is_table() && !value.is_array()
        };
        let value = DeValue::parse(&self.value).ok().map(Spanned::into_inner).filter(is_plain);
        let value = value.unwrap_or(DeValue::String(self.value.as_str().into()));
        table.insert(Spanned::new(place..place, key.into()), Spanned::new(place..place, value));
        Ok(())
    }
}

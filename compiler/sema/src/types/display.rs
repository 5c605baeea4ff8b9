//! Types as C spells them, for messages.

use cpu0_syntax::Names;

use super::{Kind, Length, Qualifiers, Rank, Record, Type, Types};

/// Parameter lists nested deeper than this are abbreviated.
const MAX_SHOWN_DEPTH: u32 = 4;

impl Types {
    pub fn spell(&self, ty: Type, names: &Names) -> String {
        self.spell_at(ty, names, 0)
    }

    /// Builds the abstract declarator from the inside out, then puts the base type before it.
    fn spell_at(&self, mut ty: Type, names: &Names, depth: u32) -> String {
        let mut declarator = String::new();
        loop {
            if declarator.starts_with('*') && (self.is_array(ty) || self.is_function(ty)) {
                declarator = format!("({})", declarator.trim_end());
            }
            match self.kind(ty) {
                Kind::Pointer(target) => {
                    declarator = format!("*{}{declarator}", spell_qualifiers(ty.qualifiers));
                    ty = target;
                }
                Kind::Array(element, length) => {
                    match length {
                        Length::Fixed(count) => declarator += &format!("[{count}]"),
                        Length::Unknown => declarator += "[]",
                        Length::Variable(_) | Length::Unspecified => declarator += "[*]",
                    }
                    ty = element;
                }
                Kind::Function(id) => {
                    let signature = &self.signatures[id];
                    let spell = |&ty| self.spell_at(ty, names, depth + 1);
                    let mut list: Vec<String> = match signature.parameters.as_slice() {
                        [] if signature.has_prototype && !signature.variadic => vec!["void".into()],
                        _ if depth >= MAX_SHOWN_DEPTH => vec!["…".into()],
                        parameters => parameters.iter().map(spell).collect(),
                    };
                    list.extend(signature.variadic.then(|| "...".into()));
                    declarator += &format!("({})", list.join(", "));
                    ty = signature.result;
                }
                _ => break,
            }
        }
        let space = if declarator.starts_with('[') { "" } else { " " };
        let (qualifiers, base) = (spell_qualifiers(ty.qualifiers), self.spell_base(ty, names));
        format!("{qualifiers}{base}{space}{declarator}").trim_end().to_owned()
    }

    /// The name of a type that is not derived from another.
    pub fn spell_base(&self, ty: Type, names: &Names) -> String {
        let tagged = |keyword, tag: Option<_>| {
            format!("{keyword} {}", tag.map_or("<anonymous>", |tag| names.text(tag)))
        };
        match self.kind(ty) {
            Kind::Void => "void".into(),
            Kind::Null => "nullptr_t".into(),
            Kind::Integer(_) if ty.is(Type::CHAR) => "char".into(),
            Kind::Integer(integer) => {
                let (sign, name) = match integer.rank {
                    Rank::Bool => return "_Bool".into(),
                    Rank::Char => ("signed ", "char"),
                    Rank::Short => ("", "short"),
                    Rank::Int => ("", "int"),
                    Rank::Long => ("", "long"),
                    Rank::LongLong => ("", "long long"),
                };
                format!("{}{name}", if integer.signed { sign } else { "unsigned " })
            }
            Kind::Floating(4) => "float".into(),
            Kind::Floating(_) if ty.is(Type::DOUBLE) => "double".into(),
            Kind::Floating(_) => "long double".into(),
            Kind::Complex(real) => format!("_Complex {}", self.spell_base(real, names)),
            Kind::Vector(vector) => {
                format!("__vector({}) {}", vector.count, self.spell_base(vector.element, names))
            }
            Kind::Enum(id) => tagged("enum", self.enums[id].tag),
            Kind::Record(id) => match &self.records[id] {
                Record { tag: None, typedef_name: Some(name), .. } => names.text(*name).into(),
                record => tagged(if record.is_union { "union" } else { "struct" }, record.tag),
            },
            _ => "<unknown>".into(),
        }
    }
}

/// Each qualifier, followed by a space.
pub(crate) fn spell_qualifiers(qualifiers: Qualifiers) -> String {
    let spell = |name: &str| name.to_lowercase().replace("atomic", "_Atomic") + " ";
    qualifiers.iter_names().map(|(name, _)| spell(name)).collect()
}

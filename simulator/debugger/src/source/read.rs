//! Reads `.debug_info` in one pass. What is damaged or unknown is left out.

use std::ops::Range;
use std::rc::Rc;

use cpu0_image::{ADDRESS_LIMIT, Image, Meaning, Shape, SymbolKind, printable};
use gimli::{AttributeValue, DwAt, EndianSlice, Reader, RunTimeEndian};

use super::{Bits, Function, Locator, Member, Outline, Program, Type, TypeId, Variable};

type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

const LONGEST_NAME: usize = 1024;

/// What the children of an entry belong to.
#[derive(Clone)]
enum Parent {
    Unit,
    /// The latest function, or a block of it.
    Code(Option<Rc<[Range<u32>]>>),
    Type(TypeId),
    Ignored,
}

impl Program {
    pub fn read(image: &Image) -> Program {
        let dwarf = image.dwarf();
        let mut program = Program { held_globals: image.held_globals(), ..Program::default() };
        let mut headers = dwarf.units();
        let units = std::iter::from_fn(|| dwarf.unit(headers.next().ok()??).ok());
        for (number, unit) in units.enumerate() {
            program.read_unit(unit.unit_ref(&dwarf), number);
        }
        program.functions.sort_by_key(|function| function.code.start);
        program.read_outlines(image);
        program
    }

    fn read_outlines(&mut self, image: &Image) {
        let may_be_data = |kind| matches!(kind, SymbolKind::Object | SymbolKind::Label);
        for symbol in image.symbols.iter().filter(|symbol| may_be_data(symbol.kind)) {
            let shape = image.variable(symbol).shape;
            let Some(element) = shape.element() else { continue };
            let is_scalar = symbol.kind == SymbolKind::Object && symbol.size == element.size;
            let whole = match shape {
                Shape::Array(_, lengths) => Some(self.types.add_array(element, &lengths)),
                _ => is_scalar.then(|| self.types.add_array(element, &[])),
            };
            let element = self.types.add_array(element, &[]);
            self.outlines.insert(symbol.address, Outline { element, whole });
        }
    }

    fn read_unit(&mut self, unit: gimli::UnitRef<Bytes>, number: usize) {
        let mut cursor = unit.entries();
        let mut parents = Vec::new();
        while let Ok(Some((descent, raw))) = cursor.next_dfs() {
            parents.truncate(parents.len().saturating_add_signed(descent - 1));
            let entry = Entry { raw, unit, unit_number: number };
            let role = match parents.last() {
                None => Parent::Unit,
                Some(parent) => self.read_entry(&entry, parent).unwrap_or(Parent::Ignored),
            };
            parents.push(role);
        }
    }

    fn read_entry(&mut self, entry: &Entry, parent: &Parent) -> Option<Parent> {
        if let Some(ty) = entry.as_type() {
            self.types.0.insert(entry.id()?, ty);
            return entry.id().map(Parent::Type);
        }
        match (entry.raw.tag(), parent) {
            (gimli::DW_TAG_subprogram, Parent::Unit) => {
                self.functions.push(entry.as_function()?);
                return Some(Parent::Code(None));
            }
            (gimli::DW_TAG_lexical_block, Parent::Code(_)) => {
                return Some(Parent::Code(Some(entry.code().into())));
            }
            (gimli::DW_TAG_variable, Parent::Unit) => self.globals.push(entry.as_variable(None)?),
            (gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter, Parent::Code(scope)) => {
                self.functions.last_mut()?.variables.push(entry.as_variable(scope.clone())?);
            }
            (_, &Parent::Type(id)) => self.read_part(entry, id)?,
            _ => {}
        }
        None
    }

    fn read_part(&mut self, entry: &Entry, whole: TypeId) -> Option<()> {
        match (entry.raw.tag(), self.types.0.get_mut(&whole)?) {
            (gimli::DW_TAG_member, Type::Record { members, .. }) => {
                members.push(entry.as_member()?)
            }
            (gimli::DW_TAG_formal_parameter, Type::Function { parameters, .. }) => {
                parameters.push(entry.ty())
            }
            (gimli::DW_TAG_enumerator, Type::Enumeration { values, .. }) => {
                let value = match entry.value(gimli::DW_AT_const_value)? {
                    AttributeValue::Sdata(value) => value.into(),
                    value => value.udata_value()?.into(),
                };
                values.push((entry.name(), value));
            }
            (gimli::DW_TAG_subrange_type, Type::Array { count: count @ None, .. }) => {
                let last = entry.number(gimli::DW_AT_upper_bound);
                *count = entry.number(gimli::DW_AT_count).or_else(|| last?.checked_add(1));
            }
            // Other compilers give all dimensions to one entry. Those arrays are not understood.
            (gimli::DW_TAG_subrange_type, array) => *array = Type::Void,
            _ => {}
        }
        Some(())
    }
}

struct Entry<'e, 'a> {
    raw: &'e gimli::DebuggingInformationEntry<'e, 'e, Bytes<'a>>,
    unit: gimli::UnitRef<'e, Bytes<'a>>,
    unit_number: usize,
}

impl<'a> Entry<'_, 'a> {
    fn id(&self) -> Option<TypeId> {
        Some(TypeId(self.raw.offset().to_debug_info_offset(&self.unit.header)?.0))
    }

    fn value(&self, name: DwAt) -> Option<AttributeValue<Bytes<'a>>> {
        self.raw.attr_value(name).ok()?
    }

    fn number(&self, name: DwAt) -> Option<u32> {
        self.value(name)?.udata_value()?.try_into().ok()
    }

    fn name(&self) -> String {
        self.text(self.value(gimli::DW_AT_name))
    }

    fn file(&self) -> String {
        let Some(AttributeValue::FileIndex(number)) = self.value(gimli::DW_AT_decl_file) else {
            return String::new();
        };
        let file = self.unit.line_program.as_ref().and_then(|lines| lines.header().file(number));
        self.text(file.map(|file| file.path_name()))
    }

    /// It is made harmless to a terminal.
    fn text(&self, string: Option<AttributeValue<Bytes<'a>>>) -> String {
        let name = string.and_then(|name| self.unit.attr_string(name).ok());
        printable(name.map_or(&[], |name| &name.slice()[..name.len().min(LONGEST_NAME)]))
    }

    fn tagged_name(&self, keyword: &str) -> String {
        let name = self.name();
        format!("{keyword} {}", if name.is_empty() { "{...}" } else { &name })
    }

    fn ty(&self) -> TypeId {
        let start = self.unit.header.offset().as_debug_info_offset().map_or(0, |start| start.0);
        match self.value(gimli::DW_AT_type) {
            Some(AttributeValue::UnitRef(offset)) => TypeId(start.saturating_add(offset.0)),
            Some(AttributeValue::DebugInfoRef(offset)) => TypeId(offset.0),
            _ => TypeId::VOID,
        }
    }

    /// Without what the linker has dropped.
    fn code(&self) -> Vec<Range<u32>> {
        let Ok(mut ranges) = self.unit.die_ranges(self.raw) else { return Vec::new() };
        let ranges = std::iter::from_fn(|| ranges.next().ok()?);
        let kept = ranges.filter(|range| range.begin < ADDRESS_LIMIT.into());
        kept.map(|range| range.begin as u32..range.end as u32).collect()
    }

    fn locator(&self, name: DwAt) -> Option<Locator> {
        let code = self.value(name)?.exprloc_value()?.0;
        Some(Locator {
            bytes: code.to_vec(),
            endian: code.endian(),
            encoding: self.unit.encoding(),
        })
    }

    fn as_function(&self) -> Option<Function> {
        Some(Function {
            name: self.name(),
            code: self.code().into_iter().next()?,
            result: self.ty(),
            unit: self.unit_number,
            frame_base: self.locator(gimli::DW_AT_frame_base),
            variables: Vec::new(),
        })
    }

    fn as_variable(&self, scope: Option<Rc<[Range<u32>]>>) -> Option<Variable> {
        let is_defined = self.value(gimli::DW_AT_declaration).is_none();
        Some(Variable {
            name: Some(self.name()).filter(|name| is_defined && !name.is_empty())?,
            file: self.file(),
            is_external: self.value(gimli::DW_AT_external).is_some(),
            ty: self.ty(),
            unit: self.unit_number,
            is_parameter: self.raw.tag() == gimli::DW_TAG_formal_parameter,
            scope,
            location: self.locator(gimli::DW_AT_location),
        })
    }

    fn as_member(&self) -> Option<Member> {
        let (offset, bits) = match self.number(gimli::DW_AT_bit_size) {
            Some(width @ 1..=64) => {
                let position = self.value(gimli::DW_AT_data_bit_offset)?.udata_value()?;
                ((position / 8) as u32, Some(Bits { skipped: position as u32 % 8, width }))
            }
            Some(_) => return None,
            None => (self.number(gimli::DW_AT_data_member_location).unwrap_or(0), None),
        };
        Some(Member { name: self.name(), ty: self.ty(), offset, bits })
    }

    fn as_type(&self) -> Option<Type> {
        let (target, size) = (self.ty(), self.number(gimli::DW_AT_byte_size));
        let scalar_size = size.filter(|size| matches!(size, 1 | 2 | 4 | 8));
        let record =
            |keyword| Type::Record { name: self.tagged_name(keyword), size, members: vec![] };
        Some(match self.raw.tag() {
            gimli::DW_TAG_base_type => {
                Type::Base { name: self.name(), size: scalar_size?, meaning: self.meaning()? }
            }
            gimli::DW_TAG_pointer_type => Type::Pointer(target),
            gimli::DW_TAG_const_type => Type::Qualified { qualifier: "const", target },
            gimli::DW_TAG_volatile_type => Type::Qualified { qualifier: "volatile", target },
            gimli::DW_TAG_restrict_type => Type::Qualified { qualifier: "restrict", target },
            gimli::DW_TAG_typedef => Type::Alias { name: self.name(), target },
            gimli::DW_TAG_array_type => Type::Array { element: target, count: None },
            gimli::DW_TAG_structure_type => record("struct"),
            gimli::DW_TAG_union_type => record("union"),
            gimli::DW_TAG_enumeration_type => Type::Enumeration {
                name: self.tagged_name("enum"),
                size: scalar_size?,
                values: vec![],
            },
            gimli::DW_TAG_subroutine_type => Type::Function { result: target, parameters: vec![] },
            _ => return None,
        })
    }

    fn meaning(&self) -> Option<Meaning> {
        let AttributeValue::Encoding(encoding) = self.value(gimli::DW_AT_encoding)? else {
            return None;
        };
        Some(match encoding {
            gimli::DW_ATE_boolean => Meaning::Boolean,
            gimli::DW_ATE_float => Meaning::Float,
            gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Meaning::Signed,
            gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char => Meaning::Unsigned,
            _ => return None,
        })
    }
}

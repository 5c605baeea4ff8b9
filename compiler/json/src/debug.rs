//! The debugging information, which a pass hands on as it is.

use std::sync::Arc;

use cpu0_ir::Location;
use cpu0_ir::debug::{self, SourceType, Storage, Variable, Visibility};

use crate::schema::objects;

/// Deeper than C's blocks may nest.
const DEEPEST_SCOPE: usize = 4096;
/// Beyond the bits of any object.
const LAST_BIT: u64 = 1 << 35;

objects! {
    pub struct Unit {
        files: Vec<String>,
        texts: Vec<(String, Text)>,
        types: Vec<SourceType>,
        entities: Vec<Entity>,
    }

    #[serde(untagged, expecting = "expected a string or a list of bytes")]
    enum Text {
        String(String),
        Bytes(Vec<u8>),
    }

    struct Entity {
        r#type: usize,
        name: String,
        location: Location,
        visibility: Visibility,
        /// The tree in preorder, so that the document's depth does not grow with the program's.
        scopes: Vec<Scope>,
    }

    struct Scope {
        depth: usize,
        start: Location,
        end: Location,
        variables: Vec<Variable>,
    }
}

impl Unit {
    pub fn new(unit: &debug::Unit) -> Unit {
        let text = |(name, bytes): &(String, Vec<u8>)| match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => (name.clone(), Text::String(text.to_owned())),
            _ => (name.clone(), Text::Bytes(bytes.clone())),
        };
        Unit {
            files: unit.files.clone(),
            texts: unit.texts.iter().map(text).collect(),
            types: unit.types.clone(),
            entities: unit.entities.iter().map(Entity::new).collect(),
        }
    }

    pub fn read(self) -> Result<Arc<debug::Unit>, &'static str> {
        self.check_references()?;
        self.check_cycles()?;
        let Unit { files, texts, types, entities } = self;
        let texts = texts.into_iter().map(|(name, text)| match text {
            Text::String(text) => (name, text.into_bytes()),
            Text::Bytes(bytes) => (name, bytes),
        });
        let entities = entities.into_iter().map(Entity::read).collect::<Result<_, _>>()?;
        Ok(Arc::new(debug::Unit { files, texts: texts.collect(), types, entities }))
    }

    fn check_references(&self) -> Result<(), &'static str> {
        let mut types = Vec::from_iter(self.entities.iter().map(|entity| entity.r#type));
        for ty in &self.types {
            types.extend(wrapped(ty));
            if let SourceType::Record { members, .. } = ty {
                types.extend(members.iter().map(|member| member.ty));
                if members.iter().any(|member| member.bit_offset > LAST_BIT) {
                    return Err("a member lies beyond any object");
                }
            } else if let SourceType::Function { parameters, .. } = ty {
                types.extend(parameters.iter().flatten());
            }
        }
        let scopes = self.entities.iter().flat_map(|entity| &entity.scopes);
        for variable in scopes.flat_map(|scope| &scope.variables) {
            types.push(variable.ty);
            if matches!(variable.storage, Storage::Static(entity) if entity >= self.entities.len())
            {
                return Err("a variable refers to an entity that does not exist");
            }
        }
        let all_exist = types.iter().all(|&ty| ty < self.types.len());
        if all_exist { Ok(()) } else { Err("it refers to a type that does not exist") }
    }

    /// Only through a record may a type lead back to itself.
    fn check_cycles(&self) -> Result<(), &'static str> {
        let mut first_walk = vec![None; self.types.len()];
        for start in 0..self.types.len() {
            let mut next = Some(start);
            while let Some(ty) = next.filter(|&ty| first_walk[ty].is_none()) {
                first_walk[ty] = Some(start);
                next = wrapped(&self.types[ty]);
                if next.is_some_and(|ty| first_walk[ty] == Some(start)) {
                    return Err("a type is defined by itself");
                }
            }
        }
        Ok(())
    }
}

/// The type that another is derived from.
fn wrapped(ty: &SourceType) -> Option<usize> {
    use SourceType::*;
    match *ty {
        Void | Base { .. } | Record { .. } => None,
        Pointer(inner) | Const(inner) | Volatile(inner) | Alias { target: inner, .. } => {
            Some(inner)
        }
        Array { element: inner, .. } | Enumeration { underlying: inner, .. } => Some(inner),
        Function { result, .. } => Some(result),
    }
}

impl Entity {
    fn new(entity: &debug::Entity) -> Entity {
        let mut pending = Vec::from_iter(entity.body.iter().map(|scope| (0, scope)));
        let mut scopes = Vec::new();
        while let Some((depth, scope)) = pending.pop() {
            let variables = scope.variables.clone();
            scopes.push(Scope { depth, start: scope.start, end: scope.end, variables });
            pending.extend(scope.scopes.iter().rev().map(|inner| (depth + 1, inner)));
        }
        let debug::Entity { ref name, ty, location, visibility, .. } = *entity;
        Entity { r#type: ty, name: name.clone(), location, visibility, scopes }
    }

    fn read(self) -> Result<debug::Entity, &'static str> {
        // Going backwards, a scope's children are on top of the stack when its turn comes.
        let mut stack = Vec::<(usize, debug::Scope)>::new();
        for Scope { depth, start, end, variables } in self.scopes.into_iter().rev() {
            if depth > DEEPEST_SCOPE {
                return Err("the scopes nest too deeply");
            }
            let children = std::iter::from_fn(|| stack.pop_if(|top| top.0 == depth + 1));
            let scopes = children.map(|child| child.1).collect();
            stack.push((depth, debug::Scope { start, end, variables, scopes }));
        }
        let body = stack.pop_if(|top| top.0 == 0).map(|top| top.1);
        if !stack.is_empty() {
            return Err("the scopes do not form a tree");
        }
        let Entity { r#type: ty, name, location, visibility, .. } = self;
        Ok(debug::Entity { name, ty, location, visibility, body })
    }
}

//! Random C programs that are free of undefined behaviour, and print checksums of all they compute.
//!
//! They have integers of every width, floats, aliasing pointers, structs with bit-fields, unions,
//! allocated memory that changes its type, calls with many or variadic arguments, switches, and nested
//! and irreducible loops. They rely on what every 32-bit compiler defines alike, such as wrapping
//! conversions, and on the byte order.

mod expression;
mod heap;
mod numbers;
mod statement;
mod types;

use types::{INT, LENGTH, Scalar, Struct, Type, Variable};

use crate::outline::{Dice, Node, Outline};

/// The C program of an outline.
pub fn program(outline: &Outline) -> String {
    let mut writer = Writer::new(outline.seed);
    writer.globals();
    for (index, body) in outline.functions.iter().enumerate() {
        writer.dice = Dice(outline.seed ^ (index as u64 + 1) << 32);
        writer.function(body);
    }
    writer.dice = Dice(!outline.seed);
    writer.main();
    writer.text
}

/// The statement that adds a scalar to the checksum.
fn mix_scalar(text: &str, scalar: Scalar) -> String {
    format!("mix{}({text});", if scalar.is_float() { "_float" } else { "" })
}

#[derive(Clone)]
struct Signature {
    result: Type,
    parameters: Vec<Type>,
    /// What callers pass for the `...`.
    variadic: Vec<Scalar>,
    /// A global points to the function.
    has_pointer: bool,
}

struct Writer {
    text: String,
    indent: usize,
    dice: Dice,
    with_floats: bool,
    structs: Vec<Struct>,
    /// The few types that pointers point to, so that they often alias.
    pointees: Vec<Scalar>,
    /// So far; the last is that of the function being written.
    signatures: Vec<Signature>,
    /// In scope.
    variables: Vec<Variable>,
    /// Those of the enclosing loops, which nothing assigns.
    counters: Vec<String>,
    /// Expressions that are still in scope.
    recent: Vec<(Scalar, String)>,
    labels: usize,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let with_floats = dice.one_in(3);
        Self {
            text: include_str!("prelude.c").to_owned(),
            indent: 0,
            structs: (0..=dice.below(2)).map(|_| Struct::new(&mut dice, with_floats)).collect(),
            pointees: vec![Scalar::integer(&mut dice), Scalar::any(&mut dice, with_floats)],
            dice,
            with_floats,
            signatures: Vec::new(),
            variables: Vec::new(),
            counters: Vec::new(),
            recent: Vec::new(),
            labels: 0,
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(["    ".repeat(self.indent).as_str(), line.as_ref(), "\n"]);
    }

    fn scalar(&mut self) -> Scalar {
        Scalar::any(&mut self.dice, self.with_floats)
    }

    /// A type that can be passed to a function.
    fn value_type(&mut self) -> Type {
        let (pointee, index) =
            (self.dice.pick(&self.pointees), self.dice.below(self.structs.len()));
        match self.dice.below(14) {
            0 => Type::Pointer(pointee),
            1 | 2 => Type::Window(pointee),
            3 => Type::Struct(index),
            4 => Type::StructPointer(index),
            5 => Type::Scalar(pointee),
            _ => Type::Scalar(self.scalar()),
        }
    }

    fn globals(&mut self) {
        let mut types = vec![Type::Union, Type::Volatile(Scalar::integer(&mut self.dice))];
        for index in 0..self.structs.len() {
            self.line(self.structs[index].define(index));
            types.push(Type::Struct(index));
        }
        types.extend(
            self.pointees.iter().flat_map(|&scalar| [Type::Array(scalar), Type::Scalar(scalar)]),
        );
        for ty in types {
            let storage = self.dice.pick(&["", "static "]);
            self.define(storage, ty, true);
        }
        for _ in 0..self.dice.below(5) {
            let ty = self.value_type();
            self.define("static ", ty, true);
        }
    }

    fn define(&mut self, storage: &str, ty: Type, is_global: bool) {
        let name = format!("{}{}", if is_global { 'g' } else { 'v' }, self.variables.len());
        let literals = |dice: &mut Dice, scalars: Vec<Scalar>| {
            let given = if dice.one_in(4) { 1 + dice.below(scalars.len()) } else { scalars.len() };
            format!(
                "{{ {} }}",
                scalars[..given]
                    .iter()
                    .map(|scalar| scalar.literal(dice))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        let initial = match ty {
            Type::Scalar(scalar) if !is_global => self.value(scalar, 0),
            Type::Scalar(scalar) | Type::Volatile(scalar) => scalar.literal(&mut self.dice),
            Type::Array(scalar) => literals(&mut self.dice, vec![scalar; LENGTH]),
            Type::Union => format!("{{ {{ {}ull }} }}", self.dice.bits()),
            Type::Struct(index) => literals(
                &mut self.dice,
                self.structs[index].leaves().iter().map(|leaf| leaf.1.scalar()).collect(),
            ),
            _ if is_global => self.address_constant(ty),
            _ => self.pointer(ty, false),
        };
        let definition = match ty {
            Type::Scalar(scalar) if !is_global && self.dice.one_in(4) => {
                self.in_c23(scalar, &name, &initial)
            }
            _ => format!("{storage}{} = {initial};", ty.declare(&name)),
        };
        self.line(definition);
        self.variables.push(Variable { name, ty, is_global });
    }

    /// The definition of a local scalar in one of C23's forms.
    fn in_c23(&mut self, scalar: Scalar, name: &str, initial: &str) -> String {
        match self.dice.below(3) {
            0 => format!("auto {name} = ({scalar})({initial});"),
            1 => format!("typeof_unqual(const {scalar}) {name} = {initial};"),
            _ => format!(
                "constexpr struct {{ char first; {scalar} second; }} {name}_start = {{ 1, ({scalar}){} }}; \
                 {scalar} {name} = {name}_start.second;",
                scalar.literal(&mut self.dice)
            ),
        }
    }

    /// The initial value of a global pointer may not come from another pointer.
    fn address_constant(&mut self, ty: Type) -> String {
        let all = self.variables.clone();
        self.variables.retain(|variable| !variable.ty.is_pointer());
        let address = self.pointer(ty, true);
        self.variables = all;
        address
    }

    fn signature(&mut self) -> Signature {
        let count = self.dice.pick(&[0, 1, 2, 2, 3, 4, 6, 10]);
        let mut parameters: Vec<_> = (0..count).map(|_| self.value_type()).collect();
        let mut variadic = Vec::new();
        if self.dice.one_in(8) {
            parameters.push(Type::Scalar(INT));
            variadic.extend((0..=self.dice.below(4)).map(|_| self.scalar().promoted()));
        }
        let result =
            Some(self.value_type()).filter(|ty| !ty.is_pointer()).unwrap_or(Type::Scalar(INT));
        Signature { result, parameters, variadic, has_pointer: self.dice.one_in(5) }
    }

    fn function(&mut self, body: &[Node]) {
        let (index, global_count, signature) =
            (self.signatures.len(), self.variables.len(), self.signature());
        self.signatures.push(signature.clone());
        self.header(index, &signature);
        self.indent = 1;
        self.line("int rounds = 4;");
        if !signature.variadic.is_empty() {
            self.take_variadic_arguments(&signature.variadic);
        }
        for _ in 0..self.dice.pick(&[1, 3, 5, 8, 14]) {
            let ty = match self.dice.below(16) {
                0 => Type::Array(self.dice.pick(&self.pointees)),
                1 => Type::Union,
                _ => self.value_type(),
            };
            self.define("", ty, false);
        }
        let ending = Dice(self.dice.bits());
        self.indent = 0;
        self.block(body);
        self.line("done:");
        (self.indent, self.dice) = (1, ending);
        let locals = self.variables[global_count..].to_vec();
        for variable in locals {
            if !self.dice.one_in(3) {
                self.mix(&variable);
            }
        }
        let result = self.argument(signature.result, 1);
        self.line(format!("return {result};"));
        self.indent = 0;
        self.line("}");
        self.variables.truncate(global_count);
        self.recent.clear();
    }

    fn header(&mut self, index: usize, signature: &Signature) {
        let mut parameters = Vec::new();
        for &ty in &signature.parameters {
            let name = format!("v{}", self.variables.len());
            parameters.push(ty.declare(&name));
            self.variables.push(Variable { name, ty, is_global: false });
        }
        if !signature.variadic.is_empty() {
            parameters.push("...".to_owned());
        }
        let parameters =
            if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let storage =
            self.dice.pick(&["", "static ", "static ", "static __attribute__((noinline)) "]);
        let header =
            format!("{storage}{}({parameters})", signature.result.declare(&format!("f{index}")));
        if signature.has_pointer {
            self.line(format!("{header};"));
            self.line(format!(
                "{}({parameters}) = f{index};",
                signature.result.declare(&format!("(*to_f{index})"))
            ));
        }
        self.line(format!("{header} {{"));
    }

    fn take_variadic_arguments(&mut self, scalars: &[Scalar]) {
        self.line(format!("va_list list; va_start(list, v{});", self.variables.len() - 1));
        for &scalar in scalars {
            let name = format!("v{}", self.variables.len());
            self.line(format!("{scalar} {name} = va_arg(list, {scalar});"));
            self.variables.push(Variable { name, ty: Type::Scalar(scalar), is_global: false });
        }
        self.line("va_end(list);");
    }

    /// Adds a variable to the checksum.
    fn mix(&mut self, Variable { name, ty, .. }: &Variable) {
        let line = match *ty {
            Type::Scalar(scalar) | Type::Volatile(scalar) => mix_scalar(name, scalar),
            Type::Pointer(scalar) | Type::Window(scalar) => mix_scalar(&format!("*{name}"), scalar),
            Type::Array(scalar) => {
                format!(
                    "for (int k = 0; k < {LENGTH}; k++) {}",
                    mix_scalar(&format!("{name}[k]"), scalar)
                )
            }
            Type::Union => format!("mix({name}.of64[0]);"),
            Type::Struct(index) => self.structs[index]
                .leaves()
                .iter()
                .map(|(leaf, member)| mix_scalar(&format!("{name}.{leaf}"), member.scalar()))
                .collect(),
            Type::StructPointer(_) => return,
        };
        self.line(line);
    }

    fn main(&mut self) {
        self.line("int main(void) {");
        self.indent = 1;
        self.line("heap = calloc(8, 1);");
        for callee in (0..self.signatures.len()).rev() {
            let result = Variable {
                name: format!("r{callee}"),
                ty: self.signatures[callee].result,
                is_global: false,
            };
            let call = self.invocation(callee, 1);
            self.line(format!("{} = {call};", result.ty.declare(&result.name)));
            self.mix(&result);
        }
        self.line("show();");
        self.variables.clone().iter().for_each(|variable| self.mix(variable));
        self.line("show();");
        self.line("free(heap);");
        self.indent = 0;
        self.line("}");
    }
}

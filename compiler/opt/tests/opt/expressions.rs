//! Expressions as text, such as `(add x 1)`: made into functions, evaluated, and printed back.
//!
//! `x`, `y` and `z` have the type under test. So has a conversion, unless it names another, as in
//! `trunc.i8`. `b` is an `i8`, `n` an `i32` and `p` a pointer.

use cpu0_ir::{
    Access, BinaryOp, Builder, CastOp, Function, Linkage, Module, Op, Parameter, Predicate,
    Signature, SymbolData, Table, Type, UnaryOp, Value, fold,
};

const VARIABLES: [&str; 6] = ["x", "y", "z", "b", "n", "p"];

pub fn tokens(text: &str) -> Vec<String> {
    text.replace('(', " ( ").replace(')', " ) ").split_whitespace().map(String::from).collect()
}

/// A module whose function computes the expression. `None` if it has no meaning at this type.
pub fn module_for(tokens: &[String], ty: Type) -> Option<Module> {
    let parameters = [ty, ty, ty, Type::I8, Type::I32, Type::Ptr];
    // Only words are passed, so the narrow variables are loaded, and the result is stored.
    let signature = Signature {
        parameters: vec![Parameter::Scalar(Type::Ptr)],
        result: Type::Void,
        variadic: false,
    };
    let mut module = Module::default();
    let symbol =
        module.symbols.push(SymbolData::function("f", Linkage::External, signature.clone()));
    let mut function = Function::new(symbol, &signature);
    let (entry, memory) = (function.entry(), function.parameters[0]);
    let mut builder = Builder::new(&mut function, entry);
    let volatile = |ty| Access { volatile: true, ..Access::natural(ty) };
    let variables = parameters.map(|ty| builder.load(ty, memory, volatile(ty)));
    let mut parser = Parser { tokens: tokens.iter(), builder, variables, ty, shared: Vec::new() };
    let result = parser.term().value(&mut parser.builder, ty);
    let mut builder = parser.builder;
    let result = if builder.function.ty(result) == Type::I1 {
        builder.cast(CastOp::ZeroExtend, result, Type::I8)
    } else {
        result
    };
    builder.store(memory, result, volatile(builder.function.ty(result)));
    builder.ret(None);
    module.functions.push(function);
    cpu0_ir::verify(&module).is_ok().then_some(module)
}

/// A number takes its type from its neighbour.
#[derive(Clone, Copy)]
enum Term {
    Number(i64),
    Value(Value),
}

impl Term {
    fn value(self, builder: &mut Builder, ty: Type) -> Value {
        match self {
            Term::Number(number) => builder.constant(ty, number as u64),
            Term::Value(value) => value,
        }
    }
}

struct Parser<'a> {
    tokens: std::slice::Iter<'a, String>,
    builder: Builder<'a>,
    variables: [Value; 6],
    ty: Type,
    shared: Vec<((Op, Type), Value)>,
}

impl Parser<'_> {
    fn term(&mut self) -> Term {
        let token = self.tokens.next().expect("a term");
        if let Some(position) = VARIABLES.iter().position(|name| name == token) {
            return Term::Value(self.variables[position]);
        }
        if token != "(" {
            return Term::Number(token.parse().expect("a number"));
        }
        let head = self.tokens.next().expect("an operator");
        let mut terms = Vec::new();
        while self.tokens.as_slice()[0] != ")" {
            terms.push(self.term());
        }
        self.tokens.next();
        let key = self.operation(head, &terms);
        let known = self.shared.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
        let value = known.unwrap_or_else(|| self.builder.emit(key.0.clone(), key.1));
        self.shared.push((key, value));
        Term::Value(value)
    }

    fn operation(&mut self, head: &str, terms: &[Term]) -> (Op, Type) {
        let (name, target) = head
            .split_once('.')
            .map_or((head, self.ty), |(name, ty)| (name, Type::from_name(ty).expect("a type")));
        let binary = BinaryOp::from_name(name);
        let counts = binary.is_some_and(BinaryOp::is_shift) || name == "ptradd";
        let typed = if name == "select" {
            &terms[1..]
        } else if counts {
            &terms[..1]
        } else {
            terms
        };
        let type_of = |term: &Term| {
            if let Term::Value(value) = term {
                Some(self.builder.function.ty(*value))
            } else {
                None
            }
        };
        let ty = typed.iter().find_map(type_of).unwrap_or(self.ty);
        let mut operand = |position: usize| {
            terms[position]
                .value(&mut self.builder, if counts && position == 1 { Type::I32 } else { ty })
        };
        match name {
            "select" => (Op::Select(operand(0), operand(1), operand(2)), ty),
            "ptradd" => (Op::PtrAdd(operand(0), operand(1)), Type::Ptr),
            "join" => (Op::Join(operand(0), operand(1)), Type::I64),
            _ if let Some(op) = binary => (Op::Binary(op, operand(0), operand(1)), ty),
            _ if let Some(op) = UnaryOp::from_name(name) => (Op::Unary(op, operand(0)), ty),
            _ if let Some(op) = CastOp::from_name(name) => (Op::Cast(op, operand(0)), target),
            _ => (
                Op::Compare(
                    Predicate::from_name(name).expect("an operator"),
                    operand(0),
                    operand(1),
                ),
                Type::I1,
            ),
        }
    }
}

/// The function of [`module_for`], before or after some passes.
pub struct Expression<'a> {
    function: &'a Function,
    values: Table<Value, u64>,
}

impl<'a> Expression<'a> {
    pub fn new(module: &'a Module) -> Self {
        let function = &module.functions[0];
        Expression {
            function,
            values: function
                .values
                .keys()
                .map(|value| function.as_constant(value).unwrap_or(0))
                .collect(),
        }
    }

    fn result(&self) -> Value {
        let code = &self.function[self.function.entry()];
        self.function[code[code.len() - 2]].operands()[1]
    }

    /// Its value for these variables; `None` if it divides by zero.
    pub fn evaluate(&mut self, variables: [u64; 6]) -> Option<u64> {
        let function = self.function;
        let (loads, rest) = function[function.entry()].split_at(variables.len());
        for (&load, bits) in loads.iter().zip(variables) {
            self.values[load] = bits & function.ty(load).mask();
        }
        for &value in &rest[..rest.len() - 2] {
            self.values[value] =
                fold::expression(function, &function[value], function.ty(value), |operand| {
                    Some(self.values[operand])
                })?;
        }
        Some(self.values[self.result()])
    }

    /// Its text, without the extension that lets a truth value be stored.
    pub fn text(&self) -> String {
        match self.function[self.result()] {
            Op::Cast(CastOp::ZeroExtend, truth) if self.function.ty(self.result()) == Type::I8 => {
                self.text_of(truth)
            }
            _ => self.text_of(self.result()),
        }
    }

    fn text_of(&self, value: Value) -> String {
        let function = self.function;
        let name = match function[value] {
            Op::Const(bits) => return function.ty(value).signed(bits).to_string(),
            Op::Binary(op, ..) => op.name(),
            Op::Unary(op, _) => op.name(),
            Op::Cast(op, _) => op.name(),
            Op::Compare(predicate, ..) => predicate.name(),
            Op::Select(..) => "select",
            Op::PtrAdd(..) => "ptradd",
            Op::Join(..) => "join",
            _ => {
                return VARIABLES[function[function.entry()]
                    .iter()
                    .position(|&load| load == value)
                    .expect("a variable")]
                .into();
            }
        };
        let operands: Vec<String> =
            function[value].operands().iter().map(|&operand| self.text_of(operand)).collect();
        format!("({name} {})", operands.join(" "))
    }
}

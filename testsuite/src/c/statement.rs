//! Statements. Every loop has a bound, and calls draw on one allowance, so every program ends.

use super::Writer;
use super::types::{INT, Scalar, Type, UNSIGNED, Variable, WINDOW};
use crate::outline::{Dice, Node};

impl Writer {
    pub(super) fn block(&mut self, nodes: &[Node]) {
        self.indent += 1;
        for node in nodes {
            self.dice = Dice(node.seed);
            match &node.bodies[..] {
                [] => self.simple(node.depth),
                [body] if self.dice.one_in(3) => self.choice(node.depth, body, &[]),
                [body] => self.counted_loop(node.depth, body),
                [first, second] if self.dice.one_in(3) => {
                    self.irreducible_loop(node.depth, first, second)
                }
                [first, second] => self.choice(node.depth, first, second),
                bodies => self.switch(node.depth, bodies),
            }
        }
        self.indent -= 1;
    }

    fn simple(&mut self, depth: u32) {
        let text = match self.dice.below(23) {
            0..7 => {
                let place = self.place(depth);
                format!("{} = {};", place.text, self.storable(place.scalar, depth))
            }
            7..11 => self.update(depth),
            11 | 12 => self.assign_whole(depth),
            13 => self.exchange(),
            14 | 15 => {
                let scalar = Scalar::integer(&mut self.dice);
                format!("mix({});", self.value(scalar, depth))
            }
            16 => format!("if ({}) {}", self.condition(depth), self.jump()),
            17 => self.retype_heap(),
            18 => self.dead_access(),
            22 => self.unusual_numbers(),
            _ => self.call(depth),
        };
        self.line(text);
    }

    fn update(&mut self, depth: u32) -> String {
        let place = self.place(depth);
        let (text, scalar) = (place.text, place.scalar);
        if scalar.is_float() {
            return format!(
                "{text} {} {};",
                self.dice.pick(&["+=", "-="]),
                self.storable(scalar, depth)
            );
        }
        let can_step = scalar.bits() < 32 || scalar == scalar.wrapping() && !place.is_bit_field;
        match self.dice.below(8) {
            0 if can_step => format!(
                "mix({});",
                self.dice.pick(&[format!("{text}++"), format!("--{text}"), format!("{text}--")])
            ),
            1 => format!("{text} >>= {};", self.shift_count(scalar.bits().min(32), depth)),
            2 => format!("{text} {} {};", self.dice.pick(&["/=", "%="]), self.divisor(INT, depth)),
            3 | 4 => format!(
                "{text} {} {};",
                self.dice.pick(&["&=", "|=", "^=", "^="]),
                self.value(scalar, depth)
            ),
            _ => format!(
                "{text} {} {};",
                self.dice.pick(&["+=", "+=", "-=", "*="]),
                self.value(scalar.wrapping(), depth)
            ),
        }
    }

    /// Assigns a pointer, a struct or a union.
    fn assign_whole(&mut self, depth: u32) -> String {
        let is_whole = |ty: Type| ty.is_pointer() || matches!(ty, Type::Struct(_) | Type::Union);
        let target =
            self.variable(|variable| is_whole(variable.ty)).expect("there is a global struct");
        let source = |writer: &mut Self| match target.ty.is_pointer() {
            true => writer.pointer(target.ty, target.is_global),
            false => writer.argument(target.ty, depth),
        };
        match (self.dice.below(3), target.ty) {
            (0, _) => format!(
                "{} = {} ? {} : {};",
                target.name,
                self.condition(depth),
                source(self),
                source(self)
            ),
            (1, Type::StructPointer(index)) => {
                format!("*{} = {};", target.name, self.argument(Type::Struct(index), depth))
            }
            _ => format!("{} = {};", target.name, source(self)),
        }
    }

    /// In a loop, this makes phis that read each other.
    fn exchange(&mut self) -> String {
        let first = self
            .variable(|variable| matches!(variable.ty, Type::Scalar(_)))
            .expect("there are scalars");
        let second = self.variable(|variable| variable.ty == first.ty).expect("there is the first");
        format!(
            "{{ {} = {first}; {first} = {second}; {second} = kept; }}",
            first.ty.declare("kept"),
            first = first.name,
            second = second.name
        )
    }

    /// An access of the wrong type that never runs. Run early, it would miss the store before it.
    fn dead_access(&mut self) -> String {
        let is_wide = |ty: Type| matches!(ty, Type::Scalar(scalar) if scalar.bits() >= 32);
        let Some(Variable { name, ty: Type::Scalar(scalar), .. }) =
            self.variable(|variable| variable.is_global && is_wide(variable.ty))
        else {
            return ";".to_owned();
        };
        let wrong = match scalar {
            Scalar::Integer { bits: 64, .. } => "double",
            Scalar::Double => "i64",
            _ => "long",
        };
        let place = format!("*({wrong} *)&{name}");
        let access = self.dice.pick(&[format!("{place} += 1"), format!("checksum += {place}")]);
        let (first, second) = (scalar.literal(&mut self.dice), self.storable(scalar, 2));
        format!(
            "{{ {scalar} *volatile alias = &{name}; u32 none = zero, k = 0; {name} = {first}; \
             *alias = {second}; do if (k & none) {access}; while (++k < 3 + none); {} }}",
            super::mix_scalar(&name, scalar)
        )
    }

    fn jump(&mut self) -> String {
        match self.dice.below(5) {
            0 | 1 if !self.counters.is_empty() => "break;".to_owned(),
            2 | 3 if !self.counters.is_empty() => "continue;".to_owned(),
            0 => format!(
                "return {};",
                self.argument(self.signatures[self.signatures.len() - 1].result, 1)
            ),
            _ => "goto done;".to_owned(),
        }
    }

    fn call(&mut self, depth: u32) -> String {
        let own = self.signatures.len() - 1;
        let callee = if own == 0 || self.dice.one_in(8) { own } else { self.dice.below(own) };
        let (call, result) = (self.invocation(callee, depth), self.signatures[callee].result);
        let target = self.variable(|variable| variable.ty == result);
        let statement = match target {
            _ if result == self.signatures[own].result && self.dice.one_in(4) => {
                format!("return {call};")
            }
            Some(target) if !self.dice.one_in(6) => format!("{} = {call};", target.name),
            _ => format!("{call};"),
        };
        format!("if (calls-- > 0) {statement}")
    }

    pub(super) fn invocation(&mut self, callee: usize, depth: u32) -> String {
        let signature = self.signatures[callee].clone();
        let types = signature
            .parameters
            .iter()
            .copied()
            .chain(signature.variadic.iter().map(|&scalar| Type::Scalar(scalar)));
        let mut arguments: Vec<_> = types.map(|ty| self.argument(ty, depth.min(1))).collect();
        for (argument, scalar) in
            arguments[signature.parameters.len()..].iter_mut().zip(&signature.variadic)
        {
            *argument = format!("({scalar}){argument}");
        }
        let prefix = if signature.has_pointer && self.dice.one_in(2) { "to_" } else { "" };
        format!("{prefix}f{callee}({})", arguments.join(", "))
    }

    fn choice(&mut self, depth: u32, first: &[Node], second: &[Node]) {
        let condition = self.condition(depth);
        self.line(format!("if ({condition}) {{"));
        self.block(first);
        if !second.is_empty() {
            self.line("} else {");
            self.block(second);
        }
        self.line("}");
    }

    /// Within the body, the counter is always a valid index of a window.
    fn counted_loop(&mut self, depth: u32, body: &[Node]) {
        let counter = format!("k{}", self.counters.len());
        let most = WINDOW >> self.counters.len().min(2);
        let bound = match self.dice.below(3) {
            0 => format!("(int)({} % {})", self.value(UNSIGNED, depth.min(1)), most + 1),
            _ => (1 + self.dice.below(most)).to_string(),
        };
        let ty = self.dice.pick(&["int", "int", "int", "i8", "i16", "i64"]);
        let step = self.dice.pick(&[1, 1, 1, 2, 3]);
        let (opening, closing) = match self.dice.below(7) {
            0 => (
                format!(
                    "for ({ty} {counter} = {bound} - 1; {counter} >= 0; {counter} -= {step}) {{"
                ),
                "}".to_owned(),
            ),
            1 => (format!("for (unsigned {counter} = {bound}; {counter}--;) {{"), "}".to_owned()),
            2 => (
                format!("{{ {ty} {counter} = 0; do {{"),
                format!("}} while (++{counter} < {bound}); }}"),
            ),
            3 => (
                format!(
                    "for ({ty} {counter} = 0, end = {bound}; {counter} != end; {counter}++) {{"
                ),
                "}".to_owned(),
            ),
            _ => (
                format!(
                    "for ({ty} {counter} = {}; {counter} < {bound}; {counter} += {step}) {{",
                    self.dice.below(2)
                ),
                "}".to_owned(),
            ),
        };
        self.line(opening);
        let known = self.recent.len();
        self.counters.push(format!("(int){counter}"));
        self.block(body);
        self.counters.pop();
        self.recent.truncate(known);
        self.line(closing);
    }

    /// A cycle that can be entered in two places.
    fn irreducible_loop(&mut self, depth: u32, first: &[Node], second: &[Node]) {
        self.labels += 1;
        let (label, skip, again) = (self.labels, self.condition(depth), self.condition(depth));
        self.line(format!("if ({skip}) goto middle{label};"));
        self.line(format!("top{label}:;"));
        self.block(first);
        self.line(format!("middle{label}:;"));
        self.block(second);
        self.line(format!("if (rounds-- > 0 && (rounds & 1 || {again})) goto top{label};"));
    }

    fn switch(&mut self, depth: u32, bodies: &[Vec<Node>]) {
        let scalar =
            Scalar::Integer { bits: self.dice.pick(&[32, 32, 64]), signed: self.dice.one_in(2) };
        let (first, stride) =
            (self.dice.pick(&[0, 0, 1, -3, 32_765]), self.dice.pick(&[1, 1, 1, 2, 1000]));
        let count = self.dice.pick(&[4, 7, 12]);
        let selector =
            format!("(int)({} % {}) * {stride} + {first}", self.value(UNSIGNED, depth), count + 1);
        let mut labels = vec![String::new(); bodies.len() + 1];
        for case in 0..count {
            labels[self.dice.below(bodies.len() + 1)] +=
                &format!("case {}: ", case * stride + first);
        }
        labels[self.dice.below(bodies.len() + 1)] += "default: ";
        let falls_through = self.dice.bits();
        self.line(format!("switch (({scalar})({selector})) {{"));
        for (index, (labels, body)) in labels.iter().zip(bodies).enumerate() {
            self.line(format!("{labels};"));
            self.block(body);
            if falls_through >> (2 * index) & 3 != 0 {
                self.line("    break;");
            }
        }
        self.line("}");
    }
}

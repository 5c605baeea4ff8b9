//! Control flow. A statement chooses which variables it may assign, and only those get phis.

use cpu0_ir::Type;

use super::{Block, Value, Writer};
use crate::outline::{Dice, Node};

/// All the calls of a run, so that recursion ends.
const CALL_LIMIT: u32 = 12;

impl Writer<'_> {
    pub(super) fn statements(&mut self, nodes: &[Node]) {
        for node in nodes {
            self.dice = Dice(node.seed);
            if node.bodies.is_empty() {
                self.simple(node.depth);
                continue;
            }
            let outer = self.assignable.clone();
            self.assignable.retain(|_| !self.dice.one_in(4));
            match &node.bodies[..] {
                [body] if self.dice.one_in(3) => self.choice(node.depth, &[body, &[]]),
                [body] => self.counted_loop(node.depth, body),
                [first, second] if self.dice.one_in(3) => {
                    self.irreducible_loop(node.depth, first, second)
                }
                bodies => {
                    self.choice(node.depth, &bodies.iter().map(Vec::as_slice).collect::<Vec<_>>())
                }
            }
            self.assignable = outer;
        }
    }

    fn simple(&mut self, depth: u32) {
        match self.dice.below(16) {
            0..6 if !self.assignable.is_empty() => {
                let variable = self.dice.pick(&self.assignable);
                self.variables[variable].text = self.value(self.variables[variable].ty, depth + 1);
            }
            6 if !self.assignable.is_empty() => {
                let [first, second] = [0; 2].map(|_| self.dice.pick(&self.assignable));
                if self.variables[first].ty == self.variables[second].ty {
                    self.variables.swap(first, second);
                }
            }
            7 | 8 => {
                let ty = self.integer_type();
                let text = self.value(ty, depth + 1);
                self.mix(&Value { ty, text });
            }
            9 if !self.loops.is_empty() => {
                let (condition, (_, exit), rest) =
                    (self.value(Type::I1, depth + 1), self.dice.pick(&self.loops), self.block(&[]));
                self.branch(&condition, exit, rest);
                self.enter(rest);
            }
            10 | 11 => self.call(depth),
            12 => self.block_operation(),
            _ => self.store(depth),
        }
    }

    /// A new block that merges the assignable variables, and `counters`.
    fn join(&mut self, counters: &[usize]) -> usize {
        self.block(&[&self.assignable, counters].concat())
    }

    fn block(&mut self, merged: &[usize]) -> usize {
        self.blocks.push(Block { merged: merged.to_vec(), ..Block::default() });
        self.blocks.len() - 1
    }

    fn link(&mut self, target: usize) {
        if self.blocks[target].incoming.iter().all(|entry| entry.0 != self.current) {
            self.blocks[target].incoming.push((self.current, self.variables.clone()));
        }
    }

    fn jump(&mut self, target: usize) {
        self.link(target);
        self.effect(format!("jump b{target}"));
    }

    fn branch(&mut self, condition: &str, if_true: usize, if_false: usize) {
        self.link(if_true);
        self.link(if_false);
        self.effect(format!("br {condition}, b{if_true}, b{if_false}"));
    }

    /// Continues in a block that has a predecessor.
    fn enter(&mut self, block: usize) {
        self.current = block;
        let Block { merged, incoming, .. } = &self.blocks[block];
        self.variables.clone_from(&incoming[0].1);
        merged
            .iter()
            .for_each(|&variable| self.variables[variable].text = format!("%v{variable}.{block}"));
    }

    /// Writes statements whose values do not dominate what follows.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let count = self.available.len();
        write(self);
        self.available.truncate(count);
    }

    /// A branch or a switch. An empty arm is sometimes a critical edge.
    fn choice(&mut self, depth: u32, bodies: &[&[Node]]) {
        let join = self.join(&[]);
        let arms: Vec<_> = bodies
            .iter()
            .map(
                |body| if body.is_empty() && !self.dice.one_in(3) { join } else { self.block(&[]) },
            )
            .collect();
        if let [first, second] = arms[..] {
            let condition = self.value(Type::I1, depth + 1);
            self.branch(&condition, first, second);
        } else {
            let ty = self.dice.pick(&[Type::I8, Type::I32, Type::I32, Type::I64]);
            let (selector, first, stride) = (
                self.value(ty, depth + 1),
                self.dice.pick(&[0, 2, -3]),
                self.dice.pick(&[1, 1, 9]),
            );
            let selector = self.emit(ty, format!("srem {ty} {selector}, 11"));
            let cases: Vec<_> = (0..arms.len() + self.dice.below(6))
                .map(|case| {
                    format!("{}: b{}", first + stride * case as i32, arms[case % arms.len()])
                })
                .collect();
            arms.iter().for_each(|&arm| self.link(arm));
            self.effect(format!("switch {ty} {selector}, b{} [{}]", arms[0], cases.join(", ")));
        }
        for (&arm, body) in arms.iter().zip(bodies).filter(|(arm, _)| **arm != join) {
            self.enter(arm);
            self.scoped(|writer| writer.statements(body));
            self.jump(join);
        }
        self.enter(join);
    }

    fn add_variable(&mut self, ty: Type, text: String) -> usize {
        self.variables.push(Value { ty, text });
        self.variables.len() - 1
    }

    /// Counts up or down within 0 to 7, with its test at the top or at the bottom.
    fn counted_loop(&mut self, depth: u32, body: &[Node]) {
        let ty = self.dice.pick(&[Type::I32, Type::I32, Type::I32, Type::I8, Type::I16, Type::I64]);
        let most = 7 >> self.loops.len().min(2);
        let bound = match self.dice.below(3) {
            0 => {
                let any = self.value(ty, depth);
                self.emit(ty, format!("and {ty} {any}, {most}"))
            }
            _ => self.dice.below(most + 1).to_string(),
        };
        let (step, tests_first) = (self.dice.pick(&[1, 1, 1, 2, 3, -1, -2]), self.dice.one_in(2));
        let (start, end, predicates) = match step {
            1 if tests_first => ("0".to_owned(), bound, &["ne", "slt", "ule"][..]),
            1.. => ("0".to_owned(), bound, &["slt", "sle", "ult"][..]),
            _ => (bound, "0".to_owned(), &["sgt", "sge"][..]),
        };
        let (predicate, counter) = (self.dice.pick(predicates), self.add_variable(ty, start));
        let (header, exit) = (self.join(&[counter]), self.join(&[]));
        let test = |writer: &mut Self, stay: usize| {
            let goes_on = writer.emit(
                Type::I1,
                format!("cmp {predicate} {ty} {}, {end}", writer.variables[counter].text),
            );
            writer.branch(&goes_on, stay, exit);
        };
        self.jump(header);
        self.enter(header);
        self.available.push(self.variables[counter].clone());
        self.scoped(|writer| {
            if tests_first {
                let first = writer.block(&[]);
                test(writer, first);
                writer.enter(first);
            }
            writer.loops.push((counter, exit));
            writer.statements(body);
            writer.loops.pop();
            writer.variables[counter].text =
                writer.emit(ty, format!("add {ty} {}, {step}", writer.variables[counter].text));
            if tests_first { writer.jump(header) } else { test(writer, header) }
        });
        self.enter(exit);
        self.variables.truncate(counter);
    }

    fn irreducible_loop(&mut self, depth: u32, first: &[Node], second: &[Node]) {
        let condition = self.value(Type::I1, depth + 1);
        let counter = self.add_variable(Type::I32, "2".to_owned());
        let (top, middle, exit) = (self.join(&[counter]), self.join(&[counter]), self.block(&[]));
        self.branch(&condition, top, middle);
        self.enter(top);
        self.scoped(|writer| writer.statements(first));
        self.jump(middle);
        self.enter(middle);
        self.statements(second);
        self.variables[counter].text =
            self.emit(Type::I32, format!("sub i32 {}, 1", self.variables[counter].text));
        let again = self.emit(Type::I1, format!("cmp sgt i32 {}, 0", self.variables[counter].text));
        self.branch(&again, top, exit);
        self.enter(exit);
        self.variables.truncate(counter);
    }

    fn call(&mut self, depth: u32) {
        let made = self.emit(Type::I32, "load i32 @calls");
        let may_call = self.emit(Type::I1, format!("cmp ult i32 {made}, {CALL_LIMIT}"));
        let (calling, join) = (self.block(&[]), self.block(&[]));
        self.branch(&may_call, calling, join);
        self.enter(calling);
        self.scoped(|writer| {
            let count = writer.emit(Type::I32, format!("add i32 {made}, 1"));
            writer.effect(format!("store i32 {count}, @calls"));
            let callee = writer.dice.below(writer.signatures.len());
            let arguments: Vec<_> = writer.signatures[callee]
                .iter()
                .map(|&ty| format!("{ty} {}", writer.value(ty, depth.min(1))))
                .collect();
            let text =
                writer.emit(Type::I32, format!("call i32 @f{callee}({})", arguments.join(", ")));
            if writer.dice.one_in(5) {
                writer.effect(format!("ret i32 {text}"));
            } else {
                writer.mix(&Value { ty: Type::I32, text });
                writer.jump(join);
            }
        });
        self.enter(join);
    }

    /// A division that runs only where its divisor is not zero.
    pub(super) fn guarded_division(
        &mut self,
        ty: Type,
        operator: &str,
        left: &str,
        right: &str,
    ) -> String {
        let is_safe = self.emit(Type::I1, format!("cmp ne {ty} {right}, 0"));
        let result = self.add_variable(ty, left.to_owned());
        let (dividing, join) = (self.block(&[]), self.block(&[result]));
        self.branch(&is_safe, dividing, join);
        self.enter(dividing);
        self.scoped(|writer| {
            writer.variables[result].text =
                writer.emit(ty, format!("{operator} {ty} {left}, {right}"))
        });
        self.jump(join);
        self.enter(join);
        self.variables.remove(result).text
    }
}

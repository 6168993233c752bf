//! Comparisons and type tests.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use tenure_classfile::Kind;
use tenure_gc::header::SHAPE_SHIFT;
use tenure_vm::compiled::Routine;
use tenure_vm::compiled::layout::{INTERFACES, SUPERCLASSES, classes_by_shape};
use tenure_vm::{Class, ClassKind};

use super::{Lowering, TRUSTED, type_of};
use crate::ir::{Id, Predicate, Test, Value};

impl Lowering<'_, '_> {
    /// The shape of the object at `address`, from the upper half of its header.
    fn shape(&mut self, address: clif::Value) -> clif::Value {
        let upper = self.ins().load(I32, TRUSTED, address, 4);
        self.ins().ushr_imm_u(upper, i64::from(SHAPE_SHIFT - 32))
    }

    pub(super) fn class_at(&mut self, address: clif::Value) -> clif::Value {
        let (shape, table) = (self.shape(address), self.word(classes_by_shape()));
        let shape = self.ins().uextend(I64, shape);
        let offset = self.ins().ishl_imm_u(shape, 3);
        let entry = self.ins().iadd(table, offset);
        self.load(Kind::Long, entry, 0)
    }

    /// Whether the object at `address` is of exactly `class`, or with `NotEqual` is not.
    fn is_exactly(&mut self, code: IntCC, address: clif::Value, class: &'static Class) -> clif::Value {
        // A mirror has a shape of its own.
        match class.shape().filter(|_| !class.is_boot_class("java/lang/Class")) {
            Some(shape) => {
                let own = self.shape(address);
                self.ins().icmp_imm_u(code, own, i64::from(shape.index()))
            }
            None => {
                let own = self.class_at(address);
                self.ins().icmp_imm_s(code, own, Id(class).address())
            }
        }
    }

    /// A reference in whichever form is at hand.
    fn in_any_form(&mut self, value: Value) -> clif::Value {
        let place = self.places[value.index()];
        place.bits.or(place.address).unwrap_or_else(|| self.bits(value))
    }

    /// The outcome of `test`, if that takes no branch.
    fn condition(&mut self, test: Test) -> Option<clif::Value> {
        let Test { predicate, holds, x, y } = test;
        let integer = |code: IntCC| if holds { code } else { code.complement() };
        let float = |code: FloatCC| if holds { code } else { code.complement() };
        Some(match (predicate, self.kind(x)) {
            (Predicate::Instance { class, exact: true, .. }, _) if x == y => {
                let address = self.address(x);
                self.is_exactly(integer(IntCC::Equal), address, class.0)
            }
            (Predicate::Instance { .. } | Predicate::Holds, _) => return None,
            (_, Kind::Reference) if self.graph.constant(y).is_some() => {
                let object = self.in_any_form(x);
                self.ins().icmp_imm_u(integer(IntCC::Equal), object, 0)
            }
            (_, Kind::Float | Kind::Double) => {
                let (x, y) = (self.bits(x), self.bits(y));
                let code = match predicate {
                    Predicate::Equal => FloatCC::Equal,
                    Predicate::Less => FloatCC::LessThan,
                    _ => FloatCC::LessThanOrEqual,
                };
                self.ins().fcmp(float(code), x, y)
            }
            _ => {
                let (x, y) = (self.bits(x), self.bits(y));
                let code = match predicate {
                    Predicate::Equal => IntCC::Equal,
                    Predicate::Below => IntCC::UnsignedLessThan,
                    _ => IntCC::SignedLessThan,
                };
                self.ins().icmp(integer(code), x, y)
            }
        })
    }

    /// Ends the current block by going to `then` if `test` holds, as it `is_likely` to, and otherwise to `otherwise`.
    pub(super) fn jump_on(&mut self, test: Test, then: clif::Block, otherwise: clif::Block, is_likely: bool) {
        // Of two ways that are not cold, Cranelift lays the first out next.
        let (test, first, second) = if is_likely { (test, then, otherwise) } else { (!test, otherwise, then) };
        if let Some(condition) = self.condition(test) {
            self.ins().brif(condition, first, &[], second, &[]);
            return;
        }
        let (yes, no) = if test.holds { (first, second) } else { (second, first) };
        let Predicate::Instance { class, exact, if_null } = test.predicate else {
            let (array, element) = (self.address(test.x), self.address(test.y));
            return self.jump_if_holds(array, element, yes, no);
        };
        let address = self.address(test.x);
        if test.x != test.y {
            self.go_on_if(address, if if_null { yes } else { no });
        }
        let is_instance = if exact {
            self.is_exactly(IntCC::Equal, address, class.0)
        } else {
            self.is_subtype(address, class.0, yes, no)
        };
        self.ins().brif(is_instance, yes, &[], no, &[]);
    }

    /// Ends the current block by going on unless `condition` is zero.
    fn go_on_if(&mut self, condition: clif::Value, otherwise: clif::Block) {
        let next = self.new_block(false);
        self.ins().brif(condition, next, &[], otherwise, &[]);
        self.cursor.goto_bottom(next);
    }

    fn jump_if_holds(&mut self, array: clif::Value, element: clif::Value, yes: clif::Block, no: clif::Block) {
        self.go_on_if(element, yes);
        let object = tenure_vm::vm().boot_loader().find(tenure_classfile::Utf8::new(b"java/lang/Object"));
        if let Some(objects) = object.and_then(Class::array_class) {
            let is_narrower = self.is_exactly(IntCC::NotEqual, array, objects);
            self.go_on_if(is_narrower, yes);
        }
        let classes = [self.class_at(array), self.class_at(element)];
        let holds = self.ask_routine(Routine::CanHold, &classes);
        self.ins().brif(holds, yes, &[], no, &[]);
    }

    /// Whether the object at `address` is an instance of `target`, on the paths that do not go to `yes` or `no` first.
    fn is_subtype(
        &mut self,
        address: clif::Value,
        target: &'static Class,
        yes: clif::Block,
        no: clif::Block,
    ) -> clif::Value {
        let (class, wanted) = (self.class_at(address), self.word(Id(target).address()));
        if target.shape().is_some() {
            let is_other = self.ins().icmp(IntCC::NotEqual, class, wanted);
            self.go_on_if(is_other, yes);
        }
        let list = match target.kind() {
            ClassKind::Instance => SUPERCLASSES,
            ClassKind::Interface => INTERFACES,
            _ => return self.ask_routine(Routine::IsSubtype, &[class, wanted]),
        };
        let (first, count) = (self.load(Kind::Long, class, list), self.load(Kind::Long, class, list + 8));
        if list == SUPERCLASSES {
            let is_deeper = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, target.depth() as i64);
            self.go_on_if(is_deeper, no);
            let ancestor = self.load(Kind::Long, first, target.depth() * 8);
            return self.ins().icmp(IntCC::Equal, ancestor, wanted);
        }
        let (search, found) = (self.new_block(false), self.new_block(false));
        let [entry, left] = [I64; 2].map(|word| self.cursor.func.dfg.append_block_param(search, word));
        self.ins().jump(search, &[first.into(), count.into()]);
        self.cursor.goto_bottom(search);
        self.go_on_if(left, no);
        let interface = self.load(Kind::Long, entry, 0);
        let is_found = self.ins().icmp(IntCC::Equal, interface, wanted);
        let rest = [self.ins().iadd_imm_s(entry, 8).into(), self.ins().iadd_imm_s(left, -1).into()];
        self.ins().brif(is_found, found, &[], search, &rest);
        self.cursor.goto_bottom(found);
        self.ins().iconst(I32, 1)
    }

    pub(super) fn select(&mut self, select: Value) -> clif::Value {
        let instruction = &self.graph[select];
        let (test, outcomes) =
            (instruction.test().expect("it is a select"), [2, 3].map(|at| self.bits(instruction.arguments[at])));
        if let Some(condition) = self.condition(test) {
            return self.ins().select(condition, outcomes[0], outcomes[1]);
        }
        let (ways, join) = ([self.new_block(false), self.new_block(false)], self.new_block(false));
        self.jump_on(test, ways[0], ways[1], true);
        for (way, outcome) in ways.into_iter().zip(outcomes) {
            self.cursor.goto_bottom(way);
            self.ins().jump(join, &[outcome.into()]);
        }
        self.cursor.goto_bottom(join);
        self.cursor.func.dfg.append_block_param(join, type_of(self.graph.kind(select)))
    }
}

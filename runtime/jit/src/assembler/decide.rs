//! Removing null, type and range checks: what the tests on the way here have shown, and what follows from it.

use tenure_classfile::{Access, BinaryOp, Condition, Kind};
use tenure_vm::compiled::Assumption;
use tenure_vm::{Class, ClassKind};

use super::Assembler;
use crate::ir::{Id, Known, Op, Predicate, Test, Value};

impl Assembler<'_, '_> {
    /// What is known of `value` here.
    pub fn known(&self, value: Value) -> Known {
        self.in_scope(self.refined.get(&value)).unwrap_or(self.graph[value].known)
    }

    /// Notes that `known` holds of `value` from here on.
    pub fn refine(&mut self, value: Value, known: Known) {
        let (before, Some(path)) = (self.known(value), &self.path) else { return };
        if before.and(known) != before && !matches!(self.graph[value].op, Op::Constant(_)) {
            self.refined.entry(value).or_default().push((path.block, before.and(known)));
        }
    }

    /// Whether `class` has no subtype, at least until the code is invalidated.
    fn is_leaf(&mut self, class: &'static Class) -> bool {
        match class.kind() {
            ClassKind::Array(component) => self.is_leaf(component),
            ClassKind::Interface => false,
            _ if class.access().contains(Access::FINAL) => true,
            _ => class.shape().is_some() && class.depth() > 0 && self.context.rely(Assumption::NoSubclass(class)),
        }
    }

    /// The class of `value` if it is not null, where that is known.
    pub fn exact_class(&mut self, value: Value) -> Option<&'static Class> {
        let known = self.known(value);
        known.class.filter(|class| known.exact || self.is_leaf(class))
    }

    pub fn is_null(&mut self, object: Value) -> Test {
        Test::new(Predicate::Equal, object, self.null())
    }

    /// Leaves for the interpreter if `object` is null.
    pub fn require_non_null(&mut self, object: Value) {
        let test = self.is_null(object);
        self.guard(!test);
    }

    /// The test that the sign of `x` compared with `y` meets `condition`, where NaN has the sign `if_nan`.
    pub fn comparison(&self, condition: Condition, x: Value, y: Value, if_nan: i8) -> Test {
        let is_float = matches!(self.graph.kind(x), Kind::Float | Kind::Double);
        let less = |x, y, with_nan| match is_float && with_nan {
            true => !Test::new(Predicate::LessOrEqual, y, x),
            false => Test::new(Predicate::Less, x, y),
        };
        match condition {
            Condition::Eq => Test::new(Predicate::Equal, x, y),
            Condition::Ne => !Test::new(Predicate::Equal, x, y),
            Condition::Lt => less(x, y, if_nan < 0),
            Condition::Ge => !less(x, y, if_nan < 0),
            Condition::Gt => less(y, x, if_nan > 0),
            Condition::Le => !less(y, x, if_nan > 0),
        }
    }

    /// Notes that `test` holds from here on.
    pub(super) fn assume(&mut self, test: Test) {
        let Some(path) = &self.path else { return };
        self.decided.entry((test.predicate, test.x, test.y)).or_default().push((path.block, test.holds));
        match test.predicate {
            Predicate::Equal if !test.holds && self.is_null(test.x).y == test.y => self.refine(test.x, Known::NON_NULL),
            Predicate::Instance { class, exact, if_null } if test.holds => {
                self.refine(test.x, Known { non_null: !if_null, class: Some(class.0), exact });
            }
            Predicate::Instance { if_null: true, .. } => self.refine(test.x, Known::NON_NULL),
            _ => {}
        }
    }

    fn recall(&self, predicate: Predicate, x: Value, y: Value) -> Option<bool> {
        self.in_scope(self.decided.get(&(predicate, x, y)))
    }

    /// Whether `test` holds here, or else the simplest test that tells.
    pub fn decide(&mut self, test: Test) -> Result<bool, Test> {
        let Test { predicate, holds, x, y } = test;
        let outcome = match (predicate, self.graph.kind(x)) {
            _ if !self.is_reachable() => Ok(true),
            (_, Kind::Float | Kind::Double) => Err(Test::new(predicate, x, y)),
            (Predicate::Equal, _) => self.decide_equal(x, y),
            (Predicate::Less | Predicate::LessOrEqual, _) => self.decide_less(x, y),
            (Predicate::Below, _) => self.decide_below(x, y),
            (Predicate::Instance { class, exact, if_null }, _) => self.decide_instance(x, class.0, exact, if_null),
            (Predicate::Holds, _) => match self.exact_class(x).and_then(Class::component) {
                Some(component) => self.decide(Test::instance(y, component, true)),
                None => self.graph.constant(y).map(|_| true).ok_or(Test::new(predicate, x, y)),
            },
        };
        let outcome =
            outcome.or_else(|it| self.recall(it.predicate, it.x, it.y).map(|found| found == it.holds).ok_or(it));
        outcome.map(|found| found == holds).map_err(|simpler| if holds { simpler } else { !simpler })
    }

    fn decide_equal(&mut self, x: Value, y: Value) -> Result<bool, Test> {
        let (first, second) = (&self.graph[x], &self.graph[y]);
        match (&first.op, &second.op) {
            _ if x == y => Ok(true),
            (Op::Unmade(_), _) | (_, Op::Unmade(_)) => Ok(false),
            (left, right) if left.is_floating() && right.is_floating() => Ok(false),
            (Op::Constant(_), _) => self.decide_equal(y, x),
            (&Op::Select(..), &Op::Constant(wanted)) => {
                let outcomes = [2, 3].map(|at| self.graph.constant(first.arguments[at]).map(|bits| bits == wanted));
                match (outcomes, first.test()) {
                    ([Some(then), Some(otherwise)], _) if then == otherwise => Ok(then),
                    ([Some(then), Some(_)], Some(inner)) => self.decide(if then { inner } else { !inner }),
                    _ => Err(Test::new(Predicate::Equal, x, y)),
                }
            }
            (_, Op::Constant(_)) if self.known(x).non_null => Ok(false),
            (_, &Op::Constant(wanted)) if !(self.range(x).0..=self.range(x).1).contains(&wanted) => Ok(false),
            _ => Err(Test::new(Predicate::Equal, x, y)),
        }
    }

    fn decide_less(&mut self, x: Value, y: Value) -> Result<bool, Test> {
        let (left, right) = (self.range(x), self.range(y));
        if x == y || left.0 >= right.1 || self.recall(Predicate::Less, y, x) == Some(true) {
            return Ok(false);
        }
        let is_index = right.0 >= 0 && self.recall(Predicate::Below, x, y) == Some(true);
        if left.1 < right.0 || is_index { Ok(true) } else { Err(Test::new(Predicate::Less, x, y)) }
    }

    fn decide_below(&mut self, x: Value, y: Value) -> Result<bool, Test> {
        let zero = self.constant(self.graph.kind(x), 0);
        let is_natural = |this: &mut Self, value| this.decide(Test::new(Predicate::Less, value, zero)) == Ok(false);
        if is_natural(self, x)
            && is_natural(self, y)
            && let Ok(outcome) = self.decide(Test::new(Predicate::Less, x, y))
        {
            return Ok(outcome);
        }
        // A hash table's index is within any table that is not empty.
        let masks = self.graph[x].op == Op::Binary(BinaryOp::And)
            && self.graph[x].arguments.iter().any(|&mask| self.graph.split_sum(mask) == (y, -1));
        if masks && self.range(y).0 >= 0 {
            return self.decide(Test::new(Predicate::Less, zero, y));
        }
        Err(Test::new(Predicate::Below, x, y))
    }

    fn decide_instance(
        &mut self,
        object: Value,
        class: &'static Class,
        exact: bool,
        if_null: bool,
    ) -> Result<bool, Test> {
        if self.graph.constant(object).is_some() {
            return Ok(if_null);
        }
        let known = self.known(object);
        let outcome = match known.class {
            _ if !exact && class.depth() == 0 && class.primitive().is_none() => Some(true),
            Some(own) if !exact && own.is_subtype_of(class) => Some(true),
            Some(own) if self.exact_class(object).is_some() => Some(own == class),
            Some(own) if exact && !class.is_subtype_of(own) => Some(false),
            _ => None,
        };
        let is_null = self.is_null(object);
        match outcome {
            Some(outcome) if outcome == if_null => Ok(outcome),
            Some(outcome) => self.decide(if outcome { !is_null } else { is_null }),
            None => {
                let (exact, if_null) = (exact || self.is_leaf(class), if_null && !known.non_null);
                // The second argument tells the last pass whether the object may be null.
                let second = if known.non_null { object } else { is_null.y };
                Err(Test::new(Predicate::Instance { class: Id(class), exact, if_null }, object, second))
            }
        }
    }
}

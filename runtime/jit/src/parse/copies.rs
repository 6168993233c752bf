//! Copies of arrays.

use tenure_classfile::{BinaryOp, Kind};
use tenure_vm::Class;
use tenure_vm::compiled::Storage;
use tenure_vm::compiled::layout::MAX_FILLED_LENGTH;

use super::Parser;
use crate::ir::{Access, Known, Math, Op, Predicate, Test, Value};

impl Parser<'_, '_> {
    pub(super) fn primitive_array_class(&self, array: Value) -> Option<&'static Class> {
        self.assembler.known(array).class.filter(|class| class.component().and_then(Class::primitive).is_some())
    }

    /// A new array with the elements of `array`, if that is known to be of a primitive type, between two indices that
    /// default to its ends. Every check comes first, so that what is copied need not be cleared.
    pub(super) fn copy_of(&mut self, array: Value, from: Option<Value>, to: Option<Value>) -> Option<Value> {
        let (class, zero) = (self.primitive_array_class(array)?, self.assembler.int(0));
        let storage = Storage::of_primitive(class.component()?.primitive());
        let length = self.length(array);
        let (from, to) = (from.unwrap_or(zero), to.unwrap_or(length));
        for (lower, upper) in [(zero, from), (from, length), (from, to)] {
            self.assembler.guard(!Test::new(Predicate::Less, upper, lower));
        }
        let end = if to == length { to } else { self.assembler.pure(Op::Math(Math::Min), Kind::Int, &[to, length]) };
        let [size, count] = [to, end].map(|index| self.assembler.binary(BinaryOp::Sub, index, from));
        let copy = self.new_array(class, size);
        self.assembler.perform(Op::Copy(storage), &[array, from, copy, zero, count]);
        Some(copy)
    }

    /// A clone of a short array of references whose length is a constant, as that of an enum's values is.
    pub(super) fn copy_references(&mut self, array: Value) -> Option<Value> {
        let (class, object) = (self.assembler.known(array).class?, self.assembler.object(array)?);
        let count = self.assembler.context.observer.length(object).filter(|&it| it <= MAX_FILLED_LENGTH as u32)?;
        let (access, length) = (Access::element(Storage::Reference), self.assembler.int(count as i32));
        let copy = self.new_array(class, length);
        for index in 0..count as i32 {
            let (index, known) = (self.assembler.int(index), Known::verified(class.component()));
            let element = self.assembler.emit(Op::Load(access), Some(Kind::Reference), &[array, index], known);
            self.assembler.perform(Op::Store(access), &[copy, index, element]);
        }
        Some(copy)
    }

    /// Copies `count` elements between two arrays, each with its first index, if one is known to be of a primitive type.
    pub(super) fn copy_primitives(&mut self, ranges: [(Value, Value); 2], count: Value) -> Option<()> {
        let class = ranges.iter().find_map(|&(array, _)| self.primitive_array_class(array))?;
        let zero = self.assembler.int(0);
        self.assembler.guard(!Test::new(Predicate::Less, count, zero));
        for (array, first) in ranges {
            self.assembler.guard(Test::exactly(array, class));
            self.assembler.guard(!Test::new(Predicate::Less, first, zero));
            let length = self.length(array);
            let room = self.assembler.binary(BinaryOp::Sub, length, first);
            self.assembler.guard(!Test::new(Predicate::Less, room, count));
        }
        let [(source, from), (target, to)] = ranges;
        self.assembler.perform(
            Op::Copy(Storage::of_primitive(class.component()?.primitive())),
            &[source, from, target, to, count],
        );
        Some(())
    }
}

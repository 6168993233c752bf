//! Fields, arrays, allocation and type tests.

use std::ops::Range;

use smallvec::SmallVec;
use tenure_classfile::{BinaryOp, Element, FieldType, Instruction, Kind};
use tenure_vm::compiled::layout::{FINALIZABLE, MAX_ARGUMENTS};
use tenure_vm::compiled::{Binding, Profile, Step, Storage};
use tenure_vm::{Class, Exception, Field, Primitive, vm};

use super::{Frame, Parsed, Parser};
use crate::Refusal;
use crate::ir::{Access, Id, Known, Op, Parts, Predicate, Test, Value};

/// The most inner arrays that compiled code makes itself.
const MOST_ROWS: i64 = 8;

fn storage_of(element: Element) -> Storage {
    match element {
        Element::Byte => Storage::Byte,
        Element::Char => Storage::Char,
        Element::Short => Storage::Short,
        Element::Int => Storage::Int,
        Element::Long => Storage::Long,
        Element::Float => Storage::Float,
        Element::Double => Storage::Double,
        Element::Reference => Storage::Reference,
    }
}

impl Parser<'_, '_> {
    pub(super) fn length(&mut self, array: Value) -> Value {
        self.assembler.require_non_null(array);
        self.assembler.pure(Op::Length, Kind::Int, &[array])
    }

    pub(super) fn require_index(&mut self, index: Value, length: Value) {
        self.assembler.guard(Test::new(Predicate::Below, index, length));
    }

    pub(super) fn get_field(&mut self, object: Value, field: &'static Field) -> Value {
        let known = Known::declared(field.class(), Some(field.field_type()));
        let access = self.assembler.context.field_access(field, false);
        self.assembler.emit(Op::Load(access), Some(field.field_type().kind()), &[object], known)
    }

    /// Reads the metadata at `offset` from `address`.
    pub(super) fn peek(&mut self, storage: Storage, address: Value, offset: usize) -> Value {
        self.assembler.pure(Op::Load(Access::metadata(storage, offset)), storage.kind(), &[address])
    }

    pub(super) fn class_of(&mut self, object: Value) -> Value {
        self.assembler.pure(Op::ClassOf, Kind::Long, &[object])
    }

    /// The classes that `object` has had at a step, of those that it can have here, unless there are too many to say.
    pub(super) fn profiled_classes(
        &mut self,
        profile: &Profile,
        object: Value,
    ) -> Option<SmallVec<[&'static Class; 2]>> {
        let shapes = profile.shapes().filter(|_| self.assembler.context.plan.speculates)?;
        let mut classes: SmallVec<[&'static Class; 2]> =
            shapes.map(|shape| self.assembler.context.observer.class_of_shape(shape)).collect::<Option<_>>()?;
        classes.retain(|&mut class| self.assembler.decide(Test::exactly(object, class)) != Ok(false));
        Some(classes)
    }

    /// Guards that `object` is what the profile has always seen, unless `test` is decided without that.
    fn speculate_for(&mut self, test: Test, profile: &Profile, object: Value) {
        let Err(test) = self.assembler.decide(test) else { return };
        let Some(classes) = self.profiled_classes(profile, object) else { return };
        let needs_class = !matches!(test.predicate, Predicate::Equal);
        match (&classes[..], profile.has_seen_null()) {
            ([class], false) if needs_class => self.assembler.guard(Test::exactly(object, class)),
            ([_, ..], false) => self.assembler.require_non_null(object),
            _ => {}
        }
    }

    pub(super) fn element(
        &mut self,
        frame: &Frame,
        step: Step,
        element: Element,
        write: bool,
        indexed: bool,
    ) -> Parsed<Option<Value>> {
        let (array, access) = (frame.get(step.b)?, Access::element(storage_of(element)));
        self.check_non_null(frame, array);
        let base = if indexed { frame.get(step.c)? } else { self.assembler.int(0) };
        let (index, length) = (self.assembler.binary_with(BinaryOp::Add, base, step.low().into()), self.length(array));
        self.check(frame, Test::new(Predicate::Below, index, length), Exception::ArrayIndexOutOfBounds);
        if !write {
            let known =
                self.assembler.known(array).class.and_then(Class::component).filter(|_| element == Element::Reference);
            return Ok(Some(self.assembler.emit(
                Op::Load(access),
                Some(element.kind()),
                &[array, index],
                Known::verified(known),
            )));
        }
        let mut value = frame.get(step.a)?;
        if element == Element::Reference {
            let fits = Test::new(Predicate::Holds, array, value);
            if self.assembler.exact_class(array).is_none() {
                self.speculate_for(fits, frame.profile(), array);
            }
            self.check(frame, fits, Exception::ArrayStore);
        } else if element == Element::Byte
            && let Some(booleans) = vm().primitive(Primitive::Boolean).array_class()
        {
            let lowest = self.assembler.binary_with(BinaryOp::And, value, 1);
            value = self.assembler.select(Test::exactly(array, booleans), lowest, value);
        }
        self.assembler.perform(Op::Store(access), &[array, index, value]);
        Ok(None)
    }

    pub(super) fn symbolic(
        &mut self,
        frame: &Frame,
        step: Step,
        instruction: Instruction<'_>,
    ) -> Parsed<Option<Value>> {
        use Instruction::*;
        let (binding, assembler) = (self.binding(frame), &mut self.assembler);
        Ok(match (instruction, binding) {
            // Testing null resolves nothing.
            (CheckCast(_) | InstanceOf(_), None) => {
                let is_null = assembler.is_null(frame.get(step.b)?);
                assembler.guard(is_null);
                matches!(instruction, InstanceOf(_)).then(|| assembler.int(0))
            }
            (CheckCast(_) | InstanceOf(_), Some(Binding::Class(class))) => {
                let (object, is_cast) = (frame.get(step.b)?, matches!(instruction, CheckCast(_)));
                let test = Test::instance(object, class, is_cast);
                // Whether it is of a class with no subclass is as cheap to ask as any guard.
                let is_cheap = |test: Test| matches!(test.predicate, Predicate::Instance { exact: true, .. });
                if is_cast || !assembler.decide(test).is_err_and(is_cheap) {
                    self.speculate_for(test, frame.profile(), object);
                }
                if is_cast {
                    self.check(frame, test, Exception::ClassCast);
                }
                (!is_cast).then(|| self.assembler.truth(test))
            }
            (Ldc { .. }, Some(Binding::Class(class))) => Some(assembler.mirror(class)),
            (_, Some(Binding::Number(kind, bits))) => Some(assembler.constant(kind, bits as i64)),
            (_, Some(Binding::Reference(index))) => Some(self.resolved_reference(frame, index)),
            (New(_), Some(Binding::Class(class))) => Some(self.new_instance(class)),
            (_, Some(Binding::Class(class))) => Some(self.new_array(class, frame.get(step.b)?)),
            (_, Some(Binding::Field(field))) => {
                let object = if field.is_static() { assembler.mirror(field.class()) } else { frame.get(step.b)? };
                self.check_non_null(frame, object);
                if let GetField(_) | GetStatic(_) = instruction {
                    return Ok(Some(self.get_field(object, field)));
                }
                let value = match field.field_type() {
                    FieldType::Boolean => self.narrowed(FieldType::Boolean, frame.get(step.c)?),
                    _ => frame.get(step.c)?,
                };
                let access = self.assembler.context.field_access(field, true);
                self.assembler.perform(Op::Store(access), &[object, value]);
                None
            }
            _ => {
                assembler.exit();
                None
            }
        })
    }

    pub(super) fn resolved_reference(&mut self, frame: &Frame, index: u32) -> Value {
        let reference = self.assembler.context.observer.resolved_reference(frame.method().class(), index);
        self.assembler.observed(reference, Kind::Reference)
    }

    pub(super) fn new_instance(&mut self, class: &'static Class) -> Value {
        self.assembler.pure(Op::New(Id(class), Parts::default()), Kind::Reference, &[])
    }

    pub(super) fn new_array(&mut self, class: &'static Class, length: Value) -> Value {
        let zero = self.assembler.int(0);
        self.assembler.guard(!Test::new(Predicate::Less, length, zero));
        self.assembler.pure(Op::NewArray(Id(class), Parts::default()), Kind::Reference, &[length])
    }

    pub(super) fn new_multi_array(&mut self, frame: &Frame, slots: Range<u16>) -> Parsed<Option<Value>> {
        let Some(Binding::Class(class)) = frame.flow.listing.binding(frame.index()) else {
            self.assembler.exit();
            return Ok(None);
        };
        let lengths = slots.map(|slot| frame.get(slot)).collect::<Parsed<Vec<_>>>()?;
        if lengths.len() > MAX_ARGUMENTS {
            return Err(Refusal::TooLarge);
        }
        if let [rows, columns] = lengths[..]
            && let Some(grid) = self.new_grid(class, rows, columns)
        {
            return Ok(Some(grid));
        }
        let (op, state) = (Op::NewMultiArray(Id(class)), self.state_during(frame)?);
        Ok(Some(self.assembler.emit_with(op, Some(Kind::Reference), &lengths, Known::exactly(class), state)))
    }

    /// Makes an array of arrays one by one, if the number of `rows` is a small constant.
    fn new_grid(&mut self, class: &'static Class, rows: Value, columns: Value) -> Option<Value> {
        let count = self.assembler.graph.constant(rows).filter(|count| (1..=MOST_ROWS).contains(count))?;
        let component = class.component()?;
        // Each allocation goes back to the checkpoint, so they all come before the first store.
        let made: Vec<_> = (0..count).map(|_| self.new_array(component, columns)).collect();
        let grid = self.new_array(class, rows);
        for (index, row) in (0..).zip(made) {
            let index = self.assembler.int(index);
            self.assembler.perform(Op::Store(Access::element(Storage::Reference)), &[grid, index, row]);
        }
        Some(grid)
    }

    /// Leaves it to the interpreter to register an object for finalization.
    pub(super) fn constructed(&mut self, object: Value) -> Option<Value> {
        let finalizable = match self.assembler.exact_class(object) {
            Some(class) => self.assembler.int(class.is_finalizable().into()),
            None => {
                let class = self.class_of(object);
                self.peek(Storage::Byte, class, FINALIZABLE)
            }
        };
        let zero = self.assembler.int(0);
        self.assembler.guard(Test::new(Predicate::Equal, finalizable, zero));
        None
    }
}

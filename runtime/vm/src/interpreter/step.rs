//! Steps: what the translator makes of bytecode. Each becomes one [op](Op), and the compiler reads them too, so any
//! step is a place at which compiled code can hand a frame back to the interpreter.

use tenure_classfile::{BinaryOp, Condition, Element, FieldType, Instruction, Kind, MethodDescriptor, Utf8};

use super::handlers::calls::{self, Dispatch, fused_arguments};
use super::handlers::{arithmetic, arrays, branches, entries, moves, objects, points};
use super::op::Op;
use super::quicken::unresolved;
use crate::schedule::Event;
use crate::{Method, intrinsics};

/// What a branch compares slot `b` with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Slot `c`, both holding an `int` or a reference.
    Ints,
    /// The low half of `wide`. For a reference it is zero, which is null.
    IntAndConstant,
    /// The length of the array in slot `c`.
    IntAndLength,
    /// Slot `c`, both holding a `long`.
    Longs,
    /// The low half of `wide`, as a `long`.
    LongAndConstant,
    /// Slot `c`, with this result for NaN.
    Floats(i8),
    /// Likewise.
    Doubles(i8),
}

/// How a branch relates to a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It closes none.
    Forward,
    /// It may close one.
    Backward,
    /// Backward, after adding `d` to the `int` in slot `b`.
    Counting,
}

/// What the instruction after a [point](Action::Point) touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Nothing that has a location.
    Nothing,
    /// The monitor of slot `b`.
    Object,
    /// The field at constant `c`, of slot `b`.
    Field,
    /// The static field at constant `c`.
    Static,
    /// The element at slot `c` of the array in `b`.
    Element,
    /// The memory at the offset in slot `c` from slot `b`.
    Offset,
}

/// What a [`Step`] does. Unless a variant says otherwise, it reads slots `b` and `c`, and writes `a`.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Counts a call of the method, towards compiling it.
    CountCall,
    /// Returns from the method if its intrinsic accepts the arguments.
    TryIntrinsic,
    /// Checks that a frame of `a` slots fits on the stack.
    CheckFrame,
    /// Shows the stepper the frame, whose first `a` slots have the layout that begins at `wide`.
    Show,
    /// Registers the object in `b` for finalization if its class asks for that.
    Constructed,
    /// Copies a value of this many slots.
    Copy(u16),
    /// Copies slot `b` to `a`, and then `d` to `c`.
    CopyTwo,
    /// Loads the bits in `wide`.
    Constant(Kind),
    /// Loads the mirror of the method's class.
    OwnMirror,
    /// Arithmetic. With the flag, the right-hand operand is `wide`.
    Binary(Kind, BinaryOp, bool),
    /// Negation.
    Negate(Kind),
    /// Conversion from the first kind to the second.
    Convert(Kind, Kind),
    /// Cuts an `int` down.
    Narrow(Element),
    /// Gives -1, 0 or 1, or `wide` for NaN.
    Compare(Kind),
    /// Goes to its [target](Step::distance) if the condition holds.
    Branch(Comparison, Condition, Direction),
    /// Goes to its target. The low half of a switch's jump is its key.
    Goto(Direction),
    /// Switches on slot `b`. One jump for each case and one for the default follow, and the high half counts the cases.
    Switch {
        /// Whether the keys are consecutive.
        table: bool,
    },
    /// Reads an element of the array in `b`, or stores slot `a` there. The index is the low half of `wide`.
    Element {
        /// The elements' type.
        element: Element,
        /// Whether it stores.
        write: bool,
        /// Whether slot `c` is added to the index.
        indexed: bool,
    },
    /// The length of an array.
    Length,
    /// Makes nested arrays of the class at this constant, with this many lengths from slot `b` on.
    NewMultiArray(u16, u8),
    /// An instruction that names a constant. A store into a field takes its value from `c`.
    Symbolic(Instruction<'static>),
    /// Calls a method whose frame begins at slot `d`.
    Call(CallShape),
    /// Returns slot `b`, or with the flag `wide`, if the method has a result.
    Return(bool),
    /// Throws slot `b`.
    Throw,
    /// Enters the monitor of slot `b`.
    Lock,
    /// Leaves it.
    Unlock,
    /// Lets the scheduler switch threads. Compiled code leaves it out.
    Point(Event, Subject),
}

/// The arguments and result of a call.
#[derive(Clone, Copy, Debug)]
pub struct CallShape {
    /// The descriptor in the constant pool.
    pub descriptor: &'static Utf8,
    /// Whether a receiver comes before the parameters.
    pub has_receiver: bool,
}

impl CallShape {
    /// The kind of each argument.
    pub fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        let parameters = MethodDescriptor::new(self.descriptor).parameters().map(FieldType::kind);
        self.has_receiver.then_some(Kind::Reference).into_iter().chain(parameters)
    }

    /// The result's type.
    pub fn result(self) -> Option<FieldType<'static>> {
        MethodDescriptor::new(self.descriptor).result()
    }
}

/// An [`Action`] with its operands.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each action says what its operands are")]
pub struct Step {
    pub action: Action,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    pub d: u16,
    pub wide: u64,
}

impl Step {
    /// The low half of `wide`.
    pub fn low(&self) -> i32 {
        self.wide as i32
    }

    /// The high half of `wide`.
    pub fn high(&self) -> i32 {
        (self.wide >> 32) as i32
    }

    /// How many steps on the target of a branch or jump is.
    pub fn distance(&self) -> isize {
        self.high() as isize / size_of::<Op>() as isize
    }

    /// The slot of each argument of a call.
    pub fn argument_slots(&self, shape: CallShape) -> impl Iterator<Item = u16> + use<> {
        let (fused, own, first) = (fused_arguments(shape.kinds()), [self.b, self.c], self.d);
        shape.kinds().enumerate().scan(first, move |next, (position, kind)| {
            *next += kind.slots();
            Some(if position < fused { own[position] } else { *next - kind.slots() })
        })
    }

    /// The op that does this step of `method`, and keeps a [profile](super::Profile) if `profiled`.
    pub(super) fn op(&self, method: &'static Method, profiled: bool) -> Op {
        let mut wide = self.wide;
        let handler = match self.action {
            Action::CountCall => entries::count_call,
            Action::TryIntrinsic => {
                return entries::intrinsic_op(intrinsics::intrinsic(method).expect("the translator found it"));
            }
            Action::CheckFrame => entries::check_large_frame,
            Action::Show => unreachable!("its op needs the layout"),
            Action::Constructed => objects::constructed,
            Action::Copy(1) => moves::copy::<u32>,
            Action::Copy(_) => moves::copy::<u64>,
            Action::CopyTwo => moves::copy_two,
            Action::Constant(kind) if kind.slots() == 1 => moves::constant::<u32>,
            Action::Constant(_) => moves::constant::<u64>,
            Action::OwnMirror => {
                wide = moves::mirror_operand(method.class().mirror_slot(), 0).expect("zero fits");
                moves::mirror
            }
            Action::Binary(kind, op, constant) => arithmetic::binary(kind, op, constant),
            Action::Negate(kind) => arithmetic::negate(kind),
            Action::Convert(from, to) => arithmetic::convert(from, to),
            Action::Narrow(to) => arithmetic::narrow(to),
            Action::Compare(kind) => arithmetic::compare(kind),
            Action::Branch(comparison, condition, direction) => {
                branches::conditional(comparison, condition, direction, profiled)
            }
            Action::Goto(direction) => branches::unconditional(direction, profiled),
            Action::Switch { table } => branches::switch(table, profiled),
            Action::Element { element, write, indexed } => arrays::access(element, write, indexed, profiled),
            Action::Length => arrays::length,
            Action::NewMultiArray(..) => arrays::new_multi_array,
            Action::Symbolic(_) => unresolved,
            Action::Call(shape) => calls::call(Dispatch::Unresolved, fused_arguments(shape.kinds())),
            Action::Return(constant) => calls::return_of(method.signature().result(), constant),
            Action::Throw => objects::throw,
            Action::Lock => objects::monitor_enter,
            Action::Unlock => objects::monitor_exit,
            Action::Point(event, subject) => {
                let (handler, [a, d]) = points::point(event, subject);
                return Op::new(handler, [a, self.b, self.c, d], wide);
            }
        };
        Op::new(handler, [self.a, self.b, self.c, self.d], wide)
    }
}

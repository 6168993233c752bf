//! Instructions (JVMS 6), with the opcodes that differ only in spelling folded together.

mod opcodes;
mod switch;

pub use self::opcodes::{decode, mnemonic};
pub use self::switch::Switch;
use crate::{FieldType, Kind};

/// One instruction. Branch targets are absolute bytecode indices, and lie within the code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    /// Does nothing.
    Nop,
    /// Pushes null.
    Null,
    /// Pushes an `int`: `iconst`, `bipush`, `sipush`.
    Int(i32),
    /// Pushes a `long`.
    Long(i64),
    /// Pushes a `float`.
    Float(f32),
    /// Pushes a `double`.
    Double(f64),
    /// Pushes a constant from the pool: `ldc`, `ldc_w`, `ldc2_w`.
    Ldc {
        /// The constant.
        index: u16,
        /// How many slots it takes.
        slots: u16,
    },
    /// Pushes a local variable.
    Load(Kind, u16),
    /// Pops into a local variable. `astore` also takes the return address that `jsr` pushed.
    Store(Kind, u16),
    /// Adds a constant to a local variable.
    Increment(u16, i16),
    /// Pops an array and an index, and pushes the element.
    ArrayLoad(Element),
    /// Pops an array, an index and the element to store.
    ArrayStore(Element),
    /// Discards one or two slots.
    Pop(u16),
    /// Copies the top of the stack: `dup2_x1` has `slots` 2 and `under` 1.
    Dup {
        /// How many slots are copied.
        slots: u16,
        /// How many further slots the copy goes beneath.
        under: u16,
    },
    /// Exchanges the top two slots.
    Swap,
    /// Arithmetic on two values. A shift's distance is an `int` whatever the kind.
    Binary(Kind, BinaryOp),
    /// Negates a number.
    Negate(Kind),
    /// Converts from the first kind to the second.
    Convert(Kind, Kind),
    /// Cuts an `int` down to a `byte`, `char` or `short`, and widens it again.
    Narrow(Element),
    /// Pops two numbers and pushes -1, 0 or 1. The second field is the result if either is NaN.
    Compare(Kind, i8),
    /// Branches if the condition holds.
    If(Condition, Comparands, u16),
    /// Branches.
    Goto(u16),
    /// Pushes a return address and branches.
    Jsr(u16),
    /// Branches to the return address in a local variable.
    Ret(u16),
    /// `tableswitch` or `lookupswitch`.
    Switch(Switch<'a>),
    /// Returns from the method.
    Return(Option<Kind>),
    /// Reads a static field.
    GetStatic(u16),
    /// Writes a static field.
    PutStatic(u16),
    /// Reads an instance field.
    GetField(u16),
    /// Writes an instance field.
    PutField(u16),
    /// Calls the method that a constant refers to.
    Invoke(InvokeKind, u16),
    /// Calls through a dynamically linked call site.
    InvokeDynamic(u16),
    /// Allocates an instance of a class.
    New(u16),
    /// Allocates an array of a primitive type.
    NewArray(FieldType<'static>),
    /// Allocates an array whose *elements* are of the given class: `anewarray`.
    NewReferenceArray(u16),
    /// Allocates nested arrays, given the class of the outermost and how many lengths to pop.
    NewMultiArray(u16, u8),
    /// Pushes an array's length.
    ArrayLength,
    /// Throws an exception.
    Throw,
    /// Throws unless the top of the stack is null or an instance of a class.
    CheckCast(u16),
    /// Tests whether an object is an instance of a class.
    InstanceOf(u16),
    /// Locks an object.
    MonitorEnter,
    /// Unlocks an object.
    MonitorExit,
}

/// What an array instruction takes the elements to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// `byte` or `boolean`: only the array knows which.
    Byte,
    /// `char`
    Char,
    /// `short`
    Short,
    /// `int`
    Int,
    /// `long`
    Long,
    /// `float`
    Float,
    /// `double`
    Double,
    /// Objects or arrays.
    Reference,
}

impl Element {
    /// The instructions that serve an array of `component`.
    pub const fn of(component: FieldType<'_>) -> Self {
        match component {
            FieldType::Boolean | FieldType::Byte => Self::Byte,
            FieldType::Char => Self::Char,
            FieldType::Short => Self::Short,
            FieldType::Int => Self::Int,
            FieldType::Long => Self::Long,
            FieldType::Float => Self::Float,
            FieldType::Double => Self::Double,
            FieldType::Reference(_) => Self::Reference,
        }
    }

    /// What an element is on the operand stack.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
        }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `>>>`
    Ushr,
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
}

/// When a conditional branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `>=`
    Ge,
    /// `>`
    Gt,
    /// `<=`
    Le,
}

/// What a conditional branch compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparands {
    /// An `int` with zero.
    IntAndZero,
    /// Two `int`s.
    Ints,
    /// A reference with null.
    ReferenceAndNull,
    /// Two references.
    References,
}

/// How a call selects its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    /// By the receiver's class.
    Virtual,
    /// A constructor, a private method or a supertype's method.
    Special,
    /// Without a receiver.
    Static,
    /// By the receiver's class, through an interface.
    Interface,
}

impl Instruction<'_> {
    /// Calls `visit` with each target that the instruction names.
    #[inline]
    pub fn for_each_target(&self, mut visit: impl FnMut(u16)) {
        let Ok(()) = self.try_for_each_target(|target| {
            visit(target);
            Ok::<_, std::convert::Infallible>(())
        });
    }

    /// Calls `visit` with each target that the instruction names, until it fails.
    #[inline]
    pub fn try_for_each_target<E>(&self, mut visit: impl FnMut(u16) -> Result<(), E>) -> Result<(), E> {
        match *self {
            Self::If(.., target) | Self::Goto(target) | Self::Jsr(target) => visit(target),
            Self::Switch(switch) => {
                switch.cases().map(|(_, target)| target).chain([switch.default()]).try_for_each(visit)
            }
            _ => Ok(()),
        }
    }

    /// Whether the next instruction may be the next to run. After `jsr` it is not.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }
}

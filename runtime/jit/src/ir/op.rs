//! What instructions do, and what each does to memory.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Not};
use std::ptr;
use std::rc::Rc;

use tenure_classfile::{BinaryOp, Element};
use tenure_vm::compiled::{ExitReason, Selector, Storage};
use tenure_vm::{Class, Field};

use super::Value;

/// A piece of metadata, which is compared by its address.
pub struct Id<T: 'static>(pub &'static T);

impl<T> Id<T> {
    pub fn address(self) -> i64 {
        ptr::from_ref(self.0) as i64
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl<T> Deref for Id<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

/// A question about two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Equal,
    Less,
    /// Only for floating-point numbers, where it is not the reverse of `Less`.
    LessOrEqual,
    /// Less, without sign.
    Below,
    /// The object is an instance of the class, or of exactly that class. Null gives the flag. Once the test has been
    /// simplified, the second value is null if the object may be, and otherwise the object again.
    Instance {
        class: Id<Class>,
        exact: bool,
        if_null: bool,
    },
    /// The array can hold the object.
    Holds,
}

/// A predicate on two values, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub predicate: Predicate,
    pub holds: bool,
    pub x: Value,
    pub y: Value,
}

impl Test {
    pub fn new(predicate: Predicate, x: Value, y: Value) -> Self {
        Self { predicate, holds: true, x, y }
    }

    pub fn instance(object: Value, class: &'static Class, if_null: bool) -> Self {
        Self::new(Predicate::Instance { class: Id(class), exact: false, if_null }, object, object)
    }

    pub fn exactly(object: Value, class: &'static Class) -> Self {
        Self::new(Predicate::Instance { class: Id(class), exact: true, if_null: false }, object, object)
    }

    pub fn map(self, mut replace: impl FnMut(Value) -> Value) -> Self {
        Self { x: replace(self.x), y: replace(self.y), ..self }
    }
}

impl Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// What an access reaches from its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A field of an object. With the flag, no call changes it.
    Field(Id<Field>, bool),
    /// The element of an array at the second argument.
    Element,
    /// Any memory: the second argument is an offset into the object, or an address if that is null.
    Anywhere,
    /// Likewise, but known to be in an array of a primitive type or outside the heap.
    Bytes,
    /// Metadata, which never changes. The first argument is an address.
    Metadata,
}

/// How an access is ordered with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Plain,
    /// A load that acquires, or a store that releases.
    Ordered,
    /// A store that no later load may pass.
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub place: Place,
    pub storage: Storage,
    /// That of the field, or of the first element.
    pub offset: u32,
    pub order: Order,
}

impl Access {
    pub fn element(storage: Storage) -> Self {
        let offset = tenure_vm::compiled::layout::array_base(storage.size());
        Self { place: Place::Element, storage, offset, order: Order::Plain }
    }

    pub fn metadata(storage: Storage, offset: usize) -> Self {
        Self { place: Place::Metadata, storage, offset: offset as u32, order: Order::Plain }
    }

    /// How many arguments name the place.
    pub fn arity(self) -> usize {
        if matches!(self.place, Place::Element | Place::Anywhere | Place::Bytes) { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Swap,
    CompareAndExchange,
}

/// A function of numbers that is a few machine instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Min,
    Max,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    Fma,
    MultiplyHigh,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
    RotateLeft,
    RotateRight,
    /// The same bits as another kind.
    Reinterpret,
}

/// The offset and storage of each part of a new object that an argument gives. The rest are zero.
pub type Parts = Rc<[(u32, Storage)]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A number, of which an `int` is sign-extended, or null.
    Constant(i64),
    /// The observer's object with this number.
    Object(u32),
    /// In a state: its object with this index.
    Recipe(u32),
    /// In escape analysis: the allocation with this number, which may not have been made.
    Unmade(u32),
    Phi,
    Parameter(u16),
    /// A slot of the interpreted frame that the code takes over.
    Slot(u16),

    Binary(BinaryOp),
    Negate,
    Convert,
    Narrow(Element),
    /// -1, 0 or 1, with this for NaN.
    Compare(i8),
    Math(Math),
    /// The third argument if the test on the first two holds, and otherwise the fourth.
    Select(Predicate, bool),
    Length,
    /// The address of an object's class.
    ClassOf,
    /// The address of what the selector has selected in a class, or zero.
    Lookup(Id<Selector>),
    OwnThread,
    /// Whether this thread may use the class. If so, that holds for as long as the frame lasts.
    IsUsable(Id<Class>),

    Load(Access),
    /// The value comes after the place.
    Store(Access),
    Atomic(Access, AtomicOp),
    /// Copies between arrays of a primitive type: from an array and index to an array and index, so many elements.
    Copy(Storage),
    /// With the flag, no later load may pass an earlier store.
    Fence(bool),
    New(Id<Class>, Parts),
    /// The length comes before the parts.
    NewArray(Id<Class>, Parts),
    NewMultiArray(Id<Class>),
    /// Calls the method whose address is the first argument.
    Call,
    /// Runs the intrinsic at this address, and tells whether it accepted. If not, it had no effect.
    Intrinsic(usize, Effect),
    /// The result of the intrinsic that has just run.
    Outcome,
    Lock,
    Unlock,
    /// Keeps its argument reachable up to here.
    KeepAlive,

    Checkpoint,
    /// Leaves unless the test holds.
    Guard(Predicate, bool, ExitReason),
    /// Leaves.
    Exit(ExitReason),
    Throw,
    /// A safepoint. With the flag, it also checks for room on the stack.
    Poll(bool),
}

/// What an instruction may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Nothing that can be seen.
    None,
    /// Something that no load shows.
    Invisible,
    Field(Id<Field>),
    Elements(Storage),
    AllElements,
    /// All memory that can change, as far as this thread is concerned.
    Everything,
}

impl Op {
    /// Whether it is in no block, and can be used anywhere.
    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Object(_) | Self::Recipe(_) | Self::Unmade(_))
    }

    /// Whether its result depends on its arguments alone. Some are still safe only after their guards.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        matches!(self, Binary(_) | Negate | Convert | Narrow(_) | Compare(_) | Math(_) | Select(..))
            || matches!(self, Length | ClassOf | OwnThread | IsUsable(_) | Load(Access { place: Place::Metadata, .. }))
    }

    /// Whether it can go if nothing uses its result.
    pub fn is_removable(&self) -> bool {
        use Op::*;
        self.is_pure()
            || matches!(self, Load(Access { order: Order::Plain, .. }) | New(..) | NewArray(..) | Lookup(_))
            || matches!(self, Phi | Parameter(_) | Slot(_) | Outcome | Checkpoint)
    }

    /// Whether it may leave for the latest checkpoint.
    pub fn uses_checkpoint(&self) -> bool {
        matches!(self, Self::Guard(..) | Self::Exit(_) | Self::Poll(_) | Self::New(..) | Self::NewArray(..))
    }

    /// Whether it always goes through a call that keeps no register.
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call | Self::NewMultiArray(_))
    }

    pub fn effect(&self) -> Effect {
        match *self {
            Self::Store(Access { place, storage, order: Order::Plain | Order::Ordered, .. }) => match place {
                Place::Field(field, _) => Effect::Field(field),
                Place::Element => Effect::Elements(storage),
                Place::Bytes => Effect::AllElements,
                Place::Anywhere | Place::Metadata => Effect::Everything,
            },
            Self::Intrinsic(_, effect) => effect,
            Self::Copy(storage) => Effect::Elements(storage),
            Self::Load(Access { order: Order::Ordered | Order::Volatile, .. }) => Effect::Everything,
            Self::Store(_) | Self::Atomic(..) | Self::Fence(_) | Self::Call | Self::Lock => Effect::Everything,
            Self::Unlock | Self::NewMultiArray(_) => Effect::Invisible,
            _ => Effect::None,
        }
    }
}

impl Effect {
    /// Whether it may change what `access` reads.
    pub fn touches(self, access: Access) -> bool {
        match (self, access.place) {
            (Self::None | Self::Invisible, _) | (_, Place::Metadata) => false,
            (_, Place::Anywhere | Place::Bytes) => true,
            (Self::Field(written), Place::Field(read, _)) => written == read,
            (Self::Everything, Place::Field(_, trusted)) => !trusted,
            (Self::Elements(storage), Place::Element) => storage == access.storage,
            (Self::AllElements | Self::Everything, Place::Element) => true,
            _ => false,
        }
    }
}

/// The effects of a loop.
#[derive(Clone, Default)]
pub struct Kills(pub Vec<Effect>);

impl Kills {
    pub fn add(&mut self, effect: Effect) {
        if effect != Effect::None && !self.0.contains(&effect) {
            self.0.push(effect);
        }
    }

    pub fn touches(&self, access: Access) -> bool {
        self.0.iter().any(|effect| effect.touches(access))
    }
}

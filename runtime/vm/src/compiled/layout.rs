//! The offsets that compiled code reads. Each field is 64 bits unless it says otherwise, and a slice is its address and
//! then its length.

use std::mem::offset_of;

use tenure_gc::jit;

use super::Registers;
pub use super::arch::REGISTER_ARGUMENTS;
use crate::{Class, ClassKind, Method, Thread};

pub(super) const MUTATOR: usize = Thread::MUTATOR;
pub(super) const STORE_LOG: usize = MUTATOR + jit::STORE_LOG;
const REGISTERS: usize = offset_of!(Thread, registers);

/// In a thread: the TLAB's bump pointer.
pub const TOP: usize = MUTATOR + jit::TOP;
/// In a thread: the address that the bump pointer may not pass.
pub const END: usize = MUTATOR + jit::END;
/// In a thread: where the card of address zero would be.
pub const CARDS: usize = MUTATOR + jit::CARDS;
/// In a thread: the address of its limit words. See [`tenure_gc::jit::FLOOR`].
pub const LIMIT_WORDS: usize = MUTATOR + jit::LIMIT_WORD;
/// In a thread: the words of a call's arguments, by position. An intrinsic's arguments and result are there too, in slots.
pub const ARGUMENTS: usize = REGISTERS + offset_of!(Registers, arguments);
/// The most arguments that compiled code can pass or take.
pub const MAX_ARGUMENTS: usize = 64;
/// The most elements of an array that compiled code fills as it makes it, with no barrier.
pub const MAX_FILLED_LENGTH: i32 = 16;
/// In a thread: the address of the root of its `java.lang.Thread`.
pub const OWN_OBJECT: usize = REGISTERS + offset_of!(Registers, own_object);
/// In a thread: the address of its lock stack. See [`tenure_threads::jit`].
pub const LOCK_STACK: usize = REGISTERS + offset_of!(Registers, lock_stack);

/// In a method: the address at which compiled code calls it.
pub const METHOD_CODE: usize = offset_of!(Method, compiled);

/// In a class: the slice of its superclasses, from `Object` down.
pub const SUPERCLASSES: usize = offset_of!(Class, superclasses);
/// In a class: the slice of all its interfaces.
pub const INTERFACES: usize = offset_of!(Class, all_interfaces);
/// In a class: the slice of its virtual methods.
pub const VTABLE: usize = offset_of!(Class, vtable);
/// In a class: null, or the address of a slice of pairs of a selector and a method. The length is a power of two. A
/// search starts at [`Selector::hash`](super::Selector::hash), and ends at a null selector.
pub const SELECTIONS: usize = offset_of!(Class, selections);
/// In a class: the address of the root of its mirror.
pub const MIRROR: usize = offset_of!(Class, mirror);
/// In a class: a byte that is set if its instances are finalized.
pub const FINALIZABLE: usize = offset_of!(Class, finalizable);

/// In a class: a byte that is the [`tag`] of its kind.
pub const KIND: usize = offset_of!(Class, kind);

/// In a class: 32 bits, of which the lower half are its modifiers, unless all are zero.
pub const MODIFIERS: usize = offset_of!(Class, modifiers);

/// What tells the variant of `kind`.
pub fn tag(kind: ClassKind) -> u8 {
    // SAFETY: an enum that is represented as `u8` begins with that.
    unsafe { std::ptr::from_ref(&kind).cast::<u8>().read() }
}

/// The address of the table with the class of each shape.
pub fn classes_by_shape() -> usize {
    crate::method_area::shape_table_address()
}

/// The offset of the first element of an array whose elements have this size.
pub const fn array_base(element_size: u32) -> u32 {
    crate::object::array_base(element_size)
}

#[test]
fn a_slice_is_its_address_and_then_its_length() {
    let slice: &[usize] = &[7, 8, 9];
    // SAFETY: a slice is two words.
    assert_eq!(unsafe { std::mem::transmute::<&[usize], [usize; 2]>(slice) }, [slice.as_ptr() as usize, 3]);
}

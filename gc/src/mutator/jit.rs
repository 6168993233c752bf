//! What a compiler needs to emit the fast paths inline. Offsets are into a [`Mutator`], and each field is 64 bits.
//!
//! ```text
//! allocate:  next = top + size; if next > end { slow } else { object = top; top = next; write the header }
//! barrier:   if slot < boundary && (value << 3) >= boundary
//!                && *(cards + (slot >> CARD_SHIFT) * 8) & 1 << (slot >> 2) % 64 == 0 { mutator.remember(slot) }
//! poll:      if stack_pointer < *(limit_word + FLOOR) { mutator.answer_poll() }
//! ```

use std::mem::offset_of;

use super::Mutator;
pub use super::store_log::LOG_CAPACITY;
pub use crate::cards::CARD_SHIFT;

/// The bump pointer.
pub const TOP: usize = offset_of!(Mutator, top);
/// The address that the bump pointer may not pass.
pub const END: usize = offset_of!(Mutator, end);
/// Where the card of address zero would be. It is the same for the heap's whole life.
pub const CARDS: usize = offset_of!(Mutator, cards);
/// The address of the store log: a length, and then [`LOG_CAPACITY`] addresses. While it has room, appending a slot's
/// address does what [`Mutator::remember`] does.
pub const STORE_LOG: usize = offset_of!(Mutator, store_log);
/// The address of the limit word.
pub const LIMIT_WORD: usize = offset_of!(Mutator, limit_word);
/// How far after the limit word the floor word is. It is the stack's floor, or `usize::MAX` when a poll is due.
pub const FLOOR: usize = crate::safepoint::Member::<super::Record>::FLOOR;
/// The fast path may clear this many bytes past the end of an object.
pub const SPARE: usize = super::allocate::EAGER_ZEROES.0;

/// The reference from which on objects are young. It is the same for the heap's whole life.
pub fn first_young_reference(heap: &crate::Heap) -> u32 {
    (heap.spaces.boundary().0.0 >> crate::ObjRef::SHIFT) as u32
}

//! What a compiler needs to emit the fast paths inline. Offsets are into a [`Mutator`], and each field is 64 bits.
//!
//! ```text
//! allocate:  next = top + size; if next > end { slow } else { object = top; top = next; write the header }
//! barrier:   if slot < boundary && (value << 3) >= boundary
//!                && *(cards + (slot >> CARD_SHIFT) * 8) & 1 << (slot >> 2) % 64 == 0 { mutator.remember(slot) }
//! poll:      if frame >= *limit_word { slow }
//! ```

use std::mem::offset_of;

use super::Mutator;
pub use crate::cards::CARD_SHIFT;

/// The bump pointer.
pub const TOP: usize = offset_of!(Mutator, top);
/// The address that the bump pointer may not pass.
pub const END: usize = offset_of!(Mutator, end);
/// The address at which the young generation starts. It is the same for the heap's whole life.
pub const BOUNDARY: usize = offset_of!(Mutator, boundary);
/// Where the card of address zero would be. It is the same for the heap's whole life.
pub const CARDS: usize = offset_of!(Mutator, cards);
/// The address of the limit word.
pub const LIMIT_WORD: usize = offset_of!(Mutator, limit_word);

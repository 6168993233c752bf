//! Methods of the JDK that the VM does itself.
//!
//! An intrinsic does the common case of a method on raw references, and never reaches a safepoint. It declines, with
//! nothing changed, whatever would throw or need a collection. Then the method proper runs: its bytecode, or for a
//! native method the function in its module's `NATIVES`.
//!
//! The tables have the methods of every release of the JDK. A row that the running one lacks is never asked for.

mod arrays;
mod clocks;
mod codecs;
mod elements;
mod memory;
mod numbers;
mod objects;
mod searches;
mod signature;
mod strings;

pub use self::clocks::read_clock;
use self::signature::intrinsics;
use crate::interpreter::FramePointer;
use crate::{Method, NativeFn, Thread};

/// Reads a method's arguments from the first frame, and writes its result to slot 0 of the second. Returns `false` to
/// decline. Compiled code calls it too.
pub(crate) type Intrinsic = extern "C" fn(&mut Thread, FramePointer, FramePointer) -> bool;

/// By class name, the name, descriptor and function of each method.
type Table<F> = &'static [(&'static str, &'static [(&'static str, &'static str, F)])];

fn find<F>(tables: &[Table<F>], method: &Method) -> Option<&'static F> {
    let class = Some(method.class()).filter(|class| class.loader().is_boot())?;
    let rows = tables.iter().copied().flatten().filter(|(name, _)| class.name() == *name).flat_map(|(_, rows)| *rows);
    rows.into_iter()
        .find(|(name, descriptor, _)| method.name() == *name && method.descriptor() == *descriptor)
        .map(|row| &row.2)
}

/// The intrinsic that stands in for `method`, if there is one.
pub(crate) fn intrinsic(method: &Method) -> Option<&'static Intrinsic> {
    static TABLES: [Table<Intrinsic>; 11] = [
        arrays::INTRINSICS,
        clocks::INTRINSICS,
        codecs::base64::INTRINSICS,
        codecs::big_integers::INTRINSICS,
        codecs::ciphers::INTRINSICS,
        codecs::digests::INTRINSICS,
        memory::INTRINSICS,
        numbers::INTRINSICS,
        objects::INTRINSICS,
        searches::INTRINSICS,
        strings::INTRINSICS,
    ];
    find(&TABLES, method)
}

/// What runs when the intrinsic of the native method `method` declines.
pub(crate) fn native(method: &Method) -> Option<NativeFn> {
    find(&[arrays::NATIVES, objects::NATIVES], method).copied()
}

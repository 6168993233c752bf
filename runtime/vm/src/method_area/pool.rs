//! The run-time constant pool: what each symbolic reference of a class has resolved to.

use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use tenure_classfile::ConstantPool;

use super::{Class, Field, Method};

/// The outcome of resolving one constant.
#[derive(Clone, Copy)]
pub(crate) enum Resolution {
    Class(&'static Class),
    Field(&'static Field),
    Method(&'static Method),
    /// An object, at this index of the class's resolved references.
    Object(u32),
    /// The error with which it failed, at this index of the class's resolved references.
    Failed(u32),
}

const TAG_BITS: u32 = 3;
const TAG_MASK: usize = (1 << TAG_BITS) - 1;

/// The symbolic constants of a class, and one word for the resolution of each.
pub(crate) struct RuntimePool {
    pub symbols: ConstantPool<'static>,
    /// Zero, or a [`Resolution`] with its variant in the low bits.
    resolutions: &'static [AtomicUsize],
    /// How many resolved references the mirror holds.
    pub reference_count: AtomicU32,
}

impl RuntimePool {
    pub fn new(symbols: ConstantPool<'static>, resolutions: &'static [AtomicUsize]) -> Self {
        Self { symbols, resolutions, reference_count: AtomicU32::new(0) }
    }

    pub fn get(&self, index: u16) -> Option<Resolution> {
        // Acquire: pairs with `settle`, which publishes what the word leads to.
        let word = self.resolutions[usize::from(index)].load(Acquire);
        let (address, number) = (word & !TAG_MASK, (word >> TAG_BITS) as u32);
        // SAFETY: `settle` made the word from a reference of the type that its tag names, to metadata that this class
        // keeps loaded (M2).
        Some(unsafe {
            match word & TAG_MASK {
                0 => return None,
                1 => Resolution::Class(&*(address as *const Class)),
                2 => Resolution::Field(&*(address as *const Field)),
                3 => Resolution::Method(&*(address as *const Method)),
                4 => Resolution::Object(number),
                _ => Resolution::Failed(number),
            }
        })
    }

    /// Records `resolution` unless another thread was first, and returns the one that holds.
    pub fn settle(&self, index: u16, resolution: Resolution) -> Resolution {
        let word = match resolution {
            Resolution::Class(class) => &raw const *class as usize | 1,
            Resolution::Field(field) => &raw const *field as usize | 2,
            Resolution::Method(method) => &raw const *method as usize | 3,
            Resolution::Object(number) => (number as usize) << TAG_BITS | 4,
            Resolution::Failed(number) => (number as usize) << TAG_BITS | 5,
        };
        let _ = self.resolutions[usize::from(index)].compare_exchange(0, word, AcqRel, Acquire);
        self.get(index).unwrap_or(resolution)
    }
}

//! The run-time constant pool: what each symbolic reference of a class has resolved to.

use tenure_classfile::ConstantPool;
use tenure_threads::publish::GrowingList;

use super::{Class, Field, Method, OnceRef};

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
    /// Each [`Resolution`] as an address, with its variant in the low bits.
    resolutions: &'static [OnceRef<()>],
    /// The resolved references, whose table is in the mirror.
    pub references: GrowingList,
}

impl RuntimePool {
    pub fn new(symbols: ConstantPool<'static>, resolutions: &'static [OnceRef<()>]) -> Self {
        Self { symbols, resolutions, references: GrowingList::default() }
    }

    pub fn get(&self, index: u16) -> Option<Resolution> {
        let word = &raw const *self.resolutions[usize::from(index)].get()? as usize;
        let (address, number) = (word & !TAG_MASK, (word >> TAG_BITS) as u32);
        // SAFETY: `settle` made the word from a reference of the type that its tag names, to metadata that this class
        // keeps loaded (M2).
        Some(unsafe {
            match word & TAG_MASK {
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
        // SAFETY: the tag keeps the word from being zero, and `()` is valid at any other address.
        self.resolutions[usize::from(index)].publish(unsafe { &*(word as *const ()) });
        self.get(index).unwrap_or(resolution)
    }
}

//! What a class's `InnerClasses` attribute says.

use std::sync::atomic::Ordering::Relaxed;

use tenure_classfile::{Access, InnerClass};

use super::{Class, ClassKind};

impl Class {
    /// Whether the constant at `index` of its pool has the name of `class`.
    pub fn names(&self, index: u16, class: &Class) -> bool {
        // A hidden class has another name than its class file gives it.
        self == class && index == class.this_index() || self.constants().class_name(index) == class.name()
    }

    /// The entries of the attribute.
    pub fn inner_classes(&self) -> impl Iterator<Item = InnerClass<'static>> + use<> {
        self.attributes().inner_classes(self.constants())
    }

    /// What it says there of itself.
    pub fn own_entry(&self) -> Option<InnerClass<'static>> {
        self.inner_classes().find(|entry| self.names(entry.inner_index, self))
    }

    /// What `Class.getModifiers` gives.
    #[inline]
    pub fn modifiers(&self) -> Access {
        match self.modifiers.load(Relaxed) {
            0 => self.work_out_modifiers(),
            known => Access::from_bits_retain(known as u16),
        }
    }

    #[cold]
    fn work_out_modifiers(&self) -> Access {
        let element = self.element();
        let declared = element.own_entry().map_or(element.access(), |entry| entry.access);
        let modifiers = match self.kind() {
            ClassKind::Array(_) => {
                declared & (Access::PUBLIC | Access::PRIVATE | Access::PROTECTED) | Access::ABSTRACT | Access::FINAL
            }
            _ => declared - Access::SUPER,
        };
        self.modifiers.store(1 << 16 | u32::from(modifiers.bits()), Relaxed);
        modifiers
    }
}

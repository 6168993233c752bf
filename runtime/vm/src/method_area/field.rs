//! A field of a loaded class.

use tenure_classfile::{Access, Attributes, FieldType, Member, Utf8};

use super::{Class, OnceRef};

/// An instance or static field. A static one lives in its class's mirror.
pub struct Field {
    pub(crate) holder: OnceRef<Class>,
    pub(crate) member: Member<'static>,
    pub(crate) offset: u32,
    pub(crate) index: u32,
    pub(crate) injected: bool,
}

impl Field {
    /// The class that declares it.
    #[inline]
    pub fn class(&self) -> &'static Class {
        self.holder.get().expect("a field is reachable only through its class")
    }

    /// Its name.
    pub fn name(&self) -> &'static Utf8 {
        self.member.name
    }

    /// Its descriptor.
    pub fn descriptor(&self) -> &'static Utf8 {
        self.member.descriptor
    }

    /// Its type.
    #[inline]
    pub fn field_type(&self) -> FieldType<'static> {
        FieldType::new(self.member.descriptor)
    }

    /// Its flags.
    #[inline]
    pub fn access(&self) -> Access {
        self.member.access
    }

    /// Its attributes in the class file.
    pub fn attributes(&self) -> Attributes<'static> {
        self.member.attributes
    }

    /// Whether it is static.
    #[inline]
    pub fn is_static(&self) -> bool {
        self.access().contains(Access::STATIC)
    }

    /// Whether the VM added it. Java code cannot see such a field.
    pub fn is_injected(&self) -> bool {
        self.injected
    }

    /// Its byte offset in an instance, or in the mirror if it is static.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.offset
    }

    /// Its position in [`Class::fields`].
    pub fn index(&self) -> u32 {
        self.index
    }
}

//! A loaded class, interface, array class or primitive type.

use std::fmt::{self, Display};
use std::sync::atomic::AtomicU32;
use std::{iter, ptr};

use tenure_classfile::{Access, Attributes, ConstantPool, Utf8, Version};
use tenure_gc::ShapeId;
use tenure_threads::publish::Setup;

use super::{
    ClassGroup, Field, Loader, Method, Module, OnceRef, Package, Primitive, RuntimePool, Selector, SelectorCache,
};
use crate::object::RootSlot;

/// What sort of type a [`Class`] is.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum ClassKind {
    /// A class with instances.
    Instance,
    /// An interface.
    Interface,
    /// An array of the given component.
    Array(&'static Class),
    /// A primitive type or `void`.
    Primitive(Primitive),
}

/// How far a class has come. It only moves forwards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[repr(u8)]
pub enum ClassState {
    /// Defined, with its supertypes loaded.
    Loaded,
    /// Verified.
    Linked,
    /// A thread is running its initialiser.
    Initializing,
    /// Ready for use.
    Initialized,
    /// Its initialisation failed.
    Erroneous,
}

/// A type that the VM has loaded. Two classes are equal when they are the same class.
pub struct Class {
    pub(crate) name: &'static Utf8,
    pub(crate) kind: ClassKind,
    pub(crate) access: Access,
    /// Its [`modifiers`](Self::modifiers) with bit 16 set, once they have been worked out. Relaxed: each thread gets the same.
    pub(crate) modifiers: AtomicU32,
    pub(crate) version: Version,
    pub(crate) hidden: bool,
    /// Whether the VM honours the JDK's private annotations on it.
    pub(crate) privileged: bool,
    pub(crate) needs_verification: bool,
    /// Whether it is one of the JDK's generated accessors, which no access check applies to.
    pub(crate) magic_accessor: bool,
    pub(crate) finalizable: bool,
    /// Its initialisation, which is ready once it is linked.
    pub(crate) setup: Setup,
    /// The state of [`Assumption::NoSubclass`](crate::compiled::Assumption::NoSubclass).
    pub(crate) assumption: tenure_threads::publish::Premise,
    /// That of [`Assumption::KeepsCaptured`](crate::compiled::Assumption::KeepsCaptured).
    pub(crate) keeps_captured: tenure_threads::publish::Premise,

    pub(crate) loader: &'static Loader,
    pub(crate) group: &'static ClassGroup,
    pub(crate) package: &'static Package,
    pub(crate) mirror: OnceRef<RootSlot>,
    pub(crate) array_class: OnceRef<Class>,
    pub(crate) nest_host: OnceRef<Class>,

    /// The superclasses from `Object` down, so that a class of depth `n` is at index `n` in each subclass.
    pub(crate) superclasses: &'static [&'static Class],
    pub(crate) interfaces: &'static [&'static Class],
    /// Every interface that it implements or extends, directly or not.
    pub(crate) all_interfaces: &'static [&'static Class],

    pub(crate) fields: &'static [Field],
    pub(crate) methods: &'static [Method],
    /// The signature hash and index of each method, sorted.
    pub(crate) method_index: &'static [(u32, u16)],
    pub(crate) vtable: &'static [&'static Method],
    pub(crate) selections: SelectorCache,
    /// The head of the list of selectors that name this interface.
    pub(crate) selectors: OnceRef<Selector>,

    /// The shape of its instances, if it can have any.
    pub(crate) shape: Option<ShapeId>,
    /// Where the instance fields end, or for an array where the elements begin.
    pub(crate) fields_end: u32,
    pub(crate) pool: RuntimePool,
    pub(crate) attributes: Attributes<'static>,
    pub(crate) this_index: u16,
}

impl Class {
    /// A class with no supertypes, members or constants, for the loading code to fill in.
    pub(crate) fn blank(
        name: &'static Utf8,
        kind: ClassKind,
        group: &'static ClassGroup,
        package: &'static Package,
    ) -> Self {
        Self {
            name,
            kind,
            access: Access::PUBLIC | Access::FINAL | Access::ABSTRACT,
            version: Version { major: crate::conventions::conventions().class_version, minor: 0 },
            modifiers: AtomicU32::new(0),
            hidden: false,
            privileged: false,
            needs_verification: false,
            magic_accessor: false,
            finalizable: false,
            assumption: Default::default(),
            keeps_captured: Default::default(),
            setup: if matches!(kind, ClassKind::Array(_) | ClassKind::Primitive(_)) {
                Setup::done()
            } else {
                Setup::default()
            },
            loader: package.module().loader(),
            group,
            package,
            mirror: OnceRef::new(),
            array_class: OnceRef::new(),
            nest_host: OnceRef::new(),
            superclasses: &[],
            interfaces: &[],
            all_interfaces: &[],
            fields: &[],
            methods: &[],
            method_index: &[],
            vtable: &[],
            selections: SelectorCache::default(),
            selectors: OnceRef::new(),
            shape: None,
            fields_end: 0,
            pool: RuntimePool::new(ConstantPool::new(&[], &[]), &[]),
            attributes: Attributes::default(),
            this_index: 0,
        }
    }

    /// The name in internal form, such as `java/lang/String` or `[I`. A hidden class's ends in `+0x` and a number.
    pub fn name(&self) -> &'static Utf8 {
        self.name
    }

    /// What sort of type it is.
    pub fn kind(&self) -> ClassKind {
        self.kind
    }

    /// The flags in the class file's header.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The version of its class file.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether it is an interface.
    #[inline]
    pub fn is_interface(&self) -> bool {
        matches!(self.kind, ClassKind::Interface)
    }

    /// Whether it was defined as a hidden class.
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    /// The component type, if it is an array class.
    #[inline]
    pub fn component(&self) -> Option<&'static Class> {
        if let ClassKind::Array(component) = self.kind { Some(component) } else { None }
    }

    /// The innermost component type, or the class itself if it is no array.
    pub fn element(&self) -> &Class {
        self.component().map_or(self, Class::element)
    }

    /// The primitive type that it is, if any.
    #[inline]
    pub fn primitive(&self) -> Option<Primitive> {
        if let ClassKind::Primitive(primitive) = self.kind { Some(primitive) } else { None }
    }

    /// The defining loader.
    pub fn loader(&self) -> &'static Loader {
        self.loader
    }

    /// The classes with which it is unloaded, and their arena.
    pub fn group(&self) -> &'static ClassGroup {
        self.group
    }

    /// The run-time package.
    pub fn package(&self) -> &'static Package {
        self.package
    }

    /// The run-time module.
    pub fn module(&self) -> &'static Module {
        self.package.module()
    }

    /// The direct superclass. That of an interface or an array is `Object`.
    pub fn superclass(&self) -> Option<&'static Class> {
        self.superclasses.last().copied()
    }

    /// The class and then its superclasses, ending with `Object`.
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Class> {
        iter::once(self).chain(self.superclasses.iter().rev().copied())
    }

    /// The direct superinterfaces.
    pub fn interfaces(&self) -> &'static [&'static Class] {
        self.interfaces
    }

    /// The declared fields, in the class file's order, followed by those that the VM injects.
    pub fn fields(&self) -> &'static [Field] {
        self.fields
    }

    /// The declared methods, in the class file's order.
    pub fn methods(&self) -> &'static [Method] {
        self.methods
    }

    /// The symbolic constant pool.
    pub fn constants(&self) -> ConstantPool<'static> {
        self.pool.symbols
    }

    /// The class file's attributes.
    pub fn attributes(&self) -> Attributes<'static> {
        self.attributes
    }

    /// The index of the constant that names the class itself.
    pub fn this_index(&self) -> u16 {
        self.this_index
    }

    /// The shape of its instances, if it can have any. A mirror with statics has a shape of its own.
    pub fn shape(&self) -> Option<ShapeId> {
        self.shape
    }

    /// How many superclasses it has.
    pub fn depth(&self) -> usize {
        self.superclasses.len()
    }

    /// Whether its instances are finalized.
    pub fn is_finalizable(&self) -> bool {
        self.finalizable
    }

    /// Whether the VM honours the JDK's private annotations on it.
    pub fn is_privileged(&self) -> bool {
        self.privileged
    }

    /// The class of arrays of it, if there is one yet.
    pub fn array_class(&self) -> Option<&'static Class> {
        self.array_class.get()
    }

    /// The method at this index of its vtable.
    pub fn virtual_method(&self, index: u32) -> Option<&'static Method> {
        self.vtable.get(index as usize).copied()
    }

    /// What `selector` selects in it, if a call has found that out.
    pub fn selection(&self, selector: &Selector) -> Option<&'static Method> {
        self.selections.get(selector)
    }

    /// Bytes in an instance.
    #[inline]
    pub fn instance_size(&self) -> u32 {
        self.fields_end.next_multiple_of(8)
    }

    /// For an array class, the offset of the first element and the size of each.
    #[inline]
    pub fn array_layout(&self) -> Option<(u32, u32)> {
        Some((self.fields_end, self.component()?.value_size()))
    }

    /// Bytes in a field or an array element of this type.
    #[inline]
    pub fn value_size(&self) -> u32 {
        self.primitive().map_or(4, Primitive::size)
    }

    /// How far it has come.
    #[inline]
    pub fn state(&self) -> ClassState {
        use ClassState::*;
        [Loaded, Linked, Initializing, Initialized, Erroneous][self.setup.stage() as usize]
    }

    /// The method that it declares with this name and descriptor.
    pub fn declared_method(&self, name: &Utf8, descriptor: &Utf8) -> Option<&'static Method> {
        self.declared_method_hashed(super::signature_hash(name, descriptor), name, descriptor)
    }

    pub(crate) fn declared_method_hashed(&self, hash: u32, name: &Utf8, descriptor: &Utf8) -> Option<&'static Method> {
        let first = self.method_index.partition_point(|&(other, _)| other < hash);
        let candidates = self.method_index[first..].iter().take_while(|&&(other, _)| other == hash);
        candidates
            .map(|&(_, index)| &self.methods[usize::from(index)])
            .find(|method| method.name() == name && method.descriptor() == descriptor)
    }

    /// The field that it declares with this name and descriptor.
    pub fn declared_field(&self, name: &Utf8, descriptor: &Utf8) -> Option<&'static Field> {
        self.fields
            .iter()
            .find(|field| field.name() == name && field.descriptor() == descriptor && !field.is_injected())
    }

    /// Whether it is `other` or extends it. Interfaces and array covariance do not count.
    #[inline(always)]
    pub fn is_subclass_of(&self, other: &Class) -> bool {
        self == other || self.superclasses.get(other.superclasses.len()).is_some_and(|&ancestor| ancestor == other)
    }

    #[inline(always)]
    pub(crate) fn implements(&self, interface: &Class) -> bool {
        self.all_interfaces.contains(&interface)
    }

    /// Whether a value of this type can be assigned to `target`.
    #[inline(always)]
    pub fn is_subtype_of(&self, target: &Class) -> bool {
        let (mut source, mut target) = (self, target);
        loop {
            match (source.kind, target.kind) {
                _ if source == target => return true,
                (_, ClassKind::Instance) => return source.is_subclass_of(target),
                (_, ClassKind::Interface) => return source.implements(target),
                (ClassKind::Array(from), ClassKind::Array(to)) => (source, target) = (from, to),
                _ => return false,
            }
        }
    }

    /// Whether the boot loader defined it under `name`, or it extends such a class.
    pub fn extends_boot_class(&'static self, name: &str) -> bool {
        self.ancestry().any(|class| class.is_boot_class(name))
    }

    /// Whether the boot loader defined it under `name`.
    pub fn is_boot_class(&self, name: &str) -> bool {
        self.name.as_bytes() == name.as_bytes() && self.loader.is_boot()
    }

    /// The name as `Class.getName` gives it, in modified UTF-8.
    pub fn java_name(&self) -> Vec<u8> {
        let mut name: Vec<u8> = self.name.as_bytes().iter().map(|&b| if b == b'/' { b'.' } else { b }).collect();
        if let Some(suffix) = name.iter().rposition(|&b| b == b'+').filter(|_| self.element().hidden) {
            name[suffix] = b'/';
        }
        name
    }

    /// The descriptor of a field of this type, in modified UTF-8.
    pub fn descriptor(&self) -> Vec<u8> {
        match self.kind {
            ClassKind::Primitive(primitive) => vec![primitive.code()],
            ClassKind::Array(_) => self.name.as_bytes().to_vec(),
            _ => [b"L", self.name.as_bytes(), b";"].concat(),
        }
    }

    /// The name as Java source spells it, such as `int[]`.
    pub fn source_name(&self) -> String {
        self.component().map_or_else(|| self.to_string(), |component| component.source_name() + "[]")
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Class {}

/// The name as `Class.getName` gives it.
impl Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(Utf8::new(&self.java_name()), f)
    }
}

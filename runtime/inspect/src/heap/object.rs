//! Raw references made safe: an [`Object`] borrows the pause, in which nothing moves or changes.

use std::marker::PhantomData;

use tenure_classfile::FieldType;
use tenure_gc::{ObjRef, Root};
use tenure_vm::{Class, Field, Handle, ThreadRecord};

use super::World;

/// An object of the stopped heap, which may be dead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Object<'w>(pub(super) ObjRef, pub(super) PhantomData<&'w ()>);

impl<'w> World<'w> {
    pub fn object(self, handle: Handle) -> Object<'w> {
        Object(handle.raw(), PhantomData)
    }

    pub fn mirror(self, class: &Class) -> Object<'w> {
        Object(class.raw_mirror(), PhantomData)
    }

    /// Calls `visit` with every object in address order.
    #[inline]
    pub fn for_each_object(self, mut visit: impl FnMut(Object<'w>)) {
        // SAFETY: the references last no longer than the pause.
        unsafe { self.stopped.for_each_object(|object| visit(Object(object, PhantomData))) }
    }

    pub(super) fn for_each_root(self, mut visit: impl FnMut(Root, Object<'w>)) {
        // SAFETY: as in `for_each_object`.
        unsafe { self.stopped.for_each_root(|root, object| visit(root, Object(object, PhantomData))) }
    }

    pub fn for_each_in_frames(self, record: &ThreadRecord, mut visit: impl FnMut(usize, u16, Object<'w>)) {
        record.for_each_frame_reference(self.stopped, |depth, slot, object| {
            visit(depth, slot, Object(object, PhantomData))
        });
    }

    /// All of `object`, header included.
    #[inline(always)]
    pub fn bytes(self, object: Object<'w>) -> &'w [u8] {
        // SAFETY: that is its size, and no thread writes to the heap in a pause: one in a critical section delays it.
        unsafe { std::slice::from_raw_parts(object.0.address().as_ptr(), self.stopped.heap().size_of(object.0).0) }
    }

    /// What a reference field of `object`, or a static one of its class if it is a mirror, refers to.
    pub fn follow(self, object: Object<'w>, field: &Field) -> Option<Object<'w>> {
        let has_field = match field.is_static() {
            true => object == self.mirror(field.class()),
            false => object.class().is_subclass_of(field.class()),
        };
        if !has_field || !matches!(field.field_type(), FieldType::Reference(_)) {
            return None;
        }
        // SAFETY: it has just been checked to have a reference there.
        unsafe { object.0.slot(field.offset() as usize) }.load().map(|target| Object(target, PhantomData))
    }

    /// The class that `object` stands for, if it is a mirror.
    pub fn class_behind(self, object: Object<'w>) -> Option<&'static Class> {
        object
            .class()
            .is_boot_class("java/lang/Class")
            .then(|| self.with_handle(object, |handle| self.viewer.class_behind(handle)))
    }

    /// The `int` field `name` of `object`, if it has one.
    pub fn int(self, object: Object<'w>, name: &str) -> Option<i32> {
        let field = object.field(name).filter(|field| field.descriptor() == "I")?;
        self.bytes(object)[field.offset() as usize..].first_chunk().copied().map(i32::from_ne_bytes)
    }

    /// The elements of an array of references that are not null.
    pub fn elements(self, array: Object<'w>) -> impl Iterator<Item = Object<'w>> {
        let (links, length) = (super::Links::of(self, array), array.length().unwrap_or(0));
        (0..length).filter_map(move |index| links.get(array, index + super::Links::FIRST_SLOT)?)
    }

    fn with_handle<R>(self, object: Object<'w>, work: impl FnOnce(Handle) -> R) -> R {
        let handle = self.viewer.handle(object.0);
        let result = work(handle);
        self.viewer.release(handle);
        result
    }

    /// The content of a `String`.
    pub fn text(self, string: Object<'w>) -> String {
        self.with_handle(string, |handle| self.viewer.string_text(handle))
    }

    /// What the instance field `name` of `object` refers to, if it has such a field.
    pub fn follow_named(self, object: Object<'w>, name: &str) -> Option<Object<'w>> {
        self.follow(object, object.field(name)?)
    }
}

impl Object<'_> {
    /// Its address, which names it in dumps.
    #[inline(always)]
    pub fn id(self) -> u64 {
        self.0.address().0 as u64
    }

    /// The address that these four bytes of a field or an element refer to.
    #[inline(always)]
    pub fn id_in(slot: [u8; 4]) -> u64 {
        u64::from(u32::from_ne_bytes(slot)) << ObjRef::SHIFT
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        Class::of(self.0)
    }

    /// Starts to bring its header into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        crate::arch::prefetch(self.0.address().0);
    }

    /// A small number that objects of the same class and layout share.
    #[inline(always)]
    pub fn shape(self) -> usize {
        self.0.shape().index() as usize
    }

    /// How many elements it has, if it is an array.
    #[inline(always)]
    pub fn length(self) -> Option<usize> {
        self.class().component().map(|_| self.0.array_length() as usize)
    }

    /// Its instance field of this name. Of several, it is the one that is declared nearest to `Object`.
    pub fn field(self, name: &str) -> Option<&'static Field> {
        super::instance_fields(self.class()).filter(|field| field.name() == name).last()
    }
}

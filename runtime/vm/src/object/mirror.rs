//! Mirrors: the `java.lang.Class` objects, which also hold a class's statics and resolved references.
//!
//! What keeps a class loaded: an instance keeps its mirror (the mirror owns the shape), the mirror keeps its loader,
//! and the loader retains the mirrors of its classes. Mirrors are born old, so young collections never see them.

use std::ptr;

use tenure_gc::{Bytes, ObjRef, Slot, Strength};
use tenure_threads::publish::ListStorage;

use super::{RawObject, RootSlot};
use crate::conventions::conventions;
use crate::known::{CLASS, OBJECT};
use crate::method_area::bind_shape;
use crate::{Class, Handle, Java, KnownField, Loader, Module, Thread, vm};

type ReferenceField = KnownField<Option<Handle>>;

const MIRROR: &str = "java/lang/Class";
static VM_CLASS: KnownField<i64> = KnownField::new(MIRROR, "vmClass");
static LOADER: ReferenceField = KnownField::new(MIRROR, "classLoader");
static MODULE: ReferenceField = KnownField::new(MIRROR, "module");
static COMPONENT: ReferenceField = KnownField::new(MIRROR, "componentType");
static CLASS_DATA: ReferenceField = KnownField::new(MIRROR, "classData");
static PROTECTION_DOMAIN: ReferenceField = KnownField::new(MIRROR, "protectionDomain");
static RESOLVED: ReferenceField = KnownField::new(MIRROR, "resolvedReferences");
static CLASS_RETAINS: ReferenceField = KnownField::new(MIRROR, "retained");
static LOADER_RETAINS: ReferenceField = KnownField::new("java/lang/ClassLoader", "retained");

impl Class {
    #[inline(always)]
    pub(crate) fn mirror_slot(&self) -> &'static RootSlot {
        self.mirror.get().expect("a class has its mirror before any code runs")
    }

    /// Its mirror, until the next safepoint.
    #[inline(always)]
    pub fn raw_mirror(&self) -> ObjRef {
        self.mirror_slot().get()
    }
}

/// The class that `mirror` stands for.
///
/// # Safety
/// `mirror` is a `java.lang.Class`.
#[inline(always)]
pub(crate) unsafe fn class_behind(mirror: ObjRef) -> &'static Class {
    // SAFETY: `create_mirror` makes every mirror, and stores the address of a class that the mirror keeps loaded.
    unsafe { &*(mirror.load::<i64>(VM_CLASS.field().offset()) as *const Class) }
}

/// The resolved reference at `index` of the class whose mirror is in `mirror`.
#[inline(always)]
pub(crate) fn resolved_reference(mirror: &RootSlot, index: u32) -> Option<ObjRef> {
    // SAFETY: the field is null or an `Object[]`.
    unsafe {
        let table = mirror.get().place(RESOLVED.field().offset()).slot().load()?;
        table.element::<u32>(index as i32)?.slot().load()
    }
}

impl Thread {
    /// The `java.lang.Class` of `class`.
    #[inline]
    pub fn mirror(&self, class: &Class) -> Handle {
        self.handle(class.raw_mirror())
    }

    /// The class that `mirror` stands for.
    ///
    /// # Panics
    /// If it is not a `java.lang.Class`.
    #[inline]
    pub fn class_behind(&self, mirror: Handle) -> &'static Class {
        assert!(CLASS.peek() == Some(self.class_of(mirror)), "a mirror is needed");
        // SAFETY: just checked.
        unsafe { class_behind(mirror.raw()) }
    }

    /// Makes the mirror of `class`, after which the class can have instances.
    pub(crate) fn create_mirror(
        &mut self,
        class: &'static Class,
        protection_domain: Option<Handle>,
        class_data: Option<Handle>,
    ) -> Java<Handle> {
        let java_lang_class = CLASS.get(self)?;
        let (shape, size) = self.define_mirror_shape(class, java_lang_class)?;
        bind_shape(shape, java_lang_class);
        // SAFETY: the size is that of the shape, and the reference is rooted at once.
        let outcome = unsafe { self.mutator_mut().allocate_old(shape, Bytes(size as usize), None) };
        // SAFETY: it is a mirror. No safepoint may come before it knows its class.
        let bind = |mirror: &ObjRef| unsafe { mirror.place(VM_CLASS.field().offset()) }.store(ptr::from_ref(class));
        let mirror = self.root_new(outcome.inspect(bind))?;
        self.set(mirror, &LOADER, class.loader().object(self));
        self.set(mirror, &MODULE, class.module().object(self));
        self.set(mirror, &COMPONENT, class.component().map(|component| self.mirror(component)));
        self.set(mirror, &PROTECTION_DOMAIN, protection_domain);
        self.set(mirror, &CLASS_DATA, class_data);
        (conventions().complete_mirror)(self, mirror, class);

        let permanent = class.group.is_permanent();
        let global = self.new_global(mirror, if permanent { Strength::Strong } else { Strength::WeakInFull });
        // SAFETY: the group keeps the global for as long as the class, which is not used once its mirror is dead (M2).
        class.mirror.replace(unsafe { RootSlot::of(&global) });
        if let Some(shape) = class.shape {
            bind_shape(shape, class);
            if !permanent {
                vm().heap().set_shape_owner(shape, &global);
            }
        }
        class.group.lock().mirrors.push(global);
        Ok(mirror)
    }

    /// Gives `object` to the mirrors of the classes of `module`, a module of the boot loader, that were made without it.
    pub(crate) fn give_module_to_mirrors(&mut self, module: &'static Module, object: Handle) {
        let mut classes: Vec<_> = crate::Primitive::ALL.map(|primitive| vm().primitive(primitive)).into();
        vm().metaspace
            .for_each_group(|group| classes.extend(group.lock().classes.iter().filter(|c| c.module() == module)));
        for class in classes.into_iter().filter(|class| class.module() == module) {
            self.scope(|thread| thread.set(thread.mirror(class), &MODULE, Some(object)));
        }
    }

    /// Keeps `object` alive for as long as `class` is.
    pub(crate) fn retain_with_class(&mut self, class: &'static Class, object: Handle) -> Java<()> {
        self.new_array_of(&OBJECT, &[Some(object), None]).map(|node| self.retain_node_with_class(class, node))
    }

    /// Keeps `node`, an `Object[]` whose element 1 is free, alive for as long as `class` is.
    pub(crate) fn retain_node_with_class(&self, class: &'static Class, node: Handle) {
        self.push_node(self.mirror(class), &CLASS_RETAINS, class.group, node);
    }

    /// Keeps `object` alive for as long as `loader`, which is not the boot loader, is.
    pub(crate) fn retain_with_loader(&mut self, loader: &'static Loader, object: Handle) -> Java<()> {
        let node = self.new_array_of(&OBJECT, &[Some(object), None])?;
        self.push_node(loader.object(self).expect("a loader in use is alive"), &LOADER_RETAINS, loader.group(), node);
        Ok(())
    }

    /// Puts `node` at the head of the list in a field of `holder`, which is linked through each node's element 1.
    fn push_node(&self, holder: Handle, list: &ReferenceField, group: &crate::ClassGroup, node: Handle) {
        let _guard = group.lock();
        self.set_element(node, 1, self.get(holder, list));
        self.set(holder, list, Some(node));
    }

    pub(crate) fn resolved_reference(&self, class: &Class, index: u32) -> Option<Handle> {
        resolved_reference(class.mirror_slot(), index).map(|object| self.handle(object))
    }

    /// Appends `object` to the resolved references of `class`, and returns its index.
    pub(crate) fn add_resolved_reference(&mut self, class: &'static Class, object: Option<Handle>) -> Java<u32> {
        let (mirror, mut spare) = (self.mirror(class), None);
        loop {
            let storage = ResolvedReferences { thread: self, mirror };
            match class.pool.references.push(&storage, object.map(Handle::raw), spare) {
                Ok(index) => return Ok(index),
                Err(capacity) => spare = Some(self.collect_array(&OBJECT, 0..capacity, |_, _| Ok(None))?),
            }
        }
    }
}

/// The table of resolved references in a mirror. The borrow keeps the thread from a safepoint.
struct ResolvedReferences<'t> {
    thread: &'t Thread,
    mirror: Handle,
}

impl ResolvedReferences<'_> {
    fn slot(table: Handle, index: usize) -> Slot {
        // SAFETY: each table is an `Object[]`.
        unsafe { table.raw().element::<u32>(index as i32) }.expect("the list keeps within its table").slot()
    }
}

impl ListStorage for ResolvedReferences<'_> {
    type Table = Handle;
    type Item = Option<ObjRef>;

    fn installed(&self) -> Option<Handle> {
        self.thread.get(self.mirror, &RESOLVED)
    }

    fn install(&self, table: Handle) {
        self.thread.set(self.mirror, &RESOLVED, Some(table));
    }

    fn capacity(&self, table: Handle) -> usize {
        self.thread.array_length(table)
    }

    fn get(&self, table: Handle, index: usize) -> Self::Item {
        Self::slot(table, index).load()
    }

    fn set(&self, table: Handle, index: usize, item: Self::Item) {
        self.thread.mutator().write(Self::slot(table, index), item);
    }
}

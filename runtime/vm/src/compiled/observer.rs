//! How a compiler reads the heap. Its thread is in native code, so that it delays no pause, but for each brief look.

use std::iter;

use tenure_gc::{Global, ShapeId, Strength};

use super::Storage;
use crate::known::OBJECT;
use crate::object::RawObject;
use crate::{Class, ClassGroup, Handle, KnownField, Loader, MemberTarget, Method, Thread, vm};

/// A value that has been read from the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observed {
    /// A number, or zero for null.
    Bits(u64),
    /// The object with this number.
    Object(u32),
}

/// The objects that one compilation has looked at, which stay alive and keep their numbers until it ends.
pub struct Observer<'t> {
    thread: &'t mut Thread,
    root: &'static Class,
    /// The groups that cannot be unloaded before the root's.
    outliving: Vec<&'static ClassGroup>,
    objects: Vec<(Handle, &'static Class, Option<Global>)>,
}

impl Thread {
    /// Runs `work`, which compiles a method of `root`, in native code. The caller keeps `root` loaded.
    pub fn observe<R>(&mut self, root: &'static Class, work: impl FnOnce(Observer<'_>) -> R) -> R {
        static PARENT: KnownField<Option<Handle>> = KnownField::new("java/lang/ClassLoader", "parent");
        self.scope(|thread| {
            let loaders: Vec<_> =
                iter::successors(root.loader().object(thread), |&it| thread.get(it, &PARENT)).collect();
            let groups = loaders.into_iter().map(|object| Loader::of(thread, Some(object)).group());
            let outliving = groups.chain([root.group()]).collect();
            // SAFETY: the observer uses the thread only through `running`, and the two transitions pair up.
            unsafe {
                thread.mutator_mut().enter_native();
                let result = work(Observer { thread, root, outliving, objects: Vec::new() });
                thread.mutator_mut().leave_native();
                result
            }
        })
    }
}

impl Observer<'_> {
    fn running<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        // SAFETY: the thread is in native code between two looks, and no `work` comes back here.
        unsafe {
            self.thread.mutator_mut().leave_native();
            let result = work(self);
            self.thread.mutator_mut().enter_native();
            result
        }
    }

    fn number(&mut self, object: Option<Handle>) -> Observed {
        let Some(object) = object else { return Observed::Bits(0) };
        let index = self.objects.iter().position(|(other, ..)| other.raw() == object.raw()).unwrap_or_else(|| {
            self.objects.push((object, self.thread.class_of(object), None));
            self.objects.len() - 1
        });
        Observed::Object(index as u32)
    }

    fn handle(&self, object: u32) -> Handle {
        self.objects[object as usize].0
    }

    /// The class of an object.
    pub fn class_of(&self, object: u32) -> &'static Class {
        self.objects[object as usize].1
    }

    /// The mirror of `class`.
    pub fn mirror(&mut self, class: &'static Class) -> Observed {
        self.running(|this| this.number(Some(this.thread.mirror(class))))
    }

    /// The class that an object stands for, if it is a mirror.
    pub fn class_behind(&mut self, object: u32) -> Option<&'static Class> {
        let is_mirror = crate::known::CLASS.peek() == Some(self.class_of(object));
        is_mirror.then(|| self.running(|this| this.thread.class_behind(this.handle(object))))
    }

    /// A resolved reference of `class`.
    pub fn resolved_reference(&mut self, class: &'static Class, index: u32) -> Observed {
        self.running(|this| this.number(this.thread.resolved_reference(class, index)))
    }

    /// The length of an object, if it is an array.
    pub fn length(&mut self, object: u32) -> Option<u32> {
        self.class_of(object).component().map(|_| self.running(|this| this.handle(object).raw().array_length()))
    }

    /// What an object holds at `offset`, which is that of a field or element with this storage.
    pub fn read(&mut self, object: u32, offset: u32, storage: Storage) -> Observed {
        self.running(|this| {
            let object = this.handle(object).raw();
            assert!(offset as usize + storage.size() as usize <= vm().heap().size_of(object).0);
            // SAFETY: the place is within the object, and the caller answers for its type.
            let place = unsafe { object.place(offset) };
            Observed::Bits(match storage {
                Storage::Byte => place.load::<i8>() as u32 as u64,
                Storage::Char => place.load::<u16>().into(),
                Storage::Short => place.load::<i16>() as u32 as u64,
                Storage::Int | Storage::Float => place.load::<u32>().into(),
                Storage::Long | Storage::Double => place.load(),
                Storage::Reference => return this.number(place.slot().load().map(|it| this.thread.handle(it))),
            })
        })
    }

    /// The identity hash of an object.
    pub fn identity_hash(&mut self, object: u32) -> i32 {
        self.running(|this| this.thread.identity_hash(this.handle(object)))
    }

    /// The method of an object, if it is a `MemberName` that has been resolved to one.
    pub fn member_method(&mut self, object: u32) -> Option<&'static Method> {
        self.class_of(object).is_boot_class("java/lang/invoke/MemberName").then_some(())?;
        match self.running(|this| this.thread.member_target(this.handle(object)))? {
            MemberTarget::Method(method) => Some(method),
            MemberTarget::Field(_) => None,
        }
    }

    /// Whether code may refer to `class` without keeping a loader alive that would otherwise go.
    pub fn may_refer_to(&self, class: &Class) -> bool {
        class.group().is_permanent() || self.outliving.iter().any(|&group| std::ptr::eq(group, class.group()))
    }

    /// The class of the objects of `shape`, which may be stale, if code may refer to it.
    pub fn class_of_shape(&self, shape: ShapeId) -> Option<&'static Class> {
        vm().metaspace.with_shape(shape, |class| self.may_refer_to(class) && class.shape == Some(shape))
    }

    fn global(&mut self, object: u32) -> &Global {
        // What a class that can be unloaded keeps must not keep that class.
        let strength = if self.root.group().is_permanent() { Strength::Strong } else { Strength::WeakInFull };
        let (handle, _, global) = &mut self.objects[object as usize];
        global.get_or_insert_with(|| self.thread.new_global(*handle, strength))
    }

    /// The address of a root of an object, from which code may load it.
    pub fn root_address(&mut self, object: u32) -> usize {
        match &self.objects[object as usize].2 {
            Some(global) => global.address().0,
            None => self.running(|this| this.global(object).address().0),
        }
    }

    /// Runs `install` on the running thread with the roots of all the objects, by number, which live as long as the
    /// root class. If that can be unloaded they are also in the array that comes second, which the class retains, and
    /// which is to be emptied when the code goes. `None` if the heap has no room for that.
    pub fn finish<R>(&mut self, install: impl FnOnce(&mut Thread, Box<[Global]>, Option<Global>) -> R) -> Option<R> {
        self.running(|this| {
            let mut retained = None;
            if !this.root.group().is_permanent() && !this.objects.is_empty() {
                let class = OBJECT.peek()?.array_class.get()?;
                let length = this.objects.len() as i32 + 2;
                let array = crate::object::allocate_array(this.thread.mutator_mut(), class, length).ok()?;
                let array = this.thread.handle(array);
                (2..)
                    .zip(&this.objects)
                    .for_each(|(at, (object, ..))| this.thread.set_element(array, at, Some(*object)));
                this.thread.retain_node_with_class(this.root, array);
                retained = Some(this.thread.new_global(array, Strength::WeakInFull));
            }
            (0..this.objects.len() as u32).for_each(|object| _ = this.global(object));
            let roots = this.objects.iter_mut().filter_map(|(.., global)| global.take()).collect();
            Some(install(this.thread, roots, retained))
        })
    }
}

impl Thread {
    /// Lets go of the constants in an array that [`Observer::finish`] made.
    pub fn release_constants(&mut self, retained: &Global) {
        self.scope(|thread| {
            let Some(array) = thread.upgrade(retained) else { return };
            (2..thread.array_length(array)).for_each(|index| thread.set_element(array, index, None));
        });
    }
}

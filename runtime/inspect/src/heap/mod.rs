//! The heap as it can be read in a pause: its objects, classes and roots.

mod histogram;
mod links;
mod loaders;
mod object;
mod roots;
mod summary;

use tenure_gc::{Cause, Stopped};
use tenure_vm::{Class, Field, Thread, vm};

pub(crate) use self::histogram::Histogram;
pub(crate) use self::links::Links;
pub(crate) use self::loaders::LoaderShare;
pub(crate) use self::object::Object;
pub(crate) use self::roots::{Holder, Roots};
pub(crate) use self::summary::summary;

/// The VM while every other thread is stopped. Nothing that it hands out outlasts the pause.
#[derive(Clone, Copy)]
pub(crate) struct World<'w> {
    /// The thread that is looking.
    pub viewer: &'w Thread,
    pub stopped: &'w Stopped<'w>,
}

/// Stops the world for `operation`. With a `cause`, a full collection comes first, so that dead objects are gone.
pub(crate) fn inspect<R>(
    thread: &mut Thread,
    name: &str,
    cause: Option<&'static str>,
    operation: impl FnOnce(World<'_>) -> R,
) -> R {
    if let Some(cause) = cause {
        thread.collect(Cause::Requested(cause));
    }
    thread.scope(|thread| thread.stop_the_world_for(name, |viewer, stopped| operation(World { viewer, stopped })))
}

impl World<'_> {
    /// Every class, interface and array class.
    pub fn classes(self) -> Vec<&'static Class> {
        let mut classes = Vec::new();
        vm().for_each_class_group(|group| classes.extend(group.classes()));
        classes.retain(|class| class.primitive().is_none());
        classes
    }
}

/// The fields of an instance of `class`: its own, and then those of each superclass.
pub(crate) fn instance_fields(class: &'static Class) -> impl Iterator<Item = &'static Field> {
    class.ancestry().flat_map(Class::fields).filter(|field| !field.is_static())
}

/// The entry of `table` for the shape of `object`, which `make` supplies the first time.
#[inline(always)]
pub(crate) fn by_shape<'t, T>(
    table: &'t mut Vec<Option<T>>,
    object: Object<'_>,
    make: impl FnOnce() -> T,
) -> &'t mut T {
    if object.shape() >= table.len() {
        table.resize_with(object.shape() + 1, || None);
    }
    table[object.shape()].get_or_insert_with(make)
}

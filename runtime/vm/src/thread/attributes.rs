//! What a `java.lang.Thread` says of itself, wherever its release keeps that.

use super::THREAD;
use crate::conventions::{ThreadFields, conventions};
use crate::{FieldValue, Handle, KnownField, Thread};

/// The attributes of a `java.lang.Thread`.
#[derive(Clone, Copy)]
pub struct ThreadAttributes {
    /// What `Thread.getId` gives.
    pub id: i64,
    /// Its priority.
    pub priority: i32,
    /// Whether it is a daemon.
    pub daemon: bool,
    /// The size of stack that the program asked for, if that is positive.
    pub stack_size: i64,
}

impl Thread {
    /// The object that has the [`ThreadFields`] of a `java.lang.Thread`. There may be none before its constructor runs.
    pub(super) fn attribute_holder(&self, object: Handle) -> Option<Handle> {
        conventions().thread.holder.as_ref().map_or(Some(object), |holder| self.get(object, holder))
    }

    /// The attributes of a `java.lang.Thread`. Those that its constructor has yet to set are zero.
    pub fn attributes_of(&self, object: Handle) -> ThreadAttributes {
        static ID: KnownField<i64> = KnownField::new(THREAD, "tid");
        let (fields, holder) = (conventions().thread, self.attribute_holder(object));
        ThreadAttributes {
            id: self.get(object, &ID),
            priority: holder.map_or(0, |holder| self.get(holder, &fields.priority)),
            daemon: holder.is_some_and(|holder| self.get(holder, &fields.daemon)),
            stack_size: holder.map_or(0, |holder| self.get(holder, &fields.stack_size)),
        }
    }

    /// The `Runnable` of a platform thread.
    pub fn task_of(&self, object: Handle) -> Option<Handle> {
        self.get(self.attribute_holder(object)?, &conventions().thread.task)
    }

    /// Sets the field of a `java.lang.Thread` that `pick` chooses, if the thread has a place for it yet.
    pub fn set_attribute<T: FieldValue>(&self, object: Handle, pick: fn(&ThreadFields) -> &KnownField<T>, value: T) {
        if let Some(holder) = self.attribute_holder(object) {
            self.set(holder, pick(conventions().thread), value);
        }
    }

    /// Whether `object` is a virtual thread.
    pub fn is_virtual_thread(&self, object: Handle) -> bool {
        conventions().thread.virtual_class.is_some_and(|name| self.class_of(object).extends_boot_class(name))
    }

    /// Clears the [`caches`](ThreadFields::caches) of its own `java.lang.Thread`.
    pub(super) fn clear_caches(&mut self) {
        for cache in conventions().thread.caches {
            self.scope(|thread| _ = thread.object().inspect(|&object| thread.set(object, cache, None)));
        }
    }
}

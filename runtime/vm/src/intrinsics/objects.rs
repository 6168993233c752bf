//! `Object`, `Class`, `Array` and `Thread`.

use tenure_gc::ObjRef;

use super::{Intrinsic, Table, intrinsics};
use crate::known::CLONEABLE;
use crate::object::{RawObject, class_behind, try_allocate_array, try_clone};
use crate::{Class, Exception, Handle, Java, NativeTable, Thread, natives};

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/Object" {
        "getClass" "()Ljava/lang/Class;" => |_: &mut Thread, this: ObjRef| Some(this.class().raw_mirror()),
        "hashCode" "()I" => |thread: &mut Thread, this: ObjRef| identity_hash(thread, Some(this)),
        "clone" "()Ljava/lang/Object;" => clone_quickly,
        "notify" "()V" => |thread: &mut Thread, this: ObjRef| thread.try_notify(this, false),
        "notifyAll" "()V" => |thread: &mut Thread, this: ObjRef| thread.try_notify(this, true),
    }
    "java/lang/System" {
        "identityHashCode" "(Ljava/lang/Object;)I" => identity_hash,
    }
    "java/util/Objects" {
        "requireNonNull" "(Ljava/lang/Object;)Ljava/lang/Object;" => |_: &mut Thread, object: ObjRef| Some(object),
    }
    "java/lang/Class" {
        "isArray" "()Z" => |_: &mut Thread, this: ObjRef| Some(behind(this).component().is_some()),
        "isInterface" "()Z" => |_: &mut Thread, this: ObjRef| Some(behind(this).is_interface()),
        "isPrimitive" "()Z" => |_: &mut Thread, this: ObjRef| Some(behind(this).primitive().is_some()),
        "isHidden" "()Z" => |_: &mut Thread, this: ObjRef| Some(behind(this).is_hidden()),
        "getModifiers" "()I" => |_: &mut Thread, this: ObjRef| Some(i32::from(behind(this).modifiers().bits())),
        "getSuperclass" "()Ljava/lang/Class;" => |_: &mut Thread, this: ObjRef| {
            Some(behind(this).superclass().filter(|_| !behind(this).is_interface()).map(Class::raw_mirror))
        },
        "isInstance" "(Ljava/lang/Object;)Z" => |_: &mut Thread, this: ObjRef, object: Option<ObjRef>| {
            Some(object.is_some_and(|object| object.class().is_subtype_of(behind(this))))
        },
        "isAssignableFrom" "(Ljava/lang/Class;)Z" => |_: &mut Thread, this: ObjRef, other: ObjRef| {
            Some(behind(other).is_subtype_of(behind(this)))
        },
        "cast" "(Ljava/lang/Object;)Ljava/lang/Object;" => |_: &mut Thread, this: ObjRef, object: Option<ObjRef>| {
            object.is_none_or(|object| object.class().is_subtype_of(behind(this))).then_some(object)
        },
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags" "(Ljava/lang/Class;)I" => |_: &mut Thread, class: ObjRef| Some(i32::from(behind(class).access().bits())),
    }
    "java/lang/reflect/Array" {
        "getLength" "(Ljava/lang/Object;)I" => |_: &mut Thread, array: ObjRef| {
            array.class().component().map(|_| array.array_length() as i32)
        },
        "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;" => |thread: &mut Thread, component: ObjRef, length: i32| {
            try_allocate_array(thread.mutator(), behind(component).array_class()?, length)
        },
    }
    "java/lang/Thread" {
        "currentThread" "()Ljava/lang/Thread;" => current_thread,
        // Each virtual thread has an OS thread of its own, and so is its own carrier.
        "currentCarrierThread" "()Ljava/lang/Thread;" => current_thread,
        "onSpinWait" "()V" => |_: &mut Thread| {
            std::hint::spin_loop();
            Some(())
        },
        "getState" "()Ljava/lang/Thread$State;" => refresh_status,
        "threadState" "()Ljava/lang/Thread$State;" => refresh_status,
    }
};

pub(super) static NATIVES: NativeTable = natives! {
    "java/lang/Object" { "clone" "()Ljava/lang/Object;" => clone, }
};

#[inline(always)]
fn behind(mirror: ObjRef) -> &'static Class {
    // SAFETY: the descriptors above make each such argument a `java.lang.Class`.
    unsafe { class_behind(mirror) }
}

fn identity_hash(thread: &mut Thread, object: Option<ObjRef>) -> Option<i32> {
    Some(object.map_or(0, |object| thread.mutator().identity_hash(object) as i32))
}

fn current_thread(thread: &mut Thread) -> Option<Option<ObjRef>> {
    // SAFETY: the thread is running, and the reference goes straight into a frame.
    Some(thread.record().object.get().and_then(|global| unsafe { global.load() }))
}

/// Always declines, so that the method proper reads the status.
fn refresh_status(thread: &mut Thread, this: ObjRef) -> Option<()> {
    thread.scope(|thread| thread.refresh_status(thread.handle(this)));
    None
}

fn clone_quickly(thread: &mut Thread, this: ObjRef) -> Option<ObjRef> {
    let class = this.class();
    (class.implements(CLONEABLE.peek()?) && !class.finalizable).then(|| try_clone(thread.mutator(), this))?
}

fn clone(thread: &mut Thread, this: Handle) -> Java<Handle> {
    let class = thread.class_of(this);
    if !class.implements(CLONEABLE.get(thread)?) {
        return Err(thread.throw(Exception::CloneNotSupported, class));
    }
    thread.clone_object(this)
}

//! References, frames of local references, and what can be done to any object.

use jni_sys::jobjectRefType::{JNIGlobalRefType, JNILocalRefType, JNIWeakGlobalRefType};
use jni_sys::{JNI_ERR, JNI_OK};
use tenure_gc::Strength;
use tenure_vm::{Class, Handle, Java, Thread};

use crate::jni::convert::Done;
use crate::jni::reference::Ref;

/// Local references take no more memory than they need, so this only bounds what may be asked for, as on HotSpot.
const MAX_LOCAL_CAPACITY: i32 = 65536;

pub fn new_global(thread: &mut Thread, object: Option<Handle>) -> Java<Ref> {
    Ok(object.map(|object| Ref::global(thread, object, Strength::Strong)).unwrap_or_default())
}

pub fn new_weak(thread: &mut Thread, object: Option<Handle>) -> Java<Ref> {
    Ok(object.map(|object| Ref::global(thread, object, Strength::Weak)).unwrap_or_default())
}

pub fn new_local(_: &mut Thread, object: Option<Handle>) -> Java<Option<Handle>> {
    Ok(object)
}

macro_rules! deleters {
    ($($name:ident $sort:ident,)*) => {$(
        pub fn $name(thread: &mut Thread, reference: Ref) -> Java<()> {
            // SAFETY: JNI requires a live reference, and forbids its use afterwards.
            unsafe { reference.delete(thread, $sort) };
            Ok(())
        }
    )*};
}

deleters! {
    delete_global JNIGlobalRefType,
    delete_weak JNIWeakGlobalRefType,
    delete_local JNILocalRefType,
}

pub fn reference_type(_: &mut Thread, reference: Ref) -> Java<i32> {
    Ok(reference.sort() as i32)
}

pub fn ensure_capacity(_: &mut Thread, capacity: i32) -> Java<i32> {
    Ok(if (0..=MAX_LOCAL_CAPACITY).contains(&capacity) { JNI_OK } else { JNI_ERR })
}

pub fn push_frame(thread: &mut Thread, capacity: i32) -> Java<i32> {
    let status = ensure_capacity(thread, capacity)?;
    if status == JNI_OK {
        let mark = thread.mutator().mark_locals();
        thread.local_frames.marks.push(mark);
    }
    Ok(status)
}

pub fn pop_frame(thread: &mut Thread, result: Option<Handle>) -> Java<Ref> {
    let (result, frames) = (result.map(Handle::raw), &mut thread.local_frames);
    if let Some(mark) = (frames.marks.len() > frames.floor).then(|| frames.marks.pop()).flatten() {
        thread.mutator().truncate_locals(mark);
    }
    Ok(Ref::local(result.map(|object| thread.handle(object))))
}

pub fn is_same(thread: &mut Thread, first: Option<Handle>, second: Option<Handle>) -> Java<bool> {
    Ok(thread.same(first, second))
}

pub fn class_of(thread: &mut Thread, object: Handle) -> Java<Option<&'static Class>> {
    Ok(Some(thread.class_of(object)))
}

pub fn is_instance(thread: &mut Thread, object: Option<Handle>, class: &'static Class) -> Java<bool> {
    Ok(object.is_none_or(|object| thread.class_of(object).is_subtype_of(class)))
}

pub fn is_virtual_thread(thread: &mut Thread, object: Option<Handle>) -> Java<bool> {
    Ok(object.is_some_and(|object| thread.is_virtual_thread(object)))
}

pub fn monitor_enter(thread: &mut Thread, object: Handle) -> Java<Done> {
    thread.lock(object);
    Ok(Done)
}

pub fn monitor_exit(thread: &mut Thread, object: Handle) -> Java<Done> {
    thread.unlock(object).map(|()| Done)
}

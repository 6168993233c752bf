//! Throwing, looking at and clearing the pending exception.

use tenure_classfile::Utf8;
use tenure_vm::known::THROWABLE;
use tenure_vm::{Class, Handle, Java, Thread};

use crate::jni::check;
use crate::jni::convert::Done;
use crate::process;

fn require_throwable(thread: &Thread, class: &'static Class) {
    let complaint = "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass";
    check::require(thread, class.extends_boot_class(THROWABLE.name()), complaint);
}

pub fn throw(thread: &mut Thread, exception: Handle) -> Java<Done> {
    require_throwable(thread, thread.class_of(exception));
    let _ = thread.throw_object(exception);
    Ok(Done)
}

pub fn throw_new(thread: &mut Thread, class: &'static Class, message: Option<&'static Utf8>) -> Java<Done> {
    require_throwable(thread, class);
    let message = message.map(|message| thread.new_string_utf8(message)).transpose()?;
    let exception = thread.construct_exception(class, message)?;
    throw(thread, exception)
}

pub fn is_pending(thread: &mut Thread) -> Java<bool> {
    Ok(thread.pending().is_some())
}

pub fn occurred(thread: &mut Thread) -> Java<Option<Handle>> {
    let exception = thread.pending().map(|throw| thread.catch(throw));
    Ok(exception.inspect(|&exception| drop(thread.throw_object(exception))))
}

pub fn clear(thread: &mut Thread) -> Java<()> {
    if let Some(throw) = thread.pending() {
        thread.discard(throw);
    }
    Ok(())
}

pub fn describe(thread: &mut Thread) -> Java<()> {
    if let Some(throw) = thread.pending() {
        process::describe_exception(thread, throw);
    }
    Ok(())
}

pub fn fatal_error(thread: &mut Thread, message: Option<&'static Utf8>) -> Java<()> {
    check::fatal(thread, message.unwrap_or(Utf8::new(b"")))
}

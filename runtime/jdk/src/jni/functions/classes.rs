//! Finding and defining classes, and registering their native methods.

use std::ffi::c_void;

use jni_sys::JNINativeMethod;
use tenure_classfile::Utf8;
use tenure_vm::{Class, Definition, Exception, Handle, Java, KnownField, KnownMethod, Loader, Thread, describe_method};

use crate::jni::convert::{Argument, Buffer, Done};
use crate::jni::{call, invocation};

pub fn version(_: &mut Thread) -> Java<i32> {
    Ok(crate::release::release().jni_version)
}

pub fn java_vm(_: &mut Thread, result: Buffer<*const c_void>) -> Java<Done> {
    result.fill(&[invocation::java_vm()]);
    Ok(Done)
}

pub fn define(
    thread: &mut Thread,
    name: Option<&'static Utf8>,
    loader: Option<Handle>,
    bytes: Buffer<u8>,
    length: i32,
) -> Java<Option<&'static Class>> {
    let (loader, bytes) = (Loader::of(thread, loader), bytes.slice(length.max(0) as usize));
    thread.define_class(&Definition::new(loader, name, bytes, "__JVM_DefineClass__")).map(Some)
}

pub fn find(thread: &mut Thread, name: Option<&'static Utf8>) -> Java<Option<&'static Class>> {
    let name = name.ok_or_else(|| thread.throw(Exception::NoClassDefFound, "No class name given"))?;
    // Libraries get away with a descriptor in place of a name.
    let inner = name.as_bytes().strip_prefix(b"L").and_then(|rest| rest.strip_suffix(b";"));
    let loader = context_loader(thread)?;
    let class = thread.load_class(loader, inner.map_or(name, Utf8::new))?;
    thread.initialize(class).map(|()| Some(class))
}

/// The loader of the running native method, or of the library that is being loaded, or else the system class loader.
fn context_loader(thread: &mut Thread) -> Java<&'static Loader> {
    const LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";
    static LOADING_FOR: KnownMethod = KnownMethod::new(LIBRARIES, "getFromClass", "()Ljava/lang/Class;");
    static SYSTEM_LOADER: KnownField<Option<Handle>> = KnownField::new("java/lang/ClassLoader", "scl");
    let mut context = thread.frames().next().map(|frame| frame.method.class());
    if context.is_some_and(|class| class.is_boot_class(LIBRARIES)) {
        context = thread.invoke(&LOADING_FOR, &[])?.object().map(|mirror| thread.class_behind(mirror));
    }
    match context {
        Some(class) => Ok(class.loader()),
        None => {
            let system_loader = thread.get_field(None, SYSTEM_LOADER.field()).object();
            Ok(Loader::of(thread, system_loader))
        }
    }
}

pub fn superclass(_: &mut Thread, class: &'static Class) -> Java<Option<&'static Class>> {
    Ok(class.superclass().filter(|_| !class.is_interface()))
}

pub fn is_assignable(_: &mut Thread, from: &'static Class, to: &'static Class) -> Java<bool> {
    Ok(from.is_subtype_of(to))
}

pub fn module(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    Ok(class.module().object(thread))
}

/// A built-in implementation wins over one that is registered here: see [`bind`](crate::jni::bind).
pub fn register_natives(
    thread: &mut Thread,
    class: &'static Class,
    entries: Buffer<JNINativeMethod>,
    count: i32,
) -> Java<Done> {
    for entry in entries.slice(count.max(0) as usize) {
        // SAFETY: JNI requires both to be C strings.
        let (name, descriptor): (&Utf8, &Utf8) = unsafe {
            (Argument::take(thread, entry.name.cast_const())?, Argument::take(thread, entry.signature.cast_const())?)
        };
        match class.ancestry().find_map(|holder| holder.declared_method(name, descriptor)) {
            Some(method) if method.is_native() && entry.fnPtr.is_null() => call::clear_target(method),
            Some(method) if method.is_native() => call::set_target(method, entry.fnPtr as usize),
            Some(method) => {
                let message = format_args!("Method '{method}' is not declared as native");
                return Err(thread.throw(Exception::NoSuchMethod, message));
            }
            None => {
                let method = match tenure_classfile::is_method_descriptor(descriptor) {
                    true => describe_method(Some(class), name, descriptor),
                    false => format!("{class}.{name}{descriptor}"),
                };
                let message = format_args!("Method '{method}' name or signature does not match");
                return Err(thread.throw(Exception::NoSuchMethod, message));
            }
        }
    }
    Ok(Done)
}

pub fn unregister_natives(_: &mut Thread, class: &'static Class) -> Java<Done> {
    class.methods().iter().filter(|method| method.is_native()).for_each(call::clear_target);
    Ok(Done)
}

//! Defining classes and asking what a loader has: `ClassLoader`, `BootLoader` and `Unsafe.defineClass`.

use std::collections::BTreeSet;
use std::slice;

use tenure_classfile::Utf8;
use tenure_vm::known::STRING;
use tenure_vm::{Class, Definition, Exception, Handle, HiddenOptions, Java, Loader, NativeTable, Thread, natives, vm};

use super::{internal_name, nothing};
use crate::regions::{BUFFER_ADDRESS, BUFFER_CAPACITY, checked_region};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/ClassLoader" {
        "registerNatives" "()V" => nothing,
        "defineClass0"
            "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZI\
             Ljava/lang/Object;)Ljava/lang/Class;" => define_for_lookup,
        "defineClass1"
            "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)\
             Ljava/lang/Class;" => define_for_loader,
        "defineClass2"
            "(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;\
             Ljava/lang/String;)Ljava/lang/Class;" => define_for_loader,
        "findBootstrapClass" "(Ljava/lang/String;)Ljava/lang/Class;" => find_boot_class,
        "findLoadedClass0" "(Ljava/lang/String;)Ljava/lang/Class;" => find_loaded_class,
    }
    "jdk/internal/loader/BootLoader" {
        "getSystemPackageNames" "()[Ljava/lang/String;" => boot_packages,
        "getSystemPackageLocation" "(Ljava/lang/String;)Ljava/lang/String;" => boot_package_location,
    }
    "jdk/internal/misc/Unsafe" {
        "defineClass0"
            "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"
            => define_unsafely,
    }
};

/// A copy of part of a `byte[]` or of a direct `ByteBuffer`.
fn class_file(thread: &mut Thread, source: Handle, offset: i32, length: i32) -> Java<Vec<u8>> {
    if thread.class_of(source).component().is_some() {
        let part = checked_region(thread, offset, length, thread.array_length(source))?;
        return Ok(thread.elements::<u8>(source)[part].to_vec());
    }
    let (address, capacity) = (thread.get(source, &BUFFER_ADDRESS), thread.get(source, &BUFFER_CAPACITY) as usize);
    // The mapping of an empty file has no address.
    if address == 0 {
        return Err(thread.throw_bare(Exception::NullPointer));
    }
    let part = checked_region(thread, offset, length, capacity)?;
    // SAFETY: `ClassLoader` passes only a direct buffer, which owns this memory while it is reachable.
    Ok(unsafe { slice::from_raw_parts(address as *const u8, capacity) }[part].to_vec())
}

#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn define_for_loader(
    thread: &mut Thread,
    loader: Option<Handle>,
    name: Option<Handle>,
    bytes: Handle,
    offset: i32,
    length: i32,
    protection_domain: Option<Handle>,
    source: Option<Handle>,
) -> Java<&'static Class> {
    let (bytes, name) = (class_file(thread, bytes, offset, length)?, name.map(|name| internal_name(thread, name)));
    let source = source.map_or_else(|| "__JVM_DefineClass__".to_owned(), |source| thread.string_text(source));
    let definition = Definition::new(Loader::of(thread, loader), name.as_deref(), &bytes, &source);
    thread.define_class(&Definition { protection_domain, ..definition })
}

#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn define_unsafely(
    thread: &mut Thread,
    _: Handle,
    name: Option<Handle>,
    bytes: Handle,
    offset: i32,
    length: i32,
    loader: Option<Handle>,
    protection_domain: Option<Handle>,
) -> Java<&'static Class> {
    define_for_loader(thread, loader, name, bytes, offset, length, protection_domain, None)
}

/// `Lookup.defineClass` and `Lookup.defineHiddenClass`.
#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn define_for_lookup(
    thread: &mut Thread,
    _loader: Option<Handle>,
    lookup: &'static Class,
    name: Option<Handle>,
    bytes: Handle,
    offset: i32,
    length: i32,
    protection_domain: Option<Handle>,
    initialize: bool,
    flags: i32,
    class_data: Option<Handle>,
) -> Java<&'static Class> {
    let [is_nestmate, is_hidden, strong, privileged] = [1, 2, 4, 8].map(|flag| flags & flag != 0);
    let (bytes, name) = (class_file(thread, bytes, offset, length)?, name.map(|name| internal_name(thread, name)));
    let nest_host = is_nestmate.then(|| thread.nest_host(lookup)).transpose()?;
    let source = nest_host.map_or_else(|| "__JVM_LookupDefineClass__".to_owned(), Class::to_string);
    let class = thread.define_class(&Definition {
        protection_domain,
        hidden: is_hidden.then_some(HiddenOptions { nest_host, strong, privileged, class_data }),
        ..Definition::new(lookup.loader(), name.as_deref(), &bytes, &source)
    })?;
    if initialize { thread.initialize(class) } else { thread.link(class) }.map(|()| class)
}

fn find_boot_class(thread: &mut Thread, name: Option<Handle>) -> Java<Option<&'static Class>> {
    let name = name.map(|name| internal_name(thread, name));
    name.map_or(Ok(None), |name| thread.find_class(vm().boot_loader(), &name))
}

fn find_loaded_class(thread: &mut Thread, loader: Handle, name: Option<Handle>) -> Java<Option<&'static Class>> {
    let loader = Loader::of(thread, Some(loader));
    Ok(name.and_then(|name| loader.find(&internal_name(thread, name))))
}

/// Where the boot loader has read `class` from. One that was made at run time is from nowhere.
fn boot_location(class: &Class) -> Option<String> {
    match class.module().name() {
        Some(_) => class.module().location().map(str::to_owned),
        None => Some(vm().appended_location(class.name())?.display().to_string()),
    }
}

/// The packages from which the boot loader has read a class.
fn boot_packages(thread: &mut Thread) -> Java<Handle> {
    let mut names = BTreeSet::new();
    for class in vm().boot_loader().group().classes() {
        let name = class.package().name();
        if !name.is_empty() && !names.contains(name) && boot_location(class).is_some() {
            names.insert(name);
        }
    }
    thread.collect_array(&STRING, names, |thread, name| thread.new_string_utf8(Utf8::new(name)).map(Some))
}

fn boot_package_location(thread: &mut Thread, name: Handle) -> Java<Option<Handle>> {
    let (name, classes) = (thread.string_utf8(name), vm().boot_loader().group().classes());
    let location =
        classes.into_iter().filter(|class| class.package().name() == name.as_bytes()).find_map(boot_location);
    location.map(|location| thread.new_string(&location)).transpose()
}

//! `java.lang.Class`: what a class says of itself.

mod nesting;

use tenure_classfile::Utf8;
use tenure_vm::{Class, Exception, Handle, Java, KnownField, Loader, NativeTable, Primitive, Thread, natives, vm};

use super::reflect::{attribute_bytes, constant_pool, members};
use super::{ObjectField, class_array, internal_name, nothing, optional_string};

const CLASS: &str = "java/lang/Class";

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Class" {
        "registerNatives" "()V" => nothing,
        "forName0" "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;" => for_name,
        "getPrimitiveClass" "(Ljava/lang/String;)Ljava/lang/Class;" => primitive_class,
        "isInstance" "(Ljava/lang/Object;)Z" => is_instance,
        "isAssignableFrom" "(Ljava/lang/Class;)Z" => is_assignable_from,
        "isRecord0" "()Z" => is_record,
        "initClassName" "()Ljava/lang/String;" => name,
        "getInterfaces0" "()[Ljava/lang/Class;" => interfaces,
        "getGenericSignature0" "()Ljava/lang/String;" => generic_signature,
        "getRawAnnotations" "()[B" => annotations,
        "getRawTypeAnnotations" "()[B" => type_annotations,
        "getConstantPool" "()Ljdk/internal/reflect/ConstantPool;" => constant_pool::of_class,
        "getDeclaredFields0" "(Z)[Ljava/lang/reflect/Field;" => members::declared_fields,
        "getDeclaredMethods0" "(Z)[Ljava/lang/reflect/Method;" => members::declared_methods,
        "getDeclaredConstructors0" "(Z)[Ljava/lang/reflect/Constructor;" => members::declared_constructors,
        "getRecordComponents0" "()[Ljava/lang/reflect/RecordComponent;" => members::record_components,
        "getEnclosingMethod0" "()[Ljava/lang/Object;" => nesting::enclosing_method,
        "getDeclaringClass0" "()Ljava/lang/Class;" => nesting::declaring_class,
        "getSimpleBinaryName0" "()Ljava/lang/String;" => nesting::simple_name,
        "getDeclaredClasses0" "()[Ljava/lang/Class;" => nesting::declared_classes,
        "getNestHost0" "()Ljava/lang/Class;" => Thread::nest_host,
        "getNestMembers0" "()[Ljava/lang/Class;" => nesting::nest_members,
        "getPermittedSubclasses0" "()[Ljava/lang/Class;" => nesting::permitted_subclasses,
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags" "(Ljava/lang/Class;)I" => access_flags,
        "areNestMates" "(Ljava/lang/Class;Ljava/lang/Class;)Z" => nesting::are_nest_mates,
    }
    "java/io/ObjectStreamClass" {
        "initNative" "()V" => nothing,
        "hasStaticInitializer" "(Ljava/lang/Class;)Z" => has_static_initializer,
    }
};

fn for_name(thread: &mut Thread, name: Handle, initialize: bool, loader: Option<Handle>) -> Java<&'static Class> {
    let written = thread.string_utf8(name);
    if written.as_bytes().contains(&b'/') {
        return Err(thread.throw(Exception::ClassNotFound, written));
    }
    let (name, loader) = (internal_name(thread, name), Loader::of(thread, loader));
    let class = thread.find_class(loader, &name)?.ok_or_else(|| thread.throw(Exception::ClassNotFound, &name))?;
    if initialize {
        thread.initialize(class)?;
    }
    Ok(class)
}

fn primitive_class(thread: &mut Thread, name: Handle) -> Java<&'static Class> {
    let name = thread.string_text(name);
    let primitive = Primitive::ALL.into_iter().find(|primitive| primitive.name() == name);
    primitive.map(|primitive| vm().primitive(primitive)).ok_or_else(|| thread.throw(Exception::ClassNotFound, name))
}

fn is_instance(thread: &mut Thread, class: &'static Class, object: Option<Handle>) -> Java<bool> {
    Ok(object.is_some_and(|object| thread.class_of(object).is_subtype_of(class)))
}

fn is_assignable_from(_: &mut Thread, class: &'static Class, other: &'static Class) -> Java<bool> {
    Ok(other.is_subtype_of(class))
}

fn is_record(_: &mut Thread, class: &'static Class) -> Java<bool> {
    Ok(members::is_record(class))
}

/// What `Class.getName` gives, which the mirror then remembers.
pub(super) fn name(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    static NAME: ObjectField = KnownField::new(CLASS, "name");
    let mirror = thread.mirror(class);
    if let Some(name) = thread.get(mirror, &NAME) {
        return Ok(name);
    }
    let name = thread.intern_utf8(Utf8::new(&class.java_name()))?;
    thread.set(mirror, &NAME, Some(name));
    Ok(name)
}

fn interfaces(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    class_array(thread, class.interfaces())
}

pub(crate) fn access_flags(_: &mut Thread, class: &'static Class) -> Java<i32> {
    Ok(class.access().bits().into())
}

fn generic_signature(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    optional_string(thread, class.attributes().signature(class.constants()))
}

fn annotations(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    attribute_bytes(thread, class, class.attributes(), members::ANNOTATIONS)
}

fn type_annotations(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    attribute_bytes(thread, class, class.attributes(), members::TYPE_ANNOTATIONS)
}

fn has_static_initializer(thread: &mut Thread, class: &'static Class) -> Java<bool> {
    thread.initialize(class)?;
    Ok(class.declared_method(Utf8::new(b"<clinit>"), Utf8::new(b"()V")).is_some())
}

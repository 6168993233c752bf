//! Field IDs, and reading and writing fields.

use tenure_classfile::{Kind, Utf8};
use tenure_vm::{Class, Exception, Field, Handle, Java, Primitive, Thread, Value};

use crate::jni::check;
use crate::jni::convert::Storable;
use crate::jni::reference::Ref;
use crate::natives;

pub fn id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: &'static Utf8,
    descriptor: &'static Utf8,
) -> Java<&'static Field> {
    thread.initialize(class)?;
    let found = match STATIC {
        true => class.find_field(name, descriptor).filter(|field| field.is_static()),
        false => class.ancestry().find_map(|holder| holder.declared_field(name, descriptor).filter(|f| !f.is_static())),
    };
    found.map(|field| thread.expose_field(field)).ok_or_else(|| thread.throw(Exception::NoSuchField, name))
}

pub fn from_reflected(thread: &mut Thread, object: Handle) -> Java<&'static Field> {
    let is_field = thread.class_of(object).is_boot_class("java/lang/reflect/Field");
    check::require(thread, is_field, "FromReflectedField received no field");
    let field = natives::field_behind(thread, object);
    thread.initialize(field.class()).map(|()| thread.expose_field(field))
}

pub fn to_reflected(thread: &mut Thread, _class: Ref, field: &'static Field) -> Java<Handle> {
    natives::reflect_field(thread, field)
}

#[inline(always)]
fn validate<T: Storable>(thread: &Thread, object: Option<Handle>, field: &Field) {
    let has_it = object.is_none_or(|object| thread.class_of(object).is_subclass_of(field.class()));
    check::require(thread, has_it && object.is_none() == field.is_static(), "Wrong field ID passed to JNI");
    let actual = field.field_type();
    // The VM widens and narrows between the integer types, so it is enough that the kinds agree.
    let is_integer = actual.kind() == Kind::Int && T::from_value(Value::Int(0)).into_value().kind() == Some(Kind::Int);
    let fits = Primitive::of(actual) == T::TYPE || is_integer && !check::enabled();
    check::require(thread, fits, "Field type mismatch in JNI get/set field operations");
}

#[inline(always)]
fn read<T: Storable>(thread: &Thread, object: Option<Handle>, field: &Field) -> Java<T> {
    validate::<T>(thread, object, field);
    Ok(T::from_value(thread.get_field(object, field)))
}

#[inline(always)]
fn write<T: Storable>(thread: &mut Thread, object: Option<Handle>, field: &Field, value: T) -> Java<()> {
    validate::<T>(thread, object, field);
    let value = value.into_value();
    if let (Value::Object(Some(stored)), true) = (value, check::enabled()) {
        let expected = thread.load_type(field.class().loader(), Some(field.field_type()))?;
        check::require(thread, thread.class_of(stored).is_subtype_of(expected), "Wrong class of object stored by JNI");
    }
    thread.set_field(object, field, value);
    Ok(())
}

pub fn get<T: Storable>(thread: &mut Thread, object: Handle, field: &'static Field) -> Java<T> {
    read(thread, Some(object), field)
}

pub fn set<T: Storable>(thread: &mut Thread, object: Handle, field: &'static Field, value: T) -> Java<()> {
    write(thread, Some(object), field, value)
}

pub fn get_static<T: Storable>(thread: &mut Thread, _class: Ref, field: &'static Field) -> Java<T> {
    read(thread, None, field)
}

pub fn set_static<T: Storable>(thread: &mut Thread, _class: Ref, field: &'static Field, value: T) -> Java<()> {
    write(thread, None, field, value)
}

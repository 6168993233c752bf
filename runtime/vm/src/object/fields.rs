//! Reading and writing fields from Rust.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use tenure_classfile::Access;

use super::{Place, RawObject};
use crate::{Field, Handle, KnownField, Primitive, Thread, Value};

/// The Rust type of a [`KnownField`].
pub trait FieldValue: Into<Value> {
    /// The Java type, or `None` for a reference.
    const TYPE: Option<Primitive>;

    /// Takes it out of a value of its kind.
    fn from_value(value: Value) -> Self;
}

macro_rules! field_values {
    ($($rust:ty = $java:expr, |$value:ident| $convert:expr;)*) => {$(
        impl FieldValue for $rust {
            const TYPE: Option<Primitive> = $java;

            #[inline(always)]
            fn from_value($value: Value) -> Self { $convert }
        }
    )*};
}

field_values! {
    bool = Some(Primitive::Boolean), |value| value.int() != 0;
    i8 = Some(Primitive::Byte), |value| value.int() as i8;
    u16 = Some(Primitive::Char), |value| value.int() as u16;
    i16 = Some(Primitive::Short), |value| value.int() as i16;
    i32 = Some(Primitive::Int), |value| value.int();
    i64 = Some(Primitive::Long), |value| value.long();
    f32 = Some(Primitive::Float), |value| value.float();
    f64 = Some(Primitive::Double), |value| value.double();
    Option<Handle> = None, |value| value.object();
}

/// Where `field` is: in `object`, or in its class's mirror if it is static.
#[inline]
fn locate(object: Option<Handle>, field: &Field) -> Place {
    let base = match object.map(Handle::raw) {
        _ if field.is_static() => field.class().raw_mirror(),
        Some(object) if object.class().is_subclass_of(field.class()) => object,
        _ => panic!("the object has no field {}.{}", field.class(), field.name()),
    };
    // SAFETY: the object has the field, and each caller goes by the field's type.
    unsafe { base.place(field.offset()) }
}

impl Thread {
    /// Reads a field of `object`.
    #[inline]
    pub fn get<T: FieldValue>(&self, object: Handle, field: &KnownField<T>) -> T {
        T::from_value(self.get_field(Some(object), field.field()))
    }

    /// Writes a field of `object`.
    #[inline]
    pub fn set<T: FieldValue>(&self, object: Handle, field: &KnownField<T>, value: T) {
        self.set_field(Some(object), field.field(), value.into());
    }

    /// Reads `field` of `object`, which a static field does without.
    ///
    /// # Panics
    /// If the object has no such field.
    #[inline]
    pub fn get_field(&self, object: Option<Handle>, field: &Field) -> Value {
        self.read(locate(object, field), Primitive::of(field.field_type()))
    }

    /// Writes `field` of `object`, which a static field does without. The class of a reference is not checked.
    ///
    /// # Panics
    /// If the object has no such field, or the value is of another kind.
    #[inline]
    pub fn set_field(&self, object: Option<Handle>, field: &Field, value: Value) {
        self.write(locate(object, field), Primitive::of(field.field_type()), value);
        if field.access().contains(Access::VOLATILE) {
            fence(SeqCst);
        }
    }

    /// Reads a place that holds this primitive type, or else a reference.
    #[inline(always)]
    pub(super) fn read(&self, place: Place, primitive: Option<Primitive>) -> Value {
        match primitive {
            Some(Primitive::Boolean | Primitive::Byte) => place.load_ordered::<i8>(true).into(),
            Some(Primitive::Char) => place.load_ordered::<u16>(true).into(),
            Some(Primitive::Short) => place.load_ordered::<i16>(true).into(),
            Some(Primitive::Int) => place.load_ordered::<i32>(true).into(),
            Some(Primitive::Long) => place.load_ordered::<i64>(true).into(),
            Some(Primitive::Float) => place.load_ordered::<f32>(true).into(),
            Some(Primitive::Double) => place.load_ordered::<f64>(true).into(),
            Some(Primitive::Void) => Value::Void,
            None => place.slot().load().map(|object| self.handle(object)).into(),
        }
    }

    /// Writes a place that holds this primitive type, or else a reference.
    #[inline(always)]
    pub(super) fn write(&self, place: Place, primitive: Option<Primitive>, value: Value) {
        match primitive {
            Some(Primitive::Boolean) => place.store(value.int() as u8 & 1),
            Some(Primitive::Byte) => place.store(value.int() as u8),
            Some(Primitive::Char | Primitive::Short) => place.store(value.int() as u16),
            Some(Primitive::Int) => place.store(value.int()),
            Some(Primitive::Long) => place.store(value.long()),
            Some(Primitive::Float) => place.store(value.float()),
            Some(Primitive::Double) => place.store(value.double()),
            Some(Primitive::Void) => {}
            None => self.mutator().write(place.slot(), value.object().map(Handle::raw)),
        }
    }
}

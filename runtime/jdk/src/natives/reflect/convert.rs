//! The conversions that reflection applies to values: boxing, unboxing and widening (JLS 5.1.2).

use tenure_vm::{Class, Exception, Handle, Java, Primitive, Thread, Throw, Value};

pub(super) fn mismatch(thread: &mut Thread) -> Throw {
    thread.throw(Exception::IllegalArgument, "argument type mismatch")
}

/// `value`, which is of type `from`, as one of type `to`.
pub(super) fn widen(thread: &mut Thread, value: Value, from: Primitive, to: Primitive) -> Java<Value> {
    use Primitive::*;
    Ok(match (from, to) {
        _ if from == to => value,
        (Byte, Short) | (Byte | Short | Char, Int) => value,
        (Byte | Short | Char | Int, Long) => Value::Long(value.int().into()),
        (Byte | Short | Char | Int, Float) => Value::Float(value.int() as f32),
        (Byte | Short | Char | Int, Double) => Value::Double(value.int().into()),
        (Long, Float) => Value::Float(value.long() as f32),
        (Long, Double) => Value::Double(value.long() as f64),
        (Float, Double) => Value::Double(value.float().into()),
        _ => return Err(mismatch(thread)),
    })
}

/// The value in a box, as one of type `to`.
pub(super) fn unbox(thread: &mut Thread, object: Option<Handle>, to: Primitive) -> Java<Value> {
    let object = object.ok_or_else(|| thread.throw_bare(Exception::IllegalArgument))?;
    let (from, value) = thread.unbox(object).ok_or_else(|| mismatch(thread))?;
    widen(thread, value, from, to)
}

/// `value`, which is of type `class`, as an object. That of `void` is null.
pub(super) fn to_object(thread: &mut Thread, value: Value, class: &Class) -> Java<Option<Handle>> {
    match class.primitive() {
        None => Ok(value.object()),
        Some(Primitive::Void) => Ok(None),
        Some(primitive) => thread.box_value(primitive, value).map(Some),
    }
}

/// Whether a variable of type `class` can hold `object`.
pub(super) fn fits(thread: &Thread, object: Option<Handle>, class: &Class) -> bool {
    object.is_none_or(|object| thread.class_of(object).is_subtype_of(class))
}

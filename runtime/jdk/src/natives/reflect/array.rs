//! `java.lang.reflect.Array`.

use tenure_vm::{Class, Exception, FieldValue, Handle, Java, NativeTable, Primitive, Thread, Value, natives};

use super::convert;

const MAX_DIMENSIONS: usize = 255;

pub const NATIVES: NativeTable = natives! {
    "java/lang/reflect/Array" {
        "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;" => new_array,
        "multiNewArray" "(Ljava/lang/Class;[I)Ljava/lang/Object;" => new_multi_array,
        "getLength" "(Ljava/lang/Object;)I" => length,
        "get" "(Ljava/lang/Object;I)Ljava/lang/Object;" => get,
        "getBoolean" "(Ljava/lang/Object;I)Z" => get_as::<bool>,
        "getByte" "(Ljava/lang/Object;I)B" => get_as::<i8>,
        "getChar" "(Ljava/lang/Object;I)C" => get_as::<u16>,
        "getShort" "(Ljava/lang/Object;I)S" => get_as::<i16>,
        "getInt" "(Ljava/lang/Object;I)I" => get_as::<i32>,
        "getLong" "(Ljava/lang/Object;I)J" => get_as::<i64>,
        "getFloat" "(Ljava/lang/Object;I)F" => get_as::<f32>,
        "getDouble" "(Ljava/lang/Object;I)D" => get_as::<f64>,
        "set" "(Ljava/lang/Object;ILjava/lang/Object;)V" => set,
        "setBoolean" "(Ljava/lang/Object;IZ)V" => set_from::<bool>,
        "setByte" "(Ljava/lang/Object;IB)V" => set_from::<i8>,
        "setChar" "(Ljava/lang/Object;IC)V" => set_from::<u16>,
        "setShort" "(Ljava/lang/Object;IS)V" => set_from::<i16>,
        "setInt" "(Ljava/lang/Object;II)V" => set_from::<i32>,
        "setLong" "(Ljava/lang/Object;IJ)V" => set_from::<i64>,
        "setFloat" "(Ljava/lang/Object;IF)V" => set_from::<f32>,
        "setDouble" "(Ljava/lang/Object;ID)V" => set_from::<f64>,
    }
};

fn new_array(thread: &mut Thread, component: &'static Class, length: i32) -> Java<Handle> {
    let class = thread.array_class(component)?;
    thread.new_array(class, length)
}

fn new_multi_array(thread: &mut Thread, element: &'static Class, lengths: Handle) -> Java<Handle> {
    if !(1..=MAX_DIMENSIONS).contains(&thread.array_length(lengths)) {
        return Err(thread.throw(Exception::IllegalArgument, "Wrong number of dimensions"));
    }
    let lengths = thread.elements::<i32>(lengths).to_vec();
    let class = lengths.iter().try_fold(element, |class, _| thread.array_class(class))?;
    thread.new_multi_array(class, &lengths)
}

fn component(thread: &mut Thread, array: Handle) -> Java<&'static Class> {
    let component = thread.class_of(array).component();
    component.ok_or_else(|| thread.throw(Exception::IllegalArgument, "Argument is not an array"))
}

/// The type of the elements of `array`, and the type that `T` stands for.
fn primitives<T: FieldValue>(thread: &mut Thread, array: Handle) -> Java<(Primitive, Primitive)> {
    let types = component(thread, array)?.primitive().zip(T::TYPE);
    types.ok_or_else(|| thread.throw(Exception::IllegalArgument, "Argument is not an array of primitive type"))
}

fn checked(thread: &mut Thread, array: Handle, index: i32) -> Java<usize> {
    let index = usize::try_from(index).ok().filter(|&index| index < thread.array_length(array));
    index.ok_or_else(|| thread.throw_bare(Exception::ArrayIndexOutOfBounds))
}

fn length(thread: &mut Thread, array: Handle) -> Java<i32> {
    component(thread, array).map(|_| thread.array_length(array) as i32)
}

fn get(thread: &mut Thread, array: Handle, index: i32) -> Java<Option<Handle>> {
    let (component, index) = (component(thread, array)?, checked(thread, array, index)?);
    let value = thread.element_value(array, index);
    convert::to_object(thread, value, component)
}

fn get_as<T: FieldValue>(thread: &mut Thread, array: Handle, index: i32) -> Java<Value> {
    let ((stored, wanted), index) = (primitives::<T>(thread, array)?, checked(thread, array, index)?);
    let value = thread.element_value(array, index);
    convert::widen(thread, value, stored, wanted)
}

fn set(thread: &mut Thread, array: Handle, index: i32, object: Option<Handle>) -> Java<()> {
    let (component, index) = (component(thread, array)?, checked(thread, array, index)?);
    let value = match component.primitive() {
        Some(primitive) => convert::unbox(thread, object, primitive)?,
        None if convert::fits(thread, object, component) => object.into(),
        None => return Err(thread.throw(Exception::IllegalArgument, "array element type mismatch")),
    };
    thread.set_element_value(array, index, value);
    Ok(())
}

fn set_from<T: FieldValue>(thread: &mut Thread, array: Handle, index: i32, value: T) -> Java<()> {
    let ((stored, given), index) = (primitives::<T>(thread, array)?, checked(thread, array, index)?);
    let value = convert::widen(thread, value.into(), given, stored)?;
    thread.set_element_value(array, index, value);
    Ok(())
}

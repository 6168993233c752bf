//! `Method.invoke` and `Constructor.newInstance`, where the class library has no faster way to make the call.

use tenure_classfile::Access;
use tenure_vm::{Class, Exception, Handle, Java, KnownMethod, Thread, Throw, Value};

use super::{convert, members};

/// The receiver, if any, and then `given` converted to the parameter types of `executable`.
fn arguments(
    thread: &mut Thread,
    executable: Handle,
    receiver: Option<Handle>,
    given: Option<Handle>,
) -> Java<Vec<Value>> {
    let types = members::parameter_types(thread, executable);
    let count = thread.array_length(types);
    if count != given.map_or(0, |given| thread.array_length(given)) {
        return Err(thread.throw(Exception::IllegalArgument, "wrong number of arguments"));
    }
    let mut values = Vec::with_capacity(count + 1);
    values.extend(receiver.map(Value::from));
    for index in 0..count {
        let class = thread.class_behind(thread.element(types, index).expect("a parameter has a type"));
        let object = given.and_then(|given| thread.element(given, index));
        values.push(match class.primitive() {
            Some(primitive) => convert::unbox(thread, object, primitive)?,
            None if convert::fits(thread, object, class) => object.into(),
            None => return Err(convert::mismatch(thread)),
        });
    }
    Ok(values)
}

/// Replaces the pending exception with an `InvocationTargetException` that holds it.
fn wrap(thread: &mut Thread, throw: Throw) -> Throw {
    static WRAPPER: KnownMethod =
        KnownMethod::new("java/lang/reflect/InvocationTargetException", "<init>", "(Ljava/lang/Throwable;)V");
    let cause = thread.catch(throw);
    thread.throw_new(|thread| thread.construct(&WRAPPER, &[cause.into()]))
}

pub(crate) fn invoke(
    thread: &mut Thread,
    reflected: Handle,
    receiver: Option<Handle>,
    given: Option<Handle>,
) -> Java<Option<Handle>> {
    let method = members::method_behind(thread, reflected);
    thread.initialize(method.class())?;
    let receiver = match receiver {
        _ if method.is_static() => None,
        None => return Err(thread.throw_bare(Exception::NullPointer)),
        Some(_) if convert::fits(thread, receiver, method.class()) => receiver,
        Some(_) => return Err(thread.throw(Exception::IllegalArgument, "object is not an instance of declaring class")),
    };
    let arguments = arguments(thread, reflected, receiver, given)?;
    let result = thread.dispatch(method, &arguments).map_err(|throw| wrap(thread, throw))?;
    let result_type = members::result_type(thread, reflected);
    convert::to_object(thread, result, result_type)
}

pub(crate) fn new_instance(thread: &mut Thread, reflected: Handle, given: Option<Handle>) -> Java<Handle> {
    let constructor = members::method_behind(thread, reflected);
    let object = instantiate(thread, constructor.class())?;
    let arguments = arguments(thread, reflected, Some(object), given)?;
    thread.call(constructor, &arguments).map(|_| object).map_err(|throw| wrap(thread, throw))
}

/// Initialises `class` and makes an instance on which no constructor has run.
pub fn instantiate(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    if class.access().contains(Access::ABSTRACT) {
        return Err(thread.throw(Exception::InstantiationRefused, class));
    }
    if class.is_boot_class("java/lang/Class") {
        return Err(thread.throw(Exception::IllegalAccessRefused, class));
    }
    thread.initialize(class)?;
    thread.allocate(class)
}

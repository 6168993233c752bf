//! Method IDs, and calling Java with arguments from `...`, a `va_list` or an array of `jvalue`s.

use std::marker::PhantomData;

use smallvec::SmallVec;
use tenure_classfile::{FieldType, Kind, Utf8};
use tenure_vm::{Class, Exception, Handle, Java, Method, Primitive, Thread, Value};

use crate::jni::arch::{VaList, Variadic, variadic};
use crate::jni::check;
use crate::jni::convert::{self, Argument, Buffer, JniType};
use crate::jni::entry::{Function, ORDINARY, enter};
use crate::jni::reference::Ref;
use crate::natives;

pub fn id<const STATIC: bool>(
    thread: &mut Thread,
    class: &'static Class,
    name: &'static Utf8,
    descriptor: &'static Utf8,
) -> Java<&'static Method> {
    thread.initialize(class)?;
    let found = match name.starts_with("<") {
        true => class.declared_method(name, descriptor),
        false => class.find_method(name, descriptor),
    };
    found.filter(|method| method.is_static() == STATIC).ok_or_else(|| thread.throw(Exception::NoSuchMethod, name))
}

pub fn from_reflected(thread: &mut Thread, object: Handle) -> Java<&'static Method> {
    let is_executable = thread.class_of(object).extends_boot_class("java/lang/reflect/Executable");
    check::require(thread, is_executable, "FromReflectedMethod received neither a method nor a constructor");
    let method = natives::method_behind(thread, object);
    thread.initialize(method.class()).map(|()| method)
}

pub fn to_reflected(thread: &mut Thread, _class: Ref, method: &'static Method) -> Java<Handle> {
    natives::reflect_method(thread, method)
}

/// Where the arguments of a call come from.
enum Source {
    List(VaList),
    Array(*const u64),
}

impl Source {
    fn next(&mut self, thread: &Thread, parameter: FieldType<'_>) -> Value {
        // SAFETY: JNI requires the caller to pass a valid argument for each of the method's parameters.
        unsafe {
            let bits = match self {
                Self::List(list) if parameter.kind() == Kind::Float => {
                    return Value::Float(f64::from_bits(list.next(Kind::Double)) as f32);
                }
                Self::List(list) => list.next(parameter.kind()),
                // Only the bytes of the union's member that is in use have been written.
                Self::Array(next) => {
                    let (mut bytes, size) = ([0; 8], Primitive::of(parameter).map_or(8, Primitive::size));
                    next.cast::<u8>().copy_to(bytes.as_mut_ptr(), size as usize);
                    *next = next.add(1);
                    u64::from_le_bytes(bytes)
                }
            };
            convert::from_bits(thread, Primitive::of(parameter), bits)
        }
    }

    fn collect(mut self, thread: &mut Thread, receiver: Option<Handle>, method: &Method) -> Java<SmallVec<[Value; 8]>> {
        let complaint = if method.is_static() {
            "Static method ID passed to a JNI instance call"
        } else {
            "Instance method ID passed to a JNI static call"
        };
        check::require(thread, receiver.is_none() == method.is_static(), complaint);
        let fits = receiver.is_none_or(|object| thread.class_of(object).is_subtype_of(method.class()));
        check::require(thread, fits, "Wrong object class or methodID passed to JNI call");
        let mut values: SmallVec<_> = receiver.map(Value::from).into_iter().collect();
        for parameter in method.signature().parameters() {
            let value = self.next(thread, parameter);
            if let (true, Value::Object(Some(object))) = (check::enabled(), value) {
                let expected = thread.load_type(method.class().loader(), Some(parameter))?;
                check::require(
                    thread,
                    thread.class_of(object).is_subtype_of(expected),
                    "Wrong class of argument passed to JNI call",
                );
            }
            values.push(value);
        }
        Ok(values)
    }
}

/// A family of calls.
pub(super) trait Mode: 'static {
    /// What the call is made on: an object or a class.
    type Target: Argument<C = Ref>;
    /// Whether a class, which the method ID makes redundant, comes before that ID.
    const NAMES_CLASS: bool = false;

    /// The receiver, if there is one.
    fn receiver(thread: &mut Thread, target: Self::Target) -> Java<Option<Handle>>;

    fn run(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Java<Value> {
        thread.dispatch(method, arguments)
    }
}

pub struct Virtual;
pub struct Static;
pub struct Construct;
struct Nonvirtual;

impl Mode for Virtual {
    type Target = Handle;

    fn receiver(_: &mut Thread, object: Handle) -> Java<Option<Handle>> {
        Ok(Some(object))
    }
}

impl Mode for Nonvirtual {
    type Target = Handle;
    const NAMES_CLASS: bool = true;

    fn receiver(_: &mut Thread, object: Handle) -> Java<Option<Handle>> {
        Ok(Some(object))
    }

    fn run(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Java<Value> {
        thread.call(method, arguments)
    }
}

impl Mode for Static {
    type Target = Ref;

    fn receiver(_: &mut Thread, _class: Ref) -> Java<Option<Handle>> {
        Ok(None)
    }
}

impl Mode for Construct {
    type Target = &'static Class;

    fn receiver(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
        natives::instantiate(thread, class).map(Some)
    }

    fn run(thread: &mut Thread, constructor: &'static Method, arguments: &[Value]) -> Java<Value> {
        thread.call(constructor, arguments).map(|_| arguments[0])
    }
}

#[inline(never)]
fn call<M: Mode>(thread: &mut Thread, target: M::Target, method: &'static Method, source: Source) -> Java<Value> {
    let receiver = M::receiver(thread, target)?;
    let arguments = source.collect(thread, receiver, method)?;
    M::run(thread, method, &arguments)
}

fn with_list<M: Mode, T: JniType>(
    thread: &mut Thread,
    target: M::Target,
    method: &'static Method,
    list: Buffer<VaList>,
) -> Java<T> {
    call::<M>(thread, target, method, Source::List(list.slice(1)[0])).map(T::from_value)
}

fn with_array<M: Mode, T: JniType>(
    thread: &mut Thread,
    target: M::Target,
    method: &'static Method,
    array: Buffer<u64>,
) -> Java<T> {
    call::<M>(thread, target, method, Source::Array(array.0)).map(T::from_value)
}

struct WithDots<M, T>(PhantomData<(M, T)>);

impl<M: Mode, T: JniType> Variadic for WithDots<M, T> {
    type Result = T::C;

    unsafe extern "C" fn body(list: &mut VaList) -> T::C {
        // SAFETY: these are the named arguments of the family's functions, which JNI requires to be valid.
        unsafe {
            let mut pointer = || list.next(Kind::Reference);
            let (env, target, _class, method) = (pointer(), pointer(), M::NAMES_CLASS.then(&mut pointer), pointer());
            enter(env as *mut Thread, |thread| {
                let target = Argument::take(thread, Ref::from_bits(target))?;
                let method = Argument::take(thread, method as *const Method)?;
                call::<M>(thread, target, method, Source::List(*list)).map(T::from_value)
            })
        }
    }
}

/// The entries of a family's `...`, `V` and `A` functions that return `T`.
pub(super) fn three_forms<M: Mode, T: JniType>() -> [usize; 3] {
    let dots = variadic::<WithDots<M, T>> as *const () as usize;
    [dots, with_list::<M, T>.entry::<ORDINARY>(), with_array::<M, T>.entry::<ORDINARY>()]
}

/// [`three_forms`] for the family that takes a class as well.
pub(super) fn three_nonvirtual_forms<T: JniType>() -> [usize; 3] {
    let list =
        |thread: &mut Thread, object, _: Ref, method, list| with_list::<Nonvirtual, T>(thread, object, method, list);
    let array =
        |thread: &mut Thread, object, _: Ref, method, array| with_array::<Nonvirtual, T>(thread, object, method, array);
    [variadic::<WithDots<Nonvirtual, T>> as *const () as usize, list.entry::<ORDINARY>(), array.entry::<ORDINARY>()]
}

//! Converting between C's values and the VM's.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::{ptr, slice};

use tenure_classfile::Utf8;
use tenure_gc::ObjRef;
use tenure_vm::{ArrayElement, Class, Exception, Field, Handle, Java, Method, Primitive, Thread, Throw, Value};

use super::check;
use super::reference::Ref;

/// The word in which C code gets `value`.
#[inline(always)]
fn to_bits(value: Value) -> u64 {
    match value {
        Value::Void => 0,
        Value::Int(value) => value as u64,
        Value::Long(value) => value as u64,
        Value::Float(value) => value.to_bits().into(),
        Value::Double(value) => value.to_bits(),
        Value::Object(object) => Ref::local(object).bits(),
    }
}

/// The value of this primitive type, or else the reference, that is in the low end of `bits`.
///
/// # Safety
/// For a reference, as for [`Ref::object`].
#[inline(always)]
pub(super) unsafe fn from_bits(thread: &Thread, primitive: Option<Primitive>, bits: u64) -> Value {
    match primitive {
        Some(Primitive::Void) => Value::Void,
        Some(Primitive::Boolean) => (bits as u8 != 0).into(),
        Some(Primitive::Byte) => (bits as i8).into(),
        Some(Primitive::Char) => (bits as u16).into(),
        Some(Primitive::Short) => (bits as i16).into(),
        Some(Primitive::Int) => (bits as i32).into(),
        Some(Primitive::Long) => (bits as i64).into(),
        Some(Primitive::Float) => f32::from_bits(bits as u32).into(),
        Some(Primitive::Double) => f64::from_bits(bits).into(),
        // SAFETY: the caller's promise.
        None => unsafe { Ref::from_bits(bits).object(thread) }.into(),
    }
}

/// A type that a JNI function's parameter can have.
pub(super) trait Argument: Sized {
    /// The type that C passes.
    type C;

    /// # Safety
    /// `value` is what the specification asks for, and the result is used only during the call.
    unsafe fn take(thread: &mut Thread, value: Self::C) -> Java<Self>;
}

/// A type that a JNI function can return.
pub(crate) trait Outcome {
    /// The type that C gets.
    type C;
    /// The form in which it outlives the function's scope. No safepoint comes while it has that form.
    type Detached;

    fn detach(self) -> Self::Detached;
    fn into_c(thread: &Thread, detached: Self::Detached) -> Self::C;
    /// What C gets when the function throws.
    fn failure() -> Self::C;
}

macro_rules! outcomes {
    ($($(<$generic:ident>)? |$value:ident: $rust:ty| -> $c:ty { $convert:expr } else $failure:expr;)*) => {$(
        impl$(<$generic>)? Outcome for $rust {
            type C = $c;
            type Detached = $c;

            #[inline(always)]
            fn detach(self) -> $c { let $value = self; $convert }
            #[inline(always)]
            fn into_c(_: &Thread, detached: $c) -> $c { detached }
            fn failure() -> $c { $failure }
        }
    )*};
}

/// `JNI_OK`, or `JNI_ERR` if the function throws.
pub(super) struct Done;

outcomes! {
    |value: ()| -> () { value } else ();
    |value: bool| -> u8 { value.into() } else 0;
    |_done: Done| -> i32 { jni_sys::JNI_OK } else jni_sys::JNI_ERR;
    |method: &'static Method| -> *const Method { method } else ptr::null();
    |field: &'static Field| -> *const Field { field } else ptr::null();
    <T> |pointer: *mut T| -> *mut T { pointer } else ptr::null_mut();
}

macro_rules! references {
    ($($rust:ty, |$value:ident| $object:expr;)*) => {$(
        impl Outcome for $rust {
            type C = Ref;
            type Detached = Option<ObjRef>;

            #[inline(always)]
            fn detach(self) -> Option<ObjRef> { let $value = self; $object }
            #[inline(always)]
            fn into_c(thread: &Thread, object: Option<ObjRef>) -> Ref { Ref::local(object.map(|raw| thread.handle(raw))) }
            fn failure() -> Ref { Ref::default() }
        }
    )*};
}

references! {
    Handle, |handle| Some(handle.raw());
    Option<Handle>, |handle| handle.map(Handle::raw);
    Option<&'static Class>, |class| class.map(Class::raw_mirror);
}

macro_rules! unconverted {
    ($($rust:ty),*) => {$(
        outcomes! { |value: $rust| -> $rust { value } else <$rust>::default(); }
        arguments! { |_thread, value: $rust| -> $rust { value } }
    )*};
}

macro_rules! arguments {
    ($($(<$generic:ident $(: $bound:path)?>)? |$thread:ident, $value:ident: $c:ty| -> $rust:ty { $($convert:tt)* })*) => {$(
        impl$(<$generic $(: $bound)?>)? Argument for $rust {
            type C = $c;

            #[inline(always)]
            #[allow(unsafe_op_in_unsafe_fn, reason = "each conversion relies on the one contract of `take`")]
            unsafe fn take($thread: &mut Thread, $value: $c) -> Java<Self> { Ok({ $($convert)* }) }
        }
    )*};
}

unconverted!(u8, i8, u16, i16, i32, i64, f32, f64, Ref);

/// A `jstring`.
pub(super) struct JavaString(pub Handle);
/// A `jarray`.
pub(super) struct AnyArray(pub Handle);
/// An array whose elements are `T`s.
pub(super) struct ArrayOf<T>(pub Handle, PhantomData<T>);
/// Memory of the caller's. Each JNI function says how long it is.
pub(super) struct Buffer<T>(pub *mut T);

#[cold]
fn null(thread: &mut Thread, what: &str) -> Throw {
    check::require(thread, !check::enabled(), &format!("Null {what} passed to JNI"));
    thread.throw(Exception::NullPointer, format_args!("null {what} passed to JNI"))
}

#[inline(always)]
fn typed(thread: &Thread, object: Handle, fits: impl FnOnce(&'static Class) -> bool, complaint: &str) -> Handle {
    check::require(thread, fits(thread.class_of(object)), complaint);
    object
}

arguments! {
    |thread, value: Ref| -> Option<Handle> { value.object(thread) }
    |thread, value: Ref| -> Handle { value.object(thread).ok_or_else(|| null(thread, "object"))? }
    |thread, value: Ref| -> &'static Class {
        let mirror = Handle::take(thread, value)?;
        let is_mirror = |class: &Class| class.is_boot_class("java/lang/Class");
        thread.class_behind(typed(thread, mirror, is_mirror, "JNI received a class argument that is not a class"))
    }
    |thread, value: Ref| -> JavaString {
        let (object, is_string) = (Handle::take(thread, value)?, |class: &Class| class.is_boot_class("java/lang/String"));
        Self(typed(thread, object, is_string, "JNI string operation received a non-string"))
    }
    |thread, value: Ref| -> AnyArray {
        let (object, is_array) = (Handle::take(thread, value)?, |class: &Class| class.component().is_some());
        Self(typed(thread, object, is_array, "Non-array passed to JNI array operations"))
    }
    <T: JniType> |thread, value: Ref| -> ArrayOf<T> {
        let AnyArray(array) = AnyArray::take(thread, value)?;
        let fits = |class: &Class| class.component().is_some_and(|component| T::serves(component.primitive()));
        Self(typed(thread, array, fits, "Array element type mismatch in JNI"), PhantomData)
    }
    |thread, value: *const Method| -> &'static Method { value.as_ref().ok_or_else(|| null(thread, "method ID"))? }
    |thread, value: *const Field| -> &'static Field { value.as_ref().ok_or_else(|| null(thread, "field ID"))? }
    |_thread, value: *const c_char| -> Option<&'static Utf8> {
        (!value.is_null()).then(|| Utf8::new(CStr::from_ptr(value).to_bytes()))
    }
    |thread, value: *const c_char| -> &'static Utf8 { <Option<&Utf8> as Argument>::take(thread, value)?.ok_or_else(|| null(thread, "name"))? }
    <T> |_thread, value: *mut T| -> Buffer<T> { Self(value) }
}

impl<T> Buffer<T> {
    /// Its first `length` elements, which the function's specification says that it has.
    pub fn slice(&self, length: usize) -> &[T] {
        // SAFETY: the promise made to `take`.
        if length == 0 { &[] } else { unsafe { slice::from_raw_parts(self.0, length) } }
    }

    /// Writes `values` at its start, unless it is null. The function's specification says that they fit.
    pub fn fill(&self, values: &[T]) {
        if !self.0.is_null() {
            // SAFETY: the promise made to `take`.
            unsafe { self.0.copy_from(values.as_ptr(), values.len()) };
        }
    }
}

/// One of the types after which JNI's families of functions are named.
pub(super) trait JniType: Outcome + Sized + 'static {
    /// The Java type, or `None` for a reference.
    const TYPE: Option<Primitive>;

    /// `value` as this type. That of another type gives nonsense, as it does in C, but never a bad reference.
    fn from_value(value: Value) -> Self;

    /// Whether functions of this family may touch a field or an element of type `actual`. Unless calls are checked,
    /// integers of one size stand for each other, which careless libraries count on.
    #[inline(always)]
    fn serves(actual: Option<Primitive>) -> bool {
        let integer_size = |of: Option<Primitive>| of.map(Primitive::size).filter(|&size| size < 4);
        actual == Self::TYPE
            || integer_size(actual).is_some_and(|size| integer_size(Self::TYPE) == Some(size)) && !check::enabled()
    }
}

/// A type that fields can have.
pub(super) trait Storable: JniType + Argument {
    fn into_value(self) -> Value;
}

/// A type that primitive arrays can have.
pub(super) trait Element: Storable + ArrayElement {}

macro_rules! primitives {
    ($($rust:ty = $java:ident, |$bits:ident| $from:expr, |$own:ident| $into:expr;)*) => {$(
        impl JniType for $rust {
            const TYPE: Option<Primitive> = Some(Primitive::$java);

            #[inline(always)]
            fn from_value(value: Value) -> Self { let $bits = to_bits(value); $from }
        }

        impl Storable for $rust {
            #[inline(always)]
            fn into_value(self) -> Value { let $own = self; $into.into() }
        }

        impl Element for $rust {}
    )*};
}

primitives! {
    u8 = Boolean, |bits| bits as u8, |value| i32::from(value);
    i8 = Byte, |bits| bits as i8, |value| value;
    u16 = Char, |bits| bits as u16, |value| value;
    i16 = Short, |bits| bits as i16, |value| value;
    i32 = Int, |bits| bits as i32, |value| value;
    i64 = Long, |bits| bits as i64, |value| value;
    f32 = Float, |bits| f32::from_bits(bits as u32), |value| value;
    f64 = Double, |bits| f64::from_bits(bits), |value| value;
}

impl JniType for Option<Handle> {
    const TYPE: Option<Primitive> = None;

    #[inline(always)]
    fn from_value(value: Value) -> Self {
        if let Value::Object(object) = value { object } else { None }
    }
}

impl Storable for Option<Handle> {
    fn into_value(self) -> Value {
        self.into()
    }
}

impl JniType for () {
    const TYPE: Option<Primitive> = Some(Primitive::Void);

    fn from_value(_: Value) {}
}

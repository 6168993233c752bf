//! Native methods written in Rust, and how any native method is bound.
//!
//! A native method is an ordinary function whose parameters mirror the Java ones, the receiver first:
//!
//! ```
//! use tenure_vm::{Class, Handle, Java, NativeTable, Thread, natives};
//!
//! fn is_instance(thread: &mut Thread, this: &'static Class, object: Option<Handle>) -> Java<bool> {
//!     Ok(object.is_some_and(|object| thread.class_of(object).is_subtype_of(this)))
//! }
//!
//! static NATIVES: NativeTable = natives! {
//!     "java/lang/Class" { "isInstance" "(Ljava/lang/Object;)Z" => is_instance, }
//! };
//! ```
//!
//! A parameter that is a [`Handle`] or a [`Class`] throws `NullPointerException` for null. The handles that a native
//! method makes are released when it returns.

use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use tenure_classfile::Kind;

use crate::interpreter::FramePointer;
use crate::{Class, Exception, Handle, Java, Method, Thread, Value};

/// What runs when a native method is called.
pub type NativeFn = fn(&mut Thread, Arguments) -> Java<Value>;

/// Native methods by class name: the name, descriptor and function of each. Build one with [`natives!`](crate::natives).
pub type NativeTable = &'static [(&'static str, &'static [(&'static str, &'static str, NativeFn)])];

/// Builds a [`NativeTable`]. See the [module](crate::native).
#[macro_export]
macro_rules! natives {
    ($($class:literal { $($name:literal $descriptor:literal => $function:expr,)* })*) => {
        &[$(($class, &[$(
            ($name, $descriptor, |thread, arguments| $crate::native::Native::call(&$function, thread, arguments)),
        )*]),)*]
    };
}

/// The function that a method is bound to, if any.
#[derive(Default)]
pub(crate) struct NativeBinding(AtomicUsize);

impl NativeBinding {
    #[inline]
    pub fn get(&self) -> Option<NativeFn> {
        // SAFETY: the word is zero or a `NativeFn`, and `Option` represents `None` of a function pointer as zero.
        unsafe { mem::transmute::<usize, Option<NativeFn>>(self.0.load(Acquire)) }
    }

    pub fn set(&self, function: NativeFn) {
        // Release: pairs with `get`, and publishes what the binder stored in the method for the function.
        self.0.store(function as usize, Release);
    }
}

/// The arguments of a native method that is running, read from first to last.
pub struct Arguments {
    frame: FramePointer,
    next_slot: u16,
}

impl Arguments {
    #[inline(always)]
    pub(crate) fn new(frame: FramePointer) -> Self {
        Self { frame, next_slot: 0 }
    }

    /// The method that was called.
    #[inline]
    pub fn method(&self) -> &'static Method {
        self.frame.method()
    }

    /// The next argument, which is of this kind. The handle of a reference is the frame's own slot.
    #[inline(always)]
    pub fn next(&mut self, kind: Kind) -> Value {
        let slot = self.next_slot;
        self.next_slot += kind.slots();
        debug_assert!(self.next_slot <= self.method().argument_slots(), "{} has fewer arguments", self.method());
        self.frame.value(slot, kind)
    }

    /// The same as C takes it: a number in the low end, or the address of a handle. It takes no jump table to find.
    #[inline(always)]
    pub fn next_word(&mut self, kind: Kind) -> u64 {
        let (slot, is_wide) = (self.next_slot, matches!(kind, Kind::Long | Kind::Double));
        self.next_slot += 1 + u16::from(is_wide);
        match self.frame.get::<i32>(slot) {
            _ if is_wide => self.frame.get(slot),
            bits if bits != 0 && kind == Kind::Reference => self.frame.offset(slot).address() as u64,
            bits => bits as u64,
        }
    }
}

/// A type that a native method's parameter can have.
pub trait Parameter: Sized {
    /// Takes the next argument.
    fn take(thread: &mut Thread, arguments: &mut Arguments) -> Java<Self>;
}

macro_rules! parameters {
    ($($rust:ty: $kind:ident |$thread:pat_param, $value:ident| $convert:expr;)*) => {$(
        impl Parameter for $rust {
            #[inline(always)]
            fn take($thread: &mut Thread, arguments: &mut Arguments) -> Java<Self> {
                let $value = arguments.next(Kind::$kind);
                Ok($convert)
            }
        }
    )*};
}

parameters! {
    bool: Int |_, value| value.int() != 0;
    i8: Int |_, value| value.int() as i8;
    i16: Int |_, value| value.int() as i16;
    u16: Int |_, value| value.int() as u16;
    i32: Int |_, value| value.int();
    i64: Long |_, value| value.long();
    f32: Float |_, value| value.float();
    f64: Double |_, value| value.double();
    Option<Handle>: Reference |_, value| value.object();
    Handle: Reference |thread, value| value.object().ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
    Option<&'static Class>: Reference |thread, value| value.object().map(|mirror| thread.class_behind(mirror));
    &'static Class: Reference |thread, value| match value.object() {
        Some(mirror) => thread.class_behind(mirror),
        None => return Err(thread.throw_bare(Exception::NullPointer)),
    };
}

/// A type that a native method can return.
pub trait Returned {
    /// The value that Java code gets.
    fn into_value(self, thread: &mut Thread) -> Value;
}

impl<T: Into<Value>> Returned for T {
    #[inline(always)]
    fn into_value(self, _: &mut Thread) -> Value {
        self.into()
    }
}

impl Returned for &'static Class {
    fn into_value(self, thread: &mut Thread) -> Value {
        thread.mirror(self).into()
    }
}

impl Returned for Option<&'static Class> {
    fn into_value(self, thread: &mut Thread) -> Value {
        self.map(|class| thread.mirror(class)).into()
    }
}

/// A Rust function that can stand behind a native method. It may leave out parameters from the end.
pub trait Native<Parameters> {
    /// Converts the arguments, calls the function and converts its result.
    fn call(&self, thread: &mut Thread, arguments: Arguments) -> Java<Value>;
}

macro_rules! arities {
    ($first:ident $($rest:ident)*) => { arities!(@one $first $($rest)*); arities!($($rest)*); };
    () => { arities!(@one); };
    (@one $($parameter:ident)*) => {
        impl<Function, R: Returned, $($parameter: Parameter),*> Native<($($parameter,)*)> for Function
        where
            Function: Fn(&mut Thread $(, $parameter)*) -> Java<R>,
        {
            #[inline(always)]
            #[allow(non_snake_case, reason = "each argument is named after its type")]
            fn call(&self, thread: &mut Thread, mut _arguments: Arguments) -> Java<Value> {
                $(let $parameter = $parameter::take(thread, &mut _arguments)?;)*
                Ok(self(thread $(, $parameter)*)?.into_value(thread))
            }
        }
    };
}

arities!(A B C D E F G H I J K);

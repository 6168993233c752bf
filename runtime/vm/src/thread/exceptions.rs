//! Throwing and catching Java exceptions from Rust.
//!
//! The exception waits in its thread, where it is a root, and a [`Throw`] travels in its place.

use std::fmt::Display;

use tenure_classfile::Utf8;

use crate::{Class, Handle, KnownClass, KnownField, Thread, Value};

/// The outcome of something that can throw.
pub type Java<T> = Result<T, Throw>;

/// Says that the thread has a pending exception.
#[derive(Debug)]
#[must_use]
pub struct Throw(pub(super) ());

macro_rules! exceptions {
    ($($variant:ident $class:literal,)*) => {
        /// The exceptions and errors that the VM throws itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Exception { $(#[doc = concat!("`", $class, "`")] $variant,)* }

        impl Exception {
            /// Its class.
            pub fn class(self) -> &'static KnownClass {
                static CLASSES: [KnownClass; [$($class),*].len()] = [$(KnownClass::new($class)),*];
                &CLASSES[self as usize]
            }
        }
    };
}

exceptions! {
    AbstractMethod "java/lang/AbstractMethodError",
    Arithmetic "java/lang/ArithmeticException",
    ArrayIndexOutOfBounds "java/lang/ArrayIndexOutOfBoundsException",
    ArrayStore "java/lang/ArrayStoreException",
    ClassCast "java/lang/ClassCastException",
    ClassCircularity "java/lang/ClassCircularityError",
    ClassFormat "java/lang/ClassFormatError",
    ClassNotFound "java/lang/ClassNotFoundException",
    CloneNotSupported "java/lang/CloneNotSupportedException",
    ExceptionInInitializer "java/lang/ExceptionInInitializerError",
    IllegalAccess "java/lang/IllegalAccessError",
    IllegalAccessRefused "java/lang/IllegalAccessException",
    IllegalArgument "java/lang/IllegalArgumentException",
    IllegalMonitorState "java/lang/IllegalMonitorStateException",
    IllegalState "java/lang/IllegalStateException",
    IllegalThreadState "java/lang/IllegalThreadStateException",
    IncompatibleClassChange "java/lang/IncompatibleClassChangeError",
    IndexOutOfBounds "java/lang/IndexOutOfBoundsException",
    Instantiation "java/lang/InstantiationError",
    InstantiationRefused "java/lang/InstantiationException",
    Internal "java/lang/InternalError",
    Interrupted "java/lang/InterruptedException",
    Io "java/io/IOException",
    Linkage "java/lang/LinkageError",
    NegativeArraySize "java/lang/NegativeArraySizeException",
    NoClassDefFound "java/lang/NoClassDefFoundError",
    NoSuchField "java/lang/NoSuchFieldError",
    NoSuchMethod "java/lang/NoSuchMethodError",
    NullPointer "java/lang/NullPointerException",
    OutOfMemory "java/lang/OutOfMemoryError",
    Security "java/lang/SecurityException",
    StackOverflow "java/lang/StackOverflowError",
    StringIndexOutOfBounds "java/lang/StringIndexOutOfBoundsException",
    UnsatisfiedLink "java/lang/UnsatisfiedLinkError",
    UnsupportedClassVersion "java/lang/UnsupportedClassVersionError",
    UnsupportedOperation "java/lang/UnsupportedOperationException",
    Verify "java/lang/VerifyError",
}

pub(super) static MESSAGE: KnownField<Option<Handle>> = KnownField::new("java/lang/Throwable", "detailMessage");
static CAUSE: KnownField<Option<Handle>> = KnownField::new("java/lang/Throwable", "cause");

impl Thread {
    /// Makes `exception` the pending one.
    pub fn throw_object(&mut self, exception: Handle) -> Throw {
        self.pending.store(Some(exception.raw()));
        Throw(())
    }

    /// Throws a new exception with this message.
    #[cold]
    pub fn throw(&mut self, exception: Exception, message: impl Display) -> Throw {
        self.throw_new(|thread| thread.new_exception(exception, Some(&message.to_string())))
    }

    /// Throws a new exception with no message.
    #[cold]
    pub fn throw_bare(&mut self, exception: Exception) -> Throw {
        self.throw_new(|thread| thread.new_exception(exception, None))
    }

    /// Throws a new exception with this message and cause.
    #[cold]
    pub fn throw_caused(&mut self, exception: Exception, message: impl Display, cause: Handle) -> Throw {
        self.throw_new(|thread| {
            let exception = thread.new_exception(exception, Some(&message.to_string()))?;
            thread.set(exception, &CAUSE, Some(cause));
            Ok(exception)
        })
    }

    /// Throws what `make` returns, or else what it threw.
    pub fn throw_new(&mut self, make: impl FnOnce(&mut Self) -> Java<Handle>) -> Throw {
        self.scope(|thread| make(thread).map_or_else(|throw| throw, |exception| thread.throw_object(exception)))
    }

    /// Throws a new exception with the class, message and cause of `original`.
    pub(crate) fn throw_copy(&mut self, original: Handle) -> Throw {
        self.throw_new(|thread| {
            let copy = thread.clone_object(original)?;
            if thread.same(thread.get(original, &CAUSE), Some(original)) {
                thread.set(copy, &CAUSE, Some(copy));
            }
            thread.fill_in_stack_trace(copy).map(|()| copy)
        })
    }

    pub(crate) fn new_exception(&mut self, exception: Exception, message: Option<&str>) -> Java<Handle> {
        // The classes that an exception needs may not be usable yet, and then each attempt would throw another.
        assert!(self.exceptions_under_way < 8, "cannot make {exception:?}: {}", message.unwrap_or_default());
        self.exceptions_under_way += 1;
        let made = exception.class().get(self).and_then(|class| {
            let message = message.map(|message| self.new_string(message)).transpose()?;
            self.construct_exception(class, message)
        });
        self.exceptions_under_way -= 1;
        made
    }

    /// Makes an instance of `class` by its constructor that takes the message, or takes nothing if there is none.
    pub fn construct_exception(&mut self, class: &'static Class, message: Option<Handle>) -> Java<Handle> {
        let descriptor = Utf8::new(if message.is_some() { b"(Ljava/lang/String;)V" } else { b"()V" });
        let constructor = self.resolve_method_in(None, class, false, Utf8::new(b"<init>"), descriptor)?;
        self.new_instance(constructor, message.map(Value::from).as_slice())
    }

    /// A token for the pending exception, if there is one.
    #[inline]
    pub fn pending(&self) -> Option<Throw> {
        self.pending.load().map(|_| Throw(()))
    }

    /// Takes the pending exception.
    pub fn catch(&mut self, _: Throw) -> Handle {
        let exception = self.pending.load().expect("a `Throw` stands for a pending exception");
        self.pending.store(None);
        self.handle(exception)
    }

    /// Forgets the pending exception.
    pub fn discard(&mut self, _: Throw) {
        self.pending.store(None);
    }

    /// Takes the pending exception if it is of this `kind`, and otherwise leaves it pending.
    pub fn catch_only(&mut self, throw: Throw, kind: Exception) -> Java<Handle> {
        let exception = self.catch(throw);
        match self.class_of(exception).extends_boot_class(kind.class().name()) {
            true => Ok(exception),
            false => Err(self.throw_object(exception)),
        }
    }

    /// The message that `exception` was made with.
    pub fn exception_message(&self, exception: Handle) -> Option<String> {
        self.get(exception, &MESSAGE).map(|message| self.string_text(message))
    }

    /// The class of `exception` and any message, as `Throwable.toString` has them. No Java code runs.
    pub fn exception_text(&self, exception: Handle) -> String {
        let class = self.class_of(exception);
        self.exception_message(exception).map_or_else(|| class.to_string(), |message| format!("{class}: {message}"))
    }

    /// `exception`, and then its first few causes.
    pub fn with_causes(&self, exception: Handle) -> impl Iterator<Item = Handle> {
        static CAUSE: KnownField<Option<Handle>> = KnownField::new("java/lang/Throwable", "cause");
        const MOST: usize = 8;
        // An exception is its own cause until it is given one.
        let cause = |&outer: &Handle| self.get(outer, &CAUSE).filter(|&cause| !self.same(Some(cause), Some(outer)));
        std::iter::successors(Some(exception), cause).take(MOST)
    }
}

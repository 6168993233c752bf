//! Class initialisation (JVMS 5.5).
//!
//! The specification's per-class lock is one lock and one condition for all classes: it is held for a few instructions,
//! and threads seldom wait.

use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::sync::{Condvar, Mutex};
use tenure_classfile::{Constant, Utf8};

use crate::{Class, ClassState, Exception, Handle, Java, KnownClass, KnownField, KnownMethod, Thread, Value, vm};

/// An `ExceptionInInitializerError` that tells how the class's initialisation failed.
static ERROR: KnownField<Option<Handle>> = KnownField::new("java/lang/Class", "initializationError");

/// Guards each change of a class into or out of [`ClassState::Initializing`].
#[derive(Default)]
pub(crate) struct InitializationLock {
    lock: Mutex<()>,
    finished: Condvar,
}

impl InitializationLock {
    /// Claims `class` for `thread` if nobody has begun it. Otherwise gives its state.
    fn claim(&self, class: &Class, thread: usize) -> Result<(), ClassState> {
        let _guard = self.lock.lock();
        match class.state() {
            ClassState::Linked => {
                // Relaxed: a thread only ever compares it with its own number.
                class.initializer.store(thread, Relaxed);
                class.advance(ClassState::Initializing);
                Ok(())
            }
            state => Err(state),
        }
    }

    fn wait(&self, class: &Class) {
        let mut guard = self.lock.lock();
        while class.state() == ClassState::Initializing {
            self.finished.wait(&mut guard);
        }
    }

    fn finish(&self, class: &Class, state: ClassState) {
        let _guard = self.lock.lock();
        class.advance(state);
        self.finished.notify_all();
    }
}

impl Thread {
    /// Links and initialises `class`, unless that is done or this thread is doing it.
    #[inline]
    pub fn initialize(&mut self, class: &'static Class) -> Java<()> {
        match class.state() {
            ClassState::Initialized => Ok(()),
            ClassState::Initializing if class.initializer.load(Relaxed) == self.number() => Ok(()),
            _ => self.scope(|thread| thread.initialize_slowly(class)),
        }
    }

    #[cold]
    fn initialize_slowly(&mut self, class: &'static Class) -> Java<()> {
        self.link(class)?;
        let lock = &vm().initialization;
        while let Err(state) = lock.claim(class, self.number()) {
            match state {
                ClassState::Initializing => self.await_initializer(class, || lock.wait(class)),
                ClassState::Erroneous => return Err(self.throw_erroneous(class)),
                _ => return Ok(()),
            }
        }
        let outcome = self.run_initializers(class).map_err(|throw| {
            let exception = self.catch(throw);
            self.remember_failure(class, exception);
            self.wrap_unless_error(exception)
        });
        lock.finish(class, if outcome.is_ok() { ClassState::Initialized } else { ClassState::Erroneous });
        outcome
    }

    fn run_initializers(&mut self, class: &'static Class) -> Java<()> {
        for field in class.fields.iter().filter(|field| field.is_static()) {
            let constant = field.attributes().constant_value(class.constants());
            let value = match constant.and_then(|index| class.constants().get(index)) {
                Some(Constant::Integer(value)) => Value::Int(value),
                Some(Constant::Long(value)) => Value::Long(value),
                Some(Constant::Float(value)) => Value::Float(value),
                Some(Constant::Double(value)) => Value::Double(value),
                Some(Constant::String(text)) => self.intern_utf8(text)?.into(),
                _ => continue,
            };
            self.set_field(None, field, value);
        }
        if !class.is_interface() {
            class.superclass().map_or(Ok(()), |superclass| self.initialize(superclass))?;
            self.initialize_interfaces_with_defaults(class)?;
        }
        match class.declared_method(Utf8::new(b"<clinit>"), Utf8::new(b"()V")).filter(|method| method.is_static()) {
            Some(initializer) => self.call(initializer, &[]).map(drop),
            None => Ok(()),
        }
    }

    fn initialize_interfaces_with_defaults(&mut self, class: &'static Class) -> Java<()> {
        self.check_native_stack()?;
        for &interface in class.interfaces {
            self.initialize_interfaces_with_defaults(interface)?;
            if interface.state() != ClassState::Initialized
                && interface.methods.iter().any(|method| !method.is_abstract() && !method.is_static())
            {
                self.initialize(interface)?;
            }
        }
        Ok(())
    }

    fn wrap_unless_error(&mut self, exception: Handle) -> crate::Throw {
        static JAVA_ERROR: KnownClass = KnownClass::new("java/lang/Error");
        static WRAP: KnownMethod =
            KnownMethod::new("java/lang/ExceptionInInitializerError", "<init>", "(Ljava/lang/Throwable;)V");
        let wrapped = JAVA_ERROR.get(self).and_then(|error| match self.class_of(exception).is_subclass_of(error) {
            true => Ok(exception),
            false => self.construct(&WRAP, &[exception.into()]),
        });
        wrapped.map_or_else(|throw| throw, |exception| self.throw_object(exception))
    }

    /// Keeps the class name, message and stack trace of `exception`, but not the objects that it refers to.
    fn remember_failure(&mut self, class: &'static Class, exception: Handle) {
        static GET_TRACE: KnownMethod =
            KnownMethod::new("java/lang/Throwable", "getOurStackTrace", "()[Ljava/lang/StackTraceElement;");
        static TRACE: KnownField<Option<Handle>> = KnownField::new("java/lang/Throwable", "stackTrace");
        let message = self.exception_message(exception).map(|message| format!(": {message}")).unwrap_or_default();
        let text = format!("Exception {}{message} [in thread \"{}\"]", self.class_of(exception), self.name());
        let record = self.new_exception(Exception::ExceptionInInitializer, Some(&text)).and_then(|error| {
            let trace = self.invoke(&GET_TRACE, &[exception.into()])?.object();
            self.set(error, &TRACE, trace);
            let mirror = self.mirror(class);
            self.set(mirror, &ERROR, Some(error));
            Ok(())
        });
        // With no stack or heap left, later errors go without this cause.
        if let Err(throw) = record {
            self.catch(throw);
        }
    }

    fn throw_erroneous(&mut self, class: &'static Class) -> crate::Throw {
        let (message, mirror) = (format!("Could not initialize class {class}"), self.mirror(class));
        match self.get(mirror, &ERROR) {
            Some(cause) => self.throw_caused(Exception::NoClassDefFound, message, cause),
            None => self.throw(Exception::NoClassDefFound, message),
        }
    }
}

//! Class initialisation (JVMS 5.5).

use tenure_classfile::{Constant, Utf8};
use tenure_threads::publish::Stage;

use crate::schedule::scheduler;
use crate::{Class, ClassState, Exception, Handle, Java, KnownClass, KnownField, KnownMethod, Thread, Value, vm};

/// An `ExceptionInInitializerError` that tells how the class's initialisation failed.
static ERROR: KnownField<Option<Handle>> = KnownField::new("java/lang/Class", "initializationError");

/// Whether `interface` has still to be initialised along with a class that implements it.
fn awaits_implementor(interface: &Class) -> bool {
    interface.state() != ClassState::Initialized
        && interface.methods.iter().any(|method| !method.is_abstract() && !method.is_static())
}

impl Thread {
    /// Links and initialises `class`, unless that is done or this thread is doing it.
    #[inline]
    pub fn initialize(&mut self, class: &'static Class) -> Java<()> {
        if class.setup.is_usable_by(|| self.number()) {
            return Ok(());
        }
        self.scope(|thread| thread.initialize_slowly(class))
    }

    #[cold]
    fn initialize_slowly(&mut self, class: &'static Class) -> Java<()> {
        // An overflow from here on would leave the class erroneous for ever, so it is better had now.
        self.check_native_stack()?;
        self.link(class)?;
        self.initialize_linked(class)
    }

    fn initialize_linked(&mut self, class: &'static Class) -> Java<()> {
        if class.setup.is_usable_by(|| self.number()) {
            return Ok(());
        }
        let lock = &vm().initialization;
        while let Err(stage) = lock.claim(&class.setup, self.number()) {
            match stage {
                Stage::Running => self.await_initializer(class, || lock.wait(&class.setup)),
                Stage::Failed => return Err(self.throw_erroneous(class)),
                _ => return Ok(()),
            }
        }
        let is_watched = scheduler().filter(|_| class.is_of_program()).inspect(|it| it.enters_program(self)).is_some();
        let outcome = self.with_quiet(!is_watched, |thread| thread.run_initializers(class)).map_err(|throw| {
            let exception = self.catch(throw);
            self.remember_failure(class, exception);
            self.wrap_unless_error(exception)
        });
        lock.finish(&class.setup, outcome.is_ok());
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
            self.check_native_reserve()?;
            class.superclass().map_or(Ok(()), |superclass| self.initialize_linked(superclass))?;
            self.initialize_interfaces_with_defaults(class)?;
        }
        match class.declared_method(Utf8::new(b"<clinit>"), Utf8::new(b"()V")).filter(|method| method.is_static()) {
            Some(initializer) => self.call(initializer, &[]).map(drop),
            None => Ok(()),
        }
    }

    fn initialize_interfaces_with_defaults(&mut self, class: &'static Class) -> Java<()> {
        self.check_native_reserve()?;
        for &interface in class.interfaces {
            // Without this test, a lattice of interfaces would be walked once for each path through it.
            if interface.all_interfaces.iter().any(|above| awaits_implementor(above)) {
                self.initialize_interfaces_with_defaults(interface)?;
            }
            if awaits_implementor(interface) {
                self.initialize_linked(interface)?;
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
        let text = format!("Exception {} [in thread \"{}\"]", self.exception_text(exception), self.name());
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

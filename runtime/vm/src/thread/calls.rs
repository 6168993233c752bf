//! Calling Java from Rust.

use crate::{Exception, Handle, Java, KnownMethod, Method, Thread, Value, interpreter};

impl Thread {
    /// Runs exactly `method`, whose class is initialised or being initialised. The receiver is the first argument.
    /// The classes of references are not checked.
    ///
    /// # Panics
    /// If the arguments are not of the kinds that it takes.
    pub fn call(&mut self, method: &'static Method, arguments: &[Value]) -> Java<Value> {
        let kinds = arguments.iter().map(|argument| argument.kind());
        assert!(kinds.eq(method.argument_kinds().map(Some)), "wrong arguments for {method}");
        self.check_native_stack()?;
        interpreter::run(self, method, arguments)
    }

    /// Calls `method` as the invoke instructions do: a static one after initialising its class, and any other as the
    /// receiver's class selects.
    pub fn dispatch(&mut self, method: &'static Method, arguments: &[Value]) -> Java<Value> {
        let target = if method.is_static() {
            self.initialize(method.class()).map(|()| method)?
        } else {
            let receiver = arguments[0].object().ok_or_else(|| self.throw_bare(Exception::NullPointer))?;
            self.select(self.class_of(receiver), method)?
        };
        self.call(target, arguments)
    }

    /// [`dispatch`](Self::dispatch) for a method of the JDK.
    pub fn invoke(&mut self, method: &KnownMethod, arguments: &[Value]) -> Java<Value> {
        let method = method.get(self)?;
        self.with_quiet(true, |thread| thread.dispatch(method, arguments))
    }

    /// Initialises the class of `constructor`, makes an instance and runs the constructor on it.
    pub fn new_instance(&mut self, constructor: &'static Method, arguments: &[Value]) -> Java<Handle> {
        self.initialize(constructor.class())?;
        let object = self.allocate(constructor.class())?;
        self.call(constructor, &[&[object.into()], arguments].concat()).map(|_| object)
    }

    /// [`new_instance`](Self::new_instance) for a constructor of the JDK.
    pub fn construct(&mut self, constructor: &KnownMethod, arguments: &[Value]) -> Java<Handle> {
        let constructor = constructor.get(self)?;
        self.new_instance(constructor, arguments)
    }
}

//! Classes, fields and methods of the JDK that Rust code names. Each is declared as a `static` where it is used, and is
//! looked up in the boot loader once.

use std::marker::PhantomData;

use tenure_classfile::Utf8;

use crate::method_area::OnceRef;
use crate::{Class, Exception, Field, Java, Method, Thread, vm};

/// A class of the boot loader.
pub struct KnownClass {
    name: &'static str,
    class: OnceRef<Class>,
}

impl KnownClass {
    /// The class of this internal name, which may be that of an array class.
    pub const fn new(name: &'static str) -> Self {
        Self { name, class: OnceRef::new() }
    }

    /// Its internal name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Loads it, but does not initialise it.
    #[inline]
    pub fn get(&self, thread: &mut Thread) -> Java<&'static Class> {
        match self.class.get() {
            Some(class) => Ok(class),
            None => Ok(self.class.publish(thread.load_class(vm().boot_loader(), Utf8::new(self.name.as_bytes()))?)),
        }
    }

    /// The class, if [`get`](Self::get) has succeeded.
    #[inline(always)]
    pub fn peek(&self) -> Option<&'static Class> {
        self.class.get()
    }
}

/// `java.lang.Object`.
pub static OBJECT: KnownClass = KnownClass::new("java/lang/Object");
/// `java.lang.Class`.
pub static CLASS: KnownClass = KnownClass::new("java/lang/Class");
/// `java.lang.String`.
pub static STRING: KnownClass = KnownClass::new("java/lang/String");
/// `java.lang.Cloneable`.
pub static CLONEABLE: KnownClass = KnownClass::new("java/lang/Cloneable");
/// `java.lang.Throwable`.
pub static THROWABLE: KnownClass = KnownClass::new("java/lang/Throwable");

/// A field of a class of the boot loader, which Rust sees as a `T`. See [`Thread::get`] and [`Thread::set`].
pub struct KnownField<T> {
    class: &'static str,
    name: &'static str,
    field: OnceRef<Field>,
    value: PhantomData<fn() -> T>,
}

impl<T> KnownField<T> {
    /// The field that `class` declares under `name`, or that the VM injects there.
    pub const fn new(class: &'static str, name: &'static str) -> Self {
        Self { class, name, field: OnceRef::new(), value: PhantomData }
    }

    /// The field.
    ///
    /// # Panics
    /// If its class is not loaded, or has no such field.
    #[inline(always)]
    pub fn field(&self) -> &'static Field {
        self.field.get().unwrap_or_else(|| look_up(self.class, self.name, &self.field))
    }
}

#[cold]
#[inline(never)]
fn look_up(class: &str, name: &str, cache: &OnceRef<Field>) -> &'static Field {
    let holder = vm().boot_loader().find(Utf8::new(class.as_bytes()));
    let field = holder.and_then(|holder| holder.fields().iter().find(|field| field.name() == name));
    cache.publish(field.unwrap_or_else(|| panic!("{class}.{name} is not a field of a loaded class")))
}

/// A method of a class of the boot loader. See [`Thread::invoke`] and [`Thread::construct`].
pub struct KnownMethod {
    class: KnownClass,
    name: &'static str,
    descriptor: &'static str,
    method: OnceRef<Method>,
}

impl KnownMethod {
    /// The method that `class` declares.
    pub const fn new(class: &'static str, name: &'static str, descriptor: &'static str) -> Self {
        Self { class: KnownClass::new(class), name, descriptor, method: OnceRef::new() }
    }

    /// Loads its class and finds it.
    pub fn get(&self, thread: &mut Thread) -> Java<&'static Method> {
        if let Some(method) = self.method.get() {
            return Ok(method);
        }
        let class = self.class.get(thread)?;
        match class.declared_method(Utf8::new(self.name.as_bytes()), Utf8::new(self.descriptor.as_bytes())) {
            Some(method) => Ok(self.method.publish(method)),
            None => {
                Err(thread.throw(Exception::NoSuchMethod, format_args!("{class}.{}{}", self.name, self.descriptor)))
            }
        }
    }
}

//! Finding a class by name, in the boot loader's image or by asking a Java loader (JVMS 5.3.1, 5.3.2).

use tenure_classfile::{FieldType, Utf8, is_class_name};

use super::Definition;
use super::boot_path::LARGEST_CLASS;
use crate::{Class, Exception, Handle, Java, KnownField, KnownMethod, Loader, Primitive, Thread, vm};

impl Thread {
    /// Loads the class that `loader` has under `name`, which may be that of an array class.
    ///
    /// # Errors
    /// `NoClassDefFoundError` if there is none, or what loading threw.
    pub fn load_class(&mut self, loader: &'static Loader, name: &Utf8) -> Java<&'static Class> {
        self.scope(|thread| match thread.find_class(loader, name) {
            Ok(Some(class)) => Ok(class),
            Ok(None) => Err(thread.throw(Exception::NoClassDefFound, name)),
            Err(throw) => {
                let cause = thread.catch_only(throw, Exception::ClassNotFound)?;
                Err(thread.throw_caused(Exception::NoClassDefFound, name, cause))
            }
        })
    }

    /// Like [`load_class`](Self::load_class), but a Java loader's `ClassNotFoundException` comes through as it is, and
    /// the result is `None` if the name is malformed or the loader has no such class and threw nothing.
    pub fn find_class(&mut self, loader: &'static Loader, name: &Utf8) -> Java<Option<&'static Class>> {
        if let Some(class) = loader.find(name) {
            return Ok(Some(class));
        }
        if name.starts_with("[") {
            let Some(component) = FieldType::parse(name).and_then(FieldType::component) else { return Ok(None) };
            let component = match component {
                FieldType::Reference(name) => self.find_class(loader, name)?,
                primitive => Primitive::of(primitive).map(|primitive| vm().primitive(primitive)),
            };
            return component.map(|component| self.array_class(component)).transpose();
        }
        if !is_class_name(name) {
            return Ok(None);
        }
        if self.defining.iter().any(|(other, pending)| *other == loader && **pending == *name) {
            return Err(self.throw(Exception::ClassCircularity, name));
        }
        self.scope(|thread| match loader.object(thread) {
            None => thread.find_boot_class(name),
            Some(object) => thread.ask_loader(loader, object, name),
        })
    }

    /// Loads the class of a field, parameter or result. `None` stands for `void`.
    pub fn load_type(&mut self, loader: &'static Loader, field_type: Option<FieldType<'_>>) -> Java<&'static Class> {
        match field_type {
            Some(FieldType::Reference(name)) => self.load_class(loader, name),
            other => Ok(vm().primitive(other.and_then(Primitive::of).unwrap_or(Primitive::Void))),
        }
    }

    fn find_boot_class(&mut self, name: &Utf8) -> Java<Option<&'static Class>> {
        let (loader, path) = (vm().boot_loader(), &vm().boot_class_path);
        // The image also holds the modules of other loaders, and those that are not in the boot layer.
        let declared = loader.package(name.package().as_bytes()).and_then(|package| package.module().name());
        let module = declared.unwrap_or("java.base");
        let mut file = path.find_patched(module, name);
        if file.is_some() {
            loader.package_or_insert(name.package().as_bytes(), loader.module(module).expect("it is defined"));
        } else {
            let found = path.image.find_class(name).map_err(|error| self.throw(Exception::Internal, error))?;
            if let Some((_, bytes)) = found.filter(|(holder, _)| *holder == module) {
                let source = format!("jrt:/{module}");
                return self.define(&Definition::new(loader, Some(name), bytes, &source), Some(bytes)).map(Some);
            }
            file = declared.is_none().then(|| path.find_appended(name)).flatten();
        }
        let Some((root, bytes)) = file else { return Ok(None) };
        if bytes.len() > LARGEST_CLASS {
            let message = format!("{name} in {} is larger than {} MiB", root.display(), LARGEST_CLASS >> 20);
            return Err(self.throw(Exception::ClassFormat, message));
        }
        self.define_class(&Definition::new(loader, Some(name), &bytes, &root.to_string_lossy())).map(Some)
    }

    fn ask_loader(&mut self, loader: &'static Loader, object: Handle, name: &Utf8) -> Java<Option<&'static Class>> {
        const CLASS_LOADER: &str = "java/lang/ClassLoader";
        static LOCK_MAP: KnownField<Option<Handle>> = KnownField::new(CLASS_LOADER, "parallelLockMap");
        static LOAD_CLASS: KnownMethod =
            KnownMethod::new(CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");

        let dot = |unit| if unit == u16::from(b'/') { u16::from(b'.') } else { unit };
        let java_name = self.new_string_utf16(name.to_utf16().map(dot))?;
        let load = |thread: &mut Thread| {
            if let Some(class) = loader.find(name) {
                return Ok(Some(class));
            }
            let mirror = thread.invoke(&LOAD_CLASS, &[object.into(), java_name.into()])?.object();
            match mirror.map(|mirror| thread.class_behind(mirror)).filter(|class| class.name() == name) {
                Some(class) => thread.record_initiating_loader(loader, class).map(Some),
                None => Ok(None),
            }
        };
        // A loader that has not registered as parallel capable counts on being locked.
        if self.get(object, &LOCK_MAP).is_some() { load(self) } else { self.synchronized(object, load) }
    }

    /// Makes `loader` an initiating loader of `class`, and returns the class that it then has under that name.
    pub(super) fn record_initiating_loader(
        &mut self,
        loader: &'static Loader,
        class: &'static Class,
    ) -> Java<&'static Class> {
        if class.loader() != loader && !class.group().is_permanent() {
            let mirror = self.mirror(class);
            self.retain_with_loader(loader, mirror)?;
        }
        vm().constraints.record(loader, class).map_err(|other| self.throw_disagreement(loader, other))
    }
}

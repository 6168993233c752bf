//! The VM's side of a class loader: its name space, packages and modules.

use std::ptr;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use tenure_classfile::Utf8;

use super::{Class, ClassGroup, Module, OnceRef, Package};
use crate::{Handle, KnownField, Thread, vm};

const CLASS_LOADER: &str = "java/lang/ClassLoader";
/// The loader behind a `java.lang.ClassLoader`.
static VM_LOADER: KnownField<i64> = KnownField::new(CLASS_LOADER, "vmLoader");

/// A class loader. Its [`ClassGroup`] owns it. Two loaders are equal when they are the same loader.
pub struct Loader {
    pub(super) group: OnceRef<ClassGroup>,
    boot: bool,
    /// Every class of which this is an initiating loader.
    classes: RwLock<HashMap<&'static Utf8, &'static Class>>,
    packages: RwLock<HashMap<Box<[u8]>, Box<Package>>>,
    unnamed_module: Arc<Module>,
    named_modules: Mutex<Vec<Arc<Module>>>,
}

impl Loader {
    pub(super) fn new(boot: bool) -> Self {
        Self {
            group: OnceRef::new(),
            boot,
            classes: RwLock::default(),
            packages: RwLock::default(),
            unnamed_module: Module::new(None),
            named_modules: Mutex::default(),
        }
    }

    /// The loader behind a `java.lang.ClassLoader`, where null is the boot loader.
    pub fn of(thread: &mut Thread, object: Option<Handle>) -> &'static Loader {
        static UNNAMED_MODULE: KnownField<Option<Handle>> = KnownField::new(CLASS_LOADER, "unnamedModule");
        let Some(object) = object else { return vm().boot_loader() };
        // SAFETY: the field is zero or was set below, to a loader that lives as long as `object`.
        let existing = |thread: &mut Thread| unsafe { (thread.get(object, &VM_LOADER) as *const Loader).as_ref() };
        if let Some(loader) = existing(thread) {
            return loader;
        }
        let _guard = vm().metaspace.loader_creation.lock();
        existing(thread).unwrap_or_else(|| {
            let permanent = thread.class_of(object).extends_boot_class("jdk/internal/loader/BuiltinClassLoader");
            let loader = ClassGroup::for_loader(thread, object, permanent);
            if let Some(module) = thread.get(object, &UNNAMED_MODULE) {
                loader.unnamed_module().attach(thread, module, true, None);
            }
            thread.set(object, &VM_LOADER, ptr::from_ref(loader) as i64);
            loader
        })
    }

    /// Whether this is the boot loader.
    pub fn is_boot(&self) -> bool {
        self.boot
    }

    /// Its `java.lang.ClassLoader`, which the boot loader lacks.
    pub fn object(&self, thread: &Thread) -> Option<Handle> {
        self.group().anchor(thread)
    }

    /// The classes that it has defined, other than hidden ones that unload alone, and their arena.
    pub fn group(&self) -> &'static ClassGroup {
        self.group.get().expect("a loader is reachable only through its group")
    }

    /// The class or interface of this name of which it is an initiating loader.
    pub fn find(&self, name: &Utf8) -> Option<&'static Class> {
        self.classes.read().get(name).copied()
    }

    /// Makes it an initiating loader of `class`, unless it has a class of that name. Returns the one that holds.
    pub(crate) fn record(&self, class: &'static Class) -> &'static Class {
        self.classes.write().entry(class.name).or_insert(class)
    }

    /// Its unnamed module.
    pub fn unnamed_module(&'static self) -> &'static Module {
        self.unnamed_module.loader.publish(self);
        &self.unnamed_module
    }

    /// Its module of this name.
    pub fn module(&'static self, name: &str) -> Option<&'static Module> {
        self.named_modules.lock().iter().find(|module| module.name() == Some(name)).map(|module| self.owned(&**module))
    }

    /// Adds a module with these packages, whose names have slashes. The boot loader's `java.base` exists from the start
    /// and only gains packages.
    ///
    /// # Errors
    /// A package of the loader that is in another module already. Then nothing has changed.
    pub fn define_module(&'static self, name: &str, packages: &[Vec<u8>]) -> Result<&'static Module, &'static Package> {
        let existing = self.module(name);
        let mut table = self.packages.write();
        let mut taken = packages.iter().filter_map(|package| table.get(package.as_slice()));
        if let Some(package) = taken.find(|package| Some(package.module()) != existing) {
            return Err(self.owned(&**package));
        }
        let module = existing.unwrap_or_else(|| {
            let module = Module::new(Some(name.to_owned()));
            module.loader.publish(self);
            self.named_modules.lock().push(module.clone());
            self.owned(&*module)
        });
        for name in packages {
            table.entry(name.as_slice().into()).or_insert_with(|| Box::new(Package::new(name, module)));
        }
        Ok(module)
    }

    /// Its package of this name, with slashes, if a module or a class has brought it about.
    pub fn package(&'static self, name: &[u8]) -> Option<&'static Package> {
        self.packages.read().get(name).map(|package| self.owned(&**package))
    }

    /// Its package of this name, which is put in `module` if it is new.
    pub(crate) fn package_or_insert(&'static self, name: &[u8], module: &'static Module) -> &'static Package {
        self.package(name).unwrap_or_else(|| {
            let mut table = self.packages.write();
            self.owned(&**table.entry(name.into()).or_insert_with(|| Box::new(Package::new(name, module))))
        })
    }

    /// Extends a borrow of a module or package in the loader's tables to the loader's life.
    fn owned<T>(&'static self, part: &T) -> &'static T {
        // SAFETY: each is in an allocation of its own, and the tables never drop an entry.
        unsafe { &*ptr::from_ref(part) }
    }

    /// The name that messages give it, such as `'app'` or `com.example.Loader @1b6d3586`.
    pub fn describe(&self, thread: &Thread) -> String {
        static NAME_AND_ID: KnownField<Option<Handle>> = KnownField::new(CLASS_LOADER, "nameAndId");
        let Some(object) = self.object(thread) else { return "'bootstrap'".to_owned() };
        match thread.get(object, &NAME_AND_ID) {
            Some(name) => thread.string_text(name),
            None => thread.class_of(object).to_string(),
        }
    }
}

impl PartialEq for Loader {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

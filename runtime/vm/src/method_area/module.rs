//! Run-time modules and packages, as far as access checks need them.

use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};

use foldhash::HashSet;
use parking_lot::RwLock;
use tenure_gc::{Global, Strength};

use super::{Loader, OnceRef};
use crate::{Handle, KnownField, Thread};

/// The module behind a `java.lang.Module`.
static VM_MODULE: KnownField<i64> = KnownField::new("java/lang/Module", "vmModule");

/// Whom a module reads, or exports a package to.
#[derive(Clone, Copy)]
pub enum Audience {
    /// Every module.
    Everyone,
    /// Every unnamed module.
    AllUnnamed,
    /// One module.
    Module(&'static Module),
}

#[derive(Default)]
struct AudienceSet {
    everyone: AtomicBool,
    all_unnamed: AtomicBool,
    members: RwLock<Members>,
}

/// Modules by address. A weak link keeps the address of an unloaded module from being reused while it is in the set.
#[derive(Default)]
struct Members {
    addresses: HashSet<usize>,
    links: Vec<Weak<Module>>,
}

impl AudienceSet {
    // Relaxed: the flags publish nothing, and Java code orders a grant before the access that needs it.
    fn add(&self, audience: Audience) {
        match audience {
            Audience::Everyone => self.everyone.store(true, Relaxed),
            Audience::AllUnnamed => self.all_unnamed.store(true, Relaxed),
            Audience::Module(module) => {
                let Members { addresses, links } = &mut *self.members.write();
                if links.len() == links.capacity() {
                    links.retain(|link| link.strong_count() > 0 || !addresses.remove(&(link.as_ptr() as usize)));
                    links.reserve(links.len());
                }
                if addresses.insert(ptr::from_ref(module) as usize) {
                    links.push(module.this.clone());
                }
            }
        }
    }

    fn contains(&self, module: &Module) -> bool {
        self.everyone.load(Relaxed)
            || module.name.is_none() && self.all_unnamed.load(Relaxed)
            || self.members.read().addresses.contains(&(ptr::from_ref(module) as usize))
    }
}

/// A named module, or a loader's unnamed one. It lives as long as its loader.
pub struct Module {
    this: Weak<Module>,
    name: Option<String>,
    pub(super) loader: OnceRef<Loader>,
    open: AtomicBool,
    version: OnceLock<Option<String>>,
    location: OnceLock<String>,
    object: OnceLock<Global>,
    reads: AudienceSet,
}

impl Module {
    pub(super) fn new(name: Option<String>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            open: AtomicBool::new(name.is_none()),
            name,
            loader: OnceRef::new(),
            version: OnceLock::new(),
            location: OnceLock::new(),
            object: OnceLock::new(),
            reads: AudienceSet::default(),
        })
    }

    /// The module behind a `java.lang.Module`, unless that is named and has not been defined to the VM.
    pub fn of(thread: &mut Thread, object: Handle) -> crate::Java<Option<&'static Module>> {
        static NAME: KnownField<Option<Handle>> = KnownField::new("java/lang/Module", "name");
        static LOADER: KnownField<Option<Handle>> = KnownField::new("java/lang/Module", "loader");
        if thread.get(object, &NAME).is_none() {
            let loader = thread.get(object, &LOADER);
            return Ok(Some(Loader::of(thread, loader).unnamed_module()));
        }
        // SAFETY: `attach` stored the address of a module that lives as long as its loader, which `object` refers to.
        Ok(unsafe { (thread.get(object, &VM_MODULE) as *const Module).as_ref() })
    }

    /// Ties the module to its `java.lang.Module`, and gives that to the mirrors of its classes that exist already.
    pub fn attach(&'static self, thread: &mut Thread, object: Handle, open: bool, version: Option<String>) {
        self.open.store(open || self.name.is_none(), Relaxed);
        self.version.get_or_init(|| version);
        let strength = if self.loader().group().is_permanent() { Strength::Strong } else { Strength::WeakInFull };
        self.object.get_or_init(|| thread.new_global(object, strength));
        thread.set(object, &VM_MODULE, ptr::from_ref(self) as i64);
        if self.loader().is_boot() {
            thread.give_module_to_mirrors(self, object);
        }
    }

    /// Its name, unless it is unnamed.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its version, if its descriptor has one.
    pub fn version(&self) -> Option<&str> {
        self.version.get()?.as_deref()
    }

    /// The URI of its content. A module that was made at run time, such as that of a proxy, has none.
    pub fn location(&self) -> Option<&str> {
        self.location.get().map(String::as_str)
    }

    /// Gives it its [`location`](Self::location).
    pub fn set_location(&self, location: String) {
        self.location.get_or_init(|| location);
    }

    /// The loader that it is defined to.
    pub fn loader(&self) -> &'static Loader {
        self.loader.get().expect("a module is reachable only through its loader")
    }

    /// Its `java.lang.Module`, which the boot loader's modules lack until the module system starts.
    pub fn object(&self, thread: &Thread) -> Option<Handle> {
        thread.upgrade(self.object.get()?)
    }

    /// Lets it read `audience`.
    pub fn add_reads(&self, audience: Audience) {
        self.reads.add(audience);
    }

    /// Whether it reads `other`.
    pub fn reads(&self, other: &Module) -> bool {
        self == other || self.name.is_none() || other.name() == Some("java.base") || self.reads.contains(other)
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

/// A run-time package: a name in a loader. Two packages are equal when they are the same package.
pub struct Package {
    name: Box<[u8]>,
    module: &'static Module,
    exports: AudienceSet,
}

impl Package {
    pub(super) fn new(name: &[u8], module: &'static Module) -> Self {
        Self { name: name.into(), module, exports: AudienceSet::default() }
    }

    /// Its name, with slashes, in modified UTF-8.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// The module that it is in.
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// Exports it to `audience`.
    pub fn export(&self, audience: Audience) {
        self.exports.add(audience);
    }

    /// Whether code in `module` may use its public classes.
    pub fn is_exported_to(&self, module: &Module) -> bool {
        self.module == module || self.module.open.load(Relaxed) || self.exports.contains(module)
    }
}

impl PartialEq for Package {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

//! Deriving a class from the bytes of a class file (JVMS 5.3.5).
//!
//! Everything that can be wrong with the bytes or the supertypes is found before the arena is touched, so that a
//! definition that fails again and again costs no Metaspace.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tenure_classfile::{Access, Checks, ClassFile, ConstantPool, FormatErrorKind, Utf8};

use super::layout::{self, HEADER_SIZE};
use super::vtable::{self, Slot};
use crate::known::{CLASS, OBJECT};
use crate::method_area::{OnceRef, Resolution, RuntimePool};
use crate::{Class, ClassGroup, ClassKind, Exception, Handle, Java, Loader, Method, Package, Thread, Verification, vm};

/// A request to define a class.
pub struct Definition<'a> {
    /// The defining loader.
    pub loader: &'static Loader,
    /// The name that the class must have, if the caller knows it. A hidden class is given this name.
    pub name: Option<&'a Utf8>,
    /// The class file.
    pub bytes: &'a [u8],
    /// Where it came from, for the log.
    pub source: &'a str,
    /// Its `java.security.ProtectionDomain`.
    pub protection_domain: Option<Handle>,
    /// Set for a hidden class.
    pub hidden: Option<HiddenOptions>,
}

/// How a hidden class is defined.
#[derive(Clone, Copy)]
pub struct HiddenOptions {
    /// The host of the nest that it joins.
    pub nest_host: Option<&'static Class>,
    /// Whether it stays until its loader goes.
    pub strong: bool,
    /// Whether the JDK's private annotations count on it.
    pub privileged: bool,
    /// What `MethodHandles.classData` gives.
    pub class_data: Option<Handle>,
}

impl<'a> Definition<'a> {
    /// An ordinary class with no protection domain.
    pub fn new(loader: &'static Loader, name: Option<&'a Utf8>, bytes: &'a [u8], source: &'a str) -> Self {
        Self { loader, name, bytes, source, protection_domain: None, hidden: None }
    }
}

/// What a class file's names of supertypes have resolved to.
pub(super) struct Supertypes {
    pub superclass: Option<&'static Class>,
    pub interfaces: Vec<&'static Class>,
    pub package: &'static Package,
    pub magic_accessor: bool,
}

impl Thread {
    /// Defines a class. A handle to its mirror is left in the current scope, which keeps a hidden class loaded.
    ///
    /// # Errors
    /// The `LinkageError` that the specification names, or `OutOfMemoryError`.
    pub fn define_class(&mut self, definition: &Definition<'_>) -> Java<&'static Class> {
        // The JDK's other loaders hand over copies of classes in the image, which need no checks and no memory.
        if let Some(name) = definition.name.filter(|_| definition.loader.group().is_permanent())
            && let Ok(Some((_, original))) = vm().boot_class_path.image.find_class(name)
            && original == definition.bytes
        {
            return self.define(definition, Some(original));
        }
        self.define(definition, None)
    }

    pub(super) fn define(
        &mut self,
        definition: &Definition<'_>,
        in_image: Option<&'static [u8]>,
    ) -> Java<&'static Class> {
        self.check_native_stack()?;
        let loader = definition.loader;
        let trusted = in_image.is_some() || loader.is_boot() && definition.hidden.is_some();
        let checks = match trusted {
            true => Checks::Trusted,
            false => Checks::Full {
                max_major: crate::conventions::conventions().class_version,
                preview: vm().options.enable_preview,
            },
        };
        let lasting = in_image.map(|bytes| self.parse(definition, bytes, checks)).transpose()?;
        let passing;
        let file = match &lasting {
            Some(file) => file,
            None => {
                passing = self.parse(definition, definition.bytes, checks)?;
                &passing
            }
        };
        if definition.hidden.is_none() {
            self.check_name(definition, file.name)?;
            if let Some(existing) = loader.find(file.name) {
                return self.duplicate(definition, existing);
            }
            if let Some(other) = vm().constraints.agreed_class(loader, file.name) {
                return match loader.find(file.name) {
                    Some(existing) => self.duplicate(definition, existing),
                    None => Err(self.throw_disagreement(loader, other)),
                };
            }
        }
        let supertypes = self.resolve_supertypes(definition, file, in_image.is_some())?;
        self.check_metaspace_threshold();

        let (group, anchor) = match definition.hidden {
            Some(HiddenOptions { strong: false, .. }) => {
                let object = OBJECT.get(self)?;
                let anchor = self.allocate(object)?;
                (ClassGroup::for_hidden_class(self, anchor), Some(anchor))
            }
            _ => (loader.group(), None),
        };
        let file = match lasting {
            Some(file) => file,
            None => {
                let bytes = self.store_slice(group, definition.bytes.iter().copied())?;
                self.parse(definition, bytes, Checks::Trusted)?
            }
        };
        let class = self.build(definition, group, &file, &supertypes)?;
        class.needs_verification = !supertypes.magic_accessor
            && match vm().options.verification {
                Verification::OutsideImage => !trusted,
                Verification::All => true,
            };
        let class = &*class;
        class.fields.iter().for_each(|field| field.holder.replace(class));
        class.methods.iter().for_each(|method| method.holder.replace(class));
        class.pool.settle(file.this_class, Resolution::Class(class));
        self.publish(definition, class, anchor)
    }

    fn parse<'a>(&mut self, definition: &Definition<'_>, bytes: &'a [u8], checks: Checks) -> Java<ClassFile<'a>> {
        ClassFile::parse(bytes, checks).map_err(|error| {
            let exception = match error.kind() {
                FormatErrorKind::Malformed => Exception::ClassFormat,
                FormatErrorKind::UnsupportedVersion => Exception::UnsupportedClassVersion,
                FormatErrorKind::NotAClass => Exception::NoClassDefFound,
            };
            self.throw(exception, error.message(definition.name.unwrap_or(Utf8::new(b"<Unknown>"))))
        })
    }

    fn check_name(&mut self, definition: &Definition<'_>, name: &Utf8) -> Java<()> {
        if let Some(expected) = definition.name.filter(|&expected| expected != name) {
            return Err(self.throw(Exception::NoClassDefFound, format_args!("{expected} (wrong name: {name})")));
        }
        if name.starts_with("java/") && !self.is_jdk_loader(definition.loader) {
            let message = format!("Prohibited package name: {}", name.package().dotted());
            return Err(self.throw(Exception::Security, message));
        }
        Ok(())
    }

    /// Whether `loader` is the boot or the platform loader.
    fn is_jdk_loader(&mut self, loader: &Loader) -> bool {
        const PLATFORM: &str = "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
        loader.object(self).is_none_or(|object| self.class_of(object).is_boot_class(PLATFORM))
    }

    /// Threads race to load a boot class, and all take the winner's. For a Java loader it is an error.
    fn duplicate(&mut self, definition: &Definition<'_>, existing: &'static Class) -> Java<&'static Class> {
        if definition.loader.is_boot() && definition.protection_domain.is_none() {
            return Ok(existing);
        }
        let sort = if existing.is_interface() { "interface" } else { "class" };
        let (loader, place) = (definition.loader.describe(self), self.describe_place(existing));
        let message = format!("loader {loader} attempted duplicate {sort} definition for {existing}. ({place})");
        Err(self.throw(Exception::Linkage, message))
    }

    /// Lays the class out in the arena of `group`.
    fn build(
        &mut self,
        definition: &Definition<'_>,
        group: &'static ClassGroup,
        file: &ClassFile<'static>,
        supertypes: &Supertypes,
    ) -> Java<&'static mut Class> {
        let (superclass, loader) = (supertypes.superclass, definition.loader);
        let is_interface = file.access.contains(Access::INTERFACE);
        let kind = if is_interface { ClassKind::Interface } else { ClassKind::Instance };
        let mut class = Class::blank(file.name, kind, group, supertypes.package);
        class.access = file.access;
        class.version = file.version;
        class.attributes = file.attributes;
        class.this_index = file.this_class;
        class.magic_accessor = supertypes.magic_accessor;
        class.privileged = self.is_jdk_loader(loader);
        if let Some(options) = definition.hidden {
            static SERIAL: AtomicU64 = AtomicU64::new(0x8_0000_0000);
            // Relaxed: only uniqueness matters.
            let suffix = format!("+{:#018x}", SERIAL.fetch_add(0x400, Relaxed));
            let name = [definition.name.unwrap_or(file.name).as_bytes(), suffix.as_bytes()].concat();
            class.name = Utf8::new(self.store_slice(group, name)?);
            class.hidden = true;
            class.privileged |= options.privileged;
            options.nest_host.inspect(|host| class.nest_host.replace(host));
        }

        let mut methods: Vec<_> = file.methods.iter().copied().map(Method::new).collect();
        let mut index: Vec<_> = methods.iter().zip(0..=u16::MAX).map(|(method, at)| (method.hash, at)).collect();
        index.sort_unstable();
        let slots = match is_interface {
            true => Vec::new(),
            false => vtable::build(superclass, supertypes.package, &mut methods, &index),
        };
        let methods = &*self.store_slice(group, methods)?;
        class.methods = methods;
        class.method_index = self.store_slice(group, index)?;
        let occupant = |slot| match slot {
            Slot::Inherited(method) => method,
            Slot::Own(own) => &methods[own],
        };
        class.vtable = self.store_slice(group, slots.into_iter().map(occupant))?;

        let offsets = self.store_slice(group, file.pool_offsets.iter().copied())?;
        let symbols = ConstantPool::new(file.bytes, offsets);
        class.pool = RuntimePool::new(symbols, self.store_slice(group, (0..symbols.len()).map(|_| OnceRef::new()))?);

        // An empty `finalize` needs no call.
        class.finalizable = match class.declared_method(Utf8::new(b"finalize"), Utf8::new(b"()V")) {
            _ if !vm().options.finalization => false,
            Some(method) if !method.is_static() && !method.is_private() => {
                method.member.code(symbols).is_none_or(|code| code.bytecode.len() > 1)
            }
            _ => superclass.is_some_and(|superclass| superclass.finalizable),
        };

        let mut fields = layout::fields_of(&file.fields, file.name, loader.is_boot());
        let inherited_end = superclass.map_or(HEADER_SIZE, |superclass| superclass.fields_end);
        class.fields_end = layout::place(fields.iter_mut().filter(|field| !field.is_static()), inherited_end);
        // Until `java.lang.Class` is loaded, it is itself the only class with statics.
        let mirror_end = CLASS.peek().map_or(class.fields_end, |class| class.fields_end);
        layout::place(fields.iter_mut().filter(|field| field.is_static()), mirror_end);
        class.fields = self.store_slice(group, fields)?;

        self.store_supertypes(&mut class, superclass, &supertypes.interfaces)?;
        if !class.access.intersects(Access::INTERFACE | Access::ABSTRACT) {
            class.shape = Some(self.define_instance_shape(&class)?);
        }
        self.store(group, class)
    }

    /// Gives the class its mirror, and makes it known to its loader.
    fn publish(
        &mut self,
        definition: &Definition<'_>,
        class: &'static Class,
        anchor: Option<Handle>,
    ) -> Java<&'static Class> {
        if CLASS.peek().is_some() {
            let class_data = definition.hidden.and_then(|options| options.class_data);
            let mirror = self.create_mirror(class, definition.protection_domain, class_data)?;
            // The host may be a hidden class that nothing else refers to.
            if let Some(host) = class.nest_host.get().filter(|host| host.is_hidden()) {
                let host = self.mirror(host);
                self.retain_with_class(class, host)?;
            }
            match anchor {
                Some(anchor) => self.retain_with_class(class, anchor)?,
                None if !class.group.is_permanent() => self.retain_with_loader(class.loader, mirror)?,
                None => {}
            }
        }
        self.join_hierarchy(class);
        if !class.hidden {
            let winner = self.record_initiating_loader(class.loader, class)?;
            if winner != class {
                return self.duplicate(definition, winner);
            }
        }
        class.group.lock().classes.push(class);
        vm().metaspace.loaded.fetch_add(1, Relaxed);
        crate::events::class_loaded(class, definition.source);
        Ok(class)
    }
}

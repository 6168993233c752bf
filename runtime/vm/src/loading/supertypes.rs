//! Loading and checking the supertypes of a class that is being defined (JVMS 5.3.5, steps 3 and 4).

use tenure_classfile::{Access, ClassFile, Utf8};

use super::define::Supertypes;
use super::{Definition, vtable};
use crate::linking::class_access;
use crate::{Class, Exception, Java, Thread};

impl Thread {
    pub(super) fn resolve_supertypes(
        &mut self,
        definition: &Definition<'_>,
        file: &ClassFile<'_>,
        in_image: bool,
    ) -> Java<Supertypes> {
        let loader = definition.loader;
        let tracked = definition.hidden.is_none();
        if tracked {
            self.defining.push((loader, file.name.to_owned()));
        }
        let names = file.super_name.iter().chain(&file.interfaces);
        let loaded: Java<Vec<_>> = names.map(|name| self.load_class(loader, name)).collect();
        if tracked {
            self.defining.pop();
        }
        let mut interfaces = loaded?;
        let superclass = file.super_name.map(|_| interfaces.remove(0));

        // The packages of `java.base` are not declared until the module system starts.
        let early_module = loader.module("java.base").filter(|_| in_image && loader.is_boot());
        let name = definition.name.unwrap_or(file.name);
        let package =
            loader.package_or_insert(name.package().as_bytes(), early_module.unwrap_or(loader.unnamed_module()));
        let magic_accessor = match loader.object(self) {
            Some(object) => self.class_of(object).is_boot_class("jdk/internal/reflect/DelegatingClassLoader"),
            None => false,
        } && superclass
            .is_some_and(|class| class.extends_boot_class("jdk/internal/reflect/MagicAccessorImpl"));

        let supertypes = Supertypes { superclass, interfaces, package, magic_accessor };
        if !in_image {
            let roles = superclass.iter().map(|class| (class, false));
            for (supertype, as_interface) in roles.chain(supertypes.interfaces.iter().map(|class| (class, true))) {
                self.check_supertype(definition, file, &supertypes, supertype, as_interface)?;
            }
            let inherits = superclass.filter(|_| !file.access.contains(Access::INTERFACE));
            if let Some(method) = inherits.and_then(|class| vtable::overridden_final(class, package, &file.methods)) {
                let (name, holder) = (file.name.dotted(), method.class());
                let message =
                    format!("class {name} overrides final method {holder}.{}{}", method.name(), method.descriptor());
                return Err(self.throw(Exception::IncompatibleClassChange, message));
            }
        }
        Ok(supertypes)
    }

    fn check_supertype(
        &mut self,
        definition: &Definition<'_>,
        file: &ClassFile<'_>,
        supertypes: &Supertypes,
        supertype: &'static Class,
        as_interface: bool,
    ) -> Java<()> {
        let name = file.name.dotted();
        let problem = if as_interface && !supertype.is_interface() {
            let place = self.describe_place(supertype);
            format!("class {name} can not implement {supertype}, because it is not an interface ({place})")
        } else if !as_interface && supertype.is_interface() {
            format!("class {name} has interface {supertype} as super class")
        } else if supertype.access.contains(Access::FINAL) {
            format!("class {name} cannot inherit from final class {supertype}")
        } else if !permits(supertype, definition.hidden.is_none().then_some(file.name), file.access, supertypes) {
            let verb = match (as_interface, file.access.contains(Access::INTERFACE)) {
                (false, _) => "inherit from sealed class",
                (true, false) => "implement sealed interface",
                (true, true) => "extend sealed interface",
            };
            format!("class {name} cannot {verb} {supertype}")
        } else {
            return match class_access(supertypes.package, supertype) {
                Err(denial) if !supertypes.magic_accessor => {
                    let role = if as_interface { "superinterface" } else { "superclass" };
                    let reason = denial.explain(supertypes.package, supertype);
                    let message = format!("class {name} cannot access its {role} {supertype}{reason}");
                    Err(self.throw(Exception::IllegalAccess, message))
                }
                _ => Ok(()),
            };
        };
        Err(self.throw(Exception::IncompatibleClassChange, problem))
    }

    /// Fills in the lists of supertypes that subtype tests use.
    pub(super) fn store_supertypes(
        &mut self,
        class: &mut Class,
        superclass: Option<&'static Class>,
        interfaces: &[&'static Class],
    ) -> Java<()> {
        let Some(superclass) = superclass else { return Ok(()) };
        class.superclasses = self.store_slice(class.group, [superclass.superclasses, &[superclass]].concat())?;
        class.interfaces = self.store_slice(class.group, interfaces.iter().copied())?;
        class.all_interfaces = superclass.all_interfaces;
        if !interfaces.is_empty() {
            let reached = interfaces.iter().flat_map(|direct| [direct].into_iter().chain(direct.all_interfaces));
            let mut seen = foldhash::HashSet::default();
            let all = reached.chain(superclass.all_interfaces).copied().filter(|&class| seen.insert(&raw const *class));
            class.all_interfaces = self.store_slice(class.group, all.collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

/// Whether `supertype` is not sealed, or lets the new class extend it. A hidden class has no `name` to be permitted by.
fn permits(supertype: &Class, name: Option<&Utf8>, access: Access, supertypes: &Supertypes) -> bool {
    let pool = supertype.constants();
    supertype.attributes.permitted_subclasses(pool).is_none_or(|permitted| {
        supertype.module() == supertypes.package.module()
            && (access.contains(Access::PUBLIC) || supertype.package() == supertypes.package)
            && permitted.into_iter().any(|index| Some(pool.class_name(index)) == name)
    })
}

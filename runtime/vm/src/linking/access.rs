//! Access control (JVMS 5.4.4).

use tenure_classfile::{Access, Utf8};

use super::describe::describe_module;
use crate::{Class, Exception, Java, Package, Thread, vm};

/// Why a class is not accessible.
#[derive(Clone, Copy)]
pub(crate) enum Denial {
    PackagePrivate,
    Unread,
    Unexported,
}

impl Denial {
    /// The clause that ends the error's message, if the module system is the cause.
    pub fn explain(self, from: &Package, target: &Class) -> String {
        let (user, owner) = (describe_module(from.module()), describe_module(target.module()));
        let package = Utf8::new(target.package().name()).dotted();
        match self {
            Self::PackagePrivate => String::new(),
            Self::Unread => format!(" (in {owner}) because {user} does not read {owner}"),
            Self::Unexported => format!(" (in {owner}) because {owner} does not export {package} to {user}"),
        }
    }
}

/// Whether code in the package `from` may use `target`.
pub(crate) fn class_access(from: &Package, target: &Class) -> Result<(), Denial> {
    let (target, module) = (target.element(), from.module());
    if target.package() == from {
        Ok(())
    } else if !target.access().contains(Access::PUBLIC) {
        Err(Denial::PackagePrivate)
    } else if target.primitive().is_some() || target.module() == module || !vm().modules_enforced() {
        Ok(())
    } else if !module.reads(target.module()) {
        Err(Denial::Unread)
    } else if !target.package().is_exported_to(module) {
        Err(Denial::Unexported)
    } else {
        Ok(())
    }
}

impl Thread {
    /// Throws `IllegalAccessError` unless code in `user` may use `target`.
    pub fn check_class_access(&mut self, user: &'static Class, target: &'static Class) -> Java<()> {
        let message = match class_access(user.package(), target) {
            Ok(()) => return Ok(()),
            Err(_) if user.magic_accessor => return Ok(()),
            Err(Denial::PackagePrivate) => {
                let target = target.element();
                format!("failed to access class {target} from class {user} ({})", self.describe_places(target, user))
            }
            Err(denial) => {
                let (home, reason) = (describe_module(user.module()), denial.explain(user.package(), target));
                format!("class {user} (in {home}) cannot access class {}{reason}", target.element())
            }
        };
        Err(self.throw(Exception::IllegalAccess, message))
    }

    /// Whether code in `user` may use a member of `holder` with these flags, which it reaches through `named`.
    pub fn can_access_member(
        &mut self,
        user: &'static Class,
        named: &'static Class,
        holder: &'static Class,
        access: Access,
    ) -> Java<bool> {
        if access.contains(Access::PUBLIC) || user == holder || user.magic_accessor {
            return Ok(true);
        }
        if access.contains(Access::PRIVATE) {
            return Ok(self.nest_host(user)? == self.nest_host(holder)?);
        }
        let related = access.contains(Access::STATIC) || named.is_subclass_of(user) || user.is_subclass_of(named);
        Ok(user.package() == holder.package()
            || access.contains(Access::PROTECTED) && user.is_subclass_of(holder) && related)
    }

    /// The host of the nest of `class`. A class whose claim to a nest does not hold is its own host.
    pub fn nest_host(&mut self, class: &'static Class) -> Java<&'static Class> {
        if let Some(host) = class.nest_host.get() {
            return Ok(host);
        }
        let claimed = match class.attributes().nest_host(class.constants()).filter(|_| !class.is_hidden()) {
            None => None,
            Some(index) => self.resolve_class_if_possible(class, index)?,
        };
        let confirms = |host: &&Class| {
            let mut members = host.attributes().nest_members(host.constants()).into_iter();
            host.package() == class.package() && members.any(|index| host.constants().class_name(index) == class.name())
        };
        Ok(class.nest_host.publish(claimed.filter(confirms).unwrap_or(class)))
    }
}

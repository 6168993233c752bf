//! Finding the field or method that a name stands for in a class (JVMS 5.4.3.2 to 5.4.3.4).

use tenure_classfile::{Access, Utf8};

use super::{describe_method, is_signature_polymorphic};
use crate::method_area::signature_hash;
use crate::{Class, Exception, Field, Java, Method, Thread, Throw};

impl Class {
    /// The field of this name and descriptor that it declares or inherits.
    pub fn find_field(&'static self, name: &Utf8, descriptor: &Utf8) -> Option<&'static Field> {
        self.ancestry().find_map(|class| {
            let interfaces =
                class.interfaces.iter().flat_map(|direct| [direct].into_iter().chain(direct.all_interfaces));
            [&class].into_iter().chain(interfaces).find_map(|holder| holder.declared_field(name, descriptor))
        })
    }

    /// The method of this name and descriptor that it declares or inherits.
    pub fn find_method(&'static self, name: &Utf8, descriptor: &Utf8) -> Option<&'static Method> {
        let hash = signature_hash(name, descriptor);
        let mut declared = self.ancestry().filter_map(|class| class.declared_method_hashed(hash, name, descriptor));
        // An interface inherits only the public instance methods of `Object`.
        let visible = |method: &&Method| {
            !self.is_interface()
                || method.class() == self
                || method.access() & (Access::PUBLIC | Access::STATIC) == Access::PUBLIC
        };
        declared.find(visible).or_else(|| {
            let candidates = self.maximally_specific(name, descriptor);
            candidates.iter().find(|method| !method.is_abstract()).or(candidates.first()).copied()
        })
    }

    /// The maximally specific methods of its superinterfaces that have this name and descriptor.
    pub(super) fn maximally_specific(&self, name: &Utf8, descriptor: &Utf8) -> Vec<&'static Method> {
        let hash = signature_hash(name, descriptor);
        let declared =
            self.all_interfaces.iter().filter_map(|class| class.declared_method_hashed(hash, name, descriptor));
        let all: Vec<_> = declared.filter(|method| !method.is_private() && !method.is_static()).collect();
        all.iter().copied().filter(|method| !all.iter().any(|other| other.class().implements(method.class()))).collect()
    }
}

impl Thread {
    /// Resolves a field of `named`. With a `user`, checks access and imposes loader constraints.
    pub fn resolve_field_in(
        &mut self,
        user: Option<&'static Class>,
        named: &'static Class,
        name: &Utf8,
        descriptor: &Utf8,
    ) -> Java<&'static Field> {
        let field = named.find_field(name, descriptor).ok_or_else(|| self.throw(Exception::NoSuchField, name))?;
        if let Some(user) = user {
            if !self.can_access_member(user, named, field.class(), field.access())? {
                let member = format!("field {}.{name}", field.class());
                return Err(self.throw_inaccessible(user, field.class(), field.access(), &member));
            }
            self.impose_constraints(user, field.class(), name, descriptor)?;
        }
        Ok(field)
    }

    /// Resolves a method of `named`, which the reference takes for an interface or not. With a `user`, checks access and
    /// imposes loader constraints. A signature-polymorphic method is found whatever the descriptor.
    pub fn resolve_method_in(
        &mut self,
        user: Option<&'static Class>,
        named: &'static Class,
        as_interface: bool,
        name: &Utf8,
        descriptor: &Utf8,
    ) -> Java<&'static Method> {
        if named.is_interface() != as_interface {
            let (found, expected) = if as_interface { ("class", "interface") } else { ("interface", "class") };
            let message = format!("Found {found} {named}, but {expected} was expected");
            return Err(self.throw(Exception::IncompatibleClassChange, message));
        }
        let found = match named.find_method(name, descriptor).filter(|method| !is_signature_polymorphic(method)) {
            None => self.polymorphic_method(named, name, descriptor)?,
            ordinary => ordinary,
        };
        let Some(method) = found.filter(|method| !method.is_constructor() || method.class() == named) else {
            let message = match found {
                Some(_) => format!("{named}: method '{}' not found", describe_method(None, name, descriptor)),
                None => format!("'{}'", describe_method(Some(named), name, descriptor)),
            };
            return Err(self.throw(Exception::NoSuchMethod, message));
        };
        if let Some(user) = user {
            let is_array_clone = named.component().is_some() && name == "clone";
            if !is_array_clone && !self.can_access_member(user, named, method.class(), method.access())? {
                return Err(self.throw_inaccessible(
                    user,
                    method.class(),
                    method.access(),
                    &format!("method '{method}'"),
                ));
            }
            self.impose_constraints(user, method.class(), name, method.descriptor())?;
        }
        Ok(method)
    }

    fn throw_inaccessible(&mut self, user: &Class, holder: &Class, access: Access, member: &str) -> Throw {
        let words = [(Access::ABSTRACT, "abstract "), (Access::PROTECTED, "protected "), (Access::PRIVATE, "private ")];
        let flags: String = words.iter().filter(|(flag, _)| access.contains(*flag)).map(|(_, word)| *word).collect();
        let places = self.describe_places(user, holder);
        self.throw(Exception::IllegalAccess, format_args!("class {user} tried to access {flags}{member} ({places})"))
    }
}

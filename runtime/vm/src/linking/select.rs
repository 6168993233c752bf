//! Selecting the method that a call runs (JVMS 5.4.6, and `invokespecial` in 6.5).

use tenure_classfile::Access;

use super::describe_method;
use crate::method_area::Selector;
use crate::{Class, Exception, Java, Method, Thread, Throw};

impl Thread {
    /// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`.
    pub fn select(&mut self, receiver: &'static Class, resolved: &'static Method) -> Java<&'static Method> {
        match resolved.vtable_index {
            Some(index) => Ok(receiver.vtable[index as usize]),
            None if resolved.is_statically_bound() => Ok(resolved),
            None => {
                let selector = Selector::of(self, resolved.class(), resolved)?;
                self.select_by(receiver, selector)
            }
        }
    }

    /// The method that `selector` selects in `receiver`.
    pub(crate) fn select_by(&mut self, receiver: &'static Class, selector: &'static Selector) -> Java<&'static Method> {
        if let Some(target) = receiver.selections.get(selector) {
            return Ok(target);
        }
        let Selector { interface, method: resolved, .. } = *selector;
        if !receiver.implements(interface) {
            let message = format!("Class {receiver} does not implement the requested interface {interface}");
            return Err(self.throw(Exception::IncompatibleClassChange, message));
        }
        let declared =
            receiver.ancestry().filter_map(|class| class.declared_method(resolved.name(), resolved.descriptor()));
        let target = match declared.into_iter().find(|method| !method.is_static() && !method.is_private()) {
            _ if resolved.is_private() => resolved,
            Some(method) if method.access().contains(Access::PUBLIC) => method,
            Some(method) => return Err(self.throw(Exception::IllegalAccess, format_args!("'{method}'"))),
            None => self.select_default(receiver, resolved)?,
        };
        if target.is_abstract() {
            return Err(self.throw_abstract(receiver, resolved));
        }
        self.remember_selection(receiver, selector, target)?;
        Ok(target)
    }

    /// The one default method that `class` inherits for `resolved`.
    fn select_default(&mut self, class: &'static Class, resolved: &'static Method) -> Java<&'static Method> {
        resolved.default_in(class).map_err(|candidates| self.throw_unselected(class, resolved, &candidates))
    }

    /// Throws for a class that has not one default method for `resolved`, but these `candidates`.
    fn throw_unselected(&mut self, class: &Class, resolved: &Method, candidates: &[&Method]) -> Throw {
        if candidates.is_empty() {
            return self.throw_abstract(class, resolved);
        }
        let names = candidates.iter().map(|method| format!(" {}.{}", method.class().name(), method.name()));
        let message = format!("Conflicting default methods:{}", names.collect::<String>());
        self.throw(Exception::IncompatibleClassChange, message)
    }

    /// The method that an `invokespecial` in `user` runs, which names the class `named` and resolved to `resolved`.
    pub fn select_special(
        &mut self,
        user: Option<&'static Class>,
        named: &'static Class,
        resolved: &'static Method,
    ) -> Java<&'static Method> {
        resolved.special_target(user, named).map_err(|(start, found)| self.throw_unselected(start, resolved, &found))
    }

    pub(crate) fn throw_abstract(&mut self, receiver: &Class, resolved: &Method) -> Throw {
        let holder = resolved.class();
        let sort = match (holder.is_interface(), holder.access().contains(Access::ABSTRACT)) {
            (true, _) => "interface",
            (false, true) => "abstract class",
            (false, false) => "class",
        };
        let message = format!(
            "Receiver class {receiver} does not define or inherit an implementation of the resolved method '{}{}' of \
             {sort} {holder}.",
            if resolved.is_abstract() { "abstract " } else { "" },
            describe_method(None, resolved.name(), resolved.descriptor()),
        );
        self.throw(Exception::AbstractMethod, message)
    }
}

impl Method {
    /// The one default method that `class` inherits for it, or else all of them.
    fn default_in(&self, class: &Class) -> Result<&'static Method, Vec<&'static Method>> {
        let mut candidates = class.maximally_specific(self.name(), self.descriptor());
        candidates.retain(|method| !method.is_abstract());
        if let [only] = candidates[..] { Ok(only) } else { Err(candidates) }
    }

    /// See [`Thread::select_special`]. The error is the class that was searched, and its default methods.
    pub(crate) fn special_target(
        &'static self,
        user: Option<&'static Class>,
        named: &'static Class,
    ) -> Result<&'static Method, (&'static Class, Vec<&'static Method>)> {
        if self.is_constructor() {
            return Ok(self);
        }
        let calls_super = |user: &&Class| *user != named && !named.is_interface() && user.is_subclass_of(named);
        let start = user.filter(calls_super).and_then(Class::superclass).unwrap_or(named);
        let mut declared = start.ancestry().filter_map(|class| class.declared_method(self.name(), self.descriptor()));
        match declared.find(|method| !method.is_static()) {
            Some(method) => Ok(method),
            None if self.class().is_interface() => self.default_in(start).map_err(|found| (start, found)),
            None => Ok(self),
        }
    }
}

//! Resolving the entries of a run-time constant pool (JVMS 5.4.3).
//!
//! An entry resolves once. If that ends in a `LinkageError`, every later attempt throws a copy of the same error.

use tenure_classfile::{Constant, MemberKind};

use crate::method_area::Resolution;
use crate::{Class, Exception, Field, Handle, Java, Method, Thread, Throw};

impl Thread {
    /// Gives the resolution of an entry, running `attempt` if there is none. It is never [`Resolution::Failed`].
    #[inline]
    fn resolve_once(
        &mut self,
        class: &'static Class,
        index: u16,
        attempt: impl FnOnce(&mut Self) -> Java<Resolution>,
    ) -> Java<Resolution> {
        let resolution = match class.pool.get(index) {
            Some(resolution) => resolution,
            None => self.scope(|thread| {
                let outcome =
                    attempt(thread).or_else(|throw| thread.record_failure(class, throw).map(Resolution::Failed));
                outcome.map(|resolution| class.pool.settle(index, resolution))
            })?,
        };
        match resolution {
            Resolution::Failed(error) => Err(self.repeat_failure(class, error)),
            resolution => Ok(resolution),
        }
    }

    /// Keeps the pending exception among the resolved references of `class`, if it is a `LinkageError`.
    pub(super) fn record_failure(&mut self, class: &'static Class, throw: Throw) -> Java<u32> {
        let error = self.catch_only(throw, Exception::Linkage)?;
        self.add_resolved_reference(class, Some(error))
    }

    /// Throws what [`record_failure`](Self::record_failure) kept, with the present stack trace.
    pub(crate) fn repeat_failure(&mut self, class: &'static Class, error: u32) -> Throw {
        let error = self.resolved_reference(class, error).expect("a failure has its error");
        self.throw_copy(error)
    }

    /// Resolves the `CONSTANT_Class` at `index` of the pool of `class`.
    pub fn resolve_class(&mut self, class: &'static Class, index: u16) -> Java<&'static Class> {
        let resolution = self.resolve_once(class, index, |thread| {
            let target = thread.load_class(class.loader(), class.constants().class_name(index))?;
            thread.check_class_access(class, target)?;
            Ok(Resolution::Class(target))
        })?;
        let Resolution::Class(target) = resolution else { unreachable!("a class constant resolves to a class") };
        Ok(target)
    }

    /// Like [`resolve_class`](Self::resolve_class), but any failure other than a `VirtualMachineError` is `None`.
    pub fn resolve_class_if_possible(&mut self, class: &'static Class, index: u16) -> Java<Option<&'static Class>> {
        self.resolve_class(class, index).map(Some).or_else(|throw| {
            let error = self.catch(throw);
            match self.class_of(error).extends_boot_class("java/lang/VirtualMachineError") {
                true => Err(self.throw_object(error)),
                false => Ok(None),
            }
        })
    }

    /// Resolves the `CONSTANT_Fieldref` at `index` of the pool of `class`.
    pub fn resolve_field(&mut self, class: &'static Class, index: u16) -> Java<&'static Field> {
        let resolution = self.resolve_once(class, index, |thread| {
            let member = class.constants().member(index);
            let named = thread.resolve_class(class, member.class_index)?;
            thread.resolve_field_in(Some(class), named, member.name, member.descriptor).map(Resolution::Field)
        })?;
        let Resolution::Field(field) = resolution else { unreachable!("a field constant resolves to a field") };
        Ok(field)
    }

    /// Resolves the `CONSTANT_Methodref` or `CONSTANT_InterfaceMethodref` at `index` of the pool of `class`.
    pub fn resolve_method(&mut self, class: &'static Class, index: u16) -> Java<&'static Method> {
        let resolution = self.resolve_once(class, index, |thread| {
            let member = class.constants().member(index);
            let named = thread.resolve_class(class, member.class_index)?;
            let as_interface = member.kind == MemberKind::InterfaceMethod;
            let method = thread.resolve_method_in(Some(class), named, as_interface, member.name, member.descriptor)?;
            Ok(Resolution::Method(method))
        })?;
        let Resolution::Method(method) = resolution else { unreachable!("a method constant resolves to a method") };
        Ok(method)
    }

    /// Resolves a string, method type, method handle or dynamic constant to an index of the resolved references.
    pub(crate) fn resolve_object(&mut self, class: &'static Class, index: u16) -> Java<u32> {
        let resolution = self.resolve_once(class, index, |thread| {
            let object = match class.constants().get(index) {
                Some(Constant::String(text)) => Some(thread.intern_utf8(text)?),
                Some(Constant::MethodType(descriptor)) => Some(thread.method_type(Some(class), descriptor)?),
                Some(Constant::MethodHandle(kind, member)) => thread.method_handle(class, kind, member)?,
                Some(Constant::Dynamic(constant)) => thread.dynamic_constant(class, index, constant)?,
                _ => unreachable!("the format and flow checks let only loadable constants through"),
            };
            thread.add_resolved_reference(class, object).map(Resolution::Object)
        })?;
        let Resolution::Object(reference) = resolution else { unreachable!("these constants resolve to objects") };
        Ok(reference)
    }

    /// The value of any loadable constant, boxed if it is a number.
    pub fn constant_as_object(&mut self, class: &'static Class, index: u16) -> Java<Option<Handle>> {
        use crate::Primitive::{Double, Float, Int, Long};
        Ok(Some(match class.constants().get(index) {
            Some(Constant::Integer(value)) => self.box_value(Int, value.into())?,
            Some(Constant::Long(value)) => self.box_value(Long, value.into())?,
            Some(Constant::Float(value)) => self.box_value(Float, value.into())?,
            Some(Constant::Double(value)) => self.box_value(Double, value.into())?,
            Some(Constant::Class(_)) => {
                let target = self.resolve_class(class, index)?;
                self.mirror(target)
            }
            _ => {
                let reference = self.resolve_object(class, index)?;
                return Ok(self.resolved_reference(class, reference));
            }
        }))
    }
}

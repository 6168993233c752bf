//! Constants and call sites that `java.lang.invoke` links: method types, method handles, dynamic constants,
//! `invokedynamic`, and calls of `MethodHandle.invoke` and its relatives (JVMS 5.4.3.5, 5.4.3.6).

use tenure_classfile::{Constant, DynamicRef, FieldType, HandleKind, MethodDescriptor, Utf8};

use super::member_name_method;
use crate::conventions::conventions;
use crate::known::{CLASS, OBJECT};
use crate::{Class, Handle, Java, KnownMethod, Method, Thread, Value, vm};

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

/// A call site that the JDK has linked: it calls a static method with one more argument.
pub(crate) struct LinkedCall {
    /// `None` if linking failed.
    pub target: Option<&'static Method>,
    pub caller: &'static Class,
    /// The last argument or the error, as an index of the caller's resolved references.
    pub appendix: u32,
}

impl Thread {
    /// The `java.lang.invoke.MethodType` of `descriptor`, as seen from `user` or else from the boot loader.
    pub fn method_type(&mut self, user: Option<&'static Class>, descriptor: &Utf8) -> Java<Handle> {
        static FIND: KnownMethod = KnownMethod::new(
            NATIVES,
            "findMethodHandleType",
            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
        );
        let signature = MethodDescriptor::new(descriptor);
        let parameters: Java<Vec<_>> =
            signature.parameters().map(|parameter| self.accessible_type(user, Some(parameter)).map(Some)).collect();
        let parameters = self.new_array_of(&CLASS, &parameters?)?;
        let result = self.accessible_type(user, signature.result())?;
        Ok(self.invoke(&FIND, &[result.into(), parameters.into()])?.object().expect("it never returns null"))
    }

    /// The mirror of a type that `user` names.
    fn accessible_type(&mut self, user: Option<&'static Class>, field_type: Option<FieldType<'_>>) -> Java<Handle> {
        let class = self.load_type(user.map_or(vm().boot_loader(), Class::loader), field_type)?;
        user.map_or(Ok(()), |user| self.check_class_access(user, class))?;
        Ok(self.mirror(class))
    }

    /// The `MethodType` of a method descriptor, or the mirror of a field descriptor.
    fn member_type(&mut self, user: &'static Class, descriptor: &Utf8) -> Java<Handle> {
        match descriptor.starts_with("(") {
            true => self.method_type(Some(user), descriptor),
            false => self.accessible_type(Some(user), Some(FieldType::new(descriptor))),
        }
    }

    /// The caller, reference kind, class, name and type with which the JDK's linkage methods begin.
    fn member_arguments(&mut self, user: &'static Class, kind: HandleKind, index: u16) -> Java<Vec<Value>> {
        let member = user.constants().member(index);
        let named = self.resolve_class(user, member.class_index)?;
        Ok(vec![
            self.mirror(user).into(),
            Value::Int(kind as i32),
            self.mirror(named).into(),
            self.intern_utf8(member.name)?.into(),
            self.member_type(user, member.descriptor)?.into(),
        ])
    }

    pub(super) fn method_handle(
        &mut self,
        user: &'static Class,
        kind: HandleKind,
        member: u16,
    ) -> Java<Option<Handle>> {
        static LINK: KnownMethod = KnownMethod::new(
            NATIVES,
            "linkMethodHandleConstant",
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;",
        );
        let arguments = self.member_arguments(user, kind, member)?;
        Ok(self.invoke(&LINK, &arguments)?.object())
    }

    /// The caller, bootstrap method, name, type and static arguments of a dynamic constant or call site.
    fn bootstrap_arguments(&mut self, user: &'static Class, index: u16, site: DynamicRef<'_>) -> Java<Vec<Value>> {
        self.check_native_stack()?;
        let mut table = user.attributes().bootstrap_methods(user.constants());
        let bootstrap = table.nth(site.bootstrap_index.into()).expect("the format checks bound the index");
        let method = self.constant_as_object(user, bootstrap.handle_index)?;
        let site_type = self.member_type(user, site.descriptor)?;
        let constants: Java<Vec<_>> =
            bootstrap.arguments.into_iter().map(|at| self.constant_as_object(user, at)).collect();
        let constants = self.new_array_of(&OBJECT, &constants?)?;
        let (caller, name) = (self.mirror(user), self.intern_utf8(site.name)?);
        let mut arguments = vec![caller.into(), method.into(), name.into(), site_type.into(), constants.into()];
        if conventions().linkage.takes_pool_index {
            arguments.insert(1, index.into());
        }
        Ok(arguments)
    }

    pub(super) fn dynamic_constant(
        &mut self,
        user: &'static Class,
        index: u16,
        site: DynamicRef<'_>,
    ) -> Java<Option<Handle>> {
        let arguments = self.bootstrap_arguments(user, index, site)?;
        Ok(self.invoke(&conventions().linkage.constant, &arguments)?.object())
    }

    /// Links one call site whose constant is at `index`: an `invokedynamic`, or a call of a signature-polymorphic method
    /// that checks its type.
    pub(crate) fn link_call_site(&mut self, caller: &'static Class, index: u16) -> Java<&'static LinkedCall> {
        let linked = match self.ask_jdk_to_link(caller, index) {
            Ok((target, appendix)) => LinkedCall { target: Some(target), caller, appendix },
            Err(throw) => LinkedCall { target: None, caller, appendix: self.record_failure(caller, throw)? },
        };
        Ok(self.store(caller.group(), linked)?)
    }

    fn ask_jdk_to_link(&mut self, caller: &'static Class, index: u16) -> Java<(&'static Method, u32)> {
        static LINK_METHOD: KnownMethod = KnownMethod::new(
            NATIVES,
            "linkMethod",
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
             Ljava/lang/invoke/MemberName;",
        );
        let (link, mut arguments) = match caller.constants().get(index) {
            Some(Constant::InvokeDynamic(site)) => {
                (&conventions().linkage.call_site, self.bootstrap_arguments(caller, index, site)?)
            }
            _ => (&LINK_METHOD, self.member_arguments(caller, HandleKind::InvokeVirtual, index)?),
        };
        let appendix = self.new_array_of(&OBJECT, &[None])?;
        arguments.push(appendix.into());
        let member = self.invoke(link, &arguments)?.object().expect("linking returns a method or throws");
        let target = member_name_method(member.raw());
        self.initialize(target.class())?;
        if !target.class().group().is_permanent() {
            let holder = self.mirror(target.class());
            self.retain_with_class(caller, holder)?;
        }
        let appendix = self.element(appendix, 0);
        Ok((target, self.add_resolved_reference(caller, appendix)?))
    }
}

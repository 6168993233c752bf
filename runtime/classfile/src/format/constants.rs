//! The constraints on the constant pool (JVMS 4.4).

use super::texts::Role;
use super::{Checked, Checker};
use crate::format_error::require;
use crate::pool::tag;
use crate::{Constant, FormatError, HandleKind, MemberKind, MemberRef};

impl Checker<'_> {
    pub(super) fn constants(&mut self) -> Checked {
        let bootstrap_methods = self.class.attributes.bootstrap_methods(self.pool).count();
        for index in 1..self.pool.len() as u16 {
            let tag = self.pool.tag(index);
            let since = match tag {
                0 => continue,
                tag::MODULE | tag::PACKAGE => {
                    return Err(FormatError::in_file(format_args!("Unknown constant tag {tag}")));
                }
                tag::DYNAMIC => 55,
                tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::INVOKE_DYNAMIC => 51,
                _ => 0,
            };
            require!(self.major >= since, "Class file version does not support constant tag {tag}");
            let Some(constant) = self.pool.get(index) else {
                return Err(FormatError::in_file(format_args!("Invalid constant pool entry {index}")));
            };
            if let Constant::Dynamic(dynamic) | Constant::InvokeDynamic(dynamic) = constant {
                require!(bootstrap_methods > 0, "Missing BootstrapMethods attribute");
                require!(
                    usize::from(dynamic.bootstrap_index) < bootstrap_methods,
                    "Bad bootstrap method index {index}"
                );
            }
            self.constant(index, constant)?;
        }
        Ok(())
    }

    fn constant(&mut self, index: u16, constant: Constant<'_>) -> Checked {
        match constant {
            Constant::Utf8(text) => {
                require!(text.is_well_formed(self.major < 48), "Illegal UTF8 string in constant pool")
            }
            Constant::Class(name) => self.texts.check(name, Role::ClassName)?,
            Constant::NameAndType(name, descriptor) if descriptor.starts_with("(") => {
                self.texts.check(name, Role::MethodName)?;
                self.texts.check_signature(name, descriptor, self.major)?;
            }
            Constant::NameAndType(name, descriptor)
            | Constant::Member(MemberRef { kind: MemberKind::Field, name, descriptor, .. }) => {
                self.texts.check_field("Field", name, descriptor)?;
            }
            Constant::Member(MemberRef { kind, name, descriptor, .. }) => {
                self.texts.check_signature(name, descriptor, self.major)?;
                require!(
                    kind != MemberKind::Method || name != "<clinit>",
                    "Bad method name at constant pool index {index}"
                );
            }
            Constant::MethodHandle(kind, member) => self.method_handle(index, kind, member)?,
            Constant::MethodType(descriptor) => self.texts.check(descriptor, Role::MethodDescriptor)?,
            Constant::Dynamic(dynamic) => self.texts.check_field("Field", dynamic.name, dynamic.descriptor)?,
            Constant::InvokeDynamic(site) => {
                self.texts.check_signature(site.name, site.descriptor, self.major)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn method_handle(&self, index: u16, kind: HandleKind, member_index: u16) -> Checked {
        use HandleKind::*;
        let member = self.pool.try_member(member_index).filter(|member| match kind {
            GetField | GetStatic | PutField | PutStatic => member.kind == MemberKind::Field,
            InvokeStatic | InvokeSpecial if self.major >= 52 => member.kind != MemberKind::Field,
            InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial => member.kind == MemberKind::Method,
            InvokeInterface => member.kind == MemberKind::InterfaceMethod,
        });
        let Some(member) = member else {
            return Err(FormatError::in_file(format_args!("Invalid constant pool index {member_index}")));
        };
        if kind == NewInvokeSpecial {
            require!(member.name == "<init>", "Bad constructor name at constant pool index {index}");
        } else if member.kind != MemberKind::Field {
            require!(!member.name.starts_with("<"), "Bad method name at constant pool index {index}");
        }
        Ok(())
    }
}

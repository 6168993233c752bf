//! Calls through method handles. One that is a constant leads straight to its method, which can then be inlined.

use tenure_classfile::Utf8;
use tenure_vm::compiled::{Observed, Storage};
use tenure_vm::{Field, Method, vm};

use super::calls::Selection;
use super::{Frame, Parsed, Parser, Returns};
use crate::ir::Value;

/// A field that a loaded class of the boot loader declares.
pub(super) fn boot_field(class: &str, name: &str) -> Option<&'static Field> {
    vm().boot_loader().find(Utf8::new(class.as_bytes()))?.fields().iter().find(|field| field.name() == name)
}

impl Parser<'_, '_> {
    /// Calls what `method` hands its frame over to, if it is `invokeBasic` or a `linkTo` method.
    pub(super) fn link_through(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed<bool> {
        // Only the VM's own methods are in no class's list.
        let (None, Some((&last, passed))) = (method.index(), arguments.split_last()) else { return Ok(false) };
        let name = method.name().as_bytes();
        let (member, passed) =
            if name == b"invokeBasic" { (self.entry_of(arguments[0]), arguments) } else { (Some(last), passed) };
        let Some((member, address)) = member.zip(boot_field("java/lang/invoke/MemberName", "vmTarget")) else {
            return Ok(false);
        };
        self.assembler.require_non_null(member);
        if name != b"linkToStatic" {
            self.assembler.require_non_null(passed[0]);
        }
        let target =
            self.assembler.object(member).and_then(|member| self.assembler.context.observer.member_method(member));
        let selects = matches!(name, b"linkToVirtual" | b"linkToInterface");
        let selection = match target {
            Some(target) if !selects || target.is_statically_bound() => {
                return self.invoke(frame, target, passed, returns).map(|()| true);
            }
            Some(target) if target.vtable_index().is_some() => Some(Selection::Virtual(target.class(), target)),
            Some(target) => target.selector().map(Selection::Interface),
            None if selects => None,
            None => {
                let address = self.get_field(member, address);
                return self.call_out(frame, address, method, passed, returns).map(|()| true);
            }
        };
        selection.map_or(Ok(false), |selection| self.dispatch(frame, selection, passed, false, returns).map(|()| true))
    }

    /// The `MemberName` of the form of the method handle `handle`.
    fn entry_of(&mut self, handle: Value) -> Option<Value> {
        let entry = boot_field("java/lang/invoke/LambdaForm", "vmentry")?;
        let form = self.get_field(handle, boot_field("java/lang/invoke/MethodHandle", "form")?);
        self.assembler.require_non_null(form);
        // A form only ever swaps its entry for one that does the same.
        let current = self
            .assembler
            .object(form)
            .map(|form| self.assembler.context.observer.read(form, entry.offset(), Storage::Reference));
        Some(match current {
            Some(member @ Observed::Object(_)) => self.assembler.observed(member, tenure_classfile::Kind::Reference),
            _ => self.get_field(form, entry),
        })
    }
}

//! The general case of a call: the first one from a site, and any that the site's own handler cannot complete.

use smallvec::SmallVec;
use tenure_classfile::{FieldType, Instruction, InvokeKind, Kind, MemberKind, MethodDescriptor};

use super::{initialize_for_good, inline};
use crate::interpreter::handlers::calls::{Dispatch, call, check_entry, fused_arguments, pass_appendix};
use crate::interpreter::op::{Pc, address_of};
use crate::interpreter::stepping::is_stepped;
use crate::interpreter::unwind::slow_path;
use crate::interpreter::{FramePointer, Position};
use crate::linking::LinkedCall;
use crate::method_area::Selector;
use crate::{Class, Exception, Handle, Java, Method, Thread, Value, intrinsics, is_signature_polymorphic};

/// What a call is about to run.
enum Callee {
    Method(&'static Method),
    Linked(&'static LinkedCall),
}

/// A call site that is being resolved, whose arguments are in place.
struct Site {
    here: Position,
    /// The constant that the instruction names.
    index: u16,
    fused: usize,
}

#[cold]
#[inline(never)]
pub fn call_slowly(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        let pool = frame.method().class().constants();
        let (kind, index, descriptor) = match here.instruction() {
            Instruction::Invoke(kind, index) => (Some(kind), index, pool.member(index).descriptor),
            Instruction::InvokeDynamic(index) => (None, index, pool.dynamic(index).descriptor),
            other => unreachable!("{other:?} is no call"),
        };
        let receiver = kind.filter(|&kind| kind != InvokeKind::Static).map(|_| Kind::Reference);
        let kinds = receiver.into_iter().chain(MethodDescriptor::new(descriptor).parameters().map(FieldType::kind));
        let site = Site { here, index, fused: fused_arguments(kinds.clone()) };

        // No frame owns the arguments yet, and resolving may run Java on top of them.
        let (callee_frame, mut slot) = (frame.offset(pc.d), 0);
        let take = |kind: Kind| {
            slot += kind.slots();
            match callee_frame.value(slot - kind.slots(), kind) {
                Value::Object(Some(in_stack)) => thread.handle(in_stack.raw()).into(),
                value => value,
            }
        };
        let arguments: SmallVec<[Value; 8]> = kinds.map(take).collect();
        let receiver = receiver.and_then(|_| arguments[0].object()).map(|receiver| thread.class_of(receiver));
        pc.profile.see(arguments.first().filter(|_| receiver.is_some()).and_then(|it| it.object()).map(Handle::raw));
        let callee = match kind {
            Some(kind) => site.resolve(thread, kind, receiver)?,
            None => site.link(thread)?,
        };

        arguments.into_iter().fold(0, |slot, argument| callee_frame.set_value(slot, argument));
        let method = match callee {
            Callee::Method(method) => method,
            Callee::Linked(site) => pass_appendix(site, callee_frame).expect("linking has succeeded"),
        };
        callee_frame.begin(method, here);
        check_entry(thread, Position { pc: Pc::entry_of(method), frame: callee_frame }, 0)
    });
}

impl Site {
    fn user(&self) -> &'static Method {
        self.here.frame.method()
    }

    fn rewrite(&self, dispatch: Dispatch, wide: u64) {
        self.here.pc.rewrite(call(dispatch, self.fused), wide);
    }

    fn resolve(&self, thread: &mut Thread, kind: InvokeKind, receiver: Option<&'static Class>) -> Java<Callee> {
        let user = self.user().class();
        let (member, resolved) = (user.constants().member(self.index), thread.resolve_method(user, self.index)?);
        if resolved.is_static() != (kind == InvokeKind::Static) {
            let expectation = match kind {
                InvokeKind::Static => "Expected static",
                InvokeKind::Virtual => "Expecting non-static",
                InvokeKind::Special | InvokeKind::Interface => "Expected instance not static",
            };
            return Err(
                thread.throw(Exception::IncompatibleClassChange, format_args!("{expectation} method '{resolved}'"))
            );
        }
        if kind == InvokeKind::Static {
            if initialize_for_good(thread, resolved.class(), self.here)? {
                self.bind(resolved);
            }
            return Ok(Callee::Method(resolved));
        }
        let receiver = receiver.ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
        if is_signature_polymorphic(resolved) {
            return self.link(thread);
        }
        let named = thread.resolve_class(user, member.class_index)?;
        let target = match resolved.vtable_index {
            _ if kind == InvokeKind::Special => {
                let target = thread.select_special(Some(user), named, resolved)?;
                self.bind(target)
            }
            _ if member.kind == MemberKind::InterfaceMethod => self.bind_selector(thread, named, resolved, receiver)?,
            _ if resolved.is_statically_bound() || named.component().is_some() => self.bind(resolved),
            Some(index) => {
                self.rewrite(Dispatch::Virtual, index.into());
                thread.select(receiver, resolved)?
            }
            None => self.bind_selector(thread, resolved.class(), resolved, receiver)?,
        };
        Ok(Callee::Method(target))
    }

    /// Makes this a site that always calls `target`.
    fn bind(&self, target: &'static Method) -> &'static Method {
        let replaceable = Some(target).filter(|target| !is_stepped(target));
        if let Some((handler, wide)) = replaceable.and_then(inline::replacement) {
            self.here.pc.rewrite(handler, wide);
        } else if let Some(intrinsic) = replaceable.and_then(intrinsics::intrinsic) {
            self.rewrite(Dispatch::Intrinsic, address_of(intrinsic));
        } else {
            self.rewrite(if target.is_static() { Dispatch::Static } else { Dispatch::Direct }, address_of(target));
        }
        target
    }

    fn bind_selector(
        &self,
        thread: &mut Thread,
        interface: &'static Class,
        resolved: &'static Method,
        receiver: &'static Class,
    ) -> Java<&'static Method> {
        let selector = Selector::of(thread, interface, resolved)?;
        self.rewrite(Dispatch::Interface, address_of(selector));
        thread.select_by(receiver, selector)
    }

    /// Has the JDK link the site. Of threads that race, the first to finish decides, for success or failure.
    fn link(&self, thread: &mut Thread) -> Java<Callee> {
        let (pc, user) = (self.here.pc, self.user().class());
        let wide = match pc.claim(0) {
            0 => pc.claim(address_of(thread.link_call_site(user, self.index)?)),
            wide => wide,
        };
        // SAFETY: it was claimed for a `LinkedCall` just above.
        let site = unsafe { pc.target::<LinkedCall>() };
        if site.target.is_none() {
            return Err(thread.repeat_failure(user, site.appendix));
        }
        self.rewrite(Dispatch::Linked, wide);
        Ok(Callee::Linked(site))
    }
}

//! Finding what a call runs: from the receiver's type, from the class hierarchy, or from the profile.

use tenure_classfile::Kind;
use tenure_vm::compiled::layout::{MAX_ARGUMENTS, VTABLE};
use tenure_vm::compiled::{Assumption, Binding, CallShape, Selector, Storage};
use tenure_vm::{Class, Method};

use super::{Frame, Parsed, Parser, Returns};
use crate::Refusal;
use crate::ir::{Id, Known, Op, Predicate, Test, Value};

/// How the receiver's class selects a method.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    /// By the vtable of a subclass of this class.
    Virtual(&'static Class, &'static Method),
    Interface(&'static Selector),
}

impl Selection {
    fn method(self) -> &'static Method {
        match self {
            Self::Virtual(_, method) => method,
            Self::Interface(selector) => selector.method,
        }
    }

    /// What it selects in `class`, where that is known and would not throw.
    fn target_in(self, class: &'static Class) -> Option<&'static Method> {
        match self {
            Self::Virtual(named, method) => {
                class.virtual_method(method.vtable_index()?).filter(|_| class.is_subtype_of(named))
            }
            Self::Interface(selector) => class.selection(selector),
        }
    }
}

impl Parser<'_, '_> {
    pub(super) fn call(&mut self, frame: &mut Frame, shape: CallShape) -> Parsed {
        let step = frame.step();
        let mut arguments = step.argument_slots(shape).map(|slot| frame.get(slot)).collect::<Parsed<Vec<_>>>()?;
        let Some(binding) = self.binding(frame) else {
            self.assembler.exit();
            return Ok(());
        };
        if shape.has_receiver {
            self.check_non_null(frame, arguments[0]);
        }
        let mut returns = Returns::new();
        match binding {
            Binding::Virtual(named, method) => {
                self.dispatch(frame, Selection::Virtual(named, method), &arguments, true, &mut returns)?
            }
            Binding::Interface(selector) => {
                self.dispatch(frame, Selection::Interface(selector), &arguments, true, &mut returns)?
            }
            Binding::Direct(method) => self.invoke(frame, method, &arguments, &mut returns)?,
            Binding::Linked(method, appendix) => {
                let appendix = self.resolved_reference(frame, appendix);
                arguments.extend(self.assembler.object(appendix).map(|_| appendix));
                self.invoke(frame, method, &arguments, &mut returns)?;
            }
            _ => unreachable!("a call is bound to a method"),
        }

        let slots = std::mem::take(&mut frame.slots);
        for (path, result) in returns {
            self.assembler.resume(Some(path));
            (frame.slots, frame.is_stale) = (slots.clone(), true);
            if let Some(declared) = shape.result() {
                frame.set(
                    step.a,
                    result
                        .filter(|&it| self.assembler.graph.kind(it) == declared.kind())
                        .ok_or(Refusal::UndefinedSlot)?,
                );
            }
            self.go_on(frame, 0)?;
        }
        Ok(())
    }

    /// Sets the current block aside as one of a call's `returns`.
    pub(super) fn come_back(&mut self, result: Option<Value>, returns: &mut Returns) {
        returns.extend(self.assembler.suspend().map(|path| (path, result)));
    }

    /// Returns `result` from a call if `test` holds, as it is `likely` to, and otherwise goes on.
    pub(super) fn come_back_if(&mut self, test: Test, likely: f32, result: Value, returns: &mut Returns) {
        let [quick, slow] = self.assembler.branch(test, likely);
        returns.extend(quick.map(|path| (path, Some(result))));
        self.assembler.resume(slow);
    }

    /// Calls what the receiver, which is not null, selects. The step's profile is of that receiver if `profiled`.
    pub(super) fn dispatch(
        &mut self,
        frame: &Frame,
        selection: Selection,
        arguments: &[Value],
        profiled: bool,
        returns: &mut Returns,
    ) -> Parsed {
        let receiver = arguments[0];
        if let Some(target) = self.only_target(selection, receiver) {
            return self.invoke(frame, target, arguments, returns);
        }
        let classes = self.profiled_classes(frame.profile(), receiver).filter(|_| profiled).unwrap_or_default();
        let targets: Option<Vec<_>> = classes.iter().map(|&class| Some((class, selection.target_in(class)?))).collect();
        match targets.as_deref() {
            Some(&[(class, target)]) => self.invoke_on(frame, class, target, arguments, returns),
            Some(&[first, second]) => {
                let ways = self.assembler.branch(Test::exactly(receiver, first.0), 0.5);
                ways.into_iter().zip([first, second]).try_for_each(|(path, (class, target))| {
                    self.assembler.resume(path);
                    self.invoke_on(frame, class, target, arguments, returns)
                })
            }
            _ => {
                let address = self.select(selection, receiver);
                self.call_out(frame, address, selection.method(), arguments, returns)
            }
        }
    }

    fn only_target(&mut self, selection: Selection, receiver: Value) -> Option<&'static Method> {
        if let Selection::Virtual(named, _) = selection {
            let class = self
                .assembler
                .known(receiver)
                .class
                .filter(|class| !class.is_interface() && class.is_subclass_of(named));
            let target = selection.target_in(class.unwrap_or(named)).filter(|target| !target.is_abstract());
            let is_final = |target: &&'static Method| {
                target.is_statically_bound() || self.assembler.context.rely(Assumption::NoOverride(target))
            };
            if let Some(target) = target.filter(is_final) {
                return Some(target);
            }
        }
        selection.target_in(self.assembler.exact_class(receiver)?)
    }

    fn invoke_on(
        &mut self,
        frame: &Frame,
        class: &'static Class,
        target: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed {
        self.assembler.guard(Test::exactly(arguments[0], class));
        self.invoke(frame, target, arguments, returns)
    }

    /// The address of the method that `receiver` selects. The interpreter makes each class's first interface call.
    fn select(&mut self, selection: Selection, receiver: Value) -> Value {
        let class = self.class_of(receiver);
        match selection {
            Selection::Virtual(_, method) => {
                let table = self.peek(Storage::Long, class, VTABLE);
                self.peek(
                    Storage::Long,
                    table,
                    method.vtable_index().expect("it is virtual") as usize * size_of::<usize>(),
                )
            }
            Selection::Interface(selector) => {
                let (found, zero) = (
                    self.assembler.pure(Op::Lookup(Id(selector)), Kind::Long, &[class]),
                    self.assembler.constant(Kind::Long, 0),
                );
                self.assembler.guard(!Test::new(Predicate::Equal, found, zero));
                found
            }
        }
    }

    /// Runs exactly `method`, in the cheapest way there is.
    pub(super) fn invoke(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed {
        if !self.assembler.is_reachable()
            || self.link_through(frame, method, arguments, returns)?
            || self.intrinsic(frame, method, arguments, returns)?
            || self.inline(frame, method, arguments, returns)?
        {
            return Ok(());
        }
        self.call_directly(frame, method, arguments, returns)
    }

    pub(super) fn call_directly(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed {
        let address = self.assembler.constant(Kind::Long, Id(method).address());
        self.call_out(frame, address, method, arguments, returns)
    }

    /// Calls the method at `address`, whose result is like that of `like`.
    pub(super) fn call_out(
        &mut self,
        frame: &Frame,
        address: Value,
        like: &Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed {
        if arguments.len() > MAX_ARGUMENTS {
            return Err(Refusal::TooLarge);
        }
        let (declared, state) = (like.signature().result(), self.state_during(frame)?);
        let (kind, known) = (declared.map(|declared| declared.kind()), Known::declared(like.class(), declared));
        let result = self.assembler.emit_with(Op::Call, kind, &[&[address], arguments].concat(), known, state);
        self.come_back(kind.map(|_| result), returns);
        Ok(())
    }
}

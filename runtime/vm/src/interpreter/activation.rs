//! A frame as the specification has it, whichever engine runs it.

use tenure_classfile::{Access, Instruction, Kind, decode};
use tenure_gc::ObjRef;

use super::Position;
use crate::Method;
use crate::compiled::{CompiledFrame, Scope};

/// One activation of a method.
#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Interpreted(Position),
    /// One of those that a compiled frame stands for.
    Compiled(CompiledFrame, &'static Scope),
}

impl Activation {
    #[inline]
    pub fn method(self) -> &'static Method {
        match self {
            Self::Interpreted(position) => position.frame.method(),
            Self::Compiled(_, scope) => scope.method,
        }
    }

    /// The bytecode index, unless it is in a native method or has not begun.
    #[inline]
    pub fn bci(self) -> Option<u16> {
        match self {
            Self::Interpreted(position) => position.stop().map(|stop| stop.bci),
            Self::Compiled(_, scope) => Some(scope.method.translation.get()?.stops[scope.step as usize].bci),
        }
    }

    /// Calls `visit` with each live slot that holds an object, and that object.
    pub fn for_each_reference(self, mut visit: impl FnMut(u16, ObjRef)) {
        match self {
            Self::Interpreted(position) => {
                position.for_each_reference(|slot| _ = position.frame.object(slot).inspect(|&it| visit(slot, it)));
            }
            Self::Compiled(frame, scope) => frame.references(scope).for_each(|(slot, object)| visit(slot, object)),
        }
    }

    /// The object in `slot`, if that is live and holds one.
    pub fn reference(self, slot: u16) -> Option<ObjRef> {
        let mut found = None;
        self.for_each_reference(|other, object| found = found.or((other == slot).then_some(object)));
        found
    }

    /// The objects that it is synchronized on, innermost first. Locking keeps no record of that, so it is read from the code.
    ///
    /// Compilers guard each `synchronized` block with a handler that loads the object from a local and leaves its
    /// monitor. A monitor that was entered in another way is not found.
    pub fn monitors(self) -> Vec<ObjRef> {
        let (method, mut slots) = (self.method(), Vec::new());
        if let Some((code, bci)) = method.code().zip(self.bci()) {
            let handlers = code.handlers.into_iter().filter(|handler| handler.covers(bci));
            slots.extend(handlers.filter_map(|handler| local_released_at(code.bytecode, handler.handler)));
            slots.dedup();
        }
        match method.translation.get() {
            Some(translation) => slots.extend(translation.lock.map(|lock| lock.slot)),
            None if method.access().contains(Access::SYNCHRONIZED) && method.is_static() => {
                return vec![method.class().raw_mirror()];
            }
            None => slots.extend(method.access().contains(Access::SYNCHRONIZED).then_some(0)),
        }
        slots.into_iter().filter_map(|slot| self.reference(slot)).collect()
    }
}

/// The local whose monitor the code at `bci` leaves, having at most stored the exception first.
fn local_released_at(bytecode: &[u8], bci: u16) -> Option<u16> {
    let first = decode(bytecode, bci).ok();
    let mut instructions =
        std::iter::successors(first, |(_, next)| decode(bytecode, *next).ok()).map(|pair| pair.0).peekable();
    instructions.next_if(|instruction| matches!(instruction, Instruction::Store(..)));
    match (instructions.next()?, instructions.next()?) {
        (Instruction::Load(Kind::Reference, local), Instruction::MonitorExit) => Some(local),
        _ => None,
    }
}

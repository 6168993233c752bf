//! Which monitors a frame has entered. Locking keeps no record of that, so it is read from the frame's code.

use tenure_classfile::{Access, Instruction, Kind, decode};
use tenure_gc::ObjRef;

use super::Position;

impl Position {
    /// The objects that the frame is synchronized on, innermost first.
    ///
    /// Compilers guard each `synchronized` block with a handler that loads the object from a local and leaves its
    /// monitor. A monitor that was entered in another way is not found.
    pub fn monitors(self) -> Vec<ObjRef> {
        let (method, mut slots, mut references) = (self.frame.method(), Vec::new(), Vec::new());
        if let Some((code, stop)) = method.code().zip(self.stop()) {
            let handlers = code.handlers.into_iter().filter(|handler| handler.covers(stop.bci));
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
        self.for_each_reference(|slot| references.push(slot));
        slots.into_iter().filter(|slot| references.contains(slot)).filter_map(|slot| self.frame.object(slot)).collect()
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

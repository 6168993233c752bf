//! Frames as stack traces see them.

use crate::interpreter::Position;
use crate::{Handle, Method, Thread};

/// One activation of a method.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The method.
    pub method: &'static Method,
    /// The program counter, as a bytecode index. It is undefined in a native method.
    pub bci: Option<u16>,
}

impl Frame {
    pub(super) fn at(position: Position) -> Self {
        let method = position.frame.method();
        Self { method, bci: (!method.is_native()).then(|| position.stop().map_or(0, |stop| stop.bci)) }
    }

    /// The source line, if the class file says.
    pub fn line(&self) -> Option<u16> {
        self.method.code()?.line_of(self.method.class().constants(), self.bci?)
    }
}

impl Thread {
    /// Its frames, innermost first. Inside a native method, the first is that method's own.
    pub fn frames(&self) -> impl Iterator<Item = Frame> + '_ {
        // SAFETY: this is the stack's own thread, which the borrow keeps from running Java.
        unsafe { self.record.stack.positions() }.map(Frame::at)
    }

    /// The references in these locals of the frame at `depth`, if there is one. A local that is dead reads as null.
    pub fn local_references<const N: usize>(&self, depth: usize, locals: [u16; N]) -> Option<[Option<Handle>; N]> {
        // SAFETY: as in `frames`.
        let position = unsafe { self.record.stack.positions() }.nth(depth)?;
        let mut references = [None; N];
        position.for_each_reference(|slot| {
            if let Some(index) = locals.iter().position(|&local| local == slot) {
                references[index] = position.frame.object(slot).map(|object| self.handle(object));
            }
        });
        Some(references)
    }

    /// Whether `address` is in its VM stack, as the handles of a native method's arguments are.
    pub fn is_in_frame(&self, address: tenure_gc::Address) -> bool {
        self.bounds.vm.contains(&address)
    }
}

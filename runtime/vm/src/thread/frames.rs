//! Frames as stack traces see them.

use crate::interpreter::Position;
use crate::{Method, Thread};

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
}

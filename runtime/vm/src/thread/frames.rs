//! Frames as stack traces see them.

use std::fmt::{self, Display};

use crate::interpreter::Activation;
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
    pub(crate) fn at(activation: Activation) -> Self {
        let method = activation.method();
        Self { method, bci: (!method.is_native()).then(|| activation.bci().unwrap_or(0)) }
    }

    /// The source line, if the class file says.
    pub fn line(&self) -> Option<u16> {
        self.method.code()?.line_of(self.method.class().constants(), self.bci?)
    }

    /// Where it is in the source, as a stack trace says between brackets.
    pub fn place(&self) -> String {
        let class = self.method.class();
        match (class.attributes().source_file(class.constants()), self.line()) {
            _ if self.method.is_native() => "Native Method".to_owned(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.to_string(),
            (None, _) => "Unknown Source".to_owned(),
        }
    }
}

/// As a stack trace spells it, without its module.
impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}({})", self.method.class(), self.method.name(), self.place())
    }
}

impl Thread {
    /// Its frames, innermost first. Inside a native method, the first is that method's own.
    pub fn frames(&self) -> impl Iterator<Item = Frame> + '_ {
        // SAFETY: this is the stack's own thread, which the borrow keeps from running Java.
        unsafe { self.record.stack.activations() }.map(Frame::at)
    }

    /// The references in these locals of the frame at `depth`, if there is one. A local that is dead reads as null.
    pub fn local_references<const N: usize>(&self, depth: usize, locals: [u16; N]) -> Option<[Option<Handle>; N]> {
        // SAFETY: as in `frames`.
        let activation = unsafe { self.record.stack.activations() }.nth(depth)?;
        Some(locals.map(|slot| activation.reference(slot).map(|object| self.handle(object))))
    }

    /// Whether `address` is in its VM stack, as the handles of a native method's arguments are.
    pub fn is_in_frame(&self, address: tenure_gc::Address) -> bool {
        self.bounds.vm.contains(&address)
    }
}

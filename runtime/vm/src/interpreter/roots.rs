//! The references in a thread's frames, for the collector.

use tenure_classfile::Kind;
use tenure_gc::{RootVisitor, StackRoots};

use super::Position;
use crate::ThreadRecord;

impl Position {
    /// Calls `visit` with each slot of the frame that holds a reference.
    #[inline]
    pub fn for_each_reference(self, mut visit: impl FnMut(u16)) {
        let method = self.frame.method();
        if let Some((translation, stop)) = method.translation.get().zip(self.stop()) {
            return translation.for_each_reference(stop, visit);
        }
        let mut slot = 0;
        for kind in method.argument_kinds() {
            if kind == Kind::Reference {
                visit(slot);
            }
            slot += kind.slots();
        }
    }
}

// SAFETY: by I1 the maps name every reference. A young collection leaves out only frames that held no young reference
// at an earlier one and have not run since.
unsafe impl StackRoots for ThreadRecord {
    fn visit(&self, visitor: &mut RootVisitor<'_>) {
        // The outermost frame with a young reference, or else the innermost frame: nothing beneath it is young.
        let mut floor = None;
        // SAFETY: roots are visited in a pause.
        for layer in unsafe { self.stack.layers() } {
            let (position, mut young) = (layer.position, false);
            if position.is_compiled() {
                self.stack.run_of(layer).for_each(|frame| young |= frame.visit(visitor));
            } else {
                position.for_each_reference(|slot| young |= visitor.visit(position.frame.root(slot)));
                let class = position.frame.method().class();
                if visitor.is_full() && !class.group().is_permanent() {
                    visitor.keep_alive(class.raw_mirror());
                }
            }
            if visitor.is_full() {
                continue;
            }
            if young || floor.is_none() {
                floor = Some(position.frame);
            }
            if position.frame.callers_are_clean() {
                break;
            }
        }
        if let Some(frame) = floor {
            frame.mark_callers_clean();
        }
    }
}

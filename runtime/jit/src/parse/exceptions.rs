//! Exceptions that are thrown and caught within one graph, which makes the throw a jump.
//!
//! That takes a handler at a step that the profile has seen an exception come out of. A check that has failed jumps only if
//! the handler never looks at the exception, so none is made. Everything else is the interpreter's to catch.

use std::rc::Rc;

use tenure_vm::{Class, Exception};

use super::flow::Flow;
use super::{Frame, Parsed, Parser, Slots};
use crate::assembler::Path;
use crate::ir::{Known, Op, Test, Value};

/// The profile does not count exceptions, so this is the share of a check's runs that are taken to fail.
const FAILING: f32 = 0.1;

/// A handler in the current frame, or in one that it is inlined into.
struct Catcher {
    class: &'static Class,
    /// How many frames are beneath its own.
    depth: usize,
    flow: Rc<Flow>,
    node: usize,
}

/// A path that waits for the parser to get back to the frame of its handler.
pub(super) struct Thrown {
    path: Path,
    exception: Value,
    catcher: Catcher,
}

/// The handlers that are tried for the current step, as far as the first that cannot be jumped to.
fn catchers(frame: &Frame) -> Vec<Catcher> {
    let (sites, mut found) = (frame.sites(), Vec::new());
    for (depth, (flow, node)) in sites.iter().enumerate().rev() {
        let node = &flow.nodes[*node];
        for (position, class) in flow.listing.caught_classes(node.step).enumerate() {
            let Some((class, &node)) = class.zip(node.handlers.get(position)) else { return found };
            found.push(Catcher { class, depth, flow: flow.clone(), node });
        }
        // Leaving the frame would leave its monitor.
        if flow.listing.lock_slot(node.step).is_some() {
            break;
        }
    }
    found
}

impl Parser<'_, '_> {
    /// Sends `exception` to `catcher` if `test` holds, as it is `likely` to, and otherwise goes on.
    fn jump_if(&mut self, test: Test, likely: f32, exception: Value, catcher: Catcher) {
        let [caught, rest] = self.assembler.branch(test, likely);
        self.thrown.extend(caught.map(|path| Thrown { path, exception, catcher }));
        self.assembler.resume(rest);
    }

    /// Goes on only if `test` holds. Otherwise the current step throws `exception`.
    pub(super) fn check(&mut self, frame: &Frame, test: Test, exception: Exception) {
        let catcher = exception.class().peek().filter(|_| frame.profile().has_thrown()).and_then(|class| {
            let catcher = catchers(frame).into_iter().find(|catcher| class.is_subclass_of(catcher.class));
            catcher.filter(|catcher| catcher.flow.ignores_exception(catcher.node))
        });
        let unmade = self.assembler.null();
        match catcher {
            Some(catcher) => self.jump_if(!test, FAILING, unmade, catcher),
            None => self.assembler.guard(test),
        }
    }

    pub(super) fn check_non_null(&mut self, frame: &Frame, object: Value) {
        let is_null = self.assembler.is_null(object);
        self.check(frame, !is_null, Exception::NullPointer);
    }

    pub(super) fn throw(&mut self, frame: &Frame, exception: Value) -> Parsed {
        self.check_non_null(frame, exception);
        for catcher in catchers(frame) {
            self.jump_if(Test::instance(exception, catcher.class, false), 0.9, exception, catcher);
        }
        let state = self.state_during(frame)?;
        self.assembler.emit_with(Op::Throw, None, &[exception], Known::default(), state);
        Ok(())
    }

    /// Takes the paths that the current step has thrown to the handlers of `frame`, whose `slots` were these before it.
    pub(super) fn catch(&mut self, frame: &mut Frame, slots: &Slots) -> Parsed {
        let depth = frame.outer_methods().count();
        let caught: Vec<_> = self.thrown.extract_if(.., |thrown| thrown.catcher.depth == depth).collect();
        for Thrown { path, exception, catcher } in caught {
            self.assembler.resume(Some(path));
            (frame.slots, frame.is_stale) = (slots.clone(), true);
            frame.set(frame.flow.listing.stack_base(), exception);
            self.go_to(frame, catcher.node)?;
        }
        Ok(())
    }
}

//! The base case of a recursive method, which is inlined where the whole method no longer is.
//!
//! Most calls in a recursion that branches are of its base case. The method's first test is made in place. If it does not
//! choose the base case, the method is called and makes the test again, so the steps before it must change nothing.

use tenure_classfile::Instruction;
use tenure_vm::compiled::{Action, Binding};

use super::flow::Flow;

/// The most steps before the test, and the most in the base case.
const MAX_STEPS: usize = 12;

impl Flow {
    /// If the method begins with the test for a base case, the node at which its other case begins.
    pub fn recursive_case(&self) -> Option<usize> {
        let changes_nothing = |action| {
            matches!(
                action,
                Action::Copy(_)
                    | Action::CopyTwo
                    | Action::Constant(_)
                    | Action::Binary(..)
                    | Action::Compare(_)
                    | Action::Length
                    | Action::Symbolic(Instruction::GetField(_))
            )
        };
        let test = self.straight_from(0).find(|&node| !changes_nothing(self.action(node)))?;
        let (Action::Branch(..), &[taken, other]) = (self.action(test), &self.nodes[test].successors[..]) else {
            return None;
        };
        [(taken, other), (other, taken)].into_iter().find(|&(base, rest)| self.is_base_case(base, rest)).map(|it| it.1)
    }

    /// Whether the code from `start` on returns without a branch, without calling its own method and without `rest`.
    fn is_base_case(&self, start: usize, rest: usize) -> bool {
        let recurses = |node: usize| {
            matches!(self.listing.binding(self.nodes[node].step), Some(Binding::Direct(method) | Binding::Virtual(_, method))
                if method == self.listing.method())
        };
        let mut harmless = self.straight_from(start).take_while(|&node| node != rest && !recurses(node));
        self.nodes[rest].heads.is_none() && harmless.any(|node| matches!(self.action(node), Action::Return(_)))
    }

    /// The nodes from `start` up to the first that has no single successor, while none is in a loop or a `try`.
    fn straight_from(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&node: &usize| if let [only] = self.nodes[node].successors[..] { Some(only) } else { None };
        let is_plain = |&node: &usize| {
            self.nodes[node].heads.is_none() && self.listing.handlers(self.nodes[node].step).next().is_none()
        };
        std::iter::successors(Some(start), next).take(MAX_STEPS).take_while(is_plain)
    }

    fn action(&self, node: usize) -> Action {
        self.listing.steps()[self.nodes[node].step].action
    }
}

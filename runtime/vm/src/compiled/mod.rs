//! The VM's side of compiled code: calling it, serving it, walking its frames and turning them back into interpreted
//! ones. The compiler itself is in a later crate, behind [`Compiler`].
//!
//! Compiled frames are on the native stack, chained by their frame pointers. They save no registers for their callers.
//! A call passes the callee's [`Method`] and then each argument as 64 bits: the first few in registers, and the rest in
//! the thread. The result comes back as 64 bits too. One register always holds the [`Thread`].
//!
//! Invariant K1: whenever a thread is not running, each of its compiled frames is at a [`Site`], which says where in
//! the frame every reference and every value of the interpreter's frames is.
//!
//! Invariant K2: compiled code holds no reference of its own, only the addresses of roots.
//!
//! Compiled code cannot catch what comes out of a call, and has no code for what has not been seen to happen. For both it
//! [deoptimises](deoptimize): the interpreter takes the frame over.

mod arch;
mod code;
mod deoptimize;
mod frames;
mod hierarchy;
pub mod layout;
mod observer;
mod runtime;

pub use self::code::{Code, CodeIndex, FrameState, Recipe, Resumption, Scope, Site, Source, Storage};
pub(crate) use self::frames::{CompiledFrame, ExitFrame, Redirects};
pub use self::hierarchy::Assumption;
pub use self::observer::{Observed, Observer};
pub use self::runtime::{ExitReason, Routine};
pub(crate) use self::runtime::{Registers, enter, interpreter_entry};
pub use crate::interpreter::{Action, Binding, CallShape, Comparison, Direction, Listing, Profile, Step};
pub use crate::method_area::Selector;
use crate::{ClassGroup, Method, Thread};

/// The compiler hears of a method once in this many calls.
pub const CALL_PERIOD: u32 = 128;
/// It hears of a loop once in this many iterations.
pub const LOOP_PERIOD: u32 = 1024;
/// The most slots, headers included, that the interpreted frames behind one compiled frame may take. So many fit in the
/// slack after the VM stack's limit.
pub const MAX_STATE_SLOTS: u16 = 1024;
/// The most bytes in a compiled frame. So many fit in the reserve after the native stack's limit.
pub const MAX_FRAME_SIZE: usize = 16 << 10;

/// How full the code cache is, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeCacheUsage {
    /// What code takes up.
    pub used: usize,
    /// The most that it has taken up.
    pub peak: usize,
    /// The memory behind it.
    pub committed: usize,
    /// The limit.
    pub reserved: usize,
    /// How many pieces of code there are.
    pub entries: usize,
    /// How many have been compiled in all.
    pub compiled: u64,
    /// How long that has taken.
    pub compile_time: std::time::Duration,
}

/// What the VM needs from a compiler. Each method that takes `&mut Thread` may reach a safepoint.
pub trait Compiler: Send + Sync {
    /// How many calls go by between two reports of [`called`](Self::called): a power of two.
    fn call_period(&self) -> u32;

    /// The interpreter has run `method` for another period.
    fn called(&'static self, thread: &mut Thread, method: &'static Method);

    /// The interpreter has gone round the loop at `step` for another period. Returns the address of code that takes over
    /// a frame there, which is good until the next safepoint.
    fn looped(&'static self, thread: &mut Thread, method: &'static Method, step: usize) -> Option<usize>;

    /// A check in `code` has failed, and the interpreter is about to take the frame over.
    fn exited(&'static self, thread: &mut Thread, code: &Code, reason: ExitReason);

    /// `assumption` has stopped holding. No code that rests on it runs once this returns.
    fn broken(&self, thread: &mut Thread, assumption: Assumption);

    /// The groups that are `dead` are about to be freed.
    fn unloading(&self, dead: &dyn Fn(&ClassGroup) -> bool);

    /// How full the code cache is.
    fn usage(&self) -> CodeCacheUsage;

    /// Calls `visit` on each piece of code in the cache.
    fn for_each_code(&self, visit: &mut dyn FnMut(&Code));
}

//! The Java virtual machine proper: objects, the method area, linking, threads and the interpreter.
//!
//! A process has one [`Vm`]. Nearly everything is done through a [`Thread`]. Whatever takes `&mut Thread` can reach a
//! safepoint, where objects move, so objects are held by [`Handle`]. Whatever can throw returns [`Java`].
//!
//! This crate does not boot the class library and has few native methods: it asks its [`Host`] for them.

pub mod compiled;
pub mod conventions;
pub mod events;
mod interpreter;
mod intrinsics;
pub mod known;
mod linking;
mod loading;
mod method_area;
pub mod native;
mod object;
pub mod schedule;
mod thread;
mod value;
mod vm;

pub use interpreter::stepping;
pub use intrinsics::read_clock;
pub use known::{KnownClass, KnownField, KnownMethod};
pub use linking::{MemberTarget, describe_method, is_signature_polymorphic};
pub use loading::{Definition, HiddenOptions};
pub use method_area::{
    Audience, Class, ClassGroup, ClassKind, ClassState, Field, Loader, Method, Module, Package, Primitive,
};
pub use native::{Arguments, NativeFn, NativeTable};
pub use object::{ArrayElement, FieldValue, Handle};
pub use thread::{
    AttachedThread, Awaited, Backtrace, Detail, Exception, Frame, Java, LocalFrames, MAX_TRACE_DEPTH, OwnedMonitor,
    Shortage, Snapshot, Thread, ThreadAttributes, ThreadRecord, ThreadSnapshot, Throw,
};
pub use value::Value;
pub use vm::{Host, Verification, Vm, VmError, VmOptions, vm};

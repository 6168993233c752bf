//! What the tools that look into the VM need to hear of. The launcher supplies them.

use std::sync::OnceLock;

use tenure_vm::{Handle, NativeTable, Shortage, Thread};

pub(crate) static OBSERVER: OnceLock<&'static dyn Observer> = OnceLock::new();

pub(crate) fn observer() -> &'static dyn Observer {
    *OBSERVER.get().expect("the launch has begun")
}

/// Follows the life of the VM.
pub trait Observer: Sync {
    /// The VM exists and SIGQUIT is handled, but no class is loaded yet.
    fn vm_created(&self);

    /// SIGQUIT has arrived. It is called on the dispatcher thread.
    fn quit_signal(&self, thread: &mut Thread);

    /// See [`Host::out_of_memory`](tenure_vm::Host::out_of_memory).
    fn out_of_memory(&self, thread: &mut Thread, shortage: Shortage);

    /// An `OutOfMemoryError` is being constructed, as it is for direct memory and for threads.
    fn constructing_out_of_memory(&self, thread: &mut Thread);

    /// See [`Host::uncaught`](tenure_vm::Host::uncaught).
    fn uncaught(&self, thread: &mut Thread, exception: Handle);

    /// The process is about to exit. Other threads may still be running.
    fn exiting(&self);

    /// The native methods of the class library that it implements.
    fn natives(&self) -> NativeTable;
}

//! What the JDK's class library needs from the VM: native methods, JNI, the `JVM_*` entry points and booting.
//!
//! Start at [`launch`]. `binding` gives a native method a Rust function of `natives` or `management` if one has a row
//! for it, and otherwise a C function in a library. Those libraries call back through `jni` and `exports`.
//! Whatever differs between the JDK's releases is in `release`.

mod binding;
mod boot;
mod clocks;
mod exports;
mod installation;
mod jni;
mod library;
mod management;
mod mapped_files;
mod natives;
mod observer;
mod options;
mod process;
mod regions;
mod release;
mod settings;
mod signals;
mod unsupported;
mod vm_threads;

pub use boot::{Mode, Task, conclude, has_booted, launch};
pub use clocks::uptime;
pub use installation::{Installation, JdkError, find_jdk};
pub use management::processor_time_nanos;
pub use natives::unsafe_memory;
pub use observer::Observer;
pub use options::{change_vm_option, changed_vm_option, vm_options};
pub use process::{complain, halt, print};
pub use release::Release;
pub use settings::{Assertions, Settings, VmOption, settings};
pub use vm_threads::start_service;

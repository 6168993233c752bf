//! What the JDK's class library needs from the VM: native methods, JNI, the `JVM_*` entry points and booting.
//!
//! Start at [`launch`]. A native method is bound to a Rust function of `natives` or `management` if one has a row for
//! it, and otherwise through `jni` to a C function in a library. Those libraries call back through `jni` and `exports`.
//! Whatever differs between the JDK's releases is in `release`.

mod boot;
mod exports;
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

pub use boot::{Installation, JdkError, Mode, Task, conclude, find_jdk, has_booted, launch, start_service, uptime};
pub use management::processor_time_nanos;
pub use natives::unsafe_memory;
pub use observer::Observer;
pub use options::{change_vm_option, changed_vm_option, vm_options};
pub use process::{complain, halt, print};
pub use release::Release;
pub use settings::{Assertions, Settings, VmOption, settings};

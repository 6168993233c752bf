//! The beans of `java.lang.management` and `com.sun.management`.
//!
//! Their native methods are built in, so the JDK's management libraries are only loaded, and used for the figures of the
//! operating system. Pools and collectors have the names that they have under HotSpot's serial collector.

mod collectors;
mod notifications;
mod pools;
mod runtime;
mod threads;

use std::ffi::c_void;

use tenure_vm::{Arguments, Class, Exception, Java, NativeFn, NativeTable, Thread, Value};

pub use self::threads::processor_time_nanos;
use crate::release::release;

pub(crate) static TABLES: &[NativeTable] =
    &[pools::NATIVES, collectors::NATIVES, notifications::NATIVES, threads::NATIVES, runtime::NATIVES];

/// What a native method of `class` that has no row does instead of calling into HotSpot's management interface.
pub(crate) fn refusal(class: &Class) -> Option<NativeFn> {
    fn refuse(thread: &mut Thread, arguments: Arguments) -> Java<Value> {
        let method = arguments.method();
        let message = format!("tenure does not support {}.{}", method.class(), method.name());
        Err(thread.throw(Exception::UnsupportedOperation, message))
    }
    let is_management = matches!(class.package().name(), b"sun/management" | b"com/sun/management/internal");
    (is_management && !class.is_boot_class("com/sun/management/internal/OperatingSystemImpl")).then_some(refuse)
}

/// The start of the management interface's function table. A library calls nothing further when it is loaded, and [`refusal`] keeps
/// it from being called otherwise.
#[repr(C)]
struct Interface {
    reserved: [usize; 2],
    version: extern "C" fn(*mut c_void) -> i32,
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(version: i32) -> Option<&'static Interface> {
    extern "C" fn interface_version(_: *mut c_void) -> i32 {
        release().management_version
    }
    static INTERFACE: Interface = Interface { reserved: [0; 2], version: interface_version };
    (version == release().management_version).then_some(&INTERFACE)
}

//! What the JDK's class library needs from the VM: native methods, JNI, the `JVM_*` entry points and booting.

mod settings;

pub use settings::{Assertions, Settings, settings};

//! What the command line has settled for the class library.

use std::ffi::OsString;
use std::sync::OnceLock;

use crate::Installation;

pub(crate) static SETTINGS: OnceLock<Settings> = OnceLock::new();

/// The settings of the process's VM.
///
/// # Panics
/// Before the launch.
pub fn settings() -> &'static Settings {
    SETTINGS.get().expect("the launch has begun")
}

/// What the class library can learn of the command line. Text is in the locale's encoding, as the process got it.
#[derive(Clone)]
pub struct Settings {
    /// The JDK whose class library runs.
    pub jdk: Installation,
    /// Where assertions are enabled.
    pub assertions: Assertions,
    /// Whether `System.gc()` does nothing.
    pub disable_explicit_gc: bool,
    /// Whether the class library may read the control group's limits.
    pub use_container_support: bool,
    /// Finds out whether those limits are below what the machine has.
    pub is_contained: fn() -> bool,
    /// Whether the message of a `NullPointerException` says what was null.
    pub describe_nulls: bool,
    /// Whether each JNI call checks its arguments.
    pub check_jni: bool,
    /// Whether the signals that start a shutdown are left alone.
    pub reduce_signal_usage: bool,
    /// The flags that the VM was given, as `RuntimeMXBean.getInputArguments` lists them.
    pub vm_arguments: Vec<OsString>,
    /// The system properties that the VM supplies. A later one overrides an earlier one.
    pub properties: Vec<(OsString, OsString)>,
    /// The `-XX:` settings, as `HotSpotDiagnosticMXBean` shows them.
    pub vm_options: Vec<VmOption>,
}

/// One `-XX:` setting.
#[derive(Clone, Debug)]
pub struct VmOption {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// HotSpot's name for its type.
    pub type_name: &'static str,
    /// The name of a constant of `com.sun.management.VMOption.Origin`.
    pub origin: &'static str,
}

/// The assertion switches, in the form of `java.lang.AssertionStatusDirectives`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assertions {
    /// The default for classes outside the JDK.
    pub user: bool,
    /// The default for the JDK's classes.
    pub system: bool,
    /// Classes by their dotted name, in the order given.
    pub classes: Vec<(String, bool)>,
    /// Packages, with their subpackages, in the order given. The unnamed package is the empty string.
    pub packages: Vec<(String, bool)>,
}

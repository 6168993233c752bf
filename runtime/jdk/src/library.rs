//! Shared libraries, and `libjava`, which the VM opens itself.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

static LIBJAVA: OnceLock<usize> = OnceLock::new();

/// Opens a library, or says why it cannot. Its constructors run, so the thread must not be running Java.
pub(crate) fn open(path: &CStr) -> Result<*mut c_void, String> {
    // SAFETY: running a library's code is what was asked for. `dlerror` has a text for this thread after a failure.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY);
        if library.is_null() {
            Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())
        } else {
            Ok(library)
        }
    }
}

/// Opens one of the JDK's libraries.
pub(crate) fn open_own(java_home: &Path, name: &str) -> Result<*mut c_void, String> {
    open(&CString::new(java_home.join("lib").join(name).as_os_str().as_bytes()).map_err(|error| error.to_string())?)
}

pub(crate) fn open_libjava(java_home: &Path) -> Result<(), String> {
    open_own(java_home, "libjava.so").map(|library| _ = LIBJAVA.set(library as usize))
}

/// The address of one of libjava's symbols.
pub(crate) fn libjava_symbol(name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    // SAFETY: libjava is never closed.
    let address = unsafe { libc::dlsym(*LIBJAVA.get()? as *mut c_void, name.as_ptr()) };
    (!address.is_null()).then_some(address as usize)
}

//! Decoding text with libjava, which knows the locale's encoding.

use std::ffi::{CString, OsStr, c_char};
use std::mem;
use std::os::unix::ffi::OsStrExt;

use tenure_vm::{Exception, Handle, Java, Thread};

use super::call::in_native;
use super::reference::Ref;
use crate::library::libjava_symbol;

/// Makes a string of `text`, which is in the locale's encoding.
pub(crate) fn platform_string(thread: &mut Thread, text: &OsStr) -> Java<Handle> {
    type Decode = unsafe extern "C" fn(*mut Thread, *const c_char) -> Ref;
    if let Some(ascii) = text.to_str().filter(|text| text.is_ascii()) {
        return thread.new_string(ascii);
    }
    let mut string = None;
    if let (Some(decode), Ok(text)) = (libjava_symbol("JNU_NewStringPlatform"), CString::new(text.as_bytes())) {
        // SAFETY: that is the function's signature, and it returns a local reference.
        unsafe {
            let decoded = in_native(thread, |env| mem::transmute::<usize, Decode>(decode)(env, text.as_ptr()))?;
            string = decoded.object(thread);
        }
    }
    string.ok_or_else(|| thread.throw(Exception::Internal, format_args!("cannot decode {text:?}")))
}

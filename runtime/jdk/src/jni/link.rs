//! Finding the C function of a native method: a registered one, or a library's by its mangled name.

use std::fmt::Write;

use tenure_classfile::Utf8;
use tenure_vm::{Exception, Java, Method, NativeFn, Thread};

use super::call;
use crate::library;
use crate::release::release;

/// Gives `method` its C function, and returns what calls that.
pub(crate) fn bind(thread: &mut Thread, method: &'static Method) -> Java<NativeFn> {
    if !call::has_target(method) {
        link(thread, method)?;
    }
    Ok(call::call_c)
}

/// Looks in the libraries of the method's loader, for its short name and then for its long one.
#[cold]
pub(super) fn link(thread: &mut Thread, method: &'static Method) -> Java<()> {
    for symbol in symbols(method.class().name(), method.name(), method.descriptor()) {
        if let Some(function) = thread.scope(|thread| find_symbol(thread, method, &symbol))? {
            call::set_target(method, function);
            return Ok(());
        }
    }
    Err(thread.throw(Exception::UnsatisfiedLink, format_args!("'{method}'")))
}

fn find_symbol(thread: &mut Thread, method: &Method, symbol: &str) -> Java<Option<usize>> {
    let loader = method.class().loader();
    if let Some(function) = loader.is_boot().then(|| library::libjava_symbol(symbol)).flatten() {
        return Ok(Some(function));
    }
    let symbol = thread.new_string(symbol)?;
    Ok(Some((release().find_native)(thread, method, symbol)? as usize).filter(|&function| function != 0))
}

/// The short and the long name, as far as they can be formed.
fn symbols(class: &Utf8, name: &Utf8, descriptor: &Utf8) -> impl Iterator<Item = String> + use<> {
    let short = mangle(class).zip(mangle(name)).map(|(class, name)| format!("Java_{class}_{name}"));
    let parameters = descriptor.as_bytes()[1..].split(|&byte| byte == b')').next().map(Utf8::new).and_then(mangle);
    let long = short.as_ref().zip(parameters).map(|(short, parameters)| format!("{short}__{parameters}"));
    short.into_iter().chain(long)
}

/// `None` if a part of `text` starts with a digit that would be taken for an escape.
fn mangle(text: &Utf8) -> Option<String> {
    let (mut mangled, mut starts_part) = (String::new(), true);
    for unit in text.to_utf16() {
        match u8::try_from(unit).unwrap_or(u8::MAX) {
            b'0'..=b'3' if starts_part => return None,
            byte if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            b'/' => mangled.push('_'),
            b'_' => mangled.push_str("_1"),
            b';' => mangled.push_str("_2"),
            b'[' => mangled.push_str("_3"),
            _ => write!(mangled, "_0{unit:04x}").ok()?,
        }
        starts_part = unit == u16::from(b'/');
    }
    Some(mangled)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(class: &str, name: &str, descriptor: &str) -> Vec<String> {
        let [class, name, descriptor] = [class, name, descriptor].map(|text| Utf8::new(text.as_bytes()));
        symbols(class, name, descriptor).collect()
    }

    #[test]
    fn names_are_escaped_as_the_specification_says() {
        let short = "Java_p_A_00024B_caf_000e9_1x";
        assert_eq!(names("p/A$B", "café_x", "([ILp/C;)V"), [short.to_owned(), format!("{short}___3ILp_C_2")]);
    }

    #[test]
    fn a_name_that_looks_like_an_escape_has_no_symbol() {
        assert!(names("p/1A", "f", "()V").is_empty());
        assert_eq!(names("A", "f", "(Lp/2B;)V"), ["Java_A_f"]);
    }
}

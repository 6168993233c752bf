//! Which combinations of access flags are legal (JVMS 4.1, 4.5, 4.6). Old versions are held to the rules of their day.

use super::Checked;
use crate::{Access, FormatError, Member};

fn has_one_visibility(access: Access) -> bool {
    (access & (Access::PUBLIC | Access::PROTECTED | Access::PRIVATE)).bits().count_ones() <= 1
}

/// `flags` from version `since` on, and nothing before.
fn from_version(major: u16, since: u16, flags: Access) -> Access {
    if major >= since { flags } else { Access::empty() }
}

fn verdict(is_legal: bool, what: &str, access: Access) -> Checked {
    if is_legal {
        return Ok(());
    }
    Err(FormatError::in_class(format_args!("Illegal {what} modifiers"), format_args!(": 0x{:X}", access.bits())))
}

pub(super) fn check_class(access: Access, major: u16) -> Checked {
    let is_legal = if access.contains(Access::INTERFACE) {
        access.contains(Access::ABSTRACT) && !access.intersects(from_version(major, 49, Access::SUPER | Access::ENUM))
    } else {
        !access.intersects(from_version(major, 49, Access::ANNOTATION))
    };
    verdict(is_legal && !access.contains(Access::ABSTRACT | Access::FINAL), "class", access)
}

pub(super) fn check_field(access: Access, in_interface: bool, major: u16) -> Checked {
    let is_legal = if in_interface {
        access.contains(Access::PUBLIC | Access::STATIC | Access::FINAL)
            && !access.intersects(Access::TRANSIENT | from_version(major, 49, Access::ENUM))
    } else {
        true
    };
    verdict(
        is_legal && has_one_visibility(access) && !access.contains(Access::FINAL | Access::VOLATILE),
        "field",
        access,
    )
}

pub(super) fn check_method(method: &Member<'_>, in_interface: bool, major: u16) -> Checked {
    let access = method.access;
    let needs_body = Access::FINAL | Access::NATIVE | Access::PRIVATE | Access::STATIC;
    let strict = if major < 61 { Access::STRICT } else { Access::empty() };
    let mut forbidden = Access::empty();
    if access.contains(Access::ABSTRACT) {
        forbidden |= needs_body | from_version(major, 49, Access::SYNCHRONIZED | strict);
    }
    if method.name == "<init>" {
        forbidden |= Access::STATIC | Access::FINAL | Access::SYNCHRONIZED | Access::NATIVE | Access::ABSTRACT;
        forbidden |= from_version(major, 49, Access::BRIDGE);
    }
    let mut has_required = true;
    if in_interface && method.name != "<clinit>" {
        forbidden |= Access::FINAL | Access::NATIVE | from_version(major, 49, Access::SYNCHRONIZED);
        has_required = match major {
            52.. => access.intersects(Access::PUBLIC | Access::PRIVATE),
            _ => access.contains(Access::PUBLIC | Access::ABSTRACT),
        };
    }
    if has_required && has_one_visibility(access) && !access.intersects(forbidden) {
        return Ok(());
    }
    let rest = format_args!(" has illegal modifiers: 0x{:X}", access.bits());
    Err(FormatError::in_class(format_args!("Method {}", method.name), rest))
}

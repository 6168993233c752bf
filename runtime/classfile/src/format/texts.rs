//! Checks of names and descriptors, each made once however often the text is used.

use foldhash::{HashMap, HashMapExt};

use super::Checked;
use crate::{FormatError, MethodDescriptor, Utf8, descriptor};

/// What a text is used as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

/// What is known of the texts of one class file. A text's address tells which constant it is.
pub(super) struct Texts<'a> {
    /// The roles that a text is fit for, with the number of parameter slots if it is a method descriptor.
    fit: HashMap<(usize, Role), u16>,
    identities: HashMap<usize, usize>,
    first_address: HashMap<&'a Utf8, usize>,
}

fn address(text: &Utf8) -> usize {
    text.as_bytes().as_ptr().addr()
}

impl<'a> Texts<'a> {
    pub fn new(constants: usize) -> Self {
        Self { fit: HashMap::with_capacity(constants / 2), identities: HashMap::new(), first_address: HashMap::new() }
    }

    /// A number that equal texts, and only those, have in common.
    pub fn identity(&mut self, text: &'a Utf8) -> usize {
        *self
            .identities
            .entry(address(text))
            .or_insert_with(|| *self.first_address.entry(text).or_insert(address(text)))
    }

    fn examine(&mut self, text: &Utf8, role: Role) -> Option<u16> {
        if let Some(&slots) = self.fit.get(&(address(text), role)) {
            return Some(slots);
        }
        let is_fit = match role {
            Role::ClassName => descriptor::is_class_name,
            Role::FieldName => descriptor::is_field_name,
            Role::MethodName => descriptor::is_method_name,
            Role::FieldDescriptor => descriptor::is_field_descriptor,
            Role::MethodDescriptor => descriptor::is_method_descriptor,
        };
        is_fit(text).then(|| {
            let slots = if role == Role::MethodDescriptor { MethodDescriptor::new(text).parameter_slots() } else { 0 };
            self.fit.insert((address(text), role), slots);
            slots
        })
    }

    pub fn check(&mut self, text: &Utf8, role: Role) -> Checked {
        self.examine(text, role).map(drop).ok_or_else(|| match role {
            Role::ClassName => FormatError::in_file(format_args!("Illegal class name \"{text}\"")),
            Role::FieldName => FormatError::in_class(format_args!("Illegal field name \"{text}\""), ""),
            Role::MethodName => FormatError::in_class(format_args!("Illegal method name \"{text}\""), ""),
            _ => FormatError::in_file(format_args!("Illegal signature \"{text}\"")),
        })
    }

    /// Checks the name and descriptor of a field, or of something else that has both.
    pub fn check_field(&mut self, what: &str, name: &Utf8, descriptor: &Utf8) -> Checked {
        self.check(name, Role::FieldName)?;
        self.examine(descriptor, Role::FieldDescriptor).map(drop).ok_or_else(|| bad_signature(what, name, descriptor))
    }

    /// Checks a method's descriptor, and returns the slots that its parameters take.
    pub fn check_signature(&mut self, name: &Utf8, descriptor: &Utf8, major: u16) -> Result<u16, FormatError> {
        let suits_name = match name.as_bytes() {
            b"<clinit>" if major >= 51 => descriptor == "()V",
            b"<clinit>" | b"<init>" => descriptor.as_bytes().ends_with(b"V"),
            _ => true,
        };
        let slots = self.examine(descriptor, Role::MethodDescriptor).filter(|_| suits_name);
        slots.ok_or_else(|| bad_signature("Method", name, descriptor))
    }
}

fn bad_signature(what: &str, name: &Utf8, descriptor: &Utf8) -> FormatError {
    FormatError::in_class(format_args!("{what} \"{name}\""), format_args!(" has illegal signature \"{descriptor}\""))
}

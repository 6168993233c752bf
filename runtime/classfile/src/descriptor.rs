//! Names (JVMS 4.2) and descriptors (JVMS 4.3).

use std::fmt::{self, Display};

use crate::Utf8;

/// The most dimensions that an array type may have.
pub(crate) const MAX_DIMENSIONS: usize = 255;

/// What a value is on the operand stack or in a local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An `int`, or anything narrower.
    Int,
    /// A `long`.
    Long,
    /// A `float`.
    Float,
    /// A `double`.
    Double,
    /// An object, an array or null.
    Reference,
}

impl Kind {
    /// How many 32-bit slots it takes.
    pub const fn slots(self) -> u16 {
        match self {
            Self::Long | Self::Double => 2,
            _ => 1,
        }
    }
}

/// The type of a field, parameter or array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldType<'a> {
    /// `Z`
    Boolean,
    /// `B`
    Byte,
    /// `C`
    Char,
    /// `S`
    Short,
    /// `I`
    Int,
    /// `J`
    Long,
    /// `F`
    Float,
    /// `D`
    Double,
    /// A class or an array, named as a class constant would: `java/lang/String` or `[I`.
    Reference(&'a Utf8),
}

/// Each primitive type with its letter and keyword, in the order in which `newarray` numbers them.
pub(crate) const PRIMITIVES: [(FieldType<'static>, u8, &str); 8] = [
    (FieldType::Boolean, b'Z', "boolean"),
    (FieldType::Char, b'C', "char"),
    (FieldType::Float, b'F', "float"),
    (FieldType::Double, b'D', "double"),
    (FieldType::Byte, b'B', "byte"),
    (FieldType::Short, b'S', "short"),
    (FieldType::Int, b'I', "int"),
    (FieldType::Long, b'J', "long"),
];

impl<'a> FieldType<'a> {
    /// The type that a checked field descriptor stands for, in constant time.
    ///
    /// # Panics
    /// If [`Self::parse`] gives `None`.
    #[inline]
    pub fn new(descriptor: &'a Utf8) -> Self {
        Self::parse(descriptor).expect("the text is a field descriptor")
    }

    /// The type that a field descriptor stands for. Only its ends are examined: see [`is_field_descriptor`].
    #[inline]
    pub fn parse(descriptor: &'a Utf8) -> Option<Self> {
        match descriptor.as_bytes() {
            [b'L', name @ .., b';'] => Some(Self::Reference(Utf8::new(name))),
            [b'[', _, ..] => Some(Self::Reference(descriptor)),
            [letter] => PRIMITIVES.iter().find(|row| row.1 == *letter).map(|row| row.0),
            _ => None,
        }
    }

    /// What its values are on the operand stack.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference(_) => Kind::Reference,
        }
    }

    /// The type of its elements, if it is an array.
    pub fn component(self) -> Option<Self> {
        let Self::Reference(name) = self else { return None };
        Self::parse(Utf8::new(name.as_bytes().strip_prefix(b"[")?))
    }

    /// The letter that stands for it in a descriptor, if it is primitive.
    pub fn letter(self) -> Option<u8> {
        PRIMITIVES.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    /// Its keyword in Java, if it is primitive.
    pub fn keyword(self) -> Option<&'static str> {
        PRIMITIVES.iter().find(|row| row.0 == self).map(|row| row.2)
    }
}

/// As Java source spells it: `int[]`, `java.lang.String`.
impl Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut element, mut dimensions) = (*self, 0);
        while let Some(component) = element.component() {
            (element, dimensions) = (component, dimensions + 1);
        }
        match element {
            Self::Reference(name) => name.dotted().fmt(f)?,
            primitive => f.write_str(primitive.keyword().unwrap_or_default())?,
        }
        (0..dimensions).try_for_each(|_| f.write_str("[]"))
    }
}

/// The parameters and result of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDescriptor<'a>(&'a Utf8);

impl<'a> MethodDescriptor<'a> {
    /// Views a descriptor that [`is_method_descriptor`] accepts. Any other reads as far as it makes sense.
    pub const fn new(descriptor: &'a Utf8) -> Self {
        Self(descriptor)
    }

    /// The parameters' types, without the receiver.
    #[inline]
    pub fn parameters(self) -> impl Iterator<Item = FieldType<'a>> + Clone {
        let mut rest = self.after_parenthesis();
        std::iter::from_fn(move || FieldType::parse(take_type(&mut rest)?))
    }

    /// The result's type: `None` for `void`.
    pub fn result(self) -> Option<FieldType<'a>> {
        // A class name may hold a parenthesis, so searching for one would not do.
        let mut rest = self.after_parenthesis();
        while take_type(&mut rest).is_some() {}
        FieldType::parse(Utf8::new(rest.get(1..)?))
    }

    /// How many slots the parameters take, without the receiver.
    pub fn parameter_slots(self) -> u16 {
        self.parameters().fold(0, |slots, parameter| parameter.kind().slots().saturating_add(slots))
    }

    fn after_parenthesis(self) -> &'a [u8] {
        self.0.as_bytes().get(1..).unwrap_or_default()
    }
}

/// Cuts the next field descriptor off a list of parameters.
#[inline]
fn take_type<'a>(rest: &mut &'a [u8]) -> Option<&'a Utf8> {
    let element = rest.iter().position(|&byte| byte != b'[')?;
    let last = match rest[element] {
        b')' => return None,
        b'L' => rest.iter().position(|&byte| byte == b';')?,
        _ => element,
    };
    rest.split_off(..=last).map(Utf8::new)
}

/// The number of dimensions of the type that a class constant names.
pub(crate) fn dimensions(name: &Utf8) -> usize {
    name.as_bytes().iter().take_while(|&&byte| byte == b'[').count()
}

/// Whether a field or a local variable may have this name.
pub fn is_field_name(name: &Utf8) -> bool {
    !name.is_empty() && !name.as_bytes().iter().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

/// Whether a method may have this name.
pub fn is_method_name(name: &Utf8) -> bool {
    let is_special = || name == "<init>" || name == "<clinit>";
    is_field_name(name) && (!name.as_bytes().iter().any(|byte| matches!(byte, b'<' | b'>')) || is_special())
}

/// Whether a class constant may hold this: a name with slashes, or an array's descriptor.
pub fn is_class_name(name: &Utf8) -> bool {
    if name.starts_with("[") { is_field_descriptor(name) } else { is_binary_name(name) }
}

fn is_binary_name(name: &Utf8) -> bool {
    name.as_bytes().split(|&byte| byte == b'/').all(|part| is_field_name(Utf8::new(part)))
}

/// Whether this is a field descriptor, of at most 255 dimensions.
pub fn is_field_descriptor(descriptor: &Utf8) -> bool {
    let dimensions = dimensions(descriptor);
    dimensions <= MAX_DIMENSIONS
        && match FieldType::parse(Utf8::new(&descriptor.as_bytes()[dimensions..])) {
            Some(FieldType::Reference(name)) => is_binary_name(name),
            primitive => primitive.is_some(),
        }
}

/// Whether this is a method descriptor, however many parameters it has.
pub fn is_method_descriptor(descriptor: &Utf8) -> bool {
    let Some(mut rest) = descriptor.as_bytes().strip_prefix(b"(") else { return false };
    std::iter::from_fn(|| take_type(&mut rest)).all(is_field_descriptor)
        && rest.strip_prefix(b")").is_some_and(|result| result == b"V" || is_field_descriptor(Utf8::new(result)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(ascii: &str) -> &Utf8 {
        Utf8::new(ascii.as_bytes())
    }

    #[test]
    fn a_method_descriptor_comes_apart() {
        let descriptor = MethodDescriptor::new(text("(J[[La/B);Z)[D"));
        let parameters: Vec<_> = descriptor.parameters().map(|parameter| parameter.to_string()).collect();
        assert_eq!(parameters, ["long", "a.B)[][]", "boolean"]);
        assert_eq!(descriptor.parameter_slots(), 4);
        assert_eq!(descriptor.result(), Some(FieldType::Reference(text("[D"))));
        assert_eq!(MethodDescriptor::new(text("()V")).result(), None);
    }

    #[test]
    fn malformed_descriptors_and_names_are_refused() {
        for bad in ["", "(", "()", "(V)V", "(L;)V", "([)V", "(La)V", "()VV", "()[V", "(La//b;)V", "()La;b;", "I"] {
            assert!(!is_method_descriptor(text(bad)), "{bad}");
        }
        for bad in ["", "a/", "/a", "a.b", "a;", "[", "[a", "[La"] {
            assert!(!is_class_name(text(bad)), "{bad}");
        }
        assert!(is_method_name(text("<init>")) && !is_method_name(text("<a>")) && is_field_name(text("<a>")));
        assert!(is_class_name(text(&("[".repeat(255) + "I"))) && !is_class_name(text(&("[".repeat(256) + "I"))));
    }
}

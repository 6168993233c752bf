//! The constant pool (JVMS 4.4), read in place.

use crate::format_error::require;
use crate::reader::Reader;
use crate::{FormatError, Row, Utf8};

/// The byte that begins each kind of entry.
pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// An entry, with the names that it refers to looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Text that other entries refer to.
    Utf8(&'a Utf8),
    /// An `int`.
    Integer(i32),
    /// A `float`.
    Float(f32),
    /// A `long`.
    Long(i64),
    /// A `double`.
    Double(f64),
    /// A class or an array type, such as `java/lang/String` or `[I`.
    Class(&'a Utf8),
    /// A string literal.
    String(&'a Utf8),
    /// A field, method or interface method.
    Member(MemberRef<'a>),
    /// A name and a descriptor.
    NameAndType(&'a Utf8, &'a Utf8),
    /// A method handle, with the index of its member.
    MethodHandle(HandleKind, u16),
    /// A method type, by its descriptor.
    MethodType(&'a Utf8),
    /// A constant that a bootstrap method computes.
    Dynamic(DynamicRef<'a>),
    /// A call site that a bootstrap method links.
    InvokeDynamic(DynamicRef<'a>),
}

/// What a [`MemberRef`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A field.
    Field,
    /// A method of a class.
    Method,
    /// A method of an interface.
    InterfaceMethod,
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// Which kind of entry this is.
    pub kind: MemberKind,
    /// The entry of the class in which to look.
    pub class_index: u16,
    /// The name of that class.
    pub class_name: &'a Utf8,
    /// The member's name.
    pub name: &'a Utf8,
    /// The member's descriptor.
    pub descriptor: &'a Utf8,
}

/// A dynamically computed constant or call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicRef<'a> {
    /// An index into the `BootstrapMethods` attribute.
    pub bootstrap_index: u16,
    /// The name passed to the bootstrap method.
    pub name: &'a Utf8,
    /// A field descriptor for a constant, a method descriptor for a call site.
    pub descriptor: &'a Utf8,
}

/// What a method handle does. The discriminants are the reference kinds of JVMS 5.4.3.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum HandleKind {
    /// Reads an instance field.
    GetField = 1,
    /// Reads a static field.
    GetStatic,
    /// Writes an instance field.
    PutField,
    /// Writes a static field.
    PutStatic,
    /// Calls as `invokevirtual` does.
    InvokeVirtual,
    /// Calls as `invokestatic` does.
    InvokeStatic,
    /// Calls as `invokespecial` does.
    InvokeSpecial,
    /// Allocates an object and calls its constructor.
    NewInvokeSpecial,
    /// Calls as `invokeinterface` does.
    InvokeInterface,
}

impl HandleKind {
    /// The kind with the given number.
    pub fn from_number(number: u8) -> Option<Self> {
        use HandleKind::*;
        let fields = [GetField, GetStatic, PutField, PutStatic];
        let methods = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        fields.into_iter().chain(methods).find(|&kind| kind as u8 == number)
    }
}

/// A class's constants. The shorthands are for indices that the format checks or the type flow have vouched for: they
/// panic on an entry of another kind, where [`Self::get`] and the `try_` forms never do.
#[derive(Clone, Copy)]
pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    offsets: &'a [u32],
}

impl<'a> ConstantPool<'a> {
    /// Joins a whole class file and the [`pool_offsets`](crate::ClassFile::pool_offsets) that parsing it gave.
    pub const fn new(bytes: &'a [u8], offsets: &'a [u32]) -> Self {
        Self { bytes, offsets }
    }

    /// One more than the highest index.
    pub fn len(self) -> usize {
        self.offsets.len()
    }

    /// Whether there is not even the unused entry 0.
    pub fn is_empty(self) -> bool {
        self.offsets.is_empty()
    }

    /// The major version of the class file.
    pub fn major_version(self) -> u16 {
        self.bytes.get(6..8).map_or(0, u16::decode)
    }

    /// The entry at `index`: `None` for 0, the slot after a long or double, and any index past the end.
    pub fn get(self, index: u16) -> Option<Constant<'a>> {
        let (tag, mut body) = self.entry(index)?;
        Some(match tag {
            tag::UTF8 => Constant::Utf8(self.try_utf8(index)?),
            tag::INTEGER => Constant::Integer(i32::from_be_bytes(body.array().ok()?)),
            tag::FLOAT => Constant::Float(f32::from_be_bytes(body.array().ok()?)),
            tag::LONG => Constant::Long(i64::from_be_bytes(body.array().ok()?)),
            tag::DOUBLE => Constant::Double(f64::from_be_bytes(body.array().ok()?)),
            tag::CLASS => Constant::Class(self.try_class_name(index)?),
            tag::STRING => Constant::String(self.try_utf8(body.u16().ok()?)?),
            tag::NAME_AND_TYPE => self.name_and_type(index).map(|(name, ty)| Constant::NameAndType(name, ty))?,
            tag::METHOD_HANDLE => Constant::MethodHandle(HandleKind::from_number(body.u8().ok()?)?, body.u16().ok()?),
            tag::METHOD_TYPE => Constant::MethodType(self.try_utf8(body.u16().ok()?)?),
            tag::DYNAMIC => Constant::Dynamic(self.try_dynamic(index)?),
            tag::INVOKE_DYNAMIC => Constant::InvokeDynamic(self.try_dynamic(index)?),
            _ => Constant::Member(self.try_member(index)?),
        })
    }

    /// The text at `index`.
    #[inline]
    pub fn utf8(self, index: u16) -> &'a Utf8 {
        self.try_utf8(index).expect("the constant is text")
    }

    /// The name of the class at `index`.
    pub fn class_name(self, index: u16) -> &'a Utf8 {
        self.try_class_name(index).expect("the constant is a class")
    }

    /// The field or method reference at `index`.
    pub fn member(self, index: u16) -> MemberRef<'a> {
        self.try_member(index).expect("the constant is a field or a method")
    }

    /// The dynamic constant or call site at `index`.
    pub fn dynamic(self, index: u16) -> DynamicRef<'a> {
        self.try_dynamic(index).expect("the constant is dynamic")
    }

    /// The text at `index`, if that is what it holds.
    #[inline]
    pub fn try_utf8(self, index: u16) -> Option<&'a Utf8> {
        let (tag::UTF8, mut body) = self.entry(index)? else { return None };
        let length = body.u16().ok()?;
        body.take(length.into()).ok().map(Utf8::new)
    }

    /// The name of the class at `index`, if that is what it holds.
    #[inline]
    pub fn try_class_name(self, index: u16) -> Option<&'a Utf8> {
        let (tag::CLASS, mut body) = self.entry(index)? else { return None };
        self.try_utf8(body.u16().ok()?)
    }

    /// The field or method reference at `index`, if that is what it holds.
    pub fn try_member(self, index: u16) -> Option<MemberRef<'a>> {
        let kind = match self.tag(index) {
            tag::FIELD => MemberKind::Field,
            tag::METHOD => MemberKind::Method,
            tag::INTERFACE_METHOD => MemberKind::InterfaceMethod,
            _ => return None,
        };
        let [class_index, name_and_type] = self.operands(index)?;
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(MemberRef { kind, class_index, class_name: self.try_class_name(class_index)?, name, descriptor })
    }

    fn try_dynamic(self, index: u16) -> Option<DynamicRef<'a>> {
        let (tag::DYNAMIC | tag::INVOKE_DYNAMIC) = self.tag(index) else { return None };
        let [bootstrap_index, name_and_type] = self.operands(index)?;
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(DynamicRef { bootstrap_index, name, descriptor })
    }

    #[inline]
    pub(crate) fn name_and_type(self, index: u16) -> Option<(&'a Utf8, &'a Utf8)> {
        let tag::NAME_AND_TYPE = self.tag(index) else { return None };
        let [name, descriptor] = self.operands(index)?;
        Some((self.try_utf8(name)?, self.try_utf8(descriptor)?))
    }

    /// The tag at `index`, or 0 where there is no entry.
    #[inline]
    pub(crate) fn tag(self, index: u16) -> u8 {
        self.entry(index).map_or(0, |(tag, _)| tag)
    }

    /// The indices that the entry at `index` begins with.
    #[inline]
    pub(crate) fn operands<const N: usize>(self, index: u16) -> Option<[u16; N]> {
        self.entry(index)?.1.take(2 * N).ok().map(Row::decode)
    }

    #[inline]
    fn entry(self, index: u16) -> Option<(u8, Reader<'a>)> {
        let offset = *self.offsets.get(usize::from(index)).filter(|&&offset| offset != 0)?;
        let (&tag, body) = self.bytes.get(offset as usize..)?.split_first()?;
        Some((tag, Reader::new(body)))
    }
}

impl std::fmt::Debug for ConstantPool<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries((1..self.len() as u16).filter_map(|index| Some((index, self.get(index)?)))).finish()
    }
}

/// Steps over the pool, and returns where in a file of `file_length` bytes each entry begins. A gap gets 0.
pub(crate) fn scan(reader: &mut Reader<'_>, file_length: usize) -> Result<Vec<u32>, FormatError> {
    let count = usize::from(reader.u16()?);
    require!(count >= 1, "Illegal constant pool size {count}");
    let mut offsets = Vec::with_capacity(count.min(file_length));
    offsets.push(0);
    while offsets.len() < count {
        offsets.push((file_length - reader.rest.len()) as u32);
        let size = match reader.u8()? {
            tag::UTF8 => reader.u16()?.into(),
            tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
            tag::METHOD_HANDLE => 3,
            tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE | tag::DYNAMIC | tag::INVOKE_DYNAMIC => 4,
            tag::LONG | tag::DOUBLE => {
                require!(offsets.len() < count, "Invalid constant pool entry {}", count - 1);
                offsets.push(0);
                8
            }
            tag => return Err(FormatError::in_file(format_args!("Unknown constant tag {tag}"))),
        };
        reader.take(size)?;
    }
    Ok(offsets)
}

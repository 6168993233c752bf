//! Attributes (JVMS 4.7), found by name and decoded on request.
//!
//! An attribute that is newer than its class file means nothing there, and is neither checked nor returned. No view
//! fails: what the format checks would have refused reads as absent.

use crate::reader::{Reader, Truncated};
use crate::{Access, Code, ConstantPool, Row, Table, Utf8};

/// The attributes of a class, member, method body or record component.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a>(&'a [u8]);

/// A row of `InnerClasses`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    /// The constant of the nested class.
    pub inner_index: u16,
    /// The constant of the class that it is a member of: `None` for a local or anonymous class.
    pub outer_index: Option<u16>,
    /// Its name in the source: `None` for an anonymous class.
    pub simple_name: Option<&'a Utf8>,
    /// Its flags in the source.
    pub access: Access,
}

/// Where a local or anonymous class is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    /// The constant of the enclosing class.
    pub class_index: u16,
    /// The method's name and descriptor: `None` in an initializer.
    pub method: Option<(&'a Utf8, &'a Utf8)>,
}

/// A component of a record class.
#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    /// Its name.
    pub name: &'a Utf8,
    /// Its field descriptor.
    pub descriptor: &'a Utf8,
    /// Its signature and annotations.
    pub attributes: Attributes<'a>,
}

/// A row of `BootstrapMethods`.
#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    /// The constant of the method handle to call.
    pub handle_index: u16,
    /// The constants to pass to it.
    pub arguments: Table<'a, u16>,
}

/// A row of `MethodParameters`. Reflection, not loading, is what rejects a bad one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    /// The unchecked constant of its name, or 0 for none.
    pub name_index: u16,
    /// Its flags.
    pub access: Access,
}

impl Row for MethodParameter {
    const SIZE: usize = 4;

    fn decode(bytes: &[u8]) -> Self {
        let [name_index, access] = Row::decode(bytes);
        Self { name_index, access: Access::from_bits_retain(access) }
    }
}

/// The first major version in which the attribute called `name` has a meaning.
pub(crate) fn introduced_in(name: &[u8]) -> u16 {
    match name {
        b"Signature" | b"EnclosingMethod" | b"LocalVariableTypeTable" | b"AnnotationDefault" => 49,
        _ if name.starts_with(b"Runtime") => 49,
        b"StackMapTable" => 50,
        b"BootstrapMethods" => 51,
        b"NestHost" | b"NestMembers" => 55,
        b"Record" => 60,
        b"PermittedSubclasses" => 61,
        _ => 0,
    }
}

impl<'a> Attributes<'a> {
    /// Steps over a count and that many attributes.
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, Truncated> {
        let count = reader.u16()?;
        let start = reader.rest;
        for _ in 0..count {
            reader.u16()?;
            reader.sized()?;
        }
        Ok(Self(&start[..start.len() - reader.rest.len()]))
    }

    /// Each attribute's name, as a constant, and its body.
    pub fn iter(self) -> impl Iterator<Item = (u16, &'a [u8])> {
        let mut reader = Reader::new(self.0);
        std::iter::from_fn(move || Some((reader.u16().ok()?, reader.sized().ok()?)))
    }

    /// The body of the first attribute called `name`.
    pub fn find(self, pool: ConstantPool<'_>, name: &str) -> Option<&'a [u8]> {
        self.find_all(pool, name).next()
    }

    pub(crate) fn find_all(self, pool: ConstantPool<'_>, name: &str) -> impl Iterator<Item = &'a [u8]> {
        let is_wanted = move |found: &Utf8| {
            found.as_bytes() == name.as_bytes() && pool.major_version() >= introduced_in(name.as_bytes())
        };
        self.iter().filter(move |&(index, _)| pool.try_utf8(index).is_some_and(is_wanted)).map(|(_, body)| body)
    }

    fn open(self, pool: ConstantPool<'_>, name: &str) -> Option<Reader<'a>> {
        self.find(pool, name).map(Reader::new)
    }

    fn index(self, pool: ConstantPool<'_>, name: &str) -> Option<u16> {
        self.open(pool, name)?.u16().ok()
    }

    fn table<T: Row>(self, pool: ConstantPool<'_>, name: &str) -> Option<Table<'a, T>> {
        self.open(pool, name)?.table().ok()
    }

    /// The items of an attribute that holds a count and that many items.
    fn list<T, F: FnMut(&mut Reader<'a>) -> Option<T>>(
        self,
        pool: ConstantPool<'_>,
        name: &str,
        mut item: F,
    ) -> Option<impl Iterator<Item = T> + use<'a, T, F>> {
        let mut reader = self.open(pool, name)?;
        Some((0..reader.u16().ok()?).map_while(move |_| item(&mut reader)))
    }

    /// A method's body.
    pub fn code(self, pool: ConstantPool<'_>) -> Option<Code<'a>> {
        Code::read(&mut self.open(pool, "Code")?).ok()
    }

    /// The constant that a static field starts with. On an instance field it is unchecked, and to be ignored.
    pub fn constant_value(self, pool: ConstantPool<'_>) -> Option<u16> {
        self.index(pool, "ConstantValue")
    }

    /// The name of the file that a class was compiled from.
    pub fn source_file(self, pool: ConstantPool<'a>) -> Option<&'a Utf8> {
        pool.try_utf8(self.index(pool, "SourceFile")?)
    }

    /// The generic signature.
    pub fn signature(self, pool: ConstantPool<'a>) -> Option<&'a Utf8> {
        pool.try_utf8(self.index(pool, "Signature")?)
    }

    /// The constants of the classes in a method's `throws` clause.
    pub fn exceptions(self, pool: ConstantPool<'_>) -> Table<'a, u16> {
        self.table(pool, "Exceptions").unwrap_or_default()
    }

    /// The nested classes that a class declares or mentions.
    pub fn inner_classes(self, pool: ConstantPool<'a>) -> impl Iterator<Item = InnerClass<'a>> {
        self.table(pool, "InnerClasses").unwrap_or_default().map(move |[inner_index, outer, name, flags]: [u16; 4]| {
            InnerClass {
                inner_index,
                outer_index: (outer != 0).then_some(outer),
                simple_name: pool.try_utf8(name),
                access: Access::of_class(flags, pool.major_version()),
            }
        })
    }

    /// Where a local or anonymous class is declared.
    pub fn enclosing_method(self, pool: ConstantPool<'a>) -> Option<EnclosingMethod<'a>> {
        let mut reader = self.open(pool, "EnclosingMethod")?;
        Some(EnclosingMethod { class_index: reader.u16().ok()?, method: pool.name_and_type(reader.u16().ok()?) })
    }

    /// The constant of the class that this one claims as its nest's host.
    pub fn nest_host(self, pool: ConstantPool<'_>) -> Option<u16> {
        self.index(pool, "NestHost")
    }

    /// The constants of the classes that a nest's host admits.
    pub fn nest_members(self, pool: ConstantPool<'_>) -> Table<'a, u16> {
        self.table(pool, "NestMembers").unwrap_or_default()
    }

    /// The constants of the classes that may extend this one, if it is sealed.
    pub fn permitted_subclasses(self, pool: ConstantPool<'_>) -> Option<Table<'a, u16>> {
        self.table(pool, "PermittedSubclasses")
    }

    /// The components, if the class is a record.
    pub fn record_components(self, pool: ConstantPool<'a>) -> Option<impl Iterator<Item = RecordComponent<'a>>> {
        self.list(pool, "Record", move |reader| {
            let (name, descriptor) = (pool.try_utf8(reader.u16().ok()?)?, pool.try_utf8(reader.u16().ok()?)?);
            Some(RecordComponent { name, descriptor, attributes: Attributes::read(reader).ok()? })
        })
    }

    /// A class's bootstrap methods, in the order that dynamic constants count them.
    pub fn bootstrap_methods(self, pool: ConstantPool<'_>) -> impl Iterator<Item = BootstrapMethod<'a>> + use<'a> {
        let method = |reader: &mut Reader<'a>| {
            Some(BootstrapMethod { handle_index: reader.u16().ok()?, arguments: reader.table().ok()? })
        };
        self.list(pool, "BootstrapMethods", method).into_iter().flatten()
    }

    /// The names and flags of a method's parameters, if they were compiled in.
    pub fn method_parameters(self, pool: ConstantPool<'_>) -> Option<Table<'a, MethodParameter>> {
        let mut reader = self.open(pool, "MethodParameters")?;
        let count = reader.u8().ok()?;
        reader.rows(count.into()).ok()
    }

    /// The descriptors of the annotations that are visible at run time, up to the first malformed one.
    pub fn annotation_types(self, pool: ConstantPool<'a>) -> impl Iterator<Item = &'a Utf8> {
        let annotation = move |reader: &mut Reader<'a>| {
            let descriptor = pool.try_utf8(reader.u16().ok()?)?;
            skip_annotation_elements(reader).ok().map(|()| descriptor)
        };
        self.list(pool, "RuntimeVisibleAnnotations", annotation).into_iter().flatten()
    }

    /// Whether an annotation such as `Ljava/lang/Deprecated;` is visible at run time.
    pub fn has_annotation(self, pool: ConstantPool<'a>, descriptor: &str) -> bool {
        self.annotation_types(pool).any(|found| found == descriptor)
    }
}

/// Steps over an annotation's name-value pairs. The input chooses how deeply they nest, so this does not recurse.
fn skip_annotation_elements(reader: &mut Reader<'_>) -> Result<(), Truncated> {
    let mut enclosing = Vec::new();
    let (mut remaining, mut named) = (reader.u16()?, true);
    loop {
        while remaining == 0 {
            let Some(outer) = enclosing.pop() else { return Ok(()) };
            (remaining, named) = outer;
        }
        remaining -= 1;
        reader.take(if named { 2 } else { 0 })?;
        let tag = reader.u8()?;
        reader.take(match tag {
            b'[' => 0,
            b'e' => 4,
            _ => 2,
        })?;
        if let b'@' | b'[' = tag {
            enclosing.push((remaining, named));
            (remaining, named) = (reader.u16()?, tag == b'@');
        }
    }
}

//! The outline of a class file (JVMS 4.1).

use crate::format_error::require;
use crate::reader::Reader;
use crate::{Access, Attributes, Code, ConstantPool, FormatError, FormatErrorKind, Table, Utf8, format, pool};

/// How far to distrust a class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// All the format checks of JVMS 4.8.
    Full {
        /// The newest version to accept: 44 plus the Java release.
        max_major: u16,
        /// Whether to accept files that use that release's preview features.
        preview: bool,
    },
    /// Only what it takes to find the parts: for the JDK's own classes.
    Trusted,
}

/// A class file's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// 44 plus the Java release.
    pub major: u16,
    /// From major version 56, either 0 or 65535 for preview features.
    pub minor: u16,
}

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Its flags. Those of `<clinit>` are reduced to `STATIC`, as the others are to be ignored.
    pub access: Access,
    /// Its name.
    pub name: &'a Utf8,
    /// Its descriptor.
    pub descriptor: &'a Utf8,
    /// Its attributes.
    pub attributes: Attributes<'a>,
}

impl<'a> Member<'a> {
    /// The body of a method that is neither abstract nor native.
    pub fn code(&self, pool: ConstantPool<'_>) -> Option<Code<'a>> {
        self.attributes.code(pool)
    }
}

/// A class file, cut into its parts.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    /// The whole file.
    pub bytes: &'a [u8],
    /// Its version.
    pub version: Version,
    /// Where each constant begins: see [`ConstantPool::new`].
    pub pool_offsets: Vec<u32>,
    /// The class's flags.
    pub access: Access,
    /// The constant that names this class.
    pub this_class: u16,
    /// The class's name.
    pub name: &'a Utf8,
    /// The superclass's name. Only `java/lang/Object` has none.
    pub super_name: Option<&'a Utf8>,
    /// The names of the direct superinterfaces.
    pub interfaces: Vec<&'a Utf8>,
    /// The declared fields.
    pub fields: Vec<Member<'a>>,
    /// The declared methods.
    pub methods: Vec<Member<'a>>,
    /// The class's own attributes.
    pub attributes: Attributes<'a>,
}

impl<'a> ClassFile<'a> {
    /// Reads a class file, in time and memory proportional to its size.
    pub fn parse(bytes: &'a [u8], checks: Checks) -> Result<Self, FormatError> {
        require!(u32::try_from(bytes.len()).is_ok(), "More than 4 GiB");
        let mut reader = Reader::new(bytes);
        let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
        require!(magic == 0xcafe_babe, "Incompatible magic value {magic}");
        let version = Version { major, minor };
        if let Checks::Full { max_major, preview } = checks {
            format::check_version(version, max_major, preview)?;
        }

        let pool_offsets = pool::scan(&mut reader, bytes.len())?;
        let pool = ConstantPool::new(bytes, &pool_offsets);
        let access = Access::of_class(reader.u16()?, major);
        if access.contains(Access::MODULE) {
            let reason = " is not a class because access_flag ACC_MODULE is set";
            return Err(FormatError::around_name(FormatErrorKind::NotAClass, "", reason));
        }
        // The names outlive the offsets, which move into the result.
        let rebase = |text: &Utf8| {
            let start = text.as_bytes().as_ptr().addr() - bytes.as_ptr().addr();
            Utf8::new(&bytes[start..start + text.len()])
        };
        let class_name = |index: u16, problem: &str| match pool.try_class_name(index) {
            Some(name) => Ok(rebase(name)),
            None => Err(FormatError::in_file(format_args!("{problem} {index}"))),
        };
        let text = |index: u16, what: &str, part: &str| match pool.try_utf8(index) {
            Some(text) => Ok(rebase(text)),
            None => Err(FormatError::in_file(format_args!("Invalid constant pool index {index} for {what} {part}"))),
        };
        let members = |reader: &mut Reader<'a>, what: &str, flags: fn(u16) -> Access| {
            let count = usize::from(reader.u16()?);
            let mut members = Vec::with_capacity(count.min(reader.rest.len()));
            for _ in 0..count {
                members.push(Member {
                    access: flags(reader.u16()?),
                    name: text(reader.u16()?, what, "name")?,
                    descriptor: text(reader.u16()?, what, "signature")?,
                    attributes: Attributes::read(reader)?,
                });
            }
            Ok::<_, FormatError>(members)
        };

        let (this_class, super_class) = (reader.u16()?, reader.u16()?);
        let name = class_name(this_class, "Invalid this class index")?;
        let is_root = super_class == 0 && name == "java/lang/Object";
        let super_name = if is_root { None } else { Some(class_name(super_class, "Invalid superclass index")?) };
        let interfaces: Table<'_, u16> = reader.table()?;
        let interfaces = interfaces.map(|index| class_name(index, "Interface name has bad constant pool index"));
        let interfaces = interfaces.collect::<Result<_, _>>()?;
        let fields = members(&mut reader, "field", Access::of_field)?;
        let mut methods = members(&mut reader, "method", Access::of_method)?;
        for method in methods.iter_mut().filter(|method| method.name == "<clinit>") {
            require!(major < 51 || method.access.contains(Access::STATIC), "Method <clinit> is not static");
            method.access = Access::STATIC;
        }
        let attributes = Attributes::read(&mut reader)?;
        if !reader.rest.is_empty() {
            return Err(FormatError::around_name(
                FormatErrorKind::Malformed,
                "Extra bytes at the end of class file ",
                "",
            ));
        }

        let class = Self {
            bytes,
            version,
            pool_offsets,
            access,
            this_class,
            name,
            super_name,
            interfaces,
            fields,
            methods,
            attributes,
        };
        if checks != Checks::Trusted {
            format::check(&class)?;
        }
        Ok(class)
    }

    /// The constant pool.
    pub fn pool(&self) -> ConstantPool<'_> {
        ConstantPool::new(self.bytes, &self.pool_offsets)
    }
}

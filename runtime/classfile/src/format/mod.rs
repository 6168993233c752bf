//! Format checking (JVMS 4.8), in HotSpot's words where it has any.
//!
//! Any number of constants and members may share one long text, so what is learnt about a text is remembered, and the
//! checks take time in proportion to the file.

mod attributes;
mod constants;
mod flags;
mod texts;

use foldhash::{HashSet, HashSetExt};

use self::texts::{Role, Texts};
use crate::format_error::require;
use crate::{Access, ClassFile, ConstantPool, FormatError, FormatErrorKind, Member, Version};

type Checked = Result<(), FormatError>;

/// The most slots that a method's parameters may take, with the receiver.
const MAX_PARAMETER_SLOTS: u16 = 255;

pub(crate) fn check_version(Version { major, minor }: Version, max_major: u16, preview: bool) -> Checked {
    let version = format_args!("(class file version {major}.{minor})");
    let (before, after) = match (major, minor) {
        (..45, _) => ("", format!(" {version} was compiled with an invalid major version")),
        _ if major > max_major => (
            "",
            format!(
                " has been compiled by a more recent version of the Java Runtime {version}, this version of the Java \
                 Runtime only recognizes class file versions up to {max_major}.0"
            ),
        ),
        (..56, _) | (_, 0) => return Ok(()),
        (_, u16::MAX) if major != max_major => (
            "",
            format!(
                " {version} was compiled with preview features that are unsupported. This version of the Java Runtime \
                 only recognizes preview features for class file version {max_major}.{minor}"
            ),
        ),
        (_, u16::MAX) if preview => return Ok(()),
        (_, u16::MAX) => {
            ("Preview features are not enabled for ", format!(" {version}. Try running with '--enable-preview'"))
        }
        _ => ("", format!(" {version} was compiled with an invalid non-zero minor version")),
    };
    Err(FormatError::around_name(FormatErrorKind::UnsupportedVersion, before, after))
}

/// Checks all that cutting the file into parts has not.
pub(crate) fn check(class: &ClassFile<'_>) -> Checked {
    let pool = class.pool();
    let mut checker = Checker { class, pool, major: class.version.major, texts: Texts::new(pool.len()) };
    checker.constants()?;
    checker.header()?;
    checker.fields()?;
    checker.methods()?;
    checker.class_attributes()
}

struct Checker<'a> {
    class: &'a ClassFile<'a>,
    pool: ConstantPool<'a>,
    major: u16,
    texts: Texts<'a>,
}

impl<'a> Checker<'a> {
    fn is_interface(&self) -> bool {
        self.class.access.contains(Access::INTERFACE)
    }

    fn header(&mut self) -> Checked {
        let class = self.class;
        flags::check_class(class.access, self.major)?;
        require!(!class.name.starts_with("["), "Bad class name");
        if let Some(super_name) = class.super_name {
            require!(!super_name.starts_with("["), "Bad superclass name");
        }
        let extends_object = class.super_name.is_some_and(|name| name == "java/lang/Object");
        require!(extends_object || !self.is_interface(), "Interfaces must have java.lang.Object as superclass");
        let mut seen = HashSet::new();
        for &name in &class.interfaces {
            require!(!name.starts_with("["), "Bad interface name");
            require!(seen.insert(name), "Duplicate interface name \"{name}\"");
        }
        Ok(())
    }

    fn fields(&mut self) -> Checked {
        for field in &self.class.fields {
            flags::check_field(field.access, self.is_interface(), self.major)?;
            self.texts.check_field("Field", field.name, field.descriptor)?;
            self.field_attributes(field)?;
        }
        self.no_duplicates("field", &self.class.fields)
    }

    fn methods(&mut self) -> Checked {
        for method in &self.class.methods {
            self.texts.check(method.name, Role::MethodName)?;
            let receiver = u16::from(!method.access.contains(Access::STATIC));
            let slots =
                self.texts.check_signature(method.name, method.descriptor, self.major)?.saturating_add(receiver);
            require!(slots <= MAX_PARAMETER_SLOTS, "Too many arguments in method signature");
            require!(method.name != "<init>" || !self.is_interface(), "Interface cannot have a method named <init>");
            flags::check_method(method, self.is_interface(), self.major)?;
            self.method_attributes(method, slots)?;
        }
        self.no_duplicates("method", &self.class.methods)
    }

    fn no_duplicates(&mut self, what: &str, members: &[Member<'a>]) -> Checked {
        let mut seen = HashSet::with_capacity(members.len());
        for &Member { name, descriptor, .. } in members {
            let key = (self.texts.identity(name), self.texts.identity(descriptor));
            require!(seen.insert(key), "Duplicate {what} name \"{name}\" with signature \"{descriptor}\"");
        }
        Ok(())
    }
}

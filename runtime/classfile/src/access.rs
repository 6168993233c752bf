//! Access flags.

bitflags::bitflags! {
    /// The flags of a class, field, method or parameter. Some bits mean different things for each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u16 {
        /// Visible everywhere.
        const PUBLIC = 0x0001;
        /// Visible within the nest.
        const PRIVATE = 0x0002;
        /// Visible within the package and to subclasses.
        const PROTECTED = 0x0004;
        /// Belongs to the class, not to an instance.
        const STATIC = 0x0008;
        /// Cannot be extended, overridden or assigned again.
        const FINAL = 0x0010;
        /// Class: `invokespecial` has its modern meaning.
        const SUPER = 0x0020;
        /// Method: a call holds a monitor.
        const SYNCHRONIZED = 0x0020;
        /// Field: accesses are sequentially consistent.
        const VOLATILE = 0x0040;
        /// Method: generated to forward to an override with another descriptor.
        const BRIDGE = 0x0040;
        /// Field: not serialized.
        const TRANSIENT = 0x0080;
        /// Method: the last parameter collects a variable number of arguments.
        const VARARGS = 0x0080;
        /// Method: implemented outside Java.
        const NATIVE = 0x0100;
        /// Class: an interface.
        const INTERFACE = 0x0200;
        /// Has no instances, or no body.
        const ABSTRACT = 0x0400;
        /// Method: `strictfp`.
        const STRICT = 0x0800;
        /// Absent from the source.
        const SYNTHETIC = 0x1000;
        /// Class: an annotation interface.
        const ANNOTATION = 0x2000;
        /// An enum class or one of its constants.
        const ENUM = 0x4000;
        /// Class: a module descriptor.
        const MODULE = 0x8000;
        /// Parameter: declared implicitly.
        const MANDATED = 0x8000;
    }
}

impl Access {
    /// The flags of a class or inner class, less the bits that `major` leaves unassigned.
    pub(crate) fn of_class(bits: u16, major: u16) -> Self {
        let mut access =
            Self::from_bits_retain(bits) - (Self::VOLATILE | Self::TRANSIENT | Self::NATIVE | Self::STRICT);
        if major < 53 {
            access -= Self::MODULE;
        }
        // Old compilers left ABSTRACT off interfaces.
        if major < 50 && access.contains(Self::INTERFACE) {
            access |= Self::ABSTRACT;
        }
        access
    }

    /// The flags of a field, less the unassigned bits.
    pub(crate) fn of_field(bits: u16) -> Self {
        Self::from_bits_retain(bits & 0x50df)
    }

    /// The flags of a method, less the unassigned bits.
    pub(crate) fn of_method(bits: u16) -> Self {
        Self::from_bits_retain(bits & 0x1dff)
    }
}

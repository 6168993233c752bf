//! The primitive types.

use tenure_classfile::FieldType;

macro_rules! primitives {
    ($($variant:ident $name:literal $code:literal $size:literal $wrapper:literal;)*) => {
        /// A primitive type, or `void`.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Primitive { $(#[doc = $name] $variant,)* }

        impl Primitive {
            /// Every one, in the order of their discriminants.
            pub const ALL: [Self; 9] = [$(Self::$variant),*];

            /// The keyword in Java source.
            pub fn name(self) -> &'static str { match self { $(Self::$variant => $name),* } }

            /// The letter in a descriptor.
            pub fn code(self) -> u8 { match self { $(Self::$variant => $code),* } }

            /// Bytes in a field or an array element.
            pub fn size(self) -> u32 { match self { $(Self::$variant => $size),* } }

            /// The name of the class that boxes it.
            pub fn wrapper(self) -> &'static str { match self { $(Self::$variant => $wrapper),* } }
        }
    };
}

primitives! {
    Boolean "boolean" b'Z' 1 "java/lang/Boolean";
    Byte "byte" b'B' 1 "java/lang/Byte";
    Char "char" b'C' 2 "java/lang/Character";
    Short "short" b'S' 2 "java/lang/Short";
    Int "int" b'I' 4 "java/lang/Integer";
    Long "long" b'J' 8 "java/lang/Long";
    Float "float" b'F' 4 "java/lang/Float";
    Double "double" b'D' 8 "java/lang/Double";
    Void "void" b'V' 0 "java/lang/Void";
}

impl Primitive {
    /// The primitive type that `field_type` is, or `None` for a reference type.
    pub fn of(field_type: FieldType<'_>) -> Option<Self> {
        Some(match field_type {
            FieldType::Boolean => Self::Boolean,
            FieldType::Byte => Self::Byte,
            FieldType::Char => Self::Char,
            FieldType::Short => Self::Short,
            FieldType::Int => Self::Int,
            FieldType::Long => Self::Long,
            FieldType::Float => Self::Float,
            FieldType::Double => Self::Double,
            FieldType::Reference(_) => return None,
        })
    }
}

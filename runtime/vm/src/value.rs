//! Java values as Rust code passes them around.

use tenure_classfile::Kind;

use crate::Handle;

/// An argument or result of a Java method. `boolean`, `byte`, `char` and `short` travel as `Int`.
#[derive(Clone, Copy)]
pub enum Value {
    /// The result of a `void` method.
    Void,
    /// An `int`, or something narrower.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A reference, or null.
    Object(Option<Handle>),
}

impl Value {
    /// The null reference.
    pub const NULL: Self = Self::Object(None);

    /// Its kind, unless it is `Void`.
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::Void => return None,
            Self::Int(_) => Kind::Int,
            Self::Long(_) => Kind::Long,
            Self::Float(_) => Kind::Float,
            Self::Double(_) => Kind::Double,
            Self::Object(_) => Kind::Reference,
        })
    }

    /// The bits that it has in a frame. Those of a reference hold until the next safepoint.
    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Int(value) => u64::from(value as u32),
            Self::Long(value) => value as u64,
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
            Self::Object(handle) => handle.map_or(0, |handle| handle.raw().bits().into()),
        }
    }
}

macro_rules! variants {
    ($($accessor:ident $variant:ident $rust:ty, from $($narrow:ty),*;)*) => {
        impl Value {$(
            #[doc = concat!("The content of a `", stringify!($variant), "`.\n\n# Panics\nIf it is another variant.")]
            #[track_caller]
            pub fn $accessor(self) -> $rust {
                let Self::$variant(value) = self else { panic!(concat!("expected ", stringify!($variant))) };
                value
            }
        )*}
        $($(impl From<$narrow> for Value {
            #[inline]
            fn from(value: $narrow) -> Self { Self::$variant(value.into()) }
        })*)*
    };
}

variants! {
    int Int i32, from i32, i16, u16, i8, bool;
    long Long i64, from i64;
    float Float f32, from f32;
    double Double f64, from f64;
    object Object Option<Handle>, from Option<Handle>, Handle;
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Void
    }
}

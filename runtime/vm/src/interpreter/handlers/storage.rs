//! How each type is kept in a field or an array element, and how it looks in a slot.

use crate::interpreter::op::Number;

/// A type in the heap. Floating-point numbers and references move as the integers of their size.
pub(super) trait Stored: Copy {
    /// The type in a frame.
    type Wide: Number;

    fn widen(self) -> Self::Wide;
    fn narrow(value: Self::Wide) -> Self;
}

/// A `boolean`, of which a store keeps only the lowest bit.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Boolean(u8);

macro_rules! stored {
    ($($stored:ty, $wide:ty: |$this:ident| $widen:expr, |$value:ident| $narrow:expr;)*) => {$(
        impl Stored for $stored {
            type Wide = $wide;

            #[inline(always)]
            fn widen(self) -> $wide {
                let $this = self;
                $widen
            }

            #[inline(always)]
            fn narrow($value: $wide) -> Self { $narrow }
        }
    )*};
}

stored! {
    Boolean, i32: |this| this.0.into(), |value| Boolean(value as u8 & 1);
    i8, i32: |this| this.into(), |value| value as i8;
    u16, i32: |this| this.into(), |value| value as u16;
    i16, i32: |this| this.into(), |value| value as i16;
    i32, i32: |this| this, |value| value;
    i64, i64: |this| this, |value| value;
}

/// Evaluates `$pick` with `$stored` naming the [`Stored`] type of a `FieldType`.
macro_rules! by_storage {
    ($field_type:expr, $stored:ident => $pick:expr) => {{
        use tenure_classfile::FieldType;
        macro_rules! with {
            ($type:ty) => {{
                type $stored = $type;
                $pick
            }};
        }
        match $field_type {
            FieldType::Boolean => with!($crate::interpreter::handlers::storage::Boolean),
            FieldType::Byte => with!(i8),
            FieldType::Char => with!(u16),
            FieldType::Short => with!(i16),
            FieldType::Int | FieldType::Float | FieldType::Reference(_) => with!(i32),
            FieldType::Long | FieldType::Double => with!(i64),
        }
    }};
}
pub(super) use by_storage;

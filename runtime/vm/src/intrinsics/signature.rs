//! Lets an intrinsic be an ordinary function whose parameters mirror the Java ones, the receiver first. It returns
//! `None` to decline, as does a parameter that is an `ObjRef` for null.

use tenure_gc::ObjRef;

use crate::Thread;
use crate::interpreter::FramePointer;

/// Builds a table of intrinsics.
macro_rules! intrinsics {
    ($($class:literal { $($name:tt $descriptor:tt => $function:expr,)* })*) => {
        &[$(($class, &[$(
            ($name, $descriptor, {
                use $crate::interpreter::FramePointer;
                extern "C" fn entry(thread: &mut $crate::Thread, arguments: FramePointer, result: FramePointer) -> bool {
                    $crate::intrinsics::signature::Function::call(&$function, thread, arguments, result).is_some()
                }
                entry
            }),
        )*]),)*]
    };
}
pub(super) use intrinsics;

/// A type that an intrinsic takes or returns.
pub(super) trait Operand: Sized {
    const SLOTS: u16;

    fn read(slot: FramePointer) -> Option<Self>;
    fn write(self, slot: FramePointer);
}

macro_rules! operands {
    ($($rust:ty, $slots:literal: |$from:pat_param| $read:expr, |$value:pat_param, $to:pat_param| $write:expr;)*) => {$(
        impl Operand for $rust {
            const SLOTS: u16 = $slots;

            #[inline(always)]
            fn read($from: FramePointer) -> Option<Self> { $read }

            #[inline(always)]
            fn write(self, $to: FramePointer) {
                let $value = self;
                $write
            }
        }
    )*};
}

operands! {
    (), 0: |_| Some(()), |(), _| ();
    bool, 1: |slot| Some(slot.get::<i32>(0) != 0), |value, slot| slot.set(0, i32::from(value));
    i8, 1: |slot| Some(slot.get::<i32>(0) as i8), |value, slot| slot.set(0, i32::from(value));
    i16, 1: |slot| Some(slot.get::<i32>(0) as i16), |value, slot| slot.set(0, i32::from(value));
    u16, 1: |slot| Some(slot.get::<i32>(0) as u16), |value, slot| slot.set(0, i32::from(value));
    i32, 1: |slot| Some(slot.get(0)), |value, slot| slot.set(0, value);
    i64, 2: |slot| Some(slot.get(0)), |value, slot| slot.set(0, value);
    f32, 1: |slot| Some(slot.get(0)), |value, slot| slot.set(0, value);
    f64, 2: |slot| Some(slot.get(0)), |value, slot| slot.set(0, value);
    ObjRef, 1: |slot| slot.object(0), |value, slot| slot.set(0, value.bits());
    Option<ObjRef>, 1: |slot| Some(slot.object(0)), |value, slot| slot.set(0, ObjRef::encode(value));
}

/// A Rust function that can be an intrinsic. It may leave out parameters from the end.
pub(super) trait Function<Parameters> {
    fn call(&self, thread: &mut Thread, arguments: FramePointer, result: FramePointer) -> Option<()>;
}

macro_rules! arities {
    ($first:ident $($rest:ident)*) => { arities!(@one $first $($rest)*); arities!($($rest)*); };
    () => { arities!(@one); };
    (@one $($parameter:ident)*) => {
        impl<Body, R: Operand, $($parameter: Operand),*> Function<($($parameter,)*)> for Body
        where
            Body: Fn(&mut Thread $(, $parameter)*) -> Option<R>,
        {
            #[inline(always)]
            fn call(&self, thread: &mut Thread, _arguments: FramePointer, result: FramePointer) -> Option<()> {
                let mut _next = 0;
                self(thread $(, {
                    _next += $parameter::SLOTS;
                    $parameter::read(_arguments.offset(_next - $parameter::SLOTS))?
                })*).map(|value| value.write(result))
            }
        }
    };
}

arities!(A B C D E F G);

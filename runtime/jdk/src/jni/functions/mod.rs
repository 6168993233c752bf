//! The JNI function table.

mod arrays;
mod buffers;
mod classes;
mod exceptions;
mod fields;
mod methods;
mod objects;
mod strings;

use std::ffi::c_void;
use std::mem::offset_of;
use std::sync::LazyLock;

use jni_sys::JNINativeInterface__24 as Layout;
use tenure_vm::Handle;

use self::methods::{Construct, Static, Virtual};
use super::convert::{Element, JniType, Storable};
use super::entry::{Function, ORDINARY, Rules, UNSCOPED, WHILE_CRITICAL, WHILE_THROWING};

struct Table([usize; size_of::<Layout>() / size_of::<usize>()]);

/// What a `JNIEnv` points to.
pub(crate) fn table() -> *const c_void {
    static TABLE: LazyLock<Table> = LazyLock::new(Table::new);
    TABLE.0.as_ptr().cast()
}

macro_rules! slot {
    ($name:ident) => {
        offset_of!(Layout, $name) / size_of::<usize>()
    };
}

/// Fills the slot of each name, or the one that is `$index` places after it.
macro_rules! fill {
    ($table:ident[$index:expr] $($rules:expr => { $($name:ident: $function:expr,)* })*) => {
        $($($table.0[slot!($name) + $index] = Function::entry::<{ $rules }>($function);)*)*
    };
}

impl Table {
    fn new() -> Self {
        const ON_SCOPE: Rules = WHILE_THROWING | UNSCOPED;
        let mut table = Self([0; _]);
        fill! { table[0]
            ORDINARY => {
                GetVersion: classes::version,
                GetJavaVM: classes::java_vm,
                DefineClass: classes::define,
                FindClass: classes::find,
                GetSuperclass: classes::superclass,
                IsAssignableFrom: classes::is_assignable,
                GetModule: classes::module,
                RegisterNatives: classes::register_natives,
                UnregisterNatives: classes::unregister_natives,
                Throw: exceptions::throw,
                ThrowNew: exceptions::throw_new,
                NewGlobalRef: objects::new_global,
                NewWeakGlobalRef: objects::new_weak,
                NewLocalRef: objects::new_local,
                EnsureLocalCapacity: objects::ensure_capacity,
                GetObjectRefType: objects::reference_type,
                IsSameObject: objects::is_same,
                AllocObject: crate::natives::instantiate,
                GetObjectClass: objects::class_of,
                IsInstanceOf: objects::is_instance,
                IsVirtualThread: objects::is_virtual_thread,
                MonitorEnter: objects::monitor_enter,
                GetMethodID: methods::id::<false>,
                GetStaticMethodID: methods::id::<true>,
                FromReflectedMethod: methods::from_reflected,
                ToReflectedMethod: methods::to_reflected,
                GetFieldID: fields::id::<false>,
                GetStaticFieldID: fields::id::<true>,
                FromReflectedField: fields::from_reflected,
                ToReflectedField: fields::to_reflected,
                NewString: strings::new,
                NewStringUTF: strings::new_utf,
                GetStringLength: strings::length,
                GetStringUTFLength: strings::utf_length,
                GetStringUTFLengthAsLong: strings::long_utf_length,
                GetStringChars: strings::chars,
                GetStringUTFChars: strings::utf_chars,
                GetStringRegion: strings::region,
                GetStringUTFRegion: strings::utf_region,
                GetArrayLength: arrays::length,
                NewObjectArray: arrays::new_of_objects,
                GetObjectArrayElement: arrays::element,
                SetObjectArrayElement: arrays::set_element,
                NewDirectByteBuffer: buffers::new_direct,
                GetDirectBufferAddress: buffers::direct_address,
                GetDirectBufferCapacity: buffers::direct_capacity,
            }
            WHILE_THROWING => {
                ExceptionOccurred: exceptions::occurred,
                ExceptionDescribe: exceptions::describe,
                ExceptionClear: exceptions::clear,
                FatalError: exceptions::fatal_error,
                DeleteGlobalRef: objects::delete_global,
                DeleteWeakGlobalRef: objects::delete_weak,
                MonitorExit: objects::monitor_exit,
                ReleaseStringChars: strings::release,
                ReleaseStringUTFChars: strings::release,
            }
            ON_SCOPE => {
                PushLocalFrame: objects::push_frame,
                PopLocalFrame: objects::pop_frame,
                DeleteLocalRef: objects::delete_local,
            }
            WHILE_CRITICAL => {
                GetPrimitiveArrayCritical: arrays::open_critical,
                GetStringCritical: strings::chars,
            }
            WHILE_CRITICAL | WHILE_THROWING => {
                ExceptionCheck: exceptions::is_pending,
                ReleasePrimitiveArrayCritical: arrays::close_critical,
                ReleaseStringCritical: strings::release,
            }
        }
        table.put_three(slot!(NewObject), methods::three_forms::<Construct, Option<Handle>>());
        table.storable::<Option<Handle>>(0);
        table.primitive::<u8>(1);
        table.primitive::<i8>(2);
        table.primitive::<u16>(3);
        table.primitive::<i16>(4);
        table.primitive::<i32>(5);
        table.primitive::<i64>(6);
        table.primitive::<f32>(7);
        table.primitive::<f64>(8);
        table.callable::<()>(9);
        table
    }

    fn put_three(&mut self, first: usize, entries: [usize; 3]) {
        self.0[first..][..3].copy_from_slice(&entries);
    }

    /// Fills in the calls that return `T`. Each family has its types in one order, in which `T` is at `index`.
    fn callable<T: JniType>(&mut self, index: usize) {
        self.put_three(slot!(CallObjectMethod) + 3 * index, methods::three_forms::<Virtual, T>());
        self.put_three(slot!(CallNonvirtualObjectMethod) + 3 * index, methods::three_nonvirtual_forms::<T>());
        self.put_three(slot!(CallStaticObjectMethod) + 3 * index, methods::three_forms::<Static, T>());
    }

    fn storable<T: Storable>(&mut self, index: usize) {
        self.callable::<T>(index);
        fill! { self[index]
            ORDINARY => {
                GetObjectField: fields::get::<T>,
                SetObjectField: fields::set::<T>,
                GetStaticObjectField: fields::get_static::<T>,
                SetStaticObjectField: fields::set_static::<T>,
            }
        }
    }

    fn primitive<T: Element>(&mut self, index: usize) {
        self.storable::<T>(index);
        fill! { self[index - 1]
            ORDINARY => {
                NewBooleanArray: arrays::new::<T>,
                GetBooleanArrayElements: arrays::lend::<T>,
                GetBooleanArrayRegion: arrays::region::<T>,
                SetBooleanArrayRegion: arrays::set_region::<T>,
            }
            WHILE_THROWING => {
                ReleaseBooleanArrayElements: arrays::take_back::<T>,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_reserved_slots_are_empty() {
        let Table(slots) = Table::new();
        let empty: Vec<_> = (0..slots.len()).filter(|&index| slots[index] == 0).collect();
        assert_eq!((slots.len(), empty), (236, vec![0, 1, 2, 3]));
    }
}

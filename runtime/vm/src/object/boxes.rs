//! `Integer` and the other classes that box a primitive value.

use tenure_classfile::Utf8;

use crate::method_area::OnceRef;
use crate::{Class, Field, Handle, Java, Primitive, Thread, Value, vm};

/// The `value` field of each primitive type's box, once it has been used.
static VALUE_FIELDS: [OnceRef<Field>; 9] = [const { OnceRef::new() }; 9];

fn value_field(primitive: Primitive, class: &'static Class) -> &'static Field {
    let cache = &VALUE_FIELDS[primitive as usize];
    cache.get().unwrap_or_else(|| {
        let field = class.declared_field(Utf8::new(b"value"), Utf8::new(&[primitive.code()]));
        cache.publish(field.expect("each box has the field `value`"))
    })
}

impl Thread {
    /// Puts `value` in a new box for `primitive`, which is not `void`.
    pub fn box_value(&mut self, primitive: Primitive, value: Value) -> Java<Handle> {
        let class = match VALUE_FIELDS[primitive as usize].get() {
            Some(field) => field.class(),
            None => self.load_class(vm().boot_loader(), Utf8::new(primitive.wrapper().as_bytes()))?,
        };
        self.initialize(class)?;
        let object = self.allocate(class)?;
        self.set_field(Some(object), value_field(primitive, class), value);
        Ok(object)
    }

    /// The type and value in `object`, if it is a box.
    pub fn unbox(&self, object: Handle) -> Option<(Primitive, Value)> {
        let class = self.class_of(object);
        let mut boxed = Primitive::ALL.into_iter().filter(|&primitive| primitive != Primitive::Void);
        let primitive = boxed.find(|primitive| class.is_boot_class(primitive.wrapper()))?;
        Some((primitive, self.get_field(Some(object), value_field(primitive, class))))
    }
}

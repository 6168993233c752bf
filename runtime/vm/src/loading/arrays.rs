//! The classes that have no class file: arrays and primitive types (JVMS 5.3.3).

use tenure_classfile::{Access, Utf8};

use crate::known::{CLONEABLE, OBJECT};
use crate::object::array_base;
use crate::{Class, ClassKind, Exception, Java, KnownClass, Primitive, Thread, vm};

const MAX_DIMENSIONS: usize = 255;

impl Thread {
    /// The class of arrays of `component`.
    ///
    /// # Errors
    /// `IllegalArgumentException` for `void` or more than 255 dimensions.
    #[inline]
    pub fn array_class(&mut self, component: &'static Class) -> Java<&'static Class> {
        match component.array_class.get() {
            Some(class) => Ok(class),
            None => self.scope(|thread| thread.create_array_class(component)),
        }
    }

    #[cold]
    fn create_array_class(&mut self, component: &'static Class) -> Java<&'static Class> {
        static SERIALIZABLE: KnownClass = KnownClass::new("java/io/Serializable");
        let name = [b"[", &*component.descriptor()].concat();
        if component.primitive() == Some(Primitive::Void)
            || name.iter().take_while(|&&b| b == b'[').count() > MAX_DIMENSIONS
        {
            return Err(self.throw_bare(Exception::IllegalArgument));
        }
        let (group, object) = (component.group, OBJECT.get(self)?);
        let name = Utf8::new(self.store_slice(group, name)?);
        let mut class = Class::blank(name, ClassKind::Array(component), group, component.package);
        class.access = component.access & Access::PUBLIC | Access::FINAL | Access::ABSTRACT;
        class.vtable = object.vtable;
        class.fields_end = array_base(component.value_size());
        let interfaces = [CLONEABLE.get(self)?, SERIALIZABLE.get(self)?];
        self.store_supertypes(&mut class, Some(object), &interfaces)?;
        class.shape = Some(self.define_array_shape(&class)?);

        let class = &*self.store(group, class)?;
        let mirror = self.create_mirror(class, None, None)?;
        if !group.is_permanent() {
            self.retain_with_class(component, mirror)?;
        }
        let winner = component.array_class.publish(class);
        if winner == class {
            group.lock().classes.push(class);
        }
        Ok(winner)
    }

    /// Makes the class of a primitive type.
    pub(crate) fn create_primitive_class(&mut self, primitive: Primitive) -> Java<&'static Class> {
        let (group, name) = (vm().boot_loader().group(), Utf8::new(primitive.name().as_bytes()));
        let class = Class::blank(name, ClassKind::Primitive(primitive), group, OBJECT.get(self)?.package);
        let class = &*self.store(group, class)?;
        self.create_mirror(class, None, None)?;
        Ok(class)
    }
}

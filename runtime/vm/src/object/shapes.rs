//! Describing the layout of each class's objects to the collector.

use tenure_gc::{Element, ReferenceKind, Shape, ShapeId};

use crate::loading::reference_offsets;
use crate::thread::Shortage;
use crate::{Class, ClassGroup, Field, Java, Thread, vm};

fn instance_fields(class: &Class) -> impl Iterator<Item = &'static Field> {
    let inherited = class.superclasses.iter().flat_map(|class| class.fields);
    inherited.chain(class.fields).filter(|field| !field.is_static())
}

/// How weakly instances of `class` hold their referent, with the offsets of `referent` and `discovered`.
fn reference_layout(class: &Class) -> Option<(ReferenceKind, u32, u32)> {
    class.superclasses.get(1).filter(|class| class.is_boot_class("java/lang/ref/Reference"))?;
    let offset = |name: &str| instance_fields(class).find(|field| field.name() == name).map(Field::offset);
    let kind = match class.superclasses.get(2).copied().unwrap_or(class).name().as_bytes() {
        b"java/lang/ref/SoftReference" => ReferenceKind::Soft { timestamp: offset("timestamp")? },
        b"java/lang/ref/WeakReference" => ReferenceKind::Weak,
        b"java/lang/ref/FinalReference" => ReferenceKind::Final { next: offset("next")? },
        b"java/lang/ref/PhantomReference" => ReferenceKind::Phantom,
        _ => return None,
    };
    Some((kind, offset("referent")?, offset("discovered")?))
}

impl Thread {
    fn define_shape(&mut self, group: &ClassGroup, shape: Shape<'_>) -> Java<ShapeId> {
        // A layout of ours is always valid, so the only refusal is that the indices have run out.
        let shape = vm().heap().define_shape(shape).map_err(|_| self.throw_out_of_memory(Shortage::ClassIndices))?;
        group.lock().shapes.push(shape);
        Ok(shape)
    }

    pub(crate) fn define_instance_shape(&mut self, class: &Class) -> Java<ShapeId> {
        let (size, references) = (class.instance_size(), &reference_offsets(instance_fields(class))[..]);
        let shape = match reference_layout(class) {
            Some((kind, referent, discovered)) => Shape::Reference { size, references, kind, referent, discovered },
            None => Shape::Object { size, references },
        };
        self.define_shape(class.group, shape)
    }

    pub(crate) fn define_array_shape(&mut self, class: &Class) -> Java<ShapeId> {
        let primitive = class.component().and_then(Class::primitive);
        let element = primitive.map_or(Element::Reference, |primitive| Element::Plain(primitive.size() as u8));
        self.define_shape(class.group, Shape::Array { element, base: class.fields_end })
    }

    /// The shape and size of the mirror of `class`: an instance of `java_lang_class` followed by the statics.
    pub(super) fn define_mirror_shape(&mut self, class: &Class, java_lang_class: &Class) -> Java<(ShapeId, u32)> {
        let statics = || class.fields.iter().filter(|field| field.is_static());
        let field_size = |field: &Field| crate::Primitive::of(field.field_type()).map_or(4, crate::Primitive::size);
        let Some(end) = statics().map(|field| field.offset() + field_size(field)).max() else {
            return Ok((java_lang_class.shape.expect("it is a concrete class"), java_lang_class.instance_size()));
        };
        let (size, references) =
            (end.next_multiple_of(8), reference_offsets(instance_fields(java_lang_class).chain(statics())));
        Ok((self.define_shape(class.group, Shape::Object { size, references: &references })?, size))
    }
}

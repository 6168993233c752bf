//! Where fields go in an object.

use tenure_classfile::{Access, Attributes, FieldType, Member, Utf8};

use crate::conventions::conventions;
use crate::method_area::{Field, OnceRef, Primitive};

pub(super) const HEADER_SIZE: u32 = 8;

/// State that the VM keeps in instances of the boot loader's classes: the class, and the field's name and descriptor.
const INJECTED: &[(&str, &str, &str)] = &[
    ("java/lang/Class", "vmClass", "J"),
    ("java/lang/Class", "resolvedReferences", "[Ljava/lang/Object;"),
    ("java/lang/Class", "retained", "[Ljava/lang/Object;"),
    ("java/lang/Class", "initializationError", "Ljava/lang/Throwable;"),
    ("java/lang/ClassLoader", "vmLoader", "J"),
    ("java/lang/ClassLoader", "retained", "[Ljava/lang/Object;"),
    ("java/lang/Module", "vmModule", "J"),
    ("java/lang/invoke/MemberName", "vmTarget", "J"),
];

/// The declared fields of a class, and then the injected ones, with no offsets yet.
pub(super) fn fields_of(declared: &[Member<'static>], class: &Utf8, boot: bool) -> Vec<Field> {
    let injected = INJECTED.iter().chain(conventions().injected_fields);
    let injected = injected.filter(|(holder, ..)| boot && class == *holder).map(|(_, name, descriptor)| Member {
        access: Access::PRIVATE | Access::SYNTHETIC,
        name: Utf8::new(name.as_bytes()),
        descriptor: Utf8::new(descriptor.as_bytes()),
        attributes: Attributes::default(),
    });
    let members = declared.iter().copied().chain(injected).enumerate();
    let field = |(index, member)| Field {
        holder: OnceRef::new(),
        member,
        offset: 0,
        index: index as u32,
        injected: index >= declared.len(),
    };
    members.map(field).collect()
}

/// Gives each field an offset from `start` on, and returns where the last one ends.
///
/// Each step places the widest field that is aligned there, so narrow fields fill the gap that a superclass leaves.
/// References go before other 4-byte fields, which keeps them together.
pub(super) fn place<'a>(fields: impl Iterator<Item = &'a mut Field>, start: u32) -> u32 {
    const SIZES: [u32; 5] = [8, 4, 4, 2, 1];
    let mut queues: [Vec<&mut Field>; 5] = Default::default();
    for field in fields {
        let queue = match Primitive::of(field.field_type()).map(Primitive::size) {
            Some(8) => 0,
            None => 1,
            Some(4) => 2,
            Some(2) => 3,
            Some(_) => 4,
        };
        queues[queue].push(field);
    }
    let mut queues = queues.map(Vec::into_iter);
    let mut offset = start;
    while queues.iter().any(|queue| queue.len() > 0) {
        let mut aligned = queues.iter_mut().zip(SIZES).filter(|(_, size)| offset.is_multiple_of(*size));
        match aligned.find_map(|(queue, size)| Some((queue.next()?, size))) {
            Some((field, size)) => {
                field.offset = offset;
                offset += size;
            }
            None => offset += 1,
        }
    }
    offset
}

/// The offsets of the references among `fields`.
pub(crate) fn reference_offsets<'a>(fields: impl Iterator<Item = &'a Field>) -> Vec<u32> {
    fields.filter(|field| matches!(field.field_type(), FieldType::Reference(_))).map(Field::offset).collect()
}

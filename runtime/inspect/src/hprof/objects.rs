//! The sub-records of instances and arrays, which are nearly all of a dump.

use foldhash::HashSet;
use tenure_vm::{Class, Field, Primitive};

use super::records::NO_TRACE;
use super::writer::{LARGEST_PIECE, Writer};
use crate::heap::{Object, World, by_shape, instance_fields};

const INSTANCE: u8 = 0x21;
const OBJECT_ARRAY: u8 = 0x22;
const PRIMITIVE_ARRAY: u8 = 0x23;

/// How a value is turned from the heap's form into the dump's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    One,
    Two,
    Four,
    Eight,
    Reference,
}

impl Width {
    /// The width and the format's code of a primitive type, or else of a reference.
    pub fn with_code(primitive: Option<Primitive>) -> (Self, u8) {
        match primitive {
            None | Some(Primitive::Void) => (Self::Reference, 2),
            Some(Primitive::Boolean) => (Self::One, 4),
            Some(Primitive::Char) => (Self::Two, 5),
            Some(Primitive::Float) => (Self::Four, 6),
            Some(Primitive::Double) => (Self::Eight, 7),
            Some(Primitive::Byte) => (Self::One, 8),
            Some(Primitive::Short) => (Self::Two, 9),
            Some(Primitive::Int) => (Self::Four, 10),
            Some(Primitive::Long) => (Self::Eight, 11),
        }
    }

    pub fn of(field: &Field) -> (Self, u8) {
        Self::with_code(Primitive::of(field.field_type()))
    }

    pub fn in_heap(self) -> usize {
        [1, 2, 4, 8, 4][self as usize]
    }

    pub fn in_dump(self) -> usize {
        [1, 2, 4, 8, 8][self as usize]
    }

    /// Converts the value at the start of `from`, and returns what follows it in `to`.
    #[inline(always)]
    pub fn convert_one<'t>(self, from: &[u8], to: &'t mut [u8]) -> &'t mut [u8] {
        #[inline(always)]
        fn one<'t, const N: usize, const M: usize>(
            from: &[u8],
            to: &'t mut [u8],
            convert: fn([u8; N]) -> [u8; M],
        ) -> &'t mut [u8] {
            let (place, rest) = to.split_first_chunk_mut().expect("room was made for each field");
            *place = convert(*from.first_chunk().expect("a field is inside its object"));
            rest
        }
        match self {
            Self::One => one::<1, 1>(from, to, big_endian),
            Self::Two => one::<2, 2>(from, to, big_endian),
            Self::Four => one::<4, 4>(from, to, big_endian),
            Self::Eight => one::<8, 8>(from, to, big_endian),
            Self::Reference => one(from, to, identifier),
        }
    }

    #[inline(always)]
    fn convert_all(self, from: &[u8], to: &mut [u8]) {
        #[inline(always)]
        fn all<const N: usize, const M: usize>(from: &[u8], to: &mut [u8], convert: fn([u8; N]) -> [u8; M]) {
            to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0).for_each(|(place, &value)| *place = convert(value));
        }
        match self {
            Self::One => to.copy_from_slice(from),
            Self::Two => all::<2, 2>(from, to, big_endian),
            Self::Four => all::<4, 4>(from, to, big_endian),
            Self::Eight => all::<8, 8>(from, to, big_endian),
            Self::Reference => all(from, to, identifier),
        }
    }
}

#[inline(always)]
fn big_endian<const N: usize>(mut value: [u8; N]) -> [u8; N] {
    if cfg!(target_endian = "little") {
        value.reverse();
    }
    value
}

#[inline(always)]
fn identifier(slot: [u8; 4]) -> [u8; 8] {
    Object::id_in(slot).to_be_bytes()
}

/// Whether `field` is in a dump. Of the VM's own fields, only the references are, since they keep objects alive.
pub(super) fn is_dumped(field: &Field) -> bool {
    !field.is_injected() || Width::of(field).0 == Width::Reference
}

/// The bytes of the fields of an instance of `class` in a dump.
pub(super) fn instance_length(class: &'static Class) -> usize {
    instance_fields(class).filter(|field| is_dumped(field)).map(|field| Width::of(field).0.in_dump()).sum()
}

/// How the objects of one shape are written.
enum Plan {
    Instance { class: u64, length: usize, fields: Vec<(usize, Width)>, is_mirror: bool },
    Array { class: u64, base: usize, width: Width, code: u8 },
}

impl Plan {
    #[cold]
    fn of(world: World<'_>, class: &'static Class) -> Self {
        let id = world.mirror(class).id();
        if let Some((component, (base, _))) = class.component().zip(class.array_layout()) {
            let (width, code) = Width::with_code(component.primitive());
            return Self::Array { class: id, base: base as usize, width, code };
        }
        let fields = instance_fields(class).filter(|field| is_dumped(field));
        Self::Instance {
            class: id,
            length: instance_length(class),
            fields: fields.map(|field| (field.offset() as usize, Width::of(field).0)).collect(),
            is_mirror: class.is_boot_class("java/lang/Class"),
        }
    }
}

/// Fills in the tag, the object's id and its trace, and returns what follows.
#[inline(always)]
fn begin<'t>(to: &'t mut [u8], tag: u8, object: Object<'_>) -> &'t mut [u8] {
    let (head, rest) = to.split_at_mut(13);
    head[0] = tag;
    head[1..9].copy_from_slice(&object.id().to_be_bytes());
    head[9..].copy_from_slice(&NO_TRACE);
    rest
}

/// Writes every object but `mirrors`, whose classes' sub-records stand for them.
pub(super) fn write<'w>(world: World<'w>, mirrors: &HashSet<Object<'w>>, out: &mut Writer<'_>) {
    const INSTANCE_HEAD: usize = 25;
    let mut plans = Vec::new();
    world.for_each_object(|object| {
        let bytes = world.bytes(object);
        match *by_shape(&mut plans, object, || Plan::of(world, object.class())) {
            _ if out.has_failed() => {}
            Plan::Instance { is_mirror: true, .. } if mirrors.contains(&object) => {}
            Plan::Instance { class, length, ref fields, .. } => {
                let fits = INSTANCE_HEAD + length <= LARGEST_PIECE;
                out.begin_sub_record(INSTANCE_HEAD + length);
                let (head, rest) =
                    begin(out.take(INSTANCE_HEAD + if fits { length } else { 0 }), INSTANCE, object).split_at_mut(12);
                head[..8].copy_from_slice(&class.to_be_bytes());
                head[8..].copy_from_slice(&(length as u32).to_be_bytes());
                if fits {
                    fields.iter().fold(rest, |rest, &(offset, width)| width.convert_one(&bytes[offset..], rest));
                } else {
                    fields.iter().for_each(|&(offset, width)| {
                        _ = width.convert_one(&bytes[offset..], out.take(width.in_dump()))
                    });
                }
            }
            Plan::Array { class, base, width, code } => {
                let (tag, head) = if width == Width::Reference { (OBJECT_ARRAY, 25) } else { (PRIMITIVE_ARRAY, 18) };
                let mut length = object.length().unwrap_or_default();
                if head + length * width.in_dump() > u32::MAX as usize {
                    length = truncate(object, (u32::MAX as usize - head) / width.in_dump());
                }
                out.begin_sub_record(head + length * width.in_dump());
                let (count, element) = begin(out.take(head), tag, object).split_at_mut(4);
                count.copy_from_slice(&(length as u32).to_be_bytes());
                if tag == OBJECT_ARRAY {
                    element.copy_from_slice(&class.to_be_bytes())
                } else {
                    element[0] = code
                }
                // A piece is a whole number of elements, and fits in the buffer even if each doubles.
                for piece in bytes[base..base + length * width.in_heap()].chunks(64 << 10) {
                    width.convert_all(piece, out.take(piece.len() << u8::from(width == Width::Reference)));
                }
            }
        }
    });
}

/// A record's length has 32 bits.
#[cold]
fn truncate(array: Object<'_>, length: usize) -> usize {
    let class = crate::text::Plain(array.class().source_name());
    tenure_jdk::complain(format_args!("tenure: the dump has room for only the first {length} elements of a {class}\n"));
    length
}

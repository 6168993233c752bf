//! What a dump holds, in order: names, classes and stacks; then the classes' fields, the roots and the objects.

use std::io::{self, Write};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use tenure_vm::{Class, Field, Frame};

use super::objects::{self, Width, instance_length, is_dumped};
use super::writer::Writer;
use crate::heap::{Holder, Object, Roots, World, instance_fields};

const NAME: u8 = 0x01;
const LOAD_CLASS: u8 = 0x02;
const FRAME: u8 = 0x04;
const TRACE: u8 = 0x05;
const END: u8 = 0x2c;

const ROOT_GLOBAL: u8 = 0x01;
const ROOT_NATIVE: u8 = 0x02;
const ROOT_FRAME: u8 = 0x03;
const ROOT_CLASS: u8 = 0x05;
const ROOT_THREAD: u8 = 0x08;
const CLASS: u8 = 0x20;

/// The serial number of the empty trace, which stands for the unknown place where an object was made.
pub(super) const NO_TRACE: [u8; 4] = 1_u32.to_be_bytes();

fn u4(number: usize) -> [u8; 4] {
    (number as u32).to_be_bytes()
}

fn id(object: Option<Object<'_>>) -> [u8; 8] {
    object.map_or(0, Object::id).to_be_bytes()
}

/// The serial numbers of a thread and of its trace.
fn serials(thread: usize) -> [[u8; 4]; 2] {
    [u4(thread + 1), u4(thread + 2)]
}

struct Dump<'w, 'o> {
    world: World<'w>,
    out: Writer<'o>,
    names: HashMap<&'static [u8], [u8; 8]>,
    /// The names of the fields that are shown in angle brackets, which no Java field's name has.
    bracketed: HashMap<&'static [u8], [u8; 8]>,
}

/// Writes a whole dump.
pub(super) fn write(world: World<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (classes, roots) = (world.classes(), Roots::of(world));
    let mut dump = Dump { world, out: Writer::new(out), names: HashMap::default(), bracketed: HashMap::default() };
    let millis = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    dump.out.put(&[&b"JAVA PROFILE 1.0.2\0"[..], &u4(8), &millis.to_be_bytes()].concat());
    let mut numbers = HashMap::default();
    for &class in &classes {
        let serial = u4(numbers.len() + 1);
        numbers.insert(world.mirror(class), serial);
        dump.load_class(class, serial);
    }
    dump.traces(&roots, &numbers);
    classes.iter().for_each(|class| dump.class(class));
    roots.held.iter().for_each(|&(holder, object)| dump.root(holder, object));
    objects::write(world, &numbers.into_keys().collect::<HashSet<_>>(), &mut dump.out);
    dump.out.record(END, &[]);
    dump.out.finish()
}

impl<'w> Dump<'w, '_> {
    /// The id of a name, whose record is written at its first use.
    fn name(&mut self, name: &'static [u8], bracketed: bool) -> [u8; 8] {
        // Objects have multiples of 8.
        let fresh = ((self.names.len() + self.bracketed.len()) as u64 * 8 + 1).to_be_bytes();
        let (table, brackets) =
            if bracketed { (&mut self.bracketed, [&b"<"[..], b">"]) } else { (&mut self.names, [&b""[..]; 2]) };
        *table.entry(name).or_insert_with(|| {
            self.out.record(NAME, &[&fresh, brackets[0], name, brackets[1]]);
            fresh
        })
    }

    fn field_name(&mut self, field: &Field) -> [u8; 8] {
        self.name(field.name().as_bytes(), field.is_injected())
    }

    /// The fields of the mirror of `class` that refer to something. The format has no place for them but among the statics.
    fn mirror_fields(&self, class: &Class) -> Vec<&'static Field> {
        let (world, mirror) = (self.world, self.world.mirror(class));
        let has_own_place =
            |field: &Field| ["classLoader", "signers", "protectionDomain"].iter().any(|it| field.name() == *it);
        instance_fields(mirror.class())
            .filter(|field| world.follow(mirror, field).is_some() && !has_own_place(field))
            .collect()
    }

    /// Also writes every name that [`class`](Self::class) needs, since names come before the segments.
    fn load_class(&mut self, class: &'static Class, serial: [u8; 4]) {
        class.fields().iter().for_each(|field| _ = self.field_name(field));
        self.mirror_fields(class).iter().for_each(|field| _ = self.name(field.name().as_bytes(), true));
        let name = self.name(class.name().as_bytes(), false);
        self.out.record(LOAD_CLASS, &[&serial, &id(Some(self.world.mirror(class))), &NO_TRACE, &name]);
    }

    fn traces(&mut self, roots: &Roots<'w>, numbers: &HashMap<Object<'w>, [u8; 4]>) {
        self.out.record(TRACE, &[&NO_TRACE, &u4(0), &u4(0)]);
        let mut known = HashMap::default();
        for (index, record) in roots.threads.iter().enumerate() {
            let mut frames = Vec::new();
            for frame in record.frames(self.world.stopped) {
                let fresh = (known.len() as u64 + 1).to_be_bytes();
                frames.push(*known.entry((&raw const *frame.method, frame.bci)).or_insert_with(|| {
                    let class = numbers.get(&self.world.mirror(frame.method.class()));
                    self.frame(frame, fresh, class.copied().unwrap_or_default());
                    fresh
                }));
            }
            let [thread, trace] = serials(index);
            self.out.record(TRACE, &[&trace, &thread, &u4(frames.len()), frames.as_flattened()]);
        }
    }

    fn frame(&mut self, frame: Frame, id: [u8; 8], class_serial: [u8; 4]) {
        const UNKNOWN_LINE: i32 = -1;
        const NATIVE_LINE: i32 = -3;
        let (method, class) = (frame.method, frame.method.class());
        let file =
            class.attributes().source_file(class.constants()).map_or(&b"Unknown Source"[..], |file| file.as_bytes());
        let names = [method.name().as_bytes(), method.descriptor().as_bytes(), file].map(|name| self.name(name, false));
        let line = if method.is_native() { NATIVE_LINE } else { frame.line().map_or(UNKNOWN_LINE, i32::from) };
        self.out.record(FRAME, &[&id, names.as_flattened(), &class_serial, &line.to_be_bytes()]);
    }

    fn class(&mut self, class: &'static Class) {
        let (world, mirror) = (self.world, self.world.mirror(class));
        let mut body = vec![CLASS];
        body.extend(id(Some(mirror)).into_iter().chain(NO_TRACE));
        body.extend(id(class.superclass().map(|superclass| world.mirror(superclass))));
        body.extend(
            ["classLoader", "signers", "protectionDomain"]
                .map(|name| id(world.follow_named(mirror, name)))
                .as_flattened(),
        );
        // Two reserved ids, the size of an instance, and an empty constant pool.
        body.extend([0; 16].into_iter().chain(u4(instance_length(class))).chain([0; 2]));

        let (mut statics, own): (Vec<_>, Vec<_>) =
            class.fields().iter().filter(|field| is_dumped(field)).partition(|it| it.is_static());
        statics.extend(self.mirror_fields(class));
        statics.truncate(u16::MAX.into());
        body.extend((statics.len() as u16).to_be_bytes());
        for field in statics {
            let ((width, code), mut value) = (Width::of(field), [0; 8]);
            width.convert_one(&world.bytes(mirror)[field.offset() as usize..], &mut value);
            body.extend(self.name(field.name().as_bytes(), !field.is_static()).into_iter().chain([code]));
            body.extend(&value[..width.in_dump()]);
        }
        body.extend((own.len() as u16).to_be_bytes());
        for field in own {
            body.extend(self.field_name(field).into_iter().chain([Width::of(field).1]));
        }
        self.out.sub_record(&[&body]);
    }

    fn root(&mut self, holder: Holder, object: Object<'_>) {
        let object = &id(Some(object));
        match holder {
            Holder::Class => self.out.sub_record(&[&[ROOT_CLASS], object]),
            Holder::Global => self.out.sub_record(&[&[ROOT_GLOBAL], object, object]),
            Holder::Thread(thread) => self.out.sub_record(&[&[ROOT_THREAD], object, serials(thread).as_flattened()]),
            Holder::Frame { thread, depth, .. } => {
                self.out.sub_record(&[&[ROOT_FRAME], object, &serials(thread)[0], &u4(depth)])
            }
            Holder::Native(thread) => {
                self.out.sub_record(&[&[ROOT_NATIVE], object, &serials(thread)[0], &(-1_i32).to_be_bytes()])
            }
        }
    }
}

//! A method of a loaded class.

use std::fmt::{self, Display};
use std::hash::BuildHasher;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use tenure_classfile::{Access, Attributes, Code, FieldType, Kind, Member, MethodDescriptor, Utf8};

use super::{Class, OnceRef, Selector};
use crate::interpreter::{self, Op, Translation};
use crate::native::NativeBinding;

/// Hashes a name and descriptor, so that most comparisons of methods take one instruction.
pub(crate) fn signature_hash(name: &Utf8, descriptor: &Utf8) -> u32 {
    foldhash::fast::FixedState::default().hash_one((name.as_bytes(), descriptor.as_bytes())) as u32
}

/// The JDK's private annotations that change what the VM does, each with its bit in `Method::marks`.
const MARKS: [(&str, u8); 4] = [
    ("Ljdk/internal/vm/annotation/Hidden;", HIDDEN),
    ("Ljdk/internal/reflect/CallerSensitive;", CALLER_SENSITIVE),
    ("Ljdk/internal/vm/annotation/ForceInline;", FORCE_INLINE),
    ("Ljdk/internal/vm/annotation/DontInline;", DONT_INLINE),
];
const HIDDEN: u8 = 1;
const CALLER_SENSITIVE: u8 = 2;
const FORCE_INLINE: u8 = 4;
const DONT_INLINE: u8 = 8;
const MARKS_READ: u8 = 16;

/// A method, constructor or initialiser. Two methods are equal when they are the same method.
pub struct Method {
    /// The first op of a call: a stub that prepares the method, until it has been called once.
    pub(crate) entry: OnceRef<Op>,
    /// The address at which compiled code calls it: that of its own code, or of a stub that leads to the interpreter.
    pub(crate) compiled: AtomicUsize,
    /// One bit for each of the first 64 arguments, set if that takes two slots.
    pub(crate) wide_arguments: u64,
    /// The state of [`Assumption::NoOverride`](crate::compiled::Assumption::NoOverride).
    pub(crate) assumption: tenure_threads::publish::Premise,
    pub(crate) holder: OnceRef<Class>,
    pub(crate) member: Member<'static>,
    pub(crate) hash: u32,
    /// Its slot in the vtable, unless calls to it need no selection or it belongs to an interface.
    pub(crate) vtable_index: Option<u32>,
    pub(crate) argument_slots: u16,
    pub(crate) result: Option<Kind>,
    marks: AtomicU8,
    pub(crate) translation: OnceRef<Translation>,
    /// The selector of a call that names the method's own interface.
    pub(crate) selector: OnceRef<Selector>,
    pub(crate) native: NativeBinding,
    /// The address of the C function behind a JNI method.
    native_code: AtomicUsize,
}

impl Method {
    pub(crate) fn new(member: Member<'static>) -> Self {
        let descriptor = MethodDescriptor::new(member.descriptor);
        let receivers = u16::from(!member.access.contains(Access::STATIC));
        let (mut argument_slots, mut wide_arguments) = (receivers, 0);
        for (position, slots) in (u32::from(receivers)..).zip(descriptor.parameters().map(|it| it.kind().slots())) {
            argument_slots += slots;
            wide_arguments |= u64::from(slots - 1).unbounded_shl(position);
        }
        Self {
            compiled: AtomicUsize::new(crate::compiled::interpreter_entry()),
            wide_arguments,
            assumption: Default::default(),
            entry: OnceRef::from(interpreter::first_call_stub()),
            holder: OnceRef::new(),
            member,
            hash: signature_hash(member.name, member.descriptor),
            vtable_index: None,
            argument_slots,
            result: descriptor.result().map(FieldType::kind),
            marks: AtomicU8::new(0),
            translation: OnceRef::new(),
            selector: OnceRef::new(),
            native: NativeBinding::default(),
            native_code: AtomicUsize::new(0),
        }
    }

    /// The class that declares it.
    #[inline]
    pub fn class(&self) -> &'static Class {
        self.holder.get().expect("a method is reachable only through its class")
    }

    /// Its name.
    pub fn name(&self) -> &'static Utf8 {
        self.member.name
    }

    /// Its descriptor, as text.
    pub fn descriptor(&self) -> &'static Utf8 {
        self.member.descriptor
    }

    /// Its parameter and result types.
    pub fn signature(&self) -> MethodDescriptor<'static> {
        MethodDescriptor::new(self.member.descriptor)
    }

    /// Its entry in the class file.
    pub fn member(&self) -> &Member<'static> {
        &self.member
    }

    /// Its flags.
    pub fn access(&self) -> Access {
        self.member.access
    }

    /// Its attributes in the class file.
    pub fn attributes(&self) -> Attributes<'static> {
        self.member.attributes
    }

    /// Its bytecode, unless it is native or abstract.
    pub fn code(&self) -> Option<Code<'static>> {
        self.member.attributes.code(self.class().constants())
    }

    /// Its position in [`Class::methods`], unless the VM made it for one signature of a polymorphic method.
    pub fn index(&self) -> Option<usize> {
        self.class().methods.element_offset(self)
    }

    /// The slots that its arguments take, the receiver included.
    pub fn argument_slots(&self) -> u16 {
        self.argument_slots
    }

    /// The kind of each argument, the receiver included.
    pub fn argument_kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        let receiver = (!self.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(self.signature().parameters().map(FieldType::kind))
    }

    /// Whether it is static.
    pub fn is_static(&self) -> bool {
        self.access().contains(Access::STATIC)
    }

    /// Whether it is private.
    pub fn is_private(&self) -> bool {
        self.access().contains(Access::PRIVATE)
    }

    /// Whether it is native.
    pub fn is_native(&self) -> bool {
        self.access().contains(Access::NATIVE)
    }

    /// Whether it is abstract.
    pub fn is_abstract(&self) -> bool {
        self.access().contains(Access::ABSTRACT)
    }

    /// Whether it is an `<init>` method.
    pub fn is_constructor(&self) -> bool {
        self.name() == "<init>"
    }

    /// Whether no other method can override it, so that a call needs no selection.
    pub fn is_statically_bound(&self) -> bool {
        self.access().intersects(Access::STATIC | Access::PRIVATE | Access::FINAL)
            || self.class().access.contains(Access::FINAL)
            || self.is_constructor()
    }

    /// Whether its frames stay out of stack traces.
    pub fn is_hidden(&self) -> bool {
        self.class().hidden || self.index().is_none() || self.marks() & HIDDEN != 0
    }

    /// Whether it behaves differently according to who calls it.
    pub fn is_caller_sensitive(&self) -> bool {
        self.marks() & CALLER_SENSITIVE != 0
    }

    /// Whether it only passes a call on, for reflection or for a method handle, and so is nobody's caller.
    pub fn is_relay(&self) -> bool {
        let class = self.class();
        let is_lambda_form =
            || self.attributes().has_annotation(class.constants(), "Ljava/lang/invoke/LambdaForm$Compiled;");
        class.is_boot_class("java/lang/reflect/Method") && self.name() == "invoke"
            || class.extends_boot_class("jdk/internal/reflect/MethodAccessorImpl")
            || class.is_boot_class("java/lang/invoke/MethodHandle") && self.is_native()
            || class.loader().is_boot() && self.is_hidden() && is_lambda_form()
    }

    /// Whether the JDK wants a compiler always to inline it, or never.
    pub fn inlining_wish(&self) -> Option<bool> {
        Some(self.marks() & (FORCE_INLINE | DONT_INLINE)).filter(|&marks| marks != 0).map(|marks| marks == FORCE_INLINE)
    }

    /// Its slot in the vtable, unless calls to it need no selection or it belongs to an interface.
    pub fn vtable_index(&self) -> Option<u32> {
        self.vtable_index
    }

    /// The selector of a call through its own interface, once there has been one.
    pub fn selector(&self) -> Option<&'static Selector> {
        self.selector.get()
    }

    fn marks(&self) -> u8 {
        // Relaxed: racing threads compute the same bits, and nothing else is published.
        let mut marks = self.marks.load(Relaxed);
        if marks == 0 {
            let class = self.class();
            let present = |name: &str| class.privileged && self.attributes().has_annotation(class.constants(), name);
            marks = MARKS.iter().filter(|(name, _)| present(name)).fold(MARKS_READ, |bits, (_, bit)| bits | bit);
            self.marks.store(marks, Relaxed);
        }
        marks
    }

    /// The word in which the JNI layer keeps the address of this method's C function. It starts at zero.
    pub fn native_code(&self) -> &AtomicUsize {
        &self.native_code
    }
}

impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Method {}

/// As linkage errors spell it: `int java.lang.String.indexOf(int, int)`.
impl Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::linking::describe_method(Some(self.class()), self.name(), self.descriptor()))
    }
}

//! What is asked of a `java.lang.Class`.

use tenure_classfile::Kind;
use tenure_vm::compiled::Storage;
use tenure_vm::compiled::layout::{KIND, MIRROR, MODIFIERS, tag};
use tenure_vm::{Class, ClassKind, ClassState, Method, Primitive};

use super::handles::boot_field;
use super::{Parser, Returns};
use crate::ir::{Access, Known, Op, Predicate, Test, Value};

impl Parser<'_, '_> {
    pub(super) fn mirror_of(&mut self, object: Value) -> Value {
        if let Some(class) = self.assembler.exact_class(object) {
            return self.assembler.mirror(class);
        }
        let class = self.class_of(object);
        let root = self.peek(Storage::Long, class, MIRROR);
        let load = Op::Load(Access::metadata(Storage::Reference, 0));
        self.assembler.emit(load, Some(Kind::Reference), &[root], Known::NON_NULL)
    }

    /// What a method of `java.lang.Class` gives for the mirror of `class`.
    pub(super) fn ask_class(&mut self, class: &'static Class, name: &[u8], argument: Option<Value>) -> Option<Value> {
        let assembler = &mut self.assembler;
        let answer = match (name, argument) {
            (b"isArray", _) => class.component().is_some(),
            (b"isInterface", _) => class.is_interface(),
            (b"isHidden", _) => class.is_hidden(),
            (b"isPrimitive", _) => class.primitive().is_some(),
            (b"isAssignableFrom", Some(other)) => assembler.class_behind(other)?.is_subtype_of(class),
            (b"getModifiers", _) => return Some(assembler.int(class.modifiers().bits().into())),
            (b"getComponentType", _) => return Some(assembler.mirror(class.component()?)),
            _ if class.primitive().is_some() => return None,
            (b"isInstance", Some(object)) => return Some(assembler.truth(Test::instance(object, class, false))),
            (b"cast", Some(object)) => {
                assembler.guard(Test::instance(object, class, true));
                return Some(object);
            }
            _ => return None,
        };
        Some(assembler.int(answer.into()))
    }

    /// `Unsafe.allocateInstance` of a constant class.
    pub(super) fn allocate_instance(&mut self, mirror: Value) -> Option<Value> {
        let class = self.assembler.class_behind(mirror)?;
        let is_ready =
            class.state() == ClassState::Initialized && class.shape().is_some() && class.component().is_none();
        (is_ready && !class.is_boot_class("java/lang/Class")).then(|| self.new_instance(class))
    }

    /// Reads the metadata at `offset` in the class that `mirror` stands for.
    fn peek_behind(&mut self, mirror: Value, storage: Storage, offset: usize) -> Option<Value> {
        let class = self.get_field(mirror, boot_field("java/lang/Class", "vmClass")?);
        Some(self.peek(storage, class, offset))
    }

    /// What `method` gives for any `mirror`, if it asks only for the kind of the class.
    pub(super) fn ask_kind(&mut self, method: &Method, mirror: Value) -> Option<Value> {
        let wanted = match method.name().as_bytes() {
            b"isArray" => ClassKind::Array(method.class()),
            b"isInterface" => ClassKind::Interface,
            b"isPrimitive" => ClassKind::Primitive(Primitive::Void),
            _ => return None,
        };
        let (kind, wanted) = (self.peek_behind(mirror, Storage::Byte, KIND)?, self.assembler.int(tag(wanted).into()));
        Some(self.assembler.truth(Test::new(Predicate::Equal, kind, wanted)))
    }

    /// Returns at once with modifiers that have been worked out, or from a type test of a class against itself. Otherwise goes on.
    pub(super) fn class_shortcut(&mut self, method: &Method, arguments: &[Value], returns: &mut Returns) {
        let [no, yes] = [0, 1].map(|answer| self.assembler.int(answer));
        if method.name() == "getModifiers"
            && let Some(word) = self.peek_behind(arguments[0], Storage::Int, MODIFIERS)
        {
            let modifiers = self.assembler.as_stored(Storage::Char, word);
            return self.come_back_if(!Test::new(Predicate::Equal, word, no), 0.999, modifiers, returns);
        }
        let &[mirror, argument] = arguments else { return };
        let (if_null, if_same) = match method.name().as_bytes() {
            b"isAssignableFrom" => {
                return self.come_back_if(Test::new(Predicate::Equal, mirror, argument), 0.5, yes, returns);
            }
            b"isInstance" => (no, yes),
            b"cast" => (argument, argument),
            _ => return,
        };
        let is_null = self.assembler.is_null(argument);
        self.come_back_if(is_null, 0.05, if_null, returns);
        let own = self.mirror_of(argument);
        self.come_back_if(Test::new(Predicate::Equal, mirror, own), 0.5, if_same, returns);
    }
}

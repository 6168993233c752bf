//! Where a [scheduler](crate::schedule) may switch threads.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use tenure_classfile::{Instruction, InvokeKind, MethodDescriptor};

use super::Translator;
use crate::interpreter::{Action, Subject};
use crate::schedule::{Event, scheduler};

const UNSAFE: &str = "jdk/internal/misc/Unsafe";
/// The JDK's classes whose fields and arrays no thread sees change, or only as a cache.
const SETTLED: [&str; 8] = [
    "java/lang/invoke/",
    "java/lang/ref/SoftReference",
    "java/lang/StringLatin1",
    "java/lang/StringUTF16",
    "java/lang/StringConcatHelper",
    "jdk/internal/org/objectweb/",
    "jdk/internal/classfile/",
    "java/lang/classfile/",
];
/// The JDK's native methods through which one thread acts on another, or on memory.
const NOTICEABLE: [&str; 8] = ["park", "unpark", "wait", "wait0", "notify", "notifyAll", "interrupt0", "arraycopy"];

impl Translator<'_> {
    /// Emits a point, if there is a scheduler. Its operands are `b` and `c`.
    pub(super) fn point(&mut self, event: Event, subject: Subject, [b, c]: [u16; 2]) {
        if scheduler().is_some() {
            self.note_references();
            self.emit(Action::Point(event, subject), [0, b, c, 0], self.site());
        }
    }

    fn site(&self) -> u64 {
        fn hash(value: impl Hash) -> u64 {
            FixedState::default().hash_one(value)
        }
        let (method, class) = (self.method, self.method.class());
        // A hidden class's name is not the same in every run.
        let owner = if class.is_hidden() { &[] } else { class.name().as_bytes() };
        let place = (owner, method.name().as_bytes(), method.descriptor().as_bytes(), self.stop.bci);
        hash(place) & !1 | u64::from(class.is_of_program() && !class.is_hidden())
    }

    /// Emits the point at the start of a static initialiser, if the method is one.
    pub(super) fn point_at_entry(&mut self) {
        if scheduler().is_some() && self.method.name() == "<clinit>" && self.method.class().is_of_program() {
            // The first instruction may have a point too, whose site must differ.
            self.note_references();
            self.emit(Action::Point(Event::Initialize, Subject::Nothing), [0; 4], self.site() ^ 2);
        }
    }

    /// Emits the point at the head of a loop, if the current block is one.
    pub(super) fn point_at_loop(&mut self) {
        let latch = self.last_latches[self.block.index()];
        if scheduler().is_some() && latch >= self.block && self.flow.successors(latch).contains(&self.block) {
            self.stop.bci = self.next_bci;
            self.point(Event::Tick, Subject::Nothing, [0; 2]);
        }
    }

    /// Emits the point that comes before `instruction`, if it has one.
    #[inline]
    pub(super) fn point_before(&mut self, instruction: Instruction<'static>) {
        if scheduler().is_some() {
            self.choose_point(instruction);
        }
    }

    #[cold]
    fn choose_point(&mut self, instruction: Instruction<'static>) {
        let class = self.method.class();
        let is_settled = class.is_boot_class("java/lang/String")
            || class.loader().is_boot() && SETTLED.iter().any(|prefix| class.name().starts_with(prefix));
        let (event, subject, operands) = match instruction {
            Instruction::MonitorEnter => (Event::Lock, Subject::Object, [self.slot_of(0), 0]),
            Instruction::Invoke(kind, index) => return self.point_before_call(kind, index, is_settled),
            _ if is_settled => return,
            Instruction::GetField(index) => (Event::Read, Subject::Field, [self.slot_of(0), index]),
            Instruction::PutField(index) => (Event::Write, Subject::Field, [self.slot_of(1), index]),
            Instruction::GetStatic(index) => (Event::Read, Subject::Static, [0, index]),
            Instruction::PutStatic(index) => (Event::Write, Subject::Static, [0, index]),
            Instruction::ArrayLoad(_) => (Event::Read, Subject::Element, [self.slot_of(1), self.slot_of(0)]),
            Instruction::ArrayStore(_) => (Event::Write, Subject::Element, [self.slot_of(2), self.slot_of(1)]),
            _ => return,
        };
        self.point(event, subject, operands);
    }

    fn point_before_call(&mut self, kind: InvokeKind, index: u16, is_settled: bool) {
        let (class, callee) = (self.method.class(), self.pool.member(index));
        let is_named = |names: &[&str]| names.iter().any(|name| callee.name == *name);
        let names_memory = callee.descriptor.starts_with("(Ljava/lang/Object;J");
        if callee.class_name == UNSAFE && names_memory && kind == InvokeKind::Virtual {
            // What `Unsafe` builds from its own accesses is atomic as a whole.
            if !class.is_boot_class(UNSAFE) {
                let reads = callee.name.starts_with("get") && !callee.name.starts_with("getAnd");
                let first = MethodDescriptor::new(callee.descriptor).parameters().count() - 1;
                let operands = [self.slot_of(first), self.slot_of(first - 1)];
                self.point(if reads { Event::VolatileRead } else { Event::VolatileWrite }, Subject::Offset, operands);
            }
        } else if kind == InvokeKind::Static && callee.descriptor == "()V" && is_named(&["yield", "onSpinWait"]) {
            self.point(Event::Yield, Subject::Nothing, [0; 2]);
        } else if callee.name == "refersTo0" {
            self.point(Event::Referent, Subject::Nothing, [0; 2]);
        } else if class.is_of_program() && !class.is_hidden() {
            // The program's own methods have points of their own.
            if callee.class_name.starts_with("java/") && callee.name != "<init>" || is_named(&NOTICEABLE) {
                self.point(Event::Call, Subject::Nothing, [0; 2]);
            }
        } else if !is_settled && is_named(&NOTICEABLE) {
            self.point(Event::Call, Subject::Nothing, [0; 2]);
        }
    }
}

//! Methods of the JDK that become a few instructions, or else a call of the VM's own routine for them.

use tenure_classfile::{BinaryOp, Kind};
use tenure_gc::header;
use tenure_vm::Method;
use tenure_vm::compiled::Storage;

use super::handles::boot_field;
use super::{Frame, Parsed, Parser, Returns, argument_slots};
use crate::ir::{Access, Effect, Known, Math, Op, Order, Place, Predicate, Test, Value};

/// What the VM's intrinsic for a method of this class and name may change.
fn effect_of(class: &[u8], name: &[u8]) -> Effect {
    match (class, name) {
        (b"jdk/internal/misc/Unsafe" | b"java/lang/Thread" | b"com/sun/crypto/provider/CounterMode", _) => {
            Effect::Everything
        }
        (_, b"equals" | b"hashCode" | b"identityHashCode" | b"compareTo" | b"lastIndexOf" | b"hasNegatives")
        | (_, b"countPositives" | b"clone" | b"vectorizedMismatch" | b"getClassAccessFlags")
        | (_, b"nanoTime" | b"currentTimeMillis")
        | (b"java/lang/Class" | b"java/lang/Math" | b"java/lang/reflect/Array", _) => Effect::None,
        _ if name.starts_with(b"indexOf") || class.starts_with(b"java/util/zip/") => Effect::None,
        _ => Effect::AllElements,
    }
}

fn math_function(name: &[u8], kind: Kind) -> Option<Math> {
    let is_integer = matches!(kind, Kind::Int | Kind::Long);
    Some(match name {
        b"min" if is_integer => Math::Min,
        b"max" if is_integer => Math::Max,
        b"abs" => Math::Abs,
        b"sqrt" => Math::Sqrt,
        b"floor" => Math::Floor,
        b"ceil" => Math::Ceil,
        b"rint" => Math::Rint,
        b"fma" => Math::Fma,
        b"multiplyHigh" => Math::MultiplyHigh,
        b"numberOfLeadingZeros" => Math::LeadingZeros,
        b"numberOfTrailingZeros" => Math::TrailingZeros,
        b"bitCount" => Math::BitCount,
        b"reverseBytes" => Math::ReverseBytes,
        b"rotateLeft" => Math::RotateLeft,
        b"rotateRight" => Math::RotateRight,
        b"floatToRawIntBits" | b"intBitsToFloat" | b"doubleToRawLongBits" | b"longBitsToDouble" => Math::Reinterpret,
        _ => return None,
    })
    .filter(|&function| crate::lower::supports(function))
}

impl Parser<'_, '_> {
    /// Does the call of `method` without calling it, if it is one that the compiler or the VM knows.
    pub(super) fn intrinsic(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed<bool> {
        if !method.class().loader().is_boot() {
            return Ok(false);
        }
        if let Some(result) = self.expand(frame, method, arguments) {
            self.come_back(result, returns);
            return Ok(true);
        }
        match (method.class().name().as_bytes(), method.name().as_bytes()) {
            (b"java/lang/String", _) => _ = self.string_shortcut(method, arguments, returns),
            (b"java/lang/Class", _) => self.class_shortcut(method, arguments, returns),
            (b"java/lang/Object", b"hashCode") | (b"java/lang/System", b"identityHashCode") => {
                self.hash_shortcut(arguments[0], returns);
            }
            _ => {}
        }
        if method.intrinsic_address().is_none() {
            return Ok(!self.assembler.is_reachable());
        }
        let may_decline = frame.profile().has_declined() || !self.assembler.context.plan.speculates;
        self.try_intrinsic(method, arguments, may_decline, returns);
        self.call_directly(frame, method, arguments, returns).map(|()| true)
    }

    /// Returns at once with the identity hash of `object`, unless it has none yet.
    fn hash_shortcut(&mut self, object: Value, returns: &mut Returns) {
        let (is_null, zero) = (self.assembler.is_null(object), self.assembler.int(0));
        self.come_back_if(is_null, 0.01, zero, returns);
        let assembler = &mut self.assembler;
        let access = Access { place: Place::Anywhere, storage: Storage::Long, offset: 0, order: Order::Plain };
        let start = assembler.constant(Kind::Long, 0);
        let word = assembler.pure(Op::Load(access), Kind::Long, &[object, start]);
        let shifted = assembler.binary_with(BinaryOp::Ushr, word, header::HASH_SHIFT.into());
        let low = assembler.pure(Op::Convert, Kind::Int, &[shifted]);
        let hash = assembler.binary_with(BinaryOp::And, low, header::HASH_MASK as i64);
        self.come_back_if(!Test::new(Predicate::Equal, hash, zero), 0.9, hash, returns);
    }

    pub(super) fn try_own_intrinsic(&mut self, frame: &mut Frame) -> Parsed {
        let arguments = argument_slots(frame.method()).map(|(slot, _)| frame.get(slot)).collect::<Parsed<Vec<_>>>()?;
        self.try_intrinsic(frame.method(), &arguments, true, &mut frame.returns);
        self.go_on(frame, 0)
    }

    /// Runs the VM's intrinsic for `method`, and goes on where it declines: nowhere, unless it `may_decline`.
    fn try_intrinsic(
        &mut self,
        method: &'static Method,
        arguments: &[Value],
        may_decline: bool,
        returns: &mut Returns,
    ) {
        let Some(address) = method.intrinsic_address() else { return };
        let (assembler, name) = (&mut self.assembler, method.name().as_bytes());
        let op = Op::Intrinsic(address, effect_of(method.class().name().as_bytes(), name));
        let (verdict, zero) = (assembler.emit(op, Some(Kind::Int), arguments, Known::default()), assembler.int(0));
        let accepted = !Test::new(Predicate::Equal, verdict, zero);
        let mut declined = None;
        if may_decline {
            let [then, otherwise] = assembler.branch(accepted, 0.999);
            declined = otherwise;
            assembler.resume(then);
        } else {
            assembler.guard(accepted);
        }
        let known = if name == b"clone" { assembler.known(arguments[0]) } else { Known::default() };
        let result = method.signature().result().map(|it| assembler.emit(Op::Outcome, Some(it.kind()), &[], known));
        self.come_back(result, returns);
        self.assembler.resume(declined);
    }

    /// The result of `method`, if straight code gives it.
    fn expand(&mut self, frame: &Frame, method: &'static Method, arguments: &[Value]) -> Option<Option<Value>> {
        let (assembler, name) = (&mut self.assembler, method.name().as_bytes());
        let class = method.class().name().as_bytes();
        let result = match (class.strip_prefix(b"java/lang/").unwrap_or(class), name, arguments) {
            (b"Math" | b"StrictMath" | b"Integer" | b"Long" | b"Float" | b"Double", _, &[first, ..])
                if method.is_static() =>
            {
                let function = math_function(name, assembler.graph.kind(first))?;
                assembler.pure(Op::Math(function), method.signature().result()?.kind(), arguments)
            }
            (b"Class", _, &[mirror, ..]) => match assembler.class_behind(mirror) {
                Some(class) => self.ask_class(class, name, arguments.get(1).copied())?,
                None => self.ask_kind(method, mirror)?,
            },
            (b"jdk/internal/reflect/Reflection", b"getClassAccessFlags", &[mirror]) => {
                let flags = assembler.class_behind(mirror)?.access();
                assembler.int(flags.bits().into())
            }
            (b"System", b"arraycopy", &[source, from, target, to, count]) => {
                return self.copy_primitives([(source, from), (target, to)], count).map(|()| None);
            }
            (b"Object", b"clone", &[array]) => {
                self.copy_of(array, None, None).or_else(|| self.copy_references(array))?
            }
            (b"java/util/Arrays", b"copyOf", &[array, to]) => self.copy_of(array, None, Some(to))?,
            (b"java/util/Arrays", b"copyOfRange", &[array, from, to]) => self.copy_of(array, Some(from), Some(to))?,
            (b"jdk/internal/misc/Unsafe", b"allocateUninitializedArray", &[_, component, length]) => {
                let class =
                    assembler.class_behind(component).filter(|class| class.primitive().is_some())?.array_class()?;
                self.new_array(class, length)
            }
            (b"jdk/internal/misc/Unsafe", _, [_, rest @ ..]) => return self.unsafe_access(method, rest),
            (b"jdk/internal/reflect/Reflection", b"getCallerClass", []) if frame.method().is_caller_sensitive() => {
                assembler.mirror(frame.outer_methods().find(|method| !method.is_relay())?.class())
            }
            (b"Object", b"getClass", &[object]) => self.mirror_of(object),
            (b"Thread", b"currentThread" | b"currentCarrierThread", []) => {
                assembler.emit(Op::OwnThread, Some(Kind::Reference), &[], Known::verified(Some(method.class())))
            }
            (b"ref/Reference", b"reachabilityFence", _) => {
                assembler.perform(Op::KeepAlive, arguments);
                return Some(None);
            }
            (b"ref/Reference" | b"ref/PhantomReference", b"refersTo0", &[reference, object]) => {
                let referent = self.get_field(reference, boot_field("java/lang/ref/Reference", "referent")?);
                self.assembler.truth(Test::new(Predicate::Equal, referent, object))
            }
            (b"reflect/Array", b"newArray", &[component, length]) => {
                let class = assembler.class_behind(component)?.array_class()?;
                self.new_array(class, length)
            }
            (b"invoke/MethodHandleImpl", b"isCompileConstant", &[object]) => {
                assembler.int(assembler.object(object).is_some().into())
            }
            (b"invoke/MethodHandleImpl", b"profileBoolean", &[result, _]) => result,
            (b"java/util/Objects", b"requireNonNull", &[object]) => {
                assembler.require_non_null(object);
                object
            }
            (b"java/util/Objects" | b"jdk/internal/util/Preconditions", b"checkIndex", &[index, length, ..]) => {
                let zero = assembler.constant(assembler.graph.kind(length), 0);
                assembler.guard(!Test::new(Predicate::Less, length, zero));
                self.require_index(index, length);
                index
            }
            (b"String", b"length", &[string]) => {
                let (bytes, coder) = self.string_parts(string)?;
                let length = self.length(bytes);
                self.assembler.binary(BinaryOp::Shr, length, coder)
            }
            (b"StringUTF16", b"getChar", &[bytes, index]) => self.wide_char(bytes, index, None)?,
            (b"StringUTF16", b"putChar", &[bytes, index, unit]) => {
                return Some(self.wide_char(bytes, index, Some(unit)));
            }
            _ => return None,
        };
        Some(Some(result))
    }
}

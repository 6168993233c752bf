//! What each instruction does to an abstract frame: the one transfer function that every analysis shares.

use smallvec::SmallVec;

use super::subroutines::Context;
use super::{Budget, Domain, Effect, Frame, Outcome, Slot, Value};
use crate::Kind::{self, Int, Reference};
use crate::verify_error::ensure;
use crate::{
    Access, BinaryOp, Code, Comparands, Constant, ConstantPool, FieldType, Instruction, InvokeKind, Member, MemberKind,
    MethodDescriptor, Utf8, VerifyError,
};

/// What an instruction costs of the budget, before the length of its descriptor.
const STEPS_PER_INSTRUCTION: usize = 16;

pub(crate) const BAD_CONSTANT: &str = "Illegal type at constant pool entry";

/// Runs instructions on a frame of abstract values.
pub(crate) struct Machine<'m, 'a, D: Domain<'a>> {
    pub domain: &'m mut D,
    pub budget: &'m Budget,
    pub frame: Frame<D::Value>,
    pool: ConstantPool<'a>,
    max_stack: usize,
    max_locals: usize,
    returns: Option<Kind>,
    /// The kinds of the parameters of the call in hand.
    parameters: SmallVec<[Kind; 16]>,
}

impl<'m, 'a, D: Domain<'a>> Machine<'m, 'a, D> {
    /// A machine whose frame is that on entry to `method`.
    pub fn new(
        domain: &'m mut D,
        budget: &'m Budget,
        pool: ConstantPool<'a>,
        method: &Member<'a>,
        code: &Code<'a>,
    ) -> Result<Self, VerifyError> {
        budget.spend(method.descriptor.len())?;
        let descriptor = MethodDescriptor::new(method.descriptor);
        let receiver = (!method.access.contains(Access::STATIC)).then_some(None);
        let mut frame = Frame::new();
        for declared in receiver.into_iter().chain(descriptor.parameters().map(Some)) {
            frame.store(frame.locals.len(), Slot::Value(domain.parameter(declared)));
        }
        let (max_stack, max_locals) = (code.max_stack.into(), code.max_locals.into());
        ensure!(frame.locals.len() <= max_locals, "Arguments can't fit into locals");
        ensure!(max_stack > 0 || code.handlers.is_empty(), "Operand stack overflow");
        let returns = descriptor.result().map(FieldType::kind);
        Ok(Self { domain, budget, frame, pool, max_stack, max_locals, returns, parameters: SmallVec::new() })
    }

    /// Applies an instruction to the frame. Of `jsr` and `ret`, which only the solver can follow, it does nothing.
    #[inline]
    pub fn step(&mut self, bci: u16, instruction: &Instruction<'a>) -> Outcome<'a, D> {
        use Instruction as I;
        self.budget.spend(STEPS_PER_INSTRUCTION)?;
        let top = self.frame.stack.len();
        let (base, result) = match *instruction {
            I::Nop | I::Goto(_) | I::Jsr(_) | I::Ret(_) => return Ok(()),
            I::Store(kind, slot) => return Ok(self.store(kind, slot.into())?),
            I::Pop(_) | I::Dup { .. } | I::Swap => return Ok(self.shuffle(instruction)?),
            I::Increment(slot, _) => return Ok(self.variable(Int, slot).map(drop)?),
            I::Load(kind, slot) => {
                self.push(self.variable(kind, slot)?)?;
                (top, Some(kind))
            }
            I::Null => (top, Some(Reference)),
            I::Int(_) => (top, Some(Int)),
            I::Long(_) => (top, Some(Kind::Long)),
            I::Float(_) => (top, Some(Kind::Float)),
            I::Double(_) => (top, Some(Kind::Double)),
            I::Ldc { index, slots } => (top, Some(constant_type(self.pool, index, slots)?.kind())),
            I::ArrayLoad(element) => (self.operands(&[Reference, Int])?, Some(element.kind())),
            I::ArrayStore(element) => (self.operands(&[Reference, Int, element.kind()])?, None),
            I::Binary(kind, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) => {
                (self.operands(&[kind, Int])?, Some(kind))
            }
            I::Binary(kind, _) => (self.operands(&[kind, kind])?, Some(kind)),
            I::Negate(kind) => (self.operands(&[kind])?, Some(kind)),
            I::Convert(from, to) => (self.operands(&[from])?, Some(to)),
            I::Narrow(_) => (self.operands(&[Int])?, Some(Int)),
            I::Compare(kind, _) => (self.operands(&[kind, kind])?, Some(Int)),
            I::If(_, Comparands::IntAndZero, _) | I::Switch(_) => (self.operands(&[Int])?, None),
            I::If(_, Comparands::Ints, _) => (self.operands(&[Int, Int])?, None),
            I::If(_, Comparands::References, _) => (self.operands(&[Reference, Reference])?, None),
            I::If(_, Comparands::ReferenceAndNull, _) | I::Throw | I::MonitorEnter | I::MonitorExit => {
                (self.operands(&[Reference])?, None)
            }
            I::Return(kind) => {
                let base = self.operands(kind.as_slice())?;
                ensure!(kind == self.returns, "Bad return type");
                (base, None)
            }
            I::GetStatic(index) => (top, Some(self.field(index)?)),
            I::PutStatic(index) => (self.operands(&[self.field(index)?])?, None),
            I::GetField(index) => (self.operands(&[Reference])?, Some(self.field(index)?)),
            I::PutField(index) => (self.operands(&[Reference, self.field(index)?])?, None),
            I::Invoke(kind, index) => {
                let method = self.pool.try_member(index).filter(|member| member.kind != MemberKind::Field);
                self.call(method.map(|method| method.descriptor), kind != InvokeKind::Static)?
            }
            I::InvokeDynamic(index) => {
                let site =
                    if let Some(Constant::InvokeDynamic(site)) = self.pool.get(index) { Some(site) } else { None };
                self.call(site.map(|site| site.descriptor), false)?
            }
            I::New(class) => (self.class(class, &[])?, Some(Reference)),
            I::NewArray(_) => (self.operands(&[Int])?, Some(Reference)),
            I::NewReferenceArray(class) => (self.class(class, &[Int])?, Some(Reference)),
            I::NewMultiArray(class, lengths) => {
                self.budget.spend(lengths.into())?;
                (self.class(class, &[Int; 255][..lengths.into()])?, Some(Reference))
            }
            I::ArrayLength => (self.operands(&[Reference])?, Some(Int)),
            I::CheckCast(class) => (self.class(class, &[Reference])?, Some(Reference)),
            I::InstanceOf(class) => (self.class(class, &[Reference])?, Some(Int)),
        };
        let value = self.domain.evaluate(&Effect { bci, instruction, base, result }, &mut self.frame)?;
        debug_assert_eq!(value.map(Value::kind), result);
        self.frame.depth -= self.frame.stack[base..].iter().map(|slot| slot.size()).sum::<usize>();
        self.frame.stack.truncate(base);
        Ok(value.map_or(Ok(()), |value| self.push(Slot::Value(value)))?)
    }

    #[inline]
    pub fn push(&mut self, slot: Slot<D::Value>) -> Result<(), VerifyError> {
        self.frame.stack.push(slot);
        self.deepen(slot.size())
    }

    pub(super) fn return_address(&self, slot: u16) -> Result<Context, VerifyError> {
        match self.frame.local(slot.into()) {
            Slot::ReturnAddress(address) => Ok(address),
            _ => Err(VerifyError::new("Local variable does not contain a return address")),
        }
    }

    #[inline]
    fn deepen(&mut self, slots: usize) -> Result<(), VerifyError> {
        self.frame.depth += slots;
        ensure!(self.frame.depth <= self.max_stack, "Operand stack overflow");
        Ok(())
    }

    /// Checks that the stack ends in values of these kinds, and returns where they begin.
    #[inline]
    fn operands(&self, kinds: &[Kind]) -> Result<usize, VerifyError> {
        let stack = &self.frame.stack;
        let base = stack.len().checked_sub(kinds.len()).ok_or_else(|| VerifyError::new("Operand stack underflow"))?;
        match stack[base..].iter().zip(kinds).find(|&(slot, &kind)| slot.kind() != Some(kind)) {
            Some((slot, &kind)) => Err(slot.mismatch("Bad type on operand stack", kind)),
            None => Ok(base),
        }
    }

    #[inline]
    fn variable(&self, kind: Kind, slot: u16) -> Result<Slot<D::Value>, VerifyError> {
        let found = self.frame.local(slot.into());
        if found.kind() == Some(kind) {
            return Ok(found);
        }
        ensure!(usize::from(slot) < self.max_locals, "Illegal local variable number");
        Err(found.mismatch("Bad local variable type", kind))
    }

    fn store(&mut self, kind: Kind, slot: usize) -> Result<(), VerifyError> {
        if !matches!((kind, self.frame.stack.last()), (Reference, Some(Slot::ReturnAddress(_)))) {
            self.operands(&[kind])?;
        }
        let value = self.frame.stack.pop().unwrap_or(Slot::Unusable);
        self.frame.depth -= value.size();
        ensure!(slot + value.size() <= self.max_locals, "Illegal local variable number");
        self.budget.spend(slot.saturating_sub(self.frame.locals.len()))?;
        self.frame.store(slot, value);
        D::stored(&mut self.frame, slot..slot + value.size());
        Ok(())
    }

    fn shuffle(&mut self, instruction: &Instruction<'a>) -> Result<(), VerifyError> {
        let frame = &mut self.frame;
        let top = frame.stack.len();
        match *instruction {
            Instruction::Pop(slots) => {
                frame.stack.truncate(frame.span_below(top, slots)?);
                frame.depth -= usize::from(slots);
            }
            Instruction::Dup { slots, under } => {
                let copied = frame.span_below(top, slots)?;
                let beneath = frame.span_below(copied, under)?;
                frame.stack.extend_from_within(copied..);
                frame.stack[beneath..].rotate_right(top - copied);
                self.deepen(slots.into())?;
            }
            _ => {
                let lower = frame.span_below(frame.span_below(top, 1)?, 1)?;
                frame.stack.swap(lower, lower + 1);
            }
        }
        Ok(())
    }

    fn class(&self, index: u16, operands: &[Kind]) -> Result<usize, VerifyError> {
        ensure!(self.pool.try_class_name(index).is_some(), BAD_CONSTANT);
        self.operands(operands)
    }

    fn field(&self, index: u16) -> Result<Kind, VerifyError> {
        let field = self.pool.try_member(index).filter(|member| member.kind == MemberKind::Field);
        let descriptor = field.ok_or_else(|| VerifyError::new(BAD_CONSTANT))?.descriptor;
        self.budget.spend(descriptor.len())?;
        FieldType::parse(descriptor).map(FieldType::kind).ok_or_else(|| VerifyError::new(BAD_CONSTANT))
    }

    fn call(&mut self, descriptor: Option<&Utf8>, has_receiver: bool) -> Result<(usize, Option<Kind>), VerifyError> {
        let descriptor = descriptor.ok_or_else(|| VerifyError::new(BAD_CONSTANT))?;
        self.budget.spend(2 * descriptor.len())?;
        let descriptor = MethodDescriptor::new(descriptor);
        self.parameters.clear();
        self.parameters.extend(has_receiver.then_some(Reference));
        self.parameters.extend(descriptor.parameters().map(FieldType::kind));
        Ok((self.operands(&self.parameters)?, descriptor.result().map(FieldType::kind)))
    }
}

/// The type of what `ldc` pushes, which must take `slots` slots.
pub(crate) fn constant_type(pool: ConstantPool<'_>, index: u16, slots: u16) -> Result<FieldType<'_>, VerifyError> {
    let class = |name| Some(FieldType::Reference(Utf8::new(name)));
    let found = match pool.get(index) {
        Some(Constant::Integer(_)) => Some(FieldType::Int),
        Some(Constant::Float(_)) => Some(FieldType::Float),
        Some(Constant::Long(_)) => Some(FieldType::Long),
        Some(Constant::Double(_)) => Some(FieldType::Double),
        Some(Constant::String(_)) => class(b"java/lang/String"),
        Some(Constant::Class(_)) => class(b"java/lang/Class"),
        Some(Constant::MethodType(_)) => class(b"java/lang/invoke/MethodType"),
        Some(Constant::MethodHandle(..)) => class(b"java/lang/invoke/MethodHandle"),
        Some(Constant::Dynamic(constant)) => FieldType::parse(constant.descriptor),
        _ => None,
    };
    found.filter(|found| found.kind().slots() == slots).ok_or_else(|| VerifyError::new("Invalid type in ldc"))
}

//! The verifier's domain: what each instruction demands of its reference operands, and the type of its result
//! (JVMS 4.10.1.9). The engine has checked the kinds, and `constraints` the constants.

use super::Hierarchy;
use super::types::{OBJECT, Type, Types};
use crate::flow::{ALL_LOCALS, Domain, Effect, Frame, Outcome, Slot, constant_type};
use crate::verify_error::ensure;
use crate::{
    Code, Element, FieldType, Instruction, InvokeKind, Member, MemberRef, MethodDescriptor, VerifyError, decode,
    mnemonic,
};

/// The flag of a frame in a constructor that has yet to call another.
pub(super) const THIS_IS_UNINITIALIZED: u64 = 1;

const BAD_OPERAND: &str = "Bad type on operand stack";

pub(super) struct Rules<'t, 'a, H: Hierarchy> {
    pub types: &'t mut Types<'a, H>,
    bytecode: &'a [u8],
    receiver: Type,
    returns: Option<Type>,
}

impl<'t, 'a, H: Hierarchy> Rules<'t, 'a, H> {
    pub fn new(types: &'t mut Types<'a, H>, method: &Member<'a>, code: &Code<'a>) -> Self {
        let must_chain = method.name == "<init>" && types.class.super_name.is_some();
        let receiver = if must_chain { Type::UninitializedThis } else { types.current };
        let returns = MethodDescriptor::new(method.descriptor).result().map(|result| types.of(result));
        Self { types, bytecode: code.bytecode, receiver, returns }
    }

    /// The constant of the class that the instruction at `bci` allocates, if it is a `new`.
    pub fn allocated_at(&self, bci: u16) -> Option<u16> {
        // Decoding anything else might mean reading a whole switch.
        self.bytecode.get(usize::from(bci)).filter(|&&opcode| mnemonic(opcode) == Some("new"))?;
        if let Ok((Instruction::New(class), _)) = decode(self.bytecode, bci) { Some(class) } else { None }
    }

    #[inline]
    pub fn expect(&mut self, found: Type, wanted: Type, problem: &'static str) -> Outcome<'a, Self> {
        if self.types.is_assignable(found, wanted)? {
            return Ok(());
        }
        let (found, wanted) = (self.types.describe(found), self.types.describe(wanted));
        Err(VerifyError::new(problem).because(format_args!("Type {found} is not assignable to {wanted}")).into())
    }

    fn expect_declared(&mut self, found: Type, declared: FieldType<'a>) -> Outcome<'a, Self> {
        let wanted = self.types.of(declared);
        self.expect(found, wanted, BAD_OPERAND)
    }

    /// The type of the elements of `array`, which must be null or an array of `wanted`. `None` admits any array.
    fn element(&self, array: Type, wanted: Option<Element>) -> Result<Type, VerifyError> {
        let found = match array {
            Type::Null => {
                return Ok(wanted
                    .filter(|&it| it != Element::Reference)
                    .map_or(array, |it| Type::Primitive(it.kind())));
            }
            Type::Object(name, dimensions @ 1..) => Some(match name.primitive().filter(|_| dimensions == 1) {
                Some(primitive) => (Element::of(primitive), Type::Primitive(primitive.kind())),
                None => (Element::Reference, Type::Object(name, dimensions - 1)),
            }),
            _ => None,
        };
        let suitable = found.filter(|&(found, _)| wanted.is_none_or(|wanted| found == wanted));
        suitable.map(|(_, element)| element).ok_or_else(|| {
            VerifyError::new(BAD_OPERAND)
                .because(format_args!("Type {} is not a suitable array", self.types.describe(array)))
        })
    }

    /// Checks the object whose field or method is used.
    fn expect_holder(&mut self, object: Type, member: &MemberRef<'a>) -> Outcome<'a, Self> {
        let holder = self.types.constant(member.class_index);
        self.expect(object, holder, BAD_OPERAND)?;
        let clones_array = matches!(object, Type::Object(_, 1..)) && holder == OBJECT && member.name == "clone";
        if clones_array { Ok(()) } else { self.check_protected(object, member) }
    }

    /// A protected member of a superclass in another package may be used only on this class's own instances.
    fn check_protected(&mut self, object: Type, member: &MemberRef<'a>) -> Outcome<'a, Self> {
        const PROBLEM: &str = "Bad access to protected data";
        let Types { hierarchy, current, budget, .. } = &*self.types;
        if object == *current {
            return Ok(());
        }
        let is_named = |&class: &H::Class| {
            budget.owe(member.class_name.len() / 16);
            hierarchy.name(class) == member.class_name
        };
        let Some(superclass) = self.types.lineage(hierarchy.current()).skip(1).find(is_named) else { return Ok(()) };
        budget.owe(member.name.len() + member.descriptor.len());
        if !hierarchy.is_foreign_protected(superclass, member) {
            return Ok(());
        }
        // An interface would otherwise let a plain `Object` pass for itself.
        ensure!(object != OBJECT, PROBLEM);
        self.expect(object, *current, PROBLEM)
    }

    fn put_field(&mut self, object: Type, value: Type, field: &MemberRef<'a>) -> Outcome<'a, Self> {
        self.expect_declared(value, FieldType::new(field.descriptor))?;
        // A constructor may set its class's own fields before it calls another.
        let class = self.types.class;
        if object == Type::UninitializedThis && self.types.constant(field.class_index) == self.types.current {
            self.types.budget.spend(class.fields.len() * (1 + (field.name.len() + field.descriptor.len()) / 16))?;
            if class.fields.iter().any(|own| own.name == field.name && own.descriptor == field.descriptor) {
                return Ok(());
            }
        }
        self.expect_holder(object, field)
    }

    /// Checks the arguments that begin at `first` on the stack, and gives the type of the result.
    fn call(
        &mut self,
        descriptor: MethodDescriptor<'a>,
        frame: &Frame<Type>,
        first: usize,
    ) -> Outcome<'a, Self, Option<Type>> {
        for (position, parameter) in (first..).zip(descriptor.parameters()) {
            self.expect_declared(frame.operand(position), parameter)?;
        }
        Ok(descriptor.result().map(|result| self.types.of(result)))
    }

    fn initialize(&mut self, object: Type, constructor: &MemberRef<'a>, frame: &mut Frame<Type>) -> Outcome<'a, Self> {
        let constructed = self.types.constant(constructor.class_index);
        let initialized = match object {
            Type::UninitializedThis => {
                self.types.budget.spend(constructor.class_name.len())?;
                let is_super = self.types.class.super_name == Some(constructor.class_name);
                ensure!(is_super || constructed == self.types.current, "Bad <init> method call");
                frame.flags &= !THIS_IS_UNINITIALIZED;
                self.types.current
            }
            Type::Uninitialized(bci) => {
                let allocated = self.allocated_at(bci).map(|class| self.types.constant(class));
                ensure!(allocated == Some(constructed), "Call to wrong <init> method");
                self.check_protected(constructed, constructor)?;
                constructed
            }
            _ => return Err(VerifyError::new("Bad operand type when invoking <init>").into()),
        };
        Ok(self.replace(frame, object, Slot::Value(initialized))?)
    }

    /// Replaces every copy of an uninitialized object.
    fn replace(&self, frame: &mut Frame<Type>, old: Type, new: Slot<Type>) -> Result<(), VerifyError> {
        self.types.budget.spend((frame.locals.len() + frame.stack.len()) / 2)?;
        if frame.locals.contains(&Slot::Value(old)) {
            frame.changed = ALL_LOCALS;
        }
        frame
            .locals
            .iter_mut()
            .chain(&mut frame.stack)
            .filter(|slot| **slot == Slot::Value(old))
            .for_each(|slot| *slot = new);
        Ok(())
    }
}

impl<'a, H: Hierarchy> Domain<'a> for Rules<'_, 'a, H> {
    type Value = Type;
    type Error = H::Error;

    fn parameter(&mut self, declared: Option<FieldType<'a>>) -> Type {
        declared.map_or(self.receiver, |declared| self.types.of(declared))
    }

    fn caught(&mut self, catch_type: u16) -> Type {
        if catch_type == 0 { self.types.throwable() } else { self.types.constant(catch_type) }
    }

    fn merge(&mut self, a: Type, b: Type) -> Outcome<'a, Self, Option<Type>> {
        self.types.budget.spend(8)?;
        self.types.merge(a, b)
    }

    #[inline]
    fn evaluate(&mut self, effect: &Effect<'_, 'a>, frame: &mut Frame<Type>) -> Outcome<'a, Self, Option<Type>> {
        let (pool, base) = (self.types.class.pool, effect.base);
        let operand = |number: usize| frame.operand(base + number);
        Ok(Some(match *effect.instruction {
            Instruction::Null => Type::Null,
            Instruction::Load(..) => operand(0),
            Instruction::Ldc { index, slots } => self.types.of(constant_type(pool, index, slots)?),
            Instruction::ArrayLoad(element) => self.element(operand(0), Some(element))?,
            Instruction::GetStatic(index) => self.types.of(FieldType::new(pool.member(index).descriptor)),
            Instruction::GetField(index) => {
                let field = pool.member(index);
                self.expect_holder(operand(0), &field)?;
                self.types.of(FieldType::new(field.descriptor))
            }
            Instruction::Invoke(kind, index) => {
                let callee = pool.member(index);
                let first = base + usize::from(kind != InvokeKind::Static);
                let result = self.call(MethodDescriptor::new(callee.descriptor), frame, first)?;
                match kind {
                    InvokeKind::Static => {}
                    InvokeKind::Special if callee.name == "<init>" => self.initialize(operand(0), &callee, frame)?,
                    InvokeKind::Special => self.expect(operand(0), self.types.current, BAD_OPERAND)?,
                    InvokeKind::Virtual => self.expect_holder(operand(0), &callee)?,
                    InvokeKind::Interface => {
                        let interface = self.types.constant(callee.class_index);
                        self.expect(operand(0), interface, BAD_OPERAND)?;
                    }
                }
                return Ok(result);
            }
            Instruction::InvokeDynamic(index) => {
                return self.call(MethodDescriptor::new(pool.dynamic(index).descriptor), frame, base);
            }
            Instruction::New(_) => {
                // What an earlier run of this instruction made must not pass for initialized along with this object.
                self.replace(frame, Type::Uninitialized(effect.bci), Slot::Unusable)?;
                Type::Uninitialized(effect.bci)
            }
            Instruction::NewArray(element) => self.types.array_of(element, 1),
            Instruction::NewReferenceArray(index) => match self.types.constant(index) {
                Type::Object(name, dimensions) => Type::Object(name, dimensions + 1),
                other => other,
            },
            Instruction::NewMultiArray(index, _) => self.types.constant(index),
            Instruction::CheckCast(index) => {
                self.expect(operand(0), OBJECT, BAD_OPERAND)?;
                self.types.constant(index)
            }
            ref other => {
                self.check_without_reference_result(other, frame, base)?;
                return Ok(effect.result.map(Type::Primitive));
            }
        }))
    }
}

impl<'a, H: Hierarchy> Rules<'_, 'a, H> {
    #[inline]
    fn check_without_reference_result(
        &mut self,
        instruction: &Instruction<'a>,
        frame: &Frame<Type>,
        base: usize,
    ) -> Outcome<'a, Self> {
        let pool = self.types.class.pool;
        let operand = |number: usize| frame.operand(base + number);
        match *instruction {
            Instruction::ArrayStore(element) => {
                self.element(operand(0), Some(element))?;
                if element == Element::Reference {
                    self.expect(operand(2), OBJECT, BAD_OPERAND)?;
                }
            }
            Instruction::ArrayLength => self.element(operand(0), None).map(drop)?,
            Instruction::PutStatic(index) => {
                self.expect_declared(operand(0), FieldType::new(pool.member(index).descriptor))?
            }
            Instruction::PutField(index) => self.put_field(operand(0), operand(1), &pool.member(index))?,
            Instruction::InstanceOf(_) => self.expect(operand(0), OBJECT, BAD_OPERAND)?,
            Instruction::Throw => {
                let throwable = self.types.throwable();
                self.expect(operand(0), throwable, BAD_OPERAND)?;
            }
            Instruction::Return(_) => match self.returns {
                Some(wanted) => self.expect(operand(0), wanted, "Bad return type")?,
                None => ensure!(
                    frame.flags & THIS_IS_UNINITIALIZED == 0,
                    "Constructor must call super() or this() before return"
                ),
            },
            _ => {}
        }
        Ok(())
    }
}

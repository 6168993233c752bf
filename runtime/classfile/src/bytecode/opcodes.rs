//! The table of opcodes, and the decoder that is made from it.

use super::BinaryOp::*;
use super::Comparands::*;
use super::Condition::*;
use super::Instruction::{self, *};
use super::{Element, InvokeKind};
use crate::descriptor::PRIMITIVES;
use crate::reader::Reader;
use crate::{FieldType, Kind, VerifyError};

type Decoded<T> = Result<T, VerifyError>;

/// Decodes the instruction at `bci`, and gives the index of the next.
#[inline]
pub fn decode(bytecode: &[u8], bci: u16) -> Decoded<(Instruction<'_>, u16)> {
    let bytecode = &bytecode[..bytecode.len().min(u16::MAX.into())];
    let reader = Reader::new(bytecode.get(bci.into()..).unwrap_or_default());
    let mut at = Operands { reader, bci, code_length: bytecode.len(), is_wide: false };
    match instruction(&mut at) {
        Ok(instruction) => Ok((instruction, (bytecode.len() - at.reader.rest.len()) as u16)),
        Err(error) => Err(error.at(bci)),
    }
}

/// The absolute target of a branch from `bci`.
pub(super) fn target(bci: u16, offset: i32, code_length: usize) -> Decoded<u16> {
    let target = usize::from(bci).checked_add_signed(offset as isize).filter(|&target| target < code_length);
    target.map(|target| target as u16).ok_or_else(|| VerifyError::new("Illegal target of jump or branch"))
}

/// The unread part of an instruction.
struct Operands<'a> {
    reader: Reader<'a>,
    bci: u16,
    code_length: usize,
    is_wide: bool,
}

impl<'a> Operands<'a> {
    fn u8(&mut self) -> Decoded<u8> {
        Ok(self.reader.u8()?)
    }

    fn u16(&mut self) -> Decoded<u16> {
        Ok(self.reader.u16()?)
    }

    fn slot(&mut self) -> Decoded<u16> {
        if self.is_wide { self.u16() } else { self.u8().map(u16::from) }
    }

    fn increment(&mut self) -> Decoded<i16> {
        Ok(if self.is_wide { self.u16()?.cast_signed() } else { self.u8()?.cast_signed().into() })
    }

    fn near(&mut self) -> Decoded<u16> {
        target(self.bci, self.u16()?.cast_signed().into(), self.code_length)
    }

    fn far(&mut self) -> Decoded<u16> {
        target(self.bci, self.reader.u32()?.cast_signed(), self.code_length)
    }

    fn switch(&mut self, is_table: bool) -> Decoded<super::Switch<'a>> {
        super::Switch::read(&mut self.reader, self.bci, is_table, self.code_length)
    }

    /// A constant's index, followed by two bytes in which the bits of `reserved` must be zero.
    fn padded_index(&mut self, reserved: u16) -> Decoded<u16> {
        let index = self.u16()?;
        if self.u16()? & reserved == 0 {
            Ok(index)
        } else {
            Err(VerifyError::new("Reserved operand bytes must be zero"))
        }
    }

    fn primitive(&mut self) -> Decoded<FieldType<'static>> {
        let row = PRIMITIVES.get(usize::from(self.u8()?.wrapping_sub(4)));
        row.map(|row| row.0).ok_or_else(|| VerifyError::new("Illegal primitive array type"))
    }

    #[inline(never)]
    fn widened(&mut self) -> Decoded<Instruction<'a>> {
        // Only the loads, the stores, `iinc` and `ret` have a wide form.
        let Some(0x15..=0x19 | 0x36..=0x3a | 0x84 | 0xa9) = self.reader.rest.first() else {
            return Err(VerifyError::new("Bad wide instruction"));
        };
        self.is_wide = true;
        instruction(self)
    }
}

macro_rules! opcodes {
    (|$at:ident| $($opcode:literal $mnemonic:ident $instruction:expr;)*) => {
        /// The name that the specification and `javap` give an opcode.
        pub fn mnemonic(opcode: u8) -> Option<&'static str> {
            match opcode {
                $($opcode => Some(stringify!($mnemonic)),)*
                _ => None,
            }
        }

        #[inline]
        fn instruction<'a>($at: &mut Operands<'a>) -> Decoded<Instruction<'a>> {
            Ok(match $at.u8()? {
                $($opcode => $instruction,)*
                _ => return Err(VerifyError::new("Bad instruction")),
            })
        }
    };
}

opcodes! { |at|
    0x00 nop             Nop;
    0x01 aconst_null     Null;
    0x02 iconst_m1       Int(-1);
    0x03 iconst_0        Int(0);
    0x04 iconst_1        Int(1);
    0x05 iconst_2        Int(2);
    0x06 iconst_3        Int(3);
    0x07 iconst_4        Int(4);
    0x08 iconst_5        Int(5);
    0x09 lconst_0        Long(0);
    0x0a lconst_1        Long(1);
    0x0b fconst_0        Float(0.0);
    0x0c fconst_1        Float(1.0);
    0x0d fconst_2        Float(2.0);
    0x0e dconst_0        Double(0.0);
    0x0f dconst_1        Double(1.0);
    0x10 bipush          Int(at.u8()?.cast_signed().into());
    0x11 sipush          Int(at.u16()?.cast_signed().into());
    0x12 ldc             Ldc { index: at.u8()?.into(), slots: 1 };
    0x13 ldc_w           Ldc { index: at.u16()?, slots: 1 };
    0x14 ldc2_w          Ldc { index: at.u16()?, slots: 2 };
    0x15 iload           Load(Kind::Int, at.slot()?);
    0x16 lload           Load(Kind::Long, at.slot()?);
    0x17 fload           Load(Kind::Float, at.slot()?);
    0x18 dload           Load(Kind::Double, at.slot()?);
    0x19 aload           Load(Kind::Reference, at.slot()?);
    0x1a iload_0         Load(Kind::Int, 0);
    0x1b iload_1         Load(Kind::Int, 1);
    0x1c iload_2         Load(Kind::Int, 2);
    0x1d iload_3         Load(Kind::Int, 3);
    0x1e lload_0         Load(Kind::Long, 0);
    0x1f lload_1         Load(Kind::Long, 1);
    0x20 lload_2         Load(Kind::Long, 2);
    0x21 lload_3         Load(Kind::Long, 3);
    0x22 fload_0         Load(Kind::Float, 0);
    0x23 fload_1         Load(Kind::Float, 1);
    0x24 fload_2         Load(Kind::Float, 2);
    0x25 fload_3         Load(Kind::Float, 3);
    0x26 dload_0         Load(Kind::Double, 0);
    0x27 dload_1         Load(Kind::Double, 1);
    0x28 dload_2         Load(Kind::Double, 2);
    0x29 dload_3         Load(Kind::Double, 3);
    0x2a aload_0         Load(Kind::Reference, 0);
    0x2b aload_1         Load(Kind::Reference, 1);
    0x2c aload_2         Load(Kind::Reference, 2);
    0x2d aload_3         Load(Kind::Reference, 3);
    0x2e iaload          ArrayLoad(Element::Int);
    0x2f laload          ArrayLoad(Element::Long);
    0x30 faload          ArrayLoad(Element::Float);
    0x31 daload          ArrayLoad(Element::Double);
    0x32 aaload          ArrayLoad(Element::Reference);
    0x33 baload          ArrayLoad(Element::Byte);
    0x34 caload          ArrayLoad(Element::Char);
    0x35 saload          ArrayLoad(Element::Short);
    0x36 istore          Store(Kind::Int, at.slot()?);
    0x37 lstore          Store(Kind::Long, at.slot()?);
    0x38 fstore          Store(Kind::Float, at.slot()?);
    0x39 dstore          Store(Kind::Double, at.slot()?);
    0x3a astore          Store(Kind::Reference, at.slot()?);
    0x3b istore_0        Store(Kind::Int, 0);
    0x3c istore_1        Store(Kind::Int, 1);
    0x3d istore_2        Store(Kind::Int, 2);
    0x3e istore_3        Store(Kind::Int, 3);
    0x3f lstore_0        Store(Kind::Long, 0);
    0x40 lstore_1        Store(Kind::Long, 1);
    0x41 lstore_2        Store(Kind::Long, 2);
    0x42 lstore_3        Store(Kind::Long, 3);
    0x43 fstore_0        Store(Kind::Float, 0);
    0x44 fstore_1        Store(Kind::Float, 1);
    0x45 fstore_2        Store(Kind::Float, 2);
    0x46 fstore_3        Store(Kind::Float, 3);
    0x47 dstore_0        Store(Kind::Double, 0);
    0x48 dstore_1        Store(Kind::Double, 1);
    0x49 dstore_2        Store(Kind::Double, 2);
    0x4a dstore_3        Store(Kind::Double, 3);
    0x4b astore_0        Store(Kind::Reference, 0);
    0x4c astore_1        Store(Kind::Reference, 1);
    0x4d astore_2        Store(Kind::Reference, 2);
    0x4e astore_3        Store(Kind::Reference, 3);
    0x4f iastore         ArrayStore(Element::Int);
    0x50 lastore         ArrayStore(Element::Long);
    0x51 fastore         ArrayStore(Element::Float);
    0x52 dastore         ArrayStore(Element::Double);
    0x53 aastore         ArrayStore(Element::Reference);
    0x54 bastore         ArrayStore(Element::Byte);
    0x55 castore         ArrayStore(Element::Char);
    0x56 sastore         ArrayStore(Element::Short);
    0x57 pop             Pop(1);
    0x58 pop2            Pop(2);
    0x59 dup             Dup { slots: 1, under: 0 };
    0x5a dup_x1          Dup { slots: 1, under: 1 };
    0x5b dup_x2          Dup { slots: 1, under: 2 };
    0x5c dup2            Dup { slots: 2, under: 0 };
    0x5d dup2_x1         Dup { slots: 2, under: 1 };
    0x5e dup2_x2         Dup { slots: 2, under: 2 };
    0x5f swap            Swap;
    0x60 iadd            Binary(Kind::Int, Add);
    0x61 ladd            Binary(Kind::Long, Add);
    0x62 fadd            Binary(Kind::Float, Add);
    0x63 dadd            Binary(Kind::Double, Add);
    0x64 isub            Binary(Kind::Int, Sub);
    0x65 lsub            Binary(Kind::Long, Sub);
    0x66 fsub            Binary(Kind::Float, Sub);
    0x67 dsub            Binary(Kind::Double, Sub);
    0x68 imul            Binary(Kind::Int, Mul);
    0x69 lmul            Binary(Kind::Long, Mul);
    0x6a fmul            Binary(Kind::Float, Mul);
    0x6b dmul            Binary(Kind::Double, Mul);
    0x6c idiv            Binary(Kind::Int, Div);
    0x6d ldiv            Binary(Kind::Long, Div);
    0x6e fdiv            Binary(Kind::Float, Div);
    0x6f ddiv            Binary(Kind::Double, Div);
    0x70 irem            Binary(Kind::Int, Rem);
    0x71 lrem            Binary(Kind::Long, Rem);
    0x72 frem            Binary(Kind::Float, Rem);
    0x73 drem            Binary(Kind::Double, Rem);
    0x74 ineg            Negate(Kind::Int);
    0x75 lneg            Negate(Kind::Long);
    0x76 fneg            Negate(Kind::Float);
    0x77 dneg            Negate(Kind::Double);
    0x78 ishl            Binary(Kind::Int, Shl);
    0x79 lshl            Binary(Kind::Long, Shl);
    0x7a ishr            Binary(Kind::Int, Shr);
    0x7b lshr            Binary(Kind::Long, Shr);
    0x7c iushr           Binary(Kind::Int, Ushr);
    0x7d lushr           Binary(Kind::Long, Ushr);
    0x7e iand            Binary(Kind::Int, And);
    0x7f land            Binary(Kind::Long, And);
    0x80 ior             Binary(Kind::Int, Or);
    0x81 lor             Binary(Kind::Long, Or);
    0x82 ixor            Binary(Kind::Int, Xor);
    0x83 lxor            Binary(Kind::Long, Xor);
    0x84 iinc            Increment(at.slot()?, at.increment()?);
    0x85 i2l             Convert(Kind::Int, Kind::Long);
    0x86 i2f             Convert(Kind::Int, Kind::Float);
    0x87 i2d             Convert(Kind::Int, Kind::Double);
    0x88 l2i             Convert(Kind::Long, Kind::Int);
    0x89 l2f             Convert(Kind::Long, Kind::Float);
    0x8a l2d             Convert(Kind::Long, Kind::Double);
    0x8b f2i             Convert(Kind::Float, Kind::Int);
    0x8c f2l             Convert(Kind::Float, Kind::Long);
    0x8d f2d             Convert(Kind::Float, Kind::Double);
    0x8e d2i             Convert(Kind::Double, Kind::Int);
    0x8f d2l             Convert(Kind::Double, Kind::Long);
    0x90 d2f             Convert(Kind::Double, Kind::Float);
    0x91 i2b             Narrow(Element::Byte);
    0x92 i2c             Narrow(Element::Char);
    0x93 i2s             Narrow(Element::Short);
    0x94 lcmp            Compare(Kind::Long, 0);
    0x95 fcmpl           Compare(Kind::Float, -1);
    0x96 fcmpg           Compare(Kind::Float, 1);
    0x97 dcmpl           Compare(Kind::Double, -1);
    0x98 dcmpg           Compare(Kind::Double, 1);
    0x99 ifeq            If(Eq, IntAndZero, at.near()?);
    0x9a ifne            If(Ne, IntAndZero, at.near()?);
    0x9b iflt            If(Lt, IntAndZero, at.near()?);
    0x9c ifge            If(Ge, IntAndZero, at.near()?);
    0x9d ifgt            If(Gt, IntAndZero, at.near()?);
    0x9e ifle            If(Le, IntAndZero, at.near()?);
    0x9f if_icmpeq       If(Eq, Ints, at.near()?);
    0xa0 if_icmpne       If(Ne, Ints, at.near()?);
    0xa1 if_icmplt       If(Lt, Ints, at.near()?);
    0xa2 if_icmpge       If(Ge, Ints, at.near()?);
    0xa3 if_icmpgt       If(Gt, Ints, at.near()?);
    0xa4 if_icmple       If(Le, Ints, at.near()?);
    0xa5 if_acmpeq       If(Eq, References, at.near()?);
    0xa6 if_acmpne       If(Ne, References, at.near()?);
    0xa7 goto            Goto(at.near()?);
    0xa8 jsr             Jsr(at.near()?);
    0xa9 ret             Ret(at.slot()?);
    0xaa tableswitch     Switch(at.switch(true)?);
    0xab lookupswitch    Switch(at.switch(false)?);
    0xac ireturn         Return(Some(Kind::Int));
    0xad lreturn         Return(Some(Kind::Long));
    0xae freturn         Return(Some(Kind::Float));
    0xaf dreturn         Return(Some(Kind::Double));
    0xb0 areturn         Return(Some(Kind::Reference));
    0xb1 return          Return(None);
    0xb2 getstatic       GetStatic(at.u16()?);
    0xb3 putstatic       PutStatic(at.u16()?);
    0xb4 getfield        GetField(at.u16()?);
    0xb5 putfield        PutField(at.u16()?);
    0xb6 invokevirtual   Invoke(InvokeKind::Virtual, at.u16()?);
    0xb7 invokespecial   Invoke(InvokeKind::Special, at.u16()?);
    0xb8 invokestatic    Invoke(InvokeKind::Static, at.u16()?);
    0xb9 invokeinterface Invoke(InvokeKind::Interface, at.padded_index(0x00ff)?);
    0xba invokedynamic   InvokeDynamic(at.padded_index(0xffff)?);
    0xbb new             New(at.u16()?);
    0xbc newarray        NewArray(at.primitive()?);
    0xbd anewarray       NewReferenceArray(at.u16()?);
    0xbe arraylength     ArrayLength;
    0xbf athrow          Throw;
    0xc0 checkcast       CheckCast(at.u16()?);
    0xc1 instanceof      InstanceOf(at.u16()?);
    0xc2 monitorenter    MonitorEnter;
    0xc3 monitorexit     MonitorExit;
    0xc4 wide            at.widened()?;
    0xc5 multianewarray  NewMultiArray(at.u16()?, at.u8()?);
    0xc6 ifnull          If(Eq, ReferenceAndNull, at.near()?);
    0xc7 ifnonnull       If(Ne, ReferenceAndNull, at.near()?);
    0xc8 goto_w          Goto(at.far()?);
    0xc9 jsr_w           Jsr(at.far()?);
}

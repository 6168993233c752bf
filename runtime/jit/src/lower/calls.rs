//! Calls of Java methods and of the VM's routines, and the two ends of the code's own call.

use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, ExtFuncData, ExternalName, InstBuilder, MemFlagsData, Signature, UserExternalName,
};
use cranelift_codegen::isa::CallConv;
use tenure_classfile::Kind;
use tenure_vm::compiled::layout::{ARGUMENTS, METHOD_CODE, REGISTER_ARGUMENTS};
use tenure_vm::compiled::{Resumption, Routine};

use super::places::Place;
use super::{Callee, Lowering, TRUSTED, type_of};
use crate::ir::{Id, Op, Value};

/// Cranelift's name for a convention in which a callee keeps no register.
const JAVA: CallConv = CallConv::Winch;

/// The integer type in which a value travels.
fn passed_as(kind: Kind) -> clif::Type {
    type_of(kind).as_int()
}

fn signature(
    convention: CallConv,
    parameters: impl IntoIterator<Item = clif::Type>,
    result: Option<clif::Type>,
) -> Signature {
    let (params, returns) =
        (parameters.into_iter().map(AbiParam::new).collect(), result.into_iter().map(AbiParam::new).collect());
    Signature { params, returns, call_conv: convention }
}

pub(super) fn java_signature(arguments: &[Kind], result: Option<Kind>) -> Signature {
    let in_registers = arguments.iter().take(REGISTER_ARGUMENTS).map(|&kind| passed_as(kind));
    signature(JAVA, [I64].into_iter().chain(in_registers), result.map(passed_as))
}

fn routine_signature(routine: Routine) -> Signature {
    use CallConv::{PreserveAll, SystemV};
    let (convention, parameters, result): (_, &[_], _) = match routine {
        // Nothing is live after these, and Cranelift has the least to do for a call that clobbers nothing.
        Routine::Exit(_) | Routine::Poll | Routine::CheckEntry => (PreserveAll, &[], None),
        Routine::Throw | Routine::New | Routine::Lock | Routine::Unlock | Routine::Remember => {
            (PreserveAll, &[I64], None)
        }
        Routine::NewArray => (PreserveAll, &[I64, I32, I64], None),
        Routine::NewMultiArray => (JAVA, &[I64, I64], Some(I64)),
        Routine::IsSubtype | Routine::CanHold | Routine::IsUsable => (SystemV, &[I64, I64], Some(I8)),
        Routine::Move => (SystemV, &[I64, I64, I64], None),
        Routine::Remainder => (SystemV, &[F64, F64], Some(F64)),
    };
    signature(convention, parameters.iter().copied(), result)
}

impl Lowering<'_, '_> {
    fn import(&mut self, signature: Signature) -> clif::SigRef {
        *self.signatures.entry(signature).or_insert_with_key(|it| self.cursor.func.import_signature(it.clone()))
    }

    fn call_near(&mut self, callee: Callee, arguments: &[clif::Value]) -> clif::Inst {
        let known = self.callees.iter().find(|(other, _)| *other == callee).map(|entry| entry.1);
        let function = known.unwrap_or_else(|| {
            let signature = self.import(match callee {
                Callee::Routine(routine) => routine_signature(routine),
                Callee::Itself => self.cursor.func.signature.clone(),
            });
            let name =
                self.cursor.func.declare_imported_user_function(UserExternalName::new(0, self.callees.len() as u32));
            let data = ExtFuncData { name: ExternalName::User(name), signature, colocated: true, patchable: false };
            self.callees.push((callee, self.cursor.func.import_function(data)));
            self.callees[self.callees.len() - 1].1
        });
        self.ins().call(function, arguments)
    }

    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[clif::Value]) -> clif::Inst {
        self.call_near(Callee::Routine(routine), arguments)
    }

    /// The result of a leaf routine.
    pub(super) fn ask_routine(&mut self, routine: Routine, arguments: &[clif::Value]) -> clif::Value {
        let call = self.call_routine(routine, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn reinterpret(&mut self, to: clif::Type, value: clif::Value) -> clif::Value {
        if self.cursor.func.dfg.value_type(value) == to {
            value
        } else {
            self.ins().bitcast(to, MemFlagsData::new(), value)
        }
    }

    /// What the code has been passed in the register at `position`.
    pub(super) fn incoming(&self, position: usize) -> clif::Value {
        let function = &self.cursor.func;
        function.dfg.block_params(function.layout.entry_block().expect("it has one"))[position]
    }

    pub(super) fn parameter(&mut self, position: usize, kind: Kind) -> clif::Value {
        match position {
            ..REGISTER_ARGUMENTS => self.reinterpret(type_of(kind), self.incoming(position + 1)),
            _ => self.load_own(kind, ARGUMENTS + position * 8),
        }
    }

    fn passed(&mut self, value: Value) -> clif::Value {
        let bits = self.bits(value);
        self.reinterpret(passed_as(self.kind(value)), bits)
    }

    pub(super) fn leave(&mut self, result: Option<Value>) {
        self.evict(self.top());
        let result = result.map(|result| self.passed(result));
        self.ins().return_(result.as_slice());
    }

    /// A call that keeps no register, or that never returns.
    pub(super) fn call(&mut self, call: Value) {
        let (graph, state, live) = (self.graph, self.state_of(call), std::mem::take(&mut self.live));
        let (instruction, thread) = (&graph[call], self.thread());
        let mut passed: Vec<_> = instruction.arguments.iter().map(|&argument| self.passed(argument)).collect();
        // Those that stay out of the registers, by their place among the arguments.
        let (first, skipped) = match instruction.op {
            Op::Call => (REGISTER_ARGUMENTS, 1),
            Op::Throw => (1, 0),
            _ => (0, 0),
        };
        for (position, argument) in (first..).zip(passed.split_off((first + skipped).min(passed.len()))) {
            self.ins().store(TRUSTED, argument, thread, (ARGUMENTS + position * 8) as i32);
        }
        live.iter().chain(&state.values).copied().chain([self.top()]).for_each(|value| self.evict(value));
        let made = match instruction.op {
            Op::Throw => self.call_routine(Routine::Throw, &passed),
            Op::NewMultiArray(class) => {
                let arguments = [self.word(class.address()), self.word(instruction.arguments.len())];
                self.call_routine(Routine::NewMultiArray, &arguments)
            }
            _ if self
                .itself
                .is_some_and(|method| graph.constant(instruction.arguments[0]) == Some(Id(method).address())) =>
            {
                // The code does not read the address of its method, and this is the cheapest word to pass.
                passed[0] = thread;
                self.call_near(Callee::Itself, &passed)
            }
            _ => {
                let kinds: Vec<_> = instruction.arguments[1..].iter().map(|&argument| graph.kind(argument)).collect();
                let (signature, code) = (
                    self.import(java_signature(&kinds, instruction.kind)),
                    self.load(Kind::Long, passed[0], METHOD_CODE),
                );
                self.ins().call_indirect(signature, code, &passed)
            }
        };
        self.add_site(made, &state, &live, Resumption::After(instruction.kind));
        if let Some(kind) = instruction.kind {
            let result = self.cursor.func.dfg.first_result(made);
            self.places[call.index()] = Place::held(self.reinterpret(type_of(kind), result));
        } else if instruction.op == Op::Throw {
            self.never_returns();
        }
    }

    pub(super) fn intrinsic(&mut self, address: usize, arguments: &[Value]) -> clif::Value {
        let mut offset = ARGUMENTS;
        for &argument in arguments {
            let (kind, bits) = (self.kind(argument), self.bits(argument));
            let thread = self.thread();
            self.store(kind, bits, thread, offset);
            offset += usize::from(kind.slots()) * 4;
        }
        // It may allocate, after which an exit must not write the old bump pointer back.
        self.evict(self.top());
        self.exit = None;
        let (thread, function) = (self.thread(), self.word(address));
        let (slots, signature) = (
            self.ins().iadd_imm_u(thread, ARGUMENTS as i64),
            self.import(signature(CallConv::SystemV, [I64; 3], Some(I8))),
        );
        let call = self.ins().call_indirect(signature, function, &[thread, slots, slots]);
        let accepted = self.cursor.func.dfg.first_result(call);
        self.ins().uextend(I32, accepted)
    }
}

//! The bytecode verifier (JVMS 4.9, 4.10).
//!
//! From version 50 a method is checked in one pass against its stack maps (`checker`). Older classes, and those of
//! version 50 that fail, have their types inferred by the flow engine's solver. Both use the same static `constraints`
//! and the same `rules` for instructions. A class is loaded only when names alone cannot settle a question (`types`).

mod checker;
mod constraints;
mod rules;
mod stack_maps;
mod types;

use self::rules::{Rules, THIS_IS_UNINITIALIZED};
use self::types::{Type, Types};
use crate::flow::{Budget, Graph, Machine, Slot, Solver};
use crate::{ClassFile, Code, ConstantPool, Member, MemberRef, Utf8, VerifyFailure};

/// The first version with stack maps, and the last in which they may be wrong.
const STACK_MAP_VERSION: u16 = 50;

/// The parts of a class that verification reads. They must have passed the full format checks.
#[derive(Clone, Copy, Debug)]
pub struct ClassView<'a> {
    /// Its constants.
    pub pool: ConstantPool<'a>,
    /// The name by which its own constants refer to it.
    pub name: &'a Utf8,
    /// For a hidden class, the one constant that refers to it. Anywhere else its name means another class.
    pub hidden_constant: Option<u16>,
    /// Its superclass's name.
    pub super_name: Option<&'a Utf8>,
    /// Its direct superinterfaces' names.
    pub interfaces: &'a [&'a Utf8],
    /// Its declared fields.
    pub fields: &'a [Member<'a>],
    /// Its declared methods.
    pub methods: &'a [Member<'a>],
}

impl<'a> From<&'a ClassFile<'a>> for ClassView<'a> {
    fn from(class: &'a ClassFile<'a>) -> Self {
        let ClassFile { name, super_name, interfaces, fields, methods, .. } = class;
        Self { pool: class.pool(), name, hidden_constant: None, super_name: *super_name, interfaces, fields, methods }
    }
}

/// What the verifier needs to know of other classes, as the loader of the class being verified sees them.
pub trait Hierarchy {
    /// A loaded class or interface, never an array.
    type Class: Copy + Eq;
    /// Why a class could not be loaded.
    type Error;

    /// The class being verified.
    fn current(&self) -> Self::Class;

    /// Loads a class without initializing it. Each name is asked for once at most, and never the current class's.
    fn load(&mut self, name: &Utf8) -> Result<Self::Class, Self::Error>;

    /// A class's name.
    fn name(&self, class: Self::Class) -> &Utf8;

    /// A class's direct superclass.
    fn superclass(&self, class: Self::Class) -> Option<Self::Class>;

    /// Whether a class is an interface.
    fn is_interface(&self, class: Self::Class) -> bool;

    /// Whether `member`, looked up from `class` (a superclass of the current one), is protected and is declared in
    /// another run-time package than the current class.
    fn is_foreign_protected(&self, class: Self::Class, member: &MemberRef<'_>) -> bool;
}

/// Verifies every method of a class, within the limits that [`Flow::analyze`](crate::Flow::analyze) states.
pub fn verify_class<H: Hierarchy>(class: &ClassView<'_>, hierarchy: &mut H) -> Result<(), VerifyFailure<H::Error>> {
    let budget = Budget::new();
    let mut types = Types::new(class, hierarchy, &budget);
    let mut verify_all = |strategy| {
        class.methods.iter().try_for_each(|method| {
            let Some(code) = method.code(class.pool) else { return Ok(()) };
            verify_method(&mut types, method, &code, strategy)
                .map_err(|failure| failure.map_invalid(|error| error.in_method(class.name, method, code.bytecode)))
        })
    };
    match class.pool.major_version() {
        ..STACK_MAP_VERSION => verify_all(Strategy::Infer),
        STACK_MAP_VERSION => match verify_all(Strategy::Check) {
            Err(VerifyFailure::Invalid(_)) => verify_all(Strategy::Infer),
            verdict => verdict,
        },
        _ => verify_all(Strategy::Check),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    Check,
    Infer,
}

fn verify_method<'a, H: Hierarchy>(
    types: &mut Types<'a, H>,
    method: &Member<'a>,
    code: &Code<'a>,
    strategy: Strategy,
) -> Result<(), VerifyFailure<H::Error>> {
    let (budget, pool) = (types.budget, types.class.pool);
    budget.begin_method(code.bytecode.len());
    let graph = Graph::new(code)?;
    constraints::check(types, code)?;
    let mut rules = Rules::new(types, method, code);
    let mut machine = Machine::new(&mut rules, budget, pool, method, code)?;
    if machine.frame.local(0) == Slot::Value(Type::UninitializedThis) {
        machine.frame.flags = THIS_IS_UNINITIALIZED;
    }
    match strategy {
        Strategy::Check => checker::check(machine, &graph),
        Strategy::Infer => Solver::solve(machine, &graph).map(drop),
    }
}

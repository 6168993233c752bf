//! The message of a `NullPointerException` that the VM raises (JEP 358), as HotSpot 17 words it.
//!
//! The flow engine finds which instruction pushed each value. The null operand is then spelt out as an expression, by
//! following those origins backwards. A value that has different origins on different paths cannot be named.

use std::convert::Infallible;
use std::ops::Range;

use crate::flow::{Budget, Domain, Effect, Frame, Graph, Machine, Outcome, Slot, Solver, Value};
use crate::{
    Access, Code, ConstantPool, Element, FieldType, Instruction, InvokeKind, Kind, Member, MemberRef, MethodDescriptor,
    Utf8, decode,
};

/// How many fields and arrays of an access path are spelt out.
const MAX_PATH: u32 = 5;

/// How many parts of an expression are spelt out in all, since indices can nest without end.
const MAX_PARTS: u32 = 100;

/// Says what the instruction at `bci` could not do and, if it can be named, what was null.
///
/// Gives `None` if the instruction cannot have raised the exception, as when it is the call of its constructor.
pub fn null_pointer_message<'a>(
    pool: ConstantPool<'a>,
    method: &Member<'a>,
    code: &Code<'a>,
    bci: u16,
) -> Option<String> {
    let (action, depth) = failed_action(pool, decode(code.bytecode, bci).ok()?.0)?;
    let cause = || {
        let (graph, budget, mut domain) = (Graph::new(code).ok()?, Budget::new(), Origins);
        let solver = Solver::solve(Machine::new(&mut domain, &budget, pool, method, code).ok()?, &graph).ok()?;
        Speller { pool, method, code, solver, parts: 0 }.spell(bci, depth, MAX_PATH)
    };
    Some(match cause() {
        Some(Expression::Call(call)) => format!("Cannot {action} because the return value of \"{call}\" is null"),
        Some(Expression::Other(expression)) => format!("Cannot {action} because \"{expression}\" is null"),
        None => format!("Cannot {action}"),
    })
}

/// What an instruction does with a reference, and how many values lie above that reference on the stack.
fn failed_action(pool: ConstantPool<'_>, instruction: Instruction<'_>) -> Option<(String, usize)> {
    let array = |element| match element {
        Element::Byte => "byte/boolean".into(),
        Element::Reference => "object".into(),
        primitive => format!("{primitive:?}").to_lowercase(),
    };
    Some(match instruction {
        Instruction::ArrayLoad(element) => (format!("load from {} array", array(element)), 1),
        Instruction::ArrayStore(element) => (format!("store to {} array", array(element)), 2),
        Instruction::ArrayLength => ("read the array length".into(), 0),
        Instruction::Throw => ("throw exception".into(), 0),
        Instruction::MonitorEnter => ("enter synchronized block".into(), 0),
        Instruction::MonitorExit => ("exit synchronized block".into(), 0),
        Instruction::GetField(index) => (format!("read field \"{}\"", pool.try_member(index)?.name), 0),
        Instruction::PutField(index) => (format!("assign field \"{}\"", pool.try_member(index)?.name), 1),
        Instruction::Invoke(kind, index) if kind != InvokeKind::Static => {
            let callee = pool.try_member(index).filter(|callee| callee.name != "<init>")?;
            (
                format!("invoke \"{}\"", method_name(callee)),
                MethodDescriptor::new(callee.descriptor).parameters().count(),
            )
        }
        _ => return None,
    })
}

const PACKAGE: &str = "java.lang.";
const FAMILIAR_CLASSES: [&str; 2] = ["Object", "String"];

fn class_name(name: &Utf8) -> String {
    let name = name.dotted().to_string();
    name.strip_prefix(PACKAGE).filter(|short| FAMILIAR_CLASSES.contains(short)).unwrap_or(&name).to_owned()
}

fn method_name(method: MemberRef<'_>) -> String {
    // Among parameters, a name that merely begins like a familiar one loses its package too.
    let shorten = |name: String| {
        let is_familiar = |short: &&str| FAMILIAR_CLASSES.iter().any(|familiar| short.starts_with(familiar));
        name.strip_prefix(PACKAGE).filter(is_familiar).unwrap_or(&name).to_owned()
    };
    let parameters: Vec<_> =
        MethodDescriptor::new(method.descriptor).parameters().map(|ty| shorten(ty.to_string())).collect();
    format!("{}.{}({})", class_name(method.class_name), method.name, parameters.join(", "))
}

enum Expression {
    Call(String),
    Other(String),
}

struct Speller<'m, 'a> {
    pool: ConstantPool<'a>,
    method: &'m Member<'a>,
    code: &'m Code<'a>,
    solver: Solver<'m, 'a, Origins>,
    parts: u32,
}

impl Speller<'_, '_> {
    /// The expression for the value that lies `depth` below the top of the stack before the instruction at `bci`.
    fn spell(&mut self, bci: u16, depth: usize, path: u32) -> Option<Expression> {
        self.parts += 1;
        if path == 0 || self.parts > MAX_PARTS {
            return None;
        }
        let frame = self.solver.frame_at(bci)?;
        let Slot::Value(Origin { bci: Some(origin), .. }) = *frame.stack.iter().nth_back(depth)? else { return None };
        let (written, source) = (frame.flags, decode(self.code.bytecode, origin).ok()?.0);
        let mut part = |depth, path| {
            self.spell(origin, depth, path).map(|(Expression::Call(text) | Expression::Other(text))| text)
        };
        Some(Expression::Other(match source {
            Instruction::Null => "null".into(),
            Instruction::Int(value) => value.to_string(),
            Instruction::ArrayLoad(Element::Int | Element::Reference) => {
                let (array, index) = (part(1, path - 1), part(0, path));
                format!("{}[{}]", array.as_deref().unwrap_or("..."), index.as_deref().unwrap_or("..."))
            }
            Instruction::GetField(index) => {
                let object = part(0, path - 1).map(|object| object + ".").unwrap_or_default();
                format!("{object}{}", self.pool.try_member(index)?.name)
            }
            Instruction::GetStatic(index) => {
                let field = self.pool.try_member(index)?;
                format!("{}.{}", class_name(field.class_name), field.name)
            }
            Instruction::Load(_, slot) => self.variable(origin, slot, slot < 64 && written >> slot & 1 == 0),
            Instruction::Invoke(_, index) => return Some(Expression::Call(method_name(self.pool.try_member(index)?))),
            _ => return None,
        }))
    }

    fn variable(&self, bci: u16, slot: u16, is_unwritten: bool) -> String {
        let mut named = self.code.local_variables(self.pool).filter(|variable| variable.slot == slot);
        if let Some(variable) =
            named.find(|variable| bci.checked_sub(variable.start).is_some_and(|age| age <= variable.length))
        {
            return variable.name.to_string();
        }
        if is_unwritten {
            let mut end = u16::from(!self.method.access.contains(Access::STATIC));
            if slot < end {
                return "this".into();
            }
            for (number, parameter) in (1..).zip(MethodDescriptor::new(self.method.descriptor).parameters()) {
                end += parameter.kind().slots();
                if slot < end {
                    return format!("<parameter{number}>");
                }
            }
        }
        format!("<local{slot}>")
    }
}

/// A value's kind, and the instruction that pushed it if there is just one.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    kind: Kind,
    bci: Option<u16>,
}

impl Value for Origin {
    fn kind(self) -> Kind {
        self.kind
    }
}

/// The domain of origins. A frame's flags tell which of the first 64 variables have been stored into.
struct Origins;

impl<'a> Domain<'a> for Origins {
    type Value = Origin;
    type Error = Infallible;

    fn parameter(&mut self, declared: Option<FieldType<'a>>) -> Origin {
        Origin { kind: declared.map_or(Kind::Reference, FieldType::kind), bci: None }
    }

    fn caught(&mut self, _: u16) -> Origin {
        self.parameter(None)
    }

    /// HotSpot's analysis begins afresh in each handler.
    fn flags_when_caught(_: u64) -> u64 {
        0
    }

    fn merge(&mut self, a: Origin, _: Origin) -> Outcome<'a, Self, Option<Origin>> {
        Ok(Some(Origin { bci: None, ..a }))
    }

    fn evaluate(&mut self, effect: &Effect<'_, 'a>, frame: &mut Frame<Origin>) -> Outcome<'a, Self, Option<Origin>> {
        Ok(match effect.instruction {
            Instruction::CheckCast(_) => Some(frame.operand(effect.base)),
            _ => effect.result.map(|kind| Origin { kind, bci: Some(effect.bci) }),
        })
    }

    fn stored(frame: &mut Frame<Origin>, slots: Range<usize>) {
        slots.filter(|&slot| slot < 64).for_each(|slot| frame.flags |= 1 << slot);
    }
}

//! A graph as text, for `-XX:PrintIR`.

use std::fmt::{self, Debug, Display, Formatter};

use tenure_vm::compiled::Selector;
use tenure_vm::{Class, Field};

use super::{End, Graph, Id, Op, Value};

impl Debug for Id<Class> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self.0, f)
    }
}

impl Debug for Id<Field> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class(), self.name())
    }
}

impl Debug for Id<Selector> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.interface, self.method.name())
    }
}

impl Graph {
    fn list(&self, values: &[Value]) -> String {
        let name = |&value: &Value| match self[value].op {
            Op::Constant(bits) => bits.to_string(),
            Op::Object(number) => format!("object{number}"),
            Op::Recipe(index) => format!("recipe{index}"),
            _ => format!("v{}", value.0),
        };
        values.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let loops = super::Loops::of(self);
        for &id in &self.order {
            let (block, depth) = (&self[id], loops.0.iter().filter(|it| it.contains(id)).count());
            writeln!(
                f,
                "b{}({}) loop depth {depth}, frequency {:.3}",
                id.0,
                self.list(&block.parameters),
                block.frequency
            )?;
            for &value in &block.instructions {
                let instruction = &self[value];
                write!(f, "    v{} = {:?} {}", value.0, instruction.op, self.list(&instruction.arguments))?;
                if let Some(state) = &instruction.state {
                    let scope = &state.frames.scope;
                    write!(f, "  @ {}:{} [{}]", scope.method.name(), scope.step, self.list(&state.values))?;
                }
                writeln!(f)?;
            }
            let way = match &block.end {
                End::Nowhere => continue,
                End::Jump(..) => "Jump".to_owned(),
                End::Branch(test, _) => format!("Branch({:?}, {})", test.predicate, test.holds),
                End::Switch(..) => "Switch".to_owned(),
                End::Return(_) => "Return".to_owned(),
            };
            let targets: String = block.end.successors().iter().map(|target| format!(" b{}", target.0)).collect();
            writeln!(f, "    {way} {} ->{targets}", self.list(&block.end.uses()))?;
        }
        Ok(())
    }
}

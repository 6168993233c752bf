//! How many objects each class has, and how many bytes they take.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use foldhash::HashMap;
use tenure_vm::Class;

use super::{World, by_shape};
use crate::text::Plain;

/// The objects of one class.
pub(crate) struct Row {
    /// As `Class.getName` gives it.
    pub class: String,
    /// As Java source spells it.
    pub source_name: String,
    /// The name and version of its module, if that has a name.
    pub module: Option<String>,
    pub instances: usize,
    pub bytes: usize,
}

/// The classes that have objects, largest first.
pub(crate) struct Histogram(pub Vec<Row>);

impl Histogram {
    pub fn of(world: World<'_>) -> Self {
        let mut shapes = Vec::new();
        world.for_each_object(|object| {
            let (_, instances, bytes) = by_shape(&mut shapes, object, || (object.class(), 0, 0));
            *instances += 1;
            *bytes += world.bytes(object).len();
        });
        // Mirrors have many shapes.
        let mut rows: HashMap<*const Class, Row> = HashMap::default();
        for (class, instances, bytes) in shapes.into_iter().flatten() {
            let fresh = || Row {
                class: class.to_string(),
                source_name: class.source_name(),
                module: crate::text::module_of(class),
                instances: 0,
                bytes: 0,
            };
            let row = rows.entry(class).or_insert_with(fresh);
            row.instances += instances;
            row.bytes += bytes;
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        rows.sort_by(|left, right| (Reverse(left.bytes), &left.class).cmp(&(Reverse(right.bytes), &right.class)));
        Self(rows)
    }
}

impl Display for Histogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, " num     #instances         #bytes  class name (module)\n{:-<55}", "")?;
        for (rank, Row { class, module, instances, bytes, .. }) in (1..).zip(&self.0) {
            write!(f, "{rank:4}: {instances:13} {bytes:14}  {}", Plain(class))?;
            module.iter().try_for_each(|module| write!(f, " ({})", Plain(module)))?;
            writeln!(f)?;
        }
        let total = |figure: fn(&Row) -> usize| self.0.iter().map(figure).sum::<usize>();
        writeln!(f, "Total {:13} {:14}", total(|row| row.instances), total(|row| row.bytes))
    }
}

//! Verification types (JVMS 4.10.1.2): when one may stand for another, and what two have in common.

use foldhash::{HashMap, HashMapExt};

use super::{ClassView, Hierarchy};
use crate::descriptor::{PRIMITIVES, dimensions};
use crate::flow::{Budget, Value};
use crate::{FieldType, Kind, Utf8, VerifyFailure};

/// What the verifier knows of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Never [`Kind::Reference`].
    Primitive(Kind),
    Null,
    /// A constructor's receiver, before it has called another constructor.
    UninitializedThis,
    /// What the `new` at this bytecode index made, before its constructor has been called.
    Uninitialized(u16),
    /// A class if there are no dimensions, and otherwise an array with this innermost element.
    Object(Name, u8),
}

impl Value for Type {
    #[inline]
    fn kind(self) -> Kind {
        if let Self::Primitive(kind) = self { kind } else { Kind::Reference }
    }
}

/// A primitive type by its row of [`PRIMITIVES`], or else a class by its place in [`Types::classes`] after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name(u32);

impl Name {
    const OBJECT: Self = Self(PRIMITIVES.len() as u32);

    pub fn primitive(self) -> Option<FieldType<'static>> {
        PRIMITIVES.get(self.0 as usize).map(|row| row.0)
    }

    fn at(place: usize) -> Self {
        Self(Self::OBJECT.0 + place as u32)
    }

    fn place(self) -> usize {
        self.0 as usize - PRIMITIVES.len()
    }
}

pub(super) const OBJECT: Type = Type::Object(Name::OBJECT, 0);

#[derive(Clone, Copy)]
enum Class<'a, C> {
    Unloaded(&'a Utf8),
    Loaded(C),
}

/// The classes that the verification of one class has met.
pub(super) struct Types<'a, H: Hierarchy> {
    pub class: &'a ClassView<'a>,
    pub budget: &'a Budget,
    pub hierarchy: &'a mut H,
    /// The type of the class being verified.
    pub current: Type,
    /// A common superclass or a hidden class has an entry apart from its name's, which may mean another class here.
    classes: Vec<Class<'a, H::Class>>,
    names: HashMap<&'a Utf8, Name>,
    constants: Vec<Option<Type>>,
}

type Answer<T, H> = Result<T, VerifyFailure<<H as Hierarchy>::Error>>;

impl<'a, H: Hierarchy> Types<'a, H> {
    pub fn new(class: &'a ClassView<'a>, hierarchy: &'a mut H, budget: &'a Budget) -> Self {
        let (classes, names, constants) = (Vec::new(), HashMap::with_capacity(32), vec![None; class.pool.len()]);
        let mut types = Self { class, budget, hierarchy, current: OBJECT, classes, names, constants };
        types.name(Utf8::new(b"java/lang/Object"));
        let loaded = types.hierarchy.current();
        if let Some(index) = class.hidden_constant {
            types.current = Type::Object(types.add_nameless(loaded), 0);
            types.constants[usize::from(index)] = Some(types.current);
        } else {
            let name = types.name(class.name);
            types.classes[name.place()] = Class::Loaded(loaded);
            types.current = Type::Object(name, 0);
        }
        types
    }

    /// Adds an entry that no name leads to.
    fn add_nameless(&mut self, class: H::Class) -> Name {
        self.classes.push(Class::Loaded(class));
        Name::at(self.classes.len() - 1)
    }

    fn name(&mut self, name: &'a Utf8) -> Name {
        self.budget.owe(name.len());
        *self.names.entry(name).or_insert_with(|| {
            self.classes.push(Class::Unloaded(name));
            Name::at(self.classes.len() - 1)
        })
    }

    /// The type of the values of a field or parameter.
    pub fn of(&mut self, declared: FieldType<'a>) -> Type {
        let FieldType::Reference(name) = declared else { return Type::Primitive(declared.kind()) };
        match dimensions(name) {
            0 => Type::Object(self.name(name), 0),
            dimensions => {
                let element = FieldType::parse(Utf8::new(&name.as_bytes()[dimensions..])).unwrap_or(declared);
                self.array_of(element, dimensions as u8)
            }
        }
    }

    /// An array type, given an element that is no array.
    pub fn array_of(&mut self, element: FieldType<'a>, dimensions: u8) -> Type {
        let name = match element {
            FieldType::Reference(name) => self.name(name),
            _ => Name(PRIMITIVES.iter().take_while(|row| row.0 != element).count() as u32),
        };
        Type::Object(name, dimensions)
    }

    /// The type that the class constant at `index` names.
    pub fn constant(&mut self, index: u16) -> Type {
        self.constants[usize::from(index)].unwrap_or_else(|| {
            let named = self.of(FieldType::Reference(self.class.pool.class_name(index)));
            *self.constants[usize::from(index)].insert(named)
        })
    }

    pub fn throwable(&mut self) -> Type {
        Type::Object(self.name(Utf8::new(b"java/lang/Throwable")), 0)
    }

    fn text(&self, name: Name) -> &Utf8 {
        match self.classes[name.place()] {
            Class::Unloaded(text) => text,
            Class::Loaded(class) => self.hierarchy.name(class),
        }
    }

    fn load(&mut self, name: Name) -> Answer<H::Class, H> {
        let class = match self.classes[name.place()] {
            Class::Unloaded(text) => self.hierarchy.load(text).map_err(VerifyFailure::Hierarchy)?,
            Class::Loaded(class) => class,
        };
        self.classes[name.place()] = Class::Loaded(class);
        Ok(class)
    }

    /// A class and then its superclasses.
    pub fn lineage(&self, class: H::Class) -> impl Iterator<Item = H::Class> {
        std::iter::successors(Some(class), |&class| self.hierarchy.superclass(class)).inspect(|_| self.budget.owe(4))
    }

    /// Whether a value of type `from` may be used as a `to`. Any class passes for an interface: calls check again.
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Answer<bool, H> {
        Ok(match (from, to) {
            _ if from == to => true,
            (Type::Null, Type::Object(..)) => true,
            (Type::Object(from, from_dimensions), Type::Object(to, to_dimensions)) if to.primitive().is_none() => {
                if from_dimensions > to_dimensions {
                    to == Name::OBJECT
                        || ["java/lang/Cloneable", "java/io/Serializable"].iter().any(|&name| self.text(to) == name)
                } else {
                    from_dimensions == to_dimensions && from.primitive().is_none() && self.is_subclass(from, to)?
                }
            }
            _ => false,
        })
    }

    fn is_subclass(&mut self, from: Name, to: Name) -> Answer<bool, H> {
        if to == Name::OBJECT {
            return Ok(true);
        }
        let to = self.load(to)?;
        if self.hierarchy.is_interface(to) {
            return Ok(true);
        }
        let from = self.load(from)?;
        Ok(self.lineage(from).any(|class| class == to))
    }

    /// The nearest type that both may be used as, if there is one.
    pub fn merge(&mut self, a: Type, b: Type) -> Answer<Option<Type>, H> {
        Ok(match (a, b) {
            (Type::Null, object @ Type::Object(..)) | (object @ Type::Object(..), Type::Null) => Some(object),
            (Type::Object(a, a_dimensions), Type::Object(b, b_dimensions)) => {
                // An array of primitives is an array of objects with one dimension fewer.
                let depth = |name: Name, dimensions: u8| dimensions.saturating_sub(name.primitive().is_some().into());
                let depth = depth(a, a_dimensions).min(depth(b, b_dimensions));
                let both_are_classes = a_dimensions == depth && b_dimensions == depth;
                Some(Type::Object(if both_are_classes { self.common_superclass(a, b)? } else { Name::OBJECT }, depth))
            }
            _ => None,
        })
    }

    fn common_superclass(&mut self, a: Name, b: Name) -> Answer<Name, H> {
        if a == Name::OBJECT || b == Name::OBJECT {
            return Ok(Name::OBJECT);
        }
        let (a_class, b_class) = (self.load(a)?, self.load(b)?);
        let (a_depth, b_depth) = (self.lineage(a_class).count(), self.lineage(b_class).count());
        let a_line = self.lineage(a_class).skip(a_depth.saturating_sub(b_depth));
        let b_line = self.lineage(b_class).skip(b_depth.saturating_sub(a_depth));
        let common = a_line.zip(b_line).find(|(a, b)| a == b).map(|(common, _)| common);
        Ok(match common.filter(|&common| self.hierarchy.superclass(common).is_some()) {
            None => Name::OBJECT,
            Some(common) if common == a_class => a,
            Some(common) => {
                self.budget.owe(self.classes.len());
                let known =
                    self.classes.iter().position(|class| matches!(*class, Class::Loaded(known) if known == common));
                known.map_or_else(|| self.add_nameless(common), Name::at)
            }
        })
    }

    /// A type as HotSpot's messages spell it.
    #[cold]
    pub fn describe(&self, described: Type) -> String {
        match described {
            Type::Primitive(Kind::Int) => "integer".into(),
            Type::Primitive(kind) => format!("{kind:?}").to_lowercase(),
            Type::Null => "null".into(),
            Type::UninitializedThis => "uninitializedThis".into(),
            Type::Uninitialized(bci) => format!("uninitialized {bci}"),
            Type::Object(name, 0) => format!("'{}'", self.text(name)),
            Type::Object(name, dimensions) => {
                let brackets = "[".repeat(dimensions.into());
                match name.primitive().and_then(FieldType::letter) {
                    Some(letter) => format!("'{brackets}{}'", char::from(letter)),
                    None => format!("'{brackets}L{};'", self.text(name)),
                }
            }
        }
    }
}

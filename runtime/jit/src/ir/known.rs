//! What is known of a reference.

use tenure_classfile::FieldType;
use tenure_vm::{Class, Primitive, vm};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Known {
    pub non_null: bool,
    /// Unless it is null, it is an instance of this class.
    pub class: Option<&'static Class>,
    /// And of no subclass.
    pub exact: bool,
}

impl Known {
    pub const NON_NULL: Self = Self { non_null: true, class: None, exact: false };

    /// An object of exactly this class.
    pub fn exactly(class: &'static Class) -> Self {
        Self { non_null: true, class: Some(class), exact: true }
    }

    /// Null, or an instance of `class`, for which the verifier vouches. It does not for an interface.
    pub fn verified(class: Option<&'static Class>) -> Self {
        Self { class: class.filter(|class| !class.element().is_interface()), ..Self::default() }
    }

    /// A value of a type that `user` names, as far as that is loaded.
    pub fn declared(user: &Class, declared: Option<FieldType<'_>>) -> Self {
        fn loaded(user: &Class, declared: FieldType<'_>) -> Option<&'static Class> {
            match (declared, declared.component()) {
                (_, Some(component)) => loaded(user, component)?.array_class(),
                (FieldType::Reference(name), None) if name.starts_with("java/") => vm().boot_loader().find(name),
                (FieldType::Reference(name), None) => user.loader().find(name),
                (primitive, None) => Primitive::of(primitive).map(|primitive| vm().primitive(primitive)),
            }
        }
        let reference = declared.filter(|declared| matches!(declared, FieldType::Reference(_)));
        Self::verified(reference.and_then(|declared| loaded(user, declared)))
    }

    /// What follows if both hold.
    pub fn and(self, other: Self) -> Self {
        let is_narrower = |(own, other): (&Class, &Class)| {
            !own.is_subtype_of(other) && (own.is_interface() || !other.is_interface() || own.depth() == 0)
        };
        let takes_other = other.exact || self.class.is_none() || self.class.zip(other.class).is_some_and(is_narrower);
        Self { non_null: self.non_null || other.non_null, ..if takes_other && !self.exact { other } else { self } }
    }

    /// What follows if either holds.
    pub fn or(self, other: Self) -> Self {
        let common = self.class.zip(other.class).and_then(|(own, other)| {
            if own.is_subtype_of(other) { Some(other) } else { own.ancestry().find(|class| other.is_subtype_of(class)) }
        });
        let exact = self.exact && other.exact && self.class == other.class;
        Self { non_null: self.non_null && other.non_null, class: common, exact }
    }
}

//! A class loader that only parses.

use std::collections::HashMap;

use tenure_classfile::{Access, Checks, ClassFile, Hierarchy, MemberRef, Utf8, VerifyFailure, verify_class};

/// A class that was not found.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0} is missing")]
pub struct Missing(pub String);

/// Finds classes through a function, and keeps them.
pub struct Loader<F> {
    find: F,
    classes: HashMap<&'static Utf8, &'static ClassFile<'static>>,
}

impl<F: FnMut(&Utf8) -> Option<&'static [u8]>> Loader<F> {
    pub fn new(find: F) -> Self {
        Self { find, classes: HashMap::new() }
    }

    /// Verifies a class that need not be among those that this loader finds.
    pub fn verify(&mut self, class: &ClassFile<'_>) -> Result<(), VerifyFailure<Missing>> {
        class.super_name.iter().try_for_each(|name| self.load(name).map(drop)).map_err(VerifyFailure::Hierarchy)?;
        verify_class(&class.into(), &mut Linking { loader: self, current: class })
    }

    fn load(&mut self, name: &Utf8) -> Result<&'static ClassFile<'static>, Missing> {
        if let Some(class) = self.classes.get(name) {
            return Ok(class);
        }
        let bytes = (self.find)(name).ok_or_else(|| Missing(name.to_string()))?;
        let class = ClassFile::parse(bytes, Checks::Trusted).unwrap();
        class.super_name.iter().try_for_each(|name| self.load(name).map(drop))?;
        Ok(self.classes.entry(class.name).or_insert(Box::leak(Box::new(class))))
    }
}

struct Linking<'a, F> {
    loader: &'a mut Loader<F>,
    current: &'a ClassFile<'a>,
}

/// A class, compared by identity.
#[derive(Clone, Copy)]
struct Loaded<'a>(&'a ClassFile<'a>);

impl PartialEq for Loaded<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Loaded<'_> {}

impl<'a, F: FnMut(&Utf8) -> Option<&'static [u8]>> Hierarchy for Linking<'a, F> {
    type Class = Loaded<'a>;
    type Error = Missing;

    fn current(&self) -> Loaded<'a> {
        Loaded(self.current)
    }

    fn load(&mut self, name: &Utf8) -> Result<Loaded<'a>, Missing> {
        self.loader.load(name).map(Loaded)
    }

    fn name(&self, class: Loaded<'a>) -> &Utf8 {
        class.0.name
    }

    fn superclass(&self, class: Loaded<'a>) -> Option<Loaded<'a>> {
        let name = class.0.super_name?;
        // A damaged class may have taken the name of one of its own ancestors, and must not become a cycle.
        let is_current = name == self.current.name && {
            let mut ancestors =
                std::iter::successors(self.current.super_name, |name| self.loader.classes[name].super_name);
            !ancestors.any(|ancestor| ancestor == name)
        };
        Some(Loaded(if is_current { self.current } else { self.loader.classes[name] }))
    }

    fn is_interface(&self, class: Loaded<'a>) -> bool {
        class.0.access.contains(Access::INTERFACE)
    }

    fn is_foreign_protected(&self, class: Loaded<'a>, member: &MemberRef<'_>) -> bool {
        let declaration =
            std::iter::successors(Some(class), |&class| self.superclass(class)).find_map(|Loaded(class)| {
                let mut members = class.fields.iter().chain(&class.methods);
                Some((class, members.find(|found| found.name == member.name && found.descriptor == member.descriptor)?))
            });
        declaration.is_some_and(|(class, found)| {
            found.access.contains(Access::PROTECTED) && class.name.package() != self.current.name.package()
        })
    }
}

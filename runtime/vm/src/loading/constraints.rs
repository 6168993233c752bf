//! Loader constraints (JVMS 5.3.4): loaders that must agree on the class behind a name.

use std::ptr;

use foldhash::HashMap;
use parking_lot::Mutex;
use tenure_classfile::{FieldType, MethodDescriptor, Utf8, Utf8Buf};

use crate::{Class, Exception, Java, Loader, Thread, Throw, vm};

/// Loaders that must agree on one name.
#[derive(Default)]
struct Agreement {
    loaders: Vec<&'static Loader>,
    /// What one of them has loaded.
    class: Option<&'static Class>,
}

impl Agreement {
    /// Once the class is dead, so is every loader that loaded it, and the rest are free to agree on another.
    fn class(&self) -> Option<&'static Class> {
        self.class.filter(|class| !class.group().is_dead())
    }
}

/// The agreements on one name, which share no loader. No operation looks at more loaders than it moves.
#[derive(Default)]
struct Agreements {
    /// The number of each loader's agreement, by the loader's address.
    numbers: HashMap<usize, u64>,
    by_number: HashMap<u64, Agreement>,
    next_number: u64,
}

fn address(loader: &Loader) -> usize {
    ptr::from_ref(loader).addr()
}

impl Agreements {
    fn of(&mut self, loader: &Loader) -> Option<&mut Agreement> {
        self.by_number.get_mut(self.numbers.get(&address(loader))?)
    }

    /// The number of the agreement of `loader`, which is made for it alone if it has none.
    fn join(&mut self, loader: &'static Loader, name: &Utf8) -> u64 {
        *self.numbers.entry(address(loader)).or_insert_with(|| {
            self.next_number += 1;
            self.by_number.insert(self.next_number, Agreement { loaders: vec![loader], class: loader.find(name) });
            self.next_number
        })
    }

    /// Merges two agreements, unless they have different classes.
    fn merge(&mut self, mut numbers: [u64; 2]) -> bool {
        let [first, second] = numbers.map(|number| self.by_number[&number].class());
        if first.zip(second).is_some_and(|(first, second)| first != second) {
            return false;
        }
        numbers.sort_by_key(|number| self.by_number[number].loaders.len());
        if let [smaller, larger] = numbers
            && smaller != larger
        {
            let moved = self.by_number.remove(&smaller).unwrap_or_default().loaders;
            self.numbers.extend(moved.iter().map(|loader| (address(loader), larger)));
            let merged = self.by_number.entry(larger).or_default();
            merged.loaders.extend(moved);
            merged.class = first.or(second);
        }
        true
    }
}

/// Every constraint, by class name.
#[derive(Default)]
pub(crate) struct Constraints(Mutex<HashMap<Utf8Buf, Agreements>>);

impl Constraints {
    /// The class that `loader` is bound to have under `name`. It is good until the next safepoint.
    pub fn agreed_class(&self, loader: &Loader, name: &Utf8) -> Option<&'static Class> {
        self.0.lock().get_mut(name)?.of(loader)?.class()
    }

    /// Does [`Loader::record`], unless `loader` must agree with one that has another class, which is then the error.
    pub fn record(&self, loader: &'static Loader, class: &'static Class) -> Result<&'static Class, &'static Class> {
        let mut table = self.0.lock();
        if let Some(agreement) = table.get_mut(class.name()).and_then(|all| all.of(loader)) {
            match agreement.class() {
                Some(other) if other != class => return loader.find(class.name()).ok_or(other),
                _ => agreement.class = Some(class),
            }
        }
        Ok(loader.record(class))
    }

    /// Makes two loaders agree on `name` from now on, unless they differ already.
    fn impose(&self, name: &Utf8, loaders: [&'static Loader; 2]) -> bool {
        if let [Some(first), Some(second)] = loaders.map(|loader| loader.find(name)) {
            return first == second;
        }
        let mut table = self.0.lock();
        let all = table.entry(name.to_owned()).or_default();
        let numbers = loaders.map(|loader| all.join(loader, name));
        all.merge(numbers)
    }

    /// Drops the loaders and classes that are dead.
    pub fn forget_dead(&self) {
        self.0.lock().retain(|_, Agreements { numbers, by_number, .. }| {
            numbers.clear();
            by_number.retain(|&number, agreement| {
                agreement.class = agreement.class();
                agreement.loaders.retain(|loader| !loader.group().is_dead());
                let binds = agreement.loaders.len() > 1;
                numbers.extend(agreement.loaders.iter().filter(|_| binds).map(|loader| (address(loader), number)));
                binds
            });
            !by_number.is_empty()
        });
    }
}

impl Thread {
    /// Throws the error of a `loader` that wants a class other than `agreed` under that one's name.
    pub(super) fn throw_disagreement(&mut self, loader: &Loader, agreed: &Class) -> Throw {
        let message = format!(
            "loader constraint violation: loader {} wants to load class {agreed}. A different class with the same name \
             was previously loaded by {}. ({})",
            loader.describe(self),
            agreed.loader().describe(self),
            self.describe_place(agreed),
        );
        self.throw(Exception::Linkage, message)
    }

    /// Makes the loaders of `user` and `owner` agree on each class in the `descriptor` of a member of `owner`.
    pub fn impose_constraints(&mut self, user: &Class, owner: &Class, name: &Utf8, descriptor: &Utf8) -> Java<()> {
        let loaders = [user.loader(), owner.loader()];
        if loaders[0] == loaders[1] {
            return Ok(());
        }
        let types: Vec<_> = if descriptor.starts_with("(") {
            let signature = MethodDescriptor::new(descriptor);
            signature.parameters().chain(signature.result()).collect()
        } else {
            vec![FieldType::new(descriptor)]
        };
        for mut field_type in types {
            while let Some(component) = field_type.component() {
                field_type = component;
            }
            // Only the JDK's own loaders may define a class in `java.*`, so all loaders agree on those.
            if let FieldType::Reference(class) = field_type
                && !class.starts_with("java/")
                && !vm().constraints.impose(class, loaders)
            {
                let [ours, theirs] = loaders.map(|loader| loader.describe(self));
                let message = format!(
                    "loader constraint violation: when linking {owner}.{name}, the class loader {ours} of {user} and \
                     the class loader {theirs} of {owner} have different Class objects for the type {} used in the \
                     signature",
                    class.dotted(),
                );
                return Err(self.throw(Exception::Linkage, message));
            }
        }
        Ok(())
    }
}

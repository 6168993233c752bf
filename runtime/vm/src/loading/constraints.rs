//! Loader constraints (JVMS 5.3.4): loaders that must agree on the class behind a name.

use foldhash::HashMap;
use parking_lot::Mutex;
use tenure_classfile::{FieldType, MethodDescriptor, Utf8, Utf8Buf};

use crate::{Class, ClassGroup, Exception, Java, Loader, Thread, vm};

/// Loaders that must agree on one name.
type Agreement = Vec<&'static Loader>;

/// Every constraint, by class name. The agreements of one name share no loader.
#[derive(Default)]
pub(crate) struct Constraints(Mutex<HashMap<Utf8Buf, Vec<Agreement>>>);

fn agreed_class(agreement: &Agreement, name: &Utf8) -> Option<&'static Class> {
    agreement.iter().find_map(|loader| loader.find(name))
}

impl Constraints {
    /// Does [`Loader::record`], unless `loader` must agree with one that has another class, which is then the error.
    pub fn record(&self, loader: &'static Loader, class: &'static Class) -> Result<&'static Class, &'static Class> {
        let table = self.0.lock();
        let agreement = table.get(class.name()).and_then(|all| all.iter().find(|loaders| loaders.contains(&loader)));
        match agreement.and_then(|agreement| agreed_class(agreement, class.name())) {
            Some(other) if other != class && loader.find(class.name()).is_none() => Err(other),
            _ => Ok(loader.record(class)),
        }
    }

    /// Makes two loaders agree on `name` from now on, unless they differ already.
    fn impose(&self, name: &Utf8, loaders: [&'static Loader; 2]) -> bool {
        if let [Some(first), Some(second)] = loaders.map(|loader| loader.find(name)) {
            return first == second;
        }
        let mut table = self.0.lock();
        let all = table.entry(name.to_owned()).or_default();
        let [first, second] = loaders.map(|loader| {
            all.iter().position(|agreement| agreement.contains(&loader)).unwrap_or_else(|| {
                all.push(vec![loader]);
                all.len() - 1
            })
        });
        if agreed_class(&all[first], name).zip(agreed_class(&all[second], name)).is_some_and(|(a, b)| a != b) {
            return false;
        }
        if first != second {
            let merged = all.swap_remove(first.max(second));
            all[first.min(second)].extend(merged);
        }
        true
    }

    /// Drops the loaders whose group is `dead`.
    pub fn forget(&self, dead: impl Fn(&ClassGroup) -> bool) {
        self.0.lock().retain(|_, all| {
            all.iter_mut().for_each(|agreement| agreement.retain(|loader| !dead(loader.group())));
            all.retain(|agreement| agreement.len() > 1);
            !all.is_empty()
        });
    }
}

impl Thread {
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

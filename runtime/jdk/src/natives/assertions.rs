//! The assertion switches of the command line, as they apply to a class.

use tenure_vm::{Class, Handle, Java, KnownClass, KnownField, NativeTable, Primitive, Thread, natives, vm};

use super::{ObjectField, blank, string_array};
use crate::{Assertions, settings};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Class" {
        "desiredAssertionStatus0" "(Ljava/lang/Class;)Z" => status,
    }
    "java/lang/ClassLoader" {
        "retrieveDirectives" "()Ljava/lang/AssertionStatusDirectives;" => directives,
    }
};

/// What the last switch for the class says, or else that for its innermost package that has one.
fn switch_for(assertions: &Assertions, class: &str) -> Option<bool> {
    let last = |switches: &[(String, bool)], name: &str| switches.iter().rfind(|it| it.0 == name).map(|it| it.1);
    let mut packages =
        class.rmatch_indices('.').map(|(end, _)| &class[..end]).chain((!class.contains('.')).then_some(""));
    last(&assertions.classes, class).or_else(|| packages.find_map(|package| last(&assertions.packages, package)))
}

fn status(_: &mut Thread, class: &'static Class) -> Java<bool> {
    let assertions = &settings().assertions;
    let default = if class.loader().is_boot() { assertions.system } else { assertions.user };
    Ok(switch_for(assertions, &class.to_string()).unwrap_or(default))
}

fn directives(thread: &mut Thread) -> Java<Handle> {
    const NAME: &str = "java/lang/AssertionStatusDirectives";
    static CLASS: KnownClass = KnownClass::new(NAME);
    static CLASSES: [ObjectField; 2] = [KnownField::new(NAME, "classes"), KnownField::new(NAME, "classEnabled")];
    static PACKAGES: [ObjectField; 2] = [KnownField::new(NAME, "packages"), KnownField::new(NAME, "packageEnabled")];
    static DEFAULT: KnownField<bool> = KnownField::new(NAME, "deflt");
    let (assertions, object) = (&settings().assertions, blank(thread, &CLASS)?);
    let booleans = thread.array_class(vm().primitive(Primitive::Boolean))?;
    for ([names_field, values_field], switches) in [(&CLASSES, &assertions.classes), (&PACKAGES, &assertions.packages)]
    {
        let (names, values): (Vec<_>, Vec<_>) = switches.iter().map(|(name, on)| (name, u8::from(*on))).unzip();
        let (names, array) = (string_array(thread, &names)?, thread.new_array(booleans, values.len() as i32)?);
        thread.elements_mut(array).copy_from_slice(&values);
        thread.set(object, names_field, Some(names));
        thread.set(object, values_field, Some(array));
    }
    thread.set(object, &DEFAULT, assertions.user);
    Ok(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_and_then_the_last_switch_wins() {
        let switches = |list: &[(&str, bool)]| list.iter().map(|&(name, on)| (name.to_owned(), on)).collect();
        let assertions = Assertions {
            classes: switches(&[("a.b.C", false), ("a.b.C", true)]),
            packages: switches(&[("a.b", false), ("a", true), ("", false)]),
            ..Assertions::default()
        };
        let answers = ["a.b.C", "a.b.c.D", "a.bc.D", "Main", "z.Y"].map(|class| switch_for(&assertions, class));
        assert_eq!(answers, [Some(true), Some(false), Some(true), Some(false), None]);
    }
}

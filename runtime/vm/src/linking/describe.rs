//! How error messages spell methods, and where a class comes from.

use tenure_classfile::{MethodDescriptor, Utf8};

use crate::{Class, Module, Thread};

/// Spells a method as linkage errors do: `int java.lang.String.indexOf(int, int)`.
pub fn describe_method(class: Option<&Class>, name: &Utf8, descriptor: &Utf8) -> String {
    let signature = MethodDescriptor::new(descriptor);
    let result = signature.result().map_or_else(|| "void".to_owned(), |result| result.to_string());
    let class = class.map(|class| format!("{class}.")).unwrap_or_default();
    let parameters: Vec<_> = signature.parameters().map(|parameter| parameter.to_string()).collect();
    format!("{result} {class}{name}({})", parameters.join(", "))
}

pub(super) fn describe_module(module: &Module) -> String {
    module.name().map_or_else(|| "unnamed module".to_owned(), |name| format!("module {name}"))
}

impl Thread {
    fn describe_home(&self, class: &Class) -> String {
        format!("{} of loader {}", describe_module(class.module()), class.loader().describe(self))
    }

    /// `java.lang.String is in module java.base of loader 'bootstrap'`
    pub fn describe_place(&self, class: &Class) -> String {
        format!("{class} is in {}", self.describe_home(class))
    }

    /// [`describe_place`](Self::describe_place) for two classes, in one sentence.
    pub fn describe_places(&self, first: &Class, second: &Class) -> String {
        if first.module() == second.module() {
            format!("{first} and {second} are in {}", self.describe_home(first))
        } else {
            format!("{}; {}", self.describe_place(first), self.describe_place(second))
        }
    }
}

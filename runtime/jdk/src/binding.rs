//! Choosing what runs for a native method: a row of one of the tables, or else a C function.

use tenure_vm::{Java, Method, NativeFn, NativeTable, Thread};

use crate::observer::OBSERVER;
use crate::release::{Release, release};
use crate::{jni, management, natives, unsupported};

/// The function that runs when `method` is called.
pub(crate) fn bind(thread: &mut Thread, method: &'static Method) -> Java<NativeFn> {
    if let Some(function) = built_in(method) {
        return Ok(function);
    }
    unsupported::refuse(thread, method.class())?;
    jni::bind(thread, method)
}

fn classes(release: &Release) -> impl Iterator<Item = <NativeTable as IntoIterator>::Item> {
    let tables =
        natives::TABLES.iter().chain([&crate::release::NATIVES]).chain(release.natives).chain(management::TABLES);
    tables.copied().chain(OBSERVER.get().map(|it| it.natives())).flatten()
}

fn built_in(method: &Method) -> Option<NativeFn> {
    let class = Some(method.class()).filter(|class| class.loader().is_boot())?;
    let classes = classes(release()).filter(|(name, _)| name.as_bytes() == class.name().as_bytes());
    let mut rows = classes.flat_map(|(_, rows)| *rows);
    let row = rows.find(|(name, descriptor, _)| method.name() == *name && method.descriptor() == *descriptor);
    row.map(|row| row.2).or_else(|| management::refusal(class))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use tenure_classfile::{Access, Checks, ClassFile, Image, Utf8};

    use super::*;

    #[test]
    fn every_row_names_a_native_method_of_the_jdk_once() {
        let others = std::env::var_os("TENURE_TEST_JDKS").unwrap_or_default();
        let others = std::env::split_paths(&others).filter(|home| !home.as_os_str().is_empty());
        others.map(Some).chain([None]).for_each(|home| check_rows(&crate::find_jdk(home.as_deref()).unwrap()));
    }

    fn check_rows(jdk: &crate::Installation) {
        let image = Image::open(jdk.home.join("lib/modules")).unwrap();
        let mut seen = HashSet::new();
        for (class, rows) in classes(jdk.release) {
            let (_, bytes) = image.find_class(Utf8::new(class.as_bytes())).unwrap().expect(class);
            let file = ClassFile::parse(bytes, Checks::Trusted).unwrap();
            for (name, descriptor, _) in *rows {
                let method =
                    file.methods.iter().find(|method| method.name == *name && method.descriptor == *descriptor);
                assert!(
                    method.is_some_and(|method| method.access.contains(Access::NATIVE)),
                    "JDK {} has no native {class}.{name}{descriptor}",
                    jdk.version
                );
                assert!(seen.insert((class, name, descriptor)), "{class}.{name}{descriptor} has two rows");
            }
        }
    }
}

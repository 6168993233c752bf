//! The system properties that the VM supplies. The class library finds out the rest for itself.

use std::env;
use std::ffi::OsString;

use crate::Installation;

/// Where libraries are looked for after `LD_LIBRARY_PATH`: the folders of Debian's builds and those of others.
const LIBRARY_PATH: &str = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:\
                            /usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";

/// `given` with the defaults before it, and after it the properties that no flag can change.
pub(super) fn complete(
    jdk: &Installation,
    compiles: bool,
    given: Vec<(OsString, OsString)>,
) -> Vec<(OsString, OsString)> {
    let mut library_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    library_path
        .extend((!library_path.is_empty()).then_some(":").into_iter().chain([LIBRARY_PATH]).map(OsString::from));
    let defaults: [(&str, OsString); _] = [
        ("java.home", jdk.home.clone().into()),
        ("java.class.path", OsString::new()),
        ("java.library.path", library_path),
        ("sun.boot.library.path", jdk.home.join("lib").into()),
        ("sun.java.launcher", "SUN_STANDARD".into()),
    ];
    let fixed: [(&str, OsString); _] = [
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", jdk.release.feature.to_string().into()),
        ("java.vm.name", "tenure 64-Bit Server VM".into()),
        ("java.vm.vendor", "tenure".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", if compiles { "mixed mode" } else { "interpreted mode" }.into()),
        ("jdk.debug", "release".into()),
    ];
    let compiler = compiles.then(|| ("sun.management.compiler", "tenure Cranelift compiler".into()));
    let owned = |(name, value): (&str, OsString)| (name.into(), value);
    defaults.into_iter().map(owned).chain(given).chain(fixed.into_iter().chain(compiler).map(owned)).collect()
}

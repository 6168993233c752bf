//! What the tests and the fuzzer share: the installed JDK, a class hierarchy on top of it, and damaged class files.

pub mod loader;
pub mod mutation;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use tenure_classfile::{Checks, ClassFile, Image, Utf8};

/// The JDK that `JAVA_HOME` names, or else the one whose `java` is on the path.
pub fn java_home() -> PathBuf {
    let on_path = || {
        let java = env::split_paths(&env::var_os("PATH")?).find_map(|dir| fs::canonicalize(dir.join("java")).ok())?;
        Some(java.parent()?.parent()?.to_path_buf())
    };
    env::var_os("JAVA_HOME").map(PathBuf::from).or_else(on_path).expect("a JDK is installed")
}

/// That JDK's image.
pub static IMAGE: LazyLock<Image> = LazyLock::new(|| Image::open(java_home().join("lib/modules")).unwrap());

/// The checks that the image's own release would make.
pub static FULL_CHECKS: LazyLock<Checks> = LazyLock::new(|| {
    let object = ClassFile::parse(from_image(Utf8::new(b"java/lang/Object")).unwrap(), Checks::Trusted).unwrap();
    Checks::Full { max_major: object.version.major, preview: true }
});

/// The class file of that name in the image.
pub fn from_image(name: &Utf8) -> Option<&'static [u8]> {
    IMAGE.find_class(name).unwrap().map(|(_, bytes)| bytes)
}

/// A copy of a class file that claims another major version.
pub fn with_version(bytes: &[u8], major: u16) -> Vec<u8> {
    [&bytes[..6], &major.to_be_bytes(), &bytes[8..]].concat()
}

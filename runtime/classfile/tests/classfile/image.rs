//! The installed JDK's image, and its classes as a corpus of valid input.

use std::fs;
use std::io::Read;
use std::process::Command;

use tenure_classfile::{ClassFile, Flow, Image, ImageError, Utf8};

use crate::support::loader::Loader;
use crate::support::{FULL_CHECKS, IMAGE, from_image, java_home, with_version};

#[test]
fn every_class_is_found_parsed_verified_and_analysed() {
    let (mut loader, mut count) = (Loader::new(from_image), 0);
    for entry in IMAGE.classes().map(Result::unwrap) {
        assert_eq!(IMAGE.find_class(&entry.name).unwrap(), Some((entry.module, entry.bytes)));
        let class = ClassFile::parse(entry.bytes, *FULL_CHECKS)
            .unwrap_or_else(|error| panic!("{}", error.message(&entry.name)));
        assert_eq!(class.name, &*entry.name);
        loader.verify(&class).unwrap_or_else(|error| panic!("{}: {error}", class.name));
        for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code(class.pool())?))) {
            let flow = Flow::analyze(class.pool(), method, &code).unwrap();
            assert!(flow.blocks()[0].start == 0 && flow.blocks().is_sorted_by(|a, b| a.end <= b.start));
            assert!(flow.blocks().iter().all(|block| block.predecessors > 0));
        }
        count += 1;
    }
    assert!(count > 5000);
}

#[test]
fn inference_accepts_every_class_that_could_be_of_version_49() {
    let (mut loader, mut count) = (Loader::new(from_image), 0);
    for entry in IMAGE.classes().map(Result::unwrap) {
        let bytes = with_version(entry.bytes, 49);
        let Ok(class) = ClassFile::parse(&bytes, *FULL_CHECKS) else { continue };
        match loader.verify(&class) {
            Ok(()) => count += 1,
            // Static and private methods of interfaces came later.
            Err(error) => assert!(error.to_string().starts_with("Illegal type at constant pool entry"), "{error}"),
        }
    }
    assert!(count > 4000);
}

#[test]
fn resources_are_found_by_their_exact_names() {
    let find = |module: &[u8], name: &[u8]| IMAGE.find(Utf8::new(module), Utf8::new(name)).unwrap();
    assert!(find(b"java.base", b"module-info.class").unwrap().starts_with(&[0xca, 0xfe]));
    assert_eq!(find(b"java.sql", b"java/lang/Object.class"), None);
    for missing in ["java/lang/Missing", "java.lang/Object", "Object", ""] {
        assert_eq!(from_image(Utf8::new(missing.as_bytes())), None);
    }
}

#[test]
fn unusable_images_are_refused_with_the_reason() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("modules");
    assert!(matches!(Image::open(&path), Err(ImageError::Io(..))));
    for (length, reason) in [(0, "magic number"), (1000, "cut short"), (3 << 20, "past its end")] {
        let mut start = Vec::new();
        fs::File::open(java_home().join("lib/modules")).unwrap().take(length).read_to_end(&mut start).unwrap();
        fs::write(&path, start).unwrap();
        let message = Image::open(&path).err().unwrap().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_compressed_image_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let runtime = directory.path().join("runtime");
    let mut jlink = Command::new(java_home().join("bin/jlink"));
    jlink.args(["--add-modules=java.base", "--compress=2:filter=**/java/lang/Object.class", "--output"]).arg(&runtime);
    assert!(jlink.output().unwrap().status.success());
    assert!(matches!(Image::open(runtime.join("lib/modules")), Err(ImageError::Compressed(_))));
}

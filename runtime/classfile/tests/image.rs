//! The installed JDK's classes, as a corpus of valid input.

mod support;

use tenure_classfile::{ClassFile, Utf8};

#[test]
fn every_class_is_found_by_name_and_well_formed() {
    let image = support::image();
    let checks = support::full_checks(&image);
    let mut count = 0;
    for entry in image.classes().map(Result::unwrap) {
        assert_eq!(image.find_class(&entry.name).unwrap(), Some((entry.module, entry.bytes)));
        let class =
            ClassFile::parse(entry.bytes, checks).unwrap_or_else(|error| panic!("{}", error.message(&entry.name)));
        assert_eq!(class.name, &*entry.name);
        count += 1;
    }
    assert!(count > 5000);
    assert_eq!(image.find_class(Utf8::new(b"java/lang/Missing")).unwrap(), None);
}

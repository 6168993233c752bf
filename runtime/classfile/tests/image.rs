//! The installed JDK's classes, as a corpus of valid input.

mod support;

use tenure_classfile::{Checks, ClassFile, Flow, Utf8};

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

#[test]
fn every_method_has_a_flow() {
    let image = support::image();
    for entry in image.classes().map(Result::unwrap) {
        let class = ClassFile::parse(entry.bytes, Checks::Trusted).unwrap();
        for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code(class.pool())?))) {
            let flow = Flow::analyze(class.pool(), method, &code)
                .unwrap_or_else(|error| panic!("{}", error.in_method(class.name, method, code.bytecode)));
            assert!(flow.blocks()[0].start == 0 && flow.blocks().is_sorted_by(|a, b| a.end <= b.start));
            assert!(flow.blocks().iter().all(|block| block.predecessors > 0));
        }
    }
}

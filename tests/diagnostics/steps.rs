//! `tenure step`.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::browser::{Browser, END, ENTER, FITS_ITS_WINDOW, LEFT};
use crate::support::{CLASSES, Ended, SOURCES, assert_has, files_in, output_of};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RESULT: &str = "result 20071.000000000275E107015000000000\n";

/// Steps through the manual's example as the manual says.
fn example(options: &str) -> Ended {
    let prelude = format!("javac -g -d classes {ROOT}/examples/Scale.java || exit");
    Ended::run_after(&prelude, &format!("step {options} --sources {ROOT}/examples -cp classes Scale"))
}

fn record(line: &str) -> (Ended, Value) {
    let run = Ended::run(&format!("step -o steps.json {line}"));
    let recording = serde_json::from_str(&run.read("steps.json")).unwrap();
    (run, recording)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn at<'a>(list: &'a Value, place: &Value) -> &'a Value {
    &list[place.as_u64().unwrap() as usize]
}

/// `text` without the addresses of metadata, which differ between runs.
fn without_addresses(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split(" at 0x").next().unwrap()).collect()
}

#[test]
fn the_manual_shows_what_its_example_prints() {
    let run = example("");
    let manual = fs::read_to_string(format!("{ROOT}/docs/step.md")).unwrap();
    let shown: String = manual.split("```text\n").skip(1).map(|block| block.split_once("```").unwrap().0).collect();
    let [shown, printed] = [&shown, &run.stdout].map(|text| without_addresses(text).join("\n").replace("\n\n", "\n"));
    assert_eq!(printed, shown);
    assert_has(&printed, &["[1, 2]  ", "2: iadd", "[3, 10]  ", "5: imul", "[30]  ", "6: istore_2", "[2] c = 30"]);
}

#[test]
fn every_instruction_is_a_step_and_is_spelt_as_javap_spells_it() {
    let (run, recording) = record("Steps");
    assert_eq!(run.stdout, RESULT);
    let javap = output_of(Command::new("javap").args(["-c", "-p"]).arg(CLASSES.join("Steps.class")));
    let squeeze = |text: &str| text.replace(',', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    // In a switch, javap has a comment after the brace.
    let javap: Vec<_> = javap.lines().map(|line| line.split_inclusive('{').next().unwrap_or_default()).collect();
    let javap = squeeze(&javap.join(" "));
    for line in list(&recording["methods"]).iter().flat_map(|method| list(&method["code"])) {
        let symbol = line["constant"].is_number().then(|| &at(&recording["constants"], &line["constant"])["symbol"]);
        let comment = symbol.map(|symbol| format!(" // {}", symbol.as_str().unwrap())).unwrap_or_default();
        let ours = squeeze(&format!("{}: {}{comment}", line["pc"], line["text"].as_str().unwrap()));
        assert!(javap.contains(&format!(" {ours}")), "javap has no {ours:?} in {javap}");
    }

    // In each frame, the instruction after one is the next in the code or a target that it names, or else a handler.
    let (mut last, mut ran) = (HashMap::new(), Vec::new());
    for step in list(&recording["steps"]) {
        let method = at(&recording["methods"], &step["method"]);
        let (line, place) = (at(&method["code"], &step["instruction"]), step["instruction"].as_u64().unwrap());
        let text = line["text"].as_str().unwrap();
        let (earlier, before) = last.insert(&step["depth"], (place, text)).unwrap_or((0, "return"));
        let is_jump = ["if", "goto", "tableswitch", "lookupswitch"].iter().any(|name| before.starts_with(name));
        assert!(
            place == earlier + 1 && !before.starts_with("goto")
                || is_jump && before.split([' ', ',']).any(|word| word.parse().ok() == line["pc"].as_u64())
                || before.ends_with("return") && place == 0
                || step["notes"].to_string().contains("catches it"),
            "{text} follows {before}"
        );
        let value = |place| at(&recording["parts"], place)["value"].as_str().unwrap().split('@').next().unwrap();
        ran.push(format!("{} | {text}\n", list(&step["stack"]).iter().map(value).collect::<Vec<_>>().join(", ")));
    }
    let fused = [
        "0, int[2] | arraylength\n0, 2 | if_icmpge",
        "0, int[2], 0 | iaload\n0, 3 | iadd\n3 | istore_1\n | iinc 2, 1\n | goto",
        "0L, 2L | lcmp\n-1 | ifge",
        " | iinc_w 1, 1000",
        "2007 | goto",
        "\n2007 | ireturn",
        "double[2], 1 | dup2\ndouble[2], 1, double[2], 1 | daload",
        "double[2], 1, 0.0, 2.75, 1.0E10 | dadd",
        "Steps, 0 | dup_x1\n0, Steps, 0 | iconst_1",
        " | aload_0\nSteps | getfield",
        "\n1 | ireturn",
    ];
    assert_has(&ran.concat(), &fused);
}

#[test]
fn constants_objects_and_exceptions_are_followed() {
    let run = Ended::run(&format!("step --sources {SOURCES}/programs -Xmx64m -XX:PretenureSizeThreshold=1m Steps"));
    let parts = [
        "0: ldc2_w #",
        "the field Steps.shared at offset",
        "Steps.java:45  Steps steps = new Steps();",
        "(16 bytes) lands in eden",
        "invokedynamic #",
        "was symbolic, and now leads to the method java.lang.invoke.",
        "[0-1] wide = 2L  [2] narrow = 0.5f  [3] unset",
        "ClassCastException@",
        "was thrown, and the handler at pc 8 catches it",
        "Steps.lambda$main$0 returns to pc 7 of Steps$$Lambda",
        RESULT,
        "* a full collection has run",
        "has moved from eden to the old generation",
        "* Object@",
        "has been reclaimed",
        "the new byte[4194304]@",
        "(4.0 MiB) lands in the old generation",
    ];
    assert_has(&run.stdout, &parts);
    assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("java.util.ArrayList.add("));
}

#[test]
fn a_method_is_recorded_alone_and_may_be_the_jdks() {
    let signatures = |line| -> Vec<String> {
        let (run, recording) = record(line);
        assert_eq!(run.stdout, RESULT);
        list(&recording["methods"]).iter().map(|method| method["signature"].as_str().unwrap().into()).collect()
    };
    assert_eq!(signatures("--method Steps.collects Steps"), ["void Steps.collects()", "void Steps.<init>()"]);
    assert_eq!(signatures("--method Math.min Steps"), ["int java.lang.Math.min(int, int)"]);
    assert!(signatures("--method java.util.ArrayList.add Steps").iter().any(|it| it.contains("ArrayList.grow(")));
    assert_has(&Ended::run("step --method Steps.absent Steps").stderr, &["The program never called Steps.absent"]);
}

#[test]
fn a_source_path_may_have_a_space_and_a_nested_class_a_dot() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let source = folder.path().join("Outer.java");
    let inner = "static class Inner { static int seven = 7; }";
    fs::write(&source, format!("class Outer {{ public static void main(String[] a) {{ Inner.seven++; }}\n{inner} }}"))
        .unwrap();
    let mut step = Command::new(env!("CARGO_BIN_EXE_tenure"));
    step.args(["step", "--method", "Outer.Inner.<clinit>"]).arg(source).arg("an argument");
    assert_has(&output_of(&mut step), &[inner]);
}

#[test]
fn recording_stops_at_its_limit_and_the_program_goes_on() {
    let (run, recording) = record("--steps 25 Steps");
    assert_eq!((list(&recording["steps"]).len(), &*run.stdout), (25, RESULT));
    assert_has(&run.stderr, &["Recording stopped at 25 steps", "the steps are in steps.json"]);
    assert!(Ended::run_after("exec >/dev/full", "step Steps").status.success());
}

#[test]
fn threads_are_stepped_together_while_the_heap_is_collected() {
    let (run, recording) = record("--method Steps.shares --steps 9000 -Xmn2m -XX:+VerifyAfterGC Steps one two three");
    let steps_of = |name| list(&recording["steps"]).iter().filter(|step| step["thread"] == name).count();
    assert_eq!((["one", "two", "three"].map(steps_of), run.status.code()), ([2 + 50 * 10 + 4; 3], Some(0)));
    assert!(list(&recording["sightings"]).iter().any(|sighting| sighting["space"].is_null()));
}

#[test]
fn options_and_flags_mix_up_to_the_main_class() {
    let run = Ended::run("step -Xmx32m --steps 3 --add-modules java.sql -o steps.json Steps -o other.json");
    assert_has(&run.stderr, &["stopped at 3 steps"]);
    assert_eq!(files_in(run.folder.path()), ["steps.json"]);
}

#[test]
fn a_bad_option_stops_the_launch() {
    for (line, cause) in [
        ("step", "the usage is: tenure step"),
        ("step --method main Steps", "--method takes Class.name"),
        ("step --steps 0 Steps", "--steps takes a number from 1 to 100000"),
        ("step -o missing/steps.html Steps", "cannot write missing/steps.html: No such file or directory"),
        ("step -o Steps.java Steps", "must end in .html or .json"),
    ] {
        let run = Ended::run(line);
        assert_has(&run.stderr, &[cause]);
        assert!(run.status.code() == Some(1) && run.stdout.is_empty() && files_in(run.folder.path()).is_empty());
    }
}

#[test]
fn the_page_steps_forwards_and_backwards() {
    let run = example("-o steps.html");
    let page = Browser::open(&format!("file://{}", run.path("steps.html").display()), 380);
    let shown = |id: &str| page.text(id).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = shown("main");
    assert_has(&shown("#constants"), &["symbolic #7 Method scale:(II)I"]);

    page.press("#forward", &ENTER.repeat(5));
    assert_eq!([shown("#instruction"), shown("#locals")], ["pc 2: iadd", "0 a 1 1 b 2 2 unset"]);
    assert_eq!([shown("#stack"), shown("#source [aria-current]")], ["0 1 1 2", "6 int c = (a + b) * 10;"]);
    assert_eq!(shown("#frames"), "2 Scale.scale returns to pc 5 of Scale.main 1 Scale.main returns to the VM");
    page.press("#out", ENTER);
    assert_eq!([shown("#code [aria-current]"), shown("#stack")], ["5 i2l", "0 30"]);
    assert_has(&shown("#constants"), &["direct #7 Method scale:(II)I the method Scale.scale at 0x", "symbolic #"]);
    page.press("#position", END);
    assert_has(&shown("#locals"), &["1-2 total 30L", "3 result Scale$Result@2"]);
    assert_has(&shown("#heap"), &["Eden", "16 B Scale$Result@2", "Survivor space 0"]);
    assert_eq!(page.evaluate(FITS_ITS_WINDOW), true);

    page.press("#first", ENTER);
    page.press("#over", &ENTER.repeat(3));
    assert_has(&shown("#count"), &["Step 12 of "]);
    page.press("#back", ENTER);
    assert_eq!(shown("#instruction"), "pc 8: ireturn");
    page.press("#back", &LEFT.repeat(20));
    assert_eq!(shown("main"), start);

    let run = Ended::run(&format!("step -o steps.html --sources {SOURCES}/programs Steps"));
    page.go_to(&format!("file://{}#9999", run.path("steps.html").display()));
    assert_has(&shown("#source"), &["names.add(\"</script><img/id=injected>"]);
    assert_eq!(page.evaluate(&format!("!document.getElementById('injected') && {FITS_ITS_WINDOW}")), true);
}

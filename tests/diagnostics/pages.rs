//! `tenure report` and `tenure watch`.

use std::fs;

use serde_json::Value;

use crate::browser::{Browser, ENTER, FITS_ITS_WINDOW, PAGE_UP, http};
use crate::support::{Ended, Running, assert_has, eventually, files_in, number_after};

/// A thread's name that would be an element if it were not text.
const MARKUP: &str = "</script><img/id=injected>";

#[test]
fn the_page_of_a_failed_run_has_its_finding_charts_and_tables() {
    let run = Ended::run("report -o run.html -Xmx24m Shop");
    assert_eq!(run.status.code(), Some(1));
    let markup = run.read("run.html");
    assert!(markup.matches("<article").count() == 1 && markup.len() < 1 << 20);
    assert_has(markup.split_once("<script").unwrap().0, &["The heap is full", "the static field Shop.history"]);

    let page = Browser::open(&format!("file://{}", run.path("run.html").display()), 380);
    assert_has(&page.text("#allocation_sites tbody tr"), &["long[]", "Shop$Order.<init>(Shop.java:7)"]);
    assert_has(&page.text("#contended_locks"), &["Shop$Till", "Shop.serve(Shop.java:"]);
    assert_has(&page.text("#loaders"), &["<boot class loader>"]);
    assert_eq!(page.evaluate("document.querySelectorAll('canvas').length"), 6);
    assert_eq!(page.evaluate("Math.max(...charts[0].data[3]) > 14 << 20"), true);
    eventually(|| page.evaluate(FITS_ITS_WINDOW) == true);

    page.press("#from", &PAGE_UP.repeat(5));
    assert_eq!(page.evaluate("charts.every(plot => plot.scales.x.min === seconds.at(-1) * 50 / 100)"), true);
    page.press("#filter", "clerk");
    assert!(page.text("#allocation_threads").contains("clerk") && !page.text("#allocation_threads").contains("main"));
    let background = || page.evaluate("getComputedStyle(document.body).backgroundColor");
    let light = background();
    page.press("#theme", ENTER);
    assert_ne!(background(), light);
}

#[test]
fn an_interrupted_run_has_its_deadlock_in_the_report() {
    let mut stuck = Running::start("report -o run.json Stuck");
    stuck.signal("TERM");
    let _input = stuck.child.stdin.take();
    assert_eq!(stuck.child.wait().unwrap().code(), Some(143));
    let report: Value = serde_json::from_slice(&fs::read(stuck.folder.path().join("run.json")).unwrap()).unwrap();
    assert_eq!((&report["ended"], &report["findings"][0]["kind"]), (&true.into(), &"deadlock".into()));
}

#[test]
fn a_killed_run_leaves_a_page_in_which_names_are_text() {
    let mut shop = Running::start(&format!("report -o run.html Shop {MARKUP}"));
    let path = shop.folder.path().join("run.html");
    eventually(|| fs::read_to_string(&path).unwrap().contains("<td>&lt;/script&gt;&lt;img/id=injected&gt;"));
    shop.child.kill().unwrap();
    let page = fs::read_to_string(&path).unwrap();
    assert!(page.contains("still running") && !page.contains(MARKUP));
}

#[test]
fn a_healthy_run_says_so_and_a_bad_name_stops_the_launch() {
    let run = Ended::run("report -o run.html Unload");
    assert_eq!(run.stderr, "tenure: the report is in run.html\n");
    assert!(run.read("run.html").contains("Nothing is wrong") || run.read("run.html").contains("taken too long"));
    let refusals = [
        ("report -o missing/run.html Unload", "cannot write missing/run.html: No such file or directory"),
        ("report -o Main.java Unload", "must end in .html or .json"),
        ("report Unload", "the usage is: tenure report -o"),
        ("watch --port many Unload", "the usage is: tenure watch"),
    ];
    for (line, cause) in refusals {
        let run = Ended::run(line);
        assert_has(&run.stderr, &[cause]);
        assert!(run.status.code() == Some(1) && run.stdout.is_empty() && files_in(run.folder.path()).is_empty());
    }
}

/// The program and the address of its page.
fn watch() -> (Running, String) {
    let shop = Running::start_after("exec 2>stderr", &format!("watch -Xmx64m -Xmn20m Shop {MARKUP}"));
    let address =
        fs::read_to_string(shop.folder.path().join("stderr")).unwrap().split_once(" at ").unwrap().1.trim().into();
    (shop, address)
}

#[test]
fn the_live_page_follows_the_program() {
    let (shop, address) = watch();
    let page = Browser::open(&address, 380);
    for survivor in ["Survivor 0", "Survivor 1"] {
        eventually(|| {
            page.text("#areas").lines().any(|line| line.starts_with(survivor) && line.ends_with("of 2 MiB from"))
        });
    }
    eventually(|| page.evaluate("document.querySelector('.bar').children.length > 3") == true);
    assert_has(
        &page.text("#threads"),
        &["main RUNNABLE pc undefined (native)", "Shop.main(Shop.java:36)  pc ", ": invokestatic", MARKUP],
    );
    assert_eq!(page.evaluate(&format!("!document.getElementById('injected') && {FITS_ITS_WINDOW}")), true);

    page.press("#filter", "cashier");
    assert!(!page.text("#threads").contains("Finalizer"));
    page.press("#threads details:not([hidden]) summary", ENTER);
    eventually(|| page.text("#threads").contains("Shop.serve("));
    page.press("#freeze", ENTER);
    let frozen = page.text("#figures");
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert_eq!(page.text("#figures"), frozen);
    page.press("#freeze", ENTER);
    eventually(|| page.text("#figures") != frozen);
    drop(shop);
    eventually(|| page.text("#status").contains("has ended"));
}

#[test]
fn the_server_needs_its_token_and_a_local_host_and_only_reads() {
    let (_shop, address) = watch();
    let (port, token) = (number_after(&address, "127.0.0.1:") as u16, address.rsplit('/').nth(1).unwrap());
    let status = |host, request: &str| http(port, host, &request.replace("TOKEN", token), "").0;
    assert_eq!(status("localhost", "GET /TOKEN/state"), 200);
    assert_eq!(status("example.invalid", "GET /TOKEN/state"), 403);
    assert_eq!(
        ["GET /state", "GET //state", &format!("GET /{:032}/state", 0), "GET /TOKENx/"]
            .map(|request| status("127.0.0.1", request)),
        [403; 4]
    );
    assert_eq!([status("127.0.0.1", "POST /TOKEN/state"), status("127.0.0.1", "GET /TOKEN/../x")], [405, 404]);
}

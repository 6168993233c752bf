//! The report as a page. Only its charts need a script.

use serde_json::Value;

use crate::page::{Html, asset, document};
use crate::text::{Count, Size, put};

/// A table: its title, its part of the report, and each column's heading and field. The first column ranks the rows.
type Table = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const TABLES: [Table; 6] = [
    (
        "Allocation by site (sampled)",
        "allocation_sites",
        &[("Allocated", "bytes"), ("Class", "class"), ("Site", "site")],
    ),
    ("Allocation by thread (sampled)", "allocation_threads", &[("Allocated", "bytes"), ("Thread", "thread")]),
    ("Largest retainers at exit", "retainers", &[("Retained", "bytes"), ("Holder", "holder"), ("Mostly", "contents")]),
    ("Contended locks (sampled)", "contended_locks", &[("Waited", "waited_ms"), ("Lock", "lock"), ("Place", "place")]),
    (
        "Class loaders at exit",
        "loaders",
        &[("Metaspace", "bytes"), ("Loaders", "loaders"), ("Classes", "classes"), ("Kind", "kind")],
    ),
    ("Survivors by age", "ages", &[("Copied", "bytes"), ("Age", "age")]),
];

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A field as text. Its name says what unit a number has.
fn show(record: &Value, field: &str) -> Html<String> {
    let number = record[field].as_f64().unwrap_or_default();
    Html(match &record[field] {
        Value::String(text) => text.clone(),
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"),
        _ if field.ends_with("bytes") => Size(number as usize).to_string(),
        _ if field.ends_with("_ms") => format!("{} ms", Count(number as usize)),
        _ if field.ends_with("seconds") => format!("{number:.2} s"),
        _ => Count(number as usize).to_string(),
    })
}

pub(super) fn page(report: &Value) -> String {
    document("report", &body(report), asset!("report.js"))
}

/// The part of the page that depends on the run.
pub(super) fn body(report: &Value) -> String {
    let mut body = "<h2>Findings</h2>\n".to_owned();
    for finding in items(&report["findings"]) {
        let [title, details, advice] = ["title", "details", "advice"].map(|field| show(finding, field));
        put!(
            body,
            "<article class=\"card finding\"><h3>{title}</h3><pre>{details}</pre><p><strong>What to try:</strong> {advice}</p></article>"
        );
    }
    if report["ended"] == false {
        body += "<p class=\"card\">The program was still running when this was written, or it was killed or crashed after that.</p>\n";
    } else if report["incomplete"].is_string() {
        let [cause, classes] = ["incomplete", "largest_classes"].map(|field| show(report, field));
        put!(
            body,
            "<div class=\"card\"><p>The largest classes at exit, dead objects included. {cause}</p><pre>{classes}</pre></div>"
        );
    } else if items(&report["findings"]).is_empty() {
        body += "<p class=\"card healthy\">Nothing is wrong: no deadlock, no sign of a leak, and the heap's sizes suit the program.</p>\n";
    }

    put!(body, "<h2>The run</h2><p class=\"faint\">{}</p><dl class=\"figures card\">", show(report, "flags"));
    let figures = [
        ("Duration", "seconds"),
        ("In pauses", "pause_seconds"),
        ("Young collections", "young_collections"),
        ("Full collections", "full_collections"),
        ("Allocated", "allocated_bytes"),
        ("Promoted", "promoted_bytes"),
        ("Live at exit", "live_bytes"),
    ];
    for (name, field) in figures.into_iter().filter(|(_, field)| report[field].is_number()) {
        put!(body, "<div><dt>{name}</dt><dd>{}</dd></div>", show(report, field));
    }
    // The timeline holds only numbers.
    put!(
        body,
        r#"</dl>
<div class="controls" hidden>
<label>From <input id="from" type="range" value="0"></label><label>To <input id="to" type="range" value="100"></label>
<output id="span" class="faint"></output>
</div>
<noscript><p>The charts need JavaScript.</p></noscript><div id="charts" class="grid"></div>
<script id="timeline" type="application/json">{}</script>
<h2>Details</h2>
<div class="controls" hidden><input id="filter" type="search" placeholder="Filter the tables" aria-label="Filter the tables"></div>
<div class="grid">"#,
        report["timeline"]
    );
    TABLES.iter().for_each(|table| body += &section(report, table));
    body + "</div>\n"
}

fn section(report: &Value, &(title, part, columns): &Table) -> String {
    let (rows, amount) = (items(&report[part]), |row: &Value| row[columns[0].1].as_f64().unwrap_or_default());
    if rows.is_empty() {
        return format!(
            "<section class=\"card\" id=\"{part}\"><h3>{title}</h3><p class=\"faint\">None recorded.</p></section>\n"
        );
    }
    let most = rows.iter().map(amount).fold(1.0, f64::max);
    let head: String = columns.iter().map(|(heading, _)| format!("<th>{heading}")).collect();
    let row = |row: &Value| {
        let cells: String = columns.iter().map(|(_, field)| format!("<td>{}", show(row, field))).collect();
        format!("<tr style=\"--share:{:.0}%\">{cells}\n", amount(row) * 100.0 / most)
    };
    let rows: String = rows.iter().map(row).collect();
    format!(
        "<section class=\"card\" id=\"{part}\"><h3>{title}</h3><table><thead><tr>{head}<tbody>\n{rows}</table></section>\n"
    )
}

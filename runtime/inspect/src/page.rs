//! The frame that the pages share. A page is one file, which fetches nothing from elsewhere.

use std::fmt::{self, Display};

macro_rules! asset {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/pages/", $name))
    };
}
pub(crate) use asset;

/// Prints text so that HTML takes it as text.
pub(crate) struct Html<T>(pub T);

impl<T: Display> Display for Html<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
        f.write_str(&escapes.iter().fold(self.0.to_string(), |text, (from, to)| text.replace(from, to)))
    }
}

/// A whole page about the running program.
pub(crate) fn document(kind: &str, body: &str, script: &str) -> String {
    let command = crate::text::Plain(crate::identity::property("sun.java.command")).to_string();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; connect-src 'self'">
<title>{command} - tenure {kind}</title>
<style>{}{}</style>
<header><h1><small>tenure {kind}</small> {command}</h1><button id="theme" hidden>Switch theme</button></header>
<main>
{body}</main>
<script>/* uPlot:
{}*/
{}</script>
<script>{}{script}</script>
</html>
"#,
        asset!("uplot/uPlot.min.css"),
        asset!("page.css"),
        asset!("uplot/LICENSE"),
        asset!("uplot/uPlot.iife.min.js"),
        asset!("page.js"),
        command = Html(command.chars().take(200).collect::<String>()),
    )
}

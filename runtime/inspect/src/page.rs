//! The frame that the pages share. A page is one file, which fetches nothing from elsewhere.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use serde_json::Value;

use crate::text::{Plain, reason};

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
    let command = Plain(crate::identity::property("sun.java.command")).to_string();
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

/// The file that a page goes to, or the JSON behind it.
pub(crate) struct Output {
    file: File,
    name: String,
    is_json: bool,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self, String> {
        let name = Plain(path.display()).to_string();
        let is_json = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "json" => true,
            Some(extension) if extension == "html" || extension == "htm" => false,
            // A forgotten name would otherwise cost the user the file that is named next, such as a source file.
            _ => return Err(format!("the name after -o must end in .html or .json, and {name} does not")),
        };
        let file = File::create(path).map_err(|error| format!("cannot write {name}: {}", reason(&error)))?;
        Ok(Self { file, name, is_json })
    }

    /// Replaces what the file holds with `data`, or with its `page`.
    pub fn write(&mut self, data: &Value, page: fn(&Value) -> String) -> io::Result<()> {
        let text = if self.is_json { format!("{data}\n") } else { page(data) };
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }

    /// Writes for the last time, and tells the user where `what` is, or why it is not.
    pub fn write_last(mut self, what: &str, data: &Value, page: fn(&Value) -> String) {
        tenure_jdk::complain(match self.write(data, page) {
            Ok(()) => format!("tenure: {what} in {}\n", self.name),
            Err(error) => format!("tenure: cannot write {}: {}\n", self.name, reason(&error)),
        });
    }
}

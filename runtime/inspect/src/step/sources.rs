//! Finding the source of a class.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use tenure_vm::Class;

use crate::identity::property;
use crate::text::Plain;

const LARGEST_FILE: u64 = 16 << 20;
/// Where sources are usually kept, seen from a project's folder.
const USUAL_FOLDERS: [&str; 4] = [".", "src", "src/main/java", "src/test/java"];

pub(super) struct Sources {
    /// The folders that the user has named.
    named: Vec<PathBuf>,
    /// The lines of each file that has been asked for, by its path within a folder. None, if it was not found.
    files: HashMap<PathBuf, Vec<String>>,
}

impl Sources {
    pub fn new(named: Vec<PathBuf>) -> Self {
        Self { named, files: HashMap::new() }
    }

    /// The text of a line of the source of `class`.
    pub fn line(&mut self, class: &Class, line: u16) -> Option<&str> {
        // A class file could name any file, and its lines would end up on a page that is passed around.
        let name = class.attributes().source_file(class.constants())?.to_string();
        let is_source = [".java", ".kt", ".scala", ".groovy", ".clj"].iter().any(|ending| name.ends_with(ending));
        let package = class.name().package().to_string();
        if !is_source || name.contains('/') || package.starts_with('/') || package.contains('.') {
            return None;
        }
        let lines = self.files.entry(Path::new(&package).join(&name));
        let lines = lines.or_insert_with_key(|path| find(&self.named, path, &name).unwrap_or_default());
        lines.get(usize::from(line).checked_sub(1)?).map(String::as_str)
    }
}

fn find(named: &[PathBuf], path: &Path, name: &str) -> Option<Vec<String>> {
    let (command, class_path) = (property("sun.java.command"), property("java.class.path"));
    // The launcher of source files has the file as its first argument, which may end at any of the spaces.
    let arguments = command.strip_prefix("jdk.compiler/").and_then(|it| it.split_once(' ')).unwrap_or_default().1;
    let ends = arguments.match_indices(' ').map(|(at, _)| at).chain([arguments.len()]);
    let launched = ends.map(|end| Path::new(&arguments[..end])).filter(|file| file.is_file());
    let launched = launched.filter_map(Path::parent).map(Path::to_owned);
    let folders = named.iter().cloned().chain(launched).chain(std::env::split_paths(&class_path));
    let candidates = folders.chain(USUAL_FOLDERS.map(PathBuf::from)).flat_map(|it| [it.join(path), it.join(name)]);
    let mut files =
        candidates.filter(|file| fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE));
    let bytes = files.find_map(|file| fs::read(file).ok())?;
    Some(String::from_utf8_lossy(&bytes).lines().map(|line| Plain(line.replace('\t', "    ")).to_string()).collect())
}

//! Findings about class loaders: which kinds there are, and what keeps old ones loaded.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Finding;
use super::tally::tally;
use crate::graph::{Exceeded, Graph, Path};
use crate::heap::LoaderShare;
use crate::text::{Count, Plain, Size};

/// So are this many live loaders that each define a class of the same name.
const SUSPECT_COPIES: usize = 3;

/// The live loaders of one class.
pub(super) struct Family {
    kind: String,
    loaders: usize,
    classes: usize,
    pub bytes: usize,
    /// The class name that the most of them define, and how many do.
    copies: Option<(usize, String)>,
    /// The paths that keep them loaded, each with how many it pins, most first. The JDK's own loaders have none.
    pins: Vec<(usize, Path)>,
}

impl Family {
    /// Every family, largest first.
    pub fn all(graph: &Graph<'_>) -> Result<Vec<Self>, Exceeded> {
        let (permanent, others): (Vec<_>, Vec<_>) =
            LoaderShare::all(graph.world).into_iter().partition(|it| it.loader.group().is_permanent());
        let paths = graph.paths(&others.iter().filter_map(|share| share.object).collect::<Vec<_>>())?;
        let pinned = others.iter().zip(paths).filter(|(_, path)| path.is_some());
        let mut kinds: HashMap<String, Vec<_>> = HashMap::default();
        for (share, path) in pinned.chain(permanent.iter().map(|share| (share, None))) {
            kinds.entry(share.kind()).or_default().push((share, path));
        }
        let mut families: Vec<_> = kinds.into_iter().map(|(kind, members)| Self::of(kind, members)).collect();
        families.sort_by_key(|family| Reverse(family.bytes));
        Ok(families)
    }

    fn of(kind: String, members: Vec<(&LoaderShare<'_>, Option<Path>)>) -> Self {
        let classes =
            || members.iter().flat_map(|(share, _)| &share.classes).filter(|class| class.component().is_none());
        let copies = tally(classes().map(|class| (class.name().as_bytes(), class)))
            .first()
            .map(|(count, class)| (*count, Plain(class).to_string()));
        let pins = tally(members.iter().filter_map(|(_, path)| path.as_ref()).map(|path| (&path.holder, path)));
        Self {
            loaders: members.len(),
            classes: classes().count(),
            bytes: members.iter().map(|(share, _)| share.capacity.0).sum(),
            pins: pins.into_iter().take(3).map(|(count, path)| (count, path.clone())).collect(),
            kind,
            copies,
        }
    }

    pub fn is_leaked(&self) -> bool {
        self.copies.as_ref().is_some_and(|&(count, _)| count >= SUSPECT_COPIES)
    }

    pub fn details(&self) -> Vec<String> {
        let Self { kind, loaders, classes, bytes, .. } = self;
        let mut lines =
            vec![format!("{} {kind}: {} classes in {} of Metaspace", Count(*loaders), Count(*classes), Size(*bytes))];
        lines.extend(
            self.copies
                .iter()
                .filter(|_| self.is_leaked())
                .map(|(count, class)| format!("  {class} is loaded {} times", Count(*count))),
        );
        for (count, path) in &self.pins {
            lines.push(format!("  {} cannot be unloaded because of {}:", Count(*count), path.holder));
            lines.extend(path.steps.iter().map(|step| format!("    {step}")));
        }
        lines
    }

    pub const ADVICE: &str = "a loader stays while anything refers to it, to one of its classes or to an instance, so clear those references when it is retired.";

    pub fn finding(&self) -> Option<Finding> {
        let (_, path) = self.pins.first().filter(|_| self.is_leaked())?;
        let title = format!("Possible class loader leak: {} keeps old copies of classes loaded", path.holder);
        Some(Finding { kind: "class-loader-leak", title, details: self.details(), advice: Self::ADVICE.into() })
    }
}

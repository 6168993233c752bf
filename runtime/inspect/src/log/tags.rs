//! What a message is about, how much it matters, and the selections that pick messages.

use std::str::FromStr;

/// How much a message matters. `Off` is above every message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Off,
}

impl Level {
    pub const ALL: [Self; 6] = [Self::Trace, Self::Debug, Self::Info, Self::Warning, Self::Error, Self::Off];

    pub fn name(self) -> &'static str {
        ["trace", "debug", "info", "warning", "error", "off"][self as usize]
    }
}

macro_rules! tag_sets {
    ($($set:ident $tags:literal $about:literal;)*) => {
        /// The subjects that there are messages about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum TagSet { $($set,)* }

        impl TagSet {
            pub const ALL: [Self; [$($tags),*].len()] = [$(Self::$set),*];

            /// Its tags with commas between them, which is also the target of its `tracing` events.
            pub fn name(self) -> &'static str { [$($tags),*][self as usize] }

            pub fn about(self) -> &'static str { [$($about),*][self as usize] }
        }
    };
}

tag_sets! {
    Gc "gc" "each collection: its cause, the heap before and after, and its duration";
    GcInit "gc,init" "the heap's limits, at the start";
    GcStart "gc,start" "the start of each collection";
    GcHeap "gc,heap" "each generation before and after a collection";
    GcHeapExit "gc,heap,exit" "the heap at exit";
    GcMetaspace "gc,metaspace" "Metaspace at each collection";
    GcAge "gc,age" "the tenuring threshold (debug) and the bytes of each age (trace)";
    GcTlab "gc,tlab" "TLAB refills and waste since the last collection (debug)";
    GcPromotion "gc,promotion" "failed promotions, and the bytes promoted (debug)";
    GcPhasesStart "gc,phases,start" "the start of each phase of a full collection";
    GcPhases "gc,phases" "the duration of each such phase";
    GcCpu "gc,cpu" "the processor time of each collection";
    Safepoint "safepoint" "each pause, and how long the threads took to stop";
    ClassLoad "class,load" "each class that is loaded, and from where";
    ClassUnload "class,unload" "each class that is unloaded";
    OsThread "os,thread" "threads that the OS refuses (warning)";
    Attach "attach" "why tools cannot attach (warning), and each request (debug)";
    Perf "perf" "why there is no file of counters";
    Logging "logging" "faults in the logs' own settings and files";
}

/// The other tags of HotSpot 17. A script may name them, though tenure has no such messages.
const SILENT_TAGS: &str = "add alloc annotation arguments barrier biasedlocking blocks bot breakpoint bytecode cds census \
    classhisto cleanup codecache compaction compilation condy constantpool constraints container coops cset data \
    datacreation dcmd decoder defaultmethods director dump dynamic ergo event exceptions fingerprint free freelist \
    handshake hashtables humongous ihop iklass indy inlining install interpreter itables jfr jit jni jvmci jvmti lambda \
    library liveness loader malloc map mark marking membername memops metadata methodcomparator methodhandles mirror \
    mmu module monitorinflation monitormismatch nestmates nmethod nmt normalize numa objecttagging obsolete oldobject \
    oom oopmap oops oopstorage owner pagesize parser patch path periodic placeholders plab preorder preview \
    protectiondomain ptrqueue purge record redefine ref refine region reloc remset resolve sampling scavenge sealed \
    setting smr stackbarrier stackmap stacktrace stackwalk startup startuptime state stats streaming stringdedup \
    stringtable subclass survivor suspend sweep symboltable system table task throttle time timer tracking trimnative \
    unshareable update valuebasedclasses verification verify vmmutex vmoperation vmthread vtables vtablestubs workgang";

/// One `tag[+tag...][*][=level]`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Selection {
    tags: Vec<String>,
    wildcard: bool,
    pub level: Level,
}

impl Selection {
    pub fn matches(&self, set: TagSet) -> bool {
        let tags = || set.name().split(',');
        self.tags.iter().all(|wanted| tags().any(|tag| tag == wanted))
            && (self.wildcard || tags().count() == self.tags.len())
    }
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let (tags, level) = text.split_once('=').unwrap_or((&text, "info"));
        let known = Level::ALL.into_iter().find(|known| known.name() == level);
        let level = known.ok_or_else(|| format!("Invalid level '{level}' in log selection."))?;
        if tags == "all" {
            return Ok(Self { tags: Vec::new(), wildcard: true, level });
        }
        let tag = |tag: &str| {
            let mut known = TagSet::ALL.iter().flat_map(|set| set.name().split(',')).chain(SILENT_TAGS.split(' '));
            if known.any(|known| known == tag) {
                Ok(tag.to_owned())
            } else {
                Err(format!("Invalid tag '{tag}' in log selection."))
            }
        };
        let wildcard = tags.ends_with('*');
        Ok(Self {
            tags: tags.strip_suffix('*').unwrap_or(tags).split('+').map(tag).collect::<Result<_, _>>()?,
            wildcard,
            level,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(text: &str) -> Vec<&'static str> {
        let selection: Selection = text.parse().unwrap();
        TagSet::ALL.into_iter().filter(|&set| selection.matches(set)).map(TagSet::name).collect()
    }

    #[test]
    fn only_a_wildcard_matches_further_tags() {
        assert_eq!(selected("gc"), ["gc"]);
        assert_eq!(selected("Heap+GC=debug"), ["gc,heap"]);
        assert_eq!(selected("heap*"), ["gc,heap", "gc,heap,exit"]);
        assert_eq!(selected("all=off").len(), TagSet::ALL.len());
        assert!(selected("gc+ergo*").is_empty());
    }
}

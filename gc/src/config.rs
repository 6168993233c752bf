//! The heap's flags, and the arithmetic that turns them into sizes.

use std::num::NonZeroUsize;

use tenure_alloc::Bytes;

use crate::header::MAX_AGE;

/// Spaces are multiples of this size.
pub(crate) const SPACE_ALIGNMENT: Bytes = Bytes::kib(64);
/// The heap is a multiple of this size, and each space starts on one: a huge page.
pub(crate) const HEAP_ALIGNMENT: Bytes = Bytes::mib(2);
/// 32-bit references reach 32 GiB, and the lowest addresses are left to the rest of the process.
pub(crate) const LARGEST_HEAP: Bytes = Bytes(Bytes::gib(32).0 - Bytes::mib(256).0);
const SMALLEST_HEAP: Bytes = Bytes::mib(2);
const SMALLEST_YOUNG: Bytes = Bytes(3 * SPACE_ALIGNMENT.0);
/// The young generation that the adaptive policy starts with and returns to. Its eden stays in a processor's caches.
pub(crate) const CACHED_YOUNG: Bytes = Bytes::mib(5);
/// Below twice this much memory, `MinRAMPercentage` and not `MaxRAMPercentage` decides the default heap.
const SMALL_HEAP: Bytes = Bytes::mib(126);

/// What the user asked for. `None` is a flag that was not given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeapConfig {
    /// `-Xms`.
    pub initial_heap: Option<Bytes>,
    /// `-Xmx`.
    pub max_heap: Option<Bytes>,
    /// `-Xmn`: both `NewSize` and `MaxNewSize`, where they are not given.
    pub young_size: Option<Bytes>,
    /// `-XX:NewSize`.
    pub new_size: Option<Bytes>,
    /// `-XX:MaxNewSize`.
    pub max_new_size: Option<Bytes>,
    /// `-XX:NewRatio`.
    pub new_ratio: Option<u32>,
    /// `-XX:SurvivorRatio`.
    pub survivor_ratio: Option<u32>,
    /// `-XX:MaxTenuringThreshold`.
    pub max_tenuring_threshold: Option<u32>,
    /// `-XX:TargetSurvivorRatio`.
    pub target_survivor_ratio: Option<u32>,
    /// `-XX:PretenureSizeThreshold`. Zero means none.
    pub pretenure_size_threshold: Option<Bytes>,
    /// `-XX:±UseTLAB`.
    pub use_tlab: Option<bool>,
    /// `-XX:±UseAdaptiveSizePolicy`.
    pub use_adaptive_size_policy: Option<bool>,
    /// `-XX:MinHeapFreeRatio`.
    pub min_heap_free_ratio: Option<u32>,
    /// `-XX:MaxHeapFreeRatio`.
    pub max_heap_free_ratio: Option<u32>,
    /// `-XX:SoftRefLRUPolicyMSPerMB`.
    pub soft_ref_ms_per_mb: Option<u64>,
    /// `-XX:ParallelGCThreads`, counting the thread that needs the collection.
    pub parallel_gc_threads: Option<usize>,
    /// `-XX:±AlwaysPreTouch`.
    pub always_pre_touch: Option<bool>,
    /// `-XX:±VerifyAfterGC`.
    pub verify_after_gc: Option<bool>,
    /// `-XX:StressGC`. Zero means off.
    pub stress_gc: Option<u32>,
    /// `-XX:MaxRAM`, or the memory of the machine or container. Taken as 1 GiB if not given.
    pub machine_memory: Option<Bytes>,
    /// `-XX:ActiveProcessorCount`. By default, what the process's affinity and cgroup allow.
    pub processors: Option<usize>,
    /// `-XX:MaxRAMPercentage`.
    pub max_ram_percentage: Option<f64>,
    /// `-XX:MinRAMPercentage`.
    pub min_ram_percentage: Option<f64>,
    /// `-XX:InitialRAMPercentage`.
    pub initial_ram_percentage: Option<f64>,
}

/// Flags that cannot be obeyed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    /// One flag's value is outside its range.
    #[error("{given} is out of range: it must be {range}")]
    OutOfRange {
        /// The flag and its value.
        given: String,
        /// The values allowed.
        range: String,
    },
    /// Two flags contradict each other.
    #[error("{first} {relation} {second}")]
    Contradiction {
        /// One flag and its value.
        first: String,
        /// What is wrong between them.
        relation: &'static str,
        /// The other flag and its value.
        second: String,
    },
}

/// The values in force, with every default filled in. The fields are those of [`HeapConfig`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The heap's size at the start, and the least that it shrinks to.
    pub initial_heap: Bytes,
    /// The most that the heap grows to.
    pub max_heap: Bytes,
    /// The young generation's size at the start.
    pub new_size: Bytes,
    /// The most that the young generation grows to.
    pub max_new_size: Bytes,
    /// The old generation's size over the young one's.
    pub new_ratio: u32,
    /// Eden's size over one survivor space's.
    pub survivor_ratio: u32,
    /// The most times that an object is copied to a survivor space.
    pub max_tenuring_threshold: u8,
    /// The percentage of a survivor space above which objects are promoted early.
    pub target_survivor_ratio: u32,
    /// Larger objects are born old.
    pub pretenure_size_threshold: Option<Bytes>,
    /// Whether threads allocate from buffers of their own.
    pub use_tlab: bool,
    /// Whether measured costs, and not the classic rules, size eden and set the tenuring threshold.
    pub adaptive: bool,
    /// A full collection leaves at least this percentage of the old generation free, if it can grow.
    pub min_heap_free_ratio: u32,
    /// A full collection leaves at most this percentage of the old generation free, if it can shrink.
    pub max_heap_free_ratio: u32,
    /// How many milliseconds an unused soft reference lasts for each free MiB.
    pub soft_ref_ms_per_mb: u64,
    /// The most threads that work on one collection.
    pub parallel_gc_threads: usize,
    /// The number of threads that can run at once.
    pub processors: usize,
    /// Whether memory is made resident as it is committed.
    pub always_pre_touch: bool,
    /// Whether every collection ends with a check of the whole heap.
    pub verify_after_gc: bool,
    /// A collection is forced about once in this many safepoint opportunities, or never if zero.
    pub stress_gc: u32,
}

/// A size with the flag that set it, spelt up to its value.
type Named = (&'static str, Bytes);

fn spell((flag, size): Named) -> String {
    format!("{flag}{size}")
}

fn contradiction<T>(first: String, relation: &'static str, second: String) -> Result<T, ConfigError> {
    Err(ConfigError::Contradiction { first, relation, second })
}

/// The value of `-XX:flag`, or its default, if it lies in `least..=most`.
fn ranged<T>(flag: &str, value: Option<T>, default: T, least: T, most: T) -> Result<T, ConfigError>
where
    T: Copy + PartialOrd + std::fmt::Display,
{
    let value = value.unwrap_or(default);
    if least <= value && value <= most {
        return Ok(value);
    }
    Err(ConfigError::OutOfRange { given: format!("-XX:{flag}={value}"), range: format!("from {least} to {most}") })
}

impl HeapConfig {
    /// Checks the flags against each other and fills in the defaults.
    pub fn resolve(&self) -> Result<Settings, ConfigError> {
        let (initial_heap, max_heap) = self.heap_sizes()?;
        let new_ratio = ranged("NewRatio", self.new_ratio, 2, 1, 1 << 20)?;
        let (new_size, max_new_size) = self.young_sizes(initial_heap, max_heap, new_ratio)?;
        let least_free = ranged("MinHeapFreeRatio", self.min_heap_free_ratio, 40, 0, 99)?;
        let most_free = ranged("MaxHeapFreeRatio", self.max_heap_free_ratio, 70, 0, 100)?;
        if least_free > most_free {
            let (least, most) =
                (format!("-XX:MinHeapFreeRatio={least_free}"), format!("-XX:MaxHeapFreeRatio={most_free}"));
            return contradiction(least, "is larger than", most);
        }
        let available = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let processors = self.processors.unwrap_or_else(available).max(1);
        let collectors = processors.min(8 + processors.saturating_sub(8) * 5 / 8).min(1024);
        let oldest = u32::from(MAX_AGE);
        Ok(Settings {
            initial_heap: initial_heap.max((new_size + SPACE_ALIGNMENT).align_up(HEAP_ALIGNMENT)),
            max_heap,
            new_size,
            max_new_size,
            new_ratio,
            survivor_ratio: ranged("SurvivorRatio", self.survivor_ratio, 8, 1, 1 << 20)?,
            max_tenuring_threshold: ranged("MaxTenuringThreshold", self.max_tenuring_threshold, oldest, 0, oldest)?
                as u8,
            target_survivor_ratio: ranged("TargetSurvivorRatio", self.target_survivor_ratio, 50, 0, 100)?,
            pretenure_size_threshold: self.pretenure_size(),
            use_tlab: self.use_tlab.unwrap_or(true),
            adaptive: self.use_adaptive_size_policy != Some(false) && !self.shapes_the_young_generation(),
            min_heap_free_ratio: least_free,
            max_heap_free_ratio: most_free,
            soft_ref_ms_per_mb: self.soft_ref_ms_per_mb.unwrap_or(1000),
            parallel_gc_threads: ranged("ParallelGCThreads", self.parallel_gc_threads, collectors, 1, 1024)?,
            processors,
            always_pre_touch: self.always_pre_touch.unwrap_or(false),
            verify_after_gc: self.verify_after_gc.unwrap_or(false),
            stress_gc: self.stress_gc.unwrap_or(0),
        })
    }

    fn pretenure_size(&self) -> Option<Bytes> {
        self.pretenure_size_threshold.filter(|&size| size != Bytes::ZERO)
    }

    fn shapes_the_young_generation(&self) -> bool {
        let sizes = [self.young_size, self.new_size, self.max_new_size, self.pretenure_size()];
        let numbers = [self.new_ratio, self.survivor_ratio, self.max_tenuring_threshold, self.target_survivor_ratio];
        sizes.iter().any(Option::is_some) || numbers.iter().any(Option::is_some)
    }

    /// The initial and the largest size of the heap.
    fn heap_sizes(&self) -> Result<(Bytes, Bytes), ConfigError> {
        let asked = [("-Xmx", self.max_heap), ("-Xms", self.initial_heap)].map(|(flag, size)| size.map(|s| (flag, s)));
        for named in asked.into_iter().chain([self.least_young()]).flatten() {
            if named.1 > LARGEST_HEAP {
                let range = format!("at most {LARGEST_HEAP}, since 32-bit references reach only 32 GiB");
                return Err(ConfigError::OutOfRange { given: spell(named), range });
            }
        }
        match asked {
            [Some(max), _] if max.1 < SMALLEST_HEAP => {
                return Err(ConfigError::OutOfRange { given: spell(max), range: format!("at least {SMALLEST_HEAP}") });
            }
            [Some(max), Some(initial)] if initial.1 > max.1 => {
                return contradiction(spell(initial), "is larger than", spell(max));
            }
            _ => {}
        }
        let memory = self.machine_memory.unwrap_or(Bytes::gib(1));
        let share = |flag, value, default| {
            ranged(flag, value, default, 0.0, 100.0).map(|percent| Bytes((memory.0 as f64 * percent / 100.0) as usize))
        };
        let small = share("MinRAMPercentage", self.min_ram_percentage, 50.0)?;
        let large = share("MaxRAMPercentage", self.max_ram_percentage, 25.0)?;
        let initial = share("InitialRAMPercentage", self.initial_ram_percentage, 1.5625)?.max(Bytes::mib(8));
        let by_memory = if small < SMALL_HEAP { small } else { large.max(SMALL_HEAP) };
        let needed = self.initial_heap.max(self.least_young().map(|young| young.1 + HEAP_ALIGNMENT));
        let default_max = by_memory.max(needed.unwrap_or_default()).clamp(SMALLEST_HEAP, LARGEST_HEAP);
        let max = self.max_heap.unwrap_or(default_max).align_up(HEAP_ALIGNMENT);
        Ok((self.initial_heap.unwrap_or(initial).clamp(SMALLEST_HEAP, max).align_up(HEAP_ALIGNMENT), max))
    }

    fn least_young(&self) -> Option<Named> {
        self.new_size.map(|size| ("-XX:NewSize=", size)).or(self.young_size.map(|size| ("-Xmn", size)))
    }

    /// The initial and the largest size of the young generation.
    fn young_sizes(&self, initial_heap: Bytes, max_heap: Bytes, ratio: u32) -> Result<(Bytes, Bytes), ConfigError> {
        let least = self.least_young();
        let most = self.max_new_size.map(|size| ("-XX:MaxNewSize=", size)).or(self.young_size.map(|s| ("-Xmn", s)));
        match (least, most) {
            (Some(least), Some(most)) if least.1 > most.1 => {
                return contradiction(spell(least), "is larger than", spell(most));
            }
            (Some(least), _) if least.1 >= max_heap => {
                return contradiction(spell(least), "leaves no old generation in", spell(("-Xmx", max_heap)));
            }
            _ => {}
        }
        let (least, most) = (least.map(|named| named.1), most.map(|named| named.1));
        let fit = |size: Bytes, limit| size.align_down(SPACE_ALIGNMENT).clamp(SMALLEST_YOUNG, limit);
        let parts = ratio as usize + 1;
        let max = fit(most.unwrap_or((max_heap / parts).max(least.unwrap_or_default())), max_heap - SPACE_ALIGNMENT);
        // A heap of a fixed size has a young generation of a fixed size.
        let initial = least.unwrap_or(if initial_heap == max_heap { max } else { initial_heap / parts });
        Ok((fit(initial, max), max))
    }
}

impl Settings {
    /// The sizes of eden and of one survivor space in a young generation of size `young`.
    pub fn split_young(&self, young: Bytes) -> (Bytes, Bytes) {
        let survivor = (young / (self.survivor_ratio as usize + 2)).align_down(SPACE_ALIGNMENT).max(SPACE_ALIGNMENT);
        (young - survivor * 2, survivor)
    }

    /// The size down to which the young generation gives way to a growing old one.
    pub(crate) fn least_young_when_full(&self) -> Bytes {
        let squeezed = (self.max_heap / 16).align_down(SPACE_ALIGNMENT).clamp(Bytes::mib(1), CACHED_YOUNG);
        if self.adaptive { squeezed.min(self.max_new_size) } else { self.max_new_size }
    }

    /// The size above which an object is born old.
    pub(crate) fn largest_young_object(&self) -> Bytes {
        let eden = self.split_young(self.max_new_size).0;
        if self.adaptive { eden / 4 } else { self.pretenure_size_threshold.unwrap_or(eden).min(eden) }
    }

    /// The most memory that objects can fill: the largest heap less the spare survivor space.
    pub fn max_usable(&self) -> Bytes {
        self.max_heap - self.split_young(self.max_new_size).1
    }
}

//! Checks the flags against each other in HotSpot's words, and has the heap derive the sizes that were not given.

use tenure_alloc::Bytes;
use tenure_gc::HeapConfig;

use super::Flag::{self, *};
use super::{FlagError, Options, Settings, machine};

const SMALLEST_HEAP: Bytes = Bytes::mib(2);
const SMALLEST_INITIAL_HEAP: Bytes = Bytes::mib(1);
/// The least that is left for the old generation.
const SMALLEST_OLD: Bytes = Bytes::kib(64);
const SMALLEST_STACK_KIB: usize = 136;

impl Options {
    /// Refuses flags that contradict each other, and makes [`Self::settings`] and [`Self::heap`] final.
    pub fn resolve(&mut self) -> Result<(), FlagError> {
        self.check_collectors()?;
        self.check_heap()?;
        let settings = &mut self.settings;
        match settings.thread_stack_kib {
            0 => settings.thread_stack_kib = Settings::default().thread_stack_kib,
            1..SMALLEST_STACK_KIB => return Err(FlagError::SmallStack(SMALLEST_STACK_KIB)),
            _ => {}
        }
        if settings.max_ram == Bytes::ZERO {
            settings.max_ram = machine::memory(settings.use_container_support);
        }
        if settings.active_processor_count < 1 {
            settings.active_processor_count = machine::processors(settings.use_container_support) as isize;
        }
        self.fit_young_generation();
        self.heap = self.heap_config();
        let heap = self.heap.resolve().map_err(|error| FlagError::Initialization(error.to_string()))?;
        self.note_overruled(&heap);
        let direct = self.given(MaxDirectMemorySize).map_or(heap.max_heap, |_| self.settings.max_direct_memory);
        self.settings = Settings {
            max_heap: heap.max_heap,
            initial_heap: heap.initial_heap,
            new_size: heap.new_size,
            max_new_size: heap.max_new_size,
            use_adaptive_size_policy: heap.adaptive,
            parallel_gc_threads: heap.parallel_gc_threads,
            max_direct_memory: direct,
            metaspace_size: self.settings.metaspace_size.min(self.settings.max_metaspace),
            ..self.settings.clone()
        };
        Ok(())
    }

    /// Makes `size` the largest heap, unless a flag sets or derives another or needs a larger one.
    pub fn prefer_max_heap(&mut self, size: Bytes) {
        if [MaxHeapSize, MaxRAM, MaxRAMPercentage].into_iter().all(|flag| self.given(flag).is_none()) {
            let young = self.settings.new_size.max(self.settings.max_new_size);
            self.settings.max_heap = size.max(self.settings.initial_heap).max(Bytes(young.0.saturating_mul(2)));
        }
    }

    /// Makes `size` the initial heap, or the largest if that is less, unless a flag has a say in the initial heap.
    pub fn prefer_initial_heap(&mut self, size: Bytes) {
        let sizes = [InitialHeapSize, NewSize, MaxNewSize, MaxRAM];
        let shares = [InitialRAMPercentage, MinRAMPercentage, MaxRAMPercentage];
        if sizes.into_iter().chain(shares).all(|flag| self.given(flag).is_none()) {
            self.settings.initial_heap = self.given(MaxHeapSize).map_or(size, |_| size.min(self.settings.max_heap));
        }
    }

    /// The heap's flags. Those that turn the adaptive policy off are passed on only if they were given.
    fn heap_config(&self) -> HeapConfig {
        let settings = &self.settings;
        let size = |size: Bytes| (size != Bytes::ZERO).then_some(size);
        let given = |flag, value: usize| self.given(flag).map(|_| value as u32);
        // The heap names the flag in its errors, so it is told when both young sizes come from `-Xmn`.
        let joint = self.given(NewSize).is_some() && self.given(NewSize) == self.given(MaxNewSize);
        HeapConfig {
            initial_heap: size(settings.initial_heap),
            max_heap: size(settings.max_heap),
            young_size: size(settings.new_size).filter(|_| joint),
            new_size: size(settings.new_size).filter(|_| !joint),
            max_new_size: size(settings.max_new_size).filter(|_| !joint),
            new_ratio: given(NewRatio, settings.new_ratio),
            survivor_ratio: given(SurvivorRatio, settings.survivor_ratio),
            max_tenuring_threshold: given(MaxTenuringThreshold, settings.max_tenuring_threshold.min(15)),
            target_survivor_ratio: given(TargetSurvivorRatio, settings.target_survivor_ratio),
            pretenure_size_threshold: size(settings.pretenure_size_threshold),
            use_tlab: Some(settings.use_tlab),
            use_adaptive_size_policy: Some(settings.use_adaptive_size_policy),
            min_heap_free_ratio: Some(settings.min_heap_free_ratio as u32),
            max_heap_free_ratio: Some(settings.max_heap_free_ratio as u32),
            soft_ref_ms_per_mb: Some(settings.soft_ref_ms_per_mb as u64),
            parallel_gc_threads: Some(settings.parallel_gc_threads).filter(|&threads| threads != 0),
            always_pre_touch: Some(settings.always_pre_touch),
            verify_after_gc: Some(settings.verify_after_gc),
            stress_gc: Some(settings.stress_gc as u32),
            machine_memory: Some(settings.max_ram),
            processors: Some(settings.active_processor_count as usize),
            max_ram_percentage: Some(settings.max_ram_percentage),
            min_ram_percentage: Some(settings.min_ram_percentage),
            initial_ram_percentage: Some(settings.initial_ram_percentage),
        }
    }

    /// `problem`, then the arguments that set `flags`.
    fn conflict(&self, problem: &str, flags: &[Flag]) -> FlagError {
        let arguments: Vec<_> = flags.iter().filter_map(|&flag| self.given(flag)).collect();
        FlagError::Initialization(format!("{problem}\nCaused by: {}", arguments.join(" and ")))
    }

    fn check_collectors(&mut self) -> Result<(), FlagError> {
        match &self.collectors[..] {
            [] => {}
            [name] if name == "UseSerialGC" => {}
            [name] => self.notices.push(format!("-XX:+{name} has no effect: tenure has one collector, its own")),
            names => {
                let names = names.join(" and -XX:+");
                let problem = format!("Multiple garbage collectors selected\nCaused by: -XX:+{names}");
                return Err(FlagError::Initialization(problem));
            }
        }
        Ok(())
    }

    fn check_heap(&self) -> Result<(), FlagError> {
        let Settings { max_heap: max, initial_heap: initial, .. } = self.settings;
        if let (Bytes::ZERO, Some(given)) = (max, self.given(MaxHeapSize)) {
            return Err(FlagError::Invalid(format!("Invalid maximum heap size: {given}")));
        }
        for (flag, size, least, name) in
            [(MaxHeapSize, max, SMALLEST_HEAP, "maximum"), (InitialHeapSize, initial, SMALLEST_INITIAL_HEAP, "initial")]
        {
            if size != Bytes::ZERO && size < least {
                return Err(self.conflict(&format!("Too small {name} heap"), &[flag]));
            }
        }
        if max != Bytes::ZERO && initial > max {
            let problem = "Initial heap size set to a larger value than the maximum heap size";
            return Err(self.conflict(problem, &[InitialHeapSize, MaxHeapSize]));
        }
        let Settings { min_heap_free_ratio: least, max_heap_free_ratio: most, .. } = self.settings;
        if least > most {
            return Err(FlagError::Invalid(format!(
                "MinHeapFreeRatio ({least}) must be less than or equal to MaxHeapFreeRatio ({most})"
            )));
        }
        Ok(())
    }

    /// Names each flag that has given way to another.
    fn note_overruled(&mut self, heap: &tenure_gc::Settings) {
        let young = [
            NewSize,
            MaxNewSize,
            NewRatio,
            SurvivorRatio,
            MaxTenuringThreshold,
            TargetSurvivorRatio,
            PretenureSizeThreshold,
        ];
        let mut notices = Vec::new();
        if self.settings.use_adaptive_size_policy
            && !heap.adaptive
            && let Some(adaptive) = self.given(UseAdaptiveSizePolicy)
            && let Some(classic) = young.into_iter().find_map(|flag| self.given(flag))
        {
            notices.push(format!("{adaptive} has no effect, because {classic} selects the classic rules"));
        }
        if (Bytes(1)..=heap.new_size).contains(&self.settings.initial_heap)
            && let (Some(initial), Some(young)) = (self.given(InitialHeapSize), self.given(NewSize))
        {
            notices.push(format!("{young} leaves no old generation in {initial}: starting with {}", heap.initial_heap));
        }
        self.notices.extend(notices);
    }

    /// As on HotSpot, young sizes that do not fit are adjusted, with a warning.
    fn fit_young_generation(&mut self) {
        let Settings { new_size, max_new_size, max_heap, .. } = self.settings;
        let [least, most] = [NewSize, MaxNewSize].map(|flag| self.given(flag).unwrap_or_default().to_owned());
        if max_new_size != Bytes::ZERO && new_size > max_new_size {
            self.notices.push(format!("{least} is above {most}: using {new_size} for both"));
            self.settings.max_new_size = new_size;
        }
        if max_heap != Bytes::ZERO && new_size >= max_heap {
            let room = max_heap - SMALLEST_OLD;
            self.notices.push(format!("{least} leaves no old generation in a heap of {max_heap}: using {room}"));
            (self.settings.new_size, self.settings.max_new_size) = (room, room);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(line: &str) -> Settings {
        let mut options = Options::default();
        options.parse(line.split(' ').map(String::from)).unwrap();
        options.resolve().unwrap();
        options.settings
    }

    #[test]
    fn default_heap_sizes_are_hotspots() {
        for (line, initial, max) in [
            ("-XX:MaxRAM=4g", 64, 1024),
            ("-XX:MaxRAM=4g -XX:MaxRAMPercentage=75 -XX:InitialRAMPercentage=50", 2048, 3072),
            ("-XX:MaxRAM=400m", 8, 126),
            ("-XX:MaxRAM=100m", 8, 50),
            ("-XX:MaxRAM=1g -Xms512m", 512, 512),
            ("-XX:MaxRAM=64g -Xmx33m", 34, 34),
        ] {
            let settings = resolve(line);
            assert_eq!((settings.initial_heap, settings.max_heap), (Bytes::mib(initial), Bytes::mib(max)), "{line}");
        }
    }

    #[test]
    fn the_table_states_the_defaults_that_the_heap_applies() {
        let (table, heap) = (Settings::default(), HeapConfig::default().resolve().unwrap());
        let applied =
            [heap.new_ratio, heap.survivor_ratio, heap.max_tenuring_threshold.into(), heap.target_survivor_ratio];
        let stated = [table.new_ratio, table.survivor_ratio, table.max_tenuring_threshold, table.target_survivor_ratio];
        assert_eq!(applied.map(|value| value as usize), stated);
    }

    #[test]
    fn a_young_flag_turns_the_adaptive_policy_off() {
        assert!(resolve("-Xmx64m").use_adaptive_size_policy);
        assert!(!resolve("-Xmn8m").use_adaptive_size_policy);
        assert!(!resolve("-XX:MaxTenuringThreshold=15").use_adaptive_size_policy);
    }

    #[test]
    fn direct_memory_defaults_to_the_heap_but_may_be_zero() {
        assert_eq!(resolve("-Xmx64m").max_direct_memory, Bytes::mib(64));
        assert_eq!(resolve("-XX:MaxDirectMemorySize=0").max_direct_memory, Bytes::ZERO);
    }
}

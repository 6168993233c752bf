//! Checks the flags against each other, and derives the defaults that depend on the machine as HotSpot does.

use tenure_alloc::Bytes;

use super::Flag::{self, *};
use super::{FlagError, Options, Settings, machine};

/// References are 32 bits wide and count 8-byte words.
const LARGEST_HEAP: Bytes = Bytes::gib(32);
const LARGEST_DEFAULT_HEAP: Bytes = Bytes::gib(30);
const SMALLEST_HEAP: Bytes = Bytes::mib(2);
const SMALLEST_INITIAL_HEAP: Bytes = Bytes::mib(1);
const SMALLEST_DEFAULT_INITIAL_HEAP: Bytes = Bytes::mib(8);
const HEAP_ALIGNMENT: Bytes = Bytes::mib(2);
/// Below this heap size, `MinRAMPercentage` applies in place of `MaxRAMPercentage`.
const SMALL_HEAP: Bytes = Bytes(Bytes::mib(96).0 * 13 / 10);
/// The least that is left for the old generation.
const SMALLEST_OLD: Bytes = Bytes::kib(64);
const SMALLEST_STACK_KIB: usize = 136;

/// Giving one of these asks for the classic rules of sizing and promotion.
const CLASSIC_POLICY: [Flag; 7] =
    [NewSize, MaxNewSize, NewRatio, SurvivorRatio, MaxTenuringThreshold, TargetSurvivorRatio, PretenureSizeThreshold];

impl Options {
    /// Refuses flags that contradict each other, and makes every setting final.
    pub fn resolve(&mut self) -> Result<(), FlagError> {
        self.check_collectors()?;
        self.size_heap()?;
        self.size_young_generation();
        let classic = CLASSIC_POLICY.iter().any(|&flag| self.given(flag).is_some());
        let direct_given = self.given(MaxDirectMemorySize).is_some();
        let Settings { min_heap_free_ratio: least, max_heap_free_ratio: most, .. } = self.settings;
        if least > most {
            return Err(FlagError::Invalid(format!(
                "MinHeapFreeRatio ({least}) must be less than or equal to MaxHeapFreeRatio ({most})"
            )));
        }
        let settings = &mut self.settings;
        match settings.thread_stack_kib {
            0 => settings.thread_stack_kib = Settings::default().thread_stack_kib,
            1..SMALLEST_STACK_KIB => return Err(FlagError::SmallStack(SMALLEST_STACK_KIB)),
            _ => {}
        }
        settings.use_adaptive_size_policy &= !classic;
        settings.metaspace_size = settings.metaspace_size.min(settings.max_metaspace);
        if !direct_given {
            settings.max_direct_memory = settings.max_heap;
        }
        if settings.active_processor_count < 1 {
            settings.active_processor_count = machine::processors(settings.use_container_support) as isize;
        }
        if settings.parallel_gc_threads == 0 {
            settings.parallel_gc_threads = settings.active_processor_count as usize;
        }
        Ok(())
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

    fn size_heap(&mut self) -> Result<(), FlagError> {
        let Settings { max_heap: mut max, initial_heap: mut initial, .. } = self.settings;
        for (flag, size, least, name) in
            [(MaxHeapSize, max, SMALLEST_HEAP, "maximum"), (InitialHeapSize, initial, SMALLEST_INITIAL_HEAP, "initial")]
        {
            if size != Bytes::ZERO && size < least {
                return Err(self.conflict(&format!("Too small {name} heap"), &[flag]));
            }
            if size > LARGEST_HEAP {
                let problem = format!("Too large {name} heap: 32-bit references limit it to {LARGEST_HEAP}");
                return Err(self.conflict(&problem, &[flag]));
            }
        }
        if max != Bytes::ZERO && initial > max {
            let problem = "Initial heap size set to a larger value than the maximum heap size";
            return Err(self.conflict(problem, &[InitialHeapSize, MaxHeapSize]));
        }
        let settings = &mut self.settings;
        if settings.max_ram == Bytes::ZERO {
            settings.max_ram = machine::memory(settings.use_container_support);
        }
        let share = |percentage: f64| Bytes((settings.max_ram.0 as f64 * percentage / 100.0) as usize);
        if max == Bytes::ZERO {
            let small = share(settings.min_ram_percentage);
            max = if small < SMALL_HEAP { small } else { share(settings.max_ram_percentage).max(SMALL_HEAP) };
            max = max.clamp(SMALLEST_HEAP, LARGEST_DEFAULT_HEAP).max(initial);
        }
        if initial == Bytes::ZERO {
            let room_for_young = settings.new_size.min(max) + SMALLEST_DEFAULT_INITIAL_HEAP / 2;
            let least = room_for_young.max(SMALLEST_DEFAULT_INITIAL_HEAP);
            initial = share(settings.initial_ram_percentage).max(least).min(max);
        }
        settings.max_heap = max.align_up(HEAP_ALIGNMENT);
        settings.initial_heap = initial.align_up(HEAP_ALIGNMENT);
        Ok(())
    }

    /// As on HotSpot, a young generation that does not fit is shrunk, with a warning.
    fn size_young_generation(&mut self) {
        let Settings { new_size, max_new_size, max_heap, .. } = self.settings;
        let name = |flag| self.given(flag).unwrap_or_default();
        let mut notices = Vec::new();
        let mut largest = max_new_size;
        if max_new_size != Bytes::ZERO && new_size > max_new_size {
            notices.push(format!("{} is above {}: using {new_size} for both", name(NewSize), name(MaxNewSize)));
            largest = new_size;
        }
        let room = max_heap - SMALLEST_OLD;
        if new_size.max(largest) > room {
            let culprit = name(if new_size > max_new_size { NewSize } else { MaxNewSize });
            notices.push(format!("{culprit} leaves no old generation in a heap of {max_heap}: using {room}"));
        }
        self.notices.extend(notices);
        self.settings.new_size = new_size.min(room);
        self.settings.max_new_size = largest.min(room);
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

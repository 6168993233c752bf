//! The one table of flags. Parsing, `--help-extra`, `-XX:+PrintFlagsFinal` and the manual's list all come from it.

use tenure_alloc::Bytes;
use tenure_jdk::Task;

use super::Effect::{Apply, Ask, Ignore, Refuse};
use super::row::{Effect, Row, Section, Setting, checked, flags};
use super::value::{Commands, Value};
use super::{Request, Verification};

flags! {
    "Program" {
        /// Print every `-XX:` setting before running.
        PrintFlagsFinal => print_flags_final: bool = false;
        /// Skip flags that are not known.
        IgnoreUnrecognizedVMOptions => ignore_unrecognized: bool = false;
        /// Check the arguments of each JNI call, and stop at the first misuse.
        CheckJNICalls => check_jni: bool = false;
        /// Say in a `NullPointerException`'s message what was null.
        ShowCodeDetailsInExceptionMessages => describe_nulls: bool = true;
        /// Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone, so that they run no shutdown hooks.
        ReduceSignalUsage => reduce_signal_usage: bool = false;
    } also {
        /// Folders and jars to search for classes, separated by `:`. The default is `CLASSPATH`, or else `.`.
        "-cp <path>" | "-classpath <path>" | "--class-path <path>"
            => Apply(|options, given| options.change(|options| options.class_path = Some(given.value.into())));
        /// Take the name that ends the flags as that of a jar, and run the main class that its manifest names.
        "-jar" => Apply(|options, _| options.change(|options| options.runs_jar = true));
        /// Take that name as that of a source file, and compile it for this release of Java.
        "--source <release>" => Apply(|options, given| {
            options.runs_source = true;
            options.define(&format!("jdk.internal.javac.source={}", given.value))
        });
        /// Folders and jars that the boot loader searches after the JDK.
        "-Xbootclasspath/a:<path>"
            => Apply(|options, given| options.change(|options| options.boot_class_path.push(given.value.into())));
        /// Let classes use the preview features of the JDK's release.
        "--enable-preview" => Apply(|options, _| options.change(|options| options.enable_preview = true));
        /// Whether `finalize` methods run: `enabled`, which is the default, or `disabled`.
        "--finalization=<mode>" => Apply(|options, given| {
            options.skips_finalizers = given.one_of(&["enabled", "disabled"])? == "disabled";
            Ok(())
        });
        /// Load the main class, but do not run it.
        "--dry-run" => Apply(|options, _| options.change(|options| options.dry_run = true));
        /// Take later arguments that start with `@` as they are, and not as the names of argument files.
        "--disable-@files" => Ignore;
        /// The largest `int` whose `Integer` is cached.
        "-XX:AutoBoxCacheMax=<n>"
            => Apply(|options, given| options.define(&format!("java.lang.Integer.IntegerCache.high={}", given.value)));
        /// Sets `CheckJNICalls`.
        "-Xcheck:jni" => Apply(|options, _| options.change(|options| options.settings.check_jni = true));
        /// Sets `ReduceSignalUsage`.
        "-Xrs" => Apply(|options, _| options.change(|options| options.settings.reduce_signal_usage = true));
        /// Print the stack trace of a failure to load the main class.
        "-Xdiag" => Apply(|options, _| options.define("sun.java.launcher.diag=true"));
        /// The JDK whose class library to use. The default is `JAVA_HOME`, or else that of the `java` on `PATH`.
        "--java-home <folder>"
            => Apply(|options, given| options.change(|options| options.java_home = Some(given.value.into())));
        /// Set a system property.
        "-D<name>=<value>" => Apply(|options, given| options.define_for_user(given));
        /// Enable assertions: everywhere but in the JDK, or in one class or `package...`.
        "-ea" | "-ea:<where>" | "-enableassertions" | "-enableassertions:<where>"
            => Apply(|options, given| options.assert_in(given.value, true));
        /// Disable assertions, likewise.
        "-da" | "-da:<where>" | "-disableassertions" | "-disableassertions:<where>"
            => Apply(|options, given| options.assert_in(given.value, false));
        /// Enable assertions in the JDK's classes.
        "-esa" | "-enablesystemassertions"
            => Apply(|options, _| options.change(|options| options.assertions.system = true));
        /// Disable assertions in the JDK's classes.
        "-dsa" | "-disablesystemassertions"
            => Apply(|options, _| options.change(|options| options.assertions.system = false));
        /// Verify every class, the JDK's too.
        "-Xverify" | "-Xverify:all" => Apply(|options, _| options.verify(Verification::All));
        /// Verify every class outside the JDK's image. This is the default.
        "-Xverify:remote" => Apply(|options, _| options.verify(Verification::OutsideImage));
        /// Print the version on standard error.
        "-version" => Ask(|_| Request::Task(Task::Version { on_stdout: false }));
        /// Print the version on standard output.
        "--version" => Ask(|_| Request::Task(Task::Version { on_stdout: true }));
        /// Print the version on standard error, and go on.
        "-showversion" => Apply(|options, _| options.do_first(Task::Version { on_stdout: false }));
        /// Print the version on standard output, and go on.
        "--show-version" => Apply(|options, _| options.do_first(Task::Version { on_stdout: true }));
        /// Print `all` settings, or those of the `vm`, `properties`, `locale` or `system`, and go on.
        "-XshowSettings" | "-XshowSettings:<which>"
            => Apply(|options, given| options.do_first(Task::ShowSettings(given.text.into())));
        /// Print the subcommands and the commonest flags.
        "--help" | "-help" | "-h" | "-?" => Ask(|_| Request::Help);
        /// Print this list.
        "--help-extra" | "-X" => Ask(|_| Request::EveryFlag);
    }

    "Modules" {} also {
        /// Run the main class of `module`, or `module/class`. The arguments after it are the program's.
        "-m <module>" | "--module <module>" => Ask(|name| Request::Module(name.into()));
        /// Modules, and folders of modules, separated by `:`.
        "-p <path>" | "--module-path <path>"
            => Apply(|options, given| options.define(&format!("jdk.module.path={}", given.value)));
        /// Modules that replace upgradeable ones of the JDK.
        "--upgrade-module-path <path>"
            => Apply(|options, given| options.define(&format!("jdk.module.upgrade.path={}", given.value)));
        /// More root modules, separated by `,`.
        "--add-modules <modules>" => Apply(|options, given| options.define_next("jdk.module.addmods", given.value));
        /// Observe only these modules and what they need.
        "--limit-modules <modules>"
            => Apply(|options, given| options.define(&format!("jdk.module.limitmods={}", given.value)));
        /// Open a package for deep reflection: `module/package=target`.
        "--add-opens <what>" => Apply(|options, given| options.define_next("jdk.module.addopens", given.value));
        /// Export a package: `module/package=target`.
        "--add-exports <what>" => Apply(|options, given| options.define_next("jdk.module.addexports", given.value));
        /// Let a module read others: `module=target`.
        "--add-reads <what>" => Apply(|options, given| options.define_next("jdk.module.addreads", given.value));
        /// Override or add to the classes of a module: `module=path`.
        "--patch-module <what>" => Apply(|options, given| options.define_next("jdk.module.patch", given.value));
        /// Let these modules call restricted methods.
        "--enable-native-access <modules>"
            => Apply(|options, given| options.define_next("jdk.module.enable.native.access", given.value));
        /// On JDK 25, what other modules get when they call one: `allow`, `warn` or `deny`.
        "--illegal-native-access=<mode>"
            => Apply(|options, given| options.define(&format!("jdk.module.illegal.native.access={}", given.value)));
        /// On JDK 25, what a memory access through `sun.misc.Unsafe` gets: `allow`, `warn`, `debug` or `deny`.
        "--sun-misc-unsafe-memory-access=<mode>" => Apply(|options, given| {
            let mode = given.one_of(&["allow", "warn", "debug", "deny"])?;
            options.define(&format!("sun.misc.unsafe.memory.access={mode}"))
        });
        /// Print how modules are resolved, and go on.
        "--show-module-resolution" => Apply(|options, _| options.define("jdk.module.showModuleResolution=true"));
        /// Print the observable modules.
        "--list-modules" => Ask(|_| Request::Task(Task::ListModules));
        /// Print a module's descriptor.
        "-d <module>" | "--describe-module <module>" => Ask(|name| Request::Task(Task::DescribeModule(name.into())));
        /// Check the modules on the module path.
        "--validate-modules" => Ask(|_| Request::Task(Task::ValidateModules));
        /// Has no effect since JDK 17, and gets a notice. Its replacement is `--add-opens`.
        "--illegal-access=<mode>" => Apply(|options, given| {
            options.change(|options| options.notices.push(format!("{} has no effect: use --add-opens", given.text)))
        });
    }

    "Heap size" {
        /// The largest heap. The default comes from `MaxRAMPercentage`.
        MaxHeapSize => max_heap: Bytes = Bytes::ZERO;
        /// The heap at the start, below which it never shrinks. The default comes from `InitialRAMPercentage`.
        InitialHeapSize => initial_heap: Bytes = Bytes::ZERO;
        /// Grow the heap when a full collection leaves less than this percentage free.
        MinHeapFreeRatio => min_heap_free_ratio: usize = 40, 0..=99;
        /// Shrink the heap when a full collection leaves more than this percentage free.
        MaxHeapFreeRatio => max_heap_free_ratio: usize = 70, 0..=100;
        /// Make the heap's pages resident as soon as they are committed.
        AlwaysPreTouch => always_pre_touch: bool = false;
    } also {
        /// Sets `MaxHeapSize`.
        "-Xmx<size>" => Apply(|options, given| options.set_size(&[Flag::MaxHeapSize], given, "maximum heap", 1));
        /// Sets `InitialHeapSize`.
        "-Xms<size>" => Apply(|options, given| options.set_size(&[Flag::InitialHeapSize], given, "initial heap", 0));
    }

    "Generations" {
        /// Size eden and promote by measured cost. Giving a young size, a ratio or a tenuring flag turns this off.
        UseAdaptiveSizePolicy => use_adaptive_size_policy: bool = true;
        /// The young generation at the start. The default comes from `NewRatio`.
        NewSize => new_size: Bytes = Bytes::ZERO;
        /// The largest young generation. The default comes from `NewRatio`.
        MaxNewSize => max_new_size: Bytes = Bytes::ZERO;
        /// The old generation's size over the young generation's.
        NewRatio => new_ratio: usize = 2, 1..=1 << 20;
        /// Eden's size over one survivor space's.
        SurvivorRatio => survivor_ratio: usize = 8, 1..=1 << 20;
        /// The age after which an object is promoted at the latest. Ages stop at 15, so 16 is taken as 15.
        MaxTenuringThreshold => max_tenuring_threshold: usize = 15, 0..=16;
        /// Lower the tenuring threshold when a survivor space is fuller than this percentage.
        TargetSurvivorRatio => target_survivor_ratio: usize = 50, 0..=100;
        /// Allocate objects above this size in the old generation. The default is no such size.
        PretenureSizeThreshold => pretenure_size_threshold: Bytes = Bytes::ZERO;
    } also {
        /// Sets `NewSize` and `MaxNewSize`.
        "-Xmn<size>" => Apply(|options, given| {
            options.set_size(&[Flag::NewSize, Flag::MaxNewSize], given, "initial young generation", 1)
        });
    }

    "Collector" {
        /// Give each thread its own allocation buffer.
        UseTLAB => use_tlab: bool = true;
        /// The most threads that work on one collection. The default follows the number of processors.
        ParallelGCThreads => parallel_gc_threads: usize = 0, 0..=1024;
        /// How many milliseconds an unused soft reference lasts for each free MiB of heap.
        SoftRefLRUPolicyMSPerMB => soft_ref_ms_per_mb: usize = 1000;
        /// Make `System.gc()` do nothing.
        DisableExplicitGC => disable_explicit_gc: bool = false;
        /// Check every object, root and card after each collection.
        VerifyAfterGC => verify_after_gc: bool = false;
        /// Force a collection about every so many safepoint opportunities. The default is never.
        StressGC => stress_gc: usize = 0, 0..=u32::MAX as usize;
    } also {
        /// Accepted: tenure's collector behaves like this one.
        "-XX:±UseSerialGC" => Apply(|options, given| options.select_collector(given));
        /// Accepted, with a notice that tenure has one collector of its own.
        "-XX:±UseG1GC" | "-XX:±UseParallelGC" | "-XX:±UseZGC" | "-XX:±UseShenandoahGC"
            => Apply(|options, given| options.select_collector(given));
    }

    "The compiler" {
        /// Compile hot methods.
        UseCompiler => use_compiler: bool = true;
        /// Run a method in the interpreter until it is hot. Without this it is compiled at its first call.
        UseInterpreter => use_interpreter: bool = true;
        /// Go on interpreting while a method is compiled.
        BackgroundCompilation => background_compilation: bool = true;
        /// The calls after which a method is compiled. Sixteen rounds of a loop count as one.
        CompileThreshold => compile_threshold: usize = 1024, 1..=1 << 30;
        /// The size of the code cache.
        ReservedCodeCacheSize => code_cache_size: Bytes = Bytes::mib(240), Bytes::kib(64)..=Bytes::gib(2);
        /// Print a line for each compilation.
        PrintCompilation => print_compilation: bool = false;
        /// Write the names of compiled methods to `/tmp/perf-PID.map`, where `perf` finds them.
        DumpPerfMapAtExit => perf_map: bool = false;
        /// Deoptimise every compiled frame once in this many microseconds, or never if 0. For testing.
        StressDeoptimization => stress_deoptimization: usize = 0, 0..=u32::MAX as usize;
    } also {
        /// Only interpret: `-XX:-UseCompiler`.
        "-Xint" => Apply(|options, _| options.set_engines(true, false));
        /// Compile each method at its first call: `-XX:-UseInterpreter -Xbatch`.
        "-Xcomp" => Apply(|options, _| options.set_engines(false, true));
        /// Compile what is hot. This is the default.
        "-Xmixed" => Apply(|options, _| options.set_engines(true, true));
        /// Wait for each compilation: `-XX:-BackgroundCompilation`.
        "-Xbatch" => Apply(|options, _| options.change(|options| options.settings.background_compilation = false));
        /// Leave out some of `inline,escape,hoist,ranges,unroll`, to test or measure them.
        "-XX:DisableOptimizations=<names>" => Apply(|options, given| options.disable_optimizations(given));
        /// Print the optimised graph of each method whose `Class::method` contains this.
        "-XX:PrintIR=<text>" => Apply(|options, given| options.change(|options| options.printed_graphs = Some(given.value.into())));
    }

    "Stacks, Metaspace and direct memory" {
        /// The size in KiB of each thread's VM stack, and of its native stack.
        ThreadStackSize => thread_stack_kib: usize = 1024, 0..=1 << 20;
        /// The committed Metaspace at which the first collection for unloading classes runs.
        MetaspaceSize => metaspace_size: Bytes = Bytes::mib(21);
        /// The most memory for class metadata. The default is no limit.
        MaxMetaspaceSize => max_metaspace: Bytes = Bytes(usize::MAX);
        /// The most memory for direct buffers. The default is the heap's limit.
        MaxDirectMemorySize => max_direct_memory: Bytes = Bytes::ZERO;
    } also {
        /// Sets `ThreadStackSize`, in bytes.
        "-Xss<size>" => Apply(|options, given| options.set_stack_size(given));
        /// Taken as `MetaspaceSize`, with a notice.
        "-XX:PermSize=<size>" => Apply(|options, given| options.set_renamed(Flag::MetaspaceSize, given));
        /// Taken as `MaxMetaspaceSize`, with a notice.
        "-XX:MaxPermSize=<size>" => Apply(|options, given| options.set_renamed(Flag::MaxMetaspaceSize, given));
    }

    "Machine and container" {
        /// Follow the memory and processor limits of the process's control group.
        UseContainerSupport => use_container_support: bool = true;
        /// The memory from which heap sizes are derived. The default is the container's or the machine's.
        MaxRAM => max_ram: Bytes = Bytes::ZERO;
        /// The largest heap, as a percentage of `MaxRAM`.
        MaxRAMPercentage => max_ram_percentage: f64 = 25.0, 0.0..=100.0;
        /// The largest heap when memory is small (about 250 MiB or less), as a percentage of `MaxRAM`.
        MinRAMPercentage => min_ram_percentage: f64 = 50.0, 0.0..=100.0;
        /// The initial heap, as a percentage of `MaxRAM`.
        InitialRAMPercentage => initial_ram_percentage: f64 = 1.5625, 0.0..=100.0;
        /// The number of processors to use and report. The default is the container's or the machine's.
        ActiveProcessorCount => active_processor_count: isize = 0, -1..=i32::MAX as isize;
    } also {}

    "Diagnostics" {
        /// Explain an `OutOfMemoryError` or a `StackOverflowError` that ends a thread, on standard error.
        ExplainErrors => explain_errors: bool = true;
        /// Dump the heap at the first `OutOfMemoryError`.
        HeapDumpOnOutOfMemoryError => heap_dump_on_out_of_memory: bool = false;
        /// The file or folder for that dump. The default is `java_pid<pid>.hprof`.
        HeapDumpPath => heap_dump_path: String = String::new();
        /// Shell commands to run at the first `OutOfMemoryError`, with `%p` for the process id. The default is none.
        OnOutOfMemoryError => on_out_of_memory: Commands = Commands::default();
        /// Exit with code 3 at the first `OutOfMemoryError`.
        ExitOnOutOfMemoryError => exit_on_out_of_memory: bool = false;
        /// Abort with a crash report at the first `OutOfMemoryError`.
        CrashOnOutOfMemoryError => crash_on_out_of_memory: bool = false;
        /// The file for a crash report. The default is `hs_err_pid%p.log`.
        ErrorFile => error_file: String = String::new();
        /// Shell commands to run after a crash report. The default is none.
        OnError => on_error: Commands = Commands::default();
        /// Refuse `jcmd`, `jstack`, `jmap` and `jinfo`.
        DisableAttachMechanism => disable_attach: bool = false;
        /// Listen for those tools from the start, and not from their first signal.
        StartAttachListener => start_attach_listener: bool = false;
        /// Keep the file of counters that `jps` and `jstat` read.
        UsePerfData => use_perf_data: bool = true;
        /// Has the effect of `-XX:-UsePerfData`.
        PerfDisableSharedMem => perf_disable_shared_memory: bool = false;
        /// Log each collection, as `-Xlog:gc` does.
        PrintGC => print_gc: bool = false;
        /// Log each collection in detail, as `-Xlog:gc*` does.
        PrintGCDetails => print_gc_details: bool = false;
    } also {
        /// Write logs: `selections:output:decorators:options`. See `-Xlog:help`.
        "-Xlog" | "-Xlog:<what>" => Apply(|options, given| options.log(given.value));
        /// Log each collection to this file, in detail with `PrintGCDetails`.
        "-Xloggc:<file>" => Apply(|options, given| options.change(|options| options.gc_log = Some(given.value.into())));
        /// The same as `-Xlog:gc`.
        "-verbose:gc" | "-verbosegc" => Apply(|options, _| options.log("gc"));
        /// The same as `-Xlog:class+load,class+unload`.
        "-verbose" | "-verbose:class" => Apply(|options, _| options.log("class+load,class+unload"));
    }

    "Accepted and ignored" {} also {
        /// These tune collectors that tenure does not have.
        "-XX:MaxGCPauseMillis=<n>" | "-XX:G1HeapRegionSize=<size>" | "-XX:InitiatingHeapOccupancyPercent=<n>"
            | "-XX:±ParallelRefProcEnabled" | "-XX:±ExplicitGCInvokesConcurrent" | "-XX:±UseStringDeduplication"
            | "-XX:ConcGCThreads=<n>" | "-XX:G1ReservePercent=<n>" | "-XX:GCTimeRatio=<n>"
            | "-XX:AdaptiveSizePolicyWeight=<n>" | "-XX:±ZGenerational" => Ignore;
        /// There is no separate class space: `MaxMetaspaceSize` bounds all class metadata.
        "-XX:CompressedClassSpaceSize=<size>" | "-XX:±UseCompressedClassPointers" => Ignore;
        /// tenure makes these choices itself.
        "-server" | "-client" | "-Xshare:<mode>" | "-XX:±ResizeTLAB" | "-XX:±UseNUMA"
            | "-XX:±UseLargePages" | "-XX:±UseTransparentHugePages" | "-XX:±UseThreadPriorities"
            | "-XX:±UseBiasedLocking" | "-XX:±UseCompressedOops" | "-XX:±OmitStackTraceInFastThrow"
            | "-XX:±UseCompactObjectHeaders" => Ignore;
        /// There is one compiler, with one thread.
        "-XX:TieredStopAtLevel=<n>" | "-XX:±TieredCompilation" | "-XX:CICompilerCount=<n>"
            | "-XX:InitialCodeCacheSize=<size>" | "-XX:±UseCodeCacheFlushing" | "-XX:±SegmentedCodeCache" => Ignore;
        /// These tune the insides of HotSpot's collectors.
        "-XX:G1RSetUpdatingPauseTimePercent=<n>" | "-XX:G1NewSizePercent=<n>" | "-XX:G1MaxNewSizePercent=<n>"
            | "-XX:G1HeapWastePercent=<n>" | "-XX:G1MixedGCCountTarget=<n>" | "-XX:G1MixedGCLiveThresholdPercent=<n>"
            | "-XX:G1PeriodicGCInterval=<n>" | "-XX:GCLockerRetryAllocationCount=<n>" | "-XX:±UseGCOverheadLimit"
            | "-XX:±UseDynamicNumberOfGCThreads" | "-XX:±UseCondCardMark" | "-XX:±ScavengeBeforeFullGC"
            | "-XX:MinMetaspaceFreeRatio=<n>" | "-XX:MaxMetaspaceFreeRatio=<n>" | "-XX:StringTableSize=<n>" => Ignore;
        /// These tune HotSpot's compilers.
        "-XX:MaxInlineLevel=<n>" | "-XX:MaxInlineSize=<n>" | "-XX:FreqInlineSize=<n>"
            | "-XX:CompileCommand=<command>" | "-XX:CompileCommandFile=<path>"
            | "-XX:PerMethodRecompilationCutoff=<n>"
            | "-XX:PerBytecodeRecompilationCutoff=<n>" | "-XX:±OptimizeStringConcat"
            | "-XX:±UseAESCTRIntrinsics" | "-XX:±DebugNonSafepoints" | "-XX:±PreserveFramePointer" => Ignore;
        /// There is no archive of shared classes, no splash screen and no thread priority.
        "-XX:SharedArchiveFile=<path>" | "-XX:±AutoCreateSharedArchive" | "-XX:AOTCache=<path>" | "-splash:<image>"
            | "-XX:ThreadPriorityPolicy=<n>" => Ignore;
        /// No agent can be loaded.
        "-XX:±EnableDynamicAgentLoading" => Ignore;
        /// No flag is locked.
        "-XX:±UnlockExperimentalVMOptions" | "-XX:±UnlockDiagnosticVMOptions" => Ignore;
        /// Native memory is always accounted for.
        "-XX:NativeMemoryTracking=<mode>" => Ignore;
        /// The collector's reference maps need verified code, so verification stays on.
        "-noverify" | "-Xverify:none" => Ignore;
    }

    "Refused" {} also {
        /// Agents are not supported.
        "-javaagent:<jar>" | "-agentlib:<name>" | "-agentpath:<path>" => Refuse;
        /// Flight recording is not supported.
        "-XX:StartFlightRecording<options>" => Refuse;
        /// Removed in JDK 9. Its replacement is `--patch-module`.
        "-Xbootclasspath:<path>" | "-Xbootclasspath/p:<path>" => Refuse;
        /// There is no log of JNI or of modules.
        "-verbose:jni" | "-verbose:module" => Refuse;
        /// Removed in JDK 9. Its replacement is the `time` or `uptime` decorator of `-Xlog:gc`.
        "-XX:±PrintGCDateStamps" | "-XX:±PrintGCTimeStamps" => Refuse;
        /// Removed in JDK 9. Its replacement is `-Xlog:gc+age=trace`.
        "-XX:±PrintTenuringDistribution" => Refuse;
        /// Removed in JDK 9. Its replacement is the `filecount` and `filesize` options of `-Xlog`.
        "-XX:±UseGCLogFileRotation" | "-XX:NumberOfGCLogFiles=<n>" | "-XX:GCLogFileSize=<size>" => Refuse;
        /// Removed in JDK 14. Leave it out: the default collector replaces it, and unloads classes.
        "-XX:±UseConcMarkSweepGC" | "-XX:±CMSClassUnloadingEnabled" | "-XX:±UseParNewGC"
            | "-XX:±CMSParallelRemarkEnabled" | "-XX:CMSInitiatingOccupancyFraction=<n>"
            | "-XX:±UseCMSInitiatingOccupancyOnly" => Refuse;
        /// Removed in JDK 9. Its replacement is `-Xlog:safepoint`.
        "-XX:±PrintGCApplicationStoppedTime" => Refuse;
        /// Removed in JDK 11. Its replacement is `-XX:+UseContainerSupport`, which is on by default.
        "-XX:±UseCGroupMemoryLimitForHeap" => Refuse;
    }
}

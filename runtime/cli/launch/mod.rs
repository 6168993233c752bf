//! The launcher: from a command line as `java` takes it to a running VM.

mod class_path;
mod diagnostics;
pub mod java_home;

use std::convert::Infallible;
use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use tenure_jdk::{Installation, Mode, Settings, Task};
use tenure_vm::VmOptions;

use crate::command_line::CommandLine;
use crate::flags::{Flag, FlagError, Options, Request};
use crate::text;

/// The JDK to run on.
pub fn find_jdk(options: &Options) -> Result<Installation, FlagError> {
    let named = options.java_home.as_deref().map(|home| text::restore(home).into()).or_else(java_home::own);
    tenure_jdk::find_jdk(named.as_deref()).map_err(|error| FlagError::Usage(error.to_string()))
}

/// Runs what `options` asks for, and ends the process. `hint` is shown if the main class cannot be loaded.
pub fn launch(
    mut options: Options,
    line: &CommandLine,
    jdk: Installation,
    hint: Option<String>,
) -> Result<Infallible, FlagError> {
    let mut vm_arguments = vm_arguments(line);
    let mut class_path = options.class_path.as_deref().map(class_path::expand_wildcards);
    let mut tasks = options.preliminaries.clone();
    match options.request.clone() {
        Some(Request::Task(task)) => {
            if task == Task::ValidateModules {
                options.set_property("jdk.module.validation", "true");
            }
            tasks.push(task);
        }
        Some(Request::Module(name)) => {
            options.set_property("jdk.module.main", name.split('/').next().unwrap_or_default());
            tasks.push(main_task(&mut options, Mode::Module, &name, None));
        }
        Some(Request::Class(jar)) if options.runs_jar => {
            class_path::check_jar(&jar)?;
            tasks.push(main_task(&mut options, Mode::Jar, &jar, None));
            class_path = Some(jar);
        }
        Some(Request::Class(file)) if options.runs_source || is_source_file(&file) => {
            options.add_property("jdk.module.addmods", "ALL-DEFAULT");
            vm_arguments.push("--add-modules=ALL-DEFAULT".into());
            options.arguments.insert(0, file);
            tasks.push(main_task(&mut options, Mode::Source, jdk.release.source_launcher, None));
        }
        Some(Request::Class(name)) => tasks.push(main_task(&mut options, Mode::Class, &name, hint)),
        Some(Request::Help | Request::EveryFlag) | None => {}
    }

    if let Some(path) = env::var_os("CLASSPATH") {
        let path = class_path::expand_wildcards(&text::escape(path.as_bytes()));
        options.properties.insert(0, ("java.class.path".into(), path));
    }
    if let Some(path) = class_path {
        options.set_property("java.class.path", &path);
    }
    if !options.boot_class_path.is_empty() {
        options.set_property("jdk.boot.class.path.append", &options.boot_class_path.join(":"));
    }
    if options.given(Flag::MaxDirectMemorySize).is_some() {
        options.set_property("sun.nio.MaxDirectMemorySize", &options.settings.max_direct_memory.0.to_string());
    }
    diagnostics::open_logs(&options)?;
    let observer = tenure_inspect::install(diagnostics::of(&options));
    let vm_options = vm_options(&options, &jdk);
    let settings = Settings {
        jdk,
        vm_options: options.vm_options(),
        assertions: options.assertions,
        disable_explicit_gc: options.settings.disable_explicit_gc,
        use_container_support: options.settings.use_container_support,
        is_contained: crate::flags::is_contained,
        describe_nulls: options.settings.describe_nulls,
        check_jni: options.settings.check_jni,
        reduce_signal_usage: options.settings.reduce_signal_usage,
        vm_arguments: vm_arguments.iter().map(|argument| text::restore(argument)).collect(),
        properties: options
            .properties
            .iter()
            .map(|(name, value)| (text::restore(name), text::restore(value)))
            .collect(),
    };
    tenure_jdk::launch(vm_options, settings, tasks, observer)
}

fn is_source_file(name: &str) -> bool {
    name.ends_with(".java") && Path::new(&text::restore(name)).exists()
}

fn main_task(options: &mut Options, mode: Mode, name: &str, hint: Option<String>) -> Task {
    options.set_property("sun.java.command", &[&[name.to_owned()], &options.arguments[..]].concat().join(" "));
    let arguments = options.arguments.iter().map(|argument| text::restore(argument)).collect();
    Task::Main { mode, name: text::restore(name), arguments: (!options.dry_run).then_some(arguments), hint }
}

/// The flags as programs see them: one word each, without those that only `java`'s launcher knows. Programs pass them on
/// to child JVMs, and the launcher of source files to the compiler.
fn vm_arguments(line: &CommandLine) -> Vec<String> {
    let word = |(flag, value): &(String, Option<String>)| {
        let (name, value) = match value {
            Some(value) => (flag.as_str(), value.as_str()),
            None => flag.split_once('=').filter(|_| flag.starts_with("--")).unwrap_or((flag, "")),
        };
        match name {
            "-cp" | "-classpath" | "--class-path" | "-jar" | "--java-home" | "-server" | "-client" => None,
            "-showversion" | "--show-version" | "--dry-run" | "--disable-@files" => None,
            "--source" => Some(format!("-Djdk.internal.javac.source={value}")),
            "-p" => Some(format!("--module-path={value}")),
            _ if value.is_empty() => Some(flag.clone()),
            _ => Some(format!("{name}={value}")),
        }
    };
    line.flags.iter().filter_map(word).collect()
}

fn vm_options(options: &Options, jdk: &Installation) -> VmOptions {
    let paths =
        |path: &str| path.split(':').filter(|part| !part.is_empty()).map(|part| text::restore(part).into()).collect();
    let patches = options.properties.iter().filter(|(name, _)| name.starts_with("jdk.module.patch."));
    let patches = patches.filter_map(|(_, patch)| patch.split_once('='));
    let stepper = tenure_inspect::stepper();
    VmOptions {
        image: jdk.home.join("lib/modules"),
        conventions: &jdk.release.conventions,
        boot_class_path: paths(&options.boot_class_path.join(":")),
        patches: patches.map(|(module, path)| (module.to_owned(), paths(path))).collect(),
        heap: options.heap.clone(),
        stack_size: options.stack_size(),
        metaspace_threshold: options.settings.metaspace_size,
        metaspace_limit: options.metaspace_limit(),
        processors: options.settings.active_processor_count as usize,
        verification: options.verification,
        enable_preview: options.enable_preview,
        finalization: !options.skips_finalizers,
        compiler: (options.settings.use_compiler && stepper.is_none()).then(|| compiler(options)),
        stepper,
    }
}

fn compiler(options: &Options) -> &'static dyn tenure_vm::compiled::Compiler {
    let settings = &options.settings;
    let forced = Duration::from_micros(settings.stress_deoptimization as u64);
    tenure_jit::Jit::new(tenure_jit::Options {
        cache_size: settings.code_cache_size,
        threshold: settings.compile_threshold as u64,
        eager: !settings.use_interpreter,
        in_foreground: !settings.background_compilation || !settings.use_interpreter,
        disabled: options.disabled_optimizations.clone(),
        forced_deoptimization: Some(forced).filter(|period| !period.is_zero()),
        prints_compilation: settings.print_compilation,
        start: Instant::now(),
        printed_graphs: options.printed_graphs.clone(),
        writes_perf_map: settings.perf_map,
    })
}

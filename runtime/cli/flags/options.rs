//! What a command line asks for, and the changes that the rows of the table make to it.

use std::collections::HashMap;

use tenure_alloc::Bytes;
use tenure_gc::HeapConfig;
pub use tenure_jdk::Assertions;
use tenure_jdk::Task;
pub use tenure_vm::Verification;

use super::row::{BadValue, Effect, Given, Setting, rows};
use super::value::Value;
use super::{Flag, FlagError, Settings};

/// A parsed command line.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What to do, or `None` if the command line has only flags.
    pub request: Option<Request>,
    /// The arguments after the main class, the jar or the subcommand.
    pub arguments: Vec<String>,
    /// The class path as written, if a flag gave one.
    pub class_path: Option<String>,
    /// The JDK, if a flag gave one.
    pub java_home: Option<String>,
    /// The paths that the boot loader searches after the JDK.
    pub boot_class_path: Vec<String>,
    /// What to do before the request.
    pub preliminaries: Vec<Task>,
    /// Whether the name that ends the flags is that of a jar.
    pub runs_jar: bool,
    /// Whether that name is that of a source file, whatever it ends in.
    pub runs_source: bool,
    /// Whether to load the main class and not run it.
    pub dry_run: bool,
    /// Whether class files may use preview features.
    pub enable_preview: bool,
    /// Whether `finalize` methods are never run.
    pub skips_finalizers: bool,
    /// System properties in the order given. A later one overrides an earlier one.
    pub properties: Vec<(String, String)>,
    /// Where assertions are enabled.
    pub assertions: Assertions,
    /// What the compiler leaves out.
    pub disabled_optimizations: Vec<tenure_jit::Optimization>,
    /// Which methods have their graphs printed.
    pub printed_graphs: Option<String>,
    /// Which classes to verify.
    pub verification: Verification,
    /// What follows the colon of each `-Xlog` flag.
    pub logs: Vec<String>,
    /// The file of `-Xloggc`.
    pub gc_log: Option<String>,
    /// The `-XX:` settings.
    pub settings: Settings,
    /// The heap that the settings describe, once they are resolved.
    pub heap: HeapConfig,
    /// One-line remarks for standard error.
    pub notices: Vec<String>,
    /// The argument that last set each setting.
    given: HashMap<Flag, String>,
    /// The names of the collectors that are switched on.
    pub(super) collectors: Vec<String>,
}

/// The one thing that a command line asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// Run this main class, jar or source file, or the subcommand of this name.
    Class(String),
    /// Run this `module` or `module/class`.
    Module(String),
    /// Have the class library print something.
    Task(Task),
    /// Print the help.
    Help,
    /// List every flag.
    EveryFlag,
}

type Outcome = Result<(), FlagError>;

impl Options {
    pub(super) fn set_engines(&mut self, interpreter: bool, compiler: bool) -> Outcome {
        (self.settings.use_interpreter, self.settings.use_compiler) = (interpreter, compiler);
        Ok(())
    }

    pub(super) fn disable_optimizations(&mut self, given: Given<'_>) -> Outcome {
        let names: Result<_, String> = given.value.split(',').map(str::parse).collect();
        self.disabled_optimizations =
            names.map_err(|cause| FlagError::Usage(format!("-XX:DisableOptimizations: {cause}")))?;
        Ok(())
    }

    /// The argument that set `flag`, or `None` if it has its default.
    pub fn given(&self, flag: Flag) -> Option<&str> {
        self.given.get(&flag).map(String::as_str)
    }

    /// The size of each of a thread's two stacks.
    pub fn stack_size(&self) -> Bytes {
        Bytes::kib(self.settings.thread_stack_kib)
    }

    /// The limit of Metaspace, if it has one.
    pub fn metaspace_limit(&self) -> Option<Bytes> {
        self.given(Flag::MaxMetaspaceSize).map(|_| self.settings.max_metaspace)
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Self)) -> Outcome {
        change(self);
        Ok(())
    }

    pub(super) fn do_first(&mut self, task: Task) -> Outcome {
        self.change(|options| options.preliminaries.push(task))
    }

    pub(super) fn log(&mut self, what: &str) -> Outcome {
        self.change(|options| options.logs.push(what.into()))
    }

    pub(super) fn verify(&mut self, verification: Verification) -> Outcome {
        self.change(|options| options.verification = verification)
    }

    pub(super) fn define(&mut self, definition: &str) -> Outcome {
        let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
        self.change(|options| options.set_property(name, value))
    }

    /// `-D`, which cannot set what belongs to the module flags or is gone.
    pub(super) fn define_for_user(&mut self, Given { text, value }: Given<'_>) -> Outcome {
        const OF_MODULE_FLAGS: [&str; 10] = [
            "addexports",
            "addreads",
            "addopens",
            "patch",
            "addmods",
            "limitmods",
            "path",
            "upgrade.path",
            "enable.native.access",
            "illegal.native.access",
        ];
        let gone = |instead| Err(FlagError::Invalid(format!("{text} is not supported. Use {instead} instead.")));
        let of_module_flag = |rest: &str| {
            OF_MODULE_FLAGS
                .iter()
                .filter_map(|name| rest.strip_prefix(name))
                .any(|end| end.is_empty() || end.starts_with(['=', '.']))
        };
        match value.split_once('=').filter(|(_, content)| !content.is_empty()) {
            Some(("java.ext.dirs", _)) => gone("-classpath"),
            Some(("java.endorsed.dirs", _)) => gone("--upgrade-module-path"),
            _ if value.strip_prefix("jdk.module.").is_some_and(of_module_flag) => {
                self.change(|options| options.notices.push(format!("{text} has no effect: only module flags set it")))
            }
            _ => self.define(value),
        }
    }

    pub(super) fn define_next(&mut self, family: &str, value: &str) -> Outcome {
        self.change(|options| options.add_property(family, value))
    }

    /// Defines a system property.
    pub fn set_property(&mut self, name: &str, value: &str) {
        self.properties.push((name.into(), value.into()));
    }

    /// Defines the next of the properties `family.0`, `family.1` and so on, where the JDK looks for module flags.
    pub fn add_property(&mut self, family: &str, value: &str) {
        let index = self.properties.iter().filter(|(name, _)| name.starts_with(family)).count();
        self.set_property(&format!("{family}.{index}"), value);
    }

    pub(super) fn assert_in(&mut self, place: &str, enabled: bool) -> Outcome {
        match place.strip_suffix("...") {
            Some(package) => self.assertions.packages.push((package.into(), enabled)),
            None if place.is_empty() => self.assertions.user = enabled,
            None => self.assertions.classes.push((place.into(), enabled)),
        }
        Ok(())
    }

    pub(super) fn select_collector(&mut self, given: Given<'_>) -> Outcome {
        let name = &given.text["-XX:+".len()..];
        self.collectors.retain(|selected| selected != name);
        self.change(|options| options.collectors.extend((given.value == "+").then(|| name.into())))
    }

    pub(super) fn set(&mut self, setting: &Setting, given: Given<'_>) -> Outcome {
        (setting.set)(&mut self.settings, given.value).map_err(|bad| {
            let improper = improperly_specified(given.text);
            FlagError::Invalid(match bad {
                BadValue::Malformed => improper,
                BadValue::OutOfRange { value, least, most } => format!(
                    "{} {:?}={value} is outside the allowed range [ {least} ... {most} ]\n{improper}",
                    setting.type_name, setting.flag
                ),
            })
        })?;
        self.change(|options| drop(options.given.insert(setting.flag, given.text.into())))
    }

    /// Sets `flags` from one of the `-X` forms, which have their own complaint.
    pub(super) fn set_size(&mut self, flags: &[Flag], given: Given<'_>, what: &str, least: usize) -> Outcome {
        size_of(given, what, least..=usize::MAX)?;
        flags.iter().try_for_each(|&flag| self.set(setting_of(flag), given))
    }

    pub(super) fn set_stack_size(&mut self, given: Given<'_>) -> Outcome {
        let kib = size_of(given, "thread stack", 0..=Bytes::gib(1).0)?.div_ceil(1024);
        self.set(setting_of(Flag::ThreadStackSize), Given { value: &kib.to_string(), ..given })
    }

    pub(super) fn set_renamed(&mut self, flag: Flag, given: Given<'_>) -> Outcome {
        let Given { text, value } = given;
        self.notices.push(format!("there is no permanent generation: taking {text} as -XX:{flag:?}={value}"));
        self.set(setting_of(flag), given)
    }
}

pub(super) fn improperly_specified(argument: &str) -> String {
    format!("Improperly specified VM option '{}'", argument.trim_start_matches("-XX:"))
}

fn size_of(given: Given<'_>, what: &str, allowed: std::ops::RangeInclusive<usize>) -> Result<usize, FlagError> {
    let size = usize::parse(given.value).filter(|size| allowed.contains(size));
    size.ok_or_else(|| FlagError::Invalid(format!("Invalid {what} size: {}", given.text)))
}

/// Every typed setting of the table.
pub(super) fn settings() -> impl Iterator<Item = &'static Setting> {
    rows().filter_map(|row| if let Effect::Set(setting) = &row.effect { Some(setting) } else { None })
}

fn setting_of(flag: Flag) -> &'static Setting {
    settings().find(|setting| setting.flag == flag).expect("the table makes a row for each flag")
}

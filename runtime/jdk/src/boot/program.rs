//! What the main thread does once the class library is up, with the help of `sun.launcher.LauncherHelper`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use tenure_classfile::Utf8;
use tenure_vm::known::STRING;
use tenure_vm::{Class, Exception, Handle, Java, KnownMethod, Thread, Value, vm};

use crate::release::{LAUNCHER_HELPER, MainForm, release};
use crate::{natives, process};

/// How the main class is named. The values are `LauncherHelper`'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// By its name.
    Class = 1,
    /// By a jar's manifest.
    Jar = 2,
    /// As `module` or `module/class`.
    Module = 3,
    /// As `module/class`, for the launcher of source files.
    Source = 4,
}

/// One thing for the main thread to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// Print the version.
    Version {
        /// Whether on standard output, and not on standard error.
        on_stdout: bool,
    },
    /// Print what this `-XshowSettings` flag asks for.
    ShowSettings(String),
    /// Print the observable modules.
    ListModules,
    /// Succeed, since booting with the property `jdk.module.validation` has checked the modules.
    ValidateModules,
    /// Print a module's descriptor.
    DescribeModule(OsString),
    /// Load a main class, and run it unless there are no `arguments` at all.
    Main {
        /// How `name` is meant.
        mode: Mode,
        /// The class, jar or module.
        name: OsString,
        /// What its `main` gets. `None` is a dry run.
        arguments: Option<Vec<OsString>>,
        /// What to add to the complaint if it cannot be loaded.
        hint: Option<String>,
    },
}

impl Task {
    /// Returns whether it succeeded. It has reported any failure.
    pub(super) fn run(&self, thread: &mut Thread) -> bool {
        self.attempt(thread).unwrap_or_else(|throw| {
            thread.report_uncaught(throw);
            false
        })
    }

    fn attempt(&self, thread: &mut Thread) -> Java<bool> {
        static PRINT_VERSION: KnownMethod = KnownMethod::new("java/lang/VersionProps", "print", "(Z)V");
        static SHOW_SETTINGS: KnownMethod =
            KnownMethod::new(LAUNCHER_HELPER, "showSettings", "(ZLjava/lang/String;JJJ)V");
        static LIST_MODULES: KnownMethod = KnownMethod::new(LAUNCHER_HELPER, "listModules", "()V");
        static DESCRIBE_MODULE: KnownMethod =
            KnownMethod::new(LAUNCHER_HELPER, "describeModule", "(Ljava/lang/String;)V");
        match self {
            Self::Version { on_stdout } => thread.invoke(&PRINT_VERSION, &[(!on_stdout).into()]),
            Self::ShowSettings(flag) => {
                let (flag, options) = (thread.new_string(flag)?, vm().options());
                let sizes = [options.heap.initial_heap, options.heap.max_heap, Some(options.stack_size)];
                let [initial, max, stack] = sizes.map(|size| (size.unwrap_or_default().0 as i64).into());
                thread.invoke(&SHOW_SETTINGS, &[true.into(), flag.into(), initial, max, stack])
            }
            Self::ValidateModules => return Ok(true),
            Self::ListModules => thread.invoke(&LIST_MODULES, &[]),
            Self::DescribeModule(name) => {
                let name = argument(thread, name)?;
                thread.invoke(&DESCRIBE_MODULE, &[name.into()])
            }
            Self::Main { mode, name, arguments, hint } => {
                return run_main(thread, *mode, name, arguments.as_deref(), hint.as_deref());
            }
        }
        .map(|_| true)
    }
}

/// Decodes an argument as `java` does.
fn argument(thread: &mut Thread, text: &OsStr) -> Java<Option<Handle>> {
    static DECODE: KnownMethod = KnownMethod::new(LAUNCHER_HELPER, "makePlatformString", "(Z[B)Ljava/lang/String;");
    if let Some(ascii) = text.to_str().filter(|text| text.is_ascii()) {
        return thread.new_string(ascii).map(Some);
    }
    let bytes = thread.new_primitive_array(text.as_bytes())?;
    Ok(thread.invoke(&DECODE, &[true.into(), bytes.into()])?.object())
}

/// For a class that is missing or has no proper `main`, the helper prints why and exits.
fn load_main_class(thread: &mut Thread, mode: Mode, name: &OsStr) -> Java<&'static Class> {
    static LOAD: KnownMethod =
        KnownMethod::new(LAUNCHER_HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;");
    let name = argument(thread, name)?;
    let mirror = thread.invoke(&LOAD, &[true.into(), (mode as i32).into(), name.into()])?.object();
    Ok(thread.class_behind(mirror.expect("the helper returns a class or exits")))
}

fn run_main(
    thread: &mut Thread,
    mode: Mode,
    name: &OsStr,
    arguments: Option<&[OsString]>,
    hint: Option<&str>,
) -> Java<bool> {
    let class = match process::with_parting_hint(hint, || load_main_class(thread, mode, name)) {
        Ok(class) => class,
        Err(throw) => {
            process::complain(format_args!("Error: Unable to load the main class of {}\n", name.display()));
            process::describe_exception(thread, throw);
            return Ok(false);
        }
    };
    let Some(arguments) = arguments else { return Ok(true) };
    let MainForm { is_static, takes_arguments } = (release().main_form)(thread)?;
    let main = class
        .find_method(Utf8::new(b"main"), Utf8::new(if takes_arguments { b"([Ljava/lang/String;)V" } else { b"()V" }));
    let main = main.filter(|main| main.is_static() == is_static);
    let main = main.ok_or_else(|| thread.throw(Exception::NoSuchMethod, "main"))?;
    let arguments = thread.collect_array(&STRING, arguments, |thread, text| argument(thread, text))?;
    thread.initialize(class)?;
    let receiver = (!is_static).then(|| construct(thread, class)).transpose()?;
    let arguments: Vec<_> = receiver.into_iter().chain(takes_arguments.then_some(arguments)).map(Value::from).collect();
    thread.dispatch(main, &arguments).map(|_| true)
}

/// The instance on which a `main` that is not static runs.
fn construct(thread: &mut Thread, class: &'static Class) -> Java<Handle> {
    let constructor = class.declared_method(Utf8::new(b"<init>"), Utf8::new(b"()V"));
    let constructor = constructor.ok_or_else(|| thread.throw(Exception::NoSuchMethod, "<init>"))?;
    let object = natives::instantiate(thread, class)?;
    thread.call(constructor, &[object.into()]).map(|_| object)
}

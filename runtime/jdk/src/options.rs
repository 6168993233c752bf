//! The `-XX:` settings as tools see them, and the few that can be changed while the VM runs.

use parking_lot::Mutex;

use crate::{VmOption, settings};

const WRITEABLE: [&str; 2] = ["HeapDumpOnOutOfMemoryError", "HeapDumpPath"];

static CHANGED: Mutex<Vec<VmOption>> = Mutex::new(Vec::new());

impl VmOption {
    /// Whether it can be changed while the VM runs.
    pub fn is_writeable(&self) -> bool {
        WRITEABLE.contains(&self.name.as_str())
    }

    /// Whether its value is `true` or `false`.
    pub fn is_switch(&self) -> bool {
        self.type_name == "bool"
    }

    /// The table of `-XX:+PrintFlagsFinal`: `options` by name, in HotSpot's columns.
    pub fn table(mut options: Vec<Self>) -> String {
        options.sort_by(|left, right| left.name.cmp(&right.name));
        std::iter::once("[Global flags]\n".to_owned()).chain(options.iter().map(Self::table_row)).collect()
    }

    fn table_row(&self) -> String {
        let kind = if self.is_writeable() { "{manageable}" } else { "{product}" };
        let origin = match self.origin {
            "VM_CREATION" => "command line".into(),
            "ATTACH_ON_DEMAND" => "attach".into(),
            other => other.to_lowercase(),
        };
        format!("{:>9} {:40} = {:30} {kind:>20} {{{origin}}}\n", self.type_name, self.name, self.value)
    }
}

/// Every setting, with the value that it has now.
pub fn vm_options() -> Vec<VmOption> {
    let changed = CHANGED.lock();
    let current = |option: &VmOption| changed.iter().find(|other| other.name == option.name).unwrap_or(option).clone();
    settings().vm_options.iter().map(current).collect()
}

/// The value of a setting, if it has been changed since the launch.
pub fn changed_vm_option(name: &str) -> Option<String> {
    CHANGED.lock().iter().find(|option| option.name == name).map(|option| option.value.clone())
}

/// Changes a setting, or says why not. A switch takes `true`, `false`, `1` or `0`.
pub fn change_vm_option(name: &str, value: &str, origin: &'static str) -> Result<(), String> {
    let option = settings().vm_options.iter().find(|option| option.name == name);
    let option = option.ok_or_else(|| format!("flag {name} does not exist"))?;
    let value = match &*value.to_ascii_lowercase() {
        _ if !option.is_writeable() => {
            return Err(format!("only 'writeable' flags can be set: {}", WRITEABLE.join(", ")));
        }
        _ if !option.is_switch() => value,
        "true" | "1" => "true",
        "false" | "0" => "false",
        _ => return Err("flag value must be a boolean (1/0 or true/false)".into()),
    };
    let mut changed = CHANGED.lock();
    changed.retain(|other| other.name != name);
    changed.push(VmOption { value: value.into(), origin, ..option.clone() });
    Ok(())
}

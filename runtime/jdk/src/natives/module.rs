//! `java.lang.Module`: telling the VM of modules, and of what they read and export.

use tenure_classfile::{Utf8, Utf8Buf};
use tenure_vm::{Audience, Exception, Handle, Java, KnownField, Loader, Module, NativeTable, Thread, natives, vm};

use super::{ObjectField, internal_name};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Module" {
        "defineModule0" "(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V" => define,
        "addReads0" "(Ljava/lang/Module;Ljava/lang/Module;)V" => add_reads,
        "addExports0" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V" => export_to_module,
        "addExportsToAll0" "(Ljava/lang/Module;Ljava/lang/String;)V" => export_to_everyone,
        "addExportsToAllUnnamed0" "(Ljava/lang/Module;Ljava/lang/String;)V" => export_to_unnamed,
    }
    "jdk/internal/loader/BootLoader" {
        "setBootLoaderUnnamedModule0" "(Ljava/lang/Module;)V" => set_boot_unnamed,
    }
};

fn define(
    thread: &mut Thread,
    object: Handle,
    open: bool,
    version: Option<Handle>,
    location: Option<Handle>,
    packages: Option<Handle>,
) -> Java<()> {
    static NAME: ObjectField = KnownField::new("java/lang/Module", "name");
    static LOADER: ObjectField = KnownField::new("java/lang/Module", "loader");
    let name = thread.get(object, &NAME).map(|name| thread.string_text(name));
    let name = name.ok_or_else(|| thread.throw(Exception::IllegalArgument, "Module name cannot be null"))?;
    let loader = thread.get(object, &LOADER);
    let loader = Loader::of(thread, loader);
    if loader.module(&name).is_some_and(|module| module.object(thread).is_some()) {
        return Err(thread.throw(Exception::IllegalState, format_args!("Module {name} is already defined")));
    }
    let count = packages.map_or(0, |packages| thread.array_length(packages));
    let package = |index| Some(internal_name(thread, thread.element(packages?, index)?));
    let packages: Vec<_> = (0..count).filter_map(package).map(Utf8Buf::into_bytes).collect();
    let module = loader.define_module(&name, &packages).map_err(|taken| {
        let place =
            taken.module().name().map_or("the unnamed module".to_owned(), |other| format!("another module, {other},"));
        let package = Utf8::new(taken.name());
        let message = format!("Package {package} for module {name} is already in {place} defined to the class loader");
        thread.throw(Exception::IllegalState, message)
    })?;
    let version = version.map(|version| thread.string_text(version));
    location.inspect(|&location| module.set_location(thread.string_text(location)));
    module.attach(thread, object, open, version);
    Ok(())
}

fn set_boot_unnamed(thread: &mut Thread, object: Handle) -> Java<()> {
    vm().boot_loader().unnamed_module().attach(thread, object, true, None);
    Ok(())
}

fn defined(thread: &mut Thread, object: Handle) -> Java<&'static Module> {
    Module::of(thread, object)?
        .ok_or_else(|| thread.throw(Exception::IllegalArgument, "module is not defined to the VM"))
}

fn add_reads(thread: &mut Thread, from: Handle, to: Option<Handle>) -> Java<()> {
    let audience = to.map(|to| defined(thread, to)).transpose()?.map_or(Audience::AllUnnamed, Audience::Module);
    defined(thread, from).map(|from| from.add_reads(audience))
}

fn export(thread: &mut Thread, from: Handle, package: Handle, audience: Audience) -> Java<()> {
    let (from, package) = (defined(thread, from)?, internal_name(thread, package));
    // An unnamed module exports everything already.
    let Some(name) = from.name() else { return Ok(()) };
    let found = from.loader().package(package.as_bytes()).filter(|package| package.module() == from);
    found.map(|package| package.export(audience)).ok_or_else(|| {
        thread.throw(Exception::IllegalArgument, format_args!("Package {package} not found in from_module {name}"))
    })
}

fn export_to_module(thread: &mut Thread, from: Handle, package: Handle, to: Handle) -> Java<()> {
    let to = defined(thread, to)?;
    export(thread, from, package, Audience::Module(to))
}

fn export_to_everyone(thread: &mut Thread, from: Handle, package: Handle) -> Java<()> {
    export(thread, from, package, Audience::Everyone)
}

fn export_to_unnamed(thread: &mut Thread, from: Handle, package: Handle) -> Java<()> {
    export(thread, from, package, Audience::AllUnnamed)
}

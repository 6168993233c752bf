//! Questions about who is calling.

use tenure_vm::{Class, Exception, Handle, Java, NativeTable, Thread, natives};

pub(super) const NATIVES: NativeTable = natives! {
    "jdk/internal/reflect/Reflection" {
        "getCallerClass" "()Ljava/lang/Class;" => caller_class,
    }
    "jdk/internal/misc/VM" {
        "latestUserDefinedLoader0" "()Ljava/lang/ClassLoader;" => latest_user_loader,
    }
};

fn caller_class(thread: &mut Thread) -> Java<Option<&'static Class>> {
    if thread.frames().nth(1).is_some_and(|asker| !asker.method.is_caller_sensitive()) {
        return Err(thread.throw(Exception::Internal, "CallerSensitive annotation expected at frame 1"));
    }
    Ok(thread.frames().skip(2).find(|frame| !frame.method.is_relay()).map(|frame| frame.method.class()))
}

/// The loader of the innermost frame that is neither the JDK's nor that of a generated accessor.
fn latest_user_loader(thread: &mut Thread) -> Java<Option<Handle>> {
    let classes = thread.frames().map(|frame| frame.method.class());
    let classes = classes.filter(|class| !class.extends_boot_class("jdk/internal/reflect/MagicAccessorImpl"));
    let mut loaders = classes.filter_map(|class| class.loader().object(thread));
    Ok(loaders
        .find(|&loader| !thread.class_of(loader).is_boot_class("jdk/internal/loader/ClassLoaders$PlatformClassLoader")))
}

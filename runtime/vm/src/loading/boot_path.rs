//! Where the boot loader finds class files: the JDK's image, the patches of its modules, and the appended class path.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tenure_classfile::{Image, ImageError, Utf8};
use zip::ZipArchive;

use crate::VmOptions;

/// A class file is read whole and outside the heap, and a small jar can hold a huge one. So reading stops just past this.
pub(super) const LARGEST_CLASS: usize = 64 << 20;

/// A folder or a jar. As on `java`, one that cannot be read is taken as empty.
struct Root {
    path: PathBuf,
    jar: Option<Mutex<ZipArchive<File>>>,
}

impl Root {
    fn open(path: &PathBuf) -> Self {
        let jar = File::open(path).ok().filter(|_| path.is_file()).and_then(|file| ZipArchive::new(file).ok());
        Self { path: path.clone(), jar: jar.map(Mutex::new) }
    }

    fn read(&self, class: &Utf8) -> Option<(&Path, Vec<u8>)> {
        let (name, mut bytes) = (format!("{class}.class"), Vec::new());
        let mut read = |file: &mut dyn Read| file.take(LARGEST_CLASS as u64 + 1).read_to_end(&mut bytes).ok();
        match &self.jar {
            Some(jar) => read(&mut jar.lock().by_name(&name).ok()?)?,
            None => read(&mut File::open(self.path.join(name)).ok()?)?,
        };
        Some((&self.path, bytes))
    }
}

pub(crate) struct BootClassPath {
    pub image: Image,
    /// What is searched before the image, by module.
    patches: Vec<(String, Vec<Root>)>,
    /// What is searched for a class that is in no module.
    appended: Vec<Root>,
}

impl BootClassPath {
    pub fn open(options: &VmOptions) -> Result<Self, ImageError> {
        let roots = |paths: &[PathBuf]| paths.iter().map(Root::open).collect();
        Ok(Self {
            image: Image::open(&options.image)?,
            patches: options.patches.iter().map(|(module, paths)| (module.clone(), roots(paths))).collect(),
            appended: roots(&options.boot_class_path),
        })
    }

    /// The class file that a patch of `module` has for `class`, and where.
    pub fn find_patched(&self, module: &str, class: &Utf8) -> Option<(&Path, Vec<u8>)> {
        self.patches.iter().find(|(name, _)| name == module)?.1.iter().find_map(|root| root.read(class))
    }

    /// The class file that the appended class path has for `class`, and where.
    pub fn find_appended(&self, class: &Utf8) -> Option<(&Path, Vec<u8>)> {
        self.appended.iter().find_map(|root| root.read(class))
    }
}

//! The JDK's run-time image, `lib/modules`, mapped and read in place.
//!
//! The file holds a header, a perfect hash (a table of redirects, then a table of offsets), locations, strings and the
//! resources. A resource is called `/module/parent/base.extension`. Hashing that name picks a redirect: a negative one
//! is the complement of the slot, and a positive one is the seed of a second hash that gives the slot. The slot leads
//! to a location, whose name must be compared, since every string hashes to something. The resource
//! `/packages/java.lang` lists the modules that have such a directory. Integers are in the platform's byte order.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use memmap2::Mmap;

use crate::{Utf8, Utf8Buf};

const MAGIC: u32 = 0xcafe_dada;
const MAJOR_VERSION: u32 = 1;
const HEADER_SIZE: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// Why an image cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    /// The file cannot be opened or mapped.
    #[error("cannot read the run-time image {0}: {1}")]
    Io(PathBuf, #[source] io::Error),
    /// The file is not an image, is of an unknown version, or is damaged.
    #[error("{0} is not a usable run-time image: {1}")]
    Damaged(PathBuf, &'static str),
    /// The resource asked for is compressed.
    #[error("the run-time image {0} is compressed, which is not supported: run jlink without --compress")]
    Compressed(PathBuf),
}

/// A class in an image.
#[derive(Debug)]
pub struct ImageClass<'a> {
    /// The module that holds it.
    pub module: &'a Utf8,
    /// Its name, with slashes.
    pub name: Utf8Buf,
    /// Its class file.
    pub bytes: &'a [u8],
}

/// A mapped image.
pub struct Image {
    path: PathBuf,
    map: Mmap,
    redirects: Range<usize>,
    offsets: Range<usize>,
    locations: Range<usize>,
    /// The resources begin where the strings end.
    strings: Range<usize>,
}

/// The name and place of a resource.
struct Location<'a> {
    module: &'a [u8],
    parent: &'a [u8],
    base: &'a [u8],
    extension: &'a [u8],
    offset: usize,
    is_compressed: bool,
    size: usize,
}

impl Location<'_> {
    /// The pieces of its name within its module, up to the extension.
    fn stem(&self) -> [&[u8]; 3] {
        [self.parent, if self.parent.is_empty() { b"" } else { b"/" }, self.base]
    }

    fn is_called(&self, module: &[u8], resource: &[&[u8]]) -> bool {
        let extension: [&[u8]; 2] = [if self.extension.is_empty() { b"" } else { b"." }, self.extension];
        self.module == module
            && self.stem().into_iter().chain(extension).flatten().eq(resource.iter().copied().flatten())
    }
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_ne_bytes)
}

impl Image {
    /// Maps the image at `path`, and makes sure that `java.lang.Object` can be read from it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ImageError> {
        let path = path.as_ref().to_path_buf();
        // SAFETY: the mapping is read-only, and an installed JDK's image is never changed in place: an upgrade puts a
        // new file under the old name, which leaves this mapping as it was.
        let map = fs::File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|error| ImageError::Io(path.clone(), error))?;
        let [magic, version, _flags, _resources, slots, locations_size, strings_size] =
            std::array::from_fn(|index| word(&map, index).unwrap_or(0));
        let mut end = HEADER_SIZE;
        let [redirects, offsets, locations, strings] =
            [4 * slots as usize, 4 * slots as usize, locations_size as usize, strings_size as usize].map(|size| {
                end += size;
                end - size..end
            });
        let image = Self { path, map, redirects, offsets, locations, strings };
        if magic != MAGIC {
            Err(image.damaged("it does not begin with the magic number"))
        } else if version >> 16 != MAJOR_VERSION {
            Err(image.damaged("its format is of an unknown version"))
        } else if slots == 0 || end > image.map.len() {
            Err(image.damaged("its index is cut short"))
        } else if image.find_class(Utf8::new(b"java/lang/Object"))?.is_none() {
            Err(image.damaged("it does not hold java.lang.Object"))
        } else {
            Ok(image)
        }
    }

    /// The module and the bytes of the class called `name`, such as `java/lang/String`.
    pub fn find_class(&self, name: &Utf8) -> Result<Option<(&Utf8, &[u8])>, ImageError> {
        let package = name.package().as_bytes().iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
        let modules = self.lookup(b"packages", &[&package.collect::<Vec<_>>()])?.unwrap_or_default();
        for row in modules.chunks_exact(8) {
            let module = word(row, 1).and_then(|offset| self.string(offset as usize));
            let module = module.ok_or_else(|| self.damaged("a module's name is out of bounds"))?;
            if let Some(bytes) = self.lookup(module, &[name.as_bytes(), b".class"])? {
                return Ok(Some((Utf8::new(module), bytes)));
            }
        }
        Ok(None)
    }

    /// The bytes of a resource, such as `java/lang/String.class` in `java.base`.
    pub fn find(&self, module: &Utf8, resource: &Utf8) -> Result<Option<&[u8]>, ImageError> {
        self.lookup(module.as_bytes(), &[resource.as_bytes()])
    }

    /// Every class, in no particular order. Module descriptors are not classes.
    pub fn classes(&self) -> impl Iterator<Item = Result<ImageClass<'_>, ImageError>> {
        let class_in = |slot| {
            let location = self.location(slot)?;
            let is_directory = matches!(location.module, b"modules" | b"packages");
            if is_directory || location.extension != b"class" || location.base == b"module-info" {
                return Ok(None);
            }
            let (module, name) = (Utf8::new(location.module), location.stem().concat().into());
            Ok(Some(ImageClass { module, name, bytes: self.content(&location)? }))
        };
        (0..self.slots()).filter_map(move |slot| class_in(slot).transpose())
    }

    fn slots(&self) -> usize {
        self.offsets.len() / 4
    }

    fn lookup(&self, module: &[u8], resource: &[&[u8]]) -> Result<Option<&[u8]>, ImageError> {
        let hash = |seed: u32| {
            let name = [b"/", module, b"/"].into_iter().chain(resource.iter().copied()).flatten();
            let hash = name.fold(seed, |hash, &byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            (hash & 0x7fff_ffff) as usize % self.slots()
        };
        let slot = match word(&self.map[self.redirects.clone()], hash(HASH_MULTIPLIER)) {
            None | Some(0) => return Ok(None),
            Some(redirect) if redirect.cast_signed() < 0 => !redirect as usize,
            Some(seed) => hash(seed),
        };
        let location = self.location(slot)?;
        location.is_called(module, resource).then(|| self.content(&location)).transpose()
    }

    fn location(&self, slot: usize) -> Result<Location<'_>, ImageError> {
        self.decode_location(slot).ok_or_else(|| self.damaged("an entry of its index is malformed"))
    }

    /// A location is a list of big-endian numbers, each after a byte that gives its meaning and length.
    fn decode_location(&self, slot: usize) -> Option<Location<'_>> {
        let start = word(&self.map[self.offsets.clone()], slot)?;
        let mut rest = self.map[self.locations.clone()].get(start as usize..)?;
        let mut values = [0; 8];
        while let header @ 8.. = usize::from(*rest.split_off_first()?) {
            let digits = rest.split_off(..=header & 7)?;
            *values.get_mut(header >> 3)? = digits.iter().fold(0, |value, &digit| value << 8 | usize::from(digit));
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        Some(Location {
            module: self.string(module)?,
            parent: self.string(parent)?,
            base: self.string(base)?,
            extension: self.string(extension)?,
            offset,
            is_compressed: compressed_size != 0,
            size,
        })
    }

    fn string(&self, offset: usize) -> Option<&[u8]> {
        self.map[self.strings.clone()].get(offset..)?.split(|&byte| byte == 0).next()
    }

    fn content(&self, location: &Location<'_>) -> Result<&[u8], ImageError> {
        if location.is_compressed {
            return Err(ImageError::Compressed(self.path.clone()));
        }
        let content = self.map[self.strings.end..].get(location.offset..).and_then(|rest| rest.get(..location.size));
        content.ok_or_else(|| self.damaged("a resource lies past its end"))
    }

    #[cold]
    fn damaged(&self, reason: &'static str) -> ImageError {
        ImageError::Damaged(self.path.clone(), reason)
    }
}

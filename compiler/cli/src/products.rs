//! The files that a command makes. None is written until all are known to cost the user nothing.

use bstr::ByteSlice;
use cpu0_driver::{Error, Options, Result, gather};
use cpu0_files::{Output, Outputs, cause};
use cpu0_isa::Endian;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) struct Product {
    /// `-` is standard output.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The suffixes of the source files that are of this product's own kind.
    pub own_suffixes: &'static [&'static str],
}

impl Product {
    /// For a file, or else for standard output.
    pub fn new(path: Option<&Path>, bytes: impl Into<Vec<u8>>) -> Product {
        let path = path.unwrap_or(Path::new("-")).to_owned();
        Product { path, bytes: bytes.into(), own_suffixes: &[] }
    }

    pub fn of_kind(self, own_suffixes: &'static [&'static str]) -> Product {
        Product { own_suffixes, ..self }
    }
}

pub(crate) fn write(products: &[Product], outputs: &mut Outputs) -> Result<()> {
    let claimed = gather(products.iter().map(|product| claim(product, outputs)))?;
    products.iter().zip(claimed).try_for_each(|(product, output)| {
        output.write(|out| out.write_all(&product.bytes)).map_err(|it| failure(product, &it))
    })
}

pub(crate) fn claim(product: &Product, outputs: &mut Outputs) -> Result<Output> {
    outputs.claim(&product.path, product.own_suffixes).map_err(|error| failure(product, &error))
}

fn failure(Product { path, .. }: &Product, error: &io::Error) -> Error {
    let name = if path == Path::new("-") { Path::new("to standard output") } else { path };
    Error::new(format!("cannot write {}: {}", name.display(), cause(error)))
}

/// `-S a.c` does not name `a.s`, which may be the student's own answer to the same exercise. So it is
/// replaced only if a compiler wrote it: each gives its symbols a `.size` between tabs. For `a.ll`
/// the sign is a data layout.
pub(crate) fn refuse_handwritten(assembly: &Product) -> Result<()> {
    let old = read_existing(&assembly.path).unwrap_or_default();
    let sign = if assembly.own_suffixes == ["ll"] { "target datalayout" } else { "\t.size\t" };
    if old.is_empty() || old == assembly.bytes || old.contains_str(sign) {
        return Ok(());
    }
    let path = assembly.path.display();
    Err(Error::new(format!("{path} was not written by a compiler; to replace it, say -o {path}")))
}

/// The file of `-Map`. As in GNU ld, a folder gets `OUTPUT.map`, and `%` stands for the output's path,
/// with `.map` if nothing follows it.
pub(crate) fn map_path(options: &Options, output: Option<&Path>) -> Option<PathBuf> {
    let name = options.map.as_deref()?;
    let output = output.filter(|it| !cpu0_files::is_stream(it)).unwrap_or(Path::new("a.out"));
    let (mut path, suffix) = match name.split_once('%') {
        Some((before, after)) => {
            let mut path = OsString::from(before);
            path.push(output);
            (path, if after.is_empty() { ".map" } else { after })
        }
        None if name != "-" && Path::new(name).is_dir() => {
            (Path::new(name).join(output.file_name().unwrap_or_default()).into(), ".map")
        }
        None => (name.into(), ""),
    };
    path.push(suffix);
    Some(path.into())
}

/// The `cpu0.config` beside a hex image, unless the one that is there says the same. It serves every
/// image in its folder, so ours is changed only with the one image that it was written for.
pub(crate) fn hex_config(image: &Path, endian: Endian) -> Result<Option<Product>> {
    let text = |endian| {
        format!("{} /* 0: big-endian, 1: little-endian */\n", u8::from(endian == Endian::Little))
    };
    let path = image.with_file_name("cpu0.config");
    if let Some(old) = read_existing(&path) {
        let said = cpu0_image::Image::endian_from_config(&old).ok();
        if said == Some(endian) {
            return Ok(None);
        }
        if said.is_none_or(|said| old != text(said).as_bytes()) || has_other_images(image) {
            let clash =
                format!("{} does not say {endian}-endian, as this image needs", path.display());
            return Err(Error::new(clash + "; change it, or use another folder"));
        }
    }
    Ok(Some(Product::new(Some(&path), text(endian))))
}

fn has_other_images(image: &Path) -> bool {
    let entries = fs::read_dir(image.with_file_name(".")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).any(|other| {
        let suffix = other.extension().unwrap_or_default();
        other.file_name() != image.file_name()
            && (suffix.eq_ignore_ascii_case("hex") || Some(suffix) == image.extension())
    })
}

fn read_existing(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| cpu0_files::read(path, cpu0_driver::LARGEST_FILE).ok())?
}

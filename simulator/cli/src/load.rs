//! From the files that the user names to an image and a configuration.

use std::io;
use std::path::Path;

use cpu0_image::{Image, Listing, LoadError, is_elf};
use cpu0_isa::Endian;
use cpu0_machine::{Config, Limits, Model, Script};
use cpu0_sim::{Setting, SettingError};

use crate::failure::{Failure, Outcome};
use crate::options::{Check, Options, Switch};
use crate::outputs::has_extension;

const LARGEST_PROGRAM: u64 = 512 << 20;
const LARGEST_SETTINGS: u64 = 1 << 20;
const LARGEST_SCRIPT: u64 = 16 << 20;
/// Of all the files under `--source-dir` together.
const LARGEST_SOURCES: u64 = 64 << 20;

/// The commands of `--debug=FILE`.
pub fn script(options: &Options) -> Outcome<String> {
    options.debug.iter().flatten().map(|path| read_text(path, LARGEST_SCRIPT)).collect()
}

/// The keys and switches of `--events`.
pub fn events(options: &Options) -> Outcome<Script> {
    let Some(path) = &options.events else { return Ok(Script::default()) };
    cpu0_sim::parse_script(&read_text(path, LARGEST_SETTINGS)?)
        .map_err(|error| Failure::usage(format!("{}:{error}", path.display())))
}

fn read_text(path: &Path, limit: u64) -> Outcome<String> {
    let bytes = cpu0_files::read(path, limit).map_err(|error| Failure::file(path, &error))?;
    Ok(cpu0_text::decode_lossy(&bytes))
}

pub fn read_program(path: &Path) -> Outcome<Vec<u8>> {
    cpu0_files::read(path, LARGEST_PROGRAM)
        .map_err(|error| Failure::load(path, &LoadError::new(cpu0_files::cause(&error))))
}

/// Reads the source that the executable only names. The names are the program's own word, so no
/// `..`, absolute path or link may lead out of the folder.
fn supply_sources(image: &mut Image, folder: &Path) -> io::Result<()> {
    let confined = cap_std::fs::Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
    // The true name may be one that nobody writes: `\\?\C:\work`, or `/private/tmp` on macOS.
    let whole_paths = [folder.canonicalize()?, std::path::absolute(folder)?];
    let mut allowance = LARGEST_SOURCES;
    image.lines.supply_texts(|name| {
        let name = Path::new(name);
        let path = whole_paths.iter().find_map(|it| name.strip_prefix(it).ok()).unwrap_or(name);
        let size = confined.metadata(path).ok().filter(|it| it.is_file())?.len();
        allowance = allowance.checked_sub(size)?;
        cpu0_files::read_to_end(confined.open(path).ok()?, size).ok()
    });
    Ok(())
}

pub fn image(path: &Path, bytes: &[u8], options: &Options) -> Outcome<Image> {
    if !is_elf(bytes) {
        return hex_image(path, bytes, options);
    }
    let mut image = cpu0_sim::load(bytes).map_err(|error| Failure::load(path, &error))?;
    if let Some(folder) = &options.source_dir {
        supply_sources(&mut image, folder).map_err(|error| Failure::file(folder, &error))?;
    }
    require_endian(path, image.endian, options).map(|()| image)
}

fn require_endian(path: &Path, actual: Endian, options: &Options) -> Outcome {
    let Some(endian) = options.endian.filter(|&endian| endian != actual) else { return Ok(()) };
    Err(Failure::usage(format!("--endian={endian}, but {} is {actual}-endian", path.display())))
}

pub fn listing(path: &Path, bytes: &[u8], options: &Options) -> Outcome<Listing> {
    if !is_elf(bytes) {
        return Ok(Listing::of_image(&hex_image(path, bytes, options)?));
    }
    let listing = Listing::of_elf(bytes).map_err(|error| Failure::load(path, &error))?;
    require_endian(path, listing.endian, options).map(|()| listing)
}

/// Whatever reads as a hex image is one, but only a `.hex` file is told what is wrong with it.
fn hex_image(path: &Path, text: &[u8], options: &Options) -> Outcome<Image> {
    let endian = options.endian.map_or_else(|| configured_endian(path), Ok)?;
    Image::from_hex(text, endian).map_err(|error| {
        let is_source = ["c", "s", "ll"].iter().any(|extension| has_extension(path, extension));
        let cause = match text {
            _ if has_extension(path, "hex") => return Failure::load(path, &error),
            [] => "the file is empty",
            _ if is_source => "this is source code; build and run it with `cpu0cc FILE --run`",
            _ => "neither an ELF executable nor a hex image",
        };
        Failure::load(path, &LoadError::new(cause))
    })
}

fn configured_endian(image: &Path) -> Outcome<Endian> {
    let path = image.with_file_name("cpu0.config");
    match cpu0_files::read(&path, LARGEST_SETTINGS) {
        Ok(text) => Image::endian_from_config(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Endian::default()),
        Err(error) => Err(LoadError::new(cpu0_files::cause(&error))),
    }
    .map_err(|error| Failure::load(&path, &error))
}

pub fn config(path: &Path, image: &Image, options: &Options, model: Model) -> Outcome<Config> {
    let bare = options.bare || image.elf.is_none();
    if bare && (options.dir.is_some() || !options.arguments.is_empty()) {
        return Err(Failure::usage("the bare machine gives a program no arguments and no files"));
    }
    if bare && (options.events.is_some() || options.display.is_some()) {
        return Err(Failure::usage("a hex image runs on the bare machine, which has no devices"));
    }
    let arguments = options.arguments.iter().map(AsRef::as_ref);
    let arguments = std::iter::once(path.as_os_str()).chain(arguments);
    Ok(Config {
        model,
        cpu: options.mcpu,
        opcodes: options.opcodes.unwrap_or(image.opcodes),
        memory_size: options.memory,
        bare,
        interrupts: options.interrupts,
        script: Script::default(),
        delay_slots: options.delay_slots != Some(Switch::Off),
        checks: options.check != Check::None,
        strict: options.strict,
        heap_events: false,
        engine: options.engine,
        limits: Limits {
            instructions: options.max_instructions.unwrap_or(u64::MAX),
            cycles: options.max_cycles.unwrap_or(u64::MAX),
            output: options.max_output.unwrap_or(u64::MAX),
        },
        arguments: arguments.map(|argument| argument.as_encoded_bytes().to_vec()).collect(),
    })
}

/// The machine for each of `points`, which are the settings of a sweep. Those of `--machine-set`
/// come before them.
pub fn models(options: &Options, points: &[Vec<Setting>]) -> Outcome<Vec<Model>> {
    let path = options
        .machine
        .as_deref()
        .unwrap_or(options.model.as_deref().unwrap_or("pipeline").as_ref());
    let text = match path.to_str().and_then(Model::preset_text) {
        Some(text) => text.into(),
        None => read_text(path, LARGEST_SETTINGS).map_err(|Failure { message, .. }| {
            let presets = Model::PRESETS.map(|(name, _)| name).join(", ");
            Failure::usage(format!("{message}; the presets are {presets}"))
        })?,
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let model = |point: &Vec<Setting>| {
        let as_typed = |setting: &Setting| match point.contains(setting) {
            true => format!("--sweep={setting}"),
            false => format!("--machine-set={setting}"),
        };
        let settings = [&options.machine_set[..], point].concat();
        Model::parse_with(&name, &text, &settings).map_err(|error| match error {
            SettingError::File(error) => Failure::usage(format!("{}:{error}", path.display())),
            SettingError::Settings { culprits, message } => {
                let culprits = Vec::from_iter(culprits.iter().map(as_typed));
                Failure::usage(format!("{}: {message}", culprits.join(" ")))
            }
        })
    };
    points.iter().map(model).collect()
}

//! Runs a program with lavapipe, Mesa's software Vulkan driver, installing it inside the checkout on first use.
//!
//! `lavapipe HOME PROGRAM [ARGUMENT]...` is called by the `run` script, which is cargo's runner.
//!
//! | variable | effect |
//! | --- | --- |
//! | `LAVAPIPE_FROM` | `conda` or `debian` chooses the source. Otherwise it is conda-forge, if it has a client here. |
//! | `LAVAPIPE_VALIDATE` | If set, the Vulkan validation layers are on, and their first error stops the program. |
//! | `VK_DRIVER_FILES` | If set, the caller has chosen a driver, and the program runs untouched. |

mod conda;
mod debian;

use std::env;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Where an installation keeps what the program must be told of.
struct Installation {
    manifest: PathBuf,
    libraries: PathBuf,
    layers: Option<PathBuf>,
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("lavapipe: {error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let [home, program, arguments @ ..] = &arguments[..] else {
        return Err("usage: lavapipe HOME PROGRAM [ARGUMENT]...".into());
    };
    let mut command = Command::new(program);
    command.args(arguments);

    // Tests compare against lavapipe's goldens, so they get it beside a GPU too.
    let is_test = Path::new(program).parent().is_some_and(|folder| folder.ends_with("deps"));
    let is_named = arguments.iter().any(|argument| argument.to_string_lossy().ends_with("lavapipe"));
    let has_gpu = has_gpu();
    if env::var_os("VK_DRIVER_FILES").is_none() && (is_test || is_named || !has_gpu) {
        let installation = install(Path::new(home))?;
        command.env(if has_gpu { "VK_ADD_DRIVER_FILES" } else { "VK_DRIVER_FILES" }, &installation.manifest);
        let inherited = env::var_os("LD_LIBRARY_PATH");
        let folders = inherited.iter().flat_map(env::split_paths).chain([installation.libraries]);
        command.env("LD_LIBRARY_PATH", env::join_paths(folders)?);
        // It crashes with 128-bit vectors, even on an empty scene. LLVM splits wider ones up where it must.
        if env::var_os("LP_NATIVE_VECTOR_WIDTH").is_none() {
            command.env("LP_NATIVE_VECTOR_WIDTH", "256");
        }
        if env::var_os("LAVAPIPE_VALIDATE").is_some() {
            let layers =
                installation.layers.ok_or("the validation layers come from conda-forge: install micromamba")?;
            command.env("VK_ADD_LAYER_PATH", layers).env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
            command.env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error");
            // naga lays out every array and struct, which this rule forbids outside buffers. wgpu mutes it too.
            command.env("VK_KHRONOS_VALIDATION_MESSAGE_ID_FILTER", "VUID-StandaloneSpirv-None-10684");
            command.env("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK");
        }
    }
    become_program(command)
}

#[cfg(unix)]
fn become_program(mut command: Command) -> Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn become_program(_: Command) -> Result<ExitCode> {
    Err("lavapipe is provided on Linux only".into())
}

/// Whether there is both a GPU's device node and a Vulkan driver that is not lavapipe.
fn has_gpu() -> bool {
    let names = |folder: &str| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().display().to_string())
    };
    let node = names("/dev/dri").any(|name| name.starts_with("renderD")) || Path::new("/dev/nvidiactl").exists();
    let mut manifests = ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].into_iter().flat_map(names);
    node && manifests.any(|name| !name.starts_with("lvp"))
}

fn install(home: &Path) -> Result<Installation> {
    let client = match env::var("LAVAPIPE_FROM").as_deref() {
        Ok("debian") => None,
        Ok("conda") => Some(conda::client().ok_or("none of micromamba, mamba and conda is on the PATH")?),
        Ok(other) => return Err(format!("LAVAPIPE_FROM is {other:?}, but must be `conda` or `debian`").into()),
        Err(_) => conda::client(),
    };
    let folder = home.join(if client.is_some() { "conda" } else { "debian" });
    let wanted = if client.is_some() { conda::PACKAGES.join(" ") } else { debian::PACKAGES.join(" ") };

    // Test programs may start side by side. The receipt comes last, so an interrupted installation is done again.
    let lock = File::create(home.join("lock"))?;
    lock.lock()?;
    let receipt = folder.join("receipt");
    if fs::read_to_string(&receipt).ok().as_ref() != Some(&wanted) {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let source = if client.is_some() { "conda-forge" } else { "Debian's packages" };
        eprintln!("lavapipe: installing the software Vulkan driver from {source} into {}", folder.display());
        fs::create_dir_all(&folder)?;
        match client {
            Some(client) => conda::install(client, &folder)?,
            None => debian::install(&folder)?,
        }
        fs::write(&receipt, wanted)?;
    }
    if client.is_some() { conda::locate(&folder) } else { debian::locate(&folder) }
}

/// Runs a command and returns what it printed. Its complaints are shown only if it fails.
fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The paths in `folder` whose names pass `test`.
fn files(folder: &Path, test: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| path.file_name().and_then(OsStr::to_str).is_some_and(&test)).collect())
}

/// Lavapipe's manifest under an installation's `share` folder. Its name holds the architecture.
fn manifest(share: &Path) -> Result<PathBuf> {
    Ok(files(&share.join("vulkan/icd.d"), |name| name.starts_with("lvp"))?
        .pop()
        .ok_or("the package has no lavapipe")?)
}

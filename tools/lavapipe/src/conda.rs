//! Lavapipe from conda-forge, pinned.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::{Installation, Result, manifest, output};

pub(crate) const PACKAGES: [&str; 3] =
    ["mesa-lavapipe=26.2.3", "libvulkan-loader=1.4.357", "vulkan-validation-layers=1.4.341"];

/// The first conda client on the PATH.
pub(crate) fn client() -> Option<&'static str> {
    let path = env::var_os("PATH")?;
    ["micromamba", "mamba", "conda"].into_iter().find(|name| env::split_paths(&path).any(|it| it.join(name).is_file()))
}

pub(crate) fn install(client: &str, folder: &Path) -> Result<()> {
    let prefix = folder.join("env");
    let mut create = Command::new(client);
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    output(create.arg(&prefix).args(PACKAGES))?;

    // The driver finds its own libraries. Only the loader goes on the library path, so that the rest of the
    // environment does not stand in for the system's libraries.
    fs::create_dir(folder.join("loader"))?;
    fs::copy(prefix.join("lib/libvulkan.so.1"), folder.join("loader/libvulkan.so.1"))?;
    let layer = prefix.join("share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json");
    let library = "libVkLayer_khronos_validation.so";
    let text = fs::read_to_string(layer)?.replace(&format!("\"{library}"), &format!("\"../env/lib/{library}"));
    Ok(fs::write(folder.join("loader/validation.json"), text)?)
}

pub(crate) fn locate(folder: &Path) -> Result<Installation> {
    let loader = folder.join("loader");
    Ok(Installation { manifest: manifest(&folder.join("env/share"))?, libraries: loader.clone(), layers: Some(loader) })
}

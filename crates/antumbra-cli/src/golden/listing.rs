//! From the arguments to the scenes that they stand for.

use std::path::{Path, PathBuf};

use antumbra_golden::Goldens;

use crate::Result;
use crate::scene::{SceneSource, ambiguity_of, check_distinct};

/// The extensions that are taken from a folder. Scene files come first, so that they win over a model of the same name.
const TAKEN: [&str; 3] = ["ron", "gltf", "glb"];
/// Extensions that may be scenes too. Most such files are a scene's parts or plain data, so they count only when they are named.
const NAMED_ONLY: [&str; 5] = ["json", "obj", "stl", "ply", "fbx"];

pub(super) struct Listed {
    /// What its golden is called. In a subfolder, that is its path from the folder that was named.
    pub(super) name: String,
    pub(super) source: SceneSource,
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) scenes: Vec<Listed>,
    /// Each path that was left out, and why.
    pub(super) skipped: Vec<(String, String)>,
    /// Each subfolder that could not be read, and why.
    pub(super) unreadable: Vec<(String, String)>,
    /// Whether the scenes are all that the goldens are for, so that any other golden is an orphan.
    pub(super) is_whole_set: bool,
}

/// What decides which of a folder's entries are taken.
pub(super) struct Request<'a> {
    pub(super) names: &'a [PathBuf],
    pub(super) goldens: &'a Path,
    pub(super) is_recursive: bool,
}

impl Listing {
    pub(super) fn of(request: &Request) -> Result<Self> {
        let mut listing = Self { is_whole_set: request.names.is_empty(), ..Self::default() };
        if request.names.is_empty() {
            antumbra_scenes::all().for_each(|scene| listing.add("", SceneSource::Reference(scene.name)));
        }
        for name in request.names {
            if let Some(ambiguity) = ambiguity_of(name) {
                return Err(ambiguity.into());
            }
            if !name.is_dir() {
                listing.add("", SceneSource::find(name)?);
                continue;
            }
            let before = listing.scenes.len();
            listing
                .add_folder(name, "", request)
                .map_err(|error| format!("{}: cannot be read: {error}", name.display()))?;
            if listing.scenes.len() == before {
                let advice = if request.is_recursive { "" } else { "; --recursive looks in its subfolders" };
                return Err(format!("{}: holds no .ron, .gltf or .glb file{advice}", name.display()).into());
            }
            listing.is_whole_set = true;
        }
        check_distinct(listing.scenes.iter().map(|scene| scene.name.clone()))?;
        Ok(listing)
    }

    fn add(&mut self, prefix: &str, source: SceneSource) {
        self.scenes.push(Listed { name: format!("{prefix}{}", source.name()), source });
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str, request: &Request) -> std::io::Result<()> {
        let mut paths =
            std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        paths.sort_by_key(|path| (path.with_extension(""), kind(path, &TAKEN), path.clone()));
        let mut scene_file: Option<&Path> = None;
        for path in &paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let owner = scene_file.filter(|file| file.file_stem() == path.file_stem());
            let reason = match (path.is_dir(), kind(path, &TAKEN)) {
                (false, None) if kind(path, &NAMED_ONLY).is_none() => continue,
                _ if name.starts_with('.') => "it is hidden".to_owned(),
                (true, _) if is_same(path, request.goldens) => continue,
                (true, _) if !request.is_recursive => "it is a subfolder; --recursive takes it".to_owned(),
                (true, _) if path.is_symlink() => "it is a link to a folder; name it to take it".to_owned(),
                (true, _) => {
                    if let Err(error) = self.add_folder(path, &format!("{prefix}{name}/"), request) {
                        self.unreadable
                            .push((format!("{prefix}{name}"), format!("{}: cannot be read: {error}", path.display())));
                    }
                    continue;
                }
                _ if name == Goldens::SETTINGS_FILE => "that is the name of the goldens' settings".to_owned(),
                (false, None) => "such a file counts only when it is named".to_owned(),
                (false, Some(kind)) => match owner {
                    Some(owner) => format!("it is taken to be a part of {}", owner.display()),
                    None => {
                        scene_file = (kind == 0).then_some(path);
                        self.add(prefix, SceneSource::File(path.clone()));
                        continue;
                    }
                },
            };
            if !request.names.iter().any(|named| is_same(named, path)) {
                self.skipped.push((path.display().to_string(), reason));
            }
        }
        Ok(())
    }
}

/// Which of `extensions` the path has.
fn kind(path: &Path, extensions: &[&str]) -> Option<usize> {
    extensions.iter().position(|extension| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)))
}

fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

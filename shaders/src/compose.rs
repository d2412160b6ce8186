use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use naga_oil::compose::preprocess::Preprocessor;
use naga_oil::compose::{ComposableModuleDescriptor, ComposerError, NagaModuleDescriptor, ShaderDefValue};

use crate::constants;

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../wgsl/", $folder, "/", $name, ".wgsl")))),*]
    };
}

/// A file's name, and its text.
type File = (&'static str, &'static str);

/// What follows the tracer's generated text in a scene that has cut-outs. It imports the renderer's test of a hit.
pub const TRACER_HOST: &str = include_str!("../wgsl/modules/tracer_host.wgsl");

const MESH_PAGES: &str = "#import antumbra::vertex::Vertex\nvar<storage> vertices: array<Vertex>;";

/// What the passes import, as `antumbra::<name>`. The text of `tracer`, `sdf_program`, `sdf_pruner` and `mesh_pages` is generated, and what stands
/// here says only what they depend on.
const MODULES: [&[File]; 2] = [
    &[
        ("constants", constants::frame::WGSL),
        ("tracer", TRACER_HOST),
        ("sdf_program", ""),
        ("sdf_pruner", ""),
        ("mesh_pages", MESH_PAGES),
    ],
    files!("modules":
        "backdrop", "brdf", "bsdf", "clip_box", "cover", "cutout", "depth", "emitter", "environment", "extra_uvs", "film", "frame", "geometry",
        "glow_ray", "guides", "hook", "intersection", "layers", "light", "light_sampling", "light_tree", "lighting", "mask",
        "material", "media", "microfacet", "motion", "octahedral", "own_hook", "palette", "path_state", "pixel", "sampling", "sdf_bvh", "sdf_hit", "sdf_object", "sdf_point",
        "sdf_trace", "shading_point", "shadow_ray", "sheen", "signals", "sky", "sky_sampling", "sobol", "srgb", "surface", "thin_film", "vertex", "wavefront"
    ),
];

/// By the frame's stages.
const PASSES: [&[File]; 6] = [
    files!("passes/surfaces": "cull", "visibility", "depth_pyramid", "traced_visibility", "sdf_prune", "sdf_cache", "sdf_march", "ground", "pick"),
    files!("passes/direct":
        "light_tiles", "shadow_mask", "glow", "shade", "transparency_tiles", "see_through", "inspect", "sdf_inspect"
    ),
    files!("passes/path": "generate", "extend", "march_paths", "scatter", "advance", "connect", "gather"),
    files!("passes/realtime": "collect", "reproject", "spread", "modulate", "antialias"),
    files!("passes/outputs": "surface_outputs", "depth_output"),
    files!("passes/finish": "accumulate", "denoise", "tone_map"),
];

fn modules() -> impl Iterator<Item = File> {
    MODULES.into_iter().flatten().copied()
}

fn import_path(module: &str) -> String {
    format!("antumbra::{module}")
}

/// What one file asks for under any switches, as naga_oil's own preprocessor reads it.
#[derive(Debug, Default)]
struct Needs {
    modules: Vec<File>,
    switches: BTreeSet<String>,
}

impl Needs {
    /// Each file is read once, when it is first needed.
    fn of(text: &'static str) -> &'static Self {
        static PREPROCESSOR: LazyLock<Preprocessor> = LazyLock::new(Preprocessor::default);
        static KNOWN: LazyLock<std::sync::Mutex<HashMap<&str, &Needs>>> = LazyLock::new(Default::default);
        let read = || {
            // A file that cannot be read is reported when it is composed.
            let Ok(found) = PREPROCESSOR.get_preprocessor_metadata(text, false) else { return Self::default() };
            let (_, imports, _) = naga_oil::compose::get_preprocessor_data(text);
            let is_imported = |(name, _): &File| imports.iter().any(|it| it.import == import_path(name));
            Self {
                modules: modules().filter(is_imported).collect(),
                switches: found.effective_defs.into_iter().collect(),
            }
        };
        let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        known.entry(text).or_insert_with(|| Box::leak(Box::new(read())))
    }
}

/// One pass's WGSL file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shader {
    name: &'static str,
    text: &'static str,
}

impl Shader {
    /// Every pass.
    pub fn all() -> impl Iterator<Item = Self> {
        PASSES.into_iter().flatten().map(|&(name, text)| Self { name, text })
    }

    /// Any text that imports the renderer's modules, as a test of one does.
    pub fn new(name: &'static str, text: &'static str) -> Self {
        Self { name, text }
    }

    /// The file's name, without its extension.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it imports `antumbra::<module>`, directly or not, under any switches.
    pub fn imports(&self, module: &str) -> bool {
        self.modules().iter().any(|(name, _)| *name == module)
    }

    /// Whether it, or a module that it imports, tests the switch.
    pub fn tests(&self, switch: &str) -> bool {
        self.switches().contains(switch)
    }

    /// The switches and the numbers that it and its modules ask for.
    pub fn switches(&self) -> BTreeSet<&'static str> {
        let texts = self.modules().into_iter().map(|(_, text)| text).chain([self.text]);
        texts.flat_map(|text| &Needs::of(text).switches).map(String::as_str).collect()
    }

    /// All that it imports, directly or not. Each module comes after its own imports.
    fn modules(&self) -> Vec<File> {
        fn visit(text: &'static str, found: &mut Vec<File>) {
            for module in &Needs::of(text).modules {
                if !found.iter().any(|(name, _)| *name == module.0) {
                    visit(module.1, found);
                    found.push(*module);
                }
            }
        }
        let mut found = Vec::new();
        visit(self.text, &mut found);
        found
    }
}

/// What a composed module's type, function or variable is called in its own file. naga_oil adds the module to the name.
pub fn declared_name(composed: &str) -> &str {
    static SUFFIXES: LazyLock<Vec<String>> = LazyLock::new(|| {
        modules().map(|(name, _)| naga_oil::compose::Composer::decorated_name(Some(&import_path(name)), "")).collect()
    });
    SUFFIXES.iter().find_map(|suffix| composed.strip_suffix(suffix)).unwrap_or(composed)
}

/// A shader that does not compile, with the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ComposeError(String);

/// Joins a pass with what it imports, and keeps the modules that it has parsed.
#[derive(Debug)]
pub struct Composer {
    composer: naga_oil::compose::Composer,
    generated: HashMap<&'static str, String>,
}

impl Default for Composer {
    fn default() -> Self {
        // wgpu checks the finished module against what the device can do.
        let composer = naga_oil::compose::Composer::default().with_capabilities(naga::valid::Capabilities::all());
        Self { composer, generated: HashMap::new() }
    }
}

impl Composer {
    /// Sets the text of a generated module.
    pub fn generate(&mut self, module: &'static str, text: String) {
        if self.generated.get(module) != Some(&text) {
            self.composer.remove_composable_module(&import_path(module));
            self.generated.insert(module, text);
        }
    }

    /// The pass as one validated module, with `switches` on and `numbers` filled in.
    ///
    /// # Errors
    ///
    /// If its text, or that of a module it imports, does not compile with these switches.
    pub fn compose(
        &mut self,
        shader: Shader,
        switches: &[&str],
        numbers: &[(&str, u32)],
    ) -> Result<naga::Module, ComposeError> {
        let switches = switches.iter().map(|&name| (name.to_owned(), ShaderDefValue::Bool(true)));
        let numbers = numbers.iter().map(|&(name, value)| (name.to_owned(), ShaderDefValue::UInt(value)));
        let shader_defs = switches.chain(numbers).collect();
        let descriptor =
            NagaModuleDescriptor { source: shader.text, file_path: shader.name, shader_defs, ..Default::default() };
        let composed =
            self.add_modules(shader).and_then(|()| self.composer.make_naga_module(descriptor).map_err(Box::new));
        composed.map_err(|error| ComposeError(error.emit_to_string(&self.composer)))
    }

    fn add_modules(&mut self, shader: Shader) -> Result<(), Box<ComposerError>> {
        for (file_path, text) in shader.modules() {
            let name = import_path(file_path);
            if !self.composer.contains_module(&name) {
                let source = self.generated.get(file_path).map_or(text, String::as_str);
                let module =
                    ComposableModuleDescriptor { source, file_path, as_name: Some(name), ..Default::default() };
                self.composer.add_composable_module(module)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_is_found_however_it_is_written_and_not_in_a_comment() {
        let text = "  #ifdef INDENTED // why\n#else ifndef OTHER\n#endif\n// #ifdef TALK\n\
                    #import antumbra::{frame::SAMPLES}\nconst N = SAMPLES;\n";
        let shader = Shader::new("test", text);
        assert_eq!(Vec::from_iter(shader.switches()), ["INDENTED", "MULTISAMPLED", "OTHER"]);
        assert!(shader.imports("frame") && !shader.imports("tracer"));
    }
}

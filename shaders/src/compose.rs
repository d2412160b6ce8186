use std::collections::HashMap;

use naga_oil::compose::{ComposableModuleDescriptor, ComposerError, NagaModuleDescriptor, ShaderDefValue};

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, Some(include_str!(concat!("../wgsl/", $folder, "/", $name, ".wgsl"))))),*]
    };
}

/// A module's name, and its text unless that is generated.
type Module = (&'static str, Option<&'static str>);

/// What the passes import, as `antumbra::<name>`. Each comes after those that it imports itself.
const MODULES: [&[Module]; 3] = [
    files!("modules":
        "frame", "geometry", "material", "cover", "cutout", "light", "mask", "depth", "sdf_hit", "pixel", "film", "chance",
        "clip_box"
    ),
    &[("tracer", None), ("sdf_program", None)],
    files!("modules":
        "sdf_object", "sdf_trace", "surface", "shadow_origin", "shadow_ray", "glow_ray", "appearance", "brdf",
        "environment", "sky", "lighting", "srgb", "palette"
    ),
];

const PASSES: &[Module] = files!("passes":
    "cull", "visibility", "depth_pyramid", "sdf_cache", "sdf_march", "light_tiles", "shadow_mask", "glow", "shade",
    "veil_tiles", "see_through", "accumulate", "tone_map", "inspect", "sdf_inspect", "pick"
);

/// One pass's WGSL file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shader {
    name: &'static str,
    text: &'static str,
}

impl Shader {
    /// Every pass.
    pub fn all() -> impl Iterator<Item = Self> {
        PASSES.iter().filter_map(|&(name, text)| Some(Self { name, text: text? }))
    }

    /// The file's name, without its extension.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it imports `antumbra::<module>`, directly or not, under any switches.
    pub fn imports(&self, module: &str) -> bool {
        self.texts().iter().any(|text| imports(text, module))
    }

    /// Whether it, or a module that it imports, tests the switch.
    pub fn tests(&self, switch: &str) -> bool {
        let is_test = |line: &str| line.starts_with('#') && line.split_whitespace().last() == Some(switch);
        self.texts().iter().any(|text| text.lines().any(is_test))
    }

    fn texts(&self) -> Vec<&'static str> {
        let mut texts = vec![self.text];
        for &(name, text) in MODULES.into_iter().flatten().rev() {
            if texts.iter().any(|importer| imports(importer, name)) {
                // The generated tracer imports the test for cut-outs.
                texts.push(text.unwrap_or(if name == "tracer" { "#import antumbra::cutout::" } else { "" }));
            }
        }
        texts
    }
}

fn imports(text: &str, module: &str) -> bool {
    text.contains(&format!("#import antumbra::{module}::"))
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
    /// Sets the text of `antumbra::tracer` or `antumbra::sdf_program`.
    pub fn generate(&mut self, module: &'static str, text: String) {
        if self.generated.get(module) != Some(&text) {
            self.composer.remove_composable_module(&format!("antumbra::{module}"));
            self.generated.insert(module, text);
        }
    }

    /// The pass as one validated module, with `switches` on and `numbers` filled in.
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
        let composed = self.add_modules().and_then(|()| self.composer.make_naga_module(descriptor).map_err(Box::new));
        composed.map_err(|error| ComposeError(error.emit_to_string(&self.composer)))
    }

    fn add_modules(&mut self) -> Result<(), Box<ComposerError>> {
        for &(file_path, text) in MODULES.into_iter().flatten() {
            let name = format!("antumbra::{file_path}");
            if !self.composer.contains_module(&name) {
                let source = text.or(self.generated.get(file_path).map(String::as_str)).unwrap_or_default();
                let module =
                    ComposableModuleDescriptor { source, file_path, as_name: Some(name), ..Default::default() };
                self.composer.add_composable_module(module)?;
            }
        }
        Ok(())
    }
}

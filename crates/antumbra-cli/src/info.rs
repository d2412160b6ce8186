//! `antumbra info`: what a file holds. It opens no GPU.

use std::path::PathBuf;

use antumbra_data::Mesh;
use antumbra_import::Scene;
use clap::Args;
use serde::Serialize;

use crate::options::TrustOptions;
use crate::options::model::ModelOptions;
use crate::output::say;
use crate::scene::SceneSource;
use crate::{Result, Verdict};

#[derive(Args)]
#[command(after_help = "Examples:\n  antumbra info model.glb\n  antumbra info model.glb --json")]
pub(crate) struct Arguments {
    /// A reference scene's name, or a scene file, a model or a blob tree
    scene: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Which of a model's scenes, by name or by number
    #[arg(long = "scene", value_name = "NAME")]
    model_scene: Option<String>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    trust: TrustOptions,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Info {
    version: u32,
    name: String,
    bounds: Option<Bounds>,
    counts: Counts,
    scenes: Vec<Option<String>>,
    cameras: Vec<Option<String>>,
    animations: Vec<Animation>,
    variants: Vec<Option<String>>,
    extensions: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
    size: [f64; 3],
}

#[derive(Serialize)]
struct Counts {
    instances: usize,
    /// Counts a mesh once for each of its instances.
    triangles: usize,
    meshes: usize,
    distinct_triangles: usize,
    vertices: usize,
    materials: usize,
    textures: usize,
    texels: u64,
    sdf_objects: usize,
    lights: usize,
}

#[derive(Serialize)]
struct Animation {
    name: Option<String>,
    seconds: f64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let (source, mut importer) = (SceneSource::find(&arguments.scene)?, arguments.trust.importer());
    arguments.model.apply(&mut importer);
    importer.scene.clone_from(&arguments.model_scene);
    let info = Info::of(source.name(), source.open(&importer)?);
    say(if arguments.json { serde_json::to_string_pretty(&info)? } else { info.text() })?;
    Ok(Verdict::Passed)
}

impl Info {
    fn of(name: String, mut scene: Scene) -> Self {
        let bounds = scene.bounds(&[scene.golden_time]);
        let counts = Counts::of(&mut scene);
        let Scene { contents, warnings, .. } = scene;
        Self {
            version: 1,
            name,
            bounds: bounds.map(|[min, max]| Bounds { min: min.into(), max: max.into(), size: (max - min).into() }),
            counts,
            scenes: contents.scenes,
            cameras: contents.cameras,
            animations: contents.animations.into_iter().map(|(name, seconds)| Animation { name, seconds }).collect(),
            variants: contents.variants,
            extensions: contents.extensions,
            warnings: warnings.iter().map(ToString::to_string).collect(),
        }
    }

    fn text(&self) -> String {
        let label = |(number, name): (usize, &Option<String>)| {
            name.as_ref().map_or(number.to_string(), |name| format!("{number} {name:?}"))
        };
        let labels = |names: &[Option<String>]| names.iter().enumerate().map(label).collect::<Vec<_>>().join(", ");
        let timed = |(number, Animation { name, seconds }): (usize, &Animation)| {
            format!("{} ({seconds:.2} s)", label((number, name)))
        };
        // Printed as f32, which is all the precision that a mesh has.
        let short = |point: [f64; 3], between: &str| point.map(|number| (number as f32).to_string()).join(between);
        let bounds = self
            .bounds
            .as_ref()
            .map(|it| format!("{} m, from {} to {}", short(it.size, " × "), short(it.min, ","), short(it.max, ",")));
        let Counts {
            instances,
            triangles,
            meshes,
            distinct_triangles,
            vertices,
            materials,
            textures,
            texels,
            sdf_objects,
            lights,
        } = self.counts;
        let rows = [
            ("bounds", bounds.unwrap_or_default()),
            ("instances", format!("{instances}, with {triangles} triangles")),
            ("meshes", format!("{meshes}, with {distinct_triangles} triangles and {vertices} vertices")),
            ("materials", materials.to_string()),
            ("textures", format!("{textures}, with {texels} texels")),
            ("SDF objects", sdf_objects.to_string()),
            ("lights", lights.to_string()),
            ("scenes", labels(&self.scenes)),
            ("cameras", labels(&self.cameras)),
            ("animations", self.animations.iter().enumerate().map(timed).collect::<Vec<_>>().join(", ")),
            ("variants", labels(&self.variants)),
            (
                "extensions",
                self.extensions.iter().map(|name| name.escape_debug().to_string()).collect::<Vec<_>>().join(", "),
            ),
            ("warnings", self.warnings.join(&format!("\n{:13}", ""))),
        ];
        rows.map(|(name, value)| format!("{name:13}{}", if value.is_empty() { "none" } else { &value })).join("\n")
    }
}

impl Counts {
    fn of(scene: &mut Scene) -> Self {
        scene.stage.seek(scene.golden_time);
        let (lights, frame) = (scene.contents.lights, scene.stage.prepare());
        let (assets, mut seen) = (&frame.assets, std::collections::HashSet::new());
        let instanced = || frame.writes.iter().filter_map(|(_, instance)| assets.meshes.get(instance.mesh));
        // An alias, such as a skinned instance has, is the same mesh.
        let meshes: Vec<&Mesh> = instanced().filter(|&mesh| seen.insert(std::ptr::from_ref(mesh))).collect();
        let texels = |size: [u32; 2]| size.map(u64::from).iter().product::<u64>();
        Self {
            instances: frame.writes.len(),
            triangles: instanced().map(|mesh| mesh.triangles().len()).sum(),
            meshes: meshes.len(),
            distinct_triangles: meshes.iter().map(|mesh| mesh.triangles().len()).sum(),
            vertices: meshes.iter().map(|mesh| mesh.vertices().len()).sum(),
            materials: assets.materials.iter().count(),
            textures: assets.textures.iter().count(),
            texels: assets.textures.iter().map(|(_, texture)| texels(texture.size())).sum(),
            sdf_objects: frame.sdfs.len(),
            lights,
        }
    }
}

//! `sdf wgsl` and `sdf mesh`.

mod glb;
mod mesh;
mod stl;

use std::fmt::Write;
use std::path::PathBuf;

use antumbra_data::{Material, MaterialId};
use antumbra_golden::write_atomically;
use antumbra_sdf::{Blend, Join, Node};
use clap::{Args, Subcommand};
use glam::{Affine3A, Vec3};

use crate::options::TrustOptions;
use crate::options::values::number;
use crate::output::{check_writable, say};
use crate::scene::SceneSource;
use crate::{Result, Verdict};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write WGSL to paste into another shader: its numbers are baked in, and it has no bindings
    #[command(after_help = "Example:\n  antumbra sdf wgsl menger --prefix sponge -o sponge.wgsl")]
    Wgsl {
        #[command(flatten)]
        selection: Selection,
        /// [default: stdout]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// What every name starts with
        #[arg(long, default_value = "sdf")]
        prefix: String,
    },
    /// Write a closed triangle mesh
    #[command(after_help = "Examples:\n  antumbra sdf mesh menger --resolution 256 -o sponge.glb\n  \
                            antumbra sdf mesh bracket.ron --tolerance 0.02mm --units mm --up z -o bracket.stl")]
    Mesh {
        #[command(flatten)]
        selection: Selection,
        /// A .glb or an .stl file [default: the scene's name, with .glb]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        options: mesh::MeshOptions,
    },
}

#[derive(Args)]
pub(crate) struct Selection {
    /// A reference scene's name, or a .ron or .json file
    scene: PathBuf,
    /// Only this SDF object, in its own space. `render --pick` tells the number [default: all, where they stand]
    #[arg(long, value_name = "N")]
    object: Option<usize>,
    /// The moment at which they stand there [default: the scene's golden time]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = number)]
    time: Option<f64>,
    #[command(flatten)]
    trust: TrustOptions,
}

pub(crate) fn run(command: &Command) -> Result<Verdict> {
    let (Command::Wgsl { selection, .. } | Command::Mesh { selection, .. }) = command;
    let source = SceneSource::find(&selection.scene)?;
    let (path, bytes) = match command {
        Command::Wgsl { output, prefix, .. } => {
            output.iter().try_for_each(|path| check_writable(path))?;
            let (tree, materials) = selection.tree(&source)?;
            let text = tree.to_wgsl(prefix)? + &material_functions(prefix.trim_end_matches('_'), &materials);
            let Some(path) = output else { return say(text.trim_end()).map(|()| Verdict::Passed) };
            (path.clone(), text.into_bytes())
        }
        Command::Mesh { output, options, .. } => {
            let path = output.clone().unwrap_or_else(|| format!("{}.glb", source.name()).into());
            let bytes = options.encode(selection, &source, &path)?;
            (path, bytes)
        }
    };
    write_atomically(&path, &bytes)?;
    // A name without an extension may be stdout itself.
    path.extension().map_or(Ok(()), |_| say(path.display()))?;
    Ok(Verdict::Passed)
}

impl Selection {
    /// The chosen objects as one tree, and its materials.
    fn tree(&self, source: &SceneSource) -> Result<(Node, Vec<Material>)> {
        let mut scene = source.open(&self.trust.importer())?;
        scene.stage.seek(self.time.unwrap_or(scene.golden_time));
        let frame = scene.stage.prepare();
        let (mut used, mut members) = (Vec::<MaterialId>::new(), Vec::new());
        for (_, (id, pose)) in
            frame.sdfs.iter().enumerate().filter(|it| self.object.is_none_or(|object| object == it.0))
        {
            let Some(sdf) = frame.assets.sdfs.get(*id).filter(|_| self.object.is_some() || !pose.is_collapsed()) else {
                continue;
            };
            let mut index_of = |material: &MaterialId| {
                let index = used.iter().position(|it| it == material).unwrap_or(used.len());
                used.extend((index == used.len()).then_some(material));
                u16::try_from(index).map_err(|_| "the objects have over 65,536 materials; choose one with --object")
            };
            let indices = sdf.materials().iter().map(&mut index_of).collect::<std::result::Result<Vec<_>, _>>()?;
            let tree = sdf.tree().clone().repainted(|material| indices[usize::from(material)]);
            let place = Affine3A::from_mat3_translation(pose.basis, pose.position().as_vec3());
            members.push(if self.object.is_some() || place == Affine3A::IDENTITY { tree } else { tree.placed(place) });
        }
        if members.is_empty() {
            let which = self.object.map(|it| format!(" {it}; it has {}, from 0", frame.sdfs.len())).unwrap_or_default();
            return Err(format!("{} has no SDF object{which}", source.name()).into());
        }
        let tree = Node::join(Join::Union, Blend::Hard, members);
        tree.validate().map_err(|error| format!("{error}; choose one object with --object"))?;
        Ok((tree, used.iter().map(|&id| frame.assets.materials.get(id).copied().unwrap_or_default()).collect()))
    }
}

fn material_functions(prefix: &str, materials: &[Material]) -> String {
    type Column = fn(&Material) -> Vec3;
    let tables: [(_, _, Column); 3] = [
        ("color", "A material's linear base colour.", |it| it.color.truncate()),
        ("finish", "Its roughness in x, and how metallic it is in y.", |it| Vec3::new(it.roughness, it.metallic, 0.0)),
        ("glow", "The radiance that it emits.", |it| it.emissive),
    ];
    let mut text = String::new();
    for (name, meaning, of) in tables {
        let rows = materials.iter().map(of).map(|Vec3 { x, y, z }| format!("        vec3f({x:?}, {y:?}, {z:?}),\n"));
        let (head, rows) = (format!("fn {prefix}_{name}(material: u32) -> vec3f"), rows.collect::<String>());
        let _ = write!(text, "\n// {meaning}\n{head} {{\n    return array(\n{rows}    )[material];\n}}\n");
    }
    text
}

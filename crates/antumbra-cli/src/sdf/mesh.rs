//! `sdf mesh`.

use std::path::Path;

use antumbra_sdf::{Bounds, MeshError};
use clap::{Args, ValueEnum};
use glam::Vec3;

use super::{Selection, glb, stl};
use crate::Result;
use crate::options::model::UpChoice;
use crate::options::values::positive;
use crate::output::check_writable;
use crate::scene::SceneSource;

#[derive(Args)]
pub(crate) struct MeshOptions {
    /// Cells along the longest side, up to 512. What is thinner than a cell may be lost
    #[arg(long, value_name = "N", default_value_t = 128)]
    resolution: u32,
    /// Stay this near the surface, keep sharp edges, and spend triangles only on curves: 0.02mm, or a number in --units
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    tolerance: Option<(f64, Option<Unit>)>,
    /// What 1 in the file stands for. A slicer expects mm
    #[arg(long, value_name = "UNIT", ignore_case = true, default_value = "m")]
    units: Unit,
    /// Which axis points up in the file. A slicer expects z
    #[arg(long, value_name = "AXIS", ignore_case = true, default_value = "y")]
    up: UpChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Unit {
    M,
    Cm,
    Mm,
    #[value(alias = "inch")]
    In,
}

impl Unit {
    fn metres(self) -> f64 {
        match self {
            Self::M => 1.0,
            Self::Cm => 0.01,
            Self::Mm => 0.001,
            Self::In => 0.0254,
        }
    }
}

fn length(text: &str) -> std::result::Result<(f64, Option<Unit>), String> {
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let unit = (!unit.is_empty()).then(|| Unit::from_str(unit, true).map_err(|_| "the unit is m, cm, mm or in"));
    Ok((positive(number.trim())?, unit.transpose()?))
}

impl MeshOptions {
    pub(super) fn encode(&self, selection: &Selection, source: &SceneSource, path: &Path) -> Result<Vec<u8>> {
        let is = |extension| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        if !is("glb") && !is("stl") {
            return Err(format!("{}: meshes are written as .glb or .stl", path.display()).into());
        }
        check_writable(path)?;
        let (tree, materials) = selection.tree(source)?;
        // STL has no materials, so their borders need no triangles.
        let tree = if is("stl") { tree.repainted(|_| 0) } else { tree };
        let tolerance = self.tolerance.map(|(number, unit)| (number * unit.unwrap_or(self.units).metres()) as f32);
        let made = tolerance.map_or_else(|| tree.mesh(self.resolution), |it| tree.mesh_within(it, self.resolution));
        let mut mesh = made.map_err(|error| {
            let asked = tolerance.filter(|_| error == MeshError::Tolerance).map(|it| format!(", at {} mm", it * 1e3));
            format!("{} cannot be meshed: {error}{}", source.name(), asked.unwrap_or_default())
        })?;
        if mesh.triangles.is_empty() {
            return Err(format!("{} has nothing as thick as a cell; try a higher --resolution", source.name()).into());
        }
        match (tree.bounds(), tolerance) {
            (Bounds::Unknown, _) => tracing::warn!("what has no bounds, such as a floor, is left out"),
            (Bounds::Box { min, max }, Some(tolerance)) if tolerance > (max - min).max_element() / 20.0 => {
                tracing::warn!(
                    "a tolerance of {} mm is coarse for this size; give its unit, as in 0.02mm",
                    tolerance * 1e3
                );
            }
            _ => {}
        }
        if let Some(found) = mesh.deviation.filter(|&found| Some(found) > tolerance) {
            tracing::warn!("in places it strays by {:.3} mm; a higher --resolution finds finer detail", found * 1e3);
        }
        if is("glb") && (self.units != Unit::M || self.up != UpChoice::Y) {
            tracing::warn!("other programs take a .glb to be in metres, with y up");
        }
        let turned = |it: Vec3| if self.up == UpChoice::Z { Vec3::new(it.x, -it.z, it.y) } else { it };
        for vertex in &mut mesh.vertices {
            vertex.position = (turned(vertex.position).as_dvec3() / self.units.metres()).as_vec3();
            vertex.normal = turned(vertex.normal);
        }
        if is("stl") { Ok(stl::encode(&mesh)) } else { glb::encode(&mesh, &materials) }
    }
}

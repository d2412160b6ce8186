//! What every model reader makes of a mesh, and the way from that to an asset.

pub(crate) mod mending;
#[cfg(any(feature = "obj", feature = "stl", feature = "ply", feature = "fbx"))]
pub(crate) mod normals;

use antumbra_data::{Assets, Displacement, Influence, Map, Material, MaterialId, Mesh, MeshId, Vertex};
use antumbra_world::MeshInstance;
use glam::Vec2;

use crate::error::Fallible;

/// What a list of indices draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Topology {
    Points,
    Lines,
    #[default]
    Triangles,
}

impl Topology {
    /// How many indices one of them takes.
    pub(crate) fn corners(self) -> usize {
        self as usize + 1
    }

    fn noun(self) -> &'static str {
        ["point", "line", "triangle"][self as usize]
    }
}

#[derive(Debug, Default)]
pub(crate) struct Geometry {
    pub(crate) topology: Topology,
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    /// The same number for each vertex.
    pub(crate) influences: Vec<Influence>,
    /// For each morph target, the vertices that it moves.
    pub(crate) targets: Vec<Vec<(u32, Displacement)>>,
    /// Texture coordinates past the two sets that a vertex holds, for [`Mesh::with_extra_uvs`].
    pub(crate) extra_uvs: Vec<Vec<Vec2>>,
}

/// Points and lines that wait for their size, each with the mesh that it is to fill.
pub(crate) type Thin = Vec<(MeshId, Geometry)>;

/// Geometry that is ready to be added to a model.
pub(crate) enum Finished {
    Mesh(Mesh),
    /// Points or lines, which get their size once the whole model is known.
    Thin {
        geometry: Geometry,
        is_lit: bool,
    },
}

impl Geometry {
    /// For geometry that has been [mended](Self::mend). Tangents are made for `normal_map`, if it is given. `is_lit`
    /// concerns only points and lines. `None` if there is nothing to draw.
    pub(crate) fn finish(self, normal_map: Option<Map>, is_lit: bool) -> Fallible<Option<Finished>> {
        Ok(match (self.topology, normal_map) {
            _ if self.indices.is_empty() => None,
            (Topology::Triangles, Some(map)) => {
                Some(Finished::Mesh(self.into_mesh()?.with_tangents(|vertex| map.uv_of(vertex))))
            }
            (Topology::Triangles, None) => Some(Finished::Mesh(self.into_mesh()?)),
            _ => Some(Finished::Thin { geometry: self, is_lit }),
        })
    }

    /// As [`Mesh::joint_count`].
    pub(crate) fn joint_count(&self) -> usize {
        let used = self.influences.iter().filter(|influence| influence.weight > 0.0);
        used.map(|influence| usize::from(influence.joint) + 1).max().unwrap_or(0)
    }

    pub(crate) fn into_mesh(self) -> Fallible<Mesh> {
        let (count, triangles) = (self.vertices.len(), bytemuck::try_cast_vec(self.indices));
        // Only a list with room for a part of a triangle needs to be copied.
        let triangles = triangles.unwrap_or_else(|(_, indices)| indices.as_chunks().0.to_vec());
        let mut mesh = Mesh::new(self.vertices, triangles).and_then(|mesh| mesh.with_skin(self.influences));
        for target in &self.targets {
            mesh = mesh.and_then(|mesh| mesh.with_target(&for_each_vertex(target, count)));
        }
        mesh.and_then(|mesh| self.extra_uvs.into_iter().try_fold(mesh, Mesh::with_extra_uvs))
            .map_err(|error| error.to_string())
    }

    /// Rebuilds the skin, the morph targets and the extra coordinates for new vertices. `origins` has, for each, the one that it copies among
    /// the `count` old ones.
    pub(crate) fn rig_as(&mut self, count: usize, origins: impl Iterator<Item = u32> + Clone) {
        let (each, old) = (self.influences.len() / count.max(1), &self.influences);
        self.influences = origins.clone().flat_map(|origin| &old[origin as usize * each..][..each]).copied().collect();
        for target in &mut self.targets {
            let old = for_each_vertex(target, count);
            *target = moved_only(origins.clone().map(|origin| old[origin as usize]));
        }
        for uvs in &mut self.extra_uvs {
            *uvs = origins.clone().map(|origin| uvs[origin as usize]).collect();
        }
    }
}

/// A morph target, from a displacement for each vertex.
pub(crate) fn moved_only(all: impl IntoIterator<Item = Displacement>) -> Vec<(u32, Displacement)> {
    (0..).zip(all).filter(|(_, displacement)| *displacement != Displacement::default()).collect()
}

fn for_each_vertex(target: &[(u32, Displacement)], count: usize) -> Vec<Displacement> {
    let mut all = vec![Displacement::default(); count];
    target.iter().for_each(|&(vertex, displacement)| all[vertex as usize] = displacement);
    all
}

impl Finished {
    /// Adds the mesh to `assets`. That of points or lines stays empty until it is made solid.
    pub(crate) fn add(self, material: MaterialId, thin: &mut Thin, assets: &mut Assets) -> Fallible<MeshInstance> {
        let (geometry, is_lit) = match self {
            Self::Mesh(mesh) => return Ok(MeshInstance::new(assets.meshes.add(mesh), material)),
            Self::Thin { geometry, is_lit } => (geometry, is_lit),
        };
        let mesh = assets.meshes.add(Geometry::default().into_mesh()?);
        thin.push((mesh, geometry));
        let flat = assets.materials.get(material).filter(|own| !is_lit && !own.unlit).map(unlit);
        Ok(MeshInstance::new(mesh, flat.map_or(material, |flat| assets.materials.add(flat))))
    }
}

/// As glTF asks for points and lines without normals: the sum of the base colour and the emission.
fn unlit(lit: &Material) -> Material {
    let mut material = *lit;
    material.color = (lit.color + lit.emissive.extend(0.0)).min(glam::Vec4::ONE);
    (material.unlit, material.transmission) = (true, 0.0);
    material
}

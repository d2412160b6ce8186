//! From polygons with a separate index for each attribute, to indexed triangles, lines and points.

use std::collections::{HashMap, HashSet};

use antumbra_data::{Assets, Displacement, Influence, MaterialId, Vertex, srgb_to_linear};
use antumbra_world::MeshInstance;
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::animations;
use super::convert::{affine, vector};
use super::materials::Materials;
use crate::error::Fallible;
use crate::files::Source;
use crate::geometry::{Geometry, Topology};
use crate::model::{Model, ModelNode};

/// A vertex keeps this many of its strongest joints.
const MOST_INFLUENCES: usize = 8;
/// How many of a control point's vertices a new corner is compared with.
const MOST_COMPARED: usize = 16;

/// Counts the nodes' meshes against the limits. Vertices that are split at seams are counted as they are made.
pub(super) fn count<'a>(nodes: impl Iterator<Item = &'a ufbx::Node>, source: Source) -> Fallible<()> {
    let mut seen = HashSet::new();
    for mesh in nodes.filter_map(|node| node.mesh.as_ref()).filter(|mesh| seen.insert(mesh.element.typed_id)) {
        source.budget.triangles.spend((mesh.num_triangles + mesh.num_line_faces + mesh.num_point_faces) as u64)?;
        source.budget.vertices.spend(mesh.num_vertices.min(mesh.num_indices) as u64)?;
    }
    Ok(())
}

/// Makes each mesh once for each list of materials that it is drawn with.
pub(super) struct Maker<'a> {
    materials: &'a Materials,
    origin: DVec3,
    source: Source<'a>,
    made: HashMap<(u32, Vec<u32>), Vec<MeshInstance>>,
    /// The meshes whose first making has used up what [`count`] spent on them.
    counted: HashSet<u32>,
}

impl<'a> Maker<'a> {
    pub(super) fn new(materials: &'a Materials, origin: DVec3, source: Source<'a>) -> Self {
        Self { materials, origin, source, made: HashMap::new(), counted: HashSet::new() }
    }

    /// Gives a node its parts, its joints and its morph weights.
    pub(super) fn furnish(
        &mut self,
        made: &mut ModelNode,
        node: &ufbx::Node,
        model: &mut Model,
        assets: &mut Assets,
    ) -> Fallible<()> {
        let Some(mesh) = node.mesh.as_deref() else { return Ok(()) };
        let key = (mesh.element.typed_id, node.materials.iter().map(|material| material.element.typed_id).collect());
        if !self.made.contains_key(&key) {
            let parts = self.parts_of(node, mesh, model, assets)?;
            self.made.insert(key.clone(), parts);
        }
        made.parts.clone_from(&self.made[&key]);
        made.weights = animations::shape_weights(mesh, |channel| channel.weight);
        let joint = |cluster: &ufbx::SkinCluster| {
            let (bone, inverse_bind) = (cluster.bone_node.as_ref()?, affine(&cluster.geometry_to_bone));
            inverse_bind.is_finite().then_some((bone.element.typed_id as usize, inverse_bind))
        };
        let joints =
            mesh.skin_deformers.iter().take(1).flat_map(|skin| &skin.clusters).map(joint).collect::<Option<_>>();
        let joints = joints.ok_or(format!("{}: a joint has no bone, or no finite bind matrix", name_of(node)));
        made.joints = self.source.tolerate(joints, "it is drawn without its skin")?.unwrap_or_default();
        Ok(())
    }

    fn parts_of(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        model: &mut Model,
        assets: &mut Assets,
    ) -> Fallible<Vec<MeshInstance>> {
        let (source, name, mut instances) = (self.source, name_of(node), Vec::new());
        let is_counted = self.counted.insert(mesh.element.typed_id);
        let mut prepaid = if is_counted { mesh.num_vertices.min(mesh.num_indices) } else { 0 };
        source.budget.triangles.spend(if is_counted { 0 } else { mesh.num_triangles as u64 })?;
        for part in &mesh.material_parts {
            let own = node.materials.get(part.index as usize).and_then(|material| self.materials.get(material));
            // Games keep masks in the colours of a textured mesh.
            let is_colored = mesh.vertex_color.exists && own.is_none_or(|(_, own)| own.maps.color.is_none());
            let material: MaterialId = own.map_or_else(|| self.materials.plain(is_colored), |(id, _)| id);
            let kinds = [
                (Topology::Triangles, part.num_triangles),
                (Topology::Lines, part.num_line_faces),
                (Topology::Points, part.num_point_faces),
            ];
            for (topology, _) in kinds.into_iter().filter(|(_, count)| *count > 0) {
                let mut corners = Corners::new(mesh, topology, self.origin, is_colored);
                if !corners.add_faces(part) {
                    source.flaw(format!("{name}: a face uses a vertex that is not there"), "such faces were dropped");
                }
                let made = corners.geometry.vertices.len();
                source.budget.vertices.spend(made.saturating_sub(prepaid) as u64)?;
                prepaid = prepaid.saturating_sub(made);
                let mut geometry = corners.with_rig(source)?;
                geometry.mend(&name, source);
                geometry.make_missing_normals(source.budget)?;
                if let Some(finished) = geometry.finish(own.and_then(|(_, own)| own.maps.normal), !is_colored)? {
                    instances.push(finished.add(material, &mut model.thin, assets)?);
                }
            }
        }
        Ok(instances)
    }
}

fn name_of(node: &ufbx::Node) -> String {
    if node.element.name.is_empty() { "its mesh".to_owned() } else { format!("mesh {:?}", &*node.element.name) }
}

/// Gathers the corners of one part. Those that agree in everything share a vertex.
struct Corners<'a> {
    mesh: &'a ufbx::Mesh,
    origin: DVec3,
    is_colored: bool,
    geometry: Geometry,
    /// For each control point, the newest vertex that was made from it.
    newest: HashMap<u32, u32>,
    /// For each vertex, its control point, and the vertex that was made from that before it.
    sources: Vec<(u32, Option<u32>)>,
}

impl<'a> Corners<'a> {
    fn new(mesh: &'a ufbx::Mesh, topology: Topology, origin: DVec3, is_colored: bool) -> Self {
        let geometry = Geometry { topology, ..Geometry::default() };
        Self { mesh, origin, is_colored, geometry, newest: HashMap::new(), sources: Vec::new() }
    }

    /// Adds the part's faces of this topology. Returns whether all of them had their vertices.
    fn add_faces(&mut self, part: &ufbx::MeshPart) -> bool {
        let (mesh, wanted, mut is_whole, mut corners) = (self.mesh, self.geometry.topology.corners(), true, Vec::new());
        let faces = part.face_indices.iter().filter_map(|&face| mesh.faces.get(face as usize).copied());
        for face in faces.filter(|face| (face.num_indices as usize).min(3) == wanted) {
            corners.clear();
            corners.extend(face.index_begin..face.index_begin + face.num_indices);
            if corners.iter().any(|&corner| mesh.vertex_indices[corner as usize] as usize >= mesh.vertices.len()) {
                is_whole = false;
                continue;
            }
            if corners.len() > 3 {
                corners.resize(3 * (corners.len() - 2), 0);
                let triangles = ufbx::triangulate_face(&mut corners, mesh, face);
                corners.truncate(3 * triangles as usize);
            }
            corners.iter().for_each(|&corner| self.add_corner(corner as usize));
        }
        is_whole
    }

    fn add_corner(&mut self, corner: usize) {
        let (point, vertex) = (self.mesh.vertex_indices[corner], self.vertex_at(corner));
        let same =
            self.made_from(point).take(MOST_COMPARED).find(|&made| self.geometry.vertices[made as usize] == vertex);
        let index = same.unwrap_or_else(|| {
            let index = self.geometry.vertices.len() as u32;
            self.geometry.vertices.push(vertex);
            self.sources.push((point, self.newest.insert(point, index)));
            index
        });
        self.geometry.indices.push(index);
    }

    fn made_from(&self, point: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.newest.get(&point).copied(), |&made| self.sources[made as usize].1)
    }

    fn vertex_at(&self, corner: usize) -> Vertex {
        fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
            values.get(*indices.get(corner)? as usize).copied()
        }
        let mesh = self.mesh;
        // Texture coordinates run up the image.
        let uv_of = |set: &ufbx::VertexVec2| {
            value(&set.values, &set.indices, corner)
                .map_or(Vec2::ZERO, |uv| Vec2::new(uv.x as f32, (1.0 - uv.y) as f32))
        };
        let position = vector(mesh.vertices[mesh.vertex_indices[corner] as usize]) - self.origin;
        let normal = value(&mesh.vertex_normal.values, &mesh.vertex_normal.indices, corner).map_or(DVec3::ZERO, vector);
        let mut vertex = Vertex::new(position.as_vec3(), normal.normalize_or_zero().as_vec3(), uv_of(&mesh.vertex_uv));
        vertex.second_uv = mesh.uv_sets.get(1).map_or(vertex.uv, |set| uv_of(&set.vertex_uv));
        if let Some(color) =
            value(&mesh.vertex_color.values, &mesh.vertex_color.indices, corner).filter(|_| self.is_colored)
        {
            // Some scanners write bytes.
            let encoded = DVec3::new(color.x, color.y, color.z).as_vec3();
            let encoded = if encoded.max_element() > 2.0 { encoded / 255.0 } else { encoded };
            vertex.color = Vec4::from((encoded.clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear), 1.0));
        }
        vertex
    }

    /// The geometry, with the mesh's skin and blend shapes.
    fn with_rig(mut self, source: Source) -> Fallible<Geometry> {
        let count = self.sources.len();
        if let Some(skin) = self.mesh.skin_deformers.first() {
            let each = skin.max_weights_per_vertex.min(MOST_INFLUENCES);
            for &(point, _) in &self.sources {
                let own = skin.vertices.get(point as usize);
                let weights =
                    own.and_then(|own| skin.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize));
                let influence = |weight: &ufbx::SkinWeight| {
                    Some(Influence { joint: weight.cluster_index.try_into().ok()?, weight: weight.weight as f32 })
                };
                let influences = weights.into_iter().flatten().filter_map(influence);
                self.geometry.influences.extend(influences.chain(std::iter::repeat(Influence::default())).take(each));
            }
        }
        for key in animations::channels_of(self.mesh).flat_map(|channel| &channel.keyframes) {
            let (shape, mut target) = (&key.shape, Vec::new());
            source.budget.numbers.spend((count + shape.offset_vertices.len()) as u64)?;
            for (entry, (&point, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
                let (mut by, share) =
                    (Displacement::default(), shape.offset_weights.get(entry).copied().unwrap_or(1.0));
                by.position = (vector(offset) * share).as_vec3();
                // Normals that are made later know nothing of these.
                let turn = shape.normal_offsets.get(entry).filter(|_| self.mesh.vertex_normal.exists);
                by.normal = turn.map_or(Vec3::ZERO, |&turn| (vector(turn) * share).as_vec3());
                target.extend(self.made_from(point).map(|vertex| (vertex, by)));
            }
            self.geometry.targets.push(target);
        }
        Ok(self.geometry)
    }
}

//! PLY files: scans and meshes, with colours or a texture, or points alone.

mod polygons;
mod rows;

use antumbra_data::{Assets, ColorSpace, Map, Vertex};
use glam::{DVec3, Vec2, Vec3};

use self::rows::{Row, Table};
use crate::error::Fallible;
use crate::files::Source;
use crate::geometry::{Geometry, Topology};
use crate::images::Encoded;
use crate::model::{Model, Surveyed, local_origin, plain_material};

const UNTEXTURED: &str = "drawn without its texture";

pub(crate) fn survey(source: Source) -> Fallible<Surveyed> {
    let table = Table::open(source.bytes()?)?;
    source.budget.vertices.spend(table.count("vertex"))?;
    source.budget.triangles.spend(table.count("face").saturating_add(table.count("edge")))?;
    let read = |name: String| {
        let bytes = source.read_companion(&name)?;
        Encoded { bytes: &bytes, name: &name }.measure(source.budget).map_err(|cause| format!("{name}: {cause}"))?;
        Ok((name, bytes))
    };
    let image = source.tolerate(table.texture_file().map(read).transpose(), UNTEXTURED)?.flatten();
    Ok(Box::new(move |assets| {
        let decode = |(name, bytes): (String, Vec<u8>)| {
            let texture = Encoded { bytes: &bytes, name: &name }.decode(ColorSpace::Srgb, source.importer);
            texture.map_err(|cause| format!("{name}: {cause}"))
        };
        let texture = source.tolerate(image.map(decode).transpose(), UNTEXTURED)?.flatten();
        let map = texture.map(|texture| Map::new(assets.textures.add(texture)));
        let (mut contents, is_cloud) = (Contents::default(), table.count("face") == 0 && table.count("edge") == 0);
        let faces_counted = table.count("face");
        table.for_each_row(source, |element, row| contents.take(element, row));
        contents.into_model(is_cloud, faces_counted, map, source, assets)
    }))
}

/// All that the file's rows hold.
#[derive(Default)]
struct Contents {
    /// What positions are measured from.
    origin: Option<DVec3>,
    vertices: Vec<Vertex>,
    has_vertex_colors: bool,
    /// Every face's corners, one face after another, and where each face ends.
    corners: Vec<u32>,
    ends: Vec<usize>,
    /// For each corner and for each face, where faces have them.
    corner_uvs: Vec<Vec2>,
    face_colors: Vec<Vec3>,
    edges: Vec<u32>,
}

impl Contents {
    fn take(&mut self, element: &str, row: Row) {
        // Texture coordinates run up the image.
        let flipped = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
        match element {
            "vertex" => {
                self.origin = self.origin.or(row.position.is_finite().then(|| local_origin(row.position)));
                let position = (row.position - self.origin.unwrap_or_default()).as_vec3();
                let mut vertex = Vertex::new(position, row.normal.normalize_or_zero(), flipped(row.uv));
                vertex.color = row.color().unwrap_or(Vec3::ONE).extend(1.0);
                self.has_vertex_colors |= row.color().is_some();
                self.vertices.push(vertex);
            }
            "face" if row.indices.len() >= 3 => {
                if row.corner_uvs.len() == 2 * row.indices.len() {
                    self.corner_uvs.resize(self.corners.len(), Vec2::ZERO);
                    self.corner_uvs.extend(row.corner_uvs.as_chunks().0.iter().map(|&uv| flipped(uv.into())));
                }
                self.face_colors.extend(row.color());
                self.corners.extend(&row.indices);
                self.ends.push(self.corners.len());
            }
            "edge" => self.edges.extend(row.edge.into_iter().flatten().filter(|_| !row.edge.contains(&None))),
            _ => {}
        }
    }

    fn into_model(
        mut self,
        is_cloud: bool,
        faces_counted: u64,
        map: Option<Map>,
        source: Source,
        assets: &mut Assets,
    ) -> Fallible<Model> {
        // A textured scan's colours are a coarser copy of its texture.
        if map.is_some() {
            self.vertices.iter_mut().for_each(|vertex| vertex.color = glam::Vec4::ONE);
        } else {
            self.corner_uvs.clear();
        }
        if map.is_some() || self.has_vertex_colors || self.face_colors.len() != self.ends.len() {
            self.face_colors.clear();
        }
        let is_colored = map.is_some() || self.has_vertex_colors || !self.face_colors.is_empty();
        let (mut model, mut material) = (Model::default(), plain_material(is_colored));
        material.maps.color = map;
        let (material, origin) = (assets.materials.add(material), self.origin.unwrap_or_default());

        let mut geometry = match (is_cloud, self.ends.is_empty()) {
            (false, false) => self.into_triangles(faces_counted, source)?,
            (false, true) => Geometry {
                topology: Topology::Lines,
                vertices: self.vertices,
                indices: self.edges,
                ..Geometry::default()
            },
            (true, _) => {
                let indices = (0..self.vertices.len() as u32).collect();
                Geometry { topology: Topology::Points, vertices: self.vertices, indices, ..Geometry::default() }
            }
        };
        geometry.mend("its mesh", source);
        geometry.make_missing_normals(source.budget)?;
        // A scan's colours already hold its light.
        let part = geometry.finish(None, !is_colored)?.map(|finished| finished.add(material, &mut model.thin, assets));
        Ok(model.with_only(Vec::from_iter(part.transpose()?), origin))
    }

    fn into_triangles(mut self, faces_counted: u64, source: Source) -> Fallible<Geometry> {
        let triangles = self.corners.len() - 2 * self.ends.len();
        source.budget.triangles.spend((triangles as u64).saturating_sub(faces_counted))?;
        if !(self.corner_uvs.is_empty() && self.face_colors.is_empty()) {
            source.budget.vertices.spend(self.corners.len().saturating_sub(self.vertices.len()) as u64)?;
            self.split_at_corners();
        }
        let (mut indices, mut start) = (Vec::with_capacity(3 * triangles), 0);
        for end in self.ends {
            polygons::triangulate(&self.corners[start..end], &self.vertices, &mut indices);
            start = end;
        }
        Ok(Geometry { vertices: self.vertices, indices, ..Geometry::default() })
    }

    /// Gives each corner a vertex with its face's texture coordinates and colour. Corners that agree share one.
    fn split_at_corners(&mut self) {
        let (mut made, mut shared, mut face) = (Vec::new(), std::collections::HashMap::new(), 0);
        for (corner, index) in self.corners.iter_mut().enumerate() {
            face += usize::from(corner == self.ends[face]);
            let Some(mut vertex) = self.vertices.get(*index as usize).copied() else {
                *index = u32::MAX;
                continue;
            };
            vertex.uv = self.corner_uvs.get(corner).copied().unwrap_or(vertex.uv);
            vertex.color = self.face_colors.get(face).map_or(vertex.color, |color| color.extend(1.0));
            let key = (*index, vertex.uv.to_array().map(f32::to_bits), vertex.color.to_array().map(f32::to_bits));
            *index = *shared.entry(key).or_insert_with(|| {
                made.push(vertex);
                made.len() as u32 - 1
            });
        }
        self.vertices = made;
    }
}

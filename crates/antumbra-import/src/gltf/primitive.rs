//! One primitive's indices and attributes.

use std::collections::HashMap;

use antumbra_data::{Displacement, Influence, Vertex};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::accessor::{self, Unpacked, Wanted};
use super::document::Document;
use super::lookup::known;
use crate::error::Fallible;
use crate::geometry::mending::keep_in_range;
use crate::geometry::{Geometry, Topology, moved_only};

/// What a primitive's JSON says of its size.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    mode: Mode,
    /// In its accessors.
    vertices: u64,
    corners: u64,
}

impl Counts {
    /// Spends as much of the budget as can be told without reading a buffer. `None` if it has no positions.
    pub(super) fn of(document: &Document, primitive: &Primitive) -> Fallible<Option<Self>> {
        let (mode, budget) = (known(primitive.mode, "mode")?, document.source.budget);
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(None) };
        let vertices = accessor::count(document, positions)?;
        let corners = primitive.indices.map_or(Ok(vertices), |index| accessor::count(document, index))?;
        let counts = Self { mode, vertices, corners };
        budget.triangles.spend(counts.items())?;
        budget.vertices.spend(counts.vertices_spent()).map(|()| Some(counts))
    }

    /// Triangles, lines or points. The last two cost more once they are made solid.
    fn items(self) -> u64 {
        match self.mode {
            Mode::Triangles => self.corners / 3,
            Mode::TriangleStrip | Mode::TriangleFan => self.corners.saturating_sub(2),
            Mode::Lines => self.corners / 2,
            Mode::Points | Mode::LineLoop | Mode::LineStrip => self.corners,
        }
    }

    /// Exporters may give a thousand primitives the same million vertices, of which each uses few. Only those count.
    fn picks_vertices(self) -> bool {
        self.corners < self.vertices
    }

    fn vertices_spent(self) -> u64 {
        if self.picks_vertices() { 0 } else { self.vertices }
    }
}

/// A primitive's points, lines or triangles, and where its vertices are to be found.
pub(super) struct Connectivity {
    topology: Topology,
    indices: Vec<u32>,
    /// How many elements each attribute must have.
    total: u64,
    /// Those that are used, if not all.
    picks: Option<Vec<u32>>,
    unpacked: HashMap<usize, Vec<Vec4>>,
}

impl Connectivity {
    /// Spends what `counts` left unspent. `part` names it in warnings.
    pub(super) fn read(document: &Document, primitive: &Primitive, counts: Counts, part: &str) -> Fallible<Self> {
        let (source, total) = (document.source, counts.vertices);
        if let Some(Unpacked { indices, count, attributes }) = unpack(document, primitive)? {
            // The stream's own counts hold, and some exporters' accessors disagree with them.
            source.budget.triangles.spend((indices.len() as u64 / 3).saturating_sub(counts.items()))?;
            source.budget.vertices.spend(count.saturating_sub(counts.vertices_spent()))?;
            return Ok(Self {
                topology: Topology::Triangles,
                indices,
                total: count,
                picks: None,
                unpacked: attributes,
            });
        }
        let stored = primitive.indices.map(|index| accessor::indices(document, index)).transpose()?;
        let (topology, mut indices) = listed(stored.unwrap_or_else(|| (0..total as u32).collect()), counts.mode);
        keep_in_range(&mut indices, topology, total, part, source);
        let picks = counts.picks_vertices().then(|| {
            let mut picks = indices.clone();
            picks.sort_unstable();
            picks.dedup();
            picks.shrink_to_fit();
            indices.iter_mut().for_each(|index| *index = picks.partition_point(|pick| pick < index) as u32);
            picks
        });
        source.budget.vertices.spend(picks.as_ref().map_or(0, Vec::len) as u64)?;
        Ok(Self { topology, indices, total, picks, unpacked: HashMap::new() })
    }
}

/// Draco is lossy, so this is `None` if the file has an uncompressed copy too.
#[cfg(feature = "draco")]
fn unpack(document: &Document, primitive: &Primitive) -> Fallible<Option<Unpacked>> {
    let is_plain = |index: &Index<Accessor>| {
        document.root.accessors.get(index.value()).is_some_and(|accessor| accessor.buffer_view.is_some())
    };
    match primitive.attributes.values().chain(&primitive.indices).all(is_plain) {
        true => Ok(None),
        false => super::draco::unpack(document, primitive),
    }
}

#[cfg(not(feature = "draco"))]
fn unpack(_: &Document, _: &Primitive) -> Fallible<Option<Unpacked>> {
    Ok(None)
}

/// Strips, fans and loops become plain lists.
fn listed(mut indices: Vec<u32>, mode: Mode) -> (Topology, Vec<u32>) {
    let threes = indices.windows(3);
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines | Mode::Triangles => {
            let topology = if mode == Mode::Lines { Topology::Lines } else { Topology::Triangles };
            indices.truncate(indices.len() - indices.len() % topology.corners());
            (topology, indices)
        }
        Mode::LineStrip | Mode::LineLoop => {
            indices.extend(indices.first().copied().filter(|_| mode == Mode::LineLoop && indices.len() > 2));
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        Mode::TriangleStrip => (
            Topology::Triangles,
            threes.enumerate().flat_map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]]).collect(),
        ),
        Mode::TriangleFan => (Topology::Triangles, threes.flat_map(|three| [three[1], three[2], indices[0]]).collect()),
    }
}

/// Reads a primitive's attributes, for the vertices that it uses.
pub(super) struct Attributes<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) primitive: &'a Primitive,
    pub(super) connectivity: Connectivity,
    /// Names it in warnings.
    pub(super) part: &'a str,
}

pub(super) struct Read {
    pub(super) geometry: Geometry,
    pub(super) has_normals: bool,
    pub(super) has_tangents: bool,
}

impl Attributes<'_> {
    fn vectors(&self, index: Index<Accessor>) -> Fallible<Vec<Vec4>> {
        let Connectivity { total, picks, unpacked, .. } = &self.connectivity;
        let stored = || accessor::vectors(self.document, index, Wanted { of: *total, picks: picks.as_deref() });
        unpacked.get(&index.value()).cloned().map_or_else(stored, Ok)
    }

    /// `None` if it has no such attribute, or one that cannot be read, which is a flaw.
    pub(super) fn optional(&self, semantic: Semantic) -> Fallible<Option<Vec<Vec4>>> {
        let name = semantic.to_string();
        self.tolerated(self.primitive.attributes.get(&Valid(semantic)).copied(), &name)
    }

    fn tolerated(&self, index: Option<Index<Accessor>>, name: &str) -> Fallible<Option<Vec<Vec4>>> {
        let Some(index) = index else { return Ok(None) };
        let values = self.vectors(index).map_err(|cause| format!("{}: {cause}", self.part));
        self.document.source.tolerate(values, &format!("it is drawn without its {name}"))
    }

    /// Its vertices, with positions alone.
    pub(super) fn bare_vertices(&self) -> Fallible<Vec<Vertex>> {
        let positions = self.primitive.attributes.get(&Valid(Semantic::Positions)).ok_or("it has no positions")?;
        let vertex = |position: Vec4| Vertex::new(position.xyz(), Vec3::ZERO, Vec2::ZERO);
        Ok(self.vectors(*positions)?.into_iter().map(vertex).collect())
    }

    /// Gives the vertices all that is left but their texture coordinates.
    pub(super) fn complete(self, mut vertices: Vec<Vertex>) -> Fallible<Read> {
        let mut attribute = |semantic: Semantic, set: fn(&mut Vertex, Vec4)| -> Fallible<bool> {
            let set_all =
                |values: Vec<_>| vertices.iter_mut().zip(values).for_each(|(vertex, value)| set(vertex, value));
            Ok(self.optional(semantic)?.map(set_all).is_some())
        };
        let has_normals = attribute(Semantic::Normals, |vertex, value| vertex.normal = value.xyz())?;
        // glTF says to ignore tangents that come without normals.
        let has_tangents = has_normals && attribute(Semantic::Tangents, |vertex, value| vertex.tangent = value)?;
        attribute(Semantic::Colors(0), |vertex, value| vertex.color = value)?;

        let influences = self.influences(vertices.len())?;
        let targets = self.primitive.targets.iter().flatten();
        let targets =
            targets.map(|target| self.target(target, vertices.len(), has_normals)).collect::<Fallible<_>>()?;
        let Connectivity { topology, indices, .. } = self.connectivity;
        let mut geometry = Geometry { topology, vertices, indices, influences, targets, extra_uvs: Vec::new() };
        geometry.mend(self.part, self.document.source);
        Ok(Read { geometry, has_normals, has_tangents })
    }

    /// From sets of four joints and their weights.
    fn influences(&self, vertices: usize) -> Fallible<Vec<Influence>> {
        let mut sets = Vec::new();
        while let Some(set) = self
            .optional(Semantic::Joints(sets.len() as u32))?
            .zip(self.optional(Semantic::Weights(sets.len() as u32))?)
        {
            sets.push(set);
        }
        let of_vertex = |vertex: usize| {
            let four = move |(joints, weights): &(Vec<Vec4>, Vec<Vec4>)| {
                [0, 1, 2, 3].map(|lane| Influence { joint: joints[vertex][lane] as u16, weight: weights[vertex][lane] })
            };
            sets.iter().flat_map(four)
        };
        Ok((0..vertices).flat_map(of_vertex).collect())
    }

    fn target(&self, target: &MorphTarget, vertices: usize, has_normals: bool) -> Fallible<Vec<(u32, Displacement)>> {
        self.document.source.budget.numbers.spend(vertices as u64)?;
        let mut all = vec![Displacement::default(); vertices];
        let mut attribute = |index, part: fn(&mut Displacement) -> &mut Vec3| -> Fallible<()> {
            let values = self.tolerated(index, "morph target")?.into_iter().flatten();
            all.iter_mut().zip(values).for_each(|(displacement, value)| *part(displacement) = value.xyz());
            Ok(())
        };
        attribute(target.positions, |displacement| &mut displacement.position)?;
        attribute(target.normals.filter(|_| has_normals), |displacement| &mut displacement.normal)?;
        attribute(target.tangents, |displacement| &mut displacement.tangent)?;
        Ok(moved_only(all))
    }
}

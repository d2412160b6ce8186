//! A model's meshes: first counted, then connected, and then made.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use antumbra_data::{Assets, Material, MaterialId};
use antumbra_world::MeshInstance;
use gltf::json::Index;
use gltf::json::mesh::Primitive;
use rayon::prelude::*;

use super::document::Document;
use super::lookup::item;
use super::materials::Loaded;
use super::primitive::{Attributes, Connectivity, Counts, Read};
use super::{uv_sets, variants};
use crate::error::Fallible;
use crate::geometry::{Finished, Thin};

const LEFT_OUT: &str = "that primitive is left out";

/// One primitive of one mesh.
pub(super) struct Part {
    mesh: usize,
    primitive: usize,
    /// `None` is glTF's default.
    pub(super) material: Option<usize>,
    counts: Counts,
}

impl Part {
    fn name(&self) -> String {
        name_of(self.mesh, self.primitive)
    }

    fn primitive<'a>(&self, document: &'a Document) -> &'a Primitive {
        &document.root.meshes[self.mesh].primitives[self.primitive]
    }

    fn tolerate<T>(&self, document: &Document, read: Fallible<T>) -> Fallible<Option<T>> {
        document.source.tolerate(read.map_err(|cause| format!("{}: {cause}", self.name())), LEFT_OUT)
    }
}

fn name_of(mesh: usize, primitive: usize) -> String {
    if primitive == 0 { format!("mesh {mesh}") } else { format!("mesh {mesh}, primitive {primitive}") }
}

/// Lists the parts of the meshes that are `used`, and counts them against the limits from the JSON alone.
pub(super) fn count(document: &Document, used: &BTreeSet<usize>, variant: Option<usize>) -> Fallible<Vec<Part>> {
    let (source, mut parts) = (document.source, Vec::new());
    for &mesh in used {
        let found = source.tolerate(item(&document.root.meshes, Index::new(mesh as u32), "mesh"), "it is left out")?;
        for (primitive, described) in found.into_iter().flat_map(|found| &found.primitives).enumerate() {
            let named = |cause| format!("{}: {cause}", name_of(mesh, primitive));
            let counts = source.tolerate(Counts::of(document, described).map_err(named), LEFT_OUT)?;
            let Some(counts) = counts.flatten() else { continue };
            let material =
                source.tolerate(material_of(document, described, variant).map_err(named), "it has the default")?;
            parts.push(Part { mesh, primitive, material: material.flatten(), counts });
        }
    }
    Ok(parts)
}

fn material_of(document: &Document, primitive: &Primitive, variant: Option<usize>) -> Fallible<Option<usize>> {
    let varied = variant.map_or(Ok(None), |variant| variants::material_of(primitive, variant))?;
    let material = varied.or(primitive.material.map(|index| index.value()));
    material.iter().try_for_each(|&index| item(&document.materials, Index::new(index as u32), "material").map(drop))?;
    Ok(material)
}

/// Reads their indices, which tell how many vertices they use.
pub(super) fn survey(document: &Document, parts: Vec<Part>) -> Fallible<Vec<(Part, Connectivity)>> {
    let connect = |part: Part| {
        let connectivity = Connectivity::read(document, part.primitive(document), part.counts, &part.name());
        Ok(part.tolerate(document, connectivity)?.map(|connectivity| (part, connectivity)))
    };
    parts.into_par_iter().map(connect).filter_map(Fallible::transpose).collect()
}

/// What the file's meshes and materials have become, by their indices there.
pub(super) struct Made {
    pub(super) instances: HashMap<usize, Vec<MeshInstance>>,
    pub(super) materials: HashMap<Option<usize>, Vec<(MaterialId, Material)>>,
}

/// Makes the parts and adds their materials.
pub(super) fn load(
    document: &Document,
    parts: Vec<(Part, Connectivity)>,
    materials: &HashMap<Option<usize>, Loaded>,
    thin: &mut Thin,
    assets: &mut Assets,
) -> Fallible<Made> {
    let make = |(part, connectivity): (Part, Connectivity)| {
        let attributes = Attributes { document, primitive: part.primitive(document), connectivity, part: &part.name() };
        let made = part.tolerate(document, read(attributes, &materials[&part.material]))?.flatten();
        Ok(made.map(|(finished, material)| (part, finished, material)))
    };
    let made: Vec<_> = parts.into_par_iter().map(make).filter_map(Fallible::transpose).collect::<Fallible<_>>()?;

    // One of the file's materials may become several, where its parts' texture coordinates differ.
    let mut all_forms = BTreeMap::<_, Vec<Material>>::new();
    let place_of = |(part, _, material): &(Part, Finished, Material)| {
        let forms = all_forms.entry(part.material).or_default();
        let place = forms.iter().position(|form| form == material).unwrap_or(forms.len());
        forms.extend((place == forms.len()).then_some(*material));
        place
    };
    let places: Vec<_> = made.iter().map(place_of).collect();
    let add_all = |(index, forms): (_, Vec<Material>)| {
        (index, forms.into_iter().map(|form| (assets.materials.add(form), form)).collect::<Vec<_>>())
    };
    let ids: HashMap<_, _> = all_forms.into_iter().map(add_all).collect();

    let mut instances = HashMap::<_, Vec<_>>::new();
    for ((part, finished, _), place) in made.into_iter().zip(places) {
        instances.entry(part.mesh).or_default().push(finished.add(ids[&part.material][place].0, thin, assets)?);
    }
    Ok(Made { instances, materials: ids })
}

/// With the material as it suits these vertices. `None` if there is nothing to draw.
fn read(attributes: Attributes, loaded: &Loaded) -> Fallible<Option<(Finished, Material)>> {
    let mut vertices = attributes.bare_vertices()?;
    let (material, extra_uvs) = uv_sets::assign(&attributes, loaded, &mut vertices)?;
    let Read { mut geometry, has_normals, has_tangents } = attributes.complete(vertices)?;
    geometry.extra_uvs = extra_uvs;
    let map = material.maps.normal.or(material.maps.clearcoat_normal).or(material.maps.anisotropy);
    let finished = match geometry.finish(map.filter(|_| !has_tangents), has_normals)? {
        // Anisotropy has a direction even without a map.
        Some(Finished::Mesh(mesh)) if !has_tangents && map.is_none() && material.anisotropy > 0.0 => {
            Some(Finished::Mesh(mesh.with_tangents(|vertex| vertex.uv)))
        }
        finished => finished,
    };
    Ok(finished.map(|finished| (finished, material)))
}

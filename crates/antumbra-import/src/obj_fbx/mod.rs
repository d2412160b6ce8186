//! FBX and OBJ, which the `ufbx` crate reads into the same kind of scene.

mod animations;
mod convert;
mod materials;
mod meshes;
#[cfg(feature = "obj")]
pub(crate) mod obj;
mod textures;

use antumbra_world::Transform;
use glam::{DQuat, DVec3};
use ufbx::{ElementType, ErrorType, IndexErrorHandling, LoadOpts, SceneRoot};

use self::convert::{allocator, vector};
use crate::error::Fallible;
use crate::files::Source;
use crate::model::{Model, ModelNode, Surveyed};
use crate::scale::thickened;

#[cfg(feature = "fbx")]
pub(crate) fn survey_fbx(source: Source) -> Fallible<Surveyed> {
    let mut options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_unit_meters: 1.0,
        // Nodes of their own stand in for what glTF's hierarchy cannot say.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ..LoadOpts::default()
    };
    // `Importer::up` overrides the file's axes, so they are converted only without it.
    if source.importer.up.is_none() {
        options.target_axes = ufbx::CoordinateAxes::right_handed_y_up();
    }
    survey(parse(&source.bytes()?, "FBX", options, source)?, DVec3::ZERO, "", source)
}

/// `ufbx` opens no file itself.
fn parse(bytes: &[u8], format: &str, mut options: LoadOpts, source: Source) -> Fallible<SceneRoot> {
    (options.temp_allocator, options.result_allocator) = (allocator(source), allocator(source));
    options.index_error_handling = IndexErrorHandling::NoIndex;
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::MemoryLimit => format!("it unfolds to more than the limit of {} bytes", source.budget.bytes.most()),
        ErrorType::Unknown => format!("not a valid {format} file; is it damaged, or cut short?"),
        _ => format!("not a valid {format} file: {} {}", error.description, error.info()).trim_end().to_owned(),
    })
}

/// Positions are stored from `origin`. Images are named from `folder`, within the model's own.
fn survey<'a>(scene: SceneRoot, origin: DVec3, folder: &str, source: Source<'a>) -> Fallible<Surveyed<'a>> {
    let is_shown = shown(&scene);
    let nodes = || (&scene.nodes).into_iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown).map(|(node, _)| node);
    let parts_of = |node: &ufbx::Node| node.mesh.as_ref().map_or(0, |mesh| mesh.material_parts.len());
    source.budget.entities.spend((scene.nodes.len() + nodes().map(parts_of).sum::<usize>()) as u64)?;
    meshes::count(nodes(), source)?;
    let materials = materials::survey(&scene, nodes(), folder, source)?;
    if scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len() > 0 {
        source.notice("drawn without its curves and NURBS surfaces; export them as meshes");
    }
    Ok(Box::new(move |assets| {
        let (mut model, materials) = (Model::default(), materials.load(source, assets)?);
        let mut maker = meshes::Maker::new(&materials, origin, source);
        for (index, node) in (&scene.nodes).into_iter().enumerate() {
            let mut made = ModelNode {
                name: Some(node.element.name.to_string()).filter(|name| !name.is_empty()),
                parent: parent_of(node).filter(|&parent| parent < index),
                transform: transform_of(node, source),
                ..ModelNode::default()
            };
            if made.parent.is_none() {
                made.transform.translation += origin;
            }
            if is_shown[index] {
                maker.furnish(&mut made, node, &mut model, assets)?;
            }
            model.nodes.push(made);
        }
        model.clips = animations::load(&scene, source)?;
        Ok(model)
    }))
}

/// `ufbx` lists each node after its parent, at the place that is its id.
fn parent_of(node: &ufbx::Node) -> Option<usize> {
    node.parent.as_ref().map(|parent| parent.element.typed_id as usize)
}

/// For each node, whether it is visible. Of a group of levels of detail, only the first is.
fn shown(scene: &ufbx::Scene) -> Vec<bool> {
    let mut is_shown = Vec::with_capacity(scene.nodes.len());
    for node in &scene.nodes {
        let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ElementType::LodGroup);
        let finest = group.and_then(|group| group.children.first());
        let is_coarse = finest.is_some_and(|finest| finest.element.typed_id != node.element.typed_id);
        is_shown.push(
            node.visible && !is_coarse && parent_of(node).and_then(|parent| is_shown.get(parent)) != Some(&false),
        );
    }
    is_shown
}

fn transform_of(node: &ufbx::Node, source: Source) -> Transform {
    let ufbx::Transform { translation, rotation, scale } = node.local_transform;
    let rotation = DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w).normalize();
    let transform = Transform { translation: vector(translation), rotation, scale: thickened(vector(scale)) };
    if transform.affine().as_affine3().is_finite() {
        return transform;
    }
    source.flaw(
        format!("node {:?}: its transform is not finite", &*node.element.name),
        "it stands where its parent does",
    );
    Transform::default()
}

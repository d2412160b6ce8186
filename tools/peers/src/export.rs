//! A frame's meshes and materials, in files that Mitsuba reads.

use std::path::Path;

use antumbra_data::{Alpha, FrameData, Instance, Material, Mesh};
use serde_json::{Value, json};

use crate::Result;

/// Writes a PLY for each instance, and the colour textures. Returns a description of each.
pub(crate) fn shapes(frame: &FrameData, folder: &Path) -> Result<Vec<Value>> {
    let shape = |(index, (_, instance)): (usize, &(_, Instance))| {
        let mesh = frame.assets.meshes.get(instance.mesh).ok_or("an instance has no mesh")?;
        let material = frame.assets.materials.get(instance.material).ok_or("an instance has no material")?;
        let [ply, png, mask] = ["ply", "png", "alpha.png"].map(|extension| folder.join(format!("{index}.{extension}")));
        std::fs::write(&ply, as_ply(mesh, instance, material))?;
        let texture = material.maps.color.and_then(|map| frame.assets.textures.get(map.texture));
        if let Some(texture) = texture {
            let [width, height] = texture.size();
            let tint = material.color.truncate().map(|channel| channel.powf(1.0 / 2.2));
            let texels = texture.texels().chunks(4);
            let tinted =
                texels.clone().flat_map(|texel| [0, 1, 2].map(|at| (f32::from(texel[at]) * tint[at]).round() as u8));
            image::save_buffer(&png, &tinted.collect::<Vec<_>>(), width, height, image::ColorType::Rgb8)?;
            let cut: Vec<_> = texels.map(|texel| if texel[3] < 128 { 0 } else { 255 }).collect();
            image::save_buffer(&mask, &cut, width, height, image::ColorType::L8)?;
        }
        Ok(json!({
            "file": ply,
            "color": material.color.truncate().to_array(),
            "texture": texture.map(|_| png),
            "mask": texture.filter(|_| material.alpha != Alpha::Opaque).map(|_| mask),
            "flat": mesh.vertices().iter().all(|vertex| vertex.normal == glam::Vec3::ZERO),
            "emissive": material.emissive.to_array(),
            "metallic": material.metallic,
            "roughness": material.roughness,
            "specular": material.specular,
            "transmission": material.transmission,
            "ior": material.ior,
        }))
    };
    frame.writes.iter().enumerate().map(shape).collect()
}

fn as_ply(mesh: &Mesh, Instance { pose, .. }: &Instance, material: &Material) -> Vec<u8> {
    let properties =
        ["x", "y", "z", "nx", "ny", "nz", "u", "v"].map(|name| format!("property float {name}\n")).concat();
    let (vertices, faces) = (mesh.vertices().len(), mesh.triangles().len());
    let mut bytes = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n{properties}\
         element face {faces}\nproperty list uchar uint vertex_indices\nend_header\n"
    )
    .into_bytes();
    for vertex in mesh.vertices() {
        let position = pose.position().as_vec3() + pose.basis * vertex.position;
        let normal = (pose.basis.inverse().transpose() * vertex.normal).normalize_or(glam::Vec3::Y);
        let uv = material.maps.color.map_or(vertex.uv, |map| map.uv_of(vertex));
        bytes.extend(
            [&position.to_array()[..], &normal.to_array(), &uv.to_array()]
                .concat()
                .into_iter()
                .flat_map(f32::to_le_bytes),
        );
    }
    for triangle in mesh.triangles() {
        bytes.push(3);
        bytes.extend(triangle.iter().flat_map(|index| index.to_le_bytes()));
    }
    bytes
}

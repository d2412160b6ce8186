//! The rest of glTF: materials, lights, cameras, scenes, and the ways to store geometry.

use std::f32::consts::FRAC_PI_2;

use antumbra_data::{Alpha, ColorSpace, LightKind, Orthographic};
use glam::{DVec3, Vec2, Vec3};
use optimesh::{indexcodec, vertexcodec};
use serde_json::json;

use crate::gltf::{Gltf, data_uri};
use crate::{assert_refused, positions};

/// With a red image for texture 0.
fn textured(format: image::ImageFormat) -> Gltf {
    let (mut file, mut bytes) = (Gltf::new(), std::io::Cursor::new(Vec::new()));
    image::RgbImage::from_pixel(2, 2, [255, 0, 0].into()).write_to(&mut bytes, format).unwrap();
    file.push("images", json!({"uri": data_uri(bytes.get_ref())}));
    file.push("textures", json!({"source": 0}));
    file
}

#[test]
fn each_material_extension_sets_its_factors_and_its_maps() {
    let (mut file, map) = (textured(image::ImageFormat::Png), json!({"index": 0}));
    file.json["materials"][0] = json!({"alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0], "extensions": {
        "KHR_materials_emissive_strength": {"emissiveStrength": 8},
        "KHR_materials_ior": {"ior": 2},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [3, 2, 1], "specularTexture": map, "specularColorTexture": map},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.25, "clearcoatRoughnessFactor": 0.75, "clearcoatNormalTexture": {"index": 0, "scale": 2}},
        "KHR_materials_transmission": {"transmissionFactor": 7, "transmissionTexture": map},
    }});
    let frame = file.at(0.0).unwrap();
    let it = frame.assets.materials.get(frame.writes[0].1.material).unwrap();
    assert_eq!(
        [it.ior, it.specular, it.clearcoat, it.clearcoat_roughness, it.transmission],
        [2.0, 0.5, 0.25, 0.75, 1.0]
    );
    assert_eq!(
        (it.emissive, it.specular_color, it.alpha),
        (Vec3::new(8.0, 4.0, 0.0), Vec3::new(3.0, 2.0, 1.0), Alpha::Blend)
    );
    let maps =
        [it.maps.specular, it.maps.transmission, it.maps.clearcoat_normal, it.maps.specular_color].map(Option::unwrap);
    let is_color = maps.map(|map| frame.assets.textures.get(map.texture).unwrap().color_space == ColorSpace::Srgb);
    assert_eq!(
        (is_color, maps[2].strength, frame.assets.textures.iter().count()),
        ([false, false, false, true], 2.0, 2)
    );

    file.json["materials"][0] = json!({"extensions": {"KHR_materials_unlit": {}}});
    assert!(file.first_at(0.0).1.unlit);
}

#[test]
fn a_map_takes_any_set_of_coordinates_through_its_transform() {
    let mut file = textured(image::ImageFormat::Png);
    file.attribute("TEXCOORD_0", "VEC2", &[0.25; 6]);
    file.attribute("TEXCOORD_2", "VEC2", &[1.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
    let transform =
        json!({"KHR_texture_transform": {"offset": [5, 5], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 2}});
    file.json["materials"][0] = json!({"emissiveTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}});
    let (mesh, material) = file.first_at(0.0);
    let [color, emissive] =
        [material.maps.color, material.maps.emissive].map(|map| map.unwrap().uv_of(&mesh.vertices()[0]));
    assert!(color.abs_diff_eq(Vec2::new(5.0, 3.0), 1e-5) && emissive == Vec2::splat(0.25), "{color} and {emissive}");
}

#[test]
fn a_webp_image_is_taken_before_its_fallback() {
    let mut file = textured(image::ImageFormat::WebP);
    file.json["textures"][0] = json!({"source": 9, "extensions": {"EXT_texture_webp": {"source": 0}}});
    (file.json["materials"][0], file.json["extensionsRequired"]) =
        (json!({"emissiveTexture": {"index": 0}}), json!(["EXT_texture_webp"]));
    assert_eq!(file.at(0.0).unwrap().assets.textures.iter().next().unwrap().1.texels()[..4], [255, 0, 0, 255]);
}

#[test]
fn quantized_interleaved_and_sparse_accessors_give_their_numbers() {
    let mut file = Gltf::new();
    let view = file.view(bytemuck::cast_slice::<i16, _>(&[0, 0, 0, 9, 32767, 0, 0, 9, 0, -32768, 0, 9]));
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    let (indices, values) = (file.view(&[0]), file.view(bytemuck::cast_slice::<i16, _>(&[0, 0, 32767])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    file.json["accessors"][0] = json!({"bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 3, "sparse": sparse});
    file.attribute("NORMAL", "VEC3", &[f32::NAN; 9]);
    let mesh = file.first_at(0.0).0;
    assert_eq!(
        mesh.vertices().iter().map(|it| it.position + it.normal).collect::<Vec<_>>(),
        [Vec3::Z, Vec3::X, Vec3::NEG_Y]
    );
}

#[test]
fn meshopt_views_unpack_to_the_same_mesh_and_a_damaged_one_is_refused() {
    // For the exponential filter: mantissas of 4 with an exponent of −2.
    let words = [0, 0, 0, 1, 0, 0, 0, 1, 0].map(|one: u32| one * 0xfe00_0004);
    let (mut vertices, mut indices) = (vec![0; 1000], vec![0; 1000]);
    let length = vertexcodec::encode_vertex_buffer(&mut vertices, bytemuck::cast_slice(&words), 3, 12);
    vertices.truncate(length);
    let length = indexcodec::encode_index_buffer(&mut indices, &[0_u32, 1, 2]);
    indices.truncate(length);

    let (plain, mut file) = (Gltf::new().first_at(0.0).0, Gltf::new());
    let streams = [vertices.clone(), indices.clone()];
    file.json["buffers"][0] =
        json!({"uri": "gone.bin", "byteLength": 42, "extensions": {"EXT_meshopt_compression": {"fallback": true}}});
    for (bytes, stride, mode, filter) in
        [(vertices, 12, "ATTRIBUTES", "EXPONENTIAL"), (indices, 2, "TRIANGLES", "NONE")]
    {
        let view = file.view(&bytes);
        let packed = json!({"buffer": view, "byteLength": bytes.len(), "byteStride": stride, "count": 3, "mode": mode, "filter": filter});
        file.json["bufferViews"][view] =
            json!({"buffer": 0, "byteLength": 3 * stride, "extensions": {"EXT_meshopt_compression": packed}});
    }
    file.json["accessors"][0]["bufferView"] = 1.into();
    let accessor =
        file.push("accessors", json!({"bufferView": 2, "componentType": 5123, "type": "SCALAR", "count": 3}));
    file.json["meshes"][0]["primitives"][0]["indices"] = accessor.into();
    assert_eq!(file.first_at(0.0).0, plain);

    let whole = file.json.clone();
    for (field, value, cause) in
        [("byteLength", 20, "damaged"), ("byteStride", 7, "does not suit"), ("count", 1 << 30, "limit")]
    {
        file.json.clone_from(&whole);
        file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"][field] = value.into();
        assert_refused(file.at(0.0), cause);
    }
    let with_byte = |(buffer, at, byte): (usize, usize, u8)| {
        let mut bytes = streams[buffer - 1].clone();
        *bytes.get_mut(at)? = byte;
        file.json.clone_from(&whole);
        file.json["buffers"][buffer]["uri"] = crate::gltf::data_uri(&bytes).into();
        Some(file.open().is_ok())
    };
    let edits = (0..2 * 99 * 16).map(|it| (1 + it % 2, it / 32, (it / 2 % 16 * 17) as u8));
    let outcomes: Vec<_> = edits.filter_map(with_byte).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn instances_stand_within_their_node_and_leave_its_children_alone() {
    let mut file = Gltf::new();
    let translations = file.floats("VEC3", &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}});
    file.json["nodes"] =
        json!([{"mesh": 0, "scale": [3, 3, 3], "children": [1], "extensions": instancing}, {"mesh": 0}]);
    assert_eq!(positions(&file.at(0.0).unwrap()), [[3.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0; 3]]);
}

#[test]
fn a_model_with_lights_gets_no_sky_unless_they_are_all_off() {
    let lit_by = |candela: f64| {
        let mut file = Gltf::new();
        let spot = json!({"type": "spot", "intensity": candela, "range": 50, "spot": {"outerConeAngle": 1}});
        file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [spot]}});
        file.push("nodes", json!({"translation": [0, 0, 10], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        file.at(0.0).unwrap()
    };
    let frame = lit_by(200.0);
    let spot = LightKind::Spot { position: DVec3::Z * 10.0, range: 50.0, direction: Vec3::NEG_Z, cone: [0.0, 1.0] };
    assert_eq!((frame.lights.len(), frame.lights[0].kind, frame.sky.zenith), (1, spot, Vec3::ZERO));
    assert!(matches!(lit_by(0.0).lights[..], [sun] if matches!(sun.kind, LightKind::Directional { .. })));
}

#[test]
fn a_scene_and_a_camera_are_chosen_by_name_or_by_number() {
    let mut file = Gltf::new();
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    file.push(
        "cameras",
        json!({"name": "flat", "type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}),
    );
    file.json["nodes"] =
        json!([{"mesh": 0}, {"camera": 0, "translation": [1, 0, 0]}, {"name": "rig", "camera": 1, "scale": [5, 5, 5]}]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"name": "studio", "nodes": [2, 1]}]);
    file.importer.scene = Some("studio".to_owned());
    assert!(file.at(0.0).is_ok_and(|it| it.writes.is_empty() && it.camera.eye == DVec3::X));
    for name in ["1", "flat", "rig"] {
        file.importer.camera = Some(name.to_owned());
        assert!(file.at(0.0).is_ok_and(
            |it| it.camera.is_sound() && it.camera.orthographic == Some(Orthographic { height: 4.0, far: 9.0 })
        ));
    }
    file.importer.scene = Some("0".to_owned());
    assert_refused(file.at(0.0), r#"camera "rig""#);
    file.importer.scene = Some("2".to_owned());
    assert_refused(file.at(0.0), r#"has no scene "2"; it has 0, 1 "studio""#);
}

#[test]
fn what_is_scaled_to_nothing_or_has_no_triangles_neither_shows_nor_moves_the_camera() {
    let (alone, mut file) = (Gltf::new().at(0.0).unwrap(), Gltf::new());
    let nothing = file.floats("VEC3", &[50.0; 6]);
    file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": nothing}}, {"attributes": {}}]}));
    file.json["nodes"] = json!([{"mesh": 0}, {"scale": [0, 0, 0], "translation": [99, 0, 0], "children": [2]}, {"mesh": 0}, {"mesh": 1}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 3]);
    let frame = file.at(0.0).unwrap();
    assert!(frame.camera == alone.camera && frame.writes[1].1.pose.is_collapsed() && frame.writes[1].1.pose.is_sound());
}

#[test]
fn what_a_file_requires_and_we_lack_is_refused_with_advice() {
    let mut file = Gltf::new();
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit", "VENDOR_fur"]);
    file.json["materials"][0]["extensions"] = json!({"VENDOR_fur": {}});
    assert_refused(file.at(0.0), "needs VENDOR_fur, which Antumbra lacks; export it without");
    file.json["asset"] = json!({"version": "2.1", "minVersion": "2.1"});
    assert_refused(file.at(0.0), "needs a reader of glTF 2.1");
}

#[test]
fn a_volume_has_its_thickness_its_attenuation_and_its_dispersion() {
    let mut file = Gltf::new();
    let of_solid = |file: &Gltf| {
        let solid = file.first_at(0.0).1;
        (solid.thickness, solid.attenuation_color, solid.attenuation_distance, solid.dispersion)
    };
    assert_eq!(of_solid(&file), (0.0, Vec3::ONE, f32::INFINITY, 0.0));
    file.json["extensionsRequired"] = json!(["KHR_materials_volume", "KHR_materials_dispersion"]);
    file.json["materials"][0]["extensions"] = json!({
        "KHR_materials_volume": {"thicknessFactor": 2, "attenuationColor": [1, 0.5, 0], "attenuationDistance": 3},
        "KHR_materials_dispersion": {"dispersion": 0.25},
    });
    assert_eq!(of_solid(&file), (2.0, Vec3::new(1.0, 0.5, 0.0), 3.0, 0.25));
}

#[test]
fn lines_may_have_three_sets_of_coordinates() {
    let mut file = textured(image::ImageFormat::Png);
    (0..3).for_each(|set| file.attribute(&format!("TEXCOORD_{set}"), "VEC2", &[0.5; 6]));
    let [emissive, occlusion, normal] = [0, 1, 2].map(|set| json!({"index": 0, "texCoord": set}));
    file.json["materials"][0] =
        json!({"emissiveTexture": emissive, "occlusionTexture": occlusion, "normalTexture": normal});
    file.json["meshes"][0]["primitives"][0]["mode"] = 3.into();
    assert_eq!(file.first_at(0.0).0.triangles().len(), 16);
}

//! Materials that are converted or chosen, and their textures.

use antumbra_data::{ColorSpace, Filter, Map, Mipmaps};
use glam::{Vec2, Vec3};
use serde_json::json;

use crate::assert_refused;
use crate::drawn::{Drawn, png};
use crate::gltf::Gltf;

#[test]
fn specular_glossiness_becomes_a_dielectric_that_reflects_as_much() {
    let mut file = Gltf::textured(&png(&[[10, 20, 30, 102]]));
    file.json["materials"][0]["extensions"] = json!({"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0.5, 0.25, 0, 1], "specularFactor": [1, 0.5, 0], "glossinessFactor": 0.5,
    }});
    let plain = file.first_at(0.0).1;
    assert_eq!((plain.color.to_array(), plain.maps.color), ([0.5, 0.25, 0.0, 1.0], None));
    assert_eq!((plain.metallic, plain.roughness, plain.specular_color * 0.04), (0.0, 0.5, Vec3::new(1.0, 0.5, 0.0)));

    file.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"]["specularGlossinessTexture"] =
        json!({"index": 0});
    let drawn = Drawn::at(file.open(), 0.0).warned(&[]);
    let material = drawn.materials[0];
    assert_eq!((material.roughness, drawn.texture(material.maps.metallic_roughness).texels()[1]), (1.0, 204));
    assert_eq!(drawn.texture(material.maps.specular_color).texels()[..3], [10, 20, 30]);
}

#[test]
fn a_variant_is_chosen_by_the_caller_or_by_a_scene_files_node() {
    let mut file = Gltf::new();
    file.push("materials", json!({"pbrMetallicRoughness": {"metallicFactor": 0.25}}));
    file.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Plain"}, {"name": "Navy"}]}});
    let mappings = json!({"mappings": [{"material": 1, "variants": [1]}]});
    file.json["meshes"][0]["primitives"][0]["extensions"] = json!({"KHR_materials_variants": mappings});
    for (wanted, metallic) in [(None, 1.0), (Some("Plain"), 1.0), (Some("navy"), 0.25), (Some("1"), 0.25)] {
        file.importer.variant = wanted.map(str::to_owned);
        assert_eq!(file.first_at(0.0).1.metallic, metallic);
    }
    file.importer.variant = Some("Red".to_owned());
    assert_refused(file.open(), r#"has no variant "Red"; it has 0 "Plain", 1 "Navy""#);

    let scene = br#"(version: 1, nodes: [(model: "b.gltf"), (model: "b.gltf", variant: "Navy")])"#;
    let drawn = Drawn::of(&[("a.ron", scene), ("b.gltf", file.json.to_string().as_bytes())]);
    assert_eq!([drawn.materials[0].metallic, drawn.materials[1].metallic], [1.0, 0.25]);
}

/// A square whose colour, emission and occlusion take three sets.
fn on_three_sets(sets: [[Vec2; 4]; 3]) -> Drawn {
    let mut file = Gltf::textured(&png(&[[0; 4]]));
    file.attribute("POSITION", "VEC3", bytemuck::cast_slice(&SQUARE.map(|corner| corner.extend(0.0))));
    for (set, uvs) in sets.iter().enumerate() {
        file.attribute(&format!("TEXCOORD_{set}"), "VEC2", bytemuck::cast_slice(uvs));
    }
    file.json["meshes"][0]["primitives"][0]["mode"] = 5.into();
    file.json["materials"][0]["emissiveTexture"] = json!({"index": 0, "texCoord": 1});
    file.json["materials"][0]["occlusionTexture"] = json!({"index": 0, "texCoord": 2});
    Drawn::at(file.open(), 0.0)
}

const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];

#[test]
fn a_third_set_of_coordinates_becomes_an_extra_one_of_the_mesh() {
    let bent = |by: f32| SQUARE.map(|uv| uv + uv.x * uv.y * by);
    let drawn = on_three_sets([SQUARE, bent(1.0), bent(-0.25)]).warned(&[]);
    let maps = drawn.materials[0].maps;
    let [color, emissive, occlusion] = [maps.color, maps.emissive, maps.occlusion].map(Option::<Map>::unwrap);
    assert_eq!(
        [color, emissive].map(|map| map.uv_of(&drawn.corner_at([1.0, 1.0, 0.0]))),
        [Vec2::ONE, Vec2::splat(2.0)]
    );
    let mesh = drawn.frame.assets.meshes.get(drawn.frame.writes[0].1.mesh).unwrap();
    assert_eq!((emissive.extra_uv_set, occlusion.extra_uv_set), (None, Some(0)));
    assert_eq!(mesh.extra_uvs(), [bent(-0.25)]);
}

#[test]
fn a_texture_is_shrunk_to_the_largest_size_by_its_mean_in_linear_light() {
    let mut file = Gltf::textured(&png(&[[0; 4], [255; 4], [9; 4], [9; 4]]));
    let mut texels_within = |side: u32| {
        file.importer.max_texture_size = side.try_into().ok();
        let drawn = Drawn::at(file.open(), 0.0);
        drawn.texture(drawn.materials[0].maps.color).texels().to_vec()
    };
    assert_eq!((texels_within(4).len(), texels_within(2)), (16, vec![188, 188, 188, 128, 9, 9, 9, 9]));
}

#[test]
fn an_image_without_alpha_keeps_each_texel_and_is_opaque() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_raw(3, 1, (1..=9).collect()).unwrap().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    let drawn = Drawn::at(Gltf::textured(bytes.get_ref()).open(), 0.0);
    assert_eq!(drawn.texture(drawn.materials[0].maps.color).texels(), [1, 2, 3, 255, 4, 5, 6, 255, 7, 8, 9, 255]);
}

#[test]
fn a_model_and_a_scene_file_give_the_same_sheen_iridescence_anisotropy_and_diffuse_transmission() {
    let (image, map) = (png(&[[0; 4]]), json!({"index": 0}));
    let mut file = Gltf::textured(&image);
    file.json["materials"][0] = json!({"extensions": {
        "KHR_materials_sheen": {
            "sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.1, "sheenColorTexture": map, "sheenRoughnessTexture": map,
        },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.2, "iridescenceIor": 1.8, "iridescenceThicknessMaximum": 600,
            "iridescenceTexture": map, "iridescenceThicknessTexture": map,
        },
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.3, "anisotropyRotation": std::f32::consts::PI, "anisotropyTexture": map},
        "KHR_materials_diffuse_transmission": {
            "diffuseTransmissionFactor": 0.4, "diffuseTransmissionColorFactor": [0, 1, 0],
            "diffuseTransmissionTexture": map, "diffuseTransmissionColorTexture": map,
        },
    }});
    let scene = br#"(version: 1, textures: {"t": (file: "t.png")}, meshes: {"a": Plane(size: (1, 1))},
        materials: {"a": (
            sheen_color: (1, 0.5, 0), sheen_roughness: 0.1, sheen_color_texture: "t", sheen_roughness_texture: "t",
            iridescence: 0.2, iridescence_ior: 1.8, iridescence_thickness: (100, 600),
            iridescence_texture: "t", iridescence_thickness_texture: "t",
            anisotropy: 0.3, anisotropy_rotation: 180, anisotropy_texture: "t",
            diffuse_transmission: 0.4, diffuse_transmission_color: (0, 1, 0),
            diffuse_transmission_texture: "t", diffuse_transmission_color_texture: "t",
        )},
        nodes: [(mesh: "a", material: "a")])"#;
    for drawn in [Drawn::at(file.open(), 0.0), Drawn::of(&[("a.ron", scene), ("t.png", &image)])] {
        let (own, maps) = (drawn.materials[0], drawn.materials[0].maps);
        assert_eq!(
            [own.sheen_roughness, own.iridescence, own.anisotropy, own.diffuse_transmission],
            [0.1, 0.2, 0.3, 0.4]
        );
        assert_eq!([own.sheen_color, own.diffuse_transmission_color], [Vec3::new(1.0, 0.5, 0.0), Vec3::Y]);
        assert_eq!((own.iridescence_ior, own.iridescence_thickness), (1.8, [100.0, 600.0]));
        assert_eq!(own.anisotropy_rotation, std::f32::consts::PI);
        let colors = [maps.sheen_color, maps.diffuse_transmission_color];
        let data = [
            maps.sheen_roughness,
            maps.iridescence,
            maps.iridescence_thickness,
            maps.anisotropy,
            maps.diffuse_transmission,
        ];
        let space_of = |map| drawn.texture(map).color_space;
        assert_eq!((colors.map(space_of), data.map(space_of)), ([ColorSpace::Srgb; 2], [ColorSpace::Linear; 5]));
    }
}

#[test]
fn an_anisotropic_mesh_gets_tangents_though_it_has_no_map() {
    let mut file = Gltf::textured(&png(&[[0; 4]]));
    file.json["materials"][0] = json!({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}});
    assert_eq!(file.first_at(0.0).0.vertices()[0].tangent.truncate(), Vec3::X);
}

#[test]
fn a_samplers_minification_is_read_from_a_model_and_from_a_scene_file() {
    let minification_of = |drawn: Drawn| {
        let sampler = drawn.texture(drawn.materials[0].maps.color).sampler;
        (sampler.minify, sampler.mipmaps)
    };
    for (number, expected) in [
        (9728, (Filter::Nearest, Mipmaps::Off)),
        (9729, (Filter::Linear, Mipmaps::Off)),
        (9984, (Filter::Nearest, Mipmaps::Nearest)),
        (9985, (Filter::Linear, Mipmaps::Nearest)),
        (9986, (Filter::Nearest, Mipmaps::Linear)),
        (9987, (Filter::Linear, Mipmaps::Linear)),
    ] {
        let mut file = Gltf::textured(&png(&[[0; 4]]));
        file.json["textures"][0]["sampler"] = file.push("samplers", json!({"minFilter": number})).into();
        let scene = format!(
            r#"(version: 1, textures: {{"t": (pattern: Checker(cells: 2), minify: {:?}, mipmaps: {:?})}},
            materials: {{"a": (color_texture: "t")}}, meshes: {{"a": Plane(size: (1, 1))}}, nodes: [(mesh: "a", material: "a")])"#,
            expected.0, expected.1,
        );
        let both = [Drawn::at(file.open(), 0.0), Drawn::of(&[("a.ron", scene.as_bytes())])];
        assert_eq!(both.map(minification_of), [expected; 2]);
    }
}

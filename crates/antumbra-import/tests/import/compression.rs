//! glTF's compressed meshes and images.

use serde_json::json;

use crate::assert_refused;
use crate::drawn::Drawn;
use crate::gltf::Gltf;

/// A square with red at its first corner, and the length of its stream.
#[cfg(feature = "draco")]
fn draco_square() -> (Gltf, usize) {
    use draco_core::*;
    let (mut mesh, mut stream) = (Mesh::new(), EncoderBuffer::new());
    let corners = [[0.0_f32, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let colors = [[255_u8, 0, 0], [0; 3], [0; 3], [0; 3]];
    for (kind, numbers, bytes) in [
        (GeometryAttributeType::Position, DataType::Float32, bytemuck::cast_slice(&corners)),
        (GeometryAttributeType::Color, DataType::Uint8, colors.as_flattened()),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, numbers, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    (0..)
        .zip([[0, 1, 2], [0, 2, 3]])
        .for_each(|(face, corners)| mesh.set_face(FaceIndex(face), corners.map(PointIndex)));
    let mut encoder = MeshEncoder::new();
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut stream).unwrap();

    let mut file = Gltf::new();
    let packed = json!({"bufferView": file.view(stream.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
    file.json["accessors"] = json!([
        {"componentType": 5126, "type": "VEC3", "count": 4},
        {"componentType": 5121, "type": "VEC3", "count": 4, "normalized": true},
        {"componentType": 5123, "type": "SCALAR", "count": 6},
    ]);
    file.json["meshes"][0]["primitives"][0] = json!({
        "attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2, "extensions": {"KHR_draco_mesh_compression": packed},
    });
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    (file, stream.data().len())
}

#[cfg(feature = "draco")]
#[test]
fn a_draco_mesh_gives_its_triangles_and_its_normalized_colours() {
    let drawn = Drawn::at(draco_square().0.open(), 0.0).warned(&[]);
    assert_eq!((drawn.area().to_array(), drawn.bounds()), ([0.0, 0.0, 2.0], [[0.0; 3], [2.0, 1.0, 0.0]]));
    assert_eq!(drawn.corner_at([0.0; 3]).color.to_array(), [1.0, 0.0, 0.0, 1.0]);
}

#[cfg(feature = "draco")]
#[test]
fn a_draco_stream_that_is_cut_short_or_holds_more_than_the_limit_is_refused() {
    let (mut file, length) = draco_square();
    file.json["bufferViews"][1]["byteLength"] = (length / 2).into();
    assert_refused(file.open(), "its Draco data is damaged");
    // The accessors understate it.
    let (mut file, _) = draco_square();
    (0..3).for_each(|accessor| file.json["accessors"][accessor]["count"] = 0.into());
    file.importer.thrift = 1 << 26;
    assert_refused(file.open(), "limit");
}

/// A KTX2 file with one row of UASTC blocks, each of one colour, as a model's required texture.
#[cfg(feature = "ktx2")]
fn with_ktx2(colors: &[[u8; 4]], [offset, unpacked_length]: [u64; 2]) -> Gltf {
    const SOLID_MODE: u128 = 0x17;
    let blocks: Vec<_> = colors
        .iter()
        .flat_map(|&color| (SOLID_MODE | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes())
        .collect();
    let header = [0, 1, 4 * colors.len() as u32, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [offset, blocks.len() as u64, unpacked_length];
    let descriptor = [44_u32, 0, 0x0028_0002, 0x0002_01a6, 0x0303, 16, 0, 0x037f_0000, 0, 0, u32::MAX];
    let parts: [&[u8]; 5] = [
        b"\xabKTX 20\xbb\r\n\x1a\n",
        bytemuck::cast_slice(&header),
        bytemuck::cast_slice(&level),
        bytemuck::cast_slice(&descriptor),
        &blocks,
    ];
    let mut file = Gltf::textured(&parts.concat());
    file.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_image_is_transcoded_to_its_texels() {
    let colors = [[200, 100, 50, 255], [1, 2, 3, 4]];
    let drawn = Drawn::at(with_ktx2(&colors, [148, 32]).open(), 0.0).warned(&[]);
    let texture = drawn.texture(drawn.materials[0].maps.color);
    assert_eq!((texture.size(), &texture.texels()[12..20]), ([8, 4], colors.as_flattened()));
    let mut unfiltered = texture.clone();
    unfiltered.sampler.mipmaps = antumbra_data::Mipmaps::Off;
    assert_eq!((texture.bc7_levels(), unfiltered.bc7_levels().map(|levels| levels[0].len())), (None, Some(32)));
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_image_cannot_ask_for_more_memory_than_its_size_or_the_limit_allows() {
    Drawn::at(with_ktx2(&[[0; 4]], [148, 1 << 40]).open(), 0.0).warned(&["cannot hold 1099511627776 bytes"]);
    assert_refused(with_ktx2(&[[0; 4]; 4097], [148, 0]).open(), "the limit is 16384 pixels a side");
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_image_whose_level_lies_past_its_end_is_a_flaw() {
    Drawn::at(with_ktx2(&[[0; 4]], [u64::MAX - 3, 16]).open(), 0.0).warned(&["the KTX2 image is cut short"]);
}

//! Meshes and textures that are large for their adapter.

use antumbra_data::{ColorSpace, Map, Mipmaps, Texture, TextureSource, shapes};
use antumbra_frame::{Renderer, Settings, View, Visibility};
use antumbra_gpu::testing;

use crate::set::{Set, at, dark_set, plane, with_each_tracer};

/// The same set on a device whose bindings and BLAS are tiny.
fn cramped(set: &Set) -> Set {
    let (tracer, mut limits) = (set.renderer.tracer(), set.gpu.device.limits());
    limits.max_storage_buffer_binding_size = 1 << 17;
    limits.max_blas_primitive_count = limits.max_blas_primitive_count.min(8000);
    let mut cramped = Set::new(tracer, |_| {});
    cramped.gpu = testing::reopen(&set.gpu, limits);
    let mut settings = Settings::default();
    (settings.tracer, settings.precompile, settings.dynamic_capacity) = (Some(tracer), false, 1);
    cramped.renderer = Renderer::new(&cramped.gpu.device, &cramped.gpu.queue, settings).unwrap();
    cramped
}

#[test]
fn meshes_that_outgrow_a_binding_or_a_blas_are_drawn_as_if_they_did_not() {
    with_each_tracer(|roomy| {
        let cramped = cramped(&roomy);
        let [expected, found] = [roomy, cramped].map(|mut set| {
            set.add(0, shapes::sphere(1.5, 128).unwrap(), at(-1.0, 1.5, 1.5));
            set.add(1, plane(9.0), at(0.0, 0.0, 0.0));
            let ring = set.instance(shapes::torus(1.2, 0.4, 96).unwrap(), at(1.5, 1.0, -1.5));
            assert!(set.frame.assets.meshes.iter().map(|(_, mesh)| mesh.triangles().len()).sum::<usize>() > 20_000);
            set.options.view = View::Lit;
            [Visibility::Raster, Visibility::Traced].map(|visibility| {
                set.write(2, ring, true);
                set.options.visibility = visibility;
                set.draw()
            })
        });
        assert!(expected.iter().zip(&found).all(|(expected, found)| found.differences(expected) == 0));
    });
}

fn albedo_with(set: &mut Set, texture: Texture, z: f64) -> u8 {
    let texture = set.frame.assets.textures.add(texture);
    set.paint(|material| material.maps.color = Some(Map::new(texture)));
    set.add(0, plane(1.0), at(0.0, 0.0, 0.0));
    set.options.view = View::Albedo;
    set.look_down_on(1.0);
    set.draw().grey_at(0.0, 0.0, z)
}

#[test]
fn a_texture_that_is_uploaded_in_strips_has_each_row_in_its_place() {
    let texels = (0..2100).flat_map(|row| [if row < 2048 { 0 } else { 255 }; 4 * 2048]).collect();
    let texture = Texture::new([2048, 2100], texels, ColorSpace::Srgb).unwrap();
    let greys = [-0.4, 0.0, 0.495].map(|z| albedo_with(&mut dark_set(), texture.clone(), z));
    assert!(greys[..2] == [0; 2] && greys[2] > 200, "{greys:?}");
}

/// Black as texels, and white as blocks.
#[derive(Debug)]
struct TwoFaced;

impl TextureSource for TwoFaced {
    fn texels(&self) -> Vec<u8> {
        vec![0; 64]
    }

    fn bc7_level(&self, _: u32) -> Option<Vec<u8>> {
        // Mode 6, with every bit of both end points set.
        Some((u128::MAX << 6).to_le_bytes().into())
    }
}

#[test]
fn a_block_compressed_texture_stays_so_where_the_device_takes_blocks() {
    for mipmaps in [Mipmaps::Linear, Mipmaps::Off] {
        let mut texture = Texture::new([4, 4], vec![0; 64], ColorSpace::Srgb).unwrap().with_source(TwoFaced);
        texture.sampler.mipmaps = mipmaps;
        let mut set = dark_set();
        let takes_blocks = set.gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
        assert_eq!(albedo_with(&mut set, texture, 0.0), if takes_blocks { 255 } else { 0 });
    }
}

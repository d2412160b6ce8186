//! What an engine decides for itself: which rays meet an instance, a material's inputs, and a texture's texels.

use antumbra_data::{ColorSpace, Light, Map, Sky, Texture};
use antumbra_frame::{Lighting, RenderError, View, Visibility};
use glam::{Vec3, Vec4};

use crate::set::{DARK, LIT, assert_near, at, cube, dark_set, plane, with_each_tracer};

#[test]
fn an_instance_can_lose_its_shadow_or_be_nothing_but_a_shadow() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        set.paint(|it| it.color = Vec4::W);
        let mut block = set.instance(cube(1.0), at(1.0, 2.0, 0.0));
        for (casts_shadow, is_moving) in [(false, false), (true, false), (false, true), (true, true)] {
            (block.casts_shadow, block.is_visible) = (casts_shadow, !casts_shadow);
            for (lighting, visibility) in [
                (Lighting::Direct, Visibility::Raster),
                (Lighting::Direct, Visibility::Traced),
                (Lighting::Path, Visibility::Auto),
            ] {
                (set.options.view, set.options.lighting, set.options.visibility) = (View::Lit, lighting, visibility);
                (set.frame.sky, set.options.path.denoise) = (Sky::even(Vec3::ZERO), false);
                set.write(1, block, is_moving);
                let picture = set.draw();
                let is_black = [(-1.0, 0.0), (1.0, 2.5)].map(|(x, y)| picture.grey_at(x, y, 0.0) == 0);
                assert_eq!(is_black, [casts_shadow, !casts_shadow], "{lighting:?} {visibility:?}");
            }
            set.options.view = View::Shadow;
            set.write(1, block, is_moving);
            assert_eq!(set.draw().grey_at(-1.0, 0.0, 0.0), if casts_shadow { DARK } else { LIT });
        }
    });
}

#[test]
fn a_hook_sets_the_inputs_of_its_materials_on_meshes_and_sdfs_in_every_kind_of_lighting() {
    const HOOK: &str = "
        fn is_right(point: HookPoint) -> bool { return point.position.x > 0.0; }
        fn material_hook(point: HookPoint, inputs: MaterialInputs) -> MaterialInputs {
            var painted = inputs;
            painted.color = vec3f();
            painted.emissive = select(vec3f(), point.parameters.rgb, is_right(point));
            return painted;
        }";
    let mut set = dark_set();
    (set.size, set.options.path.denoise) = ([48, 48], false);
    set.paint(|it| (it.color, it.emissive) = (Vec4::W, Vec3::Z));
    set.add(0, plane(40.0), at(0.0, -2.0, 0.0));
    set.paint(|it| it.hook = Some(Vec4::X));
    set.add(1, plane(3.0), at(0.0, 0.0, -2.0));
    set.add_sdf_ball(1.5, at(0.0, 0.0, 2.0));
    set.look_down_on(8.0);
    assert_eq!(set.measure(1).color_at(0.8, 0.0, -2.0), Vec4::W);
    set.renderer.set_material_hook(HOOK).unwrap();
    for broken in ["fn material_hook() {}", "fn material_hook(", ""] {
        assert!(matches!(set.renderer.set_material_hook(broken), Err(RenderError::Shader(_))));
    }
    for lighting in [Lighting::Direct, Lighting::Realtime, Lighting::Path] {
        set.options.lighting = lighting;
        let picture = set.measure(1);
        for (x, z, expected) in
            [(0.8, -2.0, Vec3::X), (0.8, 2.0, Vec3::X), (-0.8, -2.0, Vec3::ZERO), (3.0, 0.0, Vec3::Z)]
        {
            assert_near(picture.color_at(x, 0.0, z), expected, 0.01);
        }
    }
}

#[test]
fn the_callers_texture_stands_in_for_an_asset_and_shows_what_is_written_to_it() {
    let mut set = dark_set();
    set.frame.lights.push(Light::directional(Vec3::Y, Vec3::splat(std::f32::consts::PI)));
    let id = set.frame.assets.textures.add(Texture::new([1, 1], vec![0, 0, 255, 255], ColorSpace::Srgb).unwrap());
    set.paint(|it| it.maps.color = Some(Map::new(id)));
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    let describe = |usage| wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::COPY_DST | usage,
        view_formats: &[],
    };
    let [own, unusable] = [wgpu::TextureUsages::TEXTURE_BINDING, wgpu::TextureUsages::empty()]
        .map(|it| set.gpu.device.create_texture(&describe(it)));
    set.renderer.set_texture(id, Some(&own)).unwrap();
    assert_eq!(set.renderer.set_texture(id, Some(&unusable)), Err(RenderError::Texture));
    for (texel, expected) in [([255, 0, 0, 255], Vec3::X), ([0, 255, 0, 255], Vec3::Y)] {
        set.gpu.queue.write_texture(own.as_image_copy(), &texel, Default::default(), own.size());
        assert_near(set.measure(1).mean(), expected, 0.01);
    }
    set.renderer.set_texture(id, None).unwrap();
    assert_near(set.measure(1).mean(), Vec3::Z, 0.01);
}

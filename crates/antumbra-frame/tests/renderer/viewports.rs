//! Views that share a frame, and their outputs.

use antumbra_data::{Camera, Deformation, Displacement};
use antumbra_frame::{FrameStats, Output, Precision, RenderError, Samples, Tracer, View, Viewport, Visibility};
use glam::camera::rh::proj::directx as projection;
use glam::{DVec3, Mat4, Vec2, Vec3, Vec4};

use crate::set::{Picture, Set, at, cube, plane, with_each_tracer};

const RADIANCE: Output = Output::Radiance(Precision::Full);

/// One frame. Returns the update's stats, and then each viewport's.
fn play(set: &mut Set, viewports: &mut [&mut Viewport]) -> Vec<FrameStats> {
    let mut stats = vec![set.renderer.update(&set.frame, &set.options).unwrap()];
    set.frame.writes.clear();
    set.frame.removals.clear();
    set.frame.deformations.clear();
    let mut encoder = set.gpu.device.create_command_encoder(&Default::default());
    stats.extend(
        viewports.iter_mut().map(|viewport| set.renderer.record(&mut encoder, viewport, &set.options).unwrap()),
    );
    set.gpu.queue.submit([encoder.finish()]);
    stats
}

fn read<T: bytemuck::Pod>(set: &Set, viewport: &Viewport, output: Output) -> Picture<T> {
    set.read(viewport.output(output).unwrap())
}

#[test]
fn two_views_far_apart_share_one_build_of_each_tlas_and_both_show_a_movers_shadow() {
    with_each_tracer(|mut set| {
        set.add(0, plane(4000.0), at(0.0, 0.0, 0.0));
        let movers = [0.0, 900.0].map(|x| set.instance(cube(1.0), at(x + 2.0, 2.0, 0.0)));
        let [mut near, mut far] = [(); 2].map(|()| set.renderer.create_viewport(set.size, &[RADIANCE]).unwrap());
        far.camera = Some(Camera::look_at(DVec3::new(900.0, 10.0, 0.0), DVec3::X * 900.0, 45.0));
        for frame in 0..5 {
            (1..).zip(movers).for_each(|(slot, mover)| set.write(slot, mover, true));
            let stats = play(&mut set, &mut [&mut near, &mut far]);
            let builds: Vec<_> = stats.iter().map(|stats| (stats.static_builds, stats.dynamic_builds)).collect();
            // Compaction builds the static TLAS once more.
            assert!(builds[1..] == [(0, 0); 2] && (frame < 4 || builds[0] == (0, 1)), "{builds:?}");
            for viewport in [&near, &far] {
                let picture = read::<Vec4>(&set, viewport, RADIANCE);
                assert_eq!([0.0, -3.0].map(|x| picture.color_at(x, 0.0, 0.0).x), [0.0, 1.0]);
            }
            antumbra_gpu::wait(&set.gpu.device, None).unwrap();
        }
    });
}

#[test]
fn a_viewport_that_is_tone_mapped_alone_is_the_rendered_picture() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    (set.options.view, set.options.samples) = (View::Lit, Samples::Four);
    set.add(0, cube(2.0), at(0.5, 0.0, 0.3));
    set.paint(|material| material.unlit = true);
    set.add_sdf_ball(1.0, at(-2.0, 0.0, 0.0));
    let (expected, target) = (set.draw(), set.renderer.create_target(set.size).unwrap());
    for (precision, steps) in [(Precision::Full, 0), (Precision::Half, 1)] {
        let mut viewport = set.renderer.create_viewport(set.size, &[Output::Radiance(precision)]).unwrap();
        let mut encoder = set.gpu.device.create_command_encoder(&Default::default());
        assert!(matches!(set.renderer.tone_map(&mut encoder, &mut viewport, &target), Err(RenderError::Viewport(_))));
        play(&mut set, &mut [&mut viewport]);
        set.renderer.tone_map(&mut encoder, &mut viewport, &target).unwrap();
        set.gpu.queue.submit([encoder.finish()]);
        let found = set.read::<[u8; 4]>(&target).pixels.concat();
        assert!(found.iter().zip(expected.pixels.concat()).all(|(found, expected)| found.abs_diff(expected) <= steps));
    }
}

#[test]
fn depth_and_ids_put_each_pixel_back_on_its_surface_through_any_projection_and_jitter() {
    let off_centre = Mat4::from_translation(Vec3::new(0.6, -0.4, 0.0));
    let projections = [
        projection::perspective(0.9, 1.4, 0.5, 11.0),
        off_centre * projection::perspective_infinite_reverse(0.9, 1.0, 0.1),
        projection::orthographic(-3.0, 5.0, -4.0, 2.0, -2.0, 11.0),
        projection::orthographic(-3.0, 5.0, -4.0, 2.0, 30.0, 0.0),
    ];
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.options.samples = Samples::Four;
    set.add(4, plane(3.0), at(-1.0, 1.0, 0.0));
    set.add(5, plane(100.0), at(0.0, -2.0, 0.0));
    set.add_sdf_ball(1.0, at(2.0, 0.0, 0.0));
    let mut viewport = set.renderer.create_viewport(set.size, &[Output::Depth, Output::Id]).unwrap();
    for (index, matrix) in projections.into_iter().enumerate() {
        for visibility in [Visibility::Raster, Visibility::Traced] {
            (viewport.projection, viewport.jitter, set.options.visibility) =
                (Some(matrix), Vec2::new(0.4, -0.3), visibility);
            play(&mut set, &mut [&mut viewport]);
            let (depths, ids) = (read::<f32>(&set, &viewport, Output::Depth), read::<u32>(&set, &viewport, Output::Id));
            let mut counts = [0; 4];
            for ((&depth, &id), at) in depths.pixels.iter().zip(&ids.pixels).zip(0..) {
                let point = (Vec2::new((at % 96) as f32, (at / 96) as f32) + 0.5 + viewport.jitter) / 48.0 - 1.0;
                let seen = matrix.as_dmat4().inverse().project_point3(Vec3::new(point.x, -point.y, depth).as_dvec3());
                let position = set.frame.camera.eye + set.frame.camera.rotation * seen;
                let (kind, error) = match id {
                    0 => (0, f64::from(depth - 1.0)),
                    5 => (1, (position.y - 1.0).abs().max((position.x + 1.0).abs().max(position.z.abs()) - 1.5)),
                    6 => (2, position.y + 2.0),
                    _ => (3, position.distance(DVec3::X * 2.0) - 1.0 + f64::from(id - Output::FIRST_SDF_ID)),
                };
                assert!(error.abs() < 0.012, "projection {index}, {visibility:?}: {id} at {position}");
                counts[kind] += 1;
            }
            // The floor is past the far plane of the two that are not reversed.
            assert!(counts[1].min(counts[3]) > 100 && counts[if index % 2 == 0 { 2 } else { 0 }] == 0, "{counts:?}");
        }
    }
    viewport.projection = Some(Mat4::from_rotation_z(0.1) * projections[0]);
    let mut encoder = set.gpu.device.create_command_encoder(&Default::default());
    assert!(matches!(set.renderer.record(&mut encoder, &mut viewport, &set.options), Err(RenderError::Unsound(_))));
}

#[test]
fn normals_and_albedo_are_the_surfaces_own_and_zero_for_the_sky() {
    // As 16-bit floats.
    const HALF: u16 = 0x3800;
    const ONE: u16 = 0x3c00;
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.paint(|material| material.color = Vec4::new(0.5, 0.0, 1.0, 1.0));
    set.add(0, plane(2.0), at(0.0, 0.0, 0.0));
    let mut viewport = set.renderer.create_viewport(set.size, &[Output::Normal, Output::Albedo]).unwrap();
    play(&mut set, &mut [&mut viewport]);
    let seen = |output, x| read::<[u16; 4]>(&set, &viewport, output).color_at(x, 0.0, 0.0);
    assert_eq!([seen(Output::Normal, 0.0), seen(Output::Albedo, 0.0)], [[0, ONE, 0, ONE], [HALF, 0, ONE, ONE]]);
    assert_eq!([seen(Output::Normal, 3.0), seen(Output::Albedo, 3.0)], [[0; 4]; 2]);
}

#[test]
fn motion_follows_the_camera_movers_shapes_and_sdfs_but_not_a_slot_that_changed_hands() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    // Eight pixels to the metre.
    set.look_down_on(12.0);
    let mut displacement = Displacement::default();
    displacement.position = Vec3::Z;
    set.add(0, plane(40.0), at(0.0, -2.0, 0.0));
    let mut mover = set.add(1, cube(2.0), at(-4.0, 0.0, -3.0));
    let morphing = set.add(2, plane(2.0).with_target(&[displacement; 4]).unwrap(), at(0.0, 0.0, -3.0));
    set.add(3, cube(2.0), at(-4.0, 0.0, 3.0));
    set.add_sdf_ball(1.0, at(4.0, 0.0, -3.0));
    let mut viewport = set.renderer.create_viewport(set.size, &[Output::Motion]).unwrap();
    play(&mut set, &mut [&mut viewport]);
    assert!(read::<Vec2>(&set, &viewport, Output::Motion).pixels.iter().all(|motion| motion.length() < 1e-3));

    (set.frame.camera.eye.x, mover.pose, set.frame.sdfs[0].1) = (0.25, at(-3.5, 0.0, -3.0), at(4.0, 0.0, -3.25));
    set.write(1, mover, true);
    let mut shape = Deformation::default();
    shape.weights = vec![0.5];
    set.frame.deformations.push((morphing.mesh, shape));
    set.frame.removals.push(antumbra_data::Slot(3));
    set.add(3, cube(2.0), at(0.0, 0.0, 3.0));
    viewport.jitter = Vec2::splat(0.5);
    let points = [[4.0, 3.0], [-3.5, -3.0], [0.0, -2.5], [4.0, -3.25], [0.0, 3.0]];
    for expected in [[[-2, 0], [2, 0], [-2, 4], [-2, -2], [-2, 0]], [[0, 0]; 5]] {
        play(&mut set, &mut [&mut viewport]);
        let motion = read::<Vec2>(&set, &viewport, Output::Motion);
        let found = points.map(|[x, z]| motion.color_at(x, 0.0, z));
        assert!(
            found.iter().zip(expected).all(|(found, [x, y])| found.distance(Vec2::new(x as f32, y as f32)) < 1e-2),
            "{found:?}"
        );
        set.write(1, mover, true);
    }
}

#[test]
fn a_bright_edge_keeps_all_its_radiance_unless_it_is_resolved_for_display() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    (set.options.view, set.options.samples) = (View::Lit, Samples::Four);
    set.darken();
    set.paint(|material| material.emissive = Vec3::splat(100.0));
    set.add(0, plane(2.03), at(0.0, 0.0, 0.0));
    let edges = [false, true].map(|resolves_for_display| {
        let mut viewport = set.renderer.create_viewport(set.size, &[RADIANCE]).unwrap();
        viewport.resolves_for_display = resolves_for_display;
        play(&mut set, &mut [&mut viewport]);
        let pixels = read::<Vec4>(&set, &viewport, RADIANCE).pixels;
        pixels.iter().map(|it| it.x).filter(|it| (0.01..99.0).contains(it)).fold(0.0, f32::max)
    });
    assert!([25.0, 50.0, 75.0].iter().any(|it| (edges[0] - it).abs() < 0.01) && edges[1] < 10.0, "{edges:?}");
}

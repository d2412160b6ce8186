//! A Bevy app with its own shadow maps off, and `RayShadowsPlugin` in their place. It has no window: it plays some frames, writes
//! the last to the file that its argument names, and fails unless the mover's shadow lies where it should.

mod ray_shadows;

use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::window::ExitCondition;

use self::ray_shadows::{Moving, RayShadowsPlugin};

const FRAMES: u32 = 12;
const TO_SUN: Vec3 = Vec3::new(-1.0, 1.0, 0.0);
const MOVERS_END: Vec3 = Vec3::new(-1.0, 2.0, 2.0);

#[derive(Resource)]
struct Picture(Handle<Image>);

fn main() -> AppExit {
    let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let rendering = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(windows).set(rendering))
        .add_plugins((ScheduleRunnerPlugin::run_loop(Duration::ZERO), RayShadowsPlugin))
        .add_systems(Startup, build_scene)
        .add_systems(Update, play)
        .run()
}

fn build_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
) {
    let mut thing = |mesh: Mesh, color: Color, place: Vec3| {
        (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(color)), Transform::from_translation(place))
    };
    commands.spawn(thing(Plane3d::new(Vec3::Y, Vec2::splat(30.0)).into(), Color::WHITE, Vec3::ZERO));
    commands.spawn(thing(Cuboid::new(1.0, 2.0, 1.0).into(), Color::srgb(0.8, 0.3, 0.2), Vec3::new(-3.0, 1.0, -1.0)));
    commands.spawn(thing(Torus::new(0.6, 1.2).into(), Color::srgb(0.9, 0.7, 0.2), Vec3::new(1.0, 1.5, -1.5)));
    commands.spawn((thing(Sphere::new(0.6).into(), Color::srgb(0.2, 0.4, 0.9), Vec3::ZERO), Moving));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        Transform::default().looking_to(-TO_SUN, Vec3::Y),
    ));

    let picture = images.add(Image::new_target_texture(640, 360, TextureFormat::Rgba8UnormSrgb, None));
    // The plugin reads the depth.
    let depth_texture_usages = (TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING).into();
    commands.spawn((
        Camera3d { depth_texture_usages, ..default() },
        (RenderTarget::from(picture.clone()), Msaa::Off, Tonemapping::None),
        Transform::from_xyz(0.0, 6.0, 9.0).looking_at(Vec3::Y * 0.5, Vec3::Y),
    ));
    commands.insert_resource(Picture(picture));
}

fn play(
    mut commands: Commands,
    mut frame: Local<u32>,
    mut mover: Single<&mut Transform, With<Moving>>,
    picture: Res<Picture>,
) {
    *frame += 1;
    mover.translation = MOVERS_END - Vec3::X * 0.3 * FRAMES.saturating_sub(*frame) as f32;
    if *frame == FRAMES {
        let file = std::env::args().nth(1).unwrap_or_else(|| "bevy.png".to_owned());
        commands.spawn(Screenshot::image(picture.0.clone())).observe(save_to_disk(file)).observe(check);
    }
}

fn check(
    captured: On<ScreenshotCaptured>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut exit: MessageWriter<AppExit>,
) {
    let brightness = |point: Vec3| {
        let pixel = camera.0.world_to_viewport(camera.1, point).ok()?.as_uvec2();
        Some(captured.image.get_color_at(pixel.x, pixel.y).ok()?.luminance())
    };
    let shadow = MOVERS_END - TO_SUN * MOVERS_END.y;
    let is_right =
        brightness(shadow).zip(brightness(shadow + Vec3::X * 2.0)).is_some_and(|(dark, lit)| dark < 0.5 * lit);
    exit.write(if is_right { AppExit::Success } else { AppExit::error() });
}

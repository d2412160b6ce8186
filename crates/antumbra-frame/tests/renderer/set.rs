use antumbra_data::{
    Camera, FrameData, Instance, Light, Material, MaterialId, Mesh, Orthographic, Pose, Sdf, SdfId, Sky, Slot, shapes,
};
use antumbra_frame::{FrameStats, Lighting, Options, Renderer, Samples, Settings, Tracer, View};
use antumbra_gpu::{Gpu, testing};
use antumbra_sdf::{Node, Shape};
use glam::{DVec2, DVec3, Mat3, Vec2, Vec3, Vec4};

/// The shadow view's greys.
pub(crate) const LIT: u8 = 255;
pub(crate) const DARK: u8 = 0;
pub(crate) const SKY: u8 = 128;

/// A renderer and its next frame. At first that is an empty scene in the shadow view, with one sample, seen from 10 m
/// above the origin under a sun that lies 45° up toward +X.
pub(crate) struct Set {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    pub(crate) frame: FrameData,
    pub(crate) options: Options,
    pub(crate) size: [u32; 2],
    pub(crate) material: MaterialId,
    /// The last frame's.
    pub(crate) stats: FrameStats,
}

/// A set that is [dark](Set::darken), and whose objects are white and Lambertian.
pub(crate) fn dark_set() -> Set {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.darken();
    set.paint(|_| {});
    set
}

pub(crate) fn with_each_tracer(test: impl Fn(Set)) {
    with_each_tracer_and(|_| {}, test);
}

pub(crate) fn with_each_tracer_and(adjust: impl Fn(&mut Settings), test: impl Fn(Set)) {
    let querying = testing::has_ray_queries(&testing::open()).then_some(Tracer::RayQuery);
    for tracer in [Tracer::Compute].into_iter().chain(querying) {
        println!("with the {} tracer", tracer.name());
        test(Set::new(tracer, &adjust));
    }
}

pub(crate) fn at(x: f64, y: f64, z: f64) -> Pose {
    Pose::new(Mat3::IDENTITY, DVec3::new(x, y, z))
}

pub(crate) fn cube(side: f32) -> Mesh {
    shapes::cuboid(Vec3::splat(side)).unwrap()
}

pub(crate) fn plane(side: f32) -> Mesh {
    shapes::plane(Vec2::splat(side)).unwrap()
}

impl Set {
    pub(crate) fn new(tracer: Tracer, adjust: impl Fn(&mut Settings)) -> Self {
        let (mut settings, mut options, mut frame) = (Settings::default(), Options::default(), FrameData::default());
        (settings.tracer, settings.precompile) = (Some(tracer), false);
        adjust(&mut settings);
        (options.view, options.samples) = (View::Shadow, Samples::One);
        frame.camera = Camera::look_at(DVec3::Y * 10.0, DVec3::ZERO, 45.0);
        frame.lights.push(Light::directional(Vec3::new(1.0, 1.0, 0.0), Vec3::splat(3.0)));
        let material = frame.assets.materials.add(Material::default());
        let gpu = testing::open();
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings).unwrap();
        Self { gpu, renderer, frame, options, size: [96, 96], material, stats: FrameStats::default() }
    }

    pub(crate) fn instance(&mut self, mesh: Mesh, pose: Pose) -> Instance {
        Instance::new(pose, self.frame.assets.meshes.add(mesh), self.material)
    }

    pub(crate) fn write(&mut self, slot: u32, mut instance: Instance, moving: bool) {
        instance.moving = moving;
        self.frame.writes.push((Slot(slot), instance));
    }

    /// Adds a static instance.
    pub(crate) fn add(&mut self, slot: u32, mesh: Mesh, pose: Pose) -> Instance {
        let instance = self.instance(mesh, pose);
        self.write(slot, instance, false);
        instance
    }

    pub(crate) fn add_sdf_ball(&mut self, radius: f32, pose: Pose) {
        self.add_sdf(Node::shape(Shape::Sphere { radius }), pose);
    }

    pub(crate) fn add_sdf(&mut self, tree: Node, pose: Pose) -> SdfId {
        let id = self.frame.assets.sdfs.add(Sdf::new(tree, vec![self.material]).unwrap());
        self.frame.sdfs.push((id, pose));
        id
    }

    /// The lit view, with no light and a black sky.
    pub(crate) fn darken(&mut self) {
        (self.options.view, self.frame.sky) = (View::Lit, Sky::even(Vec3::ZERO));
        self.frame.lights.clear();
    }

    /// Makes the material that the next objects get: a white Lambertian one, with some edits.
    pub(crate) fn paint(&mut self, edit: impl FnOnce(&mut Material)) {
        let mut material = Material::default();
        (material.color, material.specular) = (Vec4::ONE, 0.0);
        edit(&mut material);
        self.material = self.frame.assets.materials.add(material);
    }

    /// The mean radiance of some frames, which must be finite.
    pub(crate) fn measure(&mut self, frames: u32) -> Picture<Vec4> {
        let target = self.renderer.create_linear_target(self.size).unwrap();
        for frame in 0..frames {
            self.options.accumulate = frame > 0;
            self.render(&target);
        }
        self.options.accumulate = false;
        let picture = self.read::<Vec4>(&target);
        assert!(picture.pixels.iter().all(|pixel| pixel.is_finite()));
        picture
    }

    /// Renders the frame, and empties its changes for the next.
    pub(crate) fn draw(&mut self) -> Picture {
        let target = self.renderer.create_target(self.size).unwrap();
        self.render(&target);
        self.read(&target)
    }

    /// The mean radiance of so many paths in each pixel, which must be finite. It is neither clamped nor denoised.
    pub(crate) fn trace_paths(&mut self, samples: u16) -> Picture<Vec4> {
        (self.options.lighting, self.options.view) = (Lighting::Path, View::Lit);
        (self.options.path.samples, self.options.path.clamp, self.options.path.denoise) = (samples, 0.0, false);
        self.measure(1)
    }

    /// Makes the camera look straight down on a square of this side, with parallel rays.
    pub(crate) fn look_down_on(&mut self, side: f64) {
        self.frame.camera.orthographic = Some(Orthographic { height: side, far: 100.0 });
    }

    fn render(&mut self, target: &wgpu::Texture) {
        self.stats = self.renderer.render(&self.frame, target, &self.options).unwrap();
        self.frame.writes.clear();
        self.frame.removals.clear();
        self.frame.deformations.clear();
    }

    pub(crate) fn read<T: bytemuck::Pod>(&self, target: &wgpu::Texture) -> Picture<T> {
        let bytes = antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, target).unwrap();
        Picture { pixels: bytemuck::pod_collect_to_vec(&bytes), size: self.size, camera: self.frame.camera }
    }
}

/// Each channel is within a share of what is expected.
#[track_caller]
pub(crate) fn assert_near(found: Vec4, expected: impl Into<Vec3>, share: f32) {
    let expected = expected.into();
    assert!((found.truncate() - expected).abs().cmple(expected * share + 1e-5).all(), "{found} is not {expected}");
}

pub(crate) struct Picture<T = [u8; 4]> {
    pub(crate) pixels: Vec<T>,
    size: [u32; 2],
    camera: Camera,
}

impl<T: Copy> Picture<T> {
    /// Where a point of the world is, in pixels.
    pub(crate) fn place_of(&self, x: f64, y: f64, z: f64) -> Vec2 {
        let seen = self.camera.rotation.inverse() * (DVec3::new(x, y, z) - self.camera.eye);
        let size = DVec2::from(self.size.map(f64::from));
        let scale = size.y / self.camera.view_height() / if self.camera.orthographic.is_some() { 1.0 } else { -seen.z };
        (size / 2.0 + DVec2::new(seen.x, -seen.y) * scale).as_vec2()
    }

    pub(crate) fn color_at(&self, x: f64, y: f64, z: f64) -> T {
        let pixel = self.place_of(x, y, z).as_uvec2();
        self.pixels[(pixel.y * self.size[0] + pixel.x) as usize]
    }
}

impl Picture<Vec4> {
    pub(crate) fn mean(&self) -> Vec4 {
        self.pixels.iter().sum::<Vec4>() / self.pixels.len() as f32
    }

    /// Over the pixels within a distance of a point's.
    pub(crate) fn mean_around(&self, point: DVec3, pixels: f32) -> Vec4 {
        let (centre, width) = (self.place_of(point.x, point.y, point.z), self.size[0]);
        let is_near =
            |index: u32| centre.distance(Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) <= pixels;
        let near: Vec<_> =
            self.pixels.iter().zip(0..).filter(|(_, index)| is_near(*index)).map(|(pixel, _)| *pixel).collect();
        near.iter().sum::<Vec4>() / near.len() as f32
    }
}

impl Picture {
    pub(crate) fn grey_at(&self, x: f64, y: f64, z: f64) -> u8 {
        self.color_at(x, y, z)[0]
    }

    /// Each pixel's red, and the direction through its centre.
    pub(crate) fn rays(&self) -> impl Iterator<Item = (u8, DVec3)> {
        let [width, _] = self.size;
        self.pixels.iter().zip(0..).map(move |(pixel, index)| {
            let centre = DVec2::new((index % width).into(), (index / width).into()) + 0.5;
            (pixel[0], self.camera.ray_through(centre, self.size.map(f64::from).into()).1)
        })
    }

    pub(crate) fn count(&self, grey: u8) -> usize {
        self.pixels.iter().filter(|pixel| pixel[0] == grey).count()
    }

    pub(crate) fn differences(&self, other: &Self) -> usize {
        assert_eq!(self.size, other.size);
        self.pixels.iter().zip(&other.pixels).filter(|(a, b)| a != b).count()
    }
}

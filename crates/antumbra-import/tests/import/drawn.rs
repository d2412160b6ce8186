//! What a file comes to, in terms that do not depend on its format.

use std::io::{Cursor, ErrorKind};
use std::path::Path;

use antumbra_data::{Aabb, FrameData, Map, Material, Texture, Vertex};
use antumbra_import::{Importer, Scene};
use glam::Vec3;

pub(crate) struct Drawn {
    pub(crate) frame: FrameData,
    /// Posed, and in the world.
    pub(crate) triangles: Vec<[Vertex; 3]>,
    /// For each instance.
    pub(crate) materials: Vec<Material>,
    pub(crate) warnings: Vec<String>,
}

/// Opens the first of some named files.
pub(crate) fn scene_of(importer: &Importer, files: &[(&str, &[u8])]) -> Result<Scene, String> {
    let read = |path: &Path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(ErrorKind::NotFound.into())
    };
    importer.open_with(files[0].0.as_ref(), &read).map_err(|error| error.to_string())
}

/// The default settings, with an edit.
pub(crate) fn importer(edit: impl FnOnce(&mut Importer)) -> Importer {
    let mut importer = Importer::default();
    edit(&mut importer);
    importer
}

/// One row of texels.
pub(crate) fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

impl Drawn {
    #[track_caller]
    pub(crate) fn of(files: &[(&str, &[u8])]) -> Self {
        Self::at(scene_of(&Importer::default(), files), 0.0)
    }

    #[track_caller]
    pub(crate) fn at(scene: Result<Scene, String>, seconds: f64) -> Self {
        let mut scene = scene.unwrap();
        scene.stage.seek(seconds);
        let (frame, mut triangles) = (scene.stage.prepare().clone(), Vec::new());
        for (_, instance) in &frame.writes {
            let (mesh, pose) = (frame.assets.meshes.get(instance.mesh).unwrap(), instance.pose);
            let shape = frame.deformations.iter().find(|(mesh, _)| *mesh == instance.mesh);
            let mesh = shape.map_or(mesh.clone(), |(_, shape)| mesh.deformed(shape).unwrap());
            let placed = |index: u32| {
                let mut vertex = mesh.vertices()[index as usize];
                vertex.position = pose.basis * vertex.position + pose.position().as_vec3();
                vertex.normal = (pose.basis * vertex.normal).normalize_or_zero();
                vertex
            };
            triangles.extend(mesh.triangles().iter().map(|triangle| triangle.map(placed)));
        }
        let materials =
            frame.writes.iter().map(|(_, instance)| *frame.assets.materials.get(instance.material).unwrap());
        let warnings = scene.warnings.iter().map(ToString::to_string).collect();
        Self { materials: materials.collect(), frame, triangles, warnings }
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = &Vertex> {
        self.triangles.as_flattened().iter()
    }

    /// The first corner at a place.
    #[track_caller]
    pub(crate) fn corner_at(&self, position: [f32; 3]) -> Vertex {
        *self.corners().find(|corner| corner.position.abs_diff_eq(position.into(), 1e-3)).unwrap()
    }

    /// To a thousandth.
    pub(crate) fn bounds(&self) -> [[f32; 3]; 2] {
        let Aabb { min, max } = Aabb::around(self.corners().map(|corner| corner.position));
        [min, max].map(|corner| ((corner * 1e3).round() / 1e3).into())
    }

    /// The sum of the triangles' areas, each along its front.
    pub(crate) fn area(&self) -> Vec3 {
        self.triangles.iter().map(|[a, b, c]| (b.position - a.position).cross(c.position - a.position) / 2.0).sum()
    }

    #[track_caller]
    pub(crate) fn texture(&self, map: Option<Map>) -> &Texture {
        self.frame.assets.textures.get(map.unwrap().texture).unwrap()
    }

    /// Holds it to one warning for each of these, and to no other.
    #[track_caller]
    pub(crate) fn warned(self, expected: &[&str]) -> Self {
        let is_said = |words: &&str| self.warnings.iter().any(|warning| warning.contains(words));
        assert!(self.warnings.len() == expected.len() && expected.iter().all(is_said), "{:?}", self.warnings);
        self
    }
}

use antumbra_import::{Importer, Up};
use base64::Engine;
use glam::{Vec2, Vec3};

use crate::assert_refused;
use crate::drawn::{Drawn, importer, png, scene_of};

/// FBX counts time in these.
const SECOND: u64 = 46_186_158_000;

/// A text file in centimetres. At first it has one triangle, geometry 1, on model 2.
struct Fbx {
    settings: String,
    objects: String,
    connections: String,
}

fn array(name: &str, numbers: &str) -> String {
    format!("{name}: *{} {{\na: {numbers}\n}}\n", numbers.split(',').count())
}

fn properties(all: &[(&str, &str)]) -> String {
    let lines: String = all.iter().map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n")).collect();
    format!("Properties70: {{\n{lines}}}\n")
}

impl Fbx {
    fn new() -> Self {
        let mut file = Self { settings: String::new(), objects: String::new(), connections: String::new() };
        file.set_axes([1, 2], 1, 1.0);
        let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n";
        let uvs = format!("LayerElementUV: 0 {{\n{mapping}{}}}\n", array("UV", "0,0,1,0,0,1"));
        let mesh = array("Vertices", "0,0,0,100,0,0,0,200,0") + &array("PolygonVertexIndex", "0,1,-3") + &uvs;
        file.add(("Geometry", 1, "Mesh"), &mesh, 2);
        file.add(("Model", 2, "Mesh"), "", 0);
        file
    }

    fn set_axes(&mut self, [up, front]: [u8; 2], front_sign: i8, centimetres: f64) {
        let [up, front, sign, unit] =
            [up.into(), front.into(), front_sign.into(), centimetres].map(|number: f64| number.to_string());
        let axes = [("UpAxis", &*up), ("FrontAxis", &front), ("FrontAxisSign", &sign), ("UnitScaleFactor", &unit)];
        self.settings =
            properties(&[&axes[..], &[("UpAxisSign", "1"), ("CoordAxis", "0"), ("CoordAxisSign", "1")]].concat());
    }

    fn add(&mut self, (class, id, kind): (&str, u32, &str), body: &str, owner: u32) {
        self.objects += &format!("{class}: {id}, \"{class}::n{id}\", \"{kind}\" {{\n{body}}}\n");
        self.connections += &format!("C: \"OO\",{id},{owner}\n");
    }

    fn connect(&mut self, id: u32, owner: u32, property: &str) {
        self.connections += &format!("C: \"OP\",{id},{owner}, \"{property}\"\n");
    }

    /// A take of two seconds, in which one number of a property runs evenly from 0 to 100.
    fn animate(&mut self, owner: u32, property: &str, lane: &str) {
        let end = (2 * SECOND).to_string();
        self.add(("AnimationStack", 90, ""), &properties(&[("LocalStart", "0"), ("LocalStop", &end)]), 0);
        self.add(("AnimationLayer", 91, ""), "", 90);
        self.add(("AnimationCurveNode", 92, ""), &properties(&[(lane, "0")]), 91);
        let keys = [
            ("KeyTime", &*format!("0,{end}")),
            ("KeyValueFloat", "0,100"),
            ("KeyAttrFlags", "4"),
            ("KeyAttrDataFloat", "0,0,0,0"),
            ("KeyAttrRefCount", "2"),
        ]
        .map(|(name, numbers)| array(name, numbers));
        self.add(("AnimationCurve", 93, ""), &keys.concat(), 0);
        self.connect(92, owner, property);
        self.connect(93, 92, lane);
    }

    fn text(&self) -> String {
        let Self { settings, objects, connections } = self;
        let header = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n";
        format!(
            "{header}GlobalSettings: {{\n{settings}}}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    #[track_caller]
    fn at(&self, seconds: f64) -> Drawn {
        Drawn::at(scene_of(&Importer::default(), &[("a.FBX", self.text().as_bytes())]), seconds)
    }
}

#[test]
fn a_files_units_and_axes_become_metres_with_y_up_unless_the_user_says() {
    let mut file = Fbx::new();
    assert_eq!(file.at(0.0).warned(&[]).bounds(), [[0.0; 3], [1.0, 2.0, 0.0]]);
    file.set_axes([2, 1], -1, 2.54);
    let with_up =
        |up| Drawn::at(scene_of(&importer(|importer| importer.up = up), &[("a.fbx", file.text().as_bytes())]), 0.0);
    let turned = [[0.0, 0.0, -5.08], [2.54, 0.0, 0.0]];
    assert_eq!(
        [None, Some(Up::Z), Some(Up::Y)].map(|up| with_up(up).bounds()),
        [turned, turned, [[0.0; 3], [2.54, 5.08, 0.0]]]
    );
}

/// With a red material, which has a texture of this `body`.
fn textured(body: &str) -> Fbx {
    let mut file = Fbx::new();
    file.add(("Material", 3, ""), &format!("ShadingModel: \"phong\"\n{}", properties(&[("DiffuseColor", "1,0,0")])), 2);
    file.add(("Texture", 4, ""), "", 0);
    file.add(("Video", 5, "Clip"), body, 4);
    file.connect(4, 3, "DiffuseColor");
    file
}

#[test]
fn an_embedded_texture_replaces_its_materials_colour() {
    let content = base64::engine::general_purpose::STANDARD.encode(png(&[[1, 2, 3, 255]]));
    let drawn =
        textured(&format!("RelativeFilename: \"C:\\art\\t.png\"\nContent: ,\n\"{content}\"\n")).at(0.0).warned(&[]);
    assert_eq!(drawn.texture(drawn.materials[0].maps.color).texels(), [1, 2, 3, 255]);
    assert_eq!((drawn.materials[0].color.y, drawn.corner_at([1.0, 0.0, 0.0]).uv), (1.0, Vec2::ONE));
}

#[test]
fn a_texture_outside_the_models_folder_is_not_read() {
    let text = textured("RelativeFilename: \"..\\t.png\"\n").text();
    let drawn = Drawn::of(&[("in/a.fbx", text.as_bytes()), ("in/../t.png", &png(&[[0; 4]]))]);
    assert_eq!(drawn.warned(&["outside the model's folder"]).materials[0].color.truncate(), Vec3::X);
}

#[test]
fn a_skin_follows_its_animated_bone() {
    let (mut file, identity) = (Fbx::new(), "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1");
    file.add(("Deformer", 3, "Skin"), "", 1);
    for (cluster, points, weights) in [(4, "0,1", "1,1"), (6, "2", "1")] {
        let body = [("Indexes", points), ("Weights", weights), ("Transform", identity), ("TransformLink", identity)];
        file.add(("Deformer", cluster, "Cluster"), &body.map(|(name, numbers)| array(name, numbers)).concat(), 3);
        file.add(("Model", cluster + 1, "LimbNode"), "", 0);
        file.connections += &format!("C: \"OO\",{},{cluster}\n", cluster + 1);
    }
    file.animate(7, "Lcl Translation", "d|Y");
    assert_eq!(
        [0.0, 1.0].map(|seconds| file.at(seconds).warned(&[]).bounds()),
        [2.0, 2.5].map(|top| [[0.0; 3], [1.0, top, 0.0]])
    );
}

#[test]
fn a_blend_shape_follows_its_animated_weight() {
    let mut file = Fbx::new();
    file.add(("Deformer", 3, "BlendShape"), "", 1);
    file.add(
        ("Deformer", 4, "BlendShapeChannel"),
        &(properties(&[("DeformPercent", "0")]) + &array("FullWeights", "100")),
        3,
    );
    file.add(("Geometry", 5, "Shape"), &(array("Indexes", "1") + &array("Vertices", "400,0,0")), 4);
    file.animate(4, "DeformPercent", "d|DeformPercent");
    assert_eq!([0.0, 0.5].map(|seconds| file.at(seconds).warned(&[]).bounds()[1][0]), [1.0, 2.0]);
}

#[test]
fn what_is_no_fbx_or_unfolds_past_the_limit_is_refused() {
    let text = Fbx::new().text();
    assert_refused(
        scene_of(&Importer::default(), &[("a.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0cut")]),
        "not a valid FBX",
    );
    assert_refused(scene_of(&importer(|importer| importer.thrift = 1 << 20), &[("a.fbx", text.as_bytes())]), "limit");
}

//! A scene file or a model to a PNG, with the library crates: `file_to_image SCENE`.

use antumbra_frame::{Options, Renderer, Settings};
use antumbra_gpu::{Gpu, read_texture};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn render(file: &str) -> Result<image::RgbaImage> {
    let mut scene = antumbra_import::Importer::default().open(file.as_ref())?;
    scene.stage.seek(scene.golden_time);
    let Gpu { device, queue, .. } = Gpu::open(None)?;
    let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
    let target = renderer.create_target([640, 360])?;
    renderer.render(scene.stage.prepare(), &target, &Options::default())?;
    Ok(image::RgbaImage::from_raw(640, 360, read_texture(&device, &queue, &target)?).ok_or("a short picture")?)
}

fn main() -> Result<()> {
    Ok(render(&std::env::args().nth(1).ok_or("name a scene file or a model")?)?.save("picture.png")?)
}

#[test]
fn a_model_stands_out_from_the_sky() -> Result<()> {
    let picture = render(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes/files/windmill.glb"))?;
    assert_ne!(picture[(320, 240)], picture[(0, 240)]);
    Ok(())
}

//! Prints a whole fragment shader that draws a cog, for a 512×512 target.

use antumbra_sdf::glam::Vec3;
use antumbra_sdf::{Blend, Join, Node, Shape};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MARCH: &str = "
@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var point = vec3f(pixel.x / 256.0 - 1.0, 2.0, pixel.y / 256.0 - 1.0) * 1.5;
    for (var steps = 0; steps < 128 && point.y > -1.0; steps++) {
        let clearance = cog_clearance(point, 1e-3);
        if clearance < 1e-3 {
            return vec4f(cog_normal(point, 1e-3) * 0.5 + 0.5, 1.0);
        }
        point.y -= clearance;
    }
    return vec4f();
}";

fn main() -> Result<()> {
    println!("{}", shader()?);
    Ok(())
}

fn shader() -> Result<String> {
    let teeth = Node::shape(Shape::Box { size: Vec3::new(0.2, 0.3, 0.4), round: 0.04 }).named("tooth").ring(12, 1.05);
    let cog = Node::shape(Shape::Cylinder { radius: 1.0, height: 0.3, round: 0.04 })
        .joined(Join::Union, Blend::Smooth(0.05), teeth)
        .subtract(Shape::Prism { sides: 6, radius: 0.3, height: 1.0 });
    cog.validate()?;
    Ok(cog.to_wgsl("cog")? + MARCH)
}

#[test]
fn the_shader_is_valid() -> Result<()> {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = wgpu::naga::front::wgsl::parse_str(&shader()?)?;
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    assert_eq!(module.entry_points.len(), 1);
    Ok(())
}

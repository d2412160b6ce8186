use glam::{Vec2, Vec3, Vec3Swizzles};

/// The coverage of a pixel that shows only the backdrop or an unlit surface.
const ALL_UNLIT: u32 = u32::MAX;

/// A path-traced picture before it is denoised, with the guides that a denoiser of your own would want. Each list goes row by
/// row from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPicture {
    /// In pixels.
    pub size: [u32; 2],
    /// In cd/m², and multiplied by alpha. Replace it by the denoised radiance. A backdrop keeps its exact colour all the same.
    pub radiance: Vec<Vec3>,
    /// From 0 to 1, as seen through mirrors and clear glass.
    pub albedo: Vec<Vec3>,
    /// Unit normals in the world, of the same surfaces.
    pub normal: Vec<Vec3>,
    /// The film's own texels, which keep each pixel's opacity and unlit share.
    film: Vec<[u32; 4]>,
}

impl PathPicture {
    /// From the texels of `film.wgsl` and `guides.wgsl`.
    pub(crate) fn unpack(size: [u32; 2], film: &[u8], guides: &[u8]) -> Self {
        let texels = |bytes: &[u8]| bytes.chunks_exact(16).map(bytemuck::pod_read_unaligned).collect::<Vec<[u32; 4]>>();
        let (film, guides) = (texels(film), texels(guides));
        let fractions = |word: u32| Vec2::from(bytemuck::cast::<_, [u16; 2]>(word).map(f32::from)) / 65535.0;
        Self {
            size,
            radiance: film.iter().map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from_bits))).collect(),
            albedo: guides.iter().map(|texel| fractions(texel[0]).extend(fractions(texel[1]).x)).collect(),
            normal: guides.iter().map(|texel| unfold(texel[2])).collect(),
            film,
        }
    }

    /// The film's texels with `radiance` put back in. `None` unless there is a radiance for each pixel.
    pub(crate) fn film(&self) -> Option<Vec<[u32; 4]>> {
        let texel = |(radiance, &read): (&Vec3, &[u32; 4])| {
            let [r, g, b] = radiance.to_array().map(|it| if it > 0.0 { it.min(1e30) } else { 0.0 }.to_bits());
            if read[3] == ALL_UNLIT { read } else { [r, g, b, read[3]] }
        };
        let pixels: usize = self.size.iter().map(|&side| side as usize).product();
        ([self.radiance.len(), self.film.len()] == [pixels; 2])
            .then(|| self.radiance.iter().zip(&self.film).map(texel).collect())
    }
}

/// `unpack_direction` in the shaders.
fn unfold(word: u32) -> Vec3 {
    let flat = Vec2::from(bytemuck::cast::<_, [i16; 2]>(word).map(f32::from)) / 32767.0;
    let upper = flat.extend(1.0 - flat.abs().element_sum());
    if upper.z < 0.0 { ((1.0 - upper.yx().abs()) * flat.signum()).extend(upper.z) } else { upper }.normalize()
}

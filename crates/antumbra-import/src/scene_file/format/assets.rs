use serde::Deserialize;

use super::sdfs::Relief;
use super::values::*;

/// Either a `file` or a `pattern`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Texture {
    pub(crate) file: Option<Name>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) colors: Vec<Color>,
    pub(crate) size: Side,
    pub(crate) grain: Share,
    pub(crate) relief: Option<Real>,
    pub(crate) seed: u32,
    pub(crate) wrap: Wrap,
    pub(crate) pixelated: bool,
    pub(crate) minify: Filter,
    pub(crate) mipmaps: Mipmaps,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) enum Filter {
    #[default]
    Linear,
    Nearest,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) enum Mipmaps {
    #[default]
    Linear,
    Nearest,
    Off,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Pattern {
    Checker {
        cells: Cells,
    },
    Letters {
        cells: Cells,
    },
    Noise {
        cells: Cells,
    },
    Bands {
        count: Cells,
        #[serde(default)]
        turbulence: Amount,
    },
    Bricks {
        columns: Cells,
        rows: Cells,
        joint: Share,
        #[serde(default)]
        stagger: Share,
    },
    Cobbles {
        cells: Cells,
        joint: Share,
    },
    Domes {
        cells: Cells,
    },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Material {
    pub(crate) color: Color,
    pub(crate) metallic: Share,
    pub(crate) roughness: Option<Share>,
    pub(crate) emissive: Option<Color>,
    pub(crate) emissive_strength: Option<Amount>,
    pub(crate) color_texture: Option<Name>,
    pub(crate) metallic_roughness_texture: Option<Name>,
    pub(crate) normal_texture: Option<Name>,
    pub(crate) normal_scale: Option<Real>,
    pub(crate) occlusion_texture: Option<Name>,
    pub(crate) emissive_texture: Option<Name>,
    pub(crate) uv_scale: Option<(Real, Real)>,
    pub(crate) cutout: Option<Share>,
    pub(crate) blend: bool,
    pub(crate) ior: Option<Amount>,
    pub(crate) specular: Option<Share>,
    pub(crate) clearcoat: Share,
    pub(crate) clearcoat_roughness: Share,
    pub(crate) transmission: Share,
    pub(crate) thickness: Amount,
    pub(crate) attenuation_color: Color,
    pub(crate) attenuation_distance: Option<Positive>,
    pub(crate) dispersion: Amount,
    pub(crate) sheen_color: Option<Color>,
    pub(crate) sheen_roughness: Share,
    pub(crate) iridescence: Share,
    pub(crate) iridescence_ior: Option<Amount>,
    pub(crate) iridescence_thickness: Option<(Amount, Amount)>,
    pub(crate) anisotropy: Share,
    pub(crate) anisotropy_rotation: Real,
    pub(crate) diffuse_transmission: Share,
    pub(crate) diffuse_transmission_color: Color,
    pub(crate) sheen_color_texture: Option<Name>,
    pub(crate) sheen_roughness_texture: Option<Name>,
    pub(crate) iridescence_texture: Option<Name>,
    pub(crate) iridescence_thickness_texture: Option<Name>,
    pub(crate) anisotropy_texture: Option<Name>,
    pub(crate) diffuse_transmission_texture: Option<Name>,
    pub(crate) diffuse_transmission_color_texture: Option<Name>,
    pub(crate) unlit: bool,
    pub(crate) double_sided: bool,
    pub(crate) relief: Option<Relief>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Mesh {
    Plane {
        size: (Positive, Positive),
    },
    Box {
        size: (Positive, Positive, Positive),
    },
    Sphere {
        radius: Positive,
        #[serde(default)]
        segments: Segments,
    },
    Cylinder {
        radius: Positive,
        height: Positive,
        #[serde(default)]
        segments: Segments,
    },
    Cone {
        radius: Positive,
        height: Positive,
        #[serde(default)]
        segments: Segments,
    },
    Torus {
        radius: Positive,
        tube: Positive,
        #[serde(default)]
        segments: Segments,
    },
    Lathe {
        profile: Vec<(Amount, Real)>,
        #[serde(default)]
        segments: Segments,
    },
    Extrude {
        outline: Vec<(Real, Real)>,
        depth: Positive,
    },
    Arch {
        size: (Positive, Positive, Positive),
        opening: (Positive, Positive),
        #[serde(default)]
        segments: Segments,
    },
    Triangles {
        points: Vec<Vector>,
        faces: Vec<(u32, u32, u32)>,
    },
}

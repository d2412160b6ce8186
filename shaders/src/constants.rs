//! The numbers that Rust and WGSL both need. Each is written once, here, in words that both languages read.

macro_rules! shared {
    ($($(#[doc = $doc:literal])+ const $name:ident: $type:ty = $value:literal;)*) => {
        $($(#[doc = $doc])+ pub const $name: $type = $value;)*
        /// This module's constants as WGSL.
        pub const WGSL: &str =
            concat!($("const ", stringify!($name), ": ", stringify!($type), " = ", stringify!($value), ";\n"),*);
    };
}

/// What both tracers' text starts with.
pub mod tracer {
    shared! {
        /// In an instance's flags: each hit must pass the host's test.
        const TRACER_CUTOUT: u32 = 1;
        /// In an instance's flags: rays that cull back faces pass through its back.
        const TRACER_ONE_SIDED: u32 = 2;
        /// In an instance's flags, with ray queries: it is opaque, and is among the cut-outs only for its mask.
        const TRACER_SOLID: u32 = 4;
        /// An instance's flags have the bits that its mask lacks, this far up.
        const TRACER_MASK_SHIFT: u32 = 8;
    }
}

/// The compute tracer's links, and the padding of its boxes.
pub mod bvh {
    shared! {
        /// A link is a node's index, or this plus the index of an instance or a quad.
        const BVH_LEAF: u32 = 0x80000000;
        /// The static tree's root. That tree leads on to the dynamic one.
        const BVH_STATIC: u32 = 0;
        /// The dynamic tree's root.
        const BVH_DYNAMIC: u32 = 1;
        /// What follows the dynamic tree.
        const BVH_END: u32 = 0x7fffffff;
        /// What follows a mesh's tree.
        const BVH_MESH_END: u32 = 0x7ffffffe;
        /// Multiplies a box's half size. A box test errs by at most 3u of that, where u is half an ulp, and the half size is
        /// itself rounded.
        const BVH_SIZE_PADDING: f32 = 1.0000006;
        /// This share of a box's centre is added to its half size, for an error of at most 2u.
        const BVH_CENTRE_PADDING: f32 = 1.2e-7;
        /// The share by which a box is widened when it is transformed: four ulps.
        const BVH_PLACING_PADDING: f32 = 4.7683716e-7;
        /// The half size of a box that no ray enters.
        const BVH_SHUT: f32 = -1e18;
    }
}

/// The sizes of the kernels that build trees, refit them and deform meshes.
pub mod movers {
    shared! {
        /// How many boxes each box of `build_tree.wgsl`'s pyramid holds.
        const FAN: u32 = 16;
        /// The pyramid's top has no more boxes than this.
        const FEW: u32 = 64;
        /// Threads in a row of a dispatch.
        const ROW: u32 = 0x100000;
        /// Workgroups in such a row.
        const ROW_GROUPS: u32 = 0x4000;
        /// Threads in a workgroup.
        const WORKGROUP: u32 = 64;
    }
}

/// The renderer's, which its shaders import from `antumbra::constants`.
pub mod frame {
    shared! {
        /// The side of a tile that has a list of lights, in pixels.
        const TILE: u32 = 16;
        /// The most lights that a frame may have. An environment's sun is one more.
        const MAX_LIGHTS: u32 = 1024;
        /// The side of a cell of the depth pyramid's first level, in pixels.
        const PYRAMID_CELL: u32 = 8;
        /// The picture is this many transparency tiles wide and high. A row of them is the bits of one word.
        const TRANSPARENCY_TILES: u32 = 32;
        /// The side of the table of GGX albedos.
        const ALBEDO_TABLE_SIDE: u32 = 32;
        /// Where the albedos of sheen start in that table. They have the same side.
        const SHEEN_TABLE_START: u32 = 1024;
        /// Where the albedos of anisotropic GGX start in that table.
        const ANISOTROPY_TABLE_START: u32 = 2048;
        /// Their side along each of four dimensions.
        const ANISOTROPY_TABLE_SIDE: u32 = 12;
        /// Smoother fuzz would be too thin a rim for its table.
        const LEAST_SHEEN_ROUGHNESS: f32 = 0.2;
        /// How many sums the counts of SDF steps are spread over, so that none overflows.
        const SDF_TALLIES: u32 = 1024;
        /// A link of the SDF objects' BVH that is this or more leads to an object.
        const SDF_LEAF: u32 = 0x80000000;
        /// That BVH is balanced, but for its endless objects, so this many levels hold over a million.
        const SDF_BVH_DEPTH: u32 = 22;
        /// An object's id is 0 for the sky, a slot plus 1, or this plus an SDF object's index plus 1.
        const FIRST_SDF: u32 = 0x80000000;
        /// The alpha cutoff that marks a material as blended.
        const BLENDED: f32 = -1.0;

        /// In an entry of the draw list: it is a Moving Instance's slot.
        const MOVING_ENTRY: u32 = 0x40000000;
        /// In an entry of the draw list: it is a gap, and draws nothing.
        const VACANT_ENTRY: u32 = 0x80000000;
        /// The bit of an instance's mask by which the camera's rays meet it.
        const CAMERA_MASK: u32 = 1;
        /// The bit by which rays toward lights meet it. Bounces have all bits.
        const SHADOW_MASK: u32 = 2;

        /// Threads in a workgroup of the path tracer.
        const WAVEFRONT_GROUP: u32 = 64;
        /// How many fields of 16 bytes a path has.
        const PATH_FIELDS: u32 = 10;
        /// How many fields of 16 bytes a shadow ray has.
        const SHADOW_RAY_FIELDS: u32 = 4;
        /// The rows of the table by which a panorama is sampled. It has twice as many columns.
        const SKY_TABLE_HEIGHT: u32 = 256;

        /// A kind of emitter: a point light, a spot or a rectangle.
        const LAMP_EMITTER: u32 = 0;
        /// A kind of emitter: a run of emissive triangles.
        const TRIANGLE_EMITTER: u32 = 1;
        /// A kind of emitter: a ball around a glowing part of an SDF.
        const BALL_EMITTER: u32 = 2;

        /// A light's `kind`: at infinity, as the sun is.
        const DIRECTIONAL_LIGHT: u32 = 0;
        /// A light's `kind`: a point light or a spot.
        const POINT_LIGHT: u32 = 1;
        /// A light's `kind`: an area light.
        const RECTANGLE_LIGHT: u32 = 2;

        // The kinds of map. Each is a bit of a material's `mapped`, and its maps lie in this order.
        /// Base colour and alpha.
        const COLOR_MAP: u32 = 0;
        /// Roughness in green, metallic in blue.
        const METALLIC_ROUGHNESS_MAP: u32 = 1;
        /// In tangent space.
        const NORMAL_MAP: u32 = 2;
        /// In red.
        const OCCLUSION_MAP: u32 = 3;
        /// In RGB.
        const EMISSIVE_MAP: u32 = 4;
        /// In alpha.
        const SPECULAR_MAP: u32 = 5;
        /// In RGB.
        const SPECULAR_COLOR_MAP: u32 = 6;
        /// In red.
        const CLEARCOAT_MAP: u32 = 7;
        /// In green.
        const CLEARCOAT_ROUGHNESS_MAP: u32 = 8;
        /// In tangent space.
        const CLEARCOAT_NORMAL_MAP: u32 = 9;
        /// In red.
        const TRANSMISSION_MAP: u32 = 10;
        /// In RGB.
        const SHEEN_COLOR_MAP: u32 = 11;
        /// In alpha.
        const SHEEN_ROUGHNESS_MAP: u32 = 12;
        /// In red.
        const IRIDESCENCE_MAP: u32 = 13;
        /// In green.
        const IRIDESCENCE_THICKNESS_MAP: u32 = 14;
        /// Direction in red and green, strength in blue.
        const ANISOTROPY_MAP: u32 = 15;
        /// In alpha.
        const DIFFUSE_TRANSMISSION_MAP: u32 = 16;
        /// In RGB.
        const DIFFUSE_TRANSMISSION_COLOR_MAP: u32 = 17;
        /// In a map's word for its texture: its sampler asks for texels as they are, so it takes one tap.
        const ONE_TAP: u32 = 0x800000;
        /// In the same word, a map that reads the extra set of coordinates `n` adds `n + 1` times this.
        const EXTRA_SET: u32 = 0x40000;
        /// How many fields real-time lighting adds to a path's.
        const REALTIME_FIELDS: u32 = 5;
        /// Texels along each side of the ground's shadow.
        const GROUND_SIDE: u32 = 384;

        // The discriminants of `View`.
        /// The shaded scene.
        const LIT_VIEW: u32 = 0;
        /// Where the first light arrives.
        const SHADOW_VIEW: u32 = 1;
        /// The logarithm of depth.
        const DEPTH_VIEW: u32 = 2;
        /// The shading normal, in the world.
        const NORMAL_VIEW: u32 = 3;
        /// The base colour.
        const ALBEDO_VIEW: u32 = 4;
        /// A colour for each slot and each SDF object.
        const INSTANCE_VIEW: u32 = 5;
        /// How often the eye's ray evaluated an SDF.
        const SDF_STEPS_VIEW: u32 = 6;
        /// The culling boxes that the eye's ray opened.
        const SDF_BOXES_VIEW: u32 = 7;
        /// The discriminant of `ToneMapping::Agx`.
        const AGX: u32 = 1;
    }
}

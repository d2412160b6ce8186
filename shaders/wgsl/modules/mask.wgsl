// Reads the shadow mask. A pixel's layers are one row of bits: for each of its surfaces in turn, a bit for each entry of
// its tile's light list, which is set where that light arrives.
#define_import_path antumbra::mask

#ifdef SHADOWS
@group(0) @binding(8) var mask: texture_2d_array<u32>;
#endif

fn is_unshadowed(place: vec2u, bit: u32) -> bool {
#ifdef SHADOWS
    return ((textureLoad(mask, place, bit / 32u, 0).x >> (bit % 32u)) & 1u) != 0u;
#else
    return true;
#endif
}

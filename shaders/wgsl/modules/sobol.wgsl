// Owen-scrambled Sobol samples (Burley, "Practical Hash-based Owen Scrambling", 2020). Each seed shuffles and scrambles the
// first three dimensions anew, so any number of decisions are each well stratified, and independent of one another.
#import antumbra::sampling::hash

// The permutation of Laine and Karras, with Burley's constants, between two reversals: each bit is flipped by those above it.
fn owen_scramble(bits: vec3u, seed: vec3u) -> vec3u {
    var x = reverseBits(bits) + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    x ^= x * 0x8d22f6e6u;
    return reverseBits(x);
}

// The first dimension alone, which is far cheaper.
fn stratified(index: u32, seed: u32) -> f32 {
    return f32(owen_scramble(reverseBits(owen_scramble(vec3u(index), vec3u(seed))), vec3u(hash(seed))).x >> 8u) / 16777216.0;
}

// After 2¹⁶ samples another sequence starts.
fn sobol_sample(index: u32, stream: u32) -> vec3f {
    let seed = hash(stream + (index >> 16u));
    let shuffled = owen_scramble(vec3u(index), vec3u(seed)).x;
    var sum = vec3u();
    // The direction numbers of the polynomials 1, x + 1 and x² + x + 1.
    var numbers = vec3u(0x80000000u);
    var following = 0xc0000000u;
    for (var bit = 0u; bit < 16u; bit++) {
        sum ^= numbers * ((shuffled >> bit) & 1u);
        let third = numbers.z;
        numbers = vec3u(numbers.x >> 1u, numbers.y ^ (numbers.y >> 1u), following);
        following ^= third ^ (third >> 2u);
    }
    return vec3f(owen_scramble(sum, vec3u(hash(seed + 1u), hash(seed + 2u), hash(seed + 3u))) >> vec3u(8u)) / 16777216.0;
}

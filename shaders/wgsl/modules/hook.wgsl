// What the caller's `material_hook` takes and gives. It is public: members may be added, and none changed.

struct HookPoint {
    // In the world, and so coarse far from its origin.
    position: vec3f,
    // In a mesh's own space. For an SDF it is in the world too.
    local_position: vec3f,
    // The first set. An SDF has none.
    uv: vec2f,
    // The material's `hook`.
    parameters: vec4f,
}

// With the material's maps applied.
struct MaterialInputs {
    color: vec3f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    // In the world, on the side that is seen.
    normal: vec3f,
}

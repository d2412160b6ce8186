// A mesh's vertex. The generated module `mesh_pages` reads them.

struct Vertex {
    position: vec3f,
    // Four 8-bit fractions.
    tangent: u32,
    // Both sets.
    uvs: vec4f,
    // Four 16-bit fractions each.
    normal: vec2u,
    color: vec2u,
}

use antumbra_sdf::SurfaceMesh;

/// Binary STL.
pub(super) fn encode(mesh: &SurfaceMesh) -> Vec<u8> {
    let mut bytes = format!("{:80}", "Antumbra").into_bytes();
    bytes.extend((mesh.triangles.len() as u32).to_le_bytes());
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].position);
        let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c];
        bytes.extend(vectors.iter().flat_map(|it| it.to_array()).flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

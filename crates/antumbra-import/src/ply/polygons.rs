use antumbra_data::Vertex;
use earcut::Earcut;
use glam::DVec3;

/// Larger faces are taken to be convex. Clipping ears can take time with the square of their corners.
const MOST_CLIPPED: usize = 4096;

/// Adds a face's triangles, wound as it is. It may be concave.
pub(super) fn triangulate(face: &[u32], vertices: &[Vertex], triangles: &mut Vec<u32>) {
    match (4..=MOST_CLIPPED).contains(&face.len()).then(|| concave_triangles(face, vertices)).flatten() {
        Some(corners) => triangles.extend(corners.into_iter().map(|corner| face[corner as usize])),
        None => triangles.extend(face[1..].windows(2).flat_map(|edge| [face[0], edge[0], edge[1]])),
    }
}

/// `None` if a fan will do, or if the face is not sound.
fn concave_triangles(face: &[u32], vertices: &[Vertex]) -> Option<Vec<u32>> {
    let point = |&index: &u32| Some(vertices.get(index as usize)?.position.as_dvec3());
    let points = face.iter().map(point).collect::<Option<Vec<_>>>()?;
    let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let fan = (2..points.len()).map(|last| area([0, last - 1, last]));
    let normal = fan.clone().sum::<DVec3>().try_normalize()?;
    if fan.into_iter().all(|area| area.dot(normal) >= 0.0) {
        return None;
    }
    let ((across, up), mut corners) = (normal.any_orthonormal_pair(), Vec::<u32>::new());
    Earcut::new().earcut(points.iter().map(|point| [point.dot(across), point.dot(up)]), &[], &mut corners);
    for triangle in corners.as_chunks_mut::<3>().0 {
        if area(triangle.map(|corner| corner as usize)).dot(normal) < 0.0 {
            triangle.reverse();
        }
    }
    Some(corners)
}

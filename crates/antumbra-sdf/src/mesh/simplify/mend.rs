//! Works on the few faces that collapses leave folded, or too far from the surface.

use super::{Face, Simplifier, distance_to};

impl Simplifier<'_> {
    /// Flips or splits an edge of each flawed face, where that makes the flaw smaller.
    pub(super) fn mend(&mut self, is_due: &mut Vec<bool>) {
        for face in 0..self.faces.len() as u32 {
            if !self.is_live(face) || !self.is_flawed(&self.faces[face as usize]) {
                continue;
            }
            let [a, b, c] = self.faces[face as usize].corners;
            [a, b, c].into_iter().for_each(|vertex| is_due[vertex as usize] = true);
            let mended =
                [[a, b, c], [b, c, a], [c, a, b]].into_iter().find_map(|corners| self.mend_edge(face, corners));
            is_due.resize(self.vertices.len(), true);
            mended.into_iter().flatten().for_each(|vertex| is_due[vertex as usize] = true);
        }
    }

    /// Of the edge from `a` to `b`. Returns the vertices around it if it was changed.
    fn mend_edge(&mut self, face: u32, [a, b, c]: [u32; 3]) -> Option<[u32; 4]> {
        let (other, corners) = self.fan(a).find(|(index, it)| *index != face && it.corners.contains(&b))?;
        let d = corners.corners.into_iter().find(|it| ![a, b].contains(it))?;
        let can_flip = c != d && self.neighbours(c).all(|it| it != d);
        if can_flip && self.replace([face, other], &[[a, d, c], [b, c, d]]) {
            return Some([a, b, c, d]);
        }
        let (middle, new) = (self.position(a).midpoint(self.position(b)), self.vertices.len() as u32);
        let point = Some(self.fit.projected(middle)).filter(|it| self.fit.is_on_the_surface(*it))?;
        self.vertices.push(self.fit.vertex(point));
        self.fans.push(Vec::new());
        self.replace([face, other], &[[a, new, c], [new, b, c], [b, new, d], [new, a, d]]).then_some([a, b, c, d])
    }

    fn replace(&mut self, old: [u32; 2], new: &[[u32; 3]]) -> bool {
        let judged = |&corners: &[u32; 3]| {
            let judgement = self.fit.judge(corners.map(|it| self.position(it)), f32::MAX);
            Face { corners, judgement, witnesses: Vec::new() }
        };
        let (mut faces, before) = (new.iter().map(judged).collect::<Vec<_>>(), old.map(|it| &self.faces[it as usize]));
        let harm = |face: &Face| self.flaw(face) * face.judgement.deviation.max(self.most);
        let worst = |so_far: f32, face: &Face| so_far.max(face.judgement.deviation);
        let is_nearer = faces.iter().fold(self.most, worst) < before.into_iter().fold(self.most, worst);
        let is_nearer = is_nearer && faces.iter().all(|face| face.judgement.is_upright);
        if !is_nearer && faces.iter().map(harm).sum::<f32>() > 0.8 * before.map(harm).iter().sum::<f32>() {
            return false;
        }
        for &point in before.iter().flat_map(|it| &it.witnesses) {
            let gap = |face: &Face| distance_to(face.corners.map(|it| self.position(it)), point);
            faces.iter_mut().min_by_key(|face| gap(face).to_bits()).into_iter().for_each(|it| it.witnesses.push(point));
        }
        for index in old {
            self.faces[index as usize].corners.iter().for_each(|&it| self.fans[it as usize].retain(|&it| it != index));
        }
        for face in faces {
            face.corners.iter().for_each(|&it| self.fans[it as usize].push(self.faces.len() as u32));
            self.faces.push(face);
        }
        true
    }
}

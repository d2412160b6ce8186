//! Baked WGSL, in someone else's shader.

use antumbra_sdf::Node;
use glam::{Vec3, Vec4};

use crate::probe::{agree, run};
use crate::trees::{Dice, ball, one_of_each};

/// It takes names that the library might want, and has two trees side by side.
const HOST: &str = "
    const PI = 3.0;
    fn sdf_box() {}
    @group(0) @binding(0) var<storage, read_write> answers: array<array<vec4f, 2>>;
    @group(0) @binding(1) var<storage> points: array<vec4f>;

    @compute @workgroup_size(64)
    fn ask(@builtin(global_invocation_id) id: vec3u) {
        let p = points[id.x].xyz;
        let surface: OldOakSurface = old_oak_surface(p);
        answers[id.x][0] = vec4f(old_oak_distance(p), old_oak_clearance(p, 0.01), surface.distance, f32(surface.paint.material));
        answers[id.x][1] = vec4f(ball_normal(p, 0.01), 0.0);
    }
";

fn assert_drops_in(tree: &Node, dice: &mut Dice) {
    let pasted = tree.to_wgsl("old_oak").unwrap() + &ball(1.0).to_wgsl("ball").unwrap();
    assert!(!pasted.contains("@binding") && !pasted.contains('#'));
    let points: Vec<_> = dice.points(tree, 256).iter().map(|p| p.extend(0.0)).collect();
    let answers = run::<[Vec4; 2]>(&(pasted + HOST), &[bytemuck::cast_slice(&points)], points.len());
    for (p, [answer, normal]) in points.iter().map(|it| it.truncate()).zip(answers) {
        let field = tree.distance(p);
        assert!(agree(field, answer.x) && agree(field, answer.z), "{field} and {answer} at {p}");
        assert!(if field.abs() < 0.009 { agree(field, answer.y) } else { answer.y * field.signum() > 0.0089 });
        assert_eq!(answer.w, f32::from(tree.paint(p).material));
        assert!(p.length() < 0.3 || normal.truncate().dot(p.normalize()) > 0.99);
    }
}

#[test]
fn every_kind_of_node_drops_into_another_shader() {
    let mut dice = Dice::new(1);
    for batch in one_of_each(&mut dice).chunks(10) {
        let apart = batch.iter().map(|tree| tree.clone().intersect(ball(1.5)).translated(dice.vector(-2.0, 2.0)));
        assert_drops_in(&apart.reduce(Node::union).unwrap(), &mut dice);
    }
}

#[test]
fn a_name_stays_a_comment() {
    let mut dice = Dice::new(2);
    assert_drops_in(&ball(1.0).translated(Vec3::X).named("a\n}\r#import x */ \u{2028} fn"), &mut dice);
}

#[test]
fn a_prefix_that_makes_no_name_is_refused() {
    for prefix in ["", "1st", "_a", "Oak", "a b", "a(){}"] {
        assert!(ball(1.0).to_wgsl(prefix).unwrap_err().to_string().contains(&format!("{prefix:?} is not")));
    }
}

//! Which nodes a scene has, and under which parents.

use gltf::json::{Index, Node};

use super::document::Document;
use super::lookup::item;
use super::pointers::Subject;
use crate::choice::choose;
use crate::error::Fallible;

#[derive(Clone, Copy)]
pub(super) struct Listed {
    /// In the file.
    pub(super) index: usize,
    /// Where its parent is in the same list.
    pub(super) parent: Option<usize>,
    /// False if `KHR_node_visibility` hides it, or a node above it, and no animation changes that.
    pub(super) is_visible: bool,
    /// Whether that extension hides this node itself.
    pub(super) is_hidden: bool,
}

/// The nodes of the scene that is `wanted`, or of the file's own, or of its first. Each comes once, after its parent.
pub(super) fn in_order(document: &Document, wanted: Option<&str>) -> Fallible<Vec<Listed>> {
    let (nodes, source) = (&document.root.nodes, document.source);
    let mut roots = roots_of(document, wanted)?;
    // A root that is also another's descendant belongs under its parent, so it waits its turn.
    let is_descendant = descendants_of(&roots, nodes);
    roots.sort_by_key(|root| is_descendant.get(root.value()) == Some(&true));

    let mut pending: Vec<_> = roots.into_iter().rev().map(|index| (index, None)).collect();
    let (mut order, mut is_listed) = (Vec::<Listed>::new(), vec![false; nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let Some(node) = source.tolerate(item(nodes, index, "node"), "it is left out")? else { continue };
        if std::mem::replace(&mut is_listed[index.value()], true) {
            let fault = match parent {
                None => "is a root of the scene, and has another place in it too",
                Some(_) => "has two parents, or is its own ancestor",
            };
            source.flaw(format!("node {index} {fault}"), "it is drawn once");
            continue;
        }
        let own = node.extensions.as_ref().and_then(|extensions| extensions.others.get("KHR_node_visibility"));
        let is_hidden = own.is_some_and(|own| own["visible"] == false);
        let is_visible = (!is_hidden || document.pointers.subjects.contains_key(&Subject::Visibility(index.value())))
            && parent.is_none_or(|parent: usize| order[parent].is_visible);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(order.len()))));
        order.push(Listed { index: index.value(), parent, is_visible, is_hidden });
    }
    Ok(order)
}

fn roots_of(document: &Document, wanted: Option<&str>) -> Fallible<Vec<Index<Node>>> {
    let (root, source) = (&document.root, document.source);
    let names: Vec<_> = root.scenes.iter().map(|scene| scene.name.as_deref()).collect();
    let chosen = wanted.map(|wanted| choose("scene", wanted, &names)).transpose()?;
    let Some(first) = root.scenes.first() else {
        source.flaw("has no scene to draw", "the nodes that have no parent are drawn");
        let all: Vec<_> = (0..root.nodes.len() as u32).map(Index::new).collect();
        let has_parent = descendants_of(&all, &root.nodes);
        return Ok(all.into_iter().filter(|index| !has_parent[index.value()]).collect());
    };
    let Some(index) = chosen.map(|index| Index::new(index as u32)).or(root.scene) else {
        return Ok(first.nodes.clone());
    };
    Ok(source.tolerate(item(&root.scenes, index, "scene"), "the first is drawn")?.unwrap_or(first).nodes.clone())
}

/// For each node, whether it lies below one of `roots`.
fn descendants_of(roots: &[Index<Node>], nodes: &[Node]) -> Vec<bool> {
    let (mut is_below, mut is_walked) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut pending: Vec<_> = roots.iter().map(Index::value).filter(|&index| index < nodes.len()).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_walked[index], true) {
            for child in nodes[index].children.iter().flatten().map(Index::value).filter(|&child| child < nodes.len()) {
                is_below[child] = true;
                pending.push(child);
            }
        }
    }
    is_below
}

//! The file, read into a flat list, so that nothing recurses once it has been parsed.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

/// A binary tree has one node fewer than twice its leaves.
const MOST_NODES: usize = 2 * antumbra_sdf::Node::MAX_SHAPES;

/// A node. Its children come later in the list.
#[derive(Debug, Default)]
pub(super) struct Item {
    pub(super) children: [Option<usize>; 2],
    pub(super) fields: Option<Fields>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Fields {
    /// Three rows, from the parent's space to the node's.
    pub(super) matrix: [f64; 12],
    #[serde(flatten)]
    pub(super) kind: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "nodeType", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Kind {
    BinaryOperator {
        blend_mode: Mode,
        blend_radius: f32,
    },
    Primitive {
        color: [f32; 3],
        #[serde(flatten)]
        primitive: Primitive,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    Union,
    Sub,
    Inter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "primitiveType", rename_all = "lowercase")]
pub(super) enum Primitive {
    Sphere {
        radius: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Cone {
        radius: f32,
        height: f32,
    },
    Box {
        sides: [f32; 3],
        #[serde(default)]
        bevel: [f32; 4],
        #[serde(default)]
        round_x: f32,
        #[serde(default)]
        round_y: f32,
    },
}

/// The root is the first.
pub(super) fn parse(text: &str) -> serde_json::Result<Vec<Item>> {
    // A reader counts lines as it goes. For a string, an error counts them again at each level that it leaves.
    let (mut items, mut json) = (Vec::new(), serde_json::Deserializer::from_reader(text.as_bytes()));
    // A tree nests as deep as it has joins. The stack grows as needed, up to `MOST_NODES`.
    json.disable_recursion_limit();
    Reader(&mut items).deserialize(serde_stacker::Deserializer::new(&mut json))?;
    json.end().map(|()| items)
}

/// Adds a node and those below it, and returns its index.
struct Reader<'a>(&'a mut Vec<Item>);

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a node of a blob tree")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<usize, A::Error> {
        let (index, mut fields) = (self.0.len(), Map::new());
        if index >= MOST_NODES {
            return Err(de::Error::custom("the tree has over 131,072 shapes"));
        }
        self.0.push(Item::default());
        while let Some(key) = map.next_key::<String>()? {
            let value = match key.as_str() {
                "leftChild" | "rightChild" => {
                    let child = map.next_value_seed(Reader(self.0))?;
                    self.0[index].children[usize::from(key == "rightChild")] = Some(child);
                    Value::Null
                }
                "nodeType" | "blendMode" | "primitiveType" => map.next_value::<String>()?.into(),
                "matrix" | "color" | "sides" | "bevel" => map.next_value::<Vec<f64>>()?.into(),
                "blendRadius" | "radius" | "height" | "round_x" | "round_y" => map.next_value::<f64>()?.into(),
                _ => map.next_value::<IgnoredAny>().map(|_| Value::Null)?,
            };
            if fields.insert(key.clone(), value).is_some() {
                return Err(de::Error::custom(format_args!("a node has {key:?} twice")));
            }
        }
        if !fields.contains_key("nodeType") {
            return Err(de::Error::custom("this is no node of a blob tree, as it has no `nodeType`"));
        }
        let fields = Fields::deserialize(fields).map_err(de::Error::custom)?;
        match (&fields.kind, self.0[index].children) {
            (Kind::BinaryOperator { .. }, [Some(_), Some(_)]) | (Kind::Primitive { .. }, [None, None]) => {}
            _ => {
                return Err(de::Error::custom(
                    "an operator has a `leftChild` and a `rightChild`, and a primitive has none",
                ));
            }
        }
        self.0[index].fields = Some(fields);
        Ok(index)
    }
}

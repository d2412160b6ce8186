//! The format's smallest parts. Each checks itself while it is parsed, so that an error has a line and a column.

use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;

use antumbra_data::{Anchor, srgb_to_linear};
use glam::{DQuat, DVec3, EulerRot, Vec4};
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

macro_rules! number {
    ($name:ident($inner:ty as $text:literal), $default:expr, $rule:literal, $is_allowed:expr) => {
        #[doc = $rule]
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = $text)]
        pub(crate) struct $name(pub(crate) $inner);

        impl TryFrom<$inner> for $name {
            type Error = String;

            fn try_from(value: $inner) -> Result<Self, String> {
                if $is_allowed(value) { Ok(Self(value)) } else { Err(format!("expected {}, not {value:?}", $rule)) }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }
    };
}

number!(Real(f64 as "f64"), 0.0, "a number within ±60,000,000,000", |it: f64| it.abs() <= Anchor::REACH);
number!(Positive(f64 as "f64"), 1.0, "a number above 0, up to 60,000,000,000", |it| it > 0.0 && it <= Anchor::REACH);
number!(Amount(f64 as "f64"), 0.0, "a number from 0 to 60,000,000,000", |it| (0.0..=Anchor::REACH).contains(&it));
number!(Share(f64 as "f64"), 0.0, "a number from 0 to 1", |it| (0.0..=1.0).contains(&it));
number!(Period(f64 as "f64"), 1.0, "seconds, of either sign, from 0.000001", |it: f64| (1e-6..=Anchor::REACH).contains(&it.abs()));
number!(Fov(f64 as "f64"), 45.0, "degrees between 0 and 180", |it| it > 0.0 && it < 180.0);
number!(HalfAngle(f64 as "f64"), 0.0, "degrees from 0 to 90", |it| (0.0..=90.0).contains(&it));
number!(Stops(f64 as "f64"), 0.0, "stops from -64 to 64", |it: f64| it.abs() <= 64.0);
number!(Count(u32 as "u32"), 1, "a whole number from 1", |it| it >= 1);
number!(Cells(u32 as "u32"), 8, "a whole number from 1 to 4096", |it| (1..=4096).contains(&it));
number!(Side(u32 as "u32"), 256, "a whole number from 1 to 4096", |it| (1..=4096).contains(&it));
number!(Layers(u32 as "u32"), 1, "a whole number from 1 to 8", |it| (1..=8).contains(&it));
number!(Segments(u32 as "u32"), 32, "a whole number from 3 to 1024", |it| (3..=1024).contains(&it));

impl Positive {
    /// Still above 0, however small it is.
    pub(crate) fn as_f32(self) -> f32 {
        (self.0 as f32).max(f32::MIN_POSITIVE)
    }
}

/// `(x, y, z)`
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "(Real, Real, Real)")]
pub(crate) struct Vector(pub(crate) DVec3);

impl From<(Real, Real, Real)> for Vector {
    fn from((x, y, z): (Real, Real, Real)) -> Self {
        Self(DVec3::new(x.0, y.0, z.0))
    }
}

impl Vector {
    /// As degrees about Z, then X, then Y: roll, pitch and yaw.
    pub(crate) fn rotation(self) -> DQuat {
        let radians = self.0.map(f64::to_radians);
        DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
    }
}

/// A vector of any length but zero, brought to length 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vector")]
pub(crate) struct Direction(pub(crate) DVec3);

impl TryFrom<Vector> for Direction {
    type Error = &'static str;

    fn try_from(vector: Vector) -> Result<Self, Self::Error> {
        vector.0.try_normalize().map(Self).ok_or("a direction cannot be (0, 0, 0)")
    }
}

impl Default for Direction {
    fn default() -> Self {
        Self(DVec3::Y)
    }
}

/// One number for all three axes, or `(x, y, z)`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number or (x, y, z), within ±60,000,000,000")]
pub(crate) enum Scale {
    Even(Real),
    Each(Vector),
}

impl From<Scale> for DVec3 {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Even(all) => Self::splat(all.0),
            Scale::Each(each) => each.0,
        }
    }
}

/// Linear RGB and alpha: from `"#rrggbb"` or `"#rrggbbaa"` in sRGB, or from linear `(r, g, b)` or `(r, g, b, a)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Color(pub(crate) Vec4);

impl Default for Color {
    fn default() -> Self {
        Self(Vec4::ONE)
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Color {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a colour, as \"#rrggbb\" or (r, g, b)")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let digits = text.strip_prefix('#').filter(|it| matches!(it.len(), 6 | 8) && !it.starts_with('+'));
        let bits = digits.and_then(|it| u32::from_str_radix(&format!("{it:f<8}"), 16).ok());
        let bytes = bits.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?.to_be_bytes();
        let encoded = Vec4::from(bytes.map(f32::from)) / 255.0;
        Ok(Self(encoded.truncate().map(srgb_to_linear).extend(encoded.w)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Self, A::Error> {
        match Vec::<Amount>::deserialize(de::value::SeqAccessDeserializer::new(numbers))?[..] {
            ref all if all.iter().any(|number| number.0 > 1.0) => {
                Err(de::Error::custom("a colour's numbers run from 0 to 1; write one from 0 to 255 as \"#rrggbb\""))
            }
            [r, g, b] => Ok(Self([r.0, g.0, b.0, 1.0].map(|it| it as f32).into())),
            [r, g, b, a] => Ok(Self([r.0, g.0, b.0, a.0].map(|it| it as f32).into())),
            ref other => Err(de::Error::invalid_length(other.len(), &self)),
        }
    }
}

/// A name or a path, which remembers where in the text it stands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) address: Option<usize>,
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl<'de> Visitor<'de> for Name {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name in quotes")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self, E> {
        Ok(Self { text: text.to_owned(), address: Some(text.as_ptr().addr()) })
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self { text: text.to_owned(), address: None })
    }
}

/// `{ "name": item }`, in the file's order, with no name twice.
#[derive(Debug)]
pub(crate) struct Table<T>(pub(crate) Vec<(Name, T)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor(PhantomData))
    }
}

struct TableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TableVisitor<T> {
    type Value = Table<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("{ \"name\": … }")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Table<T>, A::Error> {
        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        while let Some(name) = map.next_key::<Name>()? {
            if !seen.insert(name.text.clone()) {
                return Err(de::Error::custom(format_args!("{:?} is defined twice", name.text)));
            }
            items.push((name, map.next_value()?));
        }
        Ok(Table(items))
    }
}

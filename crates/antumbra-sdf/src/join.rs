/// How a node is joined to what came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// What is in either.
    Union,
    /// What came before, without the node. The cut shows the node's material.
    Subtraction,
    /// The node, without what came before.
    SubtractionFrom,
    /// What is in both.
    Intersection,
}

/// What becomes of the edge where two surfaces meet. Materials mix across it too.
///
/// A blend acts where the two distances are within its size of each other. Blends are not associative, so a chain is
/// always folded in its order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Blend {
    /// It stays sharp.
    #[default]
    Hard,
    /// It is smoothed, by Quilez's quadratic smooth minimum. In a union, faces that lie flush swell by a quarter of the size.
    Smooth(f32),
    /// It is cut flat.
    Chamfer(f32),
    /// It is rounded, to exactly this radius where the faces meet at a right angle. A union adds nothing outside the box
    /// around the two that it joins, so faces that lie flush on that box stay flat.
    Fillet(f32),
}

impl Blend {
    pub(crate) fn size(self) -> f32 {
        match self {
            Self::Hard => 0.0,
            Self::Smooth(k) | Self::Chamfer(k) | Self::Fillet(k) => k,
        }
    }

    pub(crate) fn scaled(self, by: f32) -> Self {
        match self {
            Self::Hard => Self::Hard,
            Self::Smooth(k) => Self::Smooth(k * by),
            Self::Chamfer(k) => Self::Chamfer(k * by),
            Self::Fillet(k) => Self::Fillet(k * by),
        }
    }

    /// It is not a number if either is not.
    #[inline]
    pub(crate) fn min(self, a: f32, b: f32) -> f32 {
        let (overlap, least) = (self.size() - (a - b).abs(), if b < a { b } else { a });
        match self {
            _ if overlap <= 0.0 => least,
            Self::Smooth(k) => least - overlap * overlap / (4.0 * k),
            Self::Fillet(k) => {
                let share = overlap / k;
                least - overlap * share / (1.0 + share + (1.0 + share * (2.0 - share)).sqrt())
            }
            _ => least - overlap / 2.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operator {
    pub(crate) join: Join,
    pub(crate) blend: Blend,
}

impl Operator {
    pub(crate) const UNION: Self = Self { join: Join::Union, blend: Blend::Hard };

    /// Every join is a minimum, with these signs on the earlier field, the later one and the result.
    #[inline]
    pub(crate) fn signs(self) -> [f32; 3] {
        match self.join {
            Join::Union => [1.0, 1.0, 1.0],
            Join::Subtraction => [-1.0, 1.0, -1.0],
            Join::SubtractionFrom => [1.0, -1.0, -1.0],
            Join::Intersection => [-1.0, -1.0, -1.0],
        }
    }
}

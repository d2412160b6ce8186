//! The options that say how a model's file is read.

use std::num::NonZeroU32;

use antumbra_import::{Importer, Up};
use clap::{Args, ValueEnum};

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct ModelOptions {
    /// Refuse a file that has any flaw, such as a missing image [default: warn, and draw the rest]
    #[arg(long)]
    strict: bool,
    /// Which axis points up in a model [default: y, or what an FBX file says]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up: Option<UpChoice>,
    /// Which of a model's material variants, by name or by number
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Shrink textures until no side has more texels than this
    #[arg(long, value_name = "N")]
    max_texture_size: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum UpChoice {
    Y,
    Z,
}

impl ModelOptions {
    pub(crate) fn strict() -> Self {
        Self { strict: true, ..Self::default() }
    }

    #[cfg(feature = "view")]
    pub(crate) fn forget_variant(&mut self) {
        self.variant = None;
    }

    pub(crate) fn apply(&self, importer: &mut Importer) {
        (importer.strict, importer.max_texture_size) = (self.strict, self.max_texture_size);
        importer.variant.clone_from(&self.variant);
        importer.up = self.up.map(|axis| match axis {
            UpChoice::Y => Up::Y,
            UpChoice::Z => Up::Z,
        });
    }

    /// These options, with `base`'s for any that are not given.
    pub(crate) fn over(self, base: &Self) -> Self {
        Self {
            strict: self.strict || base.strict,
            up: self.up.or(base.up),
            variant: self.variant.or(base.variant.clone()),
            max_texture_size: self.max_texture_size.or(base.max_texture_size),
        }
    }
}

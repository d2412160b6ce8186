use std::borrow::Cow;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Mutex, OnceLock, PoisonError};

/// A texture's compact form, such as its file, from which its texels can be made again.
pub trait TextureSource: Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    /// Four bytes a texel. What is missing is taken as black.
    fn texels(&self) -> Vec<u8>;

    /// One mip level as BC7 blocks, if it is block-compressed and has that level.
    fn bc7_level(&self, _level: u32) -> Option<Vec<u8>> {
        None
    }

    /// Whether its blocks are likely to serve, so that texels are not worth holding meanwhile.
    fn is_block_compressed(&self) -> bool {
        false
    }
}

/// Texels that are held only until a renderer has them.
#[derive(Debug)]
pub(crate) struct StoredTexels {
    source: Box<dyn TextureSource>,
    length: usize,
    unclaimed: Mutex<Option<Vec<u8>>>,
    /// Filled by `keep`, which hands out a reference, and never emptied.
    kept: OnceLock<Vec<u8>>,
}

impl StoredTexels {
    pub(crate) fn new(texels: Vec<u8>, source: Box<dyn TextureSource>) -> Self {
        let length = texels.len();
        let unclaimed = Mutex::new((!source.is_block_compressed()).then_some(texels));
        Self { source, length, unclaimed, kept: OnceLock::new() }
    }

    pub(crate) fn keep(&self) -> &[u8] {
        self.kept.get_or_init(|| self.claim())
    }

    pub(crate) fn take(&self) -> Cow<'_, [u8]> {
        self.kept.get().map_or_else(|| self.claim().into(), Into::into)
    }

    /// `None` unless each level has its length.
    pub(crate) fn bc7_levels(&self, lengths: impl Iterator<Item = usize>) -> Option<Vec<Vec<u8>>> {
        let level = |(length, level)| self.source.bc7_level(level).filter(|blocks| blocks.len() == length);
        lengths.zip(0..).map(level).collect()
    }

    fn claim(&self) -> Vec<u8> {
        let unclaimed = self.unclaimed.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut texels = unclaimed.unwrap_or_else(|| self.source.texels());
        texels.resize(self.length, 0);
        texels
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ColorSpace, Mipmaps, Texture};

    /// Its texels differ from the texture's first ones, which shows when they were made again. It has one level of blocks.
    #[derive(Debug)]
    struct Nines;

    impl TextureSource for Nines {
        fn texels(&self) -> Vec<u8> {
            vec![9; 64]
        }

        fn bc7_level(&self, level: u32) -> Option<Vec<u8>> {
            (level == 0).then(|| vec![7; 16])
        }
    }

    fn texture() -> Texture {
        Texture::new([4, 4], vec![1; 64], ColorSpace::Srgb).unwrap().with_source(Nines)
    }

    #[test]
    fn texels_that_were_taken_are_made_again_and_those_that_were_lent_stay() {
        let (taken, lent) = (texture(), texture());
        assert_eq!([taken.take_texels()[0], taken.take_texels()[0], taken.texels()[0]], [1, 9, 9]);
        assert_eq!([lent.texels()[0], lent.take_texels()[0], lent.take_texels()[0]], [1, 1, 1]);
    }

    #[test]
    fn blocks_serve_only_if_they_have_every_level_that_is_sampled() {
        let mut texture = texture();
        assert_eq!(texture.bc7_levels(), None);
        texture.sampler.mipmaps = Mipmaps::Off;
        assert_eq!(texture.bc7_levels(), Some(vec![vec![7; 16]]));
    }
}

use crate::{Id, Material, Mesh, Store, Texture};

/// A handle to a [`Mesh`].
pub type MeshId = Id<Mesh>;
/// A handle to a [`Material`].
pub type MaterialId = Id<Material>;
/// A handle to a [`Texture`].
pub type TextureId = Id<Texture>;
/// A handle to an [`Sdf`](crate::Sdf).
#[cfg(feature = "sdf")]
pub type SdfId = Id<crate::Sdf>;

/// Everything that objects share. Cloning it copies no item.
///
/// Items may be added, replaced and removed between any two frames. A static instance whose mesh or material has
/// been removed is neither drawn nor traced, and a material does without a texture that has been. A frame that names a
/// removed item in any other way is refused.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assets {
    /// Triangle meshes.
    pub meshes: Store<Mesh>,
    /// Materials, of meshes and SDFs alike.
    pub materials: Store<Material>,
    /// The materials' textures.
    pub textures: Store<Texture>,
    /// SDF trees.
    #[cfg(feature = "sdf")]
    pub sdfs: Store<crate::Sdf>,
}

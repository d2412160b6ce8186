/// What a file offers to choose from. Lists are in the file's order, and an item may have no name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// For [`Importer::scene`](crate::Importer::scene).
    pub scenes: Vec<Option<String>>,
    /// For [`Importer::camera`](crate::Importer::camera).
    pub cameras: Vec<Option<String>>,
    /// For [`Importer::animation`](crate::Importer::animation), each with its length in seconds.
    pub animations: Vec<(Option<String>, f64)>,
    /// For [`Importer::variant`](crate::Importer::variant).
    pub variants: Vec<Option<String>>,
    /// The glTF extensions that it says it uses.
    pub extensions: Vec<String>,
    /// How many of the file's own lights are in the scene. A sun that the importer adds does not count.
    pub lights: usize,
}

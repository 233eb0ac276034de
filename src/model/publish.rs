//! What a USD stage or an Alembic archive holds besides its geometry and animation.

/// Studios publish whole shots in these formats, so their objects have paths, and their cameras and frames count.
#[derive(Clone, Debug, Default)]
pub struct Publish {
    /// The full path of each of the file's nodes, such as `/shot/hero/body`. A helper node has its object's path.
    pub paths: Vec<String>,
    pub variant_sets: Vec<VariantSet>,
    /// Why the unit is only a guess, in a format that states none.
    pub unit_guess: Option<&'static str>,
}

/// A choice that a USD prim offers.
#[derive(Clone, Debug)]
pub struct VariantSet {
    /// The prim's path.
    pub prim: String,
    pub name: String,
    pub choices: Vec<String>,
    pub chosen: Option<String>,
}

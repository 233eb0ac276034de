//! What a model is loaded for, which decides how much work its importer does.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The model will be drawn.
    Showing,
    /// Only its positions are needed. Missing normals are not generated, which halves the time to read a scan.
    Measuring,
}

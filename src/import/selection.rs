//! The choices that decide what a USD stage holds.

use crate::base::choice::choice;

choice! {
    /// A purpose says what a USD prim is drawn for.
    #[derive(Hash)]
    pub enum PrimPurpose {
        /// These prims are always shown.
        Default,
        /// These prims are the full model.
        Render,
        /// These prims are a light stand-in for the full model.
        Proxy,
        /// These prims are a rig's controls and other helpers.
        Guide,
    }
}

/// A stage is opened once for each selection, however many actors show parts of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Each variant set's name and its choice. They apply to every prim that has that set, within `variant_scope`.
    pub variants: Vec<(String, String)>,
    /// With `variants`, the actor's `prim` as the user typed it. The choices then apply at, below and above it alone.
    pub variant_scope: Option<String>,
    /// The purposes that are shown.
    pub purposes: Vec<PrimPurpose>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { variants: Vec::new(), variant_scope: None, purposes: vec![PrimPurpose::Default, PrimPurpose::Render] }
    }
}

//! The kinds of fault in a rig, their limits, and one fault that was found.

use crate::base::diagnostic::Error;
use crate::base::math::Aabb;
use std::fmt;

/// A kind of fault that a rig's report lists. It parses from, and displays as, its name in reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ProblemKind {
    /// `stray`: a joint has weight on skin that is cut off from its own.
    Stray,
    /// `unweighted`: vertices have no weight in the file.
    Unweighted,
    /// `rigid`: the skin has no blending across a joint.
    Rigid,
    /// `stretch`: edges are pulled longer than the bend explains.
    Stretch,
    /// `collapse`: the skin sinks farther than the bend explains.
    Collapse,
    /// `bulge`: the skin swells farther than the bend explains.
    Bulge,
    /// `intersection`: skin passes through other skin, and did not at rest.
    Intersection,
    /// `asymmetry`: the left and the right are weighted differently.
    Asymmetry,
    /// `influences`: vertices have more joints than the budget.
    Influences,
    /// `regression`: a problem of any kind is new, or worse than in the previous version.
    Regression,
}

impl ProblemKind {
    const ALL: [Self; 10] = [
        Self::Stray,
        Self::Unweighted,
        Self::Rigid,
        Self::Stretch,
        Self::Collapse,
        Self::Bulge,
        Self::Intersection,
        Self::Asymmetry,
        Self::Influences,
        Self::Regression,
    ];

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter()
    }

    /// Whether this is a fault in the weights that explains whatever else is seen in its place.
    pub(crate) fn is_cause(self) -> bool {
        matches!(self, Self::Stray | Self::Unweighted | Self::Rigid)
    }

    /// The size from which a fault is seen in a full shot, as a share of the model's size.
    fn default_limit(self) -> f32 {
        match self {
            Self::Stray | Self::Rigid => 0.003,
            Self::Stretch => 0.02,
            Self::Collapse | Self::Bulge => 0.01,
            Self::Intersection => 0.005,
            Self::Asymmetry => 0.01,
            Self::Unweighted | Self::Influences | Self::Regression => 0.0,
        }
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl std::str::FromStr for ProblemKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| Error::unknown("problem", text, Self::ALL.map(|kind| kind.to_string())))
    }
}

/// What a scene accepts in a rig.
#[derive(Clone, Debug)]
pub struct SignOffLimits {
    /// The smallest size that is reported, in metres, for the kinds that the scene names.
    pub sizes: Vec<(ProblemKind, f32)>,
    /// The most joints that may move one vertex.
    pub influences: usize,
    /// A problem is worse than before once it has grown by this share.
    pub regression: f32,
    /// The names of the meshes that are not judged.
    pub ignored_meshes: Vec<String>,
}

impl Default for SignOffLimits {
    /// Four influences are what glTF's first set holds, and what every game engine takes.
    fn default() -> Self {
        Self { sizes: Vec::new(), influences: 4, regression: 0.25, ignored_meshes: Vec::new() }
    }
}

impl SignOffLimits {
    /// The smallest size that is reported, in metres, on a model whose longest side is `model_size`.
    pub fn size(&self, kind: ProblemKind, model_size: f32) -> f32 {
        let given = self.sizes.iter().find(|(named, _)| *named == kind);
        given.map_or(kind.default_limit() * model_size, |&(_, size)| size)
    }
}

/// One fault at one joint, in one pose.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: ProblemKind,
    /// The joint that has the stray weights, or else the joint whose movement shows the fault.
    pub joint: usize,
    /// The index of the pose among those that were tested.
    pub pose: usize,
    /// The joint whose movement shows the fault, and how far it has turned, in degrees.
    pub mover: usize,
    pub degrees: f32,
    /// The points of the skin graph that need work, in rising order.
    pub points: Vec<usize>,
    /// Each point that is out of place, with its error in metres.
    pub errors: Vec<(usize, f32)>,
    /// The largest of those errors.
    pub size: f32,
    /// The area that is out of place, in square metres.
    pub area: f32,
    /// The sum of error times area, in cubic metres. Faults are ranked by it.
    pub severity: f32,
    /// The box round `points` at rest.
    pub bounds: Aabb,
    /// The other kinds that are seen in the same place, and that this fault explains.
    pub effects: Vec<ProblemKind>,
    /// Whether it reaches its limit. Those just under it are kept, to compare versions by.
    pub is_reported: bool,
}

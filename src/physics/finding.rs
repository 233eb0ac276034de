//! A fault that analysis has found, its kinds, and the thresholds at which each is reported.

use crate::base::diagnostic::Error;
use crate::base::time::FrameRange;
use std::fmt;

/// A fault is major if it passes its threshold by this factor.
const MAJOR_FACTOR: f32 = 2.0;

/// A kind of fault that analysis reports. It parses from, and displays as, its name in reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// `floaty`: a flight falls too slowly.
    Floaty,
    /// `heavy`: a flight falls too fast.
    Heavy,
    /// `off-arc`: a flight is not a parabola.
    OffArc,
    /// `spin-reversal`: the body's spin changes direction in the air.
    SpinReversal,
    /// `spin-change`: the body gains or loses spin in the air.
    SpinChange,
    /// `off-balance`: the body's weight stays outside its feet.
    OffBalance,
    /// `foot-slide`: a foot that bears weight slips.
    FootSlide,
    /// `strobe`: a held pose slips back on screen under a moving camera.
    Strobe,
    /// `unreached`: a handle misses its target.
    Unreached,
    /// `hovering`: nothing holds the body up.
    Hovering,
    /// `penetration`: the body goes into the ground or a set.
    Penetration,
    /// `pop`: a joint jumps for one frame.
    Pop,
    /// `jitter`: a joint trembles.
    Jitter,
    /// `slip`: sticking drags a planted hand or foot.
    Slip,
    /// `static`: the actor's clip never plays in the shot.
    Static,
}

impl FindingKind {
    const NAMES: [(Self, &str); 15] = [
        (Self::Floaty, "floaty"),
        (Self::Heavy, "heavy"),
        (Self::OffArc, "off-arc"),
        (Self::SpinReversal, "spin-reversal"),
        (Self::SpinChange, "spin-change"),
        (Self::OffBalance, "off-balance"),
        (Self::FootSlide, "foot-slide"),
        (Self::Strobe, "strobe"),
        (Self::Unreached, "unreached"),
        (Self::Hovering, "hovering"),
        (Self::Penetration, "penetration"),
        (Self::Pop, "pop"),
        (Self::Jitter, "jitter"),
        (Self::Slip, "slip"),
        (Self::Static, "static"),
    ];

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(kind, _)| kind)
    }

    /// The unit of a finding's figure.
    pub(crate) fn unit(self) -> &'static str {
        match self {
            Self::Floaty | Self::Heavy => "m/s²",
            Self::SpinReversal | Self::SpinChange => "kg m²/s",
            Self::Strobe => "px",
            Self::Static => "frames",
            _ => "m",
        }
    }
}

impl std::str::FromStr for FindingKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let plain = text.trim().to_lowercase().replace('_', "-");
        let found = Self::NAMES.iter().find(|(_, name)| *name == plain).map(|(kind, _)| *kind);
        found.ok_or_else(|| Error::unknown("finding", text, Self::NAMES.map(|(_, name)| name)))
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (_, name) = Self::NAMES.iter().find(|(kind, _)| kind == self).ok_or(fmt::Error)?;
        f.write_str(name)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub frames: FrameRange,
    pub message: String,
    /// What was measured, and the value at which it becomes a fault. Both are in the kind's unit.
    pub figure: f32,
    pub limit: f32,
    /// The hull group at fault. It is `None` if that is the whole body.
    pub group: Option<usize>,
    /// The reason of the scene's waiver, if it has one for this.
    pub waiver: Option<String>,
}

impl Finding {
    pub fn new(kind: FindingKind, frames: FrameRange, [figure, limit]: [f32; 2], message: String) -> Self {
        Self { kind, frames, message, figure, limit, group: None, waiver: None }
    }

    pub fn in_group(self, group: usize) -> Self {
        Self { group: Some(group), ..self }
    }

    pub fn severity(&self) -> &'static str {
        let is_major = match self.kind {
            FindingKind::Floaty => self.figure * MAJOR_FACTOR <= self.limit,
            _ => self.figure >= MAJOR_FACTOR * self.limit,
        };
        if is_major { "major" } else { "minor" }
    }
}

/// The keys of a scene's `[physics.thresholds]`, which docs/physics.md describes. Lengths are shares of the body's
/// size.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub floaty: f32,
    pub heavy: f32,
    pub off_arc: f32,
    pub spin_change: f32,
    pub least_spin: f32,
    pub off_balance: f32,
    pub foot_slide: f32,
    pub hovering: f32,
    pub penetration: f32,
    pub pop: f32,
    pub jitter: f32,
    pub slip: f32,
    /// This one is in pixels at 1080p.
    pub strobe: f32,
}

impl Default for Thresholds {
    /// The defaults are wide enough for motion capture to pass, although its masses are only estimates.
    fn default() -> Self {
        Self {
            floaty: 0.75,
            heavy: 1.33,
            off_arc: 0.02,
            spin_change: 0.35,
            least_spin: 25.0,
            off_balance: 0.08,
            foot_slide: 0.05,
            hovering: 0.04,
            penetration: 0.04,
            pop: 0.025,
            jitter: 0.004,
            slip: 0.03,
            strobe: 2.0,
        }
    }
}

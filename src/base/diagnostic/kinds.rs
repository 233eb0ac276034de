//! The name of every warning. Scenes use these names, so a released one must stay.
//!
//! A new warning takes the name that a show would silence it with. A new name also gets a row in `docs/warnings.md`.

use crate::base::choice::choice;

macro_rules! warning_kinds {
    ($($name:ident,)*) => {
        choice! {
            pub enum WarningKind { $($name,)* }
        }

        impl WarningKind {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

warning_kinds! {
    // Model files
    MissingTexture,
    SubstitutedTexture,
    MissingMaterial,
    MissingReference,
    BrokenMesh,
    RepairedWeights,
    BrokenDeformer,
    UnreadAnimation,
    UnreadLights,
    UnreadMaterial,
    FrameCount,
    UnreadData,
    GuessedUnit,
    AddedTPose,
    // Scenes
    NothingRemoved,
    EmptyModel,
    NoUvs,
    UnmatchedJoints,
    KeysOutsideShot,
    SeveralCameras,
    UnusedKey,
    LoweredFloor,
    BrokenLoop,
    OutsideShapeSpace,
    LooseAttachment,
    UnreachedTarget,
    UnpinnedFeet,
    GuessedColor,
    // Physics
    NoMass,
    WeighedTogether,
    ImplausibleSize,
    ImplausibleRate,
    ShortFlight,
    NothingCorrected,
    // Plates and sound
    ShortPlate,
    PlateRate,
    ForeignColor,
    UnreadPictureTag,
    SkippedSound,
    // Outputs
    MissingLetters,
    PaddedSize,
    LostAlpha,
    LostSound,
    RaisedCrf,
    GifRate,
    ReplacedMovie,
    LossyExport,
    ReducedShapeSpace,
    // Encode
    StaleFrames,
    MixedBuilds,
    HeldFrames,
    FramesRate,
    FramesSize,
    FramesMarks,
    // Sequences
    UnreadEffect,
    FittedShot,
    Placeholder,
    ShortHandles,
    GuessedRange,
    // Programs that use the library
    FromError,
}

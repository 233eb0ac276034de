//! The formats of the render targets.

use wgpu::TextureFormat;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Every device has 4x multisampling, and lavapipe has no other kind.
const MSAA_SAMPLES: u32 = 4;

/// What a colour target holds. All colours are premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// The finished picture, in sRGB.
    Display,
    /// Linear light, before the exposure and without overlays. It needs a float target.
    Light,
    /// Only the overlays, in sRGB. They go over the light after its view.
    Overlay,
}

/// The format of a panel's colour targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetFormat {
    pub layer: Layer,
    /// If true, a channel is a half float and not a byte.
    pub is_float: bool,
    /// This applies to the meshes' targets only.
    pub is_multisampled: bool,
}

impl TargetFormat {
    #[cfg(test)]
    pub const ALL: [Self; 5] = [
        Self { layer: Layer::Display, is_float: false, is_multisampled: false },
        Self { layer: Layer::Display, is_float: false, is_multisampled: true },
        Self { layer: Layer::Display, is_float: true, is_multisampled: false },
        Self { layer: Layer::Display, is_float: true, is_multisampled: true },
        Self { layer: Layer::Light, is_float: true, is_multisampled: true },
    ];

    pub fn color(self) -> TextureFormat {
        if self.is_float { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8Unorm }
    }

    pub fn samples(self) -> u32 {
        if self.is_multisampled { MSAA_SAMPLES } else { 1 }
    }
}

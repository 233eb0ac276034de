//! The formats of the render targets.

use wgpu::TextureFormat;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Every device has 4x multisampling, and lavapipe has no other kind.
const MSAA_SAMPLES: u32 = 4;

/// The format of a panel's colour targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetFormat {
    /// If true, a channel is a half float and not a byte.
    pub is_float: bool,
    /// This applies to the meshes' targets only.
    pub is_multisampled: bool,
}

impl TargetFormat {
    #[cfg(test)]
    pub const ALL: [Self; 4] = [
        Self { is_float: false, is_multisampled: false },
        Self { is_float: false, is_multisampled: true },
        Self { is_float: true, is_multisampled: false },
        Self { is_float: true, is_multisampled: true },
    ];

    pub fn color(self) -> TextureFormat {
        if self.is_float { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8Unorm }
    }

    pub fn samples(self) -> u32 {
        if self.is_multisampled { MSAA_SAMPLES } else { 1 }
    }
}

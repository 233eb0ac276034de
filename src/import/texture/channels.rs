//! Packs channels of several pictures into one, such as a colour map and an opacity map.

use crate::base::color::{linear_from_srgb, srgb_from_linear, to_byte};
use crate::base::diagnostic::Warning;
use crate::model::Deferred;
use crate::model::picture::Picture;
use glam::UVec2;
use std::sync::Arc;

/// The component of a pixel that holds alpha.
pub const ALPHA: usize = 3;

/// One channel of a picture. Its value is `linear value * scale + bias`.
#[derive(Clone)]
pub struct PictureChannel {
    pub picture: Deferred,
    /// 0 to 3 for red, green, blue and alpha.
    pub component: usize,
    pub is_srgb: bool,
    pub scale: f32,
    pub bias: f32,
}

/// Where one channel of a packed picture comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Route {
    picture: Deferred,
    component: usize,
    /// The byte that each stored byte becomes.
    table: [u8; 256],
}

/// How a picture is made from others. A channel that has no route is not used, or is white.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Packing([Option<Route>; 4]);

impl Packing {
    /// With `is_color`, red, green and blue are stored as sRGB.
    pub fn new(mut channels: [Option<PictureChannel>; 4], is_color: bool) -> Self {
        Self(std::array::from_fn(|slot| {
            let PictureChannel { picture, component, is_srgb, scale, bias } = channels[slot].take()?;
            let table = std::array::from_fn(|byte| {
                let stored = byte as f32 / 255.0;
                let linear = if is_srgb && component != ALPHA { linear_from_srgb(stored) } else { stored };
                let value = (linear * scale + bias).clamp(0.0, 1.0);
                to_byte(if is_color && slot != ALPHA { srgb_from_linear(value) } else { value })
            });
            Some(Route { picture, component, table })
        }))
    }

    /// Returns `None` if no channel has a route.
    pub fn deferred(self) -> Option<Deferred> {
        let first = self.0.iter().flatten().next()?.picture.clone();
        let is_as_stored = self.0.iter().enumerate().all(|(slot, route)| match route {
            Some(route) => route.picture == first && route.component == slot && route.table.into_iter().eq(0..=255),
            None => slot == ALPHA,
        });
        if is_as_stored {
            return Some(first);
        }
        let to_measure = self.clone();
        Some(Deferred::new(move || to_measure.size().map(Into::into), move || self.pack().map(Arc::new)))
    }

    fn size(&self) -> Result<UVec2, Warning> {
        let mut routes = self.0.iter().flatten();
        routes.try_fold(UVec2::ONE, |size, route| Ok(size.max(route.picture.size().map_err(Warning::clone)?.into())))
    }

    fn pack(&self) -> Result<Picture, Warning> {
        let mut sources: Vec<&Deferred> = self.0.iter().flatten().map(|route| &route.picture).collect();
        sources.sort_by_key(|source| source.address());
        sources.dedup();
        let size = self.size()?;
        let mut pixels = vec![[255; 4]; size.element_product() as usize];
        for source in sources {
            let picture = source.decode()?;
            let resized = picture.resized(size.into());
            for (slot, route) in self.0.iter().enumerate() {
                let Some(route) = route.as_ref().filter(|route| route.picture == *source) else { continue };
                for (pixel, stored) in pixels.iter_mut().zip(resized.pixels()) {
                    pixel[slot] = route.table[usize::from(stored[route.component])];
                }
            }
        }
        Ok(Picture { width: size.x, height: size.y, pixels })
    }
}

//! A picture that layers are composited into, with either kind of pixel.

use super::{Picture, Pixel};
use crate::base::color::Color;
use glam::{IVec2, UVec2};

/// Pixels row by row, from the top left.
#[derive(Clone)]
pub struct Raster<P> {
    pub size: [u32; 2],
    pub pixels: Vec<P>,
}

impl<P: Copy> Raster<P> {
    pub fn uniform(size: [u32; 2], pixel: P) -> Self {
        Self { size, pixels: vec![pixel; size[0] as usize * size[1] as usize] }
    }

    /// Returns the rows of a rectangle, clipped to the picture. Each comes with its first pixel's index in the whole
    /// rectangle.
    pub fn rows(&mut self, corner: IVec2, size: [u32; 2]) -> impl Iterator<Item = (&mut [P], usize)> {
        let bounds = UVec2::from(self.size).as_ivec2();
        let size = UVec2::from(size).as_ivec2();
        let from = corner.clamp(IVec2::ZERO, bounds);
        let to = (corner + size).clamp(from, bounds);
        let row_numbers = if to.x > from.x { from.y..to.y } else { 0..0 };
        let rows = self.pixels.chunks_mut(bounds.x as usize).skip(from.y as usize).zip(row_numbers);
        rows.map(move |(row, y)| {
            (&mut row[from.x as usize..to.x as usize], ((y - corner.y) * size.x + from.x - corner.x) as usize)
        })
    }
}

impl<P: Pixel> Raster<P> {
    pub fn filled(size: [u32; 2], color: Color) -> Self {
        Self::uniform(size, P::of(color))
    }

    /// Composites a mostly empty layer of the same size over this picture.
    pub fn composite_layer(&mut self, layer: &Raster<[u8; 4]>) {
        for (pixel, &top) in self.pixels.iter_mut().zip(&layer.pixels).filter(|(_, top)| top[3] > 0) {
            pixel.tint(Color(top), u8::MAX);
        }
    }

    /// Composites a rectangle of `pixels` over this picture, with its top left at `corner`.
    pub fn composite<Q: Pixel>(&mut self, corner: IVec2, size: [u32; 2], pixels: &[Q]) {
        for (row, start) in self.rows(corner, size) {
            for (pixel, top) in row.iter_mut().zip(&pixels[start..]) {
                pixel.composite(top.color());
            }
        }
    }

    /// Composites a picture of the same size behind this one.
    pub fn composite_under(&mut self, behind: &Picture) {
        for (pixel, &behind) in self.pixels.iter_mut().zip(&behind.pixels) {
            let top = pixel.color();
            if top.w < 1.0 {
                *pixel = pixel.with_color(behind.color());
                pixel.composite(top);
            }
        }
    }
}

impl From<Raster<[u8; 4]>> for Picture {
    fn from(Raster { size: [width, height], pixels }: Raster<[u8; 4]>) -> Self {
        Self { width, height, pixels }
    }
}

impl Picture {
    /// Centres the picture on a background of `size`, and crops whatever lies outside that.
    pub(crate) fn centred(self, size: [u32; 2], background: Color) -> Self {
        if self.size() == size && !self.has_alpha() {
            return self;
        }
        let corner = (UVec2::from(size).as_ivec2() - UVec2::from(self.size()).as_ivec2()) / 2;
        let mut whole = Raster::filled(size, background);
        whole.composite(corner, self.size(), &self.pixels);
        whole.into()
    }
}

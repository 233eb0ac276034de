//! Draws a sheet: each panel on the device, and then the panels together under the labels.

use super::device::{Gpu, RenderPixel};
use super::draw::{DrawList, MeshDraw, Panel, Sheet};
use super::layout::PanelLayout;
use super::panel::{PanelInFlight, PanelRenderer};
use super::text::Typesetter;
use crate::base::diagnostic::Result;
use crate::model::Alpha;
use crate::model::picture::{Picture, Raster};
use bytemuck::bytes_of;
use glam::UVec2;
use std::marker::PhantomData;
use std::sync::Arc;

/// A graphics device, with the pipelines and buffers that it keeps between frames.
pub struct Renderer {
    gpu: Gpu,
    panels: PanelRenderer,
    typesetter: Typesetter,
}

/// A sheet that the device may still be drawing, into pixels of type `P`.
pub(crate) struct SheetInFlight<P> {
    /// These are in the order of the sheet's panels.
    panels: Vec<PanelInFlight>,
    pixel: PhantomData<P>,
}

impl Renderer {
    /// Opens an adapter: `"cpu"`, `"gpu"`, an index or part of a name. `None` takes a GPU if there is
    /// one, and the software rasteriser otherwise.
    pub fn new(adapter: Option<&str>) -> Result<Self> {
        let gpu = Gpu::open(adapter)?;
        let panels = PanelRenderer::new(&gpu);
        gpu.check()?;
        Ok(Self { gpu, panels, typesetter: Typesetter::default() })
    }

    /// The adapter's name.
    pub fn adapter(&self) -> &str {
        &self.gpu.name
    }

    /// Starts drawing a sheet, and returns without waiting for the device.
    pub(crate) fn submit<P: RenderPixel>(&mut self, sheet: &Sheet) -> Result<SheetInFlight<P>> {
        let mut layouts: Vec<_> = sheet.panels.iter().map(|panel| PanelLayout::new(&panel.list, P::IS_FLOAT)).collect();
        // Panels with the same shadows are drawn one after another, so that only the first has to draw them.
        let shadow_owners = shadow_owners(&sheet.panels, &layouts);
        let mut order: Vec<usize> = (0..sheet.panels.len()).collect();
        order.sort_by_key(|&index| shadow_owners[index]);
        let mut submitted = Vec::new();
        for index in order {
            layouts[index].reuses_shadows = shadow_owners[index] != index;
            submitted.push((index, self.panels.submit(&self.gpu, &sheet.panels[index].list, &layouts[index])?));
        }
        submitted.sort_by_key(|(index, _)| *index);
        Ok(SheetInFlight { panels: submitted.into_iter().map(|(_, panel)| panel).collect(), pixel: PhantomData })
    }

    /// Waits for the device, and puts the sheet's picture together.
    pub(crate) fn finish<P: RenderPixel>(&mut self, sheet: &Sheet, in_flight: SheetInFlight<P>) -> Result<Raster<P>> {
        let blank = || Raster::filled(sheet.size, sheet.background);
        let mut picture: Option<Raster<P>> = None;
        for (panel, in_flight) in sheet.panels.iter().zip(in_flight.panels) {
            let mut drawn = self.panels.finish::<P>(&self.gpu, in_flight)?;
            if panel.shows_plate
                && let Some(plate) = &sheet.plate
            {
                drawn.composite_under(plate);
            }
            // A first panel that fills the sheet becomes the picture, which saves a copy.
            if picture.is_none() && drawn.size == sheet.size {
                picture = Some(drawn);
            } else {
                paste(picture.get_or_insert_with(blank), panel, &drawn);
            }
        }
        let mut picture = picture.unwrap_or_else(blank);
        self.typesetter.draw_over(&mut picture, sheet);
        Ok(picture)
    }

    /// Draws a sheet and waits for it.
    pub(crate) fn draw(&mut self, sheet: &Sheet) -> Result<Picture> {
        let in_flight = self.submit(sheet)?;
        self.finish(sheet, in_flight).map(Picture::from)
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Renderer({})", self.gpu.name)
    }
}

fn paste<P: RenderPixel>(picture: &mut Raster<P>, panel: &Panel, drawn: &Raster<P>) {
    let corner = UVec2::from(panel.corner).as_ivec2();
    if panel.is_inset {
        picture.composite(corner, drawn.size, &drawn.pixels);
        return;
    }
    for (row, start) in picture.rows(corner, drawn.size) {
        for (pixel, new) in row.iter_mut().zip(&drawn.pixels[start..]).skip(panel.first_column as usize) {
            *pixel = *new;
        }
    }
}

/// Gives, for each panel, the index of the first panel that has the same shadows.
fn shadow_owners(panels: &[Panel], layouts: &[PanelLayout]) -> Vec<usize> {
    let have_same_shadows = |a: usize, b: usize| {
        bytes_of(&layouts[a].uniforms) == bytes_of(&layouts[b].uniforms)
            && have_same_casters(&panels[a].list, &panels[b].list)
    };
    let owner = |index| (0..index).find(|&earlier| have_same_shadows(earlier, index)).unwrap_or(index);
    (0..panels.len()).map(owner).collect()
}

fn have_same_casters(a: &DrawList, b: &DrawList) -> bool {
    a.meshes.len() == b.meshes.len() && a.meshes.iter().zip(&b.meshes).all(|(a, b)| is_same_caster(a, b))
}

/// The shadow of a mesh that is not opaque also depends on its material, so such meshes never count as the same.
fn is_same_caster(a: &MeshDraw, b: &MeshDraw) -> bool {
    a.material.alpha == Alpha::Opaque
        && b.material.alpha == Alpha::Opaque
        && a.casts_shadow == b.casts_shadow
        && a.world_from_vertices == b.world_from_vertices
        && (Arc::ptr_eq(&a.mesh, &b.mesh) || a.mesh.indices == b.mesh.indices)
        && (Arc::ptr_eq(&a.vertices, &b.vertices) || a.vertices.positions == b.vertices.positions)
}

//! Draws a sheet: each panel on the device, and then the panels together under the labels.

use super::cull::{Culler, sight};
use super::device::{Gpu, Layer, MappedTargets, RenderPixel};
use super::display::DrawnLight;
use super::draw::{DrawList, MeshDraw, Panel, Sheet};
use super::layout::PanelLayout;
use super::panel::{PanelInFlight, PanelRenderer};
use super::text::Typesetter;
use crate::base::color::Color;
use crate::base::diagnostic::Result;
use crate::model::Alpha;
use crate::model::picture::{FloatPixel, Light, LinearPicture, Picture, Raster};
use bytemuck::bytes_of;
use glam::UVec2;
use std::marker::PhantomData;
use std::sync::Arc;

/// With two frames, lavapipe draws one while the other is read back. More would only take memory.
const FRAMES_ON_LAVAPIPE: usize = 2;
/// A GPU can also upload and copy back while it draws.
const FRAMES_ON_A_GPU: usize = 4;

/// A graphics device, with the pipelines and buffers that it keeps between frames.
pub struct Renderer {
    gpu: Gpu,
    panels: PanelRenderer,
    wall_culler: Culler,
    typesetter: Typesetter,
}

/// A sheet that the device may still be drawing, into pixels of type `P` or into a `LinearPicture`.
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
        Ok(Self { gpu, panels, wall_culler: Culler::default(), typesetter: Typesetter::default() })
    }

    /// The adapter's name.
    pub fn adapter(&self) -> &str {
        &self.gpu.name
    }

    /// How many frames should be on the device at once.
    pub(crate) fn frames_in_flight(&self) -> usize {
        if self.gpu.is_lavapipe { FRAMES_ON_LAVAPIPE } else { FRAMES_ON_A_GPU }
    }

    /// Starts drawing a sheet, and returns without waiting for the device.
    pub(crate) fn submit<P: RenderPixel>(&mut self, sheet: &Sheet) -> Result<SheetInFlight<P>> {
        let layout = |panel: &Panel| {
            let layer = if sheet.view.is_some() && !panel.is_overlay { Layer::Light } else { Layer::Display };
            PanelLayout::new(&panel.list, sight(&mut self.wall_culler, &panel.list), layer, P::IS_FLOAT)
        };
        let layouts = sheet.panels.iter().map(layout).collect();
        self.submit_panels(sheet, layouts)
    }

    /// Starts drawing a sheet as linear light, with its overlays apart.
    pub(crate) fn submit_linear(&mut self, sheet: &Sheet) -> Result<SheetInFlight<LinearPicture>> {
        let layout = |panel: &Panel| {
            let layer = if panel.is_overlay { Layer::Display } else { Layer::Light };
            PanelLayout::new(&panel.list, sight(&mut self.wall_culler, &panel.list), layer, layer == Layer::Light)
        };
        let layouts = sheet.panels.iter().map(layout).collect();
        self.submit_panels(sheet, layouts)
    }

    fn submit_panels<P>(&mut self, sheet: &Sheet, mut layouts: Vec<PanelLayout>) -> Result<SheetInFlight<P>> {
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
            let drawn = self.finish_panel::<P>(sheet, panel, in_flight)?;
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

    fn finish_panel<P: RenderPixel>(
        &mut self,
        sheet: &Sheet,
        panel: &Panel,
        in_flight: PanelInFlight,
    ) -> Result<Raster<P>> {
        let plate = sheet.plate_behind(panel);
        let mut drawn = match &sheet.view {
            Some(view) if !panel.is_overlay => {
                let plate = plate.and_then(|plate| plate.viewed.as_deref());
                let show = |targets: &MappedTargets| drawn_light(targets, panel, plate).shown::<P>(view);
                let (mut shown, overlay) = self.panels.finish_light(&self.gpu, in_flight, show)?;
                if let Some(overlay) = overlay {
                    shown.composite_layer(&overlay);
                }
                shown
            }
            _ => self.panels.finish::<P>(&self.gpu, in_flight)?,
        };
        if let Some(picture) = panel.picture.as_deref().or(plate.and_then(|plate| plate.picture.as_deref())) {
            drawn.composite_under(picture);
        }
        Ok(drawn)
    }

    /// Waits for the device, and puts the sheet's light and its overlay layer together.
    pub(crate) fn finish_linear(
        &mut self,
        sheet: &Sheet,
        in_flight: SheetInFlight<LinearPicture>,
    ) -> Result<LinearPicture> {
        let mut picture = LinearPicture {
            light: Light::uniform(sheet.size, sheet.background.linear()),
            distances: Raster::uniform(sheet.size, FloatPixel::FAR),
            overlay: Raster::filled(sheet.size, Color::TRANSPARENT),
        };
        for (panel, in_flight) in sheet.panels.iter().zip(in_flight.panels) {
            if panel.is_overlay {
                paste(&mut picture.overlay, panel, &self.finish_panel(sheet, panel, in_flight)?);
                continue;
            }
            let plate = sheet.plate_behind(panel).and_then(|plate| plate.linear.as_deref());
            let read = |targets: &MappedTargets| {
                let drawn = drawn_light(targets, panel, plate);
                (drawn.light(), drawn.distances())
            };
            let ((light, distances), overlay) = self.panels.finish_light(&self.gpu, in_flight, read)?;
            paste(
                &mut picture.overlay,
                panel,
                &overlay.unwrap_or_else(|| Raster::filled(light.size, Color::TRANSPARENT)),
            );
            if panel.is_inset {
                picture.light.add_over(UVec2::from(panel.corner).as_ivec2(), &light);
            } else {
                replace(&mut picture.light, panel, &light);
                replace(&mut picture.distances, panel, &distances);
            }
        }
        self.typesetter.draw_over(&mut picture.overlay, sheet);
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

fn drawn_light<'a>(targets: &'a MappedTargets, panel: &Panel, plate: Option<&'a Light>) -> DrawnLight<'a> {
    DrawnLight { targets, exposure: panel.list.lighting.exposure, plate }
}

fn paste<P: RenderPixel>(picture: &mut Raster<P>, panel: &Panel, drawn: &Raster<P>) {
    if panel.is_inset {
        picture.composite(UVec2::from(panel.corner).as_ivec2(), drawn.size, &drawn.pixels);
    } else {
        replace(picture, panel, drawn);
    }
}

fn replace<P: Copy>(picture: &mut Raster<P>, panel: &Panel, drawn: &Raster<P>) {
    for (row, start) in picture.rows(UVec2::from(panel.corner).as_ivec2(), drawn.size) {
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
        && a.material.double_sided == b.material.double_sided
        && a.world_from_vertices == b.world_from_vertices
        && (Arc::ptr_eq(&a.mesh, &b.mesh) || a.mesh.indices == b.mesh.indices)
        && (Arc::ptr_eq(&a.vertices, &b.vertices) || a.vertices.positions == b.vertices.positions)
}

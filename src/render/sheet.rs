//! A sheet's panels, drawn one by one and pasted together under its labels.

use super::{Drawn, InFlight, Layout, Renderer};
use crate::base::diagnostic::Result;
use crate::model::Alpha;
use crate::model::picture::{Picture, Raster};
use crate::render::draw::{DrawList, Panel, Sheet};
use bytemuck::bytes_of;
use glam::UVec2;
use std::marker::PhantomData;
use std::sync::Arc;

/// A sheet that the device is still drawing: each panel with its index.
pub(crate) struct SheetInFlight<P>(Vec<(usize, InFlight)>, PhantomData<P>);

impl Renderer {
    /// Starts drawing, and returns without waiting.
    pub(crate) fn submit<P: Drawn>(&mut self, sheet: &Sheet) -> Result<SheetInFlight<P>> {
        let drawn: Vec<_> = sheet.panels.iter().map(|panel| (panel, Layout::new(&panel.list, P::IS_DEEP))).collect();
        // Panels that differ only in their paint are drawn one after another, and share their shadows.
        let first_alike = |(panel, layout): &(&Panel, Layout)| {
            drawn.iter().position(|(other, theirs)| {
                bytes_of(&layout.uniforms) == bytes_of(&theirs.uniforms)
                    && have_the_same_solids(&panel.list, &other.list)
            })
        };
        let groups: Vec<usize> =
            drawn.iter().enumerate().map(|(index, panel)| first_alike(panel).unwrap_or(index)).collect();
        let mut drawn: Vec<_> = drawn.into_iter().enumerate().collect();
        drawn.sort_by_key(|(index, _)| groups[*index]);
        let mut panels = Vec::new();
        for (index, (panel, mut layout)) in drawn {
            layout.reuses_shadows = groups[index] != index;
            panels.push((index, self.submit_panel(&panel.list, &layout)?));
        }
        // A wipe is pasted from left to right.
        panels.sort_by_key(|(index, _)| *index);
        Ok(SheetInFlight(panels, PhantomData))
    }

    /// Waits for a sheet.
    pub(crate) fn finish<P: Drawn>(&mut self, sheet: &Sheet, in_flight: SheetInFlight<P>) -> Result<Raster<P>> {
        let blank = || Raster::filled(sheet.size, sheet.background);
        let mut whole: Option<Raster<P>> = None;
        for (index, in_flight) in in_flight.0 {
            let (panel, mut drawn) = (&sheet.panels[index], self.finish_panel::<P>(in_flight)?);
            sheet.plate.iter().filter(|_| panel.shows_plate).for_each(|plate| drawn.composite_under(plate));
            let (corner, skipped) = (UVec2::from(panel.corner).as_ivec2(), panel.first_column as usize);
            if whole.is_none() && drawn.size == sheet.size {
                whole = Some(drawn);
            } else if panel.is_inset {
                whole.get_or_insert_with(blank).composite(corner, drawn.size, &drawn.pixels);
            } else {
                for (row, start) in whole.get_or_insert_with(blank).rows(corner, drawn.size) {
                    row.iter_mut().zip(&drawn.pixels[start..]).skip(skipped).for_each(|(pixel, new)| *pixel = *new);
                }
            }
        }
        let mut picture = whole.unwrap_or_else(blank);
        self.typesetter.finish(&mut picture, sheet);
        Ok(picture)
    }

    pub(crate) fn draw(&mut self, sheet: &Sheet) -> Result<Picture> {
        let in_flight = self.submit(sheet)?;
        self.finish(sheet, in_flight).map(Picture::from)
    }
}

fn have_the_same_solids(ours: &DrawList, theirs: &DrawList) -> bool {
    ours.meshes.len() == theirs.meshes.len()
        && ours.meshes.iter().zip(&theirs.meshes).all(|(ours, theirs)| {
            [ours, theirs].iter().all(|draw| draw.material.alpha == Alpha::Opaque)
                && ours.world_from_vertices == theirs.world_from_vertices
                && (Arc::ptr_eq(&ours.mesh, &theirs.mesh) || ours.mesh.indices == theirs.mesh.indices)
                && (Arc::ptr_eq(&ours.vertices, &theirs.vertices)
                    || ours.vertices.positions == theirs.vertices.positions)
        })
}

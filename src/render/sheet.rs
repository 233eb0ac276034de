//! A sheet's panels, drawn one by one and pasted together under its labels.

use super::{InFlight, Layout, Renderer};
use crate::color::Color;
use crate::diagnostic::Result;
use crate::draw::{DrawList, Label, Panel, Sheet};
use crate::model::Alpha;
use crate::picture::Picture;
use bytemuck::bytes_of;
use std::sync::Arc;

/// A sheet that the device is still drawing.
pub(crate) struct SheetInFlight {
    size: [u32; 2],
    background: Color,
    /// Each with its corner and first column.
    panels: Vec<(InFlight, [u32; 2], u32)>,
    labels: Vec<Label>,
}

impl Renderer {
    /// Starts drawing, and returns without waiting.
    pub(crate) fn submit(&mut self, sheet: &Sheet) -> Result<SheetInFlight> {
        let drawn = sheet.panels.iter().filter(|panel| panel.list.size.iter().all(|&side| side > 0));
        let drawn: Vec<_> = drawn.map(|panel| (panel, Layout::new(&panel.list))).collect();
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
            panels.push((index, (self.submit_panel(&panel.list, &layout)?, panel.corner, panel.first_column)));
        }
        // A wipe is pasted from left to right.
        panels.sort_by_key(|(index, _)| *index);
        let panels = panels.into_iter().map(|(_, panel)| panel).collect();
        Ok(SheetInFlight { size: sheet.size, background: sheet.background, panels, labels: sheet.labels.clone() })
    }

    /// Waits for a sheet.
    pub(crate) fn finish(&mut self, sheet: SheetInFlight) -> Result<Picture> {
        let [width, height] = sheet.size;
        let blank = || Picture { width, height, pixels: vec![sheet.background.0; width as usize * height as usize] };
        let mut whole: Option<Picture> = None;
        for (in_flight, [left, top], first_column) in sheet.panels {
            let panel = self.finish_panel(in_flight)?;
            if whole.is_none() && panel.size() == sheet.size {
                whole = Some(panel);
                continue;
            }
            let rows = whole.get_or_insert_with(blank).pixels.chunks_mut(width as usize).skip(top as usize);
            for (row, source) in rows.zip(panel.pixels.chunks(panel.width as usize)) {
                row[left as usize..][first_column as usize..source.len()]
                    .copy_from_slice(&source[first_column as usize..]);
            }
        }
        let mut picture = whole.unwrap_or_else(blank);
        self.typesetter.draw(&mut picture, &sheet.labels);
        Ok(picture)
    }

    pub(crate) fn draw(&mut self, sheet: &Sheet) -> Result<Picture> {
        let in_flight = self.submit(sheet)?;
        self.finish(in_flight)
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

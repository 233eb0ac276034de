//! A square close-up of one actor's skin in clay, for a rig's report.

use super::graphs::Graphs;
use super::overlay::draw_color_bar;
use super::palette::PHYSICAL;
use super::ramp::ColorRamp;
use super::skin_shading::HeatMap;
use super::subject::mesh_draw;
use crate::base::math::mean_scale;
use crate::character::deform::DeformedPart;
use crate::eval::{BakedActor, Shot};
use crate::model::{CameraView, Lens, Material, Topology};
use crate::render::draw::{
    AmbientOcclusion, Canvas, Decal, DrawList, Lighting, Marker, MeshDraw, Panel, Pen, Quality, ShadingModel, Sheet,
    pixel_scale,
};
use glam::{Affine3A, Vec3, Vec4};
use std::sync::Arc;

/// The key light is above the camera and to its left. This is the direction to it in the camera's axes.
const TO_KEY: Vec3 = Vec3::new(-0.45, 0.6, 0.66);
/// Ambient occlusion reaches this share of the close-up's radius.
const OCCLUSION_RADIUS: f32 = 0.3;
/// A close-up is shown small, so its dots and its legend are this many times as large as in a frame.
const MARK_SCALE: f32 = 1.8;
const DOT_DIAMETER: f32 = 7.0;

/// Positions and directions are in the actor's model space.
#[derive(Clone)]
pub struct SkinCloseUp<'a> {
    pub shot: &'a Shot,
    pub baked: &'a BakedActor,
    pub frame: i32,
    pub parts: Vec<DeformedPart>,
    pub center: Vec3,
    pub radius: f32,
    pub to_camera: Vec3,
    pub marks: SkinMarks,
}

#[derive(Clone)]
pub enum SkinMarks {
    None,
    Wireframe,
    /// The wireframe, with a dot on each of these.
    Vertices(Vec<Vec3>),
    /// A value for each vertex of each part, and the top of the legend. A part may have no values.
    Heat {
        millimetres: Vec<Vec<f32>>,
        max: f32,
    },
}

impl SkinCloseUp<'_> {
    /// Only the actor is drawn, since a floor or a set could hide the fault.
    pub fn sheet(&self, side: u32) -> Sheet {
        let size = [side; 2];
        let posed = self.baked.displayed(self.shot, self.frame);
        let world_from_model = posed.world_from_model;
        let radius = self.radius * mean_scale(&world_from_model.matrix3);
        let to_camera = world_from_model.transform_vector3(self.to_camera).normalize_or(Vec3::Z);
        let projection = Lens::default().projection(1.0);
        let position = world_from_model.transform_point3(self.center) + to_camera * radius / projection.half_extent.x;
        let rotation = CameraView::facing(-to_camera);
        let view =
            CameraView { world_from_camera: Affine3A::from_rotation_translation(rotation, position), projection };

        let mut canvas = Canvas::new(view, size, MARK_SCALE * pixel_scale(size));
        let sources = &self.baked.motion.actor.rigging.model.parts;
        let is_shown =
            |part: &&DeformedPart| posed.shown[sources[part.part].node] && part.mesh.topology == Topology::Triangles;
        let meshes = self.parts.iter().filter(is_shown).map(|part| self.mesh(part, world_from_model)).collect();
        match &self.marks {
            SkinMarks::Vertices(dots) => {
                let dots = dots.iter().map(|&dot| world_from_model.transform_point3(dot));
                canvas.markers(Pen::new(PHYSICAL, 1.0).when_hidden(0.25), Marker::Disc, DOT_DIAMETER, dots);
            }
            SkinMarks::Heat { max, .. } => draw_color_bar(&heat_map(*max), 0.0, &mut canvas),
            SkinMarks::None | SkinMarks::Wireframe => {}
        }
        let occlusion = Some(AmbientOcclusion { strength: 1.0, radius: OCCLUSION_RADIUS * radius });
        let list = DrawList {
            size,
            view,
            background: Graphs::BACKGROUND,
            floor: None,
            lighting: Lighting {
                casts_shadows: false,
                occlusion,
                ..Lighting::plain(rotation * TO_KEY.normalize(), 2.0 * radius)
            },
            quality: Quality::High,
            meshes,
            shapes: std::mem::take(&mut canvas.shapes),
        };
        let decals = canvas.blocks.iter().map(|&(rect, color)| Decal::block(rect, color)).collect();
        let blank = Sheet::blank(size, list.background);
        Sheet { panels: vec![Panel::new(list, [0, 0])], decals, labels: canvas.labels, ..blank }
    }

    fn mesh(&self, part: &DeformedPart, world_from_model: Affine3A) -> MeshDraw {
        let mut draw = mesh_draw(part, world_from_model);
        // Skin that has turned inside out must not vanish.
        draw.material = Arc::new(Material { double_sided: true, ..Material::plain(Vec4::ONE) });
        draw.shading_model = ShadingModel::Clay;
        draw.has_wireframe = matches!(self.marks, SkinMarks::Wireframe | SkinMarks::Vertices(_));
        if let SkinMarks::Heat { millimetres, max } = &self.marks {
            let map = heat_map(*max);
            let mut values = millimetres[part.part].clone();
            values.resize(part.vertices.positions.len(), 0.0);
            draw.material = map.ramp.material();
            draw.paint = Some(Arc::new(map.paint(values)));
            draw.shading_model = ShadingModel::Studio;
        }
        draw
    }
}

fn heat_map(max: f32) -> HeatMap {
    HeatMap { ramp: ColorRamp::Heat, range: [0.0, max], title: "out of place".into(), unit: " mm" }
}

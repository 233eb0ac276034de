//! Starts the picture with the background, the floor and its grid.
//!
//! The floor is a backdrop with no depth. Under a locked camera it is the same in every frame, so a floor that comes up
//! a second time is kept, and copied from then on. The copy has the same bytes that drawing would give.

use crate::render::device::{Layer, PipelineCache, PipelineKey, PipelineSpec, Shader, TargetFormat, wgsl};
use crate::render::layout::PixelRect;
use crate::render::pass_context::{PassContext, draw_quad};
use glam::{Mat4, Vec2, Vec4};
use wgpu::{CommandEncoder, RenderPass, TextureUsages, TextureView};

const FILES: &[&str] = &[wgsl::COLOR, wgsl::DISPLAY, wgsl::FLOOR_PLANE, include_str!("floor.wgsl")];

/// The major lines are faint, so that they give scale without drawing the eye.
const GRID_OPACITY: f64 = 0.2;
/// This is enough for a few views that each have their own camera.
const MAX_KEPT_BACKDROPS: usize = 6;

#[derive(Default)]
pub struct FloorPass {
    pipelines: PipelineCache<FloorKey>,
    /// These are the most recent floors, with the newest first.
    backdrops: Vec<Backdrop>,
}

struct Backdrop {
    inputs: FloorInputs,
    /// This is `None` until the floor has come up twice, because under a moving camera no copy would ever be used.
    pixels: Option<TextureView>,
}

/// Everything that decides a floor's pixels.
#[derive(Clone, Copy, PartialEq)]
struct FloorInputs {
    key: FloorKey,
    background: PixelRect,
    picture_clip_from_point: Mat4,
    picture_size: Vec2,
    center: Vec2,
    height: f32,
    radius: f32,
    grid_spacing: f32,
    grid_phase: Vec2,
}

impl FloorInputs {
    fn new(context: &PassContext) -> Self {
        let uniforms = &context.layout.uniforms;
        Self {
            key: FloorKey {
                format: context.layout.format,
                background: context.list.background.0,
                pixel_scale_bits: uniforms.pixel_scale.to_bits(),
                has_grid: context.list.floor.is_some_and(|floor| floor.grid_spacing.is_some()),
            },
            background: context.layout.background,
            picture_clip_from_point: uniforms.picture_clip_from_point,
            picture_size: uniforms.picture_size,
            center: uniforms.floor_center,
            height: uniforms.floor_height,
            radius: uniforms.floor_radius,
            grid_spacing: uniforms.grid_spacing,
            grid_phase: uniforms.grid_phase,
        }
    }
}

impl FloorPass {
    /// Fills `target` with the background and any floor. Gives the open render pass, for drawing over them.
    pub fn begin<'e>(
        &mut self,
        context: &PassContext,
        encoder: &'e mut CommandEncoder,
        target: &TextureView,
    ) -> RenderPass<'e> {
        if !context.layout.shows_floor {
            return context.begin_color(encoder, target, Some(stored_background(context)));
        }
        let inputs = FloorInputs::new(context);
        let Some(kept) = self.kept_pixels(context, encoder, inputs) else {
            return self.draw(context, encoder, target, inputs.key);
        };
        let destination = target.texture();
        encoder.copy_texture_to_texture(
            kept.texture().as_image_copy(),
            destination.as_image_copy(),
            destination.size(),
        );
        context.begin_color(encoder, target, None)
    }

    /// Notes that a floor has come up. Gives a texture with its pixels, unless this is its first time.
    fn kept_pixels(
        &mut self,
        context: &PassContext,
        encoder: &mut CommandEncoder,
        inputs: FloorInputs,
    ) -> Option<TextureView> {
        let mut pixels = None;
        if let Some(index) = self.backdrops.iter().position(|backdrop| backdrop.inputs == inputs) {
            pixels = self.backdrops.remove(index).pixels;
            if pixels.is_none() {
                let layout = context.layout;
                let target = context.gpu.target(layout.size, layout.format.color(), 1, TextureUsages::COPY_SRC);
                self.draw(context, encoder, &target, inputs.key);
                pixels = Some(target);
            }
        }
        self.backdrops.insert(0, Backdrop { inputs, pixels: pixels.clone() });
        self.backdrops.truncate(MAX_KEPT_BACKDROPS);
        pixels
    }

    fn draw<'e>(
        &mut self,
        context: &PassContext,
        encoder: &'e mut CommandEncoder,
        target: &TextureView,
        key: FloorKey,
    ) -> RenderPass<'e> {
        let mut pass = context.begin_color(encoder, target, Some(stored_background(context)));
        pass.set_pipeline(self.pipelines.get(context.gpu, key));
        let PixelRect { corner, size } = context.layout.background;
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        draw_quad(&mut pass);
        pass.set_scissor_rect(0, 0, context.layout.size[0], context.layout.size[1]);
        pass
    }
}

fn stored_background(context: &PassContext) -> Vec4 {
    let background = context.list.background;
    if context.layout.format.layer == Layer::Light { background.linear() } else { background.encoded() }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloorKey {
    format: TargetFormat,
    background: [u8; 4],
    /// These are the bits of an `f32`, which itself cannot be hashed.
    pixel_scale_bits: u32,
    has_grid: bool,
}

impl PipelineKey for FloorKey {
    fn spec(self) -> PipelineSpec {
        let [red, green, blue, alpha] = self.background.map(|channel| f64::from(channel) / 255.0);
        let overrides = vec![
            ("BACKGROUND_RED", red),
            ("BACKGROUND_GREEN", green),
            ("BACKGROUND_BLUE", blue),
            ("BACKGROUND_ALPHA", alpha),
            ("PIXEL_SCALE", f32::from_bits(self.pixel_scale_bits).into()),
            ("GRID_OPACITY", if self.has_grid { GRID_OPACITY } else { 0.0 }),
        ];
        PipelineSpec {
            overrides,
            ..PipelineSpec::quad(Shader::new(FILES).with_layer(self.format), self.format.color())
        }
    }

    /// The colour and the scale can be any number, so this takes the two ends of their ranges.
    #[cfg(test)]
    fn variants() -> Vec<Self> {
        let [format, .., linear] = TargetFormat::ALL;
        vec![
            Self { format, background: [0; 4], pixel_scale_bits: 0.5_f32.to_bits(), has_grid: false },
            Self { format: linear, background: [255; 4], pixel_scale_bits: 16_f32.to_bits(), has_grid: true },
        ]
    }
}

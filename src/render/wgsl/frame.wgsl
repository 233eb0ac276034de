// The uniforms that every pass shares. This file is put in front of each shader.
//
// A "point" is a position in world axes, relative to the camera. That keeps its precision far from the origin.
// Lengths are in metres, and directions have unit length. Depth is reversed: 1 is near and 0 is far.
// Targets hold premultiplied colours, in sRGB or in linear light: see `display.wgsl`.

const MAX_LAMPS = 8;

struct Lamp {
    position: vec3f,
    // This is 1 for a point or spot light, and 0 for a sun.
    has_position: f32,
    // This points against the way that the lamp shines.
    back: vec3f,
    // A spot light fades out between the inner and the outer angle from its axis.
    cos_inner: f32,
    color: vec3f,
    cos_outer: f32,
    // Projects a point into the lamp's own layer of the shadow map, in texels. A key light with parallel rays has none.
    shadow_from_point: mat4x4f,
    shadow_layer: u32,
    // The width of one of that layer's texels. For a spot light it is measured 1 m ahead.
    shadow_texel: f32,
    // This is 1 or 0.
    casts_shadow: f32,
    padding: f32,
}

// `FrameUniforms` in `layout/uniforms.rs` has the same fields in the same order.
struct Frame {
    // Projects a point into the mesh rectangle, which is the part of the picture that the meshes cover.
    mesh_clip_from_point: mat4x4f,
    // Projects a point of the floor into the whole picture.
    picture_clip_from_point: mat4x4f,
    // Gives a point's texel and depth in the key light's first cascade. W is the point's distance ahead of the camera.
    key_shadow_from_point: mat4x4f,
    to_key: vec3f,
    padding: f32,
    to_fill: vec3f,
    floor_height: f32,
    to_rim: vec3f,
    is_perspective: f32,
    camera_back: vec3f,
    // The factor on line widths, which are given for a 1080p picture.
    pixel_scale: f32,
    background: vec4f,
    floor_center: vec2f,
    floor_radius: f32,
    grid_spacing: f32,
    // The camera's position within a grid cell, from 0 to 1.
    grid_phase: vec2f,
    picture_size: vec2f,
    // The left, top, width and height of the mesh rectangle, in pixels.
    mesh_rect: vec4f,
    // X is the terminator lift in texels of the first cascade, and Y is the depth of one such texel.
    lift_and_texel_depth: vec2f,
    // The distances to the near and the far plane.
    near_and_far: vec2f,
    camera_right: vec3f,
    ambient: f32,
    camera_up: vec3f,
    exposure: f32,
    // The half extent and the centre of what the mesh rectangle shows. With perspective they are measured 1 m ahead.
    mesh_window: vec4f,
    // The cosine and sine of the environment's rotation about Y.
    environment_rotation: vec2f,
    // Surfaces occlude one another within this distance.
    occlusion_radius: f32,
    // The fraction of the environment's light that comes from `to_key`, and so casts a shadow.
    environment_shadow: f32,
    // The spherical harmonics of `Environment::diffuse`.
    irradiance: array<vec4f, 9>,
    // The size of the ambient occlusion's targets, which cover the mesh rectangle.
    prepass_size: vec2f,
    occlusion_strength: f32,
    // Near the terminator, a shadow is looked up this far above the surface.
    terminator_lift: f32,
    // For each later cascade, XY and Z are the offset and the scale from the first one's texels. W is the distance at which it starts.
    cascades: array<vec4f, 3>,
    lamps: array<Lamp, MAX_LAMPS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// On lavapipe, a fetch through this takes a third of the time of `textureLoad`. It clamps at the edges.
@group(0) @binding(1) var nearest_sampler: sampler;

// A quad is drawn without a depth test, so any depth between the clipping planes will do.
const QUAD_DEPTH = 0.5;

// Gives the corners of the unit square, for a triangle strip of four vertices.
fn square_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

// UV runs from (0, 0) at the target's top left corner to (1, 1).
fn clip_from_uv(uv: vec2f, depth: f32) -> vec4f {
    return vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), depth, 1.0);
}

fn clip_from_pixel(pixel: vec2f) -> vec4f {
    return clip_from_uv(pixel / frame.picture_size, QUAD_DEPTH);
}

// A loop reads these once, because lavapipe would fetch a uniform again on every turn.
struct DepthRange {
    near: f32,
    far: f32,
    is_perspective: f32,
}

fn depth_range() -> DepthRange {
    return DepthRange(frame.near_and_far.x, frame.near_and_far.y, frame.is_perspective);
}

// Turns a value of the depth buffer into the distance ahead of the camera.
fn distance_from_depth(depth: f32, range: DepthRange) -> f32 {
    let orthographic = range.far - depth * (range.far - range.near);
    let perspective = range.near * range.far / (depth * (range.far - range.near) + range.near);
    return select(orthographic, perspective, range.is_perspective > 0.5);
}

// Gives a direction's components along the camera's right, up and back axes.
fn in_camera_axes(direction: vec3f) -> vec3f {
    return direction * mat3x3f(frame.camera_right, frame.camera_up, frame.camera_back);
}

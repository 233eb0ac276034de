// What every pass knows about the frame. It is put in front of each pass's own file.
//
// Points are in world axes but relative to the camera, which keeps precision far from the origin.
// Targets hold premultiplied sRGB: an sRGB or float target costs a software rasteriser twice as much.

struct Lamp {
    position: vec3f,
    // 0 for a sun.
    is_local: f32,
    back: vec3f,
    // The cosines of the angles at which a spot starts and ends its fade.
    inner: f32,
    color: vec3f,
    outer: f32,
}

struct Frame {
    // To the rectangle that the figures cover. Depth is reversed: 1 is near.
    figure_clip_from_point: mat4x4f,
    picture_clip_from_point: mat4x4f,
    // To the shadow map: u and v say where the key's ray meets the floor, and depth is the height.
    shadow_from_point: mat4x4f,
    to_key: vec3f,
    // Metres across one texel of the shadow map.
    shadow_texel: f32,
    to_fill: vec3f,
    floor_height: f32,
    to_rim: vec3f,
    is_perspective: f32,
    camera_back: vec3f,
    // Pixels of this picture for one of a 1080p picture.
    pixel_scale: f32,
    background: vec4f,
    floor_center: vec2f,
    floor_radius: f32,
    grid_spacing: f32,
    // The camera's place within a grid cell.
    grid_phase: vec2f,
    picture_size: vec2f,
    // Left, top, width and height of the figures' rectangle, in pixels.
    figure_rect: vec4f,
    // Least X and Z, and the side, of the floor that the shadow map covers.
    shadow_rect: vec3f,
    // How soft the shadow is, in shares of that side.
    shadow_blur: f32,
    // Turns a shadow depth into a height over the floor in subject sizes, as scale and offset.
    shadow_height: vec2f,
    // Metres ahead of the camera, at depths 1 and 0.
    near_and_far: vec2f,
    camera_right: vec3f,
    ambient: f32,
    camera_up: vec3f,
    exposure: f32,
    // Half the extent, and the centre, of what the figures' rectangle shows: 1 m ahead, or anywhere without perspective.
    figure_window: vec4f,
    // The cosine and sine of the environment's turn.
    environment_turn: vec2f,
    // Metres within which surfaces shade one another.
    occlusion_radius: f32,
    // The share of the environment's light that comes from `to_key`.
    environment_shadow: f32,
    diffuse_environment: array<vec4f, 9>,
    // The part of the shadow map that any shadow reaches, in its u and v: a corner and two sides.
    patch_corner: vec2f,
    unused: f32,
    first_lamp_casts: f32,
    patch_sides: vec4f,
    lamps: array<Lamp, 8>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// The corners of the unit square, for a strip of four vertices.
fn square_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

fn patch_corner(index: u32) -> vec2f {
    return frame.patch_corner + mat2x2f(frame.patch_sides.xy, frame.patch_sides.zw) * square_corner(index);
}

fn clip_from_pixel(pixel: vec2f) -> vec4f {
    return vec4f(pixel / frame.picture_size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.5, 1.0);
}

// `lens` is `near_and_far` and `is_perspective`.
fn metres_from_depth(depth: f32, lens: vec3f) -> f32 {
    let near = lens.x;
    let far = lens.y;
    return select(far - depth * (far - near), near * far / (depth * (far - near) + near), lens.z > 0.5);
}

// IEC 61966-2-1.
fn srgb_from_linear(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3f(0.0031308));
}

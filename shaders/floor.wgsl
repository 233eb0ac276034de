// The floor and its grid, anti-aliased analytically so that the whole picture needs no multisampling,
// and the shadow that lies on it.

@group(1) @binding(0) var shadow_mask: texture_2d<f32>;
@group(1) @binding(1) var mask_sampler: sampler;

// The floor covers most of the picture, and a software rasteriser fetches a uniform again for every few pixels.
override RED: f32 = 0.0;
override GREEN: f32 = 0.0;
override BLUE: f32 = 0.0;
override ALPHA: f32 = 0.0;
override PIXEL_SCALE: f32 = 1.0;
override GRID_OPACITY: f32 = 0.0;

// Beyond this share of its radius, the floor has faded to less than half a level.
const REACH = 0.9;

struct Ground {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the floor's disc.
    @location(0) from_center: vec2f,
    // In grid cells, or across the shadow mask.
    @location(1) coordinate: vec2f,
}

fn ground_at(place: vec2f, coordinate: vec2f) -> Ground {
    let clip = frame.picture_clip_from_point * vec4f(place.x, frame.floor_height, place.y, 1.0);
    return Ground(clip, (place - frame.floor_center) / frame.floor_radius, coordinate);
}

@vertex
fn floor_vertex(@builtin(vertex_index) index: u32) -> Ground {
    let place = frame.floor_center + (square_corner(index) * 2.0 - 1.0) * REACH * frame.floor_radius;
    return ground_at(place, place / frame.grid_spacing + frame.grid_phase);
}

// How much of a pixel the lines on whole coordinates cover. Lines fade out before they crowd into moiré.
fn line_coverage(coordinate: vec2f, pixels_a_cell: vec2f, half_width: f32) -> f32 {
    let pixels_away = abs(coordinate - round(coordinate)) * pixels_a_cell;
    let covered = saturate(half_width + 0.5 - pixels_away) * saturate(pixels_a_cell * (1.0 / (22.0 * PIXEL_SCALE)) - 0.2);
    return max(covered.x, covered.y);
}

const FINE_LINES_A_CELL = 5.0;

@fragment
fn floor_fragment(ground: Ground) -> @location(0) vec4f {
    let across = dpdx(ground.coordinate);
    let down = dpdy(ground.coordinate);
    let pixels_a_cell = inverseSqrt(across * across + down * down + 1e-20);
    let strong = line_coverage(ground.coordinate, pixels_a_cell, 0.8 * PIXEL_SCALE);
    let fine = line_coverage(ground.coordinate * FINE_LINES_A_CELL, pixels_a_cell * (1.0 / FINE_LINES_A_CELL), 0.55 * PIXEL_SCALE);
    let nearness = saturate(1.0 - dot(ground.from_center, ground.from_center));
    let fade = nearness * nearness * nearness;
    // The floor and its lines stand off from the background, towards whichever of white and black is farther.
    // One lift for all channels makes them step together, so that the fade has no bands of colour.
    let is_light = 0.2126 * RED + 0.7152 * GREEN + 0.0722 * BLUE > 0.6;
    let lifted = vec4f(vec3f(RED, GREEN, BLUE) + select(0.15, -0.06, is_light) * ALPHA * fade, ALPHA);
    return mix(lifted, vec4f(vec3f(f32(!is_light)), 1.0), GRID_OPACITY * max(strong, 0.36 * fine) * fade);
}

@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32) -> Ground {
    let corner = patch_corner(index);
    return ground_at(frame.shadow_rect.xy + corner * frame.shadow_rect.z, corner);
}

@fragment
fn shadow_fragment(ground: Ground) -> @location(0) vec4f {
    let layers = textureSampleLevel(shadow_mask, mask_sampler, ground.coordinate, 0.0);
    return vec4f(0.0, 0.0, 0.0, 0.44 * layers.r + 0.33 * layers.g + 0.3 * layers.b);
}

@fragment
fn measure(ground: Ground) -> @location(0) f32 {
    if dot(ground.from_center, ground.from_center) > REACH * REACH {
        discard;
    }
    let place = frame.floor_center + ground.from_center * frame.floor_radius;
    return -dot(vec3f(place.x, frame.floor_height, place.y), frame.camera_back);
}

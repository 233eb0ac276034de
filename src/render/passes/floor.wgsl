// Draws the floor and its grid. The lines are anti-aliased analytically, so the picture needs no multisampling.

// These are overrides and not uniforms, because the floor covers most pixels and lavapipe fetches a uniform for every few.
override BACKGROUND_RED: f32;
override BACKGROUND_GREEN: f32;
override BACKGROUND_BLUE: f32;
override BACKGROUND_ALPHA: f32;
override PIXEL_SCALE: f32;
override GRID_OPACITY: f32;

const MINOR_LINES_PER_CELL = 5.0;
// The minor lines have this fraction of the major lines' opacity.
const MINOR_OPACITY = 0.36;
// These three are in pixels of a 1080p picture.
const MAJOR_HALF_WIDTH = 0.8;
const MINOR_HALF_WIDTH = 0.55;
// Lines fade out as their spacing shrinks through this range, before they crowd into moiré.
const FADE_RANGE = 22.0;
// They are gone at a spacing of this fraction of that range.
const FADE_END = 0.2;

// The floor is darker than a background whose luma is above this, and lighter than any other.
const LIGHT_BACKGROUND_LUMA = 0.6;
// These are added to the background's sRGB. All channels get the same, so that the fade has no bands of colour.
const LIFT_OVER_DARK = 0.15;
const LIFT_OVER_LIGHT = -0.06;

// `FloorPoint::uv` counts grid cells.
@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> FloorPoint {
    let position = floor_corner(index);
    return floor_point(position, position / frame.grid_spacing + frame.grid_phase);
}

fn pixels_per_cell(cells: vec2f) -> vec2f {
    // This keeps a coordinate that does not change across a pixel from dividing by zero.
    const MIN_FOOTPRINT_SQUARED = 1e-20;
    let across = dpdx(cells);
    let down = dpdy(cells);
    return inverseSqrt(across * across + down * down + MIN_FOOTPRINT_SQUARED);
}

// Gives the fraction of a pixel that the lines at whole coordinates cover. `spacing` and `half_width` are in pixels.
fn line_coverage(cells: vec2f, spacing: vec2f, half_width: f32) -> f32 {
    let pixels_to_line = abs(cells - round(cells)) * spacing;
    let fade = saturate(spacing * (1.0 / (FADE_RANGE * PIXEL_SCALE)) - FADE_END);
    let coverage = saturate(half_width + 0.5 - pixels_to_line) * fade;
    return max(coverage.x, coverage.y);
}

fn grid_coverage(cells: vec2f) -> f32 {
    let spacing = pixels_per_cell(cells);
    let major = line_coverage(cells, spacing, MAJOR_HALF_WIDTH * PIXEL_SCALE);
    let minor = line_coverage(cells * MINOR_LINES_PER_CELL, spacing * (1.0 / MINOR_LINES_PER_CELL), MINOR_HALF_WIDTH * PIXEL_SCALE);
    return max(major, MINOR_OPACITY * minor);
}

// Falls smoothly from 1 at the floor's centre to 0 at its radius.
fn radial_fade(from_center: vec2f) -> f32 {
    let base = saturate(1.0 - dot(from_center, from_center));
    return base * base * base;
}

// Only the four extreme colours are converted from sRGB. They are constants, so no pixel pays for the curve.
fn linear_floor(edge: vec4f, center: vec4f, line: vec4f, fade: f32, coverage: f32) -> vec4f {
    let lined_edge = mix(edge, line, GRID_OPACITY);
    let lined_center = mix(center, line, GRID_OPACITY);
    let plain = mix(stored_color(edge.rgb), stored_color(center.rgb), fade);
    let lined = mix(stored_color(lined_edge.rgb), stored_color(lined_center.rgb), fade);
    return mix(vec4f(plain, edge.a), vec4f(lined, lined_edge.a), coverage);
}

@fragment
fn fragment_main(point: FloorPoint) -> @location(0) vec4f {
    let background = vec3f(BACKGROUND_RED, BACKGROUND_GREEN, BACKGROUND_BLUE);
    let luma = LUMA_WEIGHTS.r * BACKGROUND_RED + LUMA_WEIGHTS.g * BACKGROUND_GREEN + LUMA_WEIGHTS.b * BACKGROUND_BLUE;
    let is_light = luma > LIGHT_BACKGROUND_LUMA;
    let fade = radial_fade(point.from_center);
    let full_lift = select(LIFT_OVER_DARK, LIFT_OVER_LIGHT, is_light) * BACKGROUND_ALPHA;
    let line_color = vec4f(vec3f(f32(!is_light)), 1.0);
    let coverage = grid_coverage(point.uv);
    if IS_LINEAR {
        let edge = vec4f(background, BACKGROUND_ALPHA);
        return linear_floor(edge, vec4f(background + full_lift, BACKGROUND_ALPHA), line_color, fade, coverage * fade);
    }
    let floor_color = vec4f(background + full_lift * fade, BACKGROUND_ALPHA);
    return mix(floor_color, line_color, GRID_OPACITY * coverage * fade);
}

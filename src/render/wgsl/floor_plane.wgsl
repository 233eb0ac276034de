// Points of the floor, for the passes that draw on it. A "position" here is a point's X and Z.

// Beyond this fraction of its radius, the floor has faded to less than half of an 8-bit level, and is not drawn.
const FLOOR_EXTENT = 0.9;

struct FloorPoint {
    @builtin(position) clip: vec4f,
    // The offset from the floor's centre, in units of its radius.
    @location(0) from_center: vec2f,
    // Each pass has its own use for this.
    @location(1) uv: vec2f,
}

// Gives the corners of the square that holds the visible floor.
fn floor_corner(index: u32) -> vec2f {
    return frame.floor_center + (square_corner(index) * 2.0 - 1.0) * FLOOR_EXTENT * frame.floor_radius;
}

fn floor_point(position: vec2f, uv: vec2f) -> FloorPoint {
    let clip = frame.picture_clip_from_point * vec4f(position.x, frame.floor_height, position.y, 1.0);
    return FloorPoint(clip, (position - frame.floor_center) / frame.floor_radius, uv);
}

// Resolves the multisampled figures and lays them over the floor.

@group(1) @binding(0) var figures: FigureColor;
@group(1) @binding(1) var figure_depth: FigureDepth;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_from_pixel(frame.figure_rect.xy + square_corner(index) * frame.figure_rect.zw);
}

struct Run {
    @builtin(position) clip: vec4f,
    // In the figures' rectangle.
    @location(0) pixel: vec2f,
}

@vertex
fn cover_run(@builtin(vertex_index) index: u32, @location(0) rect: vec4f) -> Run {
    let pixel = rect.xy + square_corner(index) * rect.zw;
    return Run(clip_from_pixel(pixel), pixel - frame.figure_rect.xy);
}

@fragment
fn resolve(run: Run) -> @location(0) vec4f {
    let texel = vec2i(run.pixel);
    if SAMPLES == 1 {
        return textureLoad(figures, texel, 0);
    }
    return 0.25 * (textureLoad(figures, texel, 0) + textureLoad(figures, texel, 1) + textureLoad(figures, texel, 2) + textureLoad(figures, texel, 3));
}

// Pixels drawn along one side of a pixel of the finished picture.
override SUPERSAMPLING: f32 = 1.0;

// The nearest sample, since a mean would be a distance at which there is nothing.
@fragment
fn measure(@builtin(position) pixel: vec4f) -> @location(0) f32 {
    let texel = vec2i(clamp(pixel.xy * SUPERSAMPLING - frame.figure_rect.xy, vec2f(0.0), frame.figure_rect.zw - 1.0));
    var depth = 0.0;
    for (var index = 0; index < SAMPLES; index++) {
        depth = max(depth, textureLoad(figure_depth, texel, index));
    }
    if depth == 0.0 {
        discard;
    }
    return metres_from_depth(depth, vec3f(frame.near_and_far, frame.is_perspective));
}

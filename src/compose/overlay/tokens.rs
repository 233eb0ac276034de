//! What a template's tokens stand for.

use crate::base::choice::name_of;
use crate::eval::Shot;
use crate::scene::{Template, Token};

pub fn fill(template: &Template, shot: &Shot, frame: i32) -> String {
    template.fill(|token| value(token, shot, frame))
}

fn value(token: Token, shot: &Shot, frame: i32) -> String {
    let (plan, dailies) = (&shot.plan, &shot.plan.dailies);
    let focal_length = || shot.cameras.focal_length(plan, frame).map(|mm| (mm * 10.0).round() / 10.0);
    // The first actor that holds any pose speaks for the shot.
    let lead = || {
        shot.cast()
            .iter()
            .find(|baked| baked.poses.as_slice().len() < plan.frames.count() && baked.motion.actor.moves())
    };
    let pose = || plan.still_pose().unwrap_or(lead().map_or(frame, |baked| baked.poses.pose_frame(frame)));
    match token {
        Token::Shot => plan.name.clone(),
        Token::Version => dailies.version.clone(),
        Token::Artist => dailies.artist.clone(),
        Token::Date => dailies.date.clone(),
        Token::Frame => frame.to_string(),
        Token::Range => plan.cut().to_string(),
        Token::Handles => plan.handles.to_string(),
        Token::Timecode => dailies.timecode.label(frame),
        Token::FocalLength => focal_length().map_or("ortho".into(), |mm| mm.to_string()),
        Token::Lens => focal_length().map_or("orthographic".into(), |mm| format!("{mm} mm")),
        Token::Camera => plan.cameras[plan.camera_at(frame.into())].name.clone(),
        Token::Pose => pose().to_string(),
        Token::Hold => lead()
            .map_or(1, |baked| {
                baked.poses.after(frame).next().unwrap_or(plan.frames.last + 1) - baked.poses.pose_frame(frame)
            })
            .to_string(),
        Token::Fps => ((plan.rate.fps() * 1e3).round() / 1e3).to_string(),
        Token::Size => format!("{}x{}", plan.size[0], plan.size[1]),
        Token::Look => name_of(plan.look_at(frame)),
    }
}

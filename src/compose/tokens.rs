//! Fills in the tokens of burn-ins and slates, such as `{frame}`.

use crate::base::choice::name_of;
use crate::eval::{BakedActor, Shot};
use crate::scene::Token;

pub fn value(token: Token, shot: &Shot, frame: i32) -> String {
    let plan = &shot.plan;
    let dailies = &plan.dailies;
    let focal_length = || shot.cameras.focal_length(plan, frame).map(|mm| (mm * 10.0).round() / 10.0);
    // A scene that only wraps frames from disk does not know their lens.
    let has_camera = !plan.actors.is_empty() || plan.place.key("arc").is_set() || plan.place.key("camera").is_set();
    match token {
        Token::Shot => plan.name.clone(),
        Token::Version => dailies.version.clone(),
        Token::Artist => dailies.artist.clone(),
        Token::Date => dailies.date.clone(),
        Token::Frame => frame.to_string(),
        Token::Range => plan.cut().to_string(),
        Token::Handles => plan.handles.to_string(),
        Token::Timecode => dailies.timecode.label(frame),
        Token::FocalLength | Token::Lens if !has_camera => String::new(),
        Token::FocalLength => focal_length().map_or("ortho".into(), |mm| mm.to_string()),
        Token::Lens => focal_length().map_or("orthographic".into(), |mm| format!("{mm} mm")),
        Token::Camera => plan.cameras[plan.camera_at(frame.into())].name.clone(),
        Token::Pose => pose_frame(shot, frame).to_string(),
        Token::Hold => hold_length(shot, frame).to_string(),
        Token::Fps => ((plan.rate.fps() * 1e3).round() / 1e3).to_string(),
        Token::Size => format!("{}x{}", plan.size[0], plan.size[1]),
        Token::View => plan.color.as_ref().map_or("sRGB", |color| &color.view).to_owned(),
        Token::Look => name_of(plan.look_at(frame)),
        Token::Sequence | Token::SequenceFrame | Token::SequenceTimecode => String::new(),
    }
}

/// The first moving actor that holds a pose. `{pose}` and `{hold}` describe this actor.
fn holding_actor(shot: &Shot) -> Option<&BakedActor> {
    let holds = |baked: &BakedActor| baked.poses.as_slice().len() < shot.plan.frames.count();
    shot.cast().iter().find(|baked| holds(baked) && baked.motion.actor.moves())
}

fn pose_frame(shot: &Shot, frame: i32) -> i32 {
    let held = holding_actor(shot).map_or(frame, |baked| baked.poses.pose_frame(frame));
    shot.plan.still_pose().unwrap_or(held)
}

fn hold_length(shot: &Shot, frame: i32) -> i32 {
    let Some(baked) = holding_actor(shot) else { return 1 };
    let next_pose = baked.poses.after(frame).next().unwrap_or(shot.plan.frames.last + 1);
    next_pose - baked.poses.pose_frame(frame)
}

//! The time that IK and the puppet add to each frame of a long bake.

use crate::measure::{medians, per_frame};
use crate::support::{HUMAN, corpus, sweatbox};
use std::path::Path;

const FRAMES: usize = 2400;

pub fn run(folder: &Path) {
    let human = corpus(HUMAN);
    let check = |keys: &str, frames: usize| {
        let shot = format!(
            "--set actor.main.clip={{name='8',loop=true}} --set shot.frames=1-{frames} --set stage.floor=true --threads 1"
        );
        sweatbox(folder, "check", &human, &format!("{shot} {keys}"))
    };
    let handles = "--set actor.main.ik={a={joint='hand_l',target=[0.3,1.2,0.3],from='spine_01'},b={joint='hand_r',target=[-0.3,1.3,0.3],from='spine_01'},\
                   c={joint='foot_l',target=[0.15,0.3,0.1]},d={joint='foot_r',target=[-0.15,0.25,0]}}";
    // The drag never stops, so the puppet keeps sliding on the floor and cannot come to rest.
    let drag = format!("drag.a={{joint='hand_l',target={{1=[0.5,1.2,0],{FRAMES}=[60,0.8,0],ease='linear'}}}}");
    let milliseconds = |keys: &str| {
        let [one, all, plain_one, plain_all] =
            medians([check(keys, 1), check(keys, FRAMES), check("", 1), check("", FRAMES)]);
        per_frame(one, all, FRAMES) - per_frame(plain_one, plain_all, FRAMES)
    };
    println!("  four handles on 66 joints: {:.2} ms a frame", milliseconds(handles));
    let [ragdoll, over_clip] = ["ragdoll=1,", ""]
        .map(|keys| 1000.0 / 24.0 / milliseconds(&format!("--set actor.main.puppet={{{keys}{drag}}}")));
    println!("  a dragged puppet: {ragdoll:.0} times real time as a ragdoll, {over_clip:.0} times over its clip");
}

//! Divides an actor's handles into groups that are solved apart, so that a miss in one limb does not disturb another.

use crate::eval::motion::Motion;
use crate::scene::{Goal, Handle};

pub struct Group {
    /// Indices of the actor's handles, in rising order.
    pub handles: Vec<usize>,
    /// The nodes that those may move, parents first.
    pub nodes: Vec<usize>,
    /// The group's handles, and those of earlier groups that move its joints.
    pub inputs: Vec<usize>,
}

/// The groups in the order in which they are solved. Handles that move each other's joints share a group. A look that
/// moves no other handle comes last, on the body as the others have left it, so it never pulls a hand off its target.
pub fn divide(motion: &Motion, handles: &[Handle]) -> Vec<Group> {
    let skeleton = &motion.actor.model.skeleton;
    let head = motion.humanoid.as_ref().and_then(|human| human.head());
    let moves = |mover: usize, moved: usize| {
        let [mover, moved] = [&handles[mover], &handles[moved]];
        // Every joint moves the centre of mass, though a turn of the head hardly does.
        let is_head_turn =
            is_look(mover) && head.zip(mover.joint()).is_some_and(|(head, joint)| skeleton.is_within(joint, head));
        let mut nodes = moved.chain.iter().copied().chain(moved.joint());
        matches!(moved.goal, Goal::Balance(_)) && !is_head_turn
            || nodes.any(|node| mover.chain.iter().any(|&top| skeleton.is_within(node, top)))
    };
    let all = 0..handles.len();
    let mut is_late: Vec<bool> = handles.iter().map(is_look).collect();
    while let Some(look) =
        all.clone().find(|&look| is_late[look] && all.clone().any(|other| !is_late[other] && moves(look, other)))
    {
        is_late[look] = false;
    }

    let mut sets: Vec<Vec<usize>> = Vec::new();
    for handle in all {
        let is_tied =
            |&other: &usize| is_late[other] == is_late[handle] && (moves(handle, other) || moves(other, handle));
        let mut set: Vec<usize> =
            sets.extract_if(.., |set| set.iter().any(is_tied)).flatten().chain([handle]).collect();
        set.sort_unstable();
        sets.push(set);
    }
    sets.sort_by_key(|set| is_late[set[0]]);

    let group = |set: &Vec<usize>| {
        let mut nodes: Vec<usize> = set.iter().flat_map(|&handle| handles[handle].chain.iter().copied()).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let is_input = |other: &&Vec<usize>| {
            *other == set || other.iter().any(|&mover| set.iter().any(|&moved| moves(mover, moved)))
        };
        Group { handles: set.clone(), nodes, inputs: sets.iter().filter(is_input).flatten().copied().collect() }
    };
    sets.iter().map(group).collect()
}

/// Whether a handle does nothing but look at a point.
fn is_look(handle: &Handle) -> bool {
    let Goal::Reach(reach) = &handle.goal else { return false };
    let is_placed = reach.target.is_some() || reach.stay.is_some() || reach.pole.is_some();
    reach.look_at.is_some() && !is_placed && reach.orientation.is_none()
}

//! The order in which actors are solved: each after those that it reaches for or rides.

use crate::base::diagnostic::{Error, Result};
use crate::scene::{Actor, Anchor, Place, Plan, Point};
use std::collections::BTreeSet;

/// Gives the actors that have posing, in batches. A batch is mostly one actor. Actors that depend on each other through
/// an attachment, as when one takes a prop from the other, share a batch.
///
/// An actor with a screen drag comes as late as it can, since it fixes the cameras.
pub fn batches(plan: &Plan) -> Result<Vec<Vec<usize>>> {
    let actors = &plan.actors;
    let posed: Vec<usize> = (0..actors.len()).filter(|&index| actors[index].posing.is_some()).collect();
    refuse_cycle(plan, posed.clone())?;
    let inputs = |actor: &Actor| actor.carriers().chain(reached(actor).map(|(other, _)| other)).collect();
    let mut batches: Vec<(BTreeSet<usize>, Vec<usize>)> = Vec::new();
    for index in posed {
        let needed = closure(actors, index, inputs);
        match batches.iter_mut().find(|(other, _)| *other == needed) {
            Some((_, batch)) => batch.push(index),
            None => batches.push((needed, vec![index])),
        }
    }
    // An actor needs all that its inputs need, and itself. So it sorts after them.
    batches.sort_by_key(|(needed, _)| (needed.iter().any(|&index| has_screen_drag(&actors[index])), needed.len()));
    Ok(batches.into_iter().map(|(_, batch)| batch).collect())
}

/// An actor, its carriers, their carriers, and so on.
pub fn with_carriers(actors: &[Actor], index: usize) -> BTreeSet<usize> {
    closure(actors, index, |actor| actor.carriers().collect())
}

/// `start`, and all actors to which `next` leads from it in any number of steps.
fn closure(actors: &[Actor], start: usize, next: impl Fn(&Actor) -> Vec<usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(index) = waiting.pop() {
        if found.insert(index) {
            waiting.extend(next(&actors[index]));
        }
    }
    found
}

pub fn has_screen_drag(actor: &Actor) -> bool {
    actor.posing.as_ref().is_some_and(|posing| posing.drags().iter().any(|drag| drag.screen.is_some()))
}

/// The actors that an actor's handles and drags name, each with the place in the scene that does so.
fn reached(actor: &Actor) -> impl Iterator<Item = (usize, &Place)> {
    actor.posing.iter().flat_map(|posing| posing.points()).filter_map(|(place, point)| match point {
        Point::Of(Anchor { actor, .. }, _) => Some((*actor, place)),
        Point::Keyed(_) => None,
    })
}

/// Fails if actors reach for each other directly, since neither then says where the two meet.
fn refuse_cycle(plan: &Plan, mut waiting: Vec<usize>) -> Result<()> {
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|&index| awaited(plan, &waiting, index).is_none());
        waiting.remove(ready.ok_or_else(|| cycle_error(plan, &waiting))?);
    }
    Ok(())
}

/// Another of the `waiting` actors that the actor at `index` reaches for.
fn awaited<'a>(plan: &'a Plan, waiting: &[usize], index: usize) -> Option<(usize, &'a Place)> {
    reached(&plan.actors[index]).find(|(other, _)| *other != index && waiting.contains(other))
}

/// The error for when every waiting actor waits for another.
fn cycle_error(plan: &Plan, waiting: &[usize]) -> Error {
    let dependency = |index: usize| awaited(plan, waiting, index).unwrap_or((index, &plan.place));
    // After as many steps as there are actors, a walk along the dependencies is inside a cycle.
    let index = waiting.iter().fold(waiting[0], |index, _| dependency(index).0);
    let (other, place) = dependency(index);
    let [name, other_name] = [index, other].map(|index| &plan.actors[index].name);
    place
        .error(format!("`{name}` reaches for `{other_name}`, which in turn depends on it"))
        .help("give one of them a point in the world as its target")
}

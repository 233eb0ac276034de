use crate::anim::Keyed;
use crate::diagnostic::{Error, Result};
use crate::model::Lens;
use crate::scene::spec::{CameraSpec, SceneSpec};
use crate::scene::{Camera, Place};
use crate::time::FrameRange;
use glam::Vec3;

/// `(frame, camera)` by rising frame.
type Cuts = Vec<(i32, usize)>;

/// `[camera]` is named `camera` in a list of cuts.
pub fn check_all(spec: &SceneSpec, root: &Place) -> Result<(Vec<Camera>, Cuts)> {
    let mut cameras = Vec::new();
    if spec.camera.is_some() || spec.cameras.0.is_empty() {
        cameras.push(check("camera", &spec.camera.clone().unwrap_or_default(), root.key("camera"))?);
    }
    for (name, camera) in spec.cameras.iter() {
        cameras.push(check(name, camera, root.key("cameras").key(name))?);
    }
    let mut cuts = Vec::new();
    for (frame, name) in spec.shot.cuts.iter() {
        let place = root.key("shot").key("cuts").key(frame);
        let range = frame.parse::<FrameRange>().ok().filter(|range| range.count() == 1);
        let range = range.ok_or_else(|| place.error(format!("`{frame}` is not a frame number")))?;
        let camera = cameras.iter().rposition(|camera| camera.name == *name);
        cuts.push((
            range.first,
            camera.ok_or_else(|| {
                place.locate(Error::unknown("camera", name, cameras.iter().map(|camera| &camera.name)))
            })?,
        ));
    }
    if spec.camera.is_some() || cuts.is_empty() {
        cuts.push((i32::MIN, 0));
    }
    cuts.sort_unstable();
    Ok((cameras, cuts))
}

fn check(name: &str, spec: &CameraSpec, place: Place) -> Result<Camera> {
    let all = |keyed: &Option<Keyed<f32>>, holds: fn(f32) -> bool| keyed.iter().flat_map(Keyed::values).all(holds);
    place.key("focal_length").require(
        all(&spec.focal_length, |mm| (0.1..=100_000.0).contains(&mm)),
        "the focal length must be from 0.1 to 100000 mm",
    )?;
    place.key("distance").require(all(&spec.distance, |metres| metres > 0.0), "the distance must be above 0")?;
    for (key, value) in [("azimuth", &spec.azimuth), ("elevation", &spec.elevation), ("distance", &spec.distance)] {
        place.key(key).require(
            value.is_none() || spec.position.is_none(),
            format!("`{key}` and `position` both place the camera; keep one"),
        )?;
    }
    Ok(Camera {
        place,
        name: name.to_owned(),
        position: spec.position.as_ref().map(|keyed| keyed.map(Vec3::from)),
        target: spec.target.as_ref().map(|keyed| keyed.map(Vec3::from)),
        azimuth: spec.azimuth.clone(),
        elevation: spec.elevation.clone(),
        distance: spec.distance.clone(),
        lens: Lens::default(),
        focal_length: spec.focal_length.clone(),
    })
}

pub fn keyed_frames(camera: &Camera) -> impl Iterator<Item = i32> {
    let points = [&camera.position, &camera.target].into_iter().flatten().flat_map(Keyed::keys).map(|key| key.0);
    let numbers = [&camera.azimuth, &camera.elevation, &camera.distance, &camera.focal_length];
    points.chain(numbers.into_iter().flatten().flat_map(Keyed::keys).map(|key| key.0))
}

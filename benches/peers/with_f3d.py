"""usage: with_f3d.py MODEL.glb SHOT_JSON FRAMES FOLDER

Renders the shot's first frames to PNG files with F3D: FXAA and a grid. It has no shadows.
"""

import json
import math
import sys

import f3d

FPS = 24
FILM_WIDTH_MM = 36


def main(model: str, shot_json: str, frames: str, folder: str) -> None:
    shot = json.loads(shot_json)
    width, height = shot["size"]
    start, end = shot["position"]
    engine = f3d.Engine.create(True)
    engine.window.size = (width, height)
    engine.options.update({"render.effect.antialiasing.mode": "fxaa", "render.grid.enable": True})
    engine.scene.add(model)
    camera = engine.window.camera
    for frame in range(1, int(frames) + 1):
        share = (frame - 1) / (shot["frames"] - 1)
        engine.scene.animation.load_time(frame / FPS)
        camera.position = [a + (b - a) * share for a, b in zip(start, end)]
        camera.focal_point = shot["target"]
        camera.view_up = [0, 1, 0]
        camera.view_angle = math.degrees(2 * math.atan(FILM_WIDTH_MM / 2 / shot["focalLength"] * height / width))
        engine.window.render_to_image().save(f"{folder}/f3d.{frame}.png")


main(*sys.argv[1:])

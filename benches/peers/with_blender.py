"""usage: with_blender.py MODEL.glb SHOT_JSON FRAMES FOLDER

Renders the shot's first frames to PNG files with Blender's Workbench: FXAA, textures, a floor and shadows.
"""

import json
import sys

import bpy
from mathutils import Vector


def z_up(point: list[float]) -> Vector:
    return Vector((point[0], -point[2], point[1]))


def main(model: str, shot_json: str, frames: str, folder: str) -> None:
    shot = json.loads(shot_json)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.ops.object.camera_add()
    camera = bpy.context.object
    camera.data.lens = shot["focalLength"]
    scene = bpy.context.scene
    scene.camera = camera
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.display.render_aa = "FXAA"
    scene.display.shading.color_type = "TEXTURE"
    scene.display.shading.show_shadows = True
    scene.render.resolution_x, scene.render.resolution_y = shot["size"]
    start, end = map(z_up, shot["position"])
    for frame in range(1, int(frames) + 1):
        scene.frame_set(frame)
        camera.location = start.lerp(end, (frame - 1) / (shot["frames"] - 1))
        camera.rotation_euler = (z_up(shot["target"]) - camera.location).to_track_quat("-Z", "Y").to_euler()
        scene.render.filepath = f"{folder}/blender.{frame}.png"
        bpy.ops.render.render(write_still=True)


main(*sys.argv[1:])

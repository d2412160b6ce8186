"""Renders FOLDER/job.json with Cycles on the CPU, to 0.exr and 1.exr. It writes the first one's time to `seconds`."""

import json
import math
import sys
import time
from pathlib import Path

import bpy
from mathutils import Vector

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=job["model"])
scene = bpy.context.scene

# Blender's Z is up.
eye, target = (Vector((point[0], -point[2], point[1])) for point in (job["eye"], job["target"]))
bpy.ops.object.camera_add(location=eye, rotation=(eye - target).to_track_quat("Z", "Y").to_euler())
scene.camera = bpy.context.object
scene.camera.data.sensor_fit = "VERTICAL"
scene.camera.data.angle_y = math.radians(job["fov"])
scene.world = bpy.data.worlds.new("sky")
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*[job["sky"]] * 3, 1)

scene.render.engine = "CYCLES"
scene.render.resolution_x, scene.render.resolution_y = job["size"]
scene.render.image_settings.file_format = "OPEN_EXR"
settings = dict.fromkeys(["max_bounces", "diffuse_bounces", "glossy_bounces", "transmission_bounces"], job["bounces"])
settings |= dict.fromkeys(["use_denoising", "use_adaptive_sampling", "sample_clamp_indirect", "blur_glossy"], 0)
for name, value in (settings | {"pixel_filter_type": "BOX"}).items():
    setattr(scene.cycles, name, value)


def render(name: str, samples: int, seed: int) -> float:
    scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(folder / name)
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    return time.perf_counter() - start


# Every render builds its scene anew. Taking one sample's time from the whole leaves that out.
samples, converged = job["samples"]
setup = min(render("0.exr", 1, 0) for _ in range(2))
(folder / "seconds").write_text(str((render("0.exr", samples, 1) - setup) * samples / max(samples - 1, 1)))
render("1.exr", converged, 2)

"""Renders JOB's model, camera and sun to a 1280x720 PICTURE, with Blender's ENGINE, one sample and direct light."""

import json
import math
import sys

import bpy
from mathutils import Vector

engine, job, picture = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=job["model"])
scene = bpy.context.scene

# Blender's up is +Z.
eye, target, sun = (Vector((x, -z, y)) for x, y, z in (job["eye"], job["target"], job["sun"]))
bpy.ops.object.light_add(type="SUN", rotation=sun.to_track_quat("Z", "Y").to_euler())
bpy.context.object.data.energy = 3
bpy.ops.object.camera_add(location=eye, rotation=(eye - target).to_track_quat("Z", "Y").to_euler())
scene.camera = bpy.context.object
scene.camera.data.sensor_fit, scene.camera.data.angle_y = "VERTICAL", math.radians(job["fov"])

scene.render.resolution_x, scene.render.resolution_y = 1280, 720
scene.render.engine, scene.render.film_transparent = engine, True
scene.view_settings.view_transform = "Khronos PBR Neutral"
scene.eevee.taa_render_samples = 1
scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 1, 0, False
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)

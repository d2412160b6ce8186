"""Renders MODEL to a 1280x720 PICTURE under a sun, with Blender's ENGINE, one sample and direct light only."""

import sys

import bpy
from mathutils import Vector

engine, model, picture = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=model)
scene = bpy.context.scene

meshes = [it for it in scene.objects if it.type == "MESH"]
corners = [it.matrix_world @ Vector(corner) for it in meshes for corner in it.bound_box]
bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0, -0.5))
bpy.ops.object.camera_add(rotation=(1.3, 0, 0.5))
scene.camera = bpy.context.object
scene.render.resolution_x, scene.render.resolution_y = 1280, 720
graph = bpy.context.evaluated_depsgraph_get()
scene.camera.location, _ = scene.camera.camera_fit_coords(graph, [x for corner in corners for x in corner])

scene.render.engine = engine
scene.eevee.taa_render_samples = 1
scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 1, 0, False
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)

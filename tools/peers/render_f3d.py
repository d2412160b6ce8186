"""Renders JOB's model, camera and sun to a 1280x720 PICTURE with F3D, which has no shadows."""

import json
import sys

import f3d

job, picture = json.loads(sys.argv[1]), sys.argv[2]
engine = f3d.Engine.create(offscreen=True)
engine.window.size = (1280, 720)
engine.scene.add(job["model"])
engine.scene.remove_all_lights()
engine.scene.add_light(f3d.LightState(direction=[-part for part in job["sun"]], intensity=3))
engine.window.camera.state = f3d.CameraState(job["eye"], job["target"], (0, 1, 0), job["fov"])
engine.window.render_to_image(no_background=True).save(picture)

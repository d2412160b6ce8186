"""Renders MODEL to a 1280x720 PICTURE with F3D's defaults, which have no shadows."""

import sys

import f3d

model, picture = sys.argv[1:]
engine = f3d.Engine.create(offscreen=True)
engine.window.size = (1280, 720)
engine.scene.add(model)
engine.window.render_to_image().save(picture)

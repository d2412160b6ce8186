"""Renders FOLDER/job.json with Mitsuba on CUDA, to 0.exr and 1.exr. It writes the first one's time to `seconds`."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi

Plugin = dict[str, Any]

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
mi.set_variant("cuda_ad_rgb")


def rgb(value: object) -> Plugin:
    return {"type": "rgb", "value": value}


def bsdf(shape: dict[str, Any]) -> Plugin:
    """The cheapest of Mitsuba's materials that can stand for it."""
    color = {"type": "bitmap", "filename": shape["texture"]} if shape["texture"] else rgb(shape["color"])
    ggx = {"distribution": "ggx", "alpha": max(shape["roughness"] ** 2, 0.002)}
    if shape["transmission"] > 0:
        return {"type": "dielectric", "int_ior": shape["ior"], "ext_ior": 1.0}
    if shape["metallic"] > 0.5:
        front = {"type": "roughconductor", "specular_reflectance": color, **ggx}
    elif shape["specular"] > 0:
        front = {"type": "roughplastic", "diffuse_reflectance": color, "int_ior": shape["ior"], **ggx}
    else:
        front = {"type": "diffuse", "reflectance": color}
    both = {"type": "twosided", "front": front}
    opacity = {"type": "bitmap", "filename": shape["mask"], "raw": True}
    return {"type": "mask", "opacity": opacity, "surface": both} if shape["mask"] else both


width, height = job["size"]
plugins: Plugin = {
    "type": "scene",
    # Its depth counts segments: the camera's ray, and the one to a light, are no bounces.
    "integrator": {"type": "path", "max_depth": job["bounces"] + 2},
    "sensor": {
        "type": "perspective",
        "fov": job["fov"],
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(job["eye"], job["target"], [0, 1, 0]),
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        "sampler": {"type": "independent"},
    },
}
if job["sky"] > 0:
    plugins["sky"] = {"type": "constant", "radiance": rgb(job["sky"])}
for index, shape in enumerate(job["shapes"]):
    plugin = {"type": "ply", "filename": shape["file"], "face_normals": shape["flat"], "bsdf": bsdf(shape)}
    if any(shape["emissive"]):
        plugin["emitter"] = {"type": "area", "radiance": rgb(shape["emissive"])}
    plugins[f"shape{index}"] = plugin
scene = mi.load_dict(plugins)
samples, converged = job["samples"]


def render(seed: int) -> Any:
    picture = mi.render(scene, spp=samples, seed=seed)
    dr.eval(picture)
    dr.sync_thread()
    return picture


render(0)
start = time.perf_counter()
rough = render(1)
(folder / "seconds").write_text(str(time.perf_counter() - start))
passes = converged // samples
mi.Bitmap(rough).write(str(folder / "0.exr"))
mi.Bitmap(sum(render(2 + index) for index in range(passes)) / passes).write(str(folder / "1.exr"))

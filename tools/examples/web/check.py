"""Serves the built page on this machine, shows two moments of it in Chromium, and checks their pixels.

check.py FOLDER    the pictures are left there, as 0.png and 1.png
"""

import functools
import io
import math
import shutil
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

# They give WebGPU on the CPU, and keep the browser off the network.
FLAGS = (
    "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader "
    "--use-webgpu-adapter=swiftshader --disable-background-networking --disable-component-update --disable-sync"
)


def color_at(picture: Image.Image, x: float, y: float, z: float) -> bytes:
    """Of a point in the world. A metre is 64 pixels."""
    column, row = round(320 + 64 * x), round(240 - 64 * (y - z) * math.sqrt(0.5))
    return bytes(picture.crop((column, row, column + 1, row + 1)).convert("RGB").tobytes())


def faults(start: Image.Image, later: Image.Image) -> list[str]:
    """A cube starts at (0, 2, 3), so its shadow lies at (2, 0, 3)."""
    cube, wreath = color_at(start, 0, 2.4, 3), color_at(start, 0.8, 1.15, 0)
    checks = {
        "the cube is blue": cube[2] > cube[0] + 80,
        "the SDF is orange": wreath[0] > wreath[2] + 80,
        "the cube casts a shadow": color_at(start, 2, 0, 3)[0] < 110,
        "that shadow moves on": color_at(later, 2, 0, 3)[0] > 180,
        "the SDF casts a shadow": color_at(start, 1.8, 0, 0)[0] < 110,
    }
    return [name for name, holds in checks.items() if not holds]


def main(folder: Path) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    pictures: list[Image.Image] = []
    complaints: list[str] = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split()).new_page()
        # WebGPU reports a refused call as a warning.
        page.on("console", lambda message: complaints.extend([message.text] * (message.type == "warning")))
        for seconds in (0, 1):
            page.goto(f"http://127.0.0.1:{server.server_port}/?time={seconds}")
            status = page.get_by_text("GPU:").or_(page.get_by_text("Failed:")).inner_text(timeout=60_000)
            print(status)
            complaints.extend([status] * status.startswith("Failed"))
            pictures.append(Image.open(io.BytesIO(page.locator("canvas").screenshot(path=folder / f"{seconds}.png"))))
    complaints += [f"it is not so that {fault}" for fault in faults(*pictures)]
    print("\n".join(complaints) or "the pixels are right")
    return int(bool(complaints))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""Taking an exported page apart, as its own script does."""

import base64
import json
import re
import zlib

import numpy as np

PLAN = re.compile(r'<script type="application/json" id="plan">(.*?)</script>')
PACK = re.compile(r'\{\}\)\["(\w+)"\] = "([^"]*)";')
HOSTILE = '</script><img src=x onerror="window.ran=1"><!--'
COURSE = f"""
title = '''Two ranks {HOSTILE}'''
page = "matrices"

[settings]
"matrix.rows" = 60
"matrix.rank" = 2
"sampling.density" = 0.5
solver = "als"
rivals = []
rank = 1
max_iter = 6

[[steps]]
question = '''Is rank $k = 1$ enough? {HOSTILE}'''
choices = ["Yes", "No"]
answer = "No"
explanation = "The truth has two layers."
chart = "spectrum"

[[steps.changes]]
label = "Use rank 2"
outcome = "Now it fits."
settings = {{ rank = 2 }}

[[steps]]
view = "factors"
question = "How many numbers are there?"
explanation = "Few."

[[steps]]
page = "images"
question = "And your own picture?"
explanation = "Try it."
settings = {{ picture = "upload" }}
"""


def inflated(text):
    return zlib.decompress(base64.b64decode(text))


def parts_of(html, change=-1):
    """Each part of a one-file page, with its data under "data"."""
    packs = dict(PACK.findall(html))

    def load(part):
        data = json.loads(inflated(packs[part["pack"]])) | part["options"]
        return part | {"data": data, "pinned": part["pinned"] and load(part["pinned"])}

    return [load(part) for part in json.loads(PLAN.search(html)[1])["shown"][str(change)]]


def unpacked(packed):
    planes = np.frombuffer(inflated(packed["data"]), np.uint8).reshape(-1, packed["count"])
    codes = 256 ** np.arange(len(planes)) @ planes
    return ((codes >> 1) ^ -(codes & 1)).reshape(-1, packed["lag"]).cumsum(axis=0).ravel()


def product(factors):
    m, n = factors["shape"]
    if not factors["scales"]:
        return np.zeros((m, n))
    left, right = (
        unpacked(factors["left"]).reshape(-1, m),
        unpacked(factors["right"]).reshape(-1, n),
    )
    return (left.T * factors["scales"]) @ right

"""Objects are connected: a mask's regions, their holes and their outlines."""

import numpy as np

from ..arrays import Flags, Floats, Indices, Singles
from ..linalg.kernels.compiled import kernel

MOST_SHADOW = 0.7  # of a region
GAP = 2  # pixels to either side of an outline, at which the step across it is measured


@kernel
def _runs(mask: Flags) -> Indices:
    """Each stretch of equal pixels along a row: its row, start, stop, and its region's first run.

    The gaps between objects are regions too.
    """
    height, width = mask.shape
    runs, count, above = np.empty((mask.size, 4), np.int32), 0, 0
    for y in range(height):
        first, start, row = count, 0, mask[y]
        for x in range(1, width + 1):
            if x < width and row[x] == row[x - 1]:
                continue
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = y, start, x, count
            while above < first:
                if mask[y - 1, runs[above, 1]] == row[start]:
                    ours, theirs = count, above
                    while runs[ours, 3] != ours:
                        ours = runs[ours, 3]
                    while runs[theirs, 3] != theirs:
                        theirs = runs[theirs, 3]
                    root = min(ours, theirs)
                    runs[ours, 3] = runs[theirs, 3] = runs[above, 3] = runs[count, 3] = root
                stop = runs[above, 2]
                above += stop <= x
                if stop >= x:
                    break
            count, start = count + 1, x
    for run in range(count):
        runs[run, 3] = runs[runs[run, 3], 3]
    return runs[:count]


@kernel
def tidy(mask: Flags, evidence: Singles, least: float, largest_hole: float) -> None:
    """Drop the regions whose evidence adds up to less than `least`, and fill holes.

    A hole that is larger than `largest_hole` is filled only if it does not look like background.
    """
    height, width = mask.shape
    runs = _runs(mask)
    totals, areas = np.zeros(len(runs)), np.zeros(len(runs))
    for run in range(len(runs)):
        y, start, stop, region = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        areas[region] += stop - start
        if not mask[y, start] and (y == 0 or y == height - 1 or start == 0 or stop == width):
            totals[region] = -np.inf  # open to the edge, so not a hole
            areas[region] = np.inf
        if totals[region] > -np.inf:
            for x in range(start, stop):
                totals[region] += evidence[y, x]
    for run in range(len(runs)):
        y, start, stop, region = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if mask[y, start]:
            mask[y, start:stop] = totals[region] >= least
        elif areas[region] <= largest_hole or totals[region] > -0.8 * areas[region]:
            mask[y, start:stop] = True


@kernel
def drop_shadows(mask: Flags, solid: Singles) -> None:
    """Take out the pixels where `solid` is negative. But what lies between solid parts belongs to
    them. And a shadow is cast by something, so a region with little else is a dark object."""
    runs = _runs(mask)
    areas, shaded = np.zeros(len(runs)), np.zeros(len(runs))
    for run in range(len(runs)):
        y, start, stop, region = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if mask[y, start]:
            areas[region] += stop - start
            for x in range(start, stop):
                shaded[region] += solid[y, x] < 0
    for run in range(len(runs)):
        y, start, stop, region = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if 0 < shaded[region] < MOST_SHADOW * areas[region]:
            while start < stop and solid[y, start] <= 0:
                mask[y, start], start = False, start + 1
            while start < stop and solid[y, stop - 1] <= 0:
                mask[y, stop - 1], stop = False, stop - 1


@kernel
def outlines(mask: Flags, frame: Singles, background: Singles) -> tuple[Indices, Floats]:
    """Each pixel's region, 0 for none, and six means for each region.

    Three are of the step across its outline: in the frame, in the background, and in their
    difference. Then come the squares of its contrast, and of that contrast's steps within it and
    across the outline.
    """
    height, width = mask.shape
    runs = _runs(mask)
    labels, sums = np.zeros(mask.shape, np.int32), np.zeros((len(runs) + 1, 6))
    counts = np.full((len(runs) + 1, 6), 1e-9)
    for run in range(len(runs)):
        y, region = runs[run, 0], runs[run, 3] + 1
        if not mask[y, runs[run, 1]]:
            continue
        labels[y, runs[run, 1] : runs[run, 2]] = region
        if not GAP <= y < height - GAP:
            continue
        for x in range(max(runs[run, 1], GAP), min(runs[run, 2], width - GAP)):
            for down, across in (0, 1), (0, -1), (1, 0), (-1, 0):
                is_outline = not mask[y + down, x + across]
                if not is_outline and (x + y) % 4:  # a quarter of the inside will do
                    continue
                for colour in range(3):
                    inner = colour, y - (GAP - 1) * down, x - (GAP - 1) * across
                    outer = colour, y + GAP * down, x + GAP * across
                    seen = frame[inner] - frame[outer]
                    behind = background[inner] - background[outer]
                    if np.isnan(seen):
                        continue
                    contrast = _contrast(frame[inner], background[inner])
                    change = contrast - _contrast(frame[outer], background[outer])
                    if is_outline:
                        for place, step in enumerate((seen, behind, seen - behind)):
                            sums[region, place] += abs(step)
                            counts[region, place] += 1
                    for place, step in (3, contrast), (4 + int(is_outline), change):
                        sums[region, place] += step**2
                        counts[region, place] += 1
    return labels, sums / counts


@kernel
def _contrast(seen: float, behind: float) -> float:
    """Much the same for dark and bright things that are lit alike."""
    return (seen - behind) / (abs(seen) + abs(behind) + 20)


@kernel
def blur(values: Singles, radius: int) -> Singles:
    """The mean over a square. Beyond the edge, the edge goes on."""
    height, width = values.shape
    out, line = np.zeros_like(values), np.empty(width + 2 * radius, np.float32)
    middle, share = line[radius : radius + width], np.float32(1 / (2 * radius + 1) ** 2)
    for y in range(height):
        for x in range(width):
            middle[x] = 0
        for near in range(y - radius, y + radius + 1):
            source = values[min(max(near, 0), height - 1)]
            for x in range(width):
                middle[x] += share * source[x]
        for x in range(radius):
            line[x], line[radius + width + x] = middle[0], middle[width - 1]
        row = out[y]
        for shift in range(2 * radius + 1):
            source = line[shift:]
            for x in range(width):
                row[x] += source[x]
    return out

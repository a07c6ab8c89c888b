"""Telling a clip's background from what moves in it.

Within this folder a frame is 3 x H x W float32, in grey levels, with NaN where it is not known.
"""

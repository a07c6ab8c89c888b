"""The algorithms' colours. No two that can be raced together share one."""

from enum import StrEnum


class Colour(StrEnum):
    # Okabe and Ito's, which colour-blind readers can tell apart.
    BLUE = "#0072B2"
    VERMILION = "#D55E00"
    PINK = "#CC79A7"
    ORANGE = "#E69F00"
    GREEN = "#009E73"
    SKY = "#56B4E9"
    # As far from those and each other as could be found, to any eye, on white and on black.
    VIOLET = "#8855EE"
    CRIMSON = "#BB0055"
    SAGE = "#99BB88"
    BROWN = "#995500"
    ROYAL = "#2233DD"
    PINE = "#225533"
    LAVENDER = "#9988FF"
    BRICK = "#991100"
    PURPLE = "#6622AA"
    MAUVE = "#885588"
    PLUM = "#881177"
    MAGENTA = "#CC22AA"  # left for solvers that name no colour

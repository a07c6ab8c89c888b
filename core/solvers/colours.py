"""Okabe and Ito's colours and Paul Tol's, which colour-blind readers can tell apart."""

from enum import StrEnum


class Colour(StrEnum):
    BLUE = "#0072B2"
    VERMILION = "#D55E00"
    PINK = "#CC79A7"
    ORANGE = "#E69F00"
    GREEN = "#009E73"
    SKY = "#56B4E9"
    PURPLE = "#AA4499"
    OLIVE = "#999933"
    ROSE = "#CC6677"
    TEAL = "#44AA99"
    VIOLET = "#7766DD"

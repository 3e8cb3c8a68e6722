"""Which drawer each seed goes to."""

from differential.constructs import ConstructDrawer
from differential.programs import Drawer
from differential.several import SeveralDrawer


def drawer_of(seed, only=""):
    """Its class and its entropy. Every third seed draws constructs, and of the others every fifth
    draws several results.
    """
    if only == "gradients":
        return (Drawer, ConstructDrawer, Drawer, ConstructDrawer, SeveralDrawer)[seed % 5], [
            seed,
            3,
        ]
    if only == "constructs" or (not only and seed % 3 == 1):
        return ConstructDrawer, [seed, 2]
    if only == "several":
        return SeveralDrawer, [seed, 1]
    return (SeveralDrawer, [seed // 5, 1]) if seed % 5 == 4 else (Drawer, seed - seed // 5)

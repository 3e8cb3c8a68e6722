"""Draws the ratios to the fastest peer: a bar for each kernel's mean, a dot for each input."""

import statistics
from pathlib import Path


def draw_chart(ratios: dict[str, list[float]], caption: str, file: Path) -> None:
    import matplotlib.figure

    figure = matplotlib.figure.Figure(figsize=(7, 1 + 0.27 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    means = [statistics.geometric_mean(each) for each in ratios.values()]
    axes.barh(list(ratios), [mean - 1 for mean in means], left=1, color="#8ab4d8")
    for row, each in enumerate(ratios.values()):
        axes.plot(each, [row] * len(each), ".", color="#16324a")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.invert_yaxis()
    axes.set_xlabel(f"the fastest peer's time over Tenuis's\n{caption}")
    figure.savefig(file, dpi=100, metadata={"Software": None} if file.suffix == ".png" else None)

"""The tables that the smaller benchmarks print."""


def print_row(name: str, width: int, *cells: float | str) -> None:
    """The name in a column of that width, and then figures or their titles."""
    texts = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    print(f"{name:{width}}" + "".join(f"{text:>10}" for text in texts), flush=True)

"""Tensors that are spread over a Dask cluster: `dask.array.Array`s whose chunks are `Tensor`s."""

import dask.array

from tenuis import Tensor
from tenuis.dask._chunks import from_tensor
from tenuis.dask._evaluate import einsum, evaluate
from tenuis.dask._reading import read
from tenuis.dask._writing import write

__all__ = ["einsum", "evaluate", "from_tensor", "read", "write"]

dask.array.register_chunk_type(Tensor)

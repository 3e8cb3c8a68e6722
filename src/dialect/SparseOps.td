// Every op of the dialect.

include "dialect/SparseTypes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

class Sparse_Op<string mnemonic, list<Trait> traits = []>
    : Op<SparseTensorDialect, mnemonic, traits>;

include "dialect/SparseTensorOps.td"
include "dialect/SparseStorageOps.td"
include "dialect/SparseRegionOps.td"

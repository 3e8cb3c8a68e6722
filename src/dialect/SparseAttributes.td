// The encoding, and the attributes that ops take.

#ifndef TENUIS_SPARSE_ATTRIBUTES
#define TENUIS_SPARSE_ATTRIBUTES

include "dialect/SparseBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/TensorEncoding.td"

def SliceAttr : AttrDef<SparseTensorDialect, "Slice"> {
  let mnemonic = "slice";
  let summary = "The part of a dimension that a slice shows";
  let description = [{
    `#sparse_tensor<slice(offset, size, stride)>`, with `?` for a number known only at run time.
    Coordinate `c` of the slice is coordinate `offset + c * stride` of the tensor beneath.
  }];
  let parameters = (ins "int64_t":$offset, "int64_t":$size, "int64_t":$stride);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Stands for `?`.
    static constexpr int64_t dynamic = -1;
  }];
}

def EncodingAttr : AttrDef<SparseTensorDialect, "Encoding",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>, OpAsmAttrInterface]> {
  let mnemonic = "encoding";
  let summary = "How a tensor is stored";
  let description = [{
    `map` lists the levels from the outermost in: what each holds, and its kind.

    | kind | stores |
    | --- | --- |
    | `dense` | every coordinate, implicitly |
    | `batch` | every coordinate, each with its own share of all buffers |
    | `compressed` | a run of coordinates for each parent, delimited by positions |
    | `loose_compressed` | the same, with a start and an end position for each run |
    | `singleton` | one coordinate for each parent |
    | `structured[n, m]` | `n` coordinates out of `m` |
    | `diagonal` | [distances from the main diagonal](formats.md#level-maps); an addition of Tenuis |

    Compressed and singleton levels may be `nonunique` and `nonordered`. A singleton's coordinates
    are interleaved with its parent's, unless it is `soa`.

    `posWidth` and `crdWidth` are 8, 16, 32 or 64 bits, or 0 for `index`. `explicitVal` promises
    that all stored entries have that value. `implicitVal`, the value of the others, must be zero.

    ```mlir
    #CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed), crdWidth = 32 }>
    #BSR = #sparse_tensor.encoding<{
      map = (i, j) -> (i floordiv 2 : dense, j floordiv 4 : compressed,
                       i mod 2 : dense, j mod 4 : dense)
    }>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"::tenuis::LevelType">:$lvlTypes,
    "::mlir::AffineMap":$dimToLvl,
    "::mlir::AffineMap":$lvlToDim,
    "unsigned":$posWidth,
    "unsigned":$crdWidth,
    "::mlir::Attribute":$explicitVal,
    "::mlir::Attribute":$implicitVal,
    ArrayRefParameter<"SliceAttr">:$dimSlices);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static EncodingAttr get(::mlir::MLIRContext *context, const ::tenuis::Encoding &format);

    /// Reports an encoding that is valid MLIR but that we cannot store.
    ::llvm::LogicalResult
    checkSupported(::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError) const;
    /// The encoding must be supported.
    ::tenuis::Encoding getFormat() const;

    unsigned getDimRank() const { return getDimToLvl().getNumDims(); }
    unsigned getLvlRank() const { return getDimToLvl().getNumResults(); }
    /// A size is dynamic where the map and the static sizes do not settle it.
    ::tenuis::Shape getLevelShape(::llvm::ArrayRef<int64_t> dimensionShape) const;
    /// The first level whose coordinates are interleaved with the next level's, if any.
    std::optional<unsigned> getInterleavedStart() const;

    bool isSlice() const { return !getDimSlices().empty(); }
    EncodingAttr withoutSlices() const;

    ::mlir::Type getPositionType() const;
    ::mlir::Type getCoordinateType() const;

    ::mlir::OpAsmAliasResult getAlias(::llvm::raw_ostream &name) const {
      name << "sparse";
      return ::mlir::OpAsmAliasResult::OverridableAlias;
    }
  }];
}

class Sparse_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = SparseTensorDialect.cppNamespace;
  let genSpecializedAttr = 0;
}

def SpecifierKind : Sparse_Enum<"SpecifierKind", "A number that a storage specifier holds", [
  I32EnumAttrCase<"LvlSize", 0, "lvl_sz">,
  I32EnumAttrCase<"PosMemSize", 1, "pos_mem_sz">,
  I32EnumAttrCase<"CrdMemSize", 2, "crd_mem_sz">,
  I32EnumAttrCase<"ValMemSize", 3, "val_mem_sz">,
  I32EnumAttrCase<"DimOffset", 4, "dim_offset">,
  I32EnumAttrCase<"DimStride", 5, "dim_stride">]>;
def SpecifierKindAttr : EnumAttr<SparseTensorDialect, SpecifierKind, "kind">;

def SortKind : Sparse_Enum<"SortKind", "A way to sort", [
  I32EnumAttrCase<"HybridQuickSort", 0, "hybrid_quick_sort">,
  I32EnumAttrCase<"InsertionSortStable", 1, "insertion_sort_stable">,
  I32EnumAttrCase<"QuickSort", 2, "quick_sort">,
  I32EnumAttrCase<"HeapSort", 3, "heap_sort">]>;
def SortKindAttr : EnumAttr<SparseTensorDialect, SortKind, "SparseTensorSortAlgorithm">;

def CrdDirection : Sparse_Enum<"CrdDirection", "Which way coordinates are mapped", [
  I32EnumAttrCase<"DimToLvl", 0, "dim_to_lvl">,
  I32EnumAttrCase<"LvlToDim", 1, "lvl_to_dim">]>;
def CrdDirectionAttr : EnumAttr<SparseTensorDialect, CrdDirection, "CrdTransDirection">;

def AxisAttr : Attr<IndexAttr.predicate, "axis number of type index"> {
  let storageType = "::mlir::IntegerAttr";
  let valueType = Index;
  let returnType = "uint64_t";
  let convertFromStorage = "$_self.getValue().getZExtValue()";
  let constBuilderCall = "$_builder.getIndexAttr(static_cast<int64_t>($0))";
}

#endif

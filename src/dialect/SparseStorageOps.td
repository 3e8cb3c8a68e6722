// Ops on the parts of a tensor's storage: buffers, sizes and coordinates.

class Sparse_BufferOp<string mnemonic> : Sparse_Op<mnemonic, [InferTypeOpAdaptor]> {
  let results = (outs AnyNon0RankedMemRef:$result);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor) `to` type($result)";
  let hasVerifier = 1;
}

def PositionsOp : Sparse_BufferOp<"positions"> {
  let summary = "Views a level's positions";
  let description = "The view has the used length, after one dimension for each batch level.";
  let arguments = (ins Read<SparseTensor>:$tensor, AxisAttr:$level);
}

def CoordinatesOp : Sparse_BufferOp<"coordinates"> {
  let summary = "Views a level's coordinates";
  let description = "The view is strided where levels interleave their coordinates.";
  let arguments = (ins Read<SparseTensor>:$tensor, AxisAttr:$level);
}

def CoordinatesBufferOp : Sparse_BufferOp<"coordinates_buffer"> {
  let summary = "Views the interleaved coordinates of COO levels";
  let description = "Holds the first entry's coordinates, then the second's, and so on.";
  let arguments = (ins Read<SparseTensor>:$tensor);
}

def ValuesOp : Sparse_BufferOp<"values"> {
  let summary = "Views a tensor's stored values";
  let description = "The view has the used length, after one dimension for each batch level.";
  let arguments = (ins Read<SparseTensor>:$tensor);
}

def NumberOfEntriesOp : Sparse_Op<"number_of_entries"> {
  let summary = "Counts a tensor's stored values";
  let description = "Stored zeros count, such as those under a dense level.";
  let arguments = (ins Read<SparseTensor>:$tensor);
  let results = (outs Index:$result);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
}

def LvlOp : Sparse_Op<"lvl", [NoMemoryEffect]> {
  let summary = "Gives a level's size";
  let description = "What `tensor.dim` is to dimensions.";
  let arguments = (ins SparseTensor:$source, Index:$index);
  let results = (outs Index:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$source, "int64_t":$level)>];
  let assemblyFormat = "attr-dict $source `,` $index `:` type($source)";
  let extraClassDeclaration = "std::optional<uint64_t> getConstantLevel();";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def CrdTranslateOp : Sparse_Op<"crd_translate", [Pure]> {
  let summary = "Maps a point between dimensions and levels";
  let description = "Applies the map of `encoder`, or its inverse.";
  let arguments = (ins Variadic<Index>:$in_crds, CrdDirectionAttr:$direction,
                       EncodingAttr:$encoder);
  let results = (outs Variadic<Index>:$out_crds);
  let assemblyFormat = "$direction `[` $in_crds `]` `as` $encoder attr-dict `:` type($out_crds)";
  let hasVerifier = 1;
}

class Sparse_SliceOp<string mnemonic> : Sparse_Op<"slice." # mnemonic, [Pure]> {
  let summary = "Gives a slice's " # mnemonic # " in one dimension";
  let description = "The number may be static or dynamic in the encoding.";
  let arguments = (ins SparseSlice:$slice, AxisAttr:$dim);
  let assemblyFormat = "$slice `at` $dim attr-dict `:` type($slice)";
  let hasVerifier = 1;
}

def SliceOffsetOp : Sparse_SliceOp<"offset"> {
  let results = (outs Index:$offset);
}

def SliceStrideOp : Sparse_SliceOp<"stride"> {
  let results = (outs Index:$stride);
}

def SpecifierInitOp : Sparse_Op<"storage_specifier.init", [Pure]> {
  let summary = "Makes a storage specifier";
  let description = "Used lengths start at zero, or at those of `source`, as a slice needs.";
  let arguments = (ins Optional<StorageSpecifier>:$source);
  let results = (outs StorageSpecifier:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type), [{ build($_builder, $_state, type, ::mlir::Value()); }]>
  ];
  let assemblyFormat = [{
    attr-dict (`with` $source^)? `:` (`from` qualified(type($source))^ `to`)?
    qualified(type($result))
  }];
}

def SpecifierGetOp : Sparse_Op<"storage_specifier.get", [Pure]> {
  let summary = "Reads one number of a storage specifier";
  let description = "Every kind but `val_mem_sz` takes a level.";
  let arguments = (ins StorageSpecifier:$specifier, SpecifierKindAttr:$specifierKind,
                       OptionalAttr<AxisAttr>:$level);
  let results = (outs Index:$result);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::Value":$specifier, "SpecifierKind":$kind,
                   "std::optional<uint64_t>":$level)>
  ];
  let assemblyFormat = [{
    $specifier $specifierKind (`at` $level^)? attr-dict `:` qualified(type($specifier))
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def SpecifierSetOp : Sparse_Op<"storage_specifier.set",
    [Pure, AllTypesMatch<["result", "specifier"]>]> {
  let summary = "Gives a storage specifier with one number replaced";
  let description = "Every kind but `val_mem_sz` takes a level.";
  let arguments = (ins StorageSpecifier:$specifier, SpecifierKindAttr:$specifierKind,
                       OptionalAttr<AxisAttr>:$level, Index:$value);
  let results = (outs StorageSpecifier:$result);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::Value":$specifier, "SpecifierKind":$kind,
                   "std::optional<uint64_t>":$level, "::mlir::Value":$value)>
  ];
  let assemblyFormat = [{
    $specifier $specifierKind (`at` $level^)? `with` $value attr-dict
    `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def PushBackOp : Sparse_Op<"push_back", [
    AllTypesMatch<["inBuffer", "outBuffer"]>,
    TypesMatchWith<"the value has the buffer's element type", "inBuffer", "value",
                   "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "Appends to a growing buffer";
  let description = [{
    Stores `value` `n` times, or once, after the first `curSize` elements. The capacity doubles
    until that fits, unless `inbounds` promises that it does. The results replace the buffer and
    its size.
  }];
  let arguments = (ins Index:$curSize, BufferOf<[AnyType]>:$inBuffer, AnyType:$value,
                       Optional<Index>:$n, UnitAttr:$inbounds);
  let results = (outs BufferOf<[AnyType]>:$outBuffer, Index:$newSize);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$size, "::mlir::Value":$buffer, "::mlir::Value":$value), [{
      build($_builder, $_state, size, buffer, value, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    (`inbounds` $inbounds^)? $curSize `,` $inBuffer `,` $value (`,` $n^)? attr-dict
    `:` type($curSize) `,` type($inBuffer) `,` type($value) (`,` type($n)^)?
  }];
  let hasVerifier = 1;
}

def SortOp : Sparse_Op<"sort"> {
  let summary = "Sorts records in place";
  let description = [{
    `xy` holds `n` records, each one key for every dimension of `perm_map` and then `ny` payloads.
    Keys are compared in the map's order. The elements of each of `ys` move with the records.
    Only `insertion_sort_stable` keeps the order of ties.
  }];
  let arguments = (ins Index:$n, BufferOf<[AnyInteger, Index]>:$xy,
                       Variadic<BufferOf<[AnyType]>>:$ys, AffineMapAttr:$perm_map,
                       OptionalAttr<AxisAttr>:$ny, SortKindAttr:$algorithm);
  let assemblyFormat = [{
    $algorithm $n `,` $xy (`jointly` $ys^)? attr-dict `:` type($xy) (`jointly` type($ys)^)?
  }];
  let hasVerifier = 1;
}

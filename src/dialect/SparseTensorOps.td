// Ops that make, restructure and write out whole tensors.

def NewOp : Sparse_Op<"new"> {
  let summary = "Reads a tensor from a file";
  let description = "`source` points to the file's name.";
  let arguments = (ins Read<AnyType>:$source);
  let results = (outs Fresh<SparseTensor>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def OutOp : Sparse_Op<"out"> {
  let summary = "Writes a tensor to a file";
  let description = "`dest` points to the file's name.";
  let arguments = (ins SparseTensor:$tensor, AnyType:$dest);
  let assemblyFormat = "$tensor `,` $dest attr-dict `:` type($tensor) `,` type($dest)";
}

def PrintOp : Sparse_Op<"print"> {
  let summary = "Prints a tensor's sizes and buffers";
  let description = "Shows the used part of each buffer on standard output.";
  let arguments = (ins SparseTensor:$tensor);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
}

def AssembleOp : Sparse_Op<"assemble"> {
  let summary = "Makes a tensor from its buffers";
  let description = [{
    `levels` are the positions and then the coordinates of each level that has them. Interleaved
    coordinates come as one array with a row for each entry. The result's shape is static, and the
    arrays' contents are not checked.
  }];
  let arguments = (ins Variadic<LevelArray>:$levels, AnyRankedTensor:$values);
  let results = (outs Fresh<SparseTensor>:$result);
  let assemblyFormat = [{
    ` ` `(` $levels `)` `,` $values attr-dict
    `:` `(` type($levels) `)` `,` type($values) `to` type($result)
  }];
  let hasVerifier = 1;
}

def DisassembleOp : Sparse_Op<"disassemble", [SameVariadicResultSize]> {
  let summary = "Copies a tensor's buffers out";
  let description = [{
    Fills the given arrays, which are in the order of `assemble` and must be long enough. Returns
    them, and then the length used of each.
  }];
  let arguments = (ins Read<SparseTensor>:$tensor, Variadic<LevelArray>:$out_levels,
                       AnyRankedTensor:$out_values);
  let results = (outs Variadic<LevelArray>:$ret_levels, AnyRankedTensor:$ret_values,
                      Variadic<Length>:$lvl_lens, Length:$val_len);
  let assemblyFormat = [{
    $tensor attr-dict `:` type($tensor)
    `out_lvls` `(` $out_levels `:` type($out_levels) `)`
    `out_vals` `(` $out_values `:` type($out_values) `)`
    `->` `(` type($ret_levels) `)` `,` type($ret_values)
    `,` `(` type($lvl_lens) `)` `,` type($val_len)
  }];
  let hasVerifier = 1;
}

def ConvertOp : Sparse_Op<"convert"> {
  let summary = "Copies a tensor into another format";
  let description = [{
    Either side may be dense. The element type may change, and a static size may become dynamic.
  }];
  let arguments = (ins Read<AnyRankedTensor>:$source);
  let results = (outs Fresh<AnyRankedTensor>:$dest);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($dest)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def ReinterpretMapOp : Sparse_Op<"reinterpret_map", [NoMemoryEffect]> {
  let summary = "Views the same storage through another map";
  let description = [{
    Nothing is copied, so the two types agree in all but their dimensions: CSR may be viewed as
    the CSC of the transpose.
  }];
  let arguments = (ins SparseTensor:$source);
  let results = (outs SparseTensor:$dest);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($dest)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def ConcatenateOp : Sparse_Op<"concatenate"> {
  let summary = "Joins tensors along a dimension";
  let description = "Takes two or more tensors of static shape, dense or sparse.";
  let arguments = (ins Read<Variadic<AnyRankedTensor>>:$inputs, AxisAttr:$dimension);
  let results = (outs Fresh<AnyRankedTensor>:$result);
  let assemblyFormat = "$inputs attr-dict `:` type($inputs) `to` type($result)";
  let hasVerifier = 1;
}

def ReorderCooOp : Sparse_Op<"reorder_coo"> {
  let summary = "Sorts a COO tensor in place";
  let description = "The result takes over the operand's storage.";
  let arguments = (ins Arg<SparseTensor, "", [MemRead, MemWrite]>:$input_coo,
                       SortKindAttr:$algorithm);
  let results = (outs SparseTensor:$result_coo);
  let assemblyFormat = [{
    $algorithm $input_coo attr-dict `:` type($input_coo) `to` type($result_coo)
  }];
  let hasVerifier = 1;
}

def ExpandOp : Sparse_Op<"expand"> {
  let summary = "Makes a dense workspace for a tensor's last level";
  let description = [{
    `values` starts as zeros, `filled` as false and `count` as 0. Code that first writes to a
    coordinate sets `filled` there, and appends the coordinate to `added`.
  }];
  let arguments = (ins SparseTensor:$tensor);
  let results = (outs BufferOf<[AnyType]>:$values, BufferOf<[I1]>:$filled,
                      BufferOf<[Index]>:$added, Index:$count);
  let assemblyFormat = [{
    $tensor attr-dict `:` type($tensor) `to` type($values) `,` type($filled) `,` type($added)
  }];
}

def CompressOp : Sparse_Op<"compress", [AllTypesMatch<["tensor", "result"]>]> {
  let summary = "Moves a workspace's entries into a tensor";
  let description = [{
    Inserts the `count` added entries under `lvlCoords`, the coordinates of all levels but the
    last, and clears them from the workspace. The result replaces `tensor`.
  }];
  let arguments = (ins BufferOf<[AnyType]>:$values, BufferOf<[I1]>:$filled,
                       BufferOf<[Index]>:$added, Index:$count, SparseTensor:$tensor,
                       Variadic<Index>:$lvlCoords);
  let results = (outs SparseTensor:$result);
  let assemblyFormat = [{
    $values `,` $filled `,` $added `,` $count `into` $tensor `[` $lvlCoords `]` attr-dict
    `:` type($values) `,` type($filled) `,` type($added) `,` type($tensor)
  }];
  let hasVerifier = 1;
}

def LoadOp : Sparse_Op<"load", [SameOperandsAndResultType]> {
  let summary = "Ends a chain of updates to a tensor";
  let description = [{
    With `hasInserts`, completes the positions that insertions left open. Only the result may be
    read afterwards.
  }];
  let arguments = (ins SparseTensor:$tensor, UnitAttr:$hasInserts);
  let results = (outs AnyTensor:$result);
  let assemblyFormat = "$tensor (`hasInserts` $hasInserts^)? attr-dict `:` type($tensor)";
}

def HasRuntimeLibraryOp : Sparse_Op<"has_runtime_library"> {
  let summary = "Tells which lowering compiled the program";
  let description = "True where the runtime library holds tensors, so that `assemble` copies.";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

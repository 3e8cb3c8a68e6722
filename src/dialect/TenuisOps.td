include "mlir/IR/OpBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TenuisDialect : Dialect {
  let name = "tenuis";
  let cppNamespace = "::tenuis::ir";
  let summary = "The kernel that every front end builds, and what its loops need";
}

class TenuisOp<string mnemonic, list<Trait> traits = []> : Op<TenuisDialect, mnemonic, traits>;

def Pointer : Type<CPred<"::llvm::isa<::mlir::LLVM::LLVMPointerType>($_self)">, "pointer">,
              BuildableType<"::mlir::LLVM::LLVMPointerType::get($_builder.getContext())">;

def KernelOp : TenuisOp<"kernel", [AttrSizedOperandSegments]> {
  let summary = "One loop nest over tensors of any format";
  let description = [{
    At every point of the `extents`, the body computes a term from the inputs' elements, which
    `maps` selects (one map an input, and last the result's). An absent element is that input's
    entry in `fills`. If the body also yields a condition, only the points where it holds count.

    The result begins as `start`, or without one as the contents of `destination`. Each term is
    folded into its element by `combine`, or replaces it if that region is empty. A body with one
    more argument than there are inputs is given the element's current value there, and then the
    terms of an element come in index order. A `destination` is updated in place; a sparse one
    keeps its pattern. A sparse result stores the elements that a present term reached, and has
    `start` as its fill.

    `sizes` and `entries` bound the extents and the inputs' entry counts from above, roughly, with
    -1 for unknown. `reassociate` allows floating-point terms to be combined in any order, and
    `as_stored` forbids converting an input. `distinct` promises that no two terms meet in one
    element. With `must_find`, the call fails at a point that a sparse destination lacks. A `note` tells the user which rewrite made the kernel.

    Symbol `k` of a map is the element of input `k`, which is dense, holds signed integers and
    comes before any input that it subscripts. `bounds` then has a list for each map: a bound on
    the size of each dimension that is gathered, and for the others the mark of a dynamic size. The subscripts of an input that is `guarded` may leave their range,
    and its element is then absent, or has no meaning if the input is dense.
  }];
  let arguments = (ins Variadic<Index>:$extents, Variadic<AnyRankedTensor>:$inputs,
                       Variadic<AnyType>:$fills, Optional<AnyRankedTensor>:$destination,
                       Optional<AnyType>:$start, Variadic<Index>:$shape,
                       TypedArrayAttrBase<AffineMapAttr, "affine maps">:$maps,
                       DenseI64ArrayAttr:$sizes, DenseI64ArrayAttr:$entries,
                       StrArrayAttr:$index_names, StrArrayAttr:$tensor_names,
                       UnitAttr:$reassociate, UnitAttr:$as_stored, UnitAttr:$distinct,
                       UnitAttr:$must_find,
                       OptionalAttr<StrAttr>:$note, OptionalAttr<ArrayAttr>:$bounds,
                       OptionalAttr<DenseBoolArrayAttr>:$guarded);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$term, MaxSizedRegion<1>:$combine);
  let assemblyFormat = [{
    `[` $extents `]` (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`fills` `(` $fills^ `:` type($fills) `)`)?
    (`into` `(` $destination^ `:` type($destination) `)`)?
    (`start` `(` $start^ `:` type($start) `)`)? `shape` `[` $shape `]` attr-dict-with-keyword
    $term (`combine` $combine^)? `->` type($result)
  }];
  let extraClassDeclaration = [{
    ::mlir::Block &getBody() { return getTerm().front(); }
    unsigned getInputCount() { return getInputs().size(); }
    /// The map of an input, or for `getInputCount()` the result's.
    ::mlir::AffineMap getMap(unsigned tensor) {
      return ::llvm::cast<::mlir::AffineMapAttr>(getMaps()[tensor]).getValue();
    }
    ::mlir::AffineMap getResultMap() { return getMap(getInputCount()); }
    ::mlir::Value getTermValue() { return getBody().getTerminator()->getOperand(0); }
    /// Null if every point counts.
    ::mlir::Value getCondition() {
      ::mlir::Operation *yield = getBody().getTerminator();
      return yield->getNumOperands() > 1 ? yield->getOperand(1) : ::mlir::Value();
    }
    bool readsResult() { return getBody().getNumArguments() > getInputCount(); }
    bool combines() { return !getCombine().empty(); }
    bool isGuarded(unsigned input) { return getGuarded() && (*getGuarded())[input]; }
    /// Empty unless the map has symbols.
    ::llvm::ArrayRef<int64_t> getBoundsOf(unsigned tensor) {
      return getBounds() ? ::llvm::cast<::mlir::DenseI64ArrayAttr>((*getBounds())[tensor]).asArrayRef()
                         : ::llvm::ArrayRef<int64_t>();
    }
  }];
  let hasVerifier = 1;
}

def StoredOp : TenuisOp<"stored", [Pure]> {
  let summary = "Whether the element that a kernel's argument holds is stored";
  let arguments = (ins AnyType:$element);
  let results = (outs I1:$result);
  let assemblyFormat = "$element attr-dict `:` type($element)";
  let hasVerifier = 1;
}

def KeepOp : TenuisOp<"keep", [Pure, AllTypesMatch<["value", "fill", "result"]>,
                               HasParent<"KernelOp">]> {
  let summary = "A value where a condition holds, and absent elsewhere";
  let description = [{
    It computes what `arith.select` does, but the points where the condition fails count as absent.
    With `follows`, `fill` is the value's own, and the result is also absent wherever the value is.
  }];
  let arguments = (ins I1:$condition, AnyType:$value, AnyType:$fill, UnitAttr:$follows);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$condition `,` $value `,` $fill attr-dict `:` type($result)";
}

def TopOp : TenuisOp<"top", [AllTypesMatch<["rows", "result"]>]> {
  let summary = "The `count` greatest entries along the last dimension of a kernel's result";
  let description = [{
    NaN is the greatest, and of equals the first. With `least` the order is reversed but for NaN.
    With `counts_absent` the first absent element of a row that has entries competes too. The op
    must be the only use of its kernel, whose rows are never stored whole.
  }];
  let arguments = (ins AnyRankedTensor:$rows, Index:$count, UnitAttr:$least,
                       UnitAttr:$counts_absent, UnitAttr:$is_unsigned);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$count `of` $rows attr-dict `:` type($rows)";
}

def SweepOp : TenuisOp<"sweep", [NoTerminator, SingleBlock,
                                 AllTypesMatch<["destination", "result"]>]> {
  let summary = "Runs the kernels of its region in turn for each coordinate of one index";
  let description = [{
    Each kernel has the region's argument as the extent of that index, and a dense result that the
    index subscripts. The last one writes into `destination`, which all may read.
  }];
  let arguments = (ins AnyRankedTensor:$destination, Index:$extent, UnitAttr:$descending);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$steps);
  let assemblyFormat = "$extent `into` $destination attr-dict-with-keyword $steps `:` type($result)";
}

def PinOp : TenuisOp<"pin"> {
  let summary = "Keeps the algebra from computing a temporary more than once";
  let description = [{
    Two computations of one formula may round differently. Sparsification removes the op.
  }];
  let arguments = (ins AnyRankedTensor:$tensor);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
}

def IndexOp : TenuisOp<"index"> {
  let summary = "The value of one of the enclosing kernel's indices";
  let arguments = (ins I64Attr:$loop);
  let results = (outs Index:$result);
  let assemblyFormat = "$loop attr-dict";
  let hasVerifier = 1;
}

def YieldOp : TenuisOp<"yield", [Pure, Terminator, ParentOneOf<["KernelOp", "ParallelOp"]>]> {
  let summary = "Ends a region of a kernel or of a parallel op";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def WritableOp : TenuisOp<"writable", [AllTypesMatch<["tensor", "result"]>]> {
  let summary = "A dense tensor whose buffer the following loops may overwrite";
  let description = [{
    Bufferization sees a write of `tensor`, and copies it only if it is constant or read later. The
    result's buffer is contiguous.
  }];
  let arguments = (ins AnyRankedTensor:$tensor);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$tensor attr-dict `:` type($result)";
}

def ParallelOp : TenuisOp<"parallel", [AutomaticAllocationScope]> {
  let summary = "Runs its region once for each worker, on the runtime's threads";
  let description = [{
    The region's argument is the worker's number. Workers must not wait for each other.
  }];
  let arguments = (ins I64:$workers);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "$workers attr-dict-with-keyword $body";
}

def ReserveOp : TenuisOp<"reserve", [AllTypesMatch<["tensor", "result"]>]> {
  let summary = "Makes room for a row at the end of a tensor that is being built";
  let description = [{
    The last level must be compressed. Up to `count` coordinates and values may be written to the
    two buffers from position `start` on; `append` then makes them part of the tensor.
  }];
  let arguments = (ins AnyRankedTensor:$tensor, Index:$count);
  let results = (outs AnyRankedTensor:$result, AnyMemRef:$coordinates, AnyMemRef:$values,
                      Index:$start);
  let assemblyFormat = [{
    $count `in` $tensor attr-dict `:` type($tensor) `->` type($coordinates) `,` type($values)
  }];
}

def AppendOp : TenuisOp<"append", [AllTypesMatch<["tensor", "result"]>]> {
  let summary = "Inserts the first `count` reserved entries under the given level coordinates";
  let arguments = (ins AnyRankedTensor:$tensor, Variadic<Index>:$prefix, Index:$count);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$count `into` $tensor `[` $prefix `]` attr-dict `:` type($tensor)";
}

def RetypeOp : TenuisOp<"retype"> {
  let summary = "The same storage under a type with the same fields; of a slice, the whole tensor";
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def CallOp : TenuisOp<"call"> {
  let summary = "Calls the runtime, passing each sparse tensor as a handle";
  let description = [{
    With `gives`, the callee takes over the tensors; otherwise it only reads them during the call.
  }];
  let arguments = (ins StrAttr:$callee, Variadic<AnyType>:$arguments, UnitAttr:$gives);
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = [{
    $callee `(` $arguments `)` (`gives` $gives^)? attr-dict `:` functional-type($arguments, $results)
  }];
}

def OpenOp : TenuisOp<"open"> {
  let summary = "The sparse tensor behind a runtime handle";
  let description = [{
    With `takes`, the tensor takes the handle's place and must be freed; otherwise it is borrowed.
    `like` names a tensor with the same positions and coordinates. It is there for the planner,
    and sparsification removes it.
  }];
  let arguments = (ins Pointer:$handle, Optional<AnyRankedTensor>:$like, UnitAttr:$takes);
  let results = (outs AnyRankedTensor:$result);
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$handle,
                                 CArg<"bool", "false">:$takes), [{
    build($_builder, $_state, type, handle, ::mlir::Value(), takes);
  }]>];
  let assemblyFormat = [{
    $handle (`like` `(` $like^ `:` type($like) `)`)? (`takes` $takes^)? attr-dict `:` type($result)
  }];
}

def ViewOp : TenuisOp<"view", [Pure]> {
  let summary = "A flat buffer at an address; `owner` is what freeing it frees, and may be null";
  let arguments = (ins Pointer:$owner, Pointer:$data, Index:$size);
  let results = (outs MemRefRankOf<[AnyType], [1]>:$result);
  let assemblyFormat = "$owner `,` $data `,` $size attr-dict `:` type($result)";
}

def PointersOp : TenuisOp<"pointers", [Pure]> {
  let summary = "What freeing a buffer frees, and the address of its first element";
  let arguments = (ins AnyMemRef:$buffer);
  let results = (outs Pointer:$owner, Pointer:$data);
  let builders = [OpBuilder<(ins "::mlir::Value":$buffer), [{
    auto pointer = ::mlir::LLVM::LLVMPointerType::get($_builder.getContext());
    build($_builder, $_state, pointer, pointer, buffer);
  }]>];
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

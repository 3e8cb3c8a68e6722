// Scalar ops that tell stored entries from absent ones, and loops over stored entries.

def UnaryOp : Sparse_Op<"unary", [Pure]> {
  let summary = "Maps stored and absent entries separately";
  let description = [{
    For use in a kernel's body. `present` receives a stored value. `absent` receives nothing, and
    yields a constant or a value from outside the kernel. An empty region stores no entry.
  }];
  let arguments = (ins AnyType:$x);
  let results = (outs AnyType:$output);
  let regions = (region AnyRegion:$presentRegion, AnyRegion:$absentRegion);
  let assemblyFormat = [{
    $x attr-dict `:` type($x) `to` type($output)
    `\n` `present` `=` $presentRegion
    `\n` `absent` `=` $absentRegion
  }];
  let hasVerifier = 1;
}

def BinaryOp : Sparse_Op<"binary", [Pure]> {
  let summary = "Combines two operands according to which is stored";
  let description = [{
    For use in a kernel's body. `overlap` runs where both are stored, `left` where only `x` is and
    `right` where only `y` is. An empty region stores no entry; `identity` passes the operand on.
  }];
  let arguments = (ins AnyType:$x, AnyType:$y, UnitAttr:$left_identity, UnitAttr:$right_identity);
  let results = (outs AnyType:$output);
  let regions = (region AnyRegion:$overlapRegion, AnyRegion:$leftRegion, AnyRegion:$rightRegion);
  let assemblyFormat = [{
    $x `,` $y `:` attr-dict type($x) `,` type($y) `to` type($output)
    `\n` `overlap` `=` $overlapRegion
    `\n` `left` `=` (`identity` $left_identity^):($leftRegion)?
    `\n` `right` `=` (`identity` $right_identity^):($rightRegion)?
  }];
  let hasVerifier = 1;
}

def ReduceOp : Sparse_Op<"reduce", [Pure, SameOperandsAndResultType]> {
  let summary = "Folds stored entries with a custom operator";
  let description = "For use in a kernel's body. The fold starts from `identity`.";
  let arguments = (ins AnyType:$x, AnyType:$y, AnyType:$identity);
  let results = (outs AnyType:$output);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$x `,` $y `,` $identity attr-dict `:` type($output) $region";
  let hasVerifier = 1;
}

def SelectOp : Sparse_Op<"select", [Pure, SameOperandsAndResultType]> {
  let summary = "Keeps the stored entries that pass a test";
  let description = "For use in a kernel's body. The region yields an `i1`.";
  let arguments = (ins AnyType:$x);
  let results = (outs AnyType:$output);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$x attr-dict `:` type($x) $region";
  let hasVerifier = 1;
}

def YieldOp : Sparse_Op<"yield", [Pure, Terminator,
    ParentOneOf<["BinaryOp", "UnaryOp", "ReduceOp", "SelectOp", "ForeachOp", "IterateOp",
                 "CoIterateOp"]>]> {
  let summary = "Ends a region of this dialect";
  let description = "Gives a scalar op's result, or a loop's carried values.";
  let arguments = (ins Variadic<AnyType>:$results);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let assemblyFormat = "$results attr-dict `:` type($results)";
}

def ForeachOp : Sparse_Op<"foreach", [SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Loops over a tensor's stored entries";
  let description = [{
    Visits entries in storage order; those of a dense tensor are all its elements, and `order` may
    permute its loops. The body receives the dimension coordinates, the value and the carried
    values, and yields the next carried values.
  }];
  let arguments = (ins AnyRankedTensor:$tensor, Variadic<AnyType>:$initArgs,
                       OptionalAttr<AffineMapAttr>:$order);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$tensor, "::mlir::ValueRange":$inits, "ForeachBody":$body)>
  ];
  let assemblyFormat = [{
    `in` $tensor (`init` `(` $initArgs^ `)`)? attr-dict
    `:` type($tensor) (`,` type($initArgs)^)? (`->` type($results)^)? `do` $region
  }];
  let extraClassDeclaration = [{
    ::mlir::Block::BlockArgListType getCoordinates() {
      return getBody()->getArguments().drop_back(getInitArgs().size() + 1);
    }
    ::mlir::BlockArgument getEntry() { return getBody()->getArgument(getCoordinates().size()); }
    ::mlir::Block::BlockArgListType getCarried() {
      return getBody()->getArguments().take_back(getInitArgs().size());
    }
  }];
  let hasVerifier = 1;
}

def ExtractIterationSpaceOp : Sparse_Op<"extract_iteration_space", [InferTypeOpAdaptor]> {
  let summary = "Gives the iteration space of a run of levels";
  let description = "Below level 0, `parentIter` is an iterator that ends where the run begins.";
  let arguments = (ins Read<SparseTensor>:$tensor, Optional<Iterator>:$parentIter,
                       AxisAttr:$loLvl, AxisAttr:$hiLvl);
  let results = (outs IterSpace:$extractedSpace);
  let assemblyFormat = [{
    $tensor (`at` $parentIter^)? `lvls` `=` custom<LevelRange>($loLvl, $hiLvl) attr-dict
    `:` type($tensor) (`,` type($parentIter)^)? `->` qualified(type($extractedSpace))
  }];
  let hasVerifier = 1;
}

def ExtractValueOp : Sparse_Op<"extract_value", [
    TypesMatchWith<"the result has the tensor's element type", "tensor", "result",
                   "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "Reads the value at an iterator";
  let description = "The iterator must reach the tensor's last level.";
  let arguments = (ins Read<SparseTensor>:$tensor, Iterator:$iterator);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $tensor `at` $iterator attr-dict `:` type($tensor) `,` qualified(type($iterator))
  }];
  let hasVerifier = 1;
}

def IterateOp : Sparse_Op<"iterate",
    [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Loops over an iteration space";
  let description = [{
    `at` names a coordinate for each level of the space, or skips it with `_`; bit `n` of
    `crdUsedLvls` is set if the `n`th is named. The body's arguments are the carried values, the
    named coordinates and the iterator.

    ```mlir
    %last = sparse_tensor.iterate %it in %space at(_, %j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#COO, lvls = 0 to 2> -> index {
      sparse_tensor.yield %j : index
    }
    ```
  }];
  let arguments = (ins IterSpace:$iterSpace, Variadic<AnyType>:$initArgs, I64Attr:$crdUsedLvls);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let extraClassDeclaration = [{
    uint64_t getSpaceDim() { return getIterSpace().getType().getSpaceDim(); }
    ::mlir::Block::BlockArgListType getCarried() {
      return getBody()->getArguments().take_front(getInitArgs().size());
    }
    /// One for each set bit of `getCrdUsedLvls()`, from the lowest.
    ::mlir::Block::BlockArgListType getCoordinates() {
      return getBody()->getArguments().drop_front(getInitArgs().size()).drop_back();
    }
    ::mlir::BlockArgument getIterator() { return getBody()->getArguments().back(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def CoIterateOp : Sparse_Op<"coiterate",
    [AttrSizedOperandSegments, RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Loops over several iteration spaces together";
  let description = [{
    Each `case` names an iterator for the spaces that must store the current coordinates, and has
    `_` for the others; bit `n` of its entry in `cases` stands for the `n`th space. A case's
    arguments are the carried values, the coordinates named by `at`, and its iterators.

    ```mlir
    sparse_tensor.coiterate (%a, %b) at(%i) : (!Space, !Space)
    case %inA, %inB { ... }
    case %inA, _ { ... }
    ```
  }];
  let arguments = (ins Variadic<IterSpace>:$iterSpaces, Variadic<AnyType>:$initArgs,
                       I64Attr:$crdUsedLvls, I64ArrayAttr:$cases);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$caseRegions);
  let extraClassDeclaration = [{
    uint64_t getSpaceDim() {
      return ::llvm::cast<IterSpaceType>(getIterSpaces().front().getType()).getSpaceDim();
    }
    /// The bit set of the spaces that a case has iterators for.
    uint64_t getCaseSpaces(unsigned index) {
      return ::llvm::cast<::mlir::IntegerAttr>(getCases()[index]).getValue().getZExtValue();
    }
    ::mlir::Block::BlockArgListType getCarried(unsigned index) {
      return getBody(index)->getArguments().take_front(getInitArgs().size());
    }
    /// One for each set bit of `getCrdUsedLvls()`, from the lowest.
    ::mlir::Block::BlockArgListType getCoordinates(unsigned index) {
      return getBody(index)->getArguments().slice(getInitArgs().size(),
                                                  ::llvm::popcount(getCrdUsedLvls()));
    }
    /// One for each set bit of `getCaseSpaces(index)`, from the lowest.
    ::mlir::Block::BlockArgListType getIterators(unsigned index) {
      return getBody(index)->getArguments().take_back(::llvm::popcount(getCaseSpaces(index)));
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

// The dialect's types, and the constraints that ops put on types.

#ifndef TENUIS_SPARSE_TYPES
#define TENUIS_SPARSE_TYPES

include "dialect/SparseAttributes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def StorageSpecifier : TypeDef<SparseTensorDialect, "StorageSpecifier"> {
  let mnemonic = "storage_specifier";
  let summary = "storage specifier";
  let description = [{
    The numbers that go with a tensor's buffers: each level's size, each buffer's used length, and
    a slice's offsets and strides. The type keeps only the encoding's level kinds and slices, so
    tensors that differ in anything else share it.
  }];
  let parameters = (ins EncodingAttr:$encoding);
  let skipDefaultBuilders = 1;
  let builders = [
    TypeBuilder<(ins "EncodingAttr":$encoding)>,
    TypeBuilderWithInferredContext<(ins "EncodingAttr":$encoding), [{
      return get(encoding.getContext(), encoding);
    }]>
  ];
  let assemblyFormat = "`<` qualified($encoding) `>`";
}

class Sparse_LevelRangeType<string name, string keyword> : TypeDef<SparseTensorDialect, name> {
  let mnemonic = keyword;
  let parameters = (ins EncodingAttr:$encoding, "uint64_t":$loLvl, "uint64_t":$hiLvl);
  let assemblyFormat = "`<` $encoding `,` `lvls` `=` custom<LevelRange>($loLvl, $hiLvl) `>`";
}

def Iterator : Sparse_LevelRangeType<"Iterator", "iterator"> {
  let summary = "sparse iterator";
  let description = "One point of the iteration space with the same encoding and levels.";
}

def IterSpace : Sparse_LevelRangeType<"IterSpace", "iter_space"> {
  let summary = "iteration space";
  let description = [{
    What a tensor stores in a run of levels, under one parent. `lvls = 1 to 3` is levels 1 and 2;
    `lvls = 1` is level 1 alone.
  }];
  let extraClassDeclaration = [{
    uint64_t getSpaceDim() const { return getHiLvl() - getLoLvl(); }
    IteratorType getIteratorType() const;
  }];
}

def SparseTensor : Type<CPred<"::tenuis::sparse::encodingOf($_self)">, "sparse tensor",
                        "::mlir::RankedTensorType">;
def SparseSlice : Type<And<[SparseTensor.predicate,
                            CPred<"::tenuis::sparse::encodingOf($_self).isSlice()">]>,
                       "slice of a sparse tensor", "::mlir::RankedTensorType">;
def LevelArray : RankedTensorOf<[AnySignlessIntegerOrIndex]>;
def Length : AnyTypeOf<[AnySignlessIntegerOrIndex, 0DTensorOf<[AnySignlessIntegerOrIndex]>],
                       "an integer, an index or a rank-0 tensor of one">;
class BufferOf<list<Type> elements> : Type<StridedMemRefRankOf<elements, [1]>.predicate,
    StridedMemRefRankOf<elements, [1]>.summary, "::mlir::MemRefType">;

// Lowered code updates tensors in place and frees them, so ops say what they read and allocate.
// Otherwise CSE would give two owners one tensor, and reads would move past insertions.
class Read<TypeConstraint type> : Arg<type, "", [MemRead]>;
class Fresh<Type type> : Res<type, "", [MemAlloc]>;

#endif

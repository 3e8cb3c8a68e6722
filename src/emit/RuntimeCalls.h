// Calls from generated code to the entry points in `abi/Generated.h`.
#pragma once

#include "emit/Builder.h"
#include "format/Encoding.h"

namespace tenuis {

/// Calls a runtime function; indices are passed as they are, buffers by their first element's
/// address, and sparse tensors as handles. Returns the result, if there is a `result` type.
Val callRuntime(Builder &b, llvm::StringRef name, mlir::ValueRange arguments,
                mlir::Type result = {});
/// The same, for a callee that takes over the sparse tensors among the arguments.
Val giveToRuntime(Builder &b, llvm::StringRef name, mlir::ValueRange arguments,
                  mlir::Type result = {});
/// Calls a function that makes a tensor of `type`. Its first two arguments are the type's
/// descriptor and the shape, which are added here.
mlir::Value createInRuntime(Builder &b, llvm::StringRef name, mlir::RankedTensorType type,
                            mlir::ValueRange shape, mlir::ValueRange arguments, bool gives = false);

mlir::Type pointerType(Builder &b);
mlir::Value nullPointer(Builder &b);
/// The address of a constant that describes the tensor type's encoding and element type.
mlir::Value descriptorOf(Builder &b, mlir::RankedTensorType type);
/// The address of a new static 64-bit word, which starts as zero.
mlir::Value staticWord(Builder &b);
/// A stack buffer that holds the values, which have one type.
mlir::Value onStack(Builder &b, mlir::ValueRange values);

Val elementBytes(Builder &b, mlir::Type element);
/// A flat buffer, to be freed with `freeBuffer`.
mlir::Value allocateBuffer(Builder &b, mlir::Type element, Val count, bool zeroed = false);
/// The buffer with another capacity and the same leading contents.
mlir::Value reallocateBuffer(Builder &b, mlir::Value buffer, Val count);
void freeBuffer(Builder &b, mlir::Value buffer);
/// `count` elements of a flat buffer, from `start` on.
mlir::Value subBuffer(Builder &b, mlir::Value buffer, Val start, Val count);
/// Tells LLVM that a store to one leaves the other alone, so that it may keep elements in
/// registers.
void assumeApart(Builder &b, mlir::Value one, mlir::Value other);
/// Sets every element of a flat buffer.
void fillBuffer(Builder &b, mlir::Value buffer, mlir::Value value);
/// A product of sizes; one that no buffer could hold is an error.
Val checkedProduct(Builder &b, Val first, Val second);

enum class IndexKind : uint8_t { Position, Coordinate };
/// Reports an error unless `value` fits an unsigned integer of `width` bits.
void requireWidth(Builder &b, Val value, unsigned width, IndexKind kind);

} // namespace tenuis

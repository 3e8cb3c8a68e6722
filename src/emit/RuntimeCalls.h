// Calls from generated code to the entry points in `abi/Generated.h`.
#pragma once

#include "emit/Builder.h"
#include "emit/RuntimeFunction.h"
#include "format/Encoding.h"

namespace tenuis {

/// Calls a function by its name alone, and returns the result if there is a `result` type. Buffers
/// are passed by their first element's address, and sparse tensors as handles, which the callee
/// takes over if the call `gives` them.
Val callSymbol(Builder &b, llvm::StringRef name, mlir::ValueRange arguments, mlir::Type result,
               bool gives = false);
/// The same, but throws unless each argument suits its parameter. An integer result is an index.
Val callChecked(Builder &b, const RuntimeSignature &function, mlir::ValueRange arguments,
                bool gives);
/// For a function that makes a tensor of `type`. Its first two arguments are the type's descriptor
/// and the shape, which are added here.
mlir::Value createChecked(Builder &b, const RuntimeSignature &function, mlir::RankedTensorType type,
                          mlir::ValueRange shape, mlir::ValueRange arguments, bool gives);

// The ways to call the runtime, as in `callRuntime(b, RUNTIME(tenuis_rt_free), pointer)`.

template <typename... Values>
Val callRuntime(Builder &b, RuntimeFunction<sizeof...(Values)> function, Values... arguments) {
  return callChecked(b, function, llvm::SmallVector<mlir::Value>{arguments...}, false);
}
template <typename... Values>
Val giveToRuntime(Builder &b, RuntimeFunction<sizeof...(Values)> function, Values... arguments) {
  return callChecked(b, function, llvm::SmallVector<mlir::Value>{arguments...}, true);
}
template <typename... Values>
mlir::Value createInRuntime(Builder &b, RuntimeFunction<sizeof...(Values) + 2> function,
                            mlir::RankedTensorType type, mlir::ValueRange shape,
                            Values... arguments) {
  return createChecked(b, function, type, shape, llvm::SmallVector<mlir::Value>{arguments...},
                       false);
}
/// The callee takes over `given`, a sparse tensor.
inline mlir::Value createFromGiven(Builder &b, RuntimeFunction<3> function,
                                   mlir::RankedTensorType type, mlir::ValueRange shape,
                                   mlir::Value given) {
  return createChecked(b, function, type, shape, given, true);
}

/// For a pass that runs once the module is in LLVM's dialect.
mlir::LLVM::LLVMFuncOp declareRuntime(mlir::ModuleOp module, const RuntimeSignature &function);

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

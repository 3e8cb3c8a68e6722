#include "emit/RuntimeCalls.h"

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "format/Descriptor.h"
#include "format/Fail.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/xxhash.h"

namespace tenuis {

using namespace mlir;

namespace {

bool suits(Type type, Passed passed) {
  if (passed == Passed::Pointer && isa<MemRefType, TensorType>(type))
    return true;
  return type.isIndex() ? passed == Passed::Integer : type == passedType(type.getContext(), passed);
}

Value ownedView(Builder &b, Type element, Value block, Val count) {
  return b.make<ir::ViewOp>(MemRefType::get(ShapedType::kDynamic, element), block, block, count);
}

} // namespace

Type passedType(MLIRContext *context, Passed passed) {
  switch (passed) {
  case Passed::Flag:
    return IntegerType::get(context, 1);
  case Passed::Integer:
    return IntegerType::get(context, 64);
  case Passed::Real:
    return Float64Type::get(context);
  case Passed::Pointer:
    return LLVM::LLVMPointerType::get(context);
  case Passed::Nothing:
    break;
  }
  return {};
}

Val callSymbol(Builder &b, StringRef name, ValueRange given, Type result, bool gives) {
  SmallVector<Value> arguments = llvm::map_to_vector(given, [&](Value argument) -> Value {
    return isa<MemRefType>(argument.getType()) ? b.make<ir::PointersOp>(argument).getData()
                                               : argument;
  });
  SmallVector<Type> results;
  if (result)
    results.push_back(result);
  Operation *op = nullptr;
  if (llvm::any_of(arguments, [](Value value) { return isa<TensorType>(value.getType()); })) {
    op = b.make<ir::CallOp>(results, name, arguments, gives);
  } else {
    if (!b.module().lookupSymbol(name)) {
      OpBuilder top = OpBuilder::atBlockBegin(b.module().getBody());
      FunctionType type = b.getFunctionType(ValueRange(arguments).getTypes(), results);
      func::FuncOp::create(top, b.module().getLoc(), name, type).setPrivate();
    }
    op = b.make<func::CallOp>(name, results, arguments);
  }
  return result ? b(op->getResult(0)) : Val();
}

Val callChecked(Builder &b, const RuntimeSignature &function, ValueRange arguments, bool gives) {
  if (!llvm::equal(arguments.getTypes(), function.parameters, suits))
    fail(Error::Kind::Internal, "a call of ", function.name.str(),
         " does not suit its declaration");
  Type result = function.result == Passed::Integer ? b.getIndexType()
                                                   : passedType(b.getContext(), function.result);
  return callSymbol(b, function.name, arguments, result, gives);
}

Value createChecked(Builder &b, const RuntimeSignature &function, RankedTensorType type,
                    ValueRange shape, ValueRange arguments, bool gives) {
  SmallVector<Value> all{descriptorOf(b, type), onStack(b, shape)};
  llvm::append_range(all, arguments);
  return b.make<ir::OpenOp>(type, callChecked(b, function, all, gives), true);
}

LLVM::LLVMFuncOp declareRuntime(ModuleOp module, const RuntimeSignature &function) {
  OpBuilder b(module.getContext());
  auto typeOf = [&](Passed passed) { return passedType(b.getContext(), passed); };
  Type result = typeOf(function.result);
  return *LLVM::lookupOrCreateFn(b, module, function.name,
                                 llvm::map_to_vector(function.parameters, typeOf),
                                 result ? result : LLVM::LLVMVoidType::get(b.getContext()));
}

Type pointerType(Builder &b) { return LLVM::LLVMPointerType::get(b.getContext()); }
Value nullPointer(Builder &b) { return b.make<LLVM::ZeroOp>(pointerType(b)); }

Value descriptorOf(Builder &b, RankedTensorType type) {
  std::optional<ElementType> element = elementTypeOf(type.getElementType());
  if (!element)
    refuse("a sparse temporary has elements of a type that the runtime cannot hold");
  std::vector<int64_t> words = describe(sparse::encodingOf(type).getFormat(), *element);
  ArrayRef bytes(reinterpret_cast<const uint8_t *>(words.data()), words.size() * sizeof(int64_t));
  std::string name = "tenuis_type_" + llvm::utohexstr(llvm::xxh3_64bits(bytes));
  if (!b.module().lookupSymbol(name)) {
    OpBuilder top = OpBuilder::atBlockBegin(b.module().getBody());
    auto count = static_cast<int64_t>(words.size());
    auto contents =
        DenseIntElementsAttr::get(RankedTensorType::get(count, b.getI64Type()), ArrayRef(words));
    LLVM::GlobalOp::create(top, b.getLoc(), LLVM::LLVMArrayType::get(b.getI64Type(), count), true,
                           LLVM::Linkage::Private, name, contents);
  }
  return b.make<LLVM::AddressOfOp>(pointerType(b), name);
}

Value staticWord(Builder &b) {
  OpBuilder detached(b.getContext());
  auto word = LLVM::GlobalOp::create(detached, b.getLoc(), b.getI64Type(), false,
                                     LLVM::Linkage::Private, "tenuis_word", b.getI64IntegerAttr(0));
  SymbolTable(b.module()).insert(word, b.module().getBody()->begin());
  return b.make<LLVM::AddressOfOp>(word);
}

Value onStack(Builder &b, ValueRange values) {
  Type type = values.empty() ? b.getIndexType() : values.front().getType();
  Value slots = b.stackSlots(type, std::max<int64_t>(static_cast<int64_t>(values.size()), 1));
  for (auto [slot, value] : llvm::enumerate(values))
    b.store(value, slots, b.index(static_cast<int64_t>(slot)));
  return slots;
}

Val elementBytes(Builder &b, Type element) {
  return b.index(static_cast<int64_t>(DataLayout().getTypeSize(element).getFixedValue()));
}

Value allocateBuffer(Builder &b, Type element, Val count, bool zeroed) {
  Value block =
      callRuntime(b, zeroed ? RUNTIME(tenuis_try_allocate_zeroed) : RUNTIME(tenuis_try_allocate),
                  count, elementBytes(b, element));
  return ownedView(b, element, block, count);
}

Value reallocateBuffer(Builder &b, Value buffer, Val count) {
  Type element = getElementTypeOrSelf(buffer.getType());
  auto pointers = b.make<ir::PointersOp>(buffer);
  Value block = callRuntime(b, RUNTIME(tenuis_try_reallocate), pointers.getOwner(),
                            pointers.getData(), b.sizeOf(buffer), count, elementBytes(b, element));
  return ownedView(b, element, block, count);
}

void freeBuffer(Builder &b, Value buffer) { b.make<memref::DeallocOp>(buffer); }

Value subBuffer(Builder &b, Value buffer, Val start, Val count) {
  Type element = getElementTypeOrSelf(buffer.getType());
  auto pointers = b.make<ir::PointersOp>(buffer);
  Value data = pointers.getData();
  if (!start.isFalse())
    data = b.make<LLVM::GEPOp>(pointerType(b), b.getI8Type(), data,
                               ValueRange((start * elementBytes(b, element)).to(b.getI64Type())));
  return b.make<ir::ViewOp>(MemRefType::get(ShapedType::kDynamic, element), pointers.getOwner(),
                            data, count);
}

void assumeApart(Builder &b, Value one, Value other) {
  b.make<LLVM::AssumeOp>(b.boolean(true), LLVM::AssumeSeparateStorageTag(),
                         b.make<ir::PointersOp>(one).getData(),
                         b.make<ir::PointersOp>(other).getData());
}

void fillBuffer(Builder &b, Value buffer, Value value) {
  callRuntime(b, RUNTIME(tenuis_try_fill), buffer, b.sizeOf(buffer), onStack(b, value),
              elementBytes(b, value.getType()));
}

Val checkedProduct(Builder &b, Val first, Val second) {
  std::optional<int64_t> left = first.constant(), right = second.constant();
  int64_t product = 0;
  if (left == 1 || right == 1 ||
      (left && right && !__builtin_mul_overflow(*left, *right, &product)))
    return first * second;
  return callRuntime(b, RUNTIME(tenuis_try_multiply), first, second);
}

void requireWidth(Builder &b, Val value, unsigned width, IndexKind kind) {
  if (width == 0 || width == 64)
    return;
  b.ifThen(value >= (int64_t{1} << width), [&] {
    callRuntime(b,
                kind == IndexKind::Position ? RUNTIME(tenuis_try_position_overflow)
                                            : RUNTIME(tenuis_try_coordinate_overflow),
                value, b.index(width));
  });
}

} // namespace tenuis

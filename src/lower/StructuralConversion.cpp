#include "lower/StructuralConversion.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

namespace tenuis {

using namespace mlir;

namespace {

bool isStructural(Operation *op) {
  return isa<UnrealizedConversionCastOp, func::CallOp, func::ReturnOp, scf::ForOp, scf::IfOp,
             scf::WhileOp, scf::IndexSwitchOp, scf::YieldOp, scf::ConditionOp, cf::BranchOp,
             cf::CondBranchOp>(op);
}

void cancelCasts(ModuleOp module) {
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
}

} // namespace

LogicalResult convertStructure(ModuleOp module, function_ref<SmallVector<Type>(Type)> expand,
                               bool othersAreLowered) {
  TypeConverter types;
  types.addConversion([&](Type type, SmallVectorImpl<Type> &parts) {
    parts.append(expand(type));
    return success();
  });
  types.addSourceMaterialization([](OpBuilder &b, Type type, ValueRange parts, Location at) {
    return UnrealizedConversionCastOp::create(b, at, type, parts).getResult(0);
  });
  types.addTargetMaterialization([](OpBuilder &b, TypeRange parts, ValueRange whole, Location at) {
    return SmallVector<Value>(UnrealizedConversionCastOp::create(b, at, parts, whole).getResults());
  });

  bool isNeeded = false;
  WalkResult checked = module.walk([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      isNeeded |= !types.isSignatureLegal(function.getFunctionType());
    if (types.isLegal(op) || isa<UnrealizedConversionCastOp>(op))
      return WalkResult::advance();
    isNeeded = true;
    if (isStructural(op) || !othersAreLowered)
      return WalkResult::advance();
    op->emitOpError("cannot be compiled on a sparse tensor; convert the operand to dense first");
    return WalkResult::interrupt();
  });
  if (checked.wasInterrupted())
    return failure();

  MLIRContext *context = module.getContext();
  ConversionTarget target(*context);
  RewritePatternSet patterns(context);
  target.addDynamicallyLegalOp<func::FuncOp>(
      [&](func::FuncOp function) { return types.isSignatureLegal(function.getFunctionType()); });
  target.addDynamicallyLegalOp<func::CallOp, func::ReturnOp>(
      [&](Operation *op) { return types.isLegal(op); });
  target.addLegalOp<UnrealizedConversionCastOp>();
  populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
  populateCallOpTypeConversionPattern(patterns, types);
  populateReturnOpTypeConversionPattern(patterns, types);
  scf::populateSCFStructuralTypeConversionsAndLegality(types, patterns, target);
  cf::populateCFStructuralTypeConversionsAndLegality(types, patterns, target);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (isNeeded && failed(applyPartialConversion(module, target, std::move(patterns), config)))
    return failure();
  cancelCasts(module);
  return success();
}

} // namespace tenuis

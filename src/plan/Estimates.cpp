#include "plan/Estimates.h"

#include <numeric>

namespace tenuis {

double chanceOfEntry(double density, double points) {
  return density >= 1 ? 1 : -std::expm1(points * std::log1p(-density));
}

Estimates::Estimates(ir::KernelOp kernel)
    : model_(Member::leading(kernel)), sizes_(kernel.getExtents().size(), 1) {
  for (const LoopVariable &variable : model_.variables)
    sizes_[variable.index] *= variable.estimate;
}

double Estimates::densityOfOperands(const Formula &formula) const {
  auto ofOperand = [&](unsigned operand) {
    const TensorUse &use = model_.operands[operand];
    return use.entries / use.elements();
  };
  std::vector<PointTest> tests = PointTest::describe(
      model_.kernels.front().op, formula.tests().getArrayRef(), model_.variables);
  return formula.probability(ofOperand, [&](mlir::Value test) {
    return std::ranges::find(tests, test, &PointTest::value)->chance;
  });
}

double Estimates::density(const Formula &formula) const {
  return densityOfOperands(model_.kernels.front().overOperands(formula));
}

bool Estimates::isUnion(const Formula &formula) const {
  Formula own = model_.kernels.front().overOperands(formula);
  return !own.withoutTests().isEverywhere() &&
         llvm::count_if(llvm::seq<unsigned>(model_.operands.size()), [&](unsigned operand) {
           return own.holds([&](unsigned other) { return other == operand; });
         }) > 1;
}

double Estimates::terms() const {
  return std::reduce(sizes_.begin(), sizes_.end(), 1.0, std::multiplies()) *
         densityOfOperands(model_.visited);
}

double Estimates::resultEntries() const {
  const TensorUse &result = model_.kernels.front().result;
  return result.isEncoded ? std::min(terms(), result.elements()) : result.elements();
}

} // namespace tenuis

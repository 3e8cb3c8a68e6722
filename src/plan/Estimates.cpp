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
  return formula.probability([&](unsigned operand) {
    const TensorUse &use = model_.operands[operand];
    return use.entries / use.elements();
  });
}

double Estimates::density(const Formula &formula) const {
  return densityOfOperands(model_.kernels.front().overOperands(formula));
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

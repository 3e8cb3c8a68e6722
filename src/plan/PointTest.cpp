#include "plan/PointTest.h"

#include "plan/Dependence.h"

#include <cmath>

namespace tenuis {

using namespace mlir;

namespace {

/// What is assumed of a band whose width only the operands tell.
constexpr double typicalWidth = 16;

/// If the two bound one sum of indices from both sides, how many values they leave it.
std::optional<double> widthBetween(const Inequality &one, const Inequality &other) {
  Linear gap = one.form.plus(other.form);
  if (one.form.indices.empty() || !gap.indices.empty())
    return std::nullopt;
  if (gap.isConstant())
    return gap.constant <= 0 ? std::optional(1 - static_cast<double>(gap.constant)) : std::nullopt;
  return one.form.indices.size() > 1 ? std::optional(typicalWidth) : std::nullopt;
}

/// A band may be one test, or two of which each gets half of the credit.
double chanceOf(const PointTest &test, ArrayRef<PointTest> all, ArrayRef<LoopVariable> variables) {
  if (test.inequalities.empty())
    return test.chance;
  const Inequality &own = test.inequalities.front();
  double widest = 1;
  for (auto [index, coefficient] : own.form.indices) {
    double span = std::abs(static_cast<double>(coefficient));
    for (const LoopVariable &variable : variables)
      span *= variable.index == index ? variable.estimate : 1;
    widest = std::max(widest, span);
  }
  double chance = test.chance;
  for (const PointTest &other : all)
    for (const Inequality &opposite : other.inequalities)
      if (std::optional<double> width = widthBetween(own, opposite))
        chance = std::min(chance, std::pow(*width / widest, &other == &test ? 1 : 0.5));
  return chance;
}

} // namespace

int64_t coefficientIn(const Inequality &inequality, const LoopVariable &variable) {
  auto found = inequality.form.indices.find(variable.index);
  if (found == inequality.form.indices.end())
    return 0;
  return found->second * (variable.part == LevelExpr::Part::Block ? variable.block : 1);
}

std::vector<PointTest> PointTest::describe(ir::KernelOp kernel, ArrayRef<Value> values,
                                           ArrayRef<LoopVariable> variables) {
  std::vector<PointTest> tests;
  for (Value value : values) {
    PointTest test{.value = value, .inequalities = inequalitiesOf(kernel, value)};
    uint64_t indices = indicesOf(kernel, value), hidden = 0;
    for (const Inequality &inequality : test.inequalities)
      for (Value side : {inequality.left, inequality.right})
        for (auto [other, coefficient] : Linear::of(kernel, side).others)
          hidden |= indicesOf(kernel, other);
    for (auto [number, variable] : llvm::enumerate(variables)) {
      auto moves = [&](const Inequality &each) { return coefficientIn(each, variable) != 0; };
      test.variables |= (indices >> variable.index & 1) << number;
      if (!test.inequalities.empty() && !(hidden >> variable.index & 1) &&
          llvm::all_of(test.inequalities, moves))
        test.limited |= uint64_t{1} << number;
    }
    tests.push_back(std::move(test));
  }
  for (PointTest &test : tests)
    test.chance = chanceOf(test, tests, variables);
  return tests;
}

} // namespace tenuis

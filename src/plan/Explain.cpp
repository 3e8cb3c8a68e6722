#include "format/Fail.h"
#include "plan/Plan.h"

#include "llvm/Support/FormatVariadic.h"

namespace tenuis {

using namespace mlir;

namespace {

std::string textOf(const KernelModel &model, AffineExpr expr) {
  for (const LoopVariable &variable : model.variables)
    if (model.indices[variable.index] == expr)
      return variable.name.substr(0, variable.name.find('/'));
  if (auto variable = dyn_cast<AffineDimExpr>(expr))
    return model.variables[variable.getPosition()].name;
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return concat(constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::string left = textOf(model, binary.getLHS()), right = textOf(model, binary.getRHS());
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return right.starts_with('-') ? left + right : concat(left, "+", right);
  case AffineExprKind::Mul:
    return right == "-1" ? "-" + left : concat(right, "*", left);
  default:
    return concat("(", left, expr.getKind() == AffineExprKind::Mod ? ")%" : ")/", right);
  }
}

std::string textOf(const KernelModel &model, const TensorUse &use) {
  auto text = [&](const Subscript &subscript) { return textOf(model, subscript.expr); };
  return use.subscripts.empty()
             ? use.name
             : concat(use.name, "[", join(llvm::map_range(use.subscripts, text), ","), "]");
}

std::string roughly(double count) { return llvm::formatv("{0:e1}", count).str(); }

std::string loopText(const Plan &plan, int depth) {
  const KernelModel &model = *plan.model;
  const LoopPlan &loop = plan.loops[depth];
  auto name = [&](Driver driver) { return textOf(model, plan.operands[driver.operand].use); };
  std::string text = concat("for ", plan.variableAt(depth).name);
  if (!loop.drivers.empty())
    text += concat(loop.drivers.size() > 1 ? " merging " : " stored in ",
                   join(llvm::map_range(loop.drivers, name), ", "));
  for (const OperandPlan &operand : plan.operands)
    for (const LevelStep &step : operand.levels)
      if (step.depth == depth && (step.reach == Reach::Search || step.reach == Reach::Scatter))
        text += concat(step.reach == Reach::Search ? ", searching " : ", looking up scattered ",
                       textOf(model, operand.use));
  if (loop.unitingBits)
    text += ", united by vectors";
  if (loop.siftingLanes)
    text += concat(", sifted ", loop.siftingLanes, " at a time");
  for (Prefetch prefetch : loop.prefetched)
    text += ", prefetching " + plan.operands[prefetch.operand].use.name;
  if (loop.prefetchesResult)
    text += ", prefetching " + model.result.name;
  if (loop.lanes > 1)
    text += concat(", ", loop.lanes, " lanes at a time");
  return concat(text, "  (about ", roughly(loop.visits), " times)");
}

std::string assemblyText(const Plan &plan) {
  switch (plan.assembly) {
  case Assembly::Dense:
    return "written in place";
  case Assembly::Pattern:
    return "on the pattern of " + plan.operands[*plan.model->patternOperand].use.name;
  case Assembly::Append:
    return "appended in order";
  case Assembly::Workspace:
    return "each row gathered in a dense workspace";
  case Assembly::Refill:
    return "on the pattern of the output";
  case Assembly::Counting:
    return "rows counted, then filled";
  case Assembly::Collect:
    return plan.combinesPieces ? "each chunk gathered in a sorted workspace"
                               : "collected, sorted and combined";
  }
  return {};
}

std::string threadingText(const Plan &plan) {
  if (plan.threading == Threading::None)
    return "one";
  auto name = [&](unsigned operand) { return plan.operands[operand].use.name; };
  std::string text = "split over " + plan.variableAt(0).name;
  if (!plan.splitOperands.empty())
    text += " by the entries of " + join(llvm::map_range(plan.splitOperands, name), ", ");
  if (plan.splitsRows)
    text += ", within rows too";
  if (plan.threading == Threading::Private)
    return text + ", with private results that are combined";
  return plan.threading == Threading::Pieces ? text + ", building pieces that are joined" : text;
}

} // namespace

std::string explain(const Plan &plan) {
  const KernelModel &model = *plan.model;
  auto name = [&](unsigned operand) { return textOf(model, model.operands[operand]); };
  std::string text = concat(textOf(model, model.result), ": ", model.result.encoding.str(), ", ",
                            assemblyText(plan), "\n");
  if (!model.note.empty())
    text += concat("  note: ", model.note, "\n");
  text += concat("  present: ", model.visited.str(name), "\n");
  for (auto [operand, use] : llvm::zip_equal(plan.operands, model.operands))
    if (operand.isConverted)
      text += concat("  convert: ", textOf(model, use), " from ", use.encoding.str(), " to ",
                     operand.use.encoding.str(), "\n");
  for (int depth = 0; depth < static_cast<int>(plan.loops.size()); ++depth)
    text += concat(std::string(2 * depth + 2, ' '), loopText(plan, depth), "\n");
  return concat(text, "  threads: ", threadingText(plan),
                "\n  estimated cost: ", roughly(plan.cost), "\n");
}

} // namespace tenuis

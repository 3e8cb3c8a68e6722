// A plan in words, as `--explain` and `--emit=plan` print it.

#include "format/Fail.h"
#include "plan/Plan.h"

#include "dialect/KernelBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tenuis {

using namespace mlir;

namespace {

std::string textOf(const NestModel &model, const TensorUse &use);

std::string textOf(const NestModel &model, AffineExpr expr) {
  if (auto input = dyn_cast<AffineSymbolExpr>(expr))
    return textOf(model, model.operands[model.inputs[input.getPosition()].operand]);
  for (const LoopVariable &variable : model.variables)
    if (model.kernels.front().indices[variable.index] == expr)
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

std::string textOf(const NestModel &model, const TensorUse &use) {
  auto text = [&](const Subscript &subscript) { return textOf(model, subscript.expr); };
  return use.subscripts.empty()
             ? use.name
             : concat(use.name, "[", join(llvm::map_range(use.subscripts, text), ","), "]");
}

std::string textOf(const NestModel &model, const PointTest &test) {
  llvm::SetVector<StringRef> names;
  for (auto [number, variable] : llvm::enumerate(model.variables))
    if (test.variables >> number & 1)
      names.insert(
          cast<StringAttr>(ir::KernelOp(model.kernels.front().op).getIndexNames()[variable.index]));
  return concat("keep(", llvm::join(names, ","), ")");
}

std::string roughly(double count) { return llvm::formatv("{0:e1}", count).str(); }

std::string kindText(const Plan &plan, const LoopPlan &loop) {
  auto name = [&](Driver driver) { return textOf(*plan.model, plan.operands[driver.operand].use); };
  if (loop.counts())
    return {};
  if (const auto *merging = loop.as<loops::Merging>(); merging && merging->overwrites)
    return concat(", and again where stored in ", name(merging->drivers.front()));
  return concat(loop.drivers().size() > 1 ? " merging " : " stored in ",
                join(llvm::map_range(loop.drivers(), name), ", "));
}

std::string loopText(const Plan &plan, int depth) {
  const LoopPlan &loop = plan.loops[depth];
  std::string text = concat("for ", plan.variableAt(depth).name, kindText(plan, loop));
  auto textOfTest = [&](const PointTest *test) { return textOf(*plan.model, *test); };
  if (plan.model->swept == loop.variable) {
    auto sweep = cast<ir::SweepOp>(plan.model->kernels.front().op->getParentOp());
    text += sweep.getDescending() ? ", swept downwards" : ", swept upwards";
  }
  if (!loop.limits.empty())
    text += ", bounded by " + join(llvm::map_range(loop.limits, textOfTest), ", ");
  if (!loop.gates.empty())
    text += ", if " + join(llvm::map_range(loop.gates, textOfTest), " and ");
  for (const OperandPlan &operand : plan.operands)
    for (const LevelStep &step : operand.levels)
      if (step.depth == depth && (step.reach == Reach::Search || step.reach == Reach::Scatter))
        text += concat(step.reach == Reach::Search ? ", searching " : ", looking up scattered ",
                       textOf(*plan.model, operand.use));
  if (const auto *tiling = loop.as<loops::Tiling>())
    text += concat(", in tiles with ", tiling->rowsInRegisters, " rows in registers");
  if (loop.as<loops::Uniting>())
    text += ", united by vectors";
  if (const auto *sifting = loop.as<loops::Sifting>())
    text += concat(", sifted ", sifting->lanes, " at a time");
  const auto *counting = loop.as<loops::Counting>();
  if (const Prefetches *prefetches = counting ? &counting->prefetches : loop.prefetches()) {
    for (Prefetches::Pick pick : prefetches->operands)
      text += ", prefetching " + plan.operands[pick.operand].use.name;
    for (unsigned result : prefetches->results)
      text += ", prefetching " + plan.results[result].use().name;
  }
  if (loop.lanes() > 1)
    text += concat(", ", loop.lanes(), " lanes at a time");
  return concat(text, "  (about ", roughly(loop.visits), " times)");
}

std::string assemblyText(const Plan &plan, const ResultPlan &result) {
  using Text = std::string;
  auto text = llvm::makeVisitor(
      [&](const assembly::InPlace &inPlace) -> Text {
        return inPlace.patternOperand
                   ? "on the pattern of " + plan.operands[*inPlace.patternOperand].use.name
                   : "written in place";
      },
      [](const assembly::PassedOn &) -> Text { return "passed on and never stored"; },
      [](const assembly::Appended &) -> Text { return "appended in order"; },
      [](const assembly::ThroughWorkspace &) -> Text {
        return "each row gathered in a dense workspace";
      },
      [](const assembly::SortedRows &) -> Text { return "each row listed and sorted"; },
      [](const assembly::Collected &collected) -> Text {
        return collected.combining == assembly::Collected::Combining::EachPiece
                   ? "each chunk gathered in a sorted workspace"
                   : "collected, sorted and combined";
      },
      [&](const assembly::Selected &selected) -> Text {
        constexpr std::array rows{"as it is computed", "from a workspace", "from a dense row"};
        auto [top, epilogue, takesAll] = *plan.model->selection;
        return concat("never stored: ", top.getCountsAbsent() ? "the best is" : "the best are",
                      " kept of each row", epilogue ? " of " + KernelParts::of(epilogue).name : "",
                      ", ", rows[static_cast<size_t>(selected.row)]);
      },
      [](const assembly::Refilled &) -> Text { return "on the pattern of the output"; },
      [](const assembly::Counted &) -> Text { return "rows counted, then filled"; });
  return std::visit(text, result.assembly);
}

std::string threadsText(const Plan &plan) {
  if (!plan.threads)
    return "one";
  llvm::SetVector<StringRef> names;
  for (unsigned operand : plan.threads->operands())
    names.insert(plan.operands[operand].use.name);
  std::string text = "split over " + plan.variableAt(0).name;
  if (!names.empty())
    text += " by the entries of " + llvm::join(names, ", ");
  if (plan.splitsRows())
    text += ", within rows too";
  if (llvm::any_of(plan.results, std::mem_fn(&ResultPlan::hasCopies)))
    return text + ", with private results that are combined";
  return plan.results.front().isBuiltInPieces() ? text + ", building pieces that are joined" : text;
}

/// What is done to the operands before the loops.
std::string operandsText(const Plan &plan) {
  const NestModel &model = *plan.model;
  std::string text;
  for (auto [number, operand, use] : llvm::enumerate(plan.operands, model.operands)) {
    std::vector<std::string> names;
    for (const Input &input : model.inputs)
      if (input.operand == number)
        names.push_back(input.name);
    if (names.size() > 1)
      text += concat("  one cursor: ", join(names, ", "), "\n");
    if (operand.use.hasUnsortedRows)
      text += concat("  not sorted first: ", textOf(model, use), "\n");
    if (operand.isConverted)
      text += concat("  convert: ", textOf(model, use), " from ", use.encoding.str(), " to ",
                     operand.use.encoding.str(), "\n");
  }
  return text;
}

/// The loops, and for several results where each gets its terms.
std::string nestText(const Plan &plan) {
  auto line = [](size_t depth, const std::string &text) {
    return concat(std::string(2 * depth + 2, ' '), text, "\n");
  };
  std::string text;
  for (int depth = 0; std::cmp_less(depth, plan.loops.size()); ++depth)
    text += line(depth, loopText(plan, depth));
  for (size_t depth = plan.loops.size(); depth > 0 && plan.results.size() > 1; --depth) {
    std::vector<std::string> names;
    for (const ResultPlan &result : plan.results)
      if (result.depth == depth)
        names.push_back(textOf(*plan.model, result.use()));
    if (!names.empty())
      text += line(depth, "compute " + join(names, ", "));
  }
  return text;
}

} // namespace

std::string explain(const Plan &plan) {
  const NestModel &model = *plan.model;
  auto name = [&](unsigned operand) { return textOf(model, model.operands[operand]); };
  auto test = [&](Value value) {
    return textOf(model, *std::ranges::find(model.tests, value, &PointTest::value));
  };
  std::string text;
  for (const ResultPlan &result : plan.results) {
    text += concat(text.empty() ? "" : "and ", textOf(model, result.use()), ": ",
                   result.use().encoding.str(), ", ", assemblyText(plan, result), "\n");
    if (std::optional<StringRef> note = ir::KernelOp(result.kernel->op).getNote())
      text += concat("  note: ", note->str(), "\n");
  }
  return concat(text, "  present: ", model.visited.str(name, test), "\n", operandsText(plan),
                nestText(plan), "  threads: ", threadsText(plan),
                "\n  estimated cost: ", roughly(plan.cost), "\n");
}

} // namespace tenuis

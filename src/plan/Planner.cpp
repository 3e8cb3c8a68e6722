// The search over loop orders and conversions.

#include "dialect/ElementTypes.h"
#include "dialect/KernelBuilder.h"
#include "format/Fail.h"
#include "plan/Folding.h"
#include "plan/Schedule.h"
#include "runtime/Paths.h"

#include "plan/Costs.h"
#include <map>

namespace tenuis {

namespace {

/// The most plans that are priced for one kernel.
constexpr int planBudget = 1500;

class Planner {
public:
  Planner(llvm::ArrayRef<Member> members, const PlanOptions &options, bool splitsBlocks)
      : model(std::make_shared<NestModel>(members, splitsBlocks)), lead(model->kernels.front()),
        options(options) {}

  std::optional<Plan> run() {
    tryOrder(resultOrder());
    if (!best)
      tryOrder(kernelOrder());
    if (options.search || !best || !model->mayConvert) {
      if (std::ssize(model->variables) <= thresholds.exhaustiveLoops)
        tryEveryOrder();
      else
        improveByMoves();
    }
    if (!best || options.rank == 0)
      return std::move(best);
    if (options.rank >= byCost.size())
      refuse("the kernel has only ", byCost.size(), " plans");
    return std::next(byCost.begin(), options.rank)->second;
  }

private:
  std::vector<unsigned> kernelOrder() const {
    auto all = llvm::seq<unsigned>(model->variables.size());
    return {all.begin(), all.end()};
  }

  /// The tensor's variables in storage order, and then the others.
  std::vector<unsigned> storageOrder(const TensorUse &use) const {
    llvm::SetVector<unsigned> order;
    if (model->swept)
      order.insert(*model->swept);
    for (const Subscript &subscript : use.levelSubscripts)
      for (unsigned variable : kernelOrder())
        if (subscript.uses(variable))
          order.insert(variable);
    order.insert_range(kernelOrder());
    return {order.begin(), order.end()};
  }

  /// With every operand that disagrees converted, this order is always legal.
  std::vector<unsigned> resultOrder() const { return storageOrder(lead.result); }

  bool keepsMeaning(llvm::ArrayRef<unsigned> order) const {
    auto mustStayInOrder = [&](unsigned variable) {
      return model->hasSideEffects || (lead.isOrdered && lead.reduces(variable));
    };
    return (!model->swept || order.front() == model->swept) &&
           llvm::is_sorted(llvm::filter_to_vector(order, mustStayInOrder));
  }

  /// The choice's cost, or infinity.
  double price(const Choice &choice) {
    --budget;
    std::optional<Plan> plan = schedule(model, choice, options);
    if (!plan)
      return INFINITY;
    double cost = std::isfinite(plan->cost) ? plan->cost : std::numeric_limits<double>::max();
    if (options.rank > 0)
      byCost.emplace(cost, *plan);
    if (!best || cost < bestCost) {
      best = std::move(plan);
      bestCost = cost;
      bestOrder = choice.order;
    }
    return cost;
  }

  /// Converts every operand that disagrees, then reverses each choice where that costs less.
  void tryOrder(const std::vector<unsigned> &order) {
    if (budget <= 0 || !keepsMeaning(order))
      return;
    Choice choice{order};
    llvm::SmallVector<unsigned> optional, searched;
    for (auto [index, use] : llvm::enumerate(model->operands)) {
      bool isDestination = lead.updatesPattern && index == lead.patternOperand;
      bool mayConvert = use.isWalkable && model->mayConvert && !isDestination;
      if (mayConvert && disagrees(use, order))
        optional.push_back(index);
      else if ((mayConvert && lacksFirstIndex(use, order)) || mayStayUnsorted(*model, index))
        searched.push_back(index);
      choice.converts.push_back(!use.isWalkable || llvm::is_contained(optional, index));
    }
    double cost = price(choice);
    if (!options.search)
      return;
    for (unsigned operand : llvm::concat<unsigned>(optional, searched)) {
      choice.converts[operand].flip();
      if (double otherwise = price(choice); otherwise < cost)
        cost = otherwise;
      else
        choice.converts[operand].flip();
    }
  }

  /// Whether an inner loop seeks rows in a list of them, as in COO, which a conversion would index.
  static bool lacksFirstIndex(const TensorUse &use, llvm::ArrayRef<unsigned> order) {
    return use.isEncoded && use.subscripts.size() > 1 && !order.empty() &&
           !use.encoding[Level(0)].isFull() && !use.levelSubscripts.front().uses(order.front());
  }

  void tryEveryOrder() {
    std::vector<unsigned> order = kernelOrder();
    do
      tryOrder(order);
    while (std::ranges::next_permutation(order).found);
  }

  void improveByMoves() {
    notePath(Path::SearchByMoves);
    for (const TensorUse &use : model->operands)
      tryOrder(storageOrder(use));
    for (double before = INFINITY; best && bestCost < before && budget > 0;) {
      before = bestCost;
      for (unsigned variable : kernelOrder()) {
        std::vector<unsigned> others = bestOrder;
        std::erase(others, variable);
        for (size_t place = 0; place <= others.size(); ++place) {
          std::vector<unsigned> order = others;
          order.insert(order.begin() + static_cast<ptrdiff_t>(place), variable);
          tryOrder(order);
        }
      }
    }
  }

  std::shared_ptr<const NestModel> model;
  const KernelModel &lead;
  const PlanOptions &options;
  std::optional<Plan> best;
  std::map<double, Plan> byCost;
  std::vector<unsigned> bestOrder;
  double bestCost = 0;
  int budget = planBudget;
};

/// A loop over blocks can walk no other format, and no test can bound it. Where that is costly, it
/// may be better to convert the blocked operands.
bool mayGainWithoutBlocks(const Plan &plan) {
  const NestModel &model = *plan.model;
  double entries = 0;
  for (const TensorUse &use : model.operands)
    entries += use.entries;
  return model.mayConvert && !model.kernels.front().updatesPattern &&
         plan.cost > entries * cost::conversion &&
         llvm::any_of(model.variables,
                      [](const LoopVariable &variable) { return variable.block > 1; });
}

} // namespace

std::optional<Plan> planNest(llvm::ArrayRef<Member> members, const PlanOptions &options) {
  std::optional<Plan> plan = Planner(members, options, /*splitsBlocks=*/true).run();
  if (!plan)
    return plan;
  if (options.search && !options.rank && mayGainWithoutBlocks(*plan))
    if (std::optional<Plan> whole = Planner(members, options, /*splitsBlocks=*/false).run();
        whole && whole->cost * thresholds.marginToReorder < plan->cost)
      plan = std::move(whole);
  mlir::Value start = ir::KernelOp(members.front().kernel).getStart();
  if (options.refillsOutput && start && isZeroAttribute(constantOf(start)))
    chooseRefill(*plan);
  chooseLoopShapes(*plan, options);
  choosePrefetches(*plan);
  chooseSums(*plan, options);
  verify(*plan);
  return plan;
}

Plan planKernel(ir::KernelOp kernel, const PlanOptions &options) {
  std::optional<Plan> plan = planNest(Member::alone(kernel), options);
  if (!plan)
    refuse("no loop order builds the sparse result '", KernelParts::of(kernel).name,
           "' with these subscripts and this reduction; make the result dense");
  return std::move(*plan);
}

} // namespace tenuis

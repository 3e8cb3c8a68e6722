// A loop can walk a level only if the level's subscript steps with the loop, and can be bounded
// only by a test that all its points need. Otherwise the loops try every point, as they would for
// A[i,q[j]], for A[i,2*j], or for A[i,j] + keep(i == j, d[i]). These rules mend that.

#include "algebra/Draft.h"
#include "algebra/Prices.h"
#include "algebra/Rules.h"
#include "dialect/SparseTensor.h"
#include "emit/DenseView.h"
#include "format/Fail.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Presence.h"
#include "plan/Result.h"
#include "plan/Schedule.h"
#include "runtime/Paths.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tenuis {

using namespace mlir;

namespace {

bool isSum(AffineExpr subscript) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(subscript);
  return !binary || (subscript.getKind() <= AffineExprKind::Mul && isSum(binary.getLHS()) &&
                     isSum(binary.getRHS()));
}

/// The dimensions of a sparse input, last level first, that bring new indices but step with none.
llvm::SetVector<unsigned> blindDimensions(ir::KernelOp kernel, unsigned input) {
  AffineMap map = kernel.getMap(input);
  if (map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
      !isSparse(kernel.getInputs()[input].getType()))
    return {};
  NestModel model(Member::leading(kernel));
  const TensorUse &use = model.operands[*model.kernels.front().reads[input].operand];
  SmallVector<unsigned> blind;
  uint64_t seen = 0;
  for (Level level : use.encoding.levels()) {
    const Subscript &subscript = use.levelSubscripts[level];
    uint64_t fresh = subscript.variables & ~seen;
    unsigned dimension = use.encoding.map[level].dimension;
    AffineExpr written = map.getResult(dimension);
    if (fresh && !(fresh & subscript.unitVariables) && !use.encoding[level].isFull() &&
        !isa<AffineDimExpr>(written) && isSum(written))
      blind.push_back(dimension);
    seen |= subscript.variables;
  }
  return {blind.rbegin(), blind.rend()};
}

bool isEquationFor(ir::KernelOp kernel, Value condition, unsigned index) {
  auto sides = inequalitiesOf(kernel, condition);
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  return !sides.empty() && comparison && comparison.getPredicate() == arith::CmpIPredicate::eq &&
         sides[0].form.indices.contains(index) &&
         llvm::none_of(sides[0].form.others,
                       [&](auto other) { return indicesOf(kernel, other.first) >> index & 1; });
}

class Rewriter {
public:
  Rewriter(ir::KernelOp kernel, const PlanOptions &options) : kernel(kernel), options(options) {}

  bool run() {
    while (llvm::any_of(llvm::seq(kernel.getInputCount()),
                        [&](unsigned input) { return mendSubscripts(input); }))
      ;
    if (PresenceAnalysis(kernel).visited().tests().empty())
      return hasChanged;
    tabulateUnneeded();
    while (llvm::any_of(NestModel(Member::leading(kernel)).tests,
                        [&](const PointTest &test) { return tabulateNeeded(test); }))
      ;
    return hasChanged;
  }

private:
  bool mendSubscripts(unsigned input) {
    llvm::SetVector<unsigned> blind = blindDimensions(kernel, input);
    // A new index may be split into blocks, as may all the others.
    if (blind.empty() || kernel.getExtents().size() + 1 >= maxLoopVariables / 2)
      return false;
    Formula visited = PresenceAnalysis(kernel).visited();
    // A narrow test beside the input is tabulated later.
    if (visited.isNowhere() || (visited.withoutTests().isEverywhere() &&
                                Estimates(kernel).density(visited) > thresholds.densestMask))
      return false;
    if (!visited.needs(input)) {
      gatherApart(input);
      return true;
    }
    return llvm::any_of(blind, [&](unsigned dimension) {
      return takeIfCheaper(inverted(input, dimension), Path::InvertedSubscript);
    });
  }

  /// Only a kernel that needs an input can be led by its entries.
  void gatherApart(unsigned input) {
    notePath(Path::GatheredApart);
    Builder b(kernel);
    Value element = kernel.getBody().getArgument(input);
    KernelInput whole = KernelParts::of(kernel).inputs[input];
    SmallVector<unsigned> indices = membersOf(indicesOf(kernel, element));
    Extract part(b, kernel, indices, whole.name + "_taken");
    part.draft.parts.start = whole.fill;
    Value copy = part.draft.copy(part.source, element);
    ir::KernelOp taken =
        part.draft.finish(copy, part.draft.holds(part.source, Formula::stored(input)));
    chooseTemporaryFormat(taken, /*isExact=*/true);

    Draft draft(b, KernelParts::of(kernel));
    Source source = Source::of(kernel);
    source.copies.map(element, draft.read(taken, indices));
    replaceBy(finishLike(draft, source));
    Rewriter(taken, options).run();
  }

  /// A new index runs through the dimension, and a test ties it to the old subscript.
  SmallVector<ir::KernelOp> inverted(unsigned input, unsigned dimension) {
    Builder b(kernel);
    NestModel model(Member::leading(kernel));
    const TensorUse &use = model.operands[*model.kernels.front().reads[input].operand];
    KernelParts parts = KernelParts::of(kernel);
    Value tensor = kernel.getInputs()[input];
    auto producer = tensor.getDefiningOp<ir::KernelOp>();
    AffineExpr fresh = b.getAffineDimExpr(parts.indices.size());
    parts.indices.push_back(
        {concat(use.name, ".", dimension),
         producer ? producer.getShape()[dimension] : shapeOf(b, tensor)[dimension],
         use.sizesAreBounds ? asCount(use.sizes[dimension]) : -1});

    Draft draft(b, parts);
    Source source = Source::of(kernel);
    KernelInput walked = draft.inputOf(source, input);
    SmallVector<AffineExpr> subscripts(walked.map.getResults());
    AffineExpr old = std::exchange(subscripts[dimension], fresh);
    walked.map = subscriptMap(parts.indices.size(), subscripts, b.getContext());
    source.copies.map(kernel.getBody().getArgument(input), draft.read(walked));
    Val isSame = draft.valueOf(fresh).equals(draft.valueOf(old));
    Val counts = draft.holds(source, PresenceAnalysis(kernel).visited()) & buildTest(b, isSame);
    ir::KernelOp tied = finishLike(draft, source, counts);
    tied.setDistinct(!kernel.combines());
    if (!use.subscripts[dimension].gatheredBy)
      return {tied};
    SmallVector<ir::KernelOp> kernels = tabulated(tied, {isSame}, parts.indices.size() - 1);
    tied.erase();
    return kernels;
  }

  /// Makes each condition the pattern of a new operand. Returns those, and last their reader.
  SmallVector<ir::KernelOp> tabulated(ir::KernelOp reader, ArrayRef<Value> conditions,
                                      std::optional<unsigned> firstIndex = {}) const {
    Builder b(reader);
    SmallVector<ir::KernelOp> kernels;
    SmallVector<SmallVector<unsigned>> indices;
    for (Value condition : conditions) {
      SmallVector<unsigned> &own = indices.emplace_back(membersOf(indicesOf(reader, condition)));
      if (auto *first = llvm::find(own, firstIndex); first != own.end())
        std::rotate(own.begin(), first, first + 1);
      kernels.push_back(tableOf(b, reader, condition, own));
    }
    Draft draft(b, KernelParts::of(reader));
    Source source = Source::of(reader);
    for (auto [condition, table, own] : llvm::zip_equal(conditions, kernels, indices))
      source.copies.map(condition, b.make<ir::StoredOp>(b.getI1Type(), draft.read(table, own)));
    kernels.push_back(finishLike(draft, source));
    return kernels;
  }

  ir::KernelOp tableOf(Builder &b, ir::KernelOp reader, Value condition,
                       ArrayRef<unsigned> indices) const {
    // An equation leaves the first index one value for each of the second's.
    bool isSmall = options.trustsBounds && indices.size() == 2 &&
                   isEquationFor(reader, condition, indices[0]) &&
                   reader.getSizes()[indices[1]] >= 0 && reader.getSizes()[indices[1]] <= INT32_MAX;
    bool hasDenseTop = indices.size() > 1 && canAffordTable(NestModel(Member::leading(reader)),
                                                            Estimates(reader).size(indices[0]));
    Extract part(b, reader, indices, KernelParts::of(reader).name + "_where");
    part.draft.parts.start = b.zero(b.getI8Type());
    part.draft.parts.note = "lists the points that pass a test";
    Value passes = buildTest(b, part.draft.copy(part.source, condition));
    ir::KernelOp table = part.draft.finish(part.draft.parts.start, passes);
    setResultEncoding(table,
                      Encoding::compressed(DimLevelMap::identity(indices.size()), hasDenseTop),
                      /*hasWidePositions=*/!isSmall);
    return table;
  }

  /// In a union, one narrow condition that is left as it is makes the others' tables useless.
  void tabulateUnneeded() {
    PresenceAnalysis presence(kernel);
    Formula visited = presence.visited();
    Estimates estimates(kernel);
    llvm::SetVector<Value> conditions;
    std::function<void(Value)> consider = [&](Value condition) {
      if (auto either = condition.getDefiningOp<arith::OrIOp>();
          either && either->getBlock() == &kernel.getBody())
        return void(llvm::for_each(either.getOperands(), consider));
      Formula holds = presence.whereTrue(condition);
      if (!holds.tests().empty() && !isa<BlockArgument>(condition) && !visited.implies(holds) &&
          indicesOf(kernel, condition) && estimates.density(holds) <= thresholds.densestMask)
        conditions.insert(condition);
    };
    for (auto keep : kernel.getBody().getOps<ir::KeepOp>())
      consider(keep.getCondition());
    if (!conditions.empty())
      takeIfCheaper(tabulated(kernel, conditions.getArrayRef()), Path::TabulatedCondition);
  }

  /// `k == p[i]` bounds k once i is known, and only a table can give i once k is.
  bool tabulateNeeded(const PointTest &test) {
    if (test.inequalities.empty() || !test.limited || test.limited == test.variables ||
        test.chance > thresholds.densestMask || kernel.getDistinct())
      return false;
    unsigned first = test.inequalities.front().form.indices.begin()->first;
    return takeIfCheaper(tabulated(kernel, test.value, first), Path::TabulatedCondition);
  }

  bool takeIfCheaper(ArrayRef<ir::KernelOp> kernels, Path path) {
    // What inverting saves is a transposition, which costs memory too. So it need only be level.
    double bonus = path == Path::InvertedSubscript ? thresholds.marginToReorder : 1;
    if (!keepIfCheaper(kernels, plannedCost(kernel, options) * bonus, options))
      return false;
    notePath(path);
    replaceBy(kernels.back());
    return true;
  }

  void replaceBy(ir::KernelOp better) {
    replaceKernel(std::exchange(kernel, better), better);
    hasChanged = true;
  }

  ir::KernelOp kernel;
  PlanOptions options;
  bool hasChanged = false;
};

} // namespace

bool makeWalkable(ir::KernelOp kernel, const PlanOptions &options) {
  bool mayReorder = kernel.combines() ? combiningOp(kernel) != nullptr : !hasReduction(kernel);
  return mayReorder && !kernel.getAsStored() && !updatesPattern(kernel) &&
         Rewriter(kernel, options).run();
}

} // namespace tenuis

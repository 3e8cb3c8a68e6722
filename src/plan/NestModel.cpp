#include "plan/NestModel.h"

#include "dialect/SparseTensor.h"
#include "format/Fail.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <bit>

namespace tenuis {

using namespace mlir;
using Part = LevelExpr::Part;

namespace {

// What is assumed of a program that gives no sizes.
constexpr double defaultSize = 2048, defaultEntriesPerRow = 16, mostDefaultEntries = 1 << 24;

RankedTensorType typeOf(ir::KernelOp kernel, unsigned tensor) {
  return tensor < kernel.getInputCount()
             ? cast<RankedTensorType>(kernel.getInputs()[tensor].getType())
             : kernel.getType();
}

/// The block size into which some tensor's format splits the nest's index, or 1.
int64_t blockOf(ArrayRef<Member> members, unsigned index) {
  for (const Member &member : members) {
    ir::KernelOp kernel = member.kernel;
    for (unsigned tensor = 0; tensor <= kernel.getInputCount(); ++tensor) {
      sparse::EncodingAttr encoding = sparse::encodingOf(typeOf(kernel, tensor));
      if (!encoding)
        continue;
      DimLevelMap map = encoding.getFormat().map;
      for (Level level : map.levels()) {
        auto own = dyn_cast<AffineDimExpr>(kernel.getMap(tensor).getResult(map[level].dimension));
        if (map[level].part == Part::Offset && own && member.indices[own.getPosition()] == index)
          return map[level].block;
      }
    }
  }
  return 1;
}

std::optional<unsigned> adjacentDimension(Value tensor, unsigned rank) {
  Value buffer = tensor ? bufferBehind(tensor) : nullptr;
  if (!buffer)
    return rank > 0 ? std::optional(rank - 1) : std::nullopt;
  SmallVector<int64_t> strides = cast<MemRefType>(buffer.getType()).getStridesAndOffset().first;
  for (unsigned dimension = rank; dimension-- > 0;)
    if (strides[dimension] == 1)
      return dimension;
  return std::nullopt;
}

/// The first tensor that is known to have this one's pattern.
Value originOfPattern(Value tensor) {
  auto opened = tensor.getDefiningOp<ir::OpenOp>();
  return opened && opened.getLike() ? originOfPattern(opened.getLike()) : tensor;
}

class NestDescriber {
public:
  NestDescriber(NestModel &model, ArrayRef<Member> members)
      : model(model), members(members), lead(members.front().kernel) {}

  void addVariables(bool splitsBlocks) {
    auto add = [&](LoopVariable variable) {
      model.variables.push_back(std::move(variable));
      return getAffineDimExpr(model.variables.size() - 1, lead.getContext());
    };
    for (unsigned index = 0; index < lead.getExtents().size(); ++index) {
      std::string name = cast<StringAttr>(lead.getIndexNames()[index]).str();
      int64_t extent = getConstantIntValue(lead.getExtents()[index]).value_or(dynamicSize);
      int64_t bound = extent != dynamicSize ? extent : lead.getSizes()[index];
      double estimate = bound < 0 ? defaultSize : std::max(1.0, static_cast<double>(bound));
      auto step = dyn_cast<BlockArgument>(lead.getExtents()[index]);
      bool isSwept = step && isa<ir::SweepOp>(step.getOwner()->getParentOp());
      if (isSwept)
        model.swept = model.variables.size();
      int64_t block = isSwept || !splitsBlocks ? 1 : blockOf(members, index);
      if (block == 1) {
        indices.push_back(add({name, index, Part::Whole, 1, extent, estimate}));
        continue;
      }
      auto size = static_cast<double>(block);
      AffineExpr outer =
          add({concat(name, "/", block), index, Part::Block, block,
               extent == dynamicSize ? extent : extent / block, std::ceil(estimate / size)});
      AffineExpr inner = add({concat(name, "%", block), index, Part::Offset, block, block, size});
      indices.push_back(outer * block + inner);
    }
    if (model.variables.size() > maxLoopVariables)
      refuse("the kernel has ", model.variables.size(), " loops; the limit is ", maxLoopVariables);
  }

  void addKernel(const Member &member) {
    ir::KernelOp op = member.kernel;
    std::vector<AffineExpr> own;
    own.reserve(member.indices.size());
    for (unsigned index : member.indices)
      own.push_back(indices[index]);
    std::vector<Read> reads;
    reads.reserve(op.getInputCount());
    for (unsigned input = 0; input < op.getInputCount(); ++input)
      reads.push_back(addRead(op, input, own, reads));

    KernelModel &kernel = model.kernels.emplace_back(op, std::move(reads));
    kernel.result = describeUse(op, op.getInputCount(), own, kernel.reads);
    for (auto [index, expr] : llvm::enumerate(own)) {
      uint64_t variables = Subscript(expr, model.variables.size()).variables;
      kernel.variables |= variables;
      if (!op.getResultMap().getResultPosition(getAffineDimExpr(index, op.getContext())))
        kernel.reduced |= variables;
    }
    kernel.indices = std::move(own);
    kernel.isKept = isKept(op);
    kernel.patternOperand = findPatternOperand(kernel);
    if (kernel.updatesPattern && !kernel.patternOperand)
      refuse("a sparse destination must also be an input of the kernel, with the same subscripts");
  }

private:
  bool isKept(ir::KernelOp op) const {
    auto isMember = [&](Operation *user) {
      return llvm::any_of(members, [&](const Member &member) { return member.kernel == user; });
    };
    return op.getDestination() || llvm::none_of(op->getUsers(), isMember) ||
           llvm::any_of(op->getUsers(), [&](Operation *user) {
             return !isMember(user) && !isa<bufferization::DeallocTensorOp>(user);
           });
  }

  Read addRead(ir::KernelOp op, unsigned number, ArrayRef<AffineExpr> own,
               ArrayRef<Read> earlierReads) {
    OpOperand &place = op.getInputsMutable()[number];
    for (auto [earlier, kernel] : llvm::enumerate(model.kernels))
      if (kernel.op == place.get().getDefiningOp())
        return {static_cast<unsigned>(earlier), true, kernel.patternOperand};

    TensorUse use = describeUse(op, number, own, earlierReads);
    Input input{
        use.name, {&place}, op.getFills()[number], static_cast<unsigned>(model.operands.size())};
    for (auto [known, other] : llvm::enumerate(model.inputs)) {
      const TensorUse &operand = model.operands[other.operand];
      if (operand.isGuarded != use.isGuarded)
        continue;
      if (other.tensor() == input.tensor() && operand.subscripts == use.subscripts &&
          (!use.isEncoded || other.fill == input.fill ||
           isSameAttribute(constantOf(other.fill), constantOf(input.fill)))) {
        other.uses.push_back(&place);
        return {static_cast<unsigned>(known), false, other.operand};
      }
      if (use.isEncoded && use.isWalkable && use.encoding == operand.encoding &&
          use.subscripts == operand.subscripts &&
          originOfPattern(other.tensor()) == originOfPattern(input.tensor()))
        input.operand = other.operand;
    }
    if (input.operand == model.operands.size())
      model.operands.push_back(std::move(use));
    model.inputs.push_back(input);
    return {static_cast<unsigned>(model.inputs.size() - 1), false, input.operand};
  }

  static bool isSameAttribute(Attribute one, Attribute other) { return one && one == other; }

  std::optional<unsigned> findPatternOperand(const KernelModel &kernel) const {
    ir::KernelOp op = kernel.op;
    if (!kernel.result.isEncoded)
      return std::nullopt;
    for (auto [input, read] : llvm::enumerate(kernel.reads)) {
      if (!read.operand || !model.operands[*read.operand].isEncoded)
        continue;
      const TensorUse &use = model.operands[*read.operand];
      if (op.getDestination()
              ? op.getInputs()[input] == op.getDestination() &&
                    op.getMap(input) == op.getResultMap()
              : use.isWalkable && use.hasLevelsOf(kernel.result) && use.isCountedInFull() &&
                    !kernel.filters && kernel.visited == Formula::stored(*read.operand))
        return read.operand;
    }
    return std::nullopt;
  }

  /// A bound on the magnitude of the expression.
  double largestValue(AffineExpr expr) const {
    if (auto variable = dyn_cast<AffineDimExpr>(expr))
      return model.variables[variable.getPosition()].estimate - 1;
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      return std::abs(static_cast<double>(constant.getValue()));
    auto binary = cast<AffineBinaryOpExpr>(expr);
    double left = largestValue(binary.getLHS()), right = largestValue(binary.getRHS());
    if (expr.getKind() == AffineExprKind::Add)
      return left + right;
    return expr.getKind() == AffineExprKind::Mul ? left * right : std::max(left, right);
  }

  AffineExpr levelSubscript(const LevelExpr &level, AffineExpr subscript) const {
    if (level.part == Part::Whole)
      return subscript;
    for (auto [position, variable] : llvm::enumerate(model.variables))
      if (variable.part == level.part && variable.block == level.block &&
          indices[variable.index] == subscript)
        return getAffineDimExpr(position, subscript.getContext());
    return level.part == Part::Block ? subscript.floorDiv(level.block) : subscript % level.block;
  }

  TensorUse describeUse(ir::KernelOp kernel, unsigned tensor, ArrayRef<AffineExpr> own,
                        ArrayRef<Read> reads) {
    bool isInput = tensor < kernel.getInputCount();
    RankedTensorType type = typeOf(kernel, tensor);
    sparse::EncodingAttr attribute = sparse::encodingOf(type);
    auto rank = static_cast<unsigned>(type.getRank());
    auto count = static_cast<unsigned>(model.variables.size());

    TensorUse use{.name = cast<StringAttr>(kernel.getTensorNames()[tensor]).str(),
                  .isEncoded = attribute != nullptr,
                  .encoding = attribute ? attribute.getFormat() : Encoding::dense(rank)};
    use.sizesAreBounds = type.hasStaticShape() || !llvm::is_contained(lead.getSizes(), -1);
    use.isGuarded = isInput && kernel.isGuarded(tensor);
    AffineMap map = kernel.getMap(tensor);
    SmallVector<AffineExpr> symbols;
    SmallVector<uint64_t> ofInputs;
    for (const Read &read : reads.take_front(map.getNumSymbols())) {
      symbols.push_back(getAffineSymbolExpr(read.number, kernel.getContext()));
      ofInputs.resize(model.inputs.size());
      if (!read.isPassedOn)
        ofInputs[read.number] = model.operands[*read.operand].variables();
    }
    double elements = 1, longest = 1;
    for (auto [dimension, size] : llvm::enumerate(type.getShape())) {
      AffineExpr expr = map.getResult(dimension).replaceDimsAndSymbols(own, symbols);
      use.subscripts.emplace_back(expr, count, ofInputs);
      int64_t bound =
          size == dynamicSize && !symbols.empty() ? kernel.getBoundsOf(tensor)[dimension] : size;
      use.sizesAreBounds &= bound != -1;
      use.sizes.push_back(bound == dynamicSize ? largestValue(expr) + 1
                          : bound == -1        ? defaultSize
                                               : std::max(1.0, static_cast<double>(bound)));
      elements *= use.sizes.back();
      longest = std::max(longest, use.sizes.back());
    }
    for (Level level : use.encoding.levels()) {
      const LevelExpr &expr = use.encoding.map[level];
      use.levelSubscripts.emplace_back(levelSubscript(expr, use.subscripts[expr.dimension].expr),
                                       count, ofInputs);
    }
    int64_t entries = isInput ? kernel.getEntries()[tensor] : -1;
    use.entries = entries >= 0 ? std::max(1.0, static_cast<double>(entries))
                               : std::min({std::ceil(elements / 4), longest * defaultEntriesPerRow,
                                           mostDefaultEntries});
    use.entries = use.encoding.isAllDense() ? elements : std::min(use.entries, elements);
    use.isWalkable = use.encoding.isCanonical() && use.encoding.batchRank() == 0 &&
                     !(attribute && attribute.isSlice());
    use.hasUnsortedRows = !use.encoding.isCanonical() && use.encoding.hasRowStarts() &&
                          use.encoding.map.isPermutation() && use.encoding.batchRank() == 0 &&
                          !attribute.isSlice();
    if (!attribute)
      use.adjacentDimension =
          adjacentDimension(isInput ? kernel.getInputs()[tensor] : kernel.getDestination(), rank);
    return use;
  }

  NestModel &model;
  ArrayRef<Member> members;
  ir::KernelOp lead;
  /// The leading kernel's, in terms of the variables.
  std::vector<AffineExpr> indices;
};

} // namespace

ir::TopOp topOf(ir::KernelOp kernel) {
  return kernel->hasOneUse() ? dyn_cast<ir::TopOp>(*kernel->user_begin()) : nullptr;
}

Member Member::leading(ir::KernelOp kernel) {
  return {kernel, llvm::to_vector(llvm::seq<unsigned>(kernel.getExtents().size()))};
}

Member Member::alone(ir::KernelOp kernel) {
  Member member = leading(kernel);
  if (ir::TopOp top = topOf(kernel))
    member.selection = {top};
  return member;
}

NestModel::NestModel(ArrayRef<Member> members, bool splitsBlocks) {
  NestDescriber describer(*this, members);
  describer.addVariables(splitsBlocks);
  for (const Member &member : members)
    describer.addKernel(member);
  ir::KernelOp lead = members.front().kernel;
  visited = kernels.front().visited;
  tests = PointTest::describe(lead, visited.tests().getArrayRef(), variables);
  selection = members.front().selection;
  hasSideEffects = tenuis::hasSideEffects(lead);
  decidedBy = decidingValue(lead);
  mayConvert = !lead.getAsStored();
}

bool NestModel::isReadInnermost(unsigned operand) const {
  return llvm::any_of(kernels, [&](const KernelModel &kernel) {
    return isInnermost(kernel) &&
           llvm::any_of(kernel.reads, [&](const Read &read) { return read.operand == operand; });
  });
}

unsigned NestModel::inputCount(unsigned operand) const {
  return std::ranges::count(inputs, operand, &Input::operand);
}

} // namespace tenuis

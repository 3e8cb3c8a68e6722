// A region is emitted first, apart from its op. Only then is it known which variables it assigns,
// and those become the op's carried values.

#include "emit/Builder.h"

#include "dialect/Tenuis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tenuis {

using namespace mlir;

Variable::Variable(Builder &builder, Value initial)
    : builder_(builder), slot_(builder.variables_.size()) {
  builder.variables_.push_back(initial);
}

Variable::~Variable() {
  SmallVector<Value> &variables = builder_.variables_;
  variables[slot_] = nullptr;
  while (!variables.empty() && !variables.back())
    variables.pop_back();
}

Val Variable::operator*() const { return builder_(builder_.variables_[slot_]); }
void Variable::set(Value value) { builder_.variables_[slot_] = value; }

/// A block that is not yet attached to an op, with the variables' values on entry and on exit.
class Builder::Region {
public:
  using Slots = SmallVector<size_t>;

  explicit Region(Builder &b) : b(b), block(std::make_unique<Block>()) {}

  Value addArgument(Type type) { return block->addArgument(type, b.getLoc()); }

  /// With `repeats`, each variable enters through an argument of the block.
  void emit(bool repeats, Body body) {
    SmallVector<Value> outside = b.variables_;
    for (Value &variable : b.variables_)
      if (variable && repeats)
        variable = addArgument(variable.getType());
    entry = b.variables_;
    InsertionGuard guard(b);
    b.setInsertionPointToEnd(block.get());
    if (body)
      body();
    exit = std::exchange(b.variables_, outside);
  }

  [[nodiscard]] Slots assigned() const {
    Slots slots;
    for (size_t slot = 0; slot < entry.size(); ++slot)
      if (entry[slot] != exit[slot])
        slots.push_back(slot);
    return slots;
  }

  static SmallVector<Value> pick(ArrayRef<Value> values, const Slots &slots) {
    return llvm::map_to_vector(slots, [&](size_t slot) { return values[slot]; });
  }

  /// Ends the block with `Terminator(leading..., the carried variables)` and moves it to `region`.
  template <typename Terminator, typename... Leading>
  void attach(mlir::Region &region, const Slots &carried, Leading... leading) {
    OpBuilder end = OpBuilder(b.getContext());
    end.setInsertionPointToEnd(block.get());
    Terminator::create(end, b.getLoc(), leading..., pick(exit, carried));
    for (size_t slot = 0; slot < entry.size(); ++slot) {
      if (entry[slot] == b.variables_[slot] || llvm::is_contained(carried, slot))
        continue;
      entry[slot].replaceAllUsesWith(b.variables_[slot]);
      block->eraseArgument(cast<BlockArgument>(entry[slot]).getArgNumber());
    }
    region.getBlocks().clear();
    region.push_back(block.release());
  }

  static void adopt(Builder &b, const Slots &carried, Operation *op) {
    for (auto [slot, result] : llvm::zip_equal(carried, op->getResults()))
      b.variables_[slot] = result;
  }

private:
  Builder &b;
  std::unique_ptr<Block> block;
  SmallVector<Value> entry, exit;
};

void Builder::forRange(Value begin, Value end, int64_t step, function_ref<void(Val)> body) {
  std::optional<int64_t> first = Val(*this, begin).constant(), last = Val(*this, end).constant();
  if (first && last && *last - *first <= step) {
    if (*first < *last)
      body({*this, begin});
    return;
  }
  Region region(*this);
  Val counter(*this, region.addArgument(getIndexType()));
  region.emit(true, [&] { body(counter); });
  Region::Slots carried = region.assigned();
  auto loop = make<scf::ForOp>(begin, end, index(step), Region::pick(variables_, carried));
  region.attach<scf::YieldOp>(loop.getRegion(), carried);
  Region::adopt(*this, carried, loop);
}

void Builder::whileLoop(function_ref<Val()> condition, Body body) {
  Region test(*this), step(*this);
  Value goesOn;
  test.emit(true, [&] { goesOn = condition(); });
  step.emit(true, body);
  Region::Slots carried = step.assigned();
  SmallVector<Value> initial = Region::pick(variables_, carried);
  auto loop = make<scf::WhileOp>(ValueRange(initial).getTypes(), initial);
  test.attach<scf::ConditionOp>(loop.getBefore(), carried, goesOn);
  step.attach<scf::YieldOp>(loop.getAfter(), carried);
  Region::adopt(*this, carried, loop);
}

void Builder::ifThen(Val condition, Body onTrue, Body onFalse) {
  if (condition.constant()) {
    if (Body taken = condition.isTrue() ? onTrue : onFalse)
      taken();
    return;
  }
  Region first(*this), second(*this);
  first.emit(false, onTrue);
  second.emit(false, onFalse);
  Region::Slots carried = first.assigned();
  for (size_t slot : second.assigned())
    if (!llvm::is_contained(carried, slot))
      carried.push_back(slot);
  SmallVector<Value> before = Region::pick(variables_, carried);
  auto branch = make<scf::IfOp>(ValueRange(before).getTypes(), condition, false, false);
  first.attach<scf::YieldOp>(branch.getThenRegion(), carried);
  if (onFalse || !carried.empty())
    second.attach<scf::YieldOp>(branch.getElseRegion(), carried);
  Region::adopt(*this, carried, branch);
}

Val Builder::guarded(Val condition, function_ref<Value()> compute, Value otherwise) {
  Variable result(*this, otherwise);
  ifThen(condition, [&] { result.set(compute()); });
  return *result;
}

Val Builder::partitionPoint(Val begin, Val end, function_ref<Val(Val)> isBefore) {
  Variable low(*this, begin), high(*this, end);
  whileLoop([&] { return *low < *high; },
            [&] {
              Val middle = *low + (*high - *low) / 2;
              Val before = isBefore(middle);
              low.set(select(before, middle + 1, *low));
              high.set(select(before, *high, middle));
            });
  return *low;
}

void Builder::parallel(Val workers, function_ref<void(Val)> body) {
  auto op = make<ir::ParallelOp>(workers.to(getI64Type()));
  InsertionGuard guard(*this);
  Block *outerStack =
      std::exchange(stackBlock_, createBlock(&op.getBody(), {}, getI64Type(), getLoc()));
  body(Val(*this, stackBlock_->getArgument(0)).toIndex());
  make<ir::YieldOp>(ValueRange());
  stackBlock_ = outerStack;
}

} // namespace tenuis

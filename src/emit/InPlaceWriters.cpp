// The writers of results that have a place for every element, or that are only passed on.

#include "emit/Operands.h"
#include "emit/ResultWriter.h"

namespace tenuis {

using namespace mlir;

namespace {

class InPlaceWriter : public ResultWriter {
public:
  InPlaceWriter(Builder &b, const ResultPlan &result, DenseView target, Value start)
      : b(b), result(result), target(std::move(target)), start(start) {}

  Value initial(const Point &point) override {
    return start ? b.broadcast(start, point.lanes.count)
                 : point.lanes.load(b, target.buffer, position(point));
  }

  void store(const Point &point, Value element, Val) override {
    point.lanes.store(b, element, target.buffer, position(point));
  }

  Value buffer() override { return target.buffer; }
  void withSum(const Point &point, function_ref<void(Val)> use) override { use(position(point)); }
  void prefetch(const Point &point) override { b.prefetch(target.buffer, position(point)); }

protected:
  Val position(const Point &point) {
    std::optional<unsigned> operand = result.as<assembly::InPlace>()->patternOperand;
    return operand ? point.cursors[*operand].span.begin
                   : target.position(coordinatesOf(b, result.use(), point));
  }

  Builder &b;
  const ResultPlan &result;
  DenseView target;
  Value start;
};

class CarryingWriter : public InPlaceWriter {
public:
  CarryingWriter(Builder &b, const Plan &plan, const ResultPlan &result, DenseView target,
                 Value start, Carry carry)
      : InPlaceWriter(b, result, std::move(target), start), rowVariable(plan.loops[0].variable),
        carry(carry) {}

  Value initial(const Point &point) override {
    return b.guarded(~carries(point), [&] { return InPlaceWriter::initial(point); }, carry.neutral);
  }

  void store(const Point &point, Value element, Val isReached) override {
    b.ifThen(
        carries(point),
        [&] {
          b.store(element, carry.element, b.index(0));
          b.store(position(point) + 1, carry.place, b.index(0));
        },
        [&] { InPlaceWriter::store(point, element, isReached); });
  }

private:
  Val carries(const Point &point) { return point.variables[rowVariable].equals(carry.row); }

  unsigned rowVariable;
  Carry carry;
};

class PassingWriter : public ResultWriter {
public:
  PassingWriter(Builder &b, Value start) : b(b), start(start) {}

  Value initial(const Point &point) override { return b.broadcast(start, point.lanes.count); }
  void store(const Point &, Value, Val) override {}

private:
  Builder &b;
  Value start;
};

} // namespace

std::unique_ptr<ResultWriter> inPlaceWriter(Builder &b, const Plan &plan, const ResultPlan &result,
                                            DenseView target, Value start,
                                            std::optional<Carry> carry) {
  if (carry)
    return std::make_unique<CarryingWriter>(b, plan, result, std::move(target), start, *carry);
  return std::make_unique<InPlaceWriter>(b, result, std::move(target), start);
}

std::unique_ptr<ResultWriter> passingWriter(Builder &b, const ResultPlan &result) {
  return std::make_unique<PassingWriter>(b, ir::KernelOp(result.kernel->op).getStart());
}

} // namespace tenuis

#include "notation/Checks.h"

#include "algebra/Draft.h"
#include "emit/DenseView.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "notation/Functions.h"
#include "plan/Dependence.h"
#include "plan/Presence.h"
#include "plan/Result.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis::notation {

using namespace mlir;

namespace {

/// Whether a value of the kernel's body is true at one of these points.
Value holdsAnywhere(Builder &b, ir::KernelOp kernel, Value holds, const Formula &points) {
  KernelParts parts = KernelParts::of(kernel);
  Value start = b.boolean(false);
  SmallVector<Value> atMostOne =
      llvm::map_to_vector(parts.indices, [&](const KernelIndex &index) -> Value {
        return b(index.extent).min(b.index(1));
      });

  Draft draft(b, parts.indices, {}, parts.name + "_check");
  draft.parts.start = start;
  Source source = Source::of(kernel);
  Value term = draft.copy(source, holds), condition = draft.holds(source, points);
  uint64_t used = indicesOf(kernel, holds);
  for (Value test : points.tests())
    used |= indicesOf(kernel, test);
  for (const KernelInput &input : draft.parts.inputs)
    used |= indicesOf(input.map);
  for (auto [loop, index] : llvm::enumerate(draft.parts.indices))
    if (loop < maxLoopVariables && !(used >> loop & 1))
      index = {index.name, atMostOne[loop], 1};
  ir::KernelOp search = draft.finish(term, points.isEverywhere() ? Value() : condition);
  setCombine(b, search, [&](Value found, Value next) { return b(found) | next; });

  Value isFound = b.load(DenseView::of(b, search).buffer, b.index(0));
  b.make<bufferization::DeallocTensorOp>(search);
  return isFound;
}

std::string messageAt(const Program &program, Place place, const std::string &message) {
  try {
    program.refuseAt(place, message);
  } catch (const Error &error) {
    return error.what();
  }
}

} // namespace

void Checks::forbidNegativePower(ir::KernelOp kernel, Value holds, Place place) {
  if (!holds)
    return;
  PresenceAnalysis presence(kernel);
  Formula points = presence.of(holds).where & presence.visited();
  Value hasFailed = fillOf(kernel, holds);
  Builder b(kernel);
  if (!points.isNowhere())
    hasFailed = b(hasFailed) | holdsAnywhere(b, kernel, holds, points);
  checks.push_back({hasFailed, place});
}

void Checks::report(Builder &b) {
  for (const Check &check : checks)
    b.ifThen(b(check.hasFailed),
             [&] { refuse(b, check.place, concat("'power' ", negativePowerError)); });
}

void Checks::refuse(Builder &b, Place place, const std::string &message, ValueRange numbers) {
  std::string letters = messageAt(program, place, message) + '\0';
  OpBuilder top = OpBuilder::atBlockBegin(b.module().getBody());
  Value text = b.make<LLVM::AddressOfOp>(LLVM::GlobalOp::create(
      top, b.getLoc(), LLVM::LLVMArrayType::get(b.getI8Type(), letters.size()), /*isConstant=*/true,
      LLVM::Linkage::Private, concat("tenuis_message_", messages++), b.getStringAttr(letters)));
  if (numbers.empty())
    callRuntime(b, RUNTIME(tenuis_try_refuse), text);
  else
    callRuntime(b, RUNTIME(tenuis_try_refuse_with), text, onStack(b, numbers),
                b.index(std::ssize(numbers)));
}

} // namespace tenuis::notation

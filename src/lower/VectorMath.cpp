// Calls glibc's libmvec for functions such as `exp` on vectors, which LLVM would take apart.

#include "emit/RuntimeCalls.h"
#include "format/Fail.h"
#include "lower/Stages.h"
#include "plan/KernelModel.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

namespace tenuis {

using namespace mlir;

void callVectorMath(ModuleOp module, unsigned vectorBits) {
  module.walk([&](Operation *op) {
    StringRef name = vectorFunctionOf(*op);
    auto type = name.empty() ? VectorType() : dyn_cast<VectorType>(op->getResult(0).getType());
    if (!type || type.getRank() != 1)
      return;
    int64_t bits = type.getElementTypeBitWidth(), count = type.getNumElements();
    int64_t lanes = std::gcd(count, vectorBits / bits);
    if (lanes * bits < 128)
      return;
    // The vector function ABI names the instruction set by a letter.
    const char *isa = lanes * bits == 512 ? "e" : lanes * bits == 256 ? "d" : "b";
    std::string symbol = concat("_ZGV", isa, "N", lanes, std::string(op->getNumOperands(), 'v'),
                                "_", name.str(), bits == 32 ? "f" : "");
    Builder b(op);
    Value result = op->getOperand(0);
    for (int64_t first = 0; first < count; first += lanes) {
      auto parts = llvm::map_to_vector(op->getOperands(), [&](Value argument) -> Value {
        return b.make<vector::ShuffleOp>(argument, argument,
                                         llvm::to_vector(llvm::seq(first, first + lanes)));
      });
      result = b.make<LLVM::vector_insert>(
          result, callSymbol(b, symbol, parts, parts.front().getType()), first);
    }
    replaceOp(op, result);
  });
}

} // namespace tenuis

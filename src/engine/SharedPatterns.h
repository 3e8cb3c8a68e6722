// Finds the sparse operands of a call that have one pattern, so that their loops need no merge.
#pragma once

#include "engine/Specialize.h"

namespace tenuis {

class SharedPatterns {
public:
  explicit SharedPatterns(const notation::Program &program);

  /// Sets `patternOf` in facts that have just been read from the operands.
  void find(std::span<const Operand> operands, std::span<OperandFacts> facts) const;

private:
  /// An earlier and a later operand that the program subscripts alike. No others are compared.
  std::vector<std::pair<unsigned, unsigned>> pairs_;
};

} // namespace tenuis

// Reverse mode: a program becomes one that gives the gradients of some operands. That is a program
// like any other, so it is planned as a whole and can be differentiated again.
#pragma once

#include "syntax/Syntax.h"

namespace tenuis::notation {

/// Each result `y` adds an operand `d_y`, its cotangent, and the gradient of an operand `A` is the
/// result `d_A`. Throws if a name is no operand's, or if a recurrence is not linear.
Program differentiate(Program program, const Derivation &derivation);

} // namespace tenuis::notation

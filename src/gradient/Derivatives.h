// The derivatives of the scalar functions.
#pragma once

#include "syntax/Syntax.h"

namespace tenuis::notation {

/// False if the call's value is piecewise constant in that argument.
bool variesWith(const Expr &call, size_t argument);
/// Whether the call is linear in that argument, while the others are held.
bool isLinearIn(const Expr &call, size_t argument);
/// Whether it only adds, multiplies or casts, so that a sum around it can still be regrouped.
bool isPolynomial(const Expr &call);
/// Whether it passes an argument on at some points, and drops it at others.
bool chooses(const Expr &call);

/// The partial derivative, in which `value` stands for the call. Nothing if the call hands its
/// cotangent on without a factor.
std::optional<Expr> partialOf(const Expr &call, size_t argument, const Expr &value);
/// The argument's cotangent, where there is no such factor.
Expr handedOn(const Expr &call, size_t argument, const Expr &cotangent);

} // namespace tenuis::notation

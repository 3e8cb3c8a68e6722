// The signatures of the functions in `abi/Generated.h`, derived from their declarations.
#pragma once

#include "abi/Generated.h"

#include "mlir/IR/Types.h"

namespace tenuis {

/// How a C type crosses between generated code and the runtime.
enum class Passed : uint8_t { Nothing, Flag, Integer, Real, Pointer };

template <typename T>
constexpr Passed passedAs() {
  if constexpr (std::is_pointer_v<T>)
    return Passed::Pointer;
  else if constexpr (std::is_same_v<T, int64_t>)
    return Passed::Integer;
  else if constexpr (std::is_same_v<T, double>)
    return Passed::Real;
  else if constexpr (std::is_same_v<T, bool>)
    return Passed::Flag;
  static_assert(std::is_pointer_v<T> || llvm::is_one_of<T, int64_t, double, bool, void>::value);
  return Passed::Nothing;
}

/// Null for nothing. An integer is an `i64`.
mlir::Type passedType(mlir::MLIRContext *context, Passed passed);

struct RuntimeSignature {
  llvm::StringRef name;
  Passed result;
  llvm::ArrayRef<Passed> parameters;
};

/// A signature whose number of parameters the C++ compiler checks.
template <size_t Count>
struct RuntimeFunction : RuntimeSignature {};

template <typename Result, typename... Parameters>
RuntimeFunction<sizeof...(Parameters)> runtimeFunction(llvm::StringRef name,
                                                       Result (*)(Parameters...)) {
  static constexpr std::array<Passed, sizeof...(Parameters)> parameters{passedAs<Parameters>()...};
  return {{name, passedAs<Result>(), parameters}};
}

#define RUNTIME(function) ::tenuis::runtimeFunction(#function, &(function))

} // namespace tenuis

#include "runtime/Thresholds.h"

#include "format/Fail.h"
#include "runtime/Scalar.h"

namespace tenuis {

namespace {

constinit Thresholds inForce;

} // namespace

constinit const Thresholds &thresholds = inForce;

void overrideThresholds(const Thresholds &values) { inForce = values; }

void Thresholds::set(std::string_view wanted, double number) {
#define TENUIS_ASSIGN(Type, name, value)                                                           \
  if (wanted == #name) {                                                                           \
    name = static_cast<Type>(number);                                                              \
    return;                                                                                        \
  }
  TENUIS_FOR_EACH_THRESHOLD(TENUIS_ASSIGN)
#undef TENUIS_ASSIGN
  refuse("there is no threshold '", wanted, "'");
}

std::string Thresholds::str() const {
  std::string text;
#define TENUIS_LIST(Type, name, value) text += concat(#name "=", Scalar::of(name).str(), " ");
  TENUIS_FOR_EACH_THRESHOLD(TENUIS_LIST)
#undef TENUIS_LIST
  return text;
}

} // namespace tenuis

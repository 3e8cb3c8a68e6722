// An expression, or else einsum's subscripts. What is accepted is planned and turned into loops,
// for operands whose names choose their formats and types.

#include "Fuzz.h"
#include "engine/Compilation.h"
#include "engine/Specialize.h"
#include "notation/Einsum.h"

using namespace tenuis;
using namespace tenuis::notation;

namespace {

constexpr int64_t size = 4;

std::string fromEinsum(std::string_view subscripts) {
  std::vector<Shape> shapes;
  for (std::string_view rest = subscripts.substr(0, subscripts.find("->")); !rest.empty();)
    shapes.emplace_back(takeUpTo(rest, ",").size(), size);
  return translateEinsum(subscripts, shapes, std::vector(shapes.size(), ElementType::F64)).text();
}

Storage operandFor(const TensorName &tensor) {
  constexpr std::array types{ElementType::F64,  ElementType::F32, ElementType::I32,
                             ElementType::Bool, ElementType::U8,  ElementType::ComplexF64};
  constexpr std::array formats{"dense", "coo", "csf", "csr", "csc", "bsr(2,2)"};
  constexpr unsigned highestRank = 6;
  if (tensor.rank > highestRank)
    throw Error(Error::Kind::Memory, "too large to be worth the time");
  size_t choices = tensor.rank == 0 ? 1 : tensor.rank == 2 ? formats.size() : 3;
  return Storage::empty(parseEncoding(formats.at(tensor.name.front() % choices), tensor.rank),
                        Shape(tensor.rank, size),
                        Scalar(types.at((tensor.name.size() - 1) % types.size())));
}

} // namespace

void fuzz(std::string_view input) {
  bool isEinsum = input.find('=') == std::string_view::npos;
  Program program = parse(isEinsum ? fromEinsum(input) : std::string(input));
  std::vector<Storage> tensors;
  tensors.reserve(program.operandCount);
  std::vector<const Shape *> shapes;
  std::vector<OperandFacts> operands;
  for (const TensorName &tensor : std::span(program.tensors).first(program.operandCount)) {
    operands.emplace_back().read({&tensors.emplace_back(operandFor(tensor))});
    shapes.push_back(&tensors.back().shape());
  }
  Signature signature = specialize(program, operands, inferSizes(program, shapes, {}));
  static const Target target;
  Compilation compilation(target, {.plan = target.planOptions(), .reassociate = true});
  compilation.translate(program, signature, "kernel");
  compilation.sparsify();
}

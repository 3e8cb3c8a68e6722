// A statement that reads its own result. The result starts as zeros, and the kernels that need it
// go into a sweep along the index that is found to order them.

#include "notation/Translator.h"

#include "format/Fail.h"
#include "notation/Order.h"

namespace tenuis::notation {

using namespace mlir;

/// The promoted type of the tensors whose values, and not just whose truth or place, are used.
ValueType Translator::likelyType(const Expr &expr) const {
  ValueType type{ElementType::Bool, /*isWeak=*/true};
  if (expr.kind == Kind::Access)
    return expr.tensor < tensors.size() ? tensors[expr.tensor].type : type;
  if (expr.isCallOf("typed") || expr.isCallOf("scaled"))
    return likelyType(expr.arguments.front());
  if (expr.isCallOf("stored") || expr.findsPlace() || expr.compares())
    return type;
  if (expr.kind == Kind::Call && castNamed(expr.name))
    return {*castNamed(expr.name)};
  bool hasCondition = expr.isCallOf("keep") || expr.isCallOf("where") || expr.isCallOf("only");
  for (const Expr &part : llvm::drop_begin(expr.arguments, hasCondition && !expr.arguments.empty()))
    type = promote(type, likelyType(part));
  return type;
}

std::optional<Tensor> Translator::recur(const Statement &statement) {
  // The others are for functions that refuse the likely type.
  std::array<ValueType, 4> starts{likelyType(statement.value),
                                  {ElementType::Bool, true},
                                  {ElementType::I64, true},
                                  {ElementType::F64, true}};
  constexpr size_t mostGuesses = 10;
  std::vector<ValueType> &guesses = assumed[statement.target.tensor];
  if (guesses.empty())
    guesses.push_back(starts.front());
  if (guesses.size() > mostGuesses)
    program.refuseAt(statement.target.place,
                     "the type of this recurrence does not settle; cast its right side",
                     Error::Kind::Type);
  try {
    return recurAs(statement, guesses.back());
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::Type || guesses.size() >= starts.size() ||
        !llvm::equal(guesses, ArrayRef(starts).take_front(guesses.size())))
      throw;
  }
  guesses.push_back(starts[guesses.size()]);
  return std::nullopt;
}

std::optional<Tensor> Translator::recurAs(const Statement &statement, ValueType type) {
  const std::string &name = statement.target.name;
  SmallVector<unsigned> subscripts = plainIndices(statement.target);
  Scope zeros;
  zeros.indices.insert_range(subscripts);
  if (zeros.indices.size() < subscripts.size())
    program.refuseAt(statement.target.place, "a recurrence cannot have an index twice on its left");
  Expr zero{.literal = Scalar(type.element)};
  endBody(zeros, startTerm(zeros, name, zero, subscripts).value);
  zeros.kernel.getStartMutable().assign(zeros.kernel.getTermValue());

  recurring = zeros.kernel;
  tensors.push_back({name, recurring, zeros.kernel.getStart(), type});
  Scope last;
  last.indices = zeros.indices;
  Number value = startTerm(last, name, statement.value, subscripts);
  endBody(last, value.value);
  tensors.pop_back();
  if (type != ValueType{value.type.element}) {
    assumed[statement.target.tensor].push_back({value.type.element});
    return std::nullopt;
  }
  last.kernel.getDestinationMutable().assign(recurring);
  joinsSweep(last, value, statement.value.place);
  Value finished = sweep(statement);
  recurring = nullptr;
  swept.clear();
  return completeInPlace(zeros.kernel, finished, type.element,
                         program.resultNumber(statement.target.tensor));
}

bool Translator::joinsSweep(const Scope &scope, const Number &term, Place place) {
  auto isUnfinished = [&](const KernelInput &input) {
    return input.tensor == recurring || llvm::any_of(swept, [&](const Scope &other) {
             return other.kernel == input.tensor.getDefiningOp();
           });
  };
  if (!recurring || llvm::none_of(scope.parts.inputs, isUnfinished))
    return false;
  if (term.hasNegativePower)
    program.refuseAt(place,
                     "in a recurrence, an integer's exponent must be a literal or have no sign");
  swept.push_back(scope);
  return true;
}

Value Translator::sweep(const Statement &statement) {
  const Expr *unordered = nullptr;
  auto isOrderedBy = [&](unsigned dimension, unsigned index, int direction) {
    for (const Scope &scope : swept)
      for (const auto &[access, read] : scope.reads)
        if (read.second.value == recurring &&
            !(scope.indices.contains(index) && readsOnlyBehind(scope.kernel, *read.first, dimension,
                                                               loopOf(scope, index), direction))) {
          unordered = access;
          return false;
        }
    return true;
  };
  for (auto [dimension, index] : llvm::enumerate(plainIndices(statement.target))) {
    for (int direction : {1, -1}) {
      if (statement.reverses ? orders[*statement.reverses] != std::pair(dimension, -direction)
                             : !isOrderedBy(dimension, index, direction))
        continue;
      orders[statement.target.tensor] = {dimension, direction};
      auto op = b.make<ir::SweepOp>(recurring.getType(), recurring, extents[index],
                                    /*descending=*/direction < 0);
      Block &steps = op.getSteps().emplaceBlock();
      Value extent = steps.addArgument(b.getIndexType(), b.getLoc());
      for (Scope &scope : swept) {
        scope.kernel->moveBefore(&steps, steps.end());
        scope.kernel.getExtentsMutable()[loopOf(scope, index)].set(extent);
      }
      return op;
    }
  }
  program.refuseRecurrence(*unordered);
}

} // namespace tenuis::notation

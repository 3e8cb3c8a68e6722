// `top` is an elementwise kernel with its index last, and an op that selects from its rows.
// `argmax` and `argmin` select one element of each row, and then read its coordinate.

#include "notation/Translator.h"

#include "algebra/Draft.h"
#include "dialect/SparseTensor.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "plan/Result.h"

namespace tenuis::notation {

using namespace mlir;

void Translator::checkCount(const Expr &top) {
  const Expr &count = top.arguments[1];
  if (count.kind == Kind::Literal)
    return;
  const Tensor &number = tensors[count.tensor];
  if (!number.type.isInteger())
    program.refuseAt(count.place,
                     concat("the count '", count.name, "' must be an integer, not ",
                            nameOf(number.type.element)),
                     Error::Kind::Type);
  if (number.type.is(ElementClass::Unsigned))
    return;
  Val value = b(castNumber(b, number.value, b.getI64Type()));
  b.ifThen(value < 0, [&] {
    checks.refuse(b, count.place, concat("the count '", count.name, "' is {}, which is below 0"),
                  value);
  });
}

Tensor Translator::select(const Expr &expr, Indices indices) {
  // The loops that select may be those of an earlier kernel.
  Val count = b.index(1);
  if (expr.kind == Kind::Top) {
    Scope outside;
    count = b(arithmetic.convert(evaluate(outside, expr.arguments[1]), {ElementType::U64}).value)
                .toIndex();
    count = b.select(count < 0, b.index(INT64_MAX), count);
  }
  const Expr &term = expr.arguments.front();
  Scope scope;
  scope.indices.insert_range(indices);
  Number value = startTerm(scope, nextTemporary(), term, indices);
  endBody(scope, value.value);
  if (value.type.is(ElementClass::Complex))
    program.refuseAt(expr.place,
                     concat("'", expr.name, "' is not defined for ", nameOf(value.type.element)),
                     Error::Kind::Type);
  if (joinsSweep(scope, value, term.place))
    program.refuseAt(expr.place,
                     concat("a recurrence cannot read its own result inside '", expr.name, "'"));

  ir::KernelOp rows = scope.kernel;
  deriveFill(rows);
  if (expr.kind == Kind::Top && dependsOnData(rows.getStart()))
    storeEverywhere(rows);
  if (expr.kind == Kind::Top)
    requireFixedFill(rows.getStart(), expr);
  Encoding natural = chooseResultEncoding(rows, /*isExact=*/true);
  bool hasDenseTop = indices.size() > 1 && natural[Level(0)].isFull();
  setResultEncoding(rows, Encoding::compressed(DimLevelMap::identity(indices.size()), hasDenseTop),
                    signature.hasWidePositions);
  checks.forbidNegativePower(rows, value.hasNegativePower, term.place);

  auto top = b.make<ir::TopOp>(rows.getType(), rows, count, /*least=*/expr.name == "argmin",
                               /*counts_absent=*/expr.findsPlace(),
                               /*is_unsigned=*/!value.type.is(ElementClass::Signed));
  unreturned.push_back(top);
  return {scope.parts.name, top, rows.getStart(), {value.type.element}};
}

/// A row without entries is all fill, and so its first place wins.
Tensor Translator::findPlace(const Expr &expr, Indices indices) {
  Scope scope;
  scope.indices.insert_range(indices);
  scope.indices.insert(expr.indices[0].number);
  Indices all = scope.indices.getArrayRef();
  addLoops(scope);
  addInput(scope, expr, select(expr, all), {.map = mapOf(scope, all)});
  startKernel(scope, nextTemporary(), indices, mapOf(scope, indices));
  Value isBest = b.make<ir::StoredOp>(b.getI1Type(), scope.kernel.getBody().getArgument(0));
  Value place = b(b.make<ir::IndexOp>(b.getIndexType(), indices.size())).to(b.getI64Type());
  Value zero = b.zero(b.getI64Type());
  endBody(scope, b.make<ir::KeepOp>(zero.getType(), isBest, place, zero, /*follows=*/false));
  scope.kernel.getStartMutable().assign(zero);
  addUpTerms(b, scope.kernel);
  // Like the greatest element, its place exists in every row.
  return indices.empty()
             ? complete(scope.kernel, ElementType::I64, std::nullopt)
             : completeInPlace(scope.kernel, scope.kernel, ElementType::I64, std::nullopt);
}

} // namespace tenuis::notation

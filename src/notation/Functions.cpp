#include "notation/Functions.h"

#include "dialect/ElementTypes.h"
#include "emit/Numbers.h"
#include "format/Fail.h"
#include "syntax/Syntax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "plan/Folding.h"

namespace tenuis::notation {

using namespace mlir;
using Class = ElementClass;
using RealTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

namespace {

/// The type to which a function converts its arguments.
enum class Domain : uint8_t {
  Common,     ///< Their promoted type.
  Arithmetic, ///< The same, but int8 for bool.
  Inexact,    ///< A real or complex type that holds it.
  Quotient,   ///< The same, but float64 for every integer.
  Compared,   ///< The promoted type, but integers stay exact: see `comparison`.
  Truth,      ///< bool.
};

/// The converted arguments of one call.
struct Operands {
  Builder &b;
  ValueType type;
  SmallVector<Value> values;
  ArrayRef<Number> given;

  Value operator[](size_t number) const { return values[number]; }
  [[nodiscard]] Number same(Value result) const { return {result, type}; }
  [[nodiscard]] Number real(Value result) const { return {result, realPart(type)}; }
  [[nodiscard]] Number truth(Value result) const {
    return {result, {ElementType::Bool, type.isWeak}};
  }
  [[nodiscard]] bool isComplex() const { return type.is(Class::Complex); }
  [[nodiscard]] Value constant(int64_t number) const {
    return castNumber(b, b.constant(b.getI64IntegerAttr(number), b.getI64Type()),
                      values[0].getType());
  }
  [[noreturn]] void refuseType() const {
    fail(Error::Kind::Type, "is not defined for ", nameOf(type.element));
  }
};

/// An op for real numbers and, unless that is void, one for complex numbers.
template <typename RealOp, typename ComplexOp = void>
Number transcendental(Operands &x) {
  if (!x.isComplex())
    return x.same(x.b.make<RealOp>(TypeRange(x[0].getType()), x.values));
  if constexpr (std::is_void_v<ComplexOp>)
    x.refuseType();
  else
    return x.same(x.b.make<ComplexOp>(TypeRange(x[0].getType()), x.values));
}

template <typename Op>
Number rounding(Operands &x) {
  return x.type.isInexact() ? transcendental<Op>(x) : x.same(x[0]);
}

template <typename Op>
Number bitwise(Operands &x) {
  if (x.type.isInexact())
    x.refuseType();
  return x.same(x.b.make<Op>(x[0], x[1]));
}

Value compare(Operands &x, Value left, Value right, RealTest real, IntegerTest ofSigned,
              IntegerTest ofUnsigned) {
  if (x.isComplex() && real == RealTest::OEQ)
    return x.b.make<complex::EqualOp>(left, right);
  if (x.isComplex() && real == RealTest::UNE)
    return x.b.make<complex::NotEqualOp>(left, right);
  if (x.isComplex())
    x.refuseType();
  if (x.type.isInexact())
    return x.b.make<arith::CmpFOp>(real, left, right);
  return x.b.make<arith::CmpIOp>(x.type.is(Class::Signed) ? ofSigned : ofUnsigned, left, right);
}

/// Whether it is an index, give or take a small literal.
bool isNearIndex(Value integer) {
  Operation *op = integer.getDefiningOp();
  if (isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op)) {
    auto literal = dyn_cast_or_null<IntegerAttr>(constantOf(op->getOperand(1)));
    return literal && literal.getValue().isSignedIntN(16) && isNearIndex(op->getOperand(0));
  }
  return isa_and_nonnull<arith::IndexCastUIOp>(op) && op->getOperand(0).getType().isIndex();
}

template <RealTest Real, IntegerTest Signed, IntegerTest Unsigned = Signed>
Number comparison(Operands &x) {
  // A negative integer is less than any uint64, as 0 is less than 1.
  for (unsigned side : {0U, 1U}) {
    if (x.type.element != ElementType::U64 || !x.given[side].type.is(Class::Signed))
      continue;
    // An index is below the greatest signed integer. Compared as such, it can bound a loop.
    if (isNearIndex(x[side])) {
      Value most = x.b.constant(x.b.getI64IntegerAttr(INT64_MAX), x.b.getI64Type());
      x.values[1 - side] = x.b.make<arith::MinUIOp>(x[1 - side], most);
      return x.truth(x.b.make<arith::CmpIOp>(Signed, x[0], x[1]));
    }
    Val isNegative = x.b(x.b.fold<arith::CmpIOp>(IntegerTest::slt, x[side], x.constant(0)));
    x.values[side] = x.b.select(isNegative, x.constant(0), x[side]);
    x.values[1 - side] = x.b.select(isNegative, x.constant(1), x[1 - side]);
  }
  return x.truth(compare(x, x[0], x[1], Real, Signed, Unsigned));
}

Val isLess(Operands &x, Value left, Value right) {
  return x.b(compare(x, left, right, RealTest::OLT, IntegerTest::slt, IntegerTest::ult));
}

template <typename RealOp, typename SignedOp, typename UnsignedOp>
Number extremum(Operands &x) {
  if (x.isComplex())
    x.refuseType();
  if (x.type.isInexact())
    return x.same(x.b.make<RealOp>(x[0], x[1]));
  return x.same(x.type.is(Class::Signed) ? Value(x.b.make<SignedOp>(x[0], x[1]))
                                         : x.b.make<UnsignedOp>(x[0], x[1]));
}

/// A test of a real number, which for a complex one holds if it does for either part.
template <typename Op>
Number classify(Operands &x) {
  if (!x.type.isInexact())
    return x.truth(x.b.boolean(false));
  if (!x.isComplex())
    return x.truth(x.b.make<Op>(x[0]));
  return x.truth(x.b(x.b.make<Op>(Value(x.b.make<complex::ReOp>(x[0])))) |
                 Value(x.b.make<Op>(Value(x.b.make<complex::ImOp>(x[0])))));
}

Number isFinite(Operands &x) {
  return x.truth(~(x.b(classify<math::IsNaNOp>(x).value) | classify<math::IsInfOp>(x).value));
}

Number subtract(Operands &x) {
  if (x.type.is(Class::Bool))
    x.refuseType();
  return x.same(x.values.size() == 1 ? negateNumber(x.b, x[0]) : subtractNumbers(x.b, x[0], x[1]));
}

Number absolute(Operands &x) {
  if (x.isComplex())
    return x.real(x.b.make<complex::AbsOp>(x[0]));
  if (x.type.isInexact())
    return x.same(x.b.make<math::AbsFOp>(x[0]));
  return x.same(x.type.is(Class::Signed) ? x.b.make<math::AbsIOp>(x[0]) : x[0]);
}

Number sign(Operands &x) {
  if (x.isComplex())
    return x.same(x.b.make<complex::SignOp>(x[0]));
  Value zero = x.constant(0);
  return x.same(x.b.select(isLess(x, zero, x[0]), x.constant(1),
                           x.b.select(isLess(x, x[0], zero), x.constant(-1), x[0])));
}

Number power(Operands &x) {
  std::optional<Scalar> exponent = x.given[1].literal;
  if (exponent)
    exponent = exponent->convertedTo(ElementType::I64);
  int64_t whole = exponent ? exponent->as<int64_t>() : 0;
  if (whole < 0 && !x.type.isInexact())
    refuse(negativePowerError);
  if (whole == 1 || whole == 2)
    return x.same(whole == 1 ? x[0] : multiplyNumbers(x.b, x[0], x[0]));
  if (x.type.isInexact())
    return transcendental<math::PowFOp, complex::PowOp>(x);
  Number result = x.same(x.b.make<math::IPowIOp>(x[0], x[1]));
  if (!exponent && x.type.is(Class::Signed) && x.given[1].type.is(Class::Signed))
    result.hasNegativePower = isLess(x, x[1], x.constant(0));
  return result;
}

/// Python's quotient and remainder; as in NumPy, both are 0 for an integer divisor of 0.
std::pair<Value, Value> divideDown(Operands &x) {
  Builder &b = x.b;
  if (x.isComplex())
    x.refuseType();
  Value zero = x.constant(0), one = x.constant(1), quotient, rest;
  if (x.type.isInexact()) {
    rest = b.make<arith::RemFOp>(x[0], x[1]);
    Value exact = b.make<arith::DivFOp>(subtractNumbers(b, x[0], rest), x[1]);
    quotient = b.select(b.isNonzero(x[1]), b.make<math::RoundOp>(exact),
                        b.make<arith::DivFOp>(x[0], x[1]));
    // A zero remainder has the divisor's sign, and a zero quotient that of the exact one.
    rest = b.select(b.isNonzero(rest), rest, b.make<math::CopySignOp>(zero, x[1]));
    quotient = b.make<math::CopySignOp>(quotient, b.make<arith::DivFOp>(x[0], x[1]));
  } else if (x.type.is(Class::Signed)) {
    // The hardware traps on 0, and on -1 with the least dividend.
    Val isMinusOne = b(x[1]).equals(-1), isSafe = b.isNonzero(x[1]) & ~isMinusOne;
    Value divisor = b.select(isSafe, x[1], one);
    rest = b.make<arith::RemSIOp>(x[0], divisor);
    quotient = b.select(isSafe, b.make<arith::DivSIOp>(x[0], divisor), b(x[0]) * x[1]);
  } else {
    Value divisor = b.select(b.isNonzero(x[1]), x[1], one);
    return {b.select(b.isNonzero(x[1]), b(x[0]) / divisor, zero), b(x[0]) % divisor};
  }
  Val overshoots = b.isNonzero(rest) & ~isLess(x, rest, zero).equals(isLess(x, x[1], zero));
  return {b.select(overshoots, subtractNumbers(b, quotient, one), quotient),
          b.select(overshoots, addNumbers(b, rest, x[1]), rest)};
}

Number hypot(Operands &x) {
  if (x.isComplex())
    x.refuseType();
  Value pair = x.b.make<complex::CreateOp>(ComplexType::get(x[0].getType()), x[0], x[1]);
  return x.same(x.b.make<complex::AbsOp>(pair));
}

/// MLIR folds the origin to NaN. A unit with the sign of `across` has the angle that C gives there.
Value angleOf(Operands &x, Value up, Value across) {
  auto isZero = [&](Value side) {
    return x.b(x.b.make<arith::CmpFOp>(RealTest::OEQ, side, x.constant(0)));
  };
  Value unit = x.b.make<math::CopySignOp>(x.constant(1), across);
  return x.b.make<math::Atan2Op>(up, x.b.select(isZero(up) & isZero(across), unit, across));
}

Number arctan2(Operands &x) {
  if (x.isComplex())
    x.refuseType();
  return x.same(angleOf(x, x[0], x[1]));
}

Number angle(Operands &x) {
  return x.real(x.isComplex() ? Value(x.b.make<complex::AngleOp>(x[0]))
                              : angleOf(x, x.constant(0), x[0]));
}

Number invert(Operands &x) {
  if (x.type.isInexact())
    x.refuseType();
  return x.same(x.b.make<arith::XOrIOp>(x[0], x.constant(-1)));
}

Number clip(Operands &x) {
  x.values = {extremum<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(x).value, x[2]};
  return extremum<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(x);
}

struct Function {
  unsigned arity;
  Domain domain;
  Number (*emit)(Operands &);
};

const llvm::StringMap<Function> &functions() {
  using enum Domain;
  namespace a = arith;
  namespace c = complex;
  namespace m = math;
  static const llvm::StringMap<Function> table{
      {"add", {2, Common, [](Operands &x) { return x.same(addNumbers(x.b, x[0], x[1])); }}},
      {"multiply",
       {2, Common, [](Operands &x) { return x.same(multiplyNumbers(x.b, x[0], x[1])); }}},
      {"square",
       {1, Arithmetic, [](Operands &x) { return x.same(multiplyNumbers(x.b, x[0], x[0])); }}},
      {"subtract", {2, Common, subtract}},
      {"negative", {1, Common, subtract}},
      {"positive", {1, Common, [](Operands &x) { return x.same(x[0]); }}},
      {"divide", {2, Quotient, transcendental<a::DivFOp, c::DivOp>}},
      {"floor_divide", {2, Arithmetic, [](Operands &x) { return x.same(divideDown(x).first); }}},
      {"remainder", {2, Arithmetic, [](Operands &x) { return x.same(divideDown(x).second); }}},
      {"power", {2, Arithmetic, power}},
      {"absolute", {1, Common, absolute}},
      {"sign", {1, Arithmetic, sign}},
      {"minimum", {2, Common, extremum<a::MinimumFOp, a::MinSIOp, a::MinUIOp>}},
      {"maximum", {2, Common, extremum<a::MaximumFOp, a::MaxSIOp, a::MaxUIOp>}},
      {"fmin", {2, Common, extremum<a::MinNumFOp, a::MinSIOp, a::MinUIOp>}},
      {"fmax", {2, Common, extremum<a::MaxNumFOp, a::MaxSIOp, a::MaxUIOp>}},
      {"clip", {3, Common, clip}},

      {"sqrt", {1, Inexact, transcendental<m::SqrtOp, c::SqrtOp>}},
      {"cbrt", {1, Inexact, transcendental<m::CbrtOp>}},
      {"exp", {1, Inexact, transcendental<m::ExpOp, c::ExpOp>}},
      {"exp2", {1, Inexact, transcendental<m::Exp2Op>}},
      {"expm1", {1, Inexact, transcendental<m::ExpM1Op, c::Expm1Op>}},
      {"log", {1, Inexact, transcendental<m::LogOp, c::LogOp>}},
      {"log2", {1, Inexact, transcendental<m::Log2Op>}},
      {"log10", {1, Inexact, transcendental<m::Log10Op>}},
      {"log1p", {1, Inexact, transcendental<m::Log1pOp, c::Log1pOp>}},
      {"sin", {1, Inexact, transcendental<m::SinOp, c::SinOp>}},
      {"cos", {1, Inexact, transcendental<m::CosOp, c::CosOp>}},
      {"tan", {1, Inexact, transcendental<m::TanOp, c::TanOp>}},
      {"arcsin", {1, Inexact, transcendental<m::AsinOp>}},
      {"arccos", {1, Inexact, transcendental<m::AcosOp>}},
      {"arctan", {1, Inexact, transcendental<m::AtanOp>}},
      {"arctan2", {2, Inexact, arctan2}},
      {"sinh", {1, Inexact, transcendental<m::SinhOp>}},
      {"cosh", {1, Inexact, transcendental<m::CoshOp>}},
      {"tanh", {1, Inexact, transcendental<m::TanhOp, c::TanhOp>}},
      {"arcsinh", {1, Inexact, transcendental<m::AsinhOp>}},
      {"arccosh", {1, Inexact, transcendental<m::AcoshOp>}},
      {"arctanh", {1, Inexact, transcendental<m::AtanhOp>}},
      {"erf", {1, Inexact, transcendental<m::ErfOp>}},
      {"copysign", {2, Inexact, transcendental<m::CopySignOp>}},
      {"hypot", {2, Inexact, hypot}},
      {"rint", {1, Inexact, transcendental<m::RoundEvenOp>}},
      {"round", {1, Common, rounding<m::RoundEvenOp>}},
      {"floor", {1, Common, rounding<m::FloorOp>}},
      {"ceil", {1, Common, rounding<m::CeilOp>}},
      {"trunc", {1, Common, rounding<m::TruncOp>}},

      {"conjugate",
       {1, Arithmetic,
        [](Operands &x) { return x.same(x.isComplex() ? x.b.make<c::ConjOp>(x[0]) : x[0]); }}},
      {"real",
       {1, Common,
        [](Operands &x) { return x.real(x.isComplex() ? x.b.make<c::ReOp>(x[0]) : x[0]); }}},
      {"imag",
       {1, Common,
        [](Operands &x) {
          return x.real(x.isComplex() ? x.b.make<c::ImOp>(x[0]) : x.constant(0));
        }}},
      {"angle", {1, Inexact, angle}},

      {"isnan", {1, Common, classify<m::IsNaNOp>}},
      {"isinf", {1, Common, classify<m::IsInfOp>}},
      {"isfinite", {1, Common, isFinite}},
      {"equal", {2, Compared, comparison<RealTest::OEQ, IntegerTest::eq>}},
      {"not_equal", {2, Compared, comparison<RealTest::UNE, IntegerTest::ne>}},
      {"less", {2, Compared, comparison<RealTest::OLT, IntegerTest::slt, IntegerTest::ult>}},
      {"less_equal", {2, Compared, comparison<RealTest::OLE, IntegerTest::sle, IntegerTest::ule>}},
      {"greater", {2, Compared, comparison<RealTest::OGT, IntegerTest::sgt, IntegerTest::ugt>}},
      {"greater_equal",
       {2, Compared, comparison<RealTest::OGE, IntegerTest::sge, IntegerTest::uge>}},

      {"bitwise_and", {2, Common, bitwise<a::AndIOp>}},
      {"bitwise_or", {2, Common, bitwise<a::OrIOp>}},
      {"bitwise_xor", {2, Common, bitwise<a::XOrIOp>}},
      {"invert", {1, Common, invert}},
      {"logical_and", {2, Truth, bitwise<a::AndIOp>}},
      {"logical_or", {2, Truth, bitwise<a::OrIOp>}},
      {"logical_xor", {2, Truth, bitwise<a::XOrIOp>}},
      {"logical_not", {1, Truth, invert}},
  };
  return table;
}

StringRef canonicalName(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Cases({"abs", "fabs"}, "absolute")
      .Case("conj", "conjugate")
      .Case("true_divide", "divide")
      .Case("mod", "remainder")
      .Case("pow", "power")
      .Default(name);
}

ValueType typeFor(Domain domain, ArrayRef<Number> arguments) {
  ValueType type = arguments.front().type;
  for (const Number &argument : arguments)
    type = promote(type, argument.type);
  auto isPlainInteger = [](const Number &number) {
    return number.type.isWeak && number.type.is(Class::Signed);
  };
  auto isInexact = [](const Number &number) { return number.type.isInexact(); };
  auto isUint64 = [](const Number &number) { return number.type.element == ElementType::U64; };
  switch (domain) {
  case Domain::Arithmetic:
    return type.is(Class::Bool) ? ValueType{ElementType::I8, type.isWeak} : type;
  case Domain::Inexact:
    return inexact(type);
  case Domain::Quotient:
    return type.isInexact() ? type : ValueType{ElementType::F64, type.isWeak};
  case Domain::Compared:
    if (llvm::any_of(arguments, isUint64) && llvm::none_of(arguments, isInexact))
      return {ElementType::U64, type.isWeak};
    return !type.isInexact() && byteSize(type.element) < 8 &&
                   llvm::any_of(arguments, isPlainInteger)
               ? ValueType{ElementType::I64}
               : type;
  case Domain::Truth:
    return {ElementType::Bool, type.isWeak};
  default:
    return type;
  }
}

} // namespace

std::optional<ElementType> castNamed(std::string_view name) {
#define TENUIS_MATCH(Name, spelling, ...)                                                          \
  if (name == (spelling))                                                                          \
    return ElementType::Name;
  TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_MATCH)
#undef TENUIS_MATCH
  return std::nullopt;
}

bool isFunction(std::string_view name) {
  return name == "where" || name == "stored" || castNamed(name) ||
         functions().contains(canonicalName(name));
}

Number Arithmetic::literal(const Scalar &value, bool isWeak) {
  MLIRContext *context = b.getContext();
  return {b.constant(attributeOf(context, value), mlirTypeOf(context, value.type())),
          {value.type(), isWeak},
          value};
}

Number Arithmetic::convert(const Number &number, ValueType type) {
  if (number.type.element == type.element)
    return {number.value, type, number.literal};
  std::optional<Scalar> exact =
      number.literal ? number.literal->convertedTo(type.element) : std::nullopt;
  if (exact)
    return literal(*exact, type.isWeak);
  if (number.type.isWeak && !number.type.isInexact() && !type.isInexact() &&
      !type.is(Class::Bool)) {
    if (number.literal)
      fail(Error::Kind::Type, "cannot take ", number.literal->str(), ", which ",
           nameOf(type.element), " does not hold");
    if (number.operand)
      narrowings.push_back({*number.operand, type.element});
  }
  return {castNumber(b, number.value, mlirTypeOf(b.getContext(), type.element),
                     number.type.is(Class::Unsigned), type.is(Class::Unsigned)),
          type};
}

Number Arithmetic::call(std::string_view function, ArrayRef<Number> arguments) {
  Number result = apply(function, arguments);
  SmallVector<Value> inherited =
      llvm::map_to_vector(arguments, [](const Number &number) { return number.hasNegativePower; });
  if (function == "where" && (inherited[1] || inherited[2])) {
    auto orFalse = [&](Value holds) { return holds ? holds : Value(b.boolean(false)); };
    inherited = {inherited[0], b.select(convert(arguments[0], {ElementType::Bool}).value,
                                        orFalse(inherited[1]), orFalse(inherited[2]))};
  }
  for (Value holds : inherited)
    if (holds)
      result.hasNegativePower =
          result.hasNegativePower ? Value(b(holds) | result.hasNegativePower) : holds;
  return result;
}

Number Arithmetic::apply(std::string_view function, ArrayRef<Number> arguments) {
  auto requireArity = [&](size_t arity) {
    if (arguments.size() != arity)
      refuse("takes ", arity, arity == 1 ? " argument" : " arguments", ", not ", arguments.size());
  };
  if (std::optional<ElementType> target = castNamed(function)) {
    requireArity(1);
    return convert(arguments[0], {*target});
  }
  if (function == "where") {
    requireArity(3);
    ValueType type = typeFor(Domain::Common, arguments.drop_front());
    type.isWeak &= arguments[0].type.isWeak;
    return {b.select(convert(arguments[0], {ElementType::Bool}).value,
                     convert(arguments[1], type).value, convert(arguments[2], type).value),
            type};
  }
  const Function &known = functions().at(canonicalName(function));
  requireArity(known.arity);
  Operands operands{b, typeFor(known.domain, arguments), {}, arguments};
  for (const Number &argument : arguments) {
    bool keepsSign = known.domain == Domain::Compared && argument.type.is(Class::Signed) &&
                     operands.type.element == ElementType::U64;
    operands.values.push_back(
        convert(argument, keepsSign ? ValueType{ElementType::I64} : operands.type).value);
  }
  return known.emit(operands);
}

} // namespace tenuis::notation

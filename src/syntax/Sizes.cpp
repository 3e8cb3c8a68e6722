#include "syntax/Sizes.h"

#include "format/Fail.h"

#include <algorithm>
#include <utility>

namespace tenuis::notation {

namespace {

constexpr int64_t unknown = -1;
using Wide = __int128;

class Inference {
public:
  Inference(const Program &program, std::span<const Shape *const> shapes, const GivenSizes &given)
      : program(program), sources(program.indices.size()) {
    sizes.indices.assign(program.indices.size(), unknown);
    sizes.shapes.reserve(program.tensors.size());
    for (const TensorName &tensor : program.tensors) {
      const Shape *shape =
          sizes.shapes.size() < shapes.size() ? shapes[sizes.shapes.size()] : nullptr;
      if (shape && shape->size() != tensor.rank)
        program.refuseAt(tensor.place,
                         concat("'", tensor.name, "' has ", tensor.rank,
                                " subscripts, but its shape is (", join(*shape, ", "), ")"));
      sizes.shapes.push_back(shape ? *shape : Shape(tensor.rank, unknown));
    }
    for (const auto &[name, size] : given) {
      if (size < 0 || std::ranges::count(program.indices, name, &IndexUse::name) == 0)
        refuse("a size is given for '", name, "', but ",
               size < 0 ? "it is negative" : "the expression has no such index");
      for (const IndexUse &index : program.indices)
        if (index.name == name)
          sizes.indices[index.number] = size;
    }
  }

  Sizes run() {
    // A cotangent must have its result's shape, and so has no say in that.
    statements = std::span(program.statements.begin(),
                           std::ranges::find_if(program.statements, &Statement::isDerived));
    do {
      while (sweep(&Inference::unify))
        ;
    } while (sweep(&Inference::limit) && commitLimits());
    if (statements.size() < program.statements.size()) {
      statements = program.statements;
      while (sweep(&Inference::unify))
        ;
    }
    for (const IndexUse &index : program.indices)
      if (sizes.indices[index.number] == unknown)
        program.refuseAt(index.place,
                         concat("the size of index '", index.name,
                                "' cannot be inferred; give it, as in --size ", index.name, "=32"));
    sweep(&Inference::widen);
    sweep(&Inference::check);
    for (const Statement &statement : program.statements)
      walk(statement.value, [&](const Expr &expr) { checkReduction(expr); });
    return std::move(sizes);
  }

private:
  using Rule = bool (Inference::*)(const Expr &access, const Subscript &subscript, int64_t &size);

  /// Applies a rule to every subscript, and tells whether it found anything new.
  bool sweep(Rule rule) {
    bool changed = false;
    auto visit = [&](const Expr &access) {
      for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension)
        changed |= (this->*rule)(access, access.subscripts[dimension],
                                 sizes.shapes[access.tensor][dimension]);
    };
    for (const Statement &statement : statements) {
      walk(statement.value, visit);
      visit(statement.target);
    }
    return changed;
  }

  bool unify(const Expr &access, const Subscript &subscript, int64_t &size) {
    if (!subscript.isPlain() && !subscript.dimension)
      return false;
    const IndexUse &index =
        subscript.dimension ? program.indices[*subscript.dimension] : subscript.terms.front().index;
    int64_t &extent = sizes.indices[index.number];
    if (extent == size)
      return false;
    if (extent != unknown && size != unknown) {
      const Expr *source = sources[index.number];
      program.refuseAt(index.place,
                       concat("index '", index.name, "' has size ", size, " in '", access.name,
                              "' but ", extent,
                              source ? concat(" in '", source->name, "'") : " elsewhere",
                              "; give unrelated dimensions different indices"));
    }
    if (extent == unknown)
      sources[index.number] = &access;
    extent = size = std::max(extent, size);
    return true;
  }

  /// The least and the greatest value of the terms whose sizes are known.
  std::pair<Wide, Wide> rangeOf(const Subscript &subscript) const {
    Wide low = subscript.constant, high = subscript.constant;
    for (const auto &[index, coefficient] : subscript.terms)
      (coefficient < 0 ? low : high) +=
          std::clamp(Wide{coefficient} * std::max<int64_t>(sizes.indices[index.number] - 1, 0),
                     -(Wide{1} << 64), Wide{1} << 64);
    return {low, high};
  }

  /// An index seen only in compound subscripts takes the largest size that stays in range.
  bool limit(const Expr &, const Subscript &subscript, int64_t &size) {
    auto isOpen = [&](const Subscript::Term &term) {
      return sizes.indices[term.index.number] == unknown;
    };
    if (size == unknown || subscript.dimension ||
        std::ranges::count_if(subscript.terms, isOpen) != 1)
      return false;
    const auto &[index, coefficient] = *std::ranges::find_if(subscript.terms, isOpen);
    auto [low, high] = rangeOf(subscript);
    Wide room = coefficient > 0 ? size - 1 - high : low;
    auto most = static_cast<int64_t>(
        room < 0 ? 0 : std::min<Wide>(room / std::abs(coefficient) + 1, INT64_MAX));
    int64_t &least = limits.try_emplace(index.number, most).first->second;
    least = std::min(least, most);
    return true;
  }

  bool commitLimits() {
    for (auto [index, size] : std::exchange(limits, {}))
      sizes.indices[index] = size;
    return true;
  }

  /// An operand without a shape is as large as its compound subscripts need.
  bool widen(const Expr &access, const Subscript &subscript, int64_t &size) {
    if (size == unknown || std::ranges::count(widened, &size)) {
      widened.push_back(&size);
      size = static_cast<int64_t>(
          std::clamp<Wide>(rangeOf(subscript).second + 1, std::max<int64_t>(size, 0), INT64_MAX));
    }
    return false;
  }

  bool check(const Expr &access, const Subscript &subscript, int64_t &size) {
    auto isEmpty = [&](const Subscript::Term &term) {
      return sizes.indices[term.index.number] == 0;
    };
    if (subscript.isPlain() || subscript.dimension || subscript.isGuarded ||
        std::ranges::any_of(subscript.terms, isEmpty))
      return false;
    auto [low, high] = rangeOf(subscript);
    if (low < 0 || high >= size)
      program.refuseAt(
          subscript.place,
          concat("this subscript reaches ",
                 static_cast<int64_t>(std::clamp<Wide>(low < 0 ? low : high, INT64_MIN, INT64_MAX)),
                 ", but that dimension of '", access.name, "' has size ", size));
    return false;
  }

  void checkReduction(const Expr &expr) const {
    if (expr.kind != Expr::Kind::Reduction ||
        (expr.name != "min" && expr.name != "max" && !expr.findsPlace()))
      return;
    for (const IndexUse &index : expr.indices)
      if (sizes.indices[index.number] == 0)
        program.refuseAt(index.place, concat("index '", index.name, "' has size 0, and ", expr.name,
                                             " of nothing has no value"));
  }

  const Program &program;
  /// Those that the rules see.
  std::span<const Statement> statements;
  Sizes sizes;
  /// For each index, the access that gave its size.
  std::vector<const Expr *> sources;
  std::map<unsigned, int64_t> limits;
  std::vector<const int64_t *> widened;
};

} // namespace

Sizes inferSizes(const Program &program, std::span<const Shape *const> shapes,
                 const GivenSizes &given) {
  return Inference(program, shapes, given).run();
}

} // namespace tenuis::notation

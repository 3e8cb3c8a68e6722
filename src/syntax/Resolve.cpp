// Makes the implicit sums explicit, and gives every tensor and index its number.

#include "format/Encoding.h"
#include "format/Fail.h"
#include "syntax/Syntax.h"

#include "syntax/RangeChecks.h"
#include <algorithm>
#include <map>
#include <set>

namespace tenuis::notation {

namespace {

using Kind = Expr::Kind;
using Scope = std::map<std::string, unsigned>;

bool isSum(const Expr &expr) {
  return expr.isOperator && (expr.name == "add" || expr.name == "subtract");
}

template <typename Node, typename Visit>
void forEachOwnIndex(Node &expr, const Visit &visit) {
  for (auto &subscript : expr.subscripts)
    for (auto &term : subscript.terms)
      visit(term.index);
  if (expr.kind == Kind::Index || expr.kind == Kind::Top)
    visit(expr.indices.front());
}

/// Also those in the elements that its subscripts gather, or in a call's arguments.
template <typename Visit>
void forEachIndexInside(const Expr &expr, const Visit &visit) {
  walk(expr, [&](const Expr &part) { forEachOwnIndex(part, visit); });
}

/// The first use of each index that `bound` and the reductions inside leave free.
void findFree(const Expr &expr, std::set<std::string> bound, std::vector<IndexUse> &free) {
  if (expr.kind == Kind::Reduction)
    for (const IndexUse &index : expr.indices)
      bound.insert(index.name);
  forEachOwnIndex(expr, [&](const IndexUse &index) {
    if (!bound.contains(index.name) &&
        std::ranges::none_of(free, [&](const IndexUse &seen) { return seen.name == index.name; }))
      free.push_back(index);
  });
  for (const Expr &argument : expr.arguments)
    findFree(argument, bound, free);
}

/// Whether the index subscripts a factor of the term, or every addend of a bracketed one.
bool reachesWhole(const Expr &term, const std::string &index) {
  auto reaches = [&](const Expr &part) { return reachesWhole(part, index); };
  auto mentions = [&](const Expr &part) {
    bool found = false;
    forEachIndexInside(part, [&](const IndexUse &use) { found |= use.name == index; });
    return found;
  };
  if (term.kind == Kind::Access)
    return mentions(term);
  // A condition and a selection are factors of 0 or 1.
  if (term.isCallOf("keep"))
    return mentions(term.arguments[0]) || reaches(term.arguments[1]);
  if (term.kind == Kind::Top)
    return term.indices.front().name == index;
  if (isSum(term))
    return std::ranges::all_of(term.arguments, reaches);
  if (term.isOperator && (term.name == "multiply" || term.name == "divide"))
    return std::ranges::any_of(term.arguments, reaches);
  return term.isOperator && (term.name == "negative" || term.name == "power") &&
         reaches(term.arguments.front());
}

/// Turns `P[...] += x` into an assignment to every element of P. A dimension that its subscript
/// does not simply count through gets a new index, named as no index of the user's can be.
void expandUpdate(Statement &statement) {
  Expr &target = statement.target;
  Expr left = target;
  Expr update{.kind = Kind::Call, .place = statement.value.place, .name = statement.update};
  std::map<std::string, int> uses;
  forEachIndexInside(left, [&](const IndexUse &index) {
    if (++uses[index.name] == 1)
      update.indices.push_back(index);
  });
  for (size_t dimension = 0; dimension < target.subscripts.size(); ++dimension) {
    Subscript &subscript = target.subscripts[dimension];
    if (subscript.isPlain() && uses[subscript.terms.front().index.name] == 1) {
      std::erase_if(update.indices, [&](const IndexUse &index) {
        return index.name == subscript.terms.front().index.name;
      });
      continue;
    }
    update.kind = Kind::Update;
    subscript = {.terms = {{{concat(target.name, ".", dimension), subscript.place}, 1}},
                 .place = subscript.place};
  }
  target.arguments.clear();
  update.arguments.push_back(target);
  if (update.kind == Kind::Update)
    update.arguments.push_back(std::move(left));
  update.arguments.push_back(std::move(statement.value));
  statement.value = std::move(update);
}

/// A name in a subscript is an index, unless it is a number that comes from `argmax` or `argmin`.
void gatherByPlaces(Expr &access, const Names &places) {
  for (Subscript &subscript : access.subscripts)
    std::erase_if(subscript.terms, [&](const Subscript::Term &term) {
      if (!places.contains(term.index.name))
        return false;
      subscript.gathers.push_back({access.arguments.size(), term.coefficient});
      access.arguments.push_back(
          {.kind = Kind::Access, .place = term.index.place, .name = term.index.name});
      return true;
    });
}

class Resolver {
public:
  Resolver(Program &program, const Names &recurring) : program(program), recurring(recurring) {}

  void run() {
    Names places;
    for (Statement &statement : program.statements) {
      for (Expr *side : {&statement.value, statement.update.empty() ? nullptr : &statement.target})
        if (side)
          walk(*side, [&](Expr &access) { gatherByPlaces(access, places); });
      if (statement.target.subscripts.empty())
        walk(statement.value, [&](const Expr &expr) {
          if (expr.findsPlace() || (expr.kind == Kind::Access && places.contains(expr.name)))
            places.insert(statement.target.name);
        });
      findIndexValues(statement);
      addImplicitSums(statement.value, statement.target);
      if (!statement.update.empty())
        expandUpdate(statement);
    }
    numberTensors();
    findResults();
    for (Statement &statement : program.statements) {
      Scope scope;
      statement.firstIndex = program.indices.size();
      forEachOwnIndex(statement.target, [&](IndexUse &index) {
        if (!scope.contains(index.name))
          declare(index, scope);
      });
      numberIndices(statement.target, scope);
      numberIndices(statement.value, scope);
      statement.endIndex = program.indices.size();
      if (statement.recurs)
        requireOtherElements(statement);
      for (const RangeCheck &check : rangeChecksOf(program, statement)) {
        const_cast<Subscript &>(check.subscript()).isGuarded = check.isGuarded();
        program.hasLateChecks |= check.isLate;
      }
    }
  }

private:
  /// A bare name is an index if the statement uses it as one anywhere.
  static void findIndexValues(Statement &statement) {
    std::set<std::string> indices;
    auto collect = [&](const Expr &expr) {
      forEachOwnIndex(expr, [&](const IndexUse &index) { indices.insert(index.name); });
      for (const IndexUse &index : expr.indices)
        indices.insert(index.name);
    };
    walk(statement.target, collect);
    walk(statement.value, collect);
    std::set<const Expr *> counts;
    walk(statement.value, [&](Expr &expr) {
      if (expr.kind == Kind::Top)
        counts.insert(&expr.arguments[1]);
      if (expr.kind == Kind::Access && expr.subscripts.empty() && indices.contains(expr.name) &&
          !counts.contains(&expr))
        expr = {.kind = Kind::Index, .place = expr.place, .indices = {{expr.name, expr.place}}};
    });
  }

  void addImplicitSums(Expr &term, const Expr &target) {
    if (isSum(term) && !term.isBracketed) {
      for (Expr &side : term.arguments)
        addImplicitSums(side, target);
      return;
    }
    std::set<std::string> kept;
    forEachIndexInside(target, [&](const IndexUse &index) { kept.insert(index.name); });
    Expr sum{.kind = Kind::Reduction, .place = term.place};
    findFree(term, kept, sum.indices);
    for (const IndexUse &index : sum.indices)
      if (!reachesWhole(term, index.name))
        program.refuseAt(index.place,
                         concat("index '", index.name, "' is not on the left, and it is unclear ",
                                "what to sum over it; write sum(", index.name, ": ...)"));
    if (sum.indices.empty())
      return;
    sum.arguments.push_back(std::move(term));
    term = std::move(sum);
  }

  void numberTensors() {
    std::map<std::string, size_t> assignedBy;
    for (const Statement &statement : program.statements)
      if (!assignedBy.emplace(statement.target.name, assignedBy.size()).second)
        program.refuseAt(statement.target.place,
                         concat("'", statement.target.name, "' is assigned twice; use a new name"));

    for (Statement &statement : program.statements)
      statement.recurs = recurring.contains(statement.target.name);
    // A name that is read before its statement has ended is an operand, unless that one recurs.
    Scope operands;
    auto forEachAccess = [&](auto visit) {
      for (size_t number = 0; number < program.statements.size(); ++number)
        walk(program.statements[number].value, [&](Expr &expr) {
          auto assigned = assignedBy.find(expr.name);
          if (expr.kind == Kind::Access)
            visit(expr, assigned != assignedBy.end() &&
                            assigned->second < number + program.statements[number].recurs);
        });
    };
    forEachAccess([&](Expr &access, bool isResult) {
      if (!isResult && operands.emplace(access.name, operands.size()).second)
        addTensor(access);
      if (operands.size() > maxOperands)
        program.refuseAt(access.place, concat("too many operands; the limit is ", maxOperands));
    });
    program.operandCount = operands.size();
    findPossibleRecurrences(operands);
    for (Statement &statement : program.statements) {
      statement.target.tensor = program.tensors.size();
      addTensor(statement.target);
    }
    forEachAccess([&](Expr &access, bool isResult) {
      access.tensor =
          isResult ? program.operandCount + assignedBy[access.name] : operands[access.name];
      unsigned rank = program.tensors[access.tensor].rank;
      if (access.subscripts.size() != rank)
        program.refuseAt(access.place, concat("'", access.name, "' has ", access.subscripts.size(),
                                              " subscripts here but ", rank, " at its first use"));
    });
  }

  void findPossibleRecurrences(const Scope &operands) {
    Names readBefore;
    for (const Statement &statement : program.statements) {
      const std::string &name = statement.target.name;
      if (statement.update.empty() && operands.contains(name) && !readBefore.contains(name))
        program.mayRecur.insert(name);
      walk(statement.value, [&](const Expr &expr) {
        if (expr.kind == Kind::Access)
          readBefore.insert(expr.name);
      });
    }
  }

  /// The order itself depends on the operands' fills, and is for the compiler to show.
  void requireOtherElements(const Statement &statement) const {
    auto isSame = [](const Subscript &read, const Subscript &written) {
      return read.isPlain() && read.terms[0].index.number == written.terms[0].index.number;
    };
    walk(statement.value, [&](const Expr &expr) {
      if (expr.kind == Kind::Access && expr.tensor == statement.target.tensor &&
          std::ranges::equal(expr.subscripts, statement.target.subscripts, isSame))
        program.refuseRecurrence(expr);
    });
  }

  void findResults() {
    if (program.returned.empty())
      program.results.push_back(program.statements.back().target.tensor);
    for (const Expr &returned : program.returned) {
      auto reject = [&](std::string_view cause) {
        program.refuseAt(returned.place, concat("'", returned.name, "' ", cause));
      };
      // From the end, since an operand that is updated has the name of its new value.
      auto found = std::ranges::find(program.tensors.rbegin(), program.tensors.rend(),
                                     returned.name, &TensorName::name);
      if (found == program.tensors.rend())
        reject("is returned, but no statement assigns it");
      auto tensor = static_cast<unsigned>(program.tensors.rend() - found - 1);
      if (tensor < program.operandCount)
        reject("is an operand; only what a statement assigns can be returned");
      if (program.resultNumber(tensor))
        reject("is returned twice");
      program.results.push_back(tensor);
    }
  }

  void addTensor(const Expr &access) {
    if (access.subscripts.size() > maxRank)
      program.refuseAt(access.place, concat("too many subscripts; the limit is ", maxRank));
    program.tensors.push_back(
        {access.name, static_cast<unsigned>(access.subscripts.size()), access.place});
  }

  void declare(IndexUse &index, Scope &scope) {
    scope[index.name] = index.number = program.indices.size();
    program.indices.push_back(index);
  }

  void numberIndices(Expr &expr, Scope scope) {
    if (expr.bindsIndices()) {
      // These hide any outer indices of the same names, as in A[i,j] / sum(j: A[i,j]).
      size_t firstOwn = program.indices.size();
      for (IndexUse &index : expr.indices) {
        if (scope.contains(index.name) && scope[index.name] >= firstOwn)
          program.refuseAt(index.place, concat("index '", index.name, "' is listed twice"));
        declare(index, scope);
      }
    }
    forEachOwnIndex(expr, [&](IndexUse &index) { index.number = scope.at(index.name); });
    for (size_t dimension = 0; Subscript &subscript : expr.subscripts) {
      IndexUse hidden{concat(expr.name, ".", dimension++), subscript.place};
      if (subscript.gathers.empty())
        continue;
      subscript.dimension = hidden.number = program.indices.size();
      program.indices.push_back(std::move(hidden));
    }
    for (Expr &argument : expr.arguments)
      numberIndices(argument, scope);
  }

  Program &program;
  const Names &recurring;
};

} // namespace

void resolveNames(Program &program, const Names &recurring) { Resolver(program, recurring).run(); }

} // namespace tenuis::notation

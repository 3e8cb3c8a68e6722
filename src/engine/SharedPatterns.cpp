#include "engine/SharedPatterns.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace tenuis {

using namespace notation;

namespace {

/// A long sum is not to cost a comparison for every two of its terms.
constexpr size_t mostComparedWithOne = 8;

/// Different patterns mostly differ at once, and equal ones cost far less to compare than to merge.
bool haveOnePattern(const Storage &one, const Storage &other) {
  auto isSame = [](const Buffer &left, const Buffer &right) {
    return left.bytes() == right.bytes() &&
           (left.data() == right.data() ||
            std::memcmp(left.data(), right.data(), left.bytes()) == 0);
  };
  size_t arrays = one.layout().values();
  return !one.isDense() && one.entryCount() > 0 && one.entryCount() == other.entryCount() &&
         one.shape() == other.shape() && one.encoding() == other.encoding() &&
         std::ranges::equal(one.fields().first(arrays), other.fields().first(arrays), isSame);
}

} // namespace

SharedPatterns::SharedPatterns(const Program &program) {
  std::map<std::vector<std::string>, std::set<unsigned>> bySubscripts;
  for (const Statement &statement : program.statements)
    walk(statement.value, [&](const Expr &access) {
      if (access.subscripts.empty() || access.tensor >= program.operandCount ||
          !std::ranges::all_of(access.subscripts, &notation::Subscript::isPlain))
        return;
      std::vector<std::string> names;
      names.reserve(access.subscripts.size());
      for (const notation::Subscript &subscript : access.subscripts)
        names.push_back(subscript.terms.front().index.name);
      bySubscripts[names].insert(access.tensor);
    });
  std::set<std::pair<unsigned, unsigned>> pairs;
  for (const auto &[names, alike] : bySubscripts) {
    std::vector<unsigned> earlier;
    for (unsigned operand : alike) {
      for (unsigned other : earlier)
        pairs.emplace(other, operand);
      if (earlier.size() < mostComparedWithOne)
        earlier.push_back(operand);
    }
  }
  pairs_.assign(pairs.begin(), pairs.end());
}

void SharedPatterns::find(std::span<const Operand> operands, std::span<OperandFacts> facts) const {
  for (auto [earlier, later] : pairs_)
    if (!facts[earlier].patternOf && !facts[later].patternOf &&
        haveOnePattern(*operands[earlier].tensor, *operands[later].tensor))
      facts[later].patternOf = earlier;
}

} // namespace tenuis

#include "notation/Einsum.h"

#include "format/Fail.h"
#include "notation/Promotion.h"
#include "syntax/Syntax.h"

#include <algorithm>

namespace tenuis::notation {

namespace {

/// A letter, or a name for one of the dimensions of `...`.
using Labels = std::vector<std::string>;

struct Term {
  Labels letters;
  /// The number of letters before `...`, if the term has one.
  std::optional<size_t> ellipsis;

  /// The dimensions of `...` are counted from the right, which is how ranks broadcast.
  [[nodiscard]] Labels expanded(size_t ellipsisRank) const {
    Labels labels = letters;
    for (size_t number = 0; number < ellipsisRank; ++number)
      labels.insert(labels.begin() + static_cast<ptrdiff_t>(*ellipsis), concat("axis", number));
    return labels;
  }
};

class Einsum {
public:
  Einsum(std::string_view subscripts, std::span<const Shape> shapes)
      : subscripts(subscripts), shapes(shapes) {}

  /// Leaves the types to the caller.
  EinsumStatement parse() {
    size_t arrow = subscripts.find("->");
    readInputs(subscripts.substr(0, arrow));
    for (size_t operand = 0; operand < inputs.size(); ++operand)
      readSizes(operand);
    Labels output = arrow == std::string_view::npos ? implicitOutput()
                                                    : explicitOutput(subscripts.substr(arrow + 2));
    for (size_t operand = 0; operand < inputs.size(); ++operand)
      for (size_t dimension = 0; dimension < inputs[operand].size(); ++dimension)
        if (std::string &label = inputs[operand][dimension];
            shapes[operand][dimension] != extents.at(label).size)
          label = "0";
    EinsumStatement statement{std::move(inputs), std::move(output)};
    for (const auto &[label, extent] : extents)
      statement.sizes[label] = extent.size;
    return statement;
  }

private:
  struct Extent {
    int64_t size;
    size_t operand;
  };

  template <typename... Parts>
  [[noreturn]] void reject(const Parts &...cause) const {
    refuse("einsum '", subscripts, "': ", cause...);
  }

  static std::string shown(const std::string &label) {
    return label.size() == 1 ? concat("subscript '", label, "'") : "a dimension of '...'";
  }

  [[nodiscard]] Term readTerm(std::string_view text) const {
    Term term;
    for (size_t at = 0; at < text.size(); ++at) {
      char next = text[at];
      if ((next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z')) {
        term.letters.emplace_back(1, next);
      } else if (text.substr(at).starts_with("...") && !term.ellipsis) {
        term.ellipsis = term.letters.size();
        at += 2;
      } else if (next != ' ') {
        reject("expected letters and at most one '...', but found '", text.substr(at), "'");
      }
    }
    return term;
  }

  void readInputs(std::string_view text) {
    size_t count = std::ranges::count(text, ',') + 1;
    if (count != shapes.size())
      reject("the subscripts are for ", count, " operands, but ", shapes.size(), " are given");
    for (const Shape &shape : shapes) {
      std::string_view own = text.substr(0, text.find(','));
      text.remove_prefix(std::min(own.size() + 1, text.size()));
      Term term = readTerm(own);
      size_t letters = term.letters.size();
      if (term.ellipsis ? letters > shape.size() : letters != shape.size())
        reject("operand ", inputs.size(), " has ", shape.size(), " dimensions, but '", own,
               "' names ", letters);
      for (const std::string &letter : term.letters)
        ++uses[letter];
      ellipsisRank = std::max(ellipsisRank, shape.size() - letters);
      inputs.push_back(term.expanded(shape.size() - letters));
    }
  }

  /// A size of 1 broadcasts between operands, but not within one.
  void readSizes(size_t operand) {
    std::map<std::string, int64_t> own;
    for (size_t dimension = 0; dimension < inputs[operand].size(); ++dimension) {
      const std::string &label = inputs[operand][dimension];
      int64_t size = shapes[operand][dimension];
      if (int64_t earlier = own.try_emplace(label, size).first->second; earlier != size)
        reject(shown(label), " has sizes ", earlier, " and ", size, " in operand ", operand);
      Extent &extent = extents.try_emplace(label, Extent{size, operand}).first->second;
      if (extent.size == 1)
        extent = {size, operand};
      else if (size != 1 && size != extent.size)
        reject(shown(label), " has size ", extent.size, " in operand ", extent.operand, " but ",
               size, " in operand ", operand);
    }
  }

  [[nodiscard]] Labels implicitOutput() const {
    Term term{.ellipsis = 0};
    for (const auto &[letter, count] : uses)
      if (count == 1)
        term.letters.push_back(letter);
    return term.expanded(ellipsisRank);
  }

  [[nodiscard]] Labels explicitOutput(std::string_view text) const {
    Term term = readTerm(text);
    for (const std::string &letter : term.letters) {
      if (!uses.contains(letter))
        reject("the output's ", shown(letter), " is in no operand");
      if (std::ranges::count(term.letters, letter) > 1)
        reject("the output repeats ", shown(letter));
    }
    if (ellipsisRank > 0 && !term.ellipsis)
      reject("the operands have dimensions under '...', so the output needs '...' too");
    return term.expanded(ellipsisRank);
  }

  std::string_view subscripts;
  std::span<const Shape> shapes;
  std::vector<Labels> inputs;
  std::map<std::string, int> uses;
  std::map<std::string, Extent> extents;
  size_t ellipsisRank = 0;
};

} // namespace

std::string einsumOperandName(size_t number) { return concat("operand", number); }

EinsumStatement translateEinsum(std::string_view subscripts, std::span<const Shape> shapes,
                                std::span<const ElementType> types) {
  EinsumStatement statement = Einsum(subscripts, shapes).parse();
  // As in NumPy, the highest class comes first: int8 and uint8 each fit float16, but int16 does
  // not.
  ValueType common{*std::ranges::max_element(types, {}, classOf)};
  for (ElementType type : types)
    common = promote(common, {type});
  statement.type = common.element;
  statement.needsWidening = types.size() > 2 && promote({types[0]}, {types[1]}) != common;
  return statement;
}

std::string EinsumStatement::product(std::vector<std::string> elements) const {
  if (needsWidening)
    elements.insert(elements.begin(), concat(nameOf(type), "(1)"));
  return join(elements, " * ");
}

std::string EinsumStatement::text() const {
  std::vector<std::string> elements;
  elements.reserve(inputs.size());
  for (const Labels &labels : inputs)
    elements.push_back(accessText(einsumOperandName(elements.size()), labels));
  return concat(accessText("result", output), " = ", product(std::move(elements)));
}

} // namespace tenuis::notation

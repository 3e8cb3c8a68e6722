#include "notation/Steps.h"

#include "format/Fail.h"
#include "notation/Einsum.h"

#include <algorithm>
#include <set>

namespace tenuis::notation {
namespace {

std::string indexName(size_t number, int64_t size) {
  return (size == 1 ? 'u' : 'i') + std::to_string(number);
}

Subscripts indicesOf(const Shape &shape) {
  Subscripts indices;
  for (int64_t size : shape)
    indices.push_back(indexName(indices.size(), size));
  return indices;
}

std::string elementOf(size_t operand) { return '{' + std::to_string(operand) + '}'; }

std::string shown(const Shape &shape) {
  return concat("(", join(shape, ", "), shape.size() == 1 ? ",)" : ")");
}

} // namespace

Shape broadcastShape(std::span<const Shape> shapes) {
  Shape common;
  for (const Shape &shape : shapes) {
    common.insert(common.begin(), std::max(shape.size(), common.size()) - common.size(), 1);
    for (auto size = common.end() - std::ssize(shape); int64_t own : shape) {
      if (*size != own && *size != 1 && own != 1) {
        std::vector<std::string> listed;
        for (const Shape &each : shapes)
          listed.push_back(concat("operand ", listed.size(), " has ", shown(each)));
        refuse("the shapes do not broadcast: ", join(listed, ", "));
      }
      *size = own == 1 ? *size : own;
      ++size;
    }
  }
  return common;
}

Step pointwiseStep(std::string right, std::span<const Shape> shapes) {
  Step step{.shape = broadcastShape(shapes), .right = std::move(right)};
  step.left = indicesOf(step.shape);
  for (const Shape &shape : shapes) {
    Subscripts &own = step.subscripts.emplace_back();
    for (size_t axis = step.shape.size() - shape.size(); int64_t size : shape) {
      own.push_back(size == step.shape[axis] ? step.left[axis] : "0");
      ++axis;
    }
  }
  return step;
}

Step reductionStep(std::string_view reduction, std::string_view term, const Shape &shape,
                   std::span<const unsigned> axes) {
  Step step{.right = std::string(term), .subscripts = {indicesOf(shape)}};
  std::string reduced;
  for (unsigned axis = 0; axis < shape.size(); ++axis) {
    const std::string &index = step.subscripts[0][axis];
    if (std::ranges::binary_search(axes, axis)) {
      reduced += reduced.empty() ? index : ',' + index;
    } else {
      step.shape.push_back(shape[axis]);
      step.left.push_back(index);
    }
  }
  if (!axes.empty())
    step.right = std::string(reduction) + '(' + reduced + ": " + step.right + ')';
  return step;
}

TypedStep einsumStep(std::string_view subscripts, std::span<const Shape> shapes,
                     std::span<const ElementType> types) {
  EinsumStatement statement = translateEinsum(subscripts, shapes, types);
  std::map<std::string, std::string> names{{"0", "0"}};
  Step step{.subscripts = std::move(statement.inputs)};
  std::vector<std::string> elements;
  for (Subscripts &own : step.subscripts) {
    elements.push_back(elementOf(elements.size()));
    for (std::string &label : own) {
      if (!names.contains(label))
        names.emplace(label, indexName(names.size() - 1, statement.sizes.at(label)));
      label = names.at(label);
    }
  }
  for (const std::string &label : statement.output) {
    step.shape.push_back(statement.sizes.at(label));
    step.left.push_back(names.at(label));
  }
  step.right = statement.product(std::move(elements));
  return {std::move(step), statement.type};
}

TypedStep matmulStep(const Shape &left, const Shape &right, std::array<ElementType, 2> types) {
  if (left.empty() || right.empty() || left.back() != right[std::max<size_t>(right.size(), 2) - 2])
    refuse("matmul: the left operand has shape ", shown(left), " and the right one ", shown(right),
           ", whose inner sizes must be equal");
  auto batchOf = [](const Shape &shape) {
    return Shape(shape.begin(), shape.end() - std::min<ptrdiff_t>(std::ssize(shape), 2));
  };
  broadcastShape(std::array{batchOf(left), batchOf(right)});
  std::string rows(left.size() > 1, 'i'), columns(right.size() > 1, 'j');
  return einsumStep("..." + rows + "k,...k" + columns + "->..." + rows + columns,
                    std::array{left, right}, types);
}

Step indexingStep(const Shape &shape, std::span<const AxisKey> keys, const Shape &listedShape) {
  Step step{.right = elementOf(0), .subscripts = std::vector<Subscripts>(1)};
  auto addIndex = [&](int64_t size) {
    step.shape.push_back(size);
    return step.left.emplace_back(concat(ownName, "_i", step.left.size()));
  };
  size_t arrays = std::ranges::count(keys, 1, &AxisKey::index), starts = 0;
  Subscripts own, listed;
  for (const AxisKey &key : keys) {
    if (const auto *array = std::get_if<ListedKey>(&key)) {
      if (listed.empty() && !array->empty())
        std::ranges::transform(listedShape, std::back_inserter(listed), addIndex);
      own.push_back(elementOf(step.subscripts.size()));
      Subscripts &inArray = step.subscripts.emplace_back(array->empty() ? 1 : 0, "0");
      for (std::optional<unsigned> dimension : *array)
        inArray.push_back(dimension ? listed.at(*dimension) : "0");
    } else if (const auto &cut = std::get<AxisCut>(key); cut.isAllOf(shape[own.size()])) {
      own.push_back(addIndex(cut.length));
    } else {
      own.push_back(elementOf(arrays + ++starts));
      if (!cut.dropsAxis)
        own.back() += concat(" + ", cut.step, " * ", step.sized.emplace_back(addIndex(cut.length)));
    }
  }
  step.subscripts.front() = std::move(own);
  step.subscripts.insert(step.subscripts.end(), starts, {"0"});
  return step;
}

bool mayGiveSparse(const Subscripts &left, std::span<const Subscripts> subscripts,
                   std::span<const unsigned> sparseRanks) {
  std::set<std::string_view> restricted;
  for (size_t operand = 0; operand < subscripts.size(); ++operand)
    if (sparseRanks[operand] > 0)
      restricted.insert(subscripts[operand].begin(), subscripts[operand].end());
  auto isRestricted = [&](const std::string &index) { return restricted.erase(index) > 0; };
  return !left.empty() &&
         (std::ranges::count(sparseRanks, 1) > 0 || std::ranges::count_if(left, isRestricted) > 1);
}

} // namespace tenuis::notation

// The entry points that look inside a whole tensor: `sparse_tensor.print` and `tensor.extract`.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "abi/Printing.h"
#include "format/Fail.h"
#include "runtime/Elements.h"
#include "runtime/Entries.h"

#include <cstdio>
#include <utility>

using namespace tenuis;

namespace {

void print(const std::string &text) { (void)std::fputs(text.c_str(), stdout); }

/// A sparse level may be padded with zeros, which are not entries.
bool isPadding(const Storage &tensor, int64_t position) {
  const LevelType &last = tensor.encoding().levelTypes.back();
  return last.isPadded() && !last.isFull() &&
         Scalar(tensor.type(), tensor.values().data(position)).isZero();
}

/// Positions and coordinates are shown as `vector.print` shows their type, so narrow ones have a
/// sign.
ElementType shownType(const Storage &tensor, const Field &field, const Buffer &buffer) {
  if (field.kind == FieldKind::Values)
    return tensor.type();
  return withIndexType(buffer.elementBytes(), []<typename Index>(Index) {
    return Scalar::of(std::make_signed_t<Index>()).type();
  });
}

/// Prints a part of a field, in one pair of parentheses for each batch level from `level` on.
void printNested(const Storage &tensor, unsigned number, unsigned level, int64_t first,
                 int64_t count) {
  print("( ");
  if (level < tensor.encoding().batchRank()) {
    int64_t size = tensor.levelShape()[level];
    for (int64_t batch = 0; batch < size; ++batch)
      printNested(tensor, number, level + 1, first + batch * (count / size), count / size);
  } else {
    const Field &field = tensor.layout().fields()[number];
    const Buffer &buffer = tensor.fields()[number];
    bool isPerValue =
        field.kind == FieldKind::Values ||
        (field.kind == FieldKind::Coordinates && field.level == tensor.encoding().lastLevel());
    const char *separator = "";
    for (int64_t index = first; index < first + count; ++index) {
      if (isPerValue && isPadding(tensor, index))
        continue;
      print(std::exchange(separator, ", "));
      printElement(shownType(tensor, field, buffer), buffer.data(index));
    }
  }
  print(" )");
}

/// Under batch levels, that of the first batch.
int64_t shownEntryCount(const Storage &tensor) {
  if (tensor.batchCount() == 0)
    return 0;
  int64_t stored = tensor.encoding().batchRank() ? valuesInFirstBatch(tensor) : tensor.entryCount();
  int64_t count = 0;
  for (int64_t position = 0; position < stored; ++position)
    count += !isPadding(tensor, position);
  return count;
}

std::string nameOf(const Field &field) {
  if (field.kind == FieldKind::Values)
    return "values";
  return concat(field.kind == FieldKind::Positions ? "pos[" : "crd[", field.level, "]");
}

} // namespace

void tenuis_try_print(const Storage *tensor) {
  guarded([&](Call &) {
    print(concat("---- Sparse Tensor ----\nnse = ", shownEntryCount(*tensor), "\ndim = ( ",
                 join(tensor->shape(), ", "), " )\nlvl = ( ", join(tensor->levelShape(), ", "),
                 " )\n"));
    for (unsigned field = 0; field < tensor->layout().size(); ++field) {
      print(nameOf(tensor->layout().fields()[field]) + " : ");
      printNested(*tensor, field, 0, 0, tensor->fields()[field].size());
      print("\n");
    }
    print("----\n");
  });
}

void tenuis_try_extract(const Storage *tensor, const int64_t *point, void *sum) {
  guarded([&](Call &) {
    withElementType(tensor->type(), [&]<typename T>(T) {
      Buffer found(sizeof(T));
      forEachEntryAt(*tensor, {point, tensor->rank()}, std::nullopt,
                     [&](int64_t, const std::byte *value) {
                       found.resize(found.size() + 1);
                       std::memcpy(found.data(found.size() - 1), value, sizeof(T));
                     });
      if (found.size() == 0)
        return;
      T &total = *static_cast<T *>(sum), value = sumOfValues(found.as<T>().data(), found.size());
      // Adding to zero would lose the sign of a stored -0.
      total = total == T() ? value : addValues(total, value);
    });
  });
}

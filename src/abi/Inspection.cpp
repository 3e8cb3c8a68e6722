// The entry points that look inside a whole tensor: `sparse_tensor.print` and `tensor.extract`.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "abi/Printing.h"
#include "format/Fail.h"
#include "runtime/Convert.h"
#include "runtime/Elements.h"

#include <algorithm>
#include <cstdio>

using namespace tenuis;

namespace {

void print(const std::string &text) { (void)std::fputs(text.c_str(), stdout); }

void printField(const Storage &tensor, const Field &field, const Buffer &buffer) {
  if (field.kind == FieldKind::Values)
    print("values : ( ");
  else
    print(concat(field.kind == FieldKind::Positions ? "pos[" : "crd[", field.level, "] : ( "));
  for (int64_t index = 0; index < buffer.size(); ++index) {
    print(index ? ", " : "");
    if (field.kind == FieldKind::Values)
      printElement(tensor.type(), buffer.data(index));
    else
      print(concat(buffer.indexAt(index)));
  }
  print(" )\n");
}

} // namespace

void tenuis_try_print(const Storage *tensor) {
  guarded([&](Call &) {
    print(concat("---- Sparse Tensor ----\nnse = ", tensor->entryCount(), "\ndim = ( ",
                 join(tensor->shape(), ", "), " )\nlvl = ( ", join(tensor->levelShape(), ", "),
                 " )\n"));
    for (unsigned field = 0; field < tensor->layout().size(); ++field)
      printField(*tensor, tensor->layout().fields()[field], tensor->fields()[field]);
    print("----\n");
  });
}

void tenuis_try_extract(const Storage *tensor, const int64_t *point, void *sum) {
  guarded([&](Call &) {
    withElementType(tensor->type(), [&]<typename T>(T) {
      forEachEntry(*tensor, [&](std::span<const int64_t> at, const std::byte *value) {
        if (std::equal(at.begin(), at.end(), point))
          *static_cast<T *>(sum) =
              addValues(*static_cast<T *>(sum), *reinterpret_cast<const T *>(value));
      });
    });
  });
}

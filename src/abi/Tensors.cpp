// The entry points that pass whole tensors between generated code and the runtime.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "format/Descriptor.h"
#include "format/Fail.h"
#include "runtime/Assign.h"
#include "runtime/Convert.h"
#include "runtime/Join.h"
#include "runtime/Memory.h"
#include "runtime/Sort.h"
#include "runtime/SystemMemory.h"

#include <utility>

using namespace tenuis;

namespace {

struct Request : TensorDescription {
  Request(const int64_t *descriptor, const int64_t *sizes)
      : TensorDescription(readDescriptor(descriptor)),
        shape(sizes, sizes + encoding.dimensionRank()) {}

  Storage *build(Call &call, std::vector<Buffer> fields) {
    return call.own(
        std::make_unique<Storage>(std::move(encoding), type, std::move(shape), std::move(fields)));
  }

  Shape shape;
};

Storage *handleOf(Call &call, Storage tensor) {
  return call.own(std::make_unique<Storage>(std::move(tensor)));
}

FieldWords *writeLevelSizes(const Storage &tensor, int64_t *words) {
  return reinterpret_cast<FieldWords *>(std::ranges::copy(tensor.levelShape(), words).out);
}

} // namespace

Storage *tenuis_try_wrap(const int64_t *descriptor, const int64_t *words) {
  return guarded([&](Call &call) {
    auto [encoding, type] = readDescriptor(descriptor);
    Shape shape = encoding.map.dimensionShape({words, encoding.levelRank()});
    const auto *next = reinterpret_cast<const FieldWords *>(words + encoding.levelRank());
    StorageLayout layout(encoding);
    std::vector<Buffer> fields;
    fields.reserve(layout.size());
    for (const Field &field : layout.fields()) {
      auto [owner, data, size, capacity] = *next++;
      size_t bytes = field.elementBytes(encoding, type);
      call.disown(owner);
      fields.push_back(owner ? Buffer::adopt(bytes, data, size, capacity)
                             : Buffer::view(bytes, data, size));
    }
    return handleOf(call, {std::move(encoding), type, std::move(shape), std::move(fields)});
  });
}

void tenuis_try_unwrap(Storage *tensor, int64_t *words) {
  guarded([&](Call &call) {
    std::unique_ptr<Storage> consumed = call.take(tensor);
    FieldWords *next = writeLevelSizes(*tensor, words);
    for (Buffer &field : tensor->fields()) {
      *next = {nullptr, field.data(), field.size(), field.capacity()};
      if (field.ownsMemory())
        call.own(next->owner = field.release(), freeBytes);
      ++next;
    }
  });
}

void tenuis_rt_borrow(const Storage *tensor, int64_t *words) {
  FieldWords *next = writeLevelSizes(*tensor, words);
  for (const Buffer &field : tensor->fields())
    *next++ = {nullptr, field.data(), field.size(), field.size()};
}

void tenuis_rt_release(Storage *tensor) { Call::current().take(tensor); }

Storage *tenuis_try_keep(Storage *tensor) {
  return guarded([&](Call &call) {
    for (Buffer &field : tensor->fields()) {
      if (field.ownsMemory())
        field.shrinkToFit();
      else
        field = call.lasting(field);
    }
    return tensor;
  });
}

Storage *tenuis_try_empty(const int64_t *descriptor, const int64_t *shape) {
  return guarded([&](Call &call) {
    Request request(descriptor, shape);
    return handleOf(call, Storage::empty(request.encoding, request.shape, Scalar(request.type)));
  });
}

Storage *tenuis_try_copy(const int64_t *descriptor, const int64_t *shape, const Storage *source) {
  return guarded([&](Call &call) {
    std::vector<Buffer> fields;
    for (const Buffer &field : source->fields())
      fields.push_back(field.copy());
    return Request(descriptor, shape).build(call, std::move(fields));
  });
}

Storage *tenuis_try_convert(const int64_t *descriptor, const int64_t *, const Storage *source) {
  return guarded([&](Call &call) {
    return handleOf(call, convert(*source, readDescriptor(descriptor).encoding));
  });
}

Storage *tenuis_try_assemble(const int64_t *descriptor, const int64_t *, Storage *entries) {
  return guarded([&](Call &call) {
    return handleOf(call,
                    convert(std::move(*call.take(entries)), readDescriptor(descriptor).encoding));
  });
}

Storage *tenuis_try_like_output(const int64_t *descriptor, const int64_t *shape) {
  return guarded([&](Call &call) {
    Request request(descriptor, shape);
    const Storage &output = *call.output();
    if (output.encoding() != request.encoding)
      refuse("the output has another format than the result");
    std::vector<Buffer> fields;
    for (const Buffer &field : output.fields().first(output.layout().values()))
      fields.push_back(field.isShareable() ? field.share() : field.copy());
    fields.emplace_back(byteSize(request.type), output.values().size());
    return request.build(call, std::move(fields));
  });
}

void tenuis_try_outside_output() {
  guarded([](Call &) { refuse("the result has an entry outside the output's pattern"); });
}

Storage *tenuis_try_like(const int64_t *descriptor, const int64_t *shape, const Storage *source,
                         int64_t mayBeOutput) {
  return guarded([&](Call &call) {
    Request request(descriptor, shape);
    const Storage *output = mayBeOutput && call.isOutputFree ? call.output() : nullptr;
    bool isOutput =
        output && output->encoding() == request.encoding && haveSameIndices(*output, *source);
    std::vector<Buffer> fields;
    for (const Buffer &field :
         (isOutput ? output : source)->fields().first(source->layout().values()))
      fields.push_back(isOutput ? field.share() : call.lasting(field));
    fields.push_back(isOutput ? output->values().share()
                              : Buffer(byteSize(request.type), source->values().size()));
    return request.build(call, std::move(fields));
  });
}

Storage *tenuis_try_from_counts(const int64_t *descriptor, const int64_t *shape, int64_t *counts,
                                int64_t chunks) {
  return guarded([&](Call &call) {
    Request request(descriptor, shape);
    const Encoding &encoding = request.encoding;
    int64_t rows = encoding.map.levelShape(request.shape).front(), total = 0;
    std::vector<Buffer> fields;
    const Buffer &positions = fields.emplace_back(encoding.positionBytes(), rows + 1);
    withIndexType(encoding.positionBytes(), [&]<typename Position>(Position) {
      std::span<Position> starts = positions.as<Position>();
      for (int64_t row = 0; row < rows; ++row) {
        starts[row] = static_cast<Position>(total);
        for (int64_t chunk = 0; chunk < chunks; ++chunk)
          total += std::exchange(counts[chunk * rows + row], total);
      }
      starts[rows] = static_cast<Position>(total);
    });
    if (positions.indexAt(rows) != total)
      tenuis_try_position_overflow(total, encoding.positionWidth);
    fields.emplace_back(encoding.coordinateBytes(), total);
    fields.emplace_back(byteSize(request.type), total);
    return request.build(call, std::move(fields));
  });
}

int64_t tenuis_rt_expected_entries(double *yield, int64_t units, double guess) {
  // A wrong expectation costs only a reallocation, so it must never be what exhausts the memory.
  constexpr double mostBytesPerEntry = 256;
  double last = std::atomic_ref(*yield).load(std::memory_order_relaxed);
  double entries = static_cast<double>(units) * (last > 0 ? last * 1.02 : guess);
  return static_cast<int64_t>(
      std::min(entries, static_cast<double>(totalMemory()) / mostBytesPerEntry));
}

Join *tenuis_try_start_join(const int64_t *descriptor, const int64_t *shape, int64_t pieces,
                            int64_t expected) {
  return guarded([&](Call &call) {
    Request request(descriptor, shape);
    Join *join = call.own(std::make_unique<Join>(std::move(request.encoding), request.type,
                                                 std::move(request.shape), pieces));
    join->expect(expected);
    return join;
  });
}

void tenuis_try_add_piece(Join *join, int64_t number, Storage *piece) {
  guarded([&](Call &call) { join->add(number, std::move(*call.take(piece))); });
}

Storage *tenuis_try_end_join(Join *join, double *yield, int64_t units) {
  return guarded([&](Call &call) {
    Storage whole = call.take(join)->finish();
    double ratio = static_cast<double>(whole.entryCount() + 1) / static_cast<double>(units + 1);
    std::atomic_ref(*yield).store(ratio, std::memory_order_relaxed);
    return handleOf(call, std::move(whole));
  });
}

void tenuis_try_sort_in_place(const Storage *coo) {
  guarded([&](Call &) {
    std::vector<Column> keys;
    for (Level level : coo->encoding().levels()) {
      CoordinatePlace place = coo->layout().coordinates(level);
      const Buffer &buffer = coo->coordinates(level);
      keys.push_back(
          {buffer.data(place.offset), buffer.elementBytes(), buffer.elementBytes() * place.stride});
    }
    const Buffer &values = coo->values();
    std::array payload{Column{values.data(), values.elementBytes(), values.elementBytes()}};
    sortEntries(values.size(), keys, payload);
  });
}

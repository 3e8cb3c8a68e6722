// Random tensors in random formats, against a dense array that is kept by other means.

#include "RandomEncoding.h"
#include "TestTensors.h"
#include "runtime/Sort.h"

namespace tenuis::test {
namespace {

using Part = LevelExpr::Part;

int64_t rowMajorIndex(std::span<const int64_t> point, const Shape &shape) {
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    index = index * shape[axis] + point[axis];
  return index;
}

/// Decodes the fields by the definition of each level kind, with none of the runtime's traversals.
void decode(const Storage &tensor, Shape point, int64_t batch, int64_t batches, int64_t parent,
            Doubles &dense) {
  const Encoding &encoding = tensor.encoding();
  auto share = [&](const Buffer &field) { return batch * (field.size() / batches); };
  Level level(point.size());
  if (level == encoding.levelRank()) {
    Shape original(tensor.rank());
    for (Level each : encoding.levels()) {
      const LevelExpr &expr = encoding.map[each];
      original[expr.dimension] += point[each] * (expr.part == Part::Block ? expr.block : 1);
    }
    dense.at(rowMajorIndex(original, tensor.shape())) =
        tensor.values().as<double>()[share(tensor.values()) + parent];
    return;
  }
  const LevelType &type = encoding[level];
  int64_t size = tensor.levelShape()[level];
  int64_t fanOut = type.isFull() ? size : std::max<int64_t>(type.n, 1);
  int64_t first = parent * fanOut, end = first + fanOut;
  if (type.hasPositions()) {
    const Buffer &positions = tensor.positions(level);
    int64_t slot = share(positions) + (type.kind == LevelKind::Compressed ? parent : 2 * parent);
    first = positions.indexAt(slot);
    end = positions.indexAt(slot + 1);
  }
  point.push_back(0);
  for (int64_t node = first; node < end; ++node) {
    point.back() = node - first;
    if (type.hasCoordinates()) {
      const Buffer &field = tensor.coordinates(level);
      CoordinatePlace place = tensor.layout().coordinates(level);
      point.back() = field.indexAt(share(field) + node * place.stride + place.offset);
    }
    if (type.kind == LevelKind::Batch)
      decode(tensor, point, batch * size + node, batches * size, 0, dense);
    else
      decode(tensor, point, batch, batches, node, dense);
  }
}

TEST(ConvertProperty, ChainsOfConversionsKeepTheTensor) {
  Random random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    Shape shape(1 + random() % 4);
    for (int64_t &size : shape)
      size = random() % 30 ? 1 + random() % 6 : 0;
    double fill = random() % 3 ? 0 : -7;
    Doubles expected(elementCount(shape), fill), values(expected.empty() ? 0 : random() % 30);
    std::vector<Indices> columns(shape.size());
    for (double &value : values) {
      Shape point;
      for (size_t axis = 0; axis < shape.size(); ++axis)
        point.push_back(columns[axis].emplace_back(random() % shape[axis]));
      double &element = expected[rowMajorIndex(point, shape)];
      value = random() % 9;
      element = element == fill ? value : element + value;
    }
    Storage tensor = listOf(shape, columns, values);
    tensor.setFill(Scalar::of(fill));
    for (int step = 0; step < 3; ++step) {
      Encoding target = randomEncoding(random, shape);
      SCOPED_TRACE(tensor.encoding().str() + " to " + target.str());
      ASSERT_EQ(parseEncoding(target.str(), shape.size()).levelTypes, target.levelTypes);
      ASSERT_EQ(parseEncoding(target.str(), shape.size()).map, target.map);
      tensor = random() % 2 ? convert(tensor, target) : convert(std::move(tensor), target);
      ASSERT_NO_THROW(tensor.verify());
      Doubles decoded(expected.size(), fill), visited = decoded;
      decode(tensor, {}, 0, 1, 0, decoded);
      ASSERT_EQ(decoded, expected);
      forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
        std::memcpy(&visited.at(rowMajorIndex(point, shape)), value, sizeof(double));
      });
      ASSERT_EQ(visited, expected);
    }
  }
}

TEST(ConvertProperty, LargeListsGiveTheSameBitsOnAnyNumberOfThreads) {
  Random random(2);
  Shape shape{300, 40, 60};
  std::vector<Indices> columns(3);
  Doubles values(70000), expected(elementCount(shape));
  int64_t repeated = rowMajorIndex(Shape{20, 20, 20}, shape);
  long double longRun = 0;
  for (double &value : values) {
    Shape point;
    bool isRepeat = random() % 3 == 0; // One long run of duplicates spans the threads' parts.
    for (size_t axis = 0; axis < 3; ++axis)
      point.push_back(columns[axis].emplace_back(isRepeat ? 20 : random() % shape[axis]));
    value = 1.0 / (1 + random() % 1000);
    expected[rowMajorIndex(point, shape)] += value;
    longRun += point == Shape{20, 20, 20} ? value : 0;
  }
  Storage list = listOf(shape, columns, values);
  for (const char *format :
       {"csf", "coo", "(i,j,k) -> (k : dense, i : loose_compressed(nonunique), j : singleton)",
        "(i,j,k) -> (j : batch, i : compressed, k floordiv 2 : compressed, k mod 2 : dense)"}) {
    UseThreads one(1);
    Storage serial = as(list, format);
    for (int count : {2, 4}) {
      UseThreads several(count);
      EXPECT_TRUE(haveSameBits(as(list, format), serial)) << format;
    }
    serial.verify();
    Storage dense = as(serial, "dense");
    // A few duplicates add up in turn, and many to within a rounding or two of their exact sum.
    Doubles found = valuesOf(dense);
    EXPECT_DOUBLE_EQ(std::exchange(found[repeated], expected[repeated]), longRun) << format;
    EXPECT_TRUE(found == expected) << format;
    EXPECT_TRUE(haveSameBits(as(dense, format), serial)) << format;
  }
}

TEST(SortProperty, AgreesWithAStableSort) {
  struct Record {
    uint64_t major, minor;
    uint8_t middle;
    char tag[3];
    uint32_t origin;
  };
  Random random(3);
  UseThreads three(3);
  for (int64_t count : {0, 1, 2, 60, 700, 50000})
    for (uint64_t mask : {uint64_t{1}, uint64_t{0x8000000000000f01}, ~uint64_t{0}}) {
      std::vector<Record> records(count + 1);
      for (uint32_t origin = 0; Record &record : records)
        record = {random() & mask & -(random() % 2),
                  random() & mask,
                  uint8_t(random() % 3),
                  {char(origin), 1, char(origin >> 8)},
                  origin++};
      std::vector<Record> expected = records;
      std::sort(expected.begin(), expected.end() - 1, [](const Record &a, const Record &b) {
        return std::tie(a.major, a.middle, a.minor, a.origin) <
               std::tie(b.major, b.middle, b.minor, b.origin);
      });
      auto column = [](auto &member) {
        return Column{reinterpret_cast<std::byte *>(&member), sizeof member, sizeof(Record)};
      };
      Record &first = records.front();
      sortEntries(count, std::array{column(first.major), column(first.middle), column(first.minor)},
                  std::array{column(first.tag), column(first.origin)});
      EXPECT_EQ(std::memcmp(records.data(), expected.data(), records.size() * sizeof(Record)), 0)
          << count << " entries, mask " << mask;
    }
}

} // namespace
} // namespace tenuis::test

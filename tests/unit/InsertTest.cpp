#include "TestTensors.h"

#include "runtime/Insert.h"

#include <algorithm>
#include <map>
#include <random>

namespace tenuis::test {
namespace {

Storage emptyOf(std::string_view format, const Shape &shape) {
  return Storage::empty(parseEncoding(format, shape.size()), shape, Scalar::of(0.0));
}

void insert(Storage &tensor, const Indices &point, double value) {
  insertEntry(tensor, point, &value);
}

Storage copyOf(const Storage &tensor) {
  std::vector<Buffer> fields;
  for (const Buffer &field : tensor.fields())
    fields.push_back(field.copy());
  return {tensor.encoding(), tensor.type(), tensor.shape(), std::move(fields)};
}

std::vector<std::string> formats() {
  std::vector<std::string> all = {
      "(i,j,k) -> (k : compressed(nonunique), i : singleton(nonunique), j : singleton)",
      "(i,j,k) -> (i : dense, j : compressed(nonunique), k : singleton(soa))",
      "(i,j,k) -> (i : compressed, j : loose_compressed(nonunique), k : singleton)",
      "(i,j,k) -> (i : compressed(nonunique), j : dense, k : compressed)",
      "(i,j,k) -> (i : dense, j : compressed(nonunique), k : compressed)",
      "(i,j,k) -> (i : dense, j : compressed, k : compressed(nonordered))"};
  all.emplace_back("(i,j,k) -> (i : dense, j floordiv 2 : compressed, k floordiv 4 : compressed, "
                   "j mod 2 : dense, k mod 4 : dense)");
  all.emplace_back("(i,j,k) -> (i : compressed(nonunique, nonordered), "
                   "j : singleton(nonunique, nonordered), k : singleton(nonordered))");
  const std::array kinds = {"dense", "compressed", "loose_compressed"};
  for (std::string first : kinds)
    for (std::string second : kinds) {
      std::string top = "(i,j,k) -> (j : " + first + ", i : " + second;
      for (std::string third : kinds)
        all.push_back(top + ", k : " + third + ")");
      all.push_back(top + ", k floordiv 4 : " + first + ", k mod 4 : structured[2, 4])");
    }
  return all;
}

/// Random entries, as a dense oracle and as rows of the last level in storage order.
struct Sample {
  Sample(const Storage &tensor, std::mt19937 &random) : oracle(elementCount(tensor.shape())) {
    const Encoding &encoding = tensor.encoding();
    const Shape &shape = tensor.shape();
    size_t rowLimit = encoding.levelTypes.back().n ? encoding.levelTypes.back().n : SIZE_MAX;
    for (size_t draws = random() % 40; draws > 0; --draws) {
      auto element = static_cast<int64_t>(random() % oracle.size());
      Indices point = {element / shape[2] / shape[1], element / shape[2] % shape[1],
                       element % shape[2]},
              row;
      for (Level level : encoding.levels())
        row.push_back(encoding.map.levelCoordinate(level, point[encoding.map[level].dimension]));
      int64_t last = row.back();
      row.pop_back();
      if (rows[row].size() < rowLimit)
        oracle[element] = rows[row][last] = static_cast<double>(draws);
    }
  }

  Doubles oracle;
  std::map<Indices, std::map<int64_t, double>> rows;
};

void insertAsRow(Storage &tensor, const Indices &row, const std::map<int64_t, double> &entries) {
  Doubles workspace(tensor.levelShape().back());
  std::array<bool, 8> filled{};
  Indices added;
  for (auto [coordinate, value] : entries | std::views::reverse) {
    workspace[coordinate] = value;
    filled[coordinate] = true;
    added.push_back(coordinate);
  }
  insertExpanded(tensor, row, workspace.data(), filled.data(), added);
  EXPECT_EQ(workspace, Doubles(workspace.size()));
  EXPECT_EQ(std::ranges::count(filled, true), 0);
}

TEST(Insert, AgreesWithADenseOracle) {
  std::mt19937 random(1);
  for (const std::string &format : formats())
    for (int trial = 0; trial < 20; ++trial) {
      SCOPED_TRACE(format + ", trial " + std::to_string(trial));
      Storage tensor = emptyOf(format, {3, 4, 8});
      Sample sample(tensor, random);
      for (const auto &[row, entries] : sample.rows) {
        if (random() % 2) {
          insertAsRow(tensor, row, entries);
        } else {
          for (auto [coordinate, value] : entries) {
            Indices point = row;
            point.push_back(coordinate);
            insert(tensor, point, value);
          }
        }
        if (random() % 8 == 0) {
          finishInsertions(tensor);
          ASSERT_NO_THROW(tensor.verify());
        }
      }
      finishInsertions(tensor);
      ASSERT_NO_THROW(tensor.verify());
      ASSERT_EQ(valuesOf(as(tensor, "dense")), sample.oracle);
    }
}

TEST(Insert, ARefusalChangesNothing) {
  for (const std::string &format : formats()) {
    SCOPED_TRACE(format);
    Storage tensor = emptyOf(format, {3, 4, 8});
    Indices ones(tensor.encoding().levelRank(), 1), beyond = ones;
    beyond.front() = 2;
    beyond.back() = 8;
    insert(tensor, ones, 1);
    Storage before = copyOf(tensor);
    EXPECT_TRUE(failsWith([&] { insert(tensor, beyond, 2); }, {"coordinate 8", "out of range"}));
    if (!tensor.isDense() && tensor.encoding().levelTypes.front().ordered) {
      EXPECT_TRUE(failsWith([&] { insert(tensor, Indices(ones.size()), 2); }, {"out of order"}));
    }
    EXPECT_TRUE(haveSameBits(tensor, before));
  }
}

TEST(Insert, FollowsTheEntriesOfAFinishedTensor) {
  Storage tensor = as(listOf({4, 4}, {{0, 1}, {3, 2}}, {1, 2}), "csr");
  EXPECT_TRUE(failsWith([&] { insert(tensor, {1, 2}, 3); }, {"cannot follow (1, 2)"}));
  insert(tensor, {1, 3}, 3);
  finishInsertions(tensor);
  EXPECT_EQ(indicesOf(tensor.positions(Level(1))), (Indices{0, 1, 3, 3, 3}));
}

TEST(Insert, RefusesALooseLevelWithGaps) {
  Storage tensor =
      as(listOf({2, 4}, {{0, 0}, {0, 1}}, {1, 2}), "(i,j) -> (i : dense, j : loose_compressed)");
  tensor.positions(Level(1)).setIndexAt(1, 1);
  EXPECT_TRUE(failsWith([&] { insert(tensor, {0, 3}, 3); }, {"level 1 has gaps"}));
}

TEST(Insert, UsesEveryPositionThatFits) {
  Storage tensor = emptyOf("(i,j) -> (i : compressed, j : dense), posWidth = 8", {300, 2});
  for (int64_t entry = 0; entry < 2 * 255; ++entry)
    insert(tensor, {entry / 2, entry % 2}, 1);
  EXPECT_TRUE(
      failsWith([&] { insert(tensor, {255, 0}, 1); }, {"position 256"}, Error::Kind::Overflow));
}

TEST(Insert, RefusesMoreThanALevelHolds) {
  Storage blocks = emptyOf("nm(2,4)", {1, 4});
  insert(blocks, {0, 0, 0}, 1);
  EXPECT_TRUE(failsWith([&] { insertAsRow(blocks, {0, 0}, {{1, 2}, {2, 3}}); }, {"more than 2"}));
  insert(blocks, {0, 0, 2}, 4);
  EXPECT_TRUE(failsWith([&] { insert(blocks, {0, 0, 3}, 5); }, {"more than 2"}));
  EXPECT_EQ(valuesOf(as(blocks, "dense")), (Doubles{1, 0, 4, 0}));

  Storage single = emptyOf("(i,j) -> (i : compressed, j : singleton)", {2, 2});
  insert(single, {0, 0}, 1);
  EXPECT_TRUE(failsWith([&] { insert(single, {0, 1}, 1); }, {"singleton level 1"}));

  Storage batches = emptyOf("(i,j) -> (i : batch, j : compressed)", {2, 2});
  EXPECT_TRUE(failsWith([&] { insert(batches, {0, 0}, 1); }, {"batch level"}));
}

} // namespace
} // namespace tenuis::test

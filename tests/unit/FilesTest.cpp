#include "io/Files.h"
#include "RandomEncoding.h"
#include "TestTensors.h"
#include "format/Fail.h"

#include <cmath>
#include <csignal>
#include <fstream>
#include <random>
#include <sys/resource.h>

namespace tenuis::test {
namespace {

namespace fs = std::filesystem;
using Complex = std::complex<double>;

std::string banner(const std::string &words) { return "%%MatrixMarket matrix " + words + "\n"; }
const std::string realBanner = banner("coordinate real general");

class Files : public testing::Test {
protected:
  Files() {
    std::string name = testing::TempDir() + "tenuis-XXXXXX";
    folder = mkdtemp(name.data());
  }
  ~Files() override { fs::remove_all(folder); }

  Storage read(const std::string &text, const char *name = "a.mtx", ReadOptions options = {}) {
    std::ofstream(folder / name, std::ios::binary) << text;
    options.warn = [&](const std::string &message) { warnings += message; };
    return readFile(folder / name, options);
  }

  template <typename T = double>
  std::vector<T> dense(const std::string &text, const char *name = "a.mtx") {
    return valuesOf<T>(as(read(text, name), "dense"));
  }

  testing::AssertionResult refuses(const std::string &text, const std::vector<std::string> &parts,
                                   const char *name = "a.mtx", ReadOptions options = {}) {
    return failsWith([&] { read(text, name, options); }, parts);
  }

  std::string contents(const char *name) {
    return (std::ostringstream() << std::ifstream(folder / name).rdbuf()).str();
  }

  /// Many blocks long, with values of every magnitude.
  static Storage large() {
    std::mt19937_64 random(1);
    std::vector<Indices> columns(2);
    Doubles values(40000);
    for (double &value : values) {
      value = std::bit_cast<double>(random() & ~(uint64_t{1} << 52));
      for (Indices &column : columns)
        column.push_back(random() >> (24 + random() % 30));
    }
    return as(listOf({int64_t{1} << 40, int64_t{1} << 40}, columns, values), "dcsr");
  }

  fs::path folder;
  std::string warnings;
};

TEST_F(Files, ReadsTextAsPeopleSaveIt) {
  EXPECT_EQ(
      dense("\xEF\xBB\xBF\r\n%matrixmarket MATRIX\tCoordinate Real General \r\n  % note\r\n\r\n"
            " 2\t3 5\r\n1 1 +3\r\n\r\n% note\r\n1\t2\t1.5D+02 % note\r\n+1 3.0 -.5\r\n"
            "2 1 -Inf\r\n002 2e0 1E-2"),
      (Doubles{3, 150, -0.5, -INFINITY, 0.01, 0}));
  EXPECT_TRUE(std::isnan(dense(realBanner + "1 1 1\n1 1 NaN\n")[0]));
  EXPECT_EQ(warnings, "");
}

TEST_F(Files, KeepsIntegersExact) {
  std::string head = banner("array integer general");
  EXPECT_EQ(dense<int64_t>(head + "4 1\n9007199254740993\n1e3\n9007199254740993.0\n-120e-1\n"),
            (Indices{9007199254740993, 1000, 9007199254740993, -12}));
  EXPECT_TRUE(refuses(head + "1 1\n2.7\n", {"a.mtx:3:", "'2.7' is not an integer"}));
  EXPECT_TRUE(refuses(head + "1 1\n9223372036854775808\n", {"does not fit in int64"}));
}

TEST_F(Files, ReadsIntoTheTypeAskedFor) {
  std::string head = banner("array real general") + "1 1\n";
  // Just above a tie between two floats, and rounded onto it as a double.
  EXPECT_EQ(valuesOf<float>(read(head + "1.0000000596046447754", "a.mtx", {ElementType::F32}))[0],
            std::nextafter(1.0F, 2.0F));
  EXPECT_TRUE(refuses(head + "300", {":3:", "int8"}, "a.mtx", {ElementType::I8}));
  EXPECT_TRUE(refuses(head + "1e39", {":3:", "float32"}, "a.mtx", {ElementType::F32}));
  EXPECT_TRUE(refuses(banner("array complex general") + "1 1\n1 2", {"imaginary"}, "a.mtx",
                      {ElementType::F64}));
}

TEST_F(Files, ExpandsEverySymmetry) {
  EXPECT_EQ(dense(banner("coordinate real symmetric") + "2 2 2\n1 1 1\n1 2 3\n"),
            (Doubles{1, 3, 3, 0}));
  EXPECT_EQ(dense<int64_t>(banner("coordinate integer skew-symmetric") + "2 2 1\n2 1 3\n"),
            (Indices{0, -3, 3, 0}));
  EXPECT_EQ(dense(banner("array real general") + "2 2\n1\n2\n3\n4\n"), (Doubles{1, 3, 2, 4}));
  EXPECT_EQ(dense<int64_t>(banner("array integer symmetric") + "2 2\n1\n2\n3\n"),
            (Indices{1, 2, 2, 3}));
  EXPECT_EQ(dense(banner("array real skew-symmetric") + "3 3\n1\n2\n3\n"),
            (Doubles{0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_EQ(dense<Complex>(banner("array complex hermitian") + "2 2\n1 0\n2 3\n4 0\n"),
            (std::vector<Complex>{1, {2, -3}, {2, 3}, 4}));
  EXPECT_EQ(warnings, "");
}

TEST_F(Files, WarnsOfOddities) {
  EXPECT_EQ(dense(banner("coordinate pattern symmetric") + "2 2 2\n1 2\n2 1 8\n"),
            (Doubles{0, 2, 2, 0}));
  EXPECT_NE(warnings.find("a.mtx:4: the banner says 'pattern'"), std::string::npos);
  EXPECT_NE(warnings.find("both (1, 2) and (2, 1)"), std::string::npos);
}

TEST_F(Files, NamesTheLineAndCauseOfAFault) {
  EXPECT_TRUE(refuses("", {"a.mtx:1:", "ends before a banner"}));
  EXPECT_TRUE(refuses("2 2 1\n1 1 1\n", {":1:", "expected a banner"}));
  EXPECT_TRUE(refuses(banner("coordinate quaternion general"), {"'quaternion'", "complex"}));
  EXPECT_TRUE(refuses(banner("array real symmetric") + "2 3\n", {"square", "2 x 3"}));
  EXPECT_TRUE(refuses(realBanner + "2 2\n", {":2:", "entry count is missing"}));
  EXPECT_TRUE(refuses(realBanner + "2 -2 0\n", {":2:", "'-2'"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 3\n1 1 1\n", {"promises 3 entries", "holds 1"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 0\n1 1 1\n", {"promises 0 entries", "holds 1"}));
  EXPECT_TRUE(
      refuses(realBanner + "2 2 3\n1 1 1\n2 1", {":4:", "cut off", "promises 3", "hold 1"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 900000000000000000\n1 1 1\n", {"holds 1"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 1\n\n1 3 1\n", {":4:", "'3'", "from 1 to 2"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 1\n0 1 1\n", {":3:", "'0'", "from 1 to 2"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 1\n1 1 1,5\n", {":3:", "'1,5' is not a number"}));
  EXPECT_TRUE(refuses(realBanner + "2 2 1\n1 1 1 x\n", {":3:", "stray 'x'"}));
  EXPECT_TRUE(refuses("", {"unknown file format", ".tns", ".gz"}, "a.xls"));
  EXPECT_TRUE(
      failsWith([&] { readFile(folder / "b.mtx"); }, {"b.mtx", "No such file"}, Error::Kind::File));
}

TEST_F(Files, TellsTheFrosttDialectsApart) {
  for (const char *text : {"# plain\n1 2 5\n2 1 7\n", "2 2\n2 2\n1 2 5\n2 1 7\n",
                           "2\n2 2\n1 2 5\n2 1 7\n", "1 1 5\n2 0 7\n"})
    EXPECT_EQ(dense(text, "a.tns"), (Doubles{0, 5, 7, 0})) << text;
  EXPECT_NE(warnings.find("column 2 holds a 0"), std::string::npos);
  EXPECT_EQ(dense("2 2\n3 4\n1 5\n", "a.tns"), (Doubles{5, 2, 4}));
  EXPECT_EQ(dense("1 1\n3\n2 5\n", "a.tns"), (Doubles{0, 5, 0}));
  EXPECT_EQ(read("2 0\n3 4\n", "a.tns").shape(), (Shape{3, 4}));
  EXPECT_EQ(read("1 1 1\n5000000000 2 1\n", "a.tns").shape(), (Shape{5000000000, 2}));
  EXPECT_TRUE(refuses("1 1 1\r2 2 2\r", {"carriage return"}, "a.tns"));
  EXPECT_TRUE(refuses("2 5\n3 4\n", {"promises 5", "holds 0"}, "a.tns"));
  EXPECT_TRUE(refuses("1 1 1 1\n1 1 1\n", {"a.tns:2:", "3 coordinates"}, "a.tns"));
}

TEST_F(Files, ServesVectorsAndScalars) {
  writeFile(folder / "v.mtx", listOf({3}, {{1}}, Doubles{1.0 / 3}));
  EXPECT_EQ(contents("v.mtx"), realBanner + "3 1 1\n2 1 0.3333333333333333\n");
  EXPECT_EQ(readFile(folder / "v.mtx", {.rank = 1}).shape(), Shape{3});
  EXPECT_EQ(valuesOf(as(read(realBanner + "1 3 1\n1 3 4", "a.mtx", {.rank = 1}), "dense")),
            (Doubles{0, 0, 4}));
  EXPECT_EQ(dense("%%MatrixMarket vector coordinate real general\n2 1\n2 4\n"), (Doubles{0, 4}));
  writeFile(folder / "s.mtx", Storage::scalar(Scalar::of(true)));
  EXPECT_EQ(contents("s.mtx"), banner("array integer general") + "1 1\n1\n");
  EXPECT_EQ(readFile(folder / "s.mtx", {.rank = 0}).shape(), Shape{});
}

/// Random bits, except that a NaN's payload is not promised to last.
Scalar randomValue(Random &random, ElementType type) {
  while (true) {
    uint64_t bits[] = {random() >> (type == ElementType::Bool ? 63 : 0), random()};
    if (Scalar value(type, bits); value.str().find("nan") == std::string::npos)
      return value;
  }
}

Storage randomTensor(Random &random, ElementType type) {
  Shape shape(random() % 5);
  for (int64_t &size : shape)
    size = random() % 20 ? 1 + random() % 6 : 0;
  Storage dense = Storage::dense(type, shape);
  dense.setFill(random() % 4 ? Scalar(type) : randomValue(random, type));
  for (int64_t at = 0; at < dense.entryCount(); ++at) {
    Scalar value = random() % 3 ? dense.fill() : randomValue(random, type);
    std::memcpy(dense.values().data(at), value.data(), byteSize(type));
  }
  return convert(dense, randomEncoding(random, shape));
}

TEST_F(Files, RandomTensorsComeBackFromEveryFormatThatHoldsThem) {
  Random random(1);
  constexpr unsigned types = static_cast<unsigned>(ElementType::ComplexF64) + 1;
  for (unsigned trial = 0; trial < 20 * types; ++trial) {
    Storage tensor = randomTensor(random, static_cast<ElementType>(trial % types));
    SCOPED_TRACE(concat(trial, ": ", tensor.encoding().str(), " ", nameOf(tensor.type())));
    writeFile(folder / "a.bsp.h5", tensor);
    Storage whole = readFile(folder / "a.bsp.h5");
    EXPECT_TRUE(haveSameBits(whole, tensor));
    EXPECT_EQ(whole.encoding(), tensor.encoding());
    EXPECT_EQ(whole.fill(), tensor.fill());

    std::vector<const char *> names{"a.npy", "a.npy.gz"};
    bool needsNoFill = tensor.fill().isZero() || tensor.encoding().isAllDense();
    if (needsNoFill && tensor.rank() > 0)
      names.insert(names.end(), {"a.tns", "a.tns.gz", "a.npz"});
    if (needsNoFill && tensor.rank() <= 2)
      names.insert(names.end(), {"a.mtx", "a.mtx.gz"});
    for (const char *name : names) {
      writeFile(folder / name, tensor);
      Storage read = readFile(folder / name, {tensor.type(), tensor.rank()});
      EXPECT_TRUE(haveSameBits(as(read, "dense"), as(tensor, "dense"))) << name;
    }
  }
}

TEST_F(Files, KeepsLargeFilesWholeAndInOrderOnSeveralThreads) {
  UseThreads three(3);
  Storage tensor = large();
  for (const char *name : {"a.mtx", "a.MTX.gz", "a.tns.gz"}) {
    writeFile(folder / name, tensor);
    Storage list = readFile(folder / name);
    EXPECT_TRUE(valuesOf(list) == valuesOf(tensor)) << name;
    EXPECT_TRUE(haveSameBits(as(list, "dcsr"), tensor)) << name;
  }
  std::string count = std::to_string(tensor.entryCount());
  std::string text = contents("a.mtx"), zipped = contents("a.MTX.gz");
  size_t middle = text.find('\n', text.size() / 2) + 1;
  auto line = std::count(text.begin(), text.begin() + middle, '\n') + 1;
  EXPECT_TRUE(refuses(text.insert(middle, "x") + "y\n", {":" + std::to_string(line) + ": 'x"}));
  EXPECT_TRUE(
      refuses(zipped.substr(0, zipped.size() / 2), {"gzip stream is cut off", count}, "b.mtx.gz"));
  zipped[zipped.size() - 6] ^= 1;
  EXPECT_TRUE(refuses(zipped, {"damaged gzip stream", "b.mtx.gz"}, "b.mtx.gz"));
}

TEST_F(Files, RefusesWhatAFileFormatCannotHold) {
  EXPECT_TRUE(failsWith([] { requireWritable("a.mtx", 3); }, {"rank 3", ".tns"}));
  EXPECT_TRUE(failsWith([] { requireWritable("a.tns.gz", 0); }, {"rank 0", ".mtx"}));
  Storage ones = Storage::empty(parseEncoding("csr", 2), {2, 2}, Scalar::of(1.0));
  EXPECT_TRUE(failsWith([&] { writeFile(folder / "a.mtx", ones); }, {"fill is 1", ".bsp.h5"}));
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Files, AFailedWriteLeavesTheOldFile) {
  Storage tensor =
      castValues(Storage::empty(Encoding::dense(2), {300, 300}, Scalar::of(1.5)), ElementType::F32);
  for (const char *name : {"a.mtx", "a.tns", "a.bsp.h5", "a.npz", "a.npy"}) {
    std::ofstream(folder / name) << "old";
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    rlimit small{4096, usual.rlim_max};
    auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    auto result = failsWith([&] { writeFile(folder / name, tensor); },
                            {"cannot write", name, "too large"}, Error::Kind::File);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(result);
    EXPECT_EQ(contents(name), "old");
    fs::remove(folder / name);
    EXPECT_TRUE(fs::is_empty(folder));
  }
}

TEST_F(Files, ReportsProgressUpToTheEnd) {
  Storage tensor = large();
  for (const char *name : {"a.mtx", "a.tns.gz", "a.bsp.h5", "a.npz"}) {
    Doubles written, read;
    writeFile(folder / name, tensor, [&](double done) { written.push_back(done); });
    readFile(folder / name, {.progress = [&](double done) { read.push_back(done); }});
    for (const Doubles &steps : {written, read}) {
      ASSERT_FALSE(steps.empty()) << name;
      EXPECT_TRUE(std::ranges::is_sorted(steps)) << name;
      EXPECT_NEAR(steps.back(), 1, 0.01) << name;
    }
  }
}

} // namespace
} // namespace tenuis::test

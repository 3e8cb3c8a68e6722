#include "TestTensors.h"

#include <cmath>

namespace tenuis::test {
namespace {

/// [[0, 5, 0], [-2, 0, 7]], unordered and with 7 in two parts.
Storage example() { return listOf({2, 3}, {{1, 0, 1, 1}, {2, 1, 0, 2}}, Doubles{3, 5, -2, 4}); }

Indices field(const Storage &tensor, unsigned index) { return indicesOf(tensor.fields()[index]); }

TEST(Convert, SortsAndAddsDuplicatesWithoutTouchingTheSource) {
  Storage list = example(), csr = as(list, "csr");
  EXPECT_EQ(field(csr, 0), (Indices{0, 1, 3}));
  EXPECT_EQ(field(csr, 1), (Indices{1, 0, 2}));
  EXPECT_EQ(valuesOf(csr), (Doubles{5, -2, 7}));
  EXPECT_TRUE(haveSameBits(list, example()));
  EXPECT_NE(as(csr, "csr").values().data(), csr.values().data());
}

TEST(Convert, FollowsTheStorageConventions) {
  EXPECT_EQ(field(as(example(), "(i,j) -> (i:dense, j:loose_compressed)"), 0),
            (Indices{0, 1, 1, 3, 3}));
  EXPECT_EQ(field(as(example(), "(i,j) -> (i:compressed(nonunique), j:singleton)"), 1),
            (Indices{0, 1, 1, 0, 1, 2}));
  Storage batched = as(example(), "(i,j) -> (i:batch, j:compressed)");
  EXPECT_EQ(field(batched, 0), (Indices{0, 1, 0, 2}));
  EXPECT_EQ(valuesOf(batched), (Doubles{5, 0, -2, 7}));
  Storage empty = Storage::empty(parseEncoding("dcsr", 2), {4, 4}, Scalar());
  EXPECT_EQ(field(empty, 0), (Indices{0, 0}));
  EXPECT_EQ(field(empty, 2), (Indices{0}));
  EXPECT_EQ(valuesOf(Storage::empty(Encoding::dense(1), {2}, Scalar::of(3.0))), (Doubles{3, 3}));
}

TEST(Convert, PadsStructuredGroupsAtTheSmallestUnusedCoordinates) {
  Storage list = listOf({1, 16}, {{0, 0, 0, 0}, {3, 4, 14, 15}}, Doubles{1, 2, 3, 4});
  list.setFill(Scalar::of(9));
  Storage structured = as(list, "nm(2,4)");
  EXPECT_EQ(field(structured, 0), (Indices{0, 3, 0, 1, 0, 1, 2, 3}));
  EXPECT_EQ(valuesOf(structured), (Doubles{9, 1, 2, 9, 9, 9, 3, 4}));
  EXPECT_TRUE(failsWith([&] { as(list, "nm(1,4)"); }, {"(0, 14)", "2 entries"}));
}

TEST(Convert, RefusesWhatTheFormatCannotHold) {
  EXPECT_TRUE(failsWith([] { as(listOf({300}, {{299}}, Doubles{1}), "csf, crdWidth=8"); },
                        {"coordinate 299", "8 bits"}, Error::Kind::Overflow));
  Storage full = Storage::empty(Encoding::dense(1), {256}, Scalar::of(1.0));
  full.setFill(Scalar());
  EXPECT_EQ(as(full, "csf, crdWidth=8").entryCount(), 256);
  EXPECT_TRUE(failsWith([&] { as(full, "csf, posWidth=8"); }, {"position 256", "8 bits"},
                        Error::Kind::Overflow));
  EXPECT_TRUE(failsWith([] { as(example(), "(i,j) -> (i:compressed, j:singleton)"); },
                        {"(1, 0) and (1, 2)"}));
  EXPECT_TRUE(failsWith([] { as(example(), "bsr(2,2)"); }, {"not a multiple"}));
  EXPECT_TRUE(failsWith([] { as(listOf({3}, {{3}}, Doubles{1}), "dense"); }, {"out of range"}));
}

TEST(Convert, CostsNothingForHugeCompressedDimensions) {
  int64_t huge = int64_t{1} << 62;
  Storage list = listOf({huge, huge, huge}, {{huge - 1, 0, 0}, {1, huge - 2, huge - 2}, {5, 9, 2}},
                        Doubles{1, 2, 3});
  Storage csf = as(list, "csf");
  EXPECT_EQ(field(csf, 1), (Indices{0, huge - 1}));
  EXPECT_EQ(valuesOf(as(csf, "coo")), (Doubles{3, 2, 1}));
  for (const char *format : {"dense", "(i,j,k) -> (i:batch, j:compressed, k:compressed)"})
    EXPECT_TRUE(failsWith([&] { as(list, format); }, {"out of memory"}, Error::Kind::Memory));
  EXPECT_EQ(as(listOf({huge, huge, 0}, {{}, {}, {}}, Doubles{}), "dense").entryCount(), 0);
}

TEST(Convert, ReadsAnyStridesAndDropsTheFill) {
  Doubles memory{1, NAN, 3, 0, NAN, 6};
  auto flipped = [&] {
    return Storage::strided(ElementType::F64, {3, 2}, {-1, 3}, Buffer::view(8, &memory[2], 4));
  };
  Storage view = flipped();
  view.setFill(Scalar::of<double>(NAN));
  EXPECT_EQ(valuesOf(as(view, "csr")), (Doubles{3, 6, 1, 0}));
  memory[1] = memory[4] = 2;
  EXPECT_EQ(valuesOf<int8_t>(castValues(flipped(), ElementType::I8)),
            (std::vector<int8_t>{3, 6, 2, 2, 1, 0}));
}

TEST(Convert, AddsDuplicatesOfEveryType) {
  for (unsigned number = 0; number <= static_cast<unsigned>(ElementType::ComplexF64); ++number) {
    auto type = static_cast<ElementType>(number);
    Buffer ones =
        Storage::empty(Encoding::dense(1), {3}, *Scalar::of(1).convertedTo(type)).values().copy();
    std::vector<Buffer> coordinates;
    coordinates.push_back(bufferOf(Indices{2, 0, 2}));
    Storage list = Storage::entryList(type, {3}, std::move(coordinates), std::move(ones));
    EXPECT_EQ(valuesOf(castValues(as(as(list, "dense"), "csf"), ElementType::F64)),
              (Doubles{1, type == ElementType::Bool ? 1.0 : 2.0}))
        << nameOf(type);
  }
  EXPECT_EQ(valuesOf(as(listOf({}, {}, Doubles{1, 2}), "csf")), Doubles{3});
}

TEST(CastValues, AddsDuplicatesFirstAndChecksTheFill) {
  Storage halves = listOf({2}, {{1, 1, 0}}, Doubles{0.5, 0.5, -2.7});
  EXPECT_EQ(valuesOf<int32_t>(castValues(std::move(halves), ElementType::I32)),
            (std::vector{-2, 1}));
  Storage distances = example();
  distances.setFill(Scalar::of<double>(INFINITY));
  EXPECT_TRUE(failsWith([&] { castValues(std::move(distances), ElementType::I32); },
                        {"inf", "int32", "--dtype"}, Error::Kind::Type));
}

TEST(DefaultEncoding, FollowsRankAndEmptyRows) {
  EXPECT_EQ(defaultEncoding(example()), parseEncoding("csr, posWidth=32, crdWidth=32", 2));
  EXPECT_EQ(defaultEncoding(listOf({5, 5}, {{1, 1, 1}, {0, 1, 2}}, Doubles{1, 1, 1})).str(),
            "dcsr");
  EXPECT_EQ(defaultEncoding(listOf({5}, {{1}}, Doubles{1})).str(), "csf");
}

TEST(Verify, NamesEachFault) {
  auto verifying = [](const char *format, const std::vector<Indices> &indices, size_t values) {
    return [=] {
      std::vector<Buffer> fields;
      fields.reserve(indices.size() + 1);
      for (const Indices &field : indices)
        fields.push_back(bufferOf(field));
      fields.push_back(bufferOf(Doubles(values)));
      Storage(parseEncoding(format, 2), ElementType::F64, {2, 3}, std::move(fields)).verify();
    };
  };
  const char *unordered = "(i,j) -> (i:dense, j:compressed(nonordered))";
  EXPECT_NO_THROW(verifying(unordered, {{0, 0, 2}, {2, 1}}, 2)());
  EXPECT_TRUE(failsWith(verifying(unordered, {{0, 0, 3}, {2, 1, 2}}, 3), {"2 twice"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 0, 2}, {2, 1}}, 2), {"not sorted"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 0, 2}, {1, 1}}, 2), {"1 twice"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 1, 2}, {1, 3}}, 2), {"coordinate 3", "size 3"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 9, 2}, {0, 1}}, 2), {"0 and 9"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 1, 9}, {0, 1}}, 2), {"end at 9"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{1, 1, 2}, {0, 1}}, 2), {"start at 1"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 2}, {0, 1}}, 2), {"expected 3 positions"}));
  EXPECT_TRUE(failsWith(verifying("csr", {{0, 1, 2}, {0, 1}}, 1), {"expected 2 values"}));
  EXPECT_TRUE(failsWith(verifying("csr, crdWidth=32", {{0, 1, 2}, {0, 1}}, 2), {"8 bytes, not 4"}));
  EXPECT_TRUE(failsWith(verifying("coo", {{0, 2}, {1, 1}, {2, 0}}, 2), {"level 1 is not sorted"}));
  EXPECT_TRUE(failsWith(verifying("dense", {}, 5), {"5 values are too few"}));
}

TEST(Scalar, ReadsWhatItPrints) {
  for (const char *text : {"true", "-3", "18446744073709551615", "0.1", "-inf", "nan", "1-2j"})
    EXPECT_EQ(Scalar::parse(text)->str(), text);
  EXPECT_EQ(Scalar::parse("+3"), Scalar::of<int64_t>(3));
  EXPECT_EQ(Scalar::parse("1e+1j"), Scalar::of(std::complex(0.0, 10.0)));
  for (const char *text : {"", "+", "+-1", "1,5", "1+2", "info.mtx", "j"})
    EXPECT_FALSE(Scalar::parse(text)) << text;
  for (ElementType type : {ElementType::F16, ElementType::BF16, ElementType::F32})
    EXPECT_EQ(Scalar::of(0.1).convertedTo(type)->str(), "0.1");
  EXPECT_EQ(Scalar::of(-0.0), Scalar::of(0.0));
}

TEST(Scalar, ConvertsOnlyWhatFits) {
  EXPECT_EQ(Scalar::of(255.0).convertedTo(ElementType::U8), Scalar::of<uint8_t>(255));
  EXPECT_EQ(Scalar::of(INT64_MAX).convertedTo(ElementType::U64), Scalar::of<uint64_t>(INT64_MAX));
  EXPECT_FALSE(Scalar::of(256).convertedTo(ElementType::U8));
  EXPECT_FALSE(Scalar::of<int64_t>(-1).convertedTo(ElementType::U64));
  EXPECT_FALSE(Scalar::of(0x1p63).convertedTo(ElementType::I64));
  EXPECT_FALSE(Scalar::of(2.5).convertedTo(ElementType::I64));
  EXPECT_FALSE(Scalar::of(2).convertedTo(ElementType::Bool));
  EXPECT_FALSE(Scalar::of(1e5).convertedTo(ElementType::F16));
  EXPECT_FALSE(Scalar::of(std::complex(1.0, 1.0)).convertedTo(ElementType::F64));
}

TEST(EncodingText, KnowsTheNames) {
  for (const char *name : {"dense", "csr", "csc", "dcsr", "dcsc", "coo", "bsr(2,3)", "nm(2,4)"})
    EXPECT_EQ(parseEncoding(name, 2).str(), name);
  EXPECT_EQ(parseEncoding(" CSC ", 2), parseEncoding("(r, c) -> (c : dense, r : compressed)", 2));
  EXPECT_EQ(parseEncoding("{ map = (i) -> (i : compressed), crdWidth = 16 }", 1).coordinateWidth,
            16U);
  EXPECT_EQ(impliedRank("bsr(2, 2)"), 2U);
  EXPECT_EQ(impliedRank("(i) -> (i : dense)"), 1U);
  EXPECT_EQ(impliedRank("COO"), std::nullopt);
}

TEST(EncodingText, ShowsThePlaceAndCauseOfAFault) {
  auto parsing = [](const char *text) { return [=] { parseEncoding(text, 2); }; };
  EXPECT_TRUE(failsWith(parsing("crs"), {"column 1", "'crs'", "csr"}));
  EXPECT_TRUE(failsWith(parsing("bsr(0,2)"), {"column 5", "block size"}));
  EXPECT_TRUE(failsWith(parsing("nm(3,2)"), {"column 6", "from 3 to 255"}));
  EXPECT_TRUE(failsWith(parsing("(i,j) -> (i:dense, k:dense)"), {"column 20", "'k'"}));
  EXPECT_TRUE(failsWith(parsing("(i,j) -> (i:dense"), {"the text ends"}));
  EXPECT_TRUE(failsWith(parsing("(i,j) -> (i:dense)"), {"no level holds dimension 1"}));
  EXPECT_TRUE(failsWith(parsing("(i,j)[s] -> (i:dense, j:dense)"), {"symbols"}));
  EXPECT_TRUE(failsWith(parsing("csr, posWidth = 12"), {"not 12"}));
  EXPECT_TRUE(failsWith(parsing("(i) -> (i:dense)"), {"rank 1", "rank 2"}));
}

} // namespace
} // namespace tenuis::test

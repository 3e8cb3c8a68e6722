#include "io/BinsparseHeader.h"

#include "format/Fail.h"
#include "io/TextInput.h"

#include <nlohmann/json.hpp>
#include <numeric>

namespace tenuis {
namespace {

using Json = nlohmann::json;
using enum LevelKind;

struct Predefined {
  std::string_view name;
  std::vector<LevelKind> levels;
  std::vector<unsigned> order;
};

const std::vector<Predefined> &predefinedFormats() {
  static const std::vector<Predefined> formats = {
      {"DVEC", {Dense}, {0}},
      {"CVEC", {Compressed}, {0}},
      {"DMATR", {Dense, Dense}, {0, 1}},
      {"DMATC", {Dense, Dense}, {1, 0}},
      {"DMAT", {Dense, Dense}, {0, 1}},
      {"CSR", {Dense, Compressed}, {0, 1}},
      {"CSC", {Dense, Compressed}, {1, 0}},
      {"DCSR", {Compressed, Compressed}, {0, 1}},
      {"DCSC", {Compressed, Compressed}, {1, 0}},
      {"COOR", {Compressed, Singleton}, {0, 1}},
      {"COOC", {Compressed, Singleton}, {1, 0}},
      {"COO", {Compressed, Singleton}, {0, 1}},
  };
  return formats;
}

/// The value of a key that has the kind that `isKind` tests.
const Json &member(const Json &object, const char *key, bool (Json::*isKind)() const noexcept,
                   std::string_view kind) {
  if (!object.contains(key) || !(object[key].*isKind)())
    refuse("the descriptor's '", key, "' is missing, or is not ", kind);
  return object[key];
}

const Json &objectAt(const Json &object, const char *key) {
  return member(object, key, &Json::is_object, "an object");
}

std::string textAt(const Json &object, const char *key) {
  return member(object, key, &Json::is_string, "a string").get<std::string>();
}

int64_t countIn(const Json &number, const char *key) {
  if (!number.is_number_unsigned() || number.get<uint64_t>() > INT64_MAX)
    refuse("the descriptor's '", key, "' must hold whole numbers from 0 to 2^63 - 1");
  return number.get<int64_t>();
}

int64_t countAt(const Json &object, const char *key) {
  return countIn(member(object, key, &Json::is_number, "a number"), key);
}

Shape countsAt(const Json &object, const char *key) {
  Shape counts;
  for (const Json &number : member(object, key, &Json::is_array, "a list"))
    counts.push_back(countIn(number, key));
  return counts;
}

/// Takes `wrapper[...]` off the text, if it is there.
bool unwrap(std::string_view &text, std::string_view wrapper) {
  if (!text.starts_with(concat(wrapper, "[")) || !text.ends_with(']'))
    return false;
  text = text.substr(wrapper.size() + 1, text.size() - wrapper.size() - 2);
  return true;
}

BinsparseHeader::DataType parseDataType(std::string_view text) {
  bool isIso = unwrap(text, "iso"), isComplex = unwrap(text, "complex");
  ElementType type = text == "bint8" ? ElementType::Bool : parseElementType(text);
  if (isComplex && type != ElementType::F32 && type != ElementType::F64)
    fail(Error::Kind::Type, "complex values must be made of float32 or float64, not ", text);
  return {isComplex ? *elementTypeOf(ElementClass::Complex, 2 * byteSize(type)) : type, isIso};
}

std::string nameOfDataType(ElementType type) {
  if (classOf(type) == ElementClass::Complex)
    return concat("complex[float", 4 * byteSize(type), "]");
  return std::string(type == ElementType::Bool ? "bint8" : nameOf(type));
}

/// Drafts of the specification had `tensor` for `custom`, and `level_kind` for `level_desc`.
void parseCustomLevels(const Json &descriptor, BinsparseHeader &header) {
  const Json &custom = objectAt(descriptor, descriptor.contains("tensor") ? "tensor" : "custom");
  for (const Json *level = &objectAt(custom, "level");; level = &objectAt(*level, "level")) {
    std::string kind = textAt(*level, level->contains("level_kind") ? "level_kind" : "level_desc");
    if (kind == "element")
      break;
    if (kind != "dense" && kind != "sparse")
      refuse("a level is ", quote(kind), ", which is none of dense, sparse and element");
    int64_t rank = countAt(*level, "rank");
    if (rank < 1 || rank > maxRank - std::ssize(header.levels))
      refuse("a level's rank must be at least 1, and their sum at most ", maxRank);
    header.levels.push_back(kind == "dense" ? Dense : Compressed);
    header.levels.insert(header.levels.end(), rank - 1, kind == "dense" ? Dense : Singleton);
  }
  header.order.resize(header.levels.size());
  std::iota(header.order.begin(), header.order.end(), 0U);
  if (!custom.contains("transpose"))
    return;
  Shape order = countsAt(custom, "transpose");
  if (!std::ranges::is_permutation(order, Shape(header.order.begin(), header.order.end())))
    refuse("'transpose' is (", join(order, ", "), "), which is not an order of the dimensions");
  header.order.assign(order.begin(), order.end());
}

void parseLevels(const Json &descriptor, BinsparseHeader &header) {
  std::string name = descriptor.contains("format") ? textAt(descriptor, "format") : "custom";
  auto found = std::ranges::find(predefinedFormats(), name, &Predefined::name);
  if (found != predefinedFormats().end())
    std::tie(header.levels, header.order) = std::tie(found->levels, found->order);
  else if (name == "custom")
    parseCustomLevels(descriptor, header);
  else
    refuse("the format ", quote(name), " is not one of Binsparse's");
  if (header.levels.size() != header.shape.size())
    refuse("the format has rank ", header.levels.size(), ", but the shape is (",
           join(header.shape, ", "), ")");
}

Json customLevels(const BinsparseHeader &header) {
  Json level = {{"level_desc", "element"}};
  int rank = 0;
  for (LevelKind kind : header.levels | std::views::reverse) {
    ++rank;
    if (kind != Singleton)
      level = {{"level_desc", kind == Dense ? "dense" : "sparse"},
               {"rank", std::exchange(rank, 0)},
               {"level", std::move(level)}};
  }
  Json custom = {{"level", std::move(level)}};
  if (!std::ranges::is_sorted(header.order))
    custom["transpose"] = header.order;
  return custom;
}

} // namespace

BinsparseHeader BinsparseHeader::parse(const std::string &json) {
  Json root;
  try {
    root = Json::parse(json);
  } catch (const Json::exception &error) {
    refuse("the descriptor is not valid JSON: ", error.what());
  }
  const Json &descriptor = objectAt(root, "binsparse");
  if (std::string version = textAt(descriptor, "version");
      version != "0.1" && !version.starts_with("0.1."))
    refuse("the file has version ", quote(version), " of Binsparse, and only 0.1 is supported");

  BinsparseHeader header;
  header.shape = countsAt(descriptor, "shape");
  header.storedValues = countAt(descriptor, "number_of_stored_values");
  parseLevels(descriptor, header);
  header.hasFill = descriptor.contains("fill") &&
                   member(descriptor, "fill", &Json::is_boolean, "true or false").get<bool>();
  if (descriptor.contains("structure"))
    header.structure = textAt(descriptor, "structure");
  const Json &types = objectAt(descriptor, "data_types");
  for (const auto &entry : types.items())
    header.arrays.emplace(entry.key(), parseDataType(textAt(types, entry.key().c_str())));
  if (root.contains("tenuis")) {
    const Json &own = objectAt(root, "tenuis");
    header.ownEncoding = parseEncoding(textAt(own, "format"), header.shape.size());
    header.ownType = parseElementType(textAt(own, "dtype"));
  }
  return header;
}

std::string BinsparseHeader::str() const {
  Json descriptor = {
      {"version", "0.1.0"}, {"shape", shape}, {"number_of_stored_values", storedValues}};
  auto found = std::ranges::find_if(predefinedFormats(), [&](const Predefined &format) {
    return format.levels == levels && format.order == order;
  });
  descriptor["format"] = found == predefinedFormats().end() ? "custom" : found->name;
  if (found == predefinedFormats().end())
    descriptor["custom"] = customLevels(*this);
  if (hasFill)
    descriptor["fill"] = true;
  for (const auto &[name, array] : arrays)
    descriptor["data_types"][name] = nameOfDataType(array.type);
  Json own = {{"format", ownEncoding->strWithWidths()}, {"dtype", nameOf(*ownType)}};
  return Json{{"binsparse", std::move(descriptor)}, {"tenuis", std::move(own)}}.dump(2);
}

} // namespace tenuis

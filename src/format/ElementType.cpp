#include "format/ElementType.h"

#include "format/Fail.h"

#include <array>
#include <complex>
#include <vector>

namespace tenuis {
namespace {

struct Description {
  ElementType type;
  std::string_view name, shortName;
  ElementClass elementClass;
  size_t bytes;
};

constexpr std::array descriptions = {
#define TENUIS_DESCRIBE(Name, name, shortName, Class, Type)                                        \
  Description{ElementType::Name, name, shortName, ElementClass::Class, sizeof(Type)},
    TENUIS_FOR_EACH_ELEMENT_TYPE(TENUIS_DESCRIBE)
#undef TENUIS_DESCRIBE
};

const Description &describe(ElementType type) { return descriptions[static_cast<size_t>(type)]; }

} // namespace

ElementClass classOf(ElementType type) { return describe(type).elementClass; }
size_t byteSize(ElementType type) { return describe(type).bytes; }
std::string_view nameOf(ElementType type) { return describe(type).name; }

std::optional<ElementType> elementTypeOf(ElementClass elementClass, size_t bytes) {
  for (const Description &known : descriptions)
    if (known.elementClass == elementClass && known.bytes == bytes)
      return known.type;
  return std::nullopt;
}

ElementType parseElementType(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Description &known : descriptions) {
    if (name == known.name || name == known.shortName)
      return known.type;
    names.push_back(known.name);
  }
  fail(Error::Kind::Type, "unknown element type '", name, "'; use one of ", join(names, ", "));
}

} // namespace tenuis

#include "cli/OperandOptions.h"

#include "format/Fail.h"
#include "io/Files.h"

namespace tenuis::cli {

Assignments splitAssignments(const std::vector<std::string> &items, std::string_view what) {
  Assignments assignments;
  for (const std::string &item : items) {
    size_t equals = item.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == item.size())
      throw UsageError(concat("expected ", what, ", but found '", item, "'"));
    if (!assignments.emplace(item.substr(0, equals), item.substr(equals + 1)).second)
      throw UsageError(concat("'", item.substr(0, equals), "' is given twice as ", what));
  }
  return assignments;
}

Assignments fileTypesOf(const Assignments &files, const std::vector<std::string> &items,
                        std::string_view flag) {
  std::string general;
  std::vector<std::string> named;
  for (const std::string &item : items)
    if (item.find('=') != std::string::npos)
      named.push_back(item);
    else if (!std::exchange(general, item).empty())
      throw UsageError(concat(flag, " is given twice without a name"));
  Assignments types = splitAssignments(named, concat(flag, " NAME=TYPE"));
  for (const auto &[name, type] : types)
    if (!files.contains(name))
      throw UsageError(concat(flag, " ", name, "=", type, ": no file is given for '", name, "'"));
  if (!general.empty() && types.size() == files.size())
    throw UsageError(concat(flag, " ", general, ": there is no file for it; - stands for a pipe"));
  NameTells least = NameTells::Format;
  for (const auto &[name, path] : files)
    if (!types.contains(name))
      least = std::min(least, whatNameTells(path));
  for (const auto &[name, path] : files)
    types.try_emplace(name, whatNameTells(path) == least ? general : "");
  return types;
}

void requireKnownNames(const Assignments &named, const notation::Program &program, size_t count) {
  std::vector<std::string> names;
  for (const notation::TensorName &tensor : std::span(program.tensors).first(count))
    names.push_back(tensor.name);
  for (const auto &[name, value] : named)
    if (std::ranges::count(names, name) == 0)
      refuse(name, "=", value, ": the expression has no operand '", name, "'; it has ",
             names.empty() ? "none" : join(names, ", "));
}

OperandSettings::OperandSettings(const OperandOptions &options, const notation::Program &program)
    : formats_(splitAssignments(options.formats, "-f NAME=FORMAT")),
      fills_(splitAssignments(options.fills, "--fill NAME=VALUE")) {
  for (const notation::Statement &statement : program.statements) {
    const notation::Expr &target = statement.target;
    bool isOperand =
        std::ranges::count(program.tensors, target.name, &notation::TensorName::name) > 1;
    if (formats_.contains(target.name) && !isOperand && !program.resultNumber(target.tensor))
      refuse("'", target.name, "' is a temporary, whose format the compiler chooses");
  }
  requireKnownNames(formats_, program, program.tensors.size());
  requireKnownNames(fills_, program, program.operandCount);
  readTypes(options.types, program);
  for (const auto &[name, text] : splitAssignments(options.sizes, "--size INDEX=N")) {
    std::optional<Scalar> size = Scalar::parse(text);
    if (size)
      size = size->convertedTo(ElementType::I64);
    if (!size)
      throw UsageError(concat("--size ", name, "=", text, ": the size must be a whole number"));
    evaluation_.sizes[name] = size->as<int64_t>();
  }
  for (unsigned result : program.results) {
    const notation::TensorName &tensor = program.tensors[result];
    evaluation_.formats.push_back(encoding(tensor) ? formats_.at(tensor.name) : "");
  }
  evaluation_.distribute = !options.noDistribute;
}

void OperandSettings::readTypes(const std::vector<std::string> &items,
                                const notation::Program &program) {
  std::optional<ElementType> general;
  std::vector<std::string> assignments;
  for (const std::string &item : items) {
    if (item.find('=') != std::string::npos)
      assignments.push_back(item);
    else if (!item.empty() && std::exchange(general, parseElementType(item)))
      throw UsageError("--dtype is given twice without a name");
  }
  Assignments named = splitAssignments(assignments, "--dtype NAME=TYPE");
  requireKnownNames(named, program, program.operandCount);
  for (unsigned operand = 0; operand < program.operandCount; ++operand) {
    bool isSubscript = program.mustHoldIntegers(operand);
    Types &types = types_.emplace_back(isSubscript ? std::nullopt : general,
                                       isSubscript ? ElementType::I64 : ElementType::F64);
    if (auto found = named.find(program.tensors[operand].name); found != named.end())
      types.given = parseElementType(found->second);
  }
}

std::optional<Encoding> OperandSettings::encoding(const notation::TensorName &tensor) const {
  auto found = formats_.find(tensor.name);
  if (found == formats_.end())
    return std::nullopt;
  try {
    return parseEncoding(found->second, tensor.rank);
  } catch (const Error &error) {
    refuse("the format of '", tensor.name, "': ", error.what());
  }
}

std::optional<Scalar> OperandSettings::fill(const std::string &name, ElementType type) const {
  auto found = fills_.find(name);
  if (found == fills_.end())
    return std::nullopt;
  std::optional<Scalar> value = Scalar::parse(found->second);
  if (!value)
    refuse("--fill ", name, "=", found->second, ": the fill must be a number");
  if (!value->convertedTo(type))
    fail(Error::Kind::Type, "--fill ", name, "=", found->second, ": '", name, "' holds ",
         nameOf(type), ", which cannot hold that value; choose another type with --dtype");
  return value->convertedTo(type);
}

} // namespace tenuis::cli

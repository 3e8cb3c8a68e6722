// `tenuis eval`: loads the operands, runs the expression, and shows or writes its results.

#include "cli/FileAccess.h"
#include "cli/OperandOptions.h"
#include "io/OutputFile.h"
#include "io/Summary.h"
#include "runtime/Convert.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <chrono>
#include <filesystem>
#include <iostream>
#include <random>

namespace tenuis::cli {

using notation::Program;
using notation::TensorName;

namespace {

bool isGenerated(const std::string &source) { return source == "ones" || source == "random"; }

Storage generate(const TensorName &tensor, const std::string &source, Shape shape,
                 ElementType type) {
  if (source == "random" && classOf(type) < ElementClass::Float)
    fail(Error::Kind::Type, tensor.name, "=random lies in [0, 1), which ", nameOf(type),
         " cannot hold; choose another type with --dtype");
  Storage result = Storage::dense(ElementType::F64, std::move(shape));
  // As many bits as the type has, so that rounding never gives 1.
  size_t partBytes = byteSize(notation::realPart({type}).element);
  int bits = partBytes == 8 ? 53 : partBytes == 4 ? 24 : 8;
  std::mt19937_64 draw(llvm::xxh3_64bits(tensor.name));
  for (double &value : result.values().as<double>())
    value = source == "ones" ? 1 : std::ldexp(static_cast<double>(draw() >> (64 - bits)), -bits);
  return castValues(std::move(result), type);
}

Storage stored(const TensorName &name, Storage tensor, const OperandSettings &settings) {
  if (std::optional<Scalar> fill = settings.fill(name.name, tensor.type()))
    tensor.setFill(*fill);
  std::optional<Encoding> encoding = settings.encoding(name);
  try {
    return inFormat(std::move(tensor), encoding);
  } catch (const Error &error) {
    fail(error.kind(), "'", name.name, "' cannot be stored",
         encoding ? " as " + encoding->str() : "", ": ", error.what());
  }
}

/// The sizes that `--size` gives to an operand's dimensions, or -1.
Shape givenSizesOf(const Program &program, unsigned operand, const notation::GivenSizes &given) {
  Shape sizes(program.tensors[operand].rank, -1);
  for (const notation::Statement &statement : program.statements)
    walk(statement.value, [&](const notation::Expr &expr) {
      if (expr.kind != notation::Expr::Kind::Access || expr.tensor != operand)
        return;
      for (auto [size, subscript] : llvm::zip(sizes, expr.subscripts))
        if (subscript.isPlain() && given.contains(subscript.terms[0].index.name))
          size = given.at(subscript.terms[0].index.name);
    });
  return sizes;
}

Assignments filesAmong(Assignments sources) {
  std::erase_if(sources, [](const auto &item) {
    return isGenerated(item.second) || Scalar::parse(item.second);
  });
  if (std::ranges::count_if(sources | std::views::values, isStandardInput) > 1)
    throw UsageError("only one operand can come from standard input");
  return sources;
}

struct Inputs {
  std::vector<Storage> tensors;
  std::vector<Operand> operands;
};

Inputs load(const Program &program, const Assignments &sources, const Assignments &fileTypes,
            const OperandSettings &settings) {
  std::span names = program.operands();
  for (const TensorName &tensor : names)
    if (!sources.contains(tensor.name))
      program.refuseAt(tensor.place, concat("unknown operand '", tensor.name, "'; give it as ",
                                            tensor.name, "=FILE, a number, ones or random"));
  requireKnownNames(sources, program, names.size());

  std::vector<std::optional<Storage>> loaded(names.size());
  std::vector<const Shape *> shapes(names.size());
  for (size_t number = 0; number < names.size(); ++number) {
    const std::string &source = sources.at(names[number].name);
    if (std::optional<Scalar> value = Scalar::parse(source))
      loaded[number] = Storage::scalar(*value);
    else if (!isGenerated(source))
      loaded[number] = readShowingProgress(
          source, {.type = settings.givenType(number),
                   .rank = names[number].rank,
                   .fileType = fileTypes.at(names[number].name),
                   .sizes = givenSizesOf(program, number, settings.evaluation().sizes)});
    shapes[number] = loaded[number] ? &loaded[number]->shape() : nullptr;
  }
  notation::Sizes sizes = inferSizes(program, shapes, settings.evaluation().sizes);

  Inputs inputs;
  inputs.tensors.reserve(names.size());
  for (size_t number = 0; number < names.size(); ++number) {
    const std::string &source = sources.at(names[number].name);
    if (!loaded[number])
      loaded[number] =
          generate(names[number], source, sizes.shapes[number], settings.typeOf(number));
    if (program.mustHoldIntegers(number) && !settings.encoding(names[number]))
      loaded[number] = inFormat(std::move(*loaded[number]), Encoding::dense(names[number].rank));
    Storage &tensor =
        inputs.tensors.emplace_back(stored(names[number], std::move(*loaded[number]), settings));
    for (Buffer &field : tensor.fields())
      field.makeShareable();
    inputs.operands.push_back({&tensor, Scalar::parse(source).has_value()});
  }
  return inputs;
}

/// For each result its file, or nothing if it is to be shown.
std::vector<std::string> outputPaths(const Program &program,
                                     const std::vector<std::string> &items) {
  // Without `return`, an equals sign is part of the file's name.
  if (program.returned.empty() || (program.results.size() == 1 && items.size() == 1 &&
                                   !items.front().starts_with(program.result(0).name + "="))) {
    if (items.size() > 1)
      throw UsageError("-o is given twice, but the expression has one result");
    return {items.empty() ? "" : items.front()};
  }
  std::vector<std::string> paths(program.results.size());
  for (const auto &[name, path] : splitAssignments(items, "-o NAME=FILE")) {
    auto returned = std::ranges::find(program.returned, name, &notation::Expr::name);
    if (returned == program.returned.end())
      refuse("-o ", name, "=", path, ": the expression does not return '", name, "'");
    std::string &own = paths[returned - program.returned.begin()];
    auto isSame = [&](const std::filesystem::path &other) {
      return other.lexically_normal() == std::filesystem::path(path).lexically_normal();
    };
    if (std::ranges::any_of(paths, isSame))
      throw UsageError(concat("-o ", name, "=", path, ": another result goes to that file"));
    own = path;
  }
  return paths;
}

class Stopwatch {
public:
  explicit Stopwatch(bool reports) : reports(reports) {}

  void lap(std::string_view step) {
    auto now = std::chrono::steady_clock::now();
    std::chrono::duration<double, std::milli> taken = now - std::exchange(last, now);
    if (reports)
      std::cerr << llvm::formatv("{0,-8} {1,10:f3} ms\n", step, taken.count()).str();
  }

private:
  bool reports;
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
};

} // namespace

void evaluate(const EvalOptions &options) {
  Assignments sources = splitAssignments(options.sources, "NAME=SOURCE");
  Assignments inputTypes = fileTypesOf(filesAmong(sources), options.inputTypes, "--input-type");
  std::string expression = readExpression(options.expression);
  Program program = notation::parse(expression);
  notation::Names recurring = program.mayRecur;
  std::erase_if(recurring, [&](const std::string &name) { return sources.contains(name); });
  program = notation::parse(expression, notation::isFunction, recurring);
  OperandSettings settings(options.operands, program);
  std::vector<std::string> paths = outputPaths(program, options.outputs);
  Assignments outputs;
  for (auto [number, path] : llvm::enumerate(paths))
    if (!path.empty())
      outputs[program.result(number).name] = path;
  Assignments outputTypes = fileTypesOf(outputs, options.outputTypes, "--output-type");
  for (auto [number, path] : llvm::enumerate(paths))
    if (const TensorName &tensor = program.result(number); !path.empty())
      requireWritable(path, tensor.rank, outputTypes.at(tensor.name));
  // What is for people must not mix with a file in a pipe.
  std::ostream &shown = std::ranges::any_of(paths, isStandardOutput) ? std::cerr : std::cout;

  Stopwatch watch(options.time);
  Inputs inputs = load(program, sources, inputTypes, settings);
  watch.lap("read");
  EvaluationOptions evaluation = settings.evaluation();
  evaluation.recurring = recurring;
  Evaluator evaluator(expression, evaluation);
  std::string plan = evaluator.explain(inputs.operands);
  if (options.explain)
    shown << plan << std::flush;
  watch.lap("compile");
  std::vector<ResultSlot> results(paths.size());
  evaluator.run(inputs.operands, results);
  watch.lap("run");
  for (auto [number, path, result] : llvm::enumerate(paths, results)) {
    const TensorName &tensor = program.result(number);
    if (!path.empty())
      writeShowingProgress(path, *result.tensor, outputTypes.at(tensor.name));
    else // A lone number is printed bare, for a script to read.
      shown << (tensor.rank > 0 || results.size() > 1 ? tensor.name + ": " : "")
            << summarize(*result.tensor);
  }
  if (!std::ranges::all_of(paths, &std::string::empty))
    watch.lap("write");
}

} // namespace tenuis::cli

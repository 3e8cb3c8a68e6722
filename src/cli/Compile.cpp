// `tenuis compile`: shows a step of the compilation, or saves the code. It sees no operands.

#include "cli/FileAccess.h"
#include "cli/OperandOptions.h"
#include "engine/Export.h"
#include "engine/Link.h"
#include "format/Fail.h"
#include "gradient/Gradient.h"
#include "io/OutputFile.h"

#include <filesystem>
#include <iostream>

namespace tenuis::cli {

using namespace notation;

namespace {

/// No operands are given here. So a statement that reads its own name at other subscripts recurs if
/// it has a `keep`, unless `-f` gives an operand of that name a format.
Program readProgram(const CompileCommand &options) {
  Program program = parse(readExpression(options.input));
  Assignments formats = splitAssignments(options.operands.formats, "-f NAME=FORMAT");
  Names recurring;
  for (const Statement &statement : program.statements) {
    const Expr &target = statement.target;
    bool keeps = false, readsElsewhere = false;
    walk(statement.value, [&](const Expr &expr) {
      keeps |= expr.isCallOf("keep");
      if (expr.kind != Expr::Kind::Access || expr.name != target.name)
        return;
      for (auto [read, written] : llvm::zip(expr.subscripts, target.subscripts)) {

        readsElsewhere |=
            !read.isPlain() || read.terms[0].index.number != written.terms[0].index.number;
      }
    });
    if (keeps && readsElsewhere && program.mayRecur.contains(target.name) &&
        !formats.contains(target.name))
      recurring.insert(target.name);
  }
  program = parse(program.text, isFunction, recurring);
  return options.vjp.empty() ? program : differentiate(std::move(program), {options.vjp});
}

/// Sizes are taken to fit 32 bits, as sparse operands' indices do, unless the options suggest
/// otherwise. A narrower result must check each coordinate, so it can assume nothing either.
int64_t largestSizeOf(const Program &program, const OperandSettings &settings) {
  for (auto [number, tensor] : llvm::enumerate(program.tensors)) {
    unsigned width = settings.encoding(tensor).value_or(Encoding()).coordinateWidth;
    if (width > 32 || (program.resultNumber(number) && width != 0 && width < 32))
      return INT64_MAX;
  }
  auto isWide = [](const auto &given) { return given.second > INT32_MAX; };
  return llvm::any_of(settings.evaluation().sizes, isWide) ? INT64_MAX : INT32_MAX;
}

/// With no data to look at, only what the options state is known.
Signature signatureOf(const Program &program, const OperandSettings &settings) {
  constexpr int64_t typicalSize = 1 << 15;
  int64_t bound = largestSizeOf(program, settings) == INT32_MAX ? typicalSize : -1;
  Signature signature;
  for (const TensorName &tensor : program.operands()) {
    ElementType type = settings.typeOf(signature.operands.size());
    OperandType &operand = signature.operands.emplace_back(ValueType{type});
    operand.shape.assign(tensor.rank, dynamicSize);
    std::optional<Encoding> encoding = settings.encoding(tensor);
    if (encoding && !(encoding->isAllDense() && encoding->map.isPermutation())) {
      operand.encoding = encoding->withFittingWidths({}, 0);
      operand.fill = settings.fill(tensor.name, type).value_or(Scalar(type));
    }
  }
  const GivenSizes &given = settings.evaluation().sizes;
  for (const auto &[name, size] : given)
    if (size < 0 || std::ranges::count(program.indices, name, &IndexUse::name) == 0)
      refuse("--size ", name, "=", size,
             ": give a size of at least 0 to an index of the expression");
  for (const IndexUse &index : program.indices) {
    auto size = given.find(index.name);
    signature.indices.push_back(size == given.end() ? IndexSize{.bound = bound}
                                                    : IndexSize{size->second, size->second});
  }
  for (unsigned result : program.results)
    signature.resultEncodings.push_back(settings.encoding(program.tensors[result]));
  return signature;
}

void write(const std::string &path, llvm::StringRef contents) {
  if (path.empty() || isStandardOutput(path)) {
    std::cout << std::string_view(contents);
  } else if (path != "/dev/null") {
    OutputFile file(path, /*isGzipped=*/false);
    file.write(contents);
    file.commit();
  }
}

std::string headerPathFor(const CompileCommand &options) {
  std::filesystem::path path = options.output;
  if (path.empty() || path == "-" || path.extension() == ".h")
    throw UsageError(concat("--emit=", options.emit, " needs -o FILE, such as kernel.o or ",
                            "libkernel.so; the header goes beside it"));
  return path.replace_extension(".h");
}

void compileAheadOfTime(Compilation &compilation, const CompileCommand &options, bool isMlir) {
  std::string headerPath = headerPathFor(options);
  Exported exported;
  if (isMlir) {
    compilation.parse(options.input);
    exported = exportModule(compilation);
  } else {
    Program program = readProgram(options);
    OperandSettings settings(options.operands, program);
    exported = exportKernel(compilation, program, signatureOf(program, settings),
                            largestSizeOf(program, settings), options.name);
  }
  write(options.output,
        options.emit == "shared" ? linkSharedLibrary(exported.object) : exported.object);
  write(headerPath, exported.header);
}

} // namespace

void compile(const CompileCommand &options) {
  Target target(options.cpu);
  bool isMlir = options.input.ends_with(".mlir") || options.input == "-";
  if (isMlir && !options.vjp.empty())
    throw UsageError("--vjp takes an expression in index notation, and no MLIR program");
  if (options.emit == "shared" && target.isForeign())
    throw UsageError(concat("--emit=shared links with this machine's runtime, which does not suit ",
                            target.cpu(), "; use --emit=object, and link with one built for it"));
  Compilation compilation(target, {.plan = target.planOptions(),
                                   .reassociate = !isMlir,
                                   .distribute = !options.operands.noDistribute});
  if (options.emit == "object" || options.emit == "shared")
    return compileAheadOfTime(compilation, options, isMlir);
  if (isMlir) {
    compilation.parse(options.input);
  } else {
    Program program = readProgram(options);
    compilation.translate(program, signatureOf(program, OperandSettings(options.operands, program)),
                          options.name);
  }
  if (options.emit == "kernels")
    return write(options.output, compilation.text());
  std::string plan = compilation.sparsify();
  if (options.emit == "plan")
    write(options.output, plan);
  else if (options.emit == "mlir")
    write(options.output, compilation.text());
  else
    write(options.output,
          compilation.generate(options.emit == "llvm" ? CodeForm::Llvm : CodeForm::Assembly));
}

} // namespace tenuis::cli

#include "cli/OperandOptions.h"
#include "engine/Compilation.h"
#include "format/Fail.h"

#include "llvm/Support/Error.h"

#include <iostream>

namespace tenuis::cli {

using namespace notation;

namespace {

/// With no data to look at, only what the options state is known.
Signature signatureOf(const Program &program, const OperandSettings &settings) {
  // Sparse operands get 32-bit indices, and so every size is taken to fit them.
  constexpr int64_t typicalSize = 1 << 15;
  Signature signature;
  ElementType type = settings.type().value_or(ElementType::F64);
  for (const TensorName &tensor : std::span(program.tensors).first(program.operandCount)) {
    OperandType &operand = signature.operands.emplace_back(ValueType{type});
    operand.shape.assign(tensor.rank, dynamicSize);
    std::optional<Encoding> encoding = settings.encoding(tensor);
    if (encoding && *encoding != Encoding::dense(tensor.rank)) {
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
    signature.indices.push_back(size == given.end() ? IndexSize{.bound = typicalSize}
                                                    : IndexSize{size->second, size->second});
  }
  signature.resultEncoding = settings.encoding(program.result());
  return signature;
}

void write(const std::string &path, llvm::StringRef contents) {
  if (path.empty()) {
    std::cout << std::string_view(contents);
    return;
  }
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &file) {
    file << contents;
    return llvm::Error::success();
  });
  if (error)
    fail(Error::Kind::File, "cannot write ", llvm::toString(std::move(error)));
}

} // namespace

void compile(const CompileCommand &options) {
  Target target(options.cpu);
  bool isMlir = options.input.ends_with(".mlir") || options.input == "-";
  Compilation compilation(target, {.plan = target.planOptions(),
                                   .reassociate = !isMlir,
                                   .distribute = !options.operands.noDistribute});
  if (isMlir) {
    compilation.parse(options.input);
  } else {
    Program program = parse(options.input);
    compilation.translate(program, signatureOf(program, OperandSettings(options.operands, program)),
                          options.name);
  }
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

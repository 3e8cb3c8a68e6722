// The commands of the `tenuis` tool. Each throws on bad input.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tenuis::cli {

/// The command line is wrong in itself, whatever the files hold.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OperandOptions {
  /// Each item is NAME=VALUE.
  std::vector<std::string> formats, fills, sizes, types;
  bool noDistribute = false;
};

struct EvalOptions {
  std::string expression;
  std::vector<std::string> sources, outputs;
  /// Each item is TYPE or NAME=TYPE.
  std::vector<std::string> inputTypes, outputTypes;
  OperandOptions operands;
  bool explain = false, time = false;
};

struct CompileCommand {
  std::string input, emit, name = "kernel", cpu, output;
  std::vector<std::string> vjp;
  OperandOptions operands;
};

struct ConvertOptions {
  std::string input, output, inputType, outputType, format, type;
  bool prunes = false;
};

struct InfoOptions {
  std::string input, inputType, plot;
  bool asJson = false;
};

void convert(const ConvertOptions &options);
void info(const InfoOptions &options);
void evaluate(const EvalOptions &options);
void compile(const CompileCommand &options);

/// The whole tool; returns its exit status.
int main(int argc, const char *const *argv);

} // namespace tenuis::cli

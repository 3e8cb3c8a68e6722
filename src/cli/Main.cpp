// The command line of the `tenuis` tool, and its exit status.

#include "abi/Call.h"
#include "cli/Commands.h"
#include "cli/Interrupt.h"
#include "engine/Exhaustion.h"
#include "engine/RunProgram.h"
#include "format/Limits.h"
#include "runtime/Threads.h"

#include <CLI/CLI.hpp>
#include <csignal>

namespace tenuis::cli {

namespace {

constexpr int badInput = 1, badUsage = 2;
constexpr const char *noDistributeHelp =
    "Never distribute a product over a sum, which changes rounding";

void addOperandOptions(CLI::App &command, OperandOptions &options) {
  auto repeated = [&](const char *flag, std::vector<std::string> &items, const char *form,
                      const char *help) {
    command.add_option(flag, items, help)->type_name(form)->allow_extra_args(false);
  };
  repeated("-f,--format", options.formats, "NAME=FORMAT",
           "Store an operand or a result as dense, csr, csc, dcsr, dcsc, coo, csf, dia, bsr(R,C), "
           "nm(N,M) or a level map");
  repeated("--fill", options.fills, "NAME=VALUE", "The value of an operand's absent entries");
  repeated("--size", options.sizes, "INDEX=N", "The size of an index that no operand gives");
  repeated("--dtype", options.types, "[NAME=]TYPE",
           "The element type of the operands, or of one, such as f32 or int64");
  command.add_flag("--no-distribute", options.noDistribute, noDistributeHelp);
}

void addThreads(CLI::App &command) {
  command.add_option_function<int>("--threads", setThreadCount, "At most this many threads")
      ->type_name("N")
      ->check(CLI::Range(1, maxThreads).description(""));
}

template <typename Types>
void addFileType(CLI::App &command, const char *flag, Types &types) {
  command
      .add_option(flag, types,
                  "The file format, where the name does not tell it: mtx, edges, csv and so on")
      ->type_name(std::is_same_v<Types, std::string> ? "TYPE" : "[NAME=]TYPE")
      ->allow_extra_args(false);
}

void addEval(CLI::App &app, EvalOptions &options) {
  CLI::App &command = *app.add_subcommand("eval", "Evaluate an expression in index notation");
  command
      .add_option("EXPR", options.expression,
                  "Such as \"y[i] = A[i,j] * x[j]\", or a .expr file that holds one")
      ->required();
  command
      .add_option("OPERANDS", options.sources,
                  "Each is a file, - for standard input, a number, ones or random")
      ->type_name("NAME=SOURCE");
  addOperandOptions(command, options.operands);
  command
      .add_option("-o,--output", options.outputs,
                  "Write the result, or the one that return calls NAME; the extension picks the "
                  "format, and - is standard output")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  addFileType(command, "--input-type", options.inputTypes);
  addFileType(command, "--output-type", options.outputTypes);
  addThreads(command);
  command.add_flag("--explain", options.explain, "Print the plan first");
  command.add_flag("--time", options.time, "Print the time of each step to standard error");
  command.callback([&] { evaluate(options); });
}

void addRun(CLI::App &app, std::string &path, RunOptions &options) {
  CLI::App &command = *app.add_subcommand("run", "Compile and run an MLIR program");
  command.add_option("PROGRAM", path, "A .mlir file")->required();
  command.add_option("-e,--entry", options.entry, "The function to call; main by default");
  command.add_flag("--enable-runtime-library", options.useRuntimeLibrary,
                   "Keep sparse tensors behind the runtime's handles, not in plain buffers");
  command.add_flag_callback(
      "--no-distribute", [&] { options.distribute = false; }, noDistributeHelp);
  command.add_option("--shared-libs", options.sharedLibraries, "Libraries that the program calls")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  addThreads(command);
  command.callback([&] { runProgram(path, options); });
}

void addCompile(CLI::App &app, CompileCommand &options) {
  CLI::App &command = *app.add_subcommand("compile", "Show or save the code for a program");
  command
      .add_option("INPUT", options.input,
                  "An expression, a .expr file that holds one, or a .mlir file")
      ->required();
  addOperandOptions(command, options.operands);
  command.add_option("--emit", options.emit, "What to produce")
      ->required()
      ->check(CLI::IsMember({"kernels", "plan", "mlir", "llvm", "asm", "object", "shared"}));
  command.add_option("--vjp", options.vjp, "Compile the gradients of these operands instead")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--name", options.name, "The function's name")->type_name("SYMBOL");
  command.add_option("--cpu", options.cpu,
                     "The target, such as x86-64-v3 or neoverse-n1; this machine by default");
  command.add_option("-o,--output", options.output, "Write to a file")->type_name("FILE");
  command.callback([&] { withinMemory([&] { compile(options); }); });
}

void addConvert(CLI::App &app, ConvertOptions &options) {
  CLI::App &command = *app.add_subcommand("convert", "Copy a tensor into another kind of file");
  command.add_option("IN", options.input, "The file to read, or - for standard input")->required();
  command.add_option("OUT", options.output, "The file to write, or - for standard output")
      ->required();
  command
      .add_option("-f,--format", options.format,
                  "Store it as dense, csr, coo and so on; auto multiplies fastest")
      ->type_name("FORMAT");
  command.add_option("--dtype", options.type, "The element type, such as f32 or int64")
      ->type_name("TYPE");
  command.add_flag("--prune", options.prunes, "Drop the stored entries that equal the fill");
  addFileType(command, "--input-type", options.inputType);
  addFileType(command, "--output-type", options.outputType);
  addThreads(command);
  command.callback([&] { convert(options); });
}

void addInfo(CLI::App &app, InfoOptions &options) {
  CLI::App &command = *app.add_subcommand("info", "Describe the tensor in a file");
  command.add_option("FILE", options.input, "The file to read, or - for standard input")
      ->required();
  command.add_option("--plot", options.plot, "Save a picture of where its entries are")
      ->type_name("FILE.png");
  command.add_flag("--json", options.asJson, "Print one JSON object, for a program to read");
  addFileType(command, "--input-type", options.inputType);
  command.callback([&] { info(options); });
}

} // namespace

int main(int argc, const char *const *argv) {
  CLI::App app("Tenuis compiles sparse tensor algebra to machine code.", "tenuis");
  app.set_version_flag("--version", "tenuis " TENUIS_VERSION);
  app.require_subcommand(1);
  EvalOptions evalOptions;
  std::string program;
  RunOptions runOptions;
  CompileCommand compileOptions;
  ConvertOptions convertOptions;
  InfoOptions infoOptions;
  addEval(app, evalOptions);
  addRun(app, program, runOptions);
  addCompile(app, compileOptions);
  addConvert(app, convertOptions);
  addInfo(app, infoOptions);

  auto report = [](const std::string &message, int status) {
    (void)std::fflush(stdout);
    // MLIR's diagnostics have this word already, after their place.
    bool isLabelled = message.substr(0, message.find('\n')).find(": error: ") != std::string::npos;
    std::cerr << (isLabelled ? "" : "tenuis: error: ") << message << "\n";
    return status;
  };
  // A closed pipe ends the command quietly, even if its parent ignores the signal.
  (void)std::signal(SIGPIPE, SIG_DFL);
  try {
    CleanUpOnInterrupt cleanUp;
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : badUsage;
  } catch (const UsageError &error) {
    return report(error.what(), badUsage);
  } catch (...) {
    return report(currentError().what(), badInput);
  }
  return std::cout.flush() && std::fflush(stdout) == 0
             ? 0
             : report("cannot write to standard output", badInput);
}

} // namespace tenuis::cli

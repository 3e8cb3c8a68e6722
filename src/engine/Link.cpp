#include "engine/Link.h"

#include "engine/Jit.h"
#include "format/Fail.h"
#include "io/OutputFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

namespace tenuis {

namespace fs = std::filesystem;

namespace {

/// The compiler's path, and its arguments. `CC` is split into words as by a shell, but never run by
/// one, and not split if it is the path of a program.
std::vector<std::string> compilerCommand() {
  const char *variable = std::getenv("CC");
  llvm::StringRef chosen = variable ? variable : "";
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char *> words;
  if (chosen.contains('/') && llvm::sys::fs::can_execute(chosen))
    words.push_back(variable);
  else
    llvm::cl::TokenizeGNUCommandLine(chosen, saver, words);
  std::vector<std::string> command(words.begin(), words.end());
  if (command.empty() || command.front().empty())
    command = {"cc"};
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(command.front());
  if (!path || !llvm::sys::fs::can_execute(*path))
    fail(Error::Kind::File, "linking needs a C compiler, but '", command.front(),
         "' was not found; name one in CC, or use --emit=object");
  command.front() = *path;
  return command;
}

fs::path makeScratchFolder() {
  const char *chosen = std::getenv("TMPDIR");
  fs::path parent = fs::absolute(chosen && *chosen ? chosen : "/tmp");
  std::string folder = parent / "tenuis-XXXXXX";
  if (!mkdtemp(folder.data()))
    fail(Error::Kind::File, "linking needs a temporary folder, but cannot make one in ",
         parent.string(), ": ", std::generic_category().message(errno), "; name another in TMPDIR");
  return folder;
}

std::string contentsOf(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : std::string();
}

} // namespace

std::string linkSharedLibrary(std::string_view object) {
  std::vector<std::string> command = compilerCommand();
  fs::path folder = makeScratchFolder();
  llvm::scope_exit cleanUp([&] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  });

  std::string input = folder / "kernel.o", output = folder / "kernel.so", log = folder / "log";
  OutputFile file(input, /*isGzipped=*/false);
  file.write(object);
  file.commit();

  fs::path runtime = fs::canonical(runtimeLibraryPath());
  std::string runtimeFolder = runtime.parent_path(), problem;
  command.insert(command.end(), {"-shared", "-o", output, input, runtime, "-lm", "-Xlinker",
                                 "-rpath", "-Xlinker", runtimeFolder});
  int status = llvm::sys::ExecuteAndWait(
      command.front(), llvm::to_vector_of<llvm::StringRef>(command), std::nullopt,
      {std::nullopt, llvm::StringRef(log), llvm::StringRef(log)}, 0, 0, &problem);
  std::string library = contentsOf(output);
  if (status != 0 || library.empty())
    fail(Error::Kind::File, "the C compiler ", command.front(),
         " (CC) could not link the library: ", problem, contentsOf(log));
  return library;
}

} // namespace tenuis

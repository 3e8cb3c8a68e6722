#include "engine/Link.h"

#include "engine/Jit.h"
#include "format/Fail.h"
#include "io/OutputFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

namespace tenuis {

namespace fs = std::filesystem;

namespace {

std::string findCompiler() {
  const char *chosen = std::getenv("CC");
  std::string name = chosen && *chosen ? chosen : "cc";
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path)
    fail(Error::Kind::File, "linking needs a C compiler, but '", name,
         "' was not found; name one in CC, or use --emit=object");
  return *path;
}

std::string contentsOf(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : std::string();
}

} // namespace

std::string linkSharedLibrary(std::string_view object) {
  std::string compiler = findCompiler();
  std::string scratch = fs::absolute(fs::temp_directory_path() / "tenuis-XXXXXX");
  if (!mkdtemp(scratch.data()))
    fail(Error::Kind::File, "cannot make ", scratch, ": ", std::generic_category().message(errno));
  fs::path folder = scratch;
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
  int status = llvm::sys::ExecuteAndWait(
      compiler,
      {compiler, "-shared", "-o", output, input, runtime.c_str(), "-lm", "-Xlinker", "-rpath",
       "-Xlinker", runtimeFolder},
      std::nullopt, {std::nullopt, llvm::StringRef(log), llvm::StringRef(log)}, 0, 0, &problem);
  std::string library = contentsOf(output);
  if (status != 0 || library.empty())
    fail(Error::Kind::File, compiler, " could not link the library: ", problem, contentsOf(log));
  return library;
}

} // namespace tenuis

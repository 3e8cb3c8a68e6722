#include "cli/FileAccess.h"

#include "io/OutputFile.h"
#include "io/TextInput.h"

#include "llvm/Support/MemoryBuffer.h"

#include <atomic>
#include <condition_variable>
#include <iostream>
#include <thread>
#include <unistd.h>

namespace tenuis::cli {

namespace {

/// A line on standard error, if that is a terminal. It appears once the work has proved long, and
/// is wiped at the end.
class ProgressLine {
public:
  ProgressLine(std::string_view verb, const std::filesystem::path &path) {
    constexpr size_t longestName = 40;
    if (isatty(STDERR_FILENO))
      ticker_ = std::jthread(
          [this, label = concat(verb, " ", path.filename().string().substr(0, longestName))](
              const std::stop_token &stop) { tick(label, stop); });
  }

  [[nodiscard]] Progress receiver() {
    return [this](double fraction) { done_ = fraction; };
  }

private:
  void tick(const std::string &label, const std::stop_token &stop) const {
    constexpr std::chrono::milliseconds interval(250);
    constexpr int width = 25;
    constexpr std::string_view wipe = "\r\033[K";
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    bool isShown = false;
    while (!never.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      int percent = std::clamp(static_cast<int>(100 * done_), 0, 100), bar = percent * width / 100;
      std::cerr << concat(wipe, label, " [", std::string(bar, '#'), std::string(width - bar, ' '),
                          "] ", percent, "%");
      isShown = true;
    }
    if (isShown)
      std::cerr << wipe;
  }

  std::atomic<double> done_ = 0;
  std::jthread ticker_;
};

} // namespace

Storage readShowingProgress(const std::string &path, ReadOptions options) {
  std::string warnings;
  options.warn = [&](const std::string &text) {
    warnings += concat("tenuis: warning: ", text, "\n");
  };
  Storage tensor = [&] {
    ProgressLine line("reading", path);
    options.progress = line.receiver();
    return readFile(path, options);
  }();
  std::cerr << warnings;
  return tensor;
}

void writeShowingProgress(const std::string &path, const Storage &tensor,
                          const std::string &fileType) {
  // The line would run into what a terminal shows of the file.
  if (isStandardOutput(path))
    return writeFile(path, tensor, {}, fileType);
  writeFile(path, tensor, ProgressLine("writing", path).receiver(), fileType);
}

std::string readExpression(const std::string &argument) {
  if (!argument.ends_with(".expr"))
    return argument;
  auto file = llvm::MemoryBuffer::getFile(argument);
  if (!file)
    fail(Error::Kind::File, argument, ": cannot read the file: ", file.getError().message());
  llvm::StringRef text = (*file)->getBuffer();
  if (text.contains('\0'))
    refuse(argument, ": this is not a text file in ASCII or UTF-8");
  text.consume_front(byteOrderMark);
  return text.str();
}

} // namespace tenuis::cli

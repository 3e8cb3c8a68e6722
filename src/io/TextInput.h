// A text file, gzipped or not: read line by line at its start, and in blocks of lines after that.
#pragma once

#include "io/InputFile.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace tenuis {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

inline bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
inline bool startsComment(char c) { return c == '%' || c == '#'; }

/// The words of a line, up to any comment.
std::vector<std::string> splitWords(std::string_view line);

/// A word from a file, in quotes, shortened and made printable.
std::string quote(std::string_view word);

class TextInput {
public:
  TextInput(const std::filesystem::path &path, Progress progress);

  /// The next line that is not blank.
  std::optional<std::string> nextLine();
  /// The words of the next line that is neither blank nor a comment; none at the end of the file.
  std::vector<std::string> nextWords();

  struct Place {
    int64_t offset = 0, line = 0;
  };
  /// Just after the line last read, whose number it holds.
  [[nodiscard]] Place place() const { return place_; }
  /// Possible until the first block is read.
  void rewind(Place place) { place_ = place; }
  /// Frees them, after which `rewind` cannot go back to them.
  void forgetLinesRead();

  /// Of the lines that are left, keeps those that start at these bytes. Before any block is read.
  void keepTo(int64_t begin, int64_t end);
  /// Replaces `text` by the next whole lines, each ended by a line feed. False at the end.
  bool readBlock(Buffer &text);

  /// Whether all of the file has been taken in, though perhaps not handed out.
  [[nodiscard]] bool isAtEnd() const { return isAtEnd_; }
  [[nodiscard]] bool isAtLastLine() const { return isAtEnd_ && place_.offset == pending_.size(); }
  /// Whether a gzip stream has ended before its time. The part of a line at its end is dropped.
  [[nodiscard]] bool isCutOff() const { return file_.isCutOff(); }
  /// Whether the end was reached, and the last line had no line feed.
  [[nodiscard]] bool endsWithinLine() const { return endsWithinLine_; }
  /// Bytes on disk, or 0 if that is not known.
  [[nodiscard]] int64_t fileBytes() const { return file_.bytes(); }

  [[nodiscard]] std::string where(int64_t line) const {
    return hasSkipped_ ? name_ + ": " : concat(name_, ":", line, ": ");
  }
  [[nodiscard]] const std::string &name() const { return name_; }

  template <typename... Parts>
  [[noreturn]] void refuseLine(const Parts &...cause) const {
    refuse(where(place_.line), cause...);
  }
  [[noreturn]] void refuseEnd(std::string_view missing) const;

  /// A size or a count from the line last read.
  [[nodiscard]] int64_t parseCount(std::string_view word, std::string_view what) const;

private:
  /// Appends until a line feed has been added or the file ends. False if nothing was left.
  bool readMore(Buffer &text);

  std::string name_;
  InputFile file_;
  /// What has been read but not handed out starts at `place_.offset`.
  Buffer pending_;
  Place place_;
  /// A line is handed out if it starts within this many bytes.
  int64_t bytesLeft_ = INT64_MAX;
  bool hasSkipped_ = false, isAtEnd_ = false, endsWithinLine_ = false;
};

} // namespace tenuis

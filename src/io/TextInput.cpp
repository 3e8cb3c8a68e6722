#include "io/TextInput.h"

#include "format/Limits.h"
#include "io/Numbers.h"

#include <algorithm>

namespace tenuis {
namespace {

/// A block and the entries parsed from it fit in the second-level cache.
constexpr int64_t blockBytes = 256 << 10;

std::string_view textOf(const Buffer &buffer) { return {buffer.as<char>().data(), buffer.bytes()}; }

void assign(Buffer &buffer, std::string_view text) {
  buffer.resize(std::ssize(text));
  std::ranges::copy(text, buffer.as<char>().begin());
}

} // namespace

std::vector<std::string> splitWords(std::string_view line) {
  std::vector<std::string> words;
  for (auto at = line.begin();;) {
    auto start = std::find_if_not(at, line.end(), isBlank);
    if (start == line.end() || startsComment(*start))
      return words;
    at = std::find_if(start, line.end(), isBlank);
    words.emplace_back(start, at);
  }
}

std::string quote(std::string_view word) {
  constexpr size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return concat("'", shown, word.size() > longest ? "...'" : "'");
}

TextInput::TextInput(const std::filesystem::path &path, Progress progress)
    : name_(shownName(path)), file_(path, std::move(progress)) {
  readMore(pending_);
  if (textOf(pending_).starts_with(byteOrderMark))
    place_.offset = std::ssize(byteOrderMark);
  // Text in UTF-16 has a zero in its first character, or in the one after its byte-order mark.
  if (textOf(pending_).substr(0, 4).find('\0') != std::string_view::npos)
    refuse(where(1), "the file is not text in ASCII or UTF-8; if it is UTF-16, save it as UTF-8");
}

bool TextInput::readMore(Buffer &text) {
  size_t lineStart = textOf(text).rfind('\n') + 1;
  while (!isAtEnd_) {
    int64_t before = text.size();
    text.resize(before + blockBytes);
    auto got = static_cast<int64_t>(file_.read(text.data(before), blockBytes));
    text.resize(before + got);
    isAtEnd_ = got < blockBytes;
    if (isAtEnd_ && !isCutOff() && text.size() > 0 && !textOf(text).ends_with('\n')) {
      endsWithinLine_ = true;
      text.resize(text.size() + 1);
      text.as<char>().back() = '\n';
    }
    size_t lineEnd = textOf(text).find('\n', before);
    if (std::min(lineEnd, text.bytes()) - lineStart > maxLineBytes)
      refuse(name_, ": a line is longer than the limit of ", maxLineBytes >> 20,
             " MiB; lines must end in LF or CRLF");
    if (lineEnd != std::string_view::npos)
      return true;
  }
  return false;
}

std::optional<std::string> TextInput::nextLine() {
  while (true) {
    std::string_view rest = textOf(pending_).substr(place_.offset);
    size_t length = rest.find('\n');
    if (length == std::string_view::npos) {
      if (!readMore(pending_))
        return std::nullopt;
      continue;
    }
    place_ = {place_.offset + static_cast<int64_t>(length) + 1, place_.line + 1};
    size_t last = rest.substr(0, length).find_last_not_of(" \t\r");
    if (last == std::string_view::npos)
      continue;
    if (rest.substr(0, last).find('\r') != std::string_view::npos)
      refuseLine("lines end in a carriage return alone; save the file with LF or CRLF line ends");
    return std::string(rest.substr(0, last + 1));
  }
}

std::vector<std::string> TextInput::nextWords() {
  while (std::optional<std::string> line = nextLine())
    if (std::vector<std::string> words = splitWords(*line); !words.empty())
      return words;
  return {};
}

void TextInput::forgetLinesRead() {
  if (place_.offset < blockBytes)
    return;
  assign(pending_, textOf(pending_).substr(place_.offset));
  place_.offset = 0;
}

void TextInput::keepTo(int64_t begin, int64_t end) {
  int64_t pendingFrom = 0;
  if (begin > place_.offset) {
    file_.seek(pendingFrom = begin - 1);
    pending_.resize(0);
    isAtEnd_ = false;
    hasSkipped_ = true;
    readMore(pending_);
    place_.offset = static_cast<int64_t>(textOf(pending_).find('\n') + 1);
  }
  bytesLeft_ = end - pendingFrom - place_.offset;
}

bool TextInput::readBlock(Buffer &text) {
  if (bytesLeft_ <= 0)
    return false;
  assign(text, textOf(pending_).substr(place_.offset));
  if (textOf(text).find('\n') == std::string_view::npos)
    readMore(text);
  size_t whole = textOf(text).rfind('\n') + 1;
  if (whole > static_cast<size_t>(bytesLeft_))
    whole = textOf(text).find('\n', bytesLeft_ - 1) + 1;
  bytesLeft_ -= static_cast<int64_t>(whole);
  assign(pending_, textOf(text).substr(whole));
  place_.offset = 0;
  text.resize(static_cast<int64_t>(whole));
  return whole > 0;
}

void TextInput::refuseEnd(std::string_view missing) const {
  refuse(where(std::max<int64_t>(place_.line, 1)),
         isCutOff() ? "the gzip stream is cut off" : "the file ends", " before ", missing);
}

int64_t TextInput::parseCount(std::string_view word, std::string_view what) const {
  std::optional<WideInteger> count = parseWholeNumber(word);
  if (!count || *count < 0 || *count > INT64_MAX)
    refuseLine(what, " must be a whole number from 0 to 2^63 - 1, not ", quote(word));
  return static_cast<int64_t>(*count);
}

} // namespace tenuis

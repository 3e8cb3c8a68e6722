#include "engine/Nesting.h"

#include "format/Fail.h"
#include "format/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tenuis {

using llvm::StringRef;

namespace {

constexpr size_t deepest = 1000;

/// A comment, a string, a word, an arrow or one character.
StringRef firstToken(StringRef text) {
  if (text.starts_with("//"))
    return text.take_until([](char c) { return c == '\n' || c == '\r'; });
  if (text.starts_with("->") || text.starts_with("<="))
    return text.take_front(2);
  size_t end = 1;
  if (text.front() == '"') {
    while (end < text.size() && text[end] != '"')
      end += text[end] == '\\' ? 2 : 1;
    return text.take_front(end + 1);
  }
  auto isOfWord = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.'; };
  if (llvm::isAlpha(text.front()) || StringRef("#!%_").contains(text.front()))
    end += text.drop_front().take_while(isOfWord).size();
  return text.take_front(end);
}

bool isAffineOperator(StringRef token) {
  return llvm::is_contained<StringRef>({"+", "-", "*", "mod", "floordiv", "ceildiv"}, token);
}

/// Follows a text token by token. An alias counts as the brackets that it stands for.
class Nesting {
public:
  void take(StringRef token, StringRef rest) {
    char first = token.front();
    size_t inAlias = 0;
    if (first == '#' || first == '!') {
      if (open_.empty() && rest.ltrim().starts_with("="))
        defined_ = &aliases_[token];
      else
        inAlias = aliases_.lookup(token);
    } else if (token.size() == 1 && StringRef("([{<").contains(first)) {
      open_.push_back(first);
    } else if (!open_.empty() && StringRef(open_.back() == '<' ? ")]}>" : ")]}").contains(first)) {
      open_.pop_back();
    }
    depth = open_.size() + inAlias;
    if (defined_)
      *defined_ = std::max(*defined_, depth);
    if (open_.empty() && first == '\n' && last_ != "=")
      defined_ = nullptr;
    if (!llvm::isSpace(first))
      last_ = token;

    bool mayBeAffine = !open_.empty() && (open_.back() == '(' || open_.back() == '[');
    chain = mayBeAffine && first != ',' ? chain + isAffineOperator(token) : 0;
  }

  size_t depth = 0;
  /// The operators of the affine expression so far.
  size_t chain = 0;

private:
  std::string open_;
  StringRef last_;
  llvm::StringMap<size_t> aliases_;
  size_t *defined_ = nullptr;
};

} // namespace

void refuseDeepNesting(StringRef text, const std::string &path) {
  Nesting nesting;
  for (StringRef rest = text; !rest.empty();) {
    StringRef token = firstToken(rest);
    rest = rest.drop_front(token.size());
    nesting.take(token, rest);
    auto line = [&] { return text.drop_back(rest.size()).count('\n') + 1; };
    if (nesting.depth > deepest)
      refuse(path, ":", line(), ": too many brackets inside each other; the limit is ", deepest);
    if (nesting.chain > maxChain)
      refuse(path, ":", line(), ": too many operations in a row; the limit is ", maxChain);
  }
}

} // namespace tenuis

// A contract as plain words, which an object file can hold. The first result's words lie where
// release 0.1.0 put those of its only one, and any other results follow at the end.

#include "format/Descriptor.h"
#include "invoke/Prebuilt.h"

#include <utility>

namespace tenuis {

namespace {

constexpr size_t wordsPerScalar = 2, wordsPerResultType = 3;

} // namespace

std::vector<int64_t> Contract::toWords() const {
  std::vector<int64_t> words{std::ssize(operands), std::ssize(sizes), largestSize};
  auto append = [&](std::span<const int64_t> more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  auto appendType = [&](size_t result) {
    words.insert(words.end(), {static_cast<int64_t>(results[result].element),
                               results[result].isSparse, requestedEncodings[result].has_value()});
  };
  appendType(0);
  for (const auto &[encoding, fill] : operands) {
    append(describe(encoding, fill.type()));
    std::array<int64_t, wordsPerScalar> value{};
    std::memcpy(value.data(), fill.data(), byteSize(fill.type()));
    append(value);
  }
  append(sizes);
  for (size_t result = 0; result < results.size(); ++result) {
    if (result > 0)
      appendType(result);
    if (const std::optional<Encoding> &requested = requestedEncodings[result])
      append(describe(*requested, results[result].element));
  }
  return words;
}

Contract Contract::fromWords(const int64_t *words, size_t resultCount) {
  auto take = [&](size_t count) { return std::exchange(words, words + count); };
  Contract contract{};
  contract.operands.resize(*take(1));
  contract.sizes.resize(*take(1));
  contract.largestSize = *take(1);
  const int64_t *firstType = take(wordsPerResultType);
  auto takeDescriptor = [&] {
    TensorDescription description = readDescriptor(words);
    take(describe(description.encoding, description.type).size());
    return description;
  };
  for (Operand &operand : contract.operands) {
    auto [encoding, type] = takeDescriptor();
    operand = {std::move(encoding), Scalar(type, take(wordsPerScalar))};
  }
  for (int64_t &size : contract.sizes)
    size = *take(1);
  for (size_t result = 0; result < resultCount; ++result) {
    const int64_t *type = result == 0 ? firstType : take(wordsPerResultType);
    contract.results.push_back({static_cast<ElementType>(type[0]), type[1] != 0});
    std::optional<Encoding> &requested = contract.requestedEncodings.emplace_back();
    if (type[2] != 0)
      requested = takeDescriptor().encoding;
  }
  return contract;
}

} // namespace tenuis

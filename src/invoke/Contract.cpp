// A contract as plain words, which an object file can hold.

#include "format/Descriptor.h"
#include "invoke/Prebuilt.h"

#include <utility>

namespace tenuis {

namespace {

constexpr size_t wordsPerScalar = 2;

} // namespace

std::vector<int64_t> Contract::toWords() const {
  std::vector<int64_t> words{std::ssize(operands), std::ssize(sizes),
                             largestSize,          static_cast<int64_t>(resultType),
                             isResultSparse,       requestedEncoding.has_value()};
  auto append = [&](std::span<const int64_t> more) {
    words.insert(words.end(), more.begin(), more.end());
  };
  for (const auto &[encoding, fill] : operands) {
    append(describe(encoding, fill.type()));
    std::array<int64_t, wordsPerScalar> value{};
    std::memcpy(value.data(), fill.data(), byteSize(fill.type()));
    append(value);
  }
  append(sizes);
  if (requestedEncoding)
    append(describe(*requestedEncoding, resultType));
  return words;
}

Contract Contract::fromWords(const int64_t *words) {
  auto take = [&](size_t count) { return std::exchange(words, words + count); };
  Contract contract{};
  contract.operands.resize(*take(1));
  contract.sizes.resize(*take(1));
  contract.largestSize = *take(1);
  contract.resultType = static_cast<ElementType>(*take(1));
  contract.isResultSparse = *take(1) != 0;
  bool hasRequest = *take(1) != 0;
  for (Operand &operand : contract.operands) {
    auto [encoding, type] = readDescriptor(words);
    take(describe(encoding, type).size());
    operand = {std::move(encoding), Scalar(type, take(wordsPerScalar))};
  }
  for (int64_t &size : contract.sizes)
    size = *take(1);
  if (hasRequest)
    contract.requestedEncoding = readDescriptor(words).encoding;
  return contract;
}

} // namespace tenuis

// Tensors as files of their very arrays, which the probe and the runner pass between them.
#pragma once

#include "format/Descriptor.h"
#include "runtime/Storage.h"

#include <filesystem>
#include <fstream>

namespace tenuis::test {

/// A dense tensor must be compact.
inline void saveTensor(const std::filesystem::path &path, const Storage &tensor) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  auto write = [&](const void *data, size_t elementBytes, size_t count) {
    std::array header{elementBytes, count};
    file.write(reinterpret_cast<const char *>(header.data()), sizeof header);
    file.write(static_cast<const char *>(data), elementBytes * count);
  };
  std::vector<int64_t> descriptor = describe(tensor.encoding(), tensor.type());
  write(descriptor.data(), sizeof(int64_t), descriptor.size());
  write(tensor.shape().data(), sizeof(int64_t), tensor.rank());
  write(tensor.fill().data(), byteSize(tensor.type()), 1);
  for (const Buffer &field : tensor.fields())
    write(field.data(), field.elementBytes(), field.size());
}

inline Storage loadTensor(const std::filesystem::path &path) {
  std::ifstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  auto read = [&] {
    std::array<size_t, 2> header{};
    file.read(reinterpret_cast<char *>(header.data()), sizeof header);
    Buffer array(header[0], header[1]);
    file.read(reinterpret_cast<char *>(array.data()), array.bytes());
    return array;
  };
  auto [encoding, type] = readDescriptor(read().as<int64_t>().data());
  Buffer sizes = read(), fill = read();
  std::vector<Buffer> fields;
  while (file.peek() != EOF)
    fields.push_back(read());
  std::span shape = sizes.as<int64_t>();
  Storage tensor(encoding, type, Shape(shape.begin(), shape.end()), std::move(fields));
  tensor.setFill({type, fill.data()});
  return tensor;
}

} // namespace tenuis::test

// MLIR's linalg archive refers to MLIR's own sparse dialect, which we do not link. These stand in
// for the two functions: no type has that dialect's encoding, so its op is never created.

namespace tenuis {

const void *
noForeignEncoding() __asm__("_ZN4mlir13sparse_tensor23getSparseTensorEncodingENS_4TypeE");
const void *noForeignEncoding() { return nullptr; }

const void *noForeignConversion() __asm__(
    "_ZN4mlir13sparse_tensor9ConvertOp6createERNS_9OpBuilderENS_8LocationENS_4TypeENS_5ValueE");
const void *noForeignConversion() { return nullptr; }

} // namespace tenuis

// MLIR's core passes lower a dense program here as they do in mlir-opt.
// DEFINE: %{passes} = --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops \
// DEFINE:   --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
// DEFINE:   --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-math-to-llvm \
// DEFINE:   --convert-arith-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm \
// DEFINE:   --convert-cf-to-llvm --reconcile-unrealized-casts
// RUN: mlir-opt %s %{passes} > %t
// RUN: tenuis-opt %s %{passes} | diff - %t

func.func @root_of_sum(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %sum = arith.addf %a, %b : tensor<8xf32>
  %root = math.sqrt %sum : tensor<8xf32>
  return %root : tensor<8xf32>
}

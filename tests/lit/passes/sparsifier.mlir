// `tenuis-opt` stands in for `mlir-opt`.
// DEFINE: %{direct} = enable-runtime-library=false
// DEFINE: %{execute} = mlir-runner -e main --entry-point-result=void --shared-libs=%runtime

// RUN: tenuis-opt %s --sparsifier=%{direct} > %t
// RUN: %{execute} %t | FileCheck %s
// RUN: mlir-translate --mlir-to-llvmir %t | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: {{fmul .*<[0-9]+ x double>|call .*@tenuis_.*parallel}}

// RUN: tenuis-opt %s --sparsifier="%{direct} parallelization-strategy=dense-outer-loop" > %t
// RUN: env OMP_NUM_THREADS=3 %{execute} %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=THREADS < %t
// RUN: tenuis-opt %s --sparsifier="%{direct} parallelization-strategy=any-storage-outer-loop" > %t
// RUN: env OMP_NUM_THREADS=3 %{execute} %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=THREADS < %t
// RUN: tenuis-opt %s --sparsifier="%{direct} parallelization-strategy=dense-any-loop" > %t
// RUN: env OMP_NUM_THREADS=3 %{execute} %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=THREADS < %t
// RUN: tenuis-opt %s --sparsifier="%{direct} parallelization-strategy=any-storage-any-loop" > %t
// RUN: env OMP_NUM_THREADS=3 %{execute} %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=THREADS < %t
// THREADS: llvm.call @tenuis_{{.*}}parallel

// RUN: tenuis-opt %s --sparsifier="%{direct} vl=4 reassociate-fp-reductions=true" > %t
// RUN: %{execute} %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=LANES < %t
// LANES: vector<4xf64>

// RUN: tenuis-opt %s --sparsifier="%{direct} parallelization-strategy=none \
// RUN:   enable-index-optimizations=true enable-buffer-initialization=true \
// RUN:   create-sparse-deallocs=false sparse-emit-strategy=sparse-iterator \
// RUN:   enable-gpu-libgen=false enable-arm-sve=0 test-bufferization-analysis-only=false" \
// RUN:   | %{execute} | FileCheck %s

// RUN: not tenuis-opt %s --sparsifier=gpu-chip=sm_80 2>&1 | FileCheck %s --check-prefix=FOREIGN
// RUN: not tenuis-opt %s --sparsifier=enable-gpu-libgen 2>&1 | FileCheck %s --check-prefix=FOREIGN
// RUN: not tenuis-opt %s --sparsification=sparse-emit-strategy=debug-interface 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: is not supported: Tenuis generates code for CPUs alone

// Each stage reads what the one before it printed.
// RUN: tenuis-opt %s --linalg-generalize-named-ops --pre-sparsification-rewrite \
// RUN:     --sparse-reinterpret-map=scope=all --sparsification="%{direct} vl=2" \
// RUN:   | tenuis-opt --stage-sparse-ops --lower-sparse-ops-to-foreach="%{direct} enable-convert=true" \
// RUN:   | tenuis-opt --lower-sparse-foreach-to-scf \
// RUN:   | tenuis-opt --lower-sparse-iteration-to-scf \
// RUN:   | tenuis-opt --sparse-tensor-codegen=create-sparse-deallocs=true \
// RUN:   | tenuis-opt --sparse-buffer-rewrite=enable-buffer-initialization=true \
// RUN:   | tenuis-opt --sparse-storage-specifier-to-llvm --canonicalize --cse \
// RUN:   | tenuis-opt --sparse-bufferize-dense \
// RUN:   | tenuis-opt --sparse-lower-core \
// RUN:   | tenuis-opt --sparse-convert-to-llvm | %{execute} | FileCheck %s

// RUN: tenuis-opt %s --sparsification-and-bufferization=%{direct} --convert-linalg-to-loops \
// RUN:   --convert-scf-to-cf --sparse-lower-core --sparse-convert-to-llvm | %{execute} | FileCheck %s

// RUN: tenuis-opt %s --sparsifier=%{direct} --mlir-print-ir-after-all -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DUMPS
// DUMPS: IR Dump After sparsification
// DUMPS: IR Dump After sparse-tensor-codegen

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %dense = arith.constant dense<[[1., 2., 3., 4., 5., 6.], [0., 0., 0., 0., 0., 0.],
                                 [0., 7., 0., 0., 0., 8.]]> : tensor<3x6xf64>
  %x = arith.constant dense<[1., 2., 3., 4., 5., 6.]> : tensor<6xf64>
  %start = arith.constant dense<1.0> : tensor<3xf64>
  %a = sparse_tensor.convert %dense : tensor<3x6xf64> to tensor<3x6xf64, #CSR>
  %y = linalg.matvec ins(%a, %x : tensor<3x6xf64, #CSR>, tensor<6xf64>)
                     outs(%start : tensor<3xf64>) -> tensor<3xf64>
  // CHECK: ( 92, 1, 63 )
  %all = vector.transfer_read %y[%c0], %zero : tensor<3xf64>, vector<3xf64>
  vector.print %all : vector<3xf64>
  bufferization.dealloc_tensor %a : tensor<3x6xf64, #CSR>
  return
}

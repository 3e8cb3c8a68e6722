// The wrappers have MLIR's signatures, and what they return can be lowered.
// RUN: tenuis-opt %s --sparse-assembler | grep func.func > %t
// RUN: mlir-opt %s --sparse-assembler | grep func.func | sort > %t.mlir
// RUN: sort %t | diff - %t.mlir
// RUN: tenuis-opt %s --sparse-assembler=direct-out=true | grep func.func > %t
// RUN: mlir-opt %s --sparse-assembler=direct-out=true | grep func.func | sort > %t.mlir
// RUN: sort %t | diff - %t.mlir
// RUN: tenuis-opt %s --sparse-assembler --sparsifier=enable-runtime-library=false | FileCheck %s
// RUN: tenuis-opt %s --sparse-assembler=direct-out --sparsifier=enable-runtime-library=false \
// RUN:   | FileCheck %s

!CSR = tensor<4x4xf32, #sparse_tensor.encoding<{
  map = (i, j) -> (i : dense, j : compressed), posWidth = 32
}>>
!Batch = tensor<4x4xf32, #sparse_tensor.encoding<{ map = (i, j) -> (i : batch, j : compressed) }>>

// CHECK: llvm.func @_mlir_ciface_swap
func.func @swap(%a: !CSR, %x: f32, %b: !Batch) -> (!Batch, f32, !CSR)
    attributes {llvm.emit_c_interface} {
  return %b, %x, %a : !Batch, f32, !CSR
}

func.func @dense(%x: f32) -> f32 {
  return %x : f32
}

func.func private @hidden(%a: !CSR) -> !CSR {
  return %a : !CSR
}

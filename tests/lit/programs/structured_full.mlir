// A structured block has no room for a third entry.
// RUN: not %run %s 2>&1 | FileCheck %s
// CHECK: a block of a structured[2, 4] level cannot hold more than 2 entries

!Vector = tensor<4xf64, #sparse_tensor.encoding<{
  map = (i) -> (i floordiv 4 : dense, i mod 4 : structured[2, 4])
}>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f64
  %empty = tensor.empty() : !Vector
  %filled = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %empty) -> !Vector {
    %next = tensor.insert %one into %t[%i] : !Vector
    scf.yield %next : !Vector
  }
  bufferization.dealloc_tensor %filled : !Vector
  return
}

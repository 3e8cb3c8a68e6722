// MLIR's code cannot test for a failure, so the runtime reports it and the program goes on.
// RUN: mlir-opt --sparsifier %s \
// RUN:   | mlir-runner -e main --entry-point-result=void --shared-libs=%runtime 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=ERROR < %t

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %one = arith.constant 1.0 : f64

  // ERROR: tenuis: error: an insertion is out of order: level coordinates (0, 0) cannot follow (1, 0)
  // ERROR-NEXT: tenuis: error: coordinate 9 is out of range at level 1
  // CHECK:      pos[1] : ( 0, 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  %0 = tensor.empty() : tensor<2x2xf64, #CSR>
  %1 = tensor.insert %one into %0[%c1, %c0] : tensor<2x2xf64, #CSR>
  %2 = tensor.insert %one into %1[%c0, %c0] : tensor<2x2xf64, #CSR>
  %3 = tensor.insert %one into %2[%c1, %c9] : tensor<2x2xf64, #CSR>
  %4 = tensor.insert %one into %3[%c1, %c1] : tensor<2x2xf64, #CSR>
  %built = sparse_tensor.load %4 hasInserts : tensor<2x2xf64, #CSR>
  sparse_tensor.print %built : tensor<2x2xf64, #CSR>

  // ERROR-NEXT: tenuis: error: invalid csr tensor: positions 0 and 1 at level 1 are 0 and 2
  // CHECK: nse = 0
  %falling = arith.constant dense<[0, 2, 1]> : tensor<3xindex>
  %columns = arith.constant dense<[0, 1]> : tensor<2xindex>
  %values = arith.constant dense<1.0> : tensor<2xf64>
  %refused = sparse_tensor.assemble (%falling, %columns), %values
      : (tensor<3xindex>, tensor<2xindex>), tensor<2xf64> to tensor<2x2xf64, #CSR>
  sparse_tensor.print %refused : tensor<2x2xf64, #CSR>
  return
}

// Which entries a kernel stores.
// RUN: %unfreed %run %s | FileCheck %s

#SV = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#each = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#pair = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
#rows = {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
!V = tensor<6xf64, #SV>

func.func @main() {
  %da = arith.constant dense<[1.0, 0.0, 3.0, 0.0, -5.0, 0.0]> : tensor<6xf64>
  %db = arith.constant dense<[0.0, 20.0, 30.0, 0.0, 5.0, 0.0]> : tensor<6xf64>
  %a = sparse_tensor.convert %da : tensor<6xf64> to !V
  %b = sparse_tensor.convert %db : tensor<6xf64> to !V
  %zero = arith.constant 0.0 : f64
  %seven = arith.constant 7.0 : f64
  %dd = arith.constant dense<2.0> : tensor<6xf64>

  // A body that yields constant zero gives an empty tensor.
  // CHECK:      crd[0] : ( )
  // CHECK-NEXT: values : ( )
  %e1 = tensor.empty() : !V
  %r1 = linalg.generic #each ins(%a : !V) outs(%e1 : !V) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.constant 0.0 : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r1 : !V

  // Any other constant gives a full one.
  // CHECK:      crd[0] : ( 0, 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 7, 7, 7, 7, 7, 7 )
  %e2 = tensor.empty() : !V
  %r2 = linalg.generic #each ins(%a : !V) outs(%e2 : !V) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.constant 7.0 : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r2 : !V

  // Adding a dense operand fills the result.
  // CHECK:      crd[0] : ( 0, 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 3, 2, 5, 2, -3, 2 )
  %e3 = tensor.empty() : !V
  %r3 = linalg.generic #pair ins(%a, %dd : !V, tensor<6xf64>) outs(%e3 : !V) {
  ^bb0(%x: f64, %y: f64, %old: f64):
    %v = arith.addf %x, %y : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r3 : !V

  // Multiplying by one keeps the pattern.
  // CHECK:      crd[0] : ( 0, 2, 4 )
  // CHECK-NEXT: values : ( 2, 6, -10 )
  %e4 = tensor.empty() : !V
  %r4 = linalg.generic #pair ins(%a, %dd : !V, tensor<6xf64>) outs(%e4 : !V) {
  ^bb0(%x: f64, %y: f64, %old: f64):
    %v = arith.mulf %x, %y : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r4 : !V

  // So it is with an index.
  // CHECK:      crd[0] : ( 0, 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 1, 1, 5, 3, -1, 5 )
  %e5 = tensor.empty() : !V
  %r5 = linalg.generic #each ins(%a : !V) outs(%e5 : !V) {
  ^bb0(%x: f64, %old: f64):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i64
    %f = arith.sitofp %n : i64 to f64
    %v = arith.addf %x, %f : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r5 : !V

  // A computed zero is stored.
  // CHECK:      crd[0] : ( 0, 2, 4 )
  // CHECK-NEXT: values : ( 0, 6, -20 )
  %e6 = tensor.empty() : !V
  %r6 = linalg.generic #each ins(%a : !V) outs(%e6 : !V) {
  ^bb0(%x: f64, %old: f64):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i64
    %f = arith.sitofp %n : i64 to f64
    %v = arith.mulf %x, %f : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r6 : !V

  // A comparison that is false on zeros is evaluated on the union.
  // CHECK:      crd[0] : ( 0, 1, 2, 4 )
  // CHECK-NEXT: values : ( 0, 1, 1, 1 )
  %e7 = tensor.empty() : tensor<6xi1, #SV>
  %r7 = linalg.generic #pair ins(%a, %b : !V, !V) outs(%e7 : tensor<6xi1, #SV>) {
  ^bb0(%x: f64, %y: f64, %old: i1):
    %v = arith.cmpf olt, %x, %y : f64
    linalg.yield %v : i1
  } -> tensor<6xi1, #SV>
  sparse_tensor.print %r7 : tensor<6xi1, #SV>

  // So is a choice between two sparse operands.
  // CHECK:      crd[0] : ( 0, 1, 2, 4 )
  // CHECK-NEXT: values : ( 1, 20, 30, 5 )
  %e8 = tensor.empty() : !V
  %r8 = linalg.generic #pair ins(%a, %b : !V, !V) outs(%e8 : !V) {
  ^bb0(%x: f64, %y: f64, %old: f64):
    %c = arith.cmpf ogt, %x, %y : f64
    %v = arith.select %c, %x, %y : f64
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r8 : !V

  %dm = arith.constant dense<[[2.0, 0.0, -2.0], [0.0, 0.0, 0.0], [0.0, 4.0, 5.0]]> : tensor<3x3xf64>
  %m = sparse_tensor.convert %dm : tensor<3x3xf64> to tensor<3x3xf64, #CSR>

  // A reduction stores nothing where no term contributed, and a zero where terms cancelled.
  // CHECK:      crd[0] : ( 0, 2 )
  // CHECK-NEXT: values : ( 0, 9 )
  %e9 = tensor.empty() : tensor<3xf64, #SV>
  %r9 = linalg.generic #rows ins(%m : tensor<3x3xf64, #CSR>) outs(%e9 : tensor<3xf64, #SV>) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.addf %old, %x : f64
    linalg.yield %v : f64
  } -> tensor<3xf64, #SV>
  sparse_tensor.print %r9 : tensor<3xf64, #SV>

  // A dense output that the body does not read is zero where the kernel does not write.
  // CHECK: ( -1, 0, -3, 0, 5, 0 )
  %c0 = arith.constant 0 : index
  %dense = linalg.generic #each ins(%a : !V) outs(%dd : tensor<6xf64>) {
  ^bb0(%x: f64, %old: f64):
    %v = arith.negf %x : f64
    linalg.yield %v : f64
  } -> tensor<6xf64>
  %wdense = vector.transfer_read %dense[%c0], %zero : tensor<6xf64>, vector<6xf64>
  vector.print %wdense : vector<6xf64>

  // The constant was copied before that write.
  // CHECK-NEXT: ( 2, 2, 2, 2, 2, 2 )
  %wdd = vector.transfer_read %dd[%c0], %zero : tensor<6xf64>, vector<6xf64>
  vector.print %wdd : vector<6xf64>
  return
}

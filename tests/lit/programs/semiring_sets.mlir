// unary, binary and select give a value only where their regions say.
// RUN: %unfreed %run %s | FileCheck %s

#SV = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
#i = affine_map<(i) -> (i)>
#each = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#pair = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!V = tensor<6xf64, #SV>

func.func @main() {
  %da = arith.constant dense<[1.0, 0.0, 3.0, 0.0, -5.0, 0.0]> : tensor<6xf64>
  %db = arith.constant dense<[0.0, 20.0, 30.0, 0.0, 5.0, 0.0]> : tensor<6xf64>
  %a = sparse_tensor.convert %da : tensor<6xf64> to !V
  %b = sparse_tensor.convert %db : tensor<6xf64> to !V
  %seven = arith.constant 7.0 : f64

  // An empty absent region gives no output, and a region captures outer values.
  // CHECK:      crd[0] : ( 0, 2, 4 )
  // CHECK-NEXT: values : ( 8, 10, 2 )
  %e1 = tensor.empty() : !V
  %r1 = linalg.generic #each ins(%a : !V) outs(%e1 : !V) {
  ^bb0(%x: f64, %old: f64):
    %v = sparse_tensor.unary %x : f64 to f64 present = {
    ^bb0(%p: f64):
      %q = arith.addf %p, %seven : f64
      sparse_tensor.yield %q : f64
    } absent = {}
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r1 : !V

  // A filled absent region runs at every unstored position.
  // CHECK:      crd[0] : ( 1, 3, 5 )
  // CHECK-NEXT: values : ( 7, 7, 7 )
  %e2 = tensor.empty() : !V
  %r2 = linalg.generic #each ins(%a : !V) outs(%e2 : !V) {
  ^bb0(%x: f64, %old: f64):
    %v = sparse_tensor.unary %x : f64 to f64 present = {} absent = {
      sparse_tensor.yield %seven : f64
    }
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r2 : !V

  // Each side of a binary op is empty, filled or the identity.
  // CHECK:      crd[0] : ( 0, 1 )
  // CHECK-NEXT: values : ( 1, -20 )
  %e3 = tensor.empty() : !V
  %r3 = linalg.generic #pair ins(%a, %b : !V, !V) outs(%e3 : !V) {
  ^bb0(%x: f64, %y: f64, %old: f64):
    %v = sparse_tensor.binary %x, %y : f64, f64 to f64 overlap = {} left = identity right = {
    ^bb0(%p: f64):
      %q = arith.negf %p : f64
      sparse_tensor.yield %q : f64
    }
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r3 : !V

  // The types may differ, and a region that could trap runs only where it applies.
  // CHECK:      crd[0] : ( 2, 4 )
  // CHECK-NEXT: values : ( 10, -1 )
  %e4 = tensor.empty() : tensor<6xi32, #SV>
  %r4 = linalg.generic #pair ins(%a, %b : !V, !V) outs(%e4 : tensor<6xi32, #SV>) {
  ^bb0(%x: f64, %y: f64, %old: i32):
    %v = sparse_tensor.binary %x, %y : f64, f64 to i32 overlap = {
    ^bb0(%p: f64, %q: f64):
      %m = arith.fptosi %p : f64 to i32
      %n = arith.fptosi %q : f64 to i32
      %d = arith.divsi %n, %m : i32
      sparse_tensor.yield %d : i32
    } left = {} right = {}
    linalg.yield %v : i32
  } -> tensor<6xi32, #SV>
  sparse_tensor.print %r4 : tensor<6xi32, #SV>

  // An index operand is present everywhere.
  // CHECK:      crd[0] : ( 1, 3, 5 )
  // CHECK-NEXT: values : ( 1, 3, 5 )
  %e5 = tensor.empty() : tensor<6xi32, #SV>
  %r5 = linalg.generic #each ins(%a : !V) outs(%e5 : tensor<6xi32, #SV>) {
  ^bb0(%x: f64, %old: i32):
    %i = linalg.index 0 : index
    %v = sparse_tensor.binary %x, %i : f64, index to i32 overlap = {} left = {} right = {
    ^bb0(%p: index):
      %q = arith.index_cast %p : index to i32
      sparse_tensor.yield %q : i32
    }
    linalg.yield %v : i32
  } -> tensor<6xi32, #SV>
  sparse_tensor.print %r5 : tensor<6xi32, #SV>

  // select keeps a stored value where its predicate holds; a region may read an index.
  // CHECK:      crd[0] : ( 2, 4 )
  // CHECK-NEXT: values : ( 3, -5 )
  %e6 = tensor.empty() : !V
  %r6 = linalg.generic #each ins(%a : !V) outs(%e6 : !V) {
  ^bb0(%x: f64, %old: f64):
    %i = linalg.index 0 : index
    %v = sparse_tensor.select %x : f64 {
    ^bb0(%p: f64):
      %one = arith.constant 1 : index
      %late = arith.cmpi ugt, %i, %one : index
      sparse_tensor.yield %late : i1
    }
    linalg.yield %v : f64
  } -> !V
  sparse_tensor.print %r6 : !V
  return
}

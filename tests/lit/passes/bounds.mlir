// With bounds checks, an access outside a buffer is an error. Lanes that are masked off may lie there.
// DEFINE: %{checked} = env TENUIS_CHECK_BOUNDS=1 tenuis run %s -e
// RUN: %{checked} inside | FileCheck %s --check-prefix=INSIDE
// RUN: not %{checked} load 2>&1 | FileCheck %s -DINDEX=6
// RUN: not %{checked} store 2>&1 | FileCheck %s -DINDEX=-1
// RUN: not %{checked} lanes 2>&1 | FileCheck %s -DINDEX=3
// RUN: not %{checked} masked 2>&1 | FileCheck %s -DINDEX=5
// RUN: not %{checked} packed 2>&1 | FileCheck %s -DINDEX=5
// RUN: not %{checked} scattered 2>&1 | FileCheck %s -DINDEX=4

// CHECK: out of bounds: an access at index [[INDEX]] leaves a buffer of 6 elements

func.func @access(%kind: index, %at: index) {
  %six = memref.alloca() : memref<6xi32>
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : vector<4xi32>
  %mask = arith.constant dense<[true, true, false, false]> : vector<4xi1>
  %spread = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %offsets = arith.constant dense<[0, 2, 9, -9]> : vector<4xi32>
  scf.index_switch %kind
  case 0 {
    %0 = memref.load %six[%at] : memref<6xi32>
    memref.store %0, %six[%kind] : memref<6xi32>
    scf.yield
  }
  case 1 {
    memref.store %zero, %six[%at] : memref<6xi32>
    scf.yield
  }
  case 2 {
    vector.store %zeros, %six[%at] : memref<6xi32>, vector<4xi32>
    scf.yield
  }
  case 3 {
    vector.maskedstore %six[%at], %mask, %zeros : memref<6xi32>, vector<4xi1>, vector<4xi32>
    scf.yield
  }
  case 4 {
    vector.compressstore %six[%at], %spread, %zeros : memref<6xi32>, vector<4xi1>, vector<4xi32>
    scf.yield
  }
  default {
    vector.scatter %six[%at][%offsets], %mask, %zeros
        : memref<6xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  }
  return
}

func.func @inside() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  call @access(%c0, %c5) : (index, index) -> ()
  call @access(%c1, %c0) : (index, index) -> ()
  call @access(%c2, %c2) : (index, index) -> ()
  call @access(%c3, %c4) : (index, index) -> ()
  call @access(%c4, %c4) : (index, index) -> ()
  call @access(%c5, %c3) : (index, index) -> ()
  // INSIDE: done
  vector.print str "done\n"
  return
}

func.func @load() {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  call @access(%c0, %c6) : (index, index) -> ()
  return
}

func.func @store() {
  %m1 = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  call @access(%c1, %m1) : (index, index) -> ()
  return
}

func.func @lanes() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  call @access(%c2, %c3) : (index, index) -> ()
  return
}

func.func @masked() {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  call @access(%c3, %c5) : (index, index) -> ()
  return
}

func.func @packed() {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  call @access(%c4, %c5) : (index, index) -> ()
  return
}

func.func @scattered() {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  call @access(%c5, %c4) : (index, index) -> ()
  return
}

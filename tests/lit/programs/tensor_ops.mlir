// The ops of the tensor dialect on sparse tensors.
// RUN: %run %s | FileCheck %s --match-full-lines

#SV = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>
#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#CSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : dense, d0 : compressed)}>
#DCSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : compressed, d1 : compressed)}>
#CCC = #sparse_tensor.encoding<{map = (d0, d1, d2) -> (d0 : compressed, d1 : compressed, d2 : compressed)}>

module @tensor_ops {
  // CHECK-LABEL: generated
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 3, 4 )
  // CHECK-NEXT: lvl = ( 3, 4 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 1, 3, 2, 3 )
  // CHECK-NEXT: values : ( 1, 1, 2, 2 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: 4
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 3, 4 )
  // CHECK-NEXT: lvl = ( 3, 4 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 1, 3, 2, 3 )
  // CHECK-NEXT: values : ( 1, 1, 2, 2 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 2
  // CHECK-NEXT: dim = ( 3 )
  // CHECK-NEXT: lvl = ( 3 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 2 )
  // CHECK-NEXT: values : ( 1, 4 )
  // CHECK-NEXT: ----
  func.func @generated() {
    vector.print str "generated\n"
    %1 = tensor.generate {
    ^bb0(%i: index, %j: index):
      %both = arith.andi %i, %j : index
      %value = arith.index_cast %both : index to i32
      tensor.yield %value : i32
    } : tensor<3x4xi32>
    %2 = sparse_tensor.convert %1 : tensor<3x4xi32> to tensor<3x4xi32, #CSR>
    sparse_tensor.print %2 : tensor<3x4xi32, #CSR>
    %3 = tensor.cast %2 : tensor<3x4xi32, #CSR> to tensor<?x?xi32, #CSR>
    %c1 = arith.constant 1 : index
    %columns = tensor.dim %3, %c1 : tensor<?x?xi32, #CSR>
    vector.print %columns : index
    sparse_tensor.print %3 : tensor<?x?xi32, #CSR>
    %zero = arith.constant 0 : index
    %4 = tensor.from_elements %c1, %zero, %columns : tensor<3xindex>
    %5 = sparse_tensor.convert %4 : tensor<3xindex> to tensor<3xindex, #SV>
    sparse_tensor.print %5 : tensor<3xindex, #SV>
    bufferization.dealloc_tensor %1 : tensor<3x4xi32>
    bufferization.dealloc_tensor %2 : tensor<3x4xi32, #CSR>
    bufferization.dealloc_tensor %4 : tensor<3xindex>
    bufferization.dealloc_tensor %5 : tensor<3xindex, #SV>
    return
  }

  // CHECK-LABEL: inserted
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 3, 4 )
  // CHECK-NEXT: lvl = ( 3, 4 )
  // CHECK-NEXT: pos[1] : ( 0, 1, 2, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2 )
  // CHECK-NEXT: values : ( 2, 2, 2 )
  // CHECK-NEXT: ----
  func.func @inserted() {
    vector.print str "inserted\n"
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %two = arith.constant 2.0 : f32
    %empty = tensor.empty() : tensor<3x4xf32, #CSR>
    %filled = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %empty) -> tensor<3x4xf32, #CSR> {
      %next = tensor.insert %two into %so_far[%i, %i] : tensor<3x4xf32, #CSR>
      scf.yield %next : tensor<3x4xf32, #CSR>
    }
    %1 = sparse_tensor.load %filled hasInserts : tensor<3x4xf32, #CSR>
    sparse_tensor.print %1 : tensor<3x4xf32, #CSR>
    bufferization.dealloc_tensor %1 : tensor<3x4xf32, #CSR>
    return
  }

  // CHECK-LABEL: reshaped
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 12 )
  // CHECK-NEXT: lvl = ( 12 )
  // CHECK-NEXT: pos[0] : ( 0, 5 )
  // CHECK-NEXT: crd[0] : ( 1, 3, 5, 6, 7 )
  // CHECK-NEXT: values : ( 3, 3, 7, 9, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( 0, 3, 0, 3, 0, 7, 9, 7, 0, 0, 0, 0 )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 12 )
  // CHECK-NEXT: lvl = ( 12 )
  // CHECK-NEXT: pos[0] : ( 0, 5 )
  // CHECK-NEXT: crd[0] : ( 1, 3, 5, 6, 7 )
  // CHECK-NEXT: values : ( 3, 3, 7, 9, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 3, 2, 2 )
  // CHECK-NEXT: lvl = ( 3, 2, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 1, 2, 3, 5 )
  // CHECK-NEXT: crd[2] : ( 1, 1, 1, 0, 1 )
  // CHECK-NEXT: values : ( 3, 3, 7, 9, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( 0, 3 ), ( 0, 3 ) ), ( ( 0, 7 ), ( 9, 7 ) ), ( ( 0, 0 ), ( 0, 0 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 3, 2, 2 )
  // CHECK-NEXT: lvl = ( 3, 2, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 1, 2, 3, 5 )
  // CHECK-NEXT: crd[2] : ( 1, 1, 1, 0, 1 )
  // CHECK-NEXT: values : ( 3, 3, 7, 9, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 6 )
  // CHECK-NEXT: lvl = ( 2, 6 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 5 )
  // CHECK-NEXT: crd[1] : ( 1, 3, 5, 0, 1 )
  // CHECK-NEXT: values : ( 3, 3, 7, 9, 7 )
  // CHECK-NEXT: ----
  func.func @reshaped() {
    vector.print str "reshaped\n"
    %1 = arith.constant dense<[[0.0, 3.0, 0.0, 3.0], [0.0, 7.0, 9.0, 7.0], [0.0, 0.0, 0.0, 0.0]]> : tensor<3x4xf32>
    %2 = sparse_tensor.convert %1 : tensor<3x4xf32> to tensor<3x4xf32, #DCSR>
    %3 = tensor.collapse_shape %2 [[0, 1]] : tensor<3x4xf32, #DCSR> into tensor<12xf32, #SV>
    sparse_tensor.print %3 : tensor<12xf32, #SV>
    %4 = tensor.collapse_shape %2 [[0, 1]] : tensor<3x4xf32, #DCSR> into tensor<12xf32>
    %5 = arith.constant 0 : index
    %6 = arith.constant 0.0 : f32
    %7 = vector.transfer_read %4[%5], %6 : tensor<12xf32>, vector<12xf32>
    vector.print %7 : vector<12xf32>
    %8 = tensor.collapse_shape %1 [[0, 1]] : tensor<3x4xf32> into tensor<12xf32, #SV>
    sparse_tensor.print %8 : tensor<12xf32, #SV>
    %9 = tensor.expand_shape %2 [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xf32, #DCSR> into tensor<3x2x2xf32, #CCC>
    sparse_tensor.print %9 : tensor<3x2x2xf32, #CCC>
    %10 = tensor.expand_shape %2 [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xf32, #DCSR> into tensor<3x2x2xf32>
    %11 = arith.constant 0 : index
    %12 = arith.constant 0.0 : f32
    %13 = vector.transfer_read %10[%11, %11, %11], %12 : tensor<3x2x2xf32>, vector<3x2x2xf32>
    vector.print %13 : vector<3x2x2xf32>
    %14 = tensor.expand_shape %1 [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xf32> into tensor<3x2x2xf32, #CCC>
    sparse_tensor.print %14 : tensor<3x2x2xf32, #CCC>
    %15 = arith.constant dense<[2, 6]> : tensor<2xindex>
    %16 = tensor.reshape %2(%15) : (tensor<3x4xf32, #DCSR>, tensor<2xindex>) -> tensor<2x6xf32, #CSR>
    sparse_tensor.print %16 : tensor<2x6xf32, #CSR>
    bufferization.dealloc_tensor %2 : tensor<3x4xf32, #DCSR>
    bufferization.dealloc_tensor %3 : tensor<12xf32, #SV>
    bufferization.dealloc_tensor %4 : tensor<12xf32>
    bufferization.dealloc_tensor %8 : tensor<12xf32, #SV>
    bufferization.dealloc_tensor %9 : tensor<3x2x2xf32, #CCC>
    bufferization.dealloc_tensor %10 : tensor<3x2x2xf32>
    bufferization.dealloc_tensor %14 : tensor<3x2x2xf32, #CCC>
    bufferization.dealloc_tensor %16 : tensor<2x6xf32, #CSR>
    return
  }

  // CHECK-LABEL: concatenated
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 3, 3 )
  // CHECK-NEXT: lvl = ( 3, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 1, 2 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 1, 2, 0, 1 )
  // CHECK-NEXT: values : ( 3, 3, 1, 3 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( 0, 0, 0 ), ( 0, 3, 3 ), ( 1, 3, 0 ) )
  func.func @concatenated() {
    vector.print str "concatenated\n"
    %1 = arith.constant dense<[[0.0, 0.0, 0.0], [0.0, 3.0, 3.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSC>
    %3 = arith.constant dense<[[1.0, 3.0, 0.0]]> : tensor<1x3xf32>
    %4 = sparse_tensor.concatenate %2, %3 {dimension = 0 : index} : tensor<2x3xf32, #CSC>, tensor<1x3xf32> to tensor<3x3xf32, #DCSR>
    sparse_tensor.print %4 : tensor<3x3xf32, #DCSR>
    %5 = sparse_tensor.concatenate %2, %3 {dimension = 0 : index} : tensor<2x3xf32, #CSC>, tensor<1x3xf32> to tensor<3x3xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6], %7 : tensor<3x3xf32>, vector<3x3xf32>
    vector.print %8 : vector<3x3xf32>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSC>
    bufferization.dealloc_tensor %4 : tensor<3x3xf32, #DCSR>
    bufferization.dealloc_tensor %5 : tensor<3x3xf32>
    return
  }

  func.func @main() {
    call @generated() : () -> ()
    call @inserted() : () -> ()
    call @reshaped() : () -> ()
    call @concatenated() : () -> ()
    return
  }
}

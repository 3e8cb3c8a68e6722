// What sparse_tensor.print shows of each kind of level.
// RUN: %unfreed %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#DCSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : compressed, d1 : compressed)}>
#DCSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : compressed, d0 : compressed)}>
#CD = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : compressed, d1 : dense)}>
#DD = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : dense)}>
#Rank8 = #sparse_tensor.encoding<{map = (d0, d1, d2, d3, d4, d5, d6, d7) -> (d1 : dense, d0 : dense, d2 : compressed, d3 : compressed, d4 : dense, d5 : compressed, d7 : compressed, d6 : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#SoA = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton(soa))}>
#Loose = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : loose_compressed)}>
#Batched = #sparse_tensor.encoding<{map = (b, i, j) -> (b : batch, i : dense, j : compressed)}>
#TwiceBatched = #sparse_tensor.encoding<{map = (a, b, i) -> (a : batch, b : batch, i : compressed)}>
#Narrow = #sparse_tensor.encoding<{map = (i) -> (i : compressed), posWidth = 8, crdWidth = 8}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>
#TwoOfFour = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]), crdWidth = 8}>

module @printing {
  // CHECK-LABEL: formats
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 8 )
  // CHECK-NEXT: pos[0] : ( 0, 7 )
  // CHECK-NEXT: crd[0] : ( 0, 0, 0, 3, 0, 5, 0, 6, 1, 1, 1, 2, 1, 7 )
  // CHECK-NEXT: values : ( 1, 2, 3, 4, 5, 6, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 8 )
  // CHECK-NEXT: pos[0] : ( 0, 7 )
  // CHECK-NEXT: crd[0] : ( 0, 0, 0, 0, 1, 1, 1 )
  // CHECK-NEXT: crd[1] : ( 0, 3, 5, 6, 1, 2, 7 )
  // CHECK-NEXT: values : ( 1, 2, 3, 4, 5, 6, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 8 )
  // CHECK-NEXT: pos[1] : ( 0, 4, 4, 7, 0 )
  // CHECK-NEXT: crd[1] : ( 0, 3, 5, 6, 1, 2, 7 )
  // CHECK-NEXT: values : ( 1, 2, 3, 4, 5, 6, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 2, 4 )
  // CHECK-NEXT: crd[2] : ( 0, 3, 1, 2, 1, 2, 3 )
  // CHECK-NEXT: values : ( 1, 2, 3, 4, 5, 6, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 16
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 1, 4, 2, 2 )
  // CHECK-NEXT: pos[1] : ( 0, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2, 3 )
  // CHECK-NEXT: values : ( 1, 0, 0, 5, 0, 2, 6, 0, 0, 3, 0, 0, 4, 0, 0, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 16
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 8 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: values : ( 1, 0, 0, 2, 0, 3, 4, 0, 0, 5, 6, 0, 0, 0, 0, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 16
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 2, 8 )
  // CHECK-NEXT: values : ( 1, 0, 0, 2, 0, 3, 4, 0, 0, 5, 6, 0, 0, 0, 0, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 2, 8 )
  // CHECK-NEXT: lvl = ( 8, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 7 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 2, 3, 5, 6, 7 )
  // CHECK-NEXT: pos[1] : ( 0, 1, 2, 3, 4, 5, 6, 7 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 1, 0, 0, 0, 1 )
  // CHECK-NEXT: values : ( 1, 5, 6, 2, 3, 4, 7 )
  // CHECK-NEXT: ----
  func.func @formats() {
    vector.print str "formats\n"
    %1 = arith.constant dense<[[1.0, 0.0, 0.0, 2.0, 0.0, 3.0, 4.0, 0.0], [0.0, 5.0, 6.0, 0.0, 0.0, 0.0, 0.0, 7.0]]> : tensor<2x8xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #COO>
    sparse_tensor.print %2 : tensor<2x8xf32, #COO>
    %3 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #SoA>
    sparse_tensor.print %3 : tensor<2x8xf32, #SoA>
    %4 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #Loose>
    sparse_tensor.print %4 : tensor<2x8xf32, #Loose>
    %5 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #TwoOfFour>
    sparse_tensor.print %5 : tensor<2x8xf32, #TwoOfFour>
    %6 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #BSR>
    sparse_tensor.print %6 : tensor<2x8xf32, #BSR>
    %7 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #CD>
    sparse_tensor.print %7 : tensor<2x8xf32, #CD>
    %8 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DD>
    sparse_tensor.print %8 : tensor<2x8xf32, #DD>
    %9 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DCSC>
    sparse_tensor.print %9 : tensor<2x8xf32, #DCSC>
    bufferization.dealloc_tensor %2 : tensor<2x8xf32, #COO>
    bufferization.dealloc_tensor %3 : tensor<2x8xf32, #SoA>
    bufferization.dealloc_tensor %4 : tensor<2x8xf32, #Loose>
    bufferization.dealloc_tensor %5 : tensor<2x8xf32, #TwoOfFour>
    bufferization.dealloc_tensor %6 : tensor<2x8xf32, #BSR>
    bufferization.dealloc_tensor %7 : tensor<2x8xf32, #CD>
    bufferization.dealloc_tensor %8 : tensor<2x8xf32, #DD>
    bufferization.dealloc_tensor %9 : tensor<2x8xf32, #DCSC>
    return
  }

  // CHECK-LABEL: empty
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 0 )
  // CHECK-NEXT: crd[0] : (  )
  // CHECK-NEXT: pos[1] : ( 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 0 )
  // CHECK-NEXT: crd[0] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 0, 0, 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @empty() {
    vector.print str "empty\n"
    %1 = tensor.empty() : tensor<2x3xf32, #DCSR>
    sparse_tensor.print %1 : tensor<2x3xf32, #DCSR>
    %2 = tensor.empty() : tensor<2x3xf32, #CSR>
    sparse_tensor.print %2 : tensor<2x3xf32, #CSR>
    %3 = tensor.empty() : tensor<2x3xf32, #COO>
    sparse_tensor.print %3 : tensor<2x3xf32, #COO>
    %4 = tensor.empty() : tensor<2x3xf32, #Loose>
    sparse_tensor.print %4 : tensor<2x3xf32, #Loose>
    bufferization.dealloc_tensor %1 : tensor<2x3xf32, #DCSR>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %3 : tensor<2x3xf32, #COO>
    bufferization.dealloc_tensor %4 : tensor<2x3xf32, #Loose>
    return
  }

  // CHECK-LABEL: narrow
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 256 )
  // CHECK-NEXT: lvl = ( 256 )
  // CHECK-NEXT: pos[0] : ( 0, 3 )
  // CHECK-NEXT: crd[0] : ( 3, 9, -56 )
  // CHECK-NEXT: values : ( -1, 0, 7 )
  // CHECK-NEXT: ----
  func.func @narrow() {
    vector.print str "narrow\n"
    %1 = arith.constant sparse<[[3], [9], [200]], [-1, 0, 7]> : tensor<256xi8>
    %2 = sparse_tensor.convert %1 : tensor<256xi8> to tensor<256xi8, #Narrow>
    sparse_tensor.print %2 : tensor<256xi8, #Narrow>
    bufferization.dealloc_tensor %2 : tensor<256xi8, #Narrow>
    return
  }

  // CHECK-LABEL: rank8
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 2
  // CHECK-NEXT: dim = ( 2, 2, 1, 2, 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 2, 2, 1, 2, 1, 2, 2, 2 )
  // CHECK-NEXT: pos[2] : ( 0, 0, 1, 2, 2 )
  // CHECK-NEXT: crd[2] : ( 0, 0 )
  // CHECK-NEXT: pos[3] : ( 0, 1, 2 )
  // CHECK-NEXT: crd[3] : ( 0, 1 )
  // CHECK-NEXT: pos[5] : ( 0, 1, 2 )
  // CHECK-NEXT: crd[5] : ( 1, 0 )
  // CHECK-NEXT: pos[6] : ( 0, 1, 2 )
  // CHECK-NEXT: crd[6] : ( 1, 0 )
  // CHECK-NEXT: pos[7] : ( 0, 1, 2 )
  // CHECK-NEXT: crd[7] : ( 0, 1 )
  // CHECK-NEXT: values : ( 2, 1 )
  // CHECK-NEXT: ----
  func.func @rank8() {
    vector.print str "rank8\n"
    %1 = arith.constant sparse<[[0, 1, 0, 1, 0, 0, 1, 0], [1, 0, 0, 0, 0, 1, 0, 1]], [1, 2]> : tensor<2x2x1x2x1x2x2x2xi32>
    %2 = sparse_tensor.convert %1 : tensor<2x2x1x2x1x2x2x2xi32> to tensor<2x2x1x2x1x2x2x2xi32, #Rank8>
    sparse_tensor.print %2 : tensor<2x2x1x2x1x2x2x2xi32, #Rank8>
    bufferization.dealloc_tensor %2 : tensor<2x2x1x2x1x2x2x2xi32, #Rank8>
    return
  }

  // CHECK-LABEL: batches
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 2, 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 2, 3 )
  // CHECK-NEXT: pos[2] : ( ( 0, 1, 3 )( 0, 2, 3 ) )
  // CHECK-NEXT: crd[2] : ( ( 1, 0, 2, 0 )( 0, 1, 2, 0 ) )
  // CHECK-NEXT: values : ( ( 1, 2, 3, 0 )( 4, 5, 6, 0 ) )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 1
  // CHECK-NEXT: dim = ( 2, 2, 4 )
  // CHECK-NEXT: lvl = ( 2, 2, 4 )
  // CHECK-NEXT: pos[2] : ( ( ( 0, 1 )( 0, 1 ) )( ( 0, 1 )( 0, 1 ) ) )
  // CHECK-NEXT: crd[2] : ( ( ( 0 )( 1 ) )( ( 2 )( 3 ) ) )
  // CHECK-NEXT: values : ( ( ( 1 )( 2 ) )( ( 3 )( 4 ) ) )
  // CHECK-NEXT: ----
  func.func @batches() {
    vector.print str "batches\n"
    %1 = arith.constant dense<[[0, 1, 3], [0, 2, 3]]> : tensor<2x3xindex>
    %2 = arith.constant dense<[[1, 0, 2, 0], [0, 1, 2, 0]]> : tensor<2x4xindex>
    %3 = arith.constant dense<[[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]]> : tensor<2x4xf32>
    %4 = sparse_tensor.assemble (%1, %2), %3 : (tensor<2x3xindex>, tensor<2x4xindex>), tensor<2x4xf32> to tensor<2x2x3xf32, #Batched>
    sparse_tensor.print %4 : tensor<2x2x3xf32, #Batched>
    %5 = arith.constant dense<[[[0, 1], [0, 1]], [[0, 1], [0, 1]]]> : tensor<2x2x2xindex>
    %6 = arith.constant dense<[[[0], [1]], [[2], [3]]]> : tensor<2x2x1xindex>
    %7 = arith.constant dense<[[[1], [2]], [[3], [4]]]> : tensor<2x2x1xi32>
    %8 = sparse_tensor.assemble (%5, %6), %7 : (tensor<2x2x2xindex>, tensor<2x2x1xindex>), tensor<2x2x1xi32> to tensor<2x2x4xi32, #TwiceBatched>
    sparse_tensor.print %8 : tensor<2x2x4xi32, #TwiceBatched>
    return
  }

  func.func @main() {
    call @formats() : () -> ()
    call @empty() : () -> ()
    call @narrow() : () -> ()
    call @rank8() : () -> ()
    call @batches() : () -> ()
    return
  }
}

// Named products, on plain, blocked and 2:4 operands.
// RUN: %run %s | FileCheck %s --match-full-lines
// RUN: tenuis-opt --sparsifier=enable-runtime-library=false %s \
// RUN:   | mlir-runner -e main --entry-point-result=void --shared-libs=%runtime \
// RUN:   | FileCheck %s --match-full-lines

#SV = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>
#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#DCSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : compressed, d1 : compressed)}>
#DCSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : compressed, d0 : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#Loose = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : loose_compressed)}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>
#TwoOfFour = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]), crdWidth = 8}>

module @products {
  // CHECK-LABEL: dot
  // CHECK-NEXT: 136
  func.func @dot() {
    vector.print str "dot\n"
    %1 = arith.constant dense<[3.0, 0.0, 4.0, 7.0, 5.0, 0.0, 4.0, 3.0]> : tensor<8xf32>
    %2 = sparse_tensor.convert %1 : tensor<8xf32> to tensor<8xf32, #SV>
    %3 = arith.constant dense<[9.0, 1.0, 0.0, 9.0, 9.0, 2.0, 0.0, 0.0]> : tensor<8xf32>
    %4 = sparse_tensor.convert %3 : tensor<8xf32> to tensor<8xf32, #SV>
    %5 = arith.constant dense<1.0> : tensor<f32>
    %6 = linalg.dot ins(%2, %4 : tensor<8xf32, #SV>, tensor<8xf32, #SV>) outs(%5 : tensor<f32>) -> tensor<f32>
    %sum = tensor.extract %6[] : tensor<f32>
    vector.print %sum : f32
    bufferization.dealloc_tensor %2 : tensor<8xf32, #SV>
    bufferization.dealloc_tensor %4 : tensor<8xf32, #SV>
    bufferization.dealloc_tensor %6 : tensor<f32>
    return
  }

  // CHECK-LABEL: matmul
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ( ( 37, 0, 17, 41 ), ( 0, 0, 88, 54 ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 4 )
  // CHECK-NEXT: lvl = ( 2, 4 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 3, 2, 3 )
  // CHECK-NEXT: values : ( 37, 17, 41, 88, 54 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 4 )
  // CHECK-NEXT: lvl = ( 2, 4 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 3, 2, 3 )
  // CHECK-NEXT: values : ( 37, 17, 41, 88, 54 )
  // CHECK-NEXT: ----
  func.func @matmul() {
    vector.print str "matmul\n"
    %1 = arith.constant dense<[[1.0, 0.0, 0.0, 2.0, 0.0, 3.0, 4.0, 0.0], [0.0, 5.0, 6.0, 0.0, 0.0, 0.0, 0.0, 7.0]]> : tensor<2x8xf32>
    %2 = arith.constant dense<[[0.0, 0.0, 2.0, 4.0], [0.0, 0.0, 2.0, 0.0], [0.0, 0.0, 6.0, 9.0], [3.0, 0.0, 0.0, 0.0], [0.0, 0.0, 5.0, 0.0], [1.0, 0.0, 5.0, 3.0], [7.0, 0.0, 0.0, 7.0], [0.0, 0.0, 6.0, 0.0]]> : tensor<8x4xf32>
    %3 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #CSR>
    %4 = arith.constant dense<0.0> : tensor<2x4xf32>
    %5 = linalg.matmul
      ins(%3, %2 : tensor<2x8xf32, #CSR>, tensor<8x4xf32>)
      outs(%4 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6], %7 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %8 : vector<2x4xf32>
    %9 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DCSC>
    %10 = arith.constant dense<0.0> : tensor<2x4xf32>
    %11 = linalg.matmul
      ins(%9, %2 : tensor<2x8xf32, #DCSC>, tensor<8x4xf32>)
      outs(%10 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %12 = arith.constant 0 : index
    %13 = arith.constant 0.0 : f32
    %14 = vector.transfer_read %11[%12, %12], %13 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %14 : vector<2x4xf32>
    %15 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #COO>
    %16 = arith.constant dense<0.0> : tensor<2x4xf32>
    %17 = linalg.matmul
      ins(%15, %2 : tensor<2x8xf32, #COO>, tensor<8x4xf32>)
      outs(%16 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %18 = arith.constant 0 : index
    %19 = arith.constant 0.0 : f32
    %20 = vector.transfer_read %17[%18, %18], %19 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %20 : vector<2x4xf32>
    %21 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #BSR>
    %22 = arith.constant dense<0.0> : tensor<2x4xf32>
    %23 = linalg.matmul
      ins(%21, %2 : tensor<2x8xf32, #BSR>, tensor<8x4xf32>)
      outs(%22 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %24 = arith.constant 0 : index
    %25 = arith.constant 0.0 : f32
    %26 = vector.transfer_read %23[%24, %24], %25 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %26 : vector<2x4xf32>
    %27 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #TwoOfFour>
    %28 = arith.constant dense<0.0> : tensor<2x4xf32>
    %29 = linalg.matmul
      ins(%27, %2 : tensor<2x8xf32, #TwoOfFour>, tensor<8x4xf32>)
      outs(%28 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %30 = arith.constant 0 : index
    %31 = arith.constant 0.0 : f32
    %32 = vector.transfer_read %29[%30, %30], %31 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %32 : vector<2x4xf32>
    %33 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #Loose>
    %34 = arith.constant dense<0.0> : tensor<2x4xf32>
    %35 = linalg.matmul
      ins(%33, %2 : tensor<2x8xf32, #Loose>, tensor<8x4xf32>)
      outs(%34 : tensor<2x4xf32>) -> tensor<2x4xf32>
    %36 = arith.constant 0 : index
    %37 = arith.constant 0.0 : f32
    %38 = vector.transfer_read %35[%36, %36], %37 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %38 : vector<2x4xf32>
    %39 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #CSR>
    %40 = sparse_tensor.convert %2 : tensor<8x4xf32> to tensor<8x4xf32, #CSR>
    %41 = tensor.empty() : tensor<2x4xf32, #CSR>
    %42 = linalg.matmul
      ins(%39, %40 : tensor<2x8xf32, #CSR>, tensor<8x4xf32, #CSR>)
      outs(%41 : tensor<2x4xf32, #CSR>) -> tensor<2x4xf32, #CSR>
    sparse_tensor.print %42 : tensor<2x4xf32, #CSR>
    %43 = sparse_tensor.convert %1 : tensor<2x8xf32> to tensor<2x8xf32, #DCSR>
    %44 = sparse_tensor.convert %2 : tensor<8x4xf32> to tensor<8x4xf32, #DCSR>
    %45 = tensor.empty() : tensor<2x4xf32, #DCSR>
    %46 = linalg.matmul
      ins(%43, %44 : tensor<2x8xf32, #DCSR>, tensor<8x4xf32, #DCSR>)
      outs(%45 : tensor<2x4xf32, #DCSR>) -> tensor<2x4xf32, #DCSR>
    sparse_tensor.print %46 : tensor<2x4xf32, #DCSR>
    bufferization.dealloc_tensor %3 : tensor<2x8xf32, #CSR>
    bufferization.dealloc_tensor %5 : tensor<2x4xf32>
    bufferization.dealloc_tensor %9 : tensor<2x8xf32, #DCSC>
    bufferization.dealloc_tensor %11 : tensor<2x4xf32>
    bufferization.dealloc_tensor %15 : tensor<2x8xf32, #COO>
    bufferization.dealloc_tensor %17 : tensor<2x4xf32>
    bufferization.dealloc_tensor %21 : tensor<2x8xf32, #BSR>
    bufferization.dealloc_tensor %23 : tensor<2x4xf32>
    bufferization.dealloc_tensor %27 : tensor<2x8xf32, #TwoOfFour>
    bufferization.dealloc_tensor %29 : tensor<2x4xf32>
    bufferization.dealloc_tensor %33 : tensor<2x8xf32, #Loose>
    bufferization.dealloc_tensor %35 : tensor<2x4xf32>
    bufferization.dealloc_tensor %39 : tensor<2x8xf32, #CSR>
    bufferization.dealloc_tensor %40 : tensor<8x4xf32, #CSR>
    bufferization.dealloc_tensor %42 : tensor<2x4xf32, #CSR>
    bufferization.dealloc_tensor %43 : tensor<2x8xf32, #DCSR>
    bufferization.dealloc_tensor %44 : tensor<8x4xf32, #DCSR>
    bufferization.dealloc_tensor %46 : tensor<2x4xf32, #DCSR>
    return
  }

  // CHECK-LABEL: quantized
  // CHECK-NEXT: ( ( 54, 30, 122, 54 ), ( 63, 35, 69, 63 ), ( 63, 35, 65, 63 ) )
  // CHECK-NEXT: ( ( -8, -2, 6, -6 ), ( -8, -2, 6, -6 ), ( 19, -11, -3, 39 ) )
  func.func @quantized() {
    vector.print str "quantized\n"
    %1 = arith.constant dense<[[8, 8, 9], [9, 5, 4], [9, 7, 2]]> : tensor<3x3xi8>
    %2 = arith.constant dense<[[9, 5, 5, 9], [0, 0, 6, 0], [0, 0, 8, 0]]> : tensor<3x4xi8>
    %3 = sparse_tensor.convert %2 : tensor<3x4xi8> to tensor<3x4xi8, #DCSR>
    %4 = arith.constant 2 : i32
    %5 = arith.constant 0 : i32
    %6 = arith.constant dense<0> : tensor<3x4xi32>
    %7 = linalg.quantized_matmul
      ins(%1, %3, %4, %5 : tensor<3x3xi8>, tensor<3x4xi8, #DCSR>, i32, i32)
      outs(%6 : tensor<3x4xi32>) -> tensor<3x4xi32>
    %8 = arith.constant 0 : index
    %9 = arith.constant 0 : i32
    %10 = vector.transfer_read %7[%8, %8], %9 : tensor<3x4xi32>, vector<3x4xi32>
    vector.print %10 : vector<3x4xi32>
    %11 = arith.constant dense<[[0, 0, 0], [0, 0, 0], [9, 0, 0]]> : tensor<3x3xi8>
    %12 = sparse_tensor.convert %11 : tensor<3x3xi8> to tensor<3x3xi8, #CSR>
    %13 = arith.constant dense<[[4, 0, 0, 6], [0, 0, 0, 0], [3, 4, 0, 0]]> : tensor<3x4xi8>
    %14 = sparse_tensor.convert %13 : tensor<3x4xi8> to tensor<3x4xi8, #DCSR>
    %15 = arith.constant 2 : i32
    %16 = arith.constant 1 : i32
    %17 = arith.constant dense<0> : tensor<3x4xi32>
    %18 = linalg.quantized_matmul
      ins(%12, %14, %15, %16 : tensor<3x3xi8, #CSR>, tensor<3x4xi8, #DCSR>, i32, i32)
      outs(%17 : tensor<3x4xi32>) -> tensor<3x4xi32>
    %19 = arith.constant 0 : index
    %20 = arith.constant 0 : i32
    %21 = vector.transfer_read %18[%19, %19], %20 : tensor<3x4xi32>, vector<3x4xi32>
    vector.print %21 : vector<3x4xi32>
    bufferization.dealloc_tensor %3 : tensor<3x4xi8, #DCSR>
    bufferization.dealloc_tensor %7 : tensor<3x4xi32>
    bufferization.dealloc_tensor %12 : tensor<3x3xi8, #CSR>
    bufferization.dealloc_tensor %14 : tensor<3x4xi8, #DCSR>
    bufferization.dealloc_tensor %18 : tensor<3x4xi32>
    return
  }

  // CHECK-LABEL: fill
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @fill() {
    vector.print str "fill\n"
    %1 = arith.constant 0.0 : f32
    %2 = tensor.empty() : tensor<2x3xf32, #CSR>
    %3 = linalg.fill
      ins(%1 : f32)
      outs(%2 : tensor<2x3xf32, #CSR>) -> tensor<2x3xf32, #CSR>
    sparse_tensor.print %3 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %3 : tensor<2x3xf32, #CSR>
    return
  }

  func.func @main() {
    call @dot() : () -> ()
    call @matmul() : () -> ()
    call @quantized() : () -> ()
    call @fill() : () -> ()
    return
  }
}

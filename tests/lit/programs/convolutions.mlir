// Convolutions and pooling, with the input, the filter and the output sparse in turn and at once.
// RUN: %run %s | FileCheck %s --match-full-lines

#SV = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>
#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#DCSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : compressed, d0 : compressed)}>
#CCC = #sparse_tensor.encoding<{map = (d0, d1, d2) -> (d0 : compressed, d1 : compressed, d2 : compressed)}>
#CDC = #sparse_tensor.encoding<{map = (d0, d1, d2) -> (d0 : compressed, d1 : dense, d2 : compressed)}>
#Turned3 = #sparse_tensor.encoding<{map = (d0, d1, d2) -> (d2 : compressed, d0 : compressed, d1 : compressed)}>
#CCCC = #sparse_tensor.encoding<{map = (d0, d1, d2, d3) -> (d0 : compressed, d1 : compressed, d2 : compressed, d3 : compressed)}>
#DCCD = #sparse_tensor.encoding<{map = (d0, d1, d2, d3) -> (d0 : dense, d1 : compressed, d2 : compressed, d3 : dense)}>
#Turned4 = #sparse_tensor.encoding<{map = (d0, d1, d2, d3) -> (d3 : compressed, d1 : dense, d0 : compressed, d2 : compressed)}>
#CCCCC = #sparse_tensor.encoding<{map = (d0, d1, d2, d3, d4) -> (d0 : compressed, d1 : compressed, d2 : compressed, d3 : compressed, d4 : compressed)}>
#CDCDC = #sparse_tensor.encoding<{map = (d0, d1, d2, d3, d4) -> (d0 : compressed, d1 : dense, d2 : compressed, d3 : dense, d4 : compressed)}>

module @convolutions {
  // CHECK-LABEL: conv_1d
  // CHECK-NEXT: ( 32, 0, 8, 18, 4, 2 )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 6
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 6 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 32, 0, 8, 18, 4, 2 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( 32, 0, 8, 18, 4, 2 )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 5 )
  // CHECK-NEXT: crd[0] : ( 0, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 32, 8, 18, 4, 2 )
  // CHECK-NEXT: ----
  func.func @conv_1d() {
    vector.print str "conv_1d\n"
    %1 = arith.constant dense<[2.0, 8.0, 0.0, 0.0, 4.0, 1.0, 0.0, 1.0]> : tensor<8xf32>
    %2 = arith.constant dense<[0.0, 4.0, 2.0]> : tensor<3xf32>
    %3 = sparse_tensor.convert %1 : tensor<8xf32> to tensor<8xf32, #SV>
    %4 = arith.constant dense<0.0> : tensor<6xf32>
    %5 = linalg.conv_1d
      ins(%3, %2 : tensor<8xf32, #SV>, tensor<3xf32>)
      outs(%4 : tensor<6xf32>) -> tensor<6xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6], %7 : tensor<6xf32>, vector<6xf32>
    vector.print %8 : vector<6xf32>
    %9 = tensor.empty() : tensor<6xf32, #SV>
    %10 = linalg.conv_1d
      ins(%3, %2 : tensor<8xf32, #SV>, tensor<3xf32>)
      outs(%9 : tensor<6xf32, #SV>) -> tensor<6xf32, #SV>
    sparse_tensor.print %10 : tensor<6xf32, #SV>
    %11 = sparse_tensor.convert %2 : tensor<3xf32> to tensor<3xf32, #SV>
    %12 = arith.constant dense<0.0> : tensor<6xf32>
    %13 = linalg.conv_1d
      ins(%1, %11 : tensor<8xf32>, tensor<3xf32, #SV>)
      outs(%12 : tensor<6xf32>) -> tensor<6xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14], %15 : tensor<6xf32>, vector<6xf32>
    vector.print %16 : vector<6xf32>
    %17 = sparse_tensor.convert %1 : tensor<8xf32> to tensor<8xf32, #SV>
    %18 = tensor.empty() : tensor<6xf32, #SV>
    %19 = linalg.conv_1d
      ins(%17, %11 : tensor<8xf32, #SV>, tensor<3xf32, #SV>)
      outs(%18 : tensor<6xf32, #SV>) -> tensor<6xf32, #SV>
    sparse_tensor.print %19 : tensor<6xf32, #SV>
    bufferization.dealloc_tensor %3 : tensor<8xf32, #SV>
    bufferization.dealloc_tensor %5 : tensor<6xf32>
    bufferization.dealloc_tensor %10 : tensor<6xf32, #SV>
    bufferization.dealloc_tensor %11 : tensor<3xf32, #SV>
    bufferization.dealloc_tensor %13 : tensor<6xf32>
    bufferization.dealloc_tensor %17 : tensor<8xf32, #SV>
    bufferization.dealloc_tensor %19 : tensor<6xf32, #SV>
    return
  }

  // CHECK-LABEL: conv_2d
  // CHECK-NEXT: ( ( 5, 56, 35 ), ( 4, 0, 0 ), ( 20, 35, 47 ), ( 0, 40, 73 ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 10
  // CHECK-NEXT: dim = ( 4, 3 )
  // CHECK-NEXT: lvl = ( 4, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 5, 8, 10 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2, 0, 1, 0, 1, 2, 1, 2 )
  // CHECK-NEXT: values : ( 5, 56, 35, 4, 0, 20, 35, 47, 40, 73 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( 5, 56, 35 ), ( 4, 0, 0 ), ( 20, 35, 47 ), ( 0, 40, 73 ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 9
  // CHECK-NEXT: dim = ( 4, 3 )
  // CHECK-NEXT: lvl = ( 3, 4 )
  // CHECK-NEXT: pos[0] : ( 0, 3 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 2 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 6, 9 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2, 0, 2, 3, 0, 2, 3 )
  // CHECK-NEXT: values : ( 5, 4, 20, 56, 35, 40, 35, 47, 73 )
  // CHECK-NEXT: ----
  func.func @conv_2d() {
    vector.print str "conv_2d\n"
    %1 = arith.constant dense<[[0.0, 1.0, 0.0, 7.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0], [0.0, 4.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 5.0, 6.0], [0.0, 0.0, 0.0, 0.0, 0.0]]> : tensor<5x5xf32>
    %2 = arith.constant dense<[[0.0, 5.0, 8.0], [0.0, 1.0, 7.0]]> : tensor<2x3xf32>
    %3 = sparse_tensor.convert %1 : tensor<5x5xf32> to tensor<5x5xf32, #CSR>
    %4 = arith.constant dense<0.0> : tensor<4x3xf32>
    %5 = linalg.conv_2d
      ins(%3, %2 : tensor<5x5xf32, #CSR>, tensor<2x3xf32>)
      outs(%4 : tensor<4x3xf32>) -> tensor<4x3xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6], %7 : tensor<4x3xf32>, vector<4x3xf32>
    vector.print %8 : vector<4x3xf32>
    %9 = tensor.empty() : tensor<4x3xf32, #CSR>
    %10 = linalg.conv_2d
      ins(%3, %2 : tensor<5x5xf32, #CSR>, tensor<2x3xf32>)
      outs(%9 : tensor<4x3xf32, #CSR>) -> tensor<4x3xf32, #CSR>
    sparse_tensor.print %10 : tensor<4x3xf32, #CSR>
    %11 = sparse_tensor.convert %2 : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
    %12 = arith.constant dense<0.0> : tensor<4x3xf32>
    %13 = linalg.conv_2d
      ins(%1, %11 : tensor<5x5xf32>, tensor<2x3xf32, #CSR>)
      outs(%12 : tensor<4x3xf32>) -> tensor<4x3xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14], %15 : tensor<4x3xf32>, vector<4x3xf32>
    vector.print %16 : vector<4x3xf32>
    %17 = sparse_tensor.convert %1 : tensor<5x5xf32> to tensor<5x5xf32, #DCSC>
    %18 = tensor.empty() : tensor<4x3xf32, #DCSC>
    %19 = linalg.conv_2d
      ins(%17, %11 : tensor<5x5xf32, #DCSC>, tensor<2x3xf32, #CSR>)
      outs(%18 : tensor<4x3xf32, #DCSC>) -> tensor<4x3xf32, #DCSC>
    sparse_tensor.print %19 : tensor<4x3xf32, #DCSC>
    bufferization.dealloc_tensor %3 : tensor<5x5xf32, #CSR>
    bufferization.dealloc_tensor %5 : tensor<4x3xf32>
    bufferization.dealloc_tensor %10 : tensor<4x3xf32, #CSR>
    bufferization.dealloc_tensor %11 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %13 : tensor<4x3xf32>
    bufferization.dealloc_tensor %17 : tensor<5x5xf32, #DCSC>
    bufferization.dealloc_tensor %19 : tensor<4x3xf32, #DCSC>
    return
  }

  // CHECK-LABEL: conv_3d
  // CHECK-NEXT: ( ( ( 12, 0 ), ( 3, 0 ), ( 18, 0 ) ), ( ( 0, 0 ), ( 9, 24 ), ( 36, 0 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 12
  // CHECK-NEXT: dim = ( 2, 3, 2 )
  // CHECK-NEXT: lvl = ( 2, 3, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 3, 6 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: pos[2] : ( 0, 2, 4, 6, 8, 10, 12 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: values : ( 12, 0, 3, 0, 18, 0, 0, 0, 9, 24, 36, 0 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( 12, 0 ), ( 3, 0 ), ( 18, 0 ) ), ( ( 0, 0 ), ( 9, 24 ), ( 36, 0 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 6
  // CHECK-NEXT: dim = ( 2, 3, 2 )
  // CHECK-NEXT: lvl = ( 2, 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 5, 6 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 1, 2, 1 )
  // CHECK-NEXT: values : ( 12, 3, 18, 9, 36, 24 )
  // CHECK-NEXT: ----
  func.func @conv_3d() {
    vector.print str "conv_3d\n"
    %1 = arith.constant dense<[[[0.0, 9.0, 0.0], [0.0, 0.0, 9.0], [3.0, 0.0, 8.0], [0.0, 0.0, 7.0]], [[0.0, 4.0, 0.0], [0.0, 0.0, 0.0], [9.0, 6.0, 0.0], [9.0, 0.0, 0.0]], [[9.0, 0.0, 0.0], [0.0, 0.0, 6.0], [0.0, 9.0, 0.0], [0.0, 0.0, 9.0]]]> : tensor<3x4x3xf32>
    %2 = arith.constant dense<[[[0.0, 0.0], [1.0, 0.0]], [[0.0, 3.0], [0.0, 0.0]]]> : tensor<2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<3x4x3xf32> to tensor<3x4x3xf32, #CCC>
    %4 = arith.constant dense<0.0> : tensor<2x3x2xf32>
    %5 = linalg.conv_3d
      ins(%3, %2 : tensor<3x4x3xf32, #CCC>, tensor<2x2x2xf32>)
      outs(%4 : tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6], %7 : tensor<2x3x2xf32>, vector<2x3x2xf32>
    vector.print %8 : vector<2x3x2xf32>
    %9 = tensor.empty() : tensor<2x3x2xf32, #CCC>
    %10 = linalg.conv_3d
      ins(%3, %2 : tensor<3x4x3xf32, #CCC>, tensor<2x2x2xf32>)
      outs(%9 : tensor<2x3x2xf32, #CCC>) -> tensor<2x3x2xf32, #CCC>
    sparse_tensor.print %10 : tensor<2x3x2xf32, #CCC>
    %11 = sparse_tensor.convert %2 : tensor<2x2x2xf32> to tensor<2x2x2xf32, #CCC>
    %12 = arith.constant dense<0.0> : tensor<2x3x2xf32>
    %13 = linalg.conv_3d
      ins(%1, %11 : tensor<3x4x3xf32>, tensor<2x2x2xf32, #CCC>)
      outs(%12 : tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14], %15 : tensor<2x3x2xf32>, vector<2x3x2xf32>
    vector.print %16 : vector<2x3x2xf32>
    %17 = sparse_tensor.convert %1 : tensor<3x4x3xf32> to tensor<3x4x3xf32, #Turned3>
    %18 = tensor.empty() : tensor<2x3x2xf32, #Turned3>
    %19 = linalg.conv_3d
      ins(%17, %11 : tensor<3x4x3xf32, #Turned3>, tensor<2x2x2xf32, #CCC>)
      outs(%18 : tensor<2x3x2xf32, #Turned3>) -> tensor<2x3x2xf32, #Turned3>
    sparse_tensor.print %19 : tensor<2x3x2xf32, #Turned3>
    bufferization.dealloc_tensor %3 : tensor<3x4x3xf32, #CCC>
    bufferization.dealloc_tensor %5 : tensor<2x3x2xf32>
    bufferization.dealloc_tensor %10 : tensor<2x3x2xf32, #CCC>
    bufferization.dealloc_tensor %11 : tensor<2x2x2xf32, #CCC>
    bufferization.dealloc_tensor %13 : tensor<2x3x2xf32>
    bufferization.dealloc_tensor %17 : tensor<3x4x3xf32, #Turned3>
    bufferization.dealloc_tensor %19 : tensor<2x3x2xf32, #Turned3>
    return
  }

  // CHECK-LABEL: conv_1d_nwc_wcf
  // CHECK-NEXT: ( ( ( 0, 0 ), ( 48, 0 ), ( 44, 0 ) ), ( ( 45, 0 ), ( 26, 0 ), ( 81, 0 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 10
  // CHECK-NEXT: dim = ( 2, 3, 2 )
  // CHECK-NEXT: lvl = ( 2, 3, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 0, 2, 4, 6, 8, 10 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 0, 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: values : ( 48, 0, 44, 0, 45, 0, 26, 0, 81, 0 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( 0, 0 ), ( 48, 0 ), ( 44, 0 ) ), ( ( 45, 0 ), ( 26, 0 ), ( 81, 0 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3, 2 )
  // CHECK-NEXT: lvl = ( 2, 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[2] : ( 1, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 48, 44, 45, 26, 81 )
  // CHECK-NEXT: ----
  func.func @conv_1d_nwc_wcf() {
    vector.print str "conv_1d_nwc_wcf\n"
    %1 = arith.constant dense<[[[0.0, 0.0], [2.0, 1.0], [0.0, 0.0], [5.0, 3.0], [2.0, 5.0], [0.0, 5.0], [0.0, 6.0]], [[0.0, 5.0], [7.0, 0.0], [5.0, 0.0], [0.0, 7.0], [0.0, 1.0], [1.0, 0.0], [9.0, 0.0]]]> : tensor<2x7x2xf32>
    %2 = arith.constant dense<[[[4.0, 0.0], [0.0, 0.0]], [[9.0, 0.0], [6.0, 0.0]]]> : tensor<2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<2x7x2xf32> to tensor<2x7x2xf32, #CDC>
    %4 = arith.constant dense<0.0> : tensor<2x3x2xf32>
    %5 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%3, %2 : tensor<2x7x2xf32, #CDC>, tensor<2x2x2xf32>)
      outs(%4 : tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6], %7 : tensor<2x3x2xf32>, vector<2x3x2xf32>
    vector.print %8 : vector<2x3x2xf32>
    %9 = tensor.empty() : tensor<2x3x2xf32, #CDC>
    %10 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%3, %2 : tensor<2x7x2xf32, #CDC>, tensor<2x2x2xf32>)
      outs(%9 : tensor<2x3x2xf32, #CDC>) -> tensor<2x3x2xf32, #CDC>
    sparse_tensor.print %10 : tensor<2x3x2xf32, #CDC>
    %11 = sparse_tensor.convert %2 : tensor<2x2x2xf32> to tensor<2x2x2xf32, #CDC>
    %12 = arith.constant dense<0.0> : tensor<2x3x2xf32>
    %13 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%1, %11 : tensor<2x7x2xf32>, tensor<2x2x2xf32, #CDC>)
      outs(%12 : tensor<2x3x2xf32>) -> tensor<2x3x2xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14], %15 : tensor<2x3x2xf32>, vector<2x3x2xf32>
    vector.print %16 : vector<2x3x2xf32>
    %17 = sparse_tensor.convert %1 : tensor<2x7x2xf32> to tensor<2x7x2xf32, #Turned3>
    %18 = tensor.empty() : tensor<2x3x2xf32, #Turned3>
    %19 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%17, %11 : tensor<2x7x2xf32, #Turned3>, tensor<2x2x2xf32, #CDC>)
      outs(%18 : tensor<2x3x2xf32, #Turned3>) -> tensor<2x3x2xf32, #Turned3>
    sparse_tensor.print %19 : tensor<2x3x2xf32, #Turned3>
    bufferization.dealloc_tensor %3 : tensor<2x7x2xf32, #CDC>
    bufferization.dealloc_tensor %5 : tensor<2x3x2xf32>
    bufferization.dealloc_tensor %10 : tensor<2x3x2xf32, #CDC>
    bufferization.dealloc_tensor %11 : tensor<2x2x2xf32, #CDC>
    bufferization.dealloc_tensor %13 : tensor<2x3x2xf32>
    bufferization.dealloc_tensor %17 : tensor<2x7x2xf32, #Turned3>
    bufferization.dealloc_tensor %19 : tensor<2x3x2xf32, #Turned3>
    return
  }

  // CHECK-LABEL: conv_1d_ncw_fcw
  // CHECK-NEXT: ( ( ( 4, 19, 0, 8 ), ( 1, 9, 17, 0 ) ), ( ( 36, 52, 43, 28 ), ( 16, 27, 89, 96 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 16
  // CHECK-NEXT: dim = ( 2, 2, 4 )
  // CHECK-NEXT: lvl = ( 2, 2, 4 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 4, 8, 12, 16 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3 )
  // CHECK-NEXT: values : ( 4, 19, 0, 8, 1, 9, 17, 0, 36, 52, 43, 28, 16, 27, 89, 96 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( 4, 19, 0, 8 ), ( 1, 9, 17, 0 ) ), ( ( 36, 52, 43, 28 ), ( 16, 27, 89, 96 ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 14
  // CHECK-NEXT: dim = ( 2, 2, 4 )
  // CHECK-NEXT: lvl = ( 2, 2, 4 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 6, 10, 14 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 3, 0, 1, 2, 0, 1, 2, 3, 0, 1, 2, 3 )
  // CHECK-NEXT: values : ( 4, 19, 8, 1, 9, 17, 36, 52, 43, 28, 16, 27, 89, 96 )
  // CHECK-NEXT: ----
  func.func @conv_1d_ncw_fcw() {
    vector.print str "conv_1d_ncw_fcw\n"
    %1 = arith.constant dense<[[[0.0, 0.0, 4.0, 0.0, 2.0, 5.0], [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]], [[8.0, 9.0, 4.0, 4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 9.0, 0.0, 7.0]]]> : tensor<2x2x6xf32>
    %2 = arith.constant dense<[[[0.0, 4.0, 0.0], [0.0, 3.0, 4.0]], [[2.0, 0.0, 0.0], [9.0, 9.0, 1.0]]]> : tensor<2x2x3xf32>
    %3 = sparse_tensor.convert %1 : tensor<2x2x6xf32> to tensor<2x2x6xf32, #CCC>
    %4 = arith.constant dense<0.0> : tensor<2x2x4xf32>
    %5 = linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%3, %2 : tensor<2x2x6xf32, #CCC>, tensor<2x2x3xf32>)
      outs(%4 : tensor<2x2x4xf32>) -> tensor<2x2x4xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6], %7 : tensor<2x2x4xf32>, vector<2x2x4xf32>
    vector.print %8 : vector<2x2x4xf32>
    %9 = tensor.empty() : tensor<2x2x4xf32, #CCC>
    %10 = linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%3, %2 : tensor<2x2x6xf32, #CCC>, tensor<2x2x3xf32>)
      outs(%9 : tensor<2x2x4xf32, #CCC>) -> tensor<2x2x4xf32, #CCC>
    sparse_tensor.print %10 : tensor<2x2x4xf32, #CCC>
    %11 = sparse_tensor.convert %2 : tensor<2x2x3xf32> to tensor<2x2x3xf32, #CCC>
    %12 = arith.constant dense<0.0> : tensor<2x2x4xf32>
    %13 = linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%1, %11 : tensor<2x2x6xf32>, tensor<2x2x3xf32, #CCC>)
      outs(%12 : tensor<2x2x4xf32>) -> tensor<2x2x4xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14], %15 : tensor<2x2x4xf32>, vector<2x2x4xf32>
    vector.print %16 : vector<2x2x4xf32>
    %17 = sparse_tensor.convert %1 : tensor<2x2x6xf32> to tensor<2x2x6xf32, #CCC>
    %18 = tensor.empty() : tensor<2x2x4xf32, #CCC>
    %19 = linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%17, %11 : tensor<2x2x6xf32, #CCC>, tensor<2x2x3xf32, #CCC>)
      outs(%18 : tensor<2x2x4xf32, #CCC>) -> tensor<2x2x4xf32, #CCC>
    sparse_tensor.print %19 : tensor<2x2x4xf32, #CCC>
    bufferization.dealloc_tensor %3 : tensor<2x2x6xf32, #CCC>
    bufferization.dealloc_tensor %5 : tensor<2x2x4xf32>
    bufferization.dealloc_tensor %10 : tensor<2x2x4xf32, #CCC>
    bufferization.dealloc_tensor %11 : tensor<2x2x3xf32, #CCC>
    bufferization.dealloc_tensor %13 : tensor<2x2x4xf32>
    bufferization.dealloc_tensor %17 : tensor<2x2x6xf32, #CCC>
    bufferization.dealloc_tensor %19 : tensor<2x2x4xf32, #CCC>
    return
  }

  // CHECK-LABEL: conv_2d_nhwc_hwcf
  // CHECK-NEXT: ( ( ( ( 89, 62 ), ( 33, 4 ) ), ( ( 8, 0 ), ( 16, 42 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 8
  // CHECK-NEXT: dim = ( 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 1, 2, 2, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4, 6, 8 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: values : ( 89, 62, 33, 4, 8, 0, 16, 42 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( ( 89, 62 ), ( 33, 4 ) ), ( ( 8, 0 ), ( 16, 42 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 2, 2, 1, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 2 )
  // CHECK-NEXT: crd[0] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 1, 2, 3, 4 )
  // CHECK-NEXT: crd[2] : ( 0, 0, 0, 0 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4, 6, 7 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1, 0, 1, 1 )
  // CHECK-NEXT: values : ( 89, 33, 8, 16, 62, 4, 42 )
  // CHECK-NEXT: ----
  func.func @conv_2d_nhwc_hwcf() {
    vector.print str "conv_2d_nhwc_hwcf\n"
    %1 = arith.constant dense<[[[[3.0, 9.0], [6.0, 0.0], [0.0, 6.0], [4.0, 0.0], [0.0, 0.0]], [[0.0, 9.0], [0.0, 7.0], [3.0, 0.0], [7.0, 9.0], [2.0, 0.0]], [[5.0, 0.0], [0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.0, 0.0]], [[7.0, 8.0], [4.0, 2.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]], [[0.0, 4.0], [0.0, 1.0], [0.0, 0.0], [0.0, 7.0], [2.0, 6.0]]]]> : tensor<1x5x5x2xf32>
    %2 = arith.constant dense<[[[[0.0, 0.0], [4.0, 0.0]], [[0.0, 0.0], [0.0, 6.0]]], [[[9.0, 4.0], [2.0, 0.0]], [[8.0, 6.0], [0.0, 5.0]]]]> : tensor<2x2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x5x5x2xf32> to tensor<1x5x5x2xf32, #CCCC>
    %4 = arith.constant dense<0.0> : tensor<1x2x2x2xf32>
    %5 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x5x5x2xf32, #CCCC>, tensor<2x2x2x2xf32>)
      outs(%4 : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6], %7 : tensor<1x2x2x2xf32>, vector<1x2x2x2xf32>
    vector.print %8 : vector<1x2x2x2xf32>
    %9 = tensor.empty() : tensor<1x2x2x2xf32, #CCCC>
    %10 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x5x5x2xf32, #CCCC>, tensor<2x2x2x2xf32>)
      outs(%9 : tensor<1x2x2x2xf32, #CCCC>) -> tensor<1x2x2x2xf32, #CCCC>
    sparse_tensor.print %10 : tensor<1x2x2x2xf32, #CCCC>
    %11 = sparse_tensor.convert %2 : tensor<2x2x2x2xf32> to tensor<2x2x2x2xf32, #CCCC>
    %12 = arith.constant dense<0.0> : tensor<1x2x2x2xf32>
    %13 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%1, %11 : tensor<1x5x5x2xf32>, tensor<2x2x2x2xf32, #CCCC>)
      outs(%12 : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14, %14], %15 : tensor<1x2x2x2xf32>, vector<1x2x2x2xf32>
    vector.print %16 : vector<1x2x2x2xf32>
    %17 = sparse_tensor.convert %1 : tensor<1x5x5x2xf32> to tensor<1x5x5x2xf32, #Turned4>
    %18 = tensor.empty() : tensor<1x2x2x2xf32, #Turned4>
    %19 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%17, %11 : tensor<1x5x5x2xf32, #Turned4>, tensor<2x2x2x2xf32, #CCCC>)
      outs(%18 : tensor<1x2x2x2xf32, #Turned4>) -> tensor<1x2x2x2xf32, #Turned4>
    sparse_tensor.print %19 : tensor<1x2x2x2xf32, #Turned4>
    bufferization.dealloc_tensor %3 : tensor<1x5x5x2xf32, #CCCC>
    bufferization.dealloc_tensor %5 : tensor<1x2x2x2xf32>
    bufferization.dealloc_tensor %10 : tensor<1x2x2x2xf32, #CCCC>
    bufferization.dealloc_tensor %11 : tensor<2x2x2x2xf32, #CCCC>
    bufferization.dealloc_tensor %13 : tensor<1x2x2x2xf32>
    bufferization.dealloc_tensor %17 : tensor<1x5x5x2xf32, #Turned4>
    bufferization.dealloc_tensor %19 : tensor<1x2x2x2xf32, #Turned4>
    return
  }

  // CHECK-LABEL: conv_2d_nchw_fchw
  // CHECK-NEXT: ( ( ( ( 65, 48, 15 ), ( 0, 41, 11 ), ( 20, 16, 9 ) ), ( ( 135, 147, 46 ), ( 0, 61, 31 ), ( 60, 46, 48 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 18
  // CHECK-NEXT: dim = ( 1, 2, 3, 3 )
  // CHECK-NEXT: lvl = ( 1, 2, 3, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 6 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 65, 48, 15, 0, 41, 11, 20, 16, 9, 135, 147, 46, 0, 61, 31, 60, 46, 48 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( ( 65, 48, 15 ), ( 0, 41, 11 ), ( 20, 16, 9 ) ), ( ( 135, 147, 46 ), ( 0, 61, 31 ), ( 60, 46, 48 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 18
  // CHECK-NEXT: dim = ( 1, 2, 3, 3 )
  // CHECK-NEXT: lvl = ( 1, 2, 3, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 6 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: pos[3] : ( 0, 3, 6, 9, 12, 15, 18 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 65, 48, 15, 0, 41, 11, 20, 16, 9, 135, 147, 46, 0, 61, 31, 60, 46, 48 )
  // CHECK-NEXT: ----
  func.func @conv_2d_nchw_fchw() {
    vector.print str "conv_2d_nchw_fchw\n"
    %1 = arith.constant dense<[[[[3.0, 5.0, 2.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 2.0, 0.0, 1.0], [6.0, 0.0, 0.0, 9.0]], [[0.0, 9.0, 0.0, 3.0], [0.0, 0.0, 2.0, 0.0], [0.0, 0.0, 4.0, 1.0], [0.0, 0.0, 0.0, 0.0]]]]> : tensor<1x2x4x4xf32>
    %2 = arith.constant dense<[[[[4.0, 7.0], [1.0, 0.0]], [[0.0, 2.0], [0.0, 7.0]]], [[[9.0, 9.0], [7.0, 0.0]], [[8.0, 7.0], [0.0, 6.0]]]]> : tensor<2x2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x2x4x4xf32> to tensor<1x2x4x4xf32, #DCCD>
    %4 = arith.constant dense<0.0> : tensor<1x2x3x3xf32>
    %5 = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x2x4x4xf32, #DCCD>, tensor<2x2x2x2xf32>)
      outs(%4 : tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6], %7 : tensor<1x2x3x3xf32>, vector<1x2x3x3xf32>
    vector.print %8 : vector<1x2x3x3xf32>
    %9 = tensor.empty() : tensor<1x2x3x3xf32, #DCCD>
    %10 = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x2x4x4xf32, #DCCD>, tensor<2x2x2x2xf32>)
      outs(%9 : tensor<1x2x3x3xf32, #DCCD>) -> tensor<1x2x3x3xf32, #DCCD>
    sparse_tensor.print %10 : tensor<1x2x3x3xf32, #DCCD>
    %11 = sparse_tensor.convert %2 : tensor<2x2x2x2xf32> to tensor<2x2x2x2xf32, #DCCD>
    %12 = arith.constant dense<0.0> : tensor<1x2x3x3xf32>
    %13 = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%1, %11 : tensor<1x2x4x4xf32>, tensor<2x2x2x2xf32, #DCCD>)
      outs(%12 : tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14, %14], %15 : tensor<1x2x3x3xf32>, vector<1x2x3x3xf32>
    vector.print %16 : vector<1x2x3x3xf32>
    %17 = sparse_tensor.convert %1 : tensor<1x2x4x4xf32> to tensor<1x2x4x4xf32, #CCCC>
    %18 = tensor.empty() : tensor<1x2x3x3xf32, #CCCC>
    %19 = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%17, %11 : tensor<1x2x4x4xf32, #CCCC>, tensor<2x2x2x2xf32, #DCCD>)
      outs(%18 : tensor<1x2x3x3xf32, #CCCC>) -> tensor<1x2x3x3xf32, #CCCC>
    sparse_tensor.print %19 : tensor<1x2x3x3xf32, #CCCC>
    bufferization.dealloc_tensor %3 : tensor<1x2x4x4xf32, #DCCD>
    bufferization.dealloc_tensor %5 : tensor<1x2x3x3xf32>
    bufferization.dealloc_tensor %10 : tensor<1x2x3x3xf32, #DCCD>
    bufferization.dealloc_tensor %11 : tensor<2x2x2x2xf32, #DCCD>
    bufferization.dealloc_tensor %13 : tensor<1x2x3x3xf32>
    bufferization.dealloc_tensor %17 : tensor<1x2x4x4xf32, #CCCC>
    bufferization.dealloc_tensor %19 : tensor<1x2x3x3xf32, #CCCC>
    return
  }

  // CHECK-LABEL: depthwise_conv_2d_nhwc_hwc
  // CHECK-NEXT: ( ( ( ( 35, 0 ), ( 47, 7 ), ( 124, 1 ) ), ( ( 47, 0 ), ( 74, 18 ), ( 40, 0 ) ), ( ( 92, 0 ), ( 82, 0 ), ( 0, 9 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 15
  // CHECK-NEXT: dim = ( 1, 3, 3, 2 )
  // CHECK-NEXT: lvl = ( 1, 3, 3, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 6, 9 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4, 6, 7, 9, 11, 12, 14, 15 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 1 )
  // CHECK-NEXT: values : ( 35, 0, 47, 7, 124, 1, 47, 74, 18, 40, 0, 92, 82, 0, 9 )
  // CHECK-NEXT: ----
  func.func @depthwise_conv_2d_nhwc_hwc() {
    vector.print str "depthwise_conv_2d_nhwc_hwc\n"
    %1 = arith.constant dense<[[[[0.0, 0.0], [5.0, 7.0], [2.0, 1.0], [6.0, 0.0]], [[0.0, 0.0], [0.0, 0.0], [8.0, 0.0], [0.0, 0.0]], [[5.0, 0.0], [2.0, 0.0], [0.0, 9.0], [0.0, 0.0]], [[5.0, 0.0], [8.0, 0.0], [0.0, 0.0], [0.0, 0.0]]]]> : tensor<1x4x4x2xf32>
    %2 = arith.constant dense<[[[5.0, 1.0], [7.0, 0.0]], [[9.0, 0.0], [1.0, 2.0]]]> : tensor<2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x4x4x2xf32> to tensor<1x4x4x2xf32, #CCCC>
    %4 = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
    %5 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x4x4x2xf32, #CCCC>, tensor<2x2x2xf32>)
      outs(%4 : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6], %7 : tensor<1x3x3x2xf32>, vector<1x3x3x2xf32>
    vector.print %8 : vector<1x3x3x2xf32>
    %9 = tensor.empty() : tensor<1x3x3x2xf32, #CCCC>
    %10 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x4x4x2xf32, #CCCC>, tensor<2x2x2xf32>)
      outs(%9 : tensor<1x3x3x2xf32, #CCCC>) -> tensor<1x3x3x2xf32, #CCCC>
    sparse_tensor.print %10 : tensor<1x3x3x2xf32, #CCCC>
    bufferization.dealloc_tensor %3 : tensor<1x4x4x2xf32, #CCCC>
    bufferization.dealloc_tensor %5 : tensor<1x3x3x2xf32>
    bufferization.dealloc_tensor %10 : tensor<1x3x3x2xf32, #CCCC>
    return
  }

  // CHECK-LABEL: conv_3d_ndhwc_dhwcf
  // CHECK-NEXT: ( ( ( ( ( 186 ), ( 69 ) ), ( ( 97 ), ( 159 ) ) ), ( ( ( 118 ), ( 141 ) ), ( ( 155 ), ( 125 ) ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 8
  // CHECK-NEXT: dim = ( 1, 2, 2, 2, 1 )
  // CHECK-NEXT: lvl = ( 1, 2, 2, 2, 1 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 2 )
  // CHECK-NEXT: crd[1] : ( 0, 1 )
  // CHECK-NEXT: pos[2] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4, 6, 8 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: pos[4] : ( 0, 1, 2, 3, 4, 5, 6, 7, 8 )
  // CHECK-NEXT: crd[4] : ( 0, 0, 0, 0, 0, 0, 0, 0 )
  // CHECK-NEXT: values : ( 186, 69, 97, 159, 118, 141, 155, 125 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( ( ( 186 ), ( 69 ) ), ( ( 97 ), ( 159 ) ) ), ( ( ( 118 ), ( 141 ) ), ( ( 155 ), ( 125 ) ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 8
  // CHECK-NEXT: dim = ( 1, 2, 2, 2, 1 )
  // CHECK-NEXT: lvl = ( 1, 2, 2, 2, 1 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[2] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[4] : ( 0, 1, 2, 3, 4, 5, 6, 7, 8 )
  // CHECK-NEXT: crd[4] : ( 0, 0, 0, 0, 0, 0, 0, 0 )
  // CHECK-NEXT: values : ( 186, 69, 97, 159, 118, 141, 155, 125 )
  // CHECK-NEXT: ----
  func.func @conv_3d_ndhwc_dhwcf() {
    vector.print str "conv_3d_ndhwc_dhwcf\n"
    %1 = arith.constant dense<[[[[[0.0, 0.0], [2.0, 0.0], [2.0, 0.0]], [[0.0, 0.0], [7.0, 6.0], [0.0, 0.0]], [[0.0, 7.0], [0.0, 0.0], [5.0, 7.0]]], [[[0.0, 4.0], [0.0, 0.0], [4.0, 0.0]], [[5.0, 4.0], [5.0, 0.0], [0.0, 0.0]], [[0.0, 6.0], [0.0, 0.0], [0.0, 0.0]]], [[[5.0, 0.0], [0.0, 1.0], [0.0, 0.0]], [[0.0, 0.0], [9.0, 5.0], [0.0, 0.0]], [[0.0, 2.0], [0.0, 0.0], [7.0, 8.0]]]]]> : tensor<1x3x3x3x2xf32>
    %2 = arith.constant dense<[[[[[7.0], [9.0]], [[5.0], [0.0]]], [[[0.0], [0.0]], [[0.0], [8.0]]]], [[[[0.0], [5.0]], [[0.0], [9.0]]], [[[9.0], [7.0]], [[7.0], [2.0]]]]]> : tensor<2x2x2x2x1xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x3x3x3x2xf32> to tensor<1x3x3x3x2xf32, #CCCCC>
    %4 = arith.constant dense<0.0> : tensor<1x2x2x2x1xf32>
    %5 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%3, %2 : tensor<1x3x3x3x2xf32, #CCCCC>, tensor<2x2x2x2x1xf32>)
      outs(%4 : tensor<1x2x2x2x1xf32>) -> tensor<1x2x2x2x1xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6, %6], %7 : tensor<1x2x2x2x1xf32>, vector<1x2x2x2x1xf32>
    vector.print %8 : vector<1x2x2x2x1xf32>
    %9 = tensor.empty() : tensor<1x2x2x2x1xf32, #CCCCC>
    %10 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%3, %2 : tensor<1x3x3x3x2xf32, #CCCCC>, tensor<2x2x2x2x1xf32>)
      outs(%9 : tensor<1x2x2x2x1xf32, #CCCCC>) -> tensor<1x2x2x2x1xf32, #CCCCC>
    sparse_tensor.print %10 : tensor<1x2x2x2x1xf32, #CCCCC>
    %11 = sparse_tensor.convert %2 : tensor<2x2x2x2x1xf32> to tensor<2x2x2x2x1xf32, #CCCCC>
    %12 = arith.constant dense<0.0> : tensor<1x2x2x2x1xf32>
    %13 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%1, %11 : tensor<1x3x3x3x2xf32>, tensor<2x2x2x2x1xf32, #CCCCC>)
      outs(%12 : tensor<1x2x2x2x1xf32>) -> tensor<1x2x2x2x1xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14, %14, %14], %15 : tensor<1x2x2x2x1xf32>, vector<1x2x2x2x1xf32>
    vector.print %16 : vector<1x2x2x2x1xf32>
    %17 = sparse_tensor.convert %1 : tensor<1x3x3x3x2xf32> to tensor<1x3x3x3x2xf32, #CDCDC>
    %18 = tensor.empty() : tensor<1x2x2x2x1xf32, #CDCDC>
    %19 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%17, %11 : tensor<1x3x3x3x2xf32, #CDCDC>, tensor<2x2x2x2x1xf32, #CCCCC>)
      outs(%18 : tensor<1x2x2x2x1xf32, #CDCDC>) -> tensor<1x2x2x2x1xf32, #CDCDC>
    sparse_tensor.print %19 : tensor<1x2x2x2x1xf32, #CDCDC>
    bufferization.dealloc_tensor %3 : tensor<1x3x3x3x2xf32, #CCCCC>
    bufferization.dealloc_tensor %5 : tensor<1x2x2x2x1xf32>
    bufferization.dealloc_tensor %10 : tensor<1x2x2x2x1xf32, #CCCCC>
    bufferization.dealloc_tensor %11 : tensor<2x2x2x2x1xf32, #CCCCC>
    bufferization.dealloc_tensor %13 : tensor<1x2x2x2x1xf32>
    bufferization.dealloc_tensor %17 : tensor<1x3x3x3x2xf32, #CDCDC>
    bufferization.dealloc_tensor %19 : tensor<1x2x2x2x1xf32, #CDCDC>
    return
  }

  // CHECK-LABEL: conv_3d_ncdhw_fcdhw
  // CHECK-NEXT: ( ( ( ( ( 0, 20 ), ( 54, 63 ) ), ( ( 52, 80 ), ( 133, 125 ) ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 8
  // CHECK-NEXT: dim = ( 1, 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 1, 1, 2, 2, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 1 )
  // CHECK-NEXT: crd[1] : ( 0 )
  // CHECK-NEXT: pos[2] : ( 0, 2 )
  // CHECK-NEXT: crd[2] : ( 0, 1 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[4] : ( 0, 2, 4, 6, 8 )
  // CHECK-NEXT: crd[4] : ( 0, 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: values : ( 0, 20, 54, 63, 52, 80, 133, 125 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( ( ( ( 0, 20 ), ( 54, 63 ) ), ( ( 52, 80 ), ( 133, 125 ) ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 7
  // CHECK-NEXT: dim = ( 1, 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 1, 1, 2, 2, 2 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 1 )
  // CHECK-NEXT: crd[1] : ( 0 )
  // CHECK-NEXT: pos[2] : ( 0, 2 )
  // CHECK-NEXT: crd[2] : ( 0, 1 )
  // CHECK-NEXT: pos[3] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[3] : ( 0, 1, 0, 1 )
  // CHECK-NEXT: pos[4] : ( 0, 1, 3, 5, 7 )
  // CHECK-NEXT: crd[4] : ( 1, 0, 1, 0, 1, 0, 1 )
  // CHECK-NEXT: values : ( 20, 54, 63, 52, 80, 133, 125 )
  // CHECK-NEXT: ----
  func.func @conv_3d_ncdhw_fcdhw() {
    vector.print str "conv_3d_ncdhw_fcdhw\n"
    %1 = arith.constant dense<[[[[[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]], [[0.0, 0.0, 0.0], [0.0, 0.0, 5.0], [0.0, 0.0, 0.0]], [[8.0, 0.0, 0.0], [0.0, 9.0, 7.0], [2.0, 0.0, 9.0]]], [[[0.0, 2.0, 0.0], [0.0, 0.0, 4.0], [6.0, 2.0, 0.0]], [[0.0, 0.0, 0.0], [0.0, 5.0, 0.0], [0.0, 0.0, 4.0]], [[7.0, 5.0, 0.0], [4.0, 4.0, 0.0], [7.0, 7.0, 0.0]]]]]> : tensor<1x2x3x3x3xf32>
    %2 = arith.constant dense<[[[[[5.0, 3.0], [0.0, 3.0]], [[0.0, 9.0], [3.0, 0.0]]], [[[5.0, 0.0], [4.0, 0.0]], [[2.0, 6.0], [2.0, 0.0]]]]]> : tensor<1x2x2x2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x2x3x3x3xf32> to tensor<1x2x3x3x3xf32, #CCCCC>
    %4 = arith.constant dense<0.0> : tensor<1x1x2x2x2xf32>
    %5 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%3, %2 : tensor<1x2x3x3x3xf32, #CCCCC>, tensor<1x2x2x2x2xf32>)
      outs(%4 : tensor<1x1x2x2x2xf32>) -> tensor<1x1x2x2x2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6, %6], %7 : tensor<1x1x2x2x2xf32>, vector<1x1x2x2x2xf32>
    vector.print %8 : vector<1x1x2x2x2xf32>
    %9 = tensor.empty() : tensor<1x1x2x2x2xf32, #CCCCC>
    %10 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%3, %2 : tensor<1x2x3x3x3xf32, #CCCCC>, tensor<1x2x2x2x2xf32>)
      outs(%9 : tensor<1x1x2x2x2xf32, #CCCCC>) -> tensor<1x1x2x2x2xf32, #CCCCC>
    sparse_tensor.print %10 : tensor<1x1x2x2x2xf32, #CCCCC>
    %11 = sparse_tensor.convert %2 : tensor<1x2x2x2x2xf32> to tensor<1x2x2x2x2xf32, #CCCCC>
    %12 = arith.constant dense<0.0> : tensor<1x1x2x2x2xf32>
    %13 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%1, %11 : tensor<1x2x3x3x3xf32>, tensor<1x2x2x2x2xf32, #CCCCC>)
      outs(%12 : tensor<1x1x2x2x2xf32>) -> tensor<1x1x2x2x2xf32>
    %14 = arith.constant 0 : index
    %15 = arith.constant 0.0 : f32
    %16 = vector.transfer_read %13[%14, %14, %14, %14, %14], %15 : tensor<1x1x2x2x2xf32>, vector<1x1x2x2x2xf32>
    vector.print %16 : vector<1x1x2x2x2xf32>
    %17 = sparse_tensor.convert %1 : tensor<1x2x3x3x3xf32> to tensor<1x2x3x3x3xf32, #CCCCC>
    %18 = tensor.empty() : tensor<1x1x2x2x2xf32, #CCCCC>
    %19 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>}
      ins(%17, %11 : tensor<1x2x3x3x3xf32, #CCCCC>, tensor<1x2x2x2x2xf32, #CCCCC>)
      outs(%18 : tensor<1x1x2x2x2xf32, #CCCCC>) -> tensor<1x1x2x2x2xf32, #CCCCC>
    sparse_tensor.print %19 : tensor<1x1x2x2x2xf32, #CCCCC>
    bufferization.dealloc_tensor %3 : tensor<1x2x3x3x3xf32, #CCCCC>
    bufferization.dealloc_tensor %5 : tensor<1x1x2x2x2xf32>
    bufferization.dealloc_tensor %10 : tensor<1x1x2x2x2xf32, #CCCCC>
    bufferization.dealloc_tensor %11 : tensor<1x2x2x2x2xf32, #CCCCC>
    bufferization.dealloc_tensor %13 : tensor<1x1x2x2x2xf32>
    bufferization.dealloc_tensor %17 : tensor<1x2x3x3x3xf32, #CCCCC>
    bufferization.dealloc_tensor %19 : tensor<1x1x2x2x2xf32, #CCCCC>
    return
  }

  // CHECK-LABEL: pooling_nhwc_sum
  // CHECK-NEXT: ( ( ( ( 1 ), ( 1 ), ( 1 ) ), ( ( 3 ), ( 10 ), ( 15 ) ), ( ( 6 ), ( 15 ), ( 20 ) ) ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 9
  // CHECK-NEXT: dim = ( 1, 3, 3, 1 )
  // CHECK-NEXT: lvl = ( 1, 3, 3, 1 )
  // CHECK-NEXT: pos[0] : ( 0, 1 )
  // CHECK-NEXT: crd[0] : ( 0 )
  // CHECK-NEXT: pos[1] : ( 0, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2 )
  // CHECK-NEXT: pos[2] : ( 0, 3, 6, 9 )
  // CHECK-NEXT: crd[2] : ( 0, 1, 2, 0, 1, 2, 0, 1, 2 )
  // CHECK-NEXT: pos[3] : ( 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 )
  // CHECK-NEXT: crd[3] : ( 0, 0, 0, 0, 0, 0, 0, 0, 0 )
  // CHECK-NEXT: values : ( 1, 1, 1, 3, 10, 15, 6, 15, 20 )
  // CHECK-NEXT: ----
  func.func @pooling_nhwc_sum() {
    vector.print str "pooling_nhwc_sum\n"
    %1 = arith.constant dense<[[[[1.0], [0.0], [1.0], [0.0]], [[0.0], [0.0], [0.0], [0.0]], [[0.0], [3.0], [7.0], [8.0]], [[3.0], [0.0], [5.0], [0.0]]]]> : tensor<1x4x4x1xf32>
    %2 = arith.constant dense<[[4.0, 5.0], [2.0, 0.0]]> : tensor<2x2xf32>
    %3 = sparse_tensor.convert %1 : tensor<1x4x4x1xf32> to tensor<1x4x4x1xf32, #CCCC>
    %4 = arith.constant dense<0.0> : tensor<1x3x3x1xf32>
    %5 = linalg.pooling_nhwc_sum {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x4x4x1xf32, #CCCC>, tensor<2x2xf32>)
      outs(%4 : tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6, %6], %7 : tensor<1x3x3x1xf32>, vector<1x3x3x1xf32>
    vector.print %8 : vector<1x3x3x1xf32>
    %9 = tensor.empty() : tensor<1x3x3x1xf32, #CCCC>
    %10 = linalg.pooling_nhwc_sum {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%3, %2 : tensor<1x4x4x1xf32, #CCCC>, tensor<2x2xf32>)
      outs(%9 : tensor<1x3x3x1xf32, #CCCC>) -> tensor<1x3x3x1xf32, #CCCC>
    sparse_tensor.print %10 : tensor<1x3x3x1xf32, #CCCC>
    bufferization.dealloc_tensor %3 : tensor<1x4x4x1xf32, #CCCC>
    bufferization.dealloc_tensor %5 : tensor<1x3x3x1xf32>
    bufferization.dealloc_tensor %10 : tensor<1x3x3x1xf32, #CCCC>
    return
  }

  // CHECK-LABEL: padded
  // CHECK-NEXT: ( ( ( ( 23 ), ( 24 ), ( 13 ) ), ( ( 15 ), ( 109 ), ( 27 ) ), ( ( 52 ), ( 149 ), ( 35 ) ) ) )
  func.func @padded() {
    vector.print str "padded\n"
    %1 = arith.constant dense<[[[[0.0], [1.0], [0.0]], [[7.0], [0.0], [4.0]], [[3.0], [0.0], [7.0]]]]> : tensor<1x3x3x1xf32>
    %2 = sparse_tensor.convert %1 : tensor<1x3x3x1xf32> to tensor<1x3x3x1xf32, #CCCC>
    %3 = arith.constant 0.0 : f32
    %4 = tensor.pad %2 low[0, 1, 1, 0] high[0, 1, 1, 0] {
    ^bb0(%n: index, %h: index, %w: index, %c: index):
      tensor.yield %3 : f32
    } : tensor<1x3x3x1xf32, #CCCC> to tensor<1x5x5x1xf32, #CCCC>
    %5 = arith.constant dense<[[[[9.0]], [[7.0]], [[2.0]]], [[[5.0]], [[1.0]], [[9.0]]], [[[1.0]], [[2.0]], [[4.0]]]]> : tensor<3x3x1x1xf32>
    %6 = arith.constant dense<0.0> : tensor<1x3x3x1xf32>
    %7 = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%4, %5 : tensor<1x5x5x1xf32, #CCCC>, tensor<3x3x1x1xf32>)
      outs(%6 : tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32>
    %8 = arith.constant 0 : index
    %9 = arith.constant 0.0 : f32
    %10 = vector.transfer_read %7[%8, %8, %8, %8], %9 : tensor<1x3x3x1xf32>, vector<1x3x3x1xf32>
    vector.print %10 : vector<1x3x3x1xf32>
    bufferization.dealloc_tensor %2 : tensor<1x3x3x1xf32, #CCCC>
    bufferization.dealloc_tensor %7 : tensor<1x3x3x1xf32>
    return
  }

  func.func @main() {
    call @conv_1d() : () -> ()
    call @conv_2d() : () -> ()
    call @conv_3d() : () -> ()
    call @conv_1d_nwc_wcf() : () -> ()
    call @conv_1d_ncw_fcw() : () -> ()
    call @conv_2d_nhwc_hwcf() : () -> ()
    call @conv_2d_nchw_fchw() : () -> ()
    call @depthwise_conv_2d_nhwc_hwc() : () -> ()
    call @conv_3d_ndhwc_dhwcf() : () -> ()
    call @conv_3d_ncdhw_fcdhw() : () -> ()
    call @pooling_nhwc_sum() : () -> ()
    call @padded() : () -> ()
    return
  }
}

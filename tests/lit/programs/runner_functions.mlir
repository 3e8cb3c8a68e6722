// The external functions of MLIR's runner libraries.
// RUN: %run %s | FileCheck %s --match-full-lines --strict-whitespace

#SV = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>
#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>

module @runner_functions {
  func.func private @printMemrefF32(tensor<*xf32>)
  func.func private @printMemrefF64(tensor<*xf64>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefI32(tensor<*xi32>)
  func.func private @printMemrefI64(tensor<*xi64>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefI16(tensor<*xi16>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefInd(tensor<*xindex>)
  func.func private @printMemrefF16(tensor<*xf16>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefBF16(tensor<*xbf16>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefC32(tensor<*xcomplex<f32>>)
  func.func private @printMemrefC64(tensor<*xcomplex<f64>>) attributes {llvm.emit_c_interface}
  func.func private @printMemref1dF32(memref<?xf32>) attributes {llvm.emit_c_interface}
  func.func private @printMemref1dInd(memref<?xindex>) attributes {llvm.emit_c_interface}
  func.func private @printMemref1dF64(tensor<?xf64>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
  func.func private @printMemrefVector4x4xf32(memref<1x1xvector<4x4xf32>>) attributes {llvm.emit_c_interface}
  func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
  func.func private @rtclock() -> f64
  func.func private @nanoTime() -> i64 attributes {llvm.emit_c_interface}
  func.func private @rtsrand(index) -> !llvm.ptr
  func.func private @rtrand(!llvm.ptr, index) -> index
  func.func private @rtdrand(!llvm.ptr)
  func.func private @shuffle(memref<?xindex>, !llvm.ptr) attributes {llvm.emit_c_interface}
  func.func private @stdSortF32(index, memref<?xf32>) attributes {llvm.emit_c_interface}

  // CHECK-LABEL:tensors
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 3 offset = 0 sizes = [2, 3, 2] strides = [6, 2, 1] data ={{ }}
  // CHECK-NEXT:{{\[\[\[}}9,    0],{{ }}
  // CHECK-NEXT:  [4,    1],{{ }}
  // CHECK-NEXT:  [0,    0]],{{ }}
  // CHECK-NEXT: {{\[\[}}3,    4],{{ }}
  // CHECK-NEXT:  [0,    6],{{ }}
  // CHECK-NEXT:  [6,    2]]]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1] data ={{ }}
  // CHECK-NEXT:{{\[\[}}1,   3],{{ }}
  // CHECK-NEXT: [0,   0],{{ }}
  // CHECK-NEXT: [0,   9]]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [3] strides = [1] data ={{ }}
  // CHECK-NEXT:[7,  7,  5]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 0 offset = 0 sizes = [] strides = [] data ={{ }}
  // CHECK-NEXT:[6]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [1, 1] strides = [1, 1] data ={{ }}
  // CHECK-NEXT:{{\[\[}}1]]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [3] strides = [1] data ={{ }}
  // CHECK-NEXT:[8,  5,  6]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [3] strides = [1] data ={{ }}
  // CHECK-NEXT:[9,  0,  6]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [3] strides = [1] data ={{ }}
  // CHECK-NEXT:[9,  2,  9]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data ={{ }}
  // CHECK-NEXT:[(6,1),  (6,1)]
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data ={{ }}
  // CHECK-NEXT:[(1,1),  (2,1)]
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [4] strides = [1] data ={{ }}
  // CHECK-NEXT:[0,  0,  0,  0]
  func.func @tensors() {
    vector.print str "tensors\n"
    %1 = arith.constant dense<[[[9.0, 0.0], [4.0, 1.0], [0.0, 0.0]], [[3.0, 4.0], [0.0, 6.0], [6.0, 2.0]]]> : tensor<2x3x2xf32>
    %2 = tensor.cast %1 : tensor<2x3x2xf32> to tensor<*xf32>
    call @printMemrefF32(%2) : (tensor<*xf32>) -> ()
    %3 = arith.constant dense<[[1.0, 3.0], [0.0, 0.0], [0.0, 9.0]]> : tensor<3x2xf64>
    %4 = tensor.cast %3 : tensor<3x2xf64> to tensor<*xf64>
    call @printMemrefF64(%4) : (tensor<*xf64>) -> ()
    %5 = arith.constant dense<[7, 7, 5]> : tensor<3xi32>
    %6 = tensor.cast %5 : tensor<3xi32> to tensor<*xi32>
    call @printMemrefI32(%6) : (tensor<*xi32>) -> ()
    %7 = arith.constant dense<6> : tensor<i64>
    %8 = tensor.cast %7 : tensor<i64> to tensor<*xi64>
    call @printMemrefI64(%8) : (tensor<*xi64>) -> ()
    %9 = arith.constant dense<[[1]]> : tensor<1x1xi16>
    %10 = tensor.cast %9 : tensor<1x1xi16> to tensor<*xi16>
    call @printMemrefI16(%10) : (tensor<*xi16>) -> ()
    %11 = arith.constant dense<[8, 5, 6]> : tensor<3xindex>
    %12 = tensor.cast %11 : tensor<3xindex> to tensor<*xindex>
    call @printMemrefInd(%12) : (tensor<*xindex>) -> ()
    %13 = arith.constant dense<[9.0, 0.0, 6.0]> : tensor<3xf16>
    %14 = tensor.cast %13 : tensor<3xf16> to tensor<*xf16>
    call @printMemrefF16(%14) : (tensor<*xf16>) -> ()
    %15 = arith.constant dense<[9.0, 2.0, 9.0]> : tensor<3xbf16>
    %16 = tensor.cast %15 : tensor<3xbf16> to tensor<*xbf16>
    call @printMemrefBF16(%16) : (tensor<*xbf16>) -> ()
    %17 = arith.constant dense<[(6.0, 1.0), (6.0, 1.0)]> : tensor<2xcomplex<f32>>
    %18 = tensor.cast %17 : tensor<2xcomplex<f32>> to tensor<*xcomplex<f32>>
    call @printMemrefC32(%18) : (tensor<*xcomplex<f32>>) -> ()
    %19 = arith.constant dense<[(1.0, 1.0), (2.0, 1.0)]> : tensor<2xcomplex<f64>>
    %20 = tensor.cast %19 : tensor<2xcomplex<f64>> to tensor<*xcomplex<f64>>
    call @printMemrefC64(%20) : (tensor<*xcomplex<f64>>) -> ()
    %21 = arith.constant dense<[0.0, 0.0, 0.0, 0.0]> : tensor<4xf64>
    %22 = sparse_tensor.convert %21 : tensor<4xf64> to tensor<4xf64, #SV>
    %23 = sparse_tensor.convert %22 : tensor<4xf64, #SV> to tensor<?xf64>
    call @printMemref1dF64(%23) : (tensor<?xf64>) -> ()
    bufferization.dealloc_tensor %22 : tensor<4xf64, #SV>
    bufferization.dealloc_tensor %23 : tensor<?xf64>
    return
  }

  // CHECK-LABEL:buffers
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [6] strides = [1] data ={{ }}
  // CHECK-NEXT:[9,  3,  3,  2,  9,  6]
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [6] strides = [1] data ={{ }}
  // CHECK-NEXT:[2,  3,  3,  6,  9,  9]
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1] data ={{ }}
  // CHECK-NEXT:[3,  6]
  // CHECK-NEXT:2
  // CHECK-NEXT:Unranked Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [2] strides = [1]
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 2 offset = 0 sizes = [1, 1] strides = [1, 1] data ={{ }}
  // CHECK-NEXT:{{\[\[}}((1.5, 1.5, 1.5, 1.5),   (1.5, 1.5, 1.5, 1.5),   (1.5, 1.5, 1.5, 1.5),  (1.5, 1.5, 1.5, 1.5))]]
  func.func @buffers() {
    vector.print str "buffers\n"
    %1 = arith.constant dense<[[9.0, 3.0, 0.0, 3.0], [0.0, 2.0, 9.0, 6.0]]> : tensor<2x4xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x4xf32> to tensor<2x4xf32, #CSR>
    %values = sparse_tensor.values %2 : tensor<2x4xf32, #CSR> to memref<?xf32>
    %count = sparse_tensor.number_of_entries %2 : tensor<2x4xf32, #CSR>
    call @printMemref1dF32(%values) : (memref<?xf32>) -> ()
    call @stdSortF32(%count, %values) : (index, memref<?xf32>) -> ()
    call @printMemref1dF32(%values) : (memref<?xf32>) -> ()
    %odd = memref.subview %values[1] [2] [2] : memref<?xf32> to memref<2xf32, strided<[2], offset: 1>>
    %copy = memref.alloca() : memref<2xf32>
    memref.copy %odd, %copy : memref<2xf32, strided<[2], offset: 1>> to memref<2xf32>
    %ranked = memref.cast %copy : memref<2xf32> to memref<?xf32>
    call @printMemref1dF32(%ranked) : (memref<?xf32>) -> ()
    %unranked = memref.cast %copy : memref<2xf32> to memref<*xf32>
    %front = memref.subview %values[0] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1]>>
    %other = memref.cast %front : memref<2xf32, strided<[1]>> to memref<*xf32>
    %differences = call @verifyMemRefF32(%unranked, %other) : (memref<*xf32>, memref<*xf32>) -> i64
    vector.print %differences : i64
    call @printMemrefShapeF32(%unranked) : (memref<*xf32>) -> ()
    %c0 = arith.constant 0 : index
    %tile = arith.constant dense<1.5> : vector<4x4xf32>
    %tiles = memref.alloca() : memref<1x1xvector<4x4xf32>>
    memref.store %tile, %tiles[%c0, %c0] : memref<1x1xvector<4x4xf32>>
    call @printMemrefVector4x4xf32(%tiles) : (memref<1x1xvector<4x4xf32>>) -> ()
    bufferization.dealloc_tensor %2 : tensor<2x4xf32, #CSR>
    return
  }

  // CHECK-LABEL:random_numbers
  // CHECK-NEXT:0
  // CHECK-NEXT:0
  // CHECK-NEXT:1
  // CHECK-NEXT:1
  // CHECK-NEXT:2
  // CHECK-NEXT:0
  // CHECK-NEXT:0
  // CHECK-NEXT:2
  // CHECK-NEXT:1
  // CHECK-NEXT:Memref base@ = {{0x[0-9a-f]+}} rank = 1 offset = 0 sizes = [9] strides = [1] data ={{ }}
  // CHECK-NEXT:[3,  6,  1,  8,  4,  5,  0,  2,  7]
  func.func @random_numbers() {
    vector.print str "random_numbers\n"
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c9 = arith.constant 9 : index
    %generator = call @rtsrand(%c9) : (index) -> !llvm.ptr
    scf.for %i = %c0 to %c9 step %c1 {
      %number = func.call @rtrand(%generator, %i) : (!llvm.ptr, index) -> index
      vector.print %number : index
    }
    %order = memref.alloc(%c9) : memref<?xindex>
    call @shuffle(%order, %generator) : (memref<?xindex>, !llvm.ptr) -> ()
    call @printMemref1dInd(%order) : (memref<?xindex>) -> ()
    memref.dealloc %order : memref<?xindex>
    call @rtdrand(%generator) : (!llvm.ptr) -> ()
    return
  }

  // CHECK-LABEL:clocks
  // CHECK-NEXT:1
  // CHECK-NEXT:1
  func.func @clocks() {
    vector.print str "clocks\n"
    %seconds = call @rtclock() : () -> f64
    %zero = arith.constant 0.0 : f64
    %started = arith.cmpf ogt, %seconds, %zero : f64
    vector.print %started : i1
    %first = call @nanoTime() : () -> i64
    %second = call @nanoTime() : () -> i64
    %ordered = arith.cmpi sle, %first, %second : i64
    vector.print %ordered : i1
    return
  }

  func.func @main() {
    call @tensors() : () -> ()
    call @buffers() : () -> ()
    call @random_numbers() : () -> ()
    call @clocks() : () -> ()
    return
  }
}

// Who owns each buffer: a program that frees by these rules leaks nothing.
// RUN: %run %s | FileCheck %s --match-full-lines
// RUN: %memcheck %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{map = (d0, d1) -> (d0 : dense, d1 : compressed)}>
#CSC = #sparse_tensor.encoding<{map = (d0, d1) -> (d1 : dense, d0 : compressed)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#COO32 = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton), posWidth = 32, crdWidth = 32}>
#Unordered = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered))}>
#LooseCOO = #sparse_tensor.encoding<{map = (b, i, j) -> (b : dense, i : loose_compressed(nonunique), j : singleton)}>
#Batched = #sparse_tensor.encoding<{map = (b, i, j) -> (b : batch, i : dense, j : compressed)}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>
#Blocks = #sparse_tensor.encoding<{map = (d0, d1, d2, d3) -> (d0 : dense, d1 : compressed, d2 : dense, d3 : dense)}>

module @ownership {
  func.func @double(%a: tensor<2x3xf32, #CSR>) -> tensor<2x3xf32, #CSR> {
    %doubled = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%a : tensor<2x3xf32, #CSR>) {
    ^bb0(%old: f32):
      %new = arith.addf %old, %old : f32
      linalg.yield %new : f32
    } -> tensor<2x3xf32, #CSR>
    return %doubled : tensor<2x3xf32, #CSR>
  }

  func.func @accumulate(%a: tensor<2x3xf32, #CSR>, %x: tensor<3xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
    %sum = linalg.matvec ins(%a, %x : tensor<2x3xf32, #CSR>, tensor<3xf32>) outs(%y : tensor<2xf32>) -> tensor<2xf32>
    return %sum : tensor<2xf32>
  }

  // CHECK-LABEL: in_place
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 4 )
  // CHECK-NEXT: crd[1] : ( 1, 2, 0, 1 )
  // CHECK-NEXT: values : ( 10, 10, 2, 6 )
  // CHECK-NEXT: ----
  func.func @in_place() {
    vector.print str "in_place\n"
    %1 = arith.constant dense<[[0.0, 5.0, 5.0], [1.0, 3.0, 0.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
    %3 = call @double(%2) : (tensor<2x3xf32, #CSR>) -> tensor<2x3xf32, #CSR>
    sparse_tensor.print %3 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSR>
    return
  }

  // CHECK-LABEL: read_after_update
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 4, 8, 8, 18, 8 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( -2, -4, -4, -9, -4 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 2, 4, 4, 9, 4 )
  // CHECK-NEXT: ----
  func.func @read_after_update() {
    vector.print str "read_after_update\n"
    %1 = arith.constant dense<[[2.0, 0.0, 4.0], [4.0, 9.0, 4.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
    %3 = call @double(%2) : (tensor<2x3xf32, #CSR>) -> tensor<2x3xf32, #CSR>
    sparse_tensor.print %3 : tensor<2x3xf32, #CSR>
    %4 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%2 : tensor<2x3xf32, #CSR>) {
    ^bb0(%old: f32):
      %new = arith.negf %old : f32
      linalg.yield %new : f32
    } -> tensor<2x3xf32, #CSR>
    sparse_tensor.print %4 : tensor<2x3xf32, #CSR>
    sparse_tensor.print %2 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %3 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %4 : tensor<2x3xf32, #CSR>
    return
  }

  // CHECK-LABEL: constant_output
  // CHECK-NEXT: ( 63, 87 )
  // CHECK-NEXT: ( 63, 87 )
  func.func @constant_output() {
    vector.print str "constant_output\n"
    %1 = arith.constant dense<[[2.0, 1.0, 7.0], [3.0, 3.0, 9.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
    %3 = arith.constant dense<[4.0, 3.0, 7.0]> : tensor<3xf32>
    %4 = arith.constant dense<[3.0, 3.0]> : tensor<2xf32>
    %5 = call @accumulate(%2, %3, %4) : (tensor<2x3xf32, #CSR>, tensor<3xf32>, tensor<2xf32>) -> tensor<2xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6], %7 : tensor<2xf32>, vector<2xf32>
    vector.print %8 : vector<2xf32>
    %9 = call @accumulate(%2, %3, %4) : (tensor<2x3xf32, #CSR>, tensor<3xf32>, tensor<2xf32>) -> tensor<2xf32>
    %10 = arith.constant 0 : index
    %11 = arith.constant 0.0 : f32
    %12 = vector.transfer_read %9[%10], %11 : tensor<2xf32>, vector<2xf32>
    vector.print %12 : vector<2xf32>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %5 : tensor<2xf32>
    bufferization.dealloc_tensor %9 : tensor<2xf32>
    return
  }

  // CHECK-LABEL: copies
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1, 2 )
  // CHECK-NEXT: values : ( 18, 18, 16, 4, 16 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0, 1, 2 )
  // CHECK-NEXT: values : ( 9, 9, 8, 2, 8 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( ( 1, 6, 3 ), ( 0, 0, 7 ) )
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 0 )
  // CHECK-NEXT: crd[0] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @copies() {
    vector.print str "copies\n"
    %1 = arith.constant dense<[[9.0, 9.0, 0.0], [8.0, 2.0, 8.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
    %3 = bufferization.alloc_tensor() copy(%2) : tensor<2x3xf32, #CSR>
    %4 = call @double(%3) : (tensor<2x3xf32, #CSR>) -> tensor<2x3xf32, #CSR>
    sparse_tensor.print %4 : tensor<2x3xf32, #CSR>
    sparse_tensor.print %2 : tensor<2x3xf32, #CSR>
    %5 = arith.constant dense<[[1.0, 6.0, 3.0], [0.0, 0.0, 7.0]]> : tensor<2x3xf32>
    %6 = bufferization.alloc_tensor() copy(%5) : tensor<2x3xf32>
    %7 = arith.constant 0 : index
    %8 = arith.constant 0.0 : f32
    %9 = vector.transfer_read %6[%7, %7], %8 : tensor<2x3xf32>, vector<2x3xf32>
    vector.print %9 : vector<2x3xf32>
    %10 = arith.constant 4 : index
    %11 = bufferization.alloc_tensor() size_hint=%10 : tensor<2x3xf32, #COO>
    sparse_tensor.print %11 : tensor<2x3xf32, #COO>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %3 : tensor<2x3xf32, #CSR>
    bufferization.dealloc_tensor %6 : tensor<2x3xf32>
    bufferization.dealloc_tensor %11 : tensor<2x3xf32, #COO>
    return
  }

  // CHECK-LABEL: coo
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 3 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 1, 0, 1, 2 )
  // CHECK-NEXT: values : ( 1, 2, 3 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( 0, 3 )
  // CHECK-NEXT: 2
  // CHECK-NEXT: ( ( 0, 1 ), ( 1, 0 ), ( 1, 2 ), ( 0, 0 ) )
  // CHECK-NEXT: 6
  // CHECK-NEXT: ( 1, 2, 3, 0 )
  // CHECK-NEXT: 3
  func.func @coo() {
    vector.print str "coo\n"
    %1 = arith.constant dense<[0, 3]> : tensor<2xi32>
    %2 = arith.constant dense<[[0, 1], [1, 0], [1, 2], [0, 0]]> : tensor<4x2xi32>
    %3 = arith.constant dense<[1.0, 2.0, 3.0, 9.0]> : tensor<4xf32>
    %4 = sparse_tensor.assemble (%1, %2), %3 : (tensor<2xi32>, tensor<4x2xi32>), tensor<4xf32> to tensor<2x3xf32, #COO32>
    sparse_tensor.print %4 : tensor<2x3xf32, #COO32>
    %5 = arith.constant dense<0> : tensor<2xi32>
    %6 = arith.constant dense<0> : tensor<4x2xi32>
    %7 = arith.constant dense<0.0> : tensor<4xf32>
    %8 = bufferization.alloc_tensor() copy(%5) : tensor<2xi32>
    %9 = bufferization.alloc_tensor() copy(%6) : tensor<4x2xi32>
    %10 = bufferization.alloc_tensor() copy(%7) : tensor<4xf32>
    %parts10:6 = sparse_tensor.disassemble %4 : tensor<2x3xf32, #COO32>
      out_lvls(%8, %9 : tensor<2xi32>, tensor<4x2xi32>) out_vals(%10 : tensor<4xf32>)
      -> (tensor<2xi32>, tensor<4x2xi32>), tensor<4xf32>, (i32, index), tensor<i64>
    %11 = arith.constant 0 : index
    %12 = arith.constant 0 : i32
    %13 = vector.transfer_read %parts10#0[%11], %12 : tensor<2xi32>, vector<2xi32>
    vector.print %13 : vector<2xi32>
    vector.print %parts10#3 : i32
    %14 = arith.constant 0 : index
    %15 = arith.constant 0 : i32
    %16 = vector.transfer_read %parts10#1[%14, %14], %15 : tensor<4x2xi32>, vector<4x2xi32>
    vector.print %16 : vector<4x2xi32>
    vector.print %parts10#4 : index
    %17 = arith.constant 0 : index
    %18 = arith.constant 0.0 : f32
    %19 = vector.transfer_read %parts10#2[%17], %18 : tensor<4xf32>, vector<4xf32>
    vector.print %19 : vector<4xf32>
    %20 = tensor.extract %parts10#5[] : tensor<i64>
    bufferization.dealloc_tensor %parts10#5 : tensor<i64>
    vector.print %20 : i64
    %copied = sparse_tensor.has_runtime_library
    scf.if %copied {
      bufferization.dealloc_tensor %4 : tensor<2x3xf32, #COO32>
    }
    bufferization.dealloc_tensor %8 : tensor<2xi32>
    bufferization.dealloc_tensor %9 : tensor<4x2xi32>
    bufferization.dealloc_tensor %10 : tensor<4xf32>
    return
  }

  // CHECK-LABEL: loose_coo
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 2, 3, 3 )
  // CHECK-NEXT: lvl = ( 2, 3, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 2, 3, 4 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 1, 2, 0, 0, 2, 2 )
  // CHECK-NEXT: values : ( 1, 2, 0, 3 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ( 0, 2, 3, 4, 0 )
  // CHECK-NEXT: 4
  // CHECK-NEXT: ( ( 0, 1 ), ( 1, 2 ), ( 0, 0 ), ( 2, 2 ), ( 0, 0 ) )
  // CHECK-NEXT: 8
  // CHECK-NEXT: ( 1, 2, 0, 3, 0 )
  // CHECK-NEXT: 4
  func.func @loose_coo() {
    vector.print str "loose_coo\n"
    %1 = arith.constant dense<[0, 2, 3, 4, 0]> : tensor<5xindex>
    %2 = arith.constant dense<[[0, 1], [1, 2], [0, 0], [2, 2], [0, 0]]> : tensor<5x2xindex>
    %3 = arith.constant dense<[1.0, 2.0, 0.0, 3.0, 0.0]> : tensor<5xf32>
    %4 = sparse_tensor.assemble (%1, %2), %3 : (tensor<5xindex>, tensor<5x2xindex>), tensor<5xf32> to tensor<2x3x3xf32, #LooseCOO>
    sparse_tensor.print %4 : tensor<2x3x3xf32, #LooseCOO>
    %5 = arith.constant dense<0> : tensor<5xindex>
    %6 = arith.constant dense<0> : tensor<5x2xindex>
    %7 = arith.constant dense<0.0> : tensor<5xf32>
    %8 = bufferization.alloc_tensor() copy(%5) : tensor<5xindex>
    %9 = bufferization.alloc_tensor() copy(%6) : tensor<5x2xindex>
    %10 = bufferization.alloc_tensor() copy(%7) : tensor<5xf32>
    %parts10:6 = sparse_tensor.disassemble %4 : tensor<2x3x3xf32, #LooseCOO>
      out_lvls(%8, %9 : tensor<5xindex>, tensor<5x2xindex>) out_vals(%10 : tensor<5xf32>)
      -> (tensor<5xindex>, tensor<5x2xindex>), tensor<5xf32>, (index, index), index
    %11 = arith.constant 0 : index
    %12 = arith.constant 0 : index
    %13 = vector.transfer_read %parts10#0[%11], %12 : tensor<5xindex>, vector<5xindex>
    vector.print %13 : vector<5xindex>
    vector.print %parts10#3 : index
    %14 = arith.constant 0 : index
    %15 = arith.constant 0 : index
    %16 = vector.transfer_read %parts10#1[%14, %14], %15 : tensor<5x2xindex>, vector<5x2xindex>
    vector.print %16 : vector<5x2xindex>
    vector.print %parts10#4 : index
    %17 = arith.constant 0 : index
    %18 = arith.constant 0.0 : f32
    %19 = vector.transfer_read %parts10#2[%17], %18 : tensor<5xf32>, vector<5xf32>
    vector.print %19 : vector<5xf32>
    vector.print %parts10#5 : index
    %copied = sparse_tensor.has_runtime_library
    scf.if %copied {
      bufferization.dealloc_tensor %4 : tensor<2x3x3xf32, #LooseCOO>
    }
    bufferization.dealloc_tensor %8 : tensor<5xindex>
    bufferization.dealloc_tensor %9 : tensor<5x2xindex>
    bufferization.dealloc_tensor %10 : tensor<5xf32>
    return
  }

  // CHECK-LABEL: batches
  // CHECK-NEXT: ( ( ( 0, 1, 0 ), ( 2, 0, 3 ) ), ( ( 4, 5, 0 ), ( 0, 0, 6 ) ) )
  // CHECK-NEXT: ( ( 0, 1, 3 ), ( 0, 2, 3 ) )
  // CHECK-NEXT: 3
  // CHECK-NEXT: ( ( 1, 0, 2, 0 ), ( 0, 1, 2, 0 ) )
  // CHECK-NEXT: 3
  // CHECK-NEXT: ( ( 1, 2, 3, 0 ), ( 4, 5, 6, 0 ) )
  // CHECK-NEXT: 3
  func.func @batches() {
    vector.print str "batches\n"
    %1 = arith.constant dense<[[0, 1, 3], [0, 2, 3]]> : tensor<2x3xindex>
    %2 = arith.constant dense<[[1, 0, 2, 0], [0, 1, 2, 0]]> : tensor<2x4xindex>
    %3 = arith.constant dense<[[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]]> : tensor<2x4xf32>
    %4 = sparse_tensor.assemble (%1, %2), %3 : (tensor<2x3xindex>, tensor<2x4xindex>), tensor<2x4xf32> to tensor<2x2x3xf32, #Batched>
    %5 = sparse_tensor.convert %4 : tensor<2x2x3xf32, #Batched> to tensor<2x2x3xf32>
    %6 = arith.constant 0 : index
    %7 = arith.constant 0.0 : f32
    %8 = vector.transfer_read %5[%6, %6, %6], %7 : tensor<2x2x3xf32>, vector<2x2x3xf32>
    vector.print %8 : vector<2x2x3xf32>
    %9 = arith.constant dense<0> : tensor<2x3xindex>
    %10 = arith.constant dense<0> : tensor<2x4xindex>
    %11 = arith.constant dense<0.0> : tensor<2x4xf32>
    %12 = bufferization.alloc_tensor() copy(%9) : tensor<2x3xindex>
    %13 = bufferization.alloc_tensor() copy(%10) : tensor<2x4xindex>
    %14 = bufferization.alloc_tensor() copy(%11) : tensor<2x4xf32>
    %parts14:6 = sparse_tensor.disassemble %4 : tensor<2x2x3xf32, #Batched>
      out_lvls(%12, %13 : tensor<2x3xindex>, tensor<2x4xindex>) out_vals(%14 : tensor<2x4xf32>)
      -> (tensor<2x3xindex>, tensor<2x4xindex>), tensor<2x4xf32>, (index, index), index
    %15 = arith.constant 0 : index
    %16 = arith.constant 0 : index
    %17 = vector.transfer_read %parts14#0[%15, %15], %16 : tensor<2x3xindex>, vector<2x3xindex>
    vector.print %17 : vector<2x3xindex>
    vector.print %parts14#3 : index
    %18 = arith.constant 0 : index
    %19 = arith.constant 0 : index
    %20 = vector.transfer_read %parts14#1[%18, %18], %19 : tensor<2x4xindex>, vector<2x4xindex>
    vector.print %20 : vector<2x4xindex>
    vector.print %parts14#4 : index
    %21 = arith.constant 0 : index
    %22 = arith.constant 0.0 : f32
    %23 = vector.transfer_read %parts14#2[%21, %21], %22 : tensor<2x4xf32>, vector<2x4xf32>
    vector.print %23 : vector<2x4xf32>
    vector.print %parts14#5 : index
    %copied = sparse_tensor.has_runtime_library
    scf.if %copied {
      bufferization.dealloc_tensor %4 : tensor<2x2x3xf32, #Batched>
    }
    bufferization.dealloc_tensor %5 : tensor<2x2x3xf32>
    bufferization.dealloc_tensor %12 : tensor<2x3xindex>
    bufferization.dealloc_tensor %13 : tensor<2x4xindex>
    bufferization.dealloc_tensor %14 : tensor<2x4xf32>
    return
  }

  // CHECK-LABEL: reordered
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 4 )
  // CHECK-NEXT: crd[0] : ( 0, 0, 0, 1, 0, 2, 1, 2 )
  // CHECK-NEXT: values : ( 4, 9, 2, 7 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 4
  // CHECK-NEXT: dim = ( 2, 3 )
  // CHECK-NEXT: lvl = ( 2, 3 )
  // CHECK-NEXT: pos[0] : ( 0, 4 )
  // CHECK-NEXT: crd[0] : ( 0, 0, 0, 1, 0, 2, 1, 2 )
  // CHECK-NEXT: values : ( 4, 9, 2, 7 )
  // CHECK-NEXT: ----
  func.func @reordered() {
    vector.print str "reordered\n"
    %1 = arith.constant dense<[[4.0, 9.0, 2.0], [0.0, 0.0, 7.0]]> : tensor<2x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x3xf32> to tensor<2x3xf32, #CSC>
    %3 = sparse_tensor.convert %2 : tensor<2x3xf32, #CSC> to tensor<2x3xf32, #Unordered>
    sparse_tensor.print %3 : tensor<2x3xf32, #Unordered>
    %4 = sparse_tensor.reorder_coo quick_sort %3 : tensor<2x3xf32, #Unordered> to tensor<2x3xf32, #COO>
    sparse_tensor.print %4 : tensor<2x3xf32, #COO>
    bufferization.dealloc_tensor %2 : tensor<2x3xf32, #CSC>
    bufferization.dealloc_tensor %3 : tensor<2x3xf32, #Unordered>
    return
  }

  // CHECK-LABEL: reinterpreted
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 1, 2, 2, 2 )
  // CHECK-NEXT: lvl = ( 1, 2, 2, 2 )
  // CHECK-NEXT: pos[1] : ( 0, 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @reinterpreted() {
    vector.print str "reinterpreted\n"
    %1 = arith.constant dense<[[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]]> : tensor<2x4xf32>
    %2 = sparse_tensor.convert %1 : tensor<2x4xf32> to tensor<2x4xf32, #BSR>
    %3 = sparse_tensor.reinterpret_map %2 : tensor<2x4xf32, #BSR> to tensor<1x2x2x2xf32, #Blocks>
    sparse_tensor.print %3 : tensor<1x2x2x2xf32, #Blocks>
    bufferization.dealloc_tensor %2 : tensor<2x4xf32, #BSR>
    return
  }

  // CHECK-LABEL: temporaries
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 3, 3 )
  // CHECK-NEXT: lvl = ( 3, 3 )
  // CHECK-NEXT: pos[1] : ( 0, 0, 0, 0 )
  // CHECK-NEXT: crd[1] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @temporaries() {
    vector.print str "temporaries\n"
    %1 = arith.constant dense<[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]> : tensor<3x3xf32>
    %2 = sparse_tensor.convert %1 : tensor<3x3xf32> to tensor<3x3xf32, #CSR>
    %3 = arith.constant dense<[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 0.0, 4.0]]> : tensor<3x3xf32>
    %4 = sparse_tensor.convert %3 : tensor<3x3xf32> to tensor<3x3xf32, #CSC>
    %5 = tensor.empty() : tensor<3x3xf32, #CSR>
    %6 = linalg.matmul
      ins(%2, %4 : tensor<3x3xf32, #CSR>, tensor<3x3xf32, #CSC>)
      outs(%5 : tensor<3x3xf32, #CSR>) -> tensor<3x3xf32, #CSR>
    sparse_tensor.print %6 : tensor<3x3xf32, #CSR>
    bufferization.dealloc_tensor %2 : tensor<3x3xf32, #CSR>
    bufferization.dealloc_tensor %4 : tensor<3x3xf32, #CSC>
    bufferization.dealloc_tensor %6 : tensor<3x3xf32, #CSR>
    return
  }

  func.func @main() {
    call @in_place() : () -> ()
    call @read_after_update() : () -> ()
    call @constant_output() : () -> ()
    call @copies() : () -> ()
    call @coo() : () -> ()
    call @loose_coo() : () -> ()
    call @batches() : () -> ()
    call @reordered() : () -> ()
    call @reinterpreted() : () -> ()
    call @temporaries() : () -> ()
    return
  }
}

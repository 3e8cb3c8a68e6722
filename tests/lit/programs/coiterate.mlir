// `coiterate` merges spaces and picks one case at each point.
// RUN: %run %s | FileCheck %s --match-full-lines

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#DenseVector = #sparse_tensor.encoding<{ map = (i) -> (i : dense) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#DCSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>

func.func @main() {
  %f9 = arith.constant 9.0 : f64
  %first = arith.constant dense<[1., 0., 2., 0., 0., 3.]> : tensor<6xf64>
  %second = arith.constant dense<[0., 10., 20., 0., 0., 0.]> : tensor<6xf64>
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>
  %other = arith.constant sparse<[[0, 2], [1, 1], [3, 0]], [10., 20., 30.]> : tensor<4x4xf64>
  %a = sparse_tensor.convert %first : tensor<6xf64> to tensor<6xf64, #Vector>
  %b = sparse_tensor.convert %second : tensor<6xf64> to tensor<6xf64, #Vector>
  %d = sparse_tensor.convert %second : tensor<6xf64> to tensor<6xf64, #DenseVector>
  %p = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #COO>
  %q = sparse_tensor.convert %other : tensor<4x4xf64> to tensor<4x4xf64, #DCSR>
  %a_space = sparse_tensor.extract_iteration_space %a lvls = 0
      : tensor<6xf64, #Vector> -> !sparse_tensor.iter_space<#Vector, lvls = 0>
  %b_space = sparse_tensor.extract_iteration_space %b lvls = 0
      : tensor<6xf64, #Vector> -> !sparse_tensor.iter_space<#Vector, lvls = 0>
  %d_space = sparse_tensor.extract_iteration_space %d lvls = 0
      : tensor<6xf64, #DenseVector> -> !sparse_tensor.iter_space<#DenseVector, lvls = 0>
  %p_space = sparse_tensor.extract_iteration_space %p lvls = 0 to 2
      : tensor<4x4xf64, #COO> -> !sparse_tensor.iter_space<#COO, lvls = 0 to 2>
  %q_space = sparse_tensor.extract_iteration_space %q lvls = 0 to 2
      : tensor<4x4xf64, #DCSR> -> !sparse_tensor.iter_space<#DCSR, lvls = 0 to 2>

  // The case with the most iterators wins, wherever it is listed.
  %union_empty = tensor.empty() : tensor<6xf64, #Vector>
  %union_filled = sparse_tensor.coiterate (%a_space, %b_space) at(%i) iter_args(%t = %union_empty)
      : (!sparse_tensor.iter_space<#Vector, lvls = 0>, !sparse_tensor.iter_space<#Vector, lvls = 0>) -> tensor<6xf64, #Vector>
  case %in_a, _ {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %next = tensor.insert %x0 into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  case _, %in_b {
    %x0 = sparse_tensor.extract_value %b at %in_b : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %next = tensor.insert %x0 into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  case %in_a, %in_b {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %x1 = sparse_tensor.extract_value %b at %in_b : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %sum = arith.addf %x0, %x1 : f64
    %next = tensor.insert %sum into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  %union = sparse_tensor.load %union_filled hasInserts : tensor<6xf64, #Vector>
  sparse_tensor.print %union : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %union : tensor<6xf64, #Vector>

  // An intersection.
  %both_empty = tensor.empty() : tensor<6xf64, #Vector>
  %both_filled = sparse_tensor.coiterate (%a_space, %b_space) at(%i) iter_args(%t = %both_empty)
      : (!sparse_tensor.iter_space<#Vector, lvls = 0>, !sparse_tensor.iter_space<#Vector, lvls = 0>) -> tensor<6xf64, #Vector>
  case %in_a, %in_b {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %x1 = sparse_tensor.extract_value %b at %in_b : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %sum = arith.addf %x0, %x1 : f64
    %next = tensor.insert %sum into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  %both = sparse_tensor.load %both_filled hasInserts : tensor<6xf64, #Vector>
  sparse_tensor.print %both : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %both : tensor<6xf64, #Vector>

  // A case also takes the points that other spaces store, if no case names them.
  %left_empty = tensor.empty() : tensor<6xf64, #Vector>
  %left_filled = sparse_tensor.coiterate (%a_space, %b_space) at(%i) iter_args(%t = %left_empty)
      : (!sparse_tensor.iter_space<#Vector, lvls = 0>, !sparse_tensor.iter_space<#Vector, lvls = 0>) -> tensor<6xf64, #Vector>
  case %in_a, _ {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %next = tensor.insert %x0 into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  %left = sparse_tensor.load %left_filled hasInserts : tensor<6xf64, #Vector>
  sparse_tensor.print %left : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %left : tensor<6xf64, #Vector>

  // A dense space stores every coordinate.
  %full_empty = tensor.empty() : tensor<6xf64, #Vector>
  %full_filled = sparse_tensor.coiterate (%a_space, %d_space) at(%i) iter_args(%t = %full_empty)
      : (!sparse_tensor.iter_space<#Vector, lvls = 0>, !sparse_tensor.iter_space<#DenseVector, lvls = 0>) -> tensor<6xf64, #Vector>
  case %in_a, %in_d {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %x1 = sparse_tensor.extract_value %d at %in_d : tensor<6xf64, #DenseVector>, !sparse_tensor.iterator<#DenseVector, lvls = 0>
    %sum = arith.addf %x0, %x1 : f64
    %next = tensor.insert %sum into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  case _, %in_d {
    %x0 = sparse_tensor.extract_value %d at %in_d : tensor<6xf64, #DenseVector>, !sparse_tensor.iterator<#DenseVector, lvls = 0>
    %next = tensor.insert %x0 into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  %full = sparse_tensor.load %full_filled hasInserts : tensor<6xf64, #Vector>
  sparse_tensor.print %full : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %full : tensor<6xf64, #Vector>

  // A case with no iterator takes what is left.
  %rest_empty = tensor.empty() : tensor<6xf64, #Vector>
  %rest_filled = sparse_tensor.coiterate (%a_space, %b_space) at(%i) iter_args(%t = %rest_empty)
      : (!sparse_tensor.iter_space<#Vector, lvls = 0>, !sparse_tensor.iter_space<#Vector, lvls = 0>) -> tensor<6xf64, #Vector>
  case _, _ {
    %next = tensor.insert %f9 into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  case %in_a, %in_b {
    %x0 = sparse_tensor.extract_value %a at %in_a : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %x1 = sparse_tensor.extract_value %b at %in_b : tensor<6xf64, #Vector>, !sparse_tensor.iterator<#Vector, lvls = 0>
    %sum = arith.addf %x0, %x1 : f64
    %next = tensor.insert %sum into %t[%i] : tensor<6xf64, #Vector>
    sparse_tensor.yield %next : tensor<6xf64, #Vector>
  }
  %rest = sparse_tensor.load %rest_filled hasInserts : tensor<6xf64, #Vector>
  sparse_tensor.print %rest : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %rest : tensor<6xf64, #Vector>

  // Spaces of two levels, one of them not unique.
  %matrix_empty = tensor.empty() : tensor<4x4xf64, #CSR>
  %matrix_filled = sparse_tensor.coiterate (%p_space, %q_space) at(%i, %j) iter_args(%t = %matrix_empty)
      : (!sparse_tensor.iter_space<#COO, lvls = 0 to 2>, !sparse_tensor.iter_space<#DCSR, lvls = 0 to 2>) -> tensor<4x4xf64, #CSR>
  case %in_p, %in_q {
    %x0 = sparse_tensor.extract_value %p at %in_p : tensor<4x4xf64, #COO>, !sparse_tensor.iterator<#COO, lvls = 0 to 2>
    %x1 = sparse_tensor.extract_value %q at %in_q : tensor<4x4xf64, #DCSR>, !sparse_tensor.iterator<#DCSR, lvls = 0 to 2>
    %sum = arith.addf %x0, %x1 : f64
    %next = tensor.insert %sum into %t[%i, %j] : tensor<4x4xf64, #CSR>
    sparse_tensor.yield %next : tensor<4x4xf64, #CSR>
  }
  case %in_p, _ {
    %x0 = sparse_tensor.extract_value %p at %in_p : tensor<4x4xf64, #COO>, !sparse_tensor.iterator<#COO, lvls = 0 to 2>
    %next = tensor.insert %x0 into %t[%i, %j] : tensor<4x4xf64, #CSR>
    sparse_tensor.yield %next : tensor<4x4xf64, #CSR>
  }
  case _, %in_q {
    %x0 = sparse_tensor.extract_value %q at %in_q : tensor<4x4xf64, #DCSR>, !sparse_tensor.iterator<#DCSR, lvls = 0 to 2>
    %next = tensor.insert %x0 into %t[%i, %j] : tensor<4x4xf64, #CSR>
    sparse_tensor.yield %next : tensor<4x4xf64, #CSR>
  }
  %matrix = sparse_tensor.load %matrix_filled hasInserts : tensor<4x4xf64, #CSR>
  sparse_tensor.print %matrix : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %matrix : tensor<4x4xf64, #CSR>

  bufferization.dealloc_tensor %a : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %b : tensor<6xf64, #Vector>
  bufferization.dealloc_tensor %d : tensor<6xf64, #DenseVector>
  bufferization.dealloc_tensor %p : tensor<4x4xf64, #COO>
  bufferization.dealloc_tensor %q : tensor<4x4xf64, #DCSR>
  return
}

// CHECK: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 6 )
// CHECK-NEXT: lvl = ( 6 )
// CHECK-NEXT: pos[0] : ( 0, 4 )
// CHECK-NEXT: crd[0] : ( 0, 1, 2, 5 )
// CHECK-NEXT: values : ( 1, 10, 22, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 1
// CHECK-NEXT: dim = ( 6 )
// CHECK-NEXT: lvl = ( 6 )
// CHECK-NEXT: pos[0] : ( 0, 1 )
// CHECK-NEXT: crd[0] : ( 2 )
// CHECK-NEXT: values : ( 22 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 3
// CHECK-NEXT: dim = ( 6 )
// CHECK-NEXT: lvl = ( 6 )
// CHECK-NEXT: pos[0] : ( 0, 3 )
// CHECK-NEXT: crd[0] : ( 0, 2, 5 )
// CHECK-NEXT: values : ( 1, 2, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 6
// CHECK-NEXT: dim = ( 6 )
// CHECK-NEXT: lvl = ( 6 )
// CHECK-NEXT: pos[0] : ( 0, 6 )
// CHECK-NEXT: crd[0] : ( 0, 1, 2, 3, 4, 5 )
// CHECK-NEXT: values : ( 1, 10, 22, 0, 0, 3 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 6
// CHECK-NEXT: dim = ( 6 )
// CHECK-NEXT: lvl = ( 6 )
// CHECK-NEXT: pos[0] : ( 0, 6 )
// CHECK-NEXT: crd[0] : ( 0, 1, 2, 3, 4, 5 )
// CHECK-NEXT: values : ( 9, 9, 22, 9, 9, 9 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 6
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 3, 4, 6 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 1, 0, 3 )
// CHECK-NEXT: values : ( 1, 12, 20, 3, 30, 4 )
// CHECK-NEXT: ----

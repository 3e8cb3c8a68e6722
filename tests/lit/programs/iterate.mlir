// `iterate` visits each level type; a repeated coordinate of a COO row is visited once.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#Rows = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : dense) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#SoA = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton(soa)) }>
#Loose = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : loose_compressed) }>
#Batch = #sparse_tensor.encoding<{ map = (i, j) -> (i : batch, j : compressed) }>
#TwoOfFour = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]) }>

func.func @main() {
  %dense = arith.constant dense<[[1., 0., 2., 0.], [0., 0., 0., 0.], [0., 3., 0., 0.], [0., 0., 0., 4.]]> : tensor<4x4xf64>

  vector.print str "CSR\n"
  %csr = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #CSR>
  %csr_top = sparse_tensor.extract_iteration_space %csr lvls = 0 : tensor<4x4xf64, #CSR> -> !sparse_tensor.iter_space<#CSR, lvls = 0>
  sparse_tensor.iterate %row in %csr_top at(%i) : !sparse_tensor.iter_space<#CSR, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %csr at %row lvls = 1
        : tensor<4x4xf64, #CSR>, !sparse_tensor.iterator<#CSR, lvls = 0> -> !sparse_tensor.iter_space<#CSR, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#CSR, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %csr at %entry : tensor<4x4xf64, #CSR>, !sparse_tensor.iterator<#CSR, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %csr : tensor<4x4xf64, #CSR>

  vector.print str "Rows\n"
  %rows = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #Rows>
  %rows_top = sparse_tensor.extract_iteration_space %rows lvls = 0 : tensor<4x4xf64, #Rows> -> !sparse_tensor.iter_space<#Rows, lvls = 0>
  sparse_tensor.iterate %row in %rows_top at(%i) : !sparse_tensor.iter_space<#Rows, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %rows at %row lvls = 1
        : tensor<4x4xf64, #Rows>, !sparse_tensor.iterator<#Rows, lvls = 0> -> !sparse_tensor.iter_space<#Rows, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#Rows, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %rows at %entry : tensor<4x4xf64, #Rows>, !sparse_tensor.iterator<#Rows, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %rows : tensor<4x4xf64, #Rows>

  vector.print str "COO\n"
  %coo = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #COO>
  %coo_top = sparse_tensor.extract_iteration_space %coo lvls = 0 : tensor<4x4xf64, #COO> -> !sparse_tensor.iter_space<#COO, lvls = 0>
  sparse_tensor.iterate %row in %coo_top at(%i) : !sparse_tensor.iter_space<#COO, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %coo at %row lvls = 1
        : tensor<4x4xf64, #COO>, !sparse_tensor.iterator<#COO, lvls = 0> -> !sparse_tensor.iter_space<#COO, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#COO, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %coo at %entry : tensor<4x4xf64, #COO>, !sparse_tensor.iterator<#COO, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %coo : tensor<4x4xf64, #COO>

  vector.print str "SoA\n"
  %soa = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #SoA>
  %soa_top = sparse_tensor.extract_iteration_space %soa lvls = 0 : tensor<4x4xf64, #SoA> -> !sparse_tensor.iter_space<#SoA, lvls = 0>
  sparse_tensor.iterate %row in %soa_top at(%i) : !sparse_tensor.iter_space<#SoA, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %soa at %row lvls = 1
        : tensor<4x4xf64, #SoA>, !sparse_tensor.iterator<#SoA, lvls = 0> -> !sparse_tensor.iter_space<#SoA, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#SoA, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %soa at %entry : tensor<4x4xf64, #SoA>, !sparse_tensor.iterator<#SoA, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %soa : tensor<4x4xf64, #SoA>

  vector.print str "Loose\n"
  %loose = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #Loose>
  %loose_top = sparse_tensor.extract_iteration_space %loose lvls = 0 : tensor<4x4xf64, #Loose> -> !sparse_tensor.iter_space<#Loose, lvls = 0>
  sparse_tensor.iterate %row in %loose_top at(%i) : !sparse_tensor.iter_space<#Loose, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %loose at %row lvls = 1
        : tensor<4x4xf64, #Loose>, !sparse_tensor.iterator<#Loose, lvls = 0> -> !sparse_tensor.iter_space<#Loose, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#Loose, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %loose at %entry : tensor<4x4xf64, #Loose>, !sparse_tensor.iterator<#Loose, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %loose : tensor<4x4xf64, #Loose>

  vector.print str "Batch\n"
  %batch = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #Batch>
  %batch_top = sparse_tensor.extract_iteration_space %batch lvls = 0 : tensor<4x4xf64, #Batch> -> !sparse_tensor.iter_space<#Batch, lvls = 0>
  sparse_tensor.iterate %row in %batch_top at(%i) : !sparse_tensor.iter_space<#Batch, lvls = 0> {
    %below = sparse_tensor.extract_iteration_space %batch at %row lvls = 1
        : tensor<4x4xf64, #Batch>, !sparse_tensor.iterator<#Batch, lvls = 0> -> !sparse_tensor.iter_space<#Batch, lvls = 1>
    %none = arith.constant dense<0.0> : vector<4xf64>
    %values = sparse_tensor.iterate %entry in %below at(%j) iter_args(%seen = %none)
        : !sparse_tensor.iter_space<#Batch, lvls = 1> -> vector<4xf64> {
      %value = sparse_tensor.extract_value %batch at %entry : tensor<4x4xf64, #Batch>, !sparse_tensor.iterator<#Batch, lvls = 1>
      %next = vector.insert %value, %seen[%j] : f64 into vector<4xf64>
      sparse_tensor.yield %next : vector<4xf64>
    }
    vector.print %i : index punctuation <comma>
    vector.print %values : vector<4xf64>
  }
  bufferization.dealloc_tensor %batch : tensor<4x4xf64, #Batch>

  // One space covers every level of COO, and the loop builds a tensor.
  %whole_coo = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #COO>
  %whole_coo_space = sparse_tensor.extract_iteration_space %whole_coo lvls = 0 to 2
      : tensor<4x4xf64, #COO> -> !sparse_tensor.iter_space<#COO, lvls = 0 to 2>
  %whole_coo_empty = tensor.empty() : tensor<4x4xf64, #CSR>
  %whole_coo_filled = sparse_tensor.iterate %entry in %whole_coo_space at(%i, %j) iter_args(%t = %whole_coo_empty)
      : !sparse_tensor.iter_space<#COO, lvls = 0 to 2> -> tensor<4x4xf64, #CSR> {
    %value = sparse_tensor.extract_value %whole_coo at %entry : tensor<4x4xf64, #COO>, !sparse_tensor.iterator<#COO, lvls = 0 to 2>
    %next = tensor.insert %value into %t[%i, %j] : tensor<4x4xf64, #CSR>
    sparse_tensor.yield %next : tensor<4x4xf64, #CSR>
  }
  %whole_coo_copy = sparse_tensor.load %whole_coo_filled hasInserts : tensor<4x4xf64, #CSR>
  sparse_tensor.print %whole_coo_copy : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %whole_coo_copy : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %whole_coo : tensor<4x4xf64, #COO>

  // One space covers every level of TwoOfFour, and the loop builds a tensor.
  %whole_twooffour = sparse_tensor.convert %dense : tensor<4x4xf64> to tensor<4x4xf64, #TwoOfFour>
  %whole_twooffour_space = sparse_tensor.extract_iteration_space %whole_twooffour lvls = 0 to 3
      : tensor<4x4xf64, #TwoOfFour> -> !sparse_tensor.iter_space<#TwoOfFour, lvls = 0 to 3>
  %whole_twooffour_empty = tensor.empty() : tensor<4x4xf64, #CSR>
  %whole_twooffour_filled = sparse_tensor.iterate %entry in %whole_twooffour_space at(%i, _, %j) iter_args(%t = %whole_twooffour_empty)
      : !sparse_tensor.iter_space<#TwoOfFour, lvls = 0 to 3> -> tensor<4x4xf64, #CSR> {
    %value = sparse_tensor.extract_value %whole_twooffour at %entry : tensor<4x4xf64, #TwoOfFour>, !sparse_tensor.iterator<#TwoOfFour, lvls = 0 to 3>
    %next = tensor.insert %value into %t[%i, %j] : tensor<4x4xf64, #CSR>
    sparse_tensor.yield %next : tensor<4x4xf64, #CSR>
  }
  %whole_twooffour_copy = sparse_tensor.load %whole_twooffour_filled hasInserts : tensor<4x4xf64, #CSR>
  sparse_tensor.print %whole_twooffour_copy : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %whole_twooffour_copy : tensor<4x4xf64, #CSR>
  bufferization.dealloc_tensor %whole_twooffour : tensor<4x4xf64, #TwoOfFour>
  return
}

// CHECK: CSR
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 1, ( 0, 0, 0, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: Rows
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: COO
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: SoA
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: Loose
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 1, ( 0, 0, 0, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: Batch
// CHECK-NEXT: 0, ( 1, 0, 2, 0 )
// CHECK-NEXT: 1, ( 0, 0, 0, 0 )
// CHECK-NEXT: 2, ( 0, 3, 0, 0 )
// CHECK-NEXT: 3, ( 0, 0, 0, 4 )
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 4
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 2, 3, 4 )
// CHECK-NEXT: crd[1] : ( 0, 2, 1, 3 )
// CHECK-NEXT: values : ( 1, 2, 3, 4 )
// CHECK-NEXT: ----
// CHECK-NEXT: ---- Sparse Tensor ----
// CHECK-NEXT: nse = 8
// CHECK-NEXT: dim = ( 4, 4 )
// CHECK-NEXT: lvl = ( 4, 4 )
// CHECK-NEXT: pos[1] : ( 0, 2, 4, 6, 8 )
// CHECK-NEXT: crd[1] : ( 0, 2, 0, 1, 0, 1, 0, 3 )
// CHECK-NEXT: values : ( 1, 2, 0, 0, 0, 3, 0, 4 )
// CHECK-NEXT: ----

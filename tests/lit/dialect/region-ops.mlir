// Scalar ops and loops print as MLIR prints them, and read back.
// RUN: tenuis-opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: tenuis-opt %t | diff - %t
// RUN: tenuis-opt %s --mlir-print-op-generic > %t.generic
// RUN: mlir-opt %s --mlir-print-op-generic | diff - %t.generic
// RUN: tenuis-opt %t.generic | diff - %t

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Rows = !sparse_tensor.iter_space<#COO, lvls = 0>
!Row = !sparse_tensor.iter_space<#COO, lvls = 1>
!Entries = !sparse_tensor.iter_space<#COO, lvls = 0 to 2>

func.func @unary(%x: f32, %outer: i32) {
  %0 = sparse_tensor.unary %x : f32 to i32 present={} absent={
    %one = arith.constant 1 : i32
    sparse_tensor.yield %one : i32
  }
  scf.execute_region {
    %1 = sparse_tensor.unary %x {note} : f32 to i32 present={
    ^bb0(%a: f32):
      %whole = arith.fptosi %a : f32 to i32
      sparse_tensor.yield %whole : i32
    } absent={
      sparse_tensor.yield %outer : i32
    }
    scf.yield
  }
  return
}

func.func @binary(%x: f32, %i: index) {
  %0 = sparse_tensor.binary %x, %i : f32, index to f32 overlap={
  ^bb0(%a: f32, %b: index):
    sparse_tensor.yield %a : f32
  } left=identity right={
  ^bb0(%b: index):
    sparse_tensor.yield %x : f32
  }
  %1 = sparse_tensor.binary %x, %i : {note} f32, index to index overlap={} left={} right=identity
  return
}

func.func @reduce_and_select(%x: f32) {
  %0 = sparse_tensor.reduce %x, %x, %x : f32 {
  ^bb0(%a: f32, %b: f32):
    sparse_tensor.yield %b : f32
  }
  %1 = sparse_tensor.select %x : f32 {
  ^bb0(%a: f32):
    %keep = arith.cmpf ogt, %a, %x : f32
    sparse_tensor.yield %keep : i1
  }
  return
}

func.func @foreach(%t: !COO, %d: tensor<4x8xf32>, %x: f32, %n: index) {
  sparse_tensor.foreach in %d {order = affine_map<(i, j) -> (j, i)>} : tensor<4x8xf32> do {
  ^bb0(%i: index, %j: index, %v: f32):
  }
  %0:2 = sparse_tensor.foreach in %t init(%x, %n) : !COO, f32, index -> f32, index do {
  ^bb0(%i: index, %j: index, %v: f32, %a: f32, %b: index):
    sparse_tensor.yield %v, %j : f32, index
  }
  return
}

func.func @iterate(%t: !COO, %x: f32, %n: index) {
  %rows = sparse_tensor.extract_iteration_space %t lvls = 0 : !COO -> !Rows
  sparse_tensor.iterate %r in %rows : !Rows {
    %row = sparse_tensor.extract_iteration_space %t at %r lvls = 1
        : !COO, !sparse_tensor.iterator<#COO, lvls = 0> -> !Row
    %0 = sparse_tensor.iterate %e in %row iter_args(%a = %x) : !Row -> f32 {
      %v = sparse_tensor.extract_value %t at %e : !COO, !sparse_tensor.iterator<#COO, lvls = 1>
      sparse_tensor.yield %v : f32
    }
  }
  %all = sparse_tensor.extract_iteration_space %t lvls = 0 to 2 : !COO -> !Entries
  %1:2 = sparse_tensor.iterate %e in %all at(_, %j) iter_args(%a = %x, %b = %n)
      : !Entries -> (f32, index) {
    sparse_tensor.yield %a, %j : f32, index
  }
  return
}

func.func @coiterate(%rows: !Rows, %row: !Row, %all: !Entries, %n: index) {
  %0 = sparse_tensor.coiterate (%rows, %row) at(%i) iter_args(%a = %n) : (!Rows, !Row) -> index
  case %r, %e {
    sparse_tensor.yield %i : index
  }
  case _, %e {
    sparse_tensor.yield %a : index
  }
  sparse_tensor.coiterate (%all, %all) at(%i) : (!Entries, !Entries)
  case %e {
  }
  return
}

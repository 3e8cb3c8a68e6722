// Scalar ops and loops that both we and MLIR refuse.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2> /dev/null | not grep module

func.func @yield_elsewhere(%x: f32) {
  scf.execute_region {
    // expected-error @+1 {{expects parent op}}
    sparse_tensor.yield %x : f32
  }
  return
}

// -----

func.func @present_arguments(%x: f32, %i: index) {
  // expected-error @+1 {{'present' must take ('f32'), but takes ('index')}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={
  ^bb0(%a: index):
    sparse_tensor.yield %x : f32
  } absent={}
  return
}

// -----

func.func @present_yield(%x: f32, %i: index) {
  // expected-error @+1 {{'present' must yield ('f32'), but yields ('index')}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={
  ^bb0(%a: f32):
    sparse_tensor.yield %i : index
  } absent={}
  return
}

// -----

func.func @present_terminator(%x: f32, %i: index) {
  // expected-error @+1 {{ends in 'sparse_tensor.yield'}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={
  ^bb0(%a: f32):
    llvm.unreachable
  } absent={}
  return
}

// -----

func.func @absent_arguments(%x: f32, %i: index) {
  // expected-error @+1 {{'absent' must take (), but takes ('f32')}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={} absent={
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  }
  return
}

// -----

func.func @absent_yields_operand(%x: f32, %i: index) {
  // expected-error @+1 {{a constant or a value from outside}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={} absent={
    sparse_tensor.yield %x : f32
  }
  return
}

// -----

func.func @absent_computes(%x: f32, %i: index) {
  // expected-error @+1 {{a constant or a value from outside}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={} absent={
    %1 = arith.negf %x : f32
    sparse_tensor.yield %1 : f32
  }
  return
}

// -----

func.func @overlap_arguments(%x: f32, %i: index) {
  // expected-error @+1 {{'overlap' must take ('f32', 'index')}}
  %0 = sparse_tensor.binary %x, %i : f32, index to f32 overlap={
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  } left={} right={}
  return
}

// -----

func.func @left_yield(%x: f32, %i: index) {
  // expected-error @+1 {{'left' must yield ('f32'), but yields ('f32', 'f32')}}
  %0 = sparse_tensor.binary %x, %i : f32, index to f32 overlap={} left={
  ^bb0(%a: f32):
    sparse_tensor.yield %a, %a : f32, f32
  } right={}
  return
}

// -----

func.func @right_arguments(%x: f32, %i: index) {
  // expected-error @+1 {{'right' must take ('index')}}
  %0 = sparse_tensor.binary %x, %i : f32, index to f32 overlap={} left={} right={
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  }
  return
}

// -----

func.func @right_identity(%x: f32, %i: index) {
  // expected-error @+1 {{'right=identity', which cannot turn 'index' into 'f32'}}
  %0 = sparse_tensor.binary %x, %i : f32, index to f32 overlap={} left=identity right=identity
  return
}

// -----

func.func @left_identity(%x: f32, %i: index) {
  // expected-error @+1 {{'left=identity', which cannot turn}}
  %0 = sparse_tensor.binary %i, %x : index, f32 to f32 overlap={} left=identity right={}
  return
}

// -----

func.func @reduce_arguments(%x: f32) {
  // expected-error @+1 {{must take ('f32', 'f32')}}
  %0 = sparse_tensor.reduce %x, %x, %x : f32 {
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  }
  return
}

// -----

func.func @reduce_empty(%x: f32) {
  // expected-error @+1 {{region with 1 blocks}}
  %0 = sparse_tensor.reduce %x, %x, %x : f32 {}
  return
}

// -----

func.func @select_yield(%x: f32) {
  // expected-error @+1 {{must yield ('i1')}}
  %0 = sparse_tensor.select %x : f32 {
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_count(%t: !Vector) {
  // expected-error @+1 {{must take ('index', 'f32'), but takes ('f32')}}
  sparse_tensor.foreach in %t : !Vector do {
  ^bb0(%v: f32):
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_coordinate(%t: !Vector) {
  // expected-error @+1 {{but takes ('i64', 'f32')}}
  sparse_tensor.foreach in %t : !Vector do {
  ^bb0(%i: i64, %v: f32):
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_entry(%t: !Vector) {
  // expected-error @+1 {{but takes ('index', 'f64')}}
  sparse_tensor.foreach in %t : !Vector do {
  ^bb0(%i: index, %v: f64):
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_order(%t: !Vector) {
  // expected-error @+1 {{order for 2 levels, but the tensor has 1}}
  sparse_tensor.foreach in %t {order = affine_map<(i, j) -> (i, j)>} : !Vector do {
  ^bb0(%i: index, %v: f32):
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_results(%t: !Vector, %x: f32) {
  // expected-error @+1 {{carries ('f32'), but returns ('index')}}
  %0 = sparse_tensor.foreach in %t init(%x) : !Vector, f32 -> index do {
  ^bb0(%i: index, %v: f32, %a: f32):
    sparse_tensor.yield %i : index
  }
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_yield(%t: !Vector, %x: f32) {
  // expected-error @+1 {{must yield ('f32')}}
  %0 = sparse_tensor.foreach in %t init(%x) : !Vector, f32 -> f32 do {
  ^bb0(%i: index, %v: f32, %a: f32):
    sparse_tensor.yield %i : index
  }
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @space_empty(%t: !COO) {
  // expected-error @+1 {{no levels from 0 up to 0}}
  %0 = "sparse_tensor.extract_iteration_space"(%t) <{loLvl = 0 : index, hiLvl = 0 : index}> : (!COO) -> !Space
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @space_parent_at_top(%t: !COO, %it: !Iterator) {
  // expected-error @+1 {{takes no parent iterator}}
  %0 = sparse_tensor.extract_iteration_space %t at %it lvls = 0 : !COO, !Iterator -> !Space
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @space_without_parent(%t: !COO) {
  // expected-error @+1 {{needs a parent iterator}}
  %0 = sparse_tensor.extract_iteration_space %t lvls = 1 : !COO -> !sparse_tensor.iter_space<#COO, lvls = 1>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!CSR = tensor<4x8xf32, #CSR>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @space_foreign_parent(%t: !CSR, %it: !Iterator) {
  // expected-error @+1 {{iterator with the tensor's encoding}}
  %0 = sparse_tensor.extract_iteration_space %t at %it lvls = 1 : !CSR, !Iterator -> !sparse_tensor.iter_space<#CSR, lvls = 1>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @space_distant_parent(%t: !COO, %it: !Iterator) {
  // expected-error @+1 {{last level is 1, not 0}}
  %0 = sparse_tensor.extract_iteration_space %t at %it lvls = 2 : !COO, !Iterator -> !sparse_tensor.iter_space<#COO, lvls = 2>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @space_result(%t: !COO) {
  // expected-error @+2 {{failed to infer}}
  // expected-error @+1 {{are incompatible}}
  %0 = sparse_tensor.extract_iteration_space %t lvls = 0 to 2 : !COO -> !Space
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!CSR = tensor<4x8xf32, #CSR>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @value_foreign(%t: !CSR, %it: !Iterator) {
  // expected-error @+1 {{iterator with the tensor's encoding}}
  %0 = sparse_tensor.extract_value %t at %it : !CSR, !Iterator
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @value_above_last(%t: !COO, %it: !Iterator) {
  // expected-error @+1 {{last level is 1, not 0}}
  %0 = sparse_tensor.extract_value %t at %it : !COO, !Iterator
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @iterate_tensor(%t: !COO) {
  // expected-error @+1 {{loops over a !sparse_tensor.iter_space}}
  sparse_tensor.iterate %it in %t : !COO {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @iterate_coordinates(%s: !Space) {
  // expected-error @+1 {{names coordinate 1 of a space whose last is 0}}
  sparse_tensor.iterate %it in %s at(_, %j) : !Space {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @iterate_types(%s: !Space, %x: f32) {
  // expected-error @+1 {{carries 1 values, but lists 2 types}}
  %0:2 = sparse_tensor.iterate %it in %s iter_args(%a = %x) : !Space -> (f32, f32) {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @iterate_yield(%s: !Space, %x: f32) {
  // expected-error @+1 {{must yield ('f32')}}
  %0 = sparse_tensor.iterate %it in %s at(%i) iter_args(%a = %x) : !Space -> f32 {
    sparse_tensor.yield %i : index
  }
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @iterate_iterator(%s: !Space) {
  // expected-error @+1 {{but takes ('index')}}
  "sparse_tensor.iterate"(%s) <{crdUsedLvls = 0}> ({
  ^bb0(%it: index):
    "sparse_tensor.yield"() : () -> ()
  }) : (!Space) -> ()
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @coiterate_repeats(%s: !Space) {
  // expected-error @+1 {{case 1 repeats an earlier one}}
  sparse_tensor.coiterate (%s, %s) : (!Space, !Space)
  case %a, _ {}
  case %b, _ {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @coiterate_long_case(%s: !Space) {
  // expected-error @+1 {{has 1 spaces, but the case lists 2}}
  sparse_tensor.coiterate (%s) : (!Space) case %a, %b {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @coiterate_yield(%s: !Space, %x: f32) {
  // expected-error @+1 {{case 0 must yield ('f32')}}
  %0 = sparse_tensor.coiterate (%s) at(%i) iter_args(%a = %x) : (!Space) -> f32
  case %it {
    sparse_tensor.yield %i : index
  }
  return
}

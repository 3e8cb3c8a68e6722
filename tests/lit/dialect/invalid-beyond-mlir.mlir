// Input without a meaning, which MLIR lets through or crashes on.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{m <= 255}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : structured[2, 300]) }>

// -----

// expected-error @+1 {{not 4294967304}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), posWidth = 4294967304 }>

// -----

// expected-error @+1 {{no level holds dimension 1}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 2 : dense, i mod 2 : dense) }>

// -----

// expected-error @+1 {{dimension 1 must be stored once}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 2 : dense, i mod 2 : dense, j floordiv 2 : dense) }>

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_missing_array(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{arrays of the types that it is given}}
  %0:6 = sparse_tensor.disassemble %t : !Vector out_lvls(%a : tensor<2xindex>) out_vals(%v : tensor<3xf32>)
      -> (tensor<2xindex>, tensor<2xindex>), tensor<3xf32>, (index, index), index
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_extra_length(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{one length for each array}}
  %0:7 = sparse_tensor.disassemble %t : !Vector out_lvls(%a, %a : tensor<2xindex>, tensor<2xindex>)
      out_vals(%v : tensor<3xf32>) -> (tensor<2xindex>, tensor<2xindex>), tensor<3xf32>, (index, index, index), index
  return
}

// -----

func.func @concatenate_overflow(%t: tensor<9000000000000000000xf32>) {
  // expected-error @+1 {{does not fit 64 bits}}
  %0 = sparse_tensor.concatenate %t, %t {dimension = 0 : index}
      : tensor<9000000000000000000xf32>, tensor<9000000000000000000xf32> to tensor<?xf32>
  return
}

// -----

func.func @sort_payloads(%n: index, %b: memref<?xindex>) {
  // expected-error @+1 {{cannot have -2 payloads}}
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<(i, j) -> (i, j)>, ny = -2 : index} : memref<?xindex>
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @foreach_carried(%t: !Vector, %x: f32) {
  // expected-error @+1 {{must take ('index', 'f32', 'f32')}}
  %0 = sparse_tensor.foreach in %t init(%x) : !Vector, f32 -> f32 do {
  ^bb0(%i: index, %v: f32, %a: index):
    sparse_tensor.yield %v : f32
  }
  return
}

// -----

func.func @present_branches(%x: f32) {
  // expected-error @+1 {{must be one block}}
  %0 = sparse_tensor.unary %x : f32 to f32 present={
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  ^bb1:
    sparse_tensor.yield %x : f32
  } absent={}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @coiterate_no_case(%s: !Space) {
  // expected-error @+1 {{at least one space and one case}}
  sparse_tensor.coiterate (%s) : (!Space)
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
func.func @coiterate_coordinates(%s: !Space) {
  // expected-error @+1 {{names coordinate 1}}
  sparse_tensor.coiterate (%s) at(%i, %j) : (!Space) case %it {}
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @coiterate_regions(%s: !Space) {
  // expected-error @+1 {{has 2 cases but 1 regions}}
  "sparse_tensor.coiterate"(%s) <{cases = [1, 0], crdUsedLvls = 0, operandSegmentSizes = array<i32: 1, 0>}> ({
  ^bb0(%it: !Iterator):
    "sparse_tensor.yield"() : () -> ()
  }) : (!Space) -> ()
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Space = !sparse_tensor.iter_space<#COO, lvls = 0>
!Iterator = !sparse_tensor.iterator<#COO, lvls = 0>
func.func @coiterate_unknown_space(%s: !Space) {
  // expected-error @+1 {{names a space that the op does not have}}
  "sparse_tensor.coiterate"(%s) <{cases = [2], crdUsedLvls = 0, operandSegmentSizes = array<i32: 1, 0>}> ({
  ^bb0(%it: !Iterator):
    "sparse_tensor.yield"() : () -> ()
  }) : (!Space) -> ()
  return
}

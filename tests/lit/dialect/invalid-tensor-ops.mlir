// Ops on whole tensors that both we and MLIR refuse.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2> /dev/null | not grep module

func.func @new_dense(%name: !llvm.ptr) {
  // expected-error @+1 {{must be sparse tensor}}
  %0 = sparse_tensor.new %name : !llvm.ptr to tensor<8xf32>
  return
}

// -----

func.func @out_dense(%t: tensor<8xf32>, %name: !llvm.ptr) {
  // expected-error @+1 {{must be sparse tensor}}
  "sparse_tensor.out"(%t, %name) : (tensor<8xf32>, !llvm.ptr) -> ()
  return
}

// -----

func.func @print_dense(%t: tensor<8xf32>) {
  // expected-error @+1 {{must be sparse tensor}}
  sparse_tensor.print %t : tensor<8xf32>
  return
}

// -----

func.func @load_dense(%t: tensor<8xf32>) {
  // expected-error @+1 {{must be sparse tensor}}
  %0 = sparse_tensor.load %t : tensor<8xf32>
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func @assemble_dynamic(%a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{result of static shape}}
  %0 = sparse_tensor.assemble (%a, %a), %v : (tensor<2xindex>, tensor<2xindex>), tensor<3xf32> to tensor<?xf32, #Vector>
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @assemble_count(%a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{needs 2 arrays of positions and coordinates, but has 1}}
  %0 = sparse_tensor.assemble (%a), %v : (tensor<2xindex>), tensor<3xf32> to !Vector
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @assemble_positions(%a: tensor<2xi8>, %b: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{needs 'index' for the positions of level 0}}
  %0 = sparse_tensor.assemble (%a, %b), %v : (tensor<2xi8>, tensor<2xindex>), tensor<3xf32> to !Vector
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @assemble_coordinates(%a: tensor<2xindex>, %b: tensor<2xi8>, %v: tensor<3xf32>) {
  // expected-error @+1 {{needs 'index' for the coordinates of level 0}}
  %0 = sparse_tensor.assemble (%a, %b), %v : (tensor<2xindex>, tensor<2xi8>), tensor<3xf32> to !Vector
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @assemble_values(%a: tensor<2xindex>) {
  // expected-error @+1 {{needs values of type 'f32'}}
  %0 = sparse_tensor.assemble (%a, %a), %a : (tensor<2xindex>, tensor<2xindex>), tensor<2xindex> to !Vector
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @assemble_flat_coo(%a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{matrix of 2 columns}}
  %0 = sparse_tensor.assemble (%a, %a), %v : (tensor<2xindex>, tensor<2xindex>), tensor<3xf32> to !COO
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @assemble_wide_coo(%a: tensor<2xindex>, %b: tensor<3x3xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{matrix of 2 columns}}
  %0 = sparse_tensor.assemble (%a, %b), %v : (tensor<2xindex>, tensor<3x3xindex>), tensor<3xf32> to !COO
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_count(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{needs 2 arrays}}
  %0:4 = sparse_tensor.disassemble %t : !Vector out_lvls(%a : tensor<2xindex>) out_vals(%v : tensor<3xf32>)
      -> (tensor<2xindex>), tensor<3xf32>, (index), index
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_values(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{arrays of the types that it is given}}
  %0:6 = sparse_tensor.disassemble %t : !Vector out_lvls(%a, %a : tensor<2xindex>, tensor<2xindex>)
      out_vals(%v : tensor<3xf32>) -> (tensor<2xindex>, tensor<2xindex>), tensor<4xf32>, (index, index), index
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_levels(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{arrays of the types that it is given}}
  %0:6 = sparse_tensor.disassemble %t : !Vector out_lvls(%a, %a : tensor<2xindex>, tensor<2xindex>)
      out_vals(%v : tensor<3xf32>) -> (tensor<2xindex>, tensor<3xindex>), tensor<3xf32>, (index, index), index
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @disassemble_length(%t: !Vector, %a: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @+1 {{must be an integer, an index or a rank-0 tensor}}
  %0:6 = sparse_tensor.disassemble %t : !Vector out_lvls(%a, %a : tensor<2xindex>, tensor<2xindex>)
      out_vals(%v : tensor<3xf32>) -> (tensor<2xindex>, tensor<2xindex>), tensor<3xf32>, (index, index), f32
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!Vector = tensor<8xf32, #Vector>
!CSR = tensor<4x8xf32, #CSR>
func.func @convert_rank(%t: !Vector) {
  // expected-error @+1 {{rank from 1 to 2}}
  %0 = sparse_tensor.convert %t : !Vector to !CSR
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @convert_size(%t: tensor<9xf32>) {
  // expected-error @+1 {{dimension 0 from 9 to 8}}
  %0 = sparse_tensor.convert %t : tensor<9xf32> to !Vector
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @convert_to_static(%t: tensor<?xf32>) {
  // expected-error @+1 {{dimension 0 from ? to 8}}
  %0 = sparse_tensor.convert %t : tensor<?xf32> to !Vector
  return
}

// -----

#Slice = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(1, 4, 2)>) -> (i : compressed) }>
func.func @convert_to_slice(%t: tensor<4xf32>) {
  // expected-error @+1 {{cannot make a slice}}
  %0 = sparse_tensor.convert %t : tensor<4xf32> to tensor<4xf32, #Slice>
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!Vector = tensor<8xf32, #Vector>
!CSR = tensor<4x8xf32, #CSR>
func.func @reinterpret_rank(%t: !CSR) {
  // expected-error @+1 {{number or the types of the levels}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to !Vector
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!CSR = tensor<4x8xf32, #CSR>
!COO = tensor<4x8xf32, #COO>
func.func @reinterpret_types(%t: !CSR) {
  // expected-error @+1 {{number or the types of the levels}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to !COO
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#Narrow = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), posWidth = 8 }>
!CSR = tensor<4x8xf32, #CSR>
func.func @reinterpret_width(%t: !CSR) {
  // expected-error @+1 {{cannot change the width}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to tensor<4x8xf32, #Narrow>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @reinterpret_element(%t: !CSR) {
  // expected-error @+1 {{cannot change the element type}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to tensor<4x8xf64, #CSR>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @reinterpret_size(%t: !CSR) {
  // expected-error @+1 {{level 0 from 4 to 8}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to tensor<4x8xf32, #CSC>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @reinterpret_dynamic(%t: !CSR) {
  // expected-error @+1 {{level 1 from 8 to ?}}
  %0 = sparse_tensor.reinterpret_map %t : !CSR to tensor<4x?xf32, #CSR>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_one(%t: !CSR) {
  // expected-error @+1 {{at least two inputs}}
  %0 = sparse_tensor.concatenate %t {dimension = 0 : index} : !CSR to !CSR
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_dimension(%t: !CSR) {
  // expected-error @+1 {{along dimension 2, but the rank is 2}}
  %0 = sparse_tensor.concatenate %t, %t {dimension = 2 : index} : !CSR, !CSR to tensor<8x8xf32>
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!Vector = tensor<8xf32, #Vector>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_rank(%t: !CSR, %u: !Vector) {
  // expected-error @+1 {{static shape and rank 2, but input 1}}
  %0 = sparse_tensor.concatenate %t, %u {dimension = 0 : index} : !CSR, !Vector to tensor<?x8xf32>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_dynamic(%t: !CSR, %u: tensor<?x8xf32>) {
  // expected-error @+1 {{static shape and rank 2, but input 1}}
  %0 = sparse_tensor.concatenate %t, %u {dimension = 0 : index} : !CSR, tensor<?x8xf32> to tensor<?x8xf32>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_sum(%t: !CSR) {
  // expected-error @+1 {{add up to 8, but the result has 9}}
  %0 = sparse_tensor.concatenate %t, %t {dimension = 0 : index} : !CSR, !CSR to tensor<9x8xf32>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @concatenate_sizes(%t: !CSR, %u: tensor<4x7xf32>) {
  // expected-error @+1 {{needs size 8 in dimension 1, but input 1 has 7}}
  %0 = sparse_tensor.concatenate %t, %u {dimension = 0 : index} : !CSR, tensor<4x7xf32> to tensor<8x?xf32>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!CSR = tensor<4x8xf32, #CSR>
!COO = tensor<4x8xf32, #COO>
func.func @reorder_csr(%t: !CSR) {
  // expected-error @+1 {{a compressed level and then singletons}}
  %0 = sparse_tensor.reorder_coo quick_sort %t : !CSR to !COO
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#Repeats = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton(nonunique)) }>
!COO = tensor<4x8xf32, #COO>
func.func @reorder_repeats(%t: !COO) {
  // expected-error @+1 {{the last level unique}}
  %0 = sparse_tensor.reorder_coo quick_sort %t : !COO to tensor<4x8xf32, #Repeats>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#ColumnCOO = #sparse_tensor.encoding<{ map = (i, j) -> (j : compressed(nonunique), i : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @reorder_map(%t: !COO) {
  // expected-error @+1 {{cannot change the map}}
  %0 = sparse_tensor.reorder_coo quick_sort %t : !COO to tensor<4x8xf32, #ColumnCOO>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @reorder_element(%t: !COO) {
  // expected-error @+1 {{cannot change the element type}}
  %0 = sparse_tensor.reorder_coo quick_sort %t : !COO to tensor<4x8xf64, #COO>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @expand_flags(%t: !CSR) {
  // expected-error @+1 {{result #1 must be}}
  %0:4 = sparse_tensor.expand %t : !CSR to memref<?xf32>, memref<?xi8>, memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @compress_coordinates(%t: !CSR, %v: memref<?xf32>, %f: memref<?xi1>, %a: memref<?xindex>, %n: index) {
  // expected-error @+1 {{needs 1 coordinates}}
  %0 = sparse_tensor.compress %v, %f, %a, %n into %t[] : memref<?xf32>, memref<?xi1>, memref<?xindex>, !CSR
  return
}

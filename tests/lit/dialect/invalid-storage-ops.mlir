// Ops on a tensor's storage that both we and MLIR refuse.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2> /dev/null | not grep module

func.func @positions_dense(%t: tensor<8xf32>) {
  // expected-error @+1 {{must be sparse tensor}}
  %0 = sparse_tensor.positions %t {level = 0 : index} : tensor<8xf32> to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @positions_no_level(%t: !CSR) {
  // expected-error @+1 {{requires attribute 'level'}}
  %0 = sparse_tensor.positions %t : !CSR to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @positions_level_type(%t: !CSR) {
  // expected-error @+1 {{axis number of type index}}
  %0 = sparse_tensor.positions %t {level = 1 : i32} : !CSR to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @positions_level(%t: !CSR) {
  // expected-error @+1 {{level 2, but the last is 1}}
  %0 = sparse_tensor.positions %t {level = 2 : index} : !CSR to memref<?xindex>
  return
}

// -----

#Narrow = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), posWidth = 8 }>
func.func @positions_width(%t: tensor<4x8xf32, #Narrow>) {
  // expected-error @+1 {{a buffer of 'i8', not of 'index'}}
  %0 = sparse_tensor.positions %t {level = 1 : index} : tensor<4x8xf32, #Narrow> to memref<?xindex>
  return
}

// -----

#Batch = #sparse_tensor.encoding<{ map = (i, j) -> (i : batch, j : compressed) }>
func.func @positions_batch(%t: tensor<4x8xf32, #Batch>) {
  // expected-error @+2 {{failed to infer}}
  // expected-error @+1 {{'memref<4x?xindex>' are incompatible}}
  %0 = sparse_tensor.positions %t {level = 1 : index} : tensor<4x8xf32, #Batch> to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @coordinates_level(%t: !CSR) {
  // expected-error @+1 {{level -1, but the last is 1}}
  %0 = sparse_tensor.coordinates %t {level = -1 : index} : !CSR to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @coordinates_width(%t: !CSR) {
  // expected-error @+1 {{a buffer of 'index', not of 'i64'}}
  %0 = sparse_tensor.coordinates %t {level = 1 : index} : !CSR to memref<?xi64>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!COO = tensor<4x8xf32, #COO>
func.func @coordinates_unstrided(%t: !COO) {
  // expected-error @+2 {{failed to infer}}
  // expected-error @+1 {{strided<[?], offset: ?>>' are incompatible}}
  %0 = sparse_tensor.coordinates %t {level = 1 : index} : !COO to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @buffer_of_csr(%t: !CSR) {
  // expected-error @+1 {{needs interleaved coordinates}}
  %0 = sparse_tensor.coordinates_buffer %t : !CSR to memref<?xindex>
  return
}

// -----

#SoA = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton(soa)) }>
func.func @buffer_of_soa(%t: tensor<4x8xf32, #SoA>) {
  // expected-error @+1 {{needs interleaved coordinates}}
  %0 = sparse_tensor.coordinates_buffer %t : tensor<4x8xf32, #SoA> to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @values_type(%t: !CSR) {
  // expected-error @+1 {{a buffer of 'f32', not of 'f64'}}
  %0 = sparse_tensor.values %t : !CSR to memref<?xf64>
  return
}

// -----

func.func @entries_dense(%t: tensor<8xf32>) {
  // expected-error @+1 {{must be sparse tensor}}
  %0 = sparse_tensor.number_of_entries %t : tensor<8xf32>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @lvl_level(%t: !CSR) {
  %two = arith.constant 2 : index
  // expected-error @+1 {{level 2, but the last is 1}}
  %0 = sparse_tensor.lvl %t, %two : !CSR
  return
}

// -----

#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense) }>
func.func @translate_results(%i: index) {
  // expected-error @+1 {{must map 1 coordinates to 2, not 1 to 1}}
  %0 = sparse_tensor.crd_translate dim_to_lvl [%i] as #Blocks : index
  return
}

// -----

#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense) }>
func.func @translate_operands(%i: index) {
  // expected-error @+1 {{must map 2 coordinates to 1, not 1 to 1}}
  %0 = sparse_tensor.crd_translate lvl_to_dim [%i] as #Blocks : index
  return
}

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Vector = tensor<8xf32, #Vector>
func.func @offset_of_whole(%t: !Vector) {
  // expected-error @+1 {{must be slice of a sparse tensor}}
  %0 = sparse_tensor.slice.offset %t at 0 : !Vector
  return
}

// -----

#Slice = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(1, 4, 2)>) -> (i : compressed) }>
func.func @offset_dimension(%t: tensor<4xf32, #Slice>) {
  // expected-error @+1 {{dimension 1, but the rank is 1}}
  %0 = sparse_tensor.slice.offset %t at 1 : tensor<4xf32, #Slice>
  return
}

// -----

#Slice = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(1, 4, 2)>) -> (i : compressed) }>
func.func @stride_dimension(%t: tensor<4xf32, #Slice>) {
  // expected-error @+1 {{dimension -1, but the rank is 1}}
  %0 = sparse_tensor.slice.stride %t at -1 : tensor<4xf32, #Slice>
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Specifier = !sparse_tensor.storage_specifier<#COO>
func.func @get_values_at_level(%s: !Specifier) {
  // expected-error @+1 {{takes no level}}
  %0 = sparse_tensor.storage_specifier.get %s val_mem_sz at 0 : !Specifier
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Specifier = !sparse_tensor.storage_specifier<#COO>
func.func @get_no_level(%s: !Specifier) {
  // expected-error @+1 {{needs 'at' and a level after 'lvl_sz'}}
  %0 = sparse_tensor.storage_specifier.get %s lvl_sz : !Specifier
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Specifier = !sparse_tensor.storage_specifier<#COO>
func.func @get_offset(%s: !Specifier) {
  // expected-error @+1 {{only slices have}}
  %0 = sparse_tensor.storage_specifier.get %s dim_offset at 0 : !Specifier
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Specifier = !sparse_tensor.storage_specifier<#COO>
func.func @get_singleton_positions(%s: !Specifier) {
  // expected-error @+1 {{positions of singleton level 1}}
  %0 = sparse_tensor.storage_specifier.get %s pos_mem_sz at 1 : !Specifier
  return
}

// -----

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!Specifier = !sparse_tensor.storage_specifier<#COO>
func.func @set_level(%s: !Specifier, %n: index) {
  // expected-error @+1 {{level 2, but the last is 1}}
  %0 = sparse_tensor.storage_specifier.set %s lvl_sz at 2 with %n : !Specifier
  return
}

// -----

func.func @push_type(%n: index, %b: memref<?xf32>) {
  // expected-error @+1 {{the buffer's element type}}
  %0:2 = sparse_tensor.push_back %n, %b, %n : index, memref<?xf32>, index
  return
}

// -----

func.func @push_matrix(%n: index, %b: memref<?x?xindex>) {
  // expected-error @+1 {{operand #1 must be}}
  %0:2 = sparse_tensor.push_back %n, %b, %n : index, memref<?x?xindex>, index
  return
}

// -----

func.func @push_nothing(%n: index, %b: memref<?xindex>) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{at least one element, not 0}}
  %0:2 = sparse_tensor.push_back %n, %b, %n, %zero : index, memref<?xindex>, index, index
  return
}

// -----

func.func @sort_floats(%n: index, %b: memref<?xf32>) {
  // expected-error @+1 {{operand #1 must be}}
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<(i, j) -> (i, j)>} : memref<?xf32>
  return
}

// -----

func.func @sort_no_keys(%n: index, %b: memref<?xindex>) {
  // expected-error @+1 {{permutation of one or more keys}}
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<() -> ()>} : memref<?xindex>
  return
}

// -----

func.func @sort_repeated_key(%n: index, %b: memref<?xindex>) {
  // expected-error @+1 {{permutation of one or more keys}}
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<(i, j) -> (i, i)>} : memref<?xindex>
  return
}

// -----

func.func @sort_short_keys(%b: memref<11xindex>) {
  %n = arith.constant 4 : index
  // expected-error @+1 {{4 records of length 3}}
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<(i, j) -> (i, j)>, ny = 1 : index} : memref<11xindex>
  return
}

// -----

func.func @sort_short_payload(%b: memref<?xindex>, %y: memref<3xf32>) {
  %n = arith.constant 4 : index
  // expected-error @+1 {{4 records of length 1}}
  sparse_tensor.sort heap_sort %n, %b jointly %y {perm_map = affine_map<(i, j) -> (i, j)>} : memref<?xindex> jointly memref<3xf32>
  return
}

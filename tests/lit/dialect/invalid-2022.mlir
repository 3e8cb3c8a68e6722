// Mistakes in the spelling of 2022, and old spellings that we do not read.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'compressed-hi' is not dense, compressed or singleton}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["compressed-hi"] }>

// -----

// expected-error @+1 {{is unique and ordered}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense-nu"] }>

// -----

// expected-error @+1 {{cannot be mixed}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense"], map = (i) -> (i : dense) }>

// -----

// expected-error @+1 {{lists 1 levels}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense"], dimOrdering = affine_map<(i, j) -> (i, j)> }>

// -----

// expected-error @+1 {{lists 1 levels}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense"], higherOrdering = affine_map<(i, j) -> (i, j)> }>

// -----

// expected-error @+1 {{must be a permutation}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense", "dense"], dimOrdering = affine_map<(i, j) -> (i, i)> }>

// -----

// expected-error @+1 {{1 sliced dimensions and 2 levels}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense", "dense"], slice = [(0, 4, 1)] }>

// -----

// expected-error @+1 {{one level for each dimension}}
#e = #sparse_tensor.encoding<{ dimLevelType = ["dense", "dense"], higherOrdering = affine_map<(i) -> (i floordiv 2, i mod 2)>, slice = [(0, 4, 1), (0, 4, 1)] }>

// -----

// expected-error @+1 {{'lvlTypes' is now part of the map}}
#e = #sparse_tensor.encoding<{ lvlTypes = ["dense"] }>

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @pointers_without_level(%t: !CSR) {
  // expected-error @+1 {{needs its level as}}
  %0 = sparse_tensor.pointers %t : !CSR to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @indices_level(%t: !CSR) {
  // expected-error @+1 {{level 2, but the last is 1}}
  %0 = sparse_tensor.indices %t {dimension = 2 : index} : !CSR to memref<?xindex>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @insert_count(%t: !CSR, %x: f32, %i: index) {
  // expected-error @+1 {{each of 2 levels, but has 1}}
  %0 = sparse_tensor.insert %x into %t[%i] : !CSR
  return
}

// -----

#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense) }>
func.func @insert_blocks(%t: tensor<8xf32, #Blocks>, %x: f32, %i: index) {
  // expected-error @+1 {{use 'tensor.insert'}}
  %0 = sparse_tensor.insert %x into %t[%i, %i] : tensor<8xf32, #Blocks>
  return
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!CSR = tensor<4x8xf32, #CSR>
func.func @release(%t: !CSR) {
  // expected-error @+1 {{use 'bufferization.dealloc_tensor'}}
  sparse_tensor.release %t : !CSR
  return
}

// These verify, but cannot be lowered.
// RUN: tenuis-opt %s --split-input-file -o /dev/null
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics --sparse-assembler \
// RUN:   --sparsifier=enable-runtime-library=false -o /dev/null

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
func.func private @positions(%a: tensor<4x4xf64, #CSR>) -> memref<?xindex> {
  // expected-error @+1 {{level 0 is dense, so it has no positions}}
  %p = sparse_tensor.positions %a {level = 0 : index} : tensor<4x4xf64, #CSR> to memref<?xindex>
  return %p : memref<?xindex>
}

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
func.func private @coordinates(%a: tensor<4x4xf64, #CSR>) -> memref<?xindex> {
  // expected-error @+1 {{level 0 is dense, so it has no coordinates}}
  %c = sparse_tensor.coordinates %a {level = 0 : index} : tensor<4x4xf64, #CSR> to memref<?xindex>
  return %c : memref<?xindex>
}

// -----

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func private @beyond_rank(%a: tensor<4xf64, #V>) {
  // expected-error @+1 {{the space ends at level 2, but the tensor's last is 0}}
  %space = sparse_tensor.extract_iteration_space %a lvls = 0 to 3
      : tensor<4xf64, #V> -> !sparse_tensor.iter_space<#V, lvls = 0 to 3>
  return
}

// -----

#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense) }>
// expected-error @+1 {{size 5, which is not a multiple of its block size 2}}
func.func private @uneven(tensor<5xf64, #Blocks>)

// -----

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func private @passed_space(%space: !sparse_tensor.iter_space<#V, lvls = 0>) {
  // expected-error @+1 {{cannot be passed to a function}}
  sparse_tensor.iterate %it in %space : !sparse_tensor.iter_space<#V, lvls = 0> {
  }
  return
}

// -----

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
// expected-error @+1 {{cannot be passed to a function}}
func.func private @passed_iterator(!sparse_tensor.iterator<#V, lvls = 0>)

// -----

#Any = #sparse_tensor.encoding<{ map = (i) -> (i : compressed(nonordered)) }>
!Space = !sparse_tensor.iter_space<#Any, lvls = 0>
func.func private @unordered(%a: tensor<4xf64, #Any>) {
  %space = sparse_tensor.extract_iteration_space %a lvls = 0 : tensor<4xf64, #Any> -> !Space
  // expected-error @+1 {{needs coordinates in order}}
  sparse_tensor.coiterate (%space, %space) : (!Space, !Space)
  case %x, %y {
  }
  return
}

// -----

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
// expected-error @+1 {{a sparse argument needs a static shape}}
func.func @dynamic_argument(%a: tensor<?xf64, #V>) {
  return
}

// -----

#Batch = #sparse_tensor.encoding<{ map = (i, j) -> (i : batch, j : compressed) }>
func.func private @insert_batch(%a: tensor<4x4xf64, #Batch>, %i: index, %x: f64)
    -> tensor<4x4xf64, #Batch> {
  // expected-error @+1 {{cannot be inserted one by one into a batch level}}
  %b = tensor.insert %x into %a[%i, %i] : tensor<4x4xf64, #Batch>
  return %b : tensor<4x4xf64, #Batch>
}

// Encodings and types that both we and MLIR refuse.
// RUN: tenuis-opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2> /dev/null | not grep module

// expected-error @+1 {{needs a map with at least one level}}
#e = #sparse_tensor.encoding<{ posWidth = 8 }>

// -----

// expected-error @+1 {{needs a map with at least one level}}
#e = #sparse_tensor.encoding<{ map = () -> () }>

// -----

// expected-error @+1 {{an encoding has no 'width'}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), width = 8 }>

// -----

// expected-error @+1 {{must be 0, 8, 16, 32 or 64, not 7}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), posWidth = 7 }>

// -----

// expected-error @+1 {{must be 0, 8, 16, 32 or 64, not -8}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), crdWidth = -8 }>

// -----

// expected-error @+1 {{must be 0, 8, 16, 32 or 64, not "8"}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), crdWidth = "8" }>

// -----

// expected-error @+1 {{must be a number}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), explicitVal = "one" }>

// -----

// expected-error @+1 {{must be a number}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense), implicitVal = [0] }>

// -----

// expected-error @+1 {{already has the name 'i'}}
#e = #sparse_tensor.encoding<{ map = (i, i) -> (i : dense, i : dense) }>

// -----

// expected-error @+1 {{already has the name 'i'}}
#e = #sparse_tensor.encoding<{ map = [i](i) -> (i : dense) }>

// -----

// expected-error @+1 {{expected a name}}
#e = #sparse_tensor.encoding<{ map = (0) -> (0 : dense) }>

// -----

// expected-error @+1 {{undeclared identifier}}
#e = #sparse_tensor.encoding<{ map = (i) -> (j : dense) }>

// -----

// expected-error @+1 {{expected a level kind}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : sparse) }>

// -----

// expected-error @+1 {{expected a level property}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : compressed(high)) }>

// -----

// expected-error @+1 {{stores every coordinate is unique and ordered}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : dense(nonunique)) }>

// -----

// expected-error @+1 {{stores every coordinate is unique and ordered}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : batch(nonordered)) }>

// -----

// expected-error @+1 {{only a singleton can be 'soa'}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : compressed(soa)) }>

// -----

// expected-error @+1 {{must follow a compressed or singleton level}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : singleton) }>

// -----

// expected-error @+1 {{must follow a compressed or singleton level}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : singleton) }>

// -----

// expected-error @+1 {{must agree on 'soa'}}
#e = #sparse_tensor.encoding<{ map = (i, j, k) -> (i : compressed, j : singleton(soa), k : singleton) }>

// -----

// expected-error @+1 {{must come before every other kind}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : batch) }>

// -----

// expected-error @+1 {{expected '['}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : structured) }>

// -----

// expected-error @+1 {{needs 0 <= n <= m}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : structured[4, 2]) }>

// -----

// expected-error @+1 {{needs 0 <= n <= m}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : structured[-1, 2]) }>

// -----

// expected-error @+1 {{takes no properties}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i : structured[2, 4](nonunique)) }>

// -----

// expected-error @+1 {{must be the last}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : structured[2, 4], j : dense) }>

// -----

// expected-error @+1 {{must be dense, not compressed}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : structured[2, 4]) }>

// -----

// expected-error @+1 {{only be split in blocks of 4}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 8 : dense, i mod 8 : structured[2, 4]) }>

// -----

// expected-error @+1 {{needs at least as many levels}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense) }>

// -----

// expected-error @+1 {{dimension 0 must be stored once}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, i : dense) }>

// -----

// expected-error @+1 {{no inverse: level 0 is neither}}
#e = #sparse_tensor.encoding<{ map = (i, j) -> (i + j : dense, j : dense) }>

// -----

// expected-error @+1 {{dimension 0 must be stored once}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : dense) }>

// -----

// expected-error @+1 {{dimension 0 must be stored once}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : dense, i mod 3 : dense) }>

// -----

// expected-error @+1 {{block size must be positive}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i floordiv -2 : dense, i mod -2 : dense) }>

// -----

// expected-error @+1 {{must come after its 'floordiv'}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i mod 2 : dense, i floordiv 2 : dense) }>

// -----

// expected-error @+1 {{level 1 is always 0}}
#e = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 1 : dense, i mod 1 : dense) }>

// -----

// expected-error @+1 {{the stated inverse is}}
#e = #sparse_tensor.encoding<{ map = {a, b}(i = b, j = a) -> (a = i : dense, b = j : dense) }>

// -----

// expected-error @+1 {{the stated inverse is}}
#e = #sparse_tensor.encoding<{ map = {a, b}(i = a, j) -> (a = i : dense, b = j : dense) }>

// -----

// expected-error @+1 {{with symbols cannot state an inverse}}
#e = #sparse_tensor.encoding<{ map = [s]{a}(i = a) -> (a = i : dense) }>

// -----

// expected-error @+1 {{expected 'a ='}}
#e = #sparse_tensor.encoding<{ map = {a, b}(i, j) -> (b = i : dense, a = j : dense) }>

// -----

// expected-error @+1 {{level 'b' is named but not defined}}
#e = #sparse_tensor.encoding<{ map = {a, b}(i) -> (a = i : dense) }>

// -----

// expected-error @+1 {{level 1 has no name}}
#e = #sparse_tensor.encoding<{ map = {a}(i, j) -> (a = i : dense, j : dense) }>

// -----

// expected-error @+1 {{expected #sparse_tensor<slice}}
#e = #sparse_tensor.encoding<{ map = (i : 4) -> (i : dense) }>

// -----

// expected-error @+1 {{a number from 0 up, not -1}}
!t = tensor<8xf32, #sparse_tensor<slice(-1, 4, 1)>>

// -----

// expected-error @+1 {{size must be positive}}
!t = tensor<8xf32, #sparse_tensor<slice(0, 0, 1)>>

// -----

// expected-error @+1 {{stride must be positive}}
!t = tensor<8xf32, #sparse_tensor<slice(0, 4, 0)>>

// -----

// expected-error @+1 {{one level for each dimension}}
#e = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(0, 4, 1)>) -> (i floordiv 2 : dense, i mod 2 : dense) }>

// -----

#Vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
// expected-error @+1 {{rank 0 cannot be sparse}}
!t = tensor<f32, #Vector>

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
// expected-error @+1 {{has rank 1, but its encoding has rank 2}}
!t = tensor<8xf32, #CSR>

// -----

// expected-error @+1 {{must have the element type 'f32'}}
!t = tensor<8xf32, #sparse_tensor.encoding<{ map = (i) -> (i : dense), explicitVal = 1 : i32 }>>

// -----

// expected-error @+1 {{must have the element type 'f32'}}
!t = tensor<8xf32, #sparse_tensor.encoding<{ map = (i) -> (i : dense), implicitVal = 0.0 : f64 }>>

// -----

// expected-error @+1 {{only zero is allowed}}
!t = tensor<8xf32, #sparse_tensor.encoding<{ map = (i) -> (i : dense), implicitVal = 1.0 : f32 }>>

// -----

// expected-error @+1 {{only zero is allowed}}
!t = tensor<8xi8, #sparse_tensor.encoding<{ map = (i) -> (i : dense), implicitVal = 1 : i8 }>>

// -----

// expected-error @+1 {{only zero is allowed}}
!t = tensor<8xcomplex<f32>, #sparse_tensor.encoding<{ map = (i) -> (i : dense), implicitVal = #complex.number<:f32 0.0, 1.0> }>>

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
// expected-error @+1 {{no levels from 1 up to 1}}
!t = !sparse_tensor.iter_space<#CSR, lvls = 1 to 1>

// -----

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
// expected-error @+1 {{no levels from 2 up to 0}}
!t = !sparse_tensor.iterator<#CSR, lvls = 2 to 0>

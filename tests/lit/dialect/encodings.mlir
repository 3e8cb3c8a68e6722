// Encodings and types print as MLIR prints them, and read back.
// RUN: tenuis-opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: tenuis-opt %t | diff - %t
// RUN: tenuis-opt %s --mlir-print-op-generic > %t.generic
// RUN: mlir-opt %s --mlir-print-op-generic | diff - %t.generic
// RUN: tenuis-opt %t.generic | diff - %t
// RUN: tenuis-opt %s --mlir-print-local-scope > %t.inline
// RUN: mlir-opt %s --mlir-print-local-scope | diff - %t.inline
// RUN: FileCheck %s < %t.inline

// CHECK: @widths({{.*}} map = (d0, d1) -> (d1 : dense, d0 : compressed), posWidth = 16, crdWidth = 8 }>
func.func private @widths(tensor<?x8xf32, #sparse_tensor.encoding<{
  crdWidth = 8, map = (i, j) -> (j : dense, i : compressed), posWidth = 16 : i32,
}>>)

// CHECK: @defaults({{.*}} map = (d0) -> (d0 : compressed) }>
func.func private @defaults(tensor<8xf32, #sparse_tensor.encoding<{
  map = []{}(i) -> (i : compressed()), posWidth = 0, crdWidth = 0
}>>)

// CHECK: (d0 : batch, d1 : loose_compressed(nonunique, nonordered), d2 : singleton(nonunique, soa), d3 : singleton(soa))
func.func private @kinds(tensor<2x3x4x5xi8, #sparse_tensor.encoding<{
  map = (b, i, j, k) -> (b : batch, i : loose_compressed(nonordered, nonunique),
                         j : singleton(soa, nonunique), k : singleton(soa))
}>>)

// CHECK: (d0 : compressed, d1 : singleton, d2 : dense)
func.func private @level_below_singleton(tensor<2x3x4xf32, #sparse_tensor.encoding<{
  map = (i, j, k) -> (i : compressed, j : singleton, k : dense)
}>>)

#Inferred = #sparse_tensor.encoding<{
  map = (i, j) -> (i floordiv 2 : dense, j floordiv 3 : compressed, i mod 2 : dense, j mod 3 : dense)
}>
#Stated = #sparse_tensor.encoding<{
  map = {ib, jb, ii, jj}(i = ib * 2 + ii, j = jb * 3 + jj) ->
        (ib = i floordiv 2 : dense, jb = j floordiv 3 : compressed,
         ii = i mod 2 : dense, jj = j mod 3 : dense)
}>
// The two are one type, or the return would not verify.
// CHECK: (d0 floordiv 2 : dense, d1 floordiv 3 : compressed, d0 mod 2 : dense, d1 mod 3 : dense)
func.func @blocks(%t: tensor<4x7xf64, #Inferred>) -> tensor<4x7xf64, #Stated> {
  return %t : tensor<4x7xf64, #Stated>
}

// CHECK: (d0 : dense, d1 floordiv 4 : dense, d1 mod 4 : structured[2, 4]), crdWidth = 8
func.func private @structured(tensor<4x8xf16, #sparse_tensor.encoding<{
  map = (i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4]), crdWidth = 8
}>>)

// CHECK: map = [s0, s1](d0, d1) -> (d0 * (s0 * 3) : dense, d0 + s1 : dense, d1 : compressed)
func.func private @symbols(tensor<?x?xf64, #sparse_tensor.encoding<{
  map = [c, e](i, j) -> (c * 3 * i : dense, i + e : dense, j : compressed)
}>>)

// CHECK: (d0 : #sparse_tensor<slice(1, ?, 2)>, d1 : #sparse_tensor<slice(0, ?, 1)>)
func.func private @slice(tensor<?x?xf64, #sparse_tensor.encoding<{
  map = (i : #sparse_tensor<slice(1, ?, 2)>, j) -> (i : dense, j : compressed)
}>>)

// CHECK: explicitVal = 1 : i8, implicitVal = 0 : i8
// CHECK-SAME: implicitVal = -0.000000e+00 : f32
// CHECK-SAME: explicitVal = #complex.number<:f32 1.000000e+00, 2.000000e+00>
func.func private @values(
  tensor<8xi8, #sparse_tensor.encoding<{
    map = (i) -> (i : compressed), implicitVal = 0 : i8, explicitVal = 1 : i8 }>>,
  tensor<8xf32, #sparse_tensor.encoding<{ map = (i) -> (i : compressed), implicitVal = -0.0 : f32 }>>,
  tensor<8xcomplex<f32>, #sparse_tensor.encoding<{
    map = (i) -> (i : compressed),
    explicitVal = #complex.number<:f32 1.0, 2.0>, implicitVal = #complex.number<:f32 0.0, 0.0> }>>)

// CHECK: storage_specifier<#sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : compressed, d1 : singleton(soa)) }>>
// CHECK-SAME: map = (d0, d1, d2, d3) -> (d0 : dense, d1 : compressed, d2 : dense, d3 : dense)
func.func private @specifiers(
  !sparse_tensor.storage_specifier<#sparse_tensor.encoding<{
    map = (i, j) -> (j : compressed(nonunique, nonordered), i : singleton(soa)),
    posWidth = 8, explicitVal = 1 : i8 }>>,
  !sparse_tensor.storage_specifier<#Inferred>)

// CHECK: @iteration({{.*}}, lvls = 1 to 3>, {{.*}}, lvls = 0>)
func.func private @iteration(!sparse_tensor.iter_space<#Inferred, lvls = 1 to 3>,
                             !sparse_tensor.iterator<#Inferred, lvls = 0 to 1>)

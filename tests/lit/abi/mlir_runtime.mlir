// Code from MLIR's own sparsifier runs on our runtime library alone.
// DEFINE: %{runner} = mlir-runner -e main --entry-point-result=void --shared-libs=%runtime
// RUN: printf '2 3\n3 4\n3 1 1.5\n1 4 2.5\n1 2 3.5\n' > %t.tns
// RUN: mlir-opt --sparsifier %s -o %t.runtime
// RUN: env TENSOR0=%t.tns TENSOR1= %{runner} %t.runtime 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: mlir-opt --sparsifier=enable-runtime-library=false %s -o %t.codegen
// RUN: env TENSOR0=%t.tns TENSOR1= %{runner} %t.codegen 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: env TENSOR0=%t.absent.tns TENSOR1= %{runner} %t.runtime 2>%t.errors | FileCheck %s --check-prefix=GOES-ON
// RUN: FileCheck %s --check-prefix=ABSENT --implicit-check-not=error: < %t.errors

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 16, crdWidth = 8}>
#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
#BSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j floordiv 2 : compressed, j mod 2 : dense)}>
#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton), posWidth = 32, crdWidth = 32}>
#List = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered)), posWidth = 32, crdWidth = 32}>

func.func private @getTensorFilename(index) -> !llvm.ptr

// ABSENT-COUNT-2: tenuis: error: {{.*}}absent.tns
func.func @files() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %in = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
  %out = call @getTensorFilename(%c1) : (index) -> !llvm.ptr
  // CHECK:      # extended FROSTT format
  // CHECK-NEXT: 2 3
  // CHECK-NEXT: 3 4
  // CHECK-NEXT: 3 1 1.5
  // CHECK-NEXT: 1 2 3.5
  // CHECK-NEXT: 1 4 2.5
  // GOES-ON:      2 0
  // GOES-ON-NEXT: 0 4
  %csc = sparse_tensor.new %in : !llvm.ptr to tensor<?x4xf64, #CSC>
  sparse_tensor.out %csc, %out : tensor<?x4xf64, #CSC>, !llvm.ptr
  // CHECK:      pos[1] : ( 0, 2, 2, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 0 )
  // CHECK-NEXT: values : ( 0, 3.5, 0, 2.5, 1.5, 0 )
  // GOES-ON: pos[1] : ( 0, 0, 0, 0 )
  %bsr = sparse_tensor.new %in : !llvm.ptr to tensor<3x4xf32, #BSR>
  sparse_tensor.print %bsr : tensor<3x4xf32, #BSR>
  bufferization.dealloc_tensor %csc : tensor<?x4xf64, #CSC>
  bufferization.dealloc_tensor %bsr : tensor<3x4xf32, #BSR>
  return
}

func.func @buffers() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %none = arith.constant 0.0 : f64
  %positions = arith.constant dense<[0, 3]> : tensor<2xi32>
  %pairs = arith.constant dense<[[2, 0], [0, 3], [0, 1]]> : tensor<3x2xi32>
  %values = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  // Direct code generation sorts the buffers that it is given, so they must not be constants.
  %ownPairs = bufferization.alloc_tensor() copy(%pairs) : tensor<3x2xi32>
  %ownValues = bufferization.alloc_tensor() copy(%values) : tensor<3xf64>
  %list = sparse_tensor.assemble (%positions, %ownPairs), %ownValues
      : (tensor<2xi32>, tensor<3x2xi32>), tensor<3xf64> to tensor<3x4xf64, #List>
  %coo = sparse_tensor.reorder_coo quick_sort %list : tensor<3x4xf64, #List> to tensor<3x4xf64, #COO>

  // CHECK:      ( 0, 1, 0, 3, 2, 0 )
  // CHECK-NEXT: ( 3, 2, 1 )
  // GOES-ON: ( 3, 2, 1 )
  %positionRoom = tensor.empty() : tensor<2xi32>
  %pairRoom = tensor.empty() : tensor<3x2xi32>
  %valueRoom = tensor.empty() : tensor<3xf64>
  %p, %sortedPairs, %sortedValues, %lengths:3 = sparse_tensor.disassemble %coo : tensor<3x4xf64, #COO>
      out_lvls(%positionRoom, %pairRoom : tensor<2xi32>, tensor<3x2xi32>) out_vals(%valueRoom : tensor<3xf64>)
      -> (tensor<2xi32>, tensor<3x2xi32>), tensor<3xf64>, (index, index), index
  %flat = tensor.collapse_shape %sortedPairs [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %shownPairs = vector.transfer_read %flat[%c0], %zero : tensor<6xi32>, vector<6xi32>
  vector.print %shownPairs : vector<6xi32>
  %shownValues = vector.transfer_read %sortedValues[%c0], %none : tensor<3xf64>, vector<3xf64>
  vector.print %shownValues : vector<3xf64>

  // CHECK:      pos[1] : ( 0, 2, 2, 3 )
  // CHECK-NEXT: crd[1] : ( 1, 3, 0 )
  // CHECK-NEXT: values : ( 3, 2, 1 )
  %csr = sparse_tensor.convert %coo : tensor<3x4xf64, #COO> to tensor<3x4xf64, #CSR>
  sparse_tensor.print %csr : tensor<3x4xf64, #CSR>

  // This sorts a list that was made by its levels, under another map than the result's.
  // CHECK:      pos[1] : ( 0, 1, 2, 2, 3 )
  // CHECK-NEXT: crd[1] : ( 2, 0, 0 )
  // CHECK-NEXT: values : ( 1, 3, 2 )
  %csc = sparse_tensor.convert %csr : tensor<3x4xf64, #CSR> to tensor<3x4xf64, #CSC>
  sparse_tensor.print %csc : tensor<3x4xf64, #CSC>
  bufferization.dealloc_tensor %csc : tensor<3x4xf64, #CSC>
  bufferization.dealloc_tensor %csr : tensor<3x4xf64, #CSR>
  return
}

func.func @main() {
  call @files() : () -> ()
  call @buffers() : () -> ()
  return
}

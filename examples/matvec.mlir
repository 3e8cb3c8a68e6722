// Multiplies a CSR matrix by a vector, and prints ( 70, 60 ).

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @main() {
  %elements = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 3.0, 0.0]]> : tensor<2x3xf64>
  %x = arith.constant dense<[10.0, 20.0, 30.0]> : tensor<3xf64>
  %zeros = arith.constant dense<0.0> : tensor<2xf64>
  %A = sparse_tensor.convert %elements : tensor<2x3xf64> to tensor<2x3xf64, #CSR>
  %y = linalg.matvec ins(%A, %x : tensor<2x3xf64, #CSR>, tensor<3xf64>)
                     outs(%zeros : tensor<2xf64>) -> tensor<2xf64>

  %first = arith.constant 0 : index
  %padding = arith.constant 0.0 : f64
  %shown = vector.transfer_read %y[%first], %padding : tensor<2xf64>, vector<2xf64>
  vector.print %shown : vector<2xf64>
  bufferization.dealloc_tensor %A : tensor<2x3xf64, #CSR>
  bufferization.dealloc_tensor %y : tensor<2xf64>
  return
}

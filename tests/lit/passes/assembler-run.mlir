// A wrapper is called with arrays, here for COO, and callers in the module keep the function itself.
// RUN: tenuis-opt %s --sparse-assembler > %t
// RUN: FileCheck %s --check-prefix=CALLER < %t
// RUN: sed "s/call @wrapper_of_twice/call @twice/" %t > %t.mlir
// RUN: %unfreed %run %t.mlir | FileCheck %s

!COO = tensor<3x3xf64, #sparse_tensor.encoding<{
  map = (i, j) -> (i : compressed(nonunique), j : singleton)
}>>
!Positions = tensor<?xindex>
!Coordinates = tensor<?x2xindex>
!Values = tensor<?xf64>

func.func @twice(%a: !COO) -> !COO {
  %empty = tensor.empty() : !COO
  %sum = linalg.add ins(%a, %a : !COO, !COO) outs(%empty : !COO) -> !COO
  return %sum : !COO
}

// CALLER-LABEL: func.func private @caller
// CALLER-NEXT: call @_internal_twice
func.func private @caller(%a: !COO) -> !COO {
  %result = call @twice(%a) : (!COO) -> !COO
  return %result : !COO
}

func.func private @wrapper_of_twice(!Positions, !Coordinates, !Values, !Positions, !Coordinates,
                                    !Values) -> (!Positions, !Coordinates, !Values)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %positions = arith.constant dense<[0, 2]> : tensor<2xindex>
  %coordinates = arith.constant dense<[[0, 1], [2, 2]]> : tensor<2x2xindex>
  %values = arith.constant dense<[1.5, 4.0]> : tensor<2xf64>
  %p = tensor.cast %positions : tensor<2xindex> to !Positions
  %c = tensor.cast %coordinates : tensor<2x2xindex> to !Coordinates
  %v = tensor.cast %values : tensor<2xf64> to !Values
  %p_room = tensor.empty(%c2) : !Positions
  %c_room = tensor.empty(%c2) : !Coordinates
  %v_room = tensor.empty(%c2) : !Values
  %out:3 = call @wrapper_of_twice(%p, %c, %v, %p_room, %c_room, %v_room)
      : (!Positions, !Coordinates, !Values, !Positions, !Coordinates, !Values)
      -> (!Positions, !Coordinates, !Values)
  // CHECK: ( ( 0, 1 ), ( 2, 2 ) )
  %points = vector.transfer_read %out#1[%c0, %c0], %c0 : !Coordinates, vector<2x2xindex>
  vector.print %points : vector<2x2xindex>
  // CHECK-NEXT: ( 3, 8 )
  %sums = vector.transfer_read %out#2[%c0], %zero : !Values, vector<2xf64>
  vector.print %sums : vector<2xf64>
  return
}

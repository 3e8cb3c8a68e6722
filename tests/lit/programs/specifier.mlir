// A storage specifier keeps each of its numbers across a call.
// RUN: %run %s | FileCheck %s --match-full-lines

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

func.func private @show(%s: !sparse_tensor.storage_specifier<#CSR>) {
  %n0 = sparse_tensor.storage_specifier.get %s lvl_sz at 1 : !sparse_tensor.storage_specifier<#CSR>
  vector.print %n0 : index
  %n1 = sparse_tensor.storage_specifier.get %s pos_mem_sz at 1 : !sparse_tensor.storage_specifier<#CSR>
  vector.print %n1 : index
  %n2 = sparse_tensor.storage_specifier.get %s crd_mem_sz at 1 : !sparse_tensor.storage_specifier<#CSR>
  vector.print %n2 : index
  %n3 = sparse_tensor.storage_specifier.get %s val_mem_sz : !sparse_tensor.storage_specifier<#CSR>
  vector.print %n3 : index
  return
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %s0 = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#CSR>
  %s1 = sparse_tensor.storage_specifier.set %s0 lvl_sz at 1 with %c5 : !sparse_tensor.storage_specifier<#CSR>
  %s2 = sparse_tensor.storage_specifier.set %s1 pos_mem_sz at 1 with %c6 : !sparse_tensor.storage_specifier<#CSR>
  %s3 = sparse_tensor.storage_specifier.set %s2 crd_mem_sz at 1 with %c7 : !sparse_tensor.storage_specifier<#CSR>
  %s4 = sparse_tensor.storage_specifier.set %s3 val_mem_sz with %c8 : !sparse_tensor.storage_specifier<#CSR>
  call @show(%s4) : (!sparse_tensor.storage_specifier<#CSR>) -> ()
  return
}

// CHECK: 5
// CHECK-NEXT: 6
// CHECK-NEXT: 7
// CHECK-NEXT: 8

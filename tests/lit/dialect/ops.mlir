// Ops without regions print as MLIR prints them, and read back.
// RUN: tenuis-opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: tenuis-opt %t | diff - %t
// RUN: tenuis-opt %s --mlir-print-op-generic > %t.generic
// RUN: mlir-opt %s --mlir-print-op-generic | diff - %t.generic
// RUN: tenuis-opt %t.generic | diff - %t

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
#COO = #sparse_tensor.encoding<{
  map = (i, j) -> (i : compressed(nonunique), j : singleton), posWidth = 16, crdWidth = 8
}>
#Unordered = #sparse_tensor.encoding<{
  map = (i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered)),
  posWidth = 16, crdWidth = 8
}>
#SoA = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton(soa)) }>
#Batch = #sparse_tensor.encoding<{ map = (i, j) -> (i : batch, j : compressed) }>
#Blocks = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 2 : dense, i mod 2 : compressed) }>
#Slice = #sparse_tensor.encoding<{
  map = (i : #sparse_tensor<slice(?, 4, ?)>, j) -> (i : dense, j : compressed)
}>
!CSR = tensor<4x8xf32, #CSR>
!COO = tensor<4x8xf32, #COO>
!SoA = tensor<4x8xf32, #SoA>
!Batch = tensor<4x8xf32, #Batch>
!Slice = tensor<4x8xf32, #Slice>
!Indices = tensor<3xindex>
!Specifier = !sparse_tensor.storage_specifier<#CSR>
!SliceSpecifier = !sparse_tensor.storage_specifier<#Slice>

func.func @files(%name: !llvm.ptr) -> i1 {
  %0 = sparse_tensor.new %name {note} : !llvm.ptr to !CSR
  sparse_tensor.out %0, %name : !CSR, !llvm.ptr
  sparse_tensor.print %0 : !CSR
  %1 = sparse_tensor.has_runtime_library
  return %1 : i1
}

func.func @arrays(%p: tensor<2xi16>, %c: tensor<3x2xi8>, %i: !Indices, %v: tensor<3xf32>) {
  %0 = sparse_tensor.assemble (%p, %c), %v : (tensor<2xi16>, tensor<3x2xi8>), tensor<3xf32> to !COO
  %1 = sparse_tensor.assemble (%i, %i, %i), %v : (!Indices, !Indices, !Indices), tensor<3xf32> to !SoA
  %2:6 = sparse_tensor.disassemble %0 : !COO
      out_lvls(%p, %c : tensor<2xi16>, tensor<3x2xi8>) out_vals(%v : tensor<3xf32>)
      -> (tensor<2xi16>, tensor<3x2xi8>), tensor<3xf32>, (index, i32), tensor<i64>
  return
}

func.func @restructure(%t: !CSR, %d: tensor<4x8xf32>, %u: tensor<4x8xf32, #Unordered>,
                       %b: tensor<8xf32, #Blocks>) {
  %0 = sparse_tensor.convert %d : tensor<4x8xf32> to tensor<?x8xf64, #CSC>
  %1 = sparse_tensor.convert %t : !CSR to tensor<4x8xf32>
  %2 = sparse_tensor.reinterpret_map %t : !CSR to tensor<8x4xf32, #CSC>
  %3 = sparse_tensor.reinterpret_map %b : tensor<8xf32, #Blocks> to tensor<4x2xf32, #CSR>
  %4 = sparse_tensor.concatenate %t, %d {dimension = 1 : index}
      : !CSR, tensor<4x8xf32> to tensor<?x16xf32, #CSC>
  %5 = sparse_tensor.reorder_coo quick_sort %u : tensor<4x8xf32, #Unordered> to !COO
  return
}

func.func @workspace(%t: !CSR, %i: index) {
  %v, %f, %a, %n = sparse_tensor.expand %t : !CSR to memref<?xf32>, memref<?xi1>, memref<?xindex>
  %0 = sparse_tensor.compress %v, %f, %a, %n into %t[%i]
      : memref<?xf32>, memref<?xi1>, memref<?xindex>, !CSR
  %1 = sparse_tensor.load %0 hasInserts : !CSR
  %2 = sparse_tensor.load %1 : !CSR
  return
}

func.func @views(%t: !COO, %s: !SoA, %b: !Batch) {
  %0 = sparse_tensor.positions %t {level = 0 : index} : !COO to memref<?xi16>
  %1 = sparse_tensor.coordinates %t {level = 0 : index} : !COO to memref<?xi8, strided<[?], offset: ?>>
  %2 = sparse_tensor.coordinates %s {level = 1 : index} : !SoA to memref<?xindex>
  %3 = sparse_tensor.coordinates_buffer %t : !COO to memref<?xi8>
  %4 = sparse_tensor.values %t : !COO to memref<?xf32>
  %5 = sparse_tensor.positions %b {level = 1 : index} : !Batch to memref<4x?xindex>
  %6 = sparse_tensor.values %b : !Batch to memref<4x?xf32>
  return
}

func.func @numbers(%t: !Slice, %i: index) {
  %0 = sparse_tensor.number_of_entries %t : !Slice
  %1 = sparse_tensor.lvl %t, %i : !Slice
  %2 = sparse_tensor.slice.offset %t at 0 : !Slice
  %3 = sparse_tensor.slice.stride %t at 1 : !Slice
  %4:2 = sparse_tensor.crd_translate dim_to_lvl [%i] as #Blocks : index, index
  %5 = sparse_tensor.crd_translate lvl_to_dim [%i, %i] as #Blocks : index
  return
}

func.func @specifiers(%n: index) {
  %0 = sparse_tensor.storage_specifier.init : !Specifier
  %1 = sparse_tensor.storage_specifier.set %0 lvl_sz at 0 with %n : !Specifier
  %2 = sparse_tensor.storage_specifier.set %1 val_mem_sz with %n : !Specifier
  %3 = sparse_tensor.storage_specifier.get %2 pos_mem_sz at 1 : !Specifier
  %4 = sparse_tensor.storage_specifier.get %2 crd_mem_sz at 1 : !Specifier
  %5 = sparse_tensor.storage_specifier.init with %2 : from !Specifier to !SliceSpecifier
  %6 = sparse_tensor.storage_specifier.set %5 dim_offset at 0 with %n : !SliceSpecifier
  %7 = sparse_tensor.storage_specifier.get %6 dim_stride at 1 : !SliceSpecifier
  return
}

#swap = affine_map<(i, j) -> (j, i)>
func.func @buffers(%n: index, %b: memref<?xindex>, %k: memref<12xi32>, %y: memref<4xf32>) {
  %0:2 = sparse_tensor.push_back %n, %b, %n : index, memref<?xindex>, index
  %1:2 = sparse_tensor.push_back inbounds %n, %b, %n, %n : index, memref<?xindex>, index, index
  %four = arith.constant 4 : index
  sparse_tensor.sort hybrid_quick_sort %n, %b {perm_map = #swap} : memref<?xindex>
  sparse_tensor.sort heap_sort %n, %b {perm_map = #swap, ny = 0 : index} : memref<?xindex>
  sparse_tensor.sort insertion_sort_stable %four, %k jointly %y, %b {perm_map = #swap, ny = 1 : index}
      : memref<12xi32> jointly memref<4xf32>, memref<?xindex>
  return
}

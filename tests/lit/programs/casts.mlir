// Every cast of arith on a sparse operand, and values of every width.
// RUN: %run %s | FileCheck %s --match-full-lines
// RUN: env TENUIS_CPU=x86-64 %run %s | FileCheck %s --match-full-lines

#SV = #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>

module @casts {
  // CHECK-LABEL: casts
  // CHECK-NEXT: ( 0, -3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 4.29497e+09, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, -3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 253, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, -3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 1077936128, 0, 1120403456, 0, 1088421888 )
  // CHECK-NEXT: ( 0, 18446744073709551613, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  // CHECK-NEXT: ( 0, 3, 0, 100, 0, 7 )
  func.func @casts() {
    vector.print str "casts\n"
    %1 = arith.constant dense<[0, -3, 0, 100, 0, 7]> : tensor<6xi32>
    %2 = sparse_tensor.convert %1 : tensor<6xi32> to tensor<6xi32, #SV>
    %3 = arith.constant dense<[0.0, 3.0, 0.0, 100.0, 0.0, 7.0]> : tensor<6xf32>
    %4 = sparse_tensor.convert %3 : tensor<6xf32> to tensor<6xf32, #SV>
    %5 = arith.constant dense<[0.0, 3.0, 0.0, 100.0, 0.0, 7.0]> : tensor<6xf64>
    %6 = sparse_tensor.convert %5 : tensor<6xf64> to tensor<6xf64, #SV>
    %7 = arith.constant dense<[0, -3, 0, 100, 0, 7]> : tensor<6xi8>
    %8 = sparse_tensor.convert %7 : tensor<6xi8> to tensor<6xi8, #SV>
    %9 = arith.constant dense<[0.0, 3.0, 0.0, 100.0, 0.0, 7.0]> : tensor<6xf16>
    %10 = sparse_tensor.convert %9 : tensor<6xf16> to tensor<6xf16, #SV>
    %11 = arith.constant dense<[0.0, 3.0, 0.0, 100.0, 0.0, 7.0]> : tensor<6xbf16>
    %12 = sparse_tensor.convert %11 : tensor<6xbf16> to tensor<6xbf16, #SV>
    %13 = arith.constant dense<0.0> : tensor<6xf32>
    %14 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%2 : tensor<6xi32, #SV>) outs(%13 : tensor<6xf32>) {
    ^bb0(%a: i32, %old: f32):
      %new = arith.sitofp %a : i32 to f32
      linalg.yield %new : f32
    } -> tensor<6xf32>
    %15 = arith.constant 0 : index
    %16 = arith.constant 0.0 : f32
    %17 = vector.transfer_read %14[%15], %16 : tensor<6xf32>, vector<6xf32>
    vector.print %17 : vector<6xf32>
    %18 = arith.constant dense<0.0> : tensor<6xf32>
    %19 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%2 : tensor<6xi32, #SV>) outs(%18 : tensor<6xf32>) {
    ^bb0(%a: i32, %old: f32):
      %new = arith.uitofp %a : i32 to f32
      linalg.yield %new : f32
    } -> tensor<6xf32>
    %20 = arith.constant 0 : index
    %21 = arith.constant 0.0 : f32
    %22 = vector.transfer_read %19[%20], %21 : tensor<6xf32>, vector<6xf32>
    vector.print %22 : vector<6xf32>
    %23 = arith.constant dense<0> : tensor<6xi32>
    %24 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%23 : tensor<6xi32>) {
    ^bb0(%a: f32, %old: i32):
      %new = arith.fptosi %a : f32 to i32
      linalg.yield %new : i32
    } -> tensor<6xi32>
    %25 = arith.constant 0 : index
    %26 = arith.constant 0 : i32
    %27 = vector.transfer_read %24[%25], %26 : tensor<6xi32>, vector<6xi32>
    vector.print %27 : vector<6xi32>
    %28 = arith.constant dense<0> : tensor<6xi32>
    %29 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%28 : tensor<6xi32>) {
    ^bb0(%a: f32, %old: i32):
      %new = arith.fptoui %a : f32 to i32
      linalg.yield %new : i32
    } -> tensor<6xi32>
    %30 = arith.constant 0 : index
    %31 = arith.constant 0 : i32
    %32 = vector.transfer_read %29[%30], %31 : tensor<6xi32>, vector<6xi32>
    vector.print %32 : vector<6xi32>
    %33 = arith.constant dense<0.0> : tensor<6xf64>
    %34 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%33 : tensor<6xf64>) {
    ^bb0(%a: f32, %old: f64):
      %new = arith.extf %a : f32 to f64
      linalg.yield %new : f64
    } -> tensor<6xf64>
    %35 = arith.constant 0 : index
    %36 = arith.constant 0.0 : f64
    %37 = vector.transfer_read %34[%35], %36 : tensor<6xf64>, vector<6xf64>
    vector.print %37 : vector<6xf64>
    %38 = arith.constant dense<0.0> : tensor<6xf32>
    %39 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%6 : tensor<6xf64, #SV>) outs(%38 : tensor<6xf32>) {
    ^bb0(%a: f64, %old: f32):
      %new = arith.truncf %a : f64 to f32
      linalg.yield %new : f32
    } -> tensor<6xf32>
    %40 = arith.constant 0 : index
    %41 = arith.constant 0.0 : f32
    %42 = vector.transfer_read %39[%40], %41 : tensor<6xf32>, vector<6xf32>
    vector.print %42 : vector<6xf32>
    %43 = arith.constant dense<0> : tensor<6xi32>
    %44 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%8 : tensor<6xi8, #SV>) outs(%43 : tensor<6xi32>) {
    ^bb0(%a: i8, %old: i32):
      %new = arith.extsi %a : i8 to i32
      linalg.yield %new : i32
    } -> tensor<6xi32>
    %45 = arith.constant 0 : index
    %46 = arith.constant 0 : i32
    %47 = vector.transfer_read %44[%45], %46 : tensor<6xi32>, vector<6xi32>
    vector.print %47 : vector<6xi32>
    %48 = arith.constant dense<0> : tensor<6xi32>
    %49 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%8 : tensor<6xi8, #SV>) outs(%48 : tensor<6xi32>) {
    ^bb0(%a: i8, %old: i32):
      %new = arith.extui %a : i8 to i32
      linalg.yield %new : i32
    } -> tensor<6xi32>
    %50 = arith.constant 0 : index
    %51 = arith.constant 0 : i32
    %52 = vector.transfer_read %49[%50], %51 : tensor<6xi32>, vector<6xi32>
    vector.print %52 : vector<6xi32>
    %53 = arith.constant dense<0> : tensor<6xi8>
    %54 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%2 : tensor<6xi32, #SV>) outs(%53 : tensor<6xi8>) {
    ^bb0(%a: i32, %old: i8):
      %new = arith.trunci %a : i32 to i8
      linalg.yield %new : i8
    } -> tensor<6xi8>
    %55 = arith.constant 0 : index
    %56 = arith.constant 0 : i8
    %57 = vector.transfer_read %54[%55], %56 : tensor<6xi8>, vector<6xi8>
    vector.print %57 : vector<6xi8>
    %58 = arith.constant dense<0> : tensor<6xi32>
    %59 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%58 : tensor<6xi32>) {
    ^bb0(%a: f32, %old: i32):
      %new = arith.bitcast %a : f32 to i32
      linalg.yield %new : i32
    } -> tensor<6xi32>
    %60 = arith.constant 0 : index
    %61 = arith.constant 0 : i32
    %62 = vector.transfer_read %59[%60], %61 : tensor<6xi32>, vector<6xi32>
    vector.print %62 : vector<6xi32>
    %63 = arith.constant dense<0> : tensor<6xindex>
    %64 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%2 : tensor<6xi32, #SV>) outs(%63 : tensor<6xindex>) {
    ^bb0(%a: i32, %old: index):
      %new = arith.index_cast %a : i32 to index
      linalg.yield %new : index
    } -> tensor<6xindex>
    %65 = arith.constant 0 : index
    %66 = arith.constant 0 : index
    %67 = vector.transfer_read %64[%65], %66 : tensor<6xindex>, vector<6xindex>
    vector.print %67 : vector<6xindex>
    %68 = arith.constant dense<0.0> : tensor<6xf16>
    %69 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%68 : tensor<6xf16>) {
    ^bb0(%a: f32, %old: f16):
      %new = arith.truncf %a : f32 to f16
      linalg.yield %new : f16
    } -> tensor<6xf16>
    %70 = arith.constant 0 : index
    %71 = arith.constant 0.0 : f16
    %72 = vector.transfer_read %69[%70], %71 : tensor<6xf16>, vector<6xf16>
    vector.print %72 : vector<6xf16>
    %73 = arith.constant dense<0.0> : tensor<6xf16>
    %74 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%6 : tensor<6xf64, #SV>) outs(%73 : tensor<6xf16>) {
    ^bb0(%a: f64, %old: f16):
      %new = arith.truncf %a : f64 to f16
      linalg.yield %new : f16
    } -> tensor<6xf16>
    %75 = arith.constant 0 : index
    %76 = arith.constant 0.0 : f16
    %77 = vector.transfer_read %74[%75], %76 : tensor<6xf16>, vector<6xf16>
    vector.print %77 : vector<6xf16>
    %78 = arith.constant dense<0.0> : tensor<6xbf16>
    %79 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%4 : tensor<6xf32, #SV>) outs(%78 : tensor<6xbf16>) {
    ^bb0(%a: f32, %old: bf16):
      %new = arith.truncf %a : f32 to bf16
      linalg.yield %new : bf16
    } -> tensor<6xbf16>
    %80 = arith.constant 0 : index
    %81 = arith.constant 0.0 : bf16
    %82 = vector.transfer_read %79[%80], %81 : tensor<6xbf16>, vector<6xbf16>
    vector.print %82 : vector<6xbf16>
    %83 = arith.constant dense<0.0> : tensor<6xf32>
    %84 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%10 : tensor<6xf16, #SV>) outs(%83 : tensor<6xf32>) {
    ^bb0(%a: f16, %old: f32):
      %new = arith.extf %a : f16 to f32
      linalg.yield %new : f32
    } -> tensor<6xf32>
    %85 = arith.constant 0 : index
    %86 = arith.constant 0.0 : f32
    %87 = vector.transfer_read %84[%85], %86 : tensor<6xf32>, vector<6xf32>
    vector.print %87 : vector<6xf32>
    %88 = arith.constant dense<0.0> : tensor<6xf32>
    %89 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%12 : tensor<6xbf16, #SV>) outs(%88 : tensor<6xf32>) {
    ^bb0(%a: bf16, %old: f32):
      %new = arith.extf %a : bf16 to f32
      linalg.yield %new : f32
    } -> tensor<6xf32>
    %90 = arith.constant 0 : index
    %91 = arith.constant 0.0 : f32
    %92 = vector.transfer_read %89[%90], %91 : tensor<6xf32>, vector<6xf32>
    vector.print %92 : vector<6xf32>
    bufferization.dealloc_tensor %2 : tensor<6xi32, #SV>
    bufferization.dealloc_tensor %4 : tensor<6xf32, #SV>
    bufferization.dealloc_tensor %6 : tensor<6xf64, #SV>
    bufferization.dealloc_tensor %8 : tensor<6xi8, #SV>
    bufferization.dealloc_tensor %10 : tensor<6xf16, #SV>
    bufferization.dealloc_tensor %12 : tensor<6xbf16, #SV>
    bufferization.dealloc_tensor %14 : tensor<6xf32>
    bufferization.dealloc_tensor %19 : tensor<6xf32>
    bufferization.dealloc_tensor %24 : tensor<6xi32>
    bufferization.dealloc_tensor %29 : tensor<6xi32>
    bufferization.dealloc_tensor %34 : tensor<6xf64>
    bufferization.dealloc_tensor %39 : tensor<6xf32>
    bufferization.dealloc_tensor %44 : tensor<6xi32>
    bufferization.dealloc_tensor %49 : tensor<6xi32>
    bufferization.dealloc_tensor %54 : tensor<6xi8>
    bufferization.dealloc_tensor %59 : tensor<6xi32>
    bufferization.dealloc_tensor %64 : tensor<6xindex>
    bufferization.dealloc_tensor %69 : tensor<6xf16>
    bufferization.dealloc_tensor %74 : tensor<6xf16>
    bufferization.dealloc_tensor %79 : tensor<6xbf16>
    bufferization.dealloc_tensor %84 : tensor<6xf32>
    bufferization.dealloc_tensor %89 : tensor<6xf32>
    return
  }

  // CHECK-LABEL: values
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 3
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 3 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 3 )
  // CHECK-NEXT: values : ( 7, 2, 2 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 5 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 2, 4, 5 )
  // CHECK-NEXT: values : ( 7, 13, 10, 5, 4 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 5
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 5 )
  // CHECK-NEXT: crd[0] : ( 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( 5, 17, 5, 8, 9 )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 6
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 6 )
  // CHECK-NEXT: crd[0] : ( 0, 1, 2, 3, 4, 5 )
  // CHECK-NEXT: values : ( ( 10, 2 ), ( 9, 2 ), ( 3, 1 ), ( 12, 2 ), ( 8, 2 ), ( 9, 1 ) )
  // CHECK-NEXT: ----
  // CHECK-NEXT: ---- Sparse Tensor ----
  // CHECK-NEXT: nse = 0
  // CHECK-NEXT: dim = ( 6 )
  // CHECK-NEXT: lvl = ( 6 )
  // CHECK-NEXT: pos[0] : ( 0, 0 )
  // CHECK-NEXT: crd[0] : (  )
  // CHECK-NEXT: values : (  )
  // CHECK-NEXT: ----
  func.func @values() {
    vector.print str "values\n"
    %1 = arith.constant dense<[7.0, 0.0, 0.0, 0.0, 0.0, 0.0]> : tensor<6xf16>
    %2 = sparse_tensor.convert %1 : tensor<6xf16> to tensor<6xf16, #SV>
    %3 = arith.constant dense<[0.0, 2.0, 0.0, 2.0, 0.0, 0.0]> : tensor<6xf16>
    %4 = sparse_tensor.convert %3 : tensor<6xf16> to tensor<6xf16, #SV>
    %5 = tensor.empty() : tensor<6xf16, #SV>
    %6 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%2, %4 : tensor<6xf16, #SV>, tensor<6xf16, #SV>) outs(%5 : tensor<6xf16, #SV>) {
    ^bb0(%a: f16, %b: f16, %old: f16):
      %new = arith.addf %a, %b : f16
      linalg.yield %new : f16
    } -> tensor<6xf16, #SV>
    sparse_tensor.print %6 : tensor<6xf16, #SV>
    %7 = arith.constant dense<[3.0, 7.0, 6.0, 0.0, 5.0, 4.0]> : tensor<6xbf16>
    %8 = sparse_tensor.convert %7 : tensor<6xbf16> to tensor<6xbf16, #SV>
    %9 = arith.constant dense<[4.0, 6.0, 4.0, 0.0, 0.0, 0.0]> : tensor<6xbf16>
    %10 = sparse_tensor.convert %9 : tensor<6xbf16> to tensor<6xbf16, #SV>
    %11 = tensor.empty() : tensor<6xbf16, #SV>
    %12 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%8, %10 : tensor<6xbf16, #SV>, tensor<6xbf16, #SV>) outs(%11 : tensor<6xbf16, #SV>) {
    ^bb0(%a: bf16, %b: bf16, %old: bf16):
      %new = arith.addf %a, %b : bf16
      linalg.yield %new : bf16
    } -> tensor<6xbf16, #SV>
    sparse_tensor.print %12 : tensor<6xbf16, #SV>
    %13 = arith.constant dense<[0, 4, 9, 0, 8, 9]> : tensor<6xi16>
    %14 = sparse_tensor.convert %13 : tensor<6xi16> to tensor<6xi16, #SV>
    %15 = arith.constant dense<[0, 1, 8, 5, 0, 0]> : tensor<6xi16>
    %16 = sparse_tensor.convert %15 : tensor<6xi16> to tensor<6xi16, #SV>
    %17 = tensor.empty() : tensor<6xi16, #SV>
    %18 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%14, %16 : tensor<6xi16, #SV>, tensor<6xi16, #SV>) outs(%17 : tensor<6xi16, #SV>) {
    ^bb0(%a: i16, %b: i16, %old: i16):
      %new = arith.addi %a, %b : i16
      linalg.yield %new : i16
    } -> tensor<6xi16, #SV>
    sparse_tensor.print %18 : tensor<6xi16, #SV>
    %19 = arith.constant dense<[(5.0, 1.0), (6.0, 1.0), (0.0, 0.0), (9.0, 1.0), (7.0, 1.0), (9.0, 1.0)]> : tensor<6xcomplex<f32>>
    %20 = sparse_tensor.convert %19 : tensor<6xcomplex<f32>> to tensor<6xcomplex<f32>, #SV>
    %21 = arith.constant dense<[(5.0, 1.0), (3.0, 1.0), (3.0, 1.0), (3.0, 1.0), (1.0, 1.0), (0.0, 0.0)]> : tensor<6xcomplex<f32>>
    %22 = sparse_tensor.convert %21 : tensor<6xcomplex<f32>> to tensor<6xcomplex<f32>, #SV>
    %23 = tensor.empty() : tensor<6xcomplex<f32>, #SV>
    %24 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%20, %22 : tensor<6xcomplex<f32>, #SV>, tensor<6xcomplex<f32>, #SV>) outs(%23 : tensor<6xcomplex<f32>, #SV>) {
    ^bb0(%a: complex<f32>, %b: complex<f32>, %old: complex<f32>):
      %new = complex.add %a, %b : complex<f32>
      linalg.yield %new : complex<f32>
    } -> tensor<6xcomplex<f32>, #SV>
    sparse_tensor.print %24 : tensor<6xcomplex<f32>, #SV>
    %25 = arith.constant dense<[(0.0, 0.0), (6.0, 1.0), (5.0, 1.0), (0.0, 0.0), (0.0, 0.0), (0.0, 0.0)]> : tensor<6xcomplex<f64>>
    %26 = sparse_tensor.convert %25 : tensor<6xcomplex<f64>> to tensor<6xcomplex<f64>, #SV>
    %27 = arith.constant dense<[(0.0, 0.0), (0.0, 0.0), (0.0, 0.0), (8.0, 1.0), (6.0, 1.0), (0.0, 0.0)]> : tensor<6xcomplex<f64>>
    %28 = sparse_tensor.convert %27 : tensor<6xcomplex<f64>> to tensor<6xcomplex<f64>, #SV>
    %29 = tensor.empty() : tensor<6xcomplex<f64>, #SV>
    %30 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                    iterator_types = ["parallel"]}
      ins(%26, %28 : tensor<6xcomplex<f64>, #SV>, tensor<6xcomplex<f64>, #SV>) outs(%29 : tensor<6xcomplex<f64>, #SV>) {
    ^bb0(%a: complex<f64>, %b: complex<f64>, %old: complex<f64>):
      %new = complex.mul %a, %b : complex<f64>
      linalg.yield %new : complex<f64>
    } -> tensor<6xcomplex<f64>, #SV>
    sparse_tensor.print %30 : tensor<6xcomplex<f64>, #SV>
    bufferization.dealloc_tensor %2 : tensor<6xf16, #SV>
    bufferization.dealloc_tensor %4 : tensor<6xf16, #SV>
    bufferization.dealloc_tensor %6 : tensor<6xf16, #SV>
    bufferization.dealloc_tensor %8 : tensor<6xbf16, #SV>
    bufferization.dealloc_tensor %10 : tensor<6xbf16, #SV>
    bufferization.dealloc_tensor %12 : tensor<6xbf16, #SV>
    bufferization.dealloc_tensor %14 : tensor<6xi16, #SV>
    bufferization.dealloc_tensor %16 : tensor<6xi16, #SV>
    bufferization.dealloc_tensor %18 : tensor<6xi16, #SV>
    bufferization.dealloc_tensor %20 : tensor<6xcomplex<f32>, #SV>
    bufferization.dealloc_tensor %22 : tensor<6xcomplex<f32>, #SV>
    bufferization.dealloc_tensor %24 : tensor<6xcomplex<f32>, #SV>
    bufferization.dealloc_tensor %26 : tensor<6xcomplex<f64>, #SV>
    bufferization.dealloc_tensor %28 : tensor<6xcomplex<f64>, #SV>
    bufferization.dealloc_tensor %30 : tensor<6xcomplex<f64>, #SV>
    return
  }

  // CHECK-LABEL: bits
  // CHECK-NEXT: ( 0, 1088421888, 1073741824, 1077936128 )
  func.func @bits() {
    vector.print str "bits\n"
    %1 = arith.constant dense<[0.0, 7.0, 2.0, 3.0]> : tensor<4xf32>
    %2 = sparse_tensor.convert %1 : tensor<4xf32> to tensor<4xf32, #SV>
    %3 = sparse_tensor.convert %2 : tensor<4xf32, #SV> to tensor<4xf32>
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %read = vector.transfer_read %3[%c0], %pad : tensor<4xf32>, vector<4xf32>
    %bits = vector.bitcast %read : vector<4xf32> to vector<4xi32>
    vector.print %bits : vector<4xi32>
    bufferization.dealloc_tensor %2 : tensor<4xf32, #SV>
    bufferization.dealloc_tensor %3 : tensor<4xf32>
    return
  }

  func.func @main() {
    call @casts() : () -> ()
    call @values() : () -> ()
    call @bits() : () -> ()
    return
  }
}

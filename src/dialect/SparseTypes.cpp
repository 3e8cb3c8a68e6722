// The storage specifier, iteration space and iterator types.

#include "dialect/SparseLevelRange.h"
#include "dialect/SparseTensor.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#define GET_TYPEDEF_CLASSES
#include "dialect/SparseTypes.cpp.inc"

namespace tenuis::sparse {

using namespace mlir;

void SparseTensorDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialect/SparseTypes.cpp.inc"
      >();
}

StorageSpecifierType StorageSpecifierType::get(MLIRContext *context, EncodingAttr encoding) {
  SmallVector<LevelType> types(encoding.getLvlTypes());
  for (LevelType &type : types)
    type.unique = type.ordered = true;
  auto identity = AffineMap::getMultiDimIdentityMap(encoding.getLvlRank(), context);
  // Without an inverse this differs from every tensor's encoding, so it gets an alias of its own,
  // as it does in MLIR.
  return Base::get(context, EncodingAttr::get(context, types, identity, AffineMap(), 0, 0, {}, {},
                                              encoding.getDimSlices()));
}

StorageSpecifierType StorageSpecifierType::getChecked(function_ref<InFlightDiagnostic()> emitError,
                                                      MLIRContext *context, EncodingAttr encoding) {
  return succeeded(verifyInvariants(emitError, encoding)) ? get(context, encoding) : nullptr;
}

IteratorType IterSpaceType::getIteratorType() const {
  return IteratorType::get(getContext(), getEncoding(), getLoLvl(), getHiLvl());
}

ParseResult parseLevelRange(AsmParser &parser, uint64_t &first, uint64_t &end) {
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseInteger(first))
    return failure();
  end = first + 1;
  if (succeeded(parser.parseOptionalKeyword("to")) && parser.parseInteger(end))
    return failure();
  if (end <= first)
    return parser.emitError(start) << "there are no levels from " << first << " up to " << end;
  return success();
}

void printLevelRange(AsmPrinter &printer, uint64_t first, uint64_t end) {
  printer << first;
  if (end != first + 1)
    printer << " to " << end;
}

} // namespace tenuis::sparse

// Reads the level types and ops of LLVM 15 and 16 into today's, and explains other old names.

#include "dialect/EncodingFields.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSwitch.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

std::optional<LevelType> levelTypeNamed(StringRef name) {
  LevelType type;
  type.ordered = !name.consume_back("-no");
  type.unique = !name.consume_back("-nu");
  if (!llvm::is_contained({"dense", "compressed", "singleton"}, name))
    return std::nullopt;
  type.kind = parseLevelKind(name).value_or(LevelKind::Dense);
  return type;
}

// %tensor {dimension = n : index} : type to type
template <typename Today>
ParseResult parseBufferOp(OpAsmParser &parser, OperationState &state) {
  SMLoc start = parser.getCurrentLocation();
  OpAsmParser::UnresolvedOperand tensor;
  Type tensorType;
  if (parser.parseOperand(tensor) || parser.parseOptionalAttrDict(state.attributes))
    return failure();
  Attribute level = state.attributes.erase("dimension");
  if (!isa_and_present<IntegerAttr>(level))
    return parser.emitError(start) << "needs its level as '{dimension = n : index}'";
  state.name = OperationName(Today::getOperationName(), parser.getContext());
  state.attributes.set("level", level);
  return failure(parser.parseColonType(tensorType) ||
                 parser.parseKeywordType("to", state.types.emplace_back()) ||
                 parser.resolveOperand(tensor, tensorType, state.operands));
}

// %value into %tensor[level coordinates] : type
ParseResult parseInsert(OpAsmParser &parser, OperationState &state) {
  SMLoc start = parser.getCurrentLocation();
  OpAsmParser::UnresolvedOperand value, tensor;
  SmallVector<OpAsmParser::UnresolvedOperand> coordinates;
  RankedTensorType type;
  if (parser.parseOperand(value) || parser.parseKeyword("into") || parser.parseOperand(tensor) ||
      parser.parseOperandList(coordinates, AsmParser::Delimiter::Square) ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  EncodingAttr encoding = encodingOf(type);
  if (!encoding || !encoding.getDimToLvl().isPermutation())
    return parser.emitError(start) << "needs a sparse tensor whose levels permute its dimensions; "
                                   << "use 'tensor.insert' for " << type;
  if (coordinates.size() != encoding.getLvlRank())
    return parser.emitError(start) << "needs a coordinate for each of " << encoding.getLvlRank()
                                   << " levels, but has " << coordinates.size();
  state.name = OperationName(tensor::InsertOp::getOperationName(), parser.getContext());
  state.addTypes(type);
  auto indices = llvm::map_to_vector(llvm::seq(encoding.getDimRank()), [&](unsigned dimension) {
    return coordinates[encoding.getLvlToDim().getDimPosition(dimension)];
  });
  return failure(
      parser.resolveOperand(value, type.getElementType(), state.operands) ||
      parser.resolveOperand(tensor, type, state.operands) ||
      parser.resolveOperands(indices, parser.getBuilder().getIndexType(), state.operands));
}

StringRef successorOf(StringRef name) {
  name.consume_front("sparse_tensor.");
  return llvm::StringSwitch<StringRef>(name)
      .Case("init", "tensor.empty")
      .Case("release", "bufferization.dealloc_tensor")
      .Case("lex_insert", "tensor.insert")
      .Case("tensor", "sparse_tensor.load")
      .Case("indices_buffer", "sparse_tensor.coordinates_buffer")
      .Case("sort_coo", "sparse_tensor.sort")
      .Case("pack", "sparse_tensor.assemble")
      .Case("unpack", "sparse_tensor.disassemble")
      .Default({});
}

ParseResult refuseRetiredOp(OpAsmParser &parser, OperationState &state) {
  return parser.emitError(parser.getNameLoc())
         << "is an old spelling; use '" << successorOf(state.name.getStringRef()) << "'";
}

} // namespace

ParseResult parseLevelTypes2022(AsmParser &parser, EncodingFields &fields) {
  fields.levelTypes.clear();
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&]() -> ParseResult {
    SMLoc start = parser.getCurrentLocation();
    std::string name;
    if (parser.parseString(&name))
      return failure();
    std::optional<LevelType> type = levelTypeNamed(name);
    if (!type)
      return parser.emitError(start)
             << "'" << name << "' is not dense, compressed or singleton, with or without "
             << "-nu, -no or -nu-no; other levels need 'map = ...'";
    fields.levelTypes.push_back(*type);
    return success();
  });
}

std::optional<Dialect::ParseOpHook>
SparseTensorDialect::getParseOperationHook(StringRef name) const {
  if (name == "sparse_tensor.pointers")
    return ParseOpHook(parseBufferOp<PositionsOp>);
  if (name == "sparse_tensor.indices")
    return ParseOpHook(parseBufferOp<CoordinatesOp>);
  if (name == "sparse_tensor.insert")
    return ParseOpHook(parseInsert);
  if (!successorOf(name).empty())
    return ParseOpHook(refuseRetiredOp);
  return std::nullopt;
}

} // namespace tenuis::sparse

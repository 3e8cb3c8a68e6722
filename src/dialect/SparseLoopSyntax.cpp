// Reads and prints `iterate` and `coiterate`.

#include "dialect/SparseTensor.h"

#include "mlir/IR/Builders.h"

#include <bit>

namespace tenuis::sparse {

using namespace mlir;

namespace {

using Argument = OpAsmParser::Argument;
using Operand = OpAsmParser::UnresolvedOperand;
using Delimiter = AsmParser::Delimiter;

constexpr size_t maxSlots = 64;

/// A list such as `%a, _, %c`. Bit `n` of `named` is set if slot `n` is not `_`.
struct Slots {
  SmallVector<Argument> arguments;
  uint64_t named = 0;
  size_t size = 0;

  ParseResult parse(OpAsmParser &parser, Delimiter delimiter) {
    return parser.parseCommaSeparatedList(delimiter, [&]() -> ParseResult {
      size_t slot = size++;
      if (succeeded(parser.parseOptionalKeyword("_")))
        return success();
      if (slot >= maxSlots)
        return parser.emitError(parser.getCurrentLocation())
               << "can name only the first " << maxSlots << " places of a list";
      named |= uint64_t{1} << slot;
      return parser.parseArgument(arguments.emplace_back());
    });
  }
};

void printSlots(OpAsmPrinter &printer, uint64_t size, uint64_t named, ValueRange arguments) {
  auto next = arguments.begin();
  llvm::interleaveComma(llvm::seq(size), printer, [&](uint64_t slot) {
    if (slot < maxSlots && (named >> slot & 1))
      printer << *next++;
    else
      printer << "_";
  });
}

/// What the two loops share: `at(...) iter_args(...)`, and `-> types` after the spaces' types.
class LoopHeader {
public:
  LoopHeader(OpAsmParser &parser, OperationState &state) : parser_(parser), state_(state) {}

  ParseResult parseArguments() {
    if (succeeded(parser_.parseOptionalKeyword("at")) &&
        coordinates_.parse(parser_, Delimiter::Paren))
      return failure();
    for (Argument &coordinate : coordinates_.arguments)
      coordinate.type = parser_.getBuilder().getIndexType();
    state_.addAttribute("crdUsedLvls", parser_.getBuilder().getI64IntegerAttr(
                                           static_cast<int64_t>(coordinates_.named)));
    carries_ = succeeded(parser_.parseOptionalKeyword("iter_args"));
    return carries_ ? parser_.parseAssignmentList(carried_, inits_) : ParseResult(success());
  }

  /// Adds the initial values to the operands, so the spaces must be there already.
  ParseResult parseResults() {
    SMLoc start = parser_.getCurrentLocation();
    if (carries_ && parser_.parseArrowTypeList(state_.types))
      return failure();
    if (state_.types.size() != carried_.size())
      return parser_.emitError(start) << "carries " << carried_.size() << " values, but lists "
                                      << state_.types.size() << " types";
    for (auto [argument, type] : llvm::zip_equal(carried_, state_.types))
      argument.type = type;
    return parser_.resolveOperands(inits_, state_.types, start, state_.operands);
  }

  ParseResult parseBody(ArrayRef<Argument> iterators) {
    SmallVector<Argument> arguments = carried_;
    arguments.append(coordinates_.arguments);
    llvm::append_range(arguments, iterators);
    Region &body = *state_.addRegion();
    if (parser_.parseRegion(body, arguments))
      return failure();
    IterateOp::ensureTerminator(body, parser_.getBuilder(), state_.location);
    return success();
  }

private:
  OpAsmParser &parser_;
  OperationState &state_;
  Slots coordinates_;
  bool carries_ = false;
  SmallVector<Argument> carried_;
  SmallVector<Operand> inits_;
};

template <typename Loop>
void printArguments(OpAsmPrinter &printer, Loop loop, ValueRange coordinates, ValueRange carried) {
  if (!coordinates.empty()) {
    printer << " at(";
    printSlots(printer, loop.getSpaceDim(), loop.getCrdUsedLvls(), coordinates);
    printer << ")";
  }
  if (!carried.empty()) {
    printer << " iter_args(";
    llvm::interleaveComma(llvm::zip_equal(carried, loop.getInitArgs()), printer, [&](auto pair) {
      printer << std::get<0>(pair) << " = " << std::get<1>(pair);
    });
    printer << ")";
  }
}

void printBody(OpAsmPrinter &printer, Region &body) {
  printer << " ";
  printer.printRegion(body, /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/body.getParentOp()->getNumResults() != 0);
}

ParseResult parseSpaceType(OpAsmParser &parser, IterSpaceType &space) {
  SMLoc start = parser.getCurrentLocation();
  Type type;
  if (parser.parseType(type))
    return failure();
  space = dyn_cast<IterSpaceType>(type);
  if (!space)
    return parser.emitError(start) << "loops over a !sparse_tensor.iter_space, not " << type;
  return success();
}

} // namespace

ParseResult IterateOp::parse(OpAsmParser &parser, OperationState &state) {
  Argument iterator;
  Operand space;
  IterSpaceType type;
  LoopHeader header(parser, state);
  if (parser.parseArgument(iterator) || parser.parseKeyword("in") || parser.parseOperand(space) ||
      header.parseArguments() || parser.parseColon() || parseSpaceType(parser, type) ||
      parser.resolveOperand(space, type, state.operands) || header.parseResults())
    return failure();
  iterator.type = type.getIteratorType();
  return failure(header.parseBody(iterator) || parser.parseOptionalAttrDict(state.attributes));
}

// As in MLIR, the two loops show their discardable attributes in the generic form only.
void IterateOp::print(OpAsmPrinter &printer) {
  printer << " " << getIterator() << " in " << getIterSpace();
  printArguments(printer, *this, getCoordinates(), getCarried());
  printer << " : " << getIterSpace().getType() << " ";
  printer.printOptionalArrowTypeList(getResultTypes());
  printBody(printer, getRegion());
}

ParseResult CoIterateOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc start = parser.getCurrentLocation();
  SmallVector<Operand> spaces;
  SmallVector<IterSpaceType> types;
  LoopHeader header(parser, state);
  if (parser.parseOperandList(spaces, Delimiter::Paren) || header.parseArguments() ||
      parser.parseColon() ||
      parser.parseCommaSeparatedList(
          Delimiter::Paren, [&] { return parseSpaceType(parser, types.emplace_back()); }) ||
      parser.resolveOperands(spaces, types, start, state.operands) || header.parseResults())
    return failure();

  SmallVector<int64_t> cases;
  while (succeeded(parser.parseOptionalKeyword("case"))) {
    SMLoc caseStart = parser.getCurrentLocation();
    Slots iterators;
    if (iterators.parse(parser, Delimiter::None))
      return failure();
    if (iterators.size > spaces.size())
      return parser.emitError(caseStart)
             << "has " << spaces.size() << " spaces, but the case lists " << iterators.size;
    uint64_t rest = iterators.named;
    for (Argument &iterator : iterators.arguments) {
      iterator.type = types[std::countr_zero(rest)].getIteratorType();
      rest &= rest - 1;
    }
    cases.push_back(static_cast<int64_t>(iterators.named));
    if (header.parseBody(iterators.arguments))
      return failure();
  }
  Builder &builder = parser.getBuilder();
  state.addAttribute("cases", builder.getI64ArrayAttr(cases));
  state.addAttribute(getOperandSegmentSizeAttr(),
                     builder.getDenseI32ArrayAttr({static_cast<int32_t>(spaces.size()),
                                                   static_cast<int32_t>(state.types.size())}));
  return parser.parseOptionalAttrDict(state.attributes);
}

void CoIterateOp::print(OpAsmPrinter &printer) {
  printer << " (" << getIterSpaces() << ")";
  printArguments(printer, *this, getCoordinates(0), getCarried(0));
  printer << " : (" << getIterSpaces().getTypes() << ")";
  printer.printOptionalArrowTypeList(getResultTypes());
  for (unsigned index = 0; index < getNumRegions(); ++index) {
    printer.printNewline();
    printer << "case ";
    printSlots(printer, getIterSpaces().size(), getCaseSpaces(index), getIterators(index));
    printBody(printer, getRegion(index));
  }
}

} // namespace tenuis::sparse

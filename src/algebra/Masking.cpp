// Computes a temporary only where it is used. In S[i,j] * exp(sum(k: Q[i,k] * K[j,k])) the product
// is absent wherever S is, so S is a *mask*: the sum is needed only at its entries.

#include "algebra/Draft.h"
#include "algebra/Rules.h"
#include "algebra/Temporaries.h"
#include "dialect/SparseTensor.h"
#include "plan/Dependence.h"
#include "plan/Estimates.h"
#include "plan/Patterns.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

namespace tenuis {

using namespace mlir;

namespace {

/// A sparse tensor without which a reader has no use for an element of the producer's result.
struct Mask {
  KernelInput input;
  double density;

  bool operator==(const Mask &other) const {
    return input.tensor == other.input.tensor && input.map == other.input.map;
  }
};

bool allowsMask(ir::KernelOp reader, unsigned read) {
  // Under a mask, a tensor without padding still has the entries that it had there.
  Type type = reader.getInputs()[read].getType();
  bool keepsEntries = sparse::encodingOf(type) && !hasPadding(type);
  return reader.getMap(read).isProjectedPermutation() && !isSubscript(reader, read) &&
         (keepsEntries || !isAskedIfStored(reader.getBody().getArgument(read)));
}

/// The reader's indices, as far as the producer has them.
SmallVector<AffineExpr> inProducer(ir::KernelOp producer, AffineMap subscripts) {
  SmallVector<AffineExpr> indices(subscripts.getNumDims(),
                                  getAffineConstantExpr(0, producer.getContext()));
  for (auto [dimension, index] : llvm::enumerate(producer.getResultMap().getResults()))
    indices[subscripts.getDimPosition(dimension)] = index;
  return indices;
}

/// Readers that go by different tensors of one pattern then have a mask in common.
KernelInput asMask(const KernelInput &input) {
  KernelInput source = sourceOfPattern(input);
  auto opened = source.tensor.getDefiningOp<ir::OpenOp>();
  auto computed = source.tensor.getDefiningOp<ir::KernelOp>();
  bool staysIntact = (opened && !opened.getTakes()) || (computed && readersOf(computed));
  return staysIntact ? source : input;
}

/// The masks of one read, with maps from the producer's indices.
std::vector<Mask> masksOf(ir::KernelOp producer, ir::KernelOp reader, unsigned read) {
  if (!allowsMask(reader, read))
    return {};
  AffineMap subscripts = reader.getMap(read);
  SmallVector<AffineExpr> indices = inProducer(producer, subscripts);
  std::vector<Mask> masks;
  Formula visited = PresenceAnalysis(reader).visited();
  for (auto [number, input] : llvm::enumerate(KernelParts::of(reader).inputs)) {
    if (input.tensor == producer || !isSparse(input.tensor.getType()) || !visited.needs(number) ||
        visited.isNowhere() || input.map.getNumSymbols() ||
        (indicesOf(input.map) & ~indicesOf(subscripts)))
      continue;
    Mask &mask =
        masks.emplace_back(asMask(input), Estimates(reader).density(Formula::stored(number)));
    mask.input.map =
        mask.input.map.replaceDimsAndSymbols(indices, {}, producer.getExtents().size(), 0);
  }
  return masks;
}

/// The sparsest mask that every read has.
std::optional<Mask> commonMask(ir::KernelOp producer, ArrayRef<ir::KernelOp> readers) {
  std::optional<std::vector<Mask>> common;
  for (ir::KernelOp reader : readers) {
    for (auto [read, input] : llvm::enumerate(reader.getInputs())) {
      if (input != producer)
        continue;
      std::vector<Mask> own = masksOf(producer, reader, read);
      if (common)
        std::erase_if(own, [&](const Mask &mask) { return !llvm::is_contained(*common, mask); });
      common = std::move(own);
    }
  }
  if (!common || common->empty())
    return std::nullopt;
  return *std::ranges::min_element(*common, {}, &Mask::density);
}

/// Where each read has a narrow mask but none is common, gives each read a producer of its own.
bool maskEachRead(ir::KernelOp producer, ArrayRef<ir::KernelOp> readers) {
  SmallVector<OpOperand *> reads;
  double share = 0;
  for (ir::KernelOp reader : readers) {
    for (auto [read, input] : llvm::enumerate(reader.getInputsMutable())) {
      if (input.get() != producer)
        continue;
      std::vector<Mask> own = masksOf(producer, reader, read);
      if (own.empty() || !canDelay(producer, reader))
        return false;
      share += std::ranges::min_element(own, {}, &Mask::density)->density;
      reads.push_back(&input);
    }
  }
  if (reads.size() < 2 || share > thresholds.densestMask)
    return false;
  notePath(Path::MaskingEachRead);
  for (OpOperand *read : llvm::drop_begin(reads)) {
    auto copy = cast<ir::KernelOp>(OpBuilder(read->getOwner()).clone(*producer));
    read->set(copy);
    maskByReaders(copy);
  }
  maskByReaders(producer);
  return true;
}

/// What must hold for an element to be of use to its one reader: tests, or a union of operands.
struct Conditions {
  Source reader;
  Formula passes = Formula::everywhere();
};

std::optional<Conditions> narrowConditions(ir::KernelOp producer, ArrayRef<ir::KernelOp> readers,
                                           bool hasMask) {
  ir::KernelOp reader = readers.front();
  unsigned read = llvm::find(reader.getInputs(), producer.getResult()) - reader.getInputs().begin();
  Formula visited = PresenceAnalysis(reader).visited();
  if (readers.size() > 1 || llvm::count(reader.getInputs(), producer.getResult()) > 1 ||
      !allowsMask(reader, read))
    return std::nullopt;
  Conditions found{{reader, inProducer(producer, reader.getMap(read))}};
  for (Value test : visited.tests())
    if (visited.needs(test) && !(indicesOf(reader, test) & ~indicesOf(reader.getMap(read))) &&
        !ancestorsOf(reader, test).contains(reader.getBody().getArgument(read)))
      found.passes = found.passes & Formula::passes(test);
  auto isStored = [&](unsigned input) {
    AffineMap map = reader.getMap(input);
    bool tells = input != read && !map.getNumSymbols() && !reader.isGuarded(input) &&
                 !(indicesOf(map) & ~indicesOf(reader.getMap(read)));
    return tells ? Formula::stored(input) : Formula::everywhere();
  };
  if (!hasMask && !visited.isNowhere())
    found.passes =
        found.passes & visited.evaluate(Formula::nowhere(), Formula::everywhere(), isStored,
                                        [](Value) { return Formula::everywhere(); });
  bool isNarrow = !found.passes.isEverywhere() &&
                  Estimates(reader).density(found.passes) <= thresholds.densestMask;
  return isNarrow ? std::optional(std::move(found)) : std::nullopt;
}

} // namespace

bool maskByReaders(ir::KernelOp producer) {
  auto readers = readersOf(producer);
  if (!readers || readers->empty() || !producer.getResultMap().isProjectedPermutation() ||
      !(showsItsPresence(producer) || hasReduction(producer)) || !llvm::all_of(*readers, isPlain))
    return false;
  std::optional<Mask> mask = commonMask(producer, readers->getArrayRef());
  if (!mask && hasReduction(producer) && maskEachRead(producer, readers->getArrayRef()))
    return true;
  Operation *first = *llvm::min_element(
      *readers, [](Operation *one, Operation *other) { return one->isBeforeInBlock(other); });
  Formula visited = PresenceAnalysis(producer).visited();
  std::optional<Conditions> conditions =
      narrowConditions(producer, readers->getArrayRef(), mask.has_value());
  for (auto [number, input] : llvm::enumerate(KernelParts::of(producer).inputs))
    if (mask && Mask{asMask(input)} == *mask && visited.needs(number))
      mask.reset();
  if (mask && mask->density > thresholds.densestMask)
    mask.reset();
  if (!(mask || conditions) || !canDelay(producer, first))
    return false;
  // An elementwise result that is sparse already costs no more than its operands.
  if (isSparse(producer.getType()) && !hasReduction(producer))
    return false;

  notePath(mask ? Path::Masking : Path::MaskingByCondition);
  Builder b(first);
  KernelParts parts = KernelParts::of(producer);
  parts.type = parts.type.dropEncoding();
  parts.note = mask ? "only where " + mask->input.name + " has entries" : "only where it is used";
  Draft draft(b, parts);
  // Whether a reader wants the element, in a draft that has the producer's indices at these places.
  auto isWanted = [&](Draft &in, Source &places) {
    Val wanted = b.boolean(true);
    if (mask) {
      KernelInput input = mask->input;
      input.map = in.mapOf(places, input.map);
      wanted = b(b.make<ir::StoredOp>(b.getI1Type(), in.read(input)));
    }
    if (!conditions)
      return wanted;
    Source reader = conditions->reader;
    for (AffineExpr &index : reader.indices)
      index = index.replaceDims(places.indices);
    return wanted & in.holds(reader, conditions->passes);
  };
  Source source = Source::of(producer);
  Val isMasked = isWanted(draft, source);
  Value term = draft.copy(source, producer.getTermValue());
  ir::KernelOp masked = draft.finish(term, isMasked & draft.holds(source, visited));
  reduceLike(masked, producer);
  chooseTemporaryFormat(masked, /*isExact=*/true);
  // A dense result has its elements even where no term reaches them.
  if (!showsItsPresence(producer)) {
    notePath(Path::MaskingOfDense);
    Epilogue filled(b, producer);
    Value element = filled.read(masked, keptIndices(producer));
    masked = filled.draft.finish(element, isWanted(filled.draft, filled.source));
    chooseTemporaryFormat(masked, /*isExact=*/true);
  }
  replaceKernel(producer, masked);
  return true;
}

} // namespace tenuis

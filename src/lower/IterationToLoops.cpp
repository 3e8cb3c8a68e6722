// Turns `iterate` into a loop for each level of its space, and `coiterate` into a merge for each.
//
// Expects: a loop's space comes straight from `extract_iteration_space`.
// Ensures: no iterator or iteration space is left.

#include "dialect/SparseTensor.h"
#include "emit/LevelReader.h"
#include "lower/Stages.h"
#include "lower/Unbatched.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

#include <deque>

namespace tenuis {

using namespace mlir;

namespace {

constexpr const char *cannotCross =
    "an iterator or an iteration space cannot be passed to a function, carried by a loop or "
    "chosen by a branch; extract the space where it is used";

/// What an iterator stands for. A cast holds the parts until the iterator's users are lowered.
struct Place {
  Span positions;
  /// The tensor that the program named, and the one that is read in its stead.
  Value tensor, storage;

  static Place of(Builder &b, Value iterator) {
    auto parts = iterator.getDefiningOp<UnrealizedConversionCastOp>();
    if (!parts || parts.getInputs().size() != 4)
      refuse(cannotCross);
    ValueRange inputs = parts.getInputs();
    return {{b(inputs[0]), b(inputs[1])}, inputs[2], inputs[3]};
  }

  Value asIterator(Builder &b, Type type) const {
    SmallVector<Value> parts{positions.begin, positions.end, tensor, storage};
    return b.make<UnrealizedConversionCastOp>(type, parts).getResult(0);
  }

  /// An iterator may also be used on another tensor with the same pattern.
  [[nodiscard]] Value storageOf(Value other) const {
    if (other != tensor && storage != tensor)
      refuse("an iterator over batch levels can be used only on the tensor that it came from");
    return other == tensor ? storage : other;
  }
};

/// An iteration space, opened for one loop. Depths count its levels from zero.
class Space {
public:
  Space(Builder &b, Value space)
      : b(b), source(sourceOf(space)), parent(parentOf(b, source)), reader(b, parent.storage) {}

  /// Follows the loop.
  void close() {
    if (!source.getParentIter() && parent.storage != parent.tensor)
      b.make<bufferization::DeallocTensorOp>(parent.storage);
  }

  [[nodiscard]] unsigned depth() { return source.getHiLvl() - source.getLoLvl(); }
  [[nodiscard]] Span root() const { return parent.positions; }
  [[nodiscard]] Val size(unsigned depth) { return reader.size(levelAt(depth)); }
  [[nodiscard]] Span children(unsigned depth, Span above) {
    return reader.children(levelAt(depth), above);
  }

  /// Whether the level's coordinates ascend under each parent.
  [[nodiscard]] bool isSorted(unsigned depth) {
    return typeAt(depth).ordered && (typeAt(depth).unique || hasRuns(depth));
  }

  /// Whether neighbours with one coordinate are visited together. They are not where each has
  /// children of its own, which would not be in order.
  [[nodiscard]] bool hasRuns(unsigned depth) {
    return !typeAt(depth).unique &&
           (levelAt(depth) == reader.encoding().lastLevel() || typeAt(depth + 1).isBranchless());
  }

  [[nodiscard]] Val coordinateAt(unsigned depth, Span siblings, Val position) {
    return typeAt(depth).isFull() ? position - siblings.begin
                                  : reader.coordinateAt(levelAt(depth), siblings, position);
  }

  /// The end of the positions that are visited together with the first of `rest`.
  [[nodiscard]] Val stepEnd(unsigned depth, Span rest, Val coordinate) {
    return hasRuns(depth) ? reader.runEnd(levelAt(depth), rest, coordinate) : rest.begin + 1;
  }

  [[nodiscard]] Value iteratorAt(Span positions) {
    return Place{positions, parent.tensor, parent.storage}.asIterator(
        b, source.getType().getIteratorType());
  }

private:
  static sparse::ExtractIterationSpaceOp sourceOf(Value space) {
    auto source = space.getDefiningOp<sparse::ExtractIterationSpaceOp>();
    if (!source)
      refuse(cannotCross);
    return source;
  }

  static Place parentOf(Builder &b, sparse::ExtractIterationSpaceOp source) {
    Value tensor = source.getTensor();
    if (sparse::encodingOf(tensor.getType()).isSlice())
      refuse("a slice has no iteration space; use 'foreach', or convert the slice first");
    if (!source.getParentIter())
      return {Span::at(b.index(0)), tensor, unbatched(b, tensor)};
    Place above = Place::of(b, source.getParentIter());
    return {above.positions, tensor, above.storageOf(tensor)};
  }

  Level levelAt(unsigned depth) { return Level(source.getLoLvl() + depth); }
  const LevelType &typeAt(unsigned depth) { return reader.encoding()[levelAt(depth)]; }

  Builder &b;
  sparse::ExtractIterationSpaceOp source;
  Place parent;
  LevelReader reader;
};

/// What the bodies of one loop receive and yield.
class LoopState {
public:
  LoopState(Builder &b, ValueRange initial, uint64_t namedLevels) : b(b), namedLevels(namedLevels) {
    for (Value value : initial)
      variables.emplace_back(b, value);
  }

  [[nodiscard]] SmallVector<Value> carried() const {
    return llvm::map_to_vector(variables, [](const Variable &each) -> Value { return *each; });
  }

  void emit(Block &body, ValueRange iterators) {
    SmallVector<Value> arguments = carried();
    for (auto [depth, coordinate] : llvm::enumerate(point))
      if ((namedLevels >> depth) & 1)
        arguments.push_back(coordinate);
    llvm::append_range(arguments, iterators);
    IRMapping copies;
    copies.map(body.getArguments(), arguments);
    for (Operation &inner : body.without_terminator())
      b.clone(inner, copies);
    for (auto [variable, next] : llvm::zip_equal(variables, body.getTerminator()->getOperands()))
      variable.set(copies.lookupOrDefault(next));
  }

  /// The coordinates of the levels that have been entered.
  SmallVector<Val> point;

private:
  Builder &b;
  uint64_t namedLevels;
  std::deque<Variable> variables;
};

void descend(Builder &b, Space &space, Span parent, LoopState &state, Block &body) {
  unsigned depth = state.point.size();
  if (depth == space.depth())
    return state.emit(body, space.iteratorAt(parent));
  Span all = space.children(depth, parent);
  auto step = [&](Val position) {
    Val coordinate = space.coordinateAt(depth, all, position);
    Val end = space.stepEnd(depth, {position, all.end}, coordinate);
    state.point.push_back(coordinate);
    descend(b, space, {position, end}, state, body);
    state.point.pop_back();
    return end;
  };
  if (!space.hasRuns(depth))
    return b.forRange(all.begin, all.end, step);
  Variable cursor(b, all.begin);
  b.whileLoop([&] { return *cursor < all.end; }, [&] { cursor.set(step(*cursor)); });
}

void lower(sparse::IterateOp op) {
  Builder b(op);
  Space space(b, op.getIterSpace());
  LoopState state(b, op.getInitArgs(), op.getCrdUsedLvls());
  descend(b, space, space.root(), state, *op.getBody());
  space.close();
  replaceOp(op, state.carried());
}

/// At each point, runs the case with the most iterators among those whose spaces all store it.
class Merge {
public:
  explicit Merge(sparse::CoIterateOp op)
      : op(op), b(op), state(b, op.getInitArgs(), op.getCrdUsedLvls()),
        cases(llvm::to_vector(llvm::seq(op->getNumRegions()))) {
    for (Value operand : op.getIterSpaces()) {
      Space &space = spaces.emplace_back(b, operand);
      if (space.depth() != op.getSpaceDim())
        refuse("the spaces of 'coiterate' must have the same number of levels");
      for (unsigned depth = 0; depth < space.depth(); ++depth)
        if (!space.isSorted(depth))
          refuse("'coiterate' needs coordinates in order; convert the tensor to an ordered format");
    }
    std::ranges::sort(cases, {}, [&](unsigned index) {
      return std::pair(-std::popcount(op.getCaseSpaces(index)), index);
    });
  }

  void run() {
    descend(llvm::map_to_vector(spaces, [](Space &space) { return space.root(); }),
            SmallVector<Val>(spaces.size(), b.boolean(true)));
    for (Space &space : spaces)
      space.close();
    replaceOp(op, state.carried());
  }

private:
  SmallVector<unsigned> spacesOf(unsigned index) {
    SmallVector<unsigned> members;
    for (uint64_t rest = op.getCaseSpaces(index); rest != 0; rest &= rest - 1)
      members.push_back(std::countr_zero(rest));
    return members;
  }

  Val holds(unsigned index, ArrayRef<Val> flags) {
    Val all = b.boolean(true);
    for (unsigned space : spacesOf(index))
      all = all & flags[space];
    return all;
  }

  Val anyHolds(ArrayRef<Val> flags) {
    Val any = b.boolean(false);
    for (unsigned index : cases)
      any = any | holds(index, flags);
    return any;
  }

  void dispatch(ArrayRef<unsigned> candidates, ArrayRef<Span> places, ArrayRef<Val> present) {
    if (candidates.empty())
      return;
    unsigned index = candidates.front();
    b.ifThen(
        holds(index, present),
        [&] {
          state.emit(*op.getBody(index), llvm::map_to_vector(spacesOf(index), [&](unsigned space) {
            return spaces[space].iteratorAt(places[space]);
          }));
        },
        [&] { dispatch(candidates.drop_front(), places, present); });
  }

  void descend(ArrayRef<Span> parents, ArrayRef<Val> present) {
    unsigned depth = state.point.size();
    if (depth == op.getSpaceDim())
      return dispatch(cases, parents, present);

    SmallVector<Span> siblings;
    for (auto [space, parent, isPresent] : llvm::zip_equal(spaces, parents, present)) {
      Variable begin(b, b.index(0)), end(b, b.index(0));
      b.ifThen(isPresent, [&] {
        Span all = space.children(depth, parent);
        begin.set(all.begin);
        end.set(all.end);
      });
      siblings.push_back({*begin, *end});
    }
    std::deque<Variable> cursors;
    for (Span all : siblings)
      cursors.emplace_back(b, all.begin);

    Val exhausted = b.index(std::numeric_limits<int64_t>::max());
    auto heads = [&] {
      return llvm::map_to_vector(llvm::seq(spaces.size()), [&](size_t number) {
        Val position = *cursors[number];
        return b.guarded(
            position < siblings[number].end,
            [&] { return spaces[number].coordinateAt(depth, siblings[number], position); },
            exhausted);
      });
    };
    auto visit = [&](Val coordinate, ArrayRef<Val> next) {
      SmallVector<Span> places;
      SmallVector<Val> isHere;
      for (auto [space, cursor, all, head] : llvm::zip_equal(spaces, cursors, siblings, next)) {
        Span rest{*cursor, all.end};
        isHere.push_back(head.equals(coordinate));
        cursor.set(b.guarded(
            isHere.back(), [&] { return space.stepEnd(depth, rest, coordinate); }, rest.begin));
        places.push_back({rest.begin, *cursor});
      }
      state.point.push_back(coordinate);
      descend(places, isHere);
      state.point.pop_back();
    };

    // A case with no iterator takes the coordinates that no space stores.
    if (op.getCaseSpaces(cases.back()) == 0)
      return b.forRange(b.index(0), spaces.front().size(depth),
                        [&](Val coordinate) { visit(coordinate, heads()); });
    b.whileLoop(
        [&] {
          SmallVector<Val> hasMore;
          for (auto [cursor, all] : llvm::zip_equal(cursors, siblings))
            hasMore.push_back(*cursor < all.end);
          return anyHolds(hasMore);
        },
        [&] {
          SmallVector<Val> next = heads();
          Val least = exhausted;
          for (Val head : next)
            least = least.min(head);
          visit(least, next);
        });
  }

  sparse::CoIterateOp op;
  Builder b;
  LoopState state;
  /// The regions' numbers, from the most iterators to the fewest.
  SmallVector<unsigned> cases;
  std::deque<Space> spaces;
};

void lower(sparse::ExtractValueOp op) {
  Builder b(op);
  Place place = Place::of(b, op.getIterator());
  Value values = b.make<sparse::ValuesOp>(place.storageOf(op.getTensor()));
  replaceOp(op, Value(b.load(values, place.positions.begin)));
}

bool touchesIteration(Operation *op) {
  auto hasOne = [](TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<sparse::IteratorType, sparse::IterSpaceType>);
  };
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return hasOne(function.getArgumentTypes()) || hasOne(function.getResultTypes());
  return hasOne(op->getOperandTypes()) || hasOne(op->getResultTypes());
}

/// Erases the spaces and the iterators' casts, whose users must be gone.
LogicalResult eraseHandles(ModuleOp module) {
  SmallVector<Operation *> handles;
  WalkResult checked = module.walk([&](Operation *op) {
    if (!touchesIteration(op))
      return WalkResult::advance();
    if (!isa<sparse::ExtractIterationSpaceOp, UnrealizedConversionCastOp>(op))
      return WalkResult(op->emitError(cannotCross));
    handles.push_back(op);
    return WalkResult::advance();
  });
  if (checked.wasInterrupted())
    return failure();
  for (Operation *op : handles) {
    op->dropAllUses();
    op->erase();
  }
  return success();
}

} // namespace

LogicalResult lowerIteration(ModuleOp module, const CompileOptions &) {
  // Outer loops go first, since an inner one needs the positions of its parent iterator.
  auto isOutermostLoop = [](Operation *op) {
    return isa<sparse::IterateOp, sparse::CoIterateOp>(op) &&
           !op->getParentOfType<sparse::IterateOp>() && !op->getParentOfType<sparse::CoIterateOp>();
  };
  for (bool changed = true; std::exchange(changed, false);) {
    if (failed(rewriteEach(module, isOutermostLoop, [&](Operation *op) {
          changed = true;
          if (auto loop = dyn_cast<sparse::IterateOp>(op))
            lower(loop);
          else
            Merge(cast<sparse::CoIterateOp>(op)).run();
        })))
      return failure();
  }
  if (failed(rewriteEach(module, isOneOf<sparse::ExtractValueOp>,
                         [](Operation *op) { lower(cast<sparse::ExtractValueOp>(op)); })))
    return failure();
  return eraseHandles(module);
}

} // namespace tenuis

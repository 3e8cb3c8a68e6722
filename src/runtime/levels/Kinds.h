// The runtime's code for each kind of level: a type with static members, found by a switch so that
// loops over entries inline it. Every kind has
//
//   firstChild, endOfChildren(fields, parent)  the positions under a parent
//   place(assembly, strip)                     takes entries from their parents to their nodes
//
// The concepts below say what else its traits oblige it to have.
#pragma once

#include "runtime/levels/Compressed.h"
#include "runtime/levels/Diagonal.h"
#include "runtime/levels/Full.h"
#include "runtime/levels/LooseCompressed.h"
#include "runtime/levels/Singleton.h"
#include "runtime/levels/Structured.h"

#include <concepts>

namespace tenuis {

/// No walk checks such coordinates, so a sparse kind must vouch for them in `checkSizes`.
///   coordinate(fields, parent, node)
template <typename Kind>
concept ComputesCoordinates = !Kind::traits.listsCoordinates;

///   checkSizes(fields, parents, check)  makes sure that a walk can start, and counts the nodes
///   startAssembly(assembly)             counts the nodes, and allocates the level's fields
template <typename Kind>
concept SparseKind = !Kind::traits.isFull;

///   finishAssembly(assembly)  completes the positions
template <typename Kind>
concept HasPositions = Kind::traits.positionsPerParent > 0;

///   addParents(tensor, level, count)  grows the fields, and returns the nodes that this adds
template <typename Kind>
concept TakesInsertions = Kind::traits.canAppend || Kind::traits.insertsInPlace;

///   addChildren(positions, parent, first, end)  gives the level's last nodes to the parent
///   finishInsertions(positions)                 completes those of the parents that got none
///   startsWithSparePosition                     the position that no parent owns is not the last
template <typename Kind>
concept AppendsByPositions = HasPositions<Kind> && Kind::traits.canAppend;

///   isPacked(positions, nodes)  whether there happens to be no gap, so that entries can follow
template <typename Kind>
concept AppendsIfPacked = AppendsByPositions<Kind> && Kind::traits.mayHaveGaps;

/// Such a level is the last.
///   requireRoom(tensor, parent, entries)  throws unless so many more fit; a new parent is nullopt
///   insertInPlace(tensor, parent, coordinate, value)
template <typename Kind>
concept InsertsInPlace = Kind::traits.insertsInPlace;

template <LevelKind kind, typename Code>
struct WithTraits : Code {
  static constexpr LevelTraits traits = levelTraits[static_cast<size_t>(kind)];
};

/// Calls `visit` with the code of the level's kind.
template <typename Visit>
[[gnu::always_inline]] inline decltype(auto) withKindOf(const LevelType &type, Visit &&visit) {
  using enum LevelKind;
  switch (type.kind) {
  case Dense:
    return visit(WithTraits<Dense, FullLevel>{});
  case Batch:
    return visit(WithTraits<Batch, FullLevel>{});
  case Compressed:
    return visit(WithTraits<Compressed, CompressedLevel>{});
  case Singleton:
    return visit(WithTraits<Singleton, SingletonLevel>{});
  case LooseCompressed:
    return visit(WithTraits<LooseCompressed, LooseCompressedLevel>{});
  case Structured:
    return visit(WithTraits<Structured, StructuredLevel>{});
  case Diagonal:
    return visit(WithTraits<Diagonal, DiagonalLevel>{});
  }
  __builtin_unreachable();
}

/// The same, if the kind meets the concept that constrains the parameter of `visit`.
template <typename Visit>
[[gnu::always_inline]] inline void ifKindOf(const LevelType &type, Visit &&visit) {
  withKindOf(type, [&]<typename Kind>(Kind kind) {
    if constexpr (std::invocable<Visit, Kind>)
      visit(kind);
  });
}

} // namespace tenuis

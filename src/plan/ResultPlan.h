// Where one kernel of a nest computes its terms, and how its result is put together.
#pragma once

#include "plan/KernelModel.h"

#include <variant>

namespace tenuis {

namespace assembly {

/// Written into a buffer that has a place for every element.
struct InPlace {
  /// What keeps two chunks from writing one element.
  enum class Overlap : uint8_t {
    None,    ///< They reach different ones, or there is one thread.
    Copies,  ///< Each chunk has a copy of the result, and the copies are combined.
    Carries, ///< A chunk that begins inside a row sets its part of that row's element aside.
  };

  /// The operand whose positions and coordinates the result takes. None for a dense result.
  std::optional<unsigned> patternOperand;
  /// The buffer is first filled with the start value, since the loops may not store everywhere.
  bool fillsFirst;
  Overlap overlap = Overlap::None;
  /// The values may be those of the call's sparse output, if that has the operand's pattern.
  bool mayBeOutput = false;
};

/// Never stored: each element goes in a register to the later kernels of the nest.
struct PassedOn {};

// With threads, each chunk of the next five kinds builds a piece, and the pieces are joined.

/// Inserted in storage order.
struct Appended {
  /// If room for a row is reserved once, so that its entries are written without checks, the loop
  /// that runs through a row.
  std::optional<unsigned> reservesRowsAt;
};

/// Each row is gathered in a dense array and then inserted.
struct ThroughWorkspace {
  /// The loop that starts a row.
  unsigned rowFrom;
};

/// No two terms meet, so those of a row are only listed, sorted and inserted.
struct SortedRows {
  unsigned rowFrom;
  /// The vectors that the sorting may use.
  unsigned vectorBits = 0;
};

/// Terms are listed, then sorted and combined.
struct Collected {
  /// Who combines the terms of one element.
  enum class Combining : uint8_t {
    Runtime,   ///< It adds them, if there are several.
    EachPiece, ///< Generated code, which keeps a piece as small as its part of the result.
    WholeList, ///< Generated code, once all are listed.
  };

  Encoding list;
  Combining combining;
};

/// Only the best of each row are inserted, as the nest's `Selection` says.
struct Selected {
  /// Where a row's elements wait until they are finished.
  enum class Row : uint8_t { Nowhere, Workspace, DenseBuffer };
  Row row;
  /// The loop that starts a row.
  unsigned rowFrom;
  /// The dense buffer is first filled with the start value.
  bool fillsFirst = false;
};

/// A workspace's loops, but into the pattern of the call's output, a matrix.
struct Refilled {};

/// A matrix's rows are counted in one pass and filled in a second.
struct Counted {};

} // namespace assembly

using Assembly = std::variant<assembly::InPlace, assembly::PassedOn, assembly::Appended,
                              assembly::ThroughWorkspace, assembly::SortedRows, assembly::Collected,
                              assembly::Selected, assembly::Refilled, assembly::Counted>;

/// What keeps a floating-point sum in a register accurate.
struct RegisterSum {
  enum class Counting : uint8_t {
    None,     ///< It gets too few terms to need it, or its loop sums in blocks.
    EachRun,  ///< It counts each run of its loop by that run's steps.
    EachTerm, ///< It counts the terms, since they may be fewer than the steps.
  };

  /// How many terms may be added with no care for rounding.
  int64_t plainTerms = 0;
  Counting counting = Counting::None;
  /// The register starts empty and joins the element in memory last, which then rounds once a step.
  bool addsApart = false;
};

struct ResultPlan {
  const KernelModel *kernel;
  /// A term is computed inside this many loops, after any further ones have run.
  unsigned depth = 0;
  /// From this loop inwards the element stays the same, so it is kept in a register.
  unsigned accumulateFrom = 0;
  /// No element is stored twice, so none has to be loaded.
  bool storesOnce = false;
  /// The loops reach points whose terms must not count.
  bool filters = false;
  Assembly assembly{};
  RegisterSum sum{};
  /// The estimated entries: in all, and for each of the threads' units of work.
  double entries = 0, entriesPerUnit = 1;
  /// Each last coordinate is tested for fitting its width, since no bound shows that it does.
  bool checksCoordinates = false;

  /// Null if the result is assembled in another way.
  template <typename Kind>
  [[nodiscard]] const Kind *as() const {
    return std::get_if<Kind>(&assembly);
  }
  template <typename Kind>
  [[nodiscard]] Kind *as() {
    return std::get_if<Kind>(&assembly);
  }

  [[nodiscard]] const TensorUse &use() const { return kernel->result; }
  [[nodiscard]] bool isDense() const { return as<assembly::InPlace>() && !use().isEncoded; }
  [[nodiscard]] bool hasCopies() const {
    return as<assembly::InPlace>() &&
           as<assembly::InPlace>()->overlap == assembly::InPlace::Overlap::Copies;
  }
  /// Whether each chunk builds a piece, if there are threads.
  [[nodiscard]] bool isBuiltInPieces() const {
    return as<assembly::Appended>() || as<assembly::ThroughWorkspace>() ||
           as<assembly::SortedRows>() || as<assembly::Collected>() || as<assembly::Selected>();
  }
  /// Whether the element is in a register while the loop at that depth adds terms to it.
  [[nodiscard]] bool accumulatesIn(size_t loop) const {
    return accumulateFrom <= loop && loop < depth;
  }
  /// The loop around which the result's writer has something to do for each row.
  [[nodiscard]] std::optional<unsigned> rowLoop() const;
};

} // namespace tenuis

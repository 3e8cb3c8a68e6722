// What the planner is told about the target and the call.
#pragma once

namespace tenuis {

struct PlanOptions {
  /// The target's vector registers; 0 bits for scalar code.
  unsigned vectorBits = 0, vectorRegisters = 16;
  /// A fixed number of lanes in place of the planner's choice.
  unsigned lanes = 0;
  /// The code may call the C library's vector functions.
  bool hasVectorMath = false;
  bool useThreads = false;
  /// Threads for any amount of work, however small.
  bool forceThreads = false;
  /// No size exceeds its bound. Otherwise a bound promises only that the size is below 2^31.
  bool trustsBounds = false;
  /// Some operand has a row so long that threads should share it.
  bool hasLongRows = false;
  /// The call has a sparse output with fill zero, whose pattern the result may take. If that does
  /// not suit, the call fails.
  bool refillsOutput = false;
  /// Without search, the always-legal plan is taken.
  bool search = true;
  /// To measure the cost model: the kernel of this number takes the plan of this rank by cost,
  /// where 0 is the cheapest.
  unsigned rankedKernel = 0, rank = 0;
};

} // namespace tenuis

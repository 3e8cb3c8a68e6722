// The verifier must notice each way in which a plan's choices can contradict each other.

#include "algebra/Nests.h"
#include "engine/Compilation.h"

#include <gtest/gtest.h>

namespace tenuis {
namespace {

using Overlap = assembly::InPlace::Overlap;

class PlanVerifier : public testing::Test {
protected:
  /// Matrices are CSR, and vectors dense.
  Plan planOf(const char *expression, bool hasLongRows = false) {
    notation::Program program = notation::parse(expression);
    notation::Signature signature;
    for (unsigned number = 0; number < program.operandCount; ++number) {
      const notation::TensorName &name = program.tensors[number];
      signature.operands.push_back({.type = {ElementType::F64},
                                    .shape = Shape(name.rank, dynamicSize),
                                    .fill = Scalar(ElementType::F64)});
      if (name.rank == 2)
        signature.operands.back().encoding = parseEncoding("csr", 2);
    }
    signature.indices.resize(program.indices.size());
    signature.resultEncodings.resize(program.results.size());
    compilation.translate(program, signature, "kernel");
    ir::KernelOp first;
    compilation.module().walk([&](ir::KernelOp kernel) { first = first ? first : kernel; });
    return gatherNest(first, {.vectorBits = 256, .useThreads = true, .hasLongRows = hasLongRows});
  }

  template <typename Spoil>
  static void expectRefused(Plan plan, const char *rule, Spoil spoil) {
    EXPECT_NO_THROW(verify(plan));
    spoil(plan);
    try {
      verify(plan);
      ADD_FAILURE() << "nothing broke the rule that " << rule;
    } catch (const Error &error) {
      EXPECT_EQ(error.kind(), Error::Kind::Internal);
      EXPECT_NE(std::string(error.what()).find(rule), std::string::npos) << error.what();
    }
  }

  Compilation compilation{Target("x86-64-v3"), {}};
};

TEST_F(PlanVerifier, ChecksLoopsAgainstOperands) {
  Plan plan = planOf("y[i] = A[i,j] * x[j]");
  expectRefused(plan, "each variable has one loop",
                [](Plan &p) { p.loops[1].variable = p.loops[0].variable; });
  expectRefused(plan, "a level that is iterated drives its loop",
                [](Plan &p) { p.loops[1].kind = loops::Counting{}; });
  expectRefused(plan, "full levels are located",
                [](Plan &p) { p.operands[0].levels[1].reach = Reach::Locate; });
  expectRefused(plan, "lanes or copies", [](Plan &p) {
    p.loops[1].kind = loops::Walking{.driver = {0, Level(1)}, .lanes = 4, .copies = 4};
  });
}

TEST_F(PlanVerifier, RefusesAWalkThatWouldMissEntries) {
  expectRefused(planOf("y[i] = (A[i,j] + B[i,j])"), "misses no point", [](Plan &p) {
    p.operands[1].levels[1].reach = Reach::Search;
    p.loops[1].kind = loops::Walking{{0, Level(1)}};
  });
}

TEST_F(PlanVerifier, RefusesSplitRowsWithoutCarries) {
  expectRefused(planOf("y[i] = A[i,j] * x[j]", /*hasLongRows=*/true), "copies or carries",
                [](Plan &p) { p.results[0].as<assembly::InPlace>()->overlap = Overlap::None; });
}

TEST_F(PlanVerifier, RefusesThreadsThatWouldWriteOneElement) {
  Plan plan = planOf("y[j] = A[i,j] * x[i]");
  expectRefused(plan, "copies or carries",
                [](Plan &p) { p.results[0].as<assembly::InPlace>()->overlap = Overlap::None; });
  expectRefused(plan, "filled first",
                [](Plan &p) { p.results[0].as<assembly::InPlace>()->fillsFirst = false; });
}

TEST_F(PlanVerifier, RefusesToPassOnAnUnfinishedElement) {
  Plan plan = planOf("q[i] = A[i,j] * p[j]; s = p[i] * q[i]; return q, s");
  ASSERT_EQ(plan.results.size(), 2U);
  expectRefused(plan, "the loop that finishes it",
                [](Plan &p) { p.results[0].storesOnce = false; });
  expectRefused(plan, "a result is stored",
                [](Plan &p) { p.results[0].assembly = assembly::PassedOn{}; });
  expectRefused(plan, "rows are split only where", [](Plan &p) {
    p.threads->split = split::WithinRows{0};
    p.results[0].as<assembly::InPlace>()->overlap = Overlap::Carries;
  });
}

} // namespace
} // namespace tenuis

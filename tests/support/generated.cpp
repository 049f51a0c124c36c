#include "tests/support/generated.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include "framework/engine/generate/fault_plans.h"
#include "framework/engine/generate/generator.h"
#include "framework/engine/generate/schedules.h"
#include "framework/model/names.h"
#include "targets/all.h"

namespace streamcheck {

const Target& target_named(const std::string& name) {
  return *find_named(all_targets(), name);
}

std::vector<Case> cases_of(const Target& target, Number seed, Number batches) {
  const Generator generator(target, seed, io_methods);
  std::vector<Case> cases;
  for (Number index = 0; index < batches; ++index) cases += generator.batch(index, {});
  return cases;
}

Number any_number(Number min, Number max) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(min, max + 1));
}

Case any_case() {
  const Target& target = all_targets().at(any_number(0, std::ssize(all_targets()) - 1));
  const std::vector<Case> batch =
      Generator(target, any_number(0, 1000), io_methods).batch(any_number(0, 50), {});
  Case tested = batch.at(any_number(0, std::ssize(batch) - 1));
  Execution execution{tested, target.relations};
  execution.streamified.clean.reads = {{.first_block = 0, .end_block = 8},
                                       {.first_block = 8, .end_block = 9}};
  for (const Case& scheduled : aimed_schedules(execution, target, {}, any_number(0, 1), false))
    tested = scheduled;
  for (const Entries& plan : aimed_plans(execution, target, any_number(0, 2), {}))
    tested.faults += plan;
  return tested;
}

std::string any_text_of(const std::vector<std::string>& pieces) {
  std::string text;
  for (Number left = any_number(0, 30); left > 0; --left)
    text += pieces.at(any_number(0, std::ssize(pieces) - 1));
  return text;
}

void require(bool holds, const std::string& what) {
  if (!holds) RC_FAIL(what);
}

void for_all(int tries, const std::function<void()>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = tries;
  const auto result =
      rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace streamcheck

#include "framework/engine/generate/fault_plans.h"

#include "framework/engine/generate/aims.h"
#include "framework/engine/generate/value_generator.h"
#include "framework/evidence/runs.h"
#include "framework/formats/case_file.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/address.h"
#include "framework/schema/schema.h"

namespace streamcheck {
namespace {

class PlanDraws : ValueGenerator {
 public:
  PlanDraws(const Execution& execution, const Target& target, std::vector<Aims> sorts)
      : ValueGenerator(stable_hash(format_case({execution.tested}, target))),
        relations_(execution.relations),
        kinds_(schema_of(target).faults.actions),
        sorts_(std::move(sorts)) {
    kinds_.resize(kinds_of_reads().size());
  }

  std::string kind_furthest_behind(Counts& fired) {
    const auto share = [&](const Action& kind) {
      return static_cast<double>(fired[kind.name]) / kind.weight;
    };
    // From a random start, so that a case with few plans is not always given the first kinds.
    std::rotate(kinds_.begin(), kinds_.begin() + number_between(0, std::ssize(kinds_) - 1),
                kinds_.end());
    return std::ranges::min_element(kinds_, {}, share)->name;
  }

  Entries plan_of(const std::string& kind) {
    Aim aim = any_aim();
    std::set<const faults::Read*> taken{aim.read};
    Entries plan;
    // A short read sends the rest of its blocks into a retry.
    if (!aim.is_last() && aim.attempt < last_aimed_attempt && one_in(4)) {
      plan.push_back(fault_at(aim, "short-read", false));
      aim = {aim.read, number_between(aim.block + 1, aim.read->end_block - 1), aim.attempt + 1};
    }
    plan.push_back(fault_at(aim, kind, aim.is_last() || one_in(4)));

    // Two at one read: a damaged page among the blocks that a short read delivers, or before
    // another.
    if (aim.block > aim.read->first_block && aim.attempt == 1 &&
        (aim.block + std::ssize(sorts_)) % 3 == 0 && kind != "delay")
      plan.insert(plan.begin(), fault_at({aim.read, aim.block - 1, 1}, "corrupt", false, false));

    // A failed read ends the steps, so no later one fails. Those that must be hidden add up.
    for (Number more = number_between(0, may_fail_a_read(plan.back()) ? 1 : 5); more > 0; --more) {
      const Aim other = any_aim();
      if (!taken.insert(other.read).second) continue;
      plan.push_back(fault_at(other, other.is_last() || one_in(3) ? "delay" : "short-read", false));
    }
    return plan;
  }

 private:
  // Each sort of place is as likely as any other, however few its blocks.
  Aim any_aim() { return any_of(any_of(sorts_)); }

  Entry fault_at(const Aim& aim, const std::string& kind, bool mid_block, bool may_persist = true) {
    Entry fault{kind, with_defaults(find_named(kinds_, kind)->parameters,
                                    address_of(*aim.read, aim.block, relations_))};
    fault.values["attempt"] = aim.attempt;
    fault.values["persistent"] = may_persist && one_in(2);
    if (fault.values.contains("mid_block")) fault.values["mid_block"] = mid_block;
    return fault;
  }

  const std::vector<std::string>& relations_;
  std::vector<Action> kinds_;
  std::vector<Aims> sorts_;
};

// The first block of each. They are in the order of blocks, since I/O workers log reads in any.
Aims reads_after(const Entry& fault, const Execution& execution) {
  const std::vector<faults::Read>& reads = execution.streamified.clean.reads;
  const auto struck = std::ranges::find_if(
      reads, [&](const faults::Read& read) { return covers(read, fault, execution.relations); });
  std::map<std::pair<int, Number>, Aim> by_block;
  for (auto read = struck; read != reads.end(); ++read) {
    if (read != struck && read->fork == faults::Fork::main && !read->by_exempt_process &&
        read->first_block <= max_block_number)
      by_block.emplace(std::pair(read->relation, read->first_block),
                       Aim{&*read, read->first_block, 1});
  }
  Aims aims;
  for (const auto& [block, aim] : by_block) aims.push_back(aim);
  return aims;
}

}  // namespace

Number affordable_plans(const Execution& execution, double budgets) {
  // In milliseconds, roughly.
  constexpr double budget = 40;
  constexpr double most = 12;
  const Run& run = execution.streamified.clean;
  const Script& script = execution.script;
  double cost = 2 + 0.3 * static_cast<double>(script.steps.size() + script.observations.size()) +
                0.01 * static_cast<double>(run.trace.size());
  for (const Result& step : run.steps) cost += 0.002 * static_cast<double>(step.rows.size());
  if (script.effect != Effect::none || has_mark(run, Mark::event)) {
    cost += 15;
    for (const RelationState& relation : run.relations) cost += 0.2 * relation.blocks_after;
  }
  if (script.holds_reads) cost += 0.2 * static_cast<double>(run.reads.size());
  if (script.crashes_before_observing) cost += 200;
  return static_cast<Number>(std::max(1.0, budgets * std::min(budget / cost, most)));
}

std::vector<Entries> aimed_plans(const Execution& execution, const Target& target, Number count,
                                 Counts fired) {
  std::vector<Aims> sorts = sorts_of_aims(execution.streamified.clean);
  if (sorts.empty()) return {};
  PlanDraws draws(execution, target, std::move(sorts));
  std::vector<Entries> plans;
  while (std::ssize(plans) < count) {
    const std::string kind = draws.kind_furthest_behind(fired);
    ++fired[kind];
    plans.push_back(draws.plan_of(kind));
  }
  return plans;
}

Entries lasting(Entries plan, Number tries, const Execution& execution) {
  Entries failing = plan;
  std::erase_if(failing, std::not_fn(may_fail_several_tries));
  if (tries == 1 || failing.empty()) return plan;
  const Entry& model = failing.back();
  const Number so_far = tries_struck_by(model);
  const Aims later = so_far > 1 ? Aims{} : reads_after(model, execution);
  // Fewer places than tries, so that some buffers fail twice.
  const Number more = std::min({tries * 2 / 3 - 1, std::ssize(later),
                                static_cast<Number>(faults::max_faults - plan.size())});
  const auto tries_at = [&](Number place) { return tries * (place + 1) / (more + 1); };
  for (Entry& fault : plan) {
    if (may_fail_several_tries(fault))
      fault.values["tries"] =
          std::clamp<Number>(tries_at(0) * tries_struck_by(fault) / so_far, 1, tries);
  }
  for (Number place = 1; place <= more; ++place) {
    const Aim& aim = later[(place - 1) * std::ssize(later) / more];
    Values& values = plan.emplace_back(model).values;
    for (const auto& [name, value] : address_of(*aim.read, aim.block, execution.relations))
      values[name] = value;
    values["attempt"] = Number{1};
    values["tries"] = tries_at(place);
  }
  return plan;
}

std::vector<Entries> on_top_of(const Entries& kept, const std::vector<Entries>& plans) {
  const auto is_in_the_way = [&](const Entry& fault) {
    return std::ranges::any_of(kept, [&](const Entry& other) {
      return (may_end_the_steps(fault) && may_end_the_steps(other)) ||
             (is_of_a_read(fault) && is_of_a_read(other) &&
              fault.values.at("block") == other.values.at("block"));
    });
  };
  std::vector<Entries> stacked;
  for (Entries plan : plans) {
    std::erase_if(plan, is_in_the_way);
    if (!plan.empty() && kept.size() + plan.size() <= faults::max_faults)
      stacked.push_back(kept + plan);
  }
  return stacked;
}

}  // namespace streamcheck

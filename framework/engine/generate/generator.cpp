#include "framework/engine/generate/generator.h"

#include <fmt/format.h>

#include <cmath>

#include "framework/engine/generate/value_generator.h"
#include "framework/model/stable_hash.h"
#include "framework/schema/address.h"

namespace streamcheck {
namespace {

// Draws the parts of cases. Each feature is on or off for a whole batch, so that rare mixes come
// up.
class CaseDraws : public ValueGenerator {
 public:
  CaseDraws(const Target& target, const Schema& schema, std::uint64_t key, const SideChoice& choice)
      : ValueGenerator(key),
        target_(target),
        schema_(schema),
        example_blocks_(choice.example_blocks),
        segment_blocks_(choice.segment_blocks) {}

  void settings(Case& tested, const Parameters& parameters) {
    for (const Parameter& setting : parameters) {
      if (varies(setting)) tested.settings[setting.name] = value_of(setting, {});
    }
    if (!favours_look_ahead) return;
    tested.settings["temp_buffers"] = Number{100};
    for (const char* name : {"effective_io_concurrency", "maintenance_io_concurrency"}) {
      tested.settings[name] = one_of({16, 64, 1000});
    }
  }

  void fixture(Case& tested) {
    tested.fixture = values(schema_.fixture, {tested.settings});
    for (const Parameter& size : schema_.fixture) {
      if (size.draw != Draw::relation_size || !favours_look_ahead) continue;
      Value& blocks = tested.fixture.at(size.name);
      blocks =
          std::max({blocks, value_of(size, {tested.settings}), value_of(size, {tested.settings})});
    }
  }

  void program(Case& tested) {
    fill(tested, schema_.steps, one_in(8) ? 4 * target_.typical_steps : target_.typical_steps);
    if (is_on("cached") && !one_in(3)) fill(tested, schema_.cached, 3);
    const bool needs_events = !target_.example(1).events.empty();
    if ((needs_events || is_on("events")) && !one_in(3)) fill(tested, schema_.events, 2);
    tested.eager = is_on("eager") && one_in(5);
  }

  // The example, on a drawn fixture as far as the example leaves that open.
  void opening(Case& tested) {
    const Case example = example_of(target_, 1);
    for (const Parameter& parameter : schema_.fixture) {
      // No other backend could meet a temporary relation's reads.
      if (target_.example(1).fixture.contains(parameter.name) ||
          tested.fixture.at(parameter.name) == Value{"temporary"} ||
          target_.fixed_in_openings.contains(parameter.name))
        tested.fixture[parameter.name] = example.fixture.at(parameter.name);
    }
    tested.steps = example.steps;
    tested.events = example.events;
  }

  void example_with_event(Case& tested, const EventKind& event, const TraceRecord& visit) {
    const Case example = example_of(target_, 1);
    tested.fixture = example.fixture;
    tested.steps = example.steps;
    Values values = with_defaults(event.parameters, address_of(visit, target_));
    // Enough that the relation's free space does not take it all.
    constexpr Number growth_blocks = 80;
    if (values.contains("blocks")) values["blocks"] = growth_blocks;
    tested.events = {{event.name, values}};
  }

  void add_event(Case& tested, const Action& event, const TraceRecord& visit) {
    Values drawn = address_of(visit, target_);
    drawn.merge(values(event.parameters, context_of(tested)));
    if (tested.events.size() == schema_.events.limit) tested.events.pop_back();
    tested.events.push_back({event.name, drawn});
  }

  void vary(Case& tested) {
    const Section& section = *any_of(sections_);
    Entries& entries = tested.*section.entries;
    if (section.actions.empty() || one_in(6)) return vary_surroundings(tested);
    if (entries.size() < section.limit && (entries.empty() || one_in(2))) {
      entries.insert(entries.begin() + number_between(0, std::ssize(entries)),
                     entry(tested, section));
      return;
    }
    // Otherwise a case only grows with each generation.
    if (entries.size() > 1 && one_in(3)) {
      entries.erase(entries.begin() + number_between(0, std::ssize(entries) - 1));
      return;
    }
    Entry& changed = any_of(entries);
    redraw_one(changed.values, find_named(section.actions, changed.kind)->parameters,
               context_of(tested));
  }

  // Limits are only reached where much look-ahead meets a large relation, which independent draws
  // seldom bring together.
  bool favours_look_ahead = !is_on("modest", 3);

 private:
  // On in all but one of `off_one_in` batches.
  [[nodiscard]] bool is_on(const std::string& feature, std::uint64_t off_one_in = 2) const {
    return fixed_number_for(feature) % off_one_in != 0;
  }

  [[nodiscard]] bool varies(const Parameter& parameter) const {
    return parameter.in_every_batch || is_on(parameter.name);
  }

  // Without a stated extent, the example is taken to scale with one of the fixture's numbers.
  Extent guessed_extent(const Values& fixture) {
    std::vector<double> shares;
    for (const Parameter& parameter : schema_.fixture) {
      if (parameter.max > 0)
        shares.push_back(static_cast<double>(fixture.number(parameter.name)) /
                         static_cast<double>(parameter.max));
    }
    const double share = shares.empty() ? 1 : std::max(0.0, any_of(shares));
    return {0,
            std::min(static_cast<Number>(std::ceil(share * static_cast<double>(example_blocks_))),
                     max_block_number - 1)};
  }

  DrawContext context_of(const Case& tested) {
    return {tested.settings,
            target_.extent ? target_.extent(with_segment_blocks(tested.fixture, segment_blocks_))
                           : guessed_extent(tested.fixture)};
  }

  Values values(const Parameters& parameters, const DrawContext& context) {
    Values drawn;
    for (const Parameter& parameter : parameters) {
      drawn[parameter.name] = varies(parameter) ? value_of(parameter, context) : parameter.simplest;
    }
    return drawn;
  }

  Entry entry(const Case& tested, const Section& section) {
    std::vector<const Action*> weighted;
    for (const Action& action : section.actions) {
      if (action.in_every_batch || is_on(section.name + action.name, 3))
        weighted.insert(weighted.end(), action.weight, &action);
    }
    const Action& action = weighted.empty() ? any_of(section.actions) : *any_of(weighted);
    return {action.name, values(action.parameters, context_of(tested))};
  }

  void fill(Case& tested, const Section& section, Number most) {
    if (section.actions.empty()) return;
    const Number count = number_between(1, std::min(most, static_cast<Number>(section.limit)));
    for (Number index = 0; index < count; ++index)
      (tested.*section.entries).push_back(entry(tested, section));
  }

  void redraw_one(Values& values, const Parameters& parameters, const DrawContext& context) {
    if (parameters.empty()) return;
    const Parameter& parameter = any_of(parameters);
    values[parameter.name] = value_of(parameter, context);
  }

  void vary_surroundings(Case& tested) {
    if (one_in(2)) return redraw_one(tested.settings, settings_without_restart(target_), {});
    redraw_one(tested.fixture, schema_.fixture, {tested.settings});
  }

  const Target& target_;
  const Schema& schema_;
  const std::array<const Section*, 3> sections_{&schema_.cached, &schema_.steps, &schema_.events};
  Number example_blocks_;
  Number segment_blocks_;
};

std::uint64_t key_of(const std::string& name, Number seed, Number index) {
  return stable_hash(fmt::format("{} {} {}", name, seed, index));
}

}  // namespace

Generator::Generator(const Target& target, Number seed, std::vector<std::string> methods)
    : target_(target), schema_(schema_of(target)), seed_(seed), methods_(std::move(methods)) {
  // There are many of these, and each gets few batches.
  if (target.is_recorded) {
    std::rotate(methods_.begin(),
                methods_.begin() + static_cast<Number>(stable_hash(target.name) % methods_.size()),
                methods_.end());
  }
  // A case that writes builds its fixture for every run, and takes as long as several that don't.
  const bool reuses_fixture = target.script(example_of(target, 1)).effect == Effect::none;
  cases_per_fixture_ = reuses_fixture ? 4 : 1;
  batch_size_ = std::max(4 * cases_per_fixture_, 1 + std::ssize(target.rare_cases));
}

std::uint64_t Generator::server_key(Number index) const {
  // More groups try more settings in a short run, and fewer need fewer restarts.
  constexpr std::uint64_t groups = 5;
  return key_of(std::to_string(stable_hash(target_.name) % groups), seed_, index);
}

Number Generator::examples_in(Number index, const SideChoice& choice) const {
  if (index >= std::ssize(methods_)) return 0;
  return std::min(batch_size_,
                  1 + (index == 0 && choice.example_visit ? std::ssize(target_.events) : 0));
}

Number Generator::openings_in(Number index, const SideChoice& choice) const {
  return examples_in(index, choice) + rare_cases_in(index);
}

// The first batch has the events. The other I/O methods get the rare cases in their second round.
Number Generator::rare_cases_in(Number index) const {
  const Number methods = std::ssize(methods_);
  const bool is_due = index == 1 || (index / methods == 1 && index % methods != 1 % methods);
  return is_due ? std::ssize(target_.rare_cases) : 0;
}

std::vector<Case> Generator::batch(Number index, const SideChoice& choice) const {
  Case server{.target = target_.name, .sql = target_.sql, .seed = seed_};
  server.io_method = methods_[index % std::ssize(methods_)];
  CaseDraws server_draws(target_, schema_, server_key(index), choice);
  server_draws.settings(server, server_settings(target_));

  CaseDraws draws(target_, schema_, key_of(target_.name, seed_, index), choice);
  draws.favours_look_ahead = server_draws.favours_look_ahead;
  std::vector<Case> cases(examples_in(index, choice), server);
  for (Number place = 0; place < std::ssize(cases); ++place) {
    if (place == 0) {
      draws.fixture(cases[place]);
      draws.opening(cases[place]);
    } else {
      draws.example_with_event(cases[place], target_.events[place - 1], *choice.example_visit);
    }
  }
  for (std::size_t rare = 0; std::ssize(cases) < openings_in(index, choice); ++rare) {
    Case& added = cases.emplace_back(completed_case(target_, target_.rare_cases[rare]));
    added.seed = seed_;
    added.io_method = server.io_method;
  }
  Case shared = server;
  for (Number drawn = 0; std::ssize(cases) < batch_size_; ++drawn) {
    if (drawn % cases_per_fixture_ == 0) {
      draws.settings(shared, settings_without_restart(target_));
      draws.fixture(shared);
    }
    draws.program(cases.emplace_back(shared));
  }
  return cases;
}

Case Generator::on_the_example(Number index, const SideChoice& choice) const {
  CaseDraws draws(target_, schema_, key_of(target_.name + " example", seed_, index), choice);
  draws.favours_look_ahead = false;
  Case tested = example_of(target_, 1);
  tested.cached = tested.steps = tested.events = {};
  draws.settings(tested, settings_without_restart(target_));
  tested.settings.erase("flushes_caches");
  draws.program(tested);
  return tested;
}

std::vector<Case> Generator::variations(const Case& parent, Number index, Number count,
                                        const SideChoice& choice) const {
  CaseDraws draws(target_, schema_, key_of(target_.name, seed_, index), choice);
  std::vector<Case> cases(count, parent);
  for (Case& child : cases) {
    for (Number changes = draws.number_between(1, 4); changes > 0; --changes) draws.vary(child);
  }
  return cases;
}

Case Generator::with_event(Case parent, const std::vector<TraceRecord>& visits, Number turn,
                           const SideChoice& choice) const {
  CaseDraws draws(target_, schema_, key_of(target_.name + " event", seed_, turn), choice);
  const std::vector<Action>& events = schema_.events.actions;
  draws.add_event(parent, events[turn % std::ssize(events)], draws.any_of(visits));
  return parent;
}

}  // namespace streamcheck

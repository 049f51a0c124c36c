#include "framework/engine/generate/value_generator.h"

#include <rapidcheck.h>

#include <bit>

#include "framework/model/cases/fixed_settings.h"
#include "framework/model/stable_hash.h"

namespace streamcheck {
namespace {

// Both ends included, whatever RapidCheck's size.
rc::Gen<Number> between(Number min, Number max) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(min, max + 1));
}

// Every order of magnitude is as likely as any other.
rc::Gen<Number> skewed_between(Number min, Number max) {
  const auto bits = static_cast<Number>(std::bit_width(static_cast<std::uint64_t>(max - min)));
  return rc::gen::mapcat(between(std::min<Number>(bits, 1), bits), [=](Number width) {
    return between(min, std::min(max, min + (Number{1} << width) - 1));
  });
}

// The sizes at which the server changes its behaviour under these settings.
Numbers size_edges(const Values& settings) {
  const Number pool = settings.number_or("shared_buffers", default_pool_blocks);
  const Number combine = std::min(settings.number_or("io_combine_limit", 16),
                                  settings.number_or("io_max_combine_limit", 128));
  const Number queue = (settings.number_or("effective_io_concurrency", 16) + 1) * combine;
  return {1,           combine,  2 * combine,
          5 * combine, queue,    2 * queue,
          pool / 4,    pool / 4, pool / 4 + 9,
          pool / 2,    pool + 9, 2 * settings.number_or("temp_buffers", 100)};
}

rc::Gen<Number> relation_size_of(const Parameter& parameter, const DrawContext& context) {
  constexpr Number modest_blocks = 100;
  Numbers edges = size_edges(context.settings);
  std::erase_if(edges, [&](Number edge) { return edge > parameter.max; });
  const auto near_edge = rc::gen::apply(std::plus<>(), rc::gen::elementOf(edges), between(-1, 2));
  const auto size = rc::gen::weightedOneOf<Number>(
      {{5, near_edge}, {2, between(0, modest_blocks)}, {1, skewed_between(0, parameter.max)}});
  return rc::gen::map(size, [min = parameter.min, max = parameter.max](Number blocks) {
    return std::clamp(blocks, min, max);
  });
}

// Short scans only reach the first blocks, and a backward one only the last.
rc::Gen<Number> block_in(const Extent& extent) {
  const Number last = extent.first + std::max<Number>(extent.blocks - 1, 0);
  const auto near_end = rc::gen::map(
      between(-3, 1), [=](Number offset) { return std::max(extent.first, last + offset); });
  return rc::gen::weightedOneOf<Number>(
      {{4, between(extent.first, last)}, {3, skewed_between(extent.first, last)}, {1, near_end}});
}

rc::Gen<Numbers> run_of_blocks(const Extent& extent, Number stride) {
  constexpr Number longest_run = 300;
  return rc::gen::apply(
      [=](Number block, Number length) {
        Numbers blocks;
        do {
          blocks.push_back(block);
          block += stride;
        } while (--length > 0 && block >= extent.first && block < extent.first + extent.blocks);
        return blocks;
      },
      block_in(extent), skewed_between(1, stride == 1 ? longest_run : 40));
}

// Not with gen::exec, which keeps its state in a global that the workers would share.
rc::Gen<Numbers> blocks_in(const Extent& extent) {
  const auto run = rc::gen::mapcat(rc::gen::element<Number>(1, 1, 1, 1, 1, 2, 3, 0, -1, 17),
                                   [=](Number stride) { return run_of_blocks(extent, stride); });
  const auto runs = rc::gen::mapcat(skewed_between(0, 12), [=](Number count) {
    return rc::gen::container<std::vector<Numbers>>(count, run);
  });
  return rc::gen::map(runs, [](const std::vector<Numbers>& parts) {
    Numbers blocks;
    for (const Numbers& part : parts) blocks += part;
    return blocks;
  });
}

template <typename Type>
rc::Gen<Value> as_value(rc::Gen<Type> generator) {
  return rc::gen::construct<Value>(std::move(generator));
}

rc::Gen<Value> values_of(const Parameter& parameter, const DrawContext& context) {
  switch (parameter.draw) {
    case Draw::uniform:
      return as_value(between(parameter.min, parameter.max));
    case Draw::skewed:
      return as_value(skewed_between(parameter.min, parameter.max));
    case Draw::relation_size:
      return as_value(relation_size_of(parameter, context));
    case Draw::block:
      return as_value(block_in(context.extent));
    case Draw::block_list:
      return as_value(blocks_in(context.extent));
    case Draw::among:
      break;
  }
  return rc::gen::elementOf(parameter.options);
}

}  // namespace

ValueGenerator::ValueGenerator(std::uint64_t key)
    : key_(key), random_(std::make_unique<rc::Random>(key)) {}

ValueGenerator::~ValueGenerator() = default;

Value ValueGenerator::value_of(const Parameter& parameter, const DrawContext& context) {
  return values_of(parameter, context)(random_->split()).value();
}

Number ValueGenerator::number_between(Number min, Number max) {
  return between(min, max)(random_->split()).value();
}

Number ValueGenerator::one_of(const Numbers& options) {
  return rc::gen::elementOf(options)(random_->split()).value();
}

std::uint64_t ValueGenerator::fixed_number_for(const std::string& name) const {
  return rc::Random(stable_hash(name, key_)).next();
}

}  // namespace streamcheck

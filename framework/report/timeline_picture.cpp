#include "framework/report/timeline_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "framework/model/concatenation.h"
#include "framework/report/markup.h"

namespace streamcheck {
namespace {

constexpr double plot_left = 62;
constexpr double plot_right = 412;
constexpr double plot_top = 18;
constexpr double plot_bottom = 180;
constexpr double pins_top = 196;
constexpr double pins_bottom = 228;

constexpr const char* legend =
    R"html(<p class="legend"><b class="ask">&#9675;</b> named by the callback
<b class="read">&#9646;</b> read <b class="got">&#9679;</b> given to the caller <b class="hurt">&#9646;</b> fault or error
<b class="reset">&#9482;</b> reset <b class="parts">&#9475;</b> first difference. Time runs to the right.)html";

class TimelineScales {
 public:
  explicit TimelineScales(const Timeline& timeline)
      : entries_(std::max(timeline.legacy.size(), timeline.streamified.size())) {
    for (const TimelineEntry& entry : timeline.legacy + timeline.streamified) {
      most_pins_ = std::max(most_pins_, entry.pins);
      for (std::uint32_t index = 0; index < entry.blocks.count; ++index)
        rows_[{entry.blocks.relation, entry.blocks.first + index}] = 0;
    }
    // Blocks that neither side touches take no room.
    for (int row = 0; auto& [block, own] : rows_) own = row++;
  }

  [[nodiscard]] bool is_empty() const { return rows_.empty(); }
  [[nodiscard]] double row_height() const {
    return (plot_bottom - plot_top) / static_cast<double>(rows_.size());
  }

  [[nodiscard]] double x(std::size_t entry) const {
    return plot_left + (plot_right - plot_left) * (static_cast<double>(entry) + 0.5) /
                           static_cast<double>(entries_);
  }

  [[nodiscard]] double y(const std::string& relation, std::uint32_t block) const {
    return plot_bottom - row_height() * (rows_.at({relation, block}) + 0.5);
  }

  [[nodiscard]] double y_of_pins(int pins) const {
    return pins_bottom - (pins_bottom - pins_top) * pins / most_pins_;
  }

  [[nodiscard]] std::string axes() const {
    constexpr int most_labels = 8;
    std::string text =
        fmt::format(R"(<path class="axis" d="M{0} {2}V{3}H{1}M{0} {4}V{5}H{1}"/>)", plot_left,
                    plot_right, plot_top, plot_bottom, pins_top, pins_bottom) +
        label(pins_top, fmt::format("{} pins", most_pins_)) + label(pins_bottom, "0");
    const int stride = static_cast<int>(rows_.size()) / most_labels + 1;
    for (const auto& [block, row] : rows_) {
      const std::string& name = block.first;
      if (row % stride == 0)
        text += label(y(name, block.second),
                      fmt::format("{} {}", name.size() > 4 ? "" : name, block.second));
    }
    return text;
  }

 private:
  static std::string label(double y, const std::string& text) {
    return fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", plot_left - 4,
                       y + 4, escaped(text));
  }

  std::size_t entries_;
  int most_pins_ = 1;
  std::map<std::pair<std::string, std::uint32_t>, int> rows_;
};

std::string vertical_line(const char* kind, double x) {
  return fmt::format(R"(<path class="{}" d="M{:.1f} {}V{}"/>)", kind, x, plot_top, pins_bottom);
}

std::string shape_of(const TimelineEntry& entry, double x, const TimelineScales& scales) {
  const auto& [relation, first, count] = entry.blocks;
  const bool hurts = entry.kind == "fault" || entry.kind == "error" || entry.kind == "crash";
  if (count == 0)
    return hurts                   ? vertical_line("hurt", x)
           : entry.kind == "reset" ? vertical_line("reset", x)
                                   : "";
  const double y = scales.y(relation, first + count - 1);
  if (hurts || entry.kind == "read") {
    return fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="4" height="{:.1f}"/>)",
                       hurts ? "hurt" : "read", x - 2, y - scales.row_height() / 2,
                       std::max(2.0, count * scales.row_height()));
  }
  if (entry.kind != "ask" && entry.kind != "hand-over" && entry.kind != "visit") return "";
  return fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="2.5"/>)",
                     entry.kind == "ask" ? "ask" : "got", x, y);
}

std::string picture_of(const std::string& name, const std::vector<TimelineEntry>& entries,
                       const TimelineScales& scales) {
  std::string shapes;
  std::string pins;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const TimelineEntry& entry = entries[index];
    const double x = scales.x(index);
    const std::string shape =
        (entry.diverges ? vertical_line("parts", x) : "") + shape_of(entry, x, scales);
    if (!shape.empty())
      shapes += fmt::format("<g><title>{} {}</title>{}</g>\n", escaped(entry.kind),
                            escaped(entry.detail), shape);
    if (entry.pins >= 0 && entry.actor == 0)
      pins += fmt::format(fmt::runtime(pins.empty() ? "M{:.1f} {:.1f}" : "H{:.1f}V{:.1f}"), x,
                          scales.y_of_pins(entry.pins));
  }
  return fmt::format(
      R"(<svg class="picture" viewBox="0 0 420 236" role="img" aria-label="{0}: blocks against time"><text class="name" x="{1}" y="11">{0}</text>{2}<path class="pins" d="{3}"/>{4}</svg>)",
      escaped(name), plot_left, scales.axes(), pins, shapes);
}

}  // namespace

std::string timeline_pictures(const Timeline& timeline, const std::string& legacy_name,
                              const std::string& streamified_name) {
  const TimelineScales scales(timeline);
  if (scales.is_empty()) return "";
  return "<div class=\"sides\">" + picture_of(legacy_name, timeline.legacy, scales) +
         picture_of(streamified_name, timeline.streamified, scales) + "</div>" + legend;
}

}  // namespace streamcheck

#include "framework/patch/located_patch.h"

#include <fmt/core.h>
#include <unistd.h>

#include "framework/model/errors.h"
#include "framework/patch/alignment.h"
#include "framework/patch/breakages.h"
#include "framework/patch/diff.h"
#include "framework/patch/source_lines.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* build_it =
    "Run `make install` or `ninja install`, and give the diff of what was built.";

struct Module {
  fs::path file;
  LineTables tables;
};

// One source file's code in one module.
struct Compiled {
  const Module* module;
  std::string source;
  const RowsByLine* rows;
};

bool is_the_file(const std::string& source, const std::string& path) {
  return source.ends_with(path.substr(path.rfind('/') + 1)) &&
         ("/" + fs::path(source).lexically_normal().string())
             .ends_with(fs::path("/" + path).lexically_normal().string());
}

Number telling_lines(const std::vector<PatchLine>& lines) {
  return std::ranges::count_if(
      lines, [](const PatchLine& line) { return line.is_changed && has_words(line.text); });
}

// A line that has code although it cannot, or 0.
int misfit_among(const std::vector<PatchLine>& lines, const std::vector<Compiled>& copies) {
  for (const PatchLine& line : lines) {
    for (const Compiled& copy : copies) {
      if (copy.rows->contains(line.number) && cannot_have_code(line.text)) return line.number;
    }
  }
  return 0;
}

int line_at(std::uint64_t address, const RowsByLine& lines) {
  for (const auto& [number, rows] : lines) {
    for (const LineRow& row : rows) {
      if (address >= row.code.first && address < row.code.second) return number;
    }
  }
  return 0;
}

class PatchLocator {
 public:
  explicit PatchLocator(bool with_breakages) : with_breakages_(with_breakages) {}

  void read_module(const fs::path& file, const std::vector<PatchedFile>& files) {
    modules_.push_back({file, read_line_tables(file, [&](const std::string& source) {
                          return std::ranges::any_of(files, [&](const PatchedFile& patched) {
                            return is_the_file(source, patched.path);
                          });
                        })});
  }

  Patch locate(const std::vector<PatchedFile>& files) {
    for (const PatchedFile& file : files) locate_file(file);
    if (!modules_.front().tables.has_the_servers_main_loop && patch_.files.empty()) {
      throw CannotTest(modules_.front().file.string() + " has no line tables, which --patch needs",
                       "Build with --enable-debug or meson's default, and do not strip it.");
    }
    if (2 * lines_not_built_ > lines_compared_) {
      throw CannotTest(fmt::format("the diff is not what was built: {} of its {} added lines are "
                                   "not in the install's source",
                                   lines_not_built_, lines_compared_),
                       build_it);
    }
    if (points_.size() > max_code_points || patch_.modules.size() > max_modules) {
      throw CannotTest(
          fmt::format("the patch has {} places to watch in {} libraries, and the "
                      "limits are {} and {}",
                      points_.size(), patch_.modules.size(), max_code_points, max_modules),
          "Give the part of the diff that is about streams.");
    }
    patch_.points.assign(points_.begin(), points_.end());
    return std::move(patch_);
  }

 private:
  [[nodiscard]] std::vector<Compiled> copies_of(const std::string& path) const {
    std::vector<Compiled> copies;
    for (const Module& module : modules_) {
      for (const auto& [source, rows] : module.tables.sources) {
        if (!is_the_file(source, path)) continue;
        if (!copies.empty() && source != copies.front().source &&
            path.find('/') == std::string::npos) {
          throw CannotTest(
              fmt::format("the diff's {} may be {} or {}", path, copies.front().source, source),
              "Write the diff at the top of the source tree.");
        }
        copies.push_back({&module, source, &rows});
      }
    }
    return copies;
  }

  void locate_file(PatchedFile file) {
    const std::vector<Compiled> copies = copies_of(file.path);
    if (copies.empty()) {
      note_absent(file);
      return;
    }
    const std::set<int> aside = lines_set_aside(renumber(file, copies));
    for (PatchLine& line : file.lines) {
      for (const Compiled& copy : copies) {
        if (line.is_changed && copy.rows->contains(line.number) && !is_for_the_loader(line.text))
          add_code(file.path, line, copy, aside.contains(line.number));
      }
    }
    patch_.files.push_back(std::move(file));
  }

  // Documentation, tests, clients and declarations have no code in a server.
  void note_absent(const PatchedFile& file) {
    const std::string path = "/" + file.path;
    const bool is_servers = path.find("/src/backend/") != std::string::npos;
    if (!path.ends_with(".c") || (!is_servers && path.find("/contrib/") == std::string::npos))
      return;
    if (is_servers) {
      lines_compared_ += telling_lines(file.lines);
      lines_not_built_ += telling_lines(file.lines);
    }
    patch_.unwatched.push_back({file.path + " is in no line table of the install",
                                "Build and install it with line tables, contrib included."});
  }

  // Gives the file's lines the numbers that the line tables have for them. Gives all lines that are
  // known of it.
  std::vector<PatchLine> renumber(PatchedFile& file, const std::vector<Compiled>& copies) {
    const Compiled& copy = copies.front();
    const bool is_c = file.path.ends_with(".c") || file.path.ends_with(".h");
    const bool is_there =
        fs::is_regular_file(copy.source) && access(copy.source.c_str(), R_OK) == 0;
    const std::vector<std::string> source =
        is_there ? lines_of(read_file(copy.source)) : std::vector<std::string>{};
    std::vector<PatchLine> whole;
    for (const std::string& text : source)
      whole.push_back({static_cast<int>(whole.size()) + 1, text});

    const Number added = telling_lines(file.lines);
    lines_compared_ += added;
    if (!is_there || (is_c && misfit_among(whole, copies) != 0)) {
      if (const int line = is_c ? misfit_among(file.lines, copies) : 0; line != 0) {
        throw CannotTest(fmt::format("the diff is not what was built: it has no code at {}:{}, "
                                     "and the install has",
                                     file.path, line),
                         build_it);
      }
      patch_.notes.push_back(fmt::format(
          "the source of {} {} since the build, so the diff's line numbers were trusted", file.path,
          is_there ? "has changed" : "has gone"));
      return file.lines;
    }
    if (fs::last_write_time(copy.source) > fs::last_write_time(copy.module->file))
      patch_.notes.push_back(file.path +
                             " is newer than the install, which may lack its last edit");
    file.lines = aligned(file.lines, source);
    if (const Number lost = added - telling_lines(file.lines); lost > 0) {
      lines_not_built_ += lost;
      patch_.unwatched.push_back(
          {fmt::format("{} of the lines added to {} are not in the install's source", lost,
                       file.path),
           build_it});
    }
    return whole;
  }

  CodePoint watch(const Module& module, std::uint64_t address) {
    const std::string name = &module == &modules_.front() ? "" : module.file.string();
    if (std::ranges::count(patch_.modules, name) == 0) patch_.modules.push_back(name);
    const auto number = std::ranges::find(patch_.modules, name) - patch_.modules.begin();
    return *points_.insert(code_point(number, address)).first;
  }

  void add_code(const std::string& path, PatchLine& line, const Compiled& copy, bool is_set_aside) {
    const LineTables& tables = copy.module->tables;
    const std::vector<LineRow>& rows = copy.rows->at(line.number);
    if (std::ranges::all_of(rows,
                            [](const LineRow& row) { return row.code.first == row.code.second; }))
      return;
    // The optimiser moves other instructions out of their branches, so they are the second choice.
    const bool has_statement = std::ranges::any_of(rows, &LineRow::begins_statement);
    for (const LineRow& row : rows) {
      const CompiledFunction* function = tables.function_at(row.code.first);
      if (function == nullptr) continue;
      watch(*copy.module, function->ranges.front().first);
      if (row.begins_statement || !has_statement)
        line.points.insert(watch(*copy.module, row.code.first));
      if (!with_breakages_) continue;
      for (const BrokenInstruction& broken : breakages_in(row, tables, line.text)) {
        if (is_set_aside) {
          ++patch_.breakages_set_aside;
          continue;
        }
        const auto way_to = [&](std::uint64_t address) {
          return watch(*copy.module, function->has(address) ? address : broken.address);
        };
        patch_.breakages.push_back(
            {path, line.number, line.text, broken.change, function->name,
             watch(*copy.module, broken.address), broken.bytes, way_to(broken.lost_way),
             function->has(broken.lost_way) ? line_at(broken.lost_way, *copy.rows) : 0,
             way_to(broken.kept_way)});
      }
    }
  }

  bool with_breakages_;
  std::vector<Module> modules_;  // the server first
  Patch patch_;
  CodePoints points_;
  Number lines_compared_ = 0;
  Number lines_not_built_ = 0;
};

}  // namespace

Patch locate_patch(const std::vector<PatchedFile>& files, const fs::path& server,
                   const fs::path& library_folder, bool with_breakages) {
  std::set<fs::path> libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(library_folder)) {
    // With some layouts the clients' libraries are there too.
    const bool is_clients = entry.path().filename().string().starts_with("lib") &&
                            entry.path().filename() != "libpqwalreceiver.so";
    if (entry.path().extension() == ".so" && !is_clients) libraries.insert(entry.path());
  }
  PatchLocator locator(with_breakages);
  locator.read_module(server, files);
  for (const fs::path& library : libraries) locator.read_module(library, files);
  return locator.locate(files);
}

}  // namespace streamcheck

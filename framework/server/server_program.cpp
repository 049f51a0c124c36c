#include "framework/server/server_program.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <memory>
#include <span>

#include "framework/model/stable_hash.h"
#include "framework/system/descriptor.h"
#include "framework/system/files.h"

namespace streamcheck {
namespace {

// `elf` is null for a file of another kind, such as a wrapper script.
struct ElfFile {
  explicit ElfFile(const std::filesystem::path& path)
      : file(or_throw(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open " + path.string())) {
    elf_version(EV_CURRENT);
    elf.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
  }

  Descriptor file;
  std::unique_ptr<Elf, decltype(&elf_end)> elf{nullptr, elf_end};
};

}  // namespace

std::string build_id_of(const std::filesystem::path& program) {
  const ElfFile opened(program);
  const void* bytes = nullptr;
  const ssize_t count = dwelf_elf_gnu_build_id(opened.elf.get(), &bytes);
  if (count <= 0) return fmt::format("{:016x}", stable_hash(read_file(program)));
  return fmt::format("{:02x}",
                     fmt::join(std::span(static_cast<const unsigned char*>(bytes), count), ""));
}

bool has_link_time_symbols(const std::filesystem::path& program) {
  const ElfFile opened(program);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(opened.elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    const bool has_names =
        gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_STRTAB;
    const Elf_Data* data = has_names ? elf_getdata(section, nullptr) : nullptr;
    if (data == nullptr) continue;
    const std::string_view names(static_cast<const char*>(data->d_buf), data->d_size);
    for (const char* sign : {".lto_priv.", ".llvm.", "ld-temp.o"}) {
      if (names.find(sign) != std::string_view::npos) return true;
    }
  }
  return false;
}

}  // namespace streamcheck

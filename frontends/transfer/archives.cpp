#include "frontends/transfer/archives.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/apps/app_reader.hpp"
#include <array>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>
#include <zstd.h>

namespace memactor::frontend {

namespace {

constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{8} << 30U;
/// An archive may unpack to this much, or else to so many times its own size.
constexpr std::uint64_t always_unpacked_bytes = 256U << 20U;
constexpr std::uint64_t most_unpacking_ratio = 200;
constexpr zip_int64_t most_archive_entries = 100'000;
constexpr std::size_t unpacking_buffer_bytes = 1U << 17U;

class unpacked_file {
public:
  explicit unpacked_file(int archive) {
    struct stat status{};
    ::fstat(archive, &status);
    limit_ = std::clamp(static_cast<std::uint64_t>(status.st_size) * most_unpacking_ratio,
                        always_unpacked_bytes, most_unpacked_bytes);
  }

  void require_room(std::uint64_t more) const {
    if (more > limit_ - size_) {
      throw failure(too_long("what this archive unpacks to", limit_));
    }
  }

  void add(const char* bytes, std::size_t count) {
    require_room(count);
    size_ += count;
    std::fwrite(bytes, 1, count, file_.get());
  }

  file_ptr finish() const {
    if (std::fflush(file_.get()) != 0 || std::ferror(file_.get()) != 0) {
      fail(error_code::unavailable, "cannot unpack it: {}", std::generic_category().message(errno));
    }
    return file_;
  }

private:
  file_ptr file_ = temporary_file();
  std::uint64_t size_ = 0;
  std::uint64_t limit_ = 0;
};

file_ptr from_zstandard(std::FILE* file, notice_counts& notices) {
  unpacked_file out(::fileno(file));
  const std::shared_ptr<ZSTD_DCtx> stream(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::vector<char> packed(unpacking_buffer_bytes);
  std::vector<char> plain(unpacking_buffer_bytes);
  std::size_t wanted = 0;
  if (std::fseek(file, 0, SEEK_SET) != 0) {
    fail(error_code::unavailable, "cannot read it: {}", std::generic_category().message(errno));
  }
  while (const auto got = std::fread(packed.data(), 1, packed.size(), file)) {
    ZSTD_inBuffer input{packed.data(), got, 0};
    for (bool is_full = false; input.pos < input.size || (is_full && wanted != 0);) {
      ZSTD_outBuffer output{plain.data(), plain.size(), 0};
      wanted = ZSTD_decompressStream(stream.get(), &output, &input);
      if (ZSTD_isError(wanted) != 0) {
        invalid("this Zstandard file is damaged: {}", ZSTD_getErrorName(wanted));
      }
      out.add(plain.data(), output.pos);
      is_full = output.pos == output.size;
    }
  }
  if (wanted != 0) {
    ++notices["the compressed file is cut short, so its end is missing"];
  }
  return out.finish();
}

void copy_entry(zip_t* archive, zip_uint64_t index, unpacked_file& out) {
  zip_stat_t status;
  if (zip_stat_index(archive, index, 0, &status) == 0) {
    out.require_room(status.size);
  }
  auto* opened = zip_fopen_index(archive, index, 0);
  if (opened == nullptr) {
    invalid("cannot read this zip archive: {}", zip_strerror(archive));
  }
  const std::shared_ptr<zip_file_t> entry(opened, zip_fclose);
  std::vector<char> plain(unpacking_buffer_bytes);
  while (const auto got = zip_fread(opened, plain.data(), plain.size())) {
    if (got < 0) {
      invalid("this zip archive is damaged: {}", zip_file_strerror(opened));
    }
    out.add(plain.data(), static_cast<std::size_t>(got));
  }
}

[[noreturn]] void refuse_archive(std::string_view looks) {
  invalid("this is {}; save or unpack it as CSV or JSON Lines. {}", looks, supported_imports);
}

file_ptr from_zip(int descriptor, notice_counts& notices) {
  const int own = ::dup(descriptor);
  auto* opened = zip_fdopen(own, 0, nullptr);
  if (opened == nullptr) {
    ::close(own);
    refuse_archive("a workbook or an archive, and is damaged or was not downloaded whole");
  }
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  const auto count = zip_get_num_entries(opened, 0);
  if (count > most_archive_entries) {
    fail(error_code::too_large, "this archive has more than {} files", most_archive_entries);
  }
  // A large export has several.
  static const RE2 conversations(R"((?:.*/)?conversations(?:-\d+)?\.json)");
  std::map<std::string, zip_uint64_t> wanted;
  for (zip_uint64_t index = 0; index < static_cast<zip_uint64_t>(count); ++index) {
    const char* named = zip_get_name(opened, index, 0);
    const std::string name = named != nullptr ? named : "";
    if (RE2::FullMatch(name, conversations)) {
      wanted[name] = index;
    } else if (!name.ends_with('/')) {
      ++notices["files in the archive that hold no conversations were left out"];
    }
  }
  if (wanted.empty()) {
    const bool is_slack = zip_name_locate(opened, "channels.json", ZIP_FL_NODIR) >= 0;
    refuse_archive(is_slack ? "an export of Slack"
                            : "a workbook or an archive without a conversations.json");
  }
  unpacked_file out(descriptor);
  for (const auto& [name, index] : wanted) {
    copy_entry(opened, index, out);
  }
  return out.finish();
}

} // namespace

file_ptr unpacked(const file_ptr& file, notice_counts& notices) {
  std::array<char, 4> bytes{};
  const auto got = ::pread(::fileno(file.get()), bytes.data(), bytes.size(), 0);
  const std::string_view start(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  if (start.starts_with("\x1F\x8B")) {
    refuse_archive("a workbook or an archive, packed with gzip");
  }
  if (start == "\x28\xB5\x2F\xFD") {
    return from_zstandard(file.get(), notices);
  }
  return start == "PK\x03\x04" ? from_zip(::fileno(file.get()), notices) : file;
}

} // namespace memactor::frontend

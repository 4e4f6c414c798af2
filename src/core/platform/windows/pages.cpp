#include "core/platform/pages.hpp"

#include "core/platform/mappings.hpp"
#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

std::shared_ptr<std::byte> view_of(const Descriptor& file, size_t size, DWORD protection, DWORD access) {
  // A mapping cannot be empty.
  if (size == 0) return std::make_shared<std::byte>();
  HANDLE mapping = CreateFileMappingW(handle_of(file), nullptr, protection, 0, 0, nullptr);
  require_call(mapping != nullptr, "read");
  void* start = MapViewOfFile(mapping, access, 0, 0, size);
  CloseHandle(mapping);
  require_call(start != nullptr, "read");
  return {static_cast<std::byte*>(start), UnmapViewOfFile};
}

bool protect(std::byte* pages, size_t size, DWORD protection) {
  DWORD earlier = 0;
  return VirtualProtect(pages, size, protection, &earlier);
}

}  // namespace

size_t page_size() { return 4096; }

std::shared_ptr<std::byte> new_pages(size_t size, size_t fence) {
  const size_t before = (fence + page_size() - 1) / page_size() * page_size();
  void* start = VirtualAlloc(nullptr, before + size + fence + page_size(), MEM_RESERVE, PAGE_NOACCESS);
  if (start == nullptr) return nullptr;
  const std::shared_ptr<std::byte> whole(static_cast<std::byte*>(start),
                                         [](std::byte* own) { VirtualFree(own, 0, MEM_RELEASE); });
  if (size > 0 && VirtualAlloc(whole.get() + before, size, MEM_COMMIT, PAGE_READWRITE) == nullptr) return nullptr;
  return {whole, whole.get() + before};
}

bool make_writable(std::byte* pages, size_t size) { return protect(pages, size, PAGE_READWRITE); }

void make_read_only(std::byte* pages, size_t size) { protect(pages, size, PAGE_READONLY); }

std::shared_ptr<const std::byte> map_file(const Descriptor& file, size_t size) {
  return view_of(file, size, PAGE_READONLY, FILE_MAP_READ);
}

std::shared_ptr<std::byte> map_shared(const Descriptor& file, size_t size) {
  resize(file, size);
  return view_of(file, size, PAGE_READWRITE, FILE_MAP_WRITE);
}

// They take a privilege that users do not have.
void ask_for_huge_pages(std::byte* /*shared*/, size_t /*size*/) {}

}  // namespace clrun

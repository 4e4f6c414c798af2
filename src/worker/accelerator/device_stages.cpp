#include "worker/accelerator/device_stages.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.hpp"
#include "expr/emit/matrix_kernel.hpp"

namespace clrun {
namespace {

class DeviceStages {
 public:
  DeviceStages(Graph& graph, Device& device, Program& built, const StagesProgram& stages)
      : graph_(graph),
        device_(device),
        built_(built),
        stages_(stages),
        failed_(allocate(device, Layout(Type(Scalar::i64), {1}), {}, false)) {
    write_cell(*failed_, 0);
    for (const ContentsPtr& input : stages.inputs) upload(*input, memory_of(*input));
  }

  void make(Table& table) {
    const Stage::Work& work = table.stage().work;
    if (const auto* fill = std::get_if<stage::Fill>(&work)) store(table, fill->space);
    if (const auto* forbid = std::get_if<stage::Forbid>(&work)) store(table, forbid->space);
    if (const auto* product = std::get_if<stage::MatrixProduct>(&work)) multiply(table, *product);
    if (const auto* rounds = std::get_if<stage::Rounds>(&work)) go_round(table, *rounds);
  }

  bool has_failed() { return *reinterpret_cast<const Cell*>(failed_->read(0, 1).data.get()) != 0; }

  void download(Table& table) {
    const size_t size = table.layout.type().size();
    const size_t piece = std::max<size_t>(1, (size_t{16} << 20) / size);
    for (size_t first = 0; first < table.layout.count(); first += piece) {
      const size_t count = std::min(piece, table.layout.count() - first);
      const Memory::Window window = memory_of(table).read(first, count);
      parallel_copy(table.values().data() + first * size, window.data.get() + (first - window.first) * size,
                    count * size);
    }
    memory_of(table).forget_reads();
  }

 private:
  Memory& memory_of(const Contents& contents) {
    std::unique_ptr<Memory>& memory = memories_[&contents];
    // A branch that is not taken may read the first element of an empty buffer.
    if (!memory)
      memory =
          allocate(device_, Layout(contents.layout.type(), {std::max<size_t>(contents.layout.count(), 1)}), {}, false);
    return *memory;
  }

  static void upload(Contents& contents, Memory& memory) {
    if (contents.layout.count() > 0)
      memory.write([&](std::byte* to, size_t first, size_t count) { contents.copy_to(to, first, count); });
  }

  static void write_cell(Memory& memory, Cell cell) {
    memory.write([&](std::byte* to, size_t /*first*/, size_t /*count*/) { std::memcpy(to, &cell, sizeof cell); });
  }

  Kernel& kernel_named(const std::string& name) {
    const auto known = kernels_.find(name);
    return (known != kernels_.end() ? known : kernels_.emplace(name, built_.kernel(name)).first)->second;
  }

  void store(const Table& table, const Space& space) {
    const size_t number = stages_.numbers.at(&table);
    Kernel& kernel = kernel_named(fmt::format("stage{}", number));
    size_t index = 0;
    kernel.set_memory(index++, &memory_of(table));
    kernel.set_memory(index++, failed_.get());
    for (const ContentsPtr& input : stages_.kernels[number].inputs) kernel.set_memory(index++, &memory_of(*input));
    const size_t group = std::min<size_t>(kernel.largest_group(), 64);
    kernel.launch({{(space.size() + group - 1) / group * group}, {group}, {}});
  }

  void multiply(const Table& table, const stage::MatrixProduct& product) {
    Kernel& kernel = kernel_named("multiply");
    size_t index = 0;
    for (const Table* matrix : std::initializer_list<const Table*>{&table, product.left.get(), product.right.get()})
      kernel.set_memory(index++, &memory_of(*matrix));
    for (const uint64_t extent : {product.rows, product.columns, product.depth})
      kernel.set_value(index++, std::as_bytes(std::span(&extent, 1)));
    const auto tiles = [](size_t extent) { return (extent + matrix_tile - 1) / matrix_tile; };
    kernel.launch(
        {{product.batches * tiles(product.rows) * tiles(product.columns) * matrix_group}, {matrix_group}, {}});
  }

  void go_round(Table& table, const stage::Rounds& rounds) {
    const bool covers = rounds.store.covers(graph_, table.layout);
    Memory& carried = memory_of(*rounds.carried);
    if (rounds.start) upload(*rounds.start, memory_of(table));
    for (size_t round = 0; round < rounds.count; ++round) {
      if (!rounds.start) {
        write_cell(carried, static_cast<Cell>(round));
      } else if (covers) {
        std::swap(memories_[&table], memories_[rounds.carried.get()]);
      } else {
        carried.copy_from(memory_of(table));
      }
      for (const TablePtr& each : rounds.each) make(*each);
      store(table, rounds.store.space);
    }
  }

  Graph& graph_;
  Device& device_;
  Program& built_;
  const StagesProgram& stages_;
  std::unique_ptr<Memory> failed_;
  std::map<const Contents*, std::unique_ptr<Memory>> memories_;
  std::map<std::string, Kernel> kernels_;
};

}  // namespace

bool run_on_device(Graph& graph, Device& device, Program& built, const StagesProgram& stages,
                   const std::vector<TablePtr>& tables) {
  DeviceStages running(graph, device, built, stages);
  for (const TablePtr& table : tables) running.make(*table);
  if (running.has_failed()) return false;
  running.download(*tables.back());
  if (const auto& rounds = std::get<stage::Rounds>(tables.back()->stage().work); rounds.start)
    running.download(*rounds.carried);
  return true;
}

}  // namespace clrun

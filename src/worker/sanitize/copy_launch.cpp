#include "worker/sanitize/copy_launch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace clrun {
namespace {

constexpr uint64_t word = sizeof(uint64_t);
/// The shadows of local memory, for one batch of groups.
constexpr uint64_t slot_bytes_per_batch = 16 << 20;
/// Each batch has its own deadline.
constexpr uint64_t most_items_per_batch = 1 << 22;
/// With no limit on fuel, a batch may take so many times the timeout.
constexpr double launches_per_batch = 5;

uint64_t most_shadow_bytes(const DeviceInfo& device) {
  return std::min({uint64_t{1} << 30, device.memory / 4, device.largest_buffer});
}

void make_room(Device& device, std::unique_ptr<Memory>& memory, size_t& words, size_t wanted) {
  if (memory && words >= wanted) return;
  memory.reset();
  memory = allocate(device, Layout(Type(Scalar::u64), {words = std::max<size_t>(wanted, 1)}), {}, false);
}

uint32_t bits_of(const Sampler& sampler) {
  const std::string_view address = sampler.address.name;
  return static_cast<uint32_t>(clrun_known | (sampler.normalized ? clrun_normalised : 0) |
                               (sampler.filter.name == "linear" ? clrun_linear : 0) |
                               (address == "repeat"            ? clrun_repeats
                                : address == "mirrored_repeat" ? clrun_mirrors
                                                               : 0));
}

/// The largest piece that a kernel is likely to access an object in.
uint32_t first_shift(const tree::Type& type, uint64_t origin) {
  if (type.is_array()) return first_shift(*type.element, origin);
  return static_cast<uint32_t>(
      std::countr_zero((type.is_number() ? type.size : std::max<uint64_t>(type.alignment, 4)) | origin | 128));
}

}  // namespace

CopyLaunch::CopyLaunch(const Setup& setup, const ReadyLaunch& launch, const CheckedKernel& kernel, Groups groups,
                       SanitizerMemory& memory)
    : setup_(setup),
      launch_(launch),
      kernel_(kernel),
      groups_(groups),
      memory_(memory),
      copy_(kernel.program->kernel(launch.signature.name)) {
  copy_.take_arguments_of(launch.kernel);
  if (copy_.local_bytes() > setup.session.device.info().local_memory)
    refuse("the checked copy does not fit into local memory");
  std::ranges::copy(groups.counts, state_->groups);
  std::ranges::copy(groups.global, state_->global_size);
  std::ranges::copy(groups.offset, state_->offset);
  std::ranges::copy(groups.local, state_->local_size);
  state_->dimensions = static_cast<uint32_t>(groups.dimensions);
  bind_objects();
  save_buffers();
  if (!memory.state)
    memory.state =
        allocate(setup.session.device, Layout(Type(Scalar::u8), {sizeof(ClrunState) + clrun_spare_bytes}), {}, false);
}

void CopyLaunch::bind_objects() {
  for (const auto& [id, object] : kernel_.copy.objects) {
    BoundObject& bound = objects_[id] = {&object, nullptr, object.parameter ? 0 : object.type->size};
    if (id >= clrun_first_private) continue;
    ClrunExtent& extent = state_->objects[id];
    if (object.parameter) {
      const auto& given = launch_.arguments[*object.parameter].what;
      if (const auto* sampler = std::get_if<Sampler>(&given)) extent.sampler = bits_of(*sampler);
      if (std::holds_alternative<arg::Local>(given)) bound.size = launch_.kernel.local_argument(*object.parameter);
      const auto taken = std::ranges::find(launch_.buffers, *object.parameter, &TakenBuffer::index);
      if (taken != launch_.buffers.end()) bound.buffer = &*taken;
    }
    if (const TakenBuffer* taken = bound.buffer) {
      const Layout& layout = taken->buffer->layout();
      const Type& type = layout.type();
      bound.size = taken->part ? taken->part->count * type.size() : layout.bytes();
      bound.origin = taken->part ? taken->part->first * type.size() : 0;
      if (const std::optional<Array>& poison = taken->buffer->allocation->poison(); poison && type.is_numeric()) {
        const size_t size = Type(type.scalar()).size();
        // An earlier launch may have given an integer the very value of the poison, unless the odds are below 1 in
        // 2^18.
        const bool is_unlikely = size == 8 || (size == 4 && layout.values() <= 1 << 14);
        if (taken->is_fresh || is_float(type.scalar()) || is_unlikely) extent.poison_size = static_cast<uint32_t>(size);
        std::memcpy(&extent.poison, poison->data(), extent.poison_size);
      }
    }
    extent.size = bound.size;
    extent.shift = first_shift(*object.type, bound.origin);
  }
}

uint64_t CopyLaunch::lay_out() {
  const uint64_t cell_words = kernel_.copy.cell_words;
  // Parameters that share a buffer share its cells.
  std::map<const Allocation*, uint32_t> shifts;
  for (const auto& [id, bound] : objects_) {
    if (bound.buffer == nullptr) continue;
    uint32_t& shift = shifts.try_emplace(bound.buffer->buffer->allocation, UINT32_MAX).first->second;
    shift = std::min(shift, state_->objects[id].shift);
  }
  std::map<const Allocation*, uint64_t> starts;
  uint64_t cells = 1;
  for (const auto& [allocation, is_filled_again] : written_) {
    if (shifts.contains(allocation))
      starts[allocation] = std::exchange(cells, cells + (allocation->layout.bytes() >> shifts[allocation]) + 1);
  }
  state_->slot_words = clrun_slot_words;
  for (const auto& [id, bound] : objects_) {
    if (id >= clrun_first_private) continue;
    ClrunExtent& extent = state_->objects[id];
    if (bound.object->space == tree::Space::local) {
      extent.cells = state_->slot_words;
      extent.set_bytes = word * (extent.cells + ((extent.size >> extent.shift) + 1) * cell_words);
      state_->slot_words = (extent.set_bytes + extent.size) / word + 1;
    } else if (bound.buffer != nullptr && starts.contains(bound.buffer->buffer->allocation)) {
      extent.shift = shifts[bound.buffer->buffer->allocation];
      extent.cells = starts[bound.buffer->buffer->allocation] + (bound.origin >> extent.shift);
    }
  }
  return cells;
}

void CopyLaunch::save_buffers() {
  for (const TakenBuffer& taken : launch_.buffers) {
    Allocation* allocation = taken.buffer->allocation;
    // On a CPU that is as quick, and takes no memory.
    const bool is_filled_again = taken.is_fresh && (allocation->poison() || setup_.session.device.info().is_cpu());
    if (!taken.writes || !written_.try_emplace(allocation, is_filled_again).second || is_filled_again) continue;
    std::unique_ptr<Memory>& spare = memory_.spares[allocation];
    if (!spare) spare = allocation->allocate_spare();
    spare->copy_from(allocation->memory());
  }
}

void CopyLaunch::restore_buffers() {
  for (const auto& [allocation, is_filled_again] : written_) {
    if (is_filled_again) {
      allocation->fill(Marker::first);
    } else {
      allocation->memory().copy_from(*memory_.spares.at(allocation));
    }
  }
}

Memory& CopyLaunch::fresh_cells(uint64_t count) {
  const uint64_t words = count * kernel_.copy.cell_words;
  make_room(setup_.session.device, memory_.cells, memory_.cell_words, words);
  memory_.cells->clear(words);
  return *memory_.cells;
}

void CopyLaunch::start_run(const std::vector<uint64_t>& sample, uint32_t fuel, uint64_t most_work) {
  std::ranges::copy(sample, state_->sample);
  state_->sampled = static_cast<uint32_t>(sample.size());
  state_->fuel = fuel;
  state_->most_work = static_cast<uint32_t>(std::min<uint64_t>(most_work >> clrun_work_shift, UINT32_MAX));
  state_->stopped_items = state_->used_cells = state_->missed_cells = state_->has_parted = state_->spent = 0;
  std::ranges::fill(state_->work, 0);
  std::ranges::fill(state_->released, 0);
  std::ranges::fill(state_->findings, ClrunFinding{});
}

void CopyLaunch::launch_batches(Memory& cells) {
  Device& device = setup_.session.device;
  const uint64_t groups = state_->sampled != 0 ? state_->sampled : groups_.count();
  const uint64_t slot_bytes = state_->slot_words * word;
  const uint64_t batch =
      can_be_sampled()
          ? std::clamp<uint64_t>(
                std::min(slot_bytes_per_batch / slot_bytes, most_items_per_batch / groups_.items_in_each()), 1, groups)
          : groups;
  if (batch * slot_bytes + memory_.cell_words * word > most_shadow_bytes(device.info()))
    refuse("the shadow of its local memory does not fit the device");
  make_room(device, memory_.slots, memory_.slot_words, batch * state_->slot_words);

  const size_t first_own = launch_.arguments.size();
  copy_.set_memory(first_own, memory_.state.get());
  copy_.set_memory(first_own + 1, memory_.slots.get());
  copy_.set_memory(first_own + 2, &cells);

  const Shape local =
      kernel_.copy.sees_groups
          ? Shape(groups_.local.begin(), groups_.local.begin() + static_cast<ptrdiff_t>(groups_.dimensions))
          : Shape{groups_.items_in_each()};
  for (state_->first_group = 0; state_->first_group < groups && state_->spent <= state_->most_work;
       state_->first_group += batch) {
    const uint64_t count = std::min(batch, groups - state_->first_group);
    NdRange range{local, local, {}};
    range.global[0] *= count;
    if (!can_be_sampled()) range.global = launch_.range.global;
    setup_.timeline.begin(Work::sanitize, launch_.signature.name);
    if (state_->fuel == unlimited) setup_.timeline.allow_launches(launches_per_batch);
    memory_.slots->clear(count * state_->slot_words);
    memory_.state->forget_reads();
    memory_.state->write([&](std::byte* to, size_t first, size_t bytes) {
      std::memset(to, 0, bytes);
      if (first < sizeof(ClrunState))
        std::memcpy(to, reinterpret_cast<const std::byte*>(state_.get()) + first,
                    std::min(bytes, sizeof(ClrunState) - first));
    });
    copy_.launch(range);
    std::memcpy(state_.get(), memory_.state->read(0, sizeof(ClrunState)).data.get(), sizeof(ClrunState));
  }
}

bool CopyLaunch::refine() {
  bool is_refined = false;
  for (ClrunExtent& extent : state_->objects) {
    if (extent.finer == 0) continue;
    extent.shift = static_cast<uint32_t>(std::countr_zero(std::exchange(extent.finer, 0)));
    is_refined = true;
  }
  return is_refined;
}

uint64_t CopyLaunch::work() const {
  return std::accumulate(std::begin(state_->work), std::end(state_->work), uint64_t{0});
}

void CopyLaunch::collect(const std::vector<uint64_t>& sample, Run& run) const {
  const uint64_t size = groups_.items_in_each();
  const auto id_of = [&](uint64_t ordinal, uint64_t item) {
    return groups_.id_of(sample.empty() ? ordinal : sample.at(ordinal), item % size);
  };
  for (const ClrunFinding& record : state_->findings) {
    if (record.is_filled == 0) continue;
    CopyFault& fault = run.faults.emplace_back(CopyFault{record, id_of(record.ordinal, record.item), {}});
    if (record.kind != clrun_race) continue;
    fault.is_between_groups = record.item / size != record.other_item / size;
    // In a larger run, several groups have one number.
    const bool is_unique = !sample.empty() || groups_.count() * size <= uint64_t{1} << clrun_item_bits;
    if (is_unique || !fault.is_between_groups)
      fault.other_item = id_of(is_unique ? record.other_item / size : record.ordinal, record.other_item);
  }
  run.work = work();
  run.stopped_items = state_->stopped_items;
  run.has_parted = state_->has_parted != 0;
  run.used_cells = state_->used_cells;
}

void CopyLaunch::run_for_results() {
  start_run({}, unlimited, UINT64_MAX);
  state_->cell_count = state_->pass = 1;
  launch_batches(fresh_cells(1));
}

CopyLaunch::Run CopyLaunch::run_traced(const std::vector<uint64_t>& sample, Memory& trace) {
  // To tell poison from a value takes the cells, which this copy does not have.
  for (ClrunExtent& extent : state_->objects) extent.poison_size = 0;
  lay_out();
  // An item with any limit stops after clrun_most_fuel turns, so the copy cannot hang a device.
  start_run(sample, unlimited - 1, UINT64_MAX);
  launch_batches(trace);
  restore_buffers();
  Run result;
  collect(sample, result);
  return result;
}

CopyLaunch::Run CopyLaunch::run(const std::vector<uint64_t>& sample, uint32_t fuel, uint64_t most_work,
                                uint64_t cells) {
  const uint64_t most_cells =
      (most_shadow_bytes(setup_.session.device.info()) - slot_bytes_per_batch) / (kernel_.copy.cell_words * word);
  // A hash table is best left half empty.
  uint64_t table = std::max(2 * cells, least_table_);
  Run result;
  for (uint32_t pass = 0;;) {
    const uint64_t all_cells = lay_out();
    const uint64_t used = std::min({all_cells, table | 1, most_cells});
    // With too many addresses for a table, each pass watches some of them.
    if (pass == 0 && used < all_cells && table >= most_cells && sample.empty()) pass = 1;
    state_->cell_count = used < all_cells ? used : 0;
    state_->pass = pass;
    start_run(sample, fuel, most_work);
    launch_batches(fresh_cells(used));
    restore_buffers();
    const bool is_too_much = state_->spent > state_->most_work;
    if (refine()) {
      result = {};
      pass = 0;
    } else if (state_->missed_cells != 0 && table < most_cells && !is_too_much) {
      table = least_table_ = std::max(8 * table, std::min(2 * work(), 4096 * table));
    } else {
      collect(sample, result);
      if (pass == 0 || pass++ * used >= all_cells || is_too_much) return result;
    }
  }
}

}  // namespace clrun

// Fills Control::sightings.
#include "framework/probe/driver_link.h"
#include "framework/probe/hooks/hook.h"
#include "framework/probe/watch/watched_relations.h"

extern "C" {
#include "storage/lock.h"
#include "storage/predicate_internals.h"
#include "utils/backend_status.h"
#include "utils/syscache.h"
}

namespace streamcheck::probe {
namespace {

bool is_sighting() {
  return mode().notes_sightings && actor_of(MyProc) == 0;
}

void note_buffer(Sighting::Kind kind, Buffer buffer) {
  if (!is_sighting()) return;
  RelFileLocator file{};
  ForkNumber fork = MAIN_FORKNUM;
  BlockNumber block = 0;
  BufferGetTag(buffer, &file, &fork, &block);
  const Sighting sighting{kind, watched_index(file), static_cast<std::uint8_t>(fork), block, 0};
  // A page is often marked once for each of its rows.
  static std::pair<Sighting, std::uint32_t> last;
  if (sighting.relation != faults::no_relation &&
      std::exchange(last, {sighting, control->runs_begun}) !=
          std::pair(sighting, control->runs_begun))
    control->sightings.append(sighting);
}

decltype(MarkBufferDirty)* real_dirty;
decltype(MarkBufferDirtyHint)* real_hint;
decltype(pgstat_progress_end_command)* real_end_command;

void mark_dirty(Buffer buffer) {
  real_dirty(buffer);
  note_buffer(Sighting::dirtied, buffer);
}

void mark_hinted(Buffer buffer, bool is_standard) {
  real_hint(buffer, is_standard);
  note_buffer(Sighting::hinted, buffer);
}

// From 19 on, hint bits are set through these.
bool (*real_set_hint)(uint16*, uint16, Buffer);
void (*real_finish_hints)(Buffer, bool, bool);

bool set_hint(uint16* place, uint16 bits, Buffer buffer) {
  const bool is_set = real_set_hint(place, bits, buffer);
  if (is_set) note_buffer(Sighting::hinted, buffer);
  return is_set;
}

void finish_hints(Buffer buffer, bool marks_dirty, bool is_standard) {
  real_finish_hints(buffer, marks_dirty, is_standard);
  if (marks_dirty) note_buffer(Sighting::hinted, buffer);
}

bool is_a_relations_id(int64 value) {
  return value >= FirstNormalObjectId && value <= OID_MAX &&
         SearchSysCacheExists1(RELOID, ObjectIdGetDatum(static_cast<Oid>(value)));
}

void end_command() {
  if (is_sighting() && !is_a_helper() && IsTransactionState() && MyBEEntry != nullptr &&
      MyBEEntry->st_progress_command != PROGRESS_COMMAND_INVALID) {
    for (std::uint32_t index = 0; index < PGSTAT_NUM_PROGRESS_PARAM; ++index) {
      const int64 value = MyBEEntry->st_progress_param[index];
      control->sightings.append({Sighting::progress, faults::no_relation, 0, index,
                                 is_a_relations_id(value) ? -1 : value});
    }
  }
  real_end_command();
}

std::int8_t watched_with_id(Oid id) {
  for (int index = 0; index < control->relation_count; ++index) {
    if (control->relations[index].oid == id) return static_cast<std::int8_t>(index);
  }
  return faults::no_relation;
}

void note_locks() {
  const LockData* locks = GetLockStatusData();
  for (int index = 0; index < locks->nelements; ++index) {
    const LockInstanceData& lock = locks->locks[index];
    const int type = lock.locktag.locktag_type;
    const bool is_of_a_relation = type == LOCKTAG_RELATION || type == LOCKTAG_RELATION_EXTEND ||
                                  type == LOCKTAG_PAGE || type == LOCKTAG_TUPLE;
    const std::int8_t relation = watched_with_id(lock.locktag.locktag_field2);
    if (lock.pid != MyProcPid || !is_of_a_relation || relation == faults::no_relation) continue;
    for (int mode = 1; mode <= MaxLockMode; ++mode) {
      if ((lock.holdMask & LOCKBIT_ON(mode)) != 0)
        control->sightings.append({Sighting::lock, relation, 0, static_cast<uint32>(type), mode});
    }
  }
}

void note_predicate_locks() {
  control->effects.was_serializable = true;
  const PredicateLockData* locks = GetPredicateLockStatusData();
  for (int index = 0; index < locks->nelements; ++index) {
    const SERIALIZABLEXACT& owner = locks->xacts[index];
    const PREDICATELOCKTARGETTAG& target = locks->locktags[index];
    const std::int8_t relation = watched_with_id(GET_PREDICATELOCKTARGETTAG_RELATION(target));
    if (owner.pid != MyProcPid || owner.vxid.localTransactionId != MyProc->vxid.lxid ||
        relation == faults::no_relation)
      continue;
    control->sightings.append({Sighting::predicate_lock, relation, 0,
                               GET_PREDICATELOCKTARGETTAG_PAGE(target),
                               GET_PREDICATELOCKTARGETTAG_OFFSET(target)});
  }
}

void note_what_a_commit_holds(XactEvent event, void* /*argument*/) {
  if (event != XACT_EVENT_PRE_COMMIT || !is_sighting() || MyProcPid != control->actors[0].pid)
    return;
  note_locks();
  if (IsolationIsSerializable()) note_predicate_locks();
}

const Installer sightings_installer([] {
  RegisterXactCallback(note_what_a_commit_holds, nullptr);
  real_dirty = HOOK(MarkBufferDirty, mark_dirty);
  real_hint = HOOK(MarkBufferDirtyHint, mark_hinted);
  real_set_hint = hook_if_present("BufferSetHintBits16", set_hint);
  real_finish_hints = hook_if_present("BufferFinishSetHintBits", finish_hints);
  real_end_command = HOOK(pgstat_progress_end_command, end_command);
});

}  // namespace
}  // namespace streamcheck::probe

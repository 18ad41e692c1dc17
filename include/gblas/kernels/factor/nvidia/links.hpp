#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail {

/// The most groups that share a panel, and the words of their mail: the count of earlier steps, and for two
/// steps a box for the claims, for the top row, and for each group.
GBLAS_SHARED_ENUM(link_constant, most_linked_groups = 64, box_words = 256, mail_words = 34048);

namespace kernels {

/// How NVIDIA's lanes agree on the best claim: by shuffles.
inline constexpr std::string_view warp_claims = GBLAS_FRAGMENT("factor/nvidia/links.hpp") R"(
#if TEAMWORK != BY_BARRIERS
// Of LANES neighbours. The whole warp must call it.
INLINE uint largest_among_lanes(uint word) {
#if LANES == 32
  __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(word));
#else
  EACH(level, 4) if (1 << level < LANES) {
    uint other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(word), "r"(1 << level));
    word = max(word, other);
  }
#endif
  return word;
}

INLINE claim best_among_lanes(const claim own) {
  claim best = NO_CLAIM;
  best.x = largest_among_lanes(own.x);
  if (CLAIM_WORDS > 1) best.y = largest_among_lanes(own.x == best.x ? own.y : 0);
  if (CLAIM_WORDS > 2) best.z = largest_among_lanes((own.x == best.x) & (own.y == best.y) ? own.z : 0);
  return best;
}

#if TEAM <= 32
#undef TEAM_BARRIER
#define TEAM_BARRIER __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#endif
#endif
)"sv;

/// How the groups of one launch share a panel. They wait for each other at every step, so all must be
/// running.
inline constexpr std::string_view group_links = GBLAS_FRAGMENT("factor/nvidia/links.hpp") R"(
#if TEAMWORK == BY_MAIL
// Each word is stored with a stamp that counts the queue's steps, and so needs no order and no clearing. No group can be
// more than a step ahead of another, so two sets of boxes take turns.
#define CLAIMS_BOX 0
#define TOP_BOX 1
#define GROUP_BOX(group) (2 + (group))

INLINE __global ulong* box_at(__global ulong* mail, const uint stamp, const int box) {
  return mail + BOX_WORDS * (1 + 2 * box + stamp % 2);
}

INLINE void post_word(__global ulong* place, const uint stamp, const uint word) {
  __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(place), "l"(upsample(stamp, word)) : "memory");
}

// A word that is not wanted is 0, and has arrived.
INLINE ulong look_at(__global ulong* place, const uint stamp, const bool is_wanted) {
  ulong letter = upsample(stamp, 0U);
  __asm__ volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.relaxed.gpu.global.u64 %0, [%1]; }"
                   : "+l"(letter) : "l"(place), "r"((int)is_wanted) : "memory");
  return letter;
}

// The first `count` of four words, each `distance` after the last. `late` gets a bit if one has not arrived.
INLINE uint4 look_at_words(__global ulong* place, const int distance, const int count, const uint stamp,
                           const bool is_wanted, uint* late) {
  const ulong none = upsample(stamp, 0U);
  const ulong x = look_at(place, stamp, is_wanted);
  const ulong y = count > 1 ? look_at(place + distance, stamp, is_wanted) : none;
  const ulong z = count > 2 ? look_at(place + 2 * distance, stamp, is_wanted) : none;
  const ulong w = count > 3 ? look_at(place + 3 * distance, stamp, is_wanted) : none;
  *late |= ((x ^ none) | (y ^ none) | (z ^ none) | (w ^ none)) >> 32;
  return (uint4)((uint)x, (uint)y, (uint)z, (uint)w);
}

INLINE void post_words(__global ulong* place, const int distance, const int count, const uint stamp, const uint4 words) {
  post_word(place, stamp, words.x);
  if (count > 1) post_word(place + distance, stamp, words.y);
  if (count > 2) post_word(place + 2 * distance, stamp, words.z);
  if (count > 3) post_word(place + 3 * distance, stamp, words.w);
}

INLINE void post_claim(__global ulong* mail, const uint stamp, const claim own) {
  post_words(box_at(mail, stamp, CLAIMS_BOX) + get_group_id(0), MOST_LINKED_GROUPS, CLAIM_WORDS, stamp, own);
}

// For whole warps.
INLINE claim best_among_groups(__global ulong* mail, const uint stamp, const int groups) {
  __global ulong* const box = box_at(mail, stamp, CLAIMS_BOX);
  const int lane = get_local_id(0) % 32;
  claim low, high;
  uint late;
  do {
    late = 0;
    low = look_at_words(box + lane, MOST_LINKED_GROUPS, CLAIM_WORDS, stamp, lane < groups, &late);
    high = look_at_words(box + lane + 32, MOST_LINKED_GROUPS, CLAIM_WORDS, stamp, lane + 32 < groups, &late);
  } while (late);
  return best_among_lanes(better_claim(low, high));
}

INLINE void post(__global ulong* mail, const uint stamp, const int box, const int place, const scalar value) {
  post_words(box_at(mail, stamp, box) + place, WIDTH, WORDS, stamp, WORDS_OF(value));
}

INLINE scalar collect(__global ulong* mail, const uint stamp, const int box, const int place) {
  uint4 words;
  uint late;
  do {
    late = 0;
    words = look_at_words(box_at(mail, stamp, box) + place, WIDTH, WORDS, stamp, true, &late);
  } while (late);
  return SCALAR_OF(words);
}

// The sum of what every `stride`-th group from `first` on has posted there.
#define LOOKS (WORDS > 2 ? 2 : 4)
INLINE scalar collect_sum(__global ulong* mail, const uint stamp, const int first, const int stride, const int groups,
                          const int place) {
  scalar total = ZERO;
  ROLLED for (int group = first; group < groups; group += LOOKS * stride) {
    uint4 words[LOOKS];
    uint late;
    do {
      late = 0;
      EACH(look, LOOKS) {
        const int sender = group + look * stride;
        words[look] = look_at_words(box_at(mail, stamp, GROUP_BOX(sender)) + place, WIDTH, WORDS, stamp, sender < groups, &late);
      }
    } while (late);
    EACH(look, LOOKS) total += SCALAR_OF(words[look]);
  }
  return total;
}
#endif
)"sv;

}  // namespace kernels
}  // namespace gblas::detail

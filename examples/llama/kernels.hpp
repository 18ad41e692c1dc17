#pragma once

// What a Llama needs beside products. Each column of a matrix belongs to one token, and the first column's
// place in the text is read from `position`, so one graph serves every step. model.hpp defines the sizes.
// A step's kernels are bound by the memory's latency, so each starts its loads together, and uses them later.

namespace llama {

inline constexpr const char* kernels = R"(
#define LANE ((int)get_local_id(0))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define QKV_HEADS (HEADS + 2 * KV_HEADS)
#define EIGHTS (HEAD_SIZE / 8)
#define NORM_STEPS ((WIDTH / 8 + LANES - 1) / LANES)
#define DEPTH 8

// Eight halves travel as a uint4, which takes one load or store.
uint4 load_eight(global const half* from, long index) { return ((global const uint4*)from)[index]; }

float widen_one(ushort one) { return vload_half(0, (const half*)&one); }
float2 widen_two(uint two) { return (float2)(widen_one(two), widen_one(two >> 16)); }

float8 widen(uint4 eight) {
  return (float8)(widen_two(eight.x), widen_two(eight.y), widen_two(eight.z), widen_two(eight.w));
}

void store_eight(global half* to, long index, float8 values) {
  uint4 eight;
  vstore_half8(values, 0, (half*)&eight);
  ((global uint4*)to)[index] = eight;
}

float sum_of(float8 x) { return (x.s0 + x.s1) + (x.s2 + x.s3) + (x.s4 + x.s5) + (x.s6 + x.s7); }

// The largest or the sum of a number from each lane. `cells` has LANES of them.
float over_group(local float* cells, float mine, bool is_max) {
  cells[LANE] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LANE < 8) {
    for (int i = 8; i < LANES; i += 8) mine = is_max ? fmax(mine, cells[LANE + i]) : mine + cells[LANE + i];
    cells[LANE] = mine;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float all = cells[0];
  for (int i = 1; i < 8; ++i) all = is_max ? fmax(all, cells[i]) : all + cells[i];
  return all;
}

// A group for each token.
kernel void embed(global const half* table, global const int* tokens, global const int* position,
                  global float8* stream) {
  const long column = get_group_id(0);
  const long token = max(tokens[*position + column], 0);
  for (int i = LANE; i < WIDTH / 8; i += LANES)
    stream[column * WIDTH / 8 + i] = widen(load_eight(table, token * WIDTH / 8 + i));
}

// A group for each token.
kernel void rms_norm(global const float8* stream, global const half* gains, float epsilon,
                     global half* normed) {
  local float cells[LANES];
  const long first = get_group_id(0) * WIDTH / 8;
  float8 held[NORM_STEPS];
  uint4 held_gains[NORM_STEPS];
  UNROLLED(i, NORM_STEPS) {
    const int at = LANE + i * LANES;
    held[i] = at < WIDTH / 8 ? stream[first + at] : 0;
    held_gains[i] = load_eight(gains, min(at, WIDTH / 8 - 1));
  }
  float squares = 0;
  UNROLLED(i, NORM_STEPS) squares += sum_of(held[i] * held[i]);
  const float scale = rsqrt(over_group(cells, squares, false) / WIDTH + epsilon);
  UNROLLED(i, NORM_STEPS) {
    const int at = LANE + i * LANES;
    if (at < WIDTH / 8) store_eight(normed, first + at, held[i] * scale * widen(held_gains[i]));
  }
}

// The cache has the keys' heads, then the values'. Each eight of a head's numbers has a row of all positions,
// so that neighbouring lanes read neighbouring memory.
long cached_row(int head, int eight, int context) { return (long)(head * EIGHTS + eight) * context; }

void remember(global half* cache, int context, int head, int place, int i, float value) {
  vstore_half(value, (cached_row(head, i / 8, context) + place) * 8 + i % 8, cache);
}

// A group for each head of each token, and a lane for each pair. Queries stay where they are.
kernel void turn_and_remember(global float* qkv, global const float* frequencies, global const int* position,
                              int context, global half* cache) {
  const int head = get_group_id(0) % QKV_HEADS;
  const int place = *position + get_group_id(0) / QKV_HEADS;
  global float* numbers = qkv + get_group_id(0) * HEAD_SIZE;
  const int partner = LANE + HEAD_SIZE / 2;
  const float angle = head < HEADS + KV_HEADS ? place * frequencies[LANE] : 0;
  const float first = numbers[LANE] * cos(angle) - numbers[partner] * sin(angle);
  const float second = numbers[LANE] * sin(angle) + numbers[partner] * cos(angle);
  if (head < HEADS) {
    numbers[LANE] = first;
    numbers[partner] = second;
  } else {
    remember(cache, context, head - HEADS, place, LANE, first);
    remember(cache, context, head - HEADS, place, partner, second);
  }
}

// A lane for each query and each position of the context, which is a multiple of LANES.
kernel void score(global const float8* qkv, global const half* cache, global const int* position, int context,
                  global float* scores) {
  local float8 asked[EIGHTS];
  const int query = (int)get_group_id(0) / (context / LANES);
  const int place = (int)get_group_id(0) % (context / LANES) * LANES + LANE;
  const int column = query / HEADS;
  const int head = query % HEADS;
  const bool is_seen = place <= *position + column;
  const long row = cached_row(head / (HEADS / KV_HEADS), 0, context);
  uint4 key[EIGHTS];
  if (is_seen) UNROLLED(i, EIGHTS) key[i] = load_eight(cache, row + i * context + place);
#pragma unroll 1
  for (int i = LANE; i < EIGHTS; i += LANES) asked[i] = qkv[(column * QKV_HEADS + head) * EIGHTS + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!is_seen) return;
  float8 sums = 0;
  UNROLLED(i, EIGHTS) sums += widen(key[i]) * asked[i];
  scores[get_global_id(0)] = sum_of(sums) * rsqrt((float)HEAD_SIZE);
}

// The values' mean under the softmax of the scores. A group for each eight numbers of each query's result.
// A lane's weights are relative to its own top score so far, and it loads DEPTH positions at a time.
kernel void attend(global const float* scores, global const half* cache, global const int* position,
                   int context, global half* attended) {
  local float tops[LANES], all_weights[LANES], all_sums[8 * LANES];
  const int query = get_group_id(0) / EIGHTS;
  const int last = *position + query / HEADS;
  const int value_head = KV_HEADS + query % HEADS / (HEADS / KV_HEADS);
  const long row = cached_row(value_head, get_group_id(0) % EIGHTS, context);
  float top = -FLT_MAX, weights = 0;
  float8 sums = 0;
  for (int first = LANE; first <= last; first += DEPTH * LANES) {
    uint4 value[DEPTH];
    float held[DEPTH];
    UNROLLED(i, DEPTH) {
      const int place = first + i * LANES;
      value[i] = place <= last ? load_eight(cache, row + place) : 0;
      held[i] = place <= last ? scores[(long)query * context + place] : -INFINITY;
    }
    const float earlier_top = top;
    UNROLLED(i, DEPTH) top = fmax(top, held[i]);
    sums *= exp(earlier_top - top);
    weights *= exp(earlier_top - top);
    UNROLLED(i, DEPTH) {
      const float weight = exp(held[i] - top);
      sums += weight * widen(value[i]);
      weights += weight;
    }
  }
  const float share = exp(top - over_group(tops, top, true));
  vstore8(sums * share, LANE, all_sums);
  weights = over_group(all_weights, weights * share, false);
  if (LANE >= 8) return;
  float sum = 0;
  UNROLLED(i, LANES) sum += all_sums[8 * i + LANE];
  vstore_half(sum / weights, get_group_id(0) * 8 + LANE, attended);
}

// One group moves past `count` tokens and appends the likeliest next one, or -1 if no logit is finite.
kernel void choose(global const float* logits, int count, global int* position, global int* tokens) {
  local float tops[LANES], firsts[LANES];
  float best = -INFINITY;
  int token = 0;
#pragma unroll 64
  for (int i = LANE; i < VOCABULARY; i += LANES) {
    token = logits[i] > best ? i : token;
    best = fmax(best, logits[i]);
  }
  const float top = over_group(tops, best, true);
  const float first = -over_group(firsts, best == top ? -token : -INFINITY, true);
  if (LANE == 0) {
    *position += count;
    tokens[*position] = isfinite(top) ? (int)first : -1;
  }
}

// Uniform weights that keep a vector's length, from a hash of their place. A group for each row.
kernel void invent(global half* weights, int cols, uint seed) {
  for (int col = LANE; col < cols; col += LANES) {
    const ulong place = (ulong)get_group_id(0) * cols + col;
    ulong bits = (place + ((ulong)seed << 40)) * 0x9E3779B97F4A7C15UL;
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15UL;
    vstore_half((int)(bits >> 32) * 0x1p-31f * sqrt(3.0f / cols), place, weights);
  }
})";

}  // namespace llama

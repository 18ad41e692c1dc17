// The OpenCL built-ins that the checked kernels use, from NVVM's intrinsics and libdevice.
// Ranges have one dimension. A built-in that is missing here shows as an implicit declaration.

#define BUILTIN static inline __attribute__((overloadable, always_inline))

uint nvvm_local_id(void) __asm__("llvm.nvvm.read.ptx.sreg.tid.x");
uint nvvm_group_id(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.x");
uint nvvm_group_size(void) __asm__("llvm.nvvm.read.ptx.sreg.ntid.x");
uint nvvm_first_group(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg0");
uint nvvm_global_offset(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg3");
uint nvvm_groups(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg6");
void nvvm_barrier(void) __asm__("llvm.nvvm.barrier0");
float nvvm_widen(ushort) __asm__("llvm.convert.from.fp16.f32");
ushort nvvm_narrow(float) __asm__("llvm.convert.to.fp16.f32");
uint __nv_umulhi(uint, uint);
int __nv_clzll(long);

BUILTIN size_t get_local_id(uint axis) { return nvvm_local_id(); }
BUILTIN size_t get_local_size(uint axis) { return nvvm_group_size(); }
// As in NVIDIA's compiler, the first group, the offset and the number of groups are registers that its driver sets.
BUILTIN size_t get_group_id(uint axis) { return nvvm_first_group() + nvvm_group_id(); }
BUILTIN size_t get_num_groups(uint axis) { return nvvm_groups(); }
BUILTIN size_t get_global_size(uint axis) { return get_num_groups(0) * get_local_size(0); }
BUILTIN size_t get_global_id(uint axis) {
  return nvvm_global_offset() + get_group_id(0) * get_local_size(0) + get_local_id(0);
}
BUILTIN void barrier(uint fences) { nvvm_barrier(); }
BUILTIN float vload_half(size_t at, const half* cells) { return nvvm_widen(((const ushort*)cells)[at]); }
BUILTIN void vstore_half_rte(float x, size_t at, half* cells) { ((ushort*)cells)[at] = nvvm_narrow(x); }
BUILTIN uint mul_hi(uint a, uint b) { return __nv_umulhi(a, b); }
BUILTIN uint clz(uint x) { return __builtin_clz(x); }
BUILTIN int clz(int x) { return __builtin_clz(x); }
BUILTIN long clz(long x) { return __nv_clzll(x); }
int __nv_double2int_rn(double);
long __nv_double2ll_rn(double);
int __nv_float2int_rn(float);
BUILTIN int convert_int_rte(double x) { return __nv_double2int_rn(x); }
BUILTIN long convert_long_rte(double x) { return __nv_double2ll_rn(x); }
BUILTIN int convert_int_rte(float x) { return __nv_float2int_rn(x); }
BUILTIN ulong upsample(uint high, uint low) { return (ulong)high << 32 | low; }

#define FOR_INTEGERS(T)                                                  \
  BUILTIN T min(T a, T b) { return a < b ? a : b; }                      \
  BUILTIN T max(T a, T b) { return a > b ? a : b; }                      \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }
FOR_INTEGERS(int)
FOR_INTEGERS(uint)
FOR_INTEGERS(long)
FOR_INTEGERS(ulong)
FOR_INTEGERS(uint2)
FOR_INTEGERS(uint4)

#define ATOMIC(instruction, ...)                                       \
  uint held;                                                           \
  __asm__ volatile(instruction : "=r"(held) : __VA_ARGS__ : "memory"); \
  return held;
#define ATOMICS_IN(space, prefix)                                                                          \
  BUILTIN uint atomic_inc(volatile space uint* cell) { return __sync_fetch_and_add(cell, 1); }             \
  BUILTIN uint atomic_or(volatile space uint* cell, uint bits) { return __sync_fetch_and_or(cell, bits); } \
  BUILTIN uint atomic_min(volatile space uint* cell, uint x) {                                             \
    ATOMIC(prefix "min.u32 %0, [%1], %2;", "l"((ulong)cell), "r"(x))                                       \
  }                                                                                                        \
  BUILTIN uint atomic_max(volatile space uint* cell, uint x) {                                             \
    ATOMIC(prefix "max.u32 %0, [%1], %2;", "l"((ulong)cell), "r"(x))                                       \
  }                                                                                                        \
  BUILTIN uint atomic_cmpxchg(volatile space uint* cell, uint old, uint fresh) {                           \
    ATOMIC(prefix "cas.b32 %0, [%1], %2, %3;", "l"((ulong)cell), "r"(old), "r"(fresh))                     \
  }
ATOMICS_IN(__global, "atom.global.")
ATOMICS_IN(__local, "atom.shared.")

#define FROM_LIBDEVICE(T, name, symbol, parameters, arguments) \
  T symbol parameters;                                         \
  BUILTIN T name parameters { return symbol arguments; }
#define FOR_REALS(T, suffix, least)                                                                \
  FROM_LIBDEVICE(T, sqrt, __nv_sqrt##suffix, (T x), (x))                                           \
  FROM_LIBDEVICE(T, rsqrt, __nv_rsqrt##suffix, (T x), (x))                                         \
  FROM_LIBDEVICE(T, exp, __nv_exp##suffix, (T x), (x))                                             \
  FROM_LIBDEVICE(T, exp2, __nv_exp2##suffix, (T x), (x))                                           \
  FROM_LIBDEVICE(T, log2, __nv_log2##suffix, (T x), (x))                                           \
  FROM_LIBDEVICE(T, ceil, __nv_ceil##suffix, (T x), (x))                                           \
  FROM_LIBDEVICE(T, min, __nv_fmin##suffix, (T x, T y), (x, y))                                    \
  FROM_LIBDEVICE(T, erf, __nv_erf##suffix, (T x), (x))                                             \
  FROM_LIBDEVICE(T, fabs, __nv_fabs##suffix, (T x), (x))                                           \
  FROM_LIBDEVICE(T, fmax, __nv_fmax##suffix, (T x, T y), (x, y))                                   \
  FROM_LIBDEVICE(T, hypot, __nv_hypot##suffix, (T x, T y), (x, y))                                 \
  FROM_LIBDEVICE(T, copysign, __nv_copysign##suffix, (T x, T y), (x, y))                           \
  FROM_LIBDEVICE(T, ldexp, __nv_ldexp##suffix, (T x, int power), (x, power))                       \
  FROM_LIBDEVICE(T, frexp, __nv_frexp##suffix, (T x, int* power), (x, power))                      \
  BUILTIN T##2 copysign(T##2 a, T##2 b) { return (T##2)(copysign(a.x, b.x), copysign(a.y, b.y)); } \
  int __nv_ilogb##suffix(T x);                                                                     \
  BUILTIN int ilogb(T x) { return __nv_ilogb##suffix(x); }                                         \
  BUILTIN T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; }                                  \
  BUILTIN int isnan(T x) { return x != x; }                                                        \
  BUILTIN int isinf(T x) { return fabs(x) == INFINITY; }                                           \
  BUILTIN int isfinite(T x) { return fabs(x) < INFINITY; }                                         \
  BUILTIN int isnormal(T x) { return isfinite(x) && fabs(x) >= least; }
FOR_REALS(float, f, FLT_MIN)
FOR_REALS(double, , DBL_MIN)

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the protocol files and the kernel's IB CM headers need of the rest of the kernel.
 * The Makefile puts this before every file, and supplies the headers that it replaces, empty.
 */
#ifndef SIM_SHIM_H
#define SIM_SHIM_H

#include <assert.h>
#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <linux/types.h>

#define u8			__u8
#define u16			__u16
#define u32			__u32
#define u64			__u64
#define s32			__s32
#define s64			__s64
#define U8_MAX			UINT8_MAX
#define BITS_PER_LONG		__LONG_WIDTH__

#define __attribute(name)	__attribute__((name))
#define __noreturn		__attribute(noreturn)
#define __printf(text, first)	__attribute(format(printf, text, first))
#define fallthrough		__attribute(__fallthrough__)
#define BUILD_BUG_ON_ZERO(bad)	(0 * sizeof(char[(bad) ? -1 : 1]))
#define WARN_ON(bad)		assert(!(bad))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

#define BIT(n)			(1UL << (n))
#define GENMASK(high, low)	((~0UL >> (63 - (high))) & (~0UL << (low)))
#define GENMASK_ULL		GENMASK
#define FIELD_GET(mask, word)	(((word) & (mask)) >> __builtin_ctzl(mask))
#define FIELD_PREP(mask, value)	(((u64)(value) << __builtin_ctzl(mask)) & (mask))
#define rol32			__builtin_rotateleft32

#define min(a, b)	({ __auto_type x_ = (a); __auto_type y_ = (b); x_ < y_ ? x_ : y_; })
#define max(a, b)	({ __auto_type x_ = (a); __auto_type y_ = (b); x_ > y_ ? x_ : y_; })
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp_t(type, value, low, high)	min_t(type, max_t(type, value, low), high)

#define cpu_to_be16		htobe16
#define cpu_to_be32		htobe32
#define cpu_to_be64		htobe64
#define be16_to_cpu		be16toh
#define be32_to_cpu		be32toh
#define be64_to_cpu		be64toh

static inline u32 __get_unaligned_cpu32(const void *from)
{
	u32 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

/* <rdma/iba.h> uses these two for 64 bits only. */
static inline u64 get_unaligned(const void *from)
{
	u64 value;

	memcpy(&value, from, sizeof(value));
	return value;
}

static inline void put_unaligned(u64 value, void *to)
{
	memcpy(to, &value, sizeof(value));
}

#define ktime_t			s64
#define USEC_PER_MSEC		1000L
#define NSEC_PER_USEC		1000L
#define NSEC_PER_MSEC		1000000L

static inline ktime_t ktime_add_ms(ktime_t time, u64 ms)
{
	/* Signed, so that UBSan sees an overflow. */
	return time + (s64)ms * NSEC_PER_MSEC;
}

static inline s64 ktime_us_delta(ktime_t later, ktime_t earlier)
{
	return (later - earlier) / NSEC_PER_USEC;
}

#define IB_MGMT_BASE_VERSION	1
#define IB_MGMT_CLASS_CM	0x07
#define IB_MGMT_METHOD_SEND	0x03
#define IB_MGMT_MAD_HDR		24
#define IB_MGMT_MAD_DATA	232

struct ib_mad_hdr {
	u8 base_version, mgmt_class, class_version, method;
	__be16 status, class_specific;
	__be64 tid;
	__be16 attr_id, resv;
	__be32 attr_mod;
};

union ib_gid {
	u8 raw[16];
};

/* <rdma/ib_cm.h> names these, but the protocol does not use them. */
enum ib_qp_type { SHIM_QP_TYPE };
enum ib_wc_status { SHIM_WC_STATUS };
enum ib_event_type { SHIM_EVENT_TYPE };
struct ib_qp_attr;
struct rdma_ucm_ece {
	u32 vendor_id, attr_mod;
};

#endif /* SIM_SHIM_H */

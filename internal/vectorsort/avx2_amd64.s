//go:build !purego

#include "common_amd64.h"

#define BYTES 32
#define MOVE VMOVDQU
#define V0 Y0
#define V1 Y1
#define V2 Y2
#define V3 Y3
#define V4 Y4
#define V5 Y5
#define V6 Y6
#define V7 Y7
#define V8 Y8
#define V9 Y9
#define V10 Y10
#define V11 Y11
#define PIVOT Y12
#define PARTNER Y8
#define REVERSED Y9
#define TEMP Y13
#define UPPER Y10
#define MASK Y14

// SPLIT puts the lanes that are below the pivot first, and stores the vector on both sides. DI points to selectedFirst.
#define SPLIT(v) \
	GREATER   v, PIVOT, MASK; \
	VMOVMSKPS MASK, AX; \
	POPCNTL   AX, BX; \
	SHLL      $5, AX; \
	MOVE      (DI)(AX*1), TEMP; \
	VPERMD    v, TEMP, v; \
	MOVE      v, (WRITE_LO); \
	MOVE      v, -BYTES(WRITE_HI); \
	LEAQ      (WRITE_LO)(BX*4), WRITE_LO; \
	LEAQ      -BYTES(WRITE_HI)(BX*4), WRITE_HI

// WITHIN compares each lane with its partner. ACROSS leaves the lesser key of each lane in a, and the greater in b.
#define LOAD_UPPER(from) MOVE from, UPPER
#define WITHIN(v) VPERMD v, PARTNER, TEMP; GREATER TEMP, v, MASK; VPXOR UPPER, MASK, MASK; VBLENDVPS MASK, TEMP, v, v
#define ACROSS(a, b) GREATER b, a, MASK; VPXOR a, b, TEMP; VPAND MASK, TEMP, TEMP; VPXOR TEMP, a, a; VPXOR TEMP, b, b

#define LOG_LANES 3
#define GREATER VPCMPGTD

TEXT ·partition256x32(SB), NOSPLIT, $0-40
	MOVQ keys_base+0(FP), SI
	MOVQ keys_len+8(FP), CX
	MOVQ pivot+24(FP), X12
	VPBROADCASTD X12, PIVOT
	LEAQ ·selectedFirst(SB), DI
#include "partition_amd64.h"
	MOVQ AX, ret+32(FP)
	RET

TEXT ·network256x32(SB), NOSPLIT, $0-48
	MOVQ keys_base+0(FP), SI
	MOVQ stages_base+24(FP), DI
#include "network_amd64.h"
	RET

#undef LOG_LANES
#undef GREATER
#define LOG_LANES 2
#define GREATER VPCMPGTQ

TEXT ·partition256x64(SB), NOSPLIT, $0-40
	MOVQ keys_base+0(FP), SI
	MOVQ keys_len+8(FP), CX
	MOVQ pivot+24(FP), X12
	VPBROADCASTQ X12, PIVOT
	LEAQ ·selectedFirst(SB), DI
#include "partition_amd64.h"
	MOVQ AX, ret+32(FP)
	RET

TEXT ·network256x64(SB), NOSPLIT, $0-48
	MOVQ keys_base+0(FP), SI
	MOVQ stages_base+24(FP), DI
#include "network_amd64.h"
	RET

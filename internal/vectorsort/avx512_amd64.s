//go:build !purego

#include "common_amd64.h"

#define BYTES 64
#define MOVE VMOVDQU64
#define V0 Z0
#define V1 Z1
#define V2 Z2
#define V3 Z3
#define V4 Z4
#define V5 Z5
#define V6 Z6
#define V7 Z7
#define V8 Z8
#define V9 Z9
#define V10 Z10
#define V11 Z11
#define PIVOT Z12
#define PARTNER Z8
#define REVERSED Z9
#define TEMP Z13
#define SPARE Z14

// SPLIT compresses in registers, since some processors take far longer to compress into memory. DI has a bit for each lane.
#define SPLIT(v) \
	GREATER    v, PIVOT, K1; \
	KMOVW      K1, AX; \
	KNOTW      K1, K2; \
	POPCNTL    AX, BX; \
	MOVE       v, TEMP; \
	COMPRESS   v, K1, TEMP; \
	COMPRESS   v, K2, v; \
	SHRXL      BX, DI, AX; \
	KMOVW      AX, K3; \
	MOVE       TEMP, (WRITE_LO); \
	LEAQ       (WRITE_LO)(BX*KEY_BYTES), WRITE_LO; \
	LEAQ       -BYTES(WRITE_HI)(BX*KEY_BYTES), WRITE_HI; \
	STORE_KEYS v, K3, (WRITE_HI)

// WITHIN compares each lane with its partner. ACROSS leaves the lesser key of each lane in a, and the greater in b. Both find the greater
// as the xor of the two keys and the lesser, since more of the processor's ports can compute that.
#define LOAD_UPPER(from) MOVE from, TEMP; TEST TEMP, TEMP, K2
#define WITHIN(v) VPERMD v, PARTNER, TEMP; MOVE v, SPARE; LEAST TEMP, v, v; XOR3 $0x96, TEMP, SPARE, K2, v
#define ACROSS(a, b) MOVE a, TEMP; LEAST b, a, a; XOR3 $0x96, TEMP, a, b

#define LOG_LANES 4
#define KEY_BYTES 4
#define GREATER VPCMPGTD
#define COMPRESS VPCOMPRESSD
#define STORE_KEYS VMOVDQU32
#define TEST VPTESTMD
#define XOR3 VPTERNLOGD
#define LEAST VPMINSD

TEXT ·partition512x32(SB), NOSPLIT, $0-40
	MOVQ keys_base+0(FP), SI
	MOVQ keys_len+8(FP), CX
	MOVQ pivot+24(FP), X12
	VPBROADCASTD X12, PIVOT
	MOVL $0xffff, DI
#include "partition_amd64.h"
	MOVQ AX, ret+32(FP)
	RET

TEXT ·network512x32(SB), NOSPLIT, $0-48
	MOVQ keys_base+0(FP), SI
	MOVQ stages_base+24(FP), DI
#include "network_amd64.h"
	RET

#undef LOG_LANES
#undef KEY_BYTES
#undef GREATER
#undef COMPRESS
#undef STORE_KEYS
#undef TEST
#undef XOR3
#undef LEAST
#define LOG_LANES 3
#define KEY_BYTES 8
#define GREATER VPCMPGTQ
#define COMPRESS VPCOMPRESSQ
#define STORE_KEYS VMOVDQU64
#define TEST VPTESTMQ
#define XOR3 VPTERNLOGQ
#define LEAST VPMINSQ

TEXT ·partition512x64(SB), NOSPLIT, $0-40
	MOVQ keys_base+0(FP), SI
	MOVQ keys_len+8(FP), CX
	MOVQ pivot+24(FP), X12
	VPBROADCASTQ X12, PIVOT
	MOVL $0xff, DI
#include "partition_amd64.h"
	MOVQ AX, ret+32(FP)
	RET

TEXT ·network512x64(SB), NOSPLIT, $0-48
	MOVQ keys_base+0(FP), SI
	MOVQ stages_base+24(FP), DI
#include "network_amd64.h"
	RET

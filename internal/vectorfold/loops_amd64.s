//go:build !purego

#include "textflag.h"

// Each function has a CASE for every instruction. A case lowers the number in AX, and is passed over unless that was 0.
#define EACH_INSTRUCTION \
	CASE(VPAND); CASE(VPOR); CASE(VPXOR); CASE(VPADDB); CASE(VPADDW); CASE(VPADDD); CASE(VPADDQ); CASE(VADDPS); CASE(VADDPD); \
	CASE(VPMINSB); CASE(VPMINSW); CASE(VPMINSD); CASE(VPMINUB); CASE(VPMINUW); CASE(VPMINUD); \
	CASE(VPMAXSB); CASE(VPMAXSW); CASE(VPMAXSD); CASE(VPMAXUB); CASE(VPMAXUW); CASE(VPMAXUD)

// The processor's own prefetching stops at the end of each page.
#define PREFETCH_ROW(at) PREFETCHT0 4096(at); PREFETCHT0 4160(at)

// A macro cannot make labels, so jumps count instructions. Y0 to Y3 hold the totals, SI points to the next row, and CX past the last.
#define CASE(op) \
	DECQ AX; \
	JGE  19(PC); \
	JMP  8(PC); \
	PREFETCH_ROW(SI); \
	op   (SI), Y0, Y0; op 32(SI), Y1, Y1; op 64(SI), Y2, Y2; op 96(SI), Y3, Y3; \
	ADDQ $128, SI; \
	CMPQ SI, CX; \
	JB   -8(PC); \
	op   Y1, Y0, Y0; op Y3, Y2, Y2; op Y2, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; op X1, X0, X0; \
	VPSRLDQ $8, X0, X1; op X1, X0, X0; \
	JMP  done

TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ instruction+0(FP), AX
	MOVQ rows_base+8(FP), SI
	MOVQ rows_len+16(FP), CX
	ADDQ SI, CX
	PREFETCH_ROW(SI)
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	ADDQ $128, SI
	EACH_INSTRUCTION

done:
	VMOVQ X0, ret+32(FP)
	VZEROUPPER
	RET

// Y4 holds the prefixes, and DI points to the next row of the output.
#undef CASE
#define CASE(op) \
	DECQ AX; \
	JGE  16(PC); \
	PREFETCH_ROW(DI); \
	op   (SI), Y4, Y0; op 32(SI), Y4, Y1; op 64(SI), Y4, Y2; op 96(SI), Y4, Y3; \
	VMOVDQU Y0, (DI); VMOVDQU Y1, 32(DI); VMOVDQU Y2, 64(DI); VMOVDQU Y3, 96(DI); \
	ADDQ $128, SI; \
	ADDQ $128, DI; \
	CMPQ SI, CX; \
	JB   -13(PC); \
	JMP  done

TEXT ·prepend(SB), NOSPLIT, $0-64
	MOVQ instruction+0(FP), AX
	MOVQ out_base+8(FP), DI
	MOVQ rows_base+32(FP), SI
	MOVQ rows_len+40(FP), CX
	ADDQ SI, CX
	MOVQ prefixes+56(FP), X4
	VPBROADCASTQ X4, Y4
	EACH_INSTRUCTION

done:
	VZEROUPPER
	RET

// The body of a partition. It takes the keys in SI, the number of their bytes in CX and the pivot in PIVOT, and returns in AX the
// number of bytes that are below the pivot.
//
// The keys that are still to be read lie between READ_LO and READ_HI. SPLIT writes those of a vector that are below the pivot at
// WRITE_LO, and the others before WRITE_HI. It may overwrite a whole vector on each side. So four vectors from each end first go into
// registers to make room, and each read is from the side that has less room left. The vectors that a step reads wait for the next, so that
// the choice of a side need not wait for them.

	LEAQ (4*BYTES)(SI), READ_LO
	LEAQ (-4*BYTES)(SI)(CX*1), READ_HI
	MOVQ SI, WRITE_LO
	LEAQ (SI)(CX*1), WRITE_HI
	LOAD4(SI, V0, V1, V2, V3)
	LOAD4(READ_HI, V4, V5, V6, V7)

fours:
	LEAQ (4*BYTES)(READ_LO), AX
	CMPQ AX, READ_HI
	JA   ones
	CLAIM(4*BYTES)
	PREFETCH4
	LOAD4(DX, V8, V9, V10, V11)
	SPLIT(V0); SPLIT(V1); SPLIT(V2); SPLIT(V3)
	MOVE V8, V0; MOVE V9, V1; MOVE V10, V2; MOVE V11, V3
	JMP  fours

ones:
	CMPQ READ_LO, READ_HI
	JEQ  ends
	CLAIM(BYTES)
	MOVE (DX), V8
	SPLIT(V8)
	JMP  ones

ends:
	SPLIT(V0); SPLIT(V1); SPLIT(V2); SPLIT(V3)
	SPLIT(V4); SPLIT(V5); SPLIT(V6); SPLIT(V7)
	MOVQ WRITE_LO, AX
	SUBQ SI, AX
	VZEROUPPER

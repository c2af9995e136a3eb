// The macros that are the same for both instruction sets.

#include "go_asm.h"
#include "textflag.h"

#define READ_LO R8
#define READ_HI R9
#define WRITE_LO R10
#define WRITE_HI R11

#define LOAD4(at, a, b, c, d) MOVE (at), a; MOVE BYTES(at), b; MOVE (2*BYTES)(at), c; MOVE (3*BYTES)(at), d
#define STORE4(at, a, b, c, d) MOVE a, (at); MOVE b, BYTES(at); MOVE c, (2*BYTES)(at); MOVE d, (3*BYTES)(at)

// CLAIM sets DX to the address of the next bytes to read, on the side that has less room. A branch would often be mispredicted.
#define CLAIM(bytes) \
	LEAQ    (READ_LO)(READ_HI*1), AX; \
	LEAQ    (WRITE_LO)(WRITE_HI*1), BX; \
	LEAQ    (bytes)(READ_LO), CX; \
	LEAQ    (-(bytes))(READ_HI), DX; \
	CMPQ    AX, BX; \
	CMOVQHI DX, READ_HI; \
	CMOVQLS READ_LO, DX; \
	CMOVQLS CX, READ_LO

// PREFETCH4 follows a CLAIM, and fetches four vectors further along its side. The processor cannot foresee which side comes next.
#define PREFETCH4 \
	LEAQ    -2048(DX), AX; \
	LEAQ    2048(DX), BX; \
	CMOVQLS BX, AX; \
	PREFETCHT0 (AX); PREFETCHT0 BYTES(AX); PREFETCHT0 (2*BYTES)(AX); PREFETCHT0 (3*BYTES)(AX)

// MIRRORED is ACROSS with b in reverse. It need not be put back, since the reverse of a bitonic vector is bitonic too.
#define MIRRORED(a, b) VPERMD b, REVERSED, b; ACROSS(a, b)

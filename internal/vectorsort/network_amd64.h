// The body of a bitonic network that sorts eight vectors. It takes the keys in SI, and the stages of stagesFor in DI: one that
// reverses a vector, those that sort one, and the LOG_LANES that sort a bitonic one.
//
// Each round starts within the vectors, and leaves runs of 1, 2, 4 and then 8 of them sorted. The steps across vectors that follow
// begin to merge those runs in pairs, and leave every vector bitonic.

	LEAQ (4*BYTES)(SI), DX
	LOAD4(SI, V0, V1, V2, V3)
	LOAD4(DX, V4, V5, V6, V7)
	MOVE (DI), REVERSED
	LEAQ laneStage__size(DI), BX
	LEAQ ((1+LOG_LANES*(LOG_LANES+1)/2)*laneStage__size)(DI), DI
	MOVQ DI, R8    // Where the round's stages end.
	XORL CX, CX    // The number of the round.

stage:
	MOVE laneStage_partner(BX), PARTNER
	LOAD_UPPER(laneStage_isUpper(BX))
	WITHIN(V0); WITHIN(V1); WITHIN(V2); WITHIN(V3)
	WITHIN(V4); WITHIN(V5); WITHIN(V6); WITHIN(V7)
	ADDQ $laneStage__size, BX
	CMPQ BX, R8
	JB   stage

	MOVQ DI, BX
	LEAQ (LOG_LANES*laneStage__size)(DI), R8
	INCL CX
	CMPL CX, $2
	JB   twos
	JEQ  fours
	CMPL CX, $3
	JA   done

	MIRRORED(V0, V7); MIRRORED(V1, V6); MIRRORED(V2, V5); MIRRORED(V3, V4)
	ACROSS(V0, V2); ACROSS(V1, V3); ACROSS(V4, V6); ACROSS(V5, V7)
	JMP neighbours

fours:
	MIRRORED(V0, V3); MIRRORED(V1, V2); MIRRORED(V4, V7); MIRRORED(V5, V6)

neighbours:
	ACROSS(V0, V1); ACROSS(V2, V3); ACROSS(V4, V5); ACROSS(V6, V7)
	JMP stage

twos:
	MIRRORED(V0, V1); MIRRORED(V2, V3); MIRRORED(V4, V5); MIRRORED(V6, V7)
	JMP stage

done:
	STORE4(SI, V0, V1, V2, V3)
	STORE4(DX, V4, V5, V6, V7)
	VZEROUPPER
